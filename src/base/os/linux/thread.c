#include "base/thread.h"

#include "base/system.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct timespec to_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
}

typedef struct timed_wait {
    base_condition *condition;
    base_mutex *mutex;
    struct timespec deadline;
    int code;
} timed_wait;

static void wait_until(void *argument)
{
    timed_wait *wait = argument;
    wait->code = pthread_cond_clockwait(&wait->condition->handle, &wait->mutex->handle, CLOCK_MONOTONIC,
                                        &wait->deadline);
}

bool base_condition_wait_until(base_condition *condition, base_mutex *mutex, uint64_t deadline)
{
    timed_wait wait = {condition, mutex, to_timespec(deadline), 0};
    base_mutex_note_holding(mutex, false);
    base_run_blocking(wait_until, &wait);
    base_mutex_note_holding(mutex, true);
    return wait.code != ETIMEDOUT;
}

/* A process must register once, and a sandbox may refuse both calls. */
bool base_threads_fence(void)
{
    int saved_errno = errno;
    bool is_done = syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0 ||
                   (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
                    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0);
    errno = saved_errno;
    return is_done;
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

base_thread_clock base_thread_own_clock(void)
{
    clockid_t clock = CLOCK_MONOTONIC;
    pthread_getcpuclockid(pthread_self(), &clock);
    return (base_thread_clock)clock;
}

uint64_t base_thread_clock_read(base_thread_clock clock)
{
    struct timespec time = {0};
    clock_gettime((clockid_t)clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t base_thread_id(void)
{
    return (uint64_t)gettid();
}

/* The host's signals may interrupt a sleep, and an absolute deadline does not drift. */
static void sleep_until(void *deadline)
{
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, deadline, NULL) == EINTR)
        continue;
}

void base_thread_sleep(uint32_t milliseconds)
{
    struct timespec deadline = to_timespec(base_time_nanoseconds() + (uint64_t)milliseconds * 1000000);
    base_run_blocking(sleep_until, &deadline);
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
