/* Finds what the tokens in a body lead to, across assemblies and on either side of a patch. */
#include "update/patch/state/program.h"

#include "manifest/manifest.h"
#include "update/patch/source_name.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* ---- Sets ---- */

update_set update_set_of(update_program *program, uint32_t item)
{
    return (update_set){base_arena_copy(&program->arena, &item, sizeof item), 1};
}

/* Without `out`, it only counts. */
static uint32_t merge(update_set first, update_set second, uint32_t *out)
{
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < first.count || j < second.count; count++) {
        bool is_first = j == second.count || (i < first.count && first.items[i] <= second.items[j]);
        uint32_t least = is_first ? first.items[i++] : second.items[j];
        j += j < second.count && second.items[j] == least;
        if (out) out[count] = least;
    }
    return count;
}

update_set update_union(update_program *program, update_set first, update_set second)
{
    if (!second.count || first.items == second.items) return first;
    uint32_t count = merge(first, second, NULL);
    if (count == first.count) return first;
    if (count == second.count) return second;
    uint32_t *items = BASE_NEW_ARRAY(&program->arena, uint32_t, count);
    return (update_set){items, merge(first, second, items)};
}

bool update_sets_meet(update_set first, update_set second)
{
    return merge(first, second, NULL) < first.count + second.count;
}

bool update_set_has(update_set set, uint32_t item)
{
    return update_sets_meet(set, (update_set){&item, 1});
}

/* ---- Assemblies ---- */

static uint64_t key_of(const update_assembly *assembly, unsigned kind, meta_token token)
{
    return (uint64_t)assembly->index << 34 | (uint64_t)kind << 32 | token;
}

static void *remember(update_program *program, base_map *map, uint64_t key, void *value)
{
    if (!base_map_put(map, key, value)) longjmp(program->on_failure, 1);
    return value;
}

update_assembly *update_program_add(update_program *program, const meta_image *live, update_plan *plan,
                                    const void *scope)
{
    update_assembly *assembly = BASE_NEW(&program->arena, update_assembly);
    assembly->plan = plan;
    assembly->builds[UPDATE_BEFORE] = (update_build){.image = live, .arena = &program->arena};
    assembly->builds[UPDATE_AFTER] =
        (update_build){.image = plan ? plan->rebuilt.image : live, .arena = &program->arena};
    assembly->scope = scope;
    assembly->index = program->assemblies.count;
    assembly->is_affected = plan != NULL;
    BASE_PUSH(&program->arena, program->assemblies, assembly);
    return assembly;
}

static update_assembly *find_assembly(const update_program *program, const update_assembly *user,
                                      const char *name)
{
    update_assembly *found = NULL;
    for (uint32_t i = 0; i < program->assemblies.count; i++) {
        update_assembly *other = program->assemblies.items[i];
        if ((other->scope && other->scope != user->scope) ||
            strcasecmp(meta_name(update_image_of(other, UPDATE_BEFORE), META_ASSEMBLY_TOKEN), name) != 0)
            continue;
        if (!found || other->scope) found = other;
    }
    return found;
}

static bool refers_to_affected(const update_program *program, const update_assembly *assembly)
{
    const meta_image *image = update_image_of(assembly, UPDATE_AFTER);
    meta_range references = meta_table_rows(image, META_TABLE_ASSEMBLYREF);
    for (meta_token reference = references.first; reference < references.end; reference++) {
        const update_assembly *other = find_assembly(program, assembly, meta_name(image, reference));
        if (other && other->is_affected) return true;
    }
    return false;
}

enum {
    NEW_TYPES = 1 << 0,
    NEW_MEMBERS = 1 << 1,
    NEW_TYPE_NAMES = 1 << 2,
    NEW_INTERFACES = 1 << 3,
    NEW_ATTRIBUTES = 1 << 4,
    NEW_RESOURCES = 1 << 5,
    NEW_BODIES = 1 << 6,
    NEW_CONSTRUCTORS = 1 << 7, /* Static or not. */
    NEW_CODE = NEW_BODIES | NEW_CONSTRUCTORS,
};

