/* graft publish: chooses the files of a folder that runs an app where no .NET is installed. */
#include "bundle.h"
#include "cli.h"
#include "dependencies.h"

#include "aot/aot.h"
#include "api/api.h"
#include "app/deps.h"
#include "app/framework.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/output.h"
#include "base/system.h"
#include "base/target.h"
#include "base/text.h"
#include "metadata/lookup.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define NOTICES "graft-notices.txt"
#define FRAMEWORK_VERSIONS "shared/" APP_CORE_FRAMEWORK "/"

/* The tool's own libraries, which a machine may lack. The tool looks for them in "lib" beside itself. */
static const char *const carried_libraries[] = {"gc.", "atomic_ops.", "ffi."};
/* How the names of .NET's own libraries start, after the target's prefix. A self-contained app has them among
 * its files. */
static const char *const dotnet_libraries[] = {"System.",  "clr",         "coreclr",
                                               "hostfxr.", "hostpolicy.", "mscord"};
/* As an installation spells them, and as NuGet's runtime pack does. */
static const char *const framework_licences[][2] = {{"LICENSE.txt", "LICENSE.TXT"},
                                                    {"ThirdPartyNotices.txt", "THIRD-PARTY-NOTICES.TXT"}};

typedef struct publisher {
    graft_options runtime;
    const base_target *target;
    const char *keep, *module;
    bool has_no_module;
    int count;
    char **paths;

    base_arena *arena;
    cli_bundle bundle;
    cli_needs needs;
    const char *app_stem;       /* The app's path without ".dll". */
    const char *app_directory;  /* This and the next two end with a slash. */
    const char *installation;   /* Where the framework's "shared" folder is. NULL if it has none. */
    const char *framework_name; /* Its folder in the bundle. */
    char *scratch;              /* Where the module is built. */
} publisher;

#define TEXT(self, ...) base_arena_printf((self)->arena, __VA_ARGS__)

static const char *without_extension(publisher *self, const char *path)
{
    return base_arena_copy_text(self->arena, path, (size_t)(base_path_extension(path) - path));
}

static bool add_if_there(publisher *self, const char *source, const char *name)
{
    if (!source || !base_file_exists(source)) return false;
    if (!cli_bundle_has(&self->bundle, name))
        BASE_PUSH(self->arena, self->bundle.files, (cli_bundle_file){TEXT(self, "%s", name), source});
    return true;
}

static void add_from_app(publisher *self, const char *name)
{
    add_if_there(self, TEXT(self, "%s%s", self->app_directory, name), name);
}

/* ---- Assemblies ---- */

static bool keep_if_assembly(const char *file, void *context)
{
    publisher *self = context;
    if (strcmp(base_path_extension(file), ".dll") == 0)
        cli_needs_add_whole(&self->needs, without_extension(self, file));
    return true;
}

static bool keep_more(publisher *self)
{
    size_t length;
    for (const char *rest = self->keep; rest && *(rest += strspn(rest, ", ")); rest += length) {
        const char *name = base_arena_copy_text(self->arena, rest, length = strcspn(rest, ", "));
        if (strcmp(name, "all") == 0)
            base_directory_list(vm_framework_directory(), keep_if_assembly, self, NULL);
        else if (!cli_needs_add_whole(&self->needs, name))
            return !cli_fail("--keep: there is no assembly %s", name);
    }
    return true;
}

/* The project's own list also has the packages that it only loads by name. A self-contained app's has all of
 * the framework too. */
static void add_listed_dependencies(publisher *self)
{
    app_deps deps = {.arena = self->arena};
    app_deps_read(&deps, TEXT(self, "%s.deps.json", self->app_stem), NULL);
    for (uint32_t i = 0; i < deps.assets.count; i++) {
        const app_asset *asset = &deps.assets.items[i];
        if (asset->kind == APP_ASSET_ASSEMBLY && asset->choice != APP_ASSET_FOR_PLATFORM &&
            !base_after_prefix(asset->package, "runtimepack.Microsoft.NETCore.App."))
            cli_needs_add_whole(&self->needs, without_extension(self, asset->path));
    }
}

