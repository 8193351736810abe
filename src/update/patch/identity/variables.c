/* Data flow over the instructions of a body. Its variables are a frame's locals, or a state machine's
 * fields. */
#include "update/patch/identity/identity.h"

enum {
    MOST_BITS = 1 << 28
};

/* A struct is made in place, through its address. */
static bool is_made_there(const update_outline *outline, uint32_t op)
{
    uint32_t consumer = update_consumer_of(outline, op);
    if (consumer == UPDATE_NONE) return false;
    const update_op *pusher = &outline->flow.ops.items[op], *taker = &outline->flow.ops.items[consumer];
    il_action action = taker->instruction.opcode->action;
    return action == IL_CLEAR_OBJECT ||
           (action == IL_CALL && taker->depth - taker->pops == pusher->depth - pusher->pops &&
            strcmp(meta_name(outline->build->image, (meta_token)taker->instruction.integer), ".ctor") == 0);
}

update_access update_access_at(const update_outline *outline, uint32_t op, uint32_t variable)
{
    il_action action = update_instruction_at(outline, op)->opcode->action;
    bool takes_address = action == IL_VARIABLE_ADDRESS || action == IL_FIELD_ADDRESS;
    return (update_access){variable, action == IL_STORE_VARIABLE || action == IL_STORE_FIELD ||
                                         (takes_address && is_made_there(outline, op))};
}

typedef struct solver {
    const update_variables *variables;
    base_bitset *sets;
    base_bitset scratch;
    bool is_backward;
    bool has_changed;
} solver;

static void pass_along(solver *self, uint32_t to)
{
    if (to >= self->variables->outline->flow.ops.count) return;
    if (self->is_backward)
        base_bitset_union(self->scratch, self->sets[to]);
    else
        self->has_changed |= base_bitset_union(self->sets[to], self->scratch);
}

static void pass_to_successors(solver *self, uint32_t op)
{
    const update_flow *flow = &self->variables->outline->flow;
    const il_instruction *instruction = &flow->ops.items[op].instruction;
    const bool *resumes = self->variables->resumes;
    if (il_falls_through(instruction->opcode) || (resumes && op + 1 < flow->ops.count && resumes[op + 1]))
        pass_along(self, op + 1);
    for (uint32_t i = 0; i < il_target_count(instruction); i++)
        pass_along(self, flow->op_at[il_target(&flow->body, instruction, i)]);
}

static void pass_to_handlers(solver *self, uint32_t op)
{
    const update_flow *flow = &self->variables->outline->flow;
    uint32_t offset = flow->ops.items[op].instruction.offset;
    for (uint32_t i = 0; i < flow->body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&flow->body.clauses, i);
        if (offset - clause.try_offset >= clause.try_length) continue;
        pass_along(self, flow->op_at[clause.handler_offset]);
        if (clause.kind == META_CLAUSE_FILTER) pass_along(self, flow->op_at[clause.filter_offset]);
    }
}

static bool start(solver *self)
{
    const update_outline *outline = self->variables->outline;
    base_arena *arena = outline->build->arena;
    uint32_t ops = outline->flow.ops.count, count = self->variables->count + 1;
    if ((uint64_t)ops * (count + outline->flow.body.clauses.count * (uint64_t)64) > MOST_BITS) return false;
    self->sets = BASE_NEW_ARRAY(arena, base_bitset, ops);
    for (uint32_t i = 0; i < ops; i++)
        self->sets[i] = base_bitset_new(arena, count);
    self->scratch = base_bitset_new(arena, count);
    return true;
}

base_bitset *update_find_live(const update_variables *variables)
{
    solver self = {variables, .is_backward = true, .has_changed = true};
    if (!start(&self)) return NULL;
    while (self.has_changed) {
        self.has_changed = false;
        for (uint32_t op = variables->outline->flow.ops.count; op--;) {
            update_access access = variables->accesses[op];
            base_bitset_clear(self.scratch);
            pass_to_successors(&self, op);
            if (access.overwrites)
                base_bitset_remove(self.scratch, access.variable);
            else if (access.variable != UPDATE_NONE)
                base_bitset_add(self.scratch, access.variable);
            pass_to_handlers(&self, op);
            self.has_changed |= base_bitset_union(self.sets[op], self.scratch);
        }
    }
    return self.sets;
}

base_bitset *update_find_untouched(const update_variables *variables)
{
    solver self = {variables, .has_changed = true};
    if (!start(&self)) return NULL;
    for (uint32_t variable = 0; variable < variables->count; variable++)
        base_bitset_add(self.sets[0], variable);
    while (self.has_changed) {
        self.has_changed = false;
        for (uint32_t op = 0; op < variables->outline->flow.ops.count; op++) {
            base_bitset_clear(self.scratch);
            base_bitset_union(self.scratch, self.sets[op]);
            pass_to_handlers(&self, op);
            if (variables->accesses[op].variable != UPDATE_NONE)
                base_bitset_remove(self.scratch, variables->accesses[op].variable);
            pass_to_successors(&self, op);
        }
    }
    return self.sets;
}

/* The variable that a statement ends by setting, or UPDATE_NONE. */
static uint32_t variable_set_by(const update_variables *variables, uint32_t end)
{
    update_access last = variables->accesses[end - 1];
    return last.overwrites && last.variable < variables->count ? last.variable : UPDATE_NONE;
}

/* By variable, a hash of the first statement that sets it. */
static uint64_t *find_origins(const update_variables *variables)
{
    const update_outline *outline = variables->outline;
    uint64_t *origins = BASE_NEW_ARRAY(outline->build->arena, uint64_t, variables->count);
    for (uint32_t first = 0, end; first < outline->flow.ops.count; first = end) {
        end = update_statement_end(outline, first);
        uint32_t set = variable_set_by(variables, end);
        if (set != UPDATE_NONE && !origins[set]) origins[set] = update_statement_hash(outline, first, end);
    }
    return origins;
}

/* A statement that is unchanged says more than one that is alike. The variables of two foreach loops differ
 * only in what they are set from. */
update_features *update_features_of_variables(const update_variables *variables)
{
    const update_outline *outline = variables->outline;
    base_arena *arena = outline->build->arena;
    update_features *all = BASE_NEW_ARRAY(arena, update_features, variables->count);
    const uint64_t *origins = find_origins(variables);
    for (uint32_t first = 0, end; first < outline->flow.ops.count; first = end) {
        end = update_statement_end(outline, first);
        uint64_t hash = update_statement_hash(outline, first, end);
        uint32_t set = variable_set_by(variables, end);
        for (uint32_t op = first; op < end; op++) {
            uint32_t variable = variables->accesses[op].variable;
            if (variable >= variables->count) continue;
            if (set != UPDATE_NONE && set != variable)
                BASE_PUSH(arena, all[set], base_hash_combine(hash, origins[variable]));
            BASE_PUSH(arena, all[variable], hash + op - first);
            BASE_PUSH(arena, all[variable], hash + op - first);
            update_add_features(outline, op - BASE_MIN(op - first, 2U), BASE_MIN(op + 3, end),
                                &all[variable]);
        }
    }
    for (uint32_t i = 0; i < variables->count; i++)
        update_sort_features(&all[i]);
    return all;
}
