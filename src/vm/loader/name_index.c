/* Finds a definition's methods, fields and explicit overrides by name. A large one gets a hash table when it
 * is first searched. */
#include "base/hash.h"
#include "vm/loader/loader.h"

#include <string.h>

enum {
    LARGEST_UNINDEXED = 32
};

/* Each chain is in metadata order. */
typedef struct vm_name_index {
    uint32_t mask;
    uint32_t *next; /* By member. */
    uint32_t first[];
} vm_name_index;

/* A MethodImpl row goes by the name of what it overrides. */
static const char *name_of(const meta_image *image, meta_token row)
{
    if (meta_token_table(row) == META_TABLE_METHODIMPL)
        row = meta_cell(image, row, META_METHODIMPL_DECLARATION);
    return meta_name(image, row);
}

/* NULL when memory is lacking. */
static const vm_name_index *new_index(const vm_class *definition, const meta_members *rows)
{
    uint32_t count = rows->count;
    size_t buckets = (size_t)1 << (63 - base_leading_zeros(count));
    vm_name_index *index =
        vm_context_allocate(definition->context, sizeof *index + (buckets + count) * sizeof(uint32_t));
    if (!index) return NULL;
    index->mask = (uint32_t)buckets - 1;
    index->next = index->first + buckets;
    memset(index->first, 0xFF, buckets * sizeof(uint32_t));
    for (uint32_t i = count; i-- > 0;) {
        const char *name = name_of(rows->image, meta_members_at(rows, i));
        uint32_t *first = &index->first[base_hash_string(name) & index->mask];
        index->next[i] = *first;
        *first = i;
    }
    return index;
}

/* NULL if the rows are to be searched one by one. */
BASE_INLINE const vm_name_index *index_of(vm_class *definition, const vm_name_index **cache,
                                          const meta_members *rows)
{
    const vm_name_index *index = BASE_LOAD_ACQUIRE(cache);
    if (index || rows->count <= LARGEST_UNINDEXED) return index;
    return vm_publish((void *)cache, new_index(definition, rows));
}

BASE_INLINE uint32_t first_candidate(const vm_name_index *index, const char *name, uint32_t previous)
{
    if (!index) return previous + 1;
    return previous == VM_NO_MEMBER ? index->first[base_hash_string(name) & index->mask]
                                    : index->next[previous];
}

static uint32_t next_added(const vm_class *definition, meta_table table, const char *name, uint32_t first)
{
    const meta_image *image = definition->module->image;
    meta_token member;
    for (uint32_t i = first; (member = meta_member_at(image, definition->token, table, i)); i++)
        if (strcmp(meta_name(image, member), name) == 0) return i;
    return VM_NO_MEMBER;
}

BASE_INLINE uint32_t next_named(vm_class *definition, const vm_name_index **cache, meta_column column,
                                const char *name, uint32_t previous)
{
    const meta_image *image = definition->module->image;
    meta_members rows = meta_declared_members(image, definition->token, meta_column_schemas[column].table);
    const vm_name_index *index = index_of(definition, cache, &rows);
    uint32_t i = previous + 1 <= rows.count ? first_candidate(index, name, previous) : previous;
    for (; i < rows.count; i = index ? index->next[i] : i + 1) {
        const char *candidate = meta_cell_string(image, meta_members_at(&rows, i), column);
        if (*candidate == *name && strcmp(candidate, name) == 0) return i;
    }
    if (!meta_is_patched(image)) return VM_NO_MEMBER;
    return next_added(definition, rows.table, name, BASE_MAX(previous + 1, rows.count));
}

static uint32_t next_array_method_named(vm_class *array, const char *name, uint32_t previous)
{
    const vm_method *methods = vm_array_methods(array, NULL);
    for (uint32_t i = previous + 1; methods && i < vm_array_method_count(array); i++) {
        if (strcmp(methods[i].name, name) == 0) return i;
    }
    return VM_NO_MEMBER;
}

uint32_t vm_class_next_method_named(vm_class *class, const char *name, uint32_t previous)
{
    if (vm_class_is_array(class)) return next_array_method_named(class, name, previous);
    if (class->kind > VM_CLASS_INSTANCE) return VM_NO_MEMBER;
    vm_class *definition = class->definition;
    return next_named(definition, &definition->method_names, META_METHODDEF_NAME, name, previous);
}

uint32_t vm_class_next_field_named(vm_class *class, const char *name, uint32_t previous)
{
    if (class->kind > VM_CLASS_INSTANCE) return VM_NO_MEMBER;
    vm_class *definition = class->definition;
    return next_named(definition, &definition->field_names, META_FIELD_NAME, name, previous);
}

uint32_t vm_class_next_override_named(vm_class *class, meta_range rows, const char *name, uint32_t previous)
{
    vm_class *definition = class->definition;
    const meta_image *image = class->module->image;
    /* A patch may give the class other rows, and the index is of the first ones. */
    bool is_original =
        meta_range_has(meta_file_rows(image, META_TABLE_METHODIMPL), rows.first) || meta_is_emitted(image);
    meta_members members = {image, definition->token, META_TABLE_METHODIMPL, rows.first,
                            meta_range_count(rows)};
    const vm_name_index *index =
        is_original ? index_of(definition, &definition->overridden_names, &members) : NULL;
    for (uint32_t i = first_candidate(index, name, previous); i < meta_range_count(rows);
         i = index ? index->next[i] : i + 1)
        if (strcmp(name_of(image, rows.first + i), name) == 0) return i;
    return VM_NO_MEMBER;
}
