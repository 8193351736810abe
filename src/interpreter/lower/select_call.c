#include "base/target.h"
#include "compiler/build.h"
#include "interpreter/lower/select.h"
#include "interpreter/run/native_call.h"
#include "vm/objects/object.h"
#include "vm/types/dispatch.h"

/* ---- C functions ---- */

const ir_value *interp_function(interp_lowering *lowering, void (*function)(void))
{
    static const vm_routine unnamed = {.name = ""};
    return ir_symbol(lowering->function, IR_ROUTINE, &unnamed, (void *)function);
}

void interp_emit_native(interp_lowering *lowering, const ir_value *result, const ir_value *function,
                        ir_value *const *arguments, uint32_t count)
{
    union {
        interp_native_shape shape;
        interp_word word;
    } call = {{.returns_float = result && ir_is_float((ir_type)result->type),
               .goes_outside =
                   lowering->instruction->opcode == IR_CALL_NATIVE && lowering->instruction->goes_outside}};
    call.shape.is_by_position = base_target_current()->convention == BASE_CONVENTION_WIN64;
    call.shape.starts_with_float = count && ir_is_float((ir_type)arguments[0]->type);
    const ir_value *words[IR_NATIVE_WORDS + IR_NATIVE_FLOATS], *floats[IR_NATIVE_FLOATS];
    bool has_floats = call.shape.returns_float;
    for (uint32_t i = 0; i < count; i++) {
        const ir_value *argument = interp_in_slot(lowering, arguments[i]);
        has_floats |= ir_is_float((ir_type)argument->type);
        if (ir_is_float((ir_type)argument->type) && !call.shape.is_by_position)
            floats[call.shape.float_count++] = argument;
        else
            words[call.shape.word_count++] = argument;
    }
    uint32_t most = call.shape.goes_outside ? INTERP_FOREIGN_WORDS : INTERP_NATIVE_6 - INTERP_NATIVE_0;
    bool is_simple = !has_floats && count <= most;
    unsigned operation = is_simple ? INTERP_NATIVE_0 + count : INTERP_NATIVE_ANY;
    if (is_simple && call.shape.goes_outside) {
        operation = INTERP_FOREIGN;
        while (call.shape.word_count < INTERP_FOREIGN_WORDS)
            words[call.shape.word_count++] = lowering->outgoing;
    }
    INTERP_EMIT(lowering, operation, result, interp_value(function));
    if (!is_simple) interp_add_word(lowering, call.word);
    for (unsigned i = 0; i < call.shape.word_count; i++)
        interp_add_slot(lowering, words[i], 0);
    for (unsigned i = 0; i < call.shape.float_count; i++)
        interp_add_slot(lowering, floats[i], 0);
}

static bool is_math(const ir_instruction *call)
{
    const ir_value *callee = call->operands[0];
    if (callee->kind != IR_ROUTINE || !(callee->routine->flags & VM_ROUTINE_PURE)) return false;
    if (!call->result || !ir_is_float((ir_type)call->result->type)) return false;
    if (call->operand_count != 2 && call->operand_count != 3) return false;
    return call->operands[1]->type == call->result->type &&
           call->operands[call->operand_count - 1]->type == call->result->type;
}

static void select_native(interp_lowering *lowering)
{
    const ir_instruction *call = lowering->instruction;
    if (!is_math(call)) {
        interp_emit_native(lowering, call->result, call->operands[0], call->operands + 1,
                           call->operand_count - 1U);
        return;
    }
    const ir_value *second = call->operand_count == 3 ? call->operands[2] : lowering->outgoing;
    INTERP_EMIT(lowering, call->result->type == IR_R4 ? INTERP_MATH_R4 : INTERP_MATH_R8, call->result,
                interp_value(call->operands[1]), interp_value(second));
    interp_add_pointer(lowering, call->operands[0]->address);
}

/* ---- Methods ---- */

/* Returns their size. */
static uint32_t pass_arguments(interp_lowering *lowering)
{
    const ir_instruction *call = lowering->instruction;
    uint32_t offset = (uint32_t)call->offset;
    for (uint32_t i = 1; i < call->operand_count; i++) {
        const ir_value *argument = call->operands[i];
        interp_variable *variable = ir_is_variable(argument) ? interp_variable_of(lowering, argument) : NULL;
        if (variable && variable->home == INTERP_HOME_OUTGOING && variable->offset == offset) {
            interp_in_slot(lowering, argument);
            variable->end = 2 * lowering->items.count; /* The call has no operand to show that. */
        } else {
            interp_emit_move(lowering, interp_place_in(lowering->outgoing, (int32_t)offset), argument);
        }
        offset += interp_size_in_frame(argument);
    }
    return offset - (uint32_t)call->offset;
}

static void emit_tail_call(interp_lowering *lowering, uint32_t size)
{
    const ir_instruction *call = lowering->instruction;
    const ir_value *callee = call->operands[0];
    if (call->opcode == IR_CALL_VIRTUAL) {
        ir_value *target = interp_temporary(lowering, IR_I8);
        interp_emit_native(lowering, target, INTERP_FUNCTION(lowering, obj_dispatch),
                           (ir_value *[]){call->operands[1], call->operands[0]}, 2);
        callee = target;
    }
    /* Code that takes over the frame's mark releases the blocks itself. */
    if (lowering->dynamic_mark && lowering->dynamic_mark != call->operands[call->operand_count - 1])
        INTERP_EMIT(lowering, INTERP_RELEASE_STACK, NULL, interp_value(lowering->dynamic_mark));
    INTERP_EMIT(lowering, INTERP_TAIL_CALL, NULL, interp_value(callee));
    interp_add_slot(lowering, lowering->outgoing, call->offset);
    interp_add_word(lowering, size);
}

static void emit_dispatch(interp_lowering *lowering)
{
    vm_method *declared = lowering->instruction->operands[0]->method;
    uint32_t slot = VM_SLOT_NONE;
    if (!lowering->failed && !vm_method_slot(declared, &slot, lowering->error)) lowering->failed = true;
    interp_emit(lowering, slot == VM_SLOT_NONE ? INTERP_CALL_INTERFACE : INTERP_CALL_VIRTUAL,
                lowering->instruction->result);
    interp_add_pointer(lowering, declared);
    interp_add_word(lowering, slot == VM_SLOT_NONE ? declared->hash : slot);
}

bool interp_select_call(interp_lowering *lowering)
{
    const ir_instruction *call = lowering->instruction;
    if (call->opcode == IR_CALL_NATIVE) {
        select_native(lowering);
        return true;
    }
    bool is_virtual = call->opcode == IR_CALL_VIRTUAL, is_tail = call->flags & IR_TAIL;
    if (is_virtual ? is_tail : call->flags & IR_NULL_CHECKED)
        INTERP_EMIT(lowering, INTERP_CHECK_NULL, NULL, interp_pointer(call->operands[1], 0));
    uint32_t size = pass_arguments(lowering);
    if (is_tail && !lowering->block->region) {
        emit_tail_call(lowering, size);
        return false;
    }
    if (is_virtual)
        emit_dispatch(lowering);
    else
        INTERP_EMIT(lowering, INTERP_CALL, call->result, interp_value(call->operands[0]));
    interp_add_slot(lowering, lowering->outgoing, call->offset);
    return true;
}
