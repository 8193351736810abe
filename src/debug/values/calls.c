#include "debug/values/calls.h"

#include "vm/exceptions/exception.h"
#include "vm/loader/patch.h"
#include "vm/objects/invoke.h"
#include "vm/types/dispatch.h"
#include "vm/types/initializer.h"

#include <limits.h>

/* ---- Choosing ---- */

static bool has_name(const vm_method *method, const char *pattern)
{
    size_t length = strcspn(pattern, "*");
    return strncmp(vm_method_current_name(method), pattern, length + !pattern[length]) == 0;
}

static vm_class *referred_type(vm_class *type)
{
    return type->kind == VM_CLASS_BYREF ? type->element : type;
}

static const vm_signature *loaded_signature(vm_method *method)
{
    const vm_signature *signature = vm_method_signature(method, NULL);
    bool is_loaded = signature && vm_class_load(signature->result, NULL);
    for (uint32_t i = 0; is_loaded && i < signature->count; i++)
        is_loaded = vm_class_load(signature->parameters[i], NULL) &&
                    vm_class_load(referred_type(signature->parameters[i]), NULL);
    return is_loaded ? signature : NULL;
}

bool debug_next_method(debug_method_walk *walk)
{
    for (; walk->class && walk->class->kind <= VM_CLASS_ARRAY;
         walk->class = walk->class->parent, walk->next = 0) {
        while (walk->next < vm_class_method_count(walk->class)) {
            vm_method *method = walk->method = vm_class_method_at(walk->class, walk->next++, NULL);
            bool is_wanted = method && has_name(method, walk->name) && !vm_method_is_open(method) &&
                             !vm_method_is_removed(method);
            walk->signature = is_wanted ? loaded_signature(method) : NULL;
            vm_exception_take();
            if (walk->signature) return true;
        }
    }
    return false;
}

/* The Constant row of an optional parameter, or 0. */
static meta_token default_of(const vm_method *method, uint32_t index)
{
    const meta_image *image = method->module->image;
    meta_token parameter = method->token ? meta_method_param(image, method->token, index + 1) : 0;
    return parameter ? meta_constant(image, parameter) : 0;
}

static int cost_of_call(const debug_method_walk *walk, const debug_value *arguments, uint32_t count)
{
    const vm_signature *signature = walk->signature;
    if (count > signature->count || signature->count > DEBUG_MOST_ARGUMENTS) return DEBUG_NO_CONVERSION;
    int total = 0;
    for (uint32_t i = 0; i < signature->count; i++) {
        int cost = i < count ? debug_conversion_cost(arguments[i], referred_type(signature->parameters[i]))
                   : default_of(walk->method, i) ? 1
                                                 : DEBUG_NO_CONVERSION;
        if (cost < 0) return cost;
        total += cost;
    }
    return total;
}

static vm_method *choose_in(vm_class *class, bool has_instance, const char *name,
                            const debug_value *arguments, uint32_t count)
{
    bool is_constructor = *name == '.';
    vm_method *best = NULL;
    int least = INT_MAX;
    for (debug_method_walk walk = {.class = class, .name = name}; debug_next_method(&walk);) {
        bool is_static = vm_method_is_static(walk.method);
        if (is_constructor ? walk.class != class : !has_instance && !is_static) continue;
        if (is_static && walk.method->kind == VM_METHOD_ABSTRACT) continue;
        int cost = cost_of_call(&walk, arguments, count);
        if (cost < 0 || cost >= least) continue;
        best = walk.method;
        least = cost;
    }
    return best;
}

