/* graft check --against: whether an update will work in a published folder. */
#include "tools/against.h"

#include "tools/app.h"
#include "tools/dependencies.h"
#include "tools/faults.h"
#include "tools/linked_app.h"
#include "tools/report.h"
#include "tools/target.h"

#include "base/file.h"
#include "base/target.h"
#include "interop/interop.h"
#include "interop/linked.h"
#include "metadata/lookup.h"
#include "vm/exceptions/exception.h"

#include <string.h>
#include <strings.h>

/* One of the app's own assemblies in the folder, loaded beside the others as they shipped. */
typedef struct shipped {
    const char *path;
    vm_assembly *assembly;
} shipped;

typedef struct update {
    tools_bundle folder;
    int count;
    char *const *paths;
    vm_assembly **assemblies;
    BASE_VECTOR(shipped) shipped;
    tools_linked_app linked;
} update;

/* ---- Loading ---- */

static bool is_apps_own(const char *name)
{
    return strcmp(base_path_extension(name), ".dll") == 0 &&
           (!strchr(name, '/') || strncmp(name, "runtimes/", strlen("runtimes/")) == 0);
}

/* In a context of their own, since the update takes their names in the default one. One that has been lost
 * or damaged is reported by whatever needs it. */
static bool load_shipped(update *self)
{
    base_error error;
    vm_context *context = vm_context_new(true, &error);
    if (!context) return tools_fail("%s", error.message);
    for (uint32_t i = 0; i < self->folder.files.count; i++) {
        const char *name = self->folder.files.items[i].name, *path = tools_bundle_path(&self->folder, name);
        vm_assembly *assembly = is_apps_own(name) ? vm_assembly_load_file(context, path, &error) : NULL;
        vm_exception_take();
        if (assembly) BASE_PUSH(self->folder.arena, self->shipped, (shipped){path, assembly});
    }
    return true;
}

/* Where there is no record, nothing is linked in. */
static bool read_linked(update *self)
{
    base_error error;
    self->linked = (tools_linked_app){.arena = self->folder.arena, .opens_libraries = true};
    return !base_path_is_taken(tools_bundle_path(&self->folder, TOOLS_LINK_RECORD)) ||
           tools_link_read_record(&self->linked, self->folder.directory, &error) ||
           tools_fail("%s", error.message);
}

static bool load_update(update *self, graft_runtime *runtime)
{
    self->assemblies = BASE_NEW_ARRAY(self->folder.arena, vm_assembly *, (size_t)self->count);
    for (int i = 0; i < self->count; i++) {
        graft_error error;
        if (!tools_validate_file(self->paths[i])) return false;
        self->assemblies[i] = (vm_assembly *)graft_assembly_load_file(runtime, self->paths[i], &error);
        if (!self->assemblies[i]) return tools_fail("%s", error.message);
    }
    return true;
}

/* ---- What the update needs ---- */

typedef BASE_VECTOR(const char *) name_list;

/* Such as a package's optional dependency. The app shipped without it, and must still be able to update. */
static bool was_absent(const update *self, const vm_assembly *assembly, const char *name)
{
    for (uint32_t i = 0; i < self->shipped.count; i++) {
        const vm_assembly *before = self->shipped.items[i].assembly;
        if (strcasecmp(before->name, assembly->name) != 0) continue;
        const meta_image *image = before->module->image;
        meta_range references = meta_table_rows(image, META_TABLE_ASSEMBLYREF);
        for (meta_token reference = references.first; reference < references.end; reference++)
            if (strcasecmp(meta_name(image, reference), name) == 0)
                return !tools_dependencies_add_whole(&(tools_dependencies){.arena = self->folder.arena},
                                                     name);
    }
    return false;
}

static bool has_assemblies(const update *self, const tools_dependencies *dependencies, const char *path,
                           const vm_assembly *assembly, name_list *optional)
{
    bool has_all = true;
    for (uint32_t i = 0; i < dependencies->missing.count; i++) {
        tools_missing_assembly missing = dependencies->missing.items[i];
        if (missing.requester != assembly) continue;
        if (missing.is_certain && was_absent(self, assembly, missing.name)) {
            tools_fail("%s: warning: refers to %s, which is missing, as it was for the build that shipped",
                       path, missing.name);
            BASE_PUSH(self->folder.arena, *optional, missing.name);
            continue;
        }
        tools_fail("%s: %s %s, which %s lacks or has only in an older version", path,
                   missing.is_certain ? "needs" : "warning: a string names", missing.name,
                   self->folder.directory);
        has_all &= !missing.is_certain;
    }
    BASE_PUSH(self->folder.arena, *optional, NULL);
    return has_all;
}

