/* Where native code polls (vm/threads/poll.h). Every cycle of blocks gets a poll, unless it allocates or is a
 * counted loop that seldom calls. Such a loop goes in runs, and polls between them:
 *
 *     while (i < n) { ... }        for (; i < n; poll) {
 *                                      stop = min(n, the next multiple of a run);
 *                                      do { ... } while (i < stop);
 *                                  }
 *
 * Any other small loop is unrolled, so that several rounds share a poll.
 *
 * A call is no poll, since the callee may make none; but the fallback's go through a relay, which polls. A
 * cycle through a handler needs none: throwing polls. */
#include "compiler/regions.h"
#include "transform/loop.h"

#include <stdlib.h>

enum {
    WORK_PER_RUN = 16384, /* In instructions: a few microseconds. */
    TINY_LOOPS_PER_RUN = 32,
    SHORTEST_RUN = 16, /* In rounds. */
    LARGEST_STEP = 1 << 16,
    MATH_ROUTINE_SIZE = 100,
    /* Beside a larger round a poll costs little, and less than runs do if the rounds are few. */
    LARGEST_DIVIDED = 32,
    LARGEST_UNROLLED = 48, /* With its copies. */
    MOST_UNROLLED_ROUNDS = 4,
};

/* A loop that goes on while `counter condition limit`, which `test` ends by asking. */
typedef struct counted_loop {
    const opt_loop *loop;
    ir_block *test;
    uint32_t stay; /* Which of its successors is in the loop. */
    ir_value *counter, *limit;
    ir_condition condition;
    int64_t step;
    int64_t run;   /* How far the counter may go between two polls: a power of two, above the step. */
    bool is_short; /* It needs no dividing. */
    bool is_tiny;  /* Too brief to matter to the sampler. */
} counted_loop;

/* ---- Recognizing counted loops ---- */

static bool is_call(const ir_instruction *instruction)
{
    return instruction->opcode >= IR_CALL && instruction->opcode <= IR_CALL_NATIVE;
}

/* Whether it makes a call that may take long. */
static bool calls(const ir_block *block)
{
    IR_EACH_INSTRUCTION(instruction, block)
        if (is_call(instruction) && ir_effects(instruction)) return true;
    return false;
}

/* Not counting calls, which get polls of their own. 0 if those would be about as many as the rounds. */
static uint32_t work_per_round(const opt_loop *loop)
{
    uint32_t work = loop->size + 1;
    float call_weight = 0;
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        const ir_block *block = loop->nodes.items[i]->block;
        if (calls(block)) call_weight += block->weight;
        IR_EACH_INSTRUCTION(instruction, block)
            if (is_call(instruction) && !ir_effects(instruction)) work += MATH_ROUTINE_SIZE;
    }
    return call_weight <= loop->head->block->weight / 2 ? work : 0;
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

    /* A test in the middle would give the inner loop two ways in. */
    if (node != loop->head && test->successors[second_stays] != loop->head->block) return false;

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
static bool is_short(const counted_loop *self, int64_t run)
{
    const ir_value *start = find_start(self);
    if (!start || self->limit->kind != IR_INTEGER) return false;
    int64_t low = BASE_MIN(start->integer, self->limit->integer),
            high = BASE_MAX(start->integer, self->limit->integer);
    int64_t least = self->condition >= IR_BELOW ? (self->step < 0 ? -self->step : 0) : INT32_MIN / 2;
    return low >= least && high <= INT32_MAX / 2 && high - low <= run;
}

static bool has_many_rounds(const counted_loop *self)
{
    return self->limit->kind == IR_INTEGER && find_start(self);
}

static float usual_round(const opt_loop *loop)
{
    float size = 0;
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        const ir_block *block = loop->nodes.items[i]->block;
        size += (float)opt_block_size(block, OPT_SIZE_LIMIT) * block->weight;
    }
    return size / loop->head->block->weight;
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
        found->is_short = is_short(found, found->run);
        found->is_tiny = is_short(found, found->run / TINY_LOOPS_PER_RUN);
        return found->is_short || usual_round(loop) <= LARGEST_DIVIDED || has_many_rounds(found);
    }
    return false;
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
    ir_emit_branch(&builder, self->condition, stop, self->limit, next, last_run);
    builder.block = last_run;
    IR_EMIT(&builder, IR_MOVE, stop, self->limit);
    ir_emit_jump(&builder, next);
}

