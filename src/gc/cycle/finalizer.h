/* The collector's side of finalization. Each registration is a handle, which is due from when its object is
 * found dead until the finalizer thread takes it. All but the first of these are the conductor's. */
#ifndef GRAFT_GC_CYCLE_FINALIZER_H
#define GRAFT_GC_CYCLE_FINALIZER_H

#include "gc/cycle/handle_table.h"
#include "gc/cycle/queue.h"

bool gc_finalizer_add(void *object, gc_finalizer finalizer);

/* A gc_handle_visitor for FINALIZABLE and HOLDER handles, after the first verdict. */
void gc_finalizer_find_dead(void *unused, gc_handle *handle, void *object);
/* Shades some of those that it found. Returns how much work that was, or 0 when none is left. */
size_t gc_finalizer_resurrect_some(gc_packet **queue);
/* For a HOLDER handle whose object is dead for good. */
void gc_finalizer_free_holder(gc_handle *handle, void *object);
/* Hands the resurrected objects to gc_finalizer_next. */
void gc_finalizer_publish(void);

#endif
