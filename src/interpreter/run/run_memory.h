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

/* Returns false if the source is a pointer near null. */
BASE_INLINE bool read_address(interp_machine *m, interp_place place, uint8_t **address)
{
    if (place == INTERP_PLACE_F || place == INTERP_PLACE_K) {
        *address = place == INTERP_PLACE_F ? (uint8_t *)take_slot(m) : take_pointer(m);
        return true;
    }
    uint64_t base = read_I8(m, place);
    *address = (uint8_t *)(base + (uint64_t)(int32_t)take_word(m));
    return !obj_is_near_null((void *)base);
}

#define READ_ADDRESS(name, place) \
    uint8_t *name;                \
    FAIL_IF(!read_address(m, place, &(name)), interp_null_reference)

/* Declares `array` and `index`, both checked. A string's length lies where an array's does. */
#define READ_ELEMENT()                         \
    obj_array *array = read_pointer(m, FIRST); \
    size_t index = read_I4(m, SECOND);         \
    FAIL_IF(!array, interp_null_reference);    \
    FAIL_IF((uint32_t)index >= array->length, interp_out_of_range)

/* Volatile, or a fused instruction that tests a value and then uses it might read it twice, and another
 * thread change it in between. GCC makes one instruction of a volatile element only if it is a member's. */
#define LOAD_OPERATIONS(name, size, extended, type)                                                       \
    OPERATION(LOAD_##name)                                                                                \
    {                                                                                                     \
        READ_ADDRESS(address, FIRST);                                                                     \
        memory_##size *place = (memory_##size *)address;                                                  \
        extended value = (extended)(FIRST == INTERP_PLACE_F ? *place : *(volatile memory_##size *)place); \
        return yield_##type(m, form, (type_##type)value);                                                 \
    }                                                                                                     \
    OPERATION(ELEMENT_##name)                                                                             \
    {                                                                                                     \
        READ_ELEMENT();                                                                                   \
        const volatile struct {                                                                           \
            char start[0];                                                                                \
            memory_##size data[];                                                                         \
        } *elements = (void *)array->data;                                                                \
        return yield_##type(m, form, (type_##type)(extended)elements->data[index]);                       \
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
