/* Arithmetic, conversions and comparisons. Integers are computed unsigned, where C defines overflow. */
#ifndef GRAFT_INTERPRETER_RUN_RUN_ARITHMETIC_H
#define GRAFT_INTERPRETER_RUN_RUN_ARITHMETIC_H

#include "base/arithmetic.h"
#include "interpreter/run/machine.h"

#define UNARY(name, from, to, expression)         \
    OPERATION(name)                               \
    {                                             \
        type_##from a = read_##from(m, FIRST);    \
        return yield_##to(m, form, (expression)); \
    }

#define READ_BOTH(type)                    \
    type_##type a = read_##type(m, FIRST); \
    type_##type b = read_##type(m, SECOND)

#define BINARY(name, type, expression)              \
    OPERATION(name)                                 \
    {                                               \
        READ_BOTH(type);                            \
        return yield_##type(m, form, (expression)); \
    }

#define SHIFT(name, type, expression)                             \
    OPERATION(name)                                               \
    {                                                             \
        type_##type a = read_##type(m, FIRST);                    \
        unsigned count = read_I4(m, SECOND) & (sizeof a * 8 - 1); \
        return yield_##type(m, form, (type_##type)(expression));  \
    }

#define DIVISION(name, type, operator)                                                                 \
    OPERATION(name##_##type)                                                                           \
    {                                                                                                  \
        READ_BOTH(type);                                                                               \
        FAIL_IF(b == 0, interp_divide_by_zero);                                                        \
        FAIL_IF(b == (type_##type) - 1 && a == (type_##type)1 << (sizeof a * 8 - 1), interp_overflow); \
        return yield_##type(m, form, (type_##type)((signed_##type)a operator(signed_##type) b));       \
    }                                                                                                  \
    OPERATION(name##_UNSIGNED_##type)                                                                  \
    {                                                                                                  \
        READ_BOTH(type);                                                                               \
        FAIL_IF(b == 0, interp_divide_by_zero);                                                        \
        return yield_##type(m, form, a operator b);                                                    \
    }

#define CHECKED(name, type, number, overflows)                              \
    OPERATION(name)                                                         \
    {                                                                       \
        READ_BOTH(type);                                                    \
        number result;                                                      \
        FAIL_IF(overflows((number)a, (number)b, &result), interp_overflow); \
        return yield_##type(m, form, (type_##type)result);                  \
    }

#define CHECKED_BOTH_WAYS(name, type, overflows)                     \
    CHECKED(CHECKED_##name##_##type, type, signed_##type, overflows) \
    CHECKED(CHECKED_##name##_UNSIGNED_##type, type, type_##type, overflows)

/* Division by a constant of at least 2 multiplies by its reciprocal, which select_arithmetic.c works out. */
BASE_INLINE uint32_t quotient_I4(interp_machine *m, uint32_t a)
{
    int64_t high = base_multiply_high_signed((int64_t)take_wide(m), (int64_t)(int32_t)a * 2);
    return (uint32_t)high + (a >> 31);
}

BASE_INLINE uint32_t quotient_UNSIGNED_I4(interp_machine *m, uint32_t a)
{
    return (uint32_t)base_multiply_high(take_wide(m), a);
}

BASE_INLINE uint64_t quotient_I8(interp_machine *m, uint64_t a)
{
    uint64_t high = a + (uint64_t)base_multiply_high_signed((int64_t)take_wide(m), (int64_t)a);
    return (uint64_t)((int64_t)high >> take_word(m)) + (a >> 63);
}

BASE_INLINE uint64_t quotient_UNSIGNED_I8(interp_machine *m, uint64_t a)
{
    uint64_t high = base_multiply_high(take_wide(m), a);
    return (high + ((a - high) >> 1)) >> take_word(m);
}

#define BY_CONSTANT(variant, type)                                                   \
    UNARY(DIVIDE_BY_##variant, type, type, quotient_##variant(m, a))                 \
    OPERATION(REMAINDER_BY_##variant)                                                \
    {                                                                                \
        type_##type a = read_##type(m, FIRST);                                       \
        type_##type quotient = quotient_##variant(m, a);                             \
        return yield_##type(m, form, a - quotient * read_##type(m, INTERP_PLACE_K)); \
    }

#define COMMON_OPERATIONS(type)              \
    BINARY(ADD_##type, type, a + b)          \
    BINARY(SUBTRACT_##type, type, a - b)     \
    BINARY(MULTIPLY_##type, type, (a) * (b)) \
    UNARY(NEGATE_##type, type, type, -a)

#define INTEGER_OPERATIONS(type, bits)                                                        \
    COMMON_OPERATIONS(type)                                                                   \
    BINARY(MINIMUM_##type, type, (signed_##type)a < (signed_##type)b ? a : b)                 \
    BINARY(MAXIMUM_##type, type, (signed_##type)a > (signed_##type)b ? a : b)                 \
    BINARY(AND_##type, type, (a) & (b))                                                       \
    BINARY(OR_##type, type, a | b)                                                            \
    BINARY(XOR_##type, type, a ^ b)                                                           \
    SHIFT(SHIFT_LEFT_##type, type, a << count)                                                \
    SHIFT(SHIFT_RIGHT_##type, type, (signed_##type)a >> count)                                \
    SHIFT(SHIFT_RIGHT_UNSIGNED_##type, type, a >> count)                                      \
    SHIFT(ROTATE_LEFT_##type, type, a << count | a >> (-count & ((bits)-1)))                  \
    DIVISION(DIVIDE, type, /)                                                                 \
    DIVISION(REMAINDER, type, %)                                                              \
    BY_CONSTANT(type, type)                                                                   \
    BY_CONSTANT(UNSIGNED_##type, type)                                                        \
    CHECKED_BOTH_WAYS(ADD, type, BASE_ADD_OVERFLOWS)                                          \
    CHECKED_BOTH_WAYS(SUBTRACT, type, BASE_SUBTRACT_OVERFLOWS)                                \
    CHECKED_BOTH_WAYS(MULTIPLY, type, BASE_MULTIPLY_OVERFLOWS)                                \
    UNARY(NOT_##type, type, type, ~a)                                                         \
    UNARY(LEADING_ZEROS_##type, type, I4, a ? base_leading_zeros(a) - (64 - (bits)) : (bits)) \
    UNARY(TRAILING_ZEROS_##type, type, I4, a ? base_trailing_zeros(a) : (bits))               \
    UNARY(COUNT_ONES_##type, type, I4, base_count_ones(a))                                    \
    UNARY(SWAP_BYTES_##type, type, type, __builtin_bswap##bits(a))                            \
    OPERATION(CHECK_RANGE_##type)                                                             \
    {                                                                                         \
        READ_BOTH(type);                                                                      \
        FAIL_IF(a >= b, interp_out_of_range);                                                 \
        return NULL;                                                                          \
    }

/* It rounds twice. A product that went through a slot would take ten cycles longer. */
#define WITH_PRODUCT(name, type, operator)                \
    OPERATION(name##_PRODUCT_##type)                      \
    {                                                     \
        READ_BOTH(type);                                  \
        type_##type product = b * read_##type(m, THIRD);  \
        return yield_##type(m, form, a operator product); \
    }

#define FLOAT_OPERATIONS(type, suffix)                               \
    COMMON_OPERATIONS(type)                                          \
    WITH_PRODUCT(ADD, type, +)                                       \
    WITH_PRODUCT(SUBTRACT, type, -)                                  \
    BINARY(DIVIDE_##type, type, a / b)                               \
    BINARY(MINIMUM_##type, type, base_minimum##suffix(a, b))         \
    BINARY(MAXIMUM_##type, type, base_maximum##suffix(a, b))         \
    UNARY(SQUARE_ROOT_##type, type, type, __builtin_sqrt##suffix(a)) \
    UNARY(ABSOLUTE_##type, type, type, __builtin_fabs##suffix(a))    \
    UNARY(I4_TO_##type, I4, type, (type_##type)(int32_t)a)           \
    UNARY(I8_TO_##type, I8, type, (type_##type)(int64_t)a)           \
    UNARY(U8_TO_##type, I8, type, (type_##type)a)                    \
    UNARY(type##_TO_I4, type, I4, (uint32_t)base_saturate_int32(a))  \
    UNARY(type##_TO_U4, type, I4, base_saturate_uint32(a))           \
    UNARY(type##_TO_I8, type, I8, (uint64_t)base_saturate_int64(a))  \
    UNARY(type##_TO_U8, type, I8, base_saturate_uint64(a))

INTEGER_OPERATIONS(I4, 32)
INTEGER_OPERATIONS(I8, 64)
FLOAT_OPERATIONS(R4, f)
FLOAT_OPERATIONS(R8, )
BINARY(MULTIPLY_HIGH, I8, base_multiply_high(a, b))
UNARY(R4_TO_R8, R4, R8, (double)a)
UNARY(R8_TO_R4, R8, R4, (float)a)
UNARY(EXTEND_I1, I4, I4, (uint32_t)(int8_t)a)
UNARY(EXTEND_I2, I4, I4, (uint32_t)(int16_t)a)
UNARY(EXTEND_I4, I4, I8, (uint64_t)(int32_t)a)
UNARY(EXTEND_U4, I4, I8, a)

/* Operands: the least value that fits, and how far above it the greatest is. */
OPERATION(CHECK_FITS_I8)
{
    uint64_t value = read_I8(m, FIRST);
    uint64_t least = take_wide(m);
    FAIL_IF(value - least > take_wide(m), interp_overflow);
    return NULL;
}

/* Operands: the nearest values below and above that do not fit. */
OPERATION(CHECK_FITS_R8)
{
    double value = read_R8(m, FIRST);
    double below = read_R8(m, INTERP_PLACE_K);
    double above = read_R8(m, INTERP_PLACE_K);
    FAIL_IF(!(value > below && value < above), interp_overflow);
    return NULL;
}

#define CONDITION(name, type, expression)       \
    OPERATION(IS_##name##_##type)               \
    {                                           \
        READ_BOTH(type);                        \
        return yield_I4(m, form, (expression)); \
    }                                           \
    OPERATION(IF_##name##_##type)               \
    {                                           \
        READ_BOTH(type);                        \
        return branch(m, form, (expression));   \
    }

/* Negating the opposite test is the unsigned order for integers, and for floats also holds for NaN. */
#define CONDITIONS(type, ordered)                            \
    CONDITION(EQUAL, type, a == b)                           \
    CONDITION(NOT_EQUAL, type, a != b)                       \
    CONDITION(LESS, type, (ordered)a < (ordered)b)           \
    CONDITION(LESS_EQUAL, type, (ordered)a <= (ordered)b)    \
    CONDITION(GREATER, type, (ordered)a > (ordered)b)        \
    CONDITION(GREATER_EQUAL, type, (ordered)a >= (ordered)b) \
    CONDITION(BELOW, type, !(a >= b))                        \
    CONDITION(BELOW_EQUAL, type, !(a > b))                   \
    CONDITION(ABOVE, type, !(a <= b))                        \
    CONDITION(ABOVE_EQUAL, type, !(a < b))

CONDITIONS(I4, int32_t)
CONDITIONS(I8, int64_t)
CONDITIONS(R4, float)
CONDITIONS(R8, double)

/* Tests that can each stand for many others: see generalize.c. The operands of this one are the least value
 * that passes, and how far above it the greatest is. */
#define IS_WITHIN(value, type) \
    ((value) -= read_##type(m, INTERP_PLACE_K), (value) <= read_##type(m, INTERP_PLACE_K))

OPERATION(IF_WITHIN_I4)
{
    uint32_t value = read_I4(m, FIRST);
    return branch(m, form, IS_WITHIN(value, I4));
}

OPERATION(IF_WITHIN_I8)
{
    uint64_t value = read_I8(m, FIRST);
    return branch(m, form, IS_WITHIN(value, I8));
}

/* Operands: a sign bit to flip in both sources, and the range of differences that pass. */
OPERATION(IF_APART_I4)
{
    READ_BOTH(I4);
    uint32_t flip = take_word(m);
    uint64_t difference = (uint64_t)(a ^ flip) - (b ^ flip);
    return branch(m, form, IS_WITHIN(difference, I8));
}

/* Operands: bits to flip in both sources, and whether the first must then be below the second, or not. */
OPERATION(IF_ORDERED_I8)
{
    READ_BOTH(I8);
    uint64_t flip = take_wide(m);
    return branch(m, form, ((a ^ flip) < (b ^ flip)) == take_word(m));
}

OPERATION(IF_NULL)
{
    return branch(m, form, !read_pointer(m, FIRST));
}

OPERATION(IF_NOT_NULL)
{
    return branch(m, form, read_pointer(m, FIRST));
}

/* operations.def has its own uses for these names. */
#undef UNARY
#undef BINARY
#undef INTEGER_OPERATIONS
#undef FLOAT_OPERATIONS
#undef CONDITIONS

#endif
