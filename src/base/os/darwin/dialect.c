#include "base/os/posix/dialect.h"

#include "base/system.h"

#include <crt_externs.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

/* CLOCK_MONOTONIC counts only microseconds here, and goes on while the machine sleeps, as waits do not. */
const clockid_t base_os_clock = CLOCK_UPTIME_RAW;
const char base_os_data_folder[] = "Library/Application Support", base_os_cache_folder[] = "Library/Caches";

/* A library cannot refer to `environ` itself. */
char **base_os_environment(void)
{
    return *_NSGetEnviron();
}

/* The hard limit is usually "none", which is refused as a soft one. */
rlim_t base_os_most_files(rlim_t hard_limit)
{
    return BASE_MIN(hard_limit, OPEN_MAX);
}

/* The kernel gives a SIGSEGV, SIGBUS or SIGILL that was sent the same code as one that an instruction caused.
 */
bool base_os_fault_will_recur(const siginfo_t *information BASE_UNUSED)
{
    return false;
}

/* ---- Files ---- */

struct timespec base_os_modified(const struct stat *status)
{
    return status->st_mtimespec;
}

/* fsync leaves the data in the drive's cache. Some file systems offer no more. */
int base_os_sync(int descriptor)
{
    return fcntl(descriptor, F_FULLFSYNC) == 0 ? 0 : fsync(descriptor);
}

int base_os_set_aside(int descriptor, off_t size)
{
    fstore_t request = {.fst_flags = F_ALLOCATEALL, .fst_posmode = F_PEOFPOSMODE, .fst_length = size};
    if (fcntl(descriptor, F_PREALLOCATE, &request) != 0 && errno == ENOSPC) return errno;
    return ftruncate(descriptor, size) == 0 ? 0 : errno;
}

/* ---- Pipes and sockets ---- */

static int keep_from_children(int descriptor)
{
    if (descriptor >= 0) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
}

int base_os_pipe(int ends[2])
{
    if (pipe(ends) != 0) return -1;
    keep_from_children(ends[0]);
    keep_from_children(ends[1]);
    return 0;
}

int base_os_socket(int family)
{
    return keep_from_children(socket(family, SOCK_STREAM, 0));
}

int base_os_accept(int listener)
{
    return keep_from_children(accept(listener, NULL, NULL));
}

void base_os_prepare_connection(int descriptor)
{
    setsockopt(descriptor, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
}

ssize_t base_os_send(int descriptor, const void *bytes, size_t size)
{
    return send(descriptor, bytes, size, 0);
}

/* ---- Waits ---- */

void base_os_condition_init(pthread_cond_t *condition)
{
    pthread_cond_init(condition, NULL);
}

/* An absolute time would be the calendar's. A day's wait counts as one that ended early. */
int base_os_condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline)
{
    const uint64_t day = UINT64_C(86400) * 1000000000, now = base_time_nanoseconds();
    if (now >= deadline) return ETIMEDOUT;
    struct timespec left = base_os_timespec(BASE_MIN(deadline - now, day));
    int code = pthread_cond_timedwait_relative_np(condition, mutex, &left);
    return code == ETIMEDOUT && base_time_nanoseconds() < deadline ? 0 : code;
}

/* There is no pthread_mutex_timedlock. */
int base_os_lock_within(pthread_mutex_t *mutex, uint32_t milliseconds)
{
    const uint64_t millisecond = 1000000, deadline = base_time_nanoseconds() + milliseconds * millisecond;
    int code;
    while ((code = pthread_mutex_trylock(mutex)) == EBUSY) {
        if (base_time_nanoseconds() >= deadline) return ETIMEDOUT;
        nanosleep(&(struct timespec){.tv_nsec = millisecond}, NULL);
    }
    return code;
}
