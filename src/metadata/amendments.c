#include "metadata/amendments_store.h"

#include "base/memory.h"

meta_fact *meta_fact_place(meta_facts *facts, uint64_t key)
{
    for (size_t i = base_hash_word(key);; i++) {
        meta_fact *fact = &facts->items[i & facts->mask];
        uint64_t present = BASE_LOAD_ACQUIRE(&fact->key);
        if (!present || present == key) return fact;
    }
}

BASE_INLINE bool find_fact(const meta_image *image, uint64_t key, uint64_t *value)
{
    if (!meta_may_have_fact(image, key) || !key) return false;
    meta_facts *facts = BASE_LOAD_ACQUIRE(&image->amendments->facts);
    const meta_fact *fact = facts ? meta_fact_place(facts, key) : NULL;
    if (!fact || BASE_LOAD_ACQUIRE(&fact->key) != key) return false;
    *value = BASE_LOAD_ACQUIRE(&fact->value);
    return true;
}

uint64_t meta_get_fact(const meta_image *image, uint32_t subject, unsigned kind, uint32_t position)
{
    uint64_t value = 0;
    find_fact(image, meta_fact_key(subject, kind, position), &value);
    return value;
}

bool meta_amended_children(const meta_image *image, meta_token parent, meta_table table, meta_range *rows)
{
    uint64_t value;
    if (!find_fact(image, meta_fact_key(parent, table, 0), &value)) return false;
    *rows = (meta_range){(meta_token)value, (meta_token)(value >> 32)};
    return true;
}

/* ---- Rows and heaps ---- */

meta_added_row *meta_added_row_of(const meta_image *image, meta_token token)
{
    meta_table table = meta_token_table(token);
    if (table >= META_TABLE_COUNT) return NULL;
    uint32_t index = meta_token_row(token) - 1 - image->rows[table];
    if (index >= BASE_LOAD_ACQUIRE(&image->added_rows[table])) return NULL;
    return BASE_LOAD_ACQUIRE(&image->amendments->rows[table].items)[index];
}

void **meta_added_row_slot(const meta_image *image, meta_token token)
{
    return &meta_added_row_of(image, token)->slot;
}

uint32_t meta_added_cell(const meta_image *image, meta_token token, meta_column column)
{
    meta_table table = meta_column_schemas[column].table;
    const meta_added_row *row = meta_token_table(token) == table ? meta_added_row_of(image, token) : NULL;
    return row ? BASE_LOAD_RELAXED(&row->cells[column - meta_first_column(table)]) : 0;
}

meta_blob meta_added_entry(const meta_image *image, uint32_t index)
{
    if (!meta_is_amended(image) || index >= BASE_LOAD_ACQUIRE(&image->amendments->entries.count))
        return (meta_blob){0};
    return *(const meta_blob *)BASE_LOAD_ACQUIRE(&image->amendments->entries.items)[index];
}

const char *meta_added_string(const meta_image *image, uint32_t offset)
{
    meta_blob entry = meta_added_entry(image, offset - image->strings.size);
    return entry.bytes ? (const char *)entry.bytes : "";
}

/* ---- Definitions ---- */

bool meta_is_emitted(const meta_image *image)
{
    return meta_is_amended(image) && image->amendments->is_emitted;
}

uint32_t meta_member_count(const meta_image *image, meta_token type, meta_table table)
{
    return meta_range_count(meta_children(image, type, table)) +
           (uint32_t)meta_get_fact(image, type, meta_member_list(table), 0);
}

meta_token meta_member_at(const meta_image *image, meta_token type, meta_table table, uint32_t index)
{
    meta_range declared = meta_children(image, type, table);
    if (BASE_LIKELY(index < meta_range_count(declared))) return declared.first + index;
    return (meta_token)meta_get_fact(image, type, meta_member_list(table),
                                     index - meta_range_count(declared) + 1);
}

uint32_t meta_member_index(const meta_image *image, meta_token type, meta_token member)
{
    const meta_added_row *row = meta_added_row_of(image, member);
    return row ? row->index : member - meta_children(image, type, meta_token_table(member)).first;
}

