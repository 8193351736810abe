/* What the loader's files share. Nothing outside vm/loader includes this, which a test checks.
 *
 * Nothing here waits for another thread. A thread computes what it needs with no lock held, and then
 * publishes it; if another was first, its own copy is dropped. So binding may run managed code at any depth,
 * a cycle is always within one thread's own calls, and a failure leaves nothing behind and is tried again. */
#ifndef GRAFT_VM_LOADER_LOADER_H
#define GRAFT_VM_LOADER_LOADER_H

#include "vm/types/construction.h"

/* ---- Contexts and assemblies ---- */

obj_object *vm_context_new_owner(void);

/* Takes over the image, also if it fails. */
vm_assembly *vm_assembly_adopt(vm_context *context, meta_image *image, const char *path, meta_blob symbols,
                               base_error *error);
meta_image *vm_assembly_open(const char *path, base_error *error);
bool vm_assembly_name_equal(const vm_assembly_name *first, const vm_assembly_name *second);

/* The managed side of binding. Each leaves *assembly NULL if there is no handler, or none returns an
 * assembly. */
bool vm_ask_load_override(vm_context *context, const vm_assembly_name *name, vm_assembly **assembly,
                          base_error *error);
bool vm_ask_resolving_event(vm_context *context, const vm_assembly_name *name, vm_assembly **assembly,
                            base_error *error);
bool vm_ask_domain_event(const vm_assembly_name *name, vm_assembly *requester, vm_assembly **assembly,
                         base_error *error);
/* AppDomain.TypeResolve, whose handlers may create the type. False if one threw. */
bool vm_raise_type_resolve(vm_module *module, meta_token type, base_error *error);
void vm_raise_load_event(vm_assembly *assembly);

/* ---- Classes ---- */

/* The last stage of loading a built class, whose parent is loaded. */
bool vm_class_check_conformance(vm_class *class, base_error *error);
/* The same for a generic method's instance, when IL names it. */
bool vm_check_method_use(const vm_module *user, vm_method *instance, base_error *error);
/* A row that stands for methods left out of a COM interface. It is no method, and no rule holds for it. */
bool vm_is_table_gap(const meta_image *image, meta_token method);
/* Parts of that stage, for a definition. */
bool vm_check_declarations(const vm_class *definition, base_error *error);
bool vm_check_overrides(vm_class *definition, base_error *error);
/* A generic method may not have stricter constraints than the method that it overrides or implements. */
bool vm_check_override_constraints(const vm_method *body, const vm_method *declared, base_error *error);

bool vm_lay_out(vm_class *class, const vm_class *parent, const vm_load_chain *chain, vm_layout *layout,
                base_error *error);

BASE_INLINE size_t vm_reference_map_size(size_t bytes)
{
    return (bytes / sizeof(void *) / 64 + 1) * sizeof(uint64_t);
}

/* Adds the references among a value's `size` bytes to a map, as if the value were at `offset`. */
void vm_reference_map_add(uint64_t *map, size_t offset, const uint64_t *references, size_t size);

/* ---- Signatures ---- */

typedef struct vm_decoder {
    const vm_scope *scope;
    base_error *error;
    uint32_t depth;
    bool used_arguments; /* Set if the result depends on the scope's generic arguments. */
} vm_decoder;

vm_class *vm_decoder_read_class(vm_decoder *decoder, meta_cursor *cursor);
/* A count, and then that many types. */
const vm_class_list *vm_decoder_read_list(vm_decoder *decoder, meta_cursor *cursor);
vm_class *vm_decoder_resolve_class(vm_decoder *decoder, meta_token token);

#endif