static unsigned news_in(update_plan *plan, const update_change *change)
{
    update_build *build = change->rebuilt ? &plan->rebuilt : &plan->live;
    meta_token token = change->rebuilt ? change->rebuilt : change->live;
    unsigned news = change->relations & UPDATE_IN(CUSTOMATTRIBUTE) ? NEW_ATTRIBUTES : 0;
    if (!update_is_definition(token)) return news;
    const char *name = meta_name(build->image, token);
    if (name[0] == '<' || update_row_of(build, token)->is_in_generated_type) return 0;
    if (change->has_new_body) news |= name[0] == '.' ? NEW_CODE : NEW_BODIES;
    bool is_type = meta_token_table(token) == META_TABLE_TYPEDEF;
    if (change->kind != UPDATE_CHANGED || change->has_new_name) news |= is_type ? NEW_TYPES : NEW_MEMBERS;
    if (is_type && change->has_new_name) news |= NEW_TYPE_NAMES;
    return news | (change->has_new_interfaces ? NEW_INTERFACES : 0);
}

/* In `changed`, for a virtual method that was removed. */
static uint64_t key_of_removed(const meta_image *image, meta_token method)
{
    return base_hash_string(meta_name(image, method)) | (uint64_t)1 << 63;
}

static void note_change(update_program *program, update_assembly *assembly, const update_change *change)
{
    update_plan *plan = assembly->plan;
    meta_table table = meta_token_table(change->rebuilt | change->live);
    meta_token changed = 0;
    assembly->news |= news_in(plan, change);
    program->news |= assembly->news;
    if (table == META_TABLE_METHODDEF && !change->rebuilt &&
        meta_flags(plan->live.image, change->live) & META_METHOD_VIRTUAL &&
        update_token_after(assembly, update_parent_of(&plan->live, change->live)))
        remember(program, &program->changed, key_of_removed(plan->live.image, change->live), assembly);
    if (table == META_TABLE_TYPEDEF) {
        changed = change->relations ? change->rebuilt : 0;
    } else if (table == META_TABLE_FIELD) {
        changed = change->rebuilt ? update_parent_of(&plan->rebuilt, change->rebuilt)
                                  : update_token_after(assembly, update_parent_of(&plan->live, change->live));
    } else if (change->has_new_body || change->kind != UPDATE_CHANGED) {
        changed = change->rebuilt;
    }
    if (changed) remember(program, &program->changed, key_of(assembly, 0, changed), assembly);
}

bool update_is_changed(const update_program *program, const update_assembly *assembly, meta_token token)
{
    return base_map_get(&program->changed, key_of(assembly, 0, token)) != NULL;
}

static bool has_creating_generics(const meta_image *image)
{
    meta_range parameters = meta_table_rows(image, META_TABLE_GENERICPARAM);
    for (meta_token parameter = parameters.first; parameter < parameters.end; parameter++)
        if ((meta_cell(image, parameter, META_GENERICPARAM_FLAGS) &
             (META_GENERIC_DEFAULT_CONSTRUCTOR | META_GENERIC_VALUE_TYPE)) ==
            META_GENERIC_DEFAULT_CONSTRUCTOR)
            return true;
    return false;
}

void update_program_open(update_program *program)
{
    for (uint32_t i = 0; i < program->assemblies.count; i++) {
        update_assembly *assembly = program->assemblies.items[i];
        for (uint32_t j = 0; assembly->plan && j < assembly->plan->changes.count; j++)
            note_change(program, assembly, &assembly->plan->changes.items[j]);
        if (assembly->plan && assembly->plan->has_new_resources) program->news |= NEW_RESOURCES;
    }
    /* An engine may read the resources of a game that it does not refer to, or make its objects with `new
     * T()`. */
    for (uint32_t i = 0; i < program->assemblies.count; i++) {
        update_assembly *assembly = program->assemblies.items[i];
        assembly->is_affected = assembly->is_affected || program->news & NEW_RESOURCES ||
                                has_creating_generics(update_image_of(assembly, UPDATE_BEFORE));
    }
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (uint32_t i = 0; i < program->assemblies.count; i++) {
            update_assembly *assembly = program->assemblies.items[i];
            if (!assembly->is_affected && refers_to_affected(program, assembly))
                has_spread = assembly->is_affected = true;
        }
    }
}

void update_program_free(update_program *program)
{
    base_map_free(&program->members);
    base_map_free(&program->callees);
    base_map_free(&program->overrides);
    base_map_free(&program->changed);
    base_arena_free(&program->arena);
}