static void divide(optimizer *self, const counted_loop *counted)
{
    ir_function *function = self->function;
    ir_block *test = counted->test;
    ir_block *body = test->successors[counted->stay], *exit = test->successors[!counted->stay];
    ir_instruction *branch = test->last;
    ir_value *stop = ir_variable_new(function, (ir_type)counted->counter->type, NULL);
    ir_block *run = ir_block_new(function, test->region, branch->site);
    choose_stop(counted, (ir_builder){function, run, NULL, branch->site}, stop, body);

    ir_block *entry = opt_add_preheader(self, counted->loop);
    entry->successors[0] = run;
    if (body != counted->loop->head->block) {
        entry->successors[0] = opt_clone_block(function, test);
        entry->successors[0]->successors[counted->stay] = run;
    }

    ir_builder builder = {function, ir_block_new(function, test->region, branch->site), NULL, branch->site};
    ir_block *between = ir_block_new(function, test->region, branch->site);
    between->flags = IR_BLOCK_COLD;
    branch->condition = (uint8_t)counted->condition;
    branch->operands[0] = counted->counter;
    branch->operands[1] = stop;
    ir_block_set_successors(function, test, (ir_block *[]){body, builder.block}, 2);
    /* After the last run too, or the sampler would charge that to whatever polls next. */
    ir_emit_list(&builder, IR_POLL, NULL, NULL, 0);
    ir_emit_branch(&builder, counted->condition, counted->counter, counted->limit, between, exit);
    builder.block = between;
    ir_emit_jump(&builder, run);
}

/* ---- Unrolling ---- */

static bool polls(const ir_block *block)
{
    IR_EACH_INSTRUCTION(instruction, block) {
        ir_opcode opcode = (ir_opcode)instruction->opcode;
        if (opcode == IR_POLL || opcode == IR_NEW || opcode == IR_NEW_VECTOR || opcode == IR_BOX) return true;
        bool is_named_call =
            (opcode == IR_CALL || opcode == IR_CALL_VIRTUAL) && instruction->operands[0]->kind == IR_METHOD;
        if (is_named_call && opt_is_fallback(block)) return true;
    }
    return false;
}

static uint32_t rounds_per_poll(const opt_loop *loop)
{
    if (loop->has_inner_loop || loop->has_handler) return 1;
    for (uint32_t i = 0; i < loop->nodes.count; i++)
        if (calls(loop->nodes.items[i]->block) || polls(loop->nodes.items[i]->block)) return 1;
    return BASE_MIN(LARGEST_UNROLLED / (loop->size + 1), (uint32_t)MOST_UNROLLED_ROUNDS);
}

static void redirect(ir_block *block, const ir_block *from, ir_block *to)
{
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (block->successors[i] == from) block->successors[i] = to;
}

/* With the poll in the head instead, the C compiler would not move the head's test to the loop's end. */
static ir_block *new_polling_latch(ir_function *function, ir_block *head)
{
    ir_builder builder = {function, ir_block_new(function, head->region, head->site), NULL, head->site};
    builder.block->flags = head->flags & (IR_BLOCK_COLD | IR_BLOCK_FALLBACK);
    ir_emit_list(&builder, IR_POLL, NULL, NULL, 0);
    ir_emit_jump(&builder, head);
    return builder.block;
}

/* Each copy keeps its ways out. The head is the first of a loop's nodes. */
static void unroll(optimizer *self, const opt_loop *loop, uint32_t rounds)
{
    ir_block *head = loop->head->block, *next = new_polling_latch(self->function, head);
    for (; rounds > 1; rounds--) {
        ir_block **copies = opt_copy_loop(self, loop, 1 / (float)rounds);
        for (uint32_t i = 0; i < loop->nodes.count; i++)
            redirect(copies[i], copies[0], next);
        next = copies[0];
    }
    for (uint32_t i = 0; i < loop->nodes.count; i++)
        redirect(loop->nodes.items[i]->block, head, next);
}

