/* How generated C reaches memory. docs/memory-model.md gives the rules that these macros keep.
 *
 * - What another thread may write is SHARED: read and written exactly once, whole, and as the IR says.
 * - Only variables whose address is not taken, and the parts of an object that never change, are plain C.
 * - The collector may look at the thread at any call or poll. See anchors.c for HOLD and SETTLE. */
#ifndef GRAFT_AOT_PRELUDE_MEMORY_H
#define GRAFT_AOT_PRELUDE_MEMORY_H

#include "base/simd/floats.h"
#include "module/abi.h"

/* ---- Places ---- */

#define DECLARE_STRUCT(count)                        \
    struct __attribute__((may_alias)) words##count { \
        module_word word[count];                     \
    }

/* A SIMD variable, as the struct that it is passed in. */
#define AS_WORDS(type, variable) (*(type *)&(variable))

/* Memory is reached only through types that may alias and need no alignment. */
#define DECLARE_STORAGE(name, type)                                 \
    typedef type __attribute__((may_alias, aligned(1))) any_##name; \
    struct __attribute__((may_alias)) row_##name {                  \
        char start[0];                                              \
        any_##name item[];                                          \
    }

DECLARE_STORAGE(i1, int8_t);
DECLARE_STORAGE(u1, uint8_t);
DECLARE_STORAGE(i2, int16_t);
DECLARE_STORAGE(u2, uint16_t);
DECLARE_STORAGE(u4, uint32_t);
DECLARE_STORAGE(u8, uint64_t);
DECLARE_STORAGE(r4, float);
DECLARE_STORAGE(r8, double);
typedef base_simd_in_memory any_pair; /* Of words, each of which is moved whole. */

/* These two give an address. With a cast in place of the variable, GCC would add integers, and keep the sum
 * in a register of its own. */
#define FIELD(base, offset)           \
    __extension__({                   \
        char *start = (char *)(base); \
        start + (offset);             \
    })
#define ELEMENT(array, offset, index, size) FIELD((array) + (module_word)(index) * (size), offset)

#define AT(storage, address) (*(any_##storage *)(address))
#define SHARED(storage, address) (*(volatile any_##storage *)(address))
/* GCC merges no arithmetic into a volatile access, but it does make one instruction of this. */
#define SHARED_ITEM(storage, row, index) ((volatile struct row_##storage *)(row))->item[index]
#define EXPOSED(variable) (*(volatile __typeof__(variable) *)&(variable))
#define LENGTH(array) AT(u4, FIELD(array, OBJ_LENGTH_OFFSET))
#define CLASS_OF(object) AT(u8, FIELD(object, 0))

/* ---- Structs ---- */

/* Between two variables. Unlike memcpy, this may copy something onto itself. */
#define COPY(target, source, size)                                   \
    do {                                                             \
        struct __attribute__((may_alias)) block {                    \
            char bytes[size];                                        \
        };                                                           \
        *(struct block *)(target) = *(const struct block *)(source); \
    } while (0)

/* Covers `size` bytes, a constant, with pieces that split no aligned field, as memcpy and memset may. A small
 * struct goes by words and with no loop, so that the variable's own can stay in registers. */
#define IN_PIECES(size, move)                                                                    \
    if ((size) > 32) {                                                                           \
        _Pragma("GCC unroll 8") for (size_t at = 0; at + 16 <= (size); at += 16) move(pair, at); \
        if ((size)&8) move(u8, (size) & ~15);                                                    \
    } else {                                                                                     \
        if ((size) >= 8) move(u8, 0);                                                            \
        if ((size) >= 16) move(u8, 8);                                                           \
        if ((size) >= 24) move(u8, 16);                                                          \
        if ((size) >= 32) move(u8, 24);                                                          \
    }                                                                                            \
    if ((size)&4) move(u4, (size) & ~7);                                                         \
    if ((size)&2) move(u2, (size) & ~3);                                                         \
    if ((size)&1) move(u1, (size) & ~1)

