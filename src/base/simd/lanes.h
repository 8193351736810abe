/* SIMD operations on lanes of a given type, with the results that .NET gives: base_simd_add_i2 adds eight
 * 16-bit integers. compiler/simd_lanes.def lists them. Part of the module ABI: see module/abi.h.
 *
 * Every vector is passed as a base_simd. An operation that ignores signs has only its signed name. Integers
 * wrap, and a comparison gives lanes of all ones or all zeros.
 *
 * Only SSE2 is taken for granted on x86-64, unless the C compiler is told of more. Where a later instruction
 * is far better, the processor is asked each time. Single instructions are spelled in assembly, since the
 * compilers' headers for them take longer to read than a module's file takes to compile. With
 * BASE_SIMD_PORTABLE none is used, as on any other machine. */
#ifndef GRAFT_BASE_SIMD_LANES_H
#define GRAFT_BASE_SIMD_LANES_H

#include "base/arithmetic.h"
#include "base/simd/floats.h"

typedef int8_t base_simd_i1 BASE_SIMD(16);
typedef uint8_t base_simd_u1 BASE_SIMD(16);
typedef int16_t base_simd_i2 BASE_SIMD(16);
typedef uint16_t base_simd_u2 BASE_SIMD(16);
typedef int32_t base_simd_i4 BASE_SIMD(16);
typedef uint32_t base_simd_u4 BASE_SIMD(16);
typedef int64_t base_simd_i8 BASE_SIMD(16);
typedef uint64_t base_simd_u8 BASE_SIMD(16);
typedef float base_simd_r4 BASE_SIMD(16);
typedef double base_simd_r8 BASE_SIMD(16);

/* ---- Defining an operation ---- */

/* BASE_INSTRUCTION replaces `a` with what an instruction makes of `a` and `b`. For x86-64 it is given a
 * mnemonic, and for ARM64 a whole template. Either may be "", for a machine that has no such instruction. */
#if defined(__x86_64__) && !defined(BASE_SIMD_PORTABLE)
#define BASE_SIMD_X64 1
#define BASE_HAS_INSTRUCTION(x64, arm64) (sizeof x64 > 1)
#ifdef __AVX__ /* Some processors stall where the two encodings meet. */
#define BASE_X64(mnemonic) "v" mnemonic
#define BASE_X64_OF_TWO(mnemonic) "v" mnemonic " {%1, %0, %0|%0, %0, %1}"
#else
#define BASE_X64(mnemonic) mnemonic
#define BASE_X64_OF_TWO(mnemonic) mnemonic " {%1, %0|%0, %1}"
#endif
#define BASE_INSTRUCTION(x64, arm64, a, b) __asm__(BASE_X64_OF_TWO(x64) : "+x"(a) : "x"(b))
#define BASE_INSTRUCTION_OF_ONE(x64, arm64, a) __asm__(BASE_X64(x64) " %0, %0" : "+x"(a))
#elif defined(__aarch64__) && !defined(BASE_SIMD_PORTABLE)
#define BASE_SIMD_X64 0
#define BASE_HAS_INSTRUCTION(x64, arm64) (sizeof arm64 > 1)
#define BASE_INSTRUCTION(x64, arm64, a, b) __asm__(arm64 : "=w"(a) : "w"(a), "w"(b))
#define BASE_INSTRUCTION_OF_ONE(x64, arm64, a) __asm__(arm64 : "=w"(a) : "w"(a))
#else
#define BASE_SIMD_X64 0
#define BASE_HAS_INSTRUCTION(x64, arm64) false
#define BASE_INSTRUCTION(x64, arm64, a, b) (void)0
#define BASE_INSTRUCTION_OF_ONE(x64, arm64, a) (void)0
#endif

#define BASE_ARM64_OF_ONE(mnemonic, lanes) mnemonic " %0." #lanes ", %1." #lanes
#define BASE_ARM64(mnemonic, lanes) BASE_ARM64_OF_ONE(mnemonic, lanes) ", %2." #lanes

/* A function that runs the machine's instruction if there is one, and otherwise gives the last argument.
 * That has the operands both as `x` and `y`, and as `a` and `b`, which are vectors of `type`. */