static bool find_assemblies(publisher *self, cli_app app)
{
    cli_needs_add(&self->needs, (vm_assembly *)app.assembly);
    for (int i = 1; i < self->count; i++) {
        graft_assembly *further = cli_app_load_further(&app, self->paths[i]);
        if (!further) return false;
        cli_needs_add(&self->needs, (vm_assembly *)further);
    }
    add_listed_dependencies(self);
    cli_needs_add_whole(&self->needs, API_MANAGED_LIBRARY);
    for (uint32_t i = 0; i < self->needs.lacks.count; i++) {
        cli_lack lack = self->needs.lacks.items[i];
        if (lack.is_certain && !lack.requester->is_framework)
            cli_fail("warning: %s refers to %s, which was not found", lack.requester->name, lack.name);
    }
    return keep_more(self);
}

static bool is_apps_own(const publisher *self, const vm_assembly *assembly)
{
    return !assembly->is_framework &&
           !(self->installation &&
             base_after_prefix(assembly->path, TEXT(self, "%sshared/", self->installation)));
}

static void add_framework_assembly(publisher *self, const vm_assembly *assembly)
{
    const char *file = base_path_name(assembly->path);
    /* A further framework, such as ASP.NET Core, keeps its place beside .NET's own. */
    add_if_there(self, assembly->path,
                 assembly->is_framework ? TEXT(self, "%s%s", self->framework_name, file)
                                        : base_after_prefix(assembly->path, self->installation));
    const meta_image *image = assembly->module->image;
    meta_range libraries = meta_table_rows(image, META_TABLE_MODULEREF);
    for (meta_token library = libraries.first; library < libraries.end; library++) {
        const char *name = TEXT(self, "%s%s", meta_name(image, library), self->target->library_suffix);
        add_if_there(self, TEXT(self, "%s/%s", vm_framework_directory(), name),
                     TEXT(self, "%s%s", self->framework_name, name));
    }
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
    if (is_library && !is_dotnet_library(search->publisher, file))
        add_from_app(search->publisher, TEXT(search->publisher, "%s%s", search->folder, file));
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
    };
    for (size_t i = 0; i < BASE_COUNT(framework_licences); i++) {
        bool is_found = false;
        for (size_t j = 0; j < BASE_COUNT(folders) && !is_found; j++)
            is_found = folders[j] && add_licence_from(self, folders[j], framework_licences[i]);
        if (!is_found)
            cli_fail("warning: .NET's %s was not found: add it yourself", framework_licences[i][0]);
    }
}

static bool add_found(publisher *self, char *source, const char *name)
{
    return source && add_if_there(self, base_scratch_keep(self->arena, source), name);
}

static bool add_graft(publisher *self)
{
    if (!add_found(self, base_executable_path(), base_path_name(self->app_stem)))
        return !cli_fail("cannot find graft's own file, to copy as the launcher");
    for (size_t i = 0; i < BASE_COUNT(carried_libraries); i++) {
        char *path =
            base_loaded_library_path(TEXT(self, "%s%s", self->target->library_prefix, carried_libraries[i]));
        if (path) add_found(self, path, TEXT(self, "lib/%s", base_path_name(path)));
    }
    if (!self->has_no_module)
        add_found(self, api_find_companion(GRAFT_FRAMEWORK_MODULE_FILE), GRAFT_FRAMEWORK_MODULE_FILE);
    if (!add_found(self, api_find_companion(NOTICES), NOTICES))
        cli_fail("warning: " NOTICES " was not found beside graft: add its licences yourself");
    return true;
}

/* ---- The native module ---- */

static const char *compile_module(publisher *self, base_error *error)
{
    BASE_VECTOR(vm_assembly *) own = {0};
    for (uint32_t i = 0; i < self->needs.assemblies.count; i++)
        if (is_apps_own(self, self->needs.assemblies.items[i]))
            BASE_PUSH(self->arena, own, self->needs.assemblies.items[i]);
    if (!(self->scratch = base_directory_create_temporary(error))) return NULL;
    aot_options options = {.name = base_path_name(self->app_stem),
                           .target = self->target,
                           .assemblies = own.items,
                           .assembly_count = own.count,
                           .output = TEXT(self, "%s/module%s", self->scratch, self->target->library_suffix),
                           .source_directory = self->scratch,
                           .on_progress = cli_show_compiling};
    return aot_compile(&options, &(aot_report){0}, error) ? options.output : NULL;
}

static bool add_module(publisher *self, graft_runtime *runtime)
{
    graft_error refusal;
    base_error error;
    if (self->has_no_module) return true;
    if (self->module && !graft_module_open(runtime, self->module, &refusal))
        return !cli_fail("%s", refusal.message);
    const char *source = self->module ? self->module : compile_module(self, &error);
    if (!source) return !cli_fail("%s", error.message);
    self->bundle.module =
        TEXT(self, "%s.graft%s", base_path_name(self->app_stem), self->target->library_suffix);
    return add_if_there(self, source, self->bundle.module);
}

