#include "base/os/posix/dialect.h"

#include "base/compiler.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

const clockid_t base_os_clock = CLOCK_MONOTONIC;
const char base_os_data_folder[] = ".local/share", base_os_cache_folder[] = ".cache";

char **base_os_environment(void)
{
    return environ;
}

rlim_t base_os_most_files(rlim_t hard_limit)
{
    return hard_limit;
}

bool base_os_fault_will_recur(const siginfo_t *information)
{
    return information->si_code > 0 && information->si_signo != SIGTRAP;
}

/* ---- Files ---- */

struct timespec base_os_modified(const struct stat *status)
{
    return status->st_mtim;
}

int base_os_sync(int descriptor)
{
    return fsync(descriptor);
}

int base_os_set_aside(int descriptor, off_t size)
{
    return posix_fallocate(descriptor, 0, size);
}

/* ---- Pipes and sockets ---- */

int base_os_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC);
}

int base_os_socket(int family)
{
    return socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

int base_os_accept(int listener)
{
    return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
}

void base_os_prepare_connection(int descriptor BASE_UNUSED)
{
}

ssize_t base_os_send(int descriptor, const void *bytes, size_t size)
{
    return send(descriptor, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* ---- Waits ---- */

void base_os_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, base_os_clock);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

int base_os_condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline)
{
    struct timespec time = base_os_timespec(deadline);
    return pthread_cond_timedwait(condition, mutex, &time);
}

int base_os_lock_within(pthread_mutex_t *mutex, uint32_t milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec deadline = base_os_timespec((uint64_t)now.tv_nsec + (uint64_t)milliseconds * 1000000);
    deadline.tv_sec += now.tv_sec;
    return pthread_mutex_timedlock(mutex, &deadline);
}
