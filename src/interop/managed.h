/* The calls into CoreLib that marshalling and binding make. All throw. */
#ifndef GRAFT_INTEROP_MANAGED_H
#define GRAFT_INTEROP_MANAGED_H

#include "interop/type.h"
#include "vm/known.h"
#include "vm/objects/object.h"

bool interop_invoke_corelib(vm_corelib_name *name, const vm_slot *arguments, size_t count, vm_slot *result);

/* INTEROP_INVOKE(&name, &result, {.object = first}, {.i4 = second}). The result may be NULL. */
#define INTEROP_INVOKE(name, result, ...)                        \
    interop_invoke_corelib(name, (const vm_slot[]){__VA_ARGS__}, \
                           sizeof((const vm_slot[]){__VA_ARGS__}) / sizeof(vm_slot), result)

/* An object made by the class's constructor without parameters. */
obj_object *interop_construct(vm_class *class);

/* The ICustomMarshaler of an INTEROP_CUSTOM. There is one for each class and cookie. */
obj_object *interop_custom_marshaler(const interop_type *type);

#endif
