/* 64-bit hashes whose bits are all usable. Hashes of bytes are the same in every run and on every machine,
 * so they may be stored in files. None resists a deliberate collision. */
#ifndef GRAFT_BASE_HASH_H
#define GRAFT_BASE_HASH_H

#include "base/compiler.h"

BASE_INLINE uint64_t base_hash_word(uint64_t word)
{
    word = (word ^ (word >> 32)) * 0x9E3779B97F4A7C15U;
    word = (word ^ (word >> 29)) * 0xBF58476D1CE4E5B9U;
    return word ^ (word >> 32);
}

BASE_INLINE uint64_t base_hash_pointer(const void *pointer)
{
    return base_hash_word((uintptr_t)pointer);
}

/* The order matters. value may be a hash or any other word. */
BASE_INLINE uint64_t base_hash_combine(uint64_t hash, uint64_t value)
{
    return base_hash_word(hash * 0xD6E8FEB86659FD93U + value + 0x2545F4914F6CDD1DU);
}

uint64_t base_hash_bytes(const void *bytes, size_t size);
/* Equal to base_hash_bytes of the characters without the terminator. */
uint64_t base_hash_string(const char *string);

/* A fingerprint of a sequence of pieces; zeroed is empty. The boundaries count: "ab", "c" differs from
 * "a", "bc". */
typedef struct base_hasher {
    uint64_t state;
} base_hasher;

void base_hasher_add(base_hasher *hasher, const void *bytes, size_t size);
void base_hasher_add_string(base_hasher *hasher, const char *string);
void base_hasher_add_word(base_hasher *hasher, uint64_t word);
uint64_t base_hasher_finish(const base_hasher *hasher);

#endif
