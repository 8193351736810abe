/* What combining, comparing and describing delegates needs. vm/objects/delegate.h has their shapes. */
#include "vm/objects/delegate.h"

#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "vm/exceptions/exception.h"
#include "vm/types/method.h"

static vm_method *invoke_method(vm_class *class)
{
    base_error error;
    vm_method *invoke = vm_delegate_invoke_method(class, &error);
    if (!invoke) vm_throw_error(&error);
    return invoke;
}

static vm_method *multicast_method(vm_class *class)
{
    base_error error;
    vm_method *invoke = vm_delegate_invoke_method(class, &error);
    vm_method *adapter = invoke ? vm_method_adapter(VM_METHOD_MULTICAST, invoke, &error) : NULL;
    if (!adapter) vm_throw_error(&error);
    return adapter;
}

/* A delegate to a C function, or to several methods, counts as one to its own Invoke. */
static vm_method *target_method(const obj_object *object)
{
    const obj_delegate *delegate = (const obj_delegate *)object;
    vm_method *method = delegate->method;
    if (method->kind == VM_METHOD_OPEN_STATIC || method->kind == VM_METHOD_OPEN_VIRTUAL)
        method = delegate->auxiliary;
    return vm_method_is_adapter(method) ? method->target : method;
}

static void find_method_handle(corelib_object_slot delegate, corelib_object_slot result)
{
    *result = obj_method_stub(target_method(*delegate));
}

static corelib_bool equal_methods(corelib_object_slot first, corelib_object_slot second)
{
    return target_method(*first) == target_method(*second);
}

const vm_routine corelib_delegate_routines[] = {
    VM_ROUTINE("System.Delegate::GetInvokeMethod(MethodTable*)", invoke_method, 0),
    VM_ROUTINE("System.Delegate::GetMulticastInvoke(MethodTable*)", multicast_method, 0),
    VM_BYPASSED("Delegate_GetMulticastInvokeSlow"),
    VM_ROUTINE("Delegate_FindMethodHandle", find_method_handle, 0),
    VM_ROUTINE("Delegate_InternalEqualMethodHandles", equal_methods, VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
