/* Drops instructions whose results nothing reads. First go the variables that feed nothing but themselves, as
 * an unused counter does; then the assignments and stores that are overwritten before they are read. */
#include "transform/optimizer.h"

typedef struct definition {
    struct definition *next;
    const ir_instruction *instruction;
} definition;

typedef struct usefulness {
    optimizer *optimizer;
    bool *is_useful;          /* By variable id. */
    definition **definitions; /* By variable id: those that are needed only if it is. */
    ir_value **pending;
    uint32_t pending_count;
} usefulness;

/* Whether it is there only for its result, and perhaps for a null check. */
static bool is_droppable(const ir_instruction *instruction)
{
    if (!instruction->result || !ir_is_register(instruction->result)) return false;
    if (instruction->opcode == IR_NEW)
        return !(instruction->operands[0]->class->layout_flags & VM_LAYOUT_HAS_FINALIZER);
    if (instruction->opcode == IR_NEW_VECTOR)
        return instruction->operands[1]->kind == IR_INTEGER &&
               (uint64_t)instruction->operands[1]->integer <= UINT16_MAX;
    if (instruction->opcode == IR_CALL_NATIVE) return !ir_effects(instruction);
    return !(ir_opcode_effects[instruction->opcode] & (IR_WRITES | IR_THROWS | IR_ORDERS)) &&
           !(instruction->flags & (IR_CHECKS | IR_VOLATILE) & ~IR_NULL_CHECKED);
}

/* Says whether it is gone: a null check stays. */
static bool drop(optimizer *self, ir_block *block, ir_instruction *instruction)
{
    if (!(instruction->flags & IR_NULL_CHECKED)) {
        ir_remove(block, instruction);
        return true;
    }
    opt_rewrite(self->function, instruction, IR_CHECK_NULL, instruction->operands[0], NULL);
    instruction->result = NULL;
    return false;
}

static void use(usefulness *found, ir_value *value)
{
    if (!ir_is_variable(value) || found->is_useful[value->id]) return;
    found->is_useful[value->id] = true;
    found->pending[found->pending_count++] = value;
}

static void use_operands(usefulness *found, const ir_instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        use(found, instruction->operands[i]);
}

static bool drop_useless(optimizer *self)
{
    usefulness found = {self, OPT_BY_VARIABLE(self, bool), OPT_BY_VARIABLE(self, definition *),
                        OPT_BY_VARIABLE(self, ir_value *), 0};
    IR_EACH_BLOCK(block, self->function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            if (!is_droppable(instruction)) {
                use_operands(&found, instruction);
                continue;
            }
            if (instruction->flags & IR_NULL_CHECKED) use(&found, instruction->operands[0]);
            definition *added = BASE_NEW(self->scratch, definition);
            *added = (definition){found.definitions[instruction->result->id], instruction};
            found.definitions[instruction->result->id] = added;
        }
    }
    while (found.pending_count) {
        const ir_value *variable = found.pending[--found.pending_count];
        for (const definition *at = found.definitions[variable->id]; at; at = at->next)
            use_operands(&found, at->instruction);
    }
    bool changed = false;
    IR_EACH_BLOCK(block, self->function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            if (!instruction->result || found.is_useful[instruction->result->id] ||
                !is_droppable(instruction))
                continue;
            drop(self, block, instruction);
            changed = true;
        }
    }
    return changed;
}

/* Whether a later store in the block covers this one before anything could see it. */
static bool is_overwritten(const ir_instruction *store)
{
    const ir_value *base = store->operands[0];
    if (store->flags & (IR_CHECKS | IR_VOLATILE) || base->flags & IR_ADDRESSED) return false;
    const ir_instruction *at = store->next;
    for (int distance = 0; distance < 16; distance++, at = at->next) {
        unsigned effects = ir_effects(at);
        if (effects & (IR_THROWS | IR_ORDERS | IR_ENDS | IR_ALLOCATES) || at->result == base ||
            opt_touches_frame(at))
            return false;
        if ((at->opcode != IR_LOAD && at->opcode != IR_STORE) || !ir_values_match(at->operands[0], base)) {
            if (effects & IR_READS) return false;
            continue;
        }
        int64_t start = (int64_t)store->offset - at->offset, end = start + opt_access_size(store);
        if (at->opcode == IR_STORE && start >= 0 && end <= opt_access_size(at)) return true;
        if (at->opcode == IR_LOAD && end > 0 && start < opt_access_size(at)) return false;
    }
    return false;
}

typedef struct sweep {
    ir_liveness liveness;
    /* By variable id: twice the visit in which it was last seen, plus 1 if it is live. */
    uint32_t *state;
    bool freed_others; /* An assignment that was dropped read something from another block. */
} sweep;

static bool is_dead(const sweep *found, const ir_block *block, const ir_value *variable)
{
    const ir_liveness *liveness = &found->liveness;
    if (block->region && opt_is_live(liveness, liveness->live_on_throw[block->region->id], variable))
        return false;
    if (found->state[variable->id] / 2 == block->id + 1) return found->state[variable->id] % 2 == 0;
    return !opt_is_live(liveness, liveness->live_out[block->id], variable);
}

static bool sweep_block(optimizer *self, sweep *found, ir_block *block)
{
    bool changed = false;
    for (ir_instruction *at = block->last, *previous; at; at = previous) {
        previous = at->previous;
        if (at->opcode == IR_STORE && is_overwritten(at)) {
            changed = drop(self, block, at);
            continue;
        }
        if (at->result && is_dead(found, block, at->result) && is_droppable(at)) {
            changed = true;
            for (uint32_t i = 0; i < at->operand_count; i++)
                found->freed_others |= ir_is_variable(at->operands[i]) &&
                                       found->liveness.bit_of[at->operands[i]->id] != BASE_NO_BIT;
            if (drop(self, block, at)) continue;
        }
        if (at->result) found->state[at->result->id] = 2 * (block->id + 1) + opt_updates(at);
        for (uint32_t i = 0; i < at->operand_count; i++)
            if (ir_is_variable(at->operands[i])) found->state[at->operands[i]->id] = 2 * (block->id + 1) + 1;
    }
    return changed;
}

bool opt_dead(optimizer *self)
{
    bool changed = drop_useless(self);
    for (int round = 0; round < 2; round++) {
        sweep found = {opt_find_liveness(self), OPT_BY_VARIABLE(self, uint32_t), false};
        IR_EACH_BLOCK(block, self->function)
            changed |= sweep_block(self, &found, block);
        if (!found.freed_others) break;
    }
    return changed;
}
