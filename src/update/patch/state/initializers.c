#include "update/patch/state/initializers.h"

#include "manifest/manifest.h"

#include <string.h>

#define EACH_SIDE(side) for (update_side side = UPDATE_BEFORE; side < UPDATE_SIDE_COUNT; side++)

update_initializer *update_initializer_of(update_program *program, update_assembly *assembly, meta_token type)
{
    update_initializer found = {.assembly = assembly, .types = {type, update_token_after(assembly, type)}};
    if (!found.types[UPDATE_AFTER] ||
        strncmp(meta_name(update_image_of(assembly, UPDATE_BEFORE), type), "<>", 2) == 0)
        return NULL;
    EACH_SIDE(side)
    {
        meta_token constructor =
            update_static_constructor(update_image_of(assembly, side), found.types[side]);
        if (constructor) found.constructors[side] = update_method_of(program, assembly, side, constructor);
    }
    if (!found.constructors[UPDATE_BEFORE] && !found.constructors[UPDATE_AFTER]) return NULL;
    return base_arena_copy(&program->arena, &found, sizeof found);
}

/* ---- Groups ---- */

static void pair_statements(update_program *program, update_initializer *self)
{
    if (self->assembly->plan) {
        self->partners = update_pair_in(program, self->assembly, &self->bodies[UPDATE_BEFORE],
                                        &self->bodies[UPDATE_AFTER]);
        return;
    }
    self->partners = BASE_NEW_ARRAY(&program->arena, uint32_t, self->bodies[UPDATE_AFTER].list.count);
    for (uint32_t i = 0; i < self->bodies[UPDATE_AFTER].list.count; i++)
        self->partners[i] = i;
}

static bool is_own(const update_initializer *self, const update_static *field)
{
    return field->assembly == self->assembly && field->live_owner == self->types[UPDATE_BEFORE];
}

/* The statements of both builds have one numbering, in which the new build's come first. */
typedef struct grouper {
    update_program *program;
    update_initializer *initializer;
    uint32_t *leaders;
    uint32_t *writers; /* By static: one more than the last statement that writes it. */
    uint32_t idle;     /* The same for the last that writes none. */
} grouper;

static uint32_t first_number(const update_initializer *self, update_side side)
{
    return side == UPDATE_AFTER ? 0 : self->bodies[UPDATE_AFTER].list.count;
}

static void follow(grouper *self, uint32_t *last, uint32_t number)
{
    if (*last) update_join(self->leaders, *last - 1, number);
    *last = number + 1;
}

static void join_statements(grouper *self, update_side side)
{
    const update_initializer *initializer = self->initializer;
    uint32_t first = first_number(initializer, side), count = initializer->bodies[side].list.count;
    for (uint32_t i = 0; i < count; i++) {
        bool writes_own = false;
        UPDATE_EACH(item, initializer->effects[side][i].writes)
        {
            if (!is_own(initializer, self->program->statics.items[*item])) continue;
            follow(self, &self->writers[*item], first + i);
            writes_own = true;
        }
        if (!writes_own) follow(self, &self->idle, first + i);
    }
    /* A statement that reads a static before it is complete cannot run after it is. */
    for (uint32_t i = 0; i < count; i++) {
        UPDATE_EACH(item, initializer->effects[side][i].reads)
        {
            uint32_t writer = self->writers[*item] - 1;
            if (writer > first + i && writer < first + count &&
                (!self->idle ||
                 update_leader(self->leaders, first + i) != update_leader(self->leaders, self->idle - 1)))
                update_join(self->leaders, writer, first + i);
        }
    }
}

