#include "metadata/draft.h"

#include "base/memory.h"
#include "metadata/amendments_store.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 16
};

typedef struct entry {
    meta_blob blob;
    uint32_t index;
} entry;

/* Remembers a failure. */
static bool holds(meta_draft *draft, bool condition)
{
    draft->has_failed |= !condition;
    return !draft->has_failed;
}

static bool push(meta_draft *draft, meta_pointers *list, void *item)
{
    if (list->count == list->capacity) {
        uint32_t capacity = BASE_MAX(2 * list->capacity, FIRST_CAPACITY);
        void **items = BASE_NEW_ARRAY(&draft->image->amendments->arena, void *, capacity);
        if (!holds(draft, items != NULL)) return false;
        for (uint32_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        BASE_STORE_RELEASE(&list->items, items);
        list->capacity = capacity;
    }
    list->items[list->count] = item;
    BASE_STORE_RELEASE(&list->count, list->count + 1);
    return true;
}

/* ---- Heaps. Their entries mean nothing by themselves, and so stay even if the draft is taken back ---- */

static bool entry_equals(const void *item, const void *key)
{
    return meta_blobs_equal(((const entry *)item)->blob, *(const meta_blob *)key);
}

static uint32_t add_entry(meta_draft *draft, meta_blob blob)
{
    if (draft->has_failed) return 0;
    if (!blob.bytes) blob.bytes = (const uint8_t *)"";
    struct meta_amendments *store = draft->image->amendments;
    uint64_t hash = base_hash_bytes(blob.bytes, blob.size);
    entry *found = base_table_find(&store->unique_entries, hash, entry_equals, &blob);
    if (found) return found->index;
    /* A zero follows every entry, so any may be read as a string. */
    found = base_arena_alloc(&store->arena, sizeof *found + blob.size + 1);
    if (!holds(draft, found != NULL)) return 0;
    *found = (entry){{memcpy(found + 1, blob.bytes, blob.size), blob.size}, store->entries.count};
    if (push(draft, &store->entries, found))
        holds(draft, base_table_insert(&store->unique_entries, hash, found));
    return found->index;
}

uint32_t meta_draft_text(meta_draft *draft, meta_blob string)
{
    return draft->image->strings.size + add_entry(draft, string);
}

uint32_t meta_draft_string(meta_draft *draft, const char *string)
{
    return meta_draft_text(draft, (meta_blob){(const uint8_t *)string, (uint32_t)strlen(string)});
}

uint32_t meta_draft_blob(meta_draft *draft, meta_blob blob)
{
    return draft->image->blobs.size + add_entry(draft, blob);
}

uint32_t meta_draft_data(meta_draft *draft, meta_blob data)
{
    return add_entry(draft, data);
}

meta_token meta_draft_user_string(meta_draft *draft, meta_blob utf16)
{
    uint32_t offset = draft->image->user_strings.size + add_entry(draft, utf16);
    return holds(draft, offset <= META_MAX_ROW) ? meta_make_token(META_TABLE_USER_STRING, offset) : 0;
}

/* ---- Facts ---- */

static void say(meta_draft *draft, uint32_t subject, unsigned kind, uint32_t position, uint64_t value)
{
    if (draft->has_failed) return;
    holds(draft, base_map_put(&draft->facts, meta_fact_key(subject, kind, position),
                              (void *)(uintptr_t)(value + 1)));
}

static uint64_t recall(const meta_draft *draft, uint32_t subject, unsigned kind)
{
    uintptr_t drafted = (uintptr_t)base_map_get(&draft->facts, meta_fact_key(subject, kind, 0));
    return drafted ? drafted - 1 : meta_get_fact(draft->image, subject, kind, 0);
}

/* Returns how many came before it. */
static uint32_t append(meta_draft *draft, uint32_t subject, meta_fact_kind list, uint64_t item)
{
    uint32_t count = (uint32_t)recall(draft, subject, list);
    say(draft, subject, list, count + 1, item);
    say(draft, subject, list, 0, count + 1);
    return count;
}

void meta_draft_flags(meta_draft *draft, meta_token definition, uint32_t flags, uint32_t withheld)
{
    say(draft, definition, META_FACT_FLAGS, 0, (uint64_t)withheld << 32 | flags);
}

void meta_draft_removed(meta_draft *draft, meta_token definition, bool is_removed)
{
    say(draft, definition, META_FACT_REMOVED, 0, is_removed);
    if (!is_removed || meta_token_table(definition) != META_TABLE_METHODDEF) return;
    const meta_image *image = draft->image;
    meta_range rows = meta_type_method_impls(image, meta_owner(image, definition));
    for (meta_token row = rows.first; row < rows.end; row++)
        if (meta_cell(image, row, META_METHODIMPL_BODY) == definition)
            say(draft, definition, META_FACT_FORMER_OVERRIDE, 0, row);
}

void meta_draft_name(meta_draft *draft, meta_token definition, const char *name_space, const char *name)
{
    uint64_t names = (uint64_t)meta_draft_string(draft, name_space) << 32 | meta_draft_string(draft, name);
    say(draft, definition, META_FACT_NAME, 0, names);
    if (meta_has_had_name(draft->image, definition, name_space, name)) return;
    append(draft, definition, META_FACT_NAMES, names);
    if (meta_token_table(definition) == META_TABLE_TYPEDEF)
        append(draft, meta_name_subject(name), META_FACT_TYPES_NAMED, definition);
}

void meta_draft_original(meta_draft *draft, meta_token method, meta_token first)
{
    say(draft, method, META_FACT_ORIGINAL, 0, first);
}

void meta_draft_created(meta_draft *draft, meta_token type)
{
    say(draft, type, META_FACT_CREATED, 0, true);
}

void meta_draft_initializer(meta_draft *draft, meta_token field, meta_token type)
{
    say(draft, field, META_FACT_INITIALIZER, 0, type);
}

void meta_draft_body(meta_draft *draft, meta_token method, const meta_body *body, const meta_clause *clauses,
                     uint32_t clause_count)
{
    typedef uint32_t fat_clause[6];
    if (draft->has_failed) return;
    /* One byte more, so that a pointer to the code's end is still inside. */
    size_t size = sizeof(meta_patched_body) + clause_count * sizeof(fat_clause) + body->code_size + 1;
    meta_patched_body *patched = base_allocate(size);
    if (!holds(draft, patched != NULL)) return;
    const meta_patched_body *earlier = meta_patched_body_of(draft->image, method);
    *patched = (meta_patched_body){NULL, size, draft->edition,
                                   earlier ? earlier->first_edition : draft->edition, *body};
    uint8_t *next = (uint8_t *)(patched + 1);
    patched->body.clauses = (meta_clauses){next, clause_count, true};
    for (const meta_clause *clause = clauses; clause_count--; clause++, next += sizeof(fat_clause)) {
        fat_clause words = {clause->kind,           clause->try_offset,
                            clause->try_length,     clause->handler_offset,
                            clause->handler_length, clause->catch_type | clause->filter_offset};
        memcpy(next, words, sizeof words);
    }
    patched->body.code = memcpy(next, body->code, body->code_size);
    say(draft, method, META_FACT_BODY, 0, (uintptr_t)patched);
    if (draft->has_failed) base_free(patched);
}

/* ---- Rows ---- */

static meta_added_row *add_row(meta_draft *draft, meta_table table, meta_token owner)
{
    if (draft->has_failed) return NULL;
    meta_pointers *rows = &draft->image->amendments->rows[table];
    uint32_t number = draft->image->rows[table] + rows->count + 1;
    meta_added_row *row = base_allocate(sizeof *row + meta_column_count(table) * sizeof(uint32_t));
    if (!holds(draft, row && number < META_MAX_ROW) || !push(draft, rows, row)) {
        base_free(row);
        return NULL;
    }
    row->token = meta_make_token(table, number);
    row->owner = owner;
    return row;
}

meta_token meta_draft_type(meta_draft *draft, meta_token enclosing, const char *name)
{
    meta_added_row *row = add_row(draft, META_TABLE_TYPEDEF, enclosing);
    if (!row) return 0;
    append(draft, meta_name_subject(name), META_FACT_TYPES_NAMED, row->token);
    if (enclosing) row->index = append(draft, enclosing, META_FACT_NESTED_TYPES, row->token);
    return row->token;
}

meta_range meta_draft_children(meta_draft *draft, meta_token parent, meta_table table, uint32_t count)
{
    meta_range rows = {0};
    for (uint32_t i = 0; i < count; i++) {
        meta_added_row *row = add_row(draft, table, parent);
        if (!row) return (meta_range){0};
        row->index = i;
        rows = (meta_range){row->token - i, row->token + 1};
    }
    say(draft, parent, table, 0, (uint64_t)rows.end << 32 | rows.first);
    return rows;
}

bool meta_has_drafted_children(const meta_image *image, meta_token parent, meta_table table)
{
    meta_range rows;
    return meta_amended_children(image, parent, table, &rows);
}

meta_token meta_draft_member(meta_draft *draft, meta_token type, meta_table table)
{
    meta_added_row *row = add_row(draft, table, type);
    if (!row) return 0;
    row->index = meta_range_count(meta_children(draft->image, type, table)) +
                 append(draft, type, meta_member_list(table), row->token);
    return row->token;
}

static uint32_t encode_cell(meta_column column, uint32_t value)
{
    meta_cell_kind kind = meta_column_schemas[column].kind;
    if (kind == META_CELL_INDEX || kind == META_CELL_CODED_INDEX) return meta_encode_token(column, value);
    return kind == META_CELL_LIST ? 0 : value;
}

static void encode(meta_table table, const uint32_t *values, uint32_t *cells)
{
    for (uint32_t i = 0; i < meta_column_count(table); i++)
        cells[i] = encode_cell(meta_first_column(table) + i, values[i]);
}

/* Committed or not. NULL for a row of the file, or one that does not exist. */
static meta_added_row *row_at(const meta_draft *draft, meta_token row)
{
    meta_table table = meta_token_table(row);
    const meta_pointers *rows = &draft->image->amendments->rows[table];
    uint32_t index = meta_token_row(row) - 1 - draft->image->rows[table];
    return index < rows->count ? rows->items[index] : NULL;
}

void meta_draft_fill(meta_draft *draft, meta_token row, const uint32_t *values)
{
    if (!draft->has_failed) encode(meta_token_table(row), values, row_at(draft, row)->cells);
}

void meta_draft_cell(meta_draft *draft, meta_token row, meta_column column, uint32_t value)
{
    if (draft->has_failed) return;
    BASE_ASSERT(meta_token_table(row) == meta_column_schemas[column].table);
    uint32_t *cell = &row_at(draft, row)->cells[column - meta_first_column(meta_token_table(row))];
    BASE_STORE_RELAXED(cell, encode_cell(column, value));
}

meta_token meta_draft_row(meta_draft *draft, meta_table table, const uint32_t *values)
{
    meta_added_row *row = add_row(draft, table, 0);
    if (!row) return 0;
    encode(table, values, row->cells);
    return row->token;
}

/* Copies them to the table's end, and leaves as many spare rows after them, so that parents which take turns
 * to grow cost linear time. */
static meta_range move_children(meta_draft *draft, meta_token parent, meta_table table, meta_range rows)
{
    uint32_t count = meta_range_count(rows);
    meta_token first = meta_draft_children(draft, parent, table, BASE_MAX(2 * count, 1)).first;
    for (uint32_t i = 0; first && i < count; i++)
        memcpy(row_at(draft, first + i)->cells, row_at(draft, rows.first + i)->cells,
               meta_column_count(table) * sizeof(uint32_t));
    return (meta_range){first, first + count};
}

meta_token meta_draft_child(meta_draft *draft, meta_token parent, meta_table table, const uint32_t *values)
{
    if (draft->has_failed) return 0;
    uint64_t known = recall(draft, parent, table);
    meta_range rows = {(meta_token)known, (meta_token)(known >> 32)};
    const meta_added_row *next = known ? row_at(draft, rows.end) : NULL;
    if (known && !next)
        add_row(draft, table, parent);
    else if (!next || next->owner != parent)
        rows = move_children(draft, parent, table, rows);
    meta_draft_fill(draft, rows.end, values);
    say(draft, parent, table, 0, (uint64_t)(rows.end + 1) << 32 | rows.first);
    return draft->has_failed ? 0 : rows.end;
}

typedef struct row_key {
    meta_table table;
    uint32_t cells[META_MAX_COLUMNS];
} row_key;

static bool row_equals(const void *item, const void *key)
{
    const meta_added_row *row = item;
    const row_key *wanted = key;
    return meta_token_table(row->token) == wanted->table &&
           memcmp(row->cells, wanted->cells, meta_column_count(wanted->table) * sizeof(uint32_t)) == 0;
}

meta_token meta_draft_reference(meta_draft *draft, meta_table table, const uint32_t *values)
{
    if (draft->has_failed) return 0;
    base_table *unique = &draft->image->amendments->unique_rows;
    row_key key = {.table = table};
    encode(table, values, key.cells);
    uint64_t hash = base_hash_bytes(&key, sizeof key);
    meta_added_row *row = base_table_find(unique, hash, row_equals, &key);
    if (row) return row->token;
    row = add_row(draft, table, 0);
    if (!row || !holds(draft, base_table_insert(unique, hash, row))) return 0;
    encode(table, values, row->cells);
    return row->token;
}

/* ---- Beginning and ending ---- */

void meta_draft_begin(meta_draft *draft, meta_image *image, uint32_t edition)
{
    *draft = (meta_draft){.image = image, .edition = edition};
    if (!image->amendments) BASE_STORE_RELEASE(&image->amendments, base_allocate(sizeof *image->amendments));
    holds(draft, image->amendments != NULL);
    add_entry(draft, (meta_blob){0}); /* Offset 0 is the empty blob, even where the file has no such heap. */
}

static bool make_room_for_facts(struct meta_amendments *store, size_t count)
{
    meta_facts *old = store->facts;
    if (old && 2 * count <= old->mask) return true;
    size_t capacity = (size_t)2 << (64 - base_leading_zeros(count | FIRST_CAPACITY));
    meta_facts *facts = base_arena_alloc(&store->arena, sizeof *facts + capacity * sizeof(meta_fact));
    if (!facts) return false;
    facts->mask = capacity - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->items[i].key) *meta_fact_place(facts, old->items[i].key) = old->items[i];
    BASE_STORE_RELEASE(&store->facts, facts);
    return true;
}

