/* Something that threads wait for from outside. Take a ticket, test the awaited state, and then wait: an
 * announcement since the ticket was taken ends the wait. Announcing costs little when no one waits. */
#ifndef GRAFT_GC_CYCLE_EVENT_H
#define GRAFT_GC_CYCLE_EVENT_H

#include "base/thread.h"

typedef struct gc_event {
    base_mutex lock;
    base_condition changed;
    uint32_t announcements;
    uint32_t waiters;
} gc_event;

#define GC_EVENT_INIT                              \
    {                                              \
        BASE_MUTEX_INIT, BASE_CONDITION_INIT, 0, 0 \
    }

uint32_t gc_event_ticket(const gc_event *event);
/* The deadline is a base_time_nanoseconds value, or GC_NO_DEADLINE. */
void gc_event_wait(gc_event *event, uint32_t ticket, uint64_t deadline);
void gc_event_announce(gc_event *event);

/* A cycle that was blocked may be able to go on. A thread that only goes outside does not announce this, so
 * every wait for it has a deadline. */
extern gc_event gc_progress;

enum {
    GC_PROGRESS_WAIT = 100000 /* Nanoseconds. */
};

#endif
