/* Who may use what is private, protected or internal (ECMA-335 I.8.5.3), as .NET enforces it.
 *
 * Nothing is checked for the framework's own code, for a DynamicMethod, whatever its skipVisibility, or
 * within an assembly that has been patched. A patch never takes access away. Generic code may use its own
 * type arguments. */
#ifndef GRAFT_VM_LOADER_ACCESS_H
#define GRAFT_VM_LOADER_ACCESS_H

#include "vm/loader/resolve.h"

/* Whether it is the same assembly, one that InternalsVisibleTo names, or one with IgnoresAccessChecksTo. */
bool vm_assembly_sees_internals(vm_assembly *user, const vm_assembly *home);

/* For what a method's IL names. Fails with one of the three BASE_ERROR_..._ACCESS kinds if the method may not
 * use it, and with another if a class that decides that cannot be loaded. */
bool vm_check_access(vm_method *user, vm_member member, base_error *error);

BASE_INLINE bool vm_is_access_error(const base_error *error)
{
    return error->kind >= BASE_ERROR_TYPE_ACCESS && error->kind <= BASE_ERROR_FIELD_ACCESS;
}

/* Of a built definition: its base class, interfaces, constraints and the structs among its fields. Fails
 * with BASE_ERROR_TYPE_LOAD. */
bool vm_check_declared_access(vm_class *definition, base_error *error);

#endif
