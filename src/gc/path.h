/* Why an object is alive: a shortest chain of references from a root to it. */
#ifndef GRAFT_GC_PATH_H
#define GRAFT_GC_PATH_H

#include "gc/gc.h"

/* How an object was reached. The roots come first, in the order that they are tried. */
typedef enum gc_link {
    GC_LINK_HANDLE,
    GC_LINK_ROOT_BLOCK,
    GC_LINK_FINALIZER, /* It waits for its finalizer. */
    GC_LINK_STACK,     /* From a range that a thread reports. */
    GC_LINK_C_STACK,   /* Or its registers. The asker's are not searched. */
    GC_LINK_FIELD,
    GC_LINK_CLASS,     /* It is the owner in the layout of the object before. */
    GC_LINK_DEPENDENT, /* From the target of a dependent handle. */
} gc_link;

typedef struct gc_hop {
    void *object;
    void *class;         /* NULL for an anchor, or for a free cell that a stray word points to. */
    const void *slot;    /* Where the reference was. */
    const void *pointer; /* The reference, which may point into the object. */
    gc_link link;
    uint32_t thread_id; /* For either kind of stack. */
    uint32_t previous;  /* The search's own. */
} gc_hop;

/* Stops the world, and gives the hops from a root to the target, for base_free; *count is 0 if there is no
 * way. Hold collection off from before the call until done with them. */
bool gc_find_path(const void *target, gc_hop **hops, size_t *count);

#endif