update_assembly *update_assembly_of(const update_program *program, const meta_image *live)
{
    for (uint32_t i = 0; i < program->assemblies.count; i++)
        if (update_image_of(program->assemblies.items[i], UPDATE_BEFORE) == live)
            return program->assemblies.items[i];
    return NULL;
}

uint32_t *update_pair_in(update_program *program, const update_assembly *assembly,
                         const update_statements *live, const update_statements *rebuilt)
{
    update_plan *plan = assembly->plan;
    uint32_t *volatile partners = NULL;
    plan->arena.on_failure = &plan->on_failure;
    if (!setjmp(plan->on_failure)) partners = update_pair_statements(plan, live, rebuilt);
    plan->arena.on_failure = NULL;
    if (!partners) longjmp(program->on_failure, 1);
    return partners;
}

/* ---- Members ---- */

meta_token update_token_after(const update_assembly *assembly, meta_token live)
{
    return assembly->plan && live ? update_row_of(&assembly->plan->live, live)->twin : live;
}

static meta_token live_token_of(const update_assembly *assembly, update_side side, meta_token token)
{
    return assembly->plan && side == UPDATE_AFTER ? update_row_of(&assembly->plan->rebuilt, token)->twin
                                                  : token;
}

const char *update_label_of(update_program *program, const meta_image *image, meta_token token)
{
    char name[256];
    base_text text = {0};
    update_print_source_name(&text, image, token);
    (void)snprintf(name, sizeof name, "%s", base_text_string(&text));
    base_text_free(&text);
    return base_arena_copy_string(&program->arena, name);
}

static update_method *intern_method(update_program *program, update_assembly *assembly, update_side side,
                                    meta_token token, meta_token identity)
{
    uint64_t key = key_of(assembly, side, identity);
    update_method *method = base_map_get(&program->members, key);
    if (method) return method;
    method = BASE_NEW(&program->arena, update_method);
    *method =
        (update_method){.assembly = assembly,
                        .side = side,
                        .token = token,
                        .number = program->methods.count,
                        .is_edited = side == UPDATE_AFTER && update_is_changed(program, assembly, token)};
    BASE_PUSH(&program->arena, program->methods, method);
    return remember(program, &program->members, key, method);
}

update_method *update_method_of(update_program *program, update_assembly *assembly, update_side side,
                                meta_token definition)
{
    return intern_method(program, assembly, side, definition, live_token_of(assembly, side, definition));
}

update_method *update_outside_method(update_program *program, const update_method *user, meta_token reference)
{
    return intern_method(program, user->assembly, user->side, reference, reference);
}

const update_method *update_find_method(const update_program *program, const meta_image *live,
                                        update_side side, meta_token live_token)
{
    const update_assembly *assembly = update_assembly_of(program, live);
    return assembly ? base_map_get(&program->members, key_of(assembly, side, live_token)) : NULL;
}

/* A definition, and the assembly that has it. */
typedef struct location {
    update_assembly *assembly;
    meta_token token;
} location;

static location find_type(update_program *program, update_assembly *user, update_side side, meta_token type,
                          int depth)
{
    const meta_image *image = update_image_of(user, side);
    if (meta_token_table(type) == META_TABLE_TYPEDEF) return (location){user, type};
    if (meta_token_table(type) != META_TABLE_TYPEREF || depth > BASE_MAX_NESTING_DEPTH) return (location){0};
    meta_token scope = meta_cell(image, type, META_TYPEREF_SCOPE);
    location home = meta_token_table(scope) == META_TABLE_ASSEMBLYREF
                        ? (location){find_assembly(program, user, meta_name(image, scope)), 0}
                        : find_type(program, user, side, scope, depth + 1);
    if (!home.assembly) return home;
    home.token = meta_find_nested_type(update_image_of(home.assembly, side), home.token,
                                       meta_namespace(image, type), meta_name(image, type));
    return meta_token_table(home.token) == META_TABLE_TYPEDEF ? home : (location){0};
}

static location find_parent(update_program *program, update_assembly *user, update_side side,
                            meta_token reference)
{
    const meta_image *image = update_image_of(user, side);
    return find_type(program, user, side,
                     meta_type_definition(image, meta_cell(image, reference, META_MEMBERREF_CLASS)), 0);
}

