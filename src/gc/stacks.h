/* Whether any thread may still be using memory outside the heap, judged as the collector judges objects: by
 * the words in its stacks and registers. A stale word can keep a block, but no block in use is missed. */
#ifndef GRAFT_GC_STACKS_H
#define GRAFT_GC_STACKS_H

#include "gc/gc.h"

typedef struct gc_extent {
    const void *start;
    size_t size;
    bool is_held;
} gc_extent;

/* As gc_with_world_stopped, but first sets is_held on each extent that a thread points into. The extents do
 * not overlap, and are left sorted by address. */
void gc_inspect_stacks(gc_extent *extents, size_t count, void (*function)(void *argument), void *argument);

/* The verdict on the extent with this address. True if there is no such extent. */
bool gc_extent_is_held(const gc_extent *extents, size_t count, const void *start);

#endif
