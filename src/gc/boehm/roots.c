/* Root blocks: memory from the C heap that every collection scans. */
#include "gc/boehm/internal.h"

#include "base/memory.h"

#include <gc/gc_mark.h>

typedef struct root_block {
    struct root_block *next, *previous;
    size_t size;
    _Alignas(GC_GRANULE) char data[];
} root_block;

static root_block *blocks;
static void (*range_receiver)(void *const *start, void *const *end);

void *gc_root_allocate(size_t size)
{
    root_block *block = size <= PTRDIFF_MAX ? base_allocate(sizeof *block + size) : NULL;
    if (!block) return NULL;
    block->size = size;
    gc_entry entry = gc_lock();
    block->next = blocks;
    if (blocks) blocks->previous = block;
    blocks = block;
    gc_unlock(entry);
    return block->data;
}

void gc_root_free(void *data)
{
    if (!data) return;
    root_block *block = (root_block *)((char *)data - offsetof(root_block, data));
    gc_entry entry = gc_lock();
    *(block->previous ? &block->previous->next : &blocks) = block->next;
    if (block->next) block->next->previous = block->previous;
    gc_unlock(entry);
    base_free(block);
}

void gc_divert_ranges(void (*receiver)(void *const *start, void *const *end))
{
    range_receiver = receiver;
}

void gc_mark_range(const void *start, const void *end)
{
    if (range_receiver) {
        range_receiver(start, end);
    } else if (start < end) {
        /* The lazy push aborts when the mark stack is full; this one recovers. */
        GC_push_all_eager((void *)start, (void *)end);
    }
}

void gc_push_root_blocks(void)
{
    for (root_block *block = blocks; block; block = block->next)
        gc_mark_range(block->data, block->data + block->size);
}
