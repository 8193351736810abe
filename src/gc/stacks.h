/* Other threads' stacks. Whether one may still be using memory outside the heap is judged as objects are: by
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

/* From now on a thread may store references, through the barrier, in the frames of one that is outside, as a
 * debugger does. Every minor cycle then scans idle threads too. */
void gc_share_stacks(void);
bool gc_stacks_are_shared(void);

#endif
