/* The walk of value numbering (values/values.h): joins, edges and branches. */
#include "transform/values/values.h"

enum {
    LONGEST_THREAD = 4 /* In instructions before the branch. */
};

/* What all the edges into a join agree on, for one variable. */
typedef struct agreement {
    ir_value *variable;
    values_number *number; /* NULL if they differ. */
    values_range range;
    bool not_null, is_address;
    vm_class *exact;
} agreement;

typedef struct block_state {
    /* Sets of variables, after a first word of opt_places: what the block changes, and what may have changed
     * between its dominator's end and its start. */
    uint64_t *changes, *stale;
    agreement *agreements;
    uint32_t agreement_count;
    const values_write *memory; /* At its end; and until it is visited, at its start if all edges agree. */
    uint32_t change_count;      /* At its end. */
    uint32_t stamp;
    bool is_reached, is_visited, memories_differ;
} block_state;

/* An edge that is to get its own copy of the block that it leads to. */
typedef struct thread {
    ir_block *from, *through;
    uint32_t index;
    uint32_t outcome; /* Which successor the copy then takes, or UINT32_MAX if it still branches. */
} thread;

typedef struct walk {
    values values;
    opt_graph graph;
    block_state *states; /* By block id. */
    uint32_t *bit_of;    /* By variable id, for those that are assigned more than once; else 0. */
    BASE_VECTOR(ir_value *) reassigned;
    uint32_t word_count;
    ir_liveness liveness;
    BASE_VECTOR(thread) threads;
} walk;

/* ---- What may change on the way to a join ---- */

static void find_reassigned(walk *self)
{
    optimizer *owner = self->values.optimizer;
    bool *is_assigned = OPT_BY_VARIABLE(owner, bool);
    uint32_t size = 0;
    self->bit_of = OPT_BY_VARIABLE(owner, uint32_t);
    for (uint32_t i = 0; i < self->graph.count; i++) {
        for (const ir_instruction *at = self->graph.order[i]->block->first; at; at = at->next, size++) {
            ir_value *result = at->result;
            if (!result || !ir_is_register(result) || self->bit_of[result->id]) continue;
            if (is_assigned[result->id] || result->flags & IR_PARAMETER) {
                self->bit_of[result->id] = 64 + self->reassigned.count;
                BASE_PUSH(owner->scratch, self->reassigned, result);
            }
            is_assigned[result->id] = true;
        }
    }
    self->word_count = 1 + (self->reassigned.count + 63) / 64;
    self->values.bucket_mask = UINT32_MAX >> (base_leading_zeros(size | 32) - 33);
    self->values.buckets = OPT_ARRAY(owner, values_number *, self->values.bucket_mask + 1);
}

static bool add_set(const walk *self, uint64_t *target, uint64_t *source)
{
    return base_bitset_union((base_bitset){target, self->word_count},
                             (base_bitset){source, self->word_count});
}

static block_state *state_of(const walk *self, const opt_node *node)
{
    return &self->states[node->block->id];
}

static bool is_join(const opt_node *node)
{
    return node->predecessors.count > 1 || node->block->flags & IR_BLOCK_HANDLER;
}

static void find_changes(walk *self)
{
    uint64_t *words =
        OPT_ARRAY(self->values.optimizer, uint64_t, (size_t)2 * self->graph.count * self->word_count);
    for (uint32_t i = 0; i < self->graph.count; i++) {
        block_state *state = state_of(self, self->graph.order[i]);
        state->changes = words + (size_t)2 * i * self->word_count;
        state->stale = state->changes + self->word_count;
    }
    for (uint32_t i = 0; i < self->graph.count; i++) {
        const ir_block *block = self->graph.order[i]->block;
        base_bitset changes = {self->states[block->id].changes, self->word_count};
        for (const ir_instruction *at = block->first; at; at = at->next) {
            changes.words[0] |= opt_places_changed(at);
            if (at->result && self->bit_of[at->result->id])
                base_bitset_add(changes, self->bit_of[at->result->id]);
        }
        for (const ir_region *region = block->region; region; region = region->outer)
            if (self->states[region->handler->id].stale)
                add_set(self, self->states[region->handler->id].stale, changes.words);
    }
}

