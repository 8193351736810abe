/* Overrides and interface maps, which CoreLib works out from slot numbers.
 *
 * These numbers are reflection's own, since the vtable leaves some virtual methods out. Every method of a
 * class has one, counted on from its parent's. An override goes by the number of the method that it first
 * overrode. */
#include "corelib/reflection.h"

#include "metadata/lookup.h"
#include "vm/dispatch.h"

enum {
    NO_SLOT = INT32_MAX
};

static vm_class *slot_parent(const vm_class *class)
{
    return vm_class_is(class, VM_CLASS_INTERFACE) ? NULL : class->parent;
}

static int32_t slot_count(const vm_class *class)
{
    uint32_t count = 0;
    for (; class && class->kind < VM_CLASS_POINTER; class = slot_parent(class))
        count += vm_class_method_count(class);
    return (int32_t)count;
}

static uint32_t arity(const vm_method *method)
{
    return method->arguments ? method->arguments->count : 0;
}

static bool have_same_signature(vm_method *method, vm_method *other)
{
    base_error error;
    if (arity(method) != arity(other)) return false;
    if (method->arguments)
        other = corelib_checked_method(vm_method_instantiate(other, method->arguments, &error), &error);
    const vm_signature *first = other ? corelib_signature_of(method) : NULL;
    const vm_signature *second = first ? corelib_signature_of(other) : NULL;
    return second && corelib_same_types(first, second);
}

/* The virtual method with this one's name and signature that the class itself declares. */
static vm_method *find_namesake(vm_class *class, vm_method *method)
{
    for (uint32_t i = 0; i < vm_class_method_count(class) && !vm_exception_is_pending(); i++) {
        base_error error;
        vm_method *other = corelib_checked_method(vm_class_method_at(class, i, &error), &error);
        if (other && vm_method_is_virtual(other) && strcmp(other->name, method->name) == 0 &&
            have_same_signature(method, other))
            return other;
    }
    return NULL;
}

/* The method that began the chain of overrides which this one is in. */
static vm_method *first_declaration(vm_method *method)
{
    for (vm_class *class = slot_parent(method->owner); class; class = class->parent) {
        if (method->attributes & META_METHOD_NEW_SLOT) break;
        vm_method *overridden = find_namesake(class, method);
        if (overridden) method = overridden;
    }
    return vm_exception_is_pending() ? NULL : method;
}

static int32_t get_slot(vm_method *method)
{
    if (!vm_method_is_virtual(method)) return NO_SLOT;
    base_error error;
    method = method->definition;
    vm_method *first = corelib_loaded(method->owner, &error) ? first_declaration(method) : NULL;
    uint32_t index;
    if (!first || !corelib_method_index(first, &index)) return NO_SLOT;
    return slot_count(slot_parent(first->owner)) + (int32_t)index;
}

/* The method of this class that a MethodImpl row puts in the slot, as for a covariant result. */
static vm_method *find_explicit_override(vm_class *class, int32_t slot)
{
    if (class->kind > VM_CLASS_INSTANCE) return NULL;
    const meta_image *image = class->module->image;
    vm_scope scope = {.module = class->module, .class_arguments = class->arguments};
    meta_range rows = meta_type_method_impls(image, class->definition->token);
    for (meta_token row = rows.first; row < rows.end; row++) {
        base_error error;
        meta_token declared = meta_cell(image, row, META_METHODIMPL_DECLARATION);
        vm_method *method = corelib_checked_method(vm_resolve_method(&scope, declared, &error), &error);
        if (!method) return NULL;
        if (vm_class_is(method->owner, VM_CLASS_INTERFACE) || get_slot(method) != slot) continue;
        method = vm_resolve_method(&scope, meta_cell(image, row, META_METHODIMPL_BODY), &error);
        if (method && method->owner->definition == class->definition)
            method = vm_method_in_class(method, class, &error);
        return corelib_checked_method(method, &error);
    }
    return NULL;
}

/* NULL for a method that is not virtual, which CoreLib's interface maps then leave out. */
static vm_method *get_method_at(vm_class *class, int32_t slot)
{
    if (slot >= slot_count(class)) return NULL;
    vm_class *declarer = class;
    while (slot < slot_count(slot_parent(declarer)))
        declarer = declarer->parent;
    base_error error;
    uint32_t index = (uint32_t)(slot - slot_count(slot_parent(declarer)));
    vm_method *first = corelib_checked_method(vm_class_method_at(declarer, index, &error), &error);
    if (!first || !vm_method_is_virtual(first)) return NULL;

    for (; class != declarer && !vm_exception_is_pending(); class = class->parent) {
        vm_method *override = find_namesake(class, first);
        if (override && get_slot(override) == slot) return override;
        override = vm_exception_is_pending() ? NULL : find_explicit_override(class, slot);
        if (override) return override;
    }
    return first;
}

static int32_t get_slot_count(const obj_object *type)
{
    return slot_count(obj_type_class(type));
}

static int32_t get_interface_slot_count(const corelib_type_argument *type)
{
    return slot_count(corelib_class_of(type));
}

static void verify_interface_is_implemented(const corelib_type_argument *type,
                                            const corelib_type_argument *interface_type)
{
    vm_class *class = corelib_class_of(type);
    vm_class *interface = corelib_class_of(interface_type);
    if (vm_class_is(class, VM_CLASS_INTERFACE))
        vm_throw_new("System.ArgumentException", "'this' type cannot be an interface itself.");
    else if (!vm_class_is(interface, VM_CLASS_INTERFACE))
        vm_throw_new("System.ArgumentException", "Type passed must be an interface.");
    else if (!vm_class_is_assignable(class, interface))
        vm_throw_new("System.ArgumentException", "Interface not found.");
}

/* NULL where the class has no implementation, or several that are equally good. */
static vm_method *get_interface_method_implementation(const corelib_type_argument *type,
                                                      const corelib_type_argument *interface BASE_UNUSED,
                                                      vm_method *declared)
{
    base_error error;
    vm_method *method = vm_dispatch_constrained(corelib_class_of(type), declared, &error);
    if (method) return corelib_loaded(method->owner, &error) ? method : NULL;
    if (error.kind == BASE_ERROR_EXCEPTION || error.kind == BASE_ERROR_OUT_OF_MEMORY) vm_throw_error(&error);
    return NULL;
}

const vm_routine corelib_virtual_slot_routines[] = {
    VM_ROUTINE("System.RuntimeMethodHandle::GetSlot", get_slot, 0),
    VM_ROUTINE("System.RuntimeTypeHandle::GetNumVirtuals", get_slot_count, VM_ROUTINE_LEAF),
    VM_ROUTINE("RuntimeTypeHandle_GetInterfaceMethodImplementation", get_interface_method_implementation, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetMethodAt", get_method_at, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetNumVirtualsAndStaticVirtuals", get_interface_slot_count, 0),
    VM_ROUTINE("RuntimeTypeHandle_VerifyInterfaceIsImplemented", verify_interface_is_implemented, 0),
    VM_ROUTINES_END,
};
