/* Waits and threads as the class library for Windows needs them. But for the first, these do nothing where
 * there is no base_kernel. */
#ifndef GRAFT_CORELIB_THREADING_KERNEL_H
#define GRAFT_CORELIB_THREADING_KERNEL_H

#include "corelib/threading/threading.h"

/* As corelib_wait, for the kernel's objects. `to_signal` may be NULL. Throws. */
int32_t corelib_kernel_wait(void *to_signal, void *const *objects, uint32_t count, int32_t milliseconds,
                            unsigned flags);

/* On a thread that managed code has started, before and after its work. */
void corelib_kernel_thread_begins(struct vm_identity *identity);
void corelib_kernel_thread_ends(void);
/* For a thread that has stopped: returns once the mutexes that it held are abandoned. */
void corelib_kernel_thread_await(struct vm_identity *identity);

/* Enters the apartment that Main asks for. */
void corelib_kernel_main_begins(const vm_method *entry_point);

#endif
