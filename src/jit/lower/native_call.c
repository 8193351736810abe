/* Calls of C functions, by the system's convention. */
#include "jit/lower/lower.h"

#include <math.h>

enum {
    WIN64_SHADOW_SIZE = 32
};

static jit_operand call(jit_lowering *self, jit_type result, jit_operand function,
                        const jit_argument *arguments, uint32_t count, unsigned flags)
{
    const jit_target *target = self->target;
    bool is_positional = target->c_convention == BASE_CONVENTION_WIN64;
    uint32_t words = 0, floats = 0, stack_size = is_positional ? WIN64_SHADOW_SIZE : 0;
    jit_register *registers = BASE_NEW_ARRAY(self->arena, jit_register, count);
    for (uint32_t i = 0; i < count; i++) {
        if (is_positional) words = floats = i;
        bool is_word = jit_is_integer(arguments[i].type);
        if (is_word && words < target->c_argument_count) {
            registers[i] = target->c_arguments[words++];
        } else if (!is_word && floats < (is_positional ? target->c_argument_count : JIT_FLOAT_ARGUMENTS)) {
            registers[i] = (jit_register)(JIT_FIRST_VECTOR + floats++);
        } else {
            registers[i] = JIT_NO_REGISTER;
            jit_store(self, is_word ? JIT_I8 : arguments[i].type, jit_at(JIT_OUTGOING, stack_size),
                      arguments[i].value);
            stack_size += 8;
        }
    }
    self->function->outgoing_size = BASE_MAX(self->function->outgoing_size, stack_size);

    for (uint32_t i = 0; i < count; i++)
        if (registers[i] != JIT_NO_REGISTER)
            JIT_DO(self, ARGUMENT, arguments[i].type, .result = jit_in(registers[i]),
                   .a = arguments[i].value);
    if (flags & JIT_SAVES_ALL && target->c_float_count != JIT_NO_REGISTER)
        JIT_DO(self, ARGUMENT, JIT_I4, .result = jit_in(target->c_float_count), .a = jit_immediate(floats));
    if (function.kind == JIT_REGISTER) {
        JIT_DO(self, ARGUMENT, JIT_I8, .result = jit_in(target->overflow), .a = function);
        function = jit_in(target->overflow);
    }
    JIT_DO(self, CALL_C, JIT_I8, .flags = (uint8_t)flags, .a = function);
    if (!result) return JIT_NOTHING;
    jit_operand value = JIT_GET(self, RESULT, result,
                                .a = jit_in(jit_is_integer(result) ? target->results[0] : JIT_FIRST_VECTOR));
    return result == JIT_I4 ? jit_extend(self, JIT_I4, JIT_U4, value) : value;
}

jit_operand jit_call_c(jit_lowering *self, jit_type result, jit_operand function,
                       const jit_argument *arguments, uint32_t count)
{
    return call(self, result, function, arguments, count, 0);
}

void jit_before_throwing_call(jit_lowering *self)
{
    jit_add(self, jit_throwing(self, (jit_instruction){.opcode = JIT_EXPOSE}));
}

void jit_after_throwing_call(jit_lowering *self)
{
    jit_check(self, JIT_ASK_SEARCH, JIT_I8, JIT_OF_THREAD(self->target, exception), IR_NOT_EQUAL,
              jit_immediate(0));
}

/* No value is in a register meanwhile, nor is any that a caller left in one. */
static jit_operand call_outside(jit_lowering *self, jit_type type, jit_operand function,
                                const jit_argument *arguments, uint32_t count)
{
    jit_argument thread = {JIT_I8, JIT_GET(self, ADDRESS, JIT_I8, .a = JIT_OF_THREAD(self->target, gc))};
    call(self, 0, JIT_FUNCTION(gc_go_outside), &thread, 1, JIT_SAVES_ALL);
    jit_operand result = call(self, type, function, arguments, count, JIT_SAVES_ALL);
    thread.value = JIT_GET(self, ADDRESS, JIT_I8, .a = JIT_OF_THREAD(self->target, gc));
    jit_call_c(self, 0, JIT_FUNCTION(jit_come_inside), &thread, 1);
    return result;
}

/* Some of C's own functions are one instruction. */
static bool lower_as_instruction(jit_lowering *self, jit_type type, const jit_argument *arguments)
{
    static const struct {
        float (*of_single)(float);
        double (*of_double)(double);
    } roundings[] = {[JIT_TO_NEAREST] = {rintf, rint},
                     [JIT_DOWNWARD] = {floorf, floor},
                     [JIT_UPWARD] = {ceilf, ceil},
                     [JIT_TOWARD_ZERO] = {truncf, trunc}};
    const ir_value *callee = self->instruction->operands[0];
    if (callee->kind != IR_ROUTINE || (type != JIT_R4 && type != JIT_R8)) return false;
    intptr_t function = (intptr_t)callee->address;
    for (unsigned i = 0; i < BASE_COUNT(roundings); i++) {
        if (function != (intptr_t)roundings[i].of_single && function != (intptr_t)roundings[i].of_double)
            continue;
        jit_assign(self, JIT_GET(self, ROUND, type, .rounding = (uint8_t)i, .a = arguments[0].value));
        return true;
    }
    if (!self->target->fuses || (function != (intptr_t)fmaf && function != (intptr_t)fma)) return false;
    jit_operand addend = jit_to_register(self, type, arguments[2].value);
    jit_assign(self, JIT_GET(self, MULTIPLY_ADD, type, .a = arguments[0].value, .b = arguments[1].value,
                             .c = addend));
    return true;
}

void jit_lower_native_call(jit_lowering *self)
{
    const ir_instruction *instruction = self->instruction;
    uint32_t count = instruction->operand_count - 1U;
    jit_argument *arguments = BASE_NEW_ARRAY(self->arena, jit_argument, count + 1);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = (jit_argument){jit_type_of(instruction->operands[i + 1]), jit_source(self, i + 1)};
    if (count && instruction->flags & IR_NULL_CHECKED)
        jit_check_null(self, arguments[0].value, (ir_type)instruction->operands[1]->type);
    jit_type type = instruction->result ? jit_type_of(instruction->result) : 0;
    if (lower_as_instruction(self, type, arguments)) return;

    jit_operand function = jit_source(self, 0);
    bool throws = ir_effects(instruction) & IR_THROWS;
    if (throws) jit_before_throwing_call(self);
    jit_operand result =
        (instruction->goes_outside ? call_outside : jit_call_c)(self, type, function, arguments, count);
    /* C may disguise an argument, as memmove does, and then reach a safe point. Any word may be a byref. */
    for (uint32_t i = 0; throws && i < count; i++)
        if (arguments[i].type == JIT_I8 && arguments[i].value.kind == JIT_REGISTER)
            JIT_DO(self, KEEP_ALIVE, JIT_I8, .b = arguments[i].value);
    if (throws) jit_after_throwing_call(self);
    if (type) jit_assign(self, result);
}