bool meta_draft_reserve(meta_draft *draft, base_error *error)
{
    struct meta_amendments *store = draft->image->amendments;
    return (!draft->has_failed && make_room_for_facts(store, store->fact_count + draft->facts.table.count)) ||
           base_fail_out_of_memory(error);
}

static meta_patched_body *body_in(uint64_t key, uint64_t value)
{
    return key >> 32 == META_FACT_BODY ? (meta_patched_body *)(uintptr_t)value : NULL;
}

void meta_draft_commit(meta_draft *draft)
{
    BASE_ASSERT(!draft->has_failed && !draft->is_committed);
    struct meta_amendments *store = draft->image->amendments;
    for (size_t table = 0; table < META_TABLE_COUNT; table++)
        BASE_STORE_RELEASE(&draft->image->added_rows[table], store->rows[table].count);
    uint64_t key;
    const void *drafted;
    for (size_t position = 0; (drafted = base_map_next(&draft->facts, &position, &key));) {
        meta_fact *fact = meta_fact_place(store->facts, key);
        meta_patched_body *replaced = body_in(fact->key, fact->value);
        if (replaced) {
            replaced->next_outdated = store->outdated_bodies;
            store->outdated_bodies = replaced;
        }
        store->fact_count += !fact->key;
        BASE_STORE_RELEASE(&fact->value, (uintptr_t)drafted - 1);
        BASE_STORE_RELEASE(&fact->key, key);
        BASE_STORE_RELEASE(&store->fact_kinds, store->fact_kinds | meta_fact_kind_bit(key));
    }
    draft->is_committed = true;
}

meta_patched_body **meta_draft_outdated_bodies(meta_draft *draft)
{
    return &draft->image->amendments->outdated_bodies;
}

static bool is_uncommitted(const void *row, const void *image)
{
    return !meta_token_exists(image, ((const meta_added_row *)row)->token);
}

static void take_back(meta_draft *draft)
{
    struct meta_amendments *store = draft->image->amendments;
    base_table_remove_all(&store->unique_rows, is_uncommitted, draft->image);
    for (size_t table = 0; table < META_TABLE_COUNT; table++) {
        meta_pointers *rows = &store->rows[table];
        while (rows->count > draft->image->added_rows[table])
            base_free(rows->items[--rows->count]);
    }
    uint64_t key;
    const void *drafted;
    for (size_t position = 0; (drafted = base_map_next(&draft->facts, &position, &key));)
        base_free(body_in(key, (uintptr_t)drafted - 1));
}

void meta_draft_end(meta_draft *draft)
{
    if (draft->image && draft->image->amendments && !draft->is_committed) take_back(draft);
    base_map_free(&draft->facts);
    *draft = (meta_draft){0};
}
