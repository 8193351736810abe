/* Finding code that reads one class's fields through another class which declares the same ones. .NET does
 * not promise that this works, but there it does, since equal fields get equal offsets. */
#include "compiler/il.h"
#include "manifest/manifest.h"
#include "metadata/lookup.h"
#include "metadata/signature.h"
#include "module/internal.h"

#include <string.h>

/* The TypeDef of the class that a MethodSpec of Unsafe.As casts to, or 0. */
static meta_token target_of_cast(const meta_image *image, meta_token instance)
{
    meta_token method = meta_cell(image, instance, META_METHODSPEC_METHOD);
    if (!meta_token_is(image, method, META_TABLE_MEMBERREF)) return 0;
    meta_token owner = meta_cell(image, method, META_MEMBERREF_CLASS);
    if (!meta_token_is(image, owner, META_TABLE_TYPEREF) ||
        !manifest_has_role(meta_namespace(image, owner), meta_name(image, owner), meta_name(image, method),
                           MANIFEST_UNCHECKED_CAST))
        return 0;
    meta_cursor arguments = meta_cursor_at(meta_signature(image, instance));
    meta_read_byte(&arguments);
    for (uint32_t count = meta_read_count(&arguments); count > 1; count--)
        meta_skip_type(&arguments);
    meta_token type = meta_read_element(&arguments) == META_ELEMENT_CLASS ? meta_read_token(&arguments) : 0;
    return meta_token_is(image, type, META_TABLE_TYPEDEF) ? type : 0;
}

static void remove_constructed(const meta_image *image, base_map *types)
{
    meta_range methods = meta_file_rows(image, META_TABLE_METHODDEF);
    for (meta_token method = methods.first; types->table.count && method < methods.end; method++) {
        meta_body body;
        if (!meta_has_body(image, method) || !meta_read_body(image, method, &body, NULL)) continue;
        for (il_token_walk walk = {0}; il_next_token(&body, &walk);)
            if (meta_range_has(methods, walk.token) && strcmp(meta_name(image, walk.token), ".ctor") == 0)
                base_map_remove(types, meta_owner(image, walk.token));
    }
}

bool module_has_views(const meta_image *image)
{
    base_map types = {0};
    bool is_listed = true;
    meta_range instances = meta_file_rows(image, META_TABLE_METHODSPEC);
    for (meta_token instance = instances.first; is_listed && instance < instances.end; instance++) {
        meta_token type = target_of_cast(image, instance);
        if (type && !(meta_cell(image, type, META_TYPEDEF_FLAGS) & META_TYPE_ABSTRACT) &&
            meta_range_count(meta_type_fields(image, type)))
            is_listed = base_map_put(&types, type, &types);
    }
    remove_constructed(image, &types);
    bool has_views = !is_listed || types.table.count;
    base_map_free(&types);
    return has_views;
}
