/* An app's folder, as `dotnet build` or `dotnet publish` leaves it: APP.runtimeconfig.json has the settings
 * and frameworks, and APP.deps.json says which files under runtimes/ are for which platform. Both are
 * optional. */
#include "cli.h"
#include "frameworks.h"
#include "json.h"

#include "base/file.h"
#include "base/system.h"
#include "base/target.h"
#include "base/vector.h"

#include <string.h>

#define HOOKS_PROPERTY "STARTUP_HOOKS"

typedef struct app_folder {
    graft_options options;
    bool loads;
    base_arena *arena;
    const char *path;
    const char *directory;
    const char *config_path;
    const char *dependencies_path;
    json_object *config;
    json_object *dependencies;
    graft_runtime *runtime;
    graft_assembly *assembly;
} app_folder;

static const char *companion_path(app_folder *app, const char *extension)
{
    int stem = (int)(strlen(app->path) - strlen(base_path_extension(app->path)));
    return base_arena_printf(app->arena, "%.*s%s", stem, app->path, extension);
}

static bool read_optional(const char *path, json_object **root)
{
    base_error error;
    return !base_file_exists(path) || (*root = cli_json_read(path, &error)) || !cli_fail("%s", error.message);
}

static bool add_path(app_folder *app, graft_path_kind kind, const char *path)
{
    graft_error error;
    return graft_runtime_add_path(app->runtime, kind, path, &error) == GRAFT_OK ||
           !cli_fail("%s", error.message);
}

/* ---- runtimeconfig.json ---- */

static json_object *runtime_options(const app_folder *app)
{
    return cli_json_member(app->config, "runtimeOptions", json_type_object);
}

static void collect_properties(app_folder *app, graft_options *options)
{
    BASE_VECTOR(graft_property) properties = {0};
    json_object *settings = cli_json_member(runtime_options(app), "configProperties", json_type_object);
    CLI_JSON_EACH(setting, settings) {
        const char *value = setting.val ? json_object_get_string(setting.val) : "null";
        BASE_PUSH(app->arena, properties, (graft_property){setting.key, value});
    }
    /* The environment's hooks run before the app's own. */
    const char *hooks = base_environment_get("DOTNET_STARTUP_HOOKS"),
               *own = cli_json_string(settings, HOOKS_PROPERTY);
    if (hooks && *hooks)
        BASE_PUSH(app->arena, properties,
                  (graft_property){HOOKS_PROPERTY,
                                   base_arena_printf(app->arena, "%s%s%s", hooks, *own ? ":" : "", own)});
    for (size_t i = 0; i < options->property_count; i++)
        BASE_PUSH(app->arena, properties, options->properties[i]);
    options->properties = properties.items;
    options->property_count = properties.count;
}

static bool create_runtime(app_folder *app)
{
    cli_frameworks frameworks = {
        .arena = app->arena, .config_path = app->config_path, .options = runtime_options(app)};
    if (!cli_frameworks_choose(&frameworks, app->options.framework_directory, app->directory)) return false;
    app->options.framework_directory = frameworks.core;
    collect_properties(app, &app->options);

    graft_error error;
    if (!(app->runtime = graft_runtime_create(&app->options, &error))) return !cli_fail("%s", error.message);
    for (uint32_t i = 0; i < frameworks.further.count; i++)
        if (!add_path(app, GRAFT_PATH_FRAMEWORK_DIRECTORY, frameworks.further.items[i])) return false;
    return true;
}

/* ---- deps.json ---- */

/* Adds those of a package's files of one type that are for this platform, and counts them. */
static bool add_assets_for(app_folder *app, json_object *assets, const char *type, const char *platform,
                           unsigned *count)
{
    CLI_JSON_EACH(asset, assets) {
        if (strcmp(cli_json_string(asset.val, "assetType"), type) != 0 ||
            strcmp(cli_json_string(asset.val, "rid"), platform) != 0)
            continue;
        ++*count;
        const char *path = cli_keep(app->arena, base_path_join(app->directory, asset.key));
        bool added =
            strcmp(type, "native") == 0
                ? add_path(app, GRAFT_PATH_NATIVE_DIRECTORY, cli_keep(app->arena, base_path_directory(path)))
                : !base_file_exists(path) || add_path(app, GRAFT_PATH_ASSEMBLY_FILE, path);
        if (!added) return false;
    }
    return true;
}

