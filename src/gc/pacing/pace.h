/* The share of the collector's work that the program's threads do. */
#ifndef GRAFT_GC_PACING_PACE_H
#define GRAFT_GC_PACING_PACE_H

#include "gc/pacing/plan.h"

/* A safe point, for a thread that has allocated `taken` bytes since its last call and is about to allocate
 * `coming`. It begins a cycle that is due, or helps one that is behind, for a bounded time. */
void gc_pace(size_t taken, size_t coming);
/* The same for a thread that has taken memory outside the heap. */
void gc_pace_pressure(size_t bytes);

/* Waits for a new cycle, and helps it. Says whether there was one: there is none during a hold. */
bool gc_pace_collect(gc_scope scope);

#endif
