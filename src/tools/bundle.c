#include "tools/bundle.h"

#include "app/config.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "base/output.h"
#include "base/program.h"
#include "base/text.h"
#include "tools/report.h"

#include <inttypes.h>
#include <string.h>

enum {
    MANIFEST_FORMAT = 1
};

const char *tools_bundle_path(const tools_bundle *bundle, const char *name)
{
    return base_arena_printf(bundle->arena, "%s/%s", bundle->directory, name);
}

const char *tools_bundle_app_name(const tools_bundle *bundle)
{
    return base_arena_copy_text(bundle->arena, bundle->app,
                                (size_t)(base_path_extension(bundle->app) - bundle->app));
}

bool tools_bundle_has(const tools_bundle *bundle, const char *name)
{
    for (uint32_t i = 0; i < bundle->files.count; i++)
        if (strcmp(bundle->files.items[i].name, name) == 0) return true;
    return false;
}

static bool stays_inside(const tools_bundle *bundle, const char *name)
{
    const char *enclosed = base_arena_printf(bundle->arena, "/%s/", name);
    return !strstr(enclosed, "//") && !strstr(enclosed, "/../");
}

/* ---- The manifest ---- */

static bool take_updates(tools_bundle *bundle, json_object *updates)
{
    json_object *keys = base_json_member(updates, "keys", json_type_array);
    for (size_t i = 0; keys && i < json_object_array_length(keys); i++) {
        const char *key = json_object_get_string(json_object_array_get_idx(keys, i));
        if (!key) return false;
        BASE_PUSH(bundle->arena, bundle->updates.keys, base_arena_copy_string(bundle->arena, key));
    }
    bundle->updates.trial_seconds =
        (uint32_t)json_object_get_int(base_json_member(updates, "trialSeconds", json_type_int));
    return true;
}

static bool take_members(tools_bundle *bundle, json_object *root)
{
    json_object *files = base_json_member(root, "files", json_type_array);
    if (!files || json_object_get_int(base_json_member(root, "format", json_type_int)) != MANIFEST_FORMAT)
        return false;
    bundle->app = base_arena_copy_string(bundle->arena, base_json_string(root, "app"));
    const char *module = base_json_string(root, "module");
    bundle->module = *module ? base_arena_copy_string(bundle->arena, module) : NULL;
    const char *runtime = base_json_string(root, "runtime");
    bundle->runtime_identifier = *runtime ? base_arena_copy_string(bundle->arena, runtime) : NULL;
    for (size_t i = 0; i < json_object_array_length(files); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(files, i));
        if (!name || !stays_inside(bundle, name)) return false;
        BASE_PUSH(bundle->arena, bundle->files,
                  (tools_bundle_file){.name = base_arena_copy_string(bundle->arena, name)});
    }
    return *bundle->app && take_updates(bundle, base_json_member(root, "updates", json_type_object));
}

static bool take_manifest(json_object *root, void *bundle, base_error *error)
{
    return take_members(bundle, root) ||
           base_fail(error, BASE_ERROR_IO, "%s is damaged, or from a later version of Graft",
                     tools_bundle_path(bundle, APP_BUNDLE_MANIFEST));
}

bool tools_bundle_read(tools_bundle *bundle, base_error *error)
{
    const char *path = tools_bundle_path(bundle, APP_BUNDLE_MANIFEST);
    if (!base_path_is_taken(path))
        return base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "%s was not written by 'graft publish'",
                         bundle->directory);
    return base_json_read(path, bundle->arena, take_manifest, bundle, error);
}

/* The manifest counts towards the name of the build. With "contents" in it, so does every file, the launcher
 * and the framework too, though a launch reads only the DLLs. */
