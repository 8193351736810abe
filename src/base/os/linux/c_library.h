/* Where Linux's C libraries differ. This folder's c_library.c is for glibc, and musl and android each have
 * their own. It also defines base_library_exists. */
#ifndef GRAFT_BASE_OS_LINUX_C_LIBRARY_H
#define GRAFT_BASE_OS_LINUX_C_LIBRARY_H

#include <stdbool.h>

/* Whether pthread_getattr_np gives all that the first thread's stack may grow to. */
bool base_os_knows_first_stack(void);
/* Whether the process survives that system call. It may still be refused. */
bool base_os_may_call_membarrier(void);

#endif
