/* Overrides and interface maps, which CoreLib works out from slot numbers.
 *
 * These numbers are reflection's own, since the vtable leaves some virtual methods out. Every method of a
 * class has one, counted on from its parent's. An override goes by the number of the method that it first
 * overrode. */
#include "corelib/reflection/reflection.h"

#include "vm/loader/patch.h"
#include "vm/types/dispatch.h"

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

static int32_t get_slot(vm_method *method)
{
    if (!vm_method_is_virtual(method)) return NO_SLOT;
    base_error error;
    vm_method *root = corelib_checked_method(vm_method_root(method, &error), &error);
    uint32_t index;
    if (!root || !corelib_loaded(root->owner, &error) || !corelib_method_index(root, &index)) return NO_SLOT;
    return slot_count(slot_parent(root->owner)) + (int32_t)index;
}

/* An interface map has the instance methods and then the static ones, so the slots given to CoreLib cover the
 * interface twice. It leaves out each NULL. */
static int32_t get_interface_map_length(const corelib_type_argument *type)
{
    return 2 * slot_count(corelib_class_of(type));
}

static vm_method *get_interface_map_entry(vm_class *interface, uint32_t position)
{
    base_error error;
    uint32_t count = vm_class_method_count(interface);
    vm_method *method =
        corelib_checked_method(vm_class_method_at(interface, position % count, &error), &error);
    if (!method || !vm_method_is_virtual(method) || vm_method_is_removed(method)) return NULL;
    return vm_method_is_static(method) == (position >= count) ? method : NULL;
}

static vm_method *get_method_at(vm_class *class, int32_t slot)
{
    if (vm_class_is(class, VM_CLASS_INTERFACE)) return get_interface_map_entry(class, (uint32_t)slot);
    if (slot >= slot_count(class)) return NULL;
    vm_class *declarer = class;
    while (slot < slot_count(slot_parent(declarer)))
        declarer = declarer->parent;
    base_error error;
    uint32_t index = (uint32_t)(slot - slot_count(slot_parent(declarer)));
    vm_method *first = corelib_checked_method(vm_class_method_at(declarer, index, &error), &error);
    if (!first || !vm_method_is_virtual(first)) return NULL;
    return class == declarer ? first : corelib_checked_method(vm_find_override(class, first, &error), &error);
}

static int32_t get_slot_count(const obj_object *type)
{
    return slot_count(obj_type_class(type));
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
    VM_ROUTINE("RuntimeTypeHandle_GetNumVirtualsAndStaticVirtuals", get_interface_map_length, 0),
    VM_ROUTINE("RuntimeTypeHandle_VerifyInterfaceIsImplemented", verify_interface_is_implemented, 0),
    VM_ROUTINES_END,
};
