/* When to collect, and how fast. Only numbers: bytes, and work as gc/cycle/mark.h counts it. Thread-safe.
 *
 * A minor cycle is due when the nursery has been allocated, and a major one when old objects have taken most
 * of the headroom. Each cycle gets a budget of bytes that may be allocated before it should be over. */
#ifndef GRAFT_GC_PACING_PLAN_H
#define GRAFT_GC_PACING_PLAN_H

#include "gc/gc.h"

typedef enum gc_scope {
    GC_SCOPE_NONE,
    GC_SCOPE_MINOR,
    GC_SCOPE_MAJOR,
} gc_scope;

void gc_plan_count_allocation(size_t bytes);
void gc_plan_count_pressure(size_t bytes);
void gc_plan_count_work(size_t work);
uint64_t gc_plan_allocated_bytes(void);

/* Whether pressure alone has made a major cycle due. */
bool gc_plan_is_pressed(void);
/* What is due, or will be after so many more bytes. */
gc_scope gc_plan_due(size_t coming_bytes);

/* The conductor tells of each cycle. */
void gc_plan_begin(gc_scope scope);
void gc_plan_finish(gc_scope scope, size_t surviving_bytes);

typedef enum gc_lag {
    GC_ON_TIME,
    GC_BEHIND,  /* Allocators should help. */
    GC_OVERDUE, /* And wait if they cannot. */
} gc_lag;

/* During a cycle. With workers, it is given some time before it counts as behind. */
gc_lag gc_plan_lag(bool has_workers);
/* How far an overdue cycle is past that, in halves of the headroom, up to a few. */
unsigned gc_plan_overrun(void);
/* The work that makes up for allocating so much, and catches up some. */
size_t gc_plan_work_for(size_t bytes);

/* The free memory that the program is sure to use again soon. */
size_t gc_plan_working_room(void);

/* Fills in the counts of bytes that are not the pages'. */
void gc_plan_report(gc_statistics *statistics);

#endif
