#include "base/hash.h"

#include <string.h>

/* Folding a 128-bit product makes each bit of the result depend on all of both words. */
BASE_INLINE uint64_t absorb(uint64_t state, uint64_t first, uint64_t second)
{
    base_uint128 product =
        (base_uint128)(first ^ 0x243F6A8885A308D3U) * (second ^ state ^ 0x13198A2E03707345U);
    return state + ((uint64_t)product ^ (uint64_t)(product >> 64));
}

uint64_t base_hash_bytes(const void *bytes, size_t size)
{
    const uint8_t *next = bytes;
    uint64_t state = size * 0x9E3779B97F4A7C15U;
    for (; size > 16; size -= 16, next += 16)
        state = absorb(state, base_read64(next), base_read64(next + 8));

    /* The last reads overlap rather than loop. That is unambiguous because the size is in the state. */
    if (size >= 8)
        state = absorb(state, base_read64(next), base_read64(next + size - 8));
    else if (size >= 4)
        state = absorb(state, base_read32(next), base_read32(next + size - 4));
    else if (size > 0)
        state = absorb(state, next[0] | (uint64_t)next[size / 2] << 8, next[size - 1]);
    return base_hash_word(state);
}

uint64_t base_hash_string(const char *string)
{
    return base_hash_bytes(string, strlen(string));
}

void base_hasher_add(base_hasher *hasher, const void *bytes, size_t size)
{
    base_hasher_add_word(hasher, base_hash_bytes(bytes, size));
}

void base_hasher_add_string(base_hasher *hasher, const char *string)
{
    base_hasher_add_word(hasher, base_hash_string(string));
}

void base_hasher_add_word(base_hasher *hasher, uint64_t word)
{
    hasher->state = base_hash_combine(hasher->state, word);
}

uint64_t base_hasher_finish(const base_hasher *hasher)
{
    return hasher->state;
}
