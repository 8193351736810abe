/* Virtual calls and casts. Both are answered slowly once, from metadata, and then from a table in the class.
 *
 * - A class's virtual method normally has a slot in the vtable. A slot is NULL until it is first called.
 * - All else goes through the class's dispatch cache: interface and generic virtual methods, virtual methods
 *   that a patch added, and casts to anything but an ancestor.
 * Both may be emptied at any time, which is all that a patch needs to do to them. */
#ifndef GRAFT_VM_TYPES_DISPATCH_H
#define GRAFT_VM_TYPES_DISPATCH_H

#include "vm/types/method.h"

/* These two look in the class's cache, which vm/abi.h defines. */
BASE_INLINE const vm_dispatch_entry *vm_dispatch_probe(const vm_class *class, const void *key, uint32_t hash)
{
    return vm_cache_probe(BASE_LOAD_ACQUIRE(&class->dispatch_cache), key, hash);
}

BASE_INLINE const vm_dispatch_entry *vm_dispatch_find(const vm_class *class, const void *key, uint32_t hash)
{
    return vm_cache_find(BASE_LOAD_ACQUIRE(&class->dispatch_cache), key, hash);
}

/* Gives the vtable slot that calls to this virtual method go through, or VM_SLOT_NONE. */
bool vm_method_slot(vm_method *method, uint32_t *slot, base_error *error);

/* The definition that introduced the virtual method which this one overrides by name, or else its own. */
vm_method *vm_method_root(vm_method *method, base_error *error);

/* Whether a virtual method's own class explicitly overrides it. Even a direct call then runs the override. */
bool vm_method_test_replaced(vm_method *method, bool *is_replaced, base_error *error);

/* What a virtual call of `declared` runs on an object of this class, with the object as `this`: a struct's
 * method comes in its VM_METHOD_UNBOXING adapter. Fills the vtable or cache. A method that is not virtual is
 * returned as it is. */
vm_method *vm_dispatch(vm_class *class, vm_method *declared, base_error *error);

/* The same for `constrained.` and for static virtual methods: never an adapter. For a struct, the result may
 * belong to Object, ValueType, Enum or an interface, and then needs a box. */
vm_method *vm_dispatch_constrained(vm_class *class, vm_method *declared, base_error *error);

/* Whether a value of class `from` is also a `to`, by castclass's rules: variance and arrays, but no
 * Nullable. Generic parameters count as their constraints. Loads what it needs; false if that fails. */
bool vm_class_is_assignable(vm_class *from, vm_class *to);
/* The same, but tells "no" from a failure to load, as folding a cast requires. */
bool vm_class_test_assignable(vm_class *from, vm_class *to, bool *assignable, base_error *error);

/* Whether being a `class` is decided by vm_class_derives_from alone. */
BASE_INLINE bool vm_class_is_plain(const vm_class *class)
{
    return class->kind <= VM_CLASS_INSTANCE &&
           !vm_class_is(class, VM_CLASS_INTERFACE | VM_CLASS_VARIANT | VM_CLASS_NULLABLE);
}

/* Both are loaded. A class derives from itself. */
BASE_INLINE bool vm_class_derives_from(const vm_class *class, const vm_class *ancestor)
{
    return class->depth >= ancestor->depth && class->ancestors[ancestor->depth] == ancestor;
}

/* The method to run in a loaded class for a class's virtual method, without a generic method's own
 * arguments. */
vm_method *vm_find_override(vm_class *class, vm_method *declared, base_error *error);

#endif
