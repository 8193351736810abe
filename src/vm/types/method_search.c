/* Finds a class's methods by name and signature, making no more of them than it must. */
#include "vm/loader/renames.h"
#include "vm/types/construction.h"

static uint32_t count_parameters(meta_blob signature)
{
    meta_cursor cursor = meta_cursor_at(signature);
    return meta_read_method_header(&cursor).parameter_count;
}

static uint32_t parameter_count_at(vm_class *class, uint32_t index)
{
    if (vm_class_is_array(class)) return class->array_methods[index].signature->count;
    const meta_image *image = class->module->image;
    return count_parameters(
        meta_signature(image, meta_member_at(image, class->token, META_TABLE_METHODDEF, index)));
}

vm_method *vm_class_find_method(vm_class *class, const char *name, int parameter_count, base_error *error)
{
    if (vm_class_is_array(class) && !vm_array_methods(class, error)) return NULL;
    for (uint32_t i = VM_NO_MEMBER;
         (i = vm_class_next_member_called(class, META_TABLE_METHODDEF, name, i)) != VM_NO_MEMBER;) {
        if (parameter_count >= 0 && parameter_count_at(class, i) != (uint32_t)parameter_count) continue;
        vm_method *method = vm_class_method_at(class, i, error);
        if (!method || !vm_method_is_removed(method)) return method;
    }
    if (error)
        base_fail(error, BASE_ERROR_MISSING_METHOD, "Method not found: '%s.%s'.", vm_class_name(class).text,
                  name);
    return NULL;
}

bool vm_class_next_match(vm_class *class, const vm_method_query *query, uint32_t *index, vm_method **found,
                         base_error *error)
{
    *found = NULL;
    if (class->kind > VM_CLASS_INSTANCE) return true;
    uint32_t parameter_count = count_parameters(query->signature->blob);
    while ((*index = vm_class_next_method_named(class, query->name, *index)) != VM_NO_MEMBER) {
        if (parameter_count_at(class, *index) != parameter_count) continue;
        vm_method *candidate = vm_class_method_at(class->definition, *index, error);
        if (!candidate) return false;
        if (query->filter && !query->filter(candidate, query->argument)) continue;
        vm_raw_signature own = vm_raw_signature_of(candidate->module, candidate->token, class);
        bool equal;
        if (!vm_signatures_match(query->signature, &own, candidate->arguments, &equal, error)) return false;
        if (equal) {
            *found = candidate;
            break;
        }
    }
    return true;
}

bool vm_signatures_have_same_parameters(const vm_signature *first, const vm_signature *second)
{
    if (first->count != second->count) return false;
    for (uint32_t i = 0; i < first->count; i++)
        if (first->parameters[i] != second->parameters[i]) return false;
    return true;
}

vm_method *vm_string_factory(vm_method *constructor, base_error *error)
{
    const vm_signature *wanted = vm_method_signature(constructor, error);
    if (!wanted) return NULL;
    for (uint32_t i = VM_NO_MEMBER;
         (i = vm_class_next_method_named(vm_known.string, "Ctor", i)) != VM_NO_MEMBER;) {
        vm_method *method = vm_class_method_at(vm_known.string, i, error);
        const vm_signature *signature = method ? vm_method_signature(method, error) : NULL;
        if (!signature) return NULL;
        if (vm_signatures_have_same_parameters(signature, wanted)) return method;
    }
    base_fail(error, BASE_ERROR_MISSING_METHOD,
              "This CoreLib has no String.Ctor for one of String's constructors.");
    return NULL;
}
