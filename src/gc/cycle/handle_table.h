/* The collector's side of handles. Each kind has a pool of chunks, and for each young colour a list of the
 * chunks that have been given such an object, so that a minor collection skips the rest.
 *
 * Whatever is stored in a handle during marking is shaded. So a walk need not see what changes behind it. */
#ifndef GRAFT_GC_CYCLE_HANDLE_TABLE_H
#define GRAFT_GC_CYCLE_HANDLE_TABLE_H

#include "gc/handle.h"

#define GC_HANDLES(kind) (1U << GC_HANDLE_##kind)

typedef struct gc_handle_walk {
    uint32_t kinds; /* Those that have not been begun. */
    uint8_t young;
    struct gc_handle_chunk *chunk;
} gc_handle_walk;

/* Over the handles of these kinds that may have objects of the condemned colours; over all if that is 0. */
gc_handle_walk gc_handle_walk_over(uint32_t kinds, uint8_t condemned);

/* Is given each handle that has a target. Other threads may change it, or free it. */
typedef void gc_handle_visitor(void *context, gc_handle *handle, void *target);

/* Goes some way. Returns how much work that was, or 0 at the end. */
size_t gc_handle_walk_some(gc_handle_walk *walk, gc_handle_visitor *visit, void *context);
/* Goes all the way, over all handles of these kinds. */
void gc_each_handle(uint32_t kinds, gc_handle_visitor *visit, void *context);

/* At most how many handles such a walk would be given. */
size_t gc_handle_count(gc_handle_kind kind, uint8_t condemned);

/* There are no objects of this young colour any more. */
void gc_handles_forget(uint8_t young);

/* Clears the handle if it still has that target. */
BASE_INLINE void gc_handle_clear(const gc_handle *handle, void *target)
{
    BASE_COMPARE_EXCHANGE(&((gc_handle *)handle)->target, &target, NULL);
}

#endif
