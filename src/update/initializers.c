/* Takes the initializers of added static fields out of a static constructor that cannot run again.
 *
 * The constructor is cut into statements wherever the stack is empty and no branch passes. Statements that
 * hand each other a value in a local variable form a group, as do those that store to the same added field.
 * Each group that stores to one becomes the static constructor of a hidden type (metadata/amendments.h). */
#include "update/internal.h"

#include <string.h>

enum {
    LAST_LOCAL = 63 /* In a set of locals, the top bit stands for all from here on. */
};

/* What a step does to variables. */
typedef struct effect {
    uint64_t reads;    /* Locals that it may read or change. */
    uint64_t replaces; /* Locals whose whole value it sets. */
    uint64_t live;     /* Locals whose values before it may still be read. */
    meta_token stored; /* A static field. */
    uint32_t statement;
} effect;

/* The variable that an address on the stack leads into. */
typedef struct place {
    uint64_t local;
    meta_token field;
    bool is_part;
} place;

typedef struct separator {
    update_plan *plan;
    update_flow flow;
    effect *effects;  /* By step. */
    uint32_t *groups; /* By statement: another of its group, or itself if it stands for the group. */
} separator;

/* ---- Effects ---- */

static uint64_t local_bit(int64_t index)
{
    return (uint64_t)1 << BASE_MIN(index, LAST_LOCAL);
}

static meta_token field_of(const separator *self, const il_instruction *instruction)
{
    meta_token own = update_definition_of(&self->plan->rebuilt, (meta_token)instruction->integer);
    return own ? own : (meta_token)instruction->integer;
}

/* Notes what a step does with the addresses that it takes from the stack. */
static void use_operands(const separator *self, const update_step *step, const place *operands,
                         effect *result)
{
    const meta_image *image = self->plan->rebuilt.image;
    const il_instruction *instruction = &step->instruction;
    il_action action = instruction->opcode->action;
    bool is_call = action >= IL_CALL && action <= IL_NEW_OBJECT;
    meta_token callee = is_call ? (meta_token)instruction->integer : 0;
    if (meta_token_table(callee) == META_TABLE_METHODSPEC)
        callee = meta_cell(image, callee, META_METHODSPEC_METHOD);
    meta_blob signature = meta_signature(image, callee);
    bool has_this = action != IL_NEW_OBJECT && signature.size && signature.bytes[0] & META_SIGNATURE_HAS_THIS;
    bool sets_whole =
        action == IL_CLEAR_OBJECT || (action == IL_CALL && strcmp(meta_name(image, callee), ".ctor") == 0);
    for (uint32_t i = 0; i < step->pops; i++) {
        if (i == 0 && sets_whole && !operands[0].is_part)
            result->replaces |= operands[0].local;
        else
            result->reads |= operands[i].local;
        /* An argument may be an `out`, but a method of the field's own struct is taken to only read it. */
        bool stores =
            i == 0 ? sets_whole || action == IL_STORE || action == IL_STORE_FIELD || (is_call && !has_this)
                   : is_call;
        if (stores && operands[i].field) result->stored = operands[i].field;
    }
}

static void find_effects(separator *self)
{
    const update_flow *flow = &self->flow;
    place *stack = BASE_NEW_ARRAY(&self->plan->arena, place, (size_t)flow->steps.count + 2);
    for (uint32_t i = 0; i < flow->steps.count; i++) {
        const update_step *step = &flow->steps.items[i];
        const il_opcode *opcode = step->instruction.opcode;
        effect *result = &self->effects[i];
        place *top = &stack[step->depth - step->pops], pushed = {0};
        bool is_variable = opcode->action >= IL_LOAD_VARIABLE && opcode->action <= IL_VARIABLE_ADDRESS;
        uint64_t local = is_variable && opcode->flags & IL_LOCAL ? local_bit(step->instruction.integer) : 0;
        if (opcode->action == IL_DUPLICATE) {
            pushed = *top;
        } else if (opcode->action == IL_FIELD_ADDRESS) {
            pushed = step->pops ? (place){top->local, top->field, true}
                                : (place){.field = field_of(self, &step->instruction)};
        } else if (opcode->action == IL_VARIABLE_ADDRESS) {
            pushed.local = local;
        } else {
            *(opcode->action == IL_STORE_VARIABLE ? &result->replaces : &result->reads) = local;
            use_operands(self, step, top, result);
        }
        if (opcode->action == IL_STORE_FIELD && opcode->flags & IL_STATIC)
            result->stored = field_of(self, &step->instruction);
        for (uint32_t j = 0; j < step->pushes; j++)
            top[j] = pushed;
    }
}

