/* What other threads may know of a thread. An identity is there before its thread starts and after it ends,
 * for as long as the thread or its Thread object holds it. */
#ifndef GRAFT_VM_THREADS_IDENTITY_H
#define GRAFT_VM_THREADS_IDENTITY_H

#include "gc/handle.h"
#include "vm/threads/wait.h"
#include "vm/vm.h"

/* An id fits in a monitor word. */
enum {
    VM_THREAD_ID_BITS = 22
};

typedef enum vm_thread_phase {
    VM_THREAD_UNSTARTED,
    VM_THREAD_STARTED,  /* By managed code: in the foreground, it keeps the program from ending. */
    VM_THREAD_ATTACHED, /* Created by C. */
    VM_THREAD_STOPPED,
} vm_thread_phase;

/* The phase and is_background may be read at any time, and are changed through the functions below. */
typedef struct vm_identity {
    uint32_t id; /* ManagedThreadId: from 1, and used again once the identity is freed. */
    uint32_t holders;
    vm_thread_phase phase;
    bool is_background;
    gc_handle *object;       /* Weak: the Thread that will start it, if there is one. */
    base_thread_clock clock; /* Of the thread that runs it, or 0 while none does. */
    uint64_t serial;         /* Unlike the id, never used again. */
    void *kernel_thread;     /* From base_kernel, for one that managed code started. Or NULL. */
    bool has_apartment, is_single_threaded; /* COM's, as it was asked for. */
    vm_waiter waiter;
    vm_waitable stopped;
} vm_identity;

/* Unstarted, in the foreground, and held once. NULL, without throwing, when out of memory. */
vm_identity *vm_identity_new(void);
void vm_identity_hold(vm_identity *identity);
void vm_identity_release(vm_identity *identity);

void vm_identity_set_phase(vm_identity *identity, vm_thread_phase phase);
void vm_identity_set_background(vm_identity *identity, bool is_background);

/* Blocks until no thread that managed code started is left in the foreground. */
void vm_identity_await_foreground(void);

#endif
