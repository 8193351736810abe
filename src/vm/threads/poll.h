/* Polls: how a thread that is running managed code is made to stop for something, with no signal.
 *
 * A request sets a bit in the thread, and spoils the two limits that its stack checks compare with. The
 * interpreter checks its limit at each call and each taken branch. Native code checks its own before its
 * first call, and the bits in its loops (transform/polls.c). Both also poll when they throw. A thread that is
 * outside answers once it is back, so a request lasts until it is answered. */
#ifndef GRAFT_VM_THREADS_POLL_H
#define GRAFT_VM_THREADS_POLL_H

#include "vm/threads/thread.h"

/* In the order in which they are answered. */
typedef enum vm_poll_reason {
    VM_POLL_COLLECTOR,
    VM_POLL_SAMPLER,
    VM_POLL_DEBUGGER,
    VM_POLL_WATCHDOG,
    VM_POLL_REASON_COUNT,
} vm_poll_reason;

/* Runs on the polling thread, which holds no lock of the runtime's and can walk its stack. It may block, run
 * managed code, and throw by leaving an exception pending. The optimizer keeps every finally block for
 * that, and every catch around a loop. */
typedef void vm_poll_hook(vm_thread *thread);

/* Before the first request for that reason. The collector's needs none. */
void vm_poll_set_hook(vm_poll_reason reason, vm_poll_hook *hook);

/* Any thread may call this, and it takes no lock. The caller sees to it that `thread` stays attached. */
void vm_poll_request(vm_thread *thread, vm_poll_reason reason);

BASE_INLINE bool vm_poll_is_requested(const vm_thread *thread)
{
    return BASE_LOAD_RELAXED(&thread->poll_requests) != 0;
}

/* Answers every request, and returns false if a hook threw. No exception may be pending. Keeps errno. */
bool vm_poll(vm_thread *thread) BASE_COLD;

/* For long work in C, which may hold locks: answers only the collector, and so never throws. Any thread may
 * call it. */
void vm_safe_point(void);

/* For the thread itself, once it has changed a stack's limit. */
void vm_poll_update_limits(vm_thread *thread);

#endif
