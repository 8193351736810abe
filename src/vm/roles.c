#include "vm/roles.h"

#include "vm/loader/context.h"
#include "vm/types/class.h"

static bool is_in_corelib(const vm_class *class)
{
    return class->kind <= VM_CLASS_INSTANCE && class->module->assembly == vm_corelib();
}

bool vm_class_has_role(const vm_class *class, manifest_role role)
{
    return is_in_corelib(class) && manifest_has_role(class->name_space, class->name, NULL, role);
}

bool vm_member_has_role(const vm_class *owner, const char *name, manifest_role role)
{
    return is_in_corelib(owner) && manifest_has_role(owner->name_space, owner->name, name, role);
}

const manifest_default *vm_class_default(const vm_class *holder)
{
    return holder->kind == VM_CLASS_INSTANCE && is_in_corelib(holder)
               ? manifest_default_of(holder->name_space, holder->name)
               : NULL;
}

vm_class *vm_corelib_instance(const char *name_space, const char *name, const vm_class_list *arguments,
                              base_error *error)
{
    vm_class *definition = vm_assembly_find_class(vm_corelib(), name_space, name, error);
    return definition ? vm_class_instantiate(definition, arguments, error) : NULL;
}
