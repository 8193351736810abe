#include "bundle.h"

#include "app/config.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "base/output.h"
#include "base/text.h"
#include "cli.h"

#include <stdlib.h>
#include <string.h>

enum {
    MANIFEST_FORMAT = 1
};

const char *cli_bundle_path(const cli_bundle *bundle, const char *name)
{
    return base_arena_printf(bundle->arena, "%s/%s", bundle->directory, name);
}

bool cli_bundle_has(const cli_bundle *bundle, const char *name)
{
    for (uint32_t i = 0; i < bundle->files.count; i++)
        if (strcmp(bundle->files.items[i].name, name) == 0) return true;
    return false;
}

static bool stays_inside(const cli_bundle *bundle, const char *name)
{
    const char *enclosed = base_arena_printf(bundle->arena, "/%s/", name);
    return !strstr(enclosed, "//") && !strstr(enclosed, "/../");
}

/* ---- The manifest ---- */

static bool take_members(cli_bundle *bundle, json_object *root)
{
    json_object *files = base_json_member(root, "files", json_type_array);
    if (!files || json_object_get_int(base_json_member(root, "format", json_type_int)) != MANIFEST_FORMAT)
        return false;
    bundle->app = base_arena_copy_string(bundle->arena, base_json_string(root, "app"));
    const char *module = base_json_string(root, "module");
    bundle->module = *module ? base_arena_copy_string(bundle->arena, module) : NULL;
    for (size_t i = 0; i < json_object_array_length(files); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(files, i));
        if (!name || !stays_inside(bundle, name)) return false;
        BASE_PUSH(bundle->arena, bundle->files,
                  (cli_bundle_file){.name = base_arena_copy_string(bundle->arena, name)});
    }
    return *bundle->app;
}

static bool take_manifest(json_object *root, void *bundle, base_error *error)
{
    return take_members(bundle, root) ||
           base_fail(error, BASE_ERROR_IO, "%s is damaged, or from a later version of Graft",
                     cli_bundle_path(bundle, APP_BUNDLE_MANIFEST));
}

bool cli_bundle_read(cli_bundle *bundle, base_error *error)
{
    const char *path = cli_bundle_path(bundle, APP_BUNDLE_MANIFEST);
    if (!base_path_is_taken(path))
        return base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "%s was not written by 'graft publish'",
                         bundle->directory);
    return base_json_read(path, BASE_JSON_IGNORE_REST, bundle->arena, take_manifest, bundle, error);
}

static bool write_manifest(const cli_bundle *bundle, const char *path, base_error *error)
{
    base_text text = {0};
    base_text_printf(&text, "{\n  \"format\": %d,\n  \"app\": ", MANIFEST_FORMAT);
    base_text_append_json_string(&text, bundle->app);
    if (bundle->module) {
        base_text_append(&text, ",\n  \"module\": ");
        base_text_append_json_string(&text, bundle->module);
    }
    base_text_append(&text, ",\n  \"files\": [");
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        base_text_append(&text, i ? ",\n    " : "\n    ");
        base_text_append_json_string(&text, bundle->files.items[i].name);
    }
    base_text_append(&text, "\n  ]\n}\n");
    bool is_written =
        text.failed ? base_fail_out_of_memory(error) : base_file_write(path, text.data, text.length, error);
    base_text_free(&text);
    return is_written;
}

/* ---- Writing ---- */

static bool check_room(const cli_bundle *bundle, const cli_bundle *earlier, base_error *error)
{
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        const char *name = bundle->files.items[i].name, *path = cli_bundle_path(bundle, name);
        if (!stays_inside(bundle, name))
            return base_fail(error, BASE_ERROR_IO, "%s would be outside the folder", path);
        if (base_path_is_taken(path) && !cli_bundle_has(earlier, name))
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
static void remove_file(const cli_bundle *bundle, const char *name)
{
    char *rest = base_arena_copy_string(bundle->arena, name);
    base_file_remove(cli_bundle_path(bundle, rest));
    for (char *slash; (slash = strrchr(rest, '/'));) {
        *slash = '\0';
        /* With a slash after it, a link to a folder is refused instead of being removed. */
        base_file_remove(base_arena_printf(bundle->arena, "%s/", cli_bundle_path(bundle, rest)));
    }
}

/* What a file is called until all have been written. */
static const char *draft_of(const cli_bundle *bundle, const char *name)
{
    return base_arena_printf(bundle->arena, "%s.graft-draft", name);
}

static bool write_drafts(const cli_bundle *bundle, base_error *error)
{
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        const char *path = cli_bundle_path(bundle, draft_of(bundle, bundle->files.items[i].name));
        const char *folder = base_scratch_keep(bundle->arena, base_path_directory(path));
        if (!base_check_interrupt(error) || !base_output_check(folder, error) ||
            !base_directory_create(folder, error) ||
            !base_file_copy(bundle->files.items[i].source, path, error))
            return false;
    }
    return write_manifest(bundle, cli_bundle_path(bundle, draft_of(bundle, APP_BUNDLE_MANIFEST)), error);
}

