/* What a context and its modules remember: memory that lasts as long as they do, and the meaning of each row.
 * No lock is needed. What is derived is published once, and the first thread to do so wins. */
#ifndef GRAFT_VM_LOADER_MODULE_H
#define GRAFT_VM_LOADER_MODULE_H

#include "metadata/amendments.h"
#include "vm/types/method.h"

/* As vm_context_allocate, but fills `error`. */
void *vm_allocate(vm_context *context, size_t size, base_error *error);
/* A pointer into this keeps the context alive, as a reference would. May collect. */
void *vm_allocate_anchored(vm_context *context, size_t size, size_t alignment, base_error *error);

/* Which of the two is unloaded first, if either is. Records nothing. */
BASE_INLINE vm_context *vm_context_shorter_lived(vm_context *first, vm_context *second)
{
    if (first->collectible != second->collectible) return first->collectible ? first : second;
    return first->serial >= second->serial ? first : second;
}

/* Keeps `other` loaded for as long as `context` is. */
bool vm_context_depend(vm_context *context, vm_context *other, base_error *error);

/* Fills a pointer that starts as NULL, and returns what it then holds. A NULL value is passed through. */
BASE_INLINE void *vm_publish(void *pointer_address, const void *value)
{
    void *earlier = NULL;
    if (!value || BASE_COMPARE_EXCHANGE((void **)pointer_address, &earlier, (void *)value))
        return (void *)value;
    return earlier;
}

/* Where a module remembers what an existing row means:
 *
 *   AssemblyRef                 the vm_assembly
 *   TypeDef, TypeRef            the vm_class
 *   MethodDef, Field            the vm_method or vm_field of the definition
 *   TypeSpec, MethodSpec        the vm_class or vm_method, unless it mentions a generic parameter
 *   MemberRef                   a method's definition, or one more than a field's index in its class */
BASE_INLINE void **vm_module_slot(const vm_module *module, meta_token token)
{
    meta_table table = meta_token_table(token);
    if (BASE_UNLIKELY(meta_token_row(token) > module->image->rows[table]))
        return meta_added_row_slot(module->image, token);
    return &module->resolved[table][meta_token_row(token) - 1];
}

/* For rows that exist. */
vm_class *vm_module_class(vm_module *module, meta_token type_definition, base_error *error);
vm_method *vm_module_method(vm_module *module, meta_token method_definition, base_error *error);

/* NULL if the context itself has loaded none of that name and culture. */
vm_assembly *vm_context_find_assembly(vm_context *context, const vm_assembly_name *name);

#endif
