/* Loads, stores and copies. Every pointer is tested for null and every index for range, even where the IR has
 * a proof: a branch that is never taken costs less than twice as many steps to fuse. */
#ifndef GRAFT_INTERPRETER_RUN_RUN_MEMORY_H
#define GRAFT_INTERPRETER_RUN_RUN_MEMORY_H

#include "interpreter/run/machine.h"
#include "vm/objects/object.h"

/* Managed code may point anywhere, so memory is reached through types that need no alignment. */
typedef uint8_t memory_1;
typedef uint16_t memory_2 __attribute__((aligned(1)));
typedef uint32_t memory_4 __attribute__((aligned(1)));
typedef uint64_t memory_8 __attribute__((aligned(1)));
typedef float memory_R4 __attribute__((aligned(1)));
typedef double memory_R8 __attribute__((aligned(1)));

BASE_INLINE bool is_pointer(interp_place place)
{
    return place == INTERP_PLACE_S || place == INTERP_PLACE_A;
}

/* The offset is added after the test, where the C compiler can make that part of the access. */
#define READ_ADDRESS(name, place)                                                                 \
    uint8_t *name = (place) == INTERP_PLACE_F ? (uint8_t *)take_slot(m) : read_pointer(m, place); \
    FAIL_IF(is_pointer(place) && obj_is_near_null(name), interp_null_reference);                  \
    if (is_pointer(place)) (name) += (int32_t)take_word(m)

/* Declares `array` and `index`, both checked. A string's length lies where an array's does. */
#define READ_ELEMENT()                         \
    obj_array *array = read_pointer(m, FIRST); \
    size_t index = read_I4(m, SECOND);         \
    FAIL_IF(!array, interp_null_reference);    \
    FAIL_IF((uint32_t)index >= array->length, interp_out_of_range)

/* Without this after a load, a fused instruction that tests a value and then uses it might read it twice, and
 * another thread change it in between. A volatile load would do, but GCC gives its address an instruction. */
