#include "app/assets.h"

#include "base/file.h"
#include "base/scratch.h"
#include "base/target.h"
#include "base/text.h"
#include "vm/loader/replacement.h"

#include <string.h>

/* One folder's part of the work. */
typedef struct folder {
    app_assets *assets;
    base_arena *arena;
    const char *directory;
} folder;

static void add_path(folder *self, app_asset_kind kind, const char *path)
{
    for (uint32_t i = 0; i < self->assets->paths[kind].count; i++)
        if (strcmp(self->assets->paths[kind].items[i], path) == 0) return;
    BASE_PUSH(self->arena, self->assets->paths[kind], path);
}

/* A file that is not there is left out. */
static void add_asset(folder *self, app_asset_kind kind, const char *relative_path)
{
    char *path = base_arena_printf(self->arena, "%s/%s", self->directory, relative_path);
    if (!base_file_exists(vm_replacement_for(path))) return;
    if (kind == APP_ASSET_NATIVE) *strrchr(path, '/') = '\0';
    add_path(self, kind, kind == APP_ASSET_RESOURCE ? self->directory : path);
}

static bool add_listed(folder *self, const char *deps_path, base_error *error)
{
    app_deps deps = {.arena = self->arena};
    if (!app_deps_read(&deps, deps_path, error)) return false;
    for (uint32_t i = 0; i < deps.assets.count; i++)
        if (deps.assets.items[i].choice != APP_ASSET_REPLACED)
            add_asset(self, deps.assets.items[i].kind, deps.assets.items[i].path);
    return true;
}

static bool add_if_assembly(const char *name, void *context)
{
    folder *self = context;
    const char *extension = base_path_extension(name);
    if (strcmp(extension, ".dll") == 0 || strcmp(extension, ".exe") == 0)
        add_path(self, APP_ASSET_ASSEMBLY, base_arena_printf(self->arena, "%s/%s", self->directory, name));
    return true;
}

static folder folder_at(app_assets *assets, const char *directory)
{
    /* Paths are made by adding a slash, so a root loses its own. */
    size_t length = strlen(directory);
    length -= length && directory[length - 1] == '/';
    return (folder){assets, assets->arena, base_arena_copy_text(assets->arena, directory, length)};
}

bool app_assets_add_folder(app_assets *assets, const char *directory, base_error *error)
{
    folder self = folder_at(assets, directory);
    add_path(&self, APP_ASSET_NATIVE, self.directory);
    add_path(&self, APP_ASSET_RESOURCE, self.directory);
    return base_directory_list(directory, add_if_assembly, &self, error);
}

bool app_assets_add(app_assets *assets, const char *directory, const char *deps_path, base_error *error)
{
    folder self = folder_at(assets, directory);
    return base_file_exists(vm_replacement_for(deps_path)) ? add_listed(&self, deps_path, error)
                                                           : app_assets_add_folder(assets, directory, error);
}

const char *app_assets_join(const app_assets *assets, app_asset_kind kind, const char *ending)
{
    base_text list = {0};
    for (uint32_t i = 0; i < assets->paths[kind].count; i++)
        base_text_printf(&list, "%s%s%c", assets->paths[kind].items[i], ending,
                         base_target_host()->list_separator);
    return base_scratch_keep(assets->arena, base_path_as_shown(base_text_take(&list)));
}
