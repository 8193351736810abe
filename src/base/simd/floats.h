/* Four floats at once, with the results that .NET gives. The interpreter and generated C both compute with
 * these, so they agree bit for bit. Part of the module ABI: see module/abi.h.
 *
 * `lanes` is always a set: bit n stands for lane n. A comparison gives lanes of all ones or all zeros. */
#ifndef GRAFT_BASE_SIMD_FLOATS_H
#define GRAFT_BASE_SIMD_FLOATS_H

#include "base/compiler.h"

typedef float base_simd BASE_SIMD(16);
typedef int32_t base_simd_bits BASE_SIMD(16);

#define BASE_SIMD_PICK(v, x, y, z, w) ((base_simd){(v)[x], (v)[y], (v)[z], (v)[w]})

/* ---- Memory ---- */

typedef base_simd base_simd_in_memory __attribute__((may_alias, aligned(1)));
typedef double base_simd_pair __attribute__((may_alias, aligned(1)));
typedef double base_simd_pairs BASE_SIMD(16);
typedef float base_simd_lane __attribute__((may_alias, aligned(1)));

/* These touch exactly `size` bytes: 8, 12 or 16. The lanes that are not loaded are zero. */
#define BASE_SIMD_ACCESS(suffix, qualifier)                                      \
    BASE_INLINE base_simd base_simd_load##suffix(const void *from, size_t size)  \
    {                                                                            \
        if (size == 16) return *(const qualifier base_simd_in_memory *)from;     \
        base_simd_pairs low = {*(const qualifier base_simd_pair *)from, 0};      \
        if (size == 8) return (base_simd)low;                                    \
        base_simd high = {((const qualifier base_simd_lane *)from)[2], 0, 0, 0}; \
        return (base_simd)(base_simd_pairs){low[0], ((base_simd_pairs)high)[0]}; \
    }                                                                            \
    BASE_INLINE void base_simd_store##suffix(void *to, size_t size, base_simd v) \
    {                                                                            \
        if (size == 16)                                                          \
            *(qualifier base_simd_in_memory *)to = v;                            \
        else                                                                     \
            *(qualifier base_simd_pair *)to = ((base_simd_pairs)v)[0];           \
        if (size == 12) ((qualifier base_simd_lane *)to)[2] = v[2];              \
    }

BASE_SIMD_ACCESS(, )
BASE_SIMD_ACCESS(_shared, volatile) /* For memory that another thread may write. */

/* ---- Arithmetic and comparisons ---- */

#define BASE_SIMD_OPERATOR(name, type, operator)                     \
    BASE_INLINE base_simd base_simd_##name(base_simd a, base_simd b) \
    {                                                                \
        return (base_simd)((type)a operator(type) b);                \
    }

BASE_SIMD_OPERATOR(add, base_simd, +)
BASE_SIMD_OPERATOR(subtract, base_simd, -)
BASE_SIMD_OPERATOR(equal, base_simd, ==)
BASE_SIMD_OPERATOR(less, base_simd, <)
BASE_SIMD_OPERATOR(less_equal, base_simd, <=)
BASE_SIMD_OPERATOR(and, base_simd_bits, &)
BASE_SIMD_OPERATOR(or, base_simd_bits, |)
BASE_SIMD_OPERATOR(xor, base_simd_bits, ^)
BASE_SIMD_OPERATOR(and_not, base_simd_bits, &~)

BASE_INLINE base_simd base_simd_multiply(base_simd a, base_simd b)
{
    return BASE_ROUNDED(a * b);
}

BASE_INLINE base_simd base_simd_divide(base_simd a, base_simd b)
{
    return BASE_ROUNDED(a / b);
}

BASE_INLINE base_simd base_simd_not(base_simd v)
{
    return (base_simd) ~(base_simd_bits)v;
}

BASE_INLINE base_simd base_simd_select(base_simd mask, base_simd where_set, base_simd where_clear)
{
    return base_simd_or(base_simd_and(where_set, mask), base_simd_and_not(where_clear, mask));
}

