/* Arithmetic that C lacks, or leaves undefined. Part of the module ABI: see module/abi.h. */
#ifndef GRAFT_BASE_ARITHMETIC_H
#define GRAFT_BASE_ARITHMETIC_H

#include "base/compiler.h"

/* The upper half of the product. */
BASE_INLINE uint64_t base_multiply_high(uint64_t a, uint64_t b)
{
    return (uint64_t)((unsigned __int128)a * b >> 64);
}

BASE_INLINE int64_t base_multiply_high_signed(int64_t a, int64_t b)
{
    return (int64_t)((__int128)a * b >> 64);
}

/* high * 2^64 / divisor, where high is less than the divisor. */
BASE_INLINE uint64_t base_divide_wide(uint64_t high, uint64_t divisor)
{
    return (uint64_t)(((unsigned __int128)high << 64) / divisor);
}

/* As Math.Min and Math.Max: NaN wins, and -0 is less than 0. */
#define BASE_CHOICE(name, type, beats, zero_that_wins)                                                    \
    BASE_INLINE type name(type a, type b)                                                                 \
    {                                                                                                     \
        if (BASE_LIKELY(__builtin_islessgreater(a, b))) return a beats b ? a : b;                         \
        return a != a || (a == b && !__builtin_signbit(a) == !__builtin_signbit(zero_that_wins)) ? a : b; \
    }

BASE_CHOICE(base_minimum, double, <, -0.0)
BASE_CHOICE(base_minimumf, float, <, -0.0)
BASE_CHOICE(base_maximum, double, >, 0.0)
BASE_CHOICE(base_maximumf, float, >, 0.0)

/* These truncate as .NET does: what is out of range gives the nearest end, and NaN gives 0. */
BASE_INLINE int32_t base_saturate_int32(double real)
{
    if (BASE_LIKELY(__builtin_fabs(real) < 0x1p31)) return (int32_t)real;
    return real > 0 ? INT32_MAX : real < 0 ? INT32_MIN : 0;
}

BASE_INLINE int64_t base_saturate_int64(double real)
{
    if (BASE_LIKELY(__builtin_fabs(real) < 0x1p63)) return (int64_t)real;
    return real > 0 ? INT64_MAX : real < 0 ? INT64_MIN : 0;
}

BASE_INLINE uint32_t base_saturate_uint32(double real)
{
    return real >= 0x1p32 ? UINT32_MAX : real > 0 ? (uint32_t)real : 0;
}

BASE_INLINE uint64_t base_saturate_uint64(double real)
{
    return real >= 0x1p64 ? UINT64_MAX : real > 0 ? (uint64_t)real : 0;
}

#endif