static void make_groups(update_program *program, update_initializer *self)
{
    base_arena *arena = &program->arena;
    uint32_t later = first_number(self, UPDATE_BEFORE),
             total = later + self->bodies[UPDATE_BEFORE].list.count;
    grouper sorter = {program, self, BASE_NEW_ARRAY(arena, uint32_t, total),
                      BASE_NEW_ARRAY(arena, uint32_t, program->statics.count), 0};
    for (uint32_t i = 0; i < total; i++)
        sorter.leaders[i] = i;
    EACH_SIDE(side)
    join_statements(&sorter, side);
    for (uint32_t i = 0; i < later; i++)
        if (self->partners[i] != UPDATE_NO_PARTNER) update_join(sorter.leaders, i, later + self->partners[i]);

    self->group_of = BASE_NEW_ARRAY(arena, update_group *, total);
    for (uint32_t i = 0; i < total; i++) {
        update_side side = i < later ? UPDATE_AFTER : UPDATE_BEFORE;
        uint32_t leader = update_leader(sorter.leaders, i), statement = i - first_number(self, side);
        update_group *group = self->group_of[i] =
            leader == i ? BASE_NEW(arena, update_group) : self->group_of[leader];
        if (leader == i) {
            *group = (update_group){.owner = self, .index = self->groups.count};
            BASE_PUSH(arena, self->groups, group);
        }
        BASE_PUSH(arena, group->statements[side], statement);
        update_add_effects(program, &group->effects[side], &self->effects[side][statement]);
    }
}

/* ---- Attributes ---- */

static meta_token property_of(const meta_image *image, meta_token type, meta_token field)
{
    const char *name = meta_name(image, field);
    meta_range properties = meta_type_properties(image, type);
    for (meta_token property = properties.first; name[0] == '<' && property < properties.end; property++) {
        size_t length = strlen(meta_name(image, property));
        if (strncmp(name + 1, meta_name(image, property), length) == 0 && name[length + 1] == '>')
            return property;
    }
    return 0;
}

typedef enum wish {
    NO_WISH,
    RESET,
    KEEP
} wish;

/* An attribute on the field takes precedence over one on its class. */
static wish wish_for(const update_initializer *self, const update_static *field, update_side side)
{
    const meta_image *image = update_image_of(self->assembly, side);
    if (!field->tokens[side]) return NO_WISH;
    meta_token subjects[] = {field->tokens[side], property_of(image, self->types[side], field->tokens[side]),
                             self->types[side]};
    for (size_t i = 0; i < BASE_COUNT(subjects); i++) {
        if (subjects[i] && manifest_has_attribute(image, subjects[i], MANIFEST_KEEP_ON_EDIT)) return KEEP;
        if (subjects[i] && manifest_has_attribute(image, subjects[i], MANIFEST_RESET_ON_EDIT)) return RESET;
    }
    return NO_WISH;
}

/* ---- What has changed ---- */

static void list_members(update_program *program, update_group *group)
{
    update_set written =
        update_union(program, group->effects[UPDATE_BEFORE].writes, group->effects[UPDATE_AFTER].writes);
    UPDATE_EACH(item, written)
    {
        update_static *field = program->statics.items[*item];
        if (!is_own(group->owner, field)) continue;
        field->group = group;
        group->fields = update_union(program, group->fields, update_set_of(program, *item));
        if (field->presence == UPDATE_LEAVES) continue;
        wish wanted = wish_for(group->owner, field, UPDATE_AFTER);
        BASE_PUSH(
            &program->arena, group->members,
            (update_member){.field = field, .resets = wanted == RESET, .is_kept_on_purpose = wanted == KEEP});
        group->is_rewritten |=
            field->presence == UPDATE_COMES_BACK || (field->presence == UPDATE_STAYS && wanted == RESET &&
                                                     wish_for(group->owner, field, UPDATE_BEFORE) != RESET);
    }
}

static bool writes_added_static(const update_program *program, const update_effects *effects)
{
    UPDATE_EACH(item, effects->writes)
    if (program->statics.items[*item]->presence == UPDATE_ARRIVES) return true;
    return false;
}

static void find_edits(update_program *program, update_group *group)
{
    const update_initializer *self = group->owner;
    const update_indices *statements = &group->statements[UPDATE_AFTER];
    uint32_t in_order = 0;
    for (uint32_t i = 0, next = 0; i < statements->count; i++) {
        uint32_t partner = self->partners[statements->items[i]];
        const update_effects *effects = &self->effects[UPDATE_AFTER][statements->items[i]];
        if (partner == UPDATE_NO_PARTNER) {
            group->has_additions = true;
            group->is_rewritten |= group->fields.count && !writes_added_static(program, effects);
            continue;
        }
        group->is_edited |= effects->is_edited;
        group->is_outdated |= effects->may_be_edited;
        in_order += partner >= next;
        next = partner + 1;
    }
    group->has_removals = in_order < group->statements[UPDATE_BEFORE].count;
    group->is_rewritten |= group->has_removals;
    group->is_edited |= group->is_rewritten;
    group->is_outdated |= group->is_edited;
}