/* ---- The command ---- */

static void choose_places(publisher *self, const vm_assembly *app)
{
    const char *framework = vm_framework_directory(), *version = base_path_name(framework);
    self->bundle.app = base_path_name(app->path);
    self->app_stem = without_extension(self, app->path);
    self->app_directory =
        base_arena_copy_text(self->arena, app->path, (size_t)(self->bundle.app - app->path));
    self->framework_name =
        TEXT(self, FRAMEWORK_VERSIONS "%s/", base_after_prefix(version, "10.0.") ? version : "10.0.x");
    size_t length = (size_t)(version - framework), below = strlen(FRAMEWORK_VERSIONS);
    if (length > below && base_after_prefix(version - below - 1, "/" FRAMEWORK_VERSIONS))
        self->installation = base_arena_copy_text(self->arena, framework, length - below);
}

static void print_summary(const publisher *self)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < self->bundle.files.count; i++) {
        base_file_status status;
        if (base_file_get_status(self->bundle.files.items[i].source, &status)) size += status.size;
    }
    printf("%s: %u files, %.1f MB\n", cli_bundle_path(&self->bundle, base_path_name(self->app_stem)),
           self->bundle.files.count, (double)size / (1 << 20));
}

static int publish(base_arena *arena, void *context)
{
    publisher *self = context;
    self->arena = self->bundle.arena = self->needs.arena = arena;
    base_error error;
    if (!base_output_check(self->bundle.directory, &error)) return cli_fail("%s", error.message);
    cli_app app;
    if (!cli_app_open(&app, self->paths[0], self->runtime)) return CLI_FAILURE;
    const vm_assembly *assembly = (vm_assembly *)app.assembly;
    if (!assembly->module->image->entry_point) return cli_fail("%s has no Main", self->paths[0]);
    if (!*base_path_extension(assembly->path))
        return cli_fail("%s needs the extension .dll, since the launcher takes its name", self->paths[0]);

    choose_places(self, assembly);
    if (!find_assemblies(self, app) || !add_graft(self)) return CLI_FAILURE;
    for (uint32_t i = 0; i < self->needs.assemblies.count; i++) {
        const vm_assembly *needed = self->needs.assemblies.items[i];
        (is_apps_own(self, needed) ? add_app_assembly : add_framework_assembly)(self, needed);
    }
    add_framework_licences(self);
    if (!add_module(self, app.runtime)) return CLI_FAILURE;
    add_app_files(self);

    if (!cli_bundle_write(&self->bundle, &error)) return cli_fail("%s", error.message);
    print_summary(self);
    return CLI_SUCCESS;
}

static int run(int count, char **words)
{
    publisher self = {.runtime = GRAFT_OPTIONS_INIT, .target = base_target_host(), .paths = words};
    const cli_option known[] = {
        {.name = "-o", .value = &self.bundle.directory},
        {.name = "--keep", .value = &self.keep},
        {.name = "--aot", .value = &self.module},
        {.name = "--no-aot", .flag = &self.has_no_module},
        {.name = "--framework", .value = &self.runtime.framework_directory},
        {0},
    };
    self.count = cli_parse(&cli_publish_command, known, (cli_operands){1, INT_MAX}, count, words);
    if (!self.bundle.directory) return cli_fail_usage(&cli_publish_command, "publish needs -o");
    if (self.module && self.has_no_module)
        return cli_fail_usage(&cli_publish_command, "choose --aot or --no-aot");
    base_interrupts_defer();
    int status = cli_with_arena(publish, &self);
    if (self.scratch) base_directory_remove_tree(self.scratch);
    base_free(self.scratch);
    base_interrupts_resume();
    return status;
}

const cli_command cli_publish_command = {
    "publish",
    "-o DIR [OPTIONS] APP.dll [ASSEMBLY...]",
    "Make a folder that runs the app where no .NET is installed",
    "DIR/APP starts it. Further assemblies are those that it loads by name. Only files that an earlier\n"
    "publish wrote are replaced or removed.\n\n"
    "  -o DIR           The folder to write.\n"
    "  --keep LIST      Also keep these framework assemblies, for later updates; or 'all'.\n"
    "  --aot MODULE     Take this module from 'graft aot', instead of compiling one.\n"
    "  --no-aot         Include no native module, not even the framework's.\n" CLI_FRAMEWORK_HELP,
    run,
};
