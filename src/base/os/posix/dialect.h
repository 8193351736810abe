/* What the systems that share this folder spell differently. dialect.c here is for Linux, and darwin has its
 * own. A function that gives a descriptor gives -1 and sets errno if it fails, and no child inherits it. */
#ifndef GRAFT_BASE_OS_POSIX_DIALECT_H
#define GRAFT_BASE_OS_POSIX_DIALECT_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>

/* That of base_time_nanoseconds. */
extern const clockid_t base_os_clock;
/* In the user's home folder. */
extern const char base_os_data_folder[], base_os_cache_folder[];

/* It may be NULL. */
char **base_os_environment(void);
/* The most that the soft limit on open files can be raised to. */
rlim_t base_os_most_files(rlim_t hard_limit);
/* Whether the signal is sure to come again when its handler returns, as one that was sent does not. */
bool base_os_fault_will_recur(const siginfo_t *information);

struct timespec base_os_modified(const struct stat *status);
/* As fsync, and right through to the disk. */
int base_os_sync(int descriptor);
/* Gives an empty file this many zeros, with room on the disk. Returns 0 or an errno value. */
int base_os_set_aside(int descriptor, off_t size);

int base_os_pipe(int ends[2]);
int base_os_socket(int family);
int base_os_accept(int listener);
/* For a socket, once it is connected. Then base_os_send neither blocks nor raises SIGPIPE. */
void base_os_prepare_connection(int descriptor);
ssize_t base_os_send(int descriptor, const void *bytes, size_t size);

void base_os_condition_init(pthread_cond_t *condition);
/* These two return 0 or an errno value. The deadline is a base_time_nanoseconds value. */
int base_os_condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline);
int base_os_lock_within(pthread_mutex_t *mutex, uint32_t milliseconds);

static inline struct timespec base_os_timespec(uint64_t nanoseconds)
{
    const uint64_t second = 1000000000;
    return (struct timespec){(time_t)(nanoseconds / second), (long)(nanoseconds % second)};
}

#endif
