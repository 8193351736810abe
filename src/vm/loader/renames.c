#include "vm/loader/renames.h"

#include "base/hash.h"
#include "vm/loader/loader.h"

#include <string.h>

/* In order: a member that was renamed to this name, the name itself, and a member that was renamed from
 * it. */
const char *vm_next_row_name(const vm_class *class, meta_table table, const vm_module *referrer,
                             const char *name, uint32_t *cursor)
{
    const meta_image *image = class->module->image;
    bool has_aliases = class->kind <= VM_CLASS_INSTANCE && meta_is_amended(image) &&
                       referrer != class->module && meta_has_renames(image);
    uint32_t count = has_aliases ? meta_member_count(image, class->token, table) : 0;
    while (*cursor <= 2 * count) {
        uint32_t at = (*cursor)++;
        if (at == count) return name;
        meta_token member = meta_member_at(image, class->token, table, at % (count + 1));
        if (at < count ? strcmp(meta_current_name(image, member), name) == 0
                       : meta_has_had_name(image, member, "", name))
            return meta_name(image, member);
    }
    return NULL;
}

uint32_t vm_class_next_member_called(vm_class *class, meta_table table, const char *name, uint32_t previous)
{
    const meta_image *image = class->module->image;
    if (class->kind > VM_CLASS_INSTANCE || !meta_is_amended(image) || !meta_has_renames(image))
        return (table == META_TABLE_FIELD ? vm_class_next_field_named
                                          : vm_class_next_method_named)(class, name, previous);
    meta_token member;
    for (uint32_t i = previous + 1; (member = meta_member_at(image, class->token, table, i)); i++)
        if (strcmp(meta_current_name(image, member), name) == 0) return i;
    return VM_NO_MEMBER;
}

/* A bit for each hash of a name. Only one patch at a time writes. */
static uint64_t type_names[64];
static bool has_type_names;

void vm_note_type_name(const char *name)
{
    uint64_t hash = base_hash_string(name), *word = &type_names[hash / 64 % BASE_COUNT(type_names)];
    BASE_STORE_RELAXED(word, *word | (uint64_t)1 << hash % 64);
    BASE_STORE_RELEASE(&has_type_names, true);
}

bool vm_may_be_renamed_type(const char *name)
{
    if (!BASE_LOAD_ACQUIRE(&has_type_names)) return false;
    uint64_t hash = base_hash_string(name);
    return BASE_LOAD_RELAXED(&type_names[hash / 64 % BASE_COUNT(type_names)]) >> hash % 64 & 1;
}
