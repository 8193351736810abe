/* Where native code polls (vm/threads/poll.h). Every cycle of blocks gets a poll, unless it allocates or is a
 * counted loop that calls nothing. Such a loop goes in runs, and polls between them:
 *
 *     while (i < n) { ... }        for (stop = min(n, next run); ; poll, stop = min(n, next run)) {
 *                                      while (i < stop) { ... }
 *                                      if (i >= n) break;
 *                                  }
 *
 * A call is no poll, since the callee may make none. A cycle through a handler needs none: throwing polls. */
#include "transform/loop.h"

#include <stdlib.h>

enum {
    WORK_PER_RUN = 16384, /* In instructions: a few microseconds. */
    SHORTEST_RUN = 16,    /* In rounds. */
    LARGEST_STEP = 1 << 16,
    MATH_ROUTINE_SIZE = 100,
};

/* A loop that goes on while `counter condition limit`, which `test` ends by asking. */
typedef struct counted_loop {
    const opt_loop *loop;
    ir_block *test;
    uint32_t stay; /* Which of its successors is in the loop. */
    ir_value *counter, *limit;
    ir_condition condition;
    int64_t step;
    int64_t run; /* How far the counter may go between two polls: a power of two, above the step. */
} counted_loop;

/* ---- Recognizing counted loops ---- */

/* 0 if a round may take any time. */
static uint32_t work_per_round(const opt_loop *loop)
{
    uint32_t work = loop->size + 1;
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        const ir_block *block = loop->nodes.items[i]->block;
        IR_EACH_INSTRUCTION(instruction, block) {
            if (instruction->opcode < IR_CALL || instruction->opcode > IR_CALL_NATIVE) continue;
            if (ir_effects(instruction)) return 0;
            work += MATH_ROUTINE_SIZE;
        }
    }
    return work;
}

static bool is_in_every_round(const opt_loop *loop, const opt_node *node)
{
    const opt_node *head = loop->head;
    for (uint32_t i = 0; i < head->predecessors.count; i++) {
        const opt_node *from = head->predecessors.items[i];
        if (opt_dominates(head, from) && !opt_dominates(node, from)) return false;
    }
    return true;
}

static int64_t step_of(const ir_instruction *update)
{
    if (!update->operand_count || update->operands[0] != update->result) return 0;
    if (update->opcode == IR_OFFSET) return update->offset;
    if ((update->opcode != IR_ADD && update->opcode != IR_SUBTRACT) ||
        update->operands[1]->kind != IR_INTEGER)
        return 0;
    int64_t amount = update->operands[1]->integer;
    if (amount < -LARGEST_STEP || amount > LARGEST_STEP) return 0;
    return update->opcode == IR_ADD ? amount : -amount;
}

/* What each round adds to a variable that the loop assigns once, or 0. */
static int64_t find_step(const opt_loop *loop, const ir_value *counter)
{
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        IR_EACH_INSTRUCTION(instruction, loop->nodes.items[i]->block) {
            if (instruction->result == counter)
                return is_in_every_round(loop, loop->nodes.items[i]) ? step_of(instruction) : 0;
        }
    }
    return 0;
}

static int direction_of(ir_condition condition)
{
    switch (condition) {
    case IR_LESS:
    case IR_LESS_EQUAL:
    case IR_BELOW:
    case IR_BELOW_EQUAL: return 1;
    case IR_EQUAL:
    case IR_NOT_EQUAL: return 0;
    default: return -1;
    }
}

static bool read_test(const opt_loops *loops, const opt_node *node, counted_loop *found)
{
    const opt_loop *loop = loops->current;
    ir_block *test = node->block;
    const ir_instruction *branch = test->last;
    if (branch->opcode != IR_BRANCH || !is_in_every_round(loop, node)) return false;
    ir_type type = (ir_type)branch->operands[0]->type;
    bool first_stays = opt_is_in_loop(&loops->graph.nodes[test->successors[0]->id], loop->head);
    bool second_stays = opt_is_in_loop(&loops->graph.nodes[test->successors[1]->id], loop->head);
    if ((type != IR_I4 && type != IR_I8) || first_stays == second_stays) return false;

    ir_condition condition = (ir_condition)branch->condition;
    if (second_stays) condition = ir_condition_negate(condition, type);
    bool is_swapped = opt_count_assignments(loops, branch->operands[0]) == 0;
    *found = (counted_loop){loop,
                            test,
                            second_stays,
                            branch->operands[is_swapped],
                            branch->operands[!is_swapped],
                            .condition = is_swapped ? ir_condition_swap(condition) : condition};
    if (opt_count_assignments(loops, found->counter) != 1 || opt_count_assignments(loops, found->limit) != 0)
        return false;
    found->step = find_step(loop, found->counter);
    return found->step * direction_of(found->condition) > 0 && llabs(found->step) <= LARGEST_STEP;
}