/* The next member of that name, from *index on; or 0. */
static meta_token next_named(location type, update_side side, meta_table table, const char *name,
                             uint32_t *index)
{
    if (!type.assembly) return 0;
    const meta_image *image = update_image_of(type.assembly, side);
    meta_token member;
    while ((member = meta_member_at(image, type.token, table, (*index)++)))
        if (strcmp(meta_name(image, member), name) == 0 && !meta_is_removed(image, member)) break;
    return member;
}

static uint32_t parameter_count(const meta_image *image, meta_token method)
{
    meta_cursor cursor = meta_cursor_at(meta_signature(image, method));
    return meta_read_method_header(&cursor).parameter_count;
}

/* An explicit implementation has its interface's name in front. */
static const char *plain_name(const meta_image *image, meta_token method)
{
    const char *name = meta_name(image, method), *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : name;
}

const char *update_name_of_method(const update_method *method)
{
    return plain_name(update_image_of(method->assembly, method->side), method->token);
}

static uint64_t override_key(update_side side, const meta_image *image, meta_token method)
{
    return base_hash_combine(base_hash_string(plain_name(image, method)),
                             2 * parameter_count(image, method) + side);
}

static void list_overrides(update_program *program, update_assembly *assembly, update_side side)
{
    const meta_image *image = update_image_of(assembly, side);
    meta_range methods = meta_table_rows(image, META_TABLE_METHODDEF);
    assembly->has_overrides_listed[side] = true;
    for (meta_token method = methods.first; method < methods.end; method++) {
        if (!(meta_flags(image, method) & META_METHOD_VIRTUAL) || meta_is_removed(image, method)) continue;
        uint64_t key = override_key(side, image, method);
        update_methods *list = base_map_get(&program->overrides, key);
        if (!list)
            list = remember(program, &program->overrides, key, BASE_NEW(&program->arena, update_methods));
        BASE_PUSH(&program->arena, *list, update_method_of(program, assembly, side, method));
    }
}

static bool derives_from(update_program *program, update_side side, location type, location ancestor)
{
    for (int depth = 0; type.assembly && depth < BASE_MAX_INHERITANCE_DEPTH; depth++) {
        const meta_image *image = update_image_of(type.assembly, side);
        type = find_type(program, type.assembly, side,
                         meta_type_definition(image, meta_cell(image, type.token, META_TYPEDEF_EXTENDS)), 0);
        if (type.assembly == ancestor.assembly && type.token == ancestor.token) return true;
    }
    return false;
}

static location owner_of(const update_method *method)
{
    return (location){method->assembly,
                      meta_owner(update_image_of(method->assembly, method->side), method->token)};
}

/* Any virtual method of the same name may implement an interface's. */
static void add_callee(update_program *program, update_methods *callees, update_method *callee,
                       bool is_virtual)
{
    update_side side = callee->side;
    const meta_image *image = update_image_of(callee->assembly, side);
    BASE_PUSH(&program->arena, *callees, callee);
    uint32_t flags = meta_flags(image, callee->token);
    is_virtual |= (flags & META_METHOD_STATIC) != 0; /* A static virtual one is called with a prefix. */
    if (!is_virtual || (flags & (META_METHOD_VIRTUAL | META_METHOD_FINAL)) != META_METHOD_VIRTUAL) return;
    for (uint32_t i = 0; i < program->assemblies.count; i++) {
        update_assembly *other = program->assemblies.items[i];
        if ((other->is_affected || other == callee->assembly) && !other->has_overrides_listed[side])
            list_overrides(program, other, side);
    }
    location owner = owner_of(callee);
    bool is_interface = meta_flags(image, owner.token) & META_TYPE_INTERFACE;
    const update_methods *named = base_map_get(&program->overrides, override_key(side, image, callee->token));
    for (uint32_t i = 0; named && i < named->count; i++)
        if (is_interface || derives_from(program, side, owner_of(named->items[i]), owner))
            BASE_PUSH(&program->arena, *callees, named->items[i]);
}