/* A group follows the statics that it reads, and may run the edited callbacks of their objects. Returns
 * whether that changed anything. */
static bool follow_sources(const update_program *program, update_group *group)
{
    const update_initializer *self = group->owner;
    bool *may_be_edited = &group->effects[UPDATE_AFTER].may_be_edited;
    int known = group->is_outdated + *may_be_edited;
    for (uint32_t i = 0; i < group->statements[UPDATE_AFTER].count; i++) {
        uint32_t statement = group->statements[UPDATE_AFTER].items[i];
        if (self->partners[statement] == UPDATE_NO_PARTNER) continue;
        UPDATE_EACH(item, self->effects[UPDATE_AFTER][statement].reads)
        {
            const update_static *field = program->statics.items[*item];
            const update_group *source = field->group;
            if (!source || source == group) continue;
            group->is_outdated |= source->is_outdated || source->has_additions;
            *may_be_edited |=
                !field->is_plain && source->is_outdated && source->effects[UPDATE_AFTER].may_be_edited;
        }
    }
    return group->is_outdated + *may_be_edited > known;
}

static void spread_edits(const update_program *program, const update_initializers *initializers)
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (uint32_t i = 0; i < initializers->count; i++) {
            for (uint32_t j = 0; j < initializers->items[i]->groups.count; j++)
                has_spread |= follow_sources(program, initializers->items[i]->groups.items[j]);
        }
    }
}

/* ---- What stands in the way ---- */

static const char *name_of_static(update_program *program, const update_static *field)
{
    update_side side = field->tokens[UPDATE_AFTER] ? UPDATE_AFTER : UPDATE_BEFORE;
    return update_label_of(program, update_image_of(field->assembly, side), field->tokens[side]);
}

static const char *find_obstacle(update_program *program, const update_group *group)
{
    base_arena *arena = &program->arena;
    EACH_SIDE(side)
    {
        if (group->effects[side].outside)
            return base_arena_printf(arena, "its initializer uses %s, which is not safe to repeat",
                                     group->effects[side].outside);
        UPDATE_EACH(item, group->effects[side].writes)
        {
            const update_static *field = program->statics.items[*item];
            if (!is_own(group->owner, field))
                return base_arena_printf(arena, "its initializer also changes %s",
                                         name_of_static(program, field));
        }
    }
    return group->can_be_shadowed ? NULL : "its initializer uses it through a delegate or a virtual method";
}

static const char *find_objection(update_program *program, const update_member *member)
{
    const update_static *field = member->field;
    if (member->is_kept_on_purpose) return "it is marked KeepOnEdit";
    if (manifest_has_attribute(update_image_of(field->assembly, UPDATE_AFTER), field->tokens[UPDATE_AFTER],
                               MANIFEST_THREAD_STATIC))
        return "each thread has its own";
    meta_token method =
        member->resets || field->presence == UPDATE_ARRIVES ? 0 : update_find_other_store(program, field);
    if (!method) return NULL;
    return base_arena_printf(
        &program->arena, "it is assigned in %s",
        update_label_of(program, update_image_of(field->assembly, UPDATE_BEFORE), method));
}

static void judge(update_program *program, update_group *group)
{
    group->can_be_shadowed = !update_sets_meet(group->fields, group->effects[UPDATE_BEFORE].indirect) &&
                             !update_sets_meet(group->fields, group->effects[UPDATE_AFTER].indirect);
    if (!group->is_outdated) return;
    group->obstacle = find_obstacle(program, group);
    for (uint32_t i = 0; i < group->members.count; i++)
        group->members.items[i].objection = find_objection(program, &group->members.items[i]);
}

static void study(update_program *program, update_initializer *self)
{
    EACH_SIDE(side)
    {
        update_method *constructor = self->constructors[side];
        if (!constructor) continue;
        self->bodies[side] =
            update_cut(&program->arena, update_image_of(self->assembly, side), constructor->token);
        self->effects[side] = update_find_effects(program, constructor, &self->bodies[side]);
    }
    pair_statements(program, self);
    make_groups(program, self);
    for (uint32_t i = 0; i < self->groups.count; i++) {
        list_members(program, self->groups.items[i]);
        find_edits(program, self->groups.items[i]);
    }
}