#define BASE_SIMD_OF_TWO(name, type, x64, arm64, ...)                                  \
    BASE_INLINE base_simd base_simd_##name(base_simd x, base_simd y)                   \
    {                                                                                  \
        BASE_UNUSED base_simd_##type a = (base_simd_##type)x, b = (base_simd_##type)y; \
        if (!BASE_HAS_INSTRUCTION(x64, arm64))                                         \
            return (base_simd)(__VA_ARGS__);                                           \
        else                                                                           \
            BASE_INSTRUCTION(x64, arm64, a, b);                                        \
        return (base_simd)a;                                                           \
    }
#define BASE_SIMD_OF_ONE(name, type, x64, arm64, ...)   \
    BASE_INLINE base_simd base_simd_##name(base_simd x) \
    {                                                   \
        base_simd_##type a = (base_simd_##type)x;       \
        if (!BASE_HAS_INSTRUCTION(x64, arm64))          \
            return (base_simd)(__VA_ARGS__);            \
        else                                            \
            BASE_INSTRUCTION_OF_ONE(x64, arm64, a);     \
        return (base_simd)a;                            \
    }

/* A vector whose lane `i` is the expression. */
#define BASE_SIMD_EACH(type, expression)                          \
    __extension__({                                               \
        base_simd_##type each = {0};                              \
        for (size_t i = 0; i < sizeof each / sizeof each[0]; i++) \
            each[i] = (__typeof__(each[0]))(expression);          \
        each;                                                     \
    })

/* ---- Making vectors ---- */

#define BASE_SIMD_WITH(type, vector, lane, value)              \
    __extension__({                                            \
        base_simd_##type changed = (base_simd_##type)(vector); \
        changed[lane] = (__typeof__(changed[0]))(value);       \
        (base_simd) changed;                                   \
    })

BASE_INLINE base_simd base_simd_join_i8(uint64_t low, uint64_t high)
{
    return (base_simd)(base_simd_u8){low, high};
}

BASE_INLINE base_simd base_simd_broadcast_i8(uint64_t value)
{
    return base_simd_join_i8(value, value);
}

BASE_INLINE base_simd base_simd_broadcast_i4(uint32_t value)
{
    return (base_simd)(base_simd_u4){value, value, value, value};
}

BASE_INLINE base_simd base_simd_broadcast_i2(uint32_t value)
{
    return (base_simd)((base_simd_u2){0} + (uint16_t)value);
}

BASE_INLINE base_simd base_simd_broadcast_i1(uint32_t value)
{
    return (base_simd)((base_simd_u1){0} + (uint8_t)value);
}

BASE_INLINE base_simd base_simd_broadcast_r8(double value)
{
    return (base_simd)(base_simd_r8){value, value};
}

/* ---- Operators ---- */

