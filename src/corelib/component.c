/* AssemblyDependencyResolver: which files belong to a plug-in. CoreLib asks .NET's host, which goes by the
 * plug-in's deps.json, or else takes its whole folder. */
#include "corelib/reflection.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "corelib/json.h"
#include "vm/delegate.h"
#include "vm/invoke.h"

typedef enum asset_kind {
    ASSET_ASSEMBLY,
    ASSET_NATIVE,
    ASSET_RESOURCE,
    ASSET_KIND_COUNT,
} asset_kind;

static const char *const section_names[ASSET_KIND_COUNT] = {"runtime", "native", "resources"};

typedef struct component {
    char *path;
    char *directory;
    char *manifest; /* The text of the deps.json. */
    base_arena arena;
    /* Each path ends with ':'. The assemblies are files; the others are folders to search. */
    base_text paths[ASSET_KIND_COUNT];
} component;

/* A file that is not there is left out. */
static void add_asset(component *self, asset_kind kind, const char *relative_path)
{
    char *path = base_arena_printf(&self->arena, "%s/%s", self->directory, relative_path);
    if (!base_file_exists(path)) return;
    if (kind == ASSET_NATIVE) *strrchr(path, '/') = '\0';
    base_text_printf(&self->paths[kind], "%s:", kind == ASSET_RESOURCE ? self->directory : path);
}

static const char *string_in(const corelib_json *object, const char *name)
{
    return corelib_json_member(object, name)->string;
}

/* Adds a package's files for the closest platform that has any, and says whether one did. */
static bool add_platform_assets(component *self, asset_kind kind, const corelib_json *package)
{
    static const char *const platforms[] = {BASE_PLATFORMS};
    const corelib_json *assets = corelib_json_member(package, "runtimeTargets")->members;
    bool found = false;
    for (size_t i = 0; i < BASE_COUNT(platforms) && !found; i++) {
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
static void add_portable_assets(component *self, asset_kind kind, const corelib_json *package)
{
    const corelib_json *assets = corelib_json_member(package, section_names[kind])->members;
    for (const corelib_json *asset = assets; asset; asset = asset->next) {
        const char *name = base_path_name(asset->name);
        if (kind == ASSET_RESOURCE)
            name = base_arena_printf(&self->arena, "%s/%s", string_in(asset, "locale"), name);
        add_asset(self, kind, name);
    }
}

static bool add_packages(component *self, const char *path, base_error *error)
{
    self->manifest = base_file_read(path, NULL, error);
    if (!self->manifest) return false;
    const corelib_json *root = corelib_json_parse(self->manifest, &self->arena);
    if (!root) return base_fail(error, BASE_ERROR_INVALID_OPERATION, "%s is not valid JSON", path);
    const char *target = string_in(corelib_json_member(root, "runtimeTarget"), "name");
    const corelib_json *package = corelib_json_member(corelib_json_member(root, "targets"), target)->members;
    for (; package; package = package->next)
        for (asset_kind kind = 0; kind < ASSET_KIND_COUNT; kind++)
            if (!add_platform_assets(self, kind, package)) add_portable_assets(self, kind, package);
    return true;
}

static bool add_if_assembly(const char *name, void *context)
{
    component *self = context;
    const char *extension = base_path_extension(name);
    if (strcmp(extension, ".dll") == 0 || strcmp(extension, ".exe") == 0)
        base_text_printf(&self->paths[ASSET_ASSEMBLY], "%s/%s:", self->directory, name);
    return true;
}

static bool add_folder(component *self, base_error *error)
{
    base_text_printf(&self->paths[ASSET_NATIVE], "%s:", self->directory);
    base_text_printf(&self->paths[ASSET_RESOURCE], "%s:", self->directory);
    return base_directory_list(self->directory, add_if_assembly, self, error);
}

static bool find_assets(component *self, const char *given_path, base_error *error)
{
    jmp_buf out_of_memory;
    self->arena.on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    self->path = base_path_resolve(given_path);
    if (!self->path) return base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "there is no such file");
    self->directory = base_path_directory(self->path);
    if (!self->directory) return base_fail_out_of_memory(error);

    int stem = (int)(strlen(self->path) - strlen(base_path_extension(self->path)));
    const char *manifest = base_arena_printf(&self->arena, "%.*s.deps.json", stem, self->path);
    if (!(base_file_exists(manifest) ? add_packages(self, manifest, error) : add_folder(self, error)))
        return false;
    for (asset_kind kind = 0; kind < ASSET_KIND_COUNT; kind++)
        if (self->paths[kind].failed) return base_fail_out_of_memory(error);
    return true;
}

static void report_assets(const component *self, obj_object *receiver)
{
    vm_slot arguments[1 + ASSET_KIND_COUNT] = {{.object = receiver}};
    for (asset_kind kind = 0; kind < ASSET_KIND_COUNT; kind++)
        arguments[1 + kind].pointer = (void *)base_text_string(&self->paths[kind]);
    base_error error;
    vm_method *invoke = corelib_checked_method(vm_delegate_invoke_method(receiver->class, &error), &error);
    if (invoke) vm_invoke(invoke, arguments, BASE_COUNT(arguments), NULL);
}

/* It throws where the host would return a status. */
static int32_t resolve_dependencies(const obj_string *component_path, obj_object *receiver)
{
    char *path = obj_string_to_utf8(component_path);
    if (!path) return 0;
    component self = {0};
    base_error error;
    if (find_assets(&self, path, &error))
        report_assets(&self, receiver);
    else if (error.kind == BASE_ERROR_OUT_OF_MEMORY)
        vm_throw_error(&error);
    else
        vm_throw_new("System.InvalidOperationException", "Dependency resolution failed for component %s: %s.",
                     path, error.message);
    for (asset_kind kind = 0; kind < ASSET_KIND_COUNT; kind++)
        base_text_free(&self.paths[kind]);
    base_arena_free(&self.arena);
    base_free(self.manifest);
    base_free(self.directory);
    base_free(self.path);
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
