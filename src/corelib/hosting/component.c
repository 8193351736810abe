/* AssemblyDependencyResolver: which files belong to a plug-in. CoreLib asks .NET's host. */
#include "corelib/reflection/reflection.h"

#include "app/assets.h"
#include "base/file.h"
#include "base/scratch.h"
#include "vm/loader/framework.h"
#include "vm/objects/invoke.h"

/* A self-contained game that an engine loads as a component lists the running framework as its own. A second
 * copy of that, in the component's load context, could use no native code. */
static void leave_out_framework(app_assets *assets)
{
    const char **paths = assets->paths[APP_ASSET_ASSEMBLY].items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < assets->paths[APP_ASSET_ASSEMBLY].count; i++)
        if (!vm_path_is_framework(paths[i])) paths[kept++] = paths[i];
    assets->paths[APP_ASSET_ASSEMBLY].count = kept;
}

/* Fills in the three lists of paths that the receiver takes. */
static BASE_NOINLINE bool find_assets(app_assets *assets, const char *path, vm_slot *lists, base_error *error)
{
    jmp_buf out_of_memory;
    assets->arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    if (!path) return base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "there is no such file");
    const char *directory = base_scratch_keep(assets->arena, base_path_directory(path));
    if (!app_assets_add(assets, directory, app_deps_path(assets->arena, path), error)) return false;
    leave_out_framework(assets);
    for (app_asset_kind kind = 0; kind < APP_ASSET_KIND_COUNT; kind++)
        lists[kind].pointer = (void *)app_assets_join(assets, kind, "");
    return true;
}

/* It throws where the host would return a status. */
static int32_t resolve_dependencies(const obj_string *component_path, obj_object *receiver)
{
    char *path = obj_string_to_utf8(component_path);
    if (!path) return 0;
    char *resolved = base_path_resolve(path);
    base_arena arena = {0};
    app_assets assets = {.arena = &arena};
    vm_slot lists[APP_ASSET_KIND_COUNT];
    base_error error;
    if (find_assets(&assets, resolved, lists, &error))
        vm_invoke_delegate(receiver, lists, BASE_COUNT(lists), NULL);
    else if (error.kind == BASE_ERROR_OUT_OF_MEMORY)
        vm_throw_error(&error);
    else
        vm_throw_new("System.InvalidOperationException", "Dependency resolution failed for component %s: %s.",
                     path, error.message);
    base_arena_free(&arena);
    base_free(resolved);
    base_free(path);
    return 0;
}

/* Gives the writer that was set before. None is ever needed. */
static void *set_error_writer(void *writer BASE_UNUSED)
{
    return NULL;
}

#define HOST "Interop+HostPolicy::"

const vm_routine corelib_component_routines[] = {
    VM_ROUTINE(HOST "corehost_resolve_component_dependencies", resolve_dependencies, VM_ROUTINE_REPLACES),
    VM_ROUTINE(HOST "corehost_set_error_writer", set_error_writer, VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
