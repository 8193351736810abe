/* graft publish: chooses the files of a folder that runs an app where no .NET is installed. */
#include "tools/app.h"
#include "tools/bundle.h"
#include "tools/dependencies.h"
#include "tools/il_only.h"
#include "tools/keys.h"
#include "tools/report.h"
#include "tools/target.h"

#include "aot/aot.h"
#include "api/api.h"
#include "app/framework.h"
#include "app/runtime_pack.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/output.h"
#include "base/system.h"
#include "base/target.h"
#include "base/text.h"
#include "metadata/lookup.h"
#include "update/channel/format.h"

#include <string.h>

#define LAUNCHER "graft-launcher"
#define FRAMEWORK_OBJECTS "graft-framework.o"
#define NOTICES "graft-notices.txt"
#define FRAMEWORK_VERSIONS "shared/" APP_CORE_FRAMEWORK "/"

enum {
    /* In bodies. Compiling more of the framework's module again would be much of the time that publishing
     * takes. */
    LONGEST_QUICK_EXCERPT = 1000
};

/* The tool's own libraries, which a machine may lack. The tool looks for them in "lib" beside itself. */
static const char *const carried_libraries[] = {"ffi."};
/* How the names of .NET's own libraries start, after the target's prefix. A self-contained app has them among
 * its files. */
static const char *const dotnet_libraries[] = {"System.",  "clr",         "coreclr",
                                               "hostfxr.", "hostpolicy.", "mscord"};
/* As an installation spells them, and as NuGet's runtime pack does. */
static const char *const framework_licences[][2] = {{"LICENSE.txt", "LICENSE.TXT"},
                                                    {"ThirdPartyNotices.txt", "THIRD-PARTY-NOTICES.TXT"}};

typedef struct publisher {
    const tools_publish_options *options;
    tools_publish_summary *summary;
    const base_target *target;

    base_arena *arena;
    tools_bundle bundle;
    tools_dependencies dependencies;
    const char *app_stem;       /* The app's path without ".dll". */
    const char *app_directory;  /* This and the next two end with a slash. */
    const char *installation;   /* Where the framework's "shared" folder is. NULL if it has none. */
    const char *framework_name; /* Its folder in the bundle. */
    const char *launcher;       /* Its name there. NULL if the target has none. */
    app_runtime_pack pack;      /* All NULL unless the framework is in one. */
    const char *foreign_graft;  /* The folder of Graft's files for a foreign target. */
    char *scratch;              /* Where the files that are no plain copies are made. */
    bool keeps_framework_module;
} publisher;

#define TEXT(self, ...) base_arena_printf((self)->arena, __VA_ARGS__)

static const char *without_extension(publisher *self, const char *path)
{
    return base_arena_copy_text(self->arena, path, (size_t)(base_path_extension(path) - path));
}

static bool add_if_there(publisher *self, const char *source, const char *name)
{
    if (!source || !base_file_exists(source)) return false;
    if (!tools_bundle_has(&self->bundle, name))
        BASE_PUSH(self->arena, self->bundle.files,
                  (tools_bundle_file){TEXT(self, "%s", name), .source = source});
    return true;
}

static void add_from_app(publisher *self, const char *name)
{
    add_if_there(self, TEXT(self, "%s%s", self->app_directory, name), name);
}

/* ---- Assemblies ---- */

/* A further framework, such as ASP.NET Core, keeps its place beside .NET's own. NULL for an app's assembly.
 */
static const char *name_in_framework(const publisher *self, const vm_assembly *assembly)
{
    const char *file = base_path_name(assembly->path);
    if (assembly->is_framework) return TEXT(self, "%s%s", self->framework_name, file);
    app_runtime_pack pack;
    const char *directory = base_scratch_keep(self->arena, base_path_directory(assembly->path));
    if (self->pack.root && app_runtime_pack_describe(self->arena, directory, &pack) && pack.framework)
        return TEXT(self, "shared/%s/%s/%s", pack.framework, pack.version, file);
    const char *name = self->installation ? base_after_prefix(assembly->path, self->installation) : NULL;
    return name && base_after_prefix(name, "shared/") ? name : NULL;
}

static bool is_apps_own(const publisher *self, const vm_assembly *assembly)
{
    return !name_in_framework(self, assembly);
}

/* The file to ship for one of the framework's assemblies. It has the original's time, which native modules go
 * by. */