static bool put_in_place(const cli_bundle *bundle, const char *name, base_error *error)
{
    const char *path = cli_bundle_path(bundle, name);
    return base_file_rename(draft_of(bundle, path), path, error);
}

/* Stale files go, and new ones are listed, before any is in place: an interrupted run can be repeated. */
static bool replace_earlier(const cli_bundle *bundle, const cli_bundle *earlier, base_error *error)
{
    for (uint32_t i = 0; i < earlier->files.count; i++)
        if (!cli_bundle_has(bundle, earlier->files.items[i].name))
            remove_file(bundle, earlier->files.items[i].name);
    if (!put_in_place(bundle, APP_BUNDLE_MANIFEST, error)) return false;
    for (uint32_t i = 0; i < bundle->files.count; i++)
        if (!put_in_place(bundle, bundle->files.items[i].name, error)) return false;
    return true;
}

static bool write_in_turn(const cli_bundle *bundle, base_error *error)
{
    cli_bundle earlier = {.arena = bundle->arena, .directory = bundle->directory};
    bool is_again = base_path_is_taken(cli_bundle_path(bundle, APP_BUNDLE_MANIFEST));
    if ((is_again && !cli_bundle_read(&earlier, error)) || !check_room(bundle, &earlier, error)) return false;
    if (write_drafts(bundle, error) && replace_earlier(bundle, &earlier, error)) return true;

    for (uint32_t i = 0; i < bundle->files.count; i++)
        remove_file(bundle, draft_of(bundle, bundle->files.items[i].name));
    remove_file(bundle, draft_of(bundle, APP_BUNDLE_MANIFEST));
    return false;
}

bool cli_bundle_write(const cli_bundle *bundle, base_error *error)
{
    bool is_new = !base_path_is_taken(bundle->directory);
    base_output_turn turn = {0};
    if (!base_output_take_turn(bundle->directory, cli_show_waiting, &turn, error)) return false;
    bool is_written = write_in_turn(bundle, error);
    if (!is_written && is_new) base_file_remove(bundle->directory);
    base_output_end_turn(&turn);
    return is_written;
}

/* ---- The launcher ---- */

typedef struct launch {
    const char *directory;
    int count;
    char **words;
} launch;

static int run_app(base_arena *arena, void *context)
{
    const launch *self = context;
    cli_bundle bundle = {.arena = arena, .directory = self->directory};
    base_error error;
    if (!cli_bundle_read(&bundle, &error)) return cli_fail("%s", error.message);

    /* The runtime says nothing of this one, since a host need not have it. */
    const char *framework_module = cli_bundle_path(&bundle, GRAFT_FRAMEWORK_MODULE_FILE);
    if (cli_bundle_has(&bundle, GRAFT_FRAMEWORK_MODULE_FILE) && !base_file_exists(framework_module))
        cli_fail("warning: the framework will be interpreted: %s is missing", framework_module);

    BASE_VECTOR(char *) words = {0};
    BASE_PUSH(arena, words, base_arena_printf(arena, "--framework=%s", bundle.directory));
    if (bundle.module)
        BASE_PUSH(arena, words,
                  base_arena_printf(arena, "--aot=%s", cli_bundle_path(&bundle, bundle.module)));
    BASE_PUSH(arena, words, (char *)cli_bundle_path(&bundle, bundle.app));
    for (int i = 0; i < self->count; i++)
        BASE_PUSH(arena, words, self->words[i]);
    return cli_run_command.run((int)words.count, words.items);
}

void cli_bundle_launch_if_any(int count, char **words)
{
    char *executable = base_executable_path();
    char *directory = executable ? base_path_directory(executable) : NULL;
    char *manifest = directory ? base_path_join(directory, APP_BUNDLE_MANIFEST) : NULL;
    if (manifest && base_file_exists(manifest))
        exit(cli_with_arena(run_app, &(launch){directory, count, words}));
    base_free(manifest);
    base_free(directory);
    base_free(executable);
}