#define LOAD_PIECE(storage, at) AT(storage, variable + (at)) = SHARED(storage, address + (at))
#define STORE_PIECE(storage, at) SHARED(storage, address + (at)) = AT(storage, variable + (at))
#define CLEAR_PIECE(storage, at)                      \
    SHARED(storage, address + (at)) = (any_##storage) \
    {                                                 \
        0                                             \
    }

#define MOVE_STRUCT(move, own, shared, size)                             \
    do {                                                                 \
        char *const variable = (char *)(own), *const address = (shared); \
        IN_PIECES(size, move);                                           \
    } while (0)

#define LOAD_STRUCT(target, source, size) MOVE_STRUCT(LOAD_PIECE, target, source, size)
#define STORE_STRUCT(target, source, size) MOVE_STRUCT(STORE_PIECE, source, target, size)
#define CLEAR(target, size)             \
    do {                                \
        char *const address = (target); \
        IN_PIECES(size, CLEAR_PIECE);   \
    } while (0)

/* ---- Order ---- */

/* Another thread that sees the reference must see the object filled in. */
#define PUBLISH(address, reference) \
    BASE_STORE_RELEASE((module_word __attribute__((may_alias)) *)(address), reference)
#define ACQUIRE() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define RELEASE() BASE_RELEASE_FENCE()

/* The operand is made to be in a register: GCC 12 may otherwise read it from memory again afterwards, when
 * the operation itself has changed it. */
#define INTERLOCKED(operation, type, address, value)             \
    __extension__({                                              \
        type operand = (type)(value);                            \
        __asm__("" : "+r"(operand));                             \
        BASE_INTERLOCKED(operation((type *)(address), operand)); \
    })

#define COMPARE_EXCHANGE(type, address, value, expected)                                         \
    __extension__({                                                                              \
        type found = (type)(expected);                                                           \
        (void)BASE_INTERLOCKED(BASE_COMPARE_EXCHANGE((type *)(address), &found, (type)(value))); \
        found;                                                                                   \
    })

/* ---- Stores of references, with the write barrier. compiler/barrier.h says which a store needs. ---- */

static BASE_NOINLINE BASE_COLD BASE_UNUSED void call_barrier(vm_thread *thread, void *slot, module_word value)
{
    ((const module_runtime *)thread->activation->kind)->barrier(&thread->gc, slot, (void *)value);
}

BASE_INLINE void barrier(vm_thread *thread, void *slot, module_word value)
{
    if (gc_slot_needs_barrier(&thread->gc, slot)) call_barrier(thread, slot, value);
}

BASE_INLINE void store_reference(vm_thread *thread, void *slot, module_word value)
{
    PUBLISH(slot, value);
    barrier(thread, slot, value);
}

static BASE_NOINLINE BASE_UNUSED void store_seldom(vm_thread *thread, void *slot, module_word value)
{
    store_reference(thread, slot, value);
}

#define IS_WATCHED(thread, holder) BASE_UNLIKELY(gc_holder_needs_barrier(&(thread)->gc, (void *)(holder)))

BASE_INLINE void store_in_object(vm_thread *thread, module_word holder, void *slot, module_word value)
{
    PUBLISH(slot, value);
    if (IS_WATCHED(thread, holder)) barrier(thread, slot, value);
}

/* The runtime gets a copy, so that the variable itself can stay in registers. */
#define STORE_REFERENCES(thread, is_watched, target, source, size)                               \
    do {                                                                                         \
        char *const place = (target);                                                            \
        if ((is_watched) && BASE_UNLIKELY(gc_range_needs_barrier(&(thread)->gc, place, size))) { \
            __typeof__(source) copy = (source);                                                  \
            ((const module_runtime *)(thread)->activation->kind)->move(place, &copy, size);      \
        } else {                                                                                 \
            RELEASE();                                                                           \
            STORE_STRUCT(place, &(source), size);                                                \
        }                                                                                        \
    } while (0)

BASE_INLINE module_word exchange_reference(vm_thread *thread, module_word slot, module_word value)
{
    module_word old = INTERLOCKED(BASE_EXCHANGE, module_word, slot, value);
    barrier(thread, (void *)slot, value);
    return old;
}

BASE_INLINE module_word compare_exchange_reference(vm_thread *thread, module_word slot, module_word value,
                                                   module_word expected)
{
    module_word old = COMPARE_EXCHANGE(module_word, slot, value, expected);
    if (old == expected) barrier(thread, (void *)slot, value);
    return old;
}

/* ---- Staying visible to the collector. None of these is a machine instruction. ---- */

/* A register or the stack. Given that choice, Clang would store the value each time. */
#ifdef __clang__
#define VISIBLE "r"
#else
#define VISIBLE "g"
#endif

/* The anchor is still there after the SHARED access that came before. */
#define HOLD(anchor) __asm__ volatile("" : : VISIBLE(anchor))
/* Forces the address to be computed while its anchor is live, and keeps the compiler from rederiving it from
 * its parts. */
#define SETTLE(address, anchor) __asm__("" : "+r"(address) : VISIBLE(anchor))
#define KEEP_ALIVE(value) __asm__ volatile("" : : VISIBLE(value) : "memory")

#endif