void update_study_initializers(update_program *program, const update_initializers *initializers)
{
    update_methods roots = {0};
    for (uint32_t i = 0; i < initializers->count; i++) {
        update_initializer *self = initializers->items[i];
        update_method *constructor = self->constructors[UPDATE_AFTER];
        self->is_affected =
            !constructor || update_is_changed(program, self->assembly, self->types[UPDATE_AFTER]);
        if (!constructor) continue;
        constructor->reaches_edit |= self->is_affected;
        BASE_PUSH(&program->arena, roots, constructor);
    }
    update_trace_edits(program, &roots);
    for (uint32_t i = 0; i < initializers->count; i++) {
        update_initializer *self = initializers->items[i];
        self->is_affected = self->is_affected || self->constructors[UPDATE_AFTER]->reaches_edit;
        if (self->is_affected) study(program, self);
    }
    spread_edits(program, initializers);
    for (uint32_t i = 0; i < initializers->count; i++)
        for (uint32_t j = 0; j < initializers->items[i]->groups.count; j++)
            judge(program, initializers->items[i]->groups.items[j]);
}

/* ---- Predictions ---- */

/* An edit to a method that an initializer calls still takes effect in that method's other calls. So only an
 * edit to the constructor itself is sure to have none. */
static void predict_member(update_report *report, const update_group *group, const update_member *member)
{
    const update_static *field = member->field;
    const meta_image *image = update_image_of(field->assembly, UPDATE_AFTER);
    meta_token token = field->tokens[UPDATE_AFTER];
    const char *reason = member->objection ? member->objection : member->resets ? NULL : group->obstacle;
    if (field->presence != UPDATE_STAYS) return;
    if (!reason && member->resets)
        update_report_add(report, UPDATE_REINITIALIZED, image, token,
                          "takes its edited initializer, as ResetOnEdit asks");
    else if (!reason)
        update_report_add(report, UPDATE_DEPENDS_ON_STATE, image, token,
                          "takes its edited initializer, unless the app has changed it");
    else
        update_report_add(report,
                          member->is_kept_on_purpose ? UPDATE_WARNING
                          : group->is_rewritten && (group->obstacle || group->members.count == 1)
                              ? UPDATE_NO_EFFECT
                              : UPDATE_DEPENDS_ON_STATE,
                          image, token, "keeps its value once its class is initialized, since %s", reason);
}

static void predict_group(update_report *report, const update_group *group)
{
    const update_initializer *self = group->owner;
    for (uint32_t i = 0; group->is_outdated && i < group->members.count; i++)
        predict_member(report, group, &group->members.items[i]);
    if (group->members.count || !group->is_edited || !group->obstacle) return;
    bool is_lost = group->has_removals && !update_is_module_initializer(self);
    update_report_add(report, is_lost && group->has_additions ? UPDATE_NO_EFFECT : UPDATE_DEPENDS_ON_STATE,
                      update_image_of(self->assembly, UPDATE_AFTER), update_subject_of(self),
                      "what its %s has done is neither undone nor done again", update_title_of(self));
}

static void predict(update_program *program, update_plan *plan)
{
    update_assembly *assembly = update_program_add(program, plan->live.image, plan, NULL);
    update_initializers initializers = {0};
    update_program_open(program);
    meta_range types = meta_table_rows(plan->live.image, META_TABLE_TYPEDEF);
    for (meta_token type = types.first; type < types.end; type++) {
        update_initializer *initializer = update_initializer_of(program, assembly, type);
        if (initializer) BASE_PUSH(&program->arena, initializers, initializer);
    }
    update_study_initializers(program, &initializers);
    for (uint32_t i = 0; i < initializers.count; i++)
        for (uint32_t j = 0; j < initializers.items[i]->groups.count; j++)
            predict_group(plan->report, initializers.items[i]->groups.items[j]);
    for (meta_token type = types.first; type < types.end; type++)
        update_report_lazy_statics(program, assembly, type, plan->report);
}

static BASE_NOINLINE bool try_to_predict(update_program *program, update_plan *plan)
{
    program->arena.on_failure = &program->on_failure;
    if (setjmp(program->on_failure)) return false;
    predict(program, plan);
    return true;
}

bool update_predict_statics(update_plan *plan)
{
    update_program program = {.is_partial = true};
    bool is_done = try_to_predict(&program, plan);
    update_program_free(&program);
    return is_done;
}
