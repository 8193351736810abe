/* Blocking. Whatever managed code waits for (a wait handle, a monitor, another thread, or just time), but
 * for a named mutex, it waits here, so timeouts and Thread.Interrupt are written once. One lock guards all of
 * it, and only the collector's is taken under it. A signal hands the object straight to a waiter, so none is
 * lost to a later reset. Nothing here allocates. */
#ifndef GRAFT_VM_THREADS_WAIT_H
#define GRAFT_VM_THREADS_WAIT_H

#include "base/os/kernel.h"
#include "base/thread.h"

typedef struct vm_waiter vm_waiter;
typedef struct vm_wait_link vm_wait_link;

typedef enum vm_waitable_kind {
    VM_WAITABLE_AUTO_EVENT,
    VM_WAITABLE_MANUAL_EVENT,
    VM_WAITABLE_SEMAPHORE,
    VM_WAITABLE_MUTEX,
} vm_waitable_kind;

/* Set the first three fields and zero the rest; all zero is an auto-reset event that is not set. */
typedef struct vm_waitable {
    vm_waitable_kind kind;
    int32_t count;   /* An event: 1 if set. A semaphore: its count. A mutex: how often its owner holds it. */
    int32_t maximum; /* Of a semaphore. */
    bool is_abandoned;
    vm_waiter *owner;
    struct vm_waitable *next_owned;
    vm_wait_link *first, *last;
} vm_waitable;

/* A thread's side of waiting. */
struct vm_waiter {
    base_condition wake;
    vm_waitable *owned_mutexes;
    uint64_t thread_to_alert; /* While it waits in the kernel, and otherwise 0. */
    bool is_interrupted;
    bool is_waiting; /* Interruptibly: ThreadState.WaitSleepJoin. May be read without the lock. */
};

enum {
    VM_WAIT_ALL = 1 << 0,
    VM_WAIT_UNINTERRUPTIBLE = 1 << 1,
    VM_WAIT_FIRST_IN_LINE = 1 << 2,
};

/* A result is the index of the object taken, that plus VM_WAIT_ABANDONED, or one of the two after it. The
 * values are Win32's, which CoreLib expects. */
enum {
    VM_WAIT_MOST_OBJECTS = 64,
    VM_WAIT_FOREVER = -1,
    VM_WAIT_ABANDONED = 128,
    VM_WAIT_TIMED_OUT = 258,
    VM_WAIT_INTERRUPTED = -1, /* The interrupt is consumed; the caller throws. */
};

/* When a wait of so many milliseconds ends, if it begins now. */
uint64_t vm_wait_deadline(int32_t milliseconds);

/* For the calling thread's own waiter. With no objects it sleeps. VM_WAIT_ALL needs them distinct. */
int32_t vm_wait(vm_waiter *waiter, vm_waitable *const *objects, uint32_t count, uint64_t deadline,
                unsigned flags);

/* The same for base_kernel's objects. It may also give BASE_KERNEL_FAILED. */
int32_t vm_wait_in_kernel(vm_waiter *waiter, base_kernel_wait request);

void vm_waiter_interrupt(vm_waiter *waiter);
/* For the calling thread's own waiter, and the named mutexes that the thread holds. */
void vm_waiter_abandon_mutexes(vm_waiter *waiter);

void vm_event_set(vm_waitable *event);
void vm_event_reset(vm_waitable *event);
/* Returns the previous count, or -1 and changes nothing if the maximum would be passed. */
int32_t vm_semaphore_release(vm_waitable *semaphore, int32_t count);
/* False if the waiter is not the owner. */
bool vm_mutex_release(vm_waitable *mutex, vm_waiter *waiter);
/* Precedes freeing a mutex that may be owned. */
void vm_mutex_forget(vm_waitable *mutex);

#endif