static bool imports(const vm_assembly *assembly, const char *library)
{
    const meta_image *image = assembly->module->image;
    meta_range rows = meta_table_rows(image, META_TABLE_IMPLMAP);
    for (meta_token row = rows.first; row < rows.end; row++)
        if (strcmp(meta_name(image, meta_cell(image, row, META_IMPLMAP_IMPORT_SCOPE)), library) == 0)
            return true;
    return false;
}

/* Such as a portable package's imports for Windows, which are never called here. */
static bool was_imported(const update *self, const char *library)
{
    for (uint32_t i = 0; i < self->shipped.count; i++)
        if (imports(self->shipped.items[i].assembly, library)) return true;
    return false;
}

enum {
    SPELLING_COUNT = 4
};

static const char *spell(base_arena *arena, const char *library, unsigned spelling)
{
    const base_target *target = base_target_current();
    return base_arena_printf(arena, "%s%s%s", spelling & 2 ? target->library_prefix : "", library,
                             spelling & 1 ? target->library_suffix : "");
}

/* The file that the update was built to find beside it, if the folder does not have that too. */
static const char *find_left_behind(const tools_bundle *folder, const char *path, const char *library)
{
    const char *beside = base_scratch_keep(folder->arena, base_path_directory(path));
    for (unsigned i = 0; i < SPELLING_COUNT; i++) {
        const char *file = spell(folder->arena, library, i);
        if (base_file_exists(base_arena_printf(folder->arena, "%s/%s", beside, file)) &&
            !base_file_exists(tools_bundle_path(folder, file)))
            return file;
    }
    return NULL;
}

/* A foreign target's loader cannot be asked what its system has. */
static void warn_unless_shipped(const tools_bundle *folder, const char *path, const char *library)
{
    if (strcmp(library, INTEROP_HOST_LIBRARY) == 0) return;
    for (unsigned i = 0; i < SPELLING_COUNT; i++) {
        const char *file = spell(folder->arena, library, i);
        for (uint32_t j = 0; j < folder->files.count; j++)
            if (strcmp(base_path_name(folder->files.items[j].name), file) == 0) return;
    }
    tools_fail(
        "%s: warning: newly imports the native library %s, which is not in %s: players' systems must have it",
        path, library, folder->directory);
}

static bool has_library(const update *self, const char *path, const vm_assembly *assembly,
                        const char *library)
{
    const char *file = find_left_behind(&self->folder, path, library);
    if (file)
        return tools_fail("%s: needs the native library %s, which %s lacks", path, file,
                          self->folder.directory);
    if (!imports(assembly, library) || was_imported(self, library)) return true;
    if (base_target_is_foreign()) warn_unless_shipped(&self->folder, path, library);
    return base_target_is_foreign() || interop_library_exists(library, assembly) ||
           tools_fail("%s: newly imports the native library %s, which is neither in %s nor on this system",
                      path, library, self->folder.directory);
}

/* The app shipped with that function left out on purpose. */
static bool was_omitted(const update *self, const vm_assembly *assembly, tools_linked_function function)
{
    for (uint32_t i = 0; i < self->shipped.count; i++) {
        const vm_assembly *before = self->shipped.items[i].assembly;
        if (strcasecmp(before->name, assembly->name) != 0) continue;
        meta_range rows = meta_table_rows(before->module->image, META_TABLE_IMPLMAP);
        for (meta_token row = rows.first; row < rows.end; row++)
            if (tools_link_functions_match(tools_link_import(before->module->image, row), function))
                return true;
    }
    return false;
}

