/* Exceptions. C code throws by leaving one pending on the thread and returning; nothing ever unwinds C
 * frames.
 *
 * When managed code finds an exception pending, it calls vm_exception_search. That is the first pass: it asks
 * each frame in turn for a handler, running filters, and records the trace and thread->catch_target. Then
 * each frame up to the target runs its finally and fault blocks, and returns with both still pending. A
 * barrier (vm/objects/invoke.h) catches everything, so the search always finds a target. */
#ifndef GRAFT_VM_EXCEPTIONS_EXCEPTION_H
#define GRAFT_VM_EXCEPTIONS_EXCEPTION_H

#include "base/text.h"
#include "vm/exceptions/trace.h"
#include "vm/threads/stack.h"

/* All of these return false, for `return vm_throw(...)`. If making the exception fails, another is pending.
 */

/* IL's `throw`: starts a new trace. NULL throws NullReferenceException, and an object that is no Exception
 * is put in a RuntimeWrappedException. */
bool vm_throw(obj_object *exception) BASE_COLD;
/* IL's `rethrow`: keeps the trace, and adds to it. */
bool vm_rethrow(obj_object *exception) BASE_COLD;
/* Makes an exception pending again after vm_exception_take, and keeps its trace. */
bool vm_exception_resume(obj_object *exception) BASE_COLD;
/* These two run no managed code. The message replaces the fault's own. */
bool vm_throw_fault(vm_fault fault) BASE_COLD;
bool vm_throw_fault_saying(vm_fault fault, const char *message) BASE_COLD;
/* A CoreLib exception by its full name. With a NULL format it has its default message. */
bool vm_throw_new(const char *class_name, const char *format, ...) BASE_COLD BASE_PRINTF(2, 3);
/* The exception that matches the error's kind, with the error's file name as its FileName.
 * BASE_ERROR_EXCEPTION leaves the pending one. */
bool vm_throw_error(const base_error *error) BASE_COLD;

BASE_INLINE bool vm_exception_is_pending(void)
{
    return vm_thread_current()->exception != NULL;
}

/* Clears the pending exception and returns it, or NULL. */
obj_object *vm_exception_take(void);

/* Preallocates the OutOfMemoryException that is thrown when there is no memory to make one. */
bool vm_exception_reserve(void);
/* That one is shared, so nothing may be stored in it. */
bool vm_exception_is_reserved(const obj_object *exception);
bool vm_exception_is_stack_overflow(const obj_object *exception);

/* For ExceptionDispatchInfo: this thread's next vm_throw adds to the exception's trace. */
void vm_exception_keep_next_trace(void);
/* How many have been thrown in the process. */
uint32_t vm_exception_count(void);

/* The first pass. Does nothing if the pending exception already has its target. */
void vm_exception_search(vm_thread *thread);

/* Appends what ToString says, or a simpler description if ToString throws. */
void vm_exception_print(base_text *text, obj_object *exception);

#endif