/* In another assembly, each overload with as many parameters is taken to be the one that is meant. */
static const update_methods *find_callees(update_program *program, update_assembly *assembly,
                                          update_side side, meta_token token, bool is_virtual)
{
    const meta_image *image = update_image_of(assembly, side);
    uint64_t key = key_of(assembly, 2 * side + is_virtual, token);
    update_methods *callees = base_map_get(&program->callees, key);
    if (callees) return callees;
    callees = remember(program, &program->callees, key, BASE_NEW(&program->arena, update_methods));
    meta_token own = update_definition_of(&assembly->builds[side], token);
    if (meta_token_table(own) == META_TABLE_METHODDEF) {
        add_callee(program, callees, update_method_of(program, assembly, side, own), is_virtual);
        return callees;
    }
    if (meta_token_table(token) == META_TABLE_METHODSPEC)
        token = meta_cell(image, token, META_METHODSPEC_METHOD);
    location type = find_parent(program, assembly, side, token);
    meta_token method;
    for (uint32_t i = 0;
         (method = next_named(type, side, META_TABLE_METHODDEF, meta_name(image, token), &i));)
        if (parameter_count(update_image_of(type.assembly, side), method) == parameter_count(image, token))
            add_callee(program, callees, update_method_of(program, type.assembly, side, method), is_virtual);
    return callees;
}

static bool needs_constructor(const meta_image *image, meta_token generic, uint32_t index)
{
    meta_range parameters = meta_generic_params(image, generic);
    return index < meta_range_count(parameters) &&
           meta_cell(image, parameters.first + index, META_GENERICPARAM_FLAGS) &
               META_GENERIC_DEFAULT_CONSTRUCTOR;
}

/* C# compiles `new T()` to Activator.CreateInstance<T>(). */
static bool is_new_of_parameter(const update_method *caller, meta_token token)
{
    const meta_image *image = update_image_of(caller->assembly, caller->side);
    if (meta_token_table(token) != META_TABLE_METHODSPEC) return false;
    meta_token method = meta_cell(image, token, META_METHODSPEC_METHOD);
    if (meta_token_table(method) != META_TABLE_MEMBERREF ||
        !manifest_is_named(meta_name(image, method), MANIFEST_NAMES_CREATE_INSTANCE) ||
        !manifest_is_named(meta_name(image, meta_cell(image, method, META_MEMBERREF_CLASS)),
                           MANIFEST_NAMES_ACTIVATOR))
        return false;
    meta_cursor arguments = meta_cursor_at(meta_signature(image, token));
    meta_read_byte(&arguments);
    meta_read_count(&arguments);
    meta_element kind = meta_read_element(&arguments);
    return (kind == META_ELEMENT_VAR || kind == META_ELEMENT_MVAR) &&
           needs_constructor(image, kind == META_ELEMENT_VAR ? owner_of(caller).token : caller->token,
                             meta_read_count(&arguments));
}

/* The cursor is at the count of the arguments that `user` gives to a generic type or method. */
static void add_creatable(update_program *program, update_assembly *user, update_side side, location generic,
                          meta_cursor arguments)
{
    for (uint32_t i = 0, count = meta_read_count(&arguments); i < count && i < UINT16_MAX; i++) {
        meta_cursor argument = arguments;
        meta_skip_type(&arguments);
        if (!needs_constructor(update_image_of(generic.assembly, side), generic.token, i)) continue;
        location type = find_type(program, user, side, update_read_named_type(&argument), 0);
        meta_token method;
        for (uint32_t j = 0; (method = next_named(type, side, META_TABLE_METHODDEF, ".ctor", &j));)
            if (!parameter_count(update_image_of(type.assembly, side), method))
                BASE_PUSH(&program->arena, *program->creatable[side],
                          update_method_of(program, type.assembly, side, method));
    }
}

static void list_creatable(update_program *program, update_assembly *user, update_side side)
{
    const meta_image *image = update_image_of(user, side);
    meta_range rows = meta_table_rows(image, META_TABLE_TYPESPEC);
    for (meta_token instance = rows.first; instance < rows.end; instance++) {
        meta_cursor signature = meta_cursor_at(meta_signature(image, instance));
        if (meta_read_element(&signature) != META_ELEMENT_GENERICINST) continue;
        location generic = find_type(program, user, side, update_read_named_type(&signature), 0);
        if (generic.assembly) add_creatable(program, user, side, generic, signature);
    }
    rows = meta_table_rows(image, META_TABLE_METHODSPEC);
    for (meta_token instance = rows.first; instance < rows.end; instance++) {
        meta_cursor signature = meta_cursor_at(meta_signature(image, instance));
        meta_read_byte(&signature);
        const update_methods *named = find_callees(program, user, side, instance, false);
        for (uint32_t i = 0; i < named->count; i++)
            add_creatable(program, user, side, (location){named->items[i]->assembly, named->items[i]->token},
                          signature);
    }
}

