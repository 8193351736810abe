/* Calling a method that has passed api_method_check: its signature is decoded, and its types are loaded. */
#include "api/api.h"

#include "vm/objects/delegate.h"
#include "vm/objects/invoke.h"
#include "vm/types/initializer.h"
#include "vm/types/name.h"

#include <string.h>

_Static_assert(sizeof(graft_value) == sizeof(vm_slot), "Numbers pass as they are");

/* The host has no variables that can hold references, so a `ref` to one needs one of ours. NULL for any other
 * parameter. */
BASE_INLINE vm_class *variable_class(const vm_class *parameter)
{
    return parameter->kind == VM_CLASS_BYREF && vm_class_holds_references(parameter->element)
               ? parameter->element
               : NULL;
}

/* Whether the host's arguments and result are slots already. */
BASE_INLINE bool takes_plain_slots(const vm_signature *signature)
{
    bool is_plain = !signature->has_this && signature->result->storage < VM_STORAGE_REFERENCE;
    for (uint32_t i = 0; i < signature->count; i++) {
        const vm_class *class = signature->parameters[i];
        is_plain &= class->storage >= VM_STORAGE_I4 && class->storage < VM_STORAGE_REFERENCE &&
                    !variable_class(class);
    }
    return is_plain;
}

static bool is_constructor(const vm_method *method)
{
    return !vm_method_is_static(method) && strcmp(method->name, ".ctor") == 0;
}

static bool is_static_constructor(const vm_method *method)
{
    return BASE_UNLIKELY(method->name[0] == '.') && strcmp(method->name, ".cctor") == 0;
}

static graft_status name_argument(const vm_method *method, size_t index, graft_status status,
                                  graft_error *error)
{
    if (status != GRAFT_ERROR_ARGUMENT || !error) return status;
    return api_fail(error, status, "%s, argument %zu: %s", vm_method_name(method).text, index,
                    error->message);
}

/* Fills in `this`, and gives the method that the object has for it. */
static graft_status bind_receiver(vm_method **method, graft_value receiver, vm_slot *slot, graft_error *error)
{
    vm_class *owner = (*method)->owner;
    if (owner->storage != VM_STORAGE_REFERENCE && !vm_class_holds_references(owner)) {
        slot->pointer = receiver.pointer;
        return receiver.pointer ? GRAFT_OK
                                : api_fail(error, GRAFT_ERROR_ARGUMENT, "The struct's pointer is NULL");
    }
    obj_object *object = api_object(receiver.object);
    graft_status status = api_expect_instance(object, owner, error);
    if (status) return status;
    if (vm_class_is(owner, VM_CLASS_VALUE_TYPE)) {
        slot->pointer = obj_data(object);
        return GRAFT_OK;
    }
    slot->object = object;
    *method = obj_dispatch(object, *method);
    return *method ? GRAFT_OK : api_fail_with_exception(error);
}

/* One call, with the host's values for the method's parameters. */
typedef struct call {
    vm_method *method;
    const graft_value *arguments;
    size_t first;       /* The host's number for the first of those. */
    vm_slot *variables; /* For each variable_class in turn, or NULL if there is none. */
} call;

/* Whether a `ref` is an `in` or an `out`, and not both. */
static bool goes_only(uint32_t direction, const vm_method *method, uint32_t index)
{
    return (api_parameter_flags(method, index) & (META_PARAM_IN | META_PARAM_OUT)) == direction;
}

static graft_status fill_variable(const call *self, uint32_t index, vm_slot *variable, graft_error *error)
{
    vm_class *class = self->method->signature->parameters[index]->element;
    graft_object *const *handle = self->arguments[index].pointer;
    if (!handle) return api_fail(error, GRAFT_ERROR_ARGUMENT, "The pointer to the handle is NULL");
    memset(variable, 0, vm_class_slot_count(class) * sizeof *variable);
    if (goes_only(META_PARAM_OUT, self->method, index)) return GRAFT_OK;
    return api_value_store(class, (graft_value){.object = *handle}, variable, error);
}

static graft_status pack(const call *self, vm_slot *slots, graft_error *error)
{
    vm_slot *variable = self->variables;
    for (uint32_t i = 0; i < self->method->signature->count; i++) {
        vm_class *class = self->method->signature->parameters[i];
        graft_status status = GRAFT_OK;
        if (variable && variable_class(class)) {
            slots->pointer = variable;
            status = fill_variable(self, i, variable, error);
            variable += vm_class_slot_count(class->element);
        } else if (class->storage < VM_STORAGE_REFERENCE) {
            vm_slots_from_value(slots, class, &self->arguments[i]);
        } else if (api_is_span(class)) {
            status = api_span_store(class, self->arguments[i], slots, error);
        } else {
            status = api_value_store(class, self->arguments[i], slots, error);
        }
        if (status) return name_argument(self->method, self->first + i, status, error);
        slots += vm_class_slot_count(class);
    }
    return GRAFT_OK;
}

