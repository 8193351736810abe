#include "metadata/lookup.h"

#include "metadata/amendments_store.h"
#include "metadata/internal.h"
#include "metadata/signature.h"

enum {
    LONGEST_WALK = 16 /* The end of a longer run of rows is quicker to find by halving. */
};

/* The first row whose cell is at least value, or one past the last. */
BASE_INLINE meta_token lower_bound(const meta_image *image, meta_column column, uint32_t value)
{
    const meta_column_layout *layout = &image->columns[column];
    meta_table table = meta_column_schemas[column].table;
    uint32_t low = 0;
    /* No branch depends on a cell, since half of them would be mispredicted. */
    for (uint32_t count = image->rows[table]; count; count /= 2) {
        const uint8_t *cell = layout->first_cell + (size_t)(low + count / 2) * layout->row_size;
        uint32_t is_less = (layout->width == 2 ? base_read16(cell) : base_read32(cell)) < value;
        low += -is_less & (count - count / 2);
    }
    return meta_make_token(table, low + 1);
}

/* Compilers put nested types side by side, so the keys of NestedClass and its kin mostly rise by one. */
BASE_INLINE meta_token guess_lower_bound(const meta_image *image, meta_column column, uint32_t value)
{
    meta_range rows = meta_file_rows(image, meta_column_schemas[column].table);
    if (meta_column_schemas[column].kind != META_CELL_INDEX || !meta_range_count(rows)) return 0;
    uint32_t distance = value - meta_raw_cell(image, rows.first, column);
    meta_token guess = rows.first + distance;
    bool is_right = distance < meta_range_count(rows) && meta_raw_cell(image, guess, column) == value &&
                    (!distance || meta_raw_cell(image, guess - 1, column) < value);
    return is_right ? guess : 0;
}

BASE_INLINE bool is_overridden(const meta_image *image, meta_token parent, meta_table table, meta_range *rows)
{
    return meta_may_have_fact(image, meta_fact_key(parent, table, 0)) &&
           meta_amended_children(image, parent, table, rows);
}

meta_range meta_rows_with_key(const meta_image *image, meta_column column, meta_token key)
{
    meta_table table = meta_column_schemas[column].table;
    meta_range rows = {0};
    uint32_t value = meta_token_exists(image, key) ? meta_encode_token(column, key) : 0;
    if (!value || is_overridden(image, key, table, &rows)) return rows;
    meta_token first = guess_lower_bound(image, column, value);
    if (!first) first = lower_bound(image, column, value);
    meta_token end = first;
    for (; end - first < LONGEST_WALK; end++)
        if (meta_token_row(end) > image->rows[table] || meta_raw_cell(image, end, column) != value)
            return (meta_range){first, end};
    meta_token beyond = lower_bound(image, column, value + 1);
    return (meta_range){first, BASE_MAX(beyond, end)}; /* A damaged table may not be sorted. */
}

static meta_token row_with_key(const meta_image *image, meta_column column, meta_token key)
{
    meta_range rows = meta_rows_with_key(image, column, key);
    return meta_range_count(rows) ? rows.first : 0;
}

BASE_INLINE meta_range list_of(const meta_image *image, meta_token owner, meta_column column)
{
    meta_table target = meta_column_schemas[column].target;
    meta_range rows;
    if (is_overridden(image, owner, target, &rows)) return rows;
    uint32_t first = meta_list_start(image, owner, column), end = meta_list_start(image, owner + 1, column);
    end = BASE_MIN(end, image->rows[target] + 1);
    if (first > end) return (meta_range){0};
    return (meta_range){meta_make_token(target, first), meta_make_token(target, end)};
}

/* The row whose list holds the member. */
BASE_INLINE meta_token list_owner(const meta_image *image, meta_token member, meta_column column)
{
    meta_range rows = meta_file_rows(image, meta_column_schemas[column].table);
    for (uint32_t count = meta_range_count(rows), half; (half = count / 2); count -= half)
        rows.first +=
            -(uint32_t)(meta_list_start(image, rows.first + half, column) <= meta_token_row(member)) & half;
    return meta_range_has(list_of(image, rows.first, column), member) ? rows.first : 0;
}

