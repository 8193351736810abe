/* graft link: chooses the assemblies, C functions and settings of an app that is linked into a program. */
#include "tools/app.h"
#include "tools/dependencies.h"
#include "tools/il_only.h"
#include "tools/link_source.h"
#include "tools/report.h"
#include "tools/target.h"

#include "aot/aot.h"
#include "app/deps.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "interop/interop.h"
#include "interop/linked.h"
#include "metadata/lookup.h"
#include "vm/loader/symbols.h"

#include <string.h>
#include <strings.h>

#define GLOBALIZATION_LIBRARY "libSystem.Globalization.Native"
#define INVARIANT "System.Globalization.Invariant"
#define PREDEFINED_ONLY "System.Globalization.PredefinedCulturesOnly"

/* Those of .NET's libraries that need nothing from outside the program. The others open ICU, OpenSSL or
 * Kerberos when they are first used. */
static const char *const self_contained_libraries[] = {"libSystem.Native", "libSystem.IO.Compression.Native"};

typedef struct linker {
    const tools_link_options *options;
    tools_link_summary *summary;
    base_arena *arena;
    tools_dependencies dependencies;
    tools_linked_app app;
    BASE_VECTOR(const char *) warned; /* Libraries. */
    BASE_VECTOR(const char *) inputs;
    const char *satellite; /* The name of one, or NULL. */
} linker;

#define TEXT(self, ...) base_arena_printf((self)->arena, __VA_ARGS__)

/* ---- Files ---- */

static void note_input(linker *self, const char *path)
{
    if (base_file_exists(path))
        BASE_PUSH(self->arena, self->inputs, base_scratch_keep(self->arena, base_path_absolute(path)));
}

/* Frees the bytes, which may be NULL. */
static void add_read_file(linker *self, const char *name, char *bytes, size_t size)
{
    if (!bytes) return;
    meta_blob copy = {memcpy(base_arena_alloc(self->arena, size + 1), bytes, size), (uint32_t)size};
    base_free(bytes);
    BASE_PUSH(self->arena, self->app.files, (tools_linked_file){name, copy});
}

typedef struct satellite_search {
    linker *linker;
    const char *directory;
    const char *assembly_name;
} satellite_search;

static bool add_satellite(const char *culture, void *context)
{
    const satellite_search *search = context;
    const char *name = TEXT(search->linker, "%s/%s.resources.dll", culture, search->assembly_name);
    const char *path = TEXT(search->linker, "%s/%s", search->directory, name);
    note_input(search->linker, path);
    size_t size = 0;
    char *bytes = base_file_read(path, &size, NULL);
    if (bytes) search->linker->satellite = name;
    add_read_file(search->linker, name, bytes, size);
    return true;
}

static bool add_assembly(linker *self, const vm_assembly *assembly)
{
    /* The name comes from a DLL, and becomes a path with --files. */
    if (strpbrk(assembly->name, "/\\:"))
        return tools_fail("the assembly %s has a name that no file can have", assembly->name);
    const meta_image *image = assembly->module->image;
    meta_blob bytes = tools_il_only(self->arena, image);
    BASE_PUSH(self->arena, self->app.files,
              (tools_linked_file){TEXT(self, "%s.dll", assembly->name), bytes.size ? bytes : image->file});
    note_input(self, assembly->path);
    if (assembly->is_framework) return true;

    note_input(self, TEXT(self, "%.*s.pdb", (int)(base_path_extension(assembly->path) - assembly->path),
                          assembly->path));
    size_t size = 0;
    char *symbols = vm_read_pdb_beside(image, &size);
    add_read_file(self, TEXT(self, "%s.pdb", assembly->name), symbols, size);
    const char *directory = base_scratch_keep(self->arena, base_path_directory(assembly->path));
    base_directory_list(directory, add_satellite, &(satellite_search){self, directory, assembly->name}, NULL);
    return true;
}

/* ---- Functions ---- */

static bool names_library(const char *const *names, size_t count, const char *library)
{
    for (size_t i = 0; i < count; i++)
        if (interop_library_names_match(names[i], library)) return true;
    return false;
}

static bool is_linked(const linker *self, const char *library)
{
    const tools_link_options *options = self->options;
    return names_library(options->libraries.items, (size_t)options->libraries.count, library) ||
           (!options->opens_libraries &&
            names_library(self_contained_libraries, BASE_COUNT(self_contained_libraries), library));
}

