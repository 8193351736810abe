/* Traces the values of dependent handles in time linear in their number. Those whose keys are still condemned
 * wait in a table by key, and the marker looks up each object that it scans. It is all the conductor's, and
 * the queue is reserved for it meanwhile, so no shaded key can pass unseen. */
#ifndef GRAFT_GC_CYCLE_DEPENDENTS_H
#define GRAFT_GC_CYCLE_DEPENDENTS_H

#include "gc/cycle/handle_table.h"
#include "gc/cycle/queue.h"

/* For a walk that will have at most so many handles. */
void gc_dependents_begin(size_t count);
/* A gc_handle_visitor, whose context is a queue: shades the value, or has it wait. */
void gc_dependents_add(void *queue, gc_handle *handle, void *key);
/* A gc_mark_observer: shades the values that wait for this object. */
void gc_dependents_follow(gc_packet **queue, const void *object);
bool gc_dependents_are_waiting(void);
void gc_dependents_end(void);

#endif