/* Gives the host its result and a handle for each variable, or else nothing at all. */
static BASE_NOINLINE graft_status unpack_with_variables(const call *self, vm_class *class, const void *value,
                                                        graft_value *result, graft_error *error)
{
    const vm_signature *signature = self->method->signature;
    graft_value handles[signature->count];
    graft_object **places[signature->count]; /* Read first, since the result may overwrite an argument. */
    const vm_slot *variable = self->variables;
    size_t count = 0;
    graft_status status = GRAFT_OK;
    for (uint32_t i = 0; i < signature->count && !status; i++) {
        vm_class *referent = variable_class(signature->parameters[i]);
        if (!referent) continue;
        if (!goes_only(META_PARAM_IN, self->method, i)) {
            places[count] = self->arguments[i].pointer;
            status = api_value_load(referent, variable, &handles[count], error);
            count += !status;
        }
        variable += vm_class_slot_count(referent);
    }
    if (!status && result) status = api_value_load(class, value, result, error);
    for (size_t i = 0; i < count; i++) {
        if (status)
            graft_object_release(handles[i].object);
        else
            *places[i] = handles[i].object;
    }
    return status;
}

static graft_status unpack(const call *self, vm_class *class, const void *value, graft_value *result,
                           graft_error *error)
{
    if (self->variables) return unpack_with_variables(self, class, value, result, error);
    return result ? api_value_load(class, value, result, error) : GRAFT_OK;
}

/* Strings and arrays are made by the runtime, and not by running a constructor on zeroed memory. */
static graft_status construct(const call *self, const vm_slot *slots, size_t count, graft_value *result,
                              graft_error *error)
{
    vm_class *class = self->method->owner;
    if (vm_class_is(class, VM_CLASS_ABSTRACT | VM_CLASS_DELEGATE) || class == vm_known.string ||
        vm_class_is_array(class))
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "A %s cannot be made by calling its constructor",
                        vm_class_name(class).text);
    obj_object *object = vm_construct(self->method, slots, count);
    if (!object) return api_fail_with_exception(error);
    bool is_struct = vm_class_is(class, VM_CLASS_VALUE_TYPE);
    return unpack(self, class, is_struct ? obj_data(object) : (void *)&object, result, error);
}

/* `receiver` is NULL for a static method or a constructor. */
static graft_status run(call *self, const graft_value *receiver, graft_value *result, graft_error *error)
{
    vm_method *method = self->method, *target = method;
    const vm_signature *signature = method->signature;
    size_t slot_count = receiver != NULL, variable_count = 0;
    for (uint32_t i = 0; i < signature->count; i++) {
        const vm_class *referent = variable_class(signature->parameters[i]);
        slot_count += vm_class_slot_count(signature->parameters[i]);
        if (referent) variable_count += vm_class_slot_count(referent);
    }
    size_t result_end = slot_count + vm_class_slot_count(signature->result);
    vm_slot slots[result_end + variable_count + 1];
    self->variables = variable_count ? slots + result_end : NULL;

    graft_status status =
        receiver ? name_argument(method, 0, bind_receiver(&target, *receiver, slots, error), error)
                 : GRAFT_OK;
    if (!status) status = pack(self, slots + (receiver != NULL), error);
    if (status) return status;
    if (signature->has_this && !receiver) return construct(self, slots, slot_count, result, error);
    if (!vm_class_initialize(method->owner) || !vm_invoke(target, slots, slot_count, slots + slot_count))
        return api_fail_with_exception(error);
    return unpack(self, signature->result, slots + slot_count, result, error);
}

static graft_status check_count(const vm_method *method, size_t first, size_t count, graft_error *error)
{
    size_t expected = first + method->signature->count;
    if (count == expected) return GRAFT_OK;
    return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s takes %zu arguments%s, not %zu",
                    vm_method_name(method).text, expected, first ? " with its object" : "", count);
}

static BASE_NOINLINE graft_status call_converting(graft_method *handle, const graft_value *arguments,
                                                  size_t count, graft_value *result, graft_error *error)
{
    vm_method *method = api_method(handle);
    graft_status status = api_method_is_checked(handle) ? GRAFT_OK : api_method_check(method, error);
    if (status) return status;
    size_t first = method->signature->has_this && !is_constructor(method);
    status = check_count(method, first, count, error);
    if (status) return status;
    if (is_static_constructor(method))
        return vm_class_initialize(method->owner) ? GRAFT_OK : api_fail_with_exception(error);
    call self = {method, first ? arguments + 1 : arguments, first, NULL};
    return run(&self, first ? arguments : NULL, result, error);
}

graft_status graft_call(graft_method *method, const graft_value *arguments, size_t count, graft_value *result,
                        graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(method && (arguments || !count), error);
    if (BASE_UNLIKELY(status)) return status;
    vm_method *callee = api_method(method);
    if (!api_method_is_checked(method) || count != callee->signature->count ||
        !takes_plain_slots(callee->signature) || !BASE_LOAD_ACQUIRE(&callee->owner->initialized) ||
        is_static_constructor(callee))
        return call_converting(method, arguments, count, result, error);
    return BASE_LIKELY(vm_invoke(callee, (const vm_slot *)arguments, count, (vm_slot *)result))
               ? GRAFT_OK
               : api_fail_with_exception(error);
}

graft_status graft_call_delegate(graft_object *delegate, const graft_value *arguments, size_t count,
                                 graft_value *result, graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(delegate && (arguments || !count), error);
    if (status) return status;
    vm_class *class = api_object(delegate)->class;
    if (!vm_class_is(class, VM_CLASS_DELEGATE))
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "Expected a delegate, but got a %s",
                        vm_class_name(class).text);
    base_error cause;
    vm_method *invoke = vm_delegate_invoke_method(class, &cause);
    status = invoke ? api_method_check(invoke, error) : api_fail_with(error, &cause);
    if (!status) status = check_count(invoke, 0, count, error);
    if (status) return status;
    return run(&(call){invoke, arguments, 0, NULL}, &(graft_value){.object = delegate}, result, error);
}
