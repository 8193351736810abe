/* A graft_fiber is a vm_thread. */
#include "api/api.h"

graft_fiber *graft_fiber_create(graft_runtime *runtime, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime, error)) return NULL;
    base_error cause;
    vm_thread *fiber = vm_fiber_new(&cause);
    if (!fiber) api_fail_with(error, &cause);
    return (graft_fiber *)fiber;
}

graft_status graft_fiber_switch(graft_fiber *fiber, graft_error *error)
{
    base_error cause;
    return vm_fiber_switch((vm_thread *)fiber, &cause) ? GRAFT_OK : api_fail_with(error, &cause);
}

graft_status graft_fiber_destroy(graft_fiber *fiber, graft_error *error)
{
    base_error cause;
    return !fiber || vm_fiber_free((vm_thread *)fiber, &cause) ? GRAFT_OK : api_fail_with(error, &cause);
}
