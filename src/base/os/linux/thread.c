#include "base/thread.h"

#include "base/system.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static struct timespec to_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
}

bool base_condition_wait_until(base_condition *condition, base_mutex *mutex, uint64_t deadline)
{
    struct timespec limit = to_timespec(deadline);
    base_mutex_note_holding(mutex, false);
    int code = pthread_cond_clockwait(&condition->handle, &mutex->handle, CLOCK_MONOTONIC, &limit);
    base_mutex_note_holding(mutex, true);
    return code != ETIMEDOUT;
}

void base_thread_set_name(const char *name)
{
    char brief[16]; /* Linux refuses a longer name instead of cutting it. */
    (void)snprintf(brief, sizeof brief, "%s", name);
    pthread_setname_np(pthread_self(), brief);
}

void base_thread_run_in_background(void)
{
    /* Not a lower priority: others would wait for its locks while it had no turn. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
}

uint64_t base_thread_id(void)
{
    return (uint64_t)gettid();
}

void base_thread_sleep(uint32_t milliseconds)
{
    /* The collector's signals interrupt a sleep, and an absolute deadline does not drift. */
    struct timespec deadline = to_timespec(base_time_nanoseconds() + (uint64_t)milliseconds * 1000000);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR)
        continue;
}

bool base_thread_stack_bounds(void **low, void **high)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
    size_t size;
    bool found = pthread_attr_getstack(&attributes, low, &size) == 0;
    pthread_attr_destroy(&attributes);
    if (found) *high = (uint8_t *)*low + size;
    return found;
}