static const char *without_machine_code(publisher *self, const vm_assembly *assembly, base_error *error)
{
    meta_blob bytes = tools_il_only(self->arena, assembly->module->image);
    base_file_status original;
    if (!bytes.size || !base_file_get_status(assembly->path, &original)) return assembly->path;
    const char *copy = TEXT(self, "%s/%s", self->scratch, base_path_name(assembly->path));
    if (!base_file_write(copy, bytes.bytes, bytes.size, error)) return NULL;
    base_file_set_modified(copy, original.modified);
    return copy;
}

static bool add_framework_assembly(publisher *self, const vm_assembly *assembly, base_error *error)
{
    const char *source = without_machine_code(self, assembly, error);
    if (!source) return false;
    add_if_there(self, source, name_in_framework(self, assembly));
    if (self->target->runtime_pack) return true; /* Its native libraries are another system's. */
    const char *directory = self->pack.root ? self->pack.libraries : vm_framework_directory();
    const meta_image *image = assembly->module->image;
    meta_range libraries = meta_table_rows(image, META_TABLE_MODULEREF);
    for (meta_token library = libraries.first; library < libraries.end; library++) {
        const char *name = TEXT(self, "%s%s", meta_name(image, library), self->target->library_suffix);
        /* Graft's routines take the place of all that CoreLib imports from .NET's host. */
        if (strstr(name, "hostpolicy.")) continue;
        add_if_there(self, TEXT(self, "%s/%s", directory, name),
                     TEXT(self, "%s%s", self->framework_name, name));
    }
    return true;
}

typedef struct satellite_search {
    publisher *publisher;
    const char *directory;
    const char *assembly_name;
} satellite_search;

static bool add_satellite(const char *culture, void *context)
{
    const satellite_search *search = context;
    publisher *self = search->publisher;
    const char *name = TEXT(self, "%s/%s.resources.dll", culture, search->assembly_name);
    add_if_there(self, TEXT(self, "%s/%s", search->directory, name), name);
    return true;
}

static void add_app_assembly(publisher *self, const vm_assembly *assembly)
{
    /* deps.json leads to those under runtimes/. The rest must be beside the app. */
    const char *name = base_after_prefix(assembly->path, self->app_directory);
    if (!name || !base_after_prefix(name, "runtimes/")) name = base_path_name(assembly->path);
    add_if_there(self, assembly->path, name);
    add_if_there(self, TEXT(self, "%s.pdb", without_extension(self, assembly->path)),
                 TEXT(self, "%s.pdb", without_extension(self, name)));
    const char *directory = base_scratch_keep(self->arena, base_path_directory(assembly->path));
    base_directory_list(directory, add_satellite, &(satellite_search){self, directory, assembly->name}, NULL);
}

/* ---- Other files ---- */

typedef struct library_search {
    publisher *publisher;
    const char *folder; /* In the app's, with a slash after it. */
} library_search;

static bool is_self_contained(const publisher *self)
{
    return base_paths_are_one_file(self->app_directory, vm_framework_directory());
}

static bool is_dotnet_library(const publisher *self, const char *file)
{
    const char *name = base_after_prefix(file, self->target->library_prefix);
    for (size_t i = 0; name && i < BASE_COUNT(dotnet_libraries); i++)
        if (base_after_prefix(name, dotnet_libraries[i])) return is_self_contained(self);
    return false;
}

static bool add_if_library(const char *file, void *context)
{
    const library_search *search = context;
    bool is_library = base_target_names_library(search->publisher->target, file);
    const char *name = TEXT(search->publisher, "%s%s", search->folder, file);
    /* On Windows, assemblies have the same suffix. */
    if (is_library && !is_dotnet_library(search->publisher, file) &&
        !tools_is_assembly(TEXT(search->publisher, "%s%s", search->publisher->app_directory, name)))
        add_from_app(search->publisher, name);
    return true;
}

/* All of them, since NativeLibrary.Load and the libraries' own needs are in no metadata. */
static void add_app_libraries(publisher *self, const char *folder)
{
    base_directory_list(TEXT(self, "%s%s", self->app_directory, folder), add_if_library,
                        &(library_search){self, folder}, NULL);
}

static void add_app_files(publisher *self)
{
    add_from_app(self, TEXT(self, "%s.runtimeconfig.json", base_path_name(self->app_stem)));
    add_from_app(self, TEXT(self, "%s.deps.json", base_path_name(self->app_stem)));
    add_app_libraries(self, "");
    for (const char *const *platform = self->target->platforms; *platform; platform++)
        add_app_libraries(self, TEXT(self, "runtimes/%s/native/", *platform));
}

