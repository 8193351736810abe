/* Orders the blocks. A taken branch ends a fused instruction, so the busiest edges should fall through; and a
 * jump is a step besides, to be rid of by putting its target next, or else by copying it. Copying a loop's
 * test to its end is what inverts the loop. */
#include "compiler/fold.h"
#include "compiler/tidy.h"
#include "transform/graph.h"
#include "transform/weights.h"

#include <stdlib.h>

enum {
    LARGEST_TEST = 12, /* Of a loop. */
    LARGEST_COPY = 8,
};

typedef struct edge {
    ir_block *from, *to;
    float gain; /* What is saved if it falls through. */
    uint32_t position;
} edge;

typedef struct link {
    ir_block *previous, *next;
    ir_block *far_end; /* Of a block at either end of a chain. */
} link;

static bool can_copy(const ir_block *block, uint32_t largest)
{
    if (block->last->opcode != IR_JUMP || opt_is_cold(block)) return false;
    const ir_block *target = block->successors[0];
    if (target == block || opt_block_size(target, largest) > largest || target->successor_count > 8)
        return false;
    return opt_may_move_to_region(target, block->region);
}

static void invert_loops(optimizer *self)
{
    opt_graph graph = opt_find_graph(self, self->function);
    for (uint32_t i = 0; i < graph.count; i++) {
        const opt_node *node = graph.order[i];
        if (!can_copy(node->block, LARGEST_TEST)) continue;
        const opt_node *head = &graph.nodes[node->block->successors[0]->id];
        if (head->loop == head && opt_dominates(head, node) && head->block->successor_count > 1)
            opt_absorb_copy(self->function, node->block);
    }
}

static int compare_edges(const void *first, const void *second)
{
    const edge *a = first, *b = second;
    return a->gain != b->gain ? (a->gain < b->gain) - (a->gain > b->gain)
                              : (a->position > b->position) - (a->position < b->position);
}

static float gain_of(const ir_block *block, uint32_t index, const uint32_t *entries)
{
    float taken = opt_edge_weight(block, index, entries), jumps = taken;
    /* If neither successor is next, the rarer one takes the jump. */
    if (block->last->opcode == IR_BRANCH) jumps = BASE_MIN(taken, opt_edge_weight(block, !index, entries));
    return taken + jumps / 2;
}

static link *form_chains(optimizer *self, const opt_graph *graph)
{
    BASE_VECTOR(edge) edges = {0};
    link *links = OPT_BY_BLOCK(self, link);
    const uint32_t *entries = opt_count_entries(self);
    IR_EACH_BLOCK(block, self->function) {
        links[block->id].far_end = block;
        for (uint32_t i = 0; i < block->successor_count && block->last->opcode != IR_SWITCH; i++) {
            ir_block *to = block->successors[i];
            bool goes_back =
                !opt_is_fallback(to) && graph->nodes[to->id].rank <= graph->nodes[block->id].rank;
            if (opt_is_cold(to) == opt_is_cold(block) && opt_is_fallback(to) == opt_is_fallback(block) &&
                (!goes_back || block->last->opcode == IR_JUMP))
                BASE_PUSH(self->scratch, edges, (edge){block, to, gain_of(block, i, entries), edges.count});
        }
    }
    if (edges.count) qsort(edges.items, edges.count, sizeof(edge), compare_edges);
    for (uint32_t i = 0; i < edges.count; i++) {
        link *from = &links[edges.items[i].from->id], *to = &links[edges.items[i].to->id];
        if (from->next || to->previous || from->far_end == edges.items[i].to) continue;
        ir_block *first = from->far_end, *last = to->far_end;
        from->next = edges.items[i].to;
        to->previous = edges.items[i].from;
        links[first->id].far_end = last;
        links[last->id].far_end = first;
    }
    return links;
}

static void order_blocks(optimizer *self)
{
    ir_function *function = self->function;
    opt_graph graph = opt_find_graph(self, function);
    const link *links = form_chains(self, &graph);
    uint32_t count = 0, total = function->blocks.count;
    ir_block **order = OPT_BY_BLOCK(self, ir_block *);
    for (uint32_t i = 0; i < 2 * graph.count + total; i++) {
        /* The warm chains, then the cold ones, then the fallback. */
        ir_block *block = i < 2 * graph.count ? graph.order[i % graph.count]->block
                                              : function->blocks.items[i - 2 * graph.count];
        bool is_due = i < 2 * graph.count ? (opt_is_cold(block) && block->id) == (i >= graph.count)
                                          : !graph.nodes[block->id].block;
        if (!is_due || links[block->id].previous) continue;
        for (; block; block = links[block->id].next)
            order[count++] = block;
    }
    for (uint32_t id = 0; id < total; id++) {
        function->blocks.items[id] = order[id];
        order[id]->id = id;
    }
}

/* Where the branch that ends `test` goes, if `block` has given what it tests a constant; else NULL. */
static ir_block *find_outcome(const ir_block *block, const ir_block *test)
{
    const ir_instruction *end = test->last, *start = block->last->previous;
    if (end->opcode != IR_BRANCH || !ir_is_register(end->operands[0])) return NULL;
    while (start && start->result != end->operands[0])
        start = start->previous;
    bool holds;
    return start && start->opcode == IR_MOVE &&
                   ir_fold_condition(end->condition, start->operands[0], end->operands[1], &holds)
               ? test->successors[!holds]
               : NULL;
}

/* Passes that ran after the last `values` may have left a jump to a test that its block has just decided. */
static void skip_decided_test(ir_function *function, ir_block *block)
{
    if (!can_copy(block, 1) || block->successors[0]->last->opcode != IR_BRANCH) return;
    ir_block *test = block->successors[0], *next = find_outcome(block, test);
    if (!next) return;
    test->weight = BASE_MAX(test->weight - block->weight, test->weight / 16);
    opt_end_with_jump(function, block, next);
}

static bool copy_jump_targets(optimizer *self)
{
    bool changed = false;
    IR_EACH_BLOCK(block, self->function) {
        for (int copies = 0; copies < 2 && can_copy(block, LARGEST_COPY); copies++) {
            if (block->successors[0]->id == block->id + 1 || block->weight < 0.05F) break;
            opt_absorb_copy(self->function, block);
            /* The copy of a loop's test that follows the start of its counter can often be decided. */
            ir_block *next = find_outcome(block, block);
            if (next) opt_end_with_jump(self->function, block, next);
            changed = true;
        }
    }
    return changed;
}

/* Where neither successor is next, the second is reached by a jump, and so should be the rarer. */
static void orient_branch(ir_block *block)
{
    if (block->last->opcode != IR_BRANCH) return;
    ir_block **next = block->successors, *first = next[0];
    if (next[1]->id == block->id + 1) return;
    if (first->id != block->id + 1 && first->weight >= next[1]->weight) return;
    block->last->condition =
        (uint8_t)ir_condition_negate(block->last->condition, block->last->operands[0]->type);
    next[0] = next[1];
    next[1] = first;
}

bool opt_layout(optimizer *self)
{
    ir_function *function = self->function;
    if (function->blocks.count == 1) return false;
    bool copies = self->config->target != OPT_TARGET_C;
    if (copies) {
        invert_loops(self);
        IR_EACH_BLOCK(block, function)
            skip_decided_test(function, block);
    }
    ir_tidy_blocks(function);
    order_blocks(self);
    if (copies && copy_jump_targets(self)) {
        ir_tidy_blocks(function);
        order_blocks(self);
    }
    IR_EACH_BLOCK(block, function)
        orient_branch(block);
    return true;
}
