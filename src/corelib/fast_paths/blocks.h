/* Sixteen characters at a time, whether they are bytes or UTF-16 units. Nothing here reads or writes beyond
 * those that it is given. */
#ifndef GRAFT_CORELIB_FAST_PATHS_BLOCKS_H
#define GRAFT_CORELIB_FAST_PATHS_BLOCKS_H

#include "base/simd/lanes.h"

enum {
    CORELIB_BLOCK = 16
};

BASE_INLINE base_simd corelib_load(const void *from)
{
    return base_simd_load(from, sizeof(base_simd));
}

BASE_INLINE void corelib_store(void *to, base_simd vector)
{
    base_simd_store(to, sizeof vector, vector);
}

/* As bytes. A unit that does not fit one becomes 255. */
BASE_INLINE base_simd_u1 corelib_read_block(const void *text, bool is_wide, size_t at)
{
    if (!is_wide) return (base_simd_u1)corelib_load((const uint8_t *)text + at);
    const uint16_t *units = (const uint16_t *)text + at;
    base_simd most = base_simd_broadcast_i2(UINT8_MAX);
    return (base_simd_u1)base_simd_narrow_i2(
        base_simd_minimum_u2(corelib_load(units), most),
        base_simd_minimum_u2(corelib_load(units + CORELIB_BLOCK / 2), most));
}

BASE_INLINE void corelib_write_block(void *text, bool is_wide, size_t at, base_simd_u1 block)
{
    if (is_wide) {
        corelib_store((uint16_t *)text + at, base_simd_widen_lower_u1((base_simd)block));
        corelib_store((uint16_t *)text + at + CORELIB_BLOCK / 2, base_simd_widen_upper_u1((base_simd)block));
    } else {
        corelib_store((uint8_t *)text + at, (base_simd)block);
    }
}

BASE_INLINE uint32_t corelib_character_at(const void *text, bool is_wide, size_t at)
{
    return is_wide ? ((const uint16_t *)text)[at] : ((const uint8_t *)text)[at];
}

BASE_INLINE bool corelib_is_ascii(base_simd_u1 block)
{
    return !base_simd_any_i1((base_simd)((base_simd_i1)block < 0));
}

/* All ones in the bytes that are among the `count` from `first` on. */
BASE_INLINE base_simd_u1 corelib_in_range(base_simd_u1 block, uint8_t first, uint8_t count)
{
    return (base_simd_u1)(block - first <= (uint8_t)(count - 1));
}

/* An index that is out of range gives zero. */
BASE_INLINE base_simd_u1 corelib_pick(base_simd_u1 table, base_simd_u1 indices)
{
    return (base_simd_u1)base_simd_shuffle_i1((base_simd)table, (base_simd)indices);
}

#endif