/* `new T()` is taken to make any type that is given for a parameter with the constraint `new()`. */
const update_methods *update_callees(update_program *program, const update_method *caller, meta_token token,
                                     bool is_virtual)
{
    update_side side = caller->side;
    if (!is_new_of_parameter(caller, token))
        return find_callees(program, caller->assembly, side, token, is_virtual);
    if (program->creatable[side]) return program->creatable[side];
    program->creatable[side] = BASE_NEW(&program->arena, update_methods);
    for (uint32_t i = 0; i < program->assemblies.count; i++)
        list_creatable(program, program->assemblies.items[i], side);
    return program->creatable[side];
}

static location find_named_type(update_program *program, const update_method *user, meta_token type)
{
    const meta_image *image = update_image_of(user->assembly, user->side);
    return find_type(program, user->assembly, user->side, meta_type_definition(image, type), 0);
}

update_methods update_callbacks(update_program *program, const update_method *user, meta_token type)
{
    update_side side = user->side;
    update_methods found = {0};
    location home = find_named_type(program, user, type);
    if (!home.assembly) return found;
    const meta_image *image = update_image_of(home.assembly, side);
    meta_token method;
    for (uint32_t i = 0; (method = meta_member_at(image, home.token, META_TABLE_METHODDEF, i)); i++) {
        if (!(meta_flags(image, method) & META_METHOD_VIRTUAL) || meta_is_removed(image, method)) continue;
        if (manifest_is_named(plain_name(image, method), MANIFEST_NAMES_CALLBACK))
            BASE_PUSH(&program->arena, found, update_method_of(program, home.assembly, side, method));
    }
    return found;
}

static location find_field(update_program *program, update_assembly *user, update_side side, meta_token token)
{
    meta_token own = update_definition_of(&user->builds[side], token);
    if (own) return meta_token_table(own) == META_TABLE_FIELD ? (location){user, own} : (location){0};
    location type = find_parent(program, user, side, token);
    uint32_t index = 0;
    meta_token field =
        next_named(type, side, META_TABLE_FIELD, meta_name(update_image_of(user, side), token), &index);
    return field ? (location){type.assembly, field} : (location){0};
}

static update_presence presence_of(const update_static *field)
{
    if (!field->tokens[UPDATE_AFTER]) return UPDATE_LEAVES;
    if (!field->tokens[UPDATE_BEFORE]) return UPDATE_ARRIVES;
    return meta_is_removed(update_image_of(field->assembly, UPDATE_BEFORE), field->live) ? UPDATE_COMES_BACK
                                                                                         : UPDATE_STAYS;
}

update_static *update_static_at(update_program *program, update_assembly *assembly, update_side side,
                                meta_token token)
{
    location found = find_field(program, assembly, side, token);
    if (!found.assembly) return NULL;
    assembly = found.assembly;
    meta_token live = live_token_of(assembly, side, found.token);
    update_static *field = base_map_get(&program->members, key_of(assembly, 0, live));
    if (field) return field;
    const meta_image *image = update_image_of(assembly, side);
    meta_token owner = meta_owner(image, found.token);
    if (strncmp(meta_name(image, owner), "<>", 2) == 0 ||
        strcmp(meta_name(image, owner), "<PrivateImplementationDetails>") == 0)
        return NULL;

    meta_cursor type = meta_cursor_at(meta_signature(image, found.token));
    meta_read_byte(&type);
    bool is_added = !meta_token_exists(update_image_of(assembly, UPDATE_BEFORE), live);
    field = BASE_NEW(&program->arena, update_static);
    *field = (update_static){
        .assembly = assembly,
        .tokens = {is_added ? 0 : live,
                   side == UPDATE_AFTER ? found.token : update_token_after(assembly, live)},
        .live = live,
        .live_owner = live_token_of(assembly, side, owner),
        .number = program->statics.count,
        .is_plain = update_is_plain_type(image, type),
        .is_container = update_is_container_type(image, type),
    };
    field->presence = presence_of(field);
    BASE_PUSH(&program->arena, program->statics, field);
    return remember(program, &program->members, key_of(assembly, 0, live), field);
}

/* ---- Edits ---- */

