/* The compiler extensions that Graft uses, each behind one macro. Atomics work on plain variables, so a
 * field that is published once needs no special type. Part of the module ABI: see module/abi.h. */
#ifndef GRAFT_BASE_COMPILER_H
#define GRAFT_BASE_COMPILER_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(sizeof(void *) == 8, "Graft is 64-bit only");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Graft is little-endian only");

typedef __int128_t base_int128;
typedef __uint128_t base_uint128;

#define BASE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BASE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define BASE_PREFETCH(address) __builtin_prefetch(address)
#define BASE_INLINE static inline __attribute__((always_inline, unused))
#define BASE_NOINLINE __attribute__((noinline))
#define BASE_COLD __attribute__((cold))
#define BASE_READS_STACKS __attribute__((no_sanitize("address", "thread"))) /* Those of other frames too. */
#define BASE_CLEANUP(function) __attribute__((cleanup(function))) /* Gets the variable as its block ends. */
#define BASE_UNUSED __attribute__((unused))
#define BASE_FALLTHROUGH __attribute__((fallthrough))
#ifdef __clang__
#define BASE_PRINTF(pattern, first) __attribute__((format(printf, pattern, first)))
#else /* On Windows, GCC's plain `printf` means that of the 1990s. */
#define BASE_PRINTF(pattern, first) __attribute__((format(gnu_printf, pattern, first)))
#endif
/* Makes a typedef a vector of `size` bytes, whose operators work on each lane. */
#define BASE_SIMD(size) __attribute__((vector_size(size)))
#define BASE_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BASE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BASE_MAX(a, b) ((a) > (b) ? (a) : (b))

/* For what assembly code or another file defines, and what a shared library exports. */
#ifdef _WIN64
#define BASE_HIDDEN
#define BASE_EXPORTED __declspec(dllexport)
#else
#define BASE_HIDDEN __attribute__((visibility("hidden")))
#define BASE_EXPORTED __attribute__((visibility("default")))
#endif

#if defined(__SANITIZE_ADDRESS__)
#define BASE_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define BASE_ADDRESS_SANITIZER
#endif
#endif

/* With any other C library, a shared library that uses this model cannot be opened at run time. */
#ifdef __GLIBC__
#define BASE_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define BASE_THREAD_LOCAL _Thread_local
#endif

/* A thread-local on a hot path: global, and reached only through BASE_THIS_THREADS. For Windows, GCC would
 * call a library at each use, where the system's own way is four instructions. */
#if defined(_WIN64) && defined(__x86_64__)
#define BASE_HOT_THREAD_LOCAL __attribute__((section(".tls$GRAFT")))
#define BASE_THIS_THREADS(variable)                                                                \
    (*__extension__({                                                                              \
        __typeof__(variable) *place;                                                               \
        void *blocks;                                                                              \
        __asm__ volatile("movl _tls_index(%%rip), %k0\n movq %%gs:0x58, %1\n movq (%1,%0,8), %0\n" \
                         "leaq " #variable "@SECREL32(%0), %0"                                     \
                         : "=&r"(place), "=&r"(blocks));                                           \
        place;                                                                                     \
    }))
#else
#define BASE_HOT_THREAD_LOCAL BASE_THREAD_LOCAL
#define BASE_THIS_THREADS(variable) (variable)
#endif

/* The convention of the interpreter's handlers and of native bodies. It is System V's on every x86-64:
 * Windows' own has too few argument registers, and GCC makes no tail call under it. */
#if defined(_WIN64) && defined(__x86_64__)
#define BASE_FAST_CALL __attribute__((sysv_abi))
#else
#define BASE_FAST_CALL
#endif

/* Where a compiler keeps a thread-local's address across calls, which is wrong once a fiber has changed
 * threads. On x86-64 each load finds it afresh, but only in the models above for glibc and Windows. */
#if !defined(__x86_64__) || !(defined(__GLIBC__) || defined(_WIN64)) || defined(__SANITIZE_THREAD__) || \
    defined(BASE_ADDRESS_SANITIZER)
#define BASE_KEEPS_THREAD_ADDRESS
#endif

/* For Graft's own bugs, never for input. The condition is not evaluated under NDEBUG. */
#ifdef NDEBUG
#define BASE_ASSERT(condition) ((void)sizeof(!(condition)))
#define BASE_UNREACHABLE() __builtin_unreachable()
#else
#define BASE_ASSERT(condition) assert(condition)
#define BASE_UNREACHABLE() (assert(!"unreachable"), __builtin_unreachable())
#endif

