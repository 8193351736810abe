/* Cold code with few branches, by which the C compiler's time goes.
 *
 * A chain is a run of relayed calls and requests with one test for an exception, at its end. Each but the
 * first does nothing once an earlier one has thrown. What lies between them then computes with meaningless
 * values, so it must be unable to fault, and to change anything that is read afterwards. */
#include "aot/writer.h"

void aot_plan_chains(aot_writer *self)
{
    const ir_function *function = self->function;
    const ir_block **first_seen = BASE_NEW_ARRAY(self->arena, const ir_block *, function->variables.count);
    self->outlives_block = BASE_NEW_ARRAY(self->arena, bool, function->variables.count);
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            for (uint32_t i = 0; i <= instruction->operand_count; i++) {
                const ir_value *value =
                    i < instruction->operand_count ? instruction->operands[i] : instruction->result;
                if (!value || !ir_is_variable(value)) continue;
                if (!first_seen[value->id]) first_seen[value->id] = block;
                self->outlives_block[value->id] |= first_seen[value->id] != block || !ir_is_register(value) ||
                                                   value->id < function->parameter_count;
            }
        }
    }
}

bool aot_handler_may_read(const aot_writer *self, const ir_value *variable)
{
    return variable && self->block->region && self->outlives_block[variable->id];
}

static bool can_be_in_chain(const ir_instruction *instruction)
{
    switch (instruction->opcode) {
    case IR_CALL:
    case IR_CALL_VIRTUAL: return instruction->operands[0]->kind == IR_METHOD;
    case IR_NEW:
    case IR_NEW_VECTOR:
    case IR_CAST:
    case IR_IS_INSTANCE:
    case IR_UNBOX:
    case IR_INITIALIZE:
    case IR_THREAD_STATIC:
    case IR_THROW:
    case IR_RETHROW:
    case IR_UNREACHABLE: return true;
    case IR_MOVE:
    case IR_ZERO:
    case IR_GET:
    case IR_SET:
    case IR_ADDRESS:
    case IR_OFFSET:
    case IR_ADD:
    case IR_SUBTRACT:
    case IR_MULTIPLY:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_COMPARE:
    case IR_CONVERT: return !(instruction->flags & (IR_CHECKS | IR_VOLATILE));
    default: return false;
    }
}

void aot_chain_instruction(aot_writer *self)
{
    self->may_chain = aot_is_brief(self) && can_be_in_chain(self->instruction) &&
                      !aot_handler_may_read(self, self->instruction->result);
    if (!self->may_chain) aot_end_chain(self);
}

void aot_end_chain(aot_writer *self)
{
    if (!self->is_in_chain) return;
    self->is_in_chain = false;
    aot_line(self, "if (THREW) goto %s;", aot_exit_label(self, self->block->region, AOT_EXIT_UNWIND));
}

void aot_unwind_if_threw(aot_writer *self)
{
    self->is_in_chain = true;
    if (!self->may_chain) aot_end_chain(self);
}