static void find_stale(walk *self)
{
    uint32_t stamp = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < self->graph.count; i++) {
            const opt_node *join = self->graph.order[i];
            uint64_t *stale = state_of(self, join)->stale;
            stamp++;
            for (uint32_t j = 0; is_join(join) && j < join->predecessors.count; j++) {
                for (const opt_node *at = join->predecessors.items[j]; at != join->dominator;
                     at = at->dominator) {
                    block_state *passed = state_of(self, at);
                    if (passed->stamp == stamp) break;
                    passed->stamp = stamp;
                    changed |= add_set(self, stale, passed->changes);
                    changed |= add_set(self, stale, passed->stale);
                    self->values.optimizer->work++;
                }
            }
        }
    }
}

/* ---- Edges ---- */

static void learn_edge(values *self, const ir_block *block, uint32_t index)
{
    const ir_instruction *end = block->last;
    if (end->opcode == IR_BRANCH && block->successors[0] != block->successors[1]) {
        ir_condition condition =
            index ? ir_condition_negate(end->condition, end->operands[0]->type) : end->condition;
        values_number *first = values_of(self, end->operands[0]);
        values_learn(self, condition, first, values_of(self, end->operands[1]));
    }
}

static void start_agreements(walk *self, const ir_block *join)
{
    block_state *state = &self->states[join->id];
    base_bitset stale = {state->stale + 1, self->word_count - 1};
    state->agreements = OPT_ARRAY(self->values.optimizer, agreement, base_bitset_count(stale));
    BASE_EACH_BIT(bit, stale) {
        ir_value *variable = self->reassigned.items[bit];
        if (!self->values.held[variable->id] ||
            !opt_is_live(&self->liveness, self->liveness.live_in[join->id], variable))
            continue;
        values_number *number = values_of(&self->values, variable);
        state->agreements[state->agreement_count++] = (agreement){
            variable,     number, number->range, values_is_not_null(number), values_is_address(number),
            number->exact};
    }
    state->memory = self->values.memory;
}

static void arrive(walk *self, const ir_block *join)
{
    block_state *state = &self->states[join->id];
    if (!state->is_reached) {
        start_agreements(self, join);
        return;
    }
    state->memories_differ |= state->memory != self->values.memory;
    for (uint32_t i = 0; i < state->agreement_count; i++) {
        agreement *agreed = &state->agreements[i];
        const values_number *number = values_of(&self->values, agreed->variable);
        if (agreed->number != number) agreed->number = NULL;
        if (agreed->exact != number->exact) agreed->exact = NULL;
        agreed->not_null &= values_is_not_null(number);
        agreed->is_address &= values_is_address(number);
        agreed->range = (values_range){BASE_MIN(agreed->range.least, number->range.least),
                                       BASE_MAX(agreed->range.greatest, number->range.greatest)};
    }
}

/* Which successor the terminator takes, or UINT32_MAX. */
static uint32_t find_outcome(values *self, const ir_block *block)
{
    const ir_instruction *end = block->last;
    if (end->opcode != IR_BRANCH && end->opcode != IR_SWITCH) return UINT32_MAX;
    values_number *first = values_of(self, end->operands[0]);
    if (end->opcode == IR_BRANCH) {
        values_answer answer = values_decide(self, end->condition, first, values_of(self, end->operands[1]));
        return answer == VALUES_MAYBE ? UINT32_MAX : answer == VALUES_NO;
    }
    uint32_t last = block->successor_count - 1;
    if (first->range.least >= last || first->range.greatest < 0) return last;
    return values_is_integer(first) ? (uint32_t)first->constant->integer : UINT32_MAX;
}

