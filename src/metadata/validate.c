/* First every cell is checked against the schema, so the later checks can trust tokens and heaps. */
#include "metadata/validate.h"

#include "base/memory.h"
#include "metadata/body.h"
#include "metadata/internal.h"
#include "metadata/lookup.h"
#include "metadata/manifest.h"
#include "metadata/print.h"

static const char *const column_names[META_COLUMN_COUNT] = {
#define COLUMN(table, name, kind, target) #name,
#include "metadata/tables.def"
};

/* What a user would know a row by: itself if it has a name, else what it belongs to. */
static meta_token subject_of(const meta_image *image, meta_token row)
{
    if (meta_token_table(row) == META_TABLE_PARAM) return meta_owner(image, row);
#define KEY(table, column) \
    if (meta_token_table(row) == META_TABLE_##table) return meta_cell(image, row, META_##table##_##column);
#include "metadata/tables.def"
    return meta_name(image, row)[0] ? row : meta_owner(image, row);
}

static bool fail_cell(const meta_image *image, meta_token row, meta_column column, const char *fault,
                      base_error *error)
{
    return meta_fail(image, subject_of(image, row), error, "column %s of %s row %u %s", column_names[column],
                     meta_table_name(meta_token_table(row)), meta_token_row(row), fault);
}

static bool may_be_null(meta_column column)
{
    return column == META_TYPEREF_SCOPE || column == META_TYPEDEF_EXTENDS || column == META_EVENT_TYPE ||
           column == META_MANIFESTRESOURCE_IMPLEMENTATION;
}

static bool is_valid_index(const meta_image *image, meta_token row, meta_column column)
{
    if (meta_cell(image, row, column)) return true;
    if (!may_be_null(column)) return false;
    return meta_raw_cell(image, row, column) >>
               meta_coded_schemas[meta_column_schemas[column].target].tag_bits ==
           0;
}

/* The lists of a column must together cover the target table, each row once. */
static bool is_valid_list(const meta_image *image, meta_token row, meta_column column)
{
    uint32_t end = image->rows[meta_column_schemas[column].target] + 1;
    uint32_t start = meta_list_start(image, row, column);
    if (meta_token_row(row) == 1) return start == 1;
    return start >= meta_list_start(image, row - 1, column) && start <= end;
}

static const char *cell_fault(const meta_image *image, meta_token row, meta_column column)
{
    static const char outside[] = "points outside its heap";
    uint32_t value = meta_raw_cell(image, row, column);
    switch ((meta_cell_kind)meta_column_schemas[column].kind) {
    case META_CELL_STRING: return value < image->strings.size ? NULL : outside;
    case META_CELL_BLOB: return meta_blob_at(image, value).bytes ? NULL : outside;
    case META_CELL_GUID: return value <= image->guids.size / sizeof(meta_guid) ? NULL : outside;
    case META_CELL_INDEX:
    case META_CELL_CODED_INDEX: return is_valid_index(image, row, column) ? NULL : "points to no row";
    case META_CELL_LIST: return is_valid_list(image, row, column) ? NULL : "is out of order or out of range";
    default: return NULL;
    }
}

static bool check_cells(const meta_image *image, base_error *error)
{
    for (meta_column column = 0; column < META_COLUMN_COUNT; column++) {
        meta_range rows = meta_table_rows(image, meta_column_schemas[column].table);
        if (meta_column_schemas[column].kind < META_CELL_STRING) continue; /* Any number will do. */
        for (meta_token row = rows.first; row < rows.end; row++) {
            const char *fault = cell_fault(image, row, column);
            if (fault) return fail_cell(image, row, column, fault, error);
        }
    }
    return true;
}

static bool check_tables(const meta_image *image, base_error *error)
{
    for (meta_table table = 0; table < META_TABLE_COUNT; table++) {
        if (meta_key_column(table) && !meta_is_sorted(image, meta_key_column(table)))
            return meta_fail(image, 0, error, "the %s table is not sorted", meta_table_name(table));
    }
    if (image->rows[META_TABLE_MODULE] > 1 || image->rows[META_TABLE_ASSEMBLY] > 1)
        return meta_fail(image, 0, error, "it defines more than one module or assembly");
    return image->rows[META_TABLE_TYPEDEF] || meta_fail(image, 0, error, "it has no <Module> type");
}

/* The TypeDef that a type derives from, generic or not; 0 if that is in another assembly. */
static meta_token local_base_type(const meta_image *image, meta_token type)
{
    meta_token base = meta_type_definition(image, meta_cell(image, type, META_TYPEDEF_EXTENDS));
    return meta_token_table(base) == META_TABLE_TYPEDEF ? base : 0;
}

typedef meta_token chain_link(const meta_image *image, meta_token row);

/* Checks that from every row of a table, at most `limit` links lead to 0. Each row's depth is kept, so no
 * link is followed more than twice. */
static bool check_chains(const meta_image *image, meta_table table, chain_link *follow, uint32_t limit,
                         const char *what, base_error *error)
{
    meta_range rows = meta_table_rows(image, table);
    uint32_t *lengths = base_allocate_array(meta_range_count(rows) + 1, sizeof *lengths);
    if (!lengths) return base_fail_out_of_memory(error);
    meta_token row = rows.first;
    for (; row < rows.end; row++) {
        uint32_t length = 0;
        meta_token known = row;
        for (; known && !lengths[meta_token_row(known)] && length <= limit + 1; known = follow(image, known))
            length++;
        length += lengths[meta_token_row(known)];
        if (length > limit + 1) break;
        for (meta_token link = row; link != known; link = follow(image, link))
            lengths[meta_token_row(link)] = length--;
    }
    base_free(lengths);
    return row == rows.end ||
           meta_fail(image, 0, error, "%s: its %s types form a cycle, or are more than %u deep",
                     meta_name(image, row), what, limit);
}

static bool check_cycles(const meta_image *image, base_error *error)
{
    static const meta_table nesting_tables[] = {META_TABLE_TYPEDEF, META_TABLE_TYPEREF,
                                                META_TABLE_EXPORTEDTYPE};
    for (size_t i = 0; i < BASE_COUNT(nesting_tables); i++) {
        if (!check_chains(image, nesting_tables[i], meta_enclosing_type, BASE_MAX_NESTING_DEPTH, "enclosing",
                          error))
            return false;
    }
    return check_chains(image, META_TABLE_TYPEDEF, local_base_type, BASE_MAX_INHERITANCE_DEPTH, "base",
                        error);
}

/* Each of the row checks below returns what is wrong, or NULL. */

static const char *type_fault(const meta_image *image, meta_token type)
{
    uint32_t flags = meta_cell(image, type, META_TYPEDEF_FLAGS), packing, size;
    meta_class_layout(image, type, &packing, &size);
    if (!meta_name(image, type)[0]) return "a type has no name";
    if (meta_type_is_nested(image, type) && !meta_enclosing_type(image, type))
        return "it is marked as nested, but no type encloses it";
    if ((flags & META_TYPE_LAYOUT_MASK) == META_TYPE_LAYOUT_MASK)
        return "its layout is both sequential and explicit";
    if (packing > 128 || (packing & (packing - 1))) return "its packing is not a power of two up to 128";
    if (flags & META_TYPE_INTERFACE && meta_cell(image, type, META_TYPEDEF_EXTENDS))
        return "it is an interface with a base class";
    return NULL;
}

static const char *field_fault(const meta_image *image, meta_token field)
{
    bool has_data = meta_cell(image, field, META_FIELD_FLAGS) & META_FIELD_HAS_RVA;
    return has_data && !meta_field_data(image, field).size ? "its initial data lies outside the file" : NULL;
}

static const char *method_fault(const meta_image *image, meta_token method)
{
    uint32_t flags = meta_cell(image, method, META_METHODDEF_FLAGS);
    meta_cursor signature = meta_cursor_at(meta_signature(image, method));
    meta_method_header header = meta_read_method_header(&signature);
    if (!(flags & META_METHOD_STATIC) == !(header.convention & META_SIGNATURE_HAS_THIS))
        return "its flags and its signature disagree on whether it is static";
    if (header.generic_count && header.generic_count != meta_range_count(meta_generic_params(image, method)))
        return "its signature has the wrong number of generic parameters";
    if (flags & META_METHOD_ABSTRACT && !(flags & META_METHOD_VIRTUAL))
        return "it is abstract but not virtual";
    meta_range params = meta_method_params(image, method);
    for (meta_token param = params.first; param < params.end; param++) {
        if (meta_cell(image, param, META_PARAM_SEQUENCE) > header.parameter_count)
            return "it describes a parameter that its signature lacks";
    }
    return NULL;
}

static const char *generic_param_fault(const meta_image *image, meta_token param)
{
    bool follows = meta_cell(image, param - 1, META_GENERICPARAM_OWNER) ==
                   meta_cell(image, param, META_GENERICPARAM_OWNER);
    meta_cursor signature =
        meta_cursor_at(meta_signature(image, meta_cell(image, param, META_GENERICPARAM_OWNER)));
    if (signature.remaining && !meta_read_method_header(&signature).generic_count)
        return "its signature has the wrong number of generic parameters";
    uint32_t expected = follows ? meta_cell(image, param - 1, META_GENERICPARAM_NUMBER) + 1 : 0;
    return meta_cell(image, param, META_GENERICPARAM_NUMBER) == expected
               ? NULL
               : "its generic parameters are misnumbered";
}

static const char *constant_fault(const meta_image *image, meta_token constant)
{
    static const uint8_t sizes[] = {
        [META_ELEMENT_BOOLEAN] = 1, [META_ELEMENT_CHAR] = 2, [META_ELEMENT_I1] = 1, [META_ELEMENT_U1] = 1,
        [META_ELEMENT_I2] = 2,      [META_ELEMENT_U2] = 2,   [META_ELEMENT_I4] = 4, [META_ELEMENT_U4] = 4,
        [META_ELEMENT_I8] = 8,      [META_ELEMENT_U8] = 8,   [META_ELEMENT_R4] = 4, [META_ELEMENT_R8] = 8,
        [META_ELEMENT_CLASS] = 4,
    };
    uint32_t type = meta_cell(image, constant, META_CONSTANT_TYPE);
    uint32_t size = meta_cell_blob(image, constant, META_CONSTANT_VALUE).size;
    bool fits =
        type == META_ELEMENT_STRING || (type < BASE_COUNT(sizes) && sizes[type] && size >= sizes[type]);
    return fits ? NULL : "its constant is damaged";
}

static const char *resource_fault(const meta_image *image, meta_token resource)
{
    meta_blob data;
    bool is_elsewhere = meta_cell(image, resource, META_MANIFESTRESOURCE_IMPLEMENTATION);
    return is_elsewhere || meta_resource_data(image, resource, &data) ? NULL
                                                                      : "the resource lies outside the file";
}

static bool check_rows(const meta_image *image, base_error *error)
{
    static const struct {
        meta_table table;
        const char *(*fault)(const meta_image *image, meta_token row);
    } checks[] = {
        {META_TABLE_TYPEDEF, type_fault},      {META_TABLE_FIELD, field_fault},
        {META_TABLE_METHODDEF, method_fault},  {META_TABLE_GENERICPARAM, generic_param_fault},
        {META_TABLE_CONSTANT, constant_fault}, {META_TABLE_MANIFESTRESOURCE, resource_fault},
    };
    for (size_t i = 0; i < BASE_COUNT(checks); i++) {
        meta_range rows = meta_table_rows(image, checks[i].table);
        for (meta_token row = rows.first; row < rows.end; row++) {
            const char *fault = checks[i].fault(image, row);
            if (fault) return meta_fail(image, subject_of(image, row), error, "%s", fault);
        }
    }
    return true;
}

static bool overlap(uint32_t first_start, uint32_t first_end, uint32_t second_start, uint32_t second_end)
{
    return first_start < second_end && second_start < first_end;
}

static const char *clause_fault(const meta_image *image, meta_clause clause)
{
    meta_table table = meta_token_table(clause.catch_type);
    bool is_type = table == META_TABLE_TYPEDEF || table == META_TABLE_TYPEREF || table == META_TABLE_TYPESPEC;
    if (clause.kind == META_CLAUSE_CATCH && !(is_type && meta_token_exists(image, clause.catch_type)))
        return "a catch clause names no type";
    if (!clause.try_length || !clause.handler_length) return "an exception clause has an empty range";
    bool is_filter = clause.kind == META_CLAUSE_FILTER;
    if (is_filter && clause.filter_offset >= clause.handler_offset)
        return "a filter does not precede its handler";
    if (overlap(clause.try_offset, clause.try_offset + clause.try_length,
                is_filter ? clause.filter_offset : clause.handler_offset,
                clause.handler_offset + clause.handler_length))
        return "a handler overlaps the code that it protects";
    return NULL;
}

static bool check_body(const meta_image *image, meta_token method, base_error *error)
{
    meta_body body;
    if (!meta_read_body(image, method, &body, error)) return false;
    meta_cursor locals = meta_cursor_at(meta_signature(image, body.locals));
    if (body.locals && meta_read_byte(&locals) != META_SIGNATURE_LOCALS)
        return meta_fail(image, method, error, "the signature of its locals is of another kind");
    for (uint32_t i = 0; i < body.clauses.count; i++) {
        const char *fault = clause_fault(image, meta_get_clause(&body.clauses, i));
        if (fault) return meta_fail(image, method, error, "%s", fault);
    }
    return true;
}

static bool check_bodies(const meta_image *image, base_error *error)
{
    meta_range methods = meta_table_rows(image, META_TABLE_METHODDEF);
    for (meta_token method = methods.first; method < methods.end; method++) {
        if (meta_has_body(image, method) && !check_body(image, method, error)) return false;
    }
    return true;
}

bool meta_validate(const meta_image *image, base_error *error)
{
    return check_cells(image, error) && check_tables(image, error) && check_cycles(image, error) &&
           meta_validate_signatures(image, error) && check_rows(image, error) && check_bodies(image, error);
}
