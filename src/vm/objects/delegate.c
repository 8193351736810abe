#include "vm/objects/delegate.h"

#include "vm/exceptions/exception.h"
#include "vm/types/method.h"
#include "vm/types/name.h"

vm_method *vm_delegate_invoke_method(vm_class *delegate_class, base_error *error)
{
    return vm_class_find_method(delegate_class, "Invoke", -1, error);
}

bool vm_delegate_plan(vm_class *delegate_class, vm_method *method, vm_method **entered, void **auxiliary,
                      base_error *error)
{
    vm_method *invoke = vm_delegate_invoke_method(delegate_class, error);
    const vm_signature *given = invoke ? vm_method_signature(invoke, error) : NULL;
    const vm_signature *needed = given ? vm_method_signature(method, error) : NULL;
    if (!needed) return false;

    int bound = needed->count + needed->has_this - given->count;
    bool on_struct = needed->has_this && vm_class_is(method->owner, VM_CLASS_VALUE_TYPE);
    if (bound == 1) {
        bool needs_unboxing = on_struct && method->kind != VM_METHOD_UNBOXING;
        *entered = needs_unboxing ? vm_method_adapter(VM_METHOD_UNBOXING, method, error) : method;
        *auxiliary = NULL;
    } else if (bound == 0) {
        bool dispatches = needed->has_this && !on_struct && vm_method_is_virtual(method);
        *entered =
            vm_method_adapter(dispatches ? VM_METHOD_OPEN_VIRTUAL : VM_METHOD_OPEN_STATIC, invoke, error);
        *auxiliary = method;
    } else {
        return base_fail(error, BASE_ERROR_ARGUMENT,
                         "%s does not have the parameters of the delegate type %s",
                         vm_method_name(method).text, vm_class_name(delegate_class).text);
    }
    return *entered != NULL;
}

bool obj_delegate_initialize(obj_delegate *delegate, obj_object *target, vm_method *method)
{
    base_error error;
    if (!method)
        return vm_throw_new("System.ArgumentNullException", "Value cannot be null. (Parameter 'method')");
    if (!vm_delegate_plan(delegate->header.class, method, &delegate->method, &delegate->auxiliary, &error))
        return vm_throw_error(&error);
    if (!target && !delegate->auxiliary && !vm_method_is_static(method))
        return vm_throw_new("System.ArgumentException",
                            "Delegate to an instance method cannot have null 'this'.");
    gc_store(&delegate->target, delegate->auxiliary ? &delegate->header : target);
    /* CoreLib ignores whatever here is not a MethodInfo, and a MethodInfo keeps the context alive too. */
    if (method->context->collectible) gc_store(&delegate->method_base, method->context->owner);
    return true;
}