/* Notes the edge if the join does nothing but branch, and this way in decides how, or has just compared. */
static void try_thread(walk *self, ir_block *from, uint32_t index)
{
    values *numbers = &self->values;
    ir_block *join = from->successors[index];
    if (opt_is_cold(from) && !opt_is_cold(join)) return;
    if (self->graph.nodes[join->id].loop == &self->graph.nodes[join->id] ||
        opt_block_size(join, LONGEST_THREAD + 1) > LONGEST_THREAD + 1)
        return;
    for (const ir_instruction *at = join->first; at != join->last; at = at->next) {
        if (ir_effects(at) & IR_RUNS_CODE) return;
        if (!at->result) continue;
        values_hold(numbers, at->result,
                    at->opcode == IR_MOVE ? values_of(numbers, at->operands[0])
                                          : values_unknown(numbers, at->result->type));
    }
    uint32_t outcome = find_outcome(numbers, join);
    if (outcome == UINT32_MAX) {
        if (join->last->opcode != IR_BRANCH || from->last->opcode != IR_JUMP || !from->last->previous) return;
        const values_number *tested = values_of(numbers, join->last->operands[0]);
        if (tested->expression.opcode != IR_COMPARE) return;
    }
    BASE_PUSH(numbers->optimizer->scratch, self->threads, (thread){from, join, index, outcome});
}

/* For the address of a field, a variable that has the object; else NULL. It would only be more C to compile.
 */
static ir_value *find_holder(values *self, const ir_value *variable, const values_number *address)
{
    const values_expression *sum = &address->expression;
    if (self->optimizer->config->target == OPT_TARGET_C || variable->type != IR_I8 || sum->opcode != IR_ADD ||
        sum->flags || !values_is_integer(sum->second) || (uint64_t)sum->second->constant->integer > INT32_MAX)
        return NULL;
    ir_value *holder = values_operand(self, sum->first);
    return holder && ir_is_variable(holder) && holder->type == IR_REFERENCE ? holder : NULL;
}

/* Assigns the fallback's variables on the edge into it, so that the main code need not keep them up to
 * date. */
static void enter_fallback(walk *self, ir_block *block)
{
    ir_builder builder = {0};
    base_bitset live = self->liveness.live_in[block->successors[0]->id];
    BASE_EACH_BIT(bit, live) {
        ir_value *variable = self->liveness.variable_of[bit];
        values_number *number = self->values.held[variable->id];
        if (!number) continue;
        ir_value *best = values_best(&self->values, variable, number);
        bool is_address = number->expression.opcode == IR_ADDRESS;
        ir_value *holder = find_holder(&self->values, variable, number);
        if (best == variable && !is_address && !holder) continue;
        if (!builder.block) builder = opt_split_edge(self->values.function, block, 0);
        if (is_address)
            values_emit_address(&builder, variable, number);
        else if (holder)
            IR_EMIT(&builder, IR_OFFSET, variable, holder)->offset =
                (int32_t)number->expression.second->constant->integer;
        else
            IR_EMIT(&builder, IR_MOVE, variable, best);
    }
}

static void leave_block(walk *self, const opt_node *node)
{
    values *numbers = &self->values;
    ir_block *block = node->block;
    uint32_t outcome = find_outcome(numbers, block);
    if (outcome != UINT32_MAX) {
        opt_end_with_jump(numbers->function, block, block->successors[outcome]);
        numbers->changed = true;
    }
    if (block->last->opcode == IR_BRANCH_REPLACED) enter_fallback(self, block);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const ir_block *next = block->successors[i];
        if (opt_is_fallback(next)) continue;
        if (is_join(&self->graph.nodes[next->id]) && !self->states[next->id].is_visited) {
            uint32_t change_count = numbers->changes.count;
            learn_edge(numbers, block, i);
            arrive(self, next);
            try_thread(self, block, i);
            values_undo(numbers, change_count);
        }
        self->states[next->id].is_reached = true;
    }
    for (uint32_t i = 0; i < node->successors.count; i++)
        if (node->successors.items[i]->block->flags & IR_BLOCK_HANDLER)
            state_of(self, node->successors.items[i])->is_reached = true;
}

/* ---- Blocks ---- */

static void adopt(values *self, const agreement *agreed)
{
    values_number *number = agreed->number ? agreed->number : values_unknown(self, agreed->variable->type);
    values_hold(self, agreed->variable, number);
    if (number->constant) return;
    values_limit(self, number, agreed->range);
    if (agreed->not_null) values_learn_not_null(self, number);
    if (agreed->is_address) values_learn_address(self, number);
    if (agreed->exact) values_learn_class(self, number, agreed->exact);
}