#define BASE_LOAD_ACQUIRE(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define BASE_LOAD_RELAXED(pointer) __atomic_load_n(pointer, __ATOMIC_RELAXED)
#define BASE_LOAD_ORDERED(pointer) __atomic_load_n(pointer, __ATOMIC_SEQ_CST)
#define BASE_STORE_RELEASE(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)
#define BASE_STORE_RELAXED(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELAXED)

/* The read-modify-write operations are sequentially consistent. A failed comparison returns false and
 * leaves the current value in *expected; the others return the old value. */
#define BASE_COMPARE_EXCHANGE(pointer, expected, desired) \
    __atomic_compare_exchange_n(pointer, expected, desired, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define BASE_EXCHANGE(pointer, value) __atomic_exchange_n(pointer, value, __ATOMIC_SEQ_CST)
#define BASE_FETCH_ADD(pointer, amount) __atomic_fetch_add(pointer, amount, __ATOMIC_SEQ_CST)
#define BASE_FETCH_OR(pointer, bits) __atomic_fetch_or(pointer, bits, __ATOMIC_SEQ_CST)
#define BASE_FETCH_AND(pointer, bits) __atomic_fetch_and(pointer, bits, __ATOMIC_SEQ_CST)
#define BASE_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define BASE_RELEASE_FENCE() __atomic_thread_fence(__ATOMIC_RELEASE)

/* Makes a read-modify-write operation a full fence, as .NET's Interlocked promises. On ARM64 a plain access
 * that follows may otherwise pass its store. */
#ifdef __x86_64__
#define BASE_INTERLOCKED(operation) (operation)
#else
#define BASE_INTERLOCKED(operation)        \
    __extension__({                        \
        __auto_type outcome = (operation); \
        BASE_FENCE();                      \
        outcome;                           \
    })
#endif

/* A float product or quotient, or a vector of them, that is not fused with a sum. GCC can be told not to fuse
 * by a pragma, but Clang's -ffp-contract=fast heeds none. */
#if defined(__clang__) && (defined(__aarch64__) || defined(__FMA__) || defined(__FMA4__))
#ifdef __aarch64__
#define BASE_FLOAT_REGISTER "+w"
#else
#define BASE_FLOAT_REGISTER "+x"
#endif
#define BASE_ROUNDED(product)                       \
    __extension__({                                 \
        __auto_type rounded = (product);            \
        __asm__("" : BASE_FLOAT_REGISTER(rounded)); \
        rounded;                                    \
    })
#else
#define BASE_ROUNDED(product) (product)
#endif

/* Each stores the wrapped result and says whether it overflowed. */
#define BASE_ADD_OVERFLOWS(a, b, result) __builtin_add_overflow(a, b, result)
#define BASE_SUBTRACT_OVERFLOWS(a, b, result) __builtin_sub_overflow(a, b, result)
#define BASE_MULTIPLY_OVERFLOWS(a, b, result) __builtin_mul_overflow(a, b, result)

/* For the body of a spinning loop. */
BASE_INLINE void base_spin_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Whether a 32-bit member that another thread may set is not zero, read afresh. GCC would not merge a
 * volatile load with its test. */
#if defined(__x86_64__) && !defined(__clang__)
#define BASE_IS_SET(pointer, member)                                                     \
    __extension__({                                                                      \
        bool is_set;                                                                     \
        __asm__ volatile("cmp{l $0, %c2(%1)| dword ptr [%1 + %c2], 0}"                   \
                         : "=@ccnz"(is_set)                                              \
                         : "r"(pointer), "i"(offsetof(__typeof__(*(pointer)), member))); \
        is_set;                                                                          \
    })
#else
#define BASE_IS_SET(pointer, member) (*(const volatile uint32_t *)&(pointer)->member != 0)
#endif

/* Rounds up to a multiple of alignment, which is a power of two. */
BASE_INLINE size_t base_align(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* These two need a word that is not zero. */
BASE_INLINE unsigned base_trailing_zeros(uint64_t word)
{
    return (unsigned)__builtin_ctzll(word);
}

BASE_INLINE unsigned base_leading_zeros(uint64_t word)
{
    return (unsigned)__builtin_clzll(word);
}

/* Where the processor may lack the instruction, the builtin would be a call into the compiler's library. */
BASE_INLINE unsigned base_count_ones(uint64_t word)
{
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return (unsigned)(((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

/* Little-endian reads at any alignment. */
BASE_INLINE uint16_t base_read16(const void *bytes)
{
    uint16_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

BASE_INLINE uint32_t base_read32(const void *bytes)
{
    uint32_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

BASE_INLINE uint64_t base_read64(const void *bytes)
{
    uint64_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

#endif
