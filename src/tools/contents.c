#include "tools/contents.h"

#include "api/api.h"
#include "app/config.h"
#include "app/deps.h"
#include "base/file.h"
#include "base/target.h"
#include "metadata/lookup.h"
#include "tools/report.h"
#include "update/channel/format.h"
#include "vm/loader/framework.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct finder {
    tools_contents *contents;
    base_arena *arena;
    const char *build; /* The app's folder. */
    bool is_self_contained;
    bool ships_symbols; /* The app's own PDB shipped. */
    bool is_sound;      /* Each fault is reported, and the search goes on. */
} finder;

typedef BASE_VECTOR(const char *) name_list;

#define TEXT(self, ...) base_arena_printf((self)->arena, __VA_ARGS__)
#define REFUSE(self, ...) ((self)->is_sound = tools_fail(__VA_ARGS__))

static const char *join(const finder *self, const char *directory, const char *name)
{
    return base_scratch_keep(self->arena, base_path_join(directory, name));
}

static const char *stem_of(const finder *self, const char *path)
{
    return base_arena_copy_text(self->arena, path, (size_t)(base_path_extension(path) - path));
}

typedef struct listing {
    base_arena *arena;
    name_list names;
} listing;

static bool add_name(const char *name, void *context)
{
    listing *list = context;
    return BASE_PUSH(list->arena, list->names, base_arena_copy_string(list->arena, name));
}

static name_list names_in(finder *self, const char *directory)
{
    listing list = {.arena = self->arena};
    base_error error;
    if (!base_directory_list(directory, add_name, &list, &error)) REFUSE(self, "%s", error.message);
    return list.names;
}

/* ---- Adding a file ---- */

static const tools_content *find_file(const finder *self, const char *name)
{
    for (uint32_t i = 0; i < self->contents->files.count; i++)
        if (channel_compare_names(self->contents->files.items[i].name, name) == 0)
            return &self->contents->files.items[i];
    return NULL;
}

static bool has_assembly(const finder *self, const char *assembly)
{
    for (uint32_t i = 0; i < self->contents->files.count; i++) {
        const char *other = self->contents->files.items[i].assembly;
        const char *name = self->contents->files.items[i].name;
        /* A plug-in's private copy does not stand for the app's. */
        bool is_apps = !strchr(name, '/') || base_after_prefix(name, "runtimes/");
        if (other && is_apps && strcasecmp(other, assembly) == 0) return true;
    }
    return false;
}

/* False if it is there already, or cannot be. */
static bool add_file(finder *self, const char *source, const char *name)
{
    const tools_content *earlier = find_file(self, name);
    const char *fault = channel_name_fault(name);
    if (earlier && !base_paths_are_one_file(earlier->source, source))
        return REFUSE(self, "%s and %s would both be %s, where letter case does not count", earlier->source,
                      source, name);
    if (fault) return REFUSE(self, "%s: its name in the update, %s, %s", source, name, fault);
    if (self->contents->files.count == CHANNEL_MAX_FILES)
        return self->is_sound && REFUSE(self, "an update is limited to %d files", CHANNEL_MAX_FILES);
    return !earlier && BASE_PUSH(self->arena, self->contents->files, (tools_content){name, source, NULL});
}

static void add_if_there(finder *self, const char *source, const char *name)
{
    if (base_file_exists(source)) add_file(self, source, name);
}

/* ---- Assemblies ---- */

static bool has_shipped(const finder *self, const char *name)
{
    return base_file_exists(join(self, self->contents->shipped, name));
}

static bool is_shipped_as(const finder *self, const char *source, const char *name)
{
    base_mapping built, shipped = {0};
    bool is_same = base_file_map(source, &built, NULL) &&
                   base_file_map(join(self, self->contents->shipped, name), &shipped, NULL) &&
                   built.size == shipped.size &&
                   (!built.size || !memcmp(built.bytes, shipped.bytes, built.size));
    base_file_unmap(&built);
    base_file_unmap(&shipped);
    return is_same;
}