BASE_INLINE base_simd base_simd_negate(base_simd v)
{
    return -v;
}

BASE_INLINE base_simd base_simd_absolute(base_simd v)
{
    return (base_simd)((base_simd_bits)v & INT32_MAX);
}

BASE_INLINE base_simd base_simd_scale(base_simd v, float factor)
{
    return BASE_ROUNDED(v * factor);
}

BASE_INLINE base_simd base_simd_divide_by(base_simd v, float divisor)
{
    return BASE_ROUNDED(v / divisor);
}

BASE_INLINE base_simd base_simd_square_root(base_simd v)
{
#ifdef __x86_64__
    return __builtin_ia32_sqrtps(v);
#else
    return (base_simd){__builtin_sqrtf(v[0]), __builtin_sqrtf(v[1]), __builtin_sqrtf(v[2]),
                       __builtin_sqrtf(v[3])};
#endif
}

/* In these two a NaN wins, and -0 is less than 0: equal lanes differ at most in their signs. */
BASE_INLINE base_simd base_simd_minimum(base_simd a, base_simd b)
{
    base_simd chosen = base_simd_select((base_simd)((a < b) | (a != a)), a, b); // NOLINT(misc-*)
    return base_simd_or(chosen, base_simd_and(base_simd_equal(a, b), a));
}

BASE_INLINE base_simd base_simd_maximum(base_simd a, base_simd b)
{
    base_simd chosen = base_simd_select((base_simd)((a > b) | (a != a)), a, b); // NOLINT(misc-*)
    return base_simd_and_not(chosen, base_simd_and_not(base_simd_equal(a, b), a));
}

/* As MultiplyAddEstimate, it rounds once where the processor can do that, and otherwise twice. */
BASE_INLINE base_simd base_simd_multiply_add(base_simd a, base_simd b, base_simd addend)
{
#if defined(__x86_64__)
    if (BASE_UNLIKELY(!__builtin_cpu_supports("fma"))) return base_simd_multiply(a, b) + addend;
    __asm__ volatile("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+x"(addend) : "x"(a), "x"(b));
#elif defined(__aarch64__)
    __asm__("fmla %0.4s, %1.4s, %2.4s" : "+w"(addend) : "w"(a), "w"(b));
#else
    addend += a * b;
#endif
    return addend;
}

/* ---- Lanes ---- */

BASE_INLINE base_simd base_simd_copy(base_simd v)
{
    return v;
}

BASE_INLINE base_simd base_simd_create(float x, float y, float z, float w)
{
    return (base_simd){x, y, z, w};
}

BASE_INLINE base_simd base_simd_broadcast(float value)
{
    return base_simd_create(value, value, value, value);
}

BASE_INLINE base_simd base_simd_mask(uint32_t lanes)
{
    base_simd_bits each = {1, 2, 4, 8};
    return (base_simd)((each & (int32_t)lanes) == each);
}

BASE_INLINE base_simd base_simd_insert(base_simd v, float value, uint32_t lanes)
{
    return base_simd_select(base_simd_mask(lanes), base_simd_broadcast(value), v);
}

/* An index that is out of range gives zero. */
BASE_INLINE base_simd base_simd_shuffle(base_simd v, base_simd indices)
{
    base_simd_bits from = (base_simd_bits)indices;
    return (base_simd)(((from == 0) & (base_simd_bits)base_simd_broadcast(v[0])) |
                       ((from == 1) & (base_simd_bits)base_simd_broadcast(v[1])) |
                       ((from == 2) & (base_simd_bits)base_simd_broadcast(v[2])) |
                       ((from == 3) & (base_simd_bits)base_simd_broadcast(v[3])));
}