/* What a method of the class library may show. The token is a MemberRef. */
static unsigned news_shown_by(const meta_image *image, meta_token method)
{
    static const struct {
        manifest_names methods;
        unsigned news;
    } queries[] = {
        {MANIFEST_NAMES_SHOWS_TYPES, NEW_TYPES},
        {MANIFEST_NAMES_SHOWS_MEMBERS, NEW_MEMBERS},
        {MANIFEST_NAMES_SHOWS_TYPE_NAMES, NEW_TYPE_NAMES},
        {MANIFEST_NAMES_SHOWS_INTERFACES, NEW_INTERFACES},
        {MANIFEST_NAMES_SHOWS_ATTRIBUTES, NEW_ATTRIBUTES},
        {MANIFEST_NAMES_SHOWS_CONSTRUCTORS, NEW_CONSTRUCTORS},
        {MANIFEST_NAMES_SHOWS_RESOURCES, NEW_RESOURCES},
        {MANIFEST_NAMES_SHOWS_BODIES, NEW_BODIES},
    };
    meta_token type = meta_cell(image, method, META_MEMBERREF_CLASS);
    if (meta_token_table(type) != META_TABLE_TYPEREF) return 0;
    if (!manifest_is_named(meta_namespace(image, type), MANIFEST_NAMES_REFLECTION_NAMESPACE) &&
        !manifest_is_named(meta_name(image, type), MANIFEST_NAMES_REFLECTS))
        return 0;
    unsigned news = 0;
    for (size_t i = 0; i < BASE_COUNT(queries); i++)
        if (manifest_is_named(meta_name(image, method), queries[i].methods)) news |= queries[i].news;
    return news;
}

bool update_reflects_edit(update_program *program, const update_method *user, meta_token token)
{
    const meta_image *image = update_image_of(user->assembly, user->side);
    meta_table table = meta_token_table(token);
    if (user->side != UPDATE_AFTER) return false;
    if (table == META_TABLE_MEMBERREF) {
        unsigned news = (user->assembly->news & ~NEW_CODE) | (program->news & NEW_RESOURCES);
        return news && news & news_shown_by(image, token);
    }
    if (table == META_TABLE_METHODSPEC) {
        meta_token method = meta_cell(image, token, META_METHODSPEC_METHOD);
        if (meta_token_table(method) != META_TABLE_MEMBERREF) return false;
        if (update_reflects_edit(program, user, method)) return true;
        meta_token parent = meta_cell(image, method, META_MEMBERREF_CLASS);
        meta_cursor arguments = meta_cursor_at(meta_signature(image, token));
        meta_read_byte(&arguments);
        meta_read_count(&arguments);
        if (!manifest_is_named(meta_name(image, parent), MANIFEST_NAMES_ENUM) ||
            meta_read_element(&arguments) != META_ELEMENT_VALUETYPE)
            return false;
        token = meta_read_token(&arguments);
    }
    location type = find_type(program, user->assembly, UPDATE_AFTER, token, 0);
    if (!type.assembly || !update_is_changed(program, type.assembly, type.token)) return false;
    image = update_image_of(type.assembly, UPDATE_AFTER);
    return manifest_is_named(meta_name(image, meta_cell(image, type.token, META_TYPEDEF_EXTENDS)),
                             MANIFEST_NAMES_ENUM);
}

bool update_dispatches_anew(update_program *program, const update_method *user, il_action action,
                            meta_token token)
{
    const meta_image *image = update_image_of(user->assembly, user->side);
    if (user->side != UPDATE_AFTER) return false;
    if (action == IL_IS_INSTANCE) {
        location type =
            user->assembly->news & NEW_INTERFACES ? find_named_type(program, user, token) : (location){0};
        return type.assembly &&
               meta_flags(update_image_of(type.assembly, UPDATE_AFTER), type.token) & META_TYPE_INTERFACE;
    }
    if (action != IL_CALL_VIRTUAL) return false;
    if (meta_token_table(token) == META_TABLE_METHODSPEC)
        token = meta_cell(image, token, META_METHODSPEC_METHOD);
    return base_map_get(&program->changed, key_of_removed(image, token)) != NULL;
}

bool update_may_reflect_edit(const update_program *program, const update_method *user, meta_token token)
{
    const meta_image *image = update_image_of(user->assembly, user->side);
    if (user->side != UPDATE_AFTER || is_new_of_parameter(user, token)) return false;
    if (meta_token_table(token) == META_TABLE_METHODSPEC)
        token = meta_cell(image, token, META_METHODSPEC_METHOD);
    return meta_token_table(token) == META_TABLE_MEMBERREF &&
           program->news & NEW_CODE & news_shown_by(image, token);
}

