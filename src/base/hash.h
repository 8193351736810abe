/* Two kinds of hash. A 64-bit one picks a place in a table, where the keys are then compared. A fingerprint
 * has 128 bits, and may stand in for what it was made from, so it is always kept and compared whole.
 *
 * Both are the same in every run and on every machine, so they may be stored in files. Neither resists a
 * deliberate collision. */
#ifndef GRAFT_BASE_HASH_H
#define GRAFT_BASE_HASH_H

#include "base/compiler.h"

/* ---- For tables ---- */

/* No two words have the same hash. */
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

/* ---- Fingerprints: xxHash's XXH3 ---- */

/* Zero is that of an empty sequence, and of nothing else, so it can also mean "none". */
typedef struct base_fingerprint {
    uint64_t low, high;
} base_fingerprint;

BASE_INLINE bool base_fingerprints_equal(base_fingerprint a, base_fingerprint b)
{
    return a.low == b.low && a.high == b.high;
}

BASE_INLINE bool base_fingerprint_is_zero(base_fingerprint fingerprint)
{
    return !(fingerprint.low | fingerprint.high);
}

base_fingerprint base_fingerprint_bytes(const void *bytes, size_t size);
base_fingerprint base_fingerprint_string(const char *string);

/* Each adds a piece to the fingerprint of a sequence. The order and the boundaries count: "ab", "c" differs
 * from "a", "bc". */
void base_fingerprint_add(base_fingerprint *whole, base_fingerprint part);
void base_fingerprint_add_bytes(base_fingerprint *whole, const void *bytes, size_t size);
void base_fingerprint_add_string(base_fingerprint *whole, const char *string);
void base_fingerprint_add_word(base_fingerprint *whole, uint64_t word);

#endif
