#include "app/layout.h"

#include "base/file.h"
#include "base/target.h"
#include "base/text.h"
#include "vm/loader/framework.h"

#include <string.h>
#include <strings.h>

static app_assets assets_of_app(const app_layout *layout)
{
    app_assets assets = {.arena = layout->arena};
    if (layout->directory && !app_assets_add(&assets, layout->directory, layout->deps_path, NULL))
        app_assets_add_folder(&assets, layout->directory, NULL);
    return assets;
}

static bool is_newer_file(const char *path, const char *other_path)
{
    meta_image *image = meta_open_file(path, NULL), *other = meta_open_file(other_path, NULL);
    bool is_newer = image && other && vm_image_is_newer(image, other);
    meta_close(image);
    meta_close(other);
    return is_newer;
}

/* As in a self-contained app's folder. */
static bool is_apps_among_framework(const app_layout *layout, const char *path)
{
    const char *rest = base_after_prefix(path, BASE_LAST(layout->frameworks)), *file = base_path_name(path);
    if (!rest || *rest != '/') return false;
    const char *name = base_arena_copy_text(layout->arena, file, (size_t)(base_path_extension(file) - file));
    return rest + 1 != file || !vm_name_is_framework(name);
}

/* Where the system's libraries and programs have the suffixes of assemblies, only their contents tell. */
static bool is_native(const char *path)
{
    if (base_target_host()->system != BASE_SYSTEM_WINDOWS || vm_path_names_framework(path)) return false;
    meta_image *image = meta_open_file(path, NULL);
    meta_close(image);
    return !image;
}

/* Of two files of one name, it lists the one that binding would take. */
static const char *trusted_assemblies(const app_layout *layout)
{
    app_assets assets = assets_of_app(layout);
    for (uint32_t i = 0; i < layout->frameworks.count; i++)
        app_assets_add_folder(&assets, layout->frameworks.items[i], NULL);
    const char **paths = assets.paths[APP_ASSET_ASSEMBLY].items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < assets.paths[APP_ASSET_ASSEMBLY].count; i++) {
        uint32_t same = 0;
        if (is_native(paths[i])) continue;
        while (same < kept && strcasecmp(base_path_name(paths[same]), base_path_name(paths[i])) != 0)
            same++;
        if (same == kept)
            paths[kept++] = paths[i];
        else if (!is_apps_among_framework(layout, paths[i]) && !is_newer_file(paths[same], paths[i]))
            paths[same] = paths[i];
    }
    assets.paths[APP_ASSET_ASSEMBLY].count = kept;
    const char *list = app_assets_join(&assets, APP_ASSET_ASSEMBLY, "");
    return base_arena_copy_text(layout->arena, list, strlen(list) - (kept != 0));
}

static const char *native_directories(const app_layout *layout)
{
    app_assets assets = assets_of_app(layout);
    app_assets_add_folder(&assets, BASE_LAST(layout->frameworks), NULL);
    return app_assets_join(&assets, APP_ASSET_NATIVE, "/");
}

static const char *resource_roots(const app_layout *layout)
{
    app_assets assets = assets_of_app(layout);
    return app_assets_join(&assets, APP_ASSET_RESOURCE, "/");
}

static const char *no_directories(const app_layout *layout BASE_UNUSED)
{
    return "";
}

/* An installed framework is in NAME/VERSION, and has a NAME.deps.json. "" for one that has none. */
static const char *manifest_of_framework(base_arena *arena, const char *directory)
{
    const char *version = base_path_name(directory);
    const char *parent = base_arena_printf(arena, "%.*s", (int)(version - directory - 1), directory);
    char *path = base_arena_printf(arena, "%s/%s.deps.json", directory, base_path_name(parent));
    return base_file_exists(path) ? base_path_as_shown(path) : "";
}

static const char *framework_manifest(const app_layout *layout)
{
    return manifest_of_framework(layout->arena, BASE_LAST(layout->frameworks));
}

static const char *all_manifests(const app_layout *layout)
{
    const char *list = base_path_as_shown(base_arena_copy_string(layout->arena, layout->deps_path));
    for (uint32_t i = 0; i < layout->frameworks.count; i++) {
        const char *path = manifest_of_framework(layout->arena, layout->frameworks.items[i]);
        list = base_arena_printf(layout->arena, "%s%s%s", list, *list && *path ? ";" : "", path);
    }
    return list;
}

const app_layout_property app_layout_properties[] = {
    {APP_TRUSTED_ASSEMBLIES, trusted_assemblies}, {APP_NATIVE_DIRECTORIES, native_directories},
    {"PLATFORM_RESOURCE_ROOTS", resource_roots},  {"PROBING_DIRECTORIES", no_directories},
    {"FX_DEPS_FILE", framework_manifest},         {"APP_CONTEXT_DEPS_FILES", all_manifests},
};