static void trace_use(update_program *program, update_methods *queue, update_method *user,
                      update_method *used)
{
    if (!used->assembly->is_affected || (used->users.count && BASE_LAST(used->users) == user)) return;
    if (user) user->reaches_edit |= used->reaches_edit; /* An earlier search may have found that. */
    if (user) BASE_PUSH(&program->arena, used->users, user);
    if (!used->is_traced) BASE_PUSH(&program->arena, *queue, used);
    used->is_traced = true;
}

/* A class's statics are as its static constructor made them, or the class has failed because of it. */
static void trace_class(update_program *program, update_methods *queue, update_method *user, location member)
{
    if (!member.assembly || !member.assembly->is_affected) return;
    const meta_image *image = update_image_of(member.assembly, UPDATE_AFTER);
    meta_token type = meta_owner(image, member.token);
    uint64_t key = key_of(member.assembly, UPDATE_AFTER, type);
    uintptr_t known = (uintptr_t)base_map_get(&program->callees, key); /* One more than the constructor. */
    if (!known) {
        known = meta_name(image, type)[0] == '<' ? 1 : update_static_constructor(image, type) + 1;
        remember(program, &program->callees, key, (void *)known);
    }
    if (known > 1)
        trace_use(program, queue, user,
                  update_method_of(program, member.assembly, UPDATE_AFTER, (meta_token)known - 1));
}

static void trace_callbacks(update_program *program, update_methods *queue, update_method *user,
                            meta_token type)
{
    update_methods callbacks = update_callbacks(program, user, type);
    for (uint32_t i = 0; i < callbacks.count; i++)
        trace_use(program, queue, user, callbacks.items[i]);
}

static void trace_token(update_program *program, update_methods *queue, update_method *user,
                        const il_token_walk *walk)
{
    il_action action = walk->opcode->action;
    if (action >= IL_LOAD_FIELD && action <= IL_FIELD_ADDRESS && walk->opcode->flags & IL_STATIC)
        trace_class(program, queue, user, find_field(program, user->assembly, UPDATE_AFTER, walk->token));
    bool is_call = action >= IL_CALL && action <= IL_VIRTUAL_FUNCTION && action != IL_CALL_INDIRECT;
    if (is_call || action == IL_HANDLE)
        user->reaches_edit |= update_reflects_edit(program, user, walk->token);
    user->reaches_edit |= update_dispatches_anew(program, user, action, walk->token);
    if (action == IL_CLEAR_OBJECT) trace_callbacks(program, queue, user, walk->token);
    if (!is_call) return;
    user->reaches_edit |= update_may_reflect_edit(program, user, walk->token);
    const update_methods *callees = update_callees(
        program, user, walk->token, action == IL_CALL_VIRTUAL || action == IL_VIRTUAL_FUNCTION);
    for (uint32_t i = 0; i < callees->count; i++)
        trace_use(program, queue, user, callees->items[i]);
}

static void trace_method(update_program *program, update_methods *queue, update_method *method)
{
    const meta_image *image = update_image_of(method->assembly, UPDATE_AFTER);
    meta_body body;
    method->reaches_edit |= method->is_edited;
    if (!meta_read_body(image, method->token, &body, NULL)) return;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);)
        trace_token(program, queue, method, &walk);
    trace_class(program, queue, method, (location){method->assembly, method->token});
    if (strcmp(meta_name(image, method->token), ".ctor") == 0)
        trace_callbacks(program, queue, method, owner_of(method).token);
}

void update_trace_edits(update_program *program, const update_methods *roots)
{
    update_methods queue = {0}, reaching = {0};
    for (uint32_t i = 0; i < roots->count; i++)
        trace_use(program, &queue, NULL, roots->items[i]);
    while (queue.count) {
        update_method *method = BASE_POP(queue);
        trace_method(program, &queue, method);
        if (method->reaches_edit) BASE_PUSH(&program->arena, reaching, method);
    }
    while (reaching.count) {
        const update_method *method = BASE_POP(reaching);
        for (uint32_t i = 0; i < method->users.count; i++) {
            if (!method->users.items[i]->reaches_edit)
                BASE_PUSH(&program->arena, reaching, method->users.items[i]);
            method->users.items[i]->reaches_edit = true;
        }
    }
}