static bool add_licence_from(publisher *self, const char *folder, const char *const spellings[2])
{
    const char *name = TEXT(self, "shared/%s", spellings[0]);
    return add_if_there(self, TEXT(self, "%s/%s", folder, spellings[0]), name) ||
           add_if_there(self, TEXT(self, "%s/%s", folder, spellings[1]), name);
}

static void add_framework_licences(publisher *self)
{
    const char *const folders[] = {
        is_self_contained(self) ? NULL : vm_framework_directory(), /* A licence there would be the app's. */
        self->installation ? TEXT(self, "%sshared", self->installation) : NULL, /* In a published folder. */
        self->installation,
        self->pack.root,
    };
    for (size_t i = 0; i < BASE_COUNT(framework_licences); i++) {
        bool is_found = false;
        for (size_t j = 0; j < BASE_COUNT(folders) && !is_found; j++)
            is_found = folders[j] && add_licence_from(self, folders[j], framework_licences[i]);
        if (!is_found)
            tools_fail("warning: .NET's %s was not found: add it yourself", framework_licences[i][0]);
    }
}

static bool add_found(publisher *self, char *source, const char *name)
{
    return source && add_if_there(self, base_scratch_keep(self->arena, source), name);
}

/* The target's, or NULL. */
static const char *find_companion(publisher *self, const char *name)
{
    char *path = self->foreign_graft ? base_path_join(self->foreign_graft, name) : api_find_companion(name);
    const char *kept = path ? base_scratch_keep(self->arena, path) : NULL;
    return kept && base_file_exists(kept) ? kept : NULL;
}

static bool add_foreign_library(const char *file, void *context)
{
    publisher *self = context;
    const char *name = TEXT(self, "lib/%s", file),
               *stem = base_after_prefix(file, self->target->library_prefix);
    for (size_t i = 0; stem && i < BASE_COUNT(carried_libraries); i++)
        if (base_after_prefix(stem, carried_libraries[i]))
            add_if_there(self, find_companion(self, name), name);
    return true;
}

static void add_foreign_libraries(publisher *self, const char *launcher)
{
    uint32_t earlier = self->bundle.files.count;
    base_directory_list(TEXT(self, "%s/lib", self->foreign_graft), add_foreign_library, self, NULL);
    for (size_t i = 0; i < BASE_COUNT(carried_libraries) && self->bundle.files.count == earlier; i++) {
        const char *file = TEXT(self, "%s%s%s", self->target->library_prefix, carried_libraries[i],
                                self->target->library_suffix + 1);
        if (tools_file_mentions(launcher, file, strlen(file)))
            tools_fail("warning: %s/lib has no %s, so the app runs only where that is installed",
                       self->foreign_graft, file);
    }
}

static void add_loaded_libraries(publisher *self)
{
    for (size_t i = 0; i < BASE_COUNT(carried_libraries); i++) {
        char *path =
            base_loaded_library_path(TEXT(self, "%s%s", self->target->library_prefix, carried_libraries[i]));
        if (path) add_found(self, path, TEXT(self, "lib/%s", base_path_name(path)));
    }
}

static bool add_launcher(publisher *self)
{
    /* The tool itself can launch an app too, and is only larger. */
    const char *source = find_companion(self, tools_target_program(self->arena, LAUNCHER));
    if (!source && self->foreign_graft)
        source = find_companion(self, tools_target_program(self->arena, "graft"));
    self->launcher = tools_target_program(self->arena, base_path_name(self->app_stem));
    if (!add_found(self, source ? base_copy_string(source) : base_executable_path(), self->launcher))
        return tools_fail("cannot find graft's own file, to copy as the launcher");
    BASE_LAST(self->bundle.files).is_program = true;
    if (self->foreign_graft)
        add_foreign_libraries(self, source);
    else
        add_loaded_libraries(self);
    return true;
}

static bool add_graft(publisher *self)
{
    if (!self->target->only_embeds && !add_launcher(self)) return false;
    if (!add_if_there(self, find_companion(self, NOTICES), NOTICES))
        tools_fail("warning: " NOTICES " was not found beside graft: add its licences yourself");
    return true;
}

/* ---- The native modules ---- */