static bool is_counted(opt_loops *loops, const opt_loop *loop, counted_loop *found)
{
    uint32_t work = loop->has_inner_loop || loop->has_handler ? 0 : work_per_round(loop);
    if (!work || WORK_PER_RUN / work < SHORTEST_RUN) return false;
    opt_enter_loop(loops, loop);
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        if (!read_test(loops, loop->nodes.items[i], found)) continue;
        found->run =
            INT64_C(1) << (63 - base_leading_zeros(WORK_PER_RUN / work * (uint64_t)llabs(found->step)));
        return true;
    }
    return false;
}

/* The constant that the counter has on the one way into the loop, or NULL. */
static const ir_value *find_start(const counted_loop *self)
{
    const opt_node *head = self->loop->head, *entry = NULL;
    for (uint32_t i = 0; i < head->predecessors.count; i++) {
        if (opt_dominates(head, head->predecessors.items[i])) continue;
        if (entry) return NULL;
        entry = head->predecessors.items[i];
    }
    for (; entry; entry = entry->predecessors.count == 1 ? entry->predecessors.items[0] : NULL) {
        for (const ir_instruction *at = entry->block->last; at; at = at->previous)
            if (at->result == self->counter)
                return at->opcode == IR_MOVE && at->operands[0]->kind == IR_INTEGER ? at->operands[0] : NULL;
        if (entry->block->flags & IR_BLOCK_HANDLER) break;
    }
    return NULL;
}

/* Whether the whole loop is no longer than a run. Both ends are far from where a counter wraps. */
static bool is_short(const counted_loop *self)
{
    const ir_value *start = find_start(self);
    if (!start || self->limit->kind != IR_INTEGER) return false;
    int64_t low = BASE_MIN(start->integer, self->limit->integer),
            high = BASE_MAX(start->integer, self->limit->integer);
    int64_t least = self->condition >= IR_BELOW ? (self->step < 0 ? -self->step : 0) : INT32_MIN / 2;
    return low >= least && high <= INT32_MAX / 2 && high - low <= self->run;
}

/* ---- Dividing them into runs ---- */

/* Ends the builder's block by choosing where the next run stops, and goes on to `next`. The counter cannot
 * wrap within a run, since that ends at a multiple of its length. */
static void choose_stop(const counted_loop *self, ir_builder builder, ir_value *stop, ir_block *next)
{
    ir_function *function = builder.function;
    ir_type type = (ir_type)stop->type;
    bool rises = self->step > 0;
    IR_EMIT(&builder, IR_ADD, stop, self->counter,
            ir_integer(function, type, rises ? self->run : -self->run));
    IR_EMIT(&builder, rises ? IR_AND : IR_OR, stop, stop,
            ir_integer(function, type, rises ? -self->run : self->run - 1));
    ir_block *last_run = ir_block_new(function, builder.block->region, builder.site);
    last_run->flags = builder.block->flags & IR_BLOCK_COLD;
    ir_emit_branch(&builder, self->condition, stop, self->limit, next, last_run);
    builder.block = last_run;
    IR_EMIT(&builder, IR_MOVE, stop, self->limit);
    ir_emit_jump(&builder, next);
}

