/* A field of a struct variable is already in the frame, and so are the bits that a cast only renames. Where
 * the variable keeps its value for long enough, steps read it in place: the temporary that the IR copies it
 * to gets neither a step nor a slot. */
#include "interpreter/lower/lower.h"

enum {
    FARTHEST_USE = 96 /* In instructions. */
};

typedef struct mentions {
    uint32_t assignments, uses;
    const ir_instruction *assignment;
} mentions;

static mentions *count_mentions(const interp_lowering *lowering)
{
    mentions *counts = BASE_NEW_ARRAY(lowering->arena, mentions, lowering->variables.count);
    IR_EACH_BLOCK(block, lowering->function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                if (ir_is_variable(instruction->operands[i])) counts[instruction->operands[i]->id].uses++;
            if (!instruction->result) continue;
            counts[instruction->result->id].assignments++;
            counts[instruction->result->id].assignment = instruction;
        }
    }
    return counts;
}

static bool is_temporary(const interp_lowering *lowering, const mentions *counts, const ir_value *value)
{
    const interp_variable *variable = interp_variable_of(lowering, value);
    return ir_is_register(value) && value->type != IR_STRUCT && variable->home == INTERP_HOME_FREE &&
           variable->bit == BASE_NO_BIT && counts[value->id].assignments == 1;
}

/* Whether an I4 comes from a step that clears the upper half of its accumulator and slot. */
static bool is_zero_extended(const mentions *counts, const ir_value *value)
{
    if (!ir_is_register(value) || value->flags & IR_PARAMETER || counts[value->id].assignments != 1)
        return false;
    ir_opcode opcode = (ir_opcode)counts[value->id].assignment->opcode;
    return (opcode >= IR_ADD && opcode <= IR_SWAP_BYTES) || opcode == IR_LOAD || opcode == IR_LOAD_ELEMENT ||
           opcode == IR_LENGTH;
}

/* Whether its result is just the bytes at its offset in its operand. */
static bool takes_part(const mentions *counts, const ir_instruction *instruction)
{
    const ir_value *result = instruction->result, *operand = instruction->operands[0];
    if (!ir_is_variable(operand)) return false;
    switch (instruction->opcode) {
    case IR_MOVE: return operand->flags & IR_ADDRESSED;
    case IR_REINTERPRET: return true;
    case IR_GET:
        return instruction->storage >= VM_STORAGE_I4 &&
               instruction->offset % (int32_t)ir_value_size(result) == 0;
    case IR_CONVERT:
        if (instruction->flags & IR_OVERFLOW_CHECKED || instruction->storage < VM_STORAGE_I4) return false;
        if (operand->type == IR_I8) return result->type == IR_I4;
        return operand->type == IR_I4 && result->type == IR_I8 && instruction->flags & IR_UNSIGNED &&
               is_zero_extended(counts, operand);
    default: return false;
    }
}

static bool may_change(const ir_instruction *instruction, const ir_value *variable)
{
    return instruction->result == variable ||
           (variable->flags & IR_ADDRESSED && ir_effects(instruction) & (IR_WRITES | IR_ORDERS));
}

/* Some read a whole slot, whatever is in it; and some overwrite their result before they read their source.
 */
static bool needs_own_slot(const ir_instruction *user, const ir_value *whole)
{
    if (user->opcode == IR_MOVE || user->opcode == IR_BOX) return user->result == whole;
    return user->opcode == IR_CALL_NATIVE || user->opcode == IR_RETURN || user->opcode == IR_KEEP_ALIVE;
}

static bool lasts_for(const ir_value *whole, const ir_instruction *copy, uint32_t uses)
{
    /* Another thread may write to memory between two reads. */
    if (whole->flags & IR_ADDRESSED && uses > 1) return false;
    const ir_instruction *at = copy->next;
    for (int distance = 0; at && distance < FARTHEST_USE; distance++, at = at->next) {
        for (uint32_t i = 0; i < at->operand_count; i++) {
            if (at->operands[i] != copy->result) continue;
            if (needs_own_slot(at, whole)) return false;
            uses--;
        }
        if (!uses) return true;
        if (may_change(at, whole)) break;
    }
    return false;
}

static void try_part(interp_lowering *lowering, const mentions *counts, const ir_instruction *copy)
{
    if (!copy->operand_count || !takes_part(counts, copy)) return;
    const ir_value *whole = copy->operands[0];
    uint32_t offset = copy->opcode == IR_GET ? (uint32_t)copy->offset : 0;
    const interp_variable *source = interp_variable_of(lowering, whole);
    if (source->whole) {
        offset += source->offset;
        whole = source->whole;
    }
    /* An argument's slot is its callee's to change. */
    if (interp_variable_of(lowering, whole)->home == INTERP_HOME_OUTGOING ||
        !lasts_for(whole, copy, counts[copy->result->id].uses))
        return;
    interp_variable_of(lowering, copy->result)->whole = whole;
    interp_variable_of(lowering, copy->result)->offset = offset;
}

void interp_find_parts(interp_lowering *lowering)
{
    const mentions *counts = count_mentions(lowering);
    IR_EACH_BLOCK(block, lowering->function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            const ir_value *result = instruction->result;
            if (!result || !is_temporary(lowering, counts, result)) continue;
            interp_variable_of(lowering, result)->is_used_once = counts[result->id].uses == 1;
            try_part(lowering, counts, instruction);
        }
    }
}
