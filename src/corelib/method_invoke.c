/* MethodBase.Invoke. CoreLib has checked and converted the arguments, and passes the address of each. */
#include "corelib/reflection.h"

#include "vm/invoke.h"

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
    if (!result->pointer)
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

static int32_t integer_argument(const invocation *call, uint32_t index)
{
    return *(const int32_t *)call->arguments[index];
}

/* A vector of vectors has a constructor for each depth that it can fill in. */
static obj_object *construct_vector(const invocation *call, vm_class *class, uint32_t depth)
{
    obj_array *vector = obj_vector_new(class, integer_argument(call, depth));
    for (uint32_t i = 0; vector && depth + 1 < call->signature->count && i < vector->length; i++) {
        corelib_elements(vector)[i] = construct_vector(call, class->element, depth + 1);
        if (!corelib_elements(vector)[i]) return NULL;
    }
    return (obj_object *)vector;
}

static obj_object *construct_array(const invocation *call, vm_class *class)
{
    int32_t lengths[BASE_MAX_ARRAY_RANK];
    int32_t lower_bounds[BASE_MAX_ARRAY_RANK];
    bool has_bounds = call->signature->count > class->rank;
    for (uint32_t i = 0; i < class->rank; i++) {
        lower_bounds[i] = has_bounds ? integer_argument(call, 2 * i) : 0;
        lengths[i] = integer_argument(call, has_bounds ? 2 * i + 1 : i);
    }
    return (obj_object *)obj_array_new(class, lengths, lower_bounds);
}

/* Each of String's constructors has a static twin that returns the string. */
static obj_object *construct_string(invocation *call)
{
    for (uint32_t i = 0; i < vm_class_method_count(vm_known.string); i++) {
        base_error error;
        vm_method *twin = corelib_checked_method(vm_class_method_at(vm_known.string, i, &error), &error);
        if (!twin) return NULL;
        if (strcmp(twin->name, "Ctor") != 0) continue;
        const vm_signature *signature = corelib_signature_of(twin);
        if (!signature) return NULL;
        if (!corelib_same_parameters(signature, call->signature)) continue;
        call->method = twin;
        return measure(call) ? call_on(call, NULL) : NULL;
    }
    vm_throw_new("System.MissingMethodException", "This constructor of System.String has no Ctor method.");
    return NULL;
}

static obj_object *construct(invocation *call)
{
    vm_class *class = call->method->owner;
    if (class->kind == VM_CLASS_VECTOR) return construct_vector(call, class, 0);
    if (class->kind == VM_CLASS_ARRAY) return construct_array(call, class);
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
