/* Calls every accessor of the metadata module on an image, and aborts if one breaks its promise. For the
 * fuzzer, and for the unit test that damages files. */
#ifndef GRAFT_TESTS_METADATA_WALK_H
#define GRAFT_TESTS_METADATA_WALK_H

#include "metadata/attribute.h"
#include "metadata/body.h"
#include "metadata/manifest.h"
#include "metadata/print.h"
#include "metadata/validate.h"

#include <stdlib.h>

static void walk_token(const meta_image *image, meta_token token)
{
    if (token && !meta_token_exists(image, token)) abort();
}

static void walk_blob(const meta_image *image, meta_blob blob)
{
    uintptr_t offset = (uintptr_t)blob.bytes - (uintptr_t)image->file.bytes;
    if (blob.size && (offset > image->file.size || blob.size > image->file.size - offset)) abort();
}

static void walk_relations(const meta_image *image, meta_token token)
{
    static meta_range (*const ranges[])(const meta_image *, meta_token) = {
        meta_type_fields,         meta_type_methods,      meta_type_properties,   meta_type_events,
        meta_type_interfaces,     meta_type_method_impls, meta_method_params,     meta_generic_params,
        meta_generic_constraints, meta_method_semantics,  meta_custom_attributes,
    };
    static meta_token (*const tokens[])(const meta_image *, meta_token) = {
        meta_owner,    meta_enclosing_type, meta_type_definition,
        meta_constant, meta_impl_map,       meta_attribute_type,
    };
    for (size_t i = 0; i < BASE_COUNT(ranges); i++) {
        meta_range range = ranges[i](image, token);
        if (range.first == range.end) continue;
        if (range.first > range.end) abort();
        walk_token(image, range.first);
        walk_token(image, range.end - 1);
    }
    for (size_t i = 0; i < BASE_COUNT(tokens); i++)
        walk_token(image, tokens[i](image, token));
    walk_token(image, meta_find_attribute(image, token, "System", "ObsoleteAttribute"));
    walk_token(image, meta_find_type(image, meta_namespace(image, token), meta_name(image, token)));
    walk_token(image, meta_next_nested_type(image, token, meta_next_nested_type(image, token, 0)));
}

static void walk_contents(const meta_image *image, meta_token token)
{
    meta_blob blob;
    meta_resource_data(image, token, &blob);
    walk_blob(image, blob);
    meta_user_string(image, meta_make_token(META_TABLE_USER_STRING, meta_token_row(token)), &blob);
    walk_blob(image, blob);
    walk_blob(image, meta_field_data(image, token));
    walk_blob(image, meta_field_marshal(image, token));
    walk_blob(image, meta_signature(image, token));

    meta_assembly_name name;
    meta_get_assembly_name(image, token, &name);
    walk_blob(image, name.public_key);

    meta_body body;
    if (!meta_read_body(image, token, &body, NULL)) return;
    walk_blob(image, (meta_blob){body.code, body.code_size});
    for (uint32_t i = 0; i < body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&body.clauses, i);
        if ((uint64_t)clause.handler_offset + clause.handler_length > body.code_size) abort();
    }
}

/* Returns whether the image is valid. */
static bool walk_image(const meta_image *image, base_error *error)
{
    base_text text = {0};
    for (meta_table table = 0; table < META_TABLE_COUNT; table++) {
        /* Row 0 and the row past the last are included, since IL can name them. */
        for (uint32_t row = 0; row <= meta_row_count(image, table) + 1; row++) {
            meta_token token = meta_make_token(table, row);
            walk_relations(image, token);
            walk_contents(image, token);
            meta_print_token(&text, image, token, META_PRINT_FULL);
            base_text_truncate(&text, 0);
        }
    }
    meta_debug_info debug = meta_get_debug_info(image);
    walk_blob(image, debug.embedded_pdb);
    base_text_printf(&text, "%s %s %d", debug.pdb_path, image->runtime_version, meta_mvid(image).bytes[15]);
    base_text_free(&text);
    return meta_validate(image, error);
}

#endif
