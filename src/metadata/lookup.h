/* How the rows of an image relate: what belongs to a type or member, and who owns a row. All of it is
 * thread-safe and safe on damaged input, as image.h says, and at worst searches a sorted table. A returned
 * token is 0 or names an existing row. */
#ifndef GRAFT_METADATA_LOOKUP_H
#define GRAFT_METADATA_LOOKUP_H

#include "metadata/flags.h"
#include "metadata/image.h"

/* Consecutive existing rows: for (meta_token row = range.first; row < range.end; row++). */
typedef struct meta_range {
    meta_token first;
    meta_token end;
} meta_range;

BASE_INLINE uint32_t meta_range_count(meta_range range)
{
    return range.end - range.first;
}

BASE_INLINE bool meta_range_has(meta_range range, meta_token token)
{
    return token - range.first < meta_range_count(range);
}

BASE_INLINE meta_range meta_table_rows(const meta_image *image, meta_table table)
{
    meta_token first = meta_make_token(table, 1);
    return (meta_range){first, first + meta_row_count(image, table)};
}

/* Without those that patches added, which no order or index covers. */
BASE_INLINE meta_range meta_file_rows(const meta_image *image, meta_table table)
{
    meta_token first = meta_make_token(table, 1);
    return (meta_range){first, first + image->rows[table]};
}

/* Of a TypeDef. Interfaces are InterfaceImpl rows. An emitted image has no ranges of members or Params: see
 * meta_declared_members. */
meta_range meta_type_fields(const meta_image *image, meta_token type);
meta_range meta_type_methods(const meta_image *image, meta_token type);
meta_range meta_type_properties(const meta_image *image, meta_token type);
meta_range meta_type_events(const meta_image *image, meta_token type);
meta_range meta_type_interfaces(const meta_image *image, meta_token type);
meta_range meta_type_method_impls(const meta_image *image, meta_token type);

/* Param rows. A parameter may have none; sequence 0 is the result and 1 the first parameter. */
meta_range meta_method_params(const meta_image *image, meta_token method);
meta_token meta_method_param(const meta_image *image, meta_token method, uint32_t sequence);

/* The GenericParam rows of a TypeDef or MethodDef, and the GenericParamConstraint rows of one of those. */
meta_range meta_generic_params(const meta_image *image, meta_token owner);
meta_range meta_generic_constraints(const meta_image *image, meta_token generic_param);

/* The MethodSemantics rows of a Property or Event. */
meta_range meta_method_semantics(const meta_image *image, meta_token association);

/* The TypeDef of a Field, MethodDef, Property or Event; the MethodDef of a Param. */
meta_token meta_owner(const meta_image *image, meta_token member);

/* Whether a TypeDef's flags say so. */
BASE_INLINE bool meta_type_is_nested(const meta_image *image, meta_token type)
{
    return (meta_cell(image, type, META_TYPEDEF_FLAGS) & META_TYPE_VISIBILITY_MASK) > META_TYPE_PUBLIC;
}

/* For a TypeDef, TypeRef or ExportedType: a token of the same table, or 0 at the top level. In a damaged
 * image the chain may be a cycle, so stop at BASE_MAX_NESTING_DEPTH. */
meta_token meta_enclosing_type(const meta_image *image, meta_token type);

/* A TypeDef or TypeRef itself, or the one that a TypeSpec names or instantiates; 0 for anything else. */
meta_token meta_type_definition(const meta_image *image, meta_token type);

/* The Constant row of a Field, Param or Property. */
meta_token meta_constant(const meta_image *image, meta_token parent);
/* The ImplMap row of a P/Invoke method. */
meta_token meta_impl_map(const meta_image *image, meta_token method);
/* The MarshalAs descriptor of a Field or Param; empty if it has none. */
meta_blob meta_field_marshal(const meta_image *image, meta_token parent);

/* Each returns false, and gives zeros, if there is no such row. */
bool meta_class_layout(const meta_image *image, meta_token type, uint32_t *packing, uint32_t *size);
bool meta_field_offset(const meta_image *image, meta_token field, uint32_t *offset);

/* A field's initial data. The file does not say how long it is, so the blob runs to the end of its section:
 * compare its size with that of the field's type. */
meta_blob meta_field_data(const meta_image *image, meta_token field);

/* The rows whose cell in a KEY column of tables.def is this token. */
meta_range meta_rows_with_key(const meta_image *image, meta_column column, meta_token key);

/* What a row has in a table of members or Params, or in one with a KEY column. */
meta_range meta_children(const meta_image *image, meta_token parent, meta_table table);

/* Types by name. The first call builds an index; if memory for it is lacking, they search instead.
 * The result is a TypeDef, or an ExportedType if the type is forwarded. */
meta_token meta_find_type(const meta_image *image, const char *name_space, const char *name);
meta_token meta_find_nested_type(const meta_image *image, meta_token enclosing, const char *name_space,
                                 const char *name);
/* The TypeDefs directly inside a TypeDef, in row order. Start with previous 0; 0 follows the last. */
meta_token meta_next_nested_type(const meta_image *image, meta_token type, meta_token previous);

#endif
