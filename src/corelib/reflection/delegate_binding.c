/* Delegate.CreateDelegate: whether a method fits a delegate type (ECMA-335 II.14.6.1), and binding it. */
#include "corelib/reflection/reflection.h"

#include "vm/loader/patch.h"
#include "vm/objects/delegate.h"
#include "vm/types/dispatch.h"

/* DelegateBindingFlags. */
enum {
    BIND_STATIC_ONLY = 1 << 0,
    BIND_INSTANCE_ONLY = 1 << 1,
    BIND_OPEN_ONLY = 1 << 2,
    BIND_CLOSED_ONLY = 1 << 3,
    BIND_NEVER_OVER_NULL = 1 << 4,
    BIND_IGNORING_CASE = 1 << 5,
    BIND_RELAXED = 1 << 6,
};

/* Whether a value needs no conversion to be passed as another type. */
static bool passes_as(vm_class *from, vm_class *to, unsigned flags)
{
    if (from == to) return true;
    if (!(flags & BIND_RELAXED)) return false;
    if (from->storage == VM_STORAGE_REFERENCE) return vm_class_is_assignable(from, to);
    return (vm_class_is(from, VM_CLASS_ENUM) || vm_class_is(to, VM_CLASS_ENUM)) &&
           from->element_type == to->element_type;
}

static bool takes_target(const vm_method *method, const vm_signature *signature, const obj_object *target,
                         unsigned flags)
{
    vm_class *first = signature->has_this ? method->owner : signature->parameters[0];
    if (flags & BIND_OPEN_ONLY) return false;
    if (!signature->has_this && first->storage != VM_STORAGE_REFERENCE) return false;
    return target ? vm_class_is_assignable(target->class, first) : !(flags & BIND_NEVER_OVER_NULL);
}

static bool takes_as_this(const vm_method *method, vm_class *given, unsigned flags)
{
    if (!vm_class_is(method->owner, VM_CLASS_VALUE_TYPE)) return passes_as(given, method->owner, flags);
    return given->kind == VM_CLASS_BYREF && given->element == method->owner;
}

/* False, with or without throwing, if it does not. */
static bool fits(obj_delegate *delegate, const obj_object *target, vm_method *method, unsigned flags)
{
    if (vm_method_is_open(method)) return false;
    if (flags & (vm_method_is_static(method) ? BIND_INSTANCE_ONLY : BIND_STATIC_ONLY)) return false;
    base_error error;
    vm_method *invoke =
        corelib_checked_method(vm_delegate_invoke_method(delegate->header.class, &error), &error);
    const vm_signature *given = invoke ? corelib_signature_of(invoke) : NULL;
    const vm_signature *needed = given ? corelib_signature_of(method) : NULL;
    if (!needed || given->convention != needed->convention) return false;

    int bound = needed->count + needed->has_this - given->count;
    if (bound == 1) {
        if (!takes_target(method, needed, target, flags)) return false;
    } else if (bound != 0 || target || (flags & BIND_CLOSED_ONLY) ||
               (needed->has_this && !takes_as_this(method, given->parameters[0], flags))) {
        return false;
    }
    for (int i = 1; i <= BASE_MIN(given->count, needed->count); i++)
        if (!passes_as(given->parameters[given->count - i], needed->parameters[needed->count - i], flags))
            return false;
    return passes_as(needed->result, given->result, flags);
}

/* Unlike the delegate's constructor, this may close an instance method over null. */
static bool bind(obj_delegate *delegate, obj_object *target, vm_method *method)
{
    if (target && vm_method_is_virtual(method) && !vm_method_is_static(method))
        method = obj_dispatch(target, method);
    if (!method || !obj_delegate_initialize(delegate, target ? target : &delegate->header, method))
        return false;
    if (!delegate->auxiliary) gc_store(&delegate->target, target);
    return true;
}

static corelib_bool bind_to_method(corelib_object_slot self, corelib_object_slot target, vm_method *method,
                                   const corelib_type_argument *owner BASE_UNUSED, uint32_t flags)
{
    obj_delegate *delegate = (obj_delegate *)*self;
    return fits(delegate, *target, method, flags) && bind(delegate, *target, method);
}

static bool has_name(const vm_method *method, const char *name, unsigned flags)
{
    if (!(flags & BIND_IGNORING_CASE)) return strcmp(vm_method_current_name(method), name) == 0;
    return corelib_equal_ignoring_case(corelib_blob_of(vm_method_current_name(method)),
                                       corelib_blob_of(name));
}

static corelib_bool bind_to_name(corelib_object_slot self, corelib_object_slot target,
                                 const corelib_type_argument *type, const char *name, uint32_t flags)
{
    obj_delegate *delegate = (obj_delegate *)*self;
    for (vm_class *class = corelib_class_of(type); class && class->kind < VM_CLASS_POINTER;
         class = class->parent) {
        for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
            base_error error;
            vm_method *method = corelib_checked_method(vm_class_method_at(class, i, &error), &error);
            if (method && !vm_method_is_removed(method) && has_name(method, name, flags) &&
                fits(delegate, *target, method, flags))
                return bind(delegate, *target, method);
            if (vm_exception_is_pending()) return false;
        }
    }
    return false;
}

const vm_routine corelib_delegate_binding_routines[] = {
    VM_ROUTINE("Delegate_BindToMethodInfo", bind_to_method, 0),
    VM_ROUTINE("Delegate_BindToMethodName", bind_to_name, 0),
    VM_ROUTINES_END,
};