vm_method *debug_choose_method(debug_value receiver, const char *name, const debug_value *arguments,
                               uint32_t count)
{
    vm_method *method = choose_in(receiver.type, !receiver.is_type, name, arguments, count);
    if (method || !receiver.type || receiver.is_type || receiver.type->kind > VM_CLASS_ARRAY) return method;
    /* It may implement the method explicitly, or leave it to an interface's default. */
    const vm_class_list *interfaces = NULL;
    vm_class_interfaces(receiver.type, &interfaces, NULL);
    for (uint32_t i = 0; interfaces && !method && i < interfaces->count; i++)
        if (vm_class_load(interfaces->items[i], NULL))
            method = choose_in(interfaces->items[i], true, name, arguments, count);
    vm_exception_take();
    return method;
}

/* ---- Calling ---- */

static debug_value default_value(debug_evaluation *self, const vm_method *method, uint32_t index,
                                 vm_class *type)
{
    const meta_image *image = method->module->image;
    meta_token row = default_of(method, index);
    return debug_constant(self, type, (meta_element)meta_cell(image, row, META_CONSTANT_TYPE),
                          meta_cell_blob(image, row, META_CONSTANT_VALUE));
}

/* Gives the method to run, and its `this`. A number's address is within the receiver. */
static vm_method *bind_receiver(debug_evaluation *self, vm_method *method, const debug_value *receiver,
                                vm_slot *slot)
{
    base_error error;
    if (debug_is_null(receiver)) {
        debug_fail(self, "%s cannot be used on null", method->name);
        return NULL;
    }
    if (debug_is_reference(receiver)) {
        slot->object = debug_object_of(receiver);
        if (receiver->is_base && method->kind == VM_METHOD_ABSTRACT)
            debug_fail(self, "%s is abstract in the base class", method->name);
        if (receiver->is_base) return method;
        method = obj_dispatch(slot->object, method);
        if (!method) debug_fail_with(self, NULL);
        return method;
    }
    if (method->owner != receiver->type) method = vm_dispatch_constrained(receiver->type, method, &error);
    if (!method)
        debug_fail_with(self, &error);
    else if (method->owner == receiver->type)
        slot->pointer = (void *)debug_bytes(receiver);
    else
        slot->object = debug_box(self, *receiver);
    return method;
}

static debug_value take_result(debug_evaluation *self, vm_class *type, vm_slot *slots)
{
    if (type->storage == VM_STORAGE_VOID) return (debug_value){.type = type};
    debug_value result = debug_variable(self, type, slots);
    return type->kind == VM_CLASS_BYREF ? result : debug_copy(self, result);
}

static debug_value invoke(debug_evaluation *self, vm_method *method, vm_slot receiver,
                          const debug_value *values, size_t slot_count)
{
    const vm_signature *signature = vm_method_signature(method, NULL);
    vm_slot slots[slot_count], result[vm_class_slot_count(signature->result) + 1];
    size_t used = 0;
    if (signature->has_this) slots[used++] = receiver;
    for (uint32_t i = 0; i < signature->count; i++) {
        if (signature->parameters[i]->kind == VM_CLASS_BYREF)
            slots[used++].pointer = (void *)debug_bytes(&values[i]);
        else
            used += vm_slots_from_value(slots + used, signature->parameters[i], debug_bytes(&values[i]));
    }
    if (!vm_invoke(method, slots, used, result)) return debug_fail_with(self, NULL);
    return take_result(self, signature->result, result);
}

