/* An app's folder, as `dotnet build` or `dotnet publish` leaves it: APP.runtimeconfig.json has the settings
 * and frameworks, and APP.deps.json says which files under runtimes/ are for which platform. Both are
 * optional. */
#include "cli.h"
#include "json.h"

#include "base/file.h"
#include "base/system.h"
#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

#define CORE_FRAMEWORK "Microsoft.NETCore.App"

enum {
    FRAMEWORK_MAJOR_VERSION = 10
};

/* The runtime identifiers whose files will do here, the best first. */
static const char *const platforms[] = {"linux-" BASE_ARCHITECTURE, "linux", "unix-" BASE_ARCHITECTURE,
                                        "unix", "any"};

typedef struct app_folder {
    base_arena arena;
    const char *path;
    const char *directory;
    const char *config_path;
    const char *dependencies_path;
    json_object *config;
    json_object *dependencies;
    graft_runtime *runtime;
} app_folder;

/* Moves a path from the heap to the arena. */
static const char *keep(app_folder *app, char *path)
{
    if (!path) longjmp(*app->arena.on_failure, 1);
    const char *kept = base_arena_copy_string(&app->arena, path);
    base_free(path);
    return kept;
}

static const char *companion_path(app_folder *app, const char *extension)
{
    int stem = (int)(strlen(app->path) - strlen(base_path_extension(app->path)));
    return base_arena_printf(&app->arena, "%.*s%s", stem, app->path, extension);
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

static json_object *runtime_option(const app_folder *app, const char *name, json_type type)
{
    return cli_json_member(cli_json_member(app->config, "runtimeOptions", json_type_object), name, type);
}

static void collect_properties(app_folder *app, graft_options *options)
{
    BASE_VECTOR(graft_property) properties = {0};
    if (app->dependencies)
        BASE_PUSH(&app->arena, properties,
                  (graft_property){"APP_CONTEXT_DEPS_FILES", app->dependencies_path});
    json_object *settings = runtime_option(app, "configProperties", json_type_object);
    CLI_JSON_EACH(setting, settings) {
        const char *value = setting.val ? json_object_get_string(setting.val) : "null";
        BASE_PUSH(&app->arena, properties, (graft_property){setting.key, value});
    }
    for (size_t i = 0; i < options->property_count; i++)
        BASE_PUSH(&app->arena, properties, options->properties[i]);
    options->properties = properties.items;
    options->property_count = properties.count;
}

/* An app for an earlier .NET rolls forward. A further framework, as ASP.NET Core is, stands beside .NET's own
 * and has its version. */
static bool add_framework(app_folder *app, json_object *reference)
{
    const char *name = cli_json_string(reference, "name");
    const char *version = cli_json_string(reference, "version");
    if (strtol(version, NULL, 10) > FRAMEWORK_MAJOR_VERSION)
        return !cli_fail("%s asks for %s %s, but Graft runs .NET %d. Build the app for net%d.0.",
                         app->config_path, name, version, FRAMEWORK_MAJOR_VERSION, FRAMEWORK_MAJOR_VERSION);
    if (!*name || strcmp(name, CORE_FRAMEWORK) == 0) return true;

    const char *core = graft_runtime_framework_directory(app->runtime);
    const char *directory =
        base_arena_printf(&app->arena, "%s/../../%s/%s", core, name, base_path_name(core));
    if (base_directory_exists(directory)) return add_path(app, GRAFT_PATH_ASSEMBLY_DIRECTORY, directory);
    return !cli_fail("%s needs the framework %s. Install its version %s.", app->config_path, name,
                     base_path_name(core));
}

static bool add_frameworks(app_folder *app)
{
    json_object *list = runtime_option(app, "frameworks", json_type_array);
    for (size_t i = 0; list && i < json_object_array_length(list); i++)
        if (!add_framework(app, json_object_array_get_idx(list, i))) return false;
    return add_framework(app, runtime_option(app, "framework", json_type_object));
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
        const char *path = keep(app, base_path_join(app->directory, asset.key));
        bool added = strcmp(type, "native") == 0
                         ? add_path(app, GRAFT_PATH_NATIVE_DIRECTORY, keep(app, base_path_directory(path)))
                         : !base_file_exists(path) || add_path(app, GRAFT_PATH_ASSEMBLY_FILE, path);
        if (!added) return false;
    }
    return true;
}

static bool add_best_assets(app_folder *app, json_object *assets, const char *type)
{
    unsigned count = 0;
    for (size_t i = 0; i < BASE_COUNT(platforms) && !count; i++)
        if (!add_assets_for(app, assets, type, platforms[i], &count)) return false;
    return true;
}

static bool add_dependencies(app_folder *app)
{
    const char *target =
        cli_json_string(cli_json_member(app->dependencies, "runtimeTarget", json_type_object), "name");
    json_object *packages = cli_json_member(cli_json_member(app->dependencies, "targets", json_type_object),
                                            target, json_type_object);
    CLI_JSON_EACH(package, packages) {
        json_object *assets = cli_json_member(package.val, "runtimeTargets", json_type_object);
        if (!add_best_assets(app, assets, "runtime") || !add_best_assets(app, assets, "native")) return false;
    }
    return true;
}

/* With no deps.json, native libraries are still found where NuGet would have put them. */
static bool add_native_folders(app_folder *app)
{
    if (!base_directory_exists(base_arena_printf(&app->arena, "%s/runtimes", app->directory))) return true;
    for (size_t i = 0; i < BASE_COUNT(platforms); i++)
        if (!add_path(app, GRAFT_PATH_NATIVE_DIRECTORY,
                      base_arena_printf(&app->arena, "%s/runtimes/%s/native", app->directory, platforms[i])))
            return false;
    return true;
}

/* ---- Opening ---- */

static graft_assembly *open_folder(app_folder *app, const char *path, graft_options options)
{
    jmp_buf out_of_memory;
    app->arena.on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) {
        cli_fail("out of memory");
        return NULL;
    }
    /* Through a symbolic link, an app's folder is that of the file itself. */
    char *resolved = base_path_resolve(path);
    app->path = resolved ? keep(app, resolved) : path;
    app->directory = options.base_directory = keep(app, base_path_directory(app->path));
    app->config_path = companion_path(app, ".runtimeconfig.json");
    app->dependencies_path = companion_path(app, ".deps.json");
    if (!read_optional(app->config_path, &app->config) ||
        !read_optional(app->dependencies_path, &app->dependencies))
        return NULL;
    collect_properties(app, &options);

    graft_error error;
    app->runtime = graft_runtime_create(&options, &error);
    if (app->runtime) {
        if (!add_frameworks(app) || !(app->dependencies ? add_dependencies(app) : add_native_folders(app)))
            return NULL;
    }
    graft_assembly *assembly =
        app->runtime ? graft_assembly_load_file(app->runtime, app->path, &error) : NULL;
    if (!assembly) cli_fail("%s", error.message);
    return assembly;
}

bool cli_app_open(cli_app *app, const char *path, graft_options options)
{
    base_process_adopt_dotnet_settings();
    app_folder folder = {0};
    app->assembly = open_folder(&folder, path, options);
    app->runtime = folder.runtime;
    json_object_put(folder.config);
    json_object_put(folder.dependencies);
    base_arena_free(&folder.arena);
    return app->assembly != NULL;
}