/* Those of the lanes whose top bit is set. */
BASE_INLINE uint32_t base_simd_signs(base_simd v, uint32_t lanes)
{
#ifdef __x86_64__
    return (uint32_t)__builtin_ia32_movmskps(v) & lanes;
#else
    base_simd_bits each = ((base_simd_bits)v >> 31) & (base_simd_bits){1, 2, 4, 8};
    return (uint32_t)(each[0] | each[1] | each[2] | each[3]) & lanes;
#endif
}

/* (x + y) + (z + w), with 0 for the lanes that are left out. */
BASE_INLINE float base_simd_sum(base_simd v, uint32_t lanes)
{
    v = base_simd_and(v, base_simd_mask(lanes));
    v += BASE_SIMD_PICK(v, 1, 0, 3, 2);
    return v[0] + v[2];
}

/* ---- Geometry ---- */

BASE_INLINE float base_simd_dot(base_simd a, base_simd b, uint32_t lanes)
{
    return base_simd_sum(base_simd_multiply(a, b), lanes);
}

BASE_INLINE base_simd base_simd_lerp(base_simd from, base_simd to, float amount)
{
    return base_simd_multiply_add(from, base_simd_broadcast(1 - amount), to * amount);
}

BASE_INLINE base_simd base_simd_cross(base_simd a, base_simd b)
{
    base_simd turned = base_simd_multiply(a, BASE_SIMD_PICK(b, 1, 2, 0, 0)) -
                       base_simd_multiply(BASE_SIMD_PICK(a, 1, 2, 0, 0), b);
    return BASE_SIMD_PICK(turned, 1, 2, 0, 0);
}

/* The product of two quaternions. */
BASE_INLINE base_simd base_simd_compose(base_simd a, base_simd b)
{
    base_simd by_x = base_simd_xor(BASE_SIMD_PICK(b, 3, 2, 1, 0), (base_simd){0, -0.0F, 0, -0.0F});
    base_simd by_y = base_simd_xor(BASE_SIMD_PICK(b, 2, 3, 0, 1), (base_simd){0, 0, -0.0F, -0.0F});
    base_simd by_z = base_simd_xor(BASE_SIMD_PICK(b, 1, 0, 3, 2), (base_simd){-0.0F, 0, 0, -0.0F});
    return base_simd_scale(b, a[3]) + base_simd_scale(by_x, a[0]) + base_simd_scale(by_y, a[1]) +
           base_simd_scale(by_z, a[2]);
}

BASE_INLINE base_simd base_simd_rotate(base_simd v, base_simd quaternion)
{
    base_simd conjugate = quaternion * (base_simd){-1, -1, -1, 1};
    return base_simd_compose(quaternion, base_simd_compose(v, conjugate));
}

/* The first two, three or four lanes times as many rows of a 4x4 matrix. */
BASE_INLINE base_simd base_simd_transform(base_simd v, const void *matrix, uint32_t lanes)
{
    const base_simd_in_memory *rows = matrix;
    base_simd sum = base_simd_multiply_add(rows[1], base_simd_broadcast(v[1]), rows[0] * v[0]);
    if (lanes & 4) sum = base_simd_multiply_add(rows[2], base_simd_broadcast(v[2]), sum);
    return lanes & 8 ? base_simd_multiply_add(rows[3], base_simd_broadcast(v[3]), sum) : sum;
}

BASE_INLINE base_simd base_simd_transform_point(base_simd v, const void *matrix, uint32_t lanes)
{
    return base_simd_transform(v, matrix, lanes) + ((const base_simd_in_memory *)matrix)[3];
}

/* The product may take the place of either matrix. */
BASE_INLINE void base_simd_concatenate(void *product, const void *first, const void *second)
{
    const base_simd_in_memory *from = first;
    base_simd x = base_simd_transform(from[0], second, 15), y = base_simd_transform(from[1], second, 15);
    base_simd z = base_simd_transform(from[2], second, 15), w = base_simd_transform(from[3], second, 15);
    base_simd_in_memory *to = product;
    to[0] = x;
    to[1] = y;
    to[2] = z;
    to[3] = w;
}

#endif