/* Graft.Runtime.dll is one half of the runtime that shipped, so it goes only with that. */
static bool is_runtimes_own(const finder *self, const char *assembly)
{
    return strcasecmp(assembly, API_MANAGED_LIBRARY) == 0 ||
           (self->is_self_contained && vm_name_is_framework(assembly));
}

static void add_satellites(finder *self, const char *source, const char *name, const char *assembly)
{
    const char *directory = base_scratch_keep(self->arena, base_path_directory(source));
    const char *folder = base_arena_copy_text(self->arena, name, (size_t)(base_path_name(name) - name));
    name_list cultures = names_in(self, directory);
    for (uint32_t i = 0; i < cultures.count; i++) {
        const char *satellite = TEXT(self, "%s/%s.resources.dll", cultures.items[i], assembly);
        add_if_there(self, join(self, directory, satellite), TEXT(self, "%s%s", folder, satellite));
    }
}

static void add_assembly(finder *self, const char *source, const char *name)
{
    base_error error;
    meta_image *image = meta_open_file(source, &error);
    if (!image) {
        REFUSE(self, "%s", error.message);
        return;
    }
    vm_assembly_name own = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN);
    bool is_satellite = own.culture && *own.culture, has_machine_code = image->is_ready_to_run;
    const char *assembly = base_arena_copy_string(self->arena, own.name);
    meta_close(image);
    if (strcasecmp(assembly, API_MANAGED_LIBRARY) == 0 || !add_file(self, source, name) || is_satellite)
        return;
    bool is_changed = !is_shipped_as(self, source, name);
    if (has_machine_code && is_changed)
        REFUSE(self, "%s has machine code, which an update never ships: build it without ReadyToRun", source);
    BASE_LAST(self->contents->files).assembly = assembly;
    /* A studio that kept its symbols from players does not want an update to bring them. */
    const char *symbols = TEXT(self, "%s.pdb", stem_of(self, name));
    if (is_changed && (has_shipped(self, name) ? has_shipped(self, symbols) : self->ships_symbols))
        add_if_there(self, TEXT(self, "%s.pdb", stem_of(self, source)), symbols);
    add_satellites(self, source, name, assembly);
}

/* By its path in the app's folder, unless there is none there or the update has one of its name. */
static void add_built_assembly(finder *self, const char *name)
{
    const char *source = join(self, self->build, name), *assembly = stem_of(self, base_path_name(name));
    if (!has_assembly(self, assembly) && !is_runtimes_own(self, assembly) && tools_is_assembly(source))
        add_assembly(self, source, name);
}

/* A package's files for this platform come first, and so take the place of its portable ones. */
static bool add_packages(finder *self, const char *deps_path, base_error *error)
{
    app_deps deps = {.arena = self->arena};
    if (base_file_exists(deps_path) && !app_deps_read(&deps, deps_path, error)) return false;
    for (int is_portable = 0; is_portable <= 1; is_portable++) {
        for (uint32_t i = 0; i < deps.assets.count; i++) {
            const app_asset *asset = &deps.assets.items[i];
            if (asset->kind == APP_ASSET_ASSEMBLY &&
                asset->choice == (is_portable ? APP_ASSET_PORTABLE : APP_ASSET_FOR_PLATFORM))
                add_built_assembly(self, asset->path);
        }
    }
    return true;
}

/* The list grows as it is read. */
static void add_referenced(finder *self)
{
    for (uint32_t i = 0; i < self->contents->files.count; i++) {
        tools_content file = self->contents->files.items[i];
        meta_image *image = file.assembly ? meta_open_file(file.source, NULL) : NULL;
        if (!image) continue;
        meta_range references = meta_table_rows(image, META_TABLE_ASSEMBLYREF);
        for (meta_token reference = references.first; reference < references.end; reference++) {
            const char *name = TEXT(self, "%s.dll", meta_name(image, reference));
            if (strchr(name, '/')) continue;
            add_built_assembly(self, name);
        }
        meta_close(image);
    }
}