/* Every app ships Graft's own library, in which nothing is hot. It counts only as far as the app calls it. */
static aot_options module_options(publisher *self, const char *name, const char *file)
{
    BASE_VECTOR(vm_assembly *) own = {0};
    for (uint32_t i = 0; i < self->dependencies.assemblies.count; i++) {
        vm_assembly *assembly = self->dependencies.assemblies.items[i];
        if (is_apps_own(self, assembly) && strcmp(assembly->name, API_MANAGED_LIBRARY) != 0)
            BASE_PUSH(self->arena, own, assembly);
    }
    return (aot_options){.name = name,
                         .assemblies = own.items,
                         .assembly_count = own.count,
                         .output = TEXT(self, "%s/%s", self->scratch, file),
                         .on_progress = tools_report_progress};
}

static aot_options excerpt_options(publisher *self, const char *file)
{
    aot_options options = module_options(self, "framework", file);
    options.longest_excerpt = SIZE_MAX;
    return options;
}

/* An app that takes updates may come to use anything. A module that was built with a profile has left out
 * whatever the framework's has of the methods that ran, however they were reached. */
static bool needs_every_method(const publisher *self)
{
    return self->options->module || (self->options->keys.count && !self->options->is_small);
}

/* Each of these two changes `*source` if it makes an excerpt. */
static bool cut_excerpt(publisher *self, const char *file, const char **source, base_error *error)
{
    aot_options options = excerpt_options(self, file);
    options.cut_from = find_companion(self, FRAMEWORK_OBJECTS);
    if (!options.cut_from) return true;
    options.on_progress = NULL;
    if (needs_every_method(self)) {
        options.keeps_every_body = true;
        options.assemblies = self->dependencies.assemblies.items;
        options.assembly_count = self->dependencies.assemblies.count;
    }
    base_error cause;
    /* An app that brings its own module needs no C compiler, so for it a failure is no news. */
    if (aot_compile(&options, &(aot_report){0}, &cause))
        *source = options.output;
    else if (!base_was_interrupted() && !self->options->module)
        tools_fail("warning: the framework's module cannot be cut: %s", cause.message);
    return base_check_interrupt(error);
}

static bool compile_excerpt(publisher *self, const char *file, const char **source, base_error *error)
{
    if (needs_every_method(self)) return true;
    aot_options options = excerpt_options(self, file);
    if (!self->options->is_small) options.longest_excerpt = LONGEST_QUICK_EXCERPT;
    aot_report report;
    if (!aot_compile(&options, &report, error)) return false;
    if (report.methods <= options.longest_excerpt) *source = options.output;
    return true;
}

static bool add_framework_module(publisher *self, base_error *error)
{
    const char *file = tools_target_framework_module(self->arena), *whole = find_companion(self, file);
    const char *source = whole;
    if (whole && !self->keeps_framework_module) {
        if (!cut_excerpt(self, file, &source, error)) return false;
        if (source == whole && !compile_excerpt(self, file, &source, error)) return false;
    }
    add_if_there(self, source, file);
    return true;
}

static bool add_modules(publisher *self, graft_runtime *runtime, base_error *error)
{
    const char *name = base_path_name(self->app_stem), *given = self->options->module;
    self->bundle.module = TEXT(self, "%s.graft%s", name, self->target->library_suffix);
    aot_options options = module_options(self, name, self->bundle.module);
    if (self->foreign_graft) tools_target_open_framework_module(self->arena, self->foreign_graft);
    graft_error refusal;
    if (given && !graft_module_open(runtime, given, &refusal)) return tools_fail("%s", refusal.message);
    if (!given && !aot_compile(&options, &(aot_report){0}, error)) return false;
    add_if_there(self, given ? given : options.output, self->bundle.module);
    return add_framework_module(self, error);
}

/* ---- The whole ---- */

static void choose_places(publisher *self, const vm_assembly *app)
{
    const char *framework = vm_framework_directory(), *version = base_path_name(framework);
    self->bundle.app = base_path_name(app->path);
    self->app_stem = without_extension(self, app->path);
    self->app_directory =
        base_arena_copy_text(self->arena, app->path, (size_t)(self->bundle.app - app->path));
    const char *release =
        app_runtime_pack_describe(self->arena, framework, &self->pack) ? self->pack.version : version;
    self->framework_name =
        TEXT(self, FRAMEWORK_VERSIONS "%s/", base_after_prefix(release, "10.0.") ? release : "10.0.x");
    size_t length = (size_t)(version - framework), below = strlen(FRAMEWORK_VERSIONS);
    if (length > below && base_after_prefix(version - below - 1, "/" FRAMEWORK_VERSIONS))
        self->installation = base_arena_copy_text(self->arena, framework, length - below);
}