static void divide(optimizer *self, const counted_loop *counted)
{
    ir_function *function = self->function;
    ir_block *test = counted->test, *head = counted->loop->head->block;
    ir_block *body = test->successors[counted->stay], *exit = test->successors[!counted->stay];
    ir_instruction *branch = test->last;
    ir_value *stop = ir_variable_new(function, (ir_type)counted->counter->type, NULL);

    ir_block *preheader = opt_add_preheader(self, counted->loop);
    ir_remove(preheader, preheader->last);
    choose_stop(counted, (ir_builder){function, preheader, NULL, head->site}, stop, head);

    ir_builder builder = {function, ir_block_new(function, test->region, branch->site), NULL, branch->site};
    ir_block *between = ir_block_new(function, test->region, branch->site);
    between->flags = IR_BLOCK_COLD;
    branch->condition = (uint8_t)counted->condition;
    branch->operands[0] = counted->counter;
    branch->operands[1] = stop;
    ir_block_set_successors(function, test, (ir_block *[]){body, builder.block}, 2);
    ir_emit_branch(&builder, counted->condition, counted->counter, counted->limit, between, exit);
    builder.block = between;
    ir_emit_list(&builder, IR_POLL, NULL, NULL, 0);
    choose_stop(counted, builder, stop, body);
}

/* ---- Breaking the other cycles ---- */

typedef struct block_state {
    const ir_block
        *bounded_head; /* Of the counted loop that it is in. Its edge back to there needs no poll. */
    uint32_t next_successor;
    bool is_seen, is_on_path, polls;
} block_state;

static bool polls(const ir_block *block)
{
    IR_EACH_INSTRUCTION(instruction, block) {
        ir_opcode opcode = (ir_opcode)instruction->opcode;
        if (opcode == IR_POLL || opcode == IR_NEW || opcode == IR_NEW_VECTOR || opcode == IR_BOX) return true;
    }
    return false;
}

/* A search that enters no block which polls. Each edge back into its path closes a cycle that has no poll. */
static void break_cycles(optimizer *self, block_state *states)
{
    ir_block **path = OPT_BY_BLOCK(self, ir_block *);
    IR_EACH_BLOCK(block, self->function)
        states[block->id].polls = polls(block);
    IR_EACH_BLOCK(root, self->function) {
        if (states[root->id].is_seen || states[root->id].polls) continue;
        states[root->id].is_seen = states[root->id].is_on_path = true;
        path[0] = root;
        for (uint32_t depth = 1; depth;) {
            ir_block *from = path[depth - 1];
            block_state *state = &states[from->id];
            if (state->next_successor == from->successor_count) {
                state->is_on_path = false;
                depth--;
                continue;
            }
            ir_block *to = from->successors[state->next_successor++];
            if (state->polls || states[to->id].polls || to == state->bounded_head) continue;
            if (states[to->id].is_on_path) {
                ir_block *place = from->successor_count == 1 ? from : to;
                ir_builder builder = opt_builder_at(self->function, place, place->last);
                ir_emit_list(&builder, IR_POLL, NULL, NULL, 0);
                states[place->id].polls = true;
            } else if (!states[to->id].is_seen) {
                states[to->id].is_seen = states[to->id].is_on_path = true;
                path[depth++] = to;
            }
        }
    }
}

static bool has_edge_back(const ir_function *function)
{
    IR_EACH_BLOCK(block, function) {
        for (uint32_t i = 0; i < block->successor_count; i++)
            if (block->successors[i]->id <= block->id) return true;
    }
    return false;
}

void opt_add_polls(ir_function *function)
{
    for (uint32_t id = 0; id < function->regions.count; id++)
        if (function->regions.items[id]->filter) opt_add_polls(function->regions.items[id]->filter);
    if (!has_edge_back(function)) return;

    optimizer self = {.function = function, .scratch = function->arena};
    opt_loops loops = opt_find_loops(&self);
    BASE_VECTOR(counted_loop) counted = {0}, long_ones = {0};
    for (uint32_t i = 0; i < loops.busy.count; i++) {
        counted_loop found;
        if (!is_counted(&loops, loops.busy.items[i], &found)) continue;
        BASE_PUSH(self.scratch, counted, found);
        if (!is_short(&found)) BASE_PUSH(self.scratch, long_ones, found);
    }
    /* Backward, since a loop's way out may be the next one's way in, which the graph knows only as it was. */
    for (uint32_t i = long_ones.count; i--;)
        divide(&self, &long_ones.items[i]);

    block_state *states = OPT_BY_BLOCK(&self, block_state);
    for (uint32_t i = 0; i < counted.count; i++) {
        const opt_loop *loop = counted.items[i].loop;
        for (uint32_t j = 0; j < loop->nodes.count; j++)
            states[loop->nodes.items[j]->block->id].bounded_head = loop->head->block;
    }
    break_cycles(&self, states);
}
