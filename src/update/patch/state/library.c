/* The class library's methods that have no outside effect, so that an initializer which calls them is safe to
 * run again. Their IL does not show this, since even a dictionary touches caches and pools. Whatever is not
 * listed is taken to act on the world. The lists are in manifest/library_effects.def. */
#include "update/patch/state/program.h"

#include "manifest/manifest.h"

#include <string.h>

static meta_token outermost(const meta_image *image, meta_token type)
{
    for (int depth = 0; depth < BASE_MAX_NESTING_DEPTH && meta_enclosing_type(image, type); depth++)
        type = meta_enclosing_type(image, type);
    return type;
}

bool update_is_library_type(const meta_image *image, meta_token type)
{
    return meta_token_table(type) == META_TABLE_TYPEREF &&
           manifest_is_named(meta_namespace(image, outermost(image, type)), MANIFEST_NAMES_LIBRARY_NAMESPACE);
}

static unsigned changes_of(const char *type_name, const char *name, bool has_this, bool is_container)
{
    if (manifest_is_named(name, MANIFEST_NAMES_COPIES_TO_ARGUMENTS)) return UPDATE_CALL_CHANGES_REST;
    if (!has_this)
        return manifest_is_named(name, MANIFEST_NAMES_WRITERS) &&
                       !manifest_is_named(type_name, MANIFEST_NAMES_VALUES) &&
                       !manifest_is_named(type_name, MANIFEST_NAMES_NEVER_WRITES)
                   ? UPDATE_CALL_CHANGES_FIRST
                   : 0;
    if (manifest_is_named(type_name, MANIFEST_NAMES_RANDOM))
        return UPDATE_CALL_CHANGES_FIRST |
               (manifest_is_named(name, MANIFEST_NAMES_RANDOM_FILLERS) ? UPDATE_CALL_CHANGES_REST : 0);
    bool changes = is_container ? !manifest_is_named(name, MANIFEST_NAMES_READERS) ||
                                      manifest_is_named(name, MANIFEST_NAMES_FALSE_READERS)
                                : manifest_is_named(name, MANIFEST_NAMES_SETTERS);
    return changes ? UPDATE_CALL_CHANGES_FIRST : 0;
}

unsigned update_library_call(const meta_image *image, meta_token method)
{
    meta_token parent = meta_cell(image, method, META_MEMBERREF_CLASS);
    meta_token type = meta_type_definition(image, parent);
    const char *name = meta_name(image, method);
    /* An array of several dimensions has methods, and no definition. */
    if (!type)
        return meta_token_table(parent) != META_TABLE_TYPESPEC ? 0
               : strcmp(name, "Set") == 0 ? UPDATE_CALL_STAYS_INSIDE | UPDATE_CALL_CHANGES_FIRST
                                          : UPDATE_CALL_STAYS_INSIDE;
    if (!update_is_library_type(image, type)) return 0;

    const char *type_name = meta_name(image, outermost(image, type));
    const char *name_space = meta_namespace(image, outermost(image, type));
    bool is_collection = manifest_is_named(name_space, MANIFEST_NAMES_COLLECTION_NAMESPACE),
         is_value = manifest_is_named(type_name, MANIFEST_NAMES_VALUES);
    bool is_container =
        (is_collection && !is_value) || manifest_is_named(type_name, MANIFEST_NAMES_CONTAINERS);
    bool is_immutable =
        manifest_is_named(name_space, MANIFEST_NAMES_IMMUTABLE_NAMESPACE) && type == outermost(image, type);
    meta_blob signature = meta_signature(image, method);
    bool has_this = signature.size && signature.bytes[0] & META_SIGNATURE_HAS_THIS;
    bool is_lookup = manifest_is_named(type_name, MANIFEST_NAMES_SOURCES) &&
                     manifest_is_named(name, MANIFEST_NAMES_LOOKUPS);
    bool stays_inside =
        (is_lookup || is_container || is_value || manifest_is_named(type_name, MANIFEST_NAMES_HELPERS)) &&
        !manifest_is_named(name, MANIFEST_NAMES_UNREPEATABLE);
    return (stays_inside ? UPDATE_CALL_STAYS_INSIDE : 0) |
           (is_immutable ? 0 : changes_of(type_name, name, has_this, is_container)) |
           (manifest_is_named(name, MANIFEST_NAMES_GIVES_COPY) ? UPDATE_CALL_COPIES : 0) |
           (manifest_is_named(name, MANIFEST_NAMES_GIVES_VIEW) ? UPDATE_CALL_VIEWS : 0);
}

/* ---- Types ---- */

meta_token update_read_named_type(meta_cursor *cursor)
{
    meta_element element = meta_read_element(cursor);
    if (element == META_ELEMENT_GENERICINST) element = meta_read_element(cursor);
    return element == META_ELEMENT_CLASS || element == META_ELEMENT_VALUETYPE ? meta_read_token(cursor) : 0;
}

bool update_is_plain_type(const meta_image *image, meta_cursor type)
{
    meta_cursor start = type;
    meta_element element = meta_read_element(&start);
    meta_token named = update_read_named_type(&type);
    if (!named)
        return element <= META_ELEMENT_STRING || element == META_ELEMENT_I || element == META_ELEMENT_U;
    if (update_is_library_type(image, named))
        return manifest_is_named(meta_name(image, named), MANIFEST_NAMES_VALUES);
    return meta_token_table(named) == META_TABLE_TYPEDEF &&
           manifest_is_named(meta_name(image, meta_cell(image, named, META_TYPEDEF_EXTENDS)),
                             MANIFEST_NAMES_ENUM);
}

bool update_is_container_type(const meta_image *image, meta_cursor type)
{
    meta_token named = update_read_named_type(&type);
    return !named || update_is_library_type(image, named);
}

bool update_is_callback_type(const meta_image *image, meta_cursor type)
{
    meta_token named = update_read_named_type(&type);
    return named && manifest_is_named(meta_name(image, named), MANIFEST_NAMES_CALLED_DELEGATES);
}