#define BASE_SIMD_WRAPPING(size)                               \
    BASE_SIMD_OPERATOR(add_i##size, base_simd_u##size, +)      \
    BASE_SIMD_OPERATOR(subtract_i##size, base_simd_u##size, -) \
    BASE_SIMD_OPERATOR(multiply_i##size, base_simd_u##size, *)
#define BASE_SIMD_ORDER(type)                            \
    BASE_SIMD_OPERATOR(less_##type, base_simd_##type, <) \
    BASE_SIMD_OPERATOR(less_equal_##type, base_simd_##type, <=)
#define BASE_SIMD_COMPARISONS(size)                          \
    BASE_SIMD_OPERATOR(equal_i##size, base_simd_u##size, ==) \
    BASE_SIMD_ORDER(i##size)                                 \
    BASE_SIMD_ORDER(u##size)

BASE_SIMD_WRAPPING(1)
BASE_SIMD_WRAPPING(2)
BASE_SIMD_WRAPPING(4)
BASE_SIMD_WRAPPING(8)
BASE_SIMD_COMPARISONS(1)
BASE_SIMD_COMPARISONS(2)
BASE_SIMD_COMPARISONS(4)

/* Four of the eight 32-bit lanes of two vectors. Given a list of lanes, GCC may load each by itself. */
BASE_INLINE base_simd base_simd_choose(base_simd x, base_simd y, base_simd_u4 from)
{
    base_simd_u4 a = (base_simd_u4)x, b = (base_simd_u4)y;
#ifdef __clang__
    return (base_simd)(base_simd_u4){(from[0] < 4 ? a : b)[from[0] % 4], (from[1] < 4 ? a : b)[from[1] % 4],
                                     (from[2] < 4 ? a : b)[from[2] % 4], (from[3] < 4 ? a : b)[from[3] % 4]};
#else
    return (base_simd)__builtin_shuffle(a, b, from);
#endif
}

/* Lane n of the result is the lane that bits 2n and 2n + 1 of `order` name. */
BASE_INLINE base_simd base_simd_permute_i4(base_simd x, uint32_t order)
{
    return base_simd_choose(x, x, (base_simd_u4){order, order >> 2, order >> 4, order >> 6} & 3);
}

/* All ones in each 64-bit lane whose top bit is set. */
BASE_SIMD_OF_ONE(spread_sign, i4, "", "cmlt %0.2d, %1.2d, #0",
                 base_simd_permute_i4((base_simd)(a >> 31), 0xF5))

#if BASE_SIMD_X64 && !defined(__SSE4_2__)
/* Without these GCC would compare a lane at a time. */
BASE_INLINE base_simd base_simd_equal_i8(base_simd x, base_simd y)
{
    base_simd halves = base_simd_equal_i4(x, y);
    return base_simd_and(halves, base_simd_permute_i4(halves, 0xB1));
}

BASE_SIMD_OF_TWO(less_i8, u8, "", "", base_simd_spread_sign((base_simd)((a & ~b) | (~(a ^ b) & (a - b)))))
BASE_SIMD_OF_TWO(less_u8, u8, "", "", base_simd_spread_sign((base_simd)((~a & b) | (~(a ^ b) & (a - b)))))
BASE_SIMD_OF_TWO(less_equal_i8, u8, "", "", base_simd_not(base_simd_less_i8(y, x)))
BASE_SIMD_OF_TWO(less_equal_u8, u8, "", "", base_simd_not(base_simd_less_u8(y, x)))
#else
BASE_SIMD_COMPARISONS(8)
#endif

/* ---- Saturation, the least and the greatest ---- */

#define BASE_SIMD_CLAMPED(type, operator, least, most) \
    BASE_SIMD_EACH(type, BASE_MIN(BASE_MAX(a[i] operator b[i], least), most))
#define BASE_SIMD_SATURATING(type, x64, arm64, lanes, least, most)                                \
    BASE_SIMD_OF_TWO(add_saturated_##type, type, "padd" x64, BASE_ARM64(arm64 "add", lanes),      \
                     BASE_SIMD_CLAMPED(type, +, least, most))                                     \
    BASE_SIMD_OF_TWO(subtract_saturated_##type, type, "psub" x64, BASE_ARM64(arm64 "sub", lanes), \
                     BASE_SIMD_CLAMPED(type, -, least, most))

BASE_SIMD_SATURATING(i1, "sb", "sq", 16b, INT8_MIN, INT8_MAX)
BASE_SIMD_SATURATING(u1, "usb", "uq", 16b, 0, UINT8_MAX)
BASE_SIMD_SATURATING(i2, "sw", "sq", 8h, INT16_MIN, INT16_MAX)
BASE_SIMD_SATURATING(u2, "usw", "uq", 8h, 0, UINT16_MAX)

#ifdef __SSE4_1__
#define BASE_SSE4(mnemonic) mnemonic
#else
#define BASE_SSE4(mnemonic) ""
#endif

#define BASE_SIMD_EXTREMES(type, x64_minimum, x64_maximum, arm64, lanes)                \
    BASE_SIMD_OF_TWO(minimum_##type, type, x64_minimum, BASE_ARM64(arm64 "min", lanes), \
                     base_simd_select((base_simd)(a < b), x, y))                        \
    BASE_SIMD_OF_TWO(maximum_##type, type, x64_maximum, BASE_ARM64(arm64 "max", lanes), \
                     base_simd_select((base_simd)(a > b), x, y))

BASE_SIMD_EXTREMES(i1, BASE_SSE4("pminsb"), BASE_SSE4("pmaxsb"), "s", 16b)
BASE_SIMD_EXTREMES(u1, "pminub", "pmaxub", "u", 16b)
BASE_SIMD_EXTREMES(i2, "pminsw", "pmaxsw", "s", 8h)
BASE_SIMD_EXTREMES(i4, BASE_SSE4("pminsd"), BASE_SSE4("pmaxsd"), "s", 4s)
BASE_SIMD_EXTREMES(u4, BASE_SSE4("pminud"), BASE_SSE4("pmaxud"), "u", 4s)
BASE_SIMD_OF_TWO(minimum_u2, u2, BASE_SSE4("pminuw"), BASE_ARM64("umin", 8h),
                 a - (base_simd_u2)base_simd_subtract_saturated_u2(x, y))
BASE_SIMD_OF_TWO(maximum_u2, u2, BASE_SSE4("pmaxuw"), BASE_ARM64("umax", 8h),
                 b + (base_simd_u2)base_simd_subtract_saturated_u2(x, y))

/* The least number stays as it is. */
#define BASE_SIMD_ABSOLUTE(size, lanes, negative)                       \
    BASE_SIMD_OF_ONE(                                                   \
        absolute_i##size, i##size, "", BASE_ARM64_OF_ONE("abs", lanes), \
        base_simd_subtract_i##size(base_simd_xor(x, (base_simd)(negative)), (base_simd)(negative)))

BASE_SIMD_ABSOLUTE(1, 16b, a < 0)
BASE_SIMD_ABSOLUTE(2, 8h, a < 0)
BASE_SIMD_ABSOLUTE(4, 4s, a < 0)
BASE_SIMD_ABSOLUTE(8, 2d, base_simd_spread_sign(x))

/* ---- Shifts. The count is masked to the lane's width. ---- */

#define BASE_SIMD_SHIFT(name, type, operator, width)                            \
    BASE_INLINE base_simd base_simd_shift_##name(base_simd x, uint32_t count)   \
    {                                                                           \
        return (base_simd)((base_simd_##type)x operator(int)(count % (width))); \
    }

BASE_SIMD_SHIFT(left_i2, u2, <<, 16)
BASE_SIMD_SHIFT(left_i4, u4, <<, 32)
BASE_SIMD_SHIFT(left_i8, u8, <<, 64)
BASE_SIMD_SHIFT(right_i2, i2, >>, 16)
BASE_SIMD_SHIFT(right_u2, u2, >>, 16)
BASE_SIMD_SHIFT(right_i4, i4, >>, 32)
BASE_SIMD_SHIFT(right_u4, u4, >>, 32)
BASE_SIMD_SHIFT(right_u8, u8, >>, 64)

#if BASE_SIMD_X64
/* It shifts no bytes, and no 64-bit lanes with their signs. */
BASE_INLINE base_simd base_simd_shift_left_i1(base_simd x, uint32_t count)
{
    return base_simd_and(base_simd_shift_left_i2(x, count % 8), base_simd_broadcast_i1(0xFFU << count % 8));
}

BASE_INLINE base_simd base_simd_shift_right_u1(base_simd x, uint32_t count)
{
    return base_simd_and(base_simd_shift_right_u2(x, count % 8), base_simd_broadcast_i1(0xFFU >> count % 8));
}

BASE_INLINE base_simd base_simd_shift_right_i1(base_simd x, uint32_t count)
{
    base_simd negative = (base_simd)((base_simd_i1)x < 0);
    return base_simd_xor(base_simd_shift_right_u1(base_simd_xor(x, negative), count), negative);
}

BASE_INLINE base_simd base_simd_shift_right_i8(base_simd x, uint32_t count)
{
    base_simd negative = base_simd_spread_sign(x);
    return base_simd_xor(base_simd_shift_right_u8(base_simd_xor(x, negative), count), negative);
}
#else
BASE_SIMD_SHIFT(left_i1, u1, <<, 8)
BASE_SIMD_SHIFT(right_u1, u1, >>, 8)
BASE_SIMD_SHIFT(right_i1, i1, >>, 8)
BASE_SIMD_SHIFT(right_i8, i8, >>, 64)
#endif

/* ---- Doubles, and rounding ---- */

BASE_SIMD_OPERATOR(add_r8, base_simd_r8, +)
BASE_SIMD_OPERATOR(subtract_r8, base_simd_r8, -)
BASE_SIMD_OPERATOR(equal_r8, base_simd_r8, ==)
BASE_SIMD_ORDER(r8)
BASE_SIMD_OF_TWO(multiply_r8, r8, "", "", BASE_ROUNDED(a *b))
BASE_SIMD_OF_TWO(divide_r8, r8, "", "", BASE_ROUNDED(a / b))
BASE_SIMD_OF_ONE(square_root_r8, r8, "sqrtpd", BASE_ARM64_OF_ONE("fsqrt", 2d),
                 BASE_SIMD_EACH(r8, __builtin_sqrt(a[i])))

/* NOLINTBEGIN(misc-redundant-expression): as for floats, a NaN wins, and -0 is less than 0. */
BASE_SIMD_OF_TWO(minimum_r8, r8, "", BASE_ARM64("fmin", 2d),
                 base_simd_or(base_simd_select(base_simd_or((base_simd)(a < b), (base_simd)(a != a)), x, y),
                              base_simd_and((base_simd)(a == b), x)))
BASE_SIMD_OF_TWO(maximum_r8, r8, "", BASE_ARM64("fmax", 2d),
                 base_simd_and_not(base_simd_select(base_simd_or((base_simd)(a > b), (base_simd)(a != a)), x,
                                                    y),
                                   base_simd_and_not((base_simd)(a == b), x)))
/* NOLINTEND(misc-redundant-expression) */

/* Each returns what an instruction gives, unless the processor lacks it. `volatile` keeps it after the test.
 */
#if BASE_SIMD_X64
#define BASE_TRY_FUSED(x64, lanes)                                                                    \
    if (BASE_LIKELY(__builtin_cpu_supports("fma"))) {                                                 \
        __asm__ volatile("vfmadd231" x64 " {%2, %1, %0|%0, %1, %2}" : "+x"(addend) : "x"(x), "x"(y)); \
        return addend;                                                                                \
    }
#define BASE_TRY_ROUNDING(x64, mode, arm64)                                                          \
    if (BASE_LIKELY(__builtin_cpu_supports("sse4.1"))) {                                             \
        __asm__ volatile(BASE_X64("round" x64) " {$" #mode ", %0, %0|%0, %0, " #mode "}" : "+x"(x)); \
        return x;                                                                                    \
    }
#elif defined(__aarch64__) && !defined(BASE_SIMD_PORTABLE)
#define BASE_TRY_FUSED(x64, lanes)                                                         \
    __asm__("fmla %0." lanes ", %1." lanes ", %2." lanes : "+w"(addend) : "w"(x), "w"(y)); \
    return addend;
#define BASE_TRY_ROUNDING(x64, mode, arm64) \
    BASE_INSTRUCTION_OF_ONE("", arm64, x);  \
    return x;
#else
#define BASE_TRY_FUSED(x64, lanes)
#define BASE_TRY_ROUNDING(x64, mode, arm64)
#endif

/* As base_simd_multiply_add, it rounds twice on a processor that cannot fuse. */
BASE_INLINE base_simd base_simd_multiply_add_r8(base_simd x, base_simd y, base_simd addend)
{
    BASE_TRY_FUSED("pd", "2d")
    return base_simd_add_r8(base_simd_multiply_r8(x, y), addend);
}

/* These always round once. The slow way is a call, since it is long and seldom needed. */
#define BASE_SIMD_FUSED(type, x64, lanes, function)                                                       \
    BASE_UNUSED BASE_NOINLINE BASE_COLD static base_simd base_simd_fuse_slowly_##type(                    \
        base_simd_##type a, base_simd_##type b, base_simd_##type addend)                                  \
    {                                                                                                     \
        return (base_simd)BASE_SIMD_EACH(type, function(a[i], b[i], addend[i]));                          \
    }                                                                                                     \
    BASE_INLINE base_simd base_simd_fused_multiply_add_##type(base_simd x, base_simd y, base_simd addend) \
    {                                                                                                     \
        BASE_TRY_FUSED(x64, lanes)                                                                        \
        return base_simd_fuse_slowly_##type((base_simd_##type)x, (base_simd_##type)y,                     \
                                            (base_simd_##type)addend);                                    \
    }

BASE_SIMD_FUSED(r4, "ps", "4s", __builtin_fmaf)
BASE_SIMD_FUSED(r8, "pd", "2d", __builtin_fma)

/* To the nearest integer, ties to even, and then a step to where `x` lies if it is `below` or `above` that.
 * A sum with `whole`, from which on all numbers are integers, has no room for a fraction. */
#define BASE_SIMD_ROUND_SLOWLY(type, whole)                                                               \
    BASE_INLINE base_simd base_simd_round_slowly_##type(base_simd x, bool below, bool above, bool inward) \
    {                                                                                                     \
        base_simd_##type zero = {0};                                                                      \
        base_simd sign = base_simd_and(x, (base_simd)-zero), one = (base_simd)(zero + 1);                 \
        base_simd_##type size = (base_simd_##type)base_simd_xor(x, sign),                                 \
                         nearest = size + (whole) - (whole);                                              \
        if (inward) nearest -= (base_simd_##type)base_simd_and((base_simd)(nearest > size), one);         \
        base_simd_##type a = (base_simd_##type)x,                                                         \
                         r = (base_simd_##type)base_simd_or((base_simd)nearest, sign);                    \
        if (below) r -= (base_simd_##type)base_simd_and((base_simd)(a < r), one);                         \
        if (above) r += (base_simd_##type)base_simd_and((base_simd)(a > r), one);                         \
        return base_simd_select((base_simd)(size < (whole)), base_simd_or((base_simd)r, sign), x);        \
    }
#define BASE_SIMD_ROUNDING(name, mode, arm64, ...)                  \
    BASE_INLINE base_simd base_simd_##name##_r4(base_simd x)        \
    {                                                               \
        BASE_TRY_ROUNDING("ps", mode, BASE_ARM64_OF_ONE(arm64, 4s)) \
        return base_simd_round_slowly_r4(x, __VA_ARGS__);           \
    }                                                               \
    BASE_INLINE base_simd base_simd_##name##_r8(base_simd x)        \
    {                                                               \
        BASE_TRY_ROUNDING("pd", mode, BASE_ARM64_OF_ONE(arm64, 2d)) \
        return base_simd_round_slowly_r8(x, __VA_ARGS__);           \
    }

BASE_SIMD_ROUND_SLOWLY(r4, 0x1p23F)
BASE_SIMD_ROUND_SLOWLY(r8, 0x1p52)
BASE_SIMD_ROUNDING(round, 8, "frintn", false, false, false)
BASE_SIMD_ROUNDING(floor, 9, "frintm", true, false, false)
BASE_SIMD_ROUNDING(ceiling, 10, "frintp", false, true, false)
BASE_SIMD_ROUNDING(truncate, 11, "frintz", false, false, true)

/* ---- Between integers and reals of one size. Each is named for the integers. ---- */

BASE_SIMD_OF_ONE(to_real_i4, i4, "", "", __builtin_convertvector(a, base_simd_r4))
BASE_SIMD_OF_ONE(to_real_i8, i8, "", "", __builtin_convertvector(a, base_simd_r8))
/* Both parts are exact, so only their sum is rounded. */
BASE_SIMD_OF_ONE(to_real_u4, u4, "", BASE_ARM64_OF_ONE("ucvtf", 4s),
                 base_simd_to_real_i4((base_simd)(a >> 16)) * 0x1p16F +
                     base_simd_to_real_i4((base_simd)(a & 0xFFFF)))
/* The same, with each half set in the fraction of a power of two. */
BASE_SIMD_OF_ONE(to_real_u8, u8, "", BASE_ARM64_OF_ONE("ucvtf", 2d),
                 (base_simd_r8)(a >> 32 | 0x4530000000000000) - (0x1p84 + 0x1p52) +
                     (base_simd_r8)((a & 0xFFFFFFFF) | 0x4330000000000000))

/* What does not fit becomes the least integer. */
BASE_SIMD_OF_ONE(chop, r4, "cvttps2dq", "",
                 BASE_SIMD_EACH(i4, __builtin_fabsf(a[i]) < 0x1p31F ? (int32_t)a[i] : INT32_MIN))

/* These saturate, and NaN gives 0. */
BASE_SIMD_OF_ONE(to_integer_i4, r4, "", BASE_ARM64_OF_ONE("fcvtzs", 4s),
                 base_simd_and(base_simd_xor(base_simd_chop(x), (base_simd)(a >= 0x1p31F)),
                               base_simd_equal(x, x)))
BASE_SIMD_OF_ONE(to_integer_u4, r4, "", BASE_ARM64_OF_ONE("fcvtzu", 4s),
                 base_simd_or(base_simd_and(base_simd_chop(x), (base_simd)(a > 0)),
                              base_simd_and(base_simd_to_integer_i4(a - 0x1p31F), (base_simd)(a >= 0x1p31F))))
BASE_SIMD_OF_ONE(to_integer_i8, r8, "", BASE_ARM64_OF_ONE("fcvtzs", 2d),
                 (base_simd_i8){base_saturate_int64(a[0]), base_saturate_int64(a[1])})
BASE_SIMD_OF_ONE(to_integer_u8, r8, "", BASE_ARM64_OF_ONE("fcvtzu", 2d),
                 (base_simd_u8){base_saturate_uint64(a[0]), base_saturate_uint64(a[1])})

/* ---- Widening and narrowing. Each is named for its operands. ---- */

/* A wide lane is a narrow one with its extension beside it. */
#define BASE_SIMD_WIDEN(half, first, size, x64, arm64)                                                       \
    BASE_SIMD_OF_TWO(zip_##half##size, u##size, x64, arm64,                                                  \
                     BASE_SIMD_EACH(u##size, (i % 2 ? b : a)[(first) / (size) + i / 2]))                     \
    BASE_SIMD_OF_ONE(widen_##half##_u##size, u##size, "", "", base_simd_zip_##half##size(x, (base_simd){0})) \
    BASE_SIMD_OF_ONE(widen_##half##_i##size, i##size, "", "",                                                \
                     base_simd_zip_##half##size(x, (base_simd)(a < 0)))
#define BASE_SIMD_WIDENING(size, x64, lanes)                                  \
    BASE_SIMD_WIDEN(lower, 0, size, "punpckl" x64, BASE_ARM64("zip1", lanes)) \
    BASE_SIMD_WIDEN(upper, 8, size, "punpckh" x64, BASE_ARM64("zip2", lanes))

BASE_SIMD_WIDENING(1, "bw", 16b)
BASE_SIMD_WIDENING(2, "wd", 8h)
BASE_SIMD_WIDENING(4, "dq", 4s)
BASE_SIMD_OF_ONE(widen_lower_r4, r4, "cvtps2pd", "fcvtl %0.2d, %1.2s", (base_simd_r8){a[0], a[1]})
BASE_SIMD_OF_ONE(widen_upper_r4, r4, "", "fcvtl2 %0.2d, %1.4s",
                 base_simd_widen_lower_r4(base_simd_permute_i4(x, 0xEE)))

/* The lower halves of lanes whose values fit them: unsigned bytes in the first, and signed in the second. */
BASE_SIMD_OF_TWO(pack_bytes, u1, "packuswb", "", BASE_SIMD_EACH(u1, (i < 8 ? a : b)[i % 8 * 2]))
BASE_SIMD_OF_TWO(pack_shorts, u2, "packssdw", "", BASE_SIMD_EACH(u2, (i < 4 ? a : b)[i % 4 * 2]))
BASE_SIMD_OF_ONE(pack_floats, r8, "cvtpd2ps", "fcvtn %0.2s, %1.2d", (base_simd){(float)a[0], (float)a[1]})

BASE_SIMD_OF_TWO(narrow_i2, u2, "", BASE_ARM64("uzp1", 16b),
                 base_simd_pack_bytes((base_simd)(a & 0xFF), (base_simd)(b & 0xFF)))
BASE_SIMD_OF_TWO(narrow_i4, u4, "", BASE_ARM64("uzp1", 8h),
                 base_simd_pack_shorts((base_simd)((base_simd_i4)(a << 16) >> 16),
                                       (base_simd)((base_simd_i4)(b << 16) >> 16)))
BASE_SIMD_OF_TWO(narrow_i8, u4, "", BASE_ARM64("uzp1", 4s),
                 base_simd_choose(x, y, (base_simd_u4){0, 2, 4, 6}))
BASE_SIMD_OF_TWO(narrow_r8, r8, "", "",
                 base_simd_choose(base_simd_pack_floats(x), base_simd_pack_floats(y),
                                  (base_simd_u4){0, 1, 4, 5}))

#define BASE_SIMD_CLAMP(type, vector, least, most)                                       \
    base_simd_minimum_##type(                                                            \
        base_simd_maximum_##type(vector, base_simd_broadcast_##type((uint32_t)(least))), \
        base_simd_broadcast_##type(most))

BASE_SIMD_OF_TWO(narrow_saturated_i2, i2, "packsswb", "",
                 base_simd_narrow_i2(BASE_SIMD_CLAMP(i2, x, INT8_MIN, INT8_MAX),
                                     BASE_SIMD_CLAMP(i2, y, INT8_MIN, INT8_MAX)))
BASE_SIMD_OF_TWO(narrow_saturated_i4, i4, "packssdw", "",
                 base_simd_narrow_i4(BASE_SIMD_CLAMP(i4, x, INT16_MIN, INT16_MAX),
                                     BASE_SIMD_CLAMP(i4, y, INT16_MIN, INT16_MAX)))

/* ---- Shuffling bytes ---- */

BASE_SIMD_OF_TWO(look_up, u1, "", "tbl %0.16b, {%1.16b}, %2.16b", BASE_SIMD_EACH(u1, b[i] < 16 ? a[b[i]] : 0))

/* An index that is out of range gives zero. */
BASE_INLINE base_simd base_simd_shuffle_i1(base_simd x, base_simd indices)
{
#if BASE_SIMD_X64
    if (BASE_LIKELY(__builtin_cpu_supports("ssse3"))) {
        /* The instruction gives zero only for an index whose top bit is set. */
        base_simd marked = base_simd_add_saturated_u1(indices, base_simd_broadcast_i1(0x70));
        __asm__ volatile(BASE_X64_OF_TWO("pshufb") : "+x"(x) : "x"(marked));
        return x;
    }
#endif
    return base_simd_look_up(x, indices);
}

/* ---- From lanes to an integer ---- */

/* Each of the first three gives the lanes' top bits. The last two take a comparison's result, and give 0
 * or 1. */
#if BASE_SIMD_X64
typedef char base_simd_characters BASE_SIMD(16);
#define BASE_SIMD_TEST(name, x64, otherwise) BASE_SIMD_TO_INTEGER(name, x64)
#else
#define BASE_SIMD_TEST(name, x64, otherwise) BASE_SIMD_TO_INTEGER(name, otherwise)
#endif
#define BASE_SIMD_TO_INTEGER(name, expression)         \
    BASE_INLINE uint32_t base_simd_##name(base_simd x) \
    {                                                  \
        BASE_UNUSED base_simd_u8 a = (base_simd_u8)x;  \
        return (uint32_t)(expression);                 \
    }
/* The product has a copy of each bit that `tops` keeps in its top `count`, and no carry reaches those. */
#define BASE_SIMD_GATHER(tops, factor, count) \
    ((a[0] & (tops)) * (factor) >> (64 - (count)) | (a[1] & (tops)) * (factor) >> (64 - (count)) << (count))

BASE_SIMD_TEST(signs_i1, __builtin_ia32_pmovmskb128((base_simd_characters)x),
               BASE_SIMD_GATHER(0x8080808080808080, 0x0002040810204081, 8))
BASE_SIMD_TEST(signs_i2, base_simd_signs_i1(base_simd_narrow_saturated_i2(x, (base_simd){0})),
               BASE_SIMD_GATHER(0x8000800080008000, 0x0000200040008001, 4))
BASE_SIMD_TEST(signs_i8, __builtin_ia32_movmskpd((base_simd_r8)x), a[0] >> 63 | a[1] >> 63 << 1)
BASE_SIMD_TEST(all_i1, base_simd_signs_i1(x) == 0xFFFF, (a[0] & a[1]) == UINT64_MAX)
BASE_SIMD_TEST(any_i1, base_simd_signs_i1(x) != 0, (a[0] | a[1]) != 0)

#endif
