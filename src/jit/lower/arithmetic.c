/* Arithmetic, conversions and comparisons. */
#include "jit/lower/lower.h"

#include <math.h>

static jit_type operand_type(const jit_lowering *self)
{
    return jit_type_of(self->instruction->operands[0]);
}

/* As the instruction takes its integers. */
static jit_type number_type(const jit_lowering *self)
{
    jit_type type = operand_type(self);
    return jit_is_integer(type) && self->instruction->flags & IR_UNSIGNED ? type + 1 : type;
}

static void overflow_if(jit_lowering *self, jit_type type, jit_operand a, unsigned condition, jit_operand b)
{
    jit_check(self, VM_FAULT_OVERFLOW, type, a, condition, b);
}

static void lower_binary(jit_lowering *self, jit_opcode opcode)
{
    jit_operand a = jit_source(self, 0), b = jit_source(self, 1);
    jit_assign(self, jit_binary(self, opcode, number_type(self), a, b));
}

static void lower_unary(jit_lowering *self, jit_opcode opcode)
{
    jit_assign(self, jit_binary(self, opcode, operand_type(self), jit_source(self, 0), JIT_NOTHING));
}

static void lower_sum(jit_lowering *self, jit_opcode opcode)
{
    if (!(self->instruction->flags & IR_OVERFLOW_CHECKED)) {
        lower_binary(self, opcode);
        return;
    }
    jit_type type = number_type(self);
    jit_operand a = jit_source_register(self, 0), b = jit_source(self, 1);
    if (jit_is_signed(type)) {
        jit_instruction checked = {
            (uint8_t)opcode, (uint8_t)type, .flags = JIT_STAYS, .request = VM_FAULT_OVERFLOW, .a = a, .b = b};
        jit_assign(self, jit_compute(self, type, jit_throwing(self, checked)));
        return;
    }
    jit_operand result = jit_binary(self, opcode, type, a, b);
    overflow_if(self, type, opcode == JIT_ADD ? result : a, IR_BELOW, opcode == JIT_ADD ? a : b);
    jit_assign(self, result);
}

static jit_operand multiply_checked(jit_lowering *self, jit_type type, jit_operand a, jit_operand b)
{
    if (jit_size_of(type) == 4) {
        a = jit_extend(self, JIT_I8, type, a);
        jit_operand wide = jit_binary(self, JIT_MULTIPLY, JIT_I8, a, jit_extend(self, JIT_I8, type, b));
        overflow_if(self, JIT_I8, wide, IR_NOT_EQUAL, jit_extend(self, JIT_I8, type, wide));
        return jit_extend(self, JIT_I4, JIT_U4, wide);
    }
    jit_operand low = jit_binary(self, JIT_MULTIPLY, type, a, b);
    jit_operand high = jit_binary(self, JIT_MULTIPLY_HIGH, type, a, b);
    overflow_if(self, JIT_I8, high, IR_NOT_EQUAL,
                type == JIT_U8 ? jit_immediate(0)
                               : jit_binary(self, JIT_SHIFT_RIGHT, JIT_I8, low, jit_immediate(63)));
    return low;
}

static void lower_product(jit_lowering *self)
{
    jit_type type = number_type(self);
    jit_operand a = jit_source(self, 0), b = jit_source(self, 1);
    if (self->instruction->flags & IR_OVERFLOW_CHECKED)
        jit_assign(self, multiply_checked(self, type, a, b));
    else if (b.kind == JIT_IMMEDIATE && b.value > 0 && !(b.value & (b.value - 1)))
        jit_assign(self, jit_binary(self, JIT_SHIFT_LEFT, type, a,
                                    jit_immediate(__builtin_ctzll((uint64_t)b.value))));
    else
        jit_assign(self, jit_binary(self, JIT_MULTIPLY, type, a, b));
}

static void lower_quotient(jit_lowering *self)
{
    jit_type type = operand_type(self);
    if (jit_is_integer(type)) {
        jit_lower_division(self);
    } else if (self->instruction->opcode == IR_DIVIDE) {
        lower_binary(self, JIT_DIVIDE);
    } else {
        jit_argument arguments[] = {{type, jit_source(self, 0)}, {type, jit_source(self, 1)}};
        jit_assign(self, jit_call_c(self, type, type == JIT_R4 ? JIT_FUNCTION(fmodf) : JIT_FUNCTION(fmod),
                                    arguments, 2));
    }
}

static void lower_choice(jit_lowering *self, jit_opcode of_floats, ir_condition beats)
{
    jit_type type = operand_type(self);
    jit_operand a = jit_source_register(self, 0), b = jit_source_register(self, 1);
    jit_assign(self, jit_is_integer(type) ? JIT_GET(self, SELECT, type, .condition = (uint8_t)beats, .a = a,
                                                    .b = b, .c = a, .d = b)
                                          : jit_binary(self, of_floats, type, a, b));
}

static void lower_count(jit_lowering *self, jit_opcode opcode)
{
    jit_assign(self, jit_compute(self, JIT_I4,
                                 (jit_instruction){(uint8_t)opcode, (uint8_t)operand_type(self),
                                                   .a = jit_source(self, 0)}));
}

/* ---- Conversions ---- */

static int64_t least_of(jit_type type)
{
    return jit_is_signed(type) ? INT64_MIN >> (64 - 8 * jit_size_of(type)) : 0;
}

