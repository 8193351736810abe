#include "base/thread.h"

#include "base/os/linux/c_library.h"
#include "base/system.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Commands of membarrier. A musl toolchain may come without the kernel's headers. */
    FENCE_OWN_THREADS = 1 << 3,
    REGISTER_FOR_FENCES = 1 << 4,

    UNLIMITED_STACK_SIZE = 8 << 20, /* What is counted on where the stack has no limit. */
};

static struct timespec to_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
}

/* A process must register once, and a sandbox may refuse both calls. */
bool base_threads_fence(void)
{
    if (!base_os_may_call_membarrier()) return false;
    int saved_errno = errno;
    bool is_done = syscall(SYS_membarrier, FENCE_OWN_THREADS, 0, 0) == 0 ||
                   (syscall(SYS_membarrier, REGISTER_FOR_FENCES, 0, 0) == 0 &&
                    syscall(SYS_membarrier, FENCE_OWN_THREADS, 0, 0) == 0);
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

static bool ask_for_stack(void **low, void **high)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
    size_t size;
    bool found = pthread_attr_getstack(&attributes, low, &size) == 0;
    pthread_attr_destroy(&attributes);
    if (found) *high = (uint8_t *)*low + size;
    return found;
}

/* The kernel puts the program's name and a null pointer at the very top of the first thread's stack, and
 * lets that stack grow to its limit. `own_top` is that of the thread's stack, or NULL if it is not known.
 * False if that is another, as after a fork on another thread. The caller's frame cannot tell: it may be on
 * a fiber. */
static bool find_first_stack(const void *own_top, void **low, void **high)
{
    const char *name = (const char *)getauxval(AT_EXECFN);
    struct rlimit limit;
    if (gettid() != getpid() || !name || getrlimit(RLIMIT_STACK, &limit) != 0) return false;
    uintptr_t page = base_page_size();
    uintptr_t top = base_align((uintptr_t)name + strlen(name) + 1 + sizeof(void *), page);
    uintptr_t size = (limit.rlim_cur > top / 2 ? UNLIMITED_STACK_SIZE : limit.rlim_cur) & -page;
    if (own_top && top - (uintptr_t)own_top >= size) return false;
    *low = (void *)(top - size);
    *high = (void *)top;
    return true;
}

/* glibc and bionic read /proc for the first thread's, which a sandbox may not have. */
bool base_thread_stack_bounds(void **low, void **high)
{
    if (!ask_for_stack(low, high)) return find_first_stack(NULL, low, high);
    if (!base_os_knows_first_stack()) find_first_stack(*high, low, high);
    return true;
}
