/* Calling a method that graft_method_find has vetted: its signature is decoded, and its types are loaded. */
#include "api/api.h"

#include "vm/objects/invoke.h"
#include "vm/types/initializer.h"
#include "vm/types/name.h"

#include <string.h>

_Static_assert(sizeof(graft_value) == sizeof(vm_slot), "Numbers pass as they are");

/* Whether the host's arguments and result are slots already. */
BASE_INLINE bool takes_plain_slots(const vm_signature *signature)
{
    bool is_plain = !signature->has_this && signature->result->storage < VM_STORAGE_REFERENCE;
    for (uint32_t i = 0; i < signature->count; i++) {
        uint8_t storage = signature->parameters[i]->storage;
        is_plain &= storage >= VM_STORAGE_I4 && storage < VM_STORAGE_REFERENCE;
    }
    return is_plain;
}

static bool is_constructor(const vm_method *method)
{
    return !vm_method_is_static(method) && strcmp(method->name, ".ctor") == 0;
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

/* `first` is the index of the first parameter's argument. */
static graft_status pack(const vm_method *method, const graft_value *arguments, size_t first, vm_slot *slots,
                         graft_error *error)
{
    for (uint32_t i = 0; i < method->signature->count; i++) {
        vm_class *class = method->signature->parameters[i];
        if (class->storage < VM_STORAGE_REFERENCE) {
            vm_slots_from_value(slots, class, &arguments[first + i]);
        } else {
            graft_status status = api_value_store(class, arguments[first + i], slots, error);
            if (status) return name_argument(method, first + i, status, error);
        }
        slots += vm_class_slot_count(class);
    }
    return GRAFT_OK;
}

/* Strings and arrays are made by the runtime, and not by running a constructor on zeroed memory. */
static graft_status construct(vm_method *constructor, const vm_slot *slots, size_t count, graft_value *result,
                              graft_error *error)
{
    vm_class *class = constructor->owner;
    if (vm_class_is(class, VM_CLASS_ABSTRACT | VM_CLASS_DELEGATE) || class == vm_known.string ||
        vm_class_is_array(class))
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "A %s cannot be made by calling its constructor",
                        vm_class_name(class).text);
    obj_object *object = vm_construct(constructor, slots, count);
    if (!object) return api_fail_with_exception(error);
    if (!result) return GRAFT_OK;
    bool is_struct = vm_class_is(class, VM_CLASS_VALUE_TYPE);
    return api_value_load(class, is_struct ? obj_data(object) : (void *)&object, result, error);
}

static BASE_NOINLINE graft_status call_converting(vm_method *method, const graft_value *arguments,
                                                  size_t count, graft_value *result, graft_error *error)
{
    const vm_signature *signature = method->signature;
    bool constructs = is_constructor(method);
    size_t first = signature->has_this && !constructs;
    if (count != first + signature->count)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s takes %zu arguments%s, not %zu",
                        vm_method_name(method).text, first + signature->count,
                        first ? " with its object" : "", count);

    size_t slot_count = first;
    for (uint32_t i = 0; i < signature->count; i++)
        slot_count += vm_class_slot_count(signature->parameters[i]);
    vm_slot slots[slot_count + vm_class_slot_count(signature->result) + 1];
    vm_method *target = method;
    graft_status status =
        first ? name_argument(method, 0, bind_receiver(&target, arguments[0], slots, error), error)
              : GRAFT_OK;
    if (!status) status = pack(method, arguments, first, slots + first, error);
    if (status) return status;
    if (constructs) return construct(method, slots, slot_count, result, error);

    if (!vm_class_initialize(method->owner) || !vm_invoke(target, slots, slot_count, slots + slot_count))
        return api_fail_with_exception(error);
    return result ? api_value_load(signature->result, slots + slot_count, result, error) : GRAFT_OK;
}

graft_status graft_call(graft_method *method, const graft_value *arguments, size_t count, graft_value *result,
                        graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(method && (arguments || !count), error);
    if (BASE_UNLIKELY(status)) return status;
    vm_method *callee = api_method(method);
    const vm_signature *signature = callee->signature;
    if (count != signature->count || !takes_plain_slots(signature) ||
        !BASE_LOAD_ACQUIRE(&callee->owner->initialized))
        return call_converting(callee, arguments, count, result, error);
    return BASE_LIKELY(vm_invoke(callee, (const vm_slot *)arguments, count, (vm_slot *)result))
               ? GRAFT_OK
               : api_fail_with_exception(error);
}
