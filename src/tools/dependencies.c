#include "tools/dependencies.h"

#include "api/api.h"
#include "app/deps.h"
#include "base/file.h"
#include "base/text.h"
#include "metadata/lookup.h"
#include "tools/app.h"
#include "tools/report.h"
#include "vm/exceptions/exception.h"

#include <ctype.h>
#include <string.h>

typedef enum rule_kind {
    RULE_WITH,
    RULE_FOR,
    RULE_FOR_APP,
} rule_kind;

static const struct {
    rule_kind kind;
    const char *cause;
    const char *needed;
} rules[] = {
#define WITH(cause, needed) {RULE_WITH, cause, needed},
#define FOR(cause, needed) {RULE_FOR, cause, needed},
#define FOR_APP(cause, needed) {RULE_FOR_APP, cause, needed},
#include "tools/dependencies.def"
#undef WITH
#undef FOR
#undef FOR_APP
};

/* ---- Binding ---- */

static void note_missing(tools_dependencies *dependencies, tools_missing_assembly missing)
{
    for (uint32_t i = 0; i < dependencies->missing.count; i++) {
        tools_missing_assembly *known = &dependencies->missing.items[i];
        if (known->requester != missing.requester || strcmp(known->name, missing.name) != 0) continue;
        known->is_certain |= missing.is_certain;
        return;
    }
    missing.name = base_arena_copy_string(dependencies->arena, missing.name);
    BASE_PUSH(dependencies->arena, dependencies->missing, missing);
}

/* If it is missing, that is held against `requester`, unless that is NULL. */
static vm_assembly *find(tools_dependencies *dependencies, vm_assembly_name name, vm_assembly *requester,
                         bool is_certain)
{
    vm_assembly *found = vm_assembly_bind(vm_context_default(), &name, NULL, &(base_error){0});
    vm_exception_take();
    if (found)
        tools_dependencies_add(dependencies, found);
    else if (requester)
        note_missing(dependencies, (tools_missing_assembly){name.name, requester, is_certain});
    return found;
}

static vm_assembly_name any_version(const char *name)
{
    return (vm_assembly_name){.name = name, .version = {-1, -1, -1, -1}};
}

/* A facade refers to most of the framework, so only the forwarders of the types in use are followed. */
static void follow_type(tools_dependencies *dependencies, vm_assembly *assembly, const char *name_space,
                        const char *name, vm_assembly *requester, bool is_certain)
{
    enum {
        MOST_FORWARDERS = 16 /* More is a cycle. */
    };
    for (unsigned i = 0; assembly && i < MOST_FORWARDERS; i++) {
        const meta_image *image = assembly->module->image;
        meta_token target =
            meta_cell(image, meta_find_type(image, name_space, name), META_EXPORTEDTYPE_IMPLEMENTATION);
        if (!meta_token_is(image, target, META_TABLE_ASSEMBLYREF)) return;
        assembly = find(dependencies, vm_assembly_name_at(image, target), requester, is_certain);
    }
}

static void add_referenced(tools_dependencies *dependencies, vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    meta_range types = meta_table_rows(image, META_TABLE_TYPEREF);
    for (meta_token type = types.first; type < types.end; type++) {
        meta_token scope = meta_cell(image, type, META_TYPEREF_SCOPE);
        if (!meta_token_is(image, scope, META_TABLE_ASSEMBLYREF)) continue;
        vm_assembly *named = find(dependencies, vm_assembly_name_at(image, scope), assembly, true);
        follow_type(dependencies, named, meta_namespace(image, type), meta_name(image, type), assembly, true);
    }
}

/* ---- What the framework loads by name ---- */

static bool has_row_named(const meta_image *image, meta_table table, const char *name)
{
    meta_range rows = meta_table_rows(image, table);
    for (meta_token row = rows.first; row < rows.end; row++)
        if (strcmp(meta_name(image, row), name) == 0) return true;
    return false;
}

static bool rule_applies(rule_kind kind, const char *cause, const vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    if (kind == RULE_WITH) return strcmp(assembly->name, cause) == 0;
    if (kind == RULE_FOR_APP && assembly->is_framework) return false;
    return has_row_named(image, META_TABLE_TYPEREF, cause) ||
           has_row_named(image, META_TABLE_MEMBERREF, cause);
}

/* ---- What an app names in strings ---- */

static bool is_in_name(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("._`+-", character));
}

static void follow_type_name(tools_dependencies *dependencies, vm_assembly *assembly, const char *start,
                             const char *end, vm_assembly *requester)
{
    char *name = base_arena_copy_text(dependencies->arena, start, (size_t)(end - start));
    name[strcspn(name, "+")] = '\0';
    char *dot = strrchr(name, '.');
    if (dot) *dot = '\0';
    follow_type(dependencies, assembly, dot ? name : "", dot ? dot + 1 : name, requester, false);
}

/* Most text with a comma names nothing, so only what looks like the framework's can be missed. */
static vm_assembly *find_mentioned(tools_dependencies *dependencies, const char *start, const char *end,
                                   vm_assembly *requester)
{
    const char *name = base_arena_copy_text(dependencies->arena, start, (size_t)(end - start));
    bool is_telling = strncmp(name, "System.", strlen("System.")) == 0;
    return find(dependencies, any_version(name), is_telling ? requester : NULL, false);
}