BASE_INLINE void end_load(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

#define LOAD_OPERATIONS(name, size, extended, type)                       \
    OPERATION(LOAD_##name)                                                \
    {                                                                     \
        READ_ADDRESS(address, FIRST);                                     \
        extended value = (extended) * (memory_##size *)address;           \
        end_load();                                                       \
        return yield_##type(m, form, (type_##type)value);                 \
    }                                                                     \
    OPERATION(ELEMENT_##name)                                             \
    {                                                                     \
        READ_ELEMENT();                                                   \
        extended value = (extended)((memory_##size *)array->data)[index]; \
        end_load();                                                       \
        return yield_##type(m, form, (type_##type)value);                 \
    }

#define STORE_OPERATIONS(size, type)                                                  \
    OPERATION(STORE_##size)                                                           \
    {                                                                                 \
        READ_ADDRESS(address, FIRST);                                                 \
        *(memory_##size *)address = (memory_##size)read_##type(m, SECOND);            \
        return NULL;                                                                  \
    }                                                                                 \
    OPERATION(SET_ELEMENT_##size)                                                     \
    {                                                                                 \
        READ_ELEMENT();                                                               \
        ((memory_##size *)array->data)[index] = (memory_##size)read_##type(m, THIRD); \
        return NULL;                                                                  \
    }

LOAD_OPERATIONS(I1, 1, int8_t, I4)
LOAD_OPERATIONS(U1, 1, uint8_t, I4)
LOAD_OPERATIONS(I2, 2, int16_t, I4)
LOAD_OPERATIONS(U2, 2, uint16_t, I4)
LOAD_OPERATIONS(I4, 4, uint32_t, I4)
LOAD_OPERATIONS(I8, 8, uint64_t, I8)
LOAD_OPERATIONS(R4, R4, float, R4)
LOAD_OPERATIONS(R8, R8, double, R8)
STORE_OPERATIONS(1, I4)
STORE_OPERATIONS(2, I4)
STORE_OPERATIONS(4, I4)
STORE_OPERATIONS(8, I8)
STORE_OPERATIONS(R4, R4)
STORE_OPERATIONS(R8, R8)

/* Arithmetic on a float in memory and the one in the accumulator, which a load would push out. */
#define WITH_LOAD(name, type, expression)                                           \
    OPERATION(name##_LOADED_##type)                                                 \
    {                                                                               \
        READ_ADDRESS(address, FIRST);                                               \
        type_##type loaded = *(memory_##type *)address, a = read_##type(m, SECOND); \
        return yield_##type(m, form, (expression));                                 \
    }

#define OPERATIONS_WITH_LOADS(type)       \
    WITH_LOAD(ADD, type, a + loaded)      \
    WITH_LOAD(SUBTRACT, type, a - loaded) \
    WITH_LOAD(MULTIPLY, type, (a)*loaded) \
    WITH_LOAD(SUBTRACT_FROM, type, loaded - a)

OPERATIONS_WITH_LOADS(R4)
OPERATIONS_WITH_LOADS(R8)

/* A copy from a slot or a small constant: see generalize.c. Operands: the slots to and from, a mask, and bits
 * to add. */
OPERATION(MOVE)
{
    vm_slot *to = take_slot(m);
    uint64_t value = take_slot(m)->u8;
    value &= (uint64_t)(int32_t)take_word(m);
    to->u8 = value | (uint64_t)(int32_t)take_word(m);
    return NULL;
}

OPERATION(CHARACTER)
{
    READ_ELEMENT();
    return yield_I4(m, form, ((obj_string *)array)->characters[index]);
}

/* Operands: the size of an element, and the offset of the first. */
OPERATION(ELEMENT_ADDRESS)
{
    READ_ELEMENT();
    size_t size = take_word(m);
    return yield_I8(m, form, (uintptr_t)array + index * size + take_word(m));
}

/* A small struct is copied in pieces the size of its fields: a load that spans two recent stores stalls.
 * Volatile keeps the C compiler from merging the pieces. */
#define COPY_OPERATION(name, size, count)                                                            \
    OPERATION(name)                                                                                  \
    {                                                                                                \
        READ_ADDRESS(to, FIRST);                                                                     \
        READ_ADDRESS(from, SECOND);                                                                  \
        _Pragma("GCC unroll 4") for (int i = 0; i < (count); i++)((volatile memory_##size *)to)[i] = \
            ((volatile memory_##size *)from)[i];                                                     \
        return NULL;                                                                                 \
    }

COPY_OPERATION(COPY_1_WORD, 8, 1)
COPY_OPERATION(COPY_2_WORDS, 8, 2)
COPY_OPERATION(COPY_3_WORDS, 8, 3)
COPY_OPERATION(COPY_4_WORDS, 8, 4)
COPY_OPERATION(COPY_1_HALF, 4, 1)
COPY_OPERATION(COPY_2_HALVES, 4, 2)
COPY_OPERATION(COPY_3_HALVES, 4, 3)
COPY_OPERATION(COPY_4_HALVES, 4, 4)

/* Upward and a word at a time, so that no field is ever torn. */
BASE_INLINE void copy_bytes(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t done = 0;
    for (; done + 8 <= size; done += 8)
        *(volatile memory_8 *)(to + done) = *(const volatile memory_8 *)(from + done);
    if (size & 4) {
        *(volatile memory_4 *)(to + done) = *(const memory_4 *)(from + done);
        done += 4;
    }
    if (size & 2) {
        *(volatile memory_2 *)(to + done) = *(const memory_2 *)(from + done);
        done += 2;
    }
    if (size & 1) *(volatile memory_1 *)(to + done) = from[done];
}

/* Operand: the size. */
OPERATION(COPY)
{
    READ_ADDRESS(to, FIRST);
    READ_ADDRESS(from, SECOND);
    copy_bytes(to, from, take_word(m));
    return NULL;
}

OPERATION(CLEAR_16)
{
    READ_ADDRESS(address, FIRST);
    memset(address, 0, 16);
    return NULL;
}

/* Operand: the size. */
OPERATION(CLEAR)
{
    READ_ADDRESS(address, FIRST);
    size_t size = take_word(m), done = 0;
    for (; done + 8 <= size; done += 8)
        *(volatile memory_8 *)(address + done) = 0;
    if (size & 4) {
        *(volatile memory_4 *)(address + done) = 0;
        done += 4;
    }
    if (size & 2) {
        *(volatile memory_2 *)(address + done) = 0;
        done += 2;
    }
    if (size & 1) *(volatile memory_1 *)(address + done) = 0;
    return NULL;
}

OPERATION(ADDRESS)
{
    READ_ADDRESS(address, FIRST);
    return yield_I8(m, form, (uintptr_t)address);
}

OPERATION(CHECK_NULL)
{
    READ_ADDRESS(address, FIRST);
    return NULL;
}

/* Operand: the size of an element. */
#define INDEX_OPERATION(name, type, extended)                        \
    OPERATION(name)                                                  \
    {                                                                \
        uint64_t base = read_I8(m, FIRST);                           \
        uint64_t index = (uint64_t)(extended)read_##type(m, SECOND); \
        return yield_I8(m, form, base + index * take_word(m));       \
    }

INDEX_OPERATION(INDEX_I4, I4, int32_t)
INDEX_OPERATION(INDEX_U4, I4, uint32_t)
INDEX_OPERATION(INDEX_I8, I8, uint64_t)

#define ATOMIC_OPERATION(name, integer, type, atomic)                                                     \
    OPERATION(name)                                                                                       \
    {                                                                                                     \
        integer *address = read_pointer(m, FIRST);                                                        \
        FAIL_IF(obj_is_near_null(address), interp_null_reference);                                        \
        return yield_##type(m, form, BASE_INTERLOCKED(atomic(address, (integer)read_##type(m, SECOND)))); \
    }

#define EXCHANGE_OPERATIONS(size, integer, type)                                             \
    ATOMIC_OPERATION(EXCHANGE_##size, integer, type, BASE_EXCHANGE)                          \
    OPERATION(COMPARE_EXCHANGE_##size)                                                       \
    {                                                                                        \
        integer *address = read_pointer(m, FIRST);                                           \
        integer value = (integer)read_##type(m, SECOND);                                     \
        integer expected = (integer)read_##type(m, THIRD);                                   \
        FAIL_IF(obj_is_near_null(address), interp_null_reference);                           \
        return yield_##type(m, form, __sync_val_compare_and_swap(address, expected, value)); \
    }

EXCHANGE_OPERATIONS(1, uint8_t, I4)
EXCHANGE_OPERATIONS(2, uint16_t, I4)
EXCHANGE_OPERATIONS(4, uint32_t, I4)
EXCHANGE_OPERATIONS(8, uint64_t, I8)
ATOMIC_OPERATION(FETCH_ADD_4, uint32_t, I4, BASE_FETCH_ADD)
ATOMIC_OPERATION(FETCH_ADD_8, uint64_t, I8, BASE_FETCH_ADD)

OPERATION(FENCE)
{
    (void)m;
    BASE_FENCE();
    return NULL;
}

/* After a load that acquires, or before a store that releases. */
OPERATION(ORDER)
{
    (void)m;
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
    return NULL;
}

OPERATION(MARK_STACK)
{
    return yield_I8(m, form, (uintptr_t)m->thread->dynamic_top);
}

OPERATION(RELEASE_STACK)
{
    m->thread->dynamic_top = read_pointer(m, FIRST);
    return NULL;
}

#endif