static bool take_target(publisher *self, base_error *error)
{
    self->target = base_target_current();
    self->bundle.runtime_identifier = self->target->runtime_identifier;
    if (!base_target_is_foreign()) return true;
    self->foreign_graft = tools_target_find_graft(self->arena, self->options->target.graft_directory, error);
    return self->foreign_graft != NULL;
}

static bool trust_keys(publisher *self, base_error *error)
{
    for (int i = 0; i < self->options->keys.count; i++) {
        channel_key key;
        if (!tools_key_read(CHANNEL_PUBLIC_LABEL, self->options->keys.items[i], &key, error)) return false;
        BASE_PUSH(self->arena, self->bundle.updates.keys,
                  TEXT(self, "%s", channel_key_print(CHANNEL_PUBLIC_LABEL, &key).text));
    }
    self->bundle.updates.trial_seconds = (uint32_t)self->options->trial_seconds;
    const char *fault = channel_name_fault(without_extension(self, base_path_name(self->options->paths[0])));
    return !fault || !self->options->keys.count ||
           tools_fail("the app can take no update: its name %s", fault);
}

static bool summarize(const publisher *self, base_error *error)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < self->bundle.files.count; i++) {
        base_file_status status;
        const char *path = tools_bundle_path(&self->bundle, self->bundle.files.items[i].name);
        if (base_file_get_status(path, &status)) size += status.size;
    }
    char *launcher = base_copy_string(
        tools_bundle_path(&self->bundle, self->launcher ? self->launcher : self->bundle.app));
    *self->summary = (tools_publish_summary){launcher, self->bundle.files.count, size};
    return launcher || base_fail_out_of_memory(error);
}

static bool publish(base_arena *arena, void *context, base_error *error)
{
    publisher *self = context;
    self->arena = self->bundle.arena = self->dependencies.arena = arena;
    if (!base_output_check(self->bundle.directory, error) || !trust_keys(self, error)) return false;
    tools_app app;
    if (!tools_target_choose(self->options->target.runtime_identifier) ||
        !tools_app_inspect(&app, self->options->paths[0], self->options->runtime) ||
        !take_target(self, error))
        return false;
    const vm_assembly *assembly = (vm_assembly *)app.assembly;
    if (!assembly->module->image->entry_point) return tools_fail("%s has no Main", self->options->paths[0]);
    if (!*base_path_extension(assembly->path))
        return tools_fail("%s needs the extension .dll, since the launcher takes its name",
                          self->options->paths[0]);

    choose_places(self, assembly);
    if (!tools_dependencies_add_app(&self->dependencies, &app, self->options->count - 1,
                                    self->options->paths + 1) ||
        !tools_dependencies_keep(&self->dependencies, self->options->keep, &self->keeps_framework_module) ||
        !(self->scratch = base_directory_create_temporary(error)) || !add_graft(self))
        return false;
    for (uint32_t i = 0; i < self->dependencies.assemblies.count; i++) {
        const vm_assembly *needed = self->dependencies.assemblies.items[i];
        if (is_apps_own(self, needed))
            add_app_assembly(self, needed);
        else if (!add_framework_assembly(self, needed, error))
            return false;
    }
    add_framework_licences(self);
    if (self->target->runtime_pack)
        tools_fail(
            "warning: the class library is that of %s, whose native libraries do not run on %s and are left "
            "out. Link the app with 'graft link', or add them: see platforms.md.",
            self->target->runtime_pack, self->target->runtime_identifier);
    if (!self->options->has_no_module && !add_modules(self, app.runtime, error)) return false;
    add_app_files(self);

    return tools_bundle_write(&self->bundle, error) && summarize(self, error);
}

bool tools_publish(const tools_publish_options *options, tools_publish_summary *summary)
{
    publisher self = {.options = options, .summary = summary, .bundle.directory = options->directory};
    base_interrupts_defer();
    bool is_published = tools_with_scratch(publish, &self);
    if (self.scratch) base_directory_remove_tree(self.scratch);
    base_free(self.scratch);
    base_interrupts_resume();
    return is_published;
}