static uint64_t live_at(const separator *self, int64_t offset)
{
    return self->effects[self->flow.step_at[offset]].live;
}

/* Says whether anything changed. */
static bool spread_liveness(separator *self)
{
    const update_flow *flow = &self->flow;
    bool has_changed = false;
    for (uint32_t i = flow->steps.count; i-- > 0;) {
        const il_instruction *instruction = &flow->steps.items[i].instruction;
        effect *own = &self->effects[i];
        uint64_t live = il_falls_through(instruction->opcode) ? own[1].live : 0;
        for (uint32_t j = 0; j < il_target_count(instruction); j++)
            live |= live_at(self, il_target(&flow->body, instruction, j));
        live = own->live | own->reads | (live & (~own->replaces | local_bit(LAST_LOCAL)));
        has_changed |= live != own->live;
        own->live = live;
    }
    for (uint32_t i = 0; i < flow->body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&flow->body.clauses, i);
        uint64_t *live = &self->effects[flow->step_at[clause.try_offset]].live, before = *live;
        *live |= live_at(self, clause.handler_offset);
        if (clause.kind == META_CLAUSE_FILTER) *live |= live_at(self, clause.filter_offset);
        has_changed |= *live != before;
    }
    return has_changed;
}

/* ---- Statements and groups ---- */

/* No statement starts after step `first` and before step `end`. */
static void tie(uint32_t *reach, uint32_t first, uint32_t end)
{
    reach[first] = BASE_MAX(reach[first], end);
}

static void find_statements(separator *self)
{
    const update_flow *flow = &self->flow;
    uint32_t count = flow->steps.count;
    uint32_t *reach = BASE_NEW_ARRAY(&self->plan->arena, uint32_t, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const il_instruction *instruction = &flow->steps.items[i].instruction;
        if (instruction->opcode->action == IL_PREFIX) tie(reach, i, i + 2);
        if (instruction->opcode->action == IL_RETURN) tie(reach, i, count);
        for (uint32_t j = 0; j < il_target_count(instruction); j++) {
            uint32_t target = flow->step_at[il_target(&flow->body, instruction, j)];
            tie(reach, BASE_MIN(i, target), BASE_MAX(i + 1, target));
        }
    }
    for (uint32_t i = 0; i < flow->body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&flow->body.clauses, i);
        tie(reach, flow->step_at[BASE_MIN(clause.try_offset, clause.handler_offset)],
            flow->step_at[BASE_MAX(clause.try_offset + clause.try_length,
                                   clause.handler_offset + clause.handler_length)]);
    }
    /* A statement goes by the number of its first step. */
    for (uint32_t i = 0, statement = 0, end = 0; i < count; i++) {
        if (i >= end && !flow->steps.items[i].depth) statement = i;
        end = BASE_MAX(end, reach[i]);
        self->effects[i].statement = statement;
        self->groups[i] = i;
    }
}

static uint32_t group_of(separator *self, uint32_t step)
{
    uint32_t at = self->effects[step].statement;
    while (self->groups[at] != at)
        at = self->groups[at] = self->groups[self->groups[at]];
    return at;
}

static void join(separator *self, uint32_t step, uint32_t other)
{
    self->groups[group_of(self, step)] = group_of(self, other);
}

