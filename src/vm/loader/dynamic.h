/* The assemblies that Reflection.Emit makes, over images that grow (metadata/emitted.h).
 *
 * No name is ever bound to one, and several may have the same. So a reference from one to another assembly is
 * bound as it is made, to that very assembly. A type has no vm_class until it is created. */
#ifndef GRAFT_VM_LOADER_DYNAMIC_H
#define GRAFT_VM_LOADER_DYNAMIC_H

#include "metadata/emitted.h"
#include "vm/loader/context.h"

/* A collectible one gets a context of its own, which lives while the caller holds *owner, and from then on as
 * any context that was asked to unload. Any other lives in `binder`. */
vm_assembly *vm_dynamic_assembly_new(vm_context *binder, const meta_assembly_name *name,
                                     uint32_t hash_algorithm, bool is_collectible, obj_object **owner,
                                     base_error *error);

/* Fails with BASE_ERROR_TYPE_LOAD unless the TypeDef is created, by a TypeResolve handler at the latest. */
bool vm_require_created(vm_module *module, meta_token type, base_error *error);

/* Each gives a token of the dynamic module `user`, or 0. `scope` is the TypeRef or TypeDef that a nested type
 * is in, and otherwise 0. */
meta_token vm_dynamic_type_reference(vm_module *user, vm_assembly *home, meta_token scope,
                                     const char *name_space, const char *name, base_error *error);
/* A MemberRef, whose class is `parent`, to a Field or MethodDef of `home`. */
meta_token vm_dynamic_member_reference(vm_module *user, meta_token parent, vm_module *home, meta_token member,
                                       base_error *error);

#endif
