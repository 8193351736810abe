/* Finds a class's methods by name and signature, making no more of them than it must. */
#include "base/hash.h"
#include "vm/loader.h"

#include <string.h>

enum {
    LARGEST_UNINDEXED = 24
};

/* A hash table of a large definition's method names. Each chain is in metadata order. */
typedef struct vm_name_index {
    uint32_t mask;
    uint32_t *next; /* By method. */
    uint32_t first[];
} vm_name_index;

static const char *name_at(const meta_image *image, meta_range methods, uint32_t index)
{
    return meta_cell_string(image, methods.first + index, META_METHODDEF_NAME);
}

/* NULL for a small class, or when memory is lacking. */
static const vm_name_index *index_of(vm_class *definition, meta_range methods)
{
    uint32_t count = meta_range_count(methods);
    if (count <= LARGEST_UNINDEXED) return NULL;
    const vm_name_index *published = BASE_LOAD_ACQUIRE(&definition->method_names);
    if (published) return published;

    size_t buckets = (size_t)1 << (63 - base_leading_zeros(count));
    vm_name_index *index =
        vm_context_allocate(definition->context, sizeof *index + (buckets + count) * sizeof(uint32_t));
    if (!index) return NULL;
    index->mask = (uint32_t)buckets - 1;
    index->next = index->first + buckets;
    memset(index->first, 0xFF, buckets * sizeof(uint32_t));
    for (uint32_t i = count; i-- > 0;) {
        const char *name = name_at(definition->module->image, methods, i);
        uint32_t *first = &index->first[base_hash_string(name) & index->mask];
        index->next[i] = *first;
        *first = i;
    }
    return vm_publish((void *)&definition->method_names, index);
}

static uint32_t next_array_method_named(vm_class *array, const char *name, uint32_t previous)
{
    const vm_method *methods = vm_array_methods(array, NULL);
    for (uint32_t i = previous + 1; methods && i < vm_array_method_count(array); i++) {
        if (strcmp(methods[i].name, name) == 0) return i;
    }
    return VM_NO_METHOD;
}

uint32_t vm_class_next_method_named(vm_class *class, const char *name, uint32_t previous)
{
    if (vm_class_is_array(class)) return next_array_method_named(class, name, previous);
    if (class->kind > VM_CLASS_INSTANCE) return VM_NO_METHOD;
    const meta_image *image = class->module->image;
    meta_range methods = meta_type_methods(image, class->token);
    const vm_name_index *index = index_of(class->definition, methods);
    uint32_t i = previous + 1;
    if (index)
        i = previous == VM_NO_METHOD ? index->first[base_hash_string(name) & index->mask]
                                     : index->next[previous];
    for (; i < meta_range_count(methods); i = index ? index->next[i] : i + 1) {
        const char *candidate = name_at(image, methods, i);
        if (*candidate == *name && strcmp(candidate, name) == 0) return i;
    }
    return VM_NO_METHOD;
}

static uint32_t count_parameters(meta_blob signature)
{
    meta_cursor cursor = meta_cursor_at(signature);
    return meta_read_method_header(&cursor).parameter_count;
}

static uint32_t parameter_count_at(vm_class *class, uint32_t index)
{
    if (vm_class_is_array(class)) return class->array_methods[index].signature->count;
    const meta_image *image = class->module->image;
    return count_parameters(meta_signature(image, meta_type_methods(image, class->token).first + index));
}

vm_method *vm_class_find_method(vm_class *class, const char *name, int parameter_count, base_error *error)
{
    if (vm_class_is_array(class) && !vm_array_methods(class, error)) return NULL;
    for (uint32_t i = VM_NO_METHOD; (i = vm_class_next_method_named(class, name, i)) != VM_NO_METHOD;) {
        if (parameter_count < 0 || parameter_count_at(class, i) == (uint32_t)parameter_count)
            return vm_class_method_at(class, i, error);
    }
    if (error)
        base_fail(error, BASE_ERROR_MISSING_METHOD, "Method not found: '%s.%s'.", vm_class_name(class).text,
                  name);
    return NULL;
}

bool vm_class_match_method(vm_class *class, const char *name, const vm_raw_signature *signature,
                           vm_method_filter *filter, const void *argument, vm_method **found,
                           base_error *error)
{
    *found = NULL;
    if (class->kind > VM_CLASS_INSTANCE) return true;
    uint32_t parameter_count = count_parameters(signature->blob);
    for (uint32_t i = VM_NO_METHOD; (i = vm_class_next_method_named(class, name, i)) != VM_NO_METHOD;) {
        if (parameter_count_at(class, i) != parameter_count) continue;
        vm_method *candidate = vm_class_method_at(class->definition, i, error);
        if (!candidate) return false;
        if (filter && !filter(candidate, argument)) continue;
        vm_raw_signature own = vm_raw_signature_of(candidate->module, candidate->token, class);
        bool equal;
        if (!vm_signatures_match(signature, &own, candidate->arguments, &equal, error)) return false;
        if (equal) {
            *found = candidate;
            break;
        }
    }
    return true;
}
