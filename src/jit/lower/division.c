/* Dividing integers. By a constant, that is a multiplication by its reciprocal: see Granlund and Montgomery,
 * "Division by Invariant Integers using Multiplication". */
#include "base/arithmetic.h"
#include "jit/lower/lower.h"

static jit_operand with_constant(jit_lowering *self, jit_opcode opcode, jit_type type, jit_operand a,
                                 uint64_t b)
{
    return jit_binary(self, opcode, type, a, jit_immediate(jit_size_of(type) == 4 ? (int32_t)b : (int64_t)b));
}

static jit_operand shift_right(jit_lowering *self, jit_type type, jit_operand a, unsigned count)
{
    return count ? with_constant(self, JIT_SHIFT_RIGHT, type, a, count) : a;
}

/* The least power of two that is not below it, as an exponent. */
static unsigned exponent_of(uint64_t divisor)
{
    return divisor == 1 ? 0 : 64 - base_leading_zeros(divisor - 1);
}

/* 2^(width - 1 + exponent) / divisor, rounded up. It fits the width, since the divisor is no power of two. */
static uint64_t reciprocal_of(uint64_t divisor, unsigned width)
{
    unsigned exponent = exponent_of(divisor);
    if (width == 32) return (UINT64_C(1) << (31 + exponent)) / divisor + 1;
    return base_divide_wide(UINT64_C(1) << (exponent - 1), divisor) + 1;
}

/* The divisor's top bit is clear. */
static jit_operand divide_unsigned(jit_lowering *self, jit_type type, jit_operand a, uint64_t divisor)
{
    unsigned width = 8 * jit_size_of(type), exponent = exponent_of(divisor);
    if (!(divisor & (divisor - 1))) return shift_right(self, type, a, exponent);
    uint64_t reciprocal = reciprocal_of(divisor, width);
    uint64_t excess = reciprocal * divisor - (width == 32 ? UINT64_C(1) << (31 + exponent) : 0);
    bool is_exact = excess <= UINT64_C(1) << (exponent - 1);
    if (width == 32 && is_exact)
        return shift_right(self, JIT_U8, with_constant(self, JIT_MULTIPLY, JIT_U8, a, reciprocal),
                           31 + exponent);
    if (width == 32) return with_constant(self, JIT_MULTIPLY_HIGH, JIT_U8, a, UINT64_MAX / divisor + 1);
    if (is_exact)
        return shift_right(self, type, with_constant(self, JIT_MULTIPLY_HIGH, type, a, reciprocal),
                           exponent - 1);

    /* The reciprocal needs one bit more, which is added without overflow. */
    reciprocal = base_divide_wide((UINT64_C(1) << exponent) - divisor, divisor) + 1;
    jit_operand high = with_constant(self, JIT_MULTIPLY_HIGH, type, a, reciprocal);
    jit_operand half = shift_right(self, type, jit_binary(self, JIT_SUBTRACT, type, a, high), 1);
    return shift_right(self, type, jit_binary(self, JIT_ADD, type, half, high), exponent - 1);
}

/* The divisor is at least 2. */
static jit_operand divide_signed(jit_lowering *self, jit_type type, jit_operand a, uint64_t divisor)
{
    unsigned width = 8 * jit_size_of(type), exponent = exponent_of(divisor);
    jit_operand sign = shift_right(self, type, a, width - 1), floor;
    if (!(divisor & (divisor - 1))) {
        jit_operand bias = shift_right(self, type + 1, exponent == 1 ? a : sign, width - exponent);
        return shift_right(self, type, jit_binary(self, JIT_ADD, type, bias, a), exponent);
    }
    uint64_t reciprocal = reciprocal_of(divisor, width);
    if (width == 32) {
        jit_operand wide = jit_extend(self, JIT_I8, JIT_I4, a);
        floor = shift_right(self, JIT_I8, with_constant(self, JIT_MULTIPLY, JIT_I8, wide, reciprocal),
                            31 + exponent);
    } else {
        jit_operand high = with_constant(self, JIT_MULTIPLY_HIGH, type, a, reciprocal);
        floor = shift_right(self, type, jit_binary(self, JIT_ADD, type, high, a), exponent - 1);
    }
    return jit_binary(self, JIT_SUBTRACT, type, floor, sign);
}

static jit_operand by_constant(jit_lowering *self, jit_type type, jit_operand a, int64_t divisor,
                               bool is_remainder)
{
    uint64_t size = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    bool is_power = !(size & (size - 1));
    if (is_remainder && is_power && !jit_is_signed(type))
        return with_constant(self, JIT_AND, type, a, size - 1);
    jit_operand quotient =
        size == 1 ? a : (jit_is_signed(type) ? divide_signed : divide_unsigned)(self, type, a, size);
    if (!is_remainder) return divisor < 0 ? JIT_GET(self, NEGATE, type, .a = quotient) : quotient;
    jit_operand multiple = is_power ? with_constant(self, JIT_SHIFT_LEFT, type, quotient, exponent_of(size))
                                    : with_constant(self, JIT_MULTIPLY, type, quotient, size);
    return jit_binary(self, JIT_SUBTRACT, type, a, multiple);
}

static void check_divisor(jit_lowering *self, jit_type type, jit_operand a, jit_operand b)
{
    jit_check(self, VM_FAULT_DIVIDE_BY_ZERO, type, b, IR_EQUAL, jit_immediate(0));
    if (!jit_is_signed(type)) return;
    /* Only a divisor of -1 leads to the test of the dividend. */
    jit_block *rare = jit_block_new(self->function, 0),
              *rest = jit_block_new(self->function, self->block->weight);
    jit_fork(
        self,
        (jit_instruction){JIT_BRANCH, (uint8_t)type, .condition = IR_EQUAL, .a = b, .b = jit_immediate(-1)},
        rare, rest);
    jit_begin(self, rare);
    jit_check(self, VM_FAULT_OVERFLOW, type, a, IR_EQUAL,
              jit_immediate(type == JIT_I4 ? INT32_MIN : INT64_MIN));
    jit_jump(self, rest);
    jit_begin(self, rest);
}

void jit_lower_division(jit_lowering *self)
{
    const ir_instruction *division = self->instruction;
    bool is_remainder = division->opcode == IR_REMAINDER, is_checked = division->flags & IR_DIVISOR_CHECKED;
    jit_type type = jit_type_of(division->result) + !!(division->flags & IR_UNSIGNED);
    jit_operand a = jit_source_register(self, 0), b = jit_source(self, 1);
    if (b.kind == JIT_IMMEDIATE && (b.value > 0 || (b.value < -1 && jit_is_signed(type)))) {
        jit_assign(self, by_constant(self, type, a, b.value, is_remainder));
        return;
    }
    b = jit_to_register(self, type, b);
    if (is_checked) check_divisor(self, type, a, b);
    jit_assign(self, jit_binary(self, is_remainder ? JIT_REMAINDER : JIT_DIVIDE, type, a, b));
}