static bool is_omitted(const linker *self, const char *library, const char *name)
{
    const tools_words *omitted = &self->options->omitted;
    for (int i = 0; i < omitted->count; i++)
        if (strcmp(omitted->items[i], name) == 0) return true;
    return names_library(omitted->items, (size_t)omitted->count, library);
}

static bool add_function(linker *self, const char *library, const char *name)
{
    if (!self->app.opens_libraries && interop_confined_replaces(library, name)) return true;
    if (!tools_link_is_symbol(name))
        return tools_fail("'%s' of %s is no C function's name: leave it out with --omit", name, library);
    tools_linked_function function = {library, name};
    if (!tools_link_has_function(&self->app, function)) BASE_PUSH(self->arena, self->app.functions, function);
    return true;
}

/* The host may register its own functions while it runs, and the framework names every system's libraries. */
static void warn_of_library(linker *self, const vm_assembly *assembly, const char *library)
{
    if (self->app.opens_libraries || assembly->is_framework || strcmp(library, INTEROP_HOST_LIBRARY) == 0 ||
        names_library(self->warned.items, self->warned.count, library))
        return;
    BASE_PUSH(self->arena, self->warned, library);
    tools_fail("warning: %s imports from %s, and those calls will throw: link it in with --library, or "
               "silence this with --omit",
               assembly->name, library);
}

/* All that the assembly declares, and not only what the app reaches today, since an update may call the rest.
 */
static bool add_imports(linker *self, const vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    meta_range imports = meta_table_rows(image, META_TABLE_IMPLMAP);
    for (meta_token import = imports.first; import < imports.end; import++) {
        tools_linked_function function = tools_link_import(image, import);
        const char *library = function.library, *name = function.name;
        /* A name like those of Graft's own library can only be meant for graft_function_register. */
        bool is_registered = strcmp(library, INTEROP_HOST_LIBRARY) == 0 && !tools_link_is_symbol(name);
        if (is_registered || is_omitted(self, library, name)) continue;
        if (!is_linked(self, library))
            warn_of_library(self, assembly, library);
        else if (!add_function(self, library, name))
            return false;
    }
    return true;
}

static bool add_named_functions(linker *self)
{
    const tools_words *functions = &self->options->functions;
    for (int i = 0; i < functions->count; i++) {
        const char *word = functions->items[i], *colon = strrchr(word, ':');
        if (!colon || colon == word) return tools_fail("--function takes LIBRARY:NAME, not %s", word);
        if (!add_function(self, base_arena_copy_text(self->arena, word, (size_t)(colon - word)), colon + 1))
            return false;
    }
    return true;
}

/* A misspelt name would otherwise show only on the device. */
static void warn_of_unused_libraries(const linker *self)
{
    for (int i = 0; i < self->options->libraries.count; i++) {
        const char *library = self->options->libraries.items[i];
        if (!tools_link_has_library(&self->app, library))
            tools_fail("warning: no assembly imports from %s", library);
    }
}

/* ---- Settings ---- */

static const char *value_of(const linker *self, const char *setting)
{
    const char *value = "";
    for (uint32_t i = 0; i < self->app.properties.count; i++)
        if (strcmp(self->app.properties.items[i].name, setting) == 0)
            value = self->app.properties.items[i].value;
    return value;
}

/* What is lost with them would otherwise show only on the device. */
static void do_without_cultures(linker *self)
{
    const char *invariant = value_of(self, INVARIANT), *predefined_only = value_of(self, PREDEFINED_ONLY);
    if (strcasecmp(invariant, "false") == 0)
        tools_fail("warning: the app sets " INVARIANT
                   " to false, but has cultures only with --library " GLOBALIZATION_LIBRARY);
    if (self->satellite && strcasecmp(predefined_only, "false") != 0)
        tools_fail("warning: %s cannot be used, since naming its culture throws: set " PREDEFINED_ONLY
                   " to false, or give --library " GLOBALIZATION_LIBRARY,
                   self->satellite);
    BASE_PUSH(self->arena, self->app.properties, (app_property){INVARIANT, "true"});
}

