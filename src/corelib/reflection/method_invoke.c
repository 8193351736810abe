/* MethodBase.Invoke. CoreLib has checked and converted the arguments, and passes the address of each. */
#include "corelib/reflection/reflection.h"

#include "vm/objects/invoke.h"

typedef struct invocation {
    vm_method *method;
    const vm_signature *signature;
    void *const *arguments;
    size_t argument_slots; /* With one for `this`, whether or not there is one. */
} invocation;

static bool measure(invocation *call)
{
    base_error error;
    call->signature = corelib_signature_of(call->method);
    if (!call->signature || !corelib_loaded(call->signature->result, &error)) return false;
    call->argument_slots = 1;
    for (uint32_t i = 0; i < call->signature->count; i++) {
        const vm_class *type = corelib_loaded(call->signature->parameters[i], &error);
        if (!type) return false;
        call->argument_slots += vm_class_slot_count(type);
    }
    /* Structs are copied to the C stack, where the collector sees them. */
    size_t bytes = call->argument_slots * sizeof(vm_slot) + call->signature->result->size;
    if (BASE_UNLIKELY(bytes > VM_FRAME_SLACK) && bytes > vm_thread_stack_room(vm_thread_current()))
        return vm_throw_fault(VM_FAULT_STACK_OVERFLOW);
    return true;
}

static obj_object *box_result(vm_class *type, const vm_slot *result)
{
    if (type->storage == VM_STORAGE_VOID) return NULL;
    if (type->kind != VM_CLASS_BYREF) return corelib_box_for_reflection(type, result);
    base_error error;
    if (obj_is_near_null(result->pointer))
        vm_throw_fault_saying(VM_FAULT_NULL_REFERENCE, "The target method returned a null reference.");
    else if (corelib_loaded(type->element, &error))
        return corelib_box_for_reflection(type->element, result->pointer);
    return NULL;
}

static obj_object *call_on(const invocation *call, void *self)
{
    const vm_signature *signature = call->signature;
    vm_slot slots[call->argument_slots];
    vm_slot result[vm_class_slot_count(signature->result) + 1];
    size_t count = 0;
    if (signature->has_this) slots[count++].pointer = self;
    for (uint32_t i = 0; i < signature->count; i++) {
        if (signature->parameters[i]->kind == VM_CLASS_BYREF)
            slots[count++].pointer = call->arguments[i];
        else
            count += vm_slots_from_value(slots + count, signature->parameters[i], call->arguments[i]);
    }
    return vm_invoke(call->method, slots, count, result) ? box_result(signature->result, result) : NULL;
}

static obj_object *construct_array(const invocation *call)
{
    int32_t values[call->signature->count];
    for (uint32_t i = 0; i < call->signature->count; i++)
        values[i] = *(const int32_t *)call->arguments[i];
    return (obj_object *)obj_array_construct(call->method->owner, values, call->signature->count);
}

static obj_object *construct_string(invocation *call)
{
    base_error error;
    call->method = corelib_checked_method(vm_string_factory(call->method, &error), &error);
    return call->method && measure(call) ? call_on(call, NULL) : NULL;
}

static obj_object *construct(invocation *call)
{
    vm_class *class = call->method->owner;
    if (vm_class_is_array(class)) return construct_array(call);
    if (class == vm_known.string) return construct_string(call);

    obj_object *object = obj_new(class);
    if (!object) return NULL;
    call_on(call, vm_class_is(class, VM_CLASS_VALUE_TYPE) ? obj_data(object) : object);
    if (vm_exception_is_pending()) return NULL;
    return vm_class_is(class, VM_CLASS_NULLABLE) ? obj_box(class, obj_data(object)) : object;
}

static obj_object *call_method(invocation *call, obj_object *target)
{
    vm_class *owner = call->method->owner;
    if (!call->signature->has_this) return call_on(call, NULL);
    if (vm_class_is(owner, VM_CLASS_NULLABLE)) {
        /* A box holds only the value, so the Nullable around it is made again. */
        obj_object *nullable = obj_new(owner);
        bool made = nullable && obj_unbox_into(target, owner, obj_data(nullable));
        return made ? call_on(call, obj_data(nullable)) : NULL;
    }
    if (vm_class_is(owner, VM_CLASS_VALUE_TYPE)) return call_on(call, obj_data(target));
    if (vm_method_is_virtual(call->method)) call->method = obj_dispatch(target, call->method);
    return call->method ? call_on(call, target) : NULL;
}

static void invoke_method(corelib_object_slot target, void *const *arguments, corelib_object_slot signature,
                          corelib_bool is_constructor, corelib_object_slot result)
{
    invocation call = {.method = corelib_signature_method(*signature), .arguments = arguments};
    if (!call.method || !measure(&call)) return;
    *result = is_constructor ? construct(&call) : call_method(&call, *target);
}

const vm_routine corelib_method_invoke_routines[] = {
    VM_ROUTINE("RuntimeMethodHandle_InvokeMethod", invoke_method, 0),
    VM_ROUTINES_END,
};
