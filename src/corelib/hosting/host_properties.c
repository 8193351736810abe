/* The properties by which .NET's host tells an app where its files are. Making them means listing
 * folders, and few programs ask, so each is made when AppContext.GetData is asked for it. */
#include "corelib/reflection/reflection.h"

#include "app/assets.h"
#include "base/file.h"
#include "corelib/hosting/settings.h"
#include "vm/loader/binder.h"
#include "vm/loader/framework.h"

#include <strings.h>

static const char *base_directory;

/* ---- Making them ---- */

/* A file that cannot be read is left out, since a property has no way to report an error. */
static void add_app(app_assets *assets)
{
    const vm_assembly *entry = corelib_entry_assembly();
    if (!entry || !entry->path || !app_assets_add_for(assets, entry->path, NULL))
        app_assets_add_folder(assets, base_directory, NULL);
}

static bool add_framework(const char *directory, void *assets)
{
    app_assets_add_folder(assets, directory, NULL);
    return true;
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
static bool is_apps_among_framework(const char *path)
{
    const char *directory = vm_framework_directory();
    return strncmp(path, directory, strlen(directory)) == 0 && !vm_path_is_framework(path);
}

/* Of two files of one name, it lists the one that binding would take. */
static const char *trusted_assemblies(app_assets *assets)
{
    add_app(assets);
    vm_binder_list_frameworks(add_framework, assets);
    const char **paths = assets->paths[APP_ASSET_ASSEMBLY].items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < assets->paths[APP_ASSET_ASSEMBLY].count; i++) {
        uint32_t same = 0;
        while (same < kept && strcasecmp(base_path_name(paths[same]), base_path_name(paths[i])) != 0)
            same++;
        if (same == kept)
            paths[kept++] = paths[i];
        else if (!is_apps_among_framework(paths[i]) && !is_newer_file(paths[same], paths[i]))
            paths[same] = paths[i];
    }
    assets->paths[APP_ASSET_ASSEMBLY].count = kept;
    const char *list = app_assets_join(assets, APP_ASSET_ASSEMBLY, ":");
    return base_arena_copy_text(assets->arena, list, strlen(list) - (kept != 0));
}

static const char *native_directories(app_assets *assets)
{
    add_app(assets);
    add_framework(vm_framework_directory(), assets);
    return app_assets_join(assets, APP_ASSET_NATIVE, "/:");
}

static const char *resource_roots(app_assets *assets)
{
    add_app(assets);
    return app_assets_join(assets, APP_ASSET_RESOURCE, "/:");
}

static const char *no_directories(app_assets *assets BASE_UNUSED)
{
    return "";
}

/* An installed framework is in NAME/VERSION, and has a NAME.deps.json. "" for one that has none. */
static const char *manifest_of_framework(base_arena *arena, const char *directory)
{
    const char *version = base_path_name(directory);
    const char *parent = base_arena_printf(arena, "%.*s", (int)(version - directory - 1), directory);
    const char *path = base_arena_printf(arena, "%s/%s.deps.json", directory, base_path_name(parent));
    return base_file_exists(path) ? path : "";
}

static const char *framework_manifest(app_assets *assets)
{
    return manifest_of_framework(assets->arena, vm_framework_directory());
}

typedef struct manifest_list {
    base_arena *arena;
    const char *text;
} manifest_list;

static bool append_manifest(const char *directory, void *context)
{
    manifest_list *list = context;
    const char *path = manifest_of_framework(list->arena, directory);
    list->text = base_arena_printf(list->arena, "%s%s%s", list->text, *list->text && *path ? ";" : "", path);
    return true;
}

static const char *all_manifests(app_assets *assets)
{
    const vm_assembly *entry = corelib_entry_assembly();
    manifest_list list = {assets->arena,
                          entry && entry->path ? app_deps_path(assets->arena, entry->path) : ""};
    vm_binder_list_frameworks(append_manifest, &list);
    return list.text;
}

/* ---- Answering ---- */

typedef struct host_property {
    const char *name;
    uint32_t length;
    bool is_overridden; /* The host or the program has given it a value, which AppContext holds. */
    const char *(*make)(app_assets *assets);
} host_property;

static host_property host_properties[] = {
#define PROPERTY(name, make)                \
    {                                       \
        name, sizeof(name) - 1, false, make \
    }
    PROPERTY("TRUSTED_PLATFORM_ASSEMBLIES", trusted_assemblies),
    PROPERTY("NATIVE_DLL_SEARCH_DIRECTORIES", native_directories),
    PROPERTY("PLATFORM_RESOURCE_ROOTS", resource_roots),
    PROPERTY("PROBING_DIRECTORIES", no_directories),
    PROPERTY("FX_DEPS_FILE", framework_manifest),
    PROPERTY("APP_CONTEXT_DEPS_FILES", all_manifests),
#undef PROPERTY
};

bool corelib_configure_host(const corelib_property *properties, size_t count, base_error *error)
{
    for (size_t i = 0; i < BASE_COUNT(host_properties); i++)
        host_properties[i].is_overridden = corelib_property_find(properties, count, host_properties[i].name);
    const char *directory = corelib_property_find(properties, count, "APP_CONTEXT_BASE_DIRECTORY");
    base_directory = base_path_absolute(directory ? directory : ".");
    return base_directory || base_fail_out_of_memory(error);
}

static host_property *find_property(const obj_string *name)
{
    for (size_t i = 0; name && i < BASE_COUNT(host_properties); i++) {
        host_property *property = &host_properties[i];
        if (property->length != name->length) continue;
        uint32_t same = 0;
        while (same < name->length && name->characters[same] == (uint8_t)property->name[same])
            same++;
        if (same == name->length) return property;
    }
    return NULL;
}

static BASE_NOINLINE const char *make_or_run_out(const host_property *property, app_assets *assets)
{
    jmp_buf out_of_memory;
    assets->arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return NULL;
    return property->make(assets);
}

static bool get_data(obj_string **result, const obj_string *name)
{
    const host_property *property = find_property(name);
    if (!property || BASE_LOAD_RELAXED(&property->is_overridden)) return false;
    base_arena arena = {0};
    app_assets assets = {.arena = &arena};
    const char *value = make_or_run_out(property, &assets);
    if (value)
        *result = obj_string_from_utf8(value);
    else
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    base_arena_free(&arena);
    return true;
}

static bool note_override(const obj_string *name, obj_object *value BASE_UNUSED)
{
    host_property *property = find_property(name);
    if (property) BASE_STORE_RELAXED(&property->is_overridden, true);
    return false;
}

const vm_routine corelib_host_properties_routines[] = {
    VM_ROUTINE("System.AppContext::GetData", get_data, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.AppContext::SetData", note_override, CORELIB_SHORTCUT),
    VM_ROUTINES_END,
};
