/* Delegates. Every one is invoked alike: call `method` with `target` as the first argument.
 *
 * - Closed: `target` is the object or bound first argument, and `auxiliary` is NULL.
 * - Open: `target` is the delegate itself, `method` a VM_METHOD_OPEN_* adapter and `auxiliary` its callee.
 * - Multicast: `target` is the delegate itself and `method` the VM_METHOD_MULTICAST adapter. */
#ifndef GRAFT_VM_OBJECTS_DELEGATE_H
#define GRAFT_VM_OBJECTS_DELEGATE_H

#include "vm/objects/object.h"

/* MulticastDelegate's fields. The loader lays them out in this order. */
typedef struct obj_delegate {
    obj_object header;
    obj_object *target;
    obj_object *method_base; /* Reflection's cache. */
    vm_method *method;
    void *auxiliary;
    obj_object *invocation_list;
    intptr_t invocation_count;
} obj_delegate;

vm_method *vm_delegate_invoke_method(vm_class *delegate_class, base_error *error);

/* What a delegate of this class over this method holds in `method` and `auxiliary`, for any target. */
bool vm_delegate_plan(vm_class *delegate_class, vm_method *method, vm_method **entered, void **auxiliary,
                      base_error *error);

/* The delegate's constructor. Throws if it fails. */
bool obj_delegate_initialize(obj_delegate *delegate, obj_object *target, vm_method *method);

#endif
