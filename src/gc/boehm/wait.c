/* A stopped thread's registers are saved on its stack and scanned, the vector registers too. memcpy leaves
 * references in those, and while a thread sleeps nothing overwrites them. So a waiting thread is not stopped:
 * it shows the collector only its callers' frames, and cannot go on while the world is stopped. */
#include "gc/boehm/internal.h"

#include <gc/gc_mark.h>

enum {
    SCRUBBED_BYTES = 2048 /* More than Boehm's frames take, which have room that it never writes. */
};

typedef struct sleeper {
    base_condition *condition;
    base_mutex *mutex;
    uint64_t deadline;
    bool is_early;
} sleeper;

static void sleep_on(sleeper *self)
{
    if (self->deadline == GC_NO_DEADLINE)
        base_condition_wait(self->condition, self->mutex);
    else
        self->is_early = base_condition_wait_until(self->condition, self->mutex, self->deadline);
}

static void *sleep_unseen(void *argument)
{
    BASE_STORE_RELEASE(&gc_this_thread->waiting_at, __builtin_frame_address(0));
    sleep_on(argument);
    BASE_STORE_RELEASE(&gc_this_thread->waiting_at, NULL);
    return NULL;
}

static BASE_NOINLINE void scrub_below(void)
{
    volatile uintptr_t dead[SCRUBBED_BYTES / sizeof(uintptr_t)];
    for (size_t i = 0; i < BASE_COUNT(dead); i++)
        dead[i] = 0;
}

bool gc_condition_wait(base_condition *condition, base_mutex *mutex, uint64_t deadline)
{
    sleeper self = {condition, mutex, deadline, true};
    if (gc_this_thread && gc_has_threads()) {
        scrub_below();
        GC_do_blocking(sleep_unseen, &self);
    } else {
        sleep_on(&self);
    }
    return self.is_early;
}
