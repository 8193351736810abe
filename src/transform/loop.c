#include "transform/loop.h"

#define FEWEST_TRIPS 2.5F

enum {
    LARGEST_COPY = 250,
    LARGEST_COPY_IN_C = 60,
    DEEPEST = 8, /* A block is not listed in loops farther out than this, and those are left alone. */
};

static float weigh_entries(const opt_node *head)
{
    float weight = 0;
    for (uint32_t i = 0; i < head->predecessors.count; i++) {
        const opt_node *from = head->predecessors.items[i];
        if (!opt_dominates(head, from)) weight += from->block->weight / (float)from->block->successor_count;
    }
    return weight;
}

opt_loops opt_find_loops(optimizer *self)
{
    opt_loops loops = {.graph = opt_find_graph(self, self->function),
                       .variable_count = self->function->variables.count};
    opt_loop **by_rank = OPT_ARRAY(self, opt_loop *, loops.graph.count);
    for (uint32_t i = 0; i < loops.graph.count; i++) {
        opt_node *node = loops.graph.order[i];
        if (!node->loop) continue;
        if (node->loop == node) {
            *(by_rank[i] = BASE_NEW(self->scratch, opt_loop)) =
                (opt_loop){.head = node, .entries = weigh_entries(node)};
            if (node->outer_loop) by_rank[node->outer_loop->rank]->has_inner_loop = true;
        }
        uint32_t size = opt_block_size(node->block, OPT_SIZE_LIMIT), depth = 0;
        for (const opt_node *head = node->loop; head; head = head->outer_loop) {
            opt_loop *loop = by_rank[head->rank];
            if (++depth > DEEPEST) loop->entries = head->block->weight;
            if (depth <= DEEPEST) BASE_PUSH(self->scratch, loop->nodes, node);
            loop->size += size;
            loop->has_handler |= (node->block->flags & IR_BLOCK_HANDLER) != 0;
        }
    }
    for (uint32_t i = 0; i < loops.graph.count; i++) {
        const ir_block *head = loops.graph.order[i]->block;
        if (by_rank[i] && head->weight >= 1 && head->weight >= FEWEST_TRIPS * by_rank[i]->entries &&
            !(head->flags & IR_BLOCK_HANDLER))
            BASE_PUSH(self->scratch, loops.busy, by_rank[i]);
    }
    if (loops.busy.count) {
        loops.assigned_in = OPT_BY_VARIABLE(self, const opt_loop *);
        loops.assignments = OPT_BY_VARIABLE(self, uint32_t);
    }
    return loops;
}

void opt_enter_loop(opt_loops *loops, const opt_loop *loop)
{
    loops->current = loop;
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        IR_EACH_INSTRUCTION(instruction, loop->nodes.items[i]->block) {
            if (!instruction->result) continue;
            uint32_t id = instruction->result->id;
            loops->assignments[id] = loops->assigned_in[id] == loop ? loops->assignments[id] + 1 : 1;
            loops->assigned_in[id] = loop;
        }
    }
}

uint32_t opt_count_assignments(const opt_loops *loops, const ir_value *value)
{
    if (value->flags & IR_ADDRESSED) return 2;
    bool is_assigned = ir_is_variable(value) && value->id < loops->variable_count &&
                       loops->assigned_in[value->id] == loops->current;
    return is_assigned ? loops->assignments[value->id] : 0;
}

ir_block *opt_add_preheader(optimizer *self, const opt_loop *loop)
{
    ir_block *head = loop->head->block, *preheader = ir_block_new(self->function, head->region, head->site);
    preheader->weight = loop->entries;
    ir_emit_jump(&(ir_builder){self->function, preheader, NULL, head->site}, head);
    for (uint32_t i = 0; i < loop->head->predecessors.count; i++) {
        const opt_node *from = loop->head->predecessors.items[i];
        for (uint32_t j = 0; !opt_dominates(loop->head, from) && j < from->block->successor_count; j++)
            if (from->block->successors[j] == head) from->block->successors[j] = preheader;
    }
    return preheader;
}

ir_block **opt_copy_loop(optimizer *self, const opt_loop *loop, float share)
{
    uint32_t count = loop->nodes.count;
    ir_block **copies = OPT_ARRAY(self, ir_block *, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_block *block = loop->nodes.items[i]->block;
        copies[i] = opt_clone_block(self->function, block);
        copies[i]->weight *= share;
        block->weight -= copies[i]->weight;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < copies[i]->successor_count; j++) {
            for (uint32_t k = 0; k < count; k++)
                if (copies[i]->successors[j] == loop->nodes.items[k]->block)
                    copies[i]->successors[j] = copies[k];
        }
    }
    return copies;
}

bool opt_is_small_loop(const optimizer *self, const opt_loop *loop)
{
    return !loop->has_inner_loop && !loop->has_handler &&
           loop->size <= (self->config->target == OPT_TARGET_C ? LARGEST_COPY_IN_C : LARGEST_COPY);
}
