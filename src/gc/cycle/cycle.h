/* A collection, as a sequence of short moves. Any thread that is outside can make the next one: the
 * collector's own, one that allocates, or one that waits for the result. Marking is shared among them all.
 * For every other move one of them is the conductor. No move waits for another thread. */
#ifndef GRAFT_GC_CYCLE_CYCLE_H
#define GRAFT_GC_CYCLE_CYCLE_H

#include "gc/pacing/plan.h"

typedef enum gc_outcome {
    GC_WORKED,
    GC_BLOCKED, /* Another thread has the next move, or has yet to answer. See gc_progress. */
    GC_IDLE,    /* No cycle is under way or due, or it is held off. */
} gc_outcome;

/* Makes one move, of some tens of microseconds, and adds its work. It begins a cycle if one is due. */
gc_outcome gc_cycle_work(size_t *work);

bool gc_cycle_is_running(void);

/* Cycles are numbered from 1. This makes one due that has not begun yet, and returns the least number that it
 * can have. */
uint64_t gc_cycle_request(gc_scope scope);
/* The number of the latest that has begun. Only from outside. */
uint64_t gc_cycle_latest(void);
/* Whether one with that number or a higher, and at least that scope, has finished. */
bool gc_cycle_has_finished(uint64_t number, gc_scope scope);
uint64_t gc_major_count(void);

/* A hold keeps a cycle from beginning, and from finishing unless a thread waits for that. */
void gc_cycle_count_holds(int change);
void gc_cycle_count_waiters(int change);
bool gc_cycle_is_held(void);

#endif