static void join_by_locals(separator *self)
{
    uint32_t last_use[LAST_LOCAL + 1];
    uint64_t carried = 0;
    for (uint32_t i = 0; i < self->flow.steps.count; i++) {
        const effect *own = &self->effects[i];
        if (own->statement == i) carried &= own->live;
        for (uint64_t used = own->reads | own->replaces; used; used &= used - 1) {
            unsigned local = base_trailing_zeros(used);
            if (carried >> local & 1) join(self, i, last_use[local]);
            last_use[local] = i;
        }
        carried |= own->reads | own->replaces;
    }
}

/* ---- Hidden types ---- */

static meta_token write_type(update_plan *plan, meta_token type, meta_token field, meta_token *constructor)
{
    static const uint8_t takes_nothing[] = {META_SIGNATURE_DEFAULT, 0, META_ELEMENT_VOID};
    meta_draft *draft = &plan->draft;
    meta_token owner = update_translate(plan, type);
    const char *name =
        base_arena_printf(&plan->arena, "<%s>initializer#%u", update_live_name(plan, field), draft->edition);
    meta_token hidden = meta_draft_type(draft, owner, name);
    meta_draft_fill(draft, hidden,
                    (uint32_t[META_MAX_COLUMNS]){META_TYPE_NESTED_PRIVATE | META_TYPE_INTERFACE |
                                                     META_TYPE_ABSTRACT | META_TYPE_BEFORE_FIELD_INIT,
                                                 meta_draft_string(draft, name)});
    meta_draft_fill(draft, meta_draft_children(draft, hidden, META_TABLE_NESTEDCLASS, 1).first,
                    (uint32_t[]){hidden, owner});
    update_copy_children(plan, type, hidden, UPDATE_IN(GENERICPARAM));
    meta_draft_removed(draft, hidden, true);

    *constructor = meta_draft_children(draft, hidden, META_TABLE_METHODDEF, 1).first;
    meta_draft_fill(
        draft, *constructor,
        (uint32_t[META_MAX_COLUMNS]){
            0, META_IMPL_IL,
            META_ACCESS_PRIVATE | META_METHOD_STATIC | META_METHOD_SPECIAL_NAME | META_METHOD_RT_SPECIAL_NAME,
            meta_draft_string(draft, ".cctor"),
            meta_draft_blob(draft, (meta_blob){takes_nothing, sizeof takes_nothing})});
    return hidden;
}

static bool has_token(const update_tokens *list, meta_token token)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == token) return true;
    return false;
}

/* A field outside the list that the group stores to. The compiler's own caches do not count. */
static meta_token find_other_store(separator *self, const bool *is_kept, const update_tokens *fields)
{
    for (uint32_t i = 0; i < self->flow.steps.count; i++) {
        meta_token field = self->effects[i].stored;
        if (!is_kept[i] || !field || has_token(fields, field)) continue;
        const update_row *row = update_row_of(&self->plan->rebuilt, field);
        if (row->role == UPDATE_NAMED && !row->is_in_generated_type) return field;
    }
    return 0;
}

/* `stores` has a step that stores to each field, or else the count of steps. The group's are struck out. */
static void write_group(separator *self, meta_token type, const update_tokens *fields, uint32_t *stores,
                        uint32_t first, bool *is_kept)
{
    update_plan *plan = self->plan;
    uint32_t count = self->flow.steps.count, group = group_of(self, stores[first]);
    for (uint32_t i = 0; i < count; i++)
        is_kept[i] = group_of(self, i) == group;
    meta_token other = find_other_store(self, is_kept, fields), constructor = 0;
    meta_token hidden = other ? 0 : write_type(plan, type, fields->items[first], &constructor);
    if (hidden) update_copy_body(plan, &self->flow, is_kept, constructor);
    for (uint32_t i = first; i < fields->count; i++) {
        if (stores[i] == count || !is_kept[stores[i]]) continue;
        stores[i] = count;
        meta_token field = fields->items[i];
        if (hidden) meta_draft_initializer(&plan->draft, update_translate(plan, field), hidden);
        if (other && update_row_of(&plan->rebuilt, field)->is_added)
            update_report_add(plan->report, UPDATE_REFUSED, plan->rebuilt.image, field,
                              "its initializer cannot be separated from a store to '%s'",
                              meta_name(plan->rebuilt.image, other));
    }
}