/* ---- Breaking the other cycles ---- */

typedef struct block_state {
    const ir_block *bounded; /* Its edge to here closes a counted loop, and needs no poll. */
    ir_block *latch;         /* Through which the edges back to it poll. */
    uint32_t next_successor;
    bool is_seen, is_on_path, polls;
} block_state;

static void add_poll(ir_function *function, ir_block *block)
{
    ir_builder builder = opt_builder_at(function, block, block->last);
    ir_emit_list(&builder, IR_POLL, NULL, NULL, 0);
}

/* A search that enters no block which polls. Each edge back into its path closes a cycle that has no poll. */
static void break_cycles(optimizer *self, block_state *states)
{
    ir_block **path = OPT_BY_BLOCK(self, ir_block *);
    IR_EACH_BLOCK(block, self->function)
        states[block->id].polls = polls(block);
    for (uint32_t id = 0, count = self->function->blocks.count; id < count; id++) {
        ir_block *root = self->function->blocks.items[id];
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
            if (state->polls || states[to->id].polls || to == state->bounded) continue;
            if (states[to->id].is_on_path) {
                if (!states[to->id].latch) states[to->id].latch = new_polling_latch(self->function, to);
                from->successors[state->next_successor - 1] = states[to->id].latch;
            } else if (!states[to->id].is_seen) {
                states[to->id].is_seen = states[to->id].is_on_path = true;
                path[depth++] = to;
            }
        }
    }
}

static void exempt(ir_function *function, const counted_loop *counted, block_state *states)
{
    const opt_loop *loop = counted->loop;
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        ir_block *block = loop->nodes.items[i]->block;
        if (counted->is_short) states[block->id].bounded = loop->head->block;
        if (calls(block)) add_poll(function, block);
    }
    if (!counted->is_short) states[counted->test->id].bounded = counted->test->successors[0];
}

/* For the sampler's sake, as after the last run of a long one. */
static void poll_after_short_loop(ir_function *function, const counted_loop *counted)
{
    ir_block *test = counted->test, **exit = &test->successors[!counted->stay];
    ir_site site = test->last->site;
    ir_builder builder = {function, ir_block_new(function, test->region, site), NULL, site};
    builder.block->flags = test->flags & (*exit)->flags & IR_BLOCK_COLD;
    ir_emit_list(&builder, IR_POLL, NULL, NULL, 0);
    ir_emit_jump(&builder, *exit);
    *exit = builder.block;
}

static void move_polls_into_try_blocks(ir_function *function)
{
    IR_EACH_BLOCK(block, function) {
        ir_instruction *poll = block->last->previous;
        if (block->last->opcode != IR_JUMP || !poll || poll->opcode != IR_POLL) continue;
        ir_block *target = block->successors[0];
        if (!ir_enters_cleanup(block->region, target->region)) continue;
        ir_remove(block, poll);
        ir_builder builder = opt_builder_at(function, target, target->first);
        ir_emit_list(&builder, IR_POLL, NULL, NULL, 0);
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
    counted_loop *counted = OPT_ARRAY(&self, counted_loop, loops.busy.count);
    for (uint32_t i = 0; i < loops.busy.count; i++)
        if (!is_counted(&loops, loops.busy.items[i], &counted[i])) counted[i].loop = NULL;
    /* Backward, since a loop's way out may be the next one's way in, which the graph knows only as it was. */
    for (uint32_t i = loops.busy.count; i--;) {
        uint32_t rounds = counted[i].loop ? 1 : rounds_per_poll(loops.busy.items[i]);
        if (counted[i].loop && !counted[i].is_short) divide(&self, &counted[i]);
        if (rounds > 1) unroll(&self, loops.busy.items[i], rounds);
    }

    for (uint32_t i = 0; i < loops.busy.count; i++)
        if (counted[i].loop && counted[i].is_short && !counted[i].is_tiny)
            poll_after_short_loop(function, &counted[i]);

    block_state *states = OPT_BY_BLOCK(&self, block_state);
    for (uint32_t i = 0; i < loops.busy.count; i++)
        if (counted[i].loop) exempt(function, &counted[i], states);
    break_cycles(&self, states);
    move_polls_into_try_blocks(function);
}