/* PropertyMap and EventMap need not be sorted, and headers never say that they are, though compilers do
 * write them so. */
static meta_token find_map_row(const meta_image *image, meta_column column, meta_token type,
                               meta_order *known)
{
    meta_order order = BASE_LOAD_RELAXED(known);
    if (order == META_ORDER_UNKNOWN) {
        order = meta_is_sorted(image, column) ? META_ORDER_SORTED : META_ORDER_UNSORTED;
        BASE_STORE_RELAXED(known, order);
    }
    if (order == META_ORDER_SORTED) return row_with_key(image, column, type);
    meta_range rows = meta_file_rows(image, meta_column_schemas[column].table);
    for (meta_token row = rows.first; type && row < rows.end; row++) {
        if (meta_cell(image, row, column) == type) return row;
    }
    return 0;
}

meta_range meta_type_fields(const meta_image *image, meta_token type)
{
    return list_of(image, type, META_TYPEDEF_FIELD_LIST);
}

meta_range meta_type_methods(const meta_image *image, meta_token type)
{
    return list_of(image, type, META_TYPEDEF_METHOD_LIST);
}

meta_range meta_type_properties(const meta_image *image, meta_token type)
{
    meta_range rows;
    if (is_overridden(image, type, META_TABLE_PROPERTY, &rows)) return rows;
    meta_token map = find_map_row(image, META_PROPERTYMAP_PARENT, type, &image->caches->property_map_order);
    return list_of(image, map, META_PROPERTYMAP_PROPERTY_LIST);
}

meta_range meta_type_events(const meta_image *image, meta_token type)
{
    meta_range rows;
    if (is_overridden(image, type, META_TABLE_EVENT, &rows)) return rows;
    meta_token map = find_map_row(image, META_EVENTMAP_PARENT, type, &image->caches->event_map_order);
    return list_of(image, map, META_EVENTMAP_EVENT_LIST);
}

meta_range meta_type_interfaces(const meta_image *image, meta_token type)
{
    return meta_rows_with_key(image, META_INTERFACEIMPL_CLASS, type);
}

meta_range meta_type_method_impls(const meta_image *image, meta_token type)
{
    return meta_rows_with_key(image, META_METHODIMPL_CLASS, type);
}

meta_range meta_method_params(const meta_image *image, meta_token method)
{
    return list_of(image, method, META_METHODDEF_PARAM_LIST);
}

meta_token meta_method_param(const meta_image *image, meta_token method, uint32_t sequence)
{
    meta_members params = meta_declared_members(image, method, META_TABLE_PARAM);
    for (uint32_t i = 0; i < params.count; i++) {
        meta_token param = meta_members_at(&params, i);
        if (meta_cell(image, param, META_PARAM_SEQUENCE) == sequence) return param;
    }
    return 0;
}

meta_range meta_generic_params(const meta_image *image, meta_token owner)
{
    return meta_rows_with_key(image, META_GENERICPARAM_OWNER, owner);
}

meta_range meta_generic_constraints(const meta_image *image, meta_token generic_param)
{
    return meta_rows_with_key(image, META_GENERICPARAMCONSTRAINT_OWNER, generic_param);
}

meta_range meta_method_semantics(const meta_image *image, meta_token association)
{
    return meta_rows_with_key(image, META_METHODSEMANTICS_ASSOCIATION, association);
}

meta_range meta_children(const meta_image *image, meta_token parent, meta_table table)
{
    switch (table) {
    case META_TABLE_FIELD: return meta_type_fields(image, parent);
    case META_TABLE_METHODDEF: return meta_type_methods(image, parent);
    case META_TABLE_PARAM: return meta_method_params(image, parent);
    case META_TABLE_PROPERTY: return meta_type_properties(image, parent);
    case META_TABLE_EVENT: return meta_type_events(image, parent);
    default: return meta_rows_with_key(image, meta_key_column(table), parent);
    }
}

