/* Loop peeling. Copies the first iteration of a small loop in front of it, if every iteration computes
 * something invariant that `hoist` could not move. `values` and `reload` then find that in the copy, and drop
 * it from the loop. This never runs anything early, so it serves for any load or check. */
#include "transform/loop.h"

enum {
    INSTRUCTIONS_FOR_EACH_SAVED = 50,
    INSTRUCTIONS_FOR_EACH_NULL_CHECK = 12,
};

typedef BASE_VECTOR(ir_instruction *) instruction_list;

/* What `reload` cannot see past: it copes with stores to fields, and with whatever is rare. */
static opt_places find_obstacles(const opt_loop *loop)
{
    opt_places changed = 0;
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        const ir_block *block = loop->nodes.items[i]->block;
        for (const ir_instruction *at = block->first;
             at && block->weight >= OPT_RARE * loop->head->block->weight; at = at->next)
            if (at->opcode != IR_INITIALIZE &&
                (at->opcode != IR_STORE || at->operands[0]->type != IR_REFERENCE))
                changed |= opt_places_changed(at);
    }
    return changed;
}

static bool is_invariant(const opt_loops *loops, const bool *is_settled, const ir_instruction *instruction,
                         opt_places changed)
{
    unsigned effects = ir_effects(instruction);
    if (instruction->opcode == IR_INITIALIZE || instruction->opcode == IR_THREAD_STATIC) return true;
    if (effects & ~(unsigned)(IR_READS | IR_THROWS | IR_COMMUTES) || opt_touches_frame(instruction) ||
        instruction->opcode == IR_ZERO || instruction->opcode == IR_ADDRESS)
        return false;
    if (effects & IR_READS && opt_places_accessed(instruction) & changed) return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (opt_count_assignments(loops, instruction->operands[i]) &&
            !is_settled[instruction->operands[i]->id])
            return false;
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

static instruction_list find_invariants(optimizer *self, const opt_loops *loops, bool *is_settled)
{
    const opt_loop *loop = loops->current;
    opt_places changed = find_obstacles(loop);
    instruction_list invariants = {0};
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        if (!runs_every_time(loop->nodes.items[i], loop->head)) continue;
        IR_EACH_INSTRUCTION(instruction, loop->nodes.items[i]->block) {
            bool stays = is_invariant(loops, is_settled, instruction, changed);
            if (instruction->result)
                is_settled[instruction->result->id] =
                    stays && opt_count_assignments(loops, instruction->result) == 1;
            if (stays && instruction->opcode != IR_MOVE) BASE_PUSH(self->scratch, invariants, instruction);
        }
    }
    return invariants;
}

/* Those of an object that is the same in each round. Only machine code spends an instruction on one. */
static uint32_t count_repeated_null_checks(const optimizer *self, const opt_loops *loops)
{
    const opt_loop *loop = loops->current;
    uint32_t count = 0;
    for (uint32_t i = 0; self->config->target == OPT_TARGET_MACHINE && i < loop->nodes.count; i++) {
        if (!runs_every_time(loop->nodes.items[i], loop->head)) continue;
        IR_EACH_INSTRUCTION(at, loop->nodes.items[i]->block)
            count += at->flags & IR_NULL_CHECKED && at->opcode < IR_CALL &&
                     !opt_count_assignments(loops, at->operands[0]);
    }
    return count;
}

/* The loop assigns an invariant's variable again, so the copy keeps the value in another. */
static void keep_invariants(ir_function *function, instruction_list *invariants, const ir_block *block,
                            ir_block *copy)
{
    ir_instruction *twin = copy->first;
    for (const ir_instruction *at = block->first; at && invariants->count; at = at->next, twin = twin->next) {
        if (at != invariants->items[0]) continue;
        invariants->items++;
        invariants->count--;
        if (!at->result) continue;
        twin->result = ir_variable_new(function, at->result->type, at->result->class);
        ir_builder builder = opt_builder_at(function, copy, twin->next);
        twin = IR_EMIT(&builder, IR_MOVE, at->result, twin->result);
    }
}

static void peel(optimizer *self, const opt_loop *loop, instruction_list invariants)
{
    ir_block *head = loop->head->block, **copies = opt_copy_loop(self, loop, loop->entries / head->weight);
    opt_add_preheader(self, loop)->successors[0] = copies[0];
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        keep_invariants(self->function, &invariants, loop->nodes.items[i]->block, copies[i]);
        for (uint32_t j = 0; j < copies[i]->successor_count; j++)
            if (copies[i]->successors[j] == copies[0]) copies[i]->successors[j] = head;
    }
}

bool opt_peel(optimizer *self)
{
    opt_loops loops = opt_find_loops(self);
    bool changed = false, *is_settled = OPT_BY_VARIABLE(self, bool);
    /* From the last, so that a copy's exits are never ways into a loop that is still to come. */
    for (uint32_t i = loops.busy.count; i--;) {
        const opt_loop *loop = loops.busy.items[i];
        if (!opt_is_small_loop(self, loop)) continue;
        opt_enter_loop(&loops, loop);
        instruction_list invariants = find_invariants(self, &loops, is_settled);
        uint32_t worth = invariants.count * INSTRUCTIONS_FOR_EACH_SAVED +
                         count_repeated_null_checks(self, &loops) * INSTRUCTIONS_FOR_EACH_NULL_CHECK;
        if (worth < loop->size) continue;
        peel(self, loop, invariants);
        changed = true;
    }
    return changed;
}
