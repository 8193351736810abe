/* A second, small marker, for what comes alive after Boehm's has finished: the values of dependent handles,
 * and finalizable objects. It runs with the world stopped, so it cannot allocate. */
#include "gc/boehm/internal.h"

#include <gc/gc_mark.h>

enum {
    STACK_CAPACITY = 1 << 16
};

static void *stack[STACK_CAPACITY];
static size_t stack_depth;
static bool has_overflowed;

bool gc_is_alive(const void *object)
{
    if (!object) return false;
    const void *start = GC_base((void *)object);
    return !start || GC_is_marked(start);
}

static void mark(void *const *slot)
{
    void *object = *slot ? GC_base(*slot) : NULL;
    if (!object || GC_is_marked(object)) return;
    GC_set_mark_bit(object);
    if (stack_depth < STACK_CAPACITY)
        stack[stack_depth++] = object;
    else
        has_overflowed = true;
}

static void drain(void)
{
    while (stack_depth)
        gc_each_reference(stack[--stack_depth], mark);
}

static void retrace(void *object, size_t size BASE_UNUSED, void *context BASE_UNUSED)
{
    gc_each_reference(object, mark);
    drain();
}

void gc_trace(void *object)
{
    mark(&object);
    drain();
    while (has_overflowed) { /* Some marked objects were dropped unscanned, so scan them all. */
        has_overflowed = false;
        GC_enumerate_reachable_objects_inner(retrace, NULL);
    }
}

static void forget_dead_neighbours(void *object, size_t size, void *context)
{
    char **last_block = context;
    char *block = (char *)object - (uintptr_t)object % GC_BLOCK_SIZE;
    if (block == *last_block) return;
    *last_block = block;
    if (GC_get_kind_and_size(object, NULL) != gc_boehm_kinds[GC_KIND_DESCRIBED]) return;
    for (size_t offset = 0; offset + size <= GC_BLOCK_SIZE; offset += size) {
        void **cell = (void **)(block + offset);
        if (!GC_is_marked(cell) && gc_cell_has_class(cell)) *cell = NULL;
    }
}

/* A stray pointer can mark a dead object, and then the marker reads its class. Waiting for a sweep is not
 * enough, since Boehm never sweeps a nearly full block; a block with no live object it frees at once. */
void gc_forget_dead_classes(void)
{
    char *last_block = NULL;
    GC_enumerate_reachable_objects_inner(forget_dead_neighbours, (void *)&last_block);
}