static uint64_t greatest_of(jit_type type)
{
    return UINT64_MAX >> (64 - 8 * jit_size_of(type) + jit_is_signed(type));
}

static jit_operand convert_integer(jit_lowering *self, jit_type to, jit_type from, jit_operand value)
{
    if (self->instruction->flags & IR_OVERFLOW_CHECKED) {
        value = jit_to_register(self, from, value);
        if (least_of(from) < least_of(to))
            overflow_if(self, from, value, IR_LESS, jit_immediate(least_of(to)));
        if (greatest_of(from) > greatest_of(to))
            overflow_if(self, from, value, jit_is_signed(from) ? IR_GREATER : IR_ABOVE,
                        jit_immediate((int64_t)greatest_of(to)));
    }
    if (jit_size_of(to) == jit_size_of(from)) return value;
    if (to < JIT_I8) return jit_extend(self, JIT_I4, to == JIT_I4 ? JIT_U4 : to, value);
    return from == JIT_U4 && value.kind == JIT_REGISTER ? value : jit_extend(self, JIT_I8, from, value);
}

static jit_operand truncate_real(jit_lowering *self, jit_type to, jit_type from, jit_operand value)
{
    if (self->instruction->flags & IR_OVERFLOW_CHECKED) {
        if (from == JIT_R4) value = JIT_GET(self, CONVERT, JIT_R8, .from = JIT_R4, .a = value);
        from = JIT_R8;
        /* The nearest doubles that do not fit. These conditions hold for NaN too. */
        double below = to == JIT_I8 ? -0x1.0000000000001p63 : (double)least_of(to) - 1;
        overflow_if(self, from, value, IR_BELOW_EQUAL, jit_real(self, from, below));
        overflow_if(self, from, value, IR_ABOVE_EQUAL, jit_real(self, from, (double)greatest_of(to) + 1));
    }
    return JIT_GET(self, SATURATE, to < JIT_I4 ? JIT_I4 : to, .from = (uint8_t)from, .a = value);
}

static void lower_conversion(jit_lowering *self)
{
    jit_type to = jit_type_of_storage((vm_storage)self->instruction->storage), from = number_type(self);
    jit_operand value = jit_source(self, 0);
    if (jit_is_integer(to))
        value = (jit_is_integer(from) ? convert_integer : truncate_real)(self, to, from, value);
    else if (to != from)
        value = JIT_GET(self, CONVERT, to, .from = (uint8_t)from, .a = value);
    jit_assign(self, value);
}

bool jit_lower_arithmetic(jit_lowering *self)
{
    const ir_instruction *instruction = self->instruction;
    switch (instruction->opcode) {
    case IR_ADD: lower_sum(self, JIT_ADD); break;
    case IR_SUBTRACT: lower_sum(self, JIT_SUBTRACT); break;
    case IR_MULTIPLY: lower_product(self); break;
    case IR_DIVIDE:
    case IR_REMAINDER: lower_quotient(self); break;
    case IR_MINIMUM: lower_choice(self, JIT_MINIMUM, IR_LESS); break;
    case IR_MAXIMUM: lower_choice(self, JIT_MAXIMUM, IR_GREATER); break;
    case IR_AND: lower_binary(self, JIT_AND); break;
    case IR_OR: lower_binary(self, JIT_OR); break;
    case IR_XOR: lower_binary(self, JIT_XOR); break;
    case IR_SHIFT_LEFT: lower_binary(self, JIT_SHIFT_LEFT); break;
    case IR_SHIFT_RIGHT: lower_binary(self, JIT_SHIFT_RIGHT); break;
    case IR_ROTATE_LEFT: lower_binary(self, JIT_ROTATE_LEFT); break;
    case IR_MULTIPLY_HIGH: {
        jit_operand a = jit_source(self, 0), b = jit_source(self, 1);
        jit_assign(self, jit_binary(self, JIT_MULTIPLY_HIGH, JIT_U8, a, b));
        break;
    }
    case IR_NEGATE: lower_unary(self, JIT_NEGATE); break;
    case IR_NOT: lower_unary(self, JIT_NOT); break;
    case IR_SWAP_BYTES: lower_unary(self, JIT_SWAP_BYTES); break;
    case IR_SQUARE_ROOT: lower_unary(self, JIT_SQUARE_ROOT); break;
    case IR_ABSOLUTE: lower_unary(self, JIT_ABSOLUTE); break;
    case IR_LEADING_ZEROS: lower_count(self, JIT_LEADING_ZEROS); break;
    case IR_TRAILING_ZEROS: lower_count(self, JIT_TRAILING_ZEROS); break;
    case IR_COUNT_ONES: lower_count(self, JIT_COUNT_ONES); break;
    case IR_CONVERT: lower_conversion(self); break;
    case IR_REINTERPRET: {
        jit_operand value = jit_source_register(self, 0);
        jit_assign(self, JIT_GET(self, REINTERPRET, jit_type_of(instruction->result), .a = value));
        break;
    }
    case IR_COMPARE: {
        jit_operand a = jit_source(self, 0), b = jit_source(self, 1);
        jit_assign(self, jit_compute(self, JIT_I4,
                                     (jit_instruction){JIT_COMPARE, (uint8_t)operand_type(self),
                                                       .condition = instruction->condition, .a = a, .b = b}));
        break;
    }
    default: return false;
    }
    return true;
}