static meta_token find_constructor(const meta_image *image, meta_token type)
{
    meta_range methods = meta_type_methods(image, type);
    for (meta_token method = methods.first; method < methods.end; method++)
        if (strcmp(meta_name(image, method), ".cctor") == 0 && meta_has_body(image, method)) return method;
    return 0;
}

static separator cut_into_groups(update_plan *plan, meta_token constructor)
{
    separator self = {.plan = plan, .flow = update_read_flow(plan, constructor)};
    uint32_t count = self.flow.steps.count;
    self.effects = BASE_NEW_ARRAY(&plan->arena, effect, count);
    self.groups = BASE_NEW_ARRAY(&plan->arena, uint32_t, count);
    find_effects(&self);
    while (spread_liveness(&self))
        continue;
    find_statements(&self);
    join_by_locals(&self);
    return self;
}

void update_separate_initializers(update_plan *plan, meta_token type, const update_tokens *fields)
{
    meta_token constructor = find_constructor(plan->rebuilt.image, type);
    if (!constructor) return;
    separator self = cut_into_groups(plan, constructor);
    uint32_t count = self.flow.steps.count;
    uint32_t *stores = BASE_NEW_ARRAY(&plan->arena, uint32_t, fields->count);
    for (uint32_t i = 0; i < fields->count; i++) {
        stores[i] = count;
        for (uint32_t step = 0; step < count; step++) {
            if (self.effects[step].stored != fields->items[i]) continue;
            if (stores[i] != count) join(&self, step, stores[i]);
            stores[i] = step;
        }
    }
    bool *is_kept = BASE_NEW_ARRAY(&plan->arena, bool, count);
    for (uint32_t i = 0; i < fields->count; i++)
        if (stores[i] != count) write_group(&self, type, fields, stores, i, is_kept);
}

/* ---- Those that earlier patches separated, and that may not have run yet ---- */

static meta_token hidden_type_of(update_plan *plan, meta_token field)
{
    return meta_field_initializer(plan->live.image, update_row_of(&plan->rebuilt, field)->twin);
}

/* It stays as it was if its fields' statements have become tangled with others. */
static void renew(separator *self, meta_token hidden, const update_tokens *fields)
{
    update_plan *plan = self->plan;
    uint32_t count = self->flow.steps.count;
    bool *is_kept = BASE_NEW_ARRAY(&plan->arena, bool, count);
    for (uint32_t i = 0; i < count; i++)
        if (has_token(fields, self->effects[i].stored)) is_kept[group_of(self, i)] = true;
    for (uint32_t i = 0; i < count; i++)
        is_kept[i] = is_kept[group_of(self, i)];
    if (find_other_store(self, is_kept, fields)) return;
    meta_token constructor = meta_type_methods(plan->live.image, hidden).first;
    update_copy_body(plan, &self->flow, is_kept, constructor);
    BASE_PUSH(&plan->arena, plan->changes,
              (update_change){.kind = UPDATE_CHANGED, .live = constructor, .has_new_body = true});
}

void update_renew_initializers(update_plan *plan, meta_token constructor)
{
    meta_range all = meta_type_fields(plan->rebuilt.image, update_parent_of(&plan->rebuilt, constructor));
    update_tokens renewed = {0}, fields = {0};
    separator self = {0};
    for (meta_token field = all.first; field < all.end; field++) {
        meta_token hidden = hidden_type_of(plan, field);
        if (!hidden || has_token(&renewed, hidden)) continue;
        BASE_PUSH(&plan->arena, renewed, hidden);
        fields.count = 0;
        for (meta_token other = field; other < all.end; other++)
            if (hidden_type_of(plan, other) == hidden) BASE_PUSH(&plan->arena, fields, other);
        if (!self.plan) self = cut_into_groups(plan, constructor);
        renew(&self, hidden, &fields);
    }
}
