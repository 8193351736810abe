#include "tools/linked_app.h"

#include "base/file.h"
#include "base/json.h"
#include "base/scratch.h"
#include "base/text.h"
#include "interop/linked.h"
#include "metadata/lookup.h"

#include <ctype.h>
#include <string.h>

enum {
    RECORD_FORMAT = 1
};

#define TEXT(app, ...) base_arena_printf((app)->arena, __VA_ARGS__)

/* ---- Functions ---- */

bool tools_link_is_symbol(const char *name)
{
    for (const char *next = name; *next; next++)
        if (!isalnum((unsigned char)*next) && *next != '_') return false;
    return *name && !isdigit((unsigned char)*name);
}

tools_linked_function tools_link_import(const meta_image *image, meta_token import)
{
    const char *name = meta_cell_string(image, import, META_IMPLMAP_IMPORT_NAME);
    return (tools_linked_function){meta_name(image, meta_cell(image, import, META_IMPLMAP_IMPORT_SCOPE)),
                                   *name ? name
                                         : meta_name(image, meta_cell(image, import, META_IMPLMAP_MEMBER))};
}

bool tools_link_functions_match(tools_linked_function first, tools_linked_function second)
{
    return strcmp(first.name, second.name) == 0 && interop_library_names_match(first.library, second.library);
}

bool tools_link_has_function(const tools_linked_app *app, tools_linked_function function)
{
    for (uint32_t i = 0; i < app->functions.count; i++)
        if (tools_link_functions_match(app->functions.items[i], function)) return true;
    return false;
}

bool tools_link_has_library(const tools_linked_app *app, const char *library)
{
    for (uint32_t i = 0; i < app->functions.count; i++)
        if (interop_library_names_match(app->functions.items[i].library, library)) return true;
    return false;
}

/* ---- The record ---- */

static bool take_members(tools_linked_app *app, json_object *root)
{
    json_object *files = base_json_member(root, "files", json_type_array),
                *functions = base_json_member(root, "functions", json_type_array);
    if (!files || !functions ||
        json_object_get_int(base_json_member(root, "format", json_type_int)) != RECORD_FORMAT)
        return false;
    app->opens_libraries = json_object_get_boolean(base_json_member(root, "dynamic", json_type_boolean));
    for (size_t i = 0; i < json_object_array_length(files); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(files, i));
        if (!name || strchr(name, '\\') || strstr(TEXT(app, "/%s/", name), "/../")) return false;
        BASE_PUSH(app->arena, app->files, (tools_linked_file){.name = TEXT(app, "%s", name)});
    }
    for (size_t i = 0; i < json_object_array_length(functions); i++) {
        json_object *function = json_object_array_get_idx(functions, i);
        BASE_PUSH(app->arena, app->functions,
                  (tools_linked_function){TEXT(app, "%s", base_json_string(function, "library")),
                                          TEXT(app, "%s", base_json_string(function, "name"))});
    }
    return true;
}

static bool take_record(json_object *root, void *app, base_error *error)
{
    return take_members(app, root) ||
           base_fail(error, BASE_ERROR_IO, TOOLS_LINK_RECORD " is damaged, or from a later version of Graft");
}

bool tools_link_read_record(tools_linked_app *app, const char *directory, base_error *error)
{
    return base_json_read(TEXT(app, "%s/" TOOLS_LINK_RECORD, directory), app->arena, take_record, app, error);
}

static bool write_record(const tools_linked_app *app, const char *directory, base_error *error)
{
    const char *path = TEXT(app, "%s/" TOOLS_LINK_RECORD, directory);
    base_text text = {0};
    base_text_printf(&text, "{\n  \"format\": %d,\n  \"dynamic\": %s,\n  \"files\": [", RECORD_FORMAT,
                     app->opens_libraries ? "true" : "false");
    for (uint32_t i = 0; i < app->files.count; i++) {
        base_text_append(&text, i ? ",\n    " : "\n    ");
        base_text_append_json_string(&text, app->files.items[i].name);
    }
    base_text_append(&text, "\n  ],\n  \"functions\": [");
    for (uint32_t i = 0; i < app->functions.count; i++) {
        base_text_printf(&text, "%s\n    {\"library\": ", i ? "," : "");
        base_text_append_json_string(&text, app->functions.items[i].library);
        base_text_printf(&text, ", \"name\": \"%s\"}", app->functions.items[i].name);
    }
    base_text_append(&text, "\n  ]\n}\n");
    return tools_save_if_changed(path, &text, error);
}

/* ---- The folder ---- */

static bool write_if_changed(const char *path, const void *bytes, size_t size, base_error *error)
{
    base_mapping earlier;
    bool is_same = base_file_map(path, &earlier, NULL) && earlier.size == size &&
                   (!size || memcmp(earlier.bytes, bytes, size) == 0);
    base_file_unmap(&earlier);
    return is_same || base_file_write(path, bytes, size, error);
}

bool tools_save_if_changed(const char *path, base_text *text, base_error *error)
{
    bool is_saved = text->failed ? base_fail_out_of_memory(error)
                                 : write_if_changed(path, text->data, text->length, error);
    base_text_free(text);
    return is_saved;
}

static bool has_file(const tools_linked_app *app, const char *name)
{
    for (uint32_t i = 0; i < app->files.count; i++)
        if (strcmp(app->files.items[i].name, name) == 0) return true;
    return false;
}

/* They would ship, and be loaded, though their C functions are no longer linked. */
static void remove_stale_files(const tools_linked_app *app, const char *directory)
{
    tools_linked_app earlier = {.arena = app->arena};
    if (!tools_link_read_record(&earlier, directory, &(base_error){0})) return;
    for (uint32_t i = 0; i < earlier.files.count; i++)
        if (!has_file(app, earlier.files.items[i].name))
            base_file_remove(TEXT(app, "%s/%s", directory, earlier.files.items[i].name));
}

bool tools_link_write_folder(const tools_linked_app *app, const char *directory, base_error *error)
{
    remove_stale_files(app, directory);
    for (uint32_t i = 0; i < app->files.count; i++) {
        const tools_linked_file *file = &app->files.items[i];
        const char *path = TEXT(app, "%s/%s", directory, file->name);
        if (!base_directory_create(base_scratch_keep(app->arena, base_path_directory(path)), error) ||
            !write_if_changed(path, file->bytes.bytes, file->bytes.size, error))
            return false;
    }
    return write_record(app, directory, error);
}
