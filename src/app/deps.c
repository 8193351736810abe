#include "app/deps.h"

#include "base/file.h"
#include "base/json.h"
#include "base/target.h"
#include "vm/loader/replacement.h"

#include <string.h>

static const char *const kind_names[APP_ASSET_KIND_COUNT] = {"runtime", "native", "resources"};

typedef struct deps_reader {
    app_deps *deps;
    const char *path;
} deps_reader;

/* Adds a package's files for the closest platform that has any, and says whether one did. */
static bool add_platform_assets(app_deps *deps, json_object *package, app_asset asset)
{
    json_object *files = base_json_member(package, "runtimeTargets", json_type_object);
    uint32_t earlier = deps->assets.count;
    asset.choice = APP_ASSET_FOR_PLATFORM;
    for (const char *const *platform = base_target_current()->platforms; *platform; platform++) {
        BASE_JSON_EACH(file, files) {
            if (strcmp(base_json_string(file.val, "assetType"), kind_names[asset.kind]) != 0 ||
                strcmp(base_json_string(file.val, "rid"), *platform) != 0)
                continue;
            asset.path = base_arena_copy_string(deps->arena, file.key);
            BASE_PUSH(deps->arena, deps->assets, asset);
        }
        if (deps->assets.count > earlier) return true;
    }
    return false;
}

/* A build copies these out of the package's folders: to its own, or a resource to its culture's. */
static void add_portable_assets(app_deps *deps, json_object *package, app_asset asset)
{
    json_object *files = base_json_member(package, kind_names[asset.kind], json_type_object);
    BASE_JSON_EACH(file, files) {
        const char *name = base_path_name(file.key);
        asset.path = asset.kind == APP_ASSET_RESOURCE
                         ? base_arena_printf(deps->arena, "%s/%s", base_json_string(file.val, "locale"), name)
                         : base_arena_copy_string(deps->arena, name);
        BASE_PUSH(deps->arena, deps->assets, asset);
    }
}

static bool add_packages(json_object *root, void *context, base_error *error)
{
    const deps_reader *reader = context;
    app_deps *deps = reader->deps;
    json_object *described = base_json_member(root, "runtimeTarget", json_type_object);
    const char *target =
        described ? base_json_string(described, "name") : base_json_string(root, "runtimeTarget");
    json_object *targets = base_json_member(root, "targets", json_type_object);
    json_object *packages = base_json_member(targets, target, json_type_object);
    if (!packages && targets && json_object_object_length(targets))
        return base_fail(error, BASE_ERROR_INVALID_OPERATION,
                         "%s: its runtimeTarget names none of its targets", reader->path);

    BASE_JSON_EACH(package, packages) {
        app_asset asset = {.package = base_arena_copy_string(deps->arena, package.key)};
        for (asset.kind = 0; asset.kind < APP_ASSET_KIND_COUNT; asset.kind++) {
            asset.choice =
                add_platform_assets(deps, package.val, asset) ? APP_ASSET_REPLACED : APP_ASSET_PORTABLE;
            add_portable_assets(deps, package.val, asset);
        }
    }
    return true;
}

const char *app_deps_path(base_arena *arena, const char *assembly_path)
{
    int stem = (int)(base_path_extension(assembly_path) - assembly_path);
    return base_arena_printf(arena, "%.*s.deps.json", stem, assembly_path);
}

bool app_deps_read(app_deps *deps, const char *path, base_error *error)
{
    return base_json_read(vm_replacement_for(path), deps->arena, add_packages, &(deps_reader){deps, path},
                          error);
}
