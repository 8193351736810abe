/* Handles and finalization, with .NET's order of events. A collection:
 *   1. marks from the roots, and from the values of dependent handles whose targets are marked;
 *   2. clears weak handles to unmarked objects;
 *   3. queues the unmarked finalizable objects, in no order, and marks from them as in 1;
 *   4. clears the other non-strong handles to what is still unmarked.
 * Steps 2 and 4 each take effect for all handles at one instant, provided that they are read through
 * gc_handle_get. (Between them, a tracking or dependent handle can still bring an object back.) Only a strong
 * or pinned handle may be read with a plain load.
 *
 * Only gc_finalizer_next is a safe point. A thread must be inside, except to free or peek at a handle. */
#ifndef GRAFT_GC_HANDLE_H
#define GRAFT_GC_HANDLE_H

#include "gc/gc.h"

/* The first four have the values of GCHandleType. */
typedef enum gc_handle_kind {
    GC_HANDLE_WEAK,
    GC_HANDLE_WEAK_TRACKING, /* Survives until its target can no longer be resurrected. */
    GC_HANDLE_STRONG,
    GC_HANDLE_PINNED,
    GC_HANDLE_DEPENDENT,
    /* As WEAK_TRACKING, for the `owner` of layouts, which dies only in a major collection. Once it reads
     * NULL, the collector is done with that owner's classes, so they may be freed. */
    GC_HANDLE_OWNER,

    /* The rest are the collector's own. */
    GC_HANDLE_ROOT_BLOCK,
    GC_HANDLE_ANCHOR,
    GC_HANDLE_FINALIZABLE,
    GC_HANDLE_HOLDER, /* Of an object with GC_FINALIZER_HANDLE. */
    GC_HANDLE_KIND_COUNT,
} gc_handle_kind;

/* A handle is the address of its target's slot, and is 8-aligned. */
typedef struct gc_handle {
    void *target;
    void *dependent; /* Of a dependent handle: alive as long as the target is, without keeping it alive. */

    /* The collector's. */
    struct gc_handle *next;
    uint8_t kind;
    uint8_t index;
    bool is_free;
    bool is_due;
} gc_handle;

/* The target is NULL or the start of an object. Freeing NULL does nothing. */
gc_handle *gc_handle_new(gc_handle_kind kind, void *target);
gc_handle *gc_handle_new_dependent(void *target, void *dependent);
void gc_handle_free(gc_handle *handle);

/* The target, which now lives for as long as the caller holds it. */
void *gc_handle_get(const gc_handle *handle);

/* For searching and tidying tables, since neither keeps anything alive. The first is only for comparing with
 * an object that the caller holds, or with NULL; it may still give a target that has just died. */
BASE_INLINE const void *gc_handle_peek(const gc_handle *handle)
{
    return BASE_LOAD_ACQUIRE(&handle->target);
}

bool gc_handle_is_dead(const gc_handle *handle);

/* A dependent handle can only be cleared. */
void gc_handle_set(gc_handle *handle, void *target);
/* Returns the target that it had. */
void *gc_handle_compare_exchange(gc_handle *handle, void *target, void *expected);

/* Meaningful while the handle has a target that the caller holds, or had at the last safe point. */
BASE_INLINE void *gc_handle_get_dependent(const gc_handle *handle)
{
    return BASE_LOAD_ACQUIRE(&handle->dependent);
}

void gc_handle_set_dependent(gc_handle *handle, void *dependent);

/* GC.SuppressFinalize and GC.ReRegisterForFinalize; both ignore an object that has no finalizer. */
void gc_finalizer_suppress(void *object);
bool gc_finalizer_register(void *object);

/* Takes an object whose finalizer is due, or returns NULL. */
void *gc_finalizer_next(void);
size_t gc_finalizer_pending_count(void);

/* `notify` is called after each collection, on a thread that is outside or not registered. The collector's
 * locks are not held then, but if the thread was allocating, its others may be. */
void gc_set_notifier(void (*notify)(void));

#endif