debug_value debug_call(debug_evaluation *self, vm_method *method, const debug_value *receiver,
                       const debug_value *arguments, uint32_t count)
{
    if (self->has_failed) return (debug_value){0};
    if (self->is_cancelled && BASE_LOAD_ACQUIRE(self->is_cancelled)) return debug_fail_with(self, NULL);
    const vm_signature *signature = loaded_signature(method);
    if (!signature) return debug_fail_with(self, NULL);
    debug_value values[DEBUG_MOST_ARGUMENTS];
    size_t slot_count = 1;
    for (uint32_t i = 0; i < signature->count; i++) {
        vm_class *type = referred_type(signature->parameters[i]);
        values[i] =
            i < count ? debug_convert(self, arguments[i], type, false) : default_value(self, method, i, type);
        slot_count += vm_class_slot_count(signature->parameters[i]);
    }
    if (2 * (slot_count * sizeof(vm_slot) + signature->result->size) >
        vm_thread_stack_room(vm_thread_current()))
        debug_fail(self, "The thread's stack is too full for a call");
    vm_slot this_slot = {0};
    if (!self->has_failed && signature->has_this) method = bind_receiver(self, method, receiver, &this_slot);
    if (!method || self->has_failed) return (debug_value){0};
    if (!loaded_signature(method)) return debug_fail_with(self, NULL);
    /* A method that returns a byref may give the address of a value that is only passing through. */
    debug_value result = invoke(self, method, this_slot, values, slot_count);
    bool is_borrowed = receiver && result.address == &receiver->slot;
    for (uint32_t i = 0; i < signature->count; i++)
        is_borrowed |= result.address == &values[i].slot;
    return is_borrowed ? debug_copy(self, result) : result;
}

static debug_value fail_to_choose(debug_evaluation *self, vm_class *type, const char *name)
{
    if (debug_next_method(&(debug_method_walk){.class = type, .name = name}))
        return debug_fail(self, "No overload of %s.%s takes those arguments here", debug_name_of(type).text,
                          name);
    return debug_fail(self, "%s has no method %s. Generic and extension methods cannot be called",
                      debug_name_of(type).text, name);
}

debug_value debug_call_named(debug_evaluation *self, debug_value receiver, const char *name,
                             const debug_value *arguments, uint32_t count)
{
    if (self->has_failed) return (debug_value){0};
    /* A Nullable has methods of its own, which work without a value. */
    bool is_nullable = receiver.type && vm_class_is(receiver.type, VM_CLASS_NULLABLE);
    if (!(is_nullable || debug_is_upcast(receiver)) || !debug_choose_method(receiver, name, arguments, count))
        receiver = debug_actual(receiver);
    if (debug_is_null(&receiver)) return debug_fail(self, "%s cannot be used on null", name);
    vm_method *method = debug_choose_method(receiver, name, arguments, count);
    return method ? debug_call(self, method, &receiver, arguments, count)
                  : fail_to_choose(self, receiver.type, name);
}

debug_value debug_call_known(debug_evaluation *self, vm_corelib_name *name, const debug_value *receiver,
                             const debug_value *arguments, uint32_t count)
{
    if (self->has_failed) return (debug_value){0};
    vm_method *method = vm_corelib_method(name);
    debug_value actual = receiver ? debug_actual(*receiver) : (debug_value){0};
    return method ? debug_call(self, method, &actual, arguments, count) : debug_fail_with(self, NULL);
}

debug_value debug_construct(debug_evaluation *self, vm_class *type, const debug_value *arguments,
                            uint32_t count)
{
    base_error error;
    if (self->has_failed) return (debug_value){0};
    if (type->kind > VM_CLASS_INSTANCE || type == vm_known.void_type ||
        vm_class_is(type, VM_CLASS_ABSTRACT | VM_CLASS_INTERFACE | VM_CLASS_DELEGATE))
        return debug_fail(self, "%s cannot be made with new", debug_name_of(type).text);
    bool is_struct = vm_class_is(type, VM_CLASS_VALUE_TYPE);
    vm_method *constructor = choose_in(type, false, ".ctor", arguments, count);
    if (!constructor)
        return is_struct && !count ? debug_zero(self, type) : fail_to_choose(self, type, ".ctor");
    if (type == vm_known.string) {
        vm_method *factory = vm_string_factory(constructor, &error);
        return factory ? debug_call(self, factory, NULL, arguments, count) : debug_fail_with(self, &error);
    }
    if (!vm_class_initialize(type)) return debug_fail_with(self, NULL);
    debug_value made = is_struct ? debug_zero(self, type) : debug_made(self, obj_new(type));
    debug_call(self, constructor, &made, arguments, count);
    return made;
}