static bool has_linked_functions(const update *self, const char *path, const vm_assembly *assembly,
                                 const char *library)
{
    bool has_all = true, is_hosts = strcmp(library, INTEROP_HOST_LIBRARY) == 0;
    meta_range rows = meta_table_rows(assembly->module->image, META_TABLE_IMPLMAP);
    for (meta_token row = rows.first; row < rows.end; row++) {
        tools_linked_function function = tools_link_import(assembly->module->image, row);
        if (strcmp(function.library, library) != 0 || tools_link_has_function(&self->linked, function) ||
            (!self->linked.opens_libraries && interop_confined_replaces(library, function.name)) ||
            was_omitted(self, assembly, function))
            continue;
        tools_fail("%s: %snewly imports %s from %s, which was not linked into the program%s", path,
                   is_hosts ? "warning: " : "", function.name, library,
                   is_hosts ? ": the host must register it" : "");
        has_all &= is_hosts;
    }
    return has_all;
}

static bool has_libraries(const update *self, const char *path, const vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    meta_range libraries = meta_table_rows(image, META_TABLE_MODULEREF);
    bool has_all = true;
    for (meta_token library = libraries.first; library < libraries.end; library++) {
        const char *name = meta_name(image, library);
        bool is_opened = self->linked.opens_libraries && !tools_link_has_library(&self->linked, name);
        has_all &= (is_opened ? has_library : has_linked_functions)(self, path, assembly, name);
    }
    return has_all;
}

/* ---- What needs the update ---- */

static bool is_in_update(const update *self, const char *name)
{
    for (int i = 0; i < self->count; i++)
        if (strcasecmp(self->assemblies[i]->name, name) == 0) return true;
    return false;
}

/* Also through others: a class may have an ancestor in an assembly that it never names. */
static bool needs_update(const update *self, vm_assembly *assembly)
{
    tools_dependencies dependencies = {.arena = self->folder.arena};
    tools_dependencies_add(&dependencies, assembly);
    for (uint32_t i = 0; i < dependencies.assemblies.count; i++)
        if (is_in_update(self, dependencies.assemblies.items[i]->name)) return true;
    /* The update may have too low a version to be found. */
    for (uint32_t i = 0; i < dependencies.missing.count; i++)
        if (is_in_update(self, dependencies.missing.items[i].name)) return true;
    return false;
}

static bool still_works(const update *self, graft_runtime *runtime, shipped before)
{
    if (is_in_update(self, before.assembly->name)) return true;
    graft_error error;
    vm_assembly *after = (vm_assembly *)graft_assembly_load_file(runtime, before.path, &error);
    if (!after) return tools_fail("%s", error.message);
    return !needs_update(self, after) ||
           tools_check_for_new_faults(self->folder.arena, before.path, after, before.assembly);
}

static bool is_sound_in(update *self, graft_runtime *runtime)
{
    const tools_bundle *folder = &self->folder;
    tools_dependencies dependencies = {.arena = folder->arena};
    bool is_sound = true;
    for (int i = 0; i < self->count; i++) {
        tools_dependencies_add(&dependencies, self->assemblies[i]);
        name_list optional = {0};
        bool is_served = has_assemblies(self, &dependencies, self->paths[i], self->assemblies[i], &optional);
        is_served &= has_libraries(self, self->paths[i], self->assemblies[i]);
        is_sound &= is_served && tools_check_assembly(self->paths[i], self->assemblies[i], optional.items);
    }
    for (uint32_t i = 0; i < self->shipped.count; i++)
        is_sound &= still_works(self, runtime, self->shipped.items[i]);
    return is_sound;
}

bool tools_check_update(const tools_bundle *folder, graft_runtime *runtime, int count, char *const *paths)
{
    update self = {.folder = *folder, .count = count, .paths = paths};
    return read_linked(&self) && load_update(&self, runtime) && load_shipped(&self) &&
           is_sound_in(&self, runtime);
}

/* The runtime is the folder's, so nothing else on this machine can stand in for an assembly that it lacks. */
static bool check_published(base_arena *arena, void *context, base_error *error)
{
    update *self = context;
    self->folder.arena = arena;
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = self->folder.directory;
    tools_app app;
    return tools_bundle_read(&self->folder, error) && tools_target_choose(self->folder.runtime_identifier) &&
           tools_app_prepare(&app, tools_bundle_path(&self->folder, self->folder.app), options) &&
           tools_check_update(&self->folder, app.runtime, self->count, self->paths);
}

bool tools_check_against(const char *directory, int count, char *const *paths)
{
    return tools_with_scratch(check_published,
                              &(update){.folder.directory = directory, .count = count, .paths = paths});
}
