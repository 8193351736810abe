#include "base/thread.h"

#include "base/os/posix/dialect.h"
#include "base/system.h"

#include <mach/mach.h>
#include <pthread/qos.h>
#include <stdio.h>

/* There is no call for it. */
bool base_threads_fence(void)
{
    return false;
}

void base_thread_set_name(const char *name)
{
    char brief[MAXTHREADNAMESIZE]; /* A longer name is refused instead of being cut. */
    (void)snprintf(brief, sizeof brief, "%s", name);
    pthread_setname_np(brief);
}

/* Not the lowest class, which may get no turn at all. A mutex lends its holder the priority of its waiters.
 */
void base_thread_run_in_background(void)
{
    pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
}

base_thread_clock base_thread_own_clock(void)
{
    return pthread_mach_thread_np(pthread_self());
}

static uint64_t nanoseconds_of(time_value_t time)
{
    return (uint64_t)time.seconds * 1000000000 + (uint64_t)time.microseconds * 1000;
}

uint64_t base_thread_clock_read(base_thread_clock clock)
{
    thread_basic_info_data_t usage;
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    if (thread_info((thread_t)clock, THREAD_BASIC_INFO, (thread_info_t)&usage, &count) != KERN_SUCCESS)
        return 0;
    return nanoseconds_of(usage.user_time) + nanoseconds_of(usage.system_time);
}

uint64_t base_thread_id(void)
{
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return id;
}

/* The host's signals may interrupt a sleep. */
static void sleep_until(void *argument)
{
    uint64_t deadline = *(const uint64_t *)argument;
    for (uint64_t now; (now = base_time_nanoseconds()) < deadline;) {
        struct timespec left = base_os_timespec(deadline - now);
        nanosleep(&left, NULL);
    }
}

void base_thread_sleep(uint32_t milliseconds)
{
    base_run_blocking(sleep_until, &(uint64_t){base_time_nanoseconds() + (uint64_t)milliseconds * 1000000});
}

bool base_thread_stack_bounds(void **low, void **high)
{
    *high = pthread_get_stackaddr_np(pthread_self());
    *low = (uint8_t *)*high - pthread_get_stacksize_np(pthread_self());
    return true;
}
