#include "gc/cycle/event.h"

#include "gc/thread.h"

enum {
    SPINS = 200 /* A few microseconds, in which a running thread usually answers. */
};

gc_event gc_progress = GC_EVENT_INIT;

uint32_t gc_event_ticket(const gc_event *event)
{
    return BASE_LOAD_ORDERED(&event->announcements);
}

void gc_event_wait(gc_event *event, uint32_t ticket, uint64_t deadline)
{
    for (int spin = 0; spin < SPINS; spin++) {
        if (gc_event_ticket(event) != ticket) return;
        base_spin_pause();
    }
    base_mutex_lock_briefly(&event->lock);
    BASE_FETCH_ADD(&event->waiters, 1);
    if (gc_event_ticket(event) == ticket) {
        if (deadline == GC_NO_DEADLINE)
            base_condition_wait(&event->changed, &event->lock);
        else
            base_condition_wait_until(&event->changed, &event->lock, deadline);
    }
    BASE_FETCH_ADD(&event->waiters, UINT32_MAX);
    base_mutex_unlock(&event->lock);
}

void gc_event_announce(gc_event *event)
{
    BASE_FETCH_ADD(&event->announcements, 1);
    if (!BASE_LOAD_ORDERED(&event->waiters)) return;
    /* Whoever was about to wait now does. */
    base_mutex_lock_briefly(&event->lock);
    base_mutex_unlock(&event->lock);
    base_condition_broadcast(&event->changed);
}
