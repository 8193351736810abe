/* Exceptions that the host reads, and those that it throws. */
#include "api/api.h"

graft_object *graft_exception_take(void)
{
    VM_SCOPE;
    vm_thread *thread = vm_thread_current();
    if (!thread) return NULL;
    vm_enter(thread);
    graft_object *handle = NULL;
    if (api_handle_new(thread->exception_for_host, &handle, NULL) == GRAFT_OK)
        thread->exception_for_host = NULL;
    return handle;
}

char *graft_exception_message(graft_object *exception, graft_error *error)
{
    VM_SCOPE;
    static vm_corelib_name getter = VM_CORELIB_METHOD("System.Exception", "get_Message", 0);
    if (api_enter(exception, error) || api_expect_instance(api_object(exception), vm_known.exception, error))
        return NULL;
    return api_give_text(api_object(exception), &getter, error);
}

char *graft_exception_trace(graft_object *exception, graft_error *error)
{
    VM_SCOPE;
    static vm_corelib_name getter = VM_CORELIB_METHOD("System.Exception", "get_StackTrace", 0);
    if (api_enter(exception, error) || api_expect_instance(api_object(exception), vm_known.exception, error))
        return NULL;
    return api_give_text(api_object(exception), &getter, error);
}

static graft_status check_has_caller(graft_error *error)
{
    if (vm_thread_current()->activation) return GRAFT_OK;
    return api_fail(error, GRAFT_ERROR_STATE, "Only a function that C# has called can throw");
}

graft_status graft_throw_message(const char *message, graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(message, error);
    if (!status) status = check_has_caller(error);
    if (!status) vm_throw_new("System.InvalidOperationException", "%s", message);
    return status;
}

graft_status graft_throw(graft_object *exception, graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(exception, error);
    if (!status) status = check_has_caller(error);
    if (!status) status = api_expect_instance(api_object(exception), vm_known.exception, error);
    if (!status) vm_throw(api_object(exception));
    return status;
}
