/* Reading profiles, and finding the one for a method. docs/tiering.md has the format. */
#include "aot/profile/profile.h"
#include "base/hash.h"
#include "base/json.h"

#include <string.h>

/* A call is hot if the profile has seen so many. */
#define HOT_CALLS 2000.0F

/* ---- Reading ---- */

static uint32_t number_in(json_object *value)
{
    int64_t number = json_object_get_int64(value);
    return (uint32_t)BASE_MIN(BASE_MAX(number, 0), (int64_t)UINT32_MAX);
}

static uint32_t number_named(json_object *parent, const char *name)
{
    return number_in(base_json_member(parent, name, json_type_int));
}

static size_t length_of(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static json_object *item_of(json_object *array, size_t index)
{
    return index < length_of(array) ? json_object_array_get_idx(array, index) : NULL;
}

static void read_blocks(base_arena *arena, opt_profile *counts, json_object *blocks)
{
    counts->blocks = BASE_NEW_ARRAY(arena, opt_block_record, length_of(blocks) + 1);
    for (size_t i = 0; i < length_of(blocks); i++) {
        json_object *pair = item_of(blocks, i);
        opt_block_record record = {number_in(item_of(pair, 0)), number_in(item_of(pair, 1))};
        if (!counts->block_count || counts->blocks[counts->block_count - 1].il_offset < record.il_offset)
            counts->blocks[counts->block_count++] = record;
    }
}

static bool is_same_target(const aot_seen_target *first, const aot_seen_target *second)
{
    if (first->il_offset != second->il_offset || first->is_class != second->is_class) return false;
    return first->name && second->name ? strcmp(first->name, second->name) == 0 : first->name == second->name;
}

static void add_target(base_arena *arena, aot_profile *self, aot_seen_target target)
{
    for (uint32_t i = 0; i < self->targets.count; i++) {
        if (!is_same_target(&self->targets.items[i], &target)) continue;
        self->targets.items[i].count += target.count;
        return;
    }
    BASE_PUSH(arena, self->targets, target);
}

static void read_site(base_arena *arena, aot_profile *self, json_object *site)
{
    json_object *classes = base_json_member(site, "classes", json_type_array);
    json_object *seen = classes ? classes : base_json_member(site, "methods", json_type_array);
    aot_seen_target target = {number_named(site, "offset"), classes != NULL, NULL,
                              number_named(site, "calls")};
    add_target(arena, self, target);
    for (size_t i = 0; i < length_of(seen); i++) {
        json_object *name = item_of(item_of(seen, i), 0);
        if (!json_object_is_type(name, json_type_string)) continue;
        target.name = base_arena_copy_string(arena, json_object_get_string(name));
        target.count = number_in(item_of(item_of(seen, i), 1));
        add_target(arena, self, target);
    }
}

aot_profile *aot_read_profile(base_arena *arena, json_object *entry)
{
    json_object *profile = base_json_member(entry, "profile", json_type_object);
    if (!profile) return NULL;
    aot_profile *self = BASE_NEW(arena, aot_profile);
    self->body = base_arena_copy_string(arena, base_json_string(entry, "body"));
    self->il_bytes = number_named(profile, "il_bytes");
    self->counts.entries = number_named(profile, "calls");
    /* Counting stops when a method is optimized, and the framework's counts are scaled. */
    uint32_t calls = BASE_MAX(number_named(entry, "calls"), BASE_MAX(self->counts.entries, 1));
    self->counts.hot_weight = number_named(entry, "tier") ? 0 : HOT_CALLS / (float)calls;
    read_blocks(arena, &self->counts, base_json_member(profile, "blocks", json_type_array));
    json_object *sites = base_json_member(profile, "sites", json_type_array);
    for (size_t i = 0; i < length_of(sites); i++)
        read_site(arena, self, item_of(sites, i));
    return self;
}

/* ---- The app's. All instances that share a body count together. ---- */

static uint32_t sum_of(uint32_t first, uint32_t second)
{
    return first + BASE_MIN(second, UINT32_MAX - first);
}

static void add_counts(base_arena *arena, opt_profile *sum, const opt_profile *more)
{
    opt_block_record *blocks =
        BASE_NEW_ARRAY(arena, opt_block_record, sum->block_count + more->block_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < sum->block_count || j < more->block_count;) {
        bool takes_own = j == more->block_count ||
                         (i < sum->block_count && sum->blocks[i].il_offset < more->blocks[j].il_offset);
        opt_block_record next = takes_own ? sum->blocks[i++] : more->blocks[j++];
        if (count && blocks[count - 1].il_offset == next.il_offset)
            blocks[count - 1].count = sum_of(blocks[count - 1].count, next.count);
        else
            blocks[count++] = next;
    }
    *sum = (opt_profile){.entries = sum_of(sum->entries, more->entries),
                         .hot_weight = BASE_MIN(sum->hot_weight, more->hot_weight),
                         .block_count = count,
                         .blocks = blocks};
}

void aot_start_profiles(aot_module *module)
{
    for (size_t i = 0; i < module->options->profile_count; i++) {
        const aot_profile *given = module->options->profiles[i];
        uint64_t hash = base_hash_string(given->body);
        aot_profile *sum = base_map_get(&module->given_profiles, hash);
        if (!sum) {
            sum = BASE_NEW(&module->arena, aot_profile);
            *sum = (aot_profile){.body = given->body, .il_bytes = given->il_bytes};
            sum->counts.hot_weight = given->counts.hot_weight;
            aot_must(module, base_map_put(&module->given_profiles, hash, sum));
        }
        add_counts(&module->arena, &sum->counts, &given->counts);
        for (uint32_t j = 0; j < given->targets.count; j++)
            add_target(&module->arena, sum, given->targets.items[j]);
    }
}

/* ---- The framework's ---- */

/* Takes the generic arguments out of a name, and gives the shape that they have. */
static const char *take_shape(base_arena *arena, char *name)
{
    char *shape = base_arena_alloc(arena, strlen(name) + 1), *shape_end = shape, *end = name;
    for (uint32_t depth = 0; *name; name++) {
        bool is_escaped = *name == '\\' && name[1];
        depth += *name == '[';
        if (depth == 1 && (*name == '[' || *name == ','))
            *shape_end++ = name[1] == '_' && (name[2] == ',' || name[2] == ']') ? '_' : '?';
        for (int i = 0; !depth && i <= is_escaped; i++)
            *end++ = name[i];
        depth -= depth && *name == ']';
        name += is_escaped;
    }
    *end = '\0';
    return shape;
}

/* The entry that starts with this text, or NULL. */
static const char *find_line(const char *start)
{
    const char *first = strchr(aot_framework_profile, '\n') + 1;
    const char *end = aot_framework_profile + aot_framework_profile_size - strlen("]}\n");
    while (first < end) {
        const char *line = first + (end - first) / 2;
        while (line[-1] != '\n')
            line--;
        int order = strncmp(line, start, strlen(start));
        if (!order) return line;
        if (order > 0)
            end = line;
        else
            first = strchr(line, '\n') + 1;
    }
    return NULL;
}

static aot_profile *find_built_in(aot_module *module, char *name)
{
    const char *shape = take_shape(&module->scratch, name);
    base_text_append(&module->text, "{\"method\":");
    base_text_append_json_string(&module->text, name);
    const char *start = aot_take_text(module, &module->scratch);
    const char *line = find_line(base_arena_printf(&module->scratch, "%s,\"shape\":\"%s\"", start, shape));
    if (!line) line = find_line(base_arena_printf(&module->scratch, "%s,\"shape\":\"\"", start));
    if (!line) return NULL;
    json_object *entry = base_json_parse("The framework's profile", line, NULL);
    aot_must(module, entry != NULL);
    aot_profile *profile = aot_read_profile(&module->arena, entry);
    json_object_put(entry);
    profile->is_built_in = true;
    return profile;
}

/* ---- Either ---- */

static aot_profile *find_profile(aot_module *module, vm_method *method)
{
    bool is_framework = method->module->assembly->is_framework;
    if (method->kind != VM_METHOD_IL || (!is_framework && !module->options->profile_count)) return NULL;
    module_print_body_name(&module->text, method);
    char *name = base_arena_copy_string(&module->scratch, aot_take_text(module, &module->scratch));
    aot_profile *profile = base_map_get(&module->given_profiles, base_hash_string(name));
    if (!profile && is_framework) profile = find_built_in(module, name);
    return profile && profile->il_bytes == opt_il_size(method) ? profile : NULL;
}

const aot_profile *aot_profile_of(aot_module *module, vm_method *method)
{
    static aot_profile none;
    aot_profile *profile = base_map_get(&module->profile_of, (uintptr_t)method);
    if (!profile) {
        profile = find_profile(module, method);
        aot_must(module, base_map_put(&module->profile_of, (uintptr_t)method, profile ? profile : &none));
    }
    return profile == &none ? NULL : profile;
}

const opt_profile *aot_find_counts(void *module, vm_method *method)
{
    const aot_profile *profile = aot_profile_of(module, method);
    return profile ? &profile->counts : NULL;
}
