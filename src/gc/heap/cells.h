/* A thread's supply of cells. They are zeroed and painted its young colour as it takes them, so allocating
 * one is only a matter of storing its class. Nothing here is a safe point. */
#ifndef GRAFT_GC_HEAP_CELLS_H
#define GRAFT_GC_HEAP_CELLS_H

#include "gc/heap/spans.h"

/* Up to `most` cells of a size class, in address order, each with the next in its first word. NULL if there
 * is no room. */
void *gc_cells_take(gc_thread *thread, gc_kind kind, unsigned size_class, size_t most);

/* Forgets its free lists and spans. The sweep finds their cells. */
void gc_cells_drop(gc_thread *thread);

#endif