static void enter_join(walk *self, const opt_node *node, bool has_all_edges)
{
    values *numbers = &self->values;
    const block_state *state = state_of(self, node);
    base_bitset stale = {state->stale + 1, self->word_count - 1};
    BASE_EACH_BIT(bit, stale) {
        uint32_t id = self->reassigned.items[bit]->id;
        if (numbers->held[id]) VALUES_SET(numbers, numbers->held[id], NULL);
    }
    for (uint32_t i = 0; has_all_edges && i < state->agreement_count; i++)
        adopt(numbers, &state->agreements[i]);
    if (has_all_edges && !state->memories_differ)
        numbers->memory = state->memory;
    else if (state->stale[0])
        values_record(numbers, (values_write){.places = state->stale[0]});
}

/* Says whether the block can run. */
static bool enter_block(walk *self, const opt_node *node)
{
    values *numbers = &self->values;
    if (!node->dominator) return true;
    const block_state *above = state_of(self, node->dominator);
    values_undo(numbers, above->change_count);
    numbers->memory = above->memory;

    bool has_all_edges = !(node->block->flags & IR_BLOCK_HANDLER), may_run = state_of(self, node)->is_reached;
    uint32_t live_edges = 0;
    for (uint32_t i = 0; i < node->predecessors.count; i++) {
        const opt_node *from = node->predecessors.items[i];
        live_edges += state_of(self, from)->is_reached;
        if (state_of(self, from)->is_visited) continue;
        has_all_edges = false;
        may_run |= !opt_dominates(node, from);
    }
    if (!may_run) return false;
    if (is_join(node)) {
        enter_join(self, node, has_all_edges);
        /* Once the dead incoming edges are gone, more will be known here. */
        numbers->optimizer->wants_another_round |=
            has_all_edges && live_edges < node->predecessors.count && !opt_is_cold(node->block);
    } else {
        learn_edge(numbers, node->dominator->block, node->dominator->block->successors[0] != node->block);
    }
    return true;
}

static void visit_block(walk *self, const opt_node *node)
{
    values *numbers = &self->values;
    block_state *state = state_of(self, node);
    state->is_reached = enter_block(self, node);
    state->is_visited = true;
    if (state->is_reached) {
        numbers->block = node->block;
        IR_EACH_INSTRUCTION(instruction, node->block)
            values_visit(numbers, instruction);
        leave_block(self, node);
    }
    state->change_count = numbers->changes.count;
    state->memory = numbers->memory;
}

static void apply_thread(ir_function *function, const thread *edge)
{
    ir_block *through = edge->through;
    if (through->last->opcode == IR_JUMP) return;
    ir_block *copy = opt_clone_block(function, through);
    if (edge->outcome != UINT32_MAX) opt_end_with_jump(function, copy, through->successors[edge->outcome]);
    copy->weight = BASE_MIN(edge->from->weight,
                            edge->outcome == UINT32_MAX ? through->weight : copy->successors[0]->weight);
    through->weight = BASE_MAX(through->weight - copy->weight, through->weight / 16);
    edge->from->successors[edge->index] = copy;
}

bool opt_values(optimizer *self)
{
    ir_function *function = self->function;
    walk state = {
        .values = {.optimizer = self,
                   .function = function,
                   .held = OPT_BY_VARIABLE(self, values_number *),
                   .never_negative = OPT_BY_VARIABLE(self, bool),
                   .variable_count = function->variables.count},
        .graph = opt_find_graph(self, function),
        .states = OPT_BY_BLOCK(self, block_state),
    };
    if (function->blocks.count > 1) state.liveness = opt_find_liveness(self);
    find_reassigned(&state);
    find_changes(&state);
    find_stale(&state);
    values_find_counters(&state.values);
    for (uint32_t i = 0; i < state.graph.count; i++)
        visit_block(&state, state.graph.tree[i]);
    /* From the last, so that a copy takes over what was found for the edges of its original. */
    for (uint32_t i = state.threads.count; i--;)
        apply_thread(function, &state.threads.items[i]);
    self->wants_another_round |= state.threads.count != 0;
    return state.values.changed || state.threads.count;
}