meta_token meta_owner(const meta_image *image, meta_token member)
{
    const meta_added_row *added = meta_is_amended(image) ? meta_added_row_of(image, member) : NULL;
    if (added) return meta_token_table(member) == META_TABLE_TYPEDEF ? 0 : added->owner;
    switch (meta_token_table(member)) {
    case META_TABLE_FIELD: return list_owner(image, member, META_TYPEDEF_FIELD_LIST);
    case META_TABLE_METHODDEF: return list_owner(image, member, META_TYPEDEF_METHOD_LIST);
    case META_TABLE_PARAM: return list_owner(image, member, META_METHODDEF_PARAM_LIST);
    case META_TABLE_PROPERTY:
        return meta_cell(image, list_owner(image, member, META_PROPERTYMAP_PROPERTY_LIST),
                         META_PROPERTYMAP_PARENT);
    case META_TABLE_EVENT:
        return meta_cell(image, list_owner(image, member, META_EVENTMAP_EVENT_LIST), META_EVENTMAP_PARENT);
    default: return 0;
    }
}

meta_token meta_enclosing_type(const meta_image *image, meta_token type)
{
    meta_token outer = 0;
    if (meta_token_table(type) == META_TABLE_TYPEREF)
        outer = meta_cell(image, type, META_TYPEREF_SCOPE);
    else if (meta_token_table(type) == META_TABLE_EXPORTEDTYPE)
        outer = meta_cell(image, type, META_EXPORTEDTYPE_IMPLEMENTATION);
    else if (meta_type_is_nested(image, type))
        outer =
            meta_cell(image, row_with_key(image, META_NESTEDCLASS_NESTED, type), META_NESTEDCLASS_ENCLOSING);
    return meta_token_table(outer) == meta_token_table(type) ? outer : 0;
}

meta_token meta_type_definition(const meta_image *image, meta_token type)
{
    if (meta_token_table(type) == META_TABLE_TYPESPEC) {
        meta_cursor cursor = meta_cursor_at(meta_signature(image, type));
        meta_element element = meta_read_element(&cursor);
        if (element == META_ELEMENT_GENERICINST) element = meta_read_byte(&cursor);
        if (element != META_ELEMENT_CLASS && element != META_ELEMENT_VALUETYPE) return 0;
        type = meta_read_token(&cursor);
    }
    bool is_named =
        meta_token_is(image, type, META_TABLE_TYPEDEF) || meta_token_is(image, type, META_TABLE_TYPEREF);
    return is_named ? type : 0;
}

meta_token meta_constant(const meta_image *image, meta_token parent)
{
    return row_with_key(image, META_CONSTANT_PARENT, parent);
}

meta_token meta_impl_map(const meta_image *image, meta_token method)
{
    return row_with_key(image, META_IMPLMAP_MEMBER, method);
}

meta_blob meta_field_marshal(const meta_image *image, meta_token parent)
{
    meta_token row = row_with_key(image, META_FIELDMARSHAL_PARENT, parent);
    return meta_cell_blob(image, row, META_FIELDMARSHAL_NATIVE_TYPE);
}

bool meta_class_layout(const meta_image *image, meta_token type, uint32_t *packing, uint32_t *size)
{
    meta_token row = row_with_key(image, META_CLASSLAYOUT_PARENT, type);
    *packing = meta_cell(image, row, META_CLASSLAYOUT_PACKING_SIZE);
    *size = meta_cell(image, row, META_CLASSLAYOUT_CLASS_SIZE);
    return row != 0;
}

bool meta_field_offset(const meta_image *image, meta_token field, uint32_t *offset)
{
    meta_token row = row_with_key(image, META_FIELDLAYOUT_FIELD, field);
    *offset = meta_cell(image, row, META_FIELDLAYOUT_OFFSET);
    return row != 0;
}

meta_blob meta_field_data(const meta_image *image, meta_token field)
{
    meta_token row = row_with_key(image, META_FIELDRVA_FIELD, field);
    uint32_t rva = meta_cell(image, row, META_FIELDRVA_RVA);
    return meta_added_row_of(image, row) ? meta_added_entry(image, rva) : meta_bytes_at_rva(image, rva);
}
