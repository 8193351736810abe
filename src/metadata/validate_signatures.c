/* Checks every signature of an image against the grammar of ECMA-335 II.23.2, as far as compilers keep it.
 * Rows share blobs, and TypeSpecs may mention each other, so the summary of a walk is kept.
 */
#include "base/arena.h"
#include "base/table.h"
#include "metadata/internal.h"
#include "metadata/lookup.h"
#include "metadata/print.h"

typedef struct summary {
    uint32_t type_arity;   /* One more than the highest !n. */
    uint32_t method_arity; /* One more than the highest !!n. */
    uint32_t depth;
} summary;

typedef struct checker {
    const meta_image *image;
    base_arena arena;
    base_map summaries; /* By blob offset, and whether it was read as a TypeSpec. */
    const char *fault;
    bool out_of_memory;
} checker;

/* One blob's walk. base is the depth at which it was entered. */
typedef struct walk {
    checker *checker;
    meta_cursor cursor;
    summary summary;
    uint32_t base;
} walk;

/* What a position allows beyond ordinary types. */
enum {
    ALLOW_VOID = 1,
    ALLOW_PINNED = 2,
    ALLOW_SENTINEL = 4,
};

enum {
    LONGEST_WALKED_AGAIN = 16 /* Bytes. Such a blob takes less time to walk than to look up. */
};

static const char too_deep[] = "nests too deeply, or contains itself";

static summary check_blob(checker *state, meta_token row, meta_column column, uint32_t depth);
static void check_type(walk *blob, unsigned allowed, uint32_t depth);

static void fail(walk *blob, const char *fault)
{
    /* After running off the end, the zeros that are read would suggest some other fault. */
    if (!blob->checker->fault && !blob->cursor.failed) blob->checker->fault = fault;
    meta_cursor_fail(&blob->cursor);
}

static void check_token(walk *blob, meta_token type, uint32_t depth)
{
    if (!meta_token_exists(blob->checker->image, type)) {
        fail(blob, "names a type that does not exist");
    } else if (meta_token_table(type) == META_TABLE_TYPESPEC) {
        summary inner = check_blob(blob->checker, type, META_TYPESPEC_SIGNATURE, blob->base + depth);
        blob->summary.type_arity = BASE_MAX(blob->summary.type_arity, inner.type_arity);
        blob->summary.method_arity = BASE_MAX(blob->summary.method_arity, inner.method_arity);
        blob->summary.depth = BASE_MAX(blob->summary.depth, depth + inner.depth);
        if (blob->checker->fault || blob->summary.depth > BASE_MAX_SIGNATURE_DEPTH) fail(blob, too_deep);
    }
}

static void check_types(walk *blob, uint32_t count, unsigned allowed, uint32_t depth)
{
    for (; count && !blob->cursor.failed; count--)
        check_type(blob, allowed, depth);
}

static void check_arguments(walk *blob, uint32_t count, uint32_t depth)
{
    if (!count) fail(blob, "has an empty list of type arguments");
    check_types(blob, count, 0, depth);
}

static void check_method(walk *blob, uint32_t depth)
{
    meta_method_header header = meta_read_method_header(&blob->cursor);
    bool is_fixed = (header.convention & META_SIGNATURE_KIND_MASK) == META_SIGNATURE_DEFAULT;
    check_type(blob, ALLOW_VOID, depth);
    check_types(blob, header.parameter_count, is_fixed ? 0 : ALLOW_SENTINEL, depth);
}

static void check_instance(walk *blob, uint32_t depth)
{
    uint8_t element = meta_read_byte(&blob->cursor);
    meta_token definition = meta_read_token(&blob->cursor);
    if ((element != META_ELEMENT_CLASS && element != META_ELEMENT_VALUETYPE) ||
        meta_token_table(definition) == META_TABLE_TYPESPEC)
        fail(blob, "instantiates what is no generic type");
    else
        check_token(blob, definition, depth);
    uint32_t count = meta_read_count(&blob->cursor);
    if (meta_token_table(definition) == META_TABLE_TYPEDEF &&
        count != meta_range_count(meta_generic_params(blob->checker->image, definition)))
        fail(blob, "has the wrong number of type arguments");
    check_arguments(blob, count, depth);
}

static void note_variable(walk *blob, uint32_t *arity)
{
    uint32_t number = meta_read_unsigned(&blob->cursor);
    *arity = BASE_MAX(*arity, number + 1);
}

static void check_type(walk *blob, unsigned allowed, uint32_t depth)
{
    meta_cursor *cursor = &blob->cursor;
    depth++;
    blob->summary.depth = BASE_MAX(blob->summary.depth, depth);
    if (blob->base + depth > BASE_MAX_SIGNATURE_DEPTH) fail(blob, too_deep);
    for (meta_modifier modifier; meta_read_modifier(cursor, &modifier);)
        check_token(blob, modifier.type, depth);

    meta_element element = meta_read_byte(cursor);
    switch (element) {
    case META_ELEMENT_VOID:
        if (!(allowed & ALLOW_VOID)) fail(blob, "has void where a value must be");
        break;
    case META_ELEMENT_PINNED:
    case META_ELEMENT_SENTINEL:
        if (!(allowed & (element == META_ELEMENT_PINNED ? ALLOW_PINNED : ALLOW_SENTINEL)))
            fail(blob, "has a misplaced marker");
        check_type(blob, 0, depth);
        break;
    case META_ELEMENT_PTR:
    case META_ELEMENT_BYREF: check_type(blob, ALLOW_VOID, depth); break;
    case META_ELEMENT_SZARRAY: check_type(blob, 0, depth); break;
    case META_ELEMENT_ARRAY:
        check_type(blob, 0, depth);
        meta_read_array_shape(cursor);
        break;
    case META_ELEMENT_VALUETYPE:
    case META_ELEMENT_CLASS: check_token(blob, meta_read_token(cursor), depth); break;
    case META_ELEMENT_VAR: note_variable(blob, &blob->summary.type_arity); break;
    case META_ELEMENT_MVAR: note_variable(blob, &blob->summary.method_arity); break;
    case META_ELEMENT_GENERICINST: check_instance(blob, depth); break;
    case META_ELEMENT_FNPTR: check_method(blob, depth); break;
    default:
        if (!meta_element_name(element)) fail(blob, "has an unknown element type");
    }
}

