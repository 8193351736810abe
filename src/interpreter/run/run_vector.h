/* SIMD values and matrices. A SIMD value's slot is always read and written as 16 bytes, since a wide load
 * from narrower stores would stall. */
#ifndef GRAFT_INTERPRETER_RUN_RUN_VECTOR_H
#define GRAFT_INTERPRETER_RUN_RUN_VECTOR_H

#include "interpreter/run/run_memory.h"

BASE_INLINE base_simd read_SIMD(interp_machine *m, interp_place place)
{
    return place == INTERP_PLACE_A ? m->simd : base_simd_load(take_slot(m), 16);
}

BASE_INLINE interp_handler *yield_SIMD(interp_machine *m, unsigned form, base_simd value)
{
    m->simd = value;
    if (form & INTERP_FORM_STORES) base_simd_store(take_slot(m), 16, value);
    return NULL;
}

BASE_INLINE const void *read_MATRIX(interp_machine *m, BASE_UNUSED interp_place place)
{
    return take_slot(m);
}

typedef base_simd type_SIMD;
typedef const void *type_MATRIX;

/* What follows the types are the arguments. A set of lanes is the operand after the sources. */
#define SIMD_ON_ONE(NAME, name, result, first, ...)                    \
    OPERATION(SIMD_##NAME)                                             \
    {                                                                  \
        type_##first a = read_##first(m, FIRST);                       \
        return yield_##result(m, form, base_simd_##name(__VA_ARGS__)); \
    }

#define SIMD_ON_TWO(NAME, name, result, second, ...)                   \
    OPERATION(SIMD_##NAME)                                             \
    {                                                                  \
        base_simd a = read_SIMD(m, FIRST);                             \
        type_##second b = read_##second(m, SECOND);                    \
        return yield_##result(m, form, base_simd_##name(__VA_ARGS__)); \
    }

#define SIMD_ON_THREE(NAME, name, third)                                            \
    OPERATION(SIMD_##NAME)                                                          \
    {                                                                               \
        base_simd a = read_SIMD(m, FIRST), b = read_SIMD(m, SECOND);                \
        return yield_SIMD(m, form, base_simd_##name(a, b, read_##third(m, THIRD))); \
    }

#define SIMD_UNARY(NAME, name) SIMD_ON_ONE(NAME, name, SIMD, SIMD, a)
#define SIMD_BINARY(NAME, name) SIMD_ON_TWO(NAME, name, SIMD, SIMD, a, b)

SIMD_UNARY(COPY, copy)
SIMD_UNARY(NEGATE, negate)
SIMD_UNARY(ABSOLUTE, absolute)
SIMD_UNARY(SQUARE_ROOT, square_root)
SIMD_UNARY(NOT, not )
SIMD_BINARY(SHUFFLE, shuffle)
SIMD_BINARY(ADD, add)
SIMD_BINARY(SUBTRACT, subtract)
SIMD_BINARY(MULTIPLY, multiply)
SIMD_BINARY(DIVIDE, divide)
SIMD_BINARY(MINIMUM, minimum)
SIMD_BINARY(MAXIMUM, maximum)
SIMD_BINARY(EQUAL, equal)
SIMD_BINARY(LESS, less)
SIMD_BINARY(LESS_EQUAL, less_equal)
SIMD_BINARY(AND, and)
SIMD_BINARY(OR, or)
SIMD_BINARY(XOR, xor)
SIMD_BINARY(AND_NOT, and_not)
SIMD_BINARY(CROSS, cross)
SIMD_BINARY(COMPOSE, compose)
SIMD_BINARY(ROTATE, rotate)
SIMD_ON_ONE(BROADCAST, broadcast, SIMD, R4, a)
SIMD_ON_ONE(SIGNS, signs, I4, SIMD, a, take_word(m))
SIMD_ON_ONE(SUM, sum, R4, SIMD, a, take_word(m))
SIMD_ON_TWO(SCALE, scale, SIMD, R4, a, b)
SIMD_ON_TWO(DIVIDE_BY, divide_by, SIMD, R4, a, b)
SIMD_ON_TWO(INSERT, insert, SIMD, R4, a, b, take_word(m))
SIMD_ON_TWO(DOT, dot, R4, SIMD, a, b, take_word(m))
SIMD_ON_TWO(TRANSFORM, transform, SIMD, MATRIX, a, b, take_word(m))
SIMD_ON_TWO(TRANSFORM_POINT, transform_point, SIMD, MATRIX, a, b, take_word(m))
SIMD_ON_THREE(MULTIPLY_ADD, multiply_add, SIMD)
SIMD_ON_THREE(SELECT, select, SIMD)
SIMD_ON_THREE(LERP, lerp, R4)

BASE_INLINE base_simd take_simd(interp_machine *m)
{
    m->ip += 4;
    return base_simd_load(m->ip - 4, 16);
}

/* Operands: the four lanes. */
OPERATION(SIMD_CONSTANT)
{
    return yield_SIMD(m, form, take_simd(m));
}

/* Operands: four slots, the set of lanes that come from them, and four constants for the others. */
OPERATION(SIMD_CREATE)
{
    float x = read_R4(m, INTERP_PLACE_S), y = read_R4(m, INTERP_PLACE_S);
    float z = read_R4(m, INTERP_PLACE_S), w = read_R4(m, INTERP_PLACE_S);
    base_simd variable = base_simd_and(base_simd_create(x, y, z, w), base_simd_mask(take_word(m)));
    return yield_SIMD(m, form, base_simd_or(variable, take_simd(m)));
}

OPERATION(SIMD_CONCATENATE)
{
    void *product = take_slot(m);
    const void *first = take_slot(m);
    base_simd_concatenate(product, first, take_slot(m));
    return NULL;
}

#define SIMD_MEMORY_OPERATIONS(size)                                      \
    OPERATION(SIMD_LOAD_##size)                                           \
    {                                                                     \
        READ_ADDRESS(address, FIRST);                                     \
        return yield_SIMD(m, form, base_simd_load_shared(address, size)); \
    }                                                                     \
    OPERATION(SIMD_STORE_##size)                                          \
    {                                                                     \
        READ_ADDRESS(address, FIRST);                                     \
        base_simd_store(address, size, read_SIMD(m, SECOND));             \
        return NULL;                                                      \
    }

SIMD_MEMORY_OPERATIONS(8)
SIMD_MEMORY_OPERATIONS(12)
SIMD_MEMORY_OPERATIONS(16)

BASE_INLINE void copy_matrix(void *to, const void *from)
{
    _Pragma("GCC unroll 4") for (int row = 0; row < 4; row++)((base_simd_in_memory *)to)[row] =
        ((const base_simd_in_memory *)from)[row];
}

OPERATION(COPY_MATRIX)
{
    READ_ADDRESS(to, FIRST);
    READ_ADDRESS(from, SECOND);
    copy_matrix(to, from);
    return NULL;
}

OPERATION(CLEAR_MATRIX)
{
    copy_matrix(take_slot(m), (base_simd[4]){{0}});
    return NULL;
}

OPERATION(RETURN_SIMD)
{
    base_simd value = read_SIMD(m, FIRST);
    base_simd_store(pop_frame(m), 16, value);
    return fetch(m);
}

OPERATION(RETURN_MATRIX)
{
    const void *matrix = take_slot(m);
    copy_matrix(pop_frame(m), matrix);
    return fetch(m);
}

#endif
