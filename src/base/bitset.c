#include "base/bitset.h"

#include <string.h>

base_bitset base_bitset_new(base_arena *arena, size_t bit_count)
{
    size_t word_count = (bit_count + 63) / 64;
    uint64_t *words = BASE_NEW_ARRAY(arena, uint64_t, word_count);
    return (base_bitset){words, words ? (uint32_t)word_count : 0};
}

void base_bitset_clear(base_bitset set)
{
    memset(set.words, 0, set.word_count * sizeof *set.words);
}

size_t base_bitset_count(base_bitset set)
{
    size_t count = 0;
    for (uint32_t i = 0; i < set.word_count; i++)
        count += base_count_ones(set.words[i]);
    return count;
}

bool base_bitset_union(base_bitset target, base_bitset source)
{
    BASE_ASSERT(target.word_count == source.word_count);
    uint64_t added = 0;
    for (uint32_t i = 0; i < target.word_count; i++) {
        added |= source.words[i] & ~target.words[i];
        target.words[i] |= source.words[i];
    }
    return added != 0;
}

uint32_t base_bitset_next(base_bitset set, uint32_t from)
{
    uint64_t mask = UINT64_MAX << (from % 64);
    for (uint32_t i = from / 64; i < set.word_count; i++, mask = UINT64_MAX) {
        uint64_t word = set.words[i] & mask;
        if (word) return i * 64 + base_trailing_zeros(word);
    }
    return BASE_NO_BIT;
}