static bool add_best_assets(app_folder *app, json_object *assets, const char *type)
{
    unsigned count = 0;
    const char *const *platforms = base_target_host()->platforms;
    for (size_t i = 0; platforms[i] && !count; i++)
        if (!add_assets_for(app, assets, type, platforms[i], &count)) return false;
    return true;
}

json_object *cli_app_packages(json_object *dependencies)
{
    json_object *described = cli_json_member(dependencies, "runtimeTarget", json_type_object);
    const char *target =
        described ? cli_json_string(described, "name") : cli_json_string(dependencies, "runtimeTarget");
    return cli_json_member(cli_json_member(dependencies, "targets", json_type_object), target,
                           json_type_object);
}

static bool add_dependencies(app_folder *app)
{
    json_object *packages = cli_app_packages(app->dependencies);
    json_object *targets = cli_json_member(app->dependencies, "targets", json_type_object);
    if (!packages && targets && json_object_object_length(targets))
        return !cli_fail("%s: its runtimeTarget names none of its targets", app->dependencies_path);
    CLI_JSON_EACH(package, packages) {
        json_object *assets = cli_json_member(package.val, "runtimeTargets", json_type_object);
        if (!add_best_assets(app, assets, "runtime") || !add_best_assets(app, assets, "native")) return false;
    }
    return true;
}

/* With no deps.json, native libraries are still found where NuGet would have put them. */
static bool add_native_folders(app_folder *app)
{
    if (!base_directory_exists(base_arena_printf(app->arena, "%s/runtimes", app->directory))) return true;
    const char *const *platforms = base_target_host()->platforms;
    for (size_t i = 0; platforms[i]; i++)
        if (!add_path(app, GRAFT_PATH_NATIVE_DIRECTORY,
                      base_arena_printf(app->arena, "%s/runtimes/%s/native", app->directory, platforms[i])))
            return false;
    return true;
}

/* ---- Opening ---- */

static int open_folder(base_arena *arena, void *context)
{
    app_folder *app = context;
    app->arena = arena;
    /* Through a symbolic link, an app's folder is that of the file itself. */
    char *resolved = base_path_resolve(app->path);
    if (resolved) app->path = cli_keep(arena, resolved);
    app->directory = app->options.base_directory = cli_keep(arena, base_path_directory(app->path));
    app->config_path = companion_path(app, ".runtimeconfig.json");
    app->dependencies_path = companion_path(app, ".deps.json");
    if (!read_optional(app->config_path, &app->config) ||
        !read_optional(app->dependencies_path, &app->dependencies))
        return CLI_FAILURE;
    if (!create_runtime(app) || !(app->dependencies ? add_dependencies(app) : add_native_folders(app)))
        return CLI_FAILURE;
    graft_error error;
    if (app->loads && !(app->assembly = graft_assembly_load_file(app->runtime, app->path, &error)))
        return cli_fail("%s", error.message);
    return CLI_SUCCESS;
}

static bool open_app(cli_app *app, app_folder folder)
{
    base_process_adopt_dotnet_settings();
    int status = cli_with_arena(open_folder, &folder);
    *app = (cli_app){folder.runtime, folder.assembly};
    json_object_put(folder.config);
    json_object_put(folder.dependencies);
    return status == CLI_SUCCESS;
}

bool cli_app_open(cli_app *app, const char *path, graft_options options)
{
    return open_app(app, (app_folder){.path = path, .options = options, .loads = true});
}

bool cli_app_prepare(cli_app *app, const char *path, graft_options options)
{
    return open_app(app, (app_folder){.path = path, .options = options});
}

graft_assembly *cli_app_load_further(const cli_app *app, const char *path)
{
    graft_error error;
    char *directory = base_path_directory(path);
    bool is_added = !graft_runtime_add_path(app->runtime, GRAFT_PATH_ASSEMBLY_DIRECTORY, directory, &error);
    graft_assembly *assembly = is_added ? graft_assembly_load_file(app->runtime, path, &error) : NULL;
    base_free(directory);
    if (!assembly) cli_fail("%s", error.message);
    return assembly;
}