/* Those that shipped are plug-ins, which the app loads by name. */
static void add_rebuilt(finder *self, name_list built)
{
    for (uint32_t i = 0; i < built.count; i++)
        if (channel_name_ends_with(built.items[i], ".dll") && has_shipped(self, built.items[i]))
            add_built_assembly(self, built.items[i]);
}

/* ---- What is named ---- */

static bool starts_with(base_mapping file, const char *start, size_t size)
{
    return file.size >= size && memcmp(file.bytes, start, size) == 0;
}

/* ELF, 64-bit and universal Mach-O, and PE. */
static bool is_machine_code(base_mapping file)
{
    uint32_t header = 0;
    if (file.size >= 64) memcpy(&header, file.bytes + 60, sizeof header);
    return starts_with(file, "\177ELF", 4) || starts_with(file, "\xCF\xFA\xED\xFE", 4) ||
           starts_with(file, "\xCA\xFE\xBA\xBE", 4) ||
           (starts_with(file, "MZ", 2) && (size_t)header + 4 <= file.size &&
            !memcmp(file.bytes + header, "PE\0", 4));
}

static bool is_secret_key(base_mapping file)
{
    char start[64] = "";
    if (file.size) memcpy(start, file.bytes, file.size < sizeof start ? file.size : sizeof start - 1);
    return strstr(start, CHANNEL_SECRET_LABEL) != NULL;
}

static void add_data(finder *self, const char *source, const char *name)
{
    base_mapping file;
    base_error error;
    if (!base_file_map(source, &file, &error))
        REFUSE(self, "%s", error.message);
    else if (is_secret_key(file))
        REFUSE(self, "%s is a secret key, which must never ship", source);
    else if (is_machine_code(file) && !tools_is_assembly(source))
        REFUSE(self, "%s is machine code, which an update never ships", source);
    else if (channel_name_ends_with(name, ".dll"))
        add_assembly(self, source, name);
    else
        add_file(self, source, name);
    base_file_unmap(&file);
}

/* A link that leads back up ends at the limit on a name's length. */
static void add_tree(finder *self, const char *source, const char *name)
{
    if (!base_directory_exists(source) || strlen(name) > CHANNEL_MAX_NAME) {
        add_data(self, source, name);
        return;
    }
    name_list names = names_in(self, source);
    for (uint32_t i = 0; i < names.count && self->is_sound; i++)
        if (*names.items[i] != '.') /* Such as .git and .DS_Store. */
            add_tree(self, join(self, source, names.items[i]),
                     *name ? TEXT(self, "%s/%s", name, names.items[i]) : names.items[i]);
}

/* NULL if it is not in there. Both are absolute. */
static const char *name_within(const finder *self, const char *directory, const char *path)
{
    return strcmp(directory, path) == 0 ? "" : base_after_prefix(path, join(self, directory, ""));
}

/* What is in the app's folder keeps its place there. Anything else goes at the top, as in a published folder.
 */
static void add_named(finder *self, const char *path)
{
    const char *absolute = base_scratch_keep(self->arena, base_path_absolute(path));
    const char *name = name_within(self, self->build, absolute);
    add_tree(self, path, name ? name : base_path_name(absolute));
}

/* ---- What is left out ---- */

static void warn_of_libraries(finder *self, const char *folder)
{
    const char *directory = join(self, self->build, folder);
    name_list names = base_directory_exists(directory) ? names_in(self, directory) : (name_list){0};
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = TEXT(self, "%s%s", folder, names.items[i]),
                   *source = join(self, self->build, name);
        if (base_target_names_library(base_target_current(), name) && !tools_is_assembly(source) &&
            has_shipped(self, name) && !is_shipped_as(self, source, name))
            tools_fail(
                "warning: %s has changed, but an update ships no machine code: players keep the old one",
                source);
    }
}