static void check_signature(walk *blob)
{
    uint8_t kind = meta_peek_byte(&blob->cursor) & META_SIGNATURE_KIND_MASK;
    if (kind != META_SIGNATURE_FIELD && kind != META_SIGNATURE_LOCALS &&
        kind != META_SIGNATURE_INSTANTIATION) {
        check_method(blob, 0);
        return;
    }
    meta_read_byte(&blob->cursor);
    if (kind == META_SIGNATURE_INSTANTIATION)
        check_arguments(blob, meta_read_count(&blob->cursor), 0);
    else if (kind == META_SIGNATURE_LOCALS)
        check_types(blob, meta_read_count(&blob->cursor), ALLOW_PINNED, 0);
    else
        check_type(blob, 0, 0);
}

static summary check_blob(checker *state, meta_token row, meta_column column, uint32_t depth)
{
    bool is_type = column == META_TYPESPEC_SIGNATURE;
    uint32_t offset = meta_raw_cell(state->image, row, column);
    uint64_t key = (uint64_t)offset << 1 | is_type;
    meta_blob bytes = meta_blob_at(state->image, offset);
    bool is_kept = is_type || bytes.size > LONGEST_WALKED_AGAIN;
    summary *known = is_kept ? base_map_get(&state->summaries, key) : NULL;
    if (known) return *known;

    walk blob = {.checker = state, .cursor = meta_cursor_at(bytes), .base = depth};
    if (is_type)
        check_type(&blob, ALLOW_VOID, 0);
    else
        check_signature(&blob);
    if (blob.cursor.failed && !state->fault) state->fault = "is damaged";
    if (!is_kept) return blob.summary;
    known = base_arena_copy(&state->arena, &blob.summary, sizeof blob.summary);
    if (!known || !base_map_put(&state->summaries, key, known)) {
        state->out_of_memory = true;
        state->fault = "";
    }
    return blob.summary;
}

static bool has_right_kind(const meta_image *image, meta_token row)
{
    meta_cursor cursor = meta_cursor_at(meta_signature(image, row));
    uint8_t kind = meta_peek_byte(&cursor) & META_SIGNATURE_KIND_MASK;
    bool is_method = kind <= META_SIGNATURE_VARARG || kind == META_SIGNATURE_UNMANAGED;
    switch (meta_token_table(row)) {
    case META_TABLE_FIELD: return kind == META_SIGNATURE_FIELD;
    case META_TABLE_METHODDEF: return is_method;
    case META_TABLE_MEMBERREF: return is_method || kind == META_SIGNATURE_FIELD;
    case META_TABLE_PROPERTY: return kind == META_SIGNATURE_PROPERTY;
    case META_TABLE_METHODSPEC: return kind == META_SIGNATURE_INSTANTIATION;
    default: return true;
    }
}

/* Only a definition has a generic context of its own; the other rows take that of their user. */
static bool has_its_variables(const meta_image *image, meta_token row, summary found)
{
    meta_token owner = found.type_arity || found.method_arity ? meta_owner(image, row) : 0;
    return !owner || (found.type_arity <= meta_range_count(meta_generic_params(image, owner)) &&
                      found.method_arity <= meta_range_count(meta_generic_params(image, row)));
}

static bool check_column(checker *state, meta_column column, base_error *error)
{
    const meta_image *image = state->image;
    meta_table table = meta_column_schemas[column].table;
    meta_range rows = meta_table_rows(image, table);
    for (meta_token row = rows.first; row < rows.end; row++) {
        summary found = check_blob(state, row, column, 0);
        if (state->out_of_memory) return base_fail_out_of_memory(error);
        const char *fault = state->fault;
        if (!fault && !has_right_kind(image, row)) fault = "is of the wrong kind";
        if (!fault && !has_its_variables(image, row, found))
            fault = "uses a generic parameter that does not exist";
        if (!fault) continue;
        if (meta_name(image, row)[0]) return meta_fail(image, row, error, "its signature %s", fault);
        return meta_fail(image, 0, error, "the signature of %s row %u %s", meta_table_name(table),
                         meta_token_row(row), fault);
    }
    return true;
}

bool meta_validate_signatures(const meta_image *image, base_error *error)
{
    static const meta_column columns[] = {
        META_TYPESPEC_SIGNATURE,       META_FIELD_SIGNATURE,     META_METHODDEF_SIGNATURE,
        META_PROPERTY_SIGNATURE,       META_MEMBERREF_SIGNATURE, META_STANDALONESIG_SIGNATURE,
        META_METHODSPEC_INSTANTIATION,
    };
    checker state = {.image = image};
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < BASE_COUNT(columns); i++)
        is_valid = check_column(&state, columns[i], error);
    base_map_free(&state.summaries);
    base_arena_free(&state.arena);
    return is_valid;
}