static bool print_updates(base_text *text, const tools_bundle *bundle, base_error *error)
{
    if (!bundle->updates.keys.count) return true;
    base_fingerprint contents = {0};
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        base_mapping file;
        if (!base_file_map(bundle->files.items[i].source, &file, error)) return false;
        base_fingerprint_add_bytes(&contents, file.bytes, file.size);
        base_file_unmap(&file);
    }
    base_text_printf(text, ",\n  \"updates\": {\n    \"contents\": \"%016" PRIx64 "%016" PRIx64 "\",\n",
                     contents.high, contents.low);
    if (bundle->updates.trial_seconds)
        base_text_printf(text, "    \"trialSeconds\": %u,\n", bundle->updates.trial_seconds);
    base_text_append(text, "    \"keys\": [");
    for (uint32_t i = 0; i < bundle->updates.keys.count; i++) {
        base_text_append(text, i ? ",\n      " : "\n      ");
        base_text_append_json_string(text, bundle->updates.keys.items[i]);
    }
    base_text_append(text, "\n    ]\n  }");
    return true;
}

static bool write_manifest(const tools_bundle *bundle, const char *path, base_error *error)
{
    base_text text = {0};
    base_text_printf(&text, "{\n  \"format\": %d,\n  \"app\": ", MANIFEST_FORMAT);
    base_text_append_json_string(&text, bundle->app);
    base_text_append(&text, ",\n  \"runtime\": ");
    base_text_append_json_string(&text, bundle->runtime_identifier);
    if (bundle->module) {
        base_text_append(&text, ",\n  \"module\": ");
        base_text_append_json_string(&text, bundle->module);
    }
    base_text_append(&text, ",\n  \"files\": [");
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        base_text_append(&text, i ? ",\n    " : "\n    ");
        base_text_append_json_string(&text, bundle->files.items[i].name);
    }
    base_text_append(&text, "\n  ]");
    bool is_written = print_updates(&text, bundle, error);
    base_text_append(&text, "\n}\n");
    if (is_written)
        is_written = text.failed ? base_fail_out_of_memory(error)
                                 : base_file_write(path, text.data, text.length, error);
    base_text_free(&text);
    return is_written;
}

/* ---- Writing ---- */

static bool check_room(const tools_bundle *bundle, const tools_bundle *earlier, base_error *error)
{
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        const char *name = bundle->files.items[i].name, *path = tools_bundle_path(bundle, name);
        if (!stays_inside(bundle, name))
            return base_fail(error, BASE_ERROR_IO, "%s would be outside the folder", path);
        if (base_path_is_taken(path) && !tools_bundle_has(earlier, name))
            return base_fail(error, BASE_ERROR_IO,
                             "%s is in the way, and was not written by 'graft publish'. Move it, or choose "
                             "another folder.",
                             path);
        /* What the app does not refer to would be removed as stale, and may be the only copy. */
        if (strcmp(name, bundle->app) == 0 && base_paths_are_one_file(bundle->files.items[i].source, path))
            return base_fail(error, BASE_ERROR_IO,
                             "%s cannot be published onto itself. Choose another folder.", path);
    }
    return true;
}

/* Also removes the folders that this leaves empty. */
static void remove_file(const tools_bundle *bundle, const char *name)
{
    char *rest = base_arena_copy_string(bundle->arena, name);
    base_file_remove(tools_bundle_path(bundle, rest));
    for (char *slash; (slash = strrchr(rest, '/'));) {
        *slash = '\0';
        /* With a slash after it, a link to a folder is refused instead of being removed. */
        base_file_remove(base_arena_printf(bundle->arena, "%s/", tools_bundle_path(bundle, rest)));
    }
}

/* What a file is called until all have been written. */
static const char *draft_of(const tools_bundle *bundle, const char *name)
{
    return base_arena_printf(bundle->arena, "%s.graft-draft", name);
}

static bool copy_file(const tools_bundle_file *file, const char *path, base_error *error)
{
    return (file->is_program ? base_program_copy_stripped : base_file_copy)(file->source, path, error);
}

