#include "gc/heap/roots.h"

#include "gc/cycle/mark.h"

#include <string.h>

typedef struct own_class {
    char before[GC_CLASS_LAYOUT_OFFSET];
    gc_layout layout;
} own_class;

typedef struct held_block {
    const own_class *class;
    uintptr_t monitor;
    void *owner; /* Of an anchor. */
    gc_handle *handle;
    char data[];
} held_block;

static const own_class root_block_class = {.layout.kind = GC_KIND_WHOLE};
static const own_class anchor_class = {
    .layout = {.kind = GC_KIND_DESCRIBED, .references = 1 << offsetof(held_block, owner) / GC_WORD}};

static void *allocate(gc_thread *thread, const own_class *class, gc_handle_kind kind, void *owner,
                      size_t size)
{
    held_block *block =
        size <= PTRDIFF_MAX ? gc_allocate_variable(thread, (void *)class, sizeof *block + size) : NULL;
    if (!block) return NULL;
    gc_store(&block->owner, owner);
    block->handle = gc_handle_new(kind, block);
    return block->handle ? block->data : NULL;
}

static held_block *block_of(void *data)
{
    return (held_block *)((char *)data - offsetof(held_block, data));
}

void *gc_root_allocate(size_t size)
{
    return allocate(gc_this_thread, &root_block_class, GC_HANDLE_ROOT_BLOCK, NULL, size);
}

void gc_root_free(void *data)
{
    if (data) gc_handle_free(block_of(data)->handle);
}

void *gc_anchor_allocate(gc_thread *thread, void *owner, size_t size)
{
    return allocate(thread, &anchor_class, GC_HANDLE_ANCHOR, owner, size);
}

void gc_anchor_free(void *data)
{
    held_block *block = block_of(data);
#ifndef NDEBUG
    size_t offset = gc_offset_of(block); /* No sanitizer sees a later use. */
    gc_block descriptor = gc_block_at(offset);
    memset(data, 0xDD, gc_cell_size(gc_cell_at(offset, descriptor), descriptor) - sizeof *block);
#endif
    gc_handle_free(block->handle);
}

void gc_anchor_spare(void *object, uint32_t marking)
{
    held_block *block = object;
    if (gc_is_condemned(block->owner, marking)) block->owner = NULL;
    size_t offset = gc_offset_of(object);
    BASE_STORE_RELAXED(gc_cell_at(offset, gc_block_at(offset)).colour_byte, gc_old_colour);
}

bool gc_is_root_block(const void *object)
{
    return ((const held_block *)object)->class == &root_block_class;
}

bool gc_is_anchor(const void *object)
{
    return ((const held_block *)object)->class == &anchor_class;
}
