/* Handles and finalization, with .NET's order of events. With the world still stopped, a collection:
 *   1. marks from the roots, and from the values of dependent handles whose targets are marked;
 *   2. clears weak handles to unmarked objects;
 *   3. queues the unmarked finalizable objects, in no order, and marks from them as in 1;
 *   4. clears the other non-strong handles to what is still unmarked.
 * So no thread ever sees a handle to a dead object, and reading one is a plain load. Nothing here collects.
 */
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
    /* As WEAK_TRACKING, for the `owner` of layouts. Once it reads NULL, no dead object has a class of that
     * owner any more, so the classes may be freed. */
    GC_HANDLE_OWNER,
    GC_HANDLE_ANCHOR, /* For gc_anchor_allocate: as DEPENDENT, but the target never dies. */
    GC_HANDLE_KIND_COUNT,
} gc_handle_kind;

/* A handle is the address of its target's slot, and is 8-aligned. */
typedef struct gc_handle {
    void *target;
    void *dependent; /* Of a dependent handle: alive as long as the target is, without keeping it alive. */
    gc_handle_kind kind;
} gc_handle;

/* The target is NULL or the start of an object. Freeing NULL does nothing. */
gc_handle *gc_handle_new(gc_handle_kind kind, void *target);
gc_handle *gc_handle_new_dependent(void *target, void *dependent);
void gc_handle_free(gc_handle *handle);

BASE_INLINE void *gc_handle_get(const gc_handle *handle)
{
    return BASE_LOAD_ACQUIRE(&handle->target);
}

BASE_INLINE void gc_handle_set(gc_handle *handle, void *target)
{
    BASE_STORE_RELEASE(&handle->target, target);
}

/* Meaningful while the caller holds the target. */
BASE_INLINE void *gc_handle_get_dependent(const gc_handle *handle)
{
    return BASE_LOAD_ACQUIRE(&handle->dependent);
}

BASE_INLINE void gc_handle_set_dependent(gc_handle *handle, void *dependent)
{
    BASE_STORE_RELEASE(&handle->dependent, dependent);
}

/* GC.SuppressFinalize and GC.ReRegisterForFinalize; both ignore an object that has no finalizer. */
void gc_finalizer_suppress(void *object);
bool gc_finalizer_register(void *object);

/* Takes an object whose finalizer is due, or returns NULL. */
void *gc_finalizer_next(void);
size_t gc_finalizer_pending_count(void);

/* `notify` is called after each collection, on a thread that was allocating or collecting. The collector's
 * locks are not held then, but that thread's others may be. */
void gc_set_notifier(void (*notify)(void));

#endif
