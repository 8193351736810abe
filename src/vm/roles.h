/* What the manifest says of loaded classes. Only CoreLib's own have roles: a namesake elsewhere has none. */
#ifndef GRAFT_VM_ROLES_H
#define GRAFT_VM_ROLES_H

#include "manifest/manifest.h"
#include "vm/vm.h"

/* An instance of a generic type has the roles of its definition. */
bool vm_class_has_role(const vm_class *class, manifest_role role);
/* Of a method or a field. */
bool vm_member_has_role(const vm_class *owner, const char *name, manifest_role role);

/* How the default instance of this class is chosen, or NULL if it has none. */
const manifest_default *vm_class_default(const vm_class *holder);
/* An instance of one of CoreLib's generic types, not yet loaded. */
vm_class *vm_corelib_instance(const char *name_space, const char *name, const vm_class_list *arguments,
                              base_error *error);

#endif
