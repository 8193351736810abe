/* Exceptions. C code throws by leaving one pending on the thread and returning; nothing ever unwinds C
 * frames.
 *
 * When managed code finds an exception pending, it calls vm_exception_search. That is the first pass: it asks
 * each frame in turn for a handler, running filters, and records the trace and thread->catch_target. Then
 * each frame up to the target runs its finally and fault blocks, and returns with both still pending. A
 * barrier (vm/invoke.h) catches everything, so the search always finds a target. */
#ifndef GRAFT_VM_EXCEPTION_H
#define GRAFT_VM_EXCEPTION_H

#include "base/text.h"
#include "vm/stack.h"

/* What instructions throw, with .NET's own messages. */
typedef enum vm_fault {
    VM_FAULT_NULL_REFERENCE,
    VM_FAULT_INDEX_OUT_OF_RANGE,
    VM_FAULT_OVERFLOW,
    VM_FAULT_DIVIDE_BY_ZERO,
    VM_FAULT_ARRAY_TYPE_MISMATCH,
    VM_FAULT_INVALID_CAST,
    VM_FAULT_PLATFORM_NOT_SUPPORTED,
    VM_FAULT_OUT_OF_MEMORY,
    VM_FAULT_STACK_OVERFLOW,
} vm_fault;

/* All of these return false, for `return vm_throw(...)`. If making the exception fails, another is pending.
 */

/* IL's `throw`: starts a new trace. NULL throws NullReferenceException. */
bool vm_throw(obj_object *exception) BASE_COLD;
/* IL's `rethrow`: keeps the trace, and adds to it. */
bool vm_rethrow(obj_object *exception) BASE_COLD;
bool vm_throw_fault(vm_fault fault) BASE_COLD;
/* A CoreLib exception by its full name. With a NULL format it has its default message. */
bool vm_throw_new(const char *class_name, const char *format, ...) BASE_COLD BASE_PRINTF(2, 3);
/* The exception that matches the error's kind. BASE_ERROR_EXCEPTION leaves the pending one. */
bool vm_throw_error(const base_error *error) BASE_COLD;

BASE_INLINE bool vm_exception_is_pending(void)
{
    return vm_thread_current()->exception != NULL;
}

/* Clears the pending exception and returns it, or NULL. */
obj_object *vm_exception_take(void);

/* The first pass. Does nothing if the pending exception already has its target. */
void vm_exception_search(vm_thread *thread);

typedef struct vm_trace_entry {
    vm_method *method;
    uint32_t il_offset;
    bool ends_earlier_trace; /* ExceptionDispatchInfo threw it again after this frame. */
} vm_trace_entry;

/* The frames that the exception has passed, innermost first. They stay valid while it is alive. */
const vm_trace_entry *vm_exception_trace(obj_object *exception, size_t *count);

/* Appends what ToString says, or as much as can be told without it if that throws. */
void vm_exception_print(base_text *text, obj_object *exception);

#endif
