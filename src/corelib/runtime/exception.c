/* System.Exception. */
#include "vm/exceptions/exception.h"

#include "corelib/corelib.h"
#include "corelib/qcall.h"

static void frozen_trace(corelib_object_slot exception, corelib_object_slot trace)
{
    *trace = *vm_exception_trace_field(*exception);
}

static void throwing_method(corelib_object_slot trace, corelib_object_slot method)
{
    size_t count;
    const vm_trace_entry *entries = vm_trace_entries(*trace, &count);
    if (count) *method = obj_method_stub(entries[0].method);
}

static void built_in_message(int32_t kind, corelib_string_slot message)
{
    enum {
        THREAD_ABORT = 1,
        THREAD_INTERRUPTED
    };
    *message = obj_string_from_utf8(kind == THREAD_ABORT ? "Thread was being aborted."
                                    : kind == THREAD_INTERRUPTED
                                        ? "Thread was interrupted from a waiting state."
                                        : "Insufficient memory to continue the execution of the program.");
}

const vm_routine corelib_exception_routines[] = {
    VM_ROUTINE("System.Exception::GetExceptionCount", vm_exception_count, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Exception::IsImmutableAgileException", vm_exception_is_reserved, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Exception::PrepareForForeignExceptionRaise", vm_exception_keep_next_trace,
               VM_ROUTINE_LEAF),
    VM_ROUTINE("ExceptionNative_GetFrozenStackTrace", frozen_trace, 0),
    VM_ROUTINE("ExceptionNative_GetMethodFromStackTrace", throwing_method, 0),
    VM_ROUTINE("ExceptionNative_GetMessageFromNativeResources", built_in_message, 0),
    VM_ROUTINES_END,
};