/* Finds each "Type, Assembly", and takes a text that is one dotted name for an assembly's. */
static void add_mentioned(tools_dependencies *dependencies, const char *text, size_t size,
                          vm_assembly *requester)
{
    const char *end = text + size;
    for (const char *word = text, *after; word < end; word = after + 1) {
        for (after = word; after < end && is_in_name(*after);)
            after++;
        if (word == text && after == end && memchr(text, '.', size))
            find_mentioned(dependencies, text, end, NULL);
        if (after == word || after == end || *after != ',') continue;

        const char *name = after + 1;
        while (name < end && *name == ' ')
            name++;
        const char *name_end = name;
        while (name_end < end && is_in_name(*name_end))
            name_end++;
        vm_assembly *assembly =
            name < name_end ? find_mentioned(dependencies, name, name_end, requester) : NULL;
        if (!assembly) continue;
        follow_type_name(dependencies, assembly, word, after, requester);
        /* In an attribute, the byte that gives a string's length may look like a letter. */
        follow_type_name(dependencies, assembly, word + 1, after, requester);
    }
}

static void add_named_in_strings(tools_dependencies *dependencies, vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    meta_blob literal;
    for (meta_token token = meta_make_token(META_TABLE_USER_STRING, 1);
         meta_user_string(image, token, &literal);) {
        char *text =
            base_arena_alloc(dependencies->arena, base_utf16_to_utf8(literal.bytes, literal.size / 2, NULL));
        add_mentioned(dependencies, text, base_utf16_to_utf8(literal.bytes, literal.size / 2, text),
                      assembly);
        token = meta_next_user_string(image, token);
    }
    meta_range attributes = meta_table_rows(image, META_TABLE_CUSTOMATTRIBUTE);
    for (meta_token attribute = attributes.first; attribute < attributes.end; attribute++) {
        meta_blob value = meta_cell_blob(image, attribute, META_CUSTOMATTRIBUTE_VALUE);
        if (value.size) add_mentioned(dependencies, (const char *)value.bytes, value.size, assembly);
    }
}

void tools_dependencies_add(tools_dependencies *dependencies, vm_assembly *assembly)
{
    for (uint32_t i = 0; i < dependencies->assemblies.count; i++)
        if (dependencies->assemblies.items[i] == assembly) return;
    BASE_PUSH(dependencies->arena, dependencies->assemblies, assembly);
    add_referenced(dependencies, assembly);
    for (size_t i = 0; i < BASE_COUNT(rules); i++)
        if (rule_applies(rules[i].kind, rules[i].cause, assembly))
            find(dependencies, any_version(rules[i].needed), assembly, true);
    if (!assembly->is_framework) add_named_in_strings(dependencies, assembly);
}

bool tools_dependencies_add_whole(tools_dependencies *dependencies, const char *name)
{
    vm_assembly *assembly = find(dependencies, any_version(name), NULL, false);
    if (!assembly) return false;
    const meta_image *image = assembly->module->image;
    meta_range types = meta_table_rows(image, META_TABLE_EXPORTEDTYPE);
    for (meta_token type = types.first; type < types.end; type++)
        follow_type(dependencies, assembly, meta_namespace(image, type), meta_name(image, type), NULL, false);
    return true;
}

/* ---- A whole app ---- */

static const char *without_extension(tools_dependencies *dependencies, const char *path)
{
    return base_arena_copy_text(dependencies->arena, path, (size_t)(base_path_extension(path) - path));
}

/* The project's own list also has the packages that it only loads by name. A self-contained app's has all of
 * the framework too. */
static void add_listed(tools_dependencies *dependencies, const vm_assembly *app)
{
    app_deps deps = {.arena = dependencies->arena};
    app_deps_read(&deps,
                  base_arena_printf(deps.arena, "%s.deps.json", without_extension(dependencies, app->path)),
                  NULL);
    for (uint32_t i = 0; i < deps.assets.count; i++) {
        const app_asset *asset = &deps.assets.items[i];
        if (asset->kind == APP_ASSET_ASSEMBLY && asset->choice != APP_ASSET_FOR_PLATFORM &&
            !base_after_prefix(asset->package, "runtimepack.Microsoft.NETCore.App."))
            tools_dependencies_add_whole(dependencies, without_extension(dependencies, asset->path));
    }
}

bool tools_dependencies_add_app(tools_dependencies *dependencies, const tools_app *app, int further_count,
                                char *const *further_paths)
{
    tools_dependencies_add(dependencies, (vm_assembly *)app->assembly);
    for (int i = 0; i < further_count; i++) {
        graft_assembly *further = tools_app_load_further(app, further_paths[i]);
        if (!further) return false;
        tools_dependencies_add(dependencies, (vm_assembly *)further);
    }
    add_listed(dependencies, (vm_assembly *)app->assembly);
    tools_dependencies_add_whole(dependencies, API_MANAGED_LIBRARY);
    for (uint32_t i = 0; i < dependencies->missing.count; i++) {
        tools_missing_assembly missing = dependencies->missing.items[i];
        if (missing.is_certain && !missing.requester->is_framework)
            tools_fail("warning: %s refers to %s, which was not found", missing.requester->name,
                       missing.name);
    }
    return true;
}

static bool keep_if_assembly(const char *file, void *dependencies)
{
    if (strcmp(base_path_extension(file), ".dll") == 0)
        tools_dependencies_add_whole(dependencies, without_extension(dependencies, file));
    return true;
}

bool tools_dependencies_keep(tools_dependencies *dependencies, const char *list, bool *keeps_native)
{
    size_t length;
    for (const char *rest = list; rest && *(rest += strspn(rest, ", ")); rest += length) {
        const char *name = base_arena_copy_text(dependencies->arena, rest, length = strcspn(rest, ", "));
        bool is_all = strcmp(name, "all") == 0;
        if (is_all) base_directory_list(vm_framework_directory(), keep_if_assembly, dependencies, NULL);
        if (is_all || strcmp(name, "native") == 0) {
            if (keeps_native) *keeps_native = true;
        } else if (!tools_dependencies_add_whole(dependencies, name)) {
            return tools_fail("--keep: there is no assembly %s", name);
        }
    }
    return true;
}
