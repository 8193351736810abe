/* The system calls that may block for long, made through base_run_blocking. Each sets errno as its own does.
 */
#ifndef GRAFT_BASE_OS_POSIX_BLOCKING_H
#define GRAFT_BASE_OS_POSIX_BLOCKING_H

#include <sys/types.h>

int base_os_open(const char *path, int flags, mode_t mode);
ssize_t base_os_read(int descriptor, void *bytes, size_t size);
ssize_t base_os_write(int descriptor, const void *bytes, size_t size);
int base_os_flock(int descriptor, int how);
pid_t base_os_waitpid(pid_t child, int *outcome, int options);
void *base_os_dlopen(const char *path, int flags);
/* It waits while another thread's dlopen runs a library's constructors. */
void *base_os_dlsym(void *library, const char *name);
void base_os_dlclose(void *library);

#endif
