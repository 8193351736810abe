/* A value that lives within one block gets a variable of its own. Much depends on a temporary's being
 * assigned once, and the optimizer copies blocks without renaming anything. */
#include "interpreter/lower/emit.h"

typedef struct variable_facts {
    uint32_t assignments;
    const ir_instruction *last_assignment; /* In the block in hand, if that has any. */
    ir_value *name;                        /* What stands for it now, or NULL. */
} variable_facts;

static bool assigns_whole(const ir_instruction *instruction)
{
    return instruction->result && !(ir_opcode_effects[instruction->opcode] & IR_UPDATES);
}

static bool stays_in_block(const interp_lowering *lowering, const ir_block *block, const ir_value *variable,
                           bool is_last)
{
    const ir_liveness *liveness = &lowering->liveness;
    uint32_t bit = interp_variable_of(lowering, variable)->bit;
    if (bit == BASE_NO_BIT) return true;
    if (block->region && base_bitset_has(liveness->live_on_throw[block->region->id], bit)) return false;
    return !is_last || !base_bitset_has(liveness->live_out[block->id], bit);
}

static void rename_in(interp_lowering *lowering, ir_block *block, variable_facts *facts)
{
    IR_EACH_INSTRUCTION(instruction, block)
        if (assigns_whole(instruction)) facts[instruction->result->id].last_assignment = instruction;
    BASE_VECTOR(variable_facts *) renamed = {0};
    IR_EACH_INSTRUCTION(instruction, block) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value **operand = &instruction->operands[i];
            if (ir_is_variable(*operand) && facts[(*operand)->id].name) *operand = facts[(*operand)->id].name;
        }
        const ir_value *result = instruction->result;
        if (!result || !ir_is_register(result) ||
            interp_size_in_frame(result) > INTERP_MOST_REUSED_SLOTS * sizeof(vm_slot))
            continue;
        variable_facts *found = &facts[result->id];
        if (assigns_whole(instruction)) {
            bool is_shared =
                found->assignments > 1 || interp_variable_of(lowering, result)->bit != BASE_NO_BIT;
            bool is_local = stays_in_block(lowering, block, result, found->last_assignment == instruction);
            found->name = is_shared && is_local ? interp_temporary_like(lowering, result) : NULL;
            if (found->name) BASE_PUSH(lowering->arena, renamed, found);
        }
        if (found->name) instruction->result = found->name;
    }
    for (uint32_t i = 0; i < renamed.count; i++)
        renamed.items[i]->name = NULL;
}

void interp_rename(interp_lowering *lowering)
{
    variable_facts *facts = BASE_NEW_ARRAY(lowering->arena, variable_facts, lowering->variables.count);
    IR_EACH_BLOCK(block, lowering->function) {
        IR_EACH_INSTRUCTION(instruction, block)
            if (assigns_whole(instruction)) facts[instruction->result->id].assignments++;
    }
    IR_EACH_BLOCK(block, lowering->function)
        if (!(block->flags & IR_BLOCK_COLD)) rename_in(lowering, block, facts);
}
