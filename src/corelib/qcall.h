/* The small structs that QCalls take, as a routine receives them (vm/routine.h). */
#ifndef GRAFT_CORELIB_QCALL_H
#define GRAFT_CORELIB_QCALL_H

#include "vm/objects/object.h"

/* ObjectHandleOnStack and StringHandleOnStack: the address of the caller's variable. */
typedef obj_object **corelib_object_slot;
typedef obj_string **corelib_string_slot;

/* QCallTypeHandle, QCallAssembly and QCallModule take 16 bytes, so they come by pointer. */
typedef struct corelib_type_argument {
    obj_object **object;
    uintptr_t handle;
} corelib_type_argument;

typedef struct corelib_assembly_argument {
    obj_object **object;
    vm_assembly *assembly;
} corelib_assembly_argument;

typedef struct corelib_module_argument {
    obj_object **object;
    vm_module *module;
} corelib_module_argument;

/* Interop.BOOL, and any bool that a QCall marshals as four bytes. */
typedef int32_t corelib_bool;

BASE_INLINE vm_class *corelib_class_of(const corelib_type_argument *argument)
{
    return vm_class_from_handle(argument->handle);
}

#endif
