/* The small structs that QCalls take, as a routine receives them (vm/routine.h). */
#ifndef GRAFT_CORELIB_QCALL_H
#define GRAFT_CORELIB_QCALL_H

#include "vm/mirrors.h"

/* ObjectHandleOnStack and StringHandleOnStack: the address of the caller's variable. */
typedef obj_object **corelib_object_slot;
typedef obj_string **corelib_string_slot;

/* QCallTypeHandle, QCallAssembly and QCallModule take 16 bytes, so they come by pointer. */
typedef vm_mirror_type_argument corelib_type_argument;
typedef vm_mirror_assembly_argument corelib_assembly_argument;
typedef vm_mirror_module_argument corelib_module_argument;

/* Interop.BOOL, and any bool that a QCall marshals as four bytes. */
typedef int32_t corelib_bool;

BASE_INLINE vm_class *corelib_class_of(const corelib_type_argument *argument)
{
    return vm_class_from_handle(argument->handle);
}

#endif