static bool add_properties(linker *self, const vm_assembly *assembly, base_error *error)
{
    const char *path = app_config_path(self->arena, assembly->path);
    note_input(self, path);
    note_input(self, app_deps_path(self->arena, assembly->path));
    app_config config = {.arena = self->arena, .is_for_elsewhere = true};
    if (!app_config_read(&config, path, self->options->runtime.framework_directory, error)) return false;
    for (uint32_t i = 0; i < config.properties.count; i++)
        BASE_PUSH(self->arena, self->app.properties, config.properties.items[i]);
    if (!self->app.opens_libraries && !is_linked(self, GLOBALIZATION_LIBRARY)) do_without_cultures(self);
    return true;
}

/* ---- The whole ---- */

static void append_for_make(base_text *text, const char *path)
{
    for (; *path; path++) {
        if (strchr(" #$", *path)) base_text_append_char(text, *path == '$' ? '$' : '\\');
        base_text_append_char(text, *path);
    }
}

/* It is written last and every time, so it can be a build's stamp too. */
static bool write_depfile(const linker *self, const char *path, base_error *error)
{
    base_text text = {0};
    append_for_make(&text, path);
    base_text_append_char(&text, ':');
    for (uint32_t i = 0; i < self->inputs.count; i++) {
        base_text_append(&text, " \\\n  ");
        append_for_make(&text, self->inputs.items[i]);
    }
    base_text_append_char(&text, '\n');
    bool is_written =
        text.failed ? base_fail_out_of_memory(error) : base_file_write(path, text.data, text.length, error);
    base_text_free(&text);
    return is_written;
}

static bool save(linker *self, base_error *error)
{
    tools_linked_app *app = &self->app;
    *self->summary = (tools_link_summary){.files = app->files.count, .functions = app->functions.count};
    for (uint32_t i = 0; i < app->files.count; i++)
        self->summary->bytes += app->files.items[i].bytes.size;
    const tools_link_options *options = self->options;
    if (options->files_directory) {
        if (!tools_link_write_folder(app, options->files_directory, error)) return false;
        /* So that a build makes one again that has been deleted. */
        for (uint32_t i = 0; i < app->files.count; i++)
            note_input(self, TEXT(self, "%s/%s", options->files_directory, app->files.items[i].name));
        app->files.count = 0;
    }
    return tools_link_write_source(app, options->directory, error) &&
           (!options->depfile || write_depfile(self, options->depfile, error));
}

/* The copies without machine code would take the place of the originals. */
static bool check_files_directory(const linker *self)
{
    const char *directory = self->options->files_directory;
    for (uint32_t i = 0; directory && i < self->dependencies.assemblies.count; i++) {
        const char *path = self->dependencies.assemblies.items[i]->path;
        if (base_paths_are_one_file(directory, base_scratch_keep(self->arena, base_path_directory(path))))
            return tools_fail("--files needs a folder of its own, and %s is read from there",
                              base_path_name(path));
    }
    return true;
}

static bool link_app(base_arena *arena, void *context, base_error *error)
{
    linker *self = context;
    const tools_link_options *options = self->options;
    self->arena = self->dependencies.arena = self->app.arena = arena;
    tools_app app;
    if (!base_output_check(options->directory, error) || !tools_target_choose(options->runtime_identifier) ||
        !tools_app_inspect(&app, options->paths[0], options->runtime) ||
        !tools_dependencies_add_app(&self->dependencies, &app, options->count - 1, options->paths + 1) ||
        !tools_dependencies_keep(&self->dependencies, options->keep, NULL) || !check_files_directory(self))
        return false;

    const vm_assembly *first = (vm_assembly *)app.assembly;
    self->app.name = aot_identifier(arena, options->name ? options->name : first->name, AOT_LONGEST_NAME);
    self->app.opens_libraries = options->opens_libraries;
    for (int i = 0; i < options->modules.count; i++)
        BASE_PUSH(arena, self->app.modules,
                  aot_identifier(arena, options->modules.items[i], AOT_LONGEST_NAME));
    for (uint32_t i = 0; i < self->dependencies.assemblies.count; i++) {
        const vm_assembly *assembly = self->dependencies.assemblies.items[i];
        if (!add_assembly(self, assembly) || !add_imports(self, assembly)) return false;
    }
    if (!add_named_functions(self)) return false;
    warn_of_unused_libraries(self);
    return add_properties(self, first, error) && save(self, error);
}

bool tools_link(const tools_link_options *options, tools_link_summary *summary)
{
    return tools_with_scratch(link_app, &(linker){.options = options, .summary = summary});
}
