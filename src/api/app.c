#include "api/app.h"

#include "api/api.h"
#include "app/config.h"
#include "app/deps.h"
#include "base/file.h"
#include "base/scratch.h"
#include "base/target.h"
#include "vm/loader/replacement.h"

typedef struct app_folder {
    const char *path;
    graft_options options;
    graft_assembly **assembly;
    graft_error *error; /* Where the API's own functions say why they failed. */
    base_arena *arena;
    const char *directory;
    graft_runtime *runtime;
} app_folder;

static bool add_path(const app_folder *app, graft_path_kind kind, const char *path)
{
    return graft_runtime_add_path(app->runtime, kind, path, app->error) == GRAFT_OK;
}

static bool create_runtime(app_folder *app, const app_config *config)
{
    BASE_VECTOR(graft_property) properties = {0};
    for (uint32_t i = 0; i < config->properties.count; i++) {
        app_property property = config->properties.items[i];
        BASE_PUSH(app->arena, properties, (graft_property){property.name, property.value});
    }
    graft_options options = app->options;
    for (size_t i = 0; i < options.property_count; i++)
        BASE_PUSH(app->arena, properties, options.properties[i]);
    options.properties = properties.items;
    options.property_count = properties.count;
    options.base_directory = app->directory;
    options.framework_directory = config->core_framework;

    if (!(app->runtime = graft_runtime_create(&options, app->error))) return false;
    for (uint32_t i = 0; i < config->further_frameworks.count; i++)
        if (!add_path(app, GRAFT_PATH_FRAMEWORK_DIRECTORY, config->further_frameworks.items[i])) return false;
    return true;
}

static bool add_asset(const app_folder *app, const app_asset *asset)
{
    const char *path = base_scratch_keep(app->arena, base_path_join(app->directory, asset->path));
    if (asset->kind == APP_ASSET_NATIVE)
        return add_path(app, GRAFT_PATH_NATIVE_DIRECTORY,
                        base_scratch_keep(app->arena, base_path_directory(path)));
    return asset->kind != APP_ASSET_ASSEMBLY || !base_file_exists(vm_replacement_for(path)) ||
           add_path(app, GRAFT_PATH_ASSEMBLY_FILE, path);
}

/* The portable ones are in the app's own folder, which is searched anyway. */
static bool add_platform_assets(const app_folder *app, const app_deps *deps)
{
    for (uint32_t i = 0; i < deps->assets.count; i++)
        if (deps->assets.items[i].choice == APP_ASSET_FOR_PLATFORM && !add_asset(app, &deps->assets.items[i]))
            return false;
    return true;
}

/* With no deps.json, native libraries are still found where NuGet would have put them. */
static bool add_native_folders(const app_folder *app)
{
    if (!base_directory_exists(base_arena_printf(app->arena, "%s/runtimes", app->directory))) return true;
    for (const char *const *platform = base_target_current()->platforms; *platform; platform++) {
        const char *folder =
            base_arena_printf(app->arena, "%s/runtimes/%s/native", app->directory, *platform);
        if (!add_path(app, GRAFT_PATH_NATIVE_DIRECTORY, folder)) return false;
    }
    return true;
}

static bool open_folder(base_arena *arena, void *context, base_error *error)
{
    app_folder *app = context;
    app->arena = arena;
    /* Through a symbolic link, an app's folder is that of the file itself. */
    char *resolved = base_path_resolve(app->path);
    const char *path = resolved ? base_scratch_keep(arena, resolved) : app->path;
    app->directory = base_scratch_keep(arena, base_path_directory(path));

    app_config config = {.arena = arena};
    if (!app_config_read(&config, app_config_path(arena, path), app->options.framework_directory, error) ||
        !create_runtime(app, &config))
        return false;

    /* Not before: this is where a launcher waits for the check of an installed update. */
    app_deps deps = {.arena = arena};
    const char *deps_path = app_deps_path(arena, path);
    if (base_file_exists(vm_replacement_for(deps_path))
            ? !app_deps_read(&deps, deps_path, error) || !add_platform_assets(app, &deps)
            : !add_native_folders(app))
        return false;
    if (!app->assembly) return true;
    *app->assembly = graft_assembly_load_file(app->runtime, path, app->error);
    return *app->assembly != NULL;
}

graft_runtime *api_app_start(const char *path, const graft_options *options, graft_assembly **assembly,
                             graft_error *error)
{
    app_folder app = {.path = path, .options = *options, .assembly = assembly, .error = error};
    base_error cause = {0};
    if (base_with_scratch(open_folder, &app, &cause)) return app.runtime;
    if (cause.kind) api_fail_with(error, &cause);
    return NULL;
}
