/* Copies the first iteration of a small, busy loop out in front of it, if the loop computes something that
 * does not change. `values` then finds that in the copy, and drops it from the loop. Unlike hoisting, this
 * never runs anything early, so it serves for loads and checks too. */
#include "transform/alias.h"
#include "transform/graph.h"

enum {
    LARGEST_LOOP = 250,
    LARGEST_LOOP_IN_C = 60,
    INSTRUCTIONS_FOR_EACH_SAVED = 50,
    FEWEST_TRIPS = 3,
};

typedef struct loop {
    BASE_VECTOR(opt_node *) nodes; /* In reverse postorder, so the head is first. */
    BASE_VECTOR(ir_instruction *) invariants;
    uint32_t size;
    bool is_unfit;
} loop;

typedef struct variable_state {
    const loop *assigned_in;
    uint32_t assignments;
    bool is_invariant;
} variable_state;

static bool is_invariant(const loop *found, const variable_state *variables,
                         const ir_instruction *instruction, opt_places changed)
{
    unsigned effects = ir_effects(instruction);
    if (instruction->opcode == IR_INITIALIZE || instruction->opcode == IR_THREAD_STATIC) return true;
    if (effects & ~(unsigned)(IR_READS | IR_THROWS | IR_COMMUTES) || opt_touches_frame(instruction) ||
        instruction->opcode == IR_ZERO || instruction->opcode == IR_ADDRESS)
        return false;
    if (effects & IR_READS && opt_places_accessed(instruction) & changed) return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!ir_is_variable(instruction->operands[i])) continue;
        const variable_state *operand = &variables[instruction->operands[i]->id];
        if (operand->assigned_in == found && !operand->is_invariant) return false;
    }
    return true;
}

static bool runs_every_time(const opt_node *node, const opt_node *head)
{
    for (uint32_t i = 0; i < head->predecessors.count; i++)
        if (opt_dominates(head, head->predecessors.items[i]) &&
            !opt_dominates(node, head->predecessors.items[i]))
            return false;
    return true;
}

static void find_invariants(optimizer *self, loop *found, variable_state *variables)
{
    opt_places changed = 0;
    for (uint32_t i = 0; i < found->nodes.count; i++) {
        IR_EACH_INSTRUCTION(instruction, found->nodes.items[i]->block) {
            /* After the first iteration it does nothing. */
            if (instruction->opcode != IR_INITIALIZE) changed |= opt_places_changed(instruction);
            if (!instruction->result) continue;
            variable_state *result = &variables[instruction->result->id];
            if (result->assigned_in != found) *result = (variable_state){found, 0, false};
            result->assignments++;
        }
    }
    for (uint32_t i = 0; i < found->nodes.count; i++) {
        if (!runs_every_time(found->nodes.items[i], found->nodes.items[0])) continue;
        IR_EACH_INSTRUCTION(instruction, found->nodes.items[i]->block) {
            if (!is_invariant(found, variables, instruction, changed)) continue;
            if (instruction->result)
                variables[instruction->result->id].is_invariant =
                    variables[instruction->result->id].assignments == 1;
            if (instruction->opcode != IR_MOVE) BASE_PUSH(self->scratch, found->invariants, instruction);
        }
    }
}

/* The loop assigns an invariant's variable again, so the copy keeps the value in another. */
static void keep_invariants(ir_function *function, const loop *found, const ir_block *block, ir_block *copy,
                            uint32_t *next)
{
    ir_instruction *twin = copy->first;
    for (const ir_instruction *at = block->first; at && *next < found->invariants.count;
         at = at->next, twin = twin->next) {
        if (at != found->invariants.items[*next]) continue;
        ++*next;
        if (!at->result) continue;
        twin->result = ir_variable_new(function, at->result->type, at->result->class);
        ir_builder builder = opt_builder_at(function, copy, twin->next);
        twin = IR_EMIT(&builder, IR_MOVE, at->result, twin->result);
    }
}

static void peel(optimizer *self, const loop *found, ir_block **copies, float share)
{
    const opt_node *head = found->nodes.items[0];
    uint32_t next_invariant = 0, count = found->nodes.count;
    for (uint32_t i = 0; i < count; i++) {
        ir_block *block = found->nodes.items[i]->block, *copy = opt_clone_block(self->function, block);
        keep_invariants(self->function, found, block, copy, &next_invariant);
        copy->weight *= share;
        block->weight -= copy->weight;
        copies[block->id] = copy;
    }
    for (uint32_t i = 0; i < count; i++) {
        ir_block *copy = copies[found->nodes.items[i]->block->id];
        for (uint32_t j = 0; j < copy->successor_count; j++)
            if (copy->successors[j] != head->block && copies[copy->successors[j]->id])
                copy->successors[j] = copies[copy->successors[j]->id];
    }
    for (uint32_t i = 0; i < head->predecessors.count; i++) {
        ir_block *from = head->predecessors.items[i]->block;
        for (uint32_t j = 0; !copies[from->id] && j < from->successor_count; j++)
            if (from->successors[j] == head->block) from->successors[j] = copies[head->block->id];
    }
    for (uint32_t i = 0; i < count; i++)
        copies[found->nodes.items[i]->block->id] = NULL;
}

static float entry_weight(const opt_node *head)
{
    float weight = 0;
    for (uint32_t i = 0; i < head->predecessors.count; i++)
        if (!opt_dominates(head, head->predecessors.items[i]))
            weight += head->predecessors.items[i]->block->weight /
                      (float)head->predecessors.items[i]->block->successor_count;
    return weight;
}

bool opt_peel(optimizer *self)
{
    opt_graph graph = opt_find_graph(self, self->function);
    loop *loops = OPT_ARRAY(self, loop, graph.count);
    uint32_t largest = self->config->target == OPT_TARGET_C ? LARGEST_LOOP_IN_C : LARGEST_LOOP;
    for (uint32_t i = 0; i < graph.count; i++) {
        opt_node *node = graph.order[i];
        if (node->outer_loop) loops[node->outer_loop->rank].is_unfit = true;
        if (!node->loop) continue;
        loop *found = &loops[node->loop->rank];
        BASE_PUSH(self->scratch, found->nodes, node);
        found->size += opt_block_size(node->block, largest);
        found->is_unfit |= node->block->flags & IR_BLOCK_HANDLER || found->size > largest;
    }

    variable_state *variables = OPT_BY_VARIABLE(self, variable_state);
    ir_block **copies = OPT_ARRAY(self, ir_block *, (size_t)2 * self->function->blocks.count);
    bool changed = false;
    /* From the last, so that the copies' exits are never ways into a loop that is still to be peeled. */
    for (uint32_t i = graph.count; i--;) {
        loop *found = &loops[i];
        float weight = graph.order[i]->block->weight, entries = entry_weight(graph.order[i]);
        if (!found->nodes.count || found->is_unfit || weight < 1 || weight < FEWEST_TRIPS * entries) continue;
        find_invariants(self, found, variables);
        if (found->invariants.count * INSTRUCTIONS_FOR_EACH_SAVED < found->size) continue;
        peel(self, found, copies, entries / weight);
        changed = true;
    }
    return changed;
}
