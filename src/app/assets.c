#include "app/assets.h"

#include "base/file.h"
#include "base/target.h"
#include "app/json.h"

#include <string.h>

static const char *const section_names[CORELIB_ASSET_KIND_COUNT] = {"runtime", "native", "resources"};

/* One folder's part of the work. */
typedef struct component {
    corelib_assets *assets;
    base_arena *arena;
    const char *directory;
} component;

static void add_path(component *self, corelib_asset_kind kind, const char *path)
{
    for (uint32_t i = 0; i < self->assets->paths[kind].count; i++)
        if (strcmp(self->assets->paths[kind].items[i], path) == 0) return;
    BASE_PUSH(self->arena, self->assets->paths[kind], path);
}

/* A file that is not there is left out. */
static void add_asset(component *self, corelib_asset_kind kind, const char *relative_path)
{
    char *path = base_arena_printf(self->arena, "%s/%s", self->directory, relative_path);
    if (!base_file_exists(path)) return;
    if (kind == CORELIB_ASSET_NATIVE) *strrchr(path, '/') = '\0';
    add_path(self, kind, kind == CORELIB_ASSET_RESOURCE ? self->directory : path);
}

static const char *string_in(const corelib_json *object, const char *name)
{
    return corelib_json_member(object, name)->string;
}

/* Adds a package's files for the closest platform that has any, and says whether one did. */
static bool add_platform_assets(component *self, corelib_asset_kind kind, const corelib_json *package)
{
    const char *const *platforms = base_target_host()->platforms;
    const corelib_json *assets = corelib_json_member(package, "runtimeTargets")->members;
    bool found = false;
    for (size_t i = 0; platforms[i] && !found; i++) {
        for (const corelib_json *asset = assets; asset; asset = asset->next) {
            if (strcmp(string_in(asset, "assetType"), section_names[kind]) != 0 ||
                strcmp(string_in(asset, "rid"), platforms[i]) != 0)
                continue;
            add_asset(self, kind, asset->name);
            found = true;
        }
    }
    return found;
}

/* A build copies these out of the package's folders: to its own, or a resource to its culture's. */
static void add_portable_assets(component *self, corelib_asset_kind kind, const corelib_json *package)
{
    const corelib_json *assets = corelib_json_member(package, section_names[kind])->members;
    for (const corelib_json *asset = assets; asset; asset = asset->next) {
        const char *name = base_path_name(asset->name);
        if (kind == CORELIB_ASSET_RESOURCE)
            name = base_arena_printf(self->arena, "%s/%s", string_in(asset, "locale"), name);
        add_asset(self, kind, name);
    }
}

static bool add_packages(component *self, const char *path, base_error *error)
{
    self->assets->manifest = base_file_read(path, NULL, error);
    if (!self->assets->manifest) return false;
    const corelib_json *root = corelib_json_parse(self->assets->manifest, self->arena);
    if (!root) return base_fail(error, BASE_ERROR_INVALID_OPERATION, "%s is not valid JSON", path);
    const corelib_json *target = corelib_json_member(root, "runtimeTarget");
    const char *name = target->members ? string_in(target, "name") : target->string;
    const corelib_json *targets = corelib_json_member(root, "targets"),
                       *chosen = corelib_json_member(targets, name);
    if (targets->members && !chosen->name)
        return base_fail(error, BASE_ERROR_INVALID_OPERATION,
                         "the runtimeTarget of %s names none of its targets", path);
    for (const corelib_json *package = chosen->members; package; package = package->next)
        for (corelib_asset_kind kind = 0; kind < CORELIB_ASSET_KIND_COUNT; kind++)
            if (!add_platform_assets(self, kind, package)) add_portable_assets(self, kind, package);
    return true;
}

static bool add_if_assembly(const char *name, void *context)
{
    component *self = context;
    const char *extension = base_path_extension(name);
    if (strcmp(extension, ".dll") == 0 || strcmp(extension, ".exe") == 0)
        add_path(self, CORELIB_ASSET_ASSEMBLY,
                 base_arena_printf(self->arena, "%s/%s", self->directory, name));
    return true;
}

bool corelib_assets_add_folder(corelib_assets *assets, const char *directory, base_error *error)
{
    /* Paths are made by adding a slash, so the root is the empty string. */
    component self = {assets, assets->arena, strcmp(directory, "/") == 0 ? "" : directory};
    add_path(&self, CORELIB_ASSET_NATIVE, self.directory);
    add_path(&self, CORELIB_ASSET_RESOURCE, self.directory);
    return base_directory_list(*directory ? directory : "/", add_if_assembly, &self, error);
}

const char *corelib_assets_manifest(const corelib_assets *assets, const char *assembly_path)
{
    int stem = (int)(base_path_extension(assembly_path) - assembly_path);
    return base_arena_printf(assets->arena, "%.*s.deps.json", stem, assembly_path);
}

bool corelib_assets_add_component(corelib_assets *assets, const char *assembly_path, base_error *error)
{
    size_t length = (size_t)(base_path_name(assembly_path) - assembly_path) - 1;
    component self = {assets, assets->arena, base_arena_copy_text(assets->arena, assembly_path, length)};
    const char *manifest = corelib_assets_manifest(assets, assembly_path);
    return base_file_exists(manifest) ? add_packages(&self, manifest, error)
                                      : corelib_assets_add_folder(assets, self.directory, error);
}

const char *corelib_assets_join(const corelib_assets *assets, corelib_asset_kind kind, const char *ending)
{
    size_t size = 1;
    for (uint32_t i = 0; i < assets->paths[kind].count; i++)
        size += strlen(assets->paths[kind].items[i]) + strlen(ending);
    char *list = base_arena_alloc(assets->arena, size), *end = list;
    for (uint32_t i = 0; i < assets->paths[kind].count; i++)
        end = stpcpy(stpcpy(end, assets->paths[kind].items[i]), ending);
    return list;
}