uint32_t meta_flags(const meta_image *image, meta_token definition)
{
    uint64_t flags;
    if (find_fact(image, meta_fact_key(definition, META_FACT_FLAGS, 0), &flags)) return (uint32_t)flags;
    switch (meta_token_table(definition)) {
    case META_TABLE_TYPEDEF: return meta_cell(image, definition, META_TYPEDEF_FLAGS);
    case META_TABLE_FIELD: return meta_cell(image, definition, META_FIELD_FLAGS);
    default:
        return meta_cell(image, definition, META_METHODDEF_FLAGS) |
               meta_cell(image, definition, META_METHODDEF_IMPL_FLAGS) << 16;
    }
}

bool meta_has_patched_flags(const meta_image *image, meta_token definition)
{
    uint64_t flags;
    return find_fact(image, meta_fact_key(definition, META_FACT_FLAGS, 0), &flags);
}

uint32_t meta_withheld_flags(const meta_image *image, meta_token definition)
{
    return (uint32_t)(meta_get_fact(image, definition, META_FACT_FLAGS, 0) >> 32);
}

bool meta_is_removed(const meta_image *image, meta_token definition)
{
    return meta_get_fact(image, definition, META_FACT_REMOVED, 0) != 0;
}

const char *meta_current_name(const meta_image *image, meta_token token)
{
    uint64_t names = meta_get_fact(image, token, META_FACT_NAME, 0);
    return names ? meta_string_at(image, (uint32_t)names) : meta_name(image, token);
}

const char *meta_current_namespace(const meta_image *image, meta_token token)
{
    uint64_t names = meta_get_fact(image, token, META_FACT_NAME, 0);
    return names ? meta_string_at(image, (uint32_t)(names >> 32)) : meta_namespace(image, token);
}

bool meta_has_renames(const meta_image *image)
{
    return meta_may_have_fact(image, meta_fact_key(0, META_FACT_NAME, 0));
}

bool meta_has_had_name(const meta_image *image, meta_token definition, const char *name_space,
                       const char *name)
{
    uint64_t names;
    for (uint32_t i = 1; (names = meta_get_fact(image, definition, META_FACT_NAMES, i)); i++)
        if (strcmp(meta_string_at(image, (uint32_t)names), name) == 0 &&
            strcmp(meta_string_at(image, (uint32_t)(names >> 32)), name_space) == 0)
            return true;
    return strcmp(meta_name(image, definition), name) == 0 &&
           strcmp(meta_namespace(image, definition), name_space) == 0;
}

meta_token meta_original(const meta_image *image, meta_token method)
{
    meta_token first = (meta_token)meta_get_fact(image, method, META_FACT_ORIGINAL, 0);
    return first ? first : method;
}

meta_token meta_former_override(const meta_image *image, meta_token method)
{
    return meta_is_removed(image, method)
               ? (meta_token)meta_get_fact(image, method, META_FACT_FORMER_OVERRIDE, 0)
               : 0;
}

meta_token meta_field_initializer(const meta_image *image, meta_token field)
{
    return (meta_token)meta_get_fact(image, field, META_FACT_INITIALIZER, 0);
}

const meta_patched_body *meta_patched_body_of(const meta_image *image, meta_token method)
{
    return (const meta_patched_body *)(uintptr_t)meta_get_fact(image, method, META_FACT_BODY, 0);
}

void meta_amendments_free(struct meta_amendments *amendments)
{
    if (!amendments) return;
    for (size_t table = 0; table < META_TABLE_COUNT; table++) {
        for (uint32_t i = 0; i < amendments->rows[table].count; i++)
            base_free(amendments->rows[table].items[i]);
    }
    for (size_t i = 0; amendments->facts && i <= amendments->facts->mask; i++) {
        const meta_fact *fact = &amendments->facts->items[i];
        if (fact->key >> 32 == META_FACT_BODY) base_free((void *)(uintptr_t)fact->value);
    }
    for (meta_patched_body *body = amendments->outdated_bodies, *next; body; body = next) {
        next = body->next_outdated;
        base_free(body);
    }
    if (amendments->is_emitted) base_mutex_destroy(&amendments->writer);
    base_table_free(&amendments->unique_entries);
    base_table_free(&amendments->unique_rows);
    base_arena_free(&amendments->arena);
    base_free(amendments);
}
