/* From the runtime's errors and exceptions to the host's graft_error. */
#include "api/api.h"

#include "base/memory.h"
#include "vm/objects/invoke.h"
#include "vm/types/dispatch.h"
#include "vm/types/name.h"

#include <stdio.h>

graft_status api_fail(graft_error *error, graft_status status, const char *format, ...)
{
    if (!error) return status;
    base_error formatted;
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(&formatted, BASE_ERROR_NONE, format, arguments);
    va_end(arguments);
    error->status = status;
    (void)snprintf(error->message, sizeof error->message, "%s", formatted.message);
    return status;
}

static graft_status status_of(base_error_kind kind)
{
    switch (kind) {
    case BASE_ERROR_OUT_OF_MEMORY: return GRAFT_ERROR_OUT_OF_MEMORY;
    case BASE_ERROR_IO:
    case BASE_ERROR_FILE_NOT_FOUND:
    case BASE_ERROR_TYPE_LOAD:
    case BASE_ERROR_MISSING_METHOD:
    case BASE_ERROR_MISSING_FIELD:
    case BASE_ERROR_DLL_NOT_FOUND:
    case BASE_ERROR_ENTRY_POINT_NOT_FOUND: return GRAFT_ERROR_NOT_FOUND;
    case BASE_ERROR_FILE_LOAD:
    case BASE_ERROR_BAD_IMAGE:
    case BASE_ERROR_TYPE_ACCESS:
    case BASE_ERROR_METHOD_ACCESS:
    case BASE_ERROR_FIELD_ACCESS:
    case BASE_ERROR_VERIFICATION:
    case BASE_ERROR_INVALID_PROGRAM: return GRAFT_ERROR_BAD_IMAGE;
    case BASE_ERROR_NOT_SUPPORTED:
    case BASE_ERROR_PLATFORM_NOT_SUPPORTED:
    case BASE_ERROR_MARSHAL: return GRAFT_ERROR_NOT_SUPPORTED;
    case BASE_ERROR_INVALID_OPERATION: return GRAFT_ERROR_STATE;
    default: return GRAFT_ERROR_ARGUMENT;
    }
}

graft_status api_fail_with(graft_error *error, const base_error *cause)
{
    if (cause->kind == BASE_ERROR_EXCEPTION) return api_fail_with_exception(error);
    return api_fail(error, status_of(cause->kind), "%s", cause->message);
}

/* NULL if Message is null or throws. */
static char *message_of(obj_object *exception)
{
    static vm_corelib_name get_message = VM_CORELIB_METHOD("System.Exception", "get_Message", 0);
    if (!vm_class_derives_from(exception->class, vm_known.exception)) return NULL;
    vm_method *getter = vm_corelib_method(&get_message);
    vm_slot slot = {.object = exception};
    char *message = NULL;
    if (getter && vm_invoke_virtual(getter, &slot, 1, &slot) && slot.object)
        message = obj_string_to_utf8(slot.pointer);
    vm_exception_take();
    return message;
}

graft_status api_fail_with_exception(graft_error *error)
{
    obj_object *exception = vm_exception_take();
    if (error) {
        char *message = message_of(exception);
        api_fail(error, GRAFT_ERROR_EXCEPTION, "%s%s%s", vm_class_name(exception->class).text,
                 message ? ": " : "", message ? message : "");
        base_free(message);
    }
    vm_thread_current()->exception_for_host = exception;
    return GRAFT_ERROR_EXCEPTION;
}

graft_status api_enter_slow(bool has_arguments, const char *function, graft_error *error)
{
    if (!has_arguments)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s: a required argument is NULL", function);
    if (!BASE_LOAD_ACQUIRE(&api_runtime.is_running))
        return api_fail(error, GRAFT_ERROR_STATE, "%s: the runtime is not running", function);
    base_error cause;
    if (!vm_thread_attach(&cause)) return api_fail_with(error, &cause);
    if (vm_exception_is_pending())
        return api_fail(error, GRAFT_ERROR_STATE, "%s: the host function has thrown, and must return",
                        function);
    return GRAFT_OK;
}