/* Unless it is the launcher, a PDB or one of Graft's own, the new build would run with the old file. */
static bool is_left_stale(const finder *self, const char *source, const char *name)
{
    const char *file = base_path_name(name);
    if (channel_name_ends_with(name, ".pdb") || base_after_prefix(name, "graft-") ||
        is_runtimes_own(self, stem_of(self, file)) || find_file(self, name) ||
        is_shipped_as(self, source, name))
        return false;
    base_mapping built = {0};
    bool is_program = base_file_map(source, &built, NULL) && is_machine_code(built);
    base_file_unmap(&built);
    return !is_program || tools_is_assembly(source);
}

/* A link that leads back up ends at the limit on a name's length. */
static void warn_of_unnamed(finder *self, const char *folder)
{
    name_list names = names_in(self, join(self, self->build, folder));
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = TEXT(self, "%s%s", folder, names.items[i]);
        const char *source = join(self, self->build, name),
                   *shipped = join(self, self->contents->shipped, name);
        if (*names.items[i] == '.' || strlen(name) > CHANNEL_MAX_NAME ||
            base_paths_are_one_file(source, shipped))
            continue;
        if (base_directory_exists(source) && base_directory_exists(shipped))
            warn_of_unnamed(self, TEXT(self, "%s/", name));
        else if (base_file_exists(source) && base_file_exists(shipped) && is_left_stale(self, source, name))
            tools_fail("warning: %s has changed, but is not named, so players get the shipped one", source);
    }
}

static void warn_of_the_rest(finder *self, name_list built)
{
    for (uint32_t i = 0; i < built.count; i++) {
        const char *name = built.items[i], *source = join(self, self->build, name);
        const char *assembly = stem_of(self, name);
        if (channel_name_ends_with(name, ".dll") && !find_file(self, name) && !has_assembly(self, assembly) &&
            !is_runtimes_own(self, assembly) && tools_is_assembly(source))
            tools_fail("warning: nothing refers to %s, so it is left out: name it if the app loads it",
                       source);
    }
    warn_of_unnamed(self, "");
    warn_of_libraries(self, "");
    for (const char *const *platform = base_target_current()->platforms; *platform; platform++)
        warn_of_libraries(self, TEXT(self, "runtimes/%s/native/", *platform));
}

static int compare_files(const void *first, const void *second)
{
    return channel_compare_names(((const tools_content *)first)->name, ((const tools_content *)second)->name);
}

bool tools_contents_find(tools_contents *contents, int count, char *const *paths, base_error *error)
{
    finder self = {.contents = contents, .arena = contents->arena, .is_sound = true};
    const char *app = base_scratch_keep(self.arena, base_path_absolute(paths[0]));
    self.build = base_scratch_keep(self.arena, base_path_directory(app));
    self.is_self_contained = base_file_exists(join(&self, self.build, "System.Private.CoreLib.dll"));
    self.ships_symbols = has_shipped(&self, TEXT(&self, "%s.pdb", stem_of(&self, base_path_name(app))));
    add_assembly(&self, paths[0], base_path_name(app));
    if (!self.is_sound) return false;

    const char *settings[] = {app_config_path(self.arena, app), app_deps_path(self.arena, app)};
    /* A host of the studio's own that shipped without them has no use for them. */
    for (size_t i = 0; i < BASE_COUNT(settings); i++)
        if (has_shipped(&self, APP_BUNDLE_MANIFEST) || has_shipped(&self, base_path_name(settings[i])))
            add_if_there(&self, settings[i], base_path_name(settings[i]));
    if (!add_packages(&self, settings[1], error)) return false;
    for (int i = 1; i < count; i++)
        add_named(&self, paths[i]);
    name_list built = names_in(&self, self.build);
    add_rebuilt(&self, built);
    add_referenced(&self);
    warn_of_the_rest(&self, built);
    if (contents->files.count)
        qsort(contents->files.items, contents->files.count, sizeof *contents->files.items, compare_files);
    return self.is_sound;
}