static bool write_drafts(const tools_bundle *bundle, base_error *error)
{
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        const char *path = tools_bundle_path(bundle, draft_of(bundle, bundle->files.items[i].name));
        const char *folder = base_scratch_keep(bundle->arena, base_path_directory(path));
        if (!base_check_interrupt(error) || !base_output_check(folder, error) ||
            !base_directory_create(folder, error) || !copy_file(&bundle->files.items[i], path, error))
            return false;
    }
    return write_manifest(bundle, tools_bundle_path(bundle, draft_of(bundle, APP_BUNDLE_MANIFEST)), error);
}

static bool put_in_place(const tools_bundle *bundle, const char *name, base_error *error)
{
    const char *path = tools_bundle_path(bundle, name);
    return base_file_rename(draft_of(bundle, path), path, error);
}

/* Stale files go, and new ones are listed, before any is in place: an interrupted run can be repeated. */
static bool replace_earlier(const tools_bundle *bundle, const tools_bundle *earlier, base_error *error)
{
    for (uint32_t i = 0; i < earlier->files.count; i++)
        if (!tools_bundle_has(bundle, earlier->files.items[i].name))
            remove_file(bundle, earlier->files.items[i].name);
    if (!put_in_place(bundle, APP_BUNDLE_MANIFEST, error)) return false;
    for (uint32_t i = 0; i < bundle->files.count; i++)
        if (!put_in_place(bundle, bundle->files.items[i].name, error)) return false;
    return true;
}

static bool write_in_turn(const tools_bundle *bundle, base_error *error)
{
    tools_bundle earlier = {.arena = bundle->arena, .directory = bundle->directory};
    bool is_again = base_path_is_taken(tools_bundle_path(bundle, APP_BUNDLE_MANIFEST));
    if ((is_again && !tools_bundle_read(&earlier, error)) || !check_room(bundle, &earlier, error))
        return false;
    if (write_drafts(bundle, error) && replace_earlier(bundle, &earlier, error)) return true;

    for (uint32_t i = 0; i < bundle->files.count; i++)
        remove_file(bundle, draft_of(bundle, bundle->files.items[i].name));
    remove_file(bundle, draft_of(bundle, APP_BUNDLE_MANIFEST));
    return false;
}

bool tools_bundle_write(const tools_bundle *bundle, base_error *error)
{
    bool is_new = !base_path_is_taken(bundle->directory);
    base_output_turn turn = {0};
    if (!base_output_take_turn(bundle->directory, tools_current_listener()->on_wait, &turn, error))
        return false;
    bool is_written = write_in_turn(bundle, error);
    if (!is_written && is_new) base_file_remove(bundle->directory);
    base_output_end_turn(&turn);
    return is_written;
}

/* ---- The launcher ---- */

static bool read_published(base_arena *arena, void *context, base_error *error)
{
    tools_published_app *app = context;
    tools_bundle bundle = {.arena = arena, .directory = app->directory};
    if (!tools_bundle_read(&bundle, error)) return false;

    /* The runtime says nothing of this one, since a host need not have it. */
    const char *framework_module = tools_bundle_path(&bundle, GRAFT_FRAMEWORK_MODULE_FILE);
    if (tools_bundle_has(&bundle, GRAFT_FRAMEWORK_MODULE_FILE) && !base_file_exists(framework_module))
        tools_fail("warning: the framework will be interpreted: %s is missing", framework_module);

    tools_updates_launch(&bundle);
    app->path = base_copy_string(tools_bundle_path(&bundle, bundle.app));
    if (bundle.module) app->module = base_copy_string(tools_bundle_path(&bundle, bundle.module));
    return (app->path && (app->module || !bundle.module)) || base_fail_out_of_memory(error);
}

bool tools_find_published_app(tools_published_app *app)
{
    char *executable = base_executable_path();
    char *directory = executable ? base_path_directory(executable) : NULL;
    char *manifest = directory ? base_path_join(directory, APP_BUNDLE_MANIFEST) : NULL;
    bool is_published = manifest && base_file_exists(manifest);
    base_free(manifest);
    base_free(executable);
    *app = (tools_published_app){.directory = is_published ? directory : NULL};
    if (is_published) return tools_with_scratch(read_published, app);
    base_free(directory);
    return true;
}
