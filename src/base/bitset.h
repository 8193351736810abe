/* Sets of small integers, of a size fixed at creation. A base_bitset is a view of words in an arena and is
 * passed by value. The two sets of one operation have the same size. */
#ifndef GRAFT_BASE_BITSET_H
#define GRAFT_BASE_BITSET_H

#include "base/arena.h"

typedef struct base_bitset {
    uint64_t *words;
    uint32_t word_count;
} base_bitset;

#define BASE_NO_BIT UINT32_MAX

/* Empty, for members below bit_count. words is NULL if the arena failed. */
base_bitset base_bitset_new(base_arena *arena, size_t bit_count);

BASE_INLINE bool base_bitset_has(base_bitset set, size_t bit)
{
    BASE_ASSERT(bit / 64 < set.word_count);
    return (set.words[bit / 64] >> (bit % 64)) & 1;
}

BASE_INLINE void base_bitset_add(base_bitset set, size_t bit)
{
    BASE_ASSERT(bit / 64 < set.word_count);
    set.words[bit / 64] |= (uint64_t)1 << (bit % 64);
}

BASE_INLINE void base_bitset_remove(base_bitset set, size_t bit)
{
    BASE_ASSERT(bit / 64 < set.word_count);
    set.words[bit / 64] &= ~((uint64_t)1 << (bit % 64));
}

void base_bitset_clear(base_bitset set);
size_t base_bitset_count(base_bitset set);

/* Says whether target changed. */
bool base_bitset_union(base_bitset target, base_bitset source);

/* The least member that is at least from, or BASE_NO_BIT. */
uint32_t base_bitset_next(base_bitset set, uint32_t from);

/* Declares bit and visits the members in rising order. The body may change the set. */
#define BASE_EACH_BIT(bit, set)                                         \
    for (uint32_t bit = base_bitset_next(set, 0); (bit) != BASE_NO_BIT; \
         (bit) = base_bitset_next(set, (bit) + 1))

#endif
