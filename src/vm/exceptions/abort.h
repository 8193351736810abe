/* A thread whose calls are being ended by force. From the first throw until vm_abort_end, no exception on it
 * is unhandled, or counts against a class's initializer: the code is not at fault. */
#ifndef GRAFT_VM_EXCEPTIONS_ABORT_H
#define GRAFT_VM_EXCEPTIONS_ABORT_H

#include "vm/threads/thread.h"

/* Whose catch clauses and filters are passed over. That holds for any exception, since a finally block may
 * throw another in the abort's place. Finally blocks always run. */
typedef enum vm_abort_force {
    VM_ABORT_NONE,
    VM_ABORT_CATCHABLE,
    VM_ABORT_PAST_APP, /* All but the framework's. */
    VM_ABORT_PAST_ALL,
} vm_abort_force;

/* All of these concern the calling thread. The first throws ThreadAbortException, and runs no managed code.
 */
void vm_abort_throw(vm_abort_force force);

BASE_INLINE void vm_abort_end(void)
{
    vm_thread_current()->abort_force = VM_ABORT_NONE;
}

BASE_INLINE vm_abort_force vm_abort_current(void)
{
    return (vm_abort_force)vm_thread_current()->abort_force;
}

#endif
