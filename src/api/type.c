/* Finding types, and how they relate. */
#include "api/api.h"

#include "base/memory.h"
#include "interop/interop.h"
#include "vm/types/name.h"

#include <string.h>

/* Cuts `name` into its parts. */
static vm_class *find_by_parts(vm_assembly *assembly, char *name, base_error *error)
{
    char *nested = strchr(name, '+');
    if (nested) *nested++ = '\0';
    char *dot = strrchr(name, '.');
    if (dot) *dot = '\0';
    vm_class *class = vm_assembly_find_class(assembly, dot ? name : "", dot ? dot + 1 : name, error);
    while (class && nested) {
        name = nested;
        nested = strchr(name, '+');
        if (nested) *nested++ = '\0';
        class = vm_class_find_nested(class, name, error);
    }
    return class;
}

/* A plain name needs no managed code. The rest of the syntax is left to CoreLib's parser. */
static vm_class *find_class(vm_assembly *assembly, const char *name, base_error *error)
{
    if (strpbrk(name, "[*&,\\")) {
        vm_class *class = interop_class_from_name(assembly, name, strlen(name));
        if (!class) base_fail(error, BASE_ERROR_EXCEPTION, "%s", name);
        return class;
    }
    char *parts = base_copy_string(name);
    if (!parts) base_fail_out_of_memory(error);
    vm_class *class = parts ? find_by_parts(assembly, parts, error) : NULL;
    base_free(parts);
    return class;
}

graft_type *graft_type_find(graft_assembly *assembly, const char *name, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(assembly && name, error)) return NULL;
    base_error cause;
    vm_class *class = find_class((vm_assembly *)assembly, name, &cause);
    if (class && vm_class_load(class, &cause)) return (graft_type *)class;
    api_fail_with(error, &cause);
    return NULL;
}

char *graft_type_name(graft_type *type)
{
    VM_SCOPE;
    if (api_enter(type, NULL)) return NULL;
    base_text text = {0};
    vm_class_print(&text, (vm_class *)type);
    return base_text_take(&text);
}

size_t graft_type_size(graft_type *type)
{
    const vm_class *class = (vm_class *)type;
    return class && vm_class_is(class, VM_CLASS_VALUE_TYPE) ? class->size : 0;
}

graft_type *graft_type_base(graft_type *type)
{
    const vm_class *class = (vm_class *)type;
    bool has_base = class && class->kind < VM_CLASS_POINTER && !vm_class_is(class, VM_CLASS_INTERFACE);
    return has_base ? (graft_type *)class->parent : NULL;
}

bool graft_type_is(graft_type *type, graft_type *other)
{
    VM_SCOPE;
    if (api_enter(type && other, NULL)) return false;
    bool is_one = vm_class_is_assignable((vm_class *)type, (vm_class *)other);
    vm_exception_take(); /* From the search for an assembly. */
    return is_one;
}

graft_object *graft_type_to_object(graft_type *type, graft_error *error)
{
    VM_SCOPE;
    return api_enter(type, error) ? NULL : api_give_object(obj_type_of((vm_class *)type), error);
}

graft_type *graft_type_from_object(graft_object *object, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(object, error) || api_expect_instance(api_object(object), vm_known.runtime_type, error))
        return NULL;
    return (graft_type *)obj_type_class(api_object(object));
}
