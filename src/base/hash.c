#include "base/hash.h"

#include <string.h>

/* xxHash is compiled into this file, so that a host has no further library to link. */
#define XXH_INLINE_ALL
#include <xxhash.h>

base_fingerprint base_fingerprint_bytes(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (base_fingerprint){hash.low64, hash.high64};
}

base_fingerprint base_fingerprint_string(const char *string)
{
    return base_fingerprint_bytes(string, strlen(string));
}

void base_fingerprint_add(base_fingerprint *whole, base_fingerprint part)
{
    base_fingerprint pair[] = {*whole, part};
    *whole = base_fingerprint_bytes(pair, sizeof pair);
}

void base_fingerprint_add_bytes(base_fingerprint *whole, const void *bytes, size_t size)
{
    base_fingerprint_add(whole, base_fingerprint_bytes(bytes, size));
}

void base_fingerprint_add_string(base_fingerprint *whole, const char *string)
{
    base_fingerprint_add(whole, base_fingerprint_string(string));
}

void base_fingerprint_add_word(base_fingerprint *whole, uint64_t word)
{
    base_fingerprint_add(whole, (base_fingerprint){word, 0});
}

/* Not XXH3's 64-bit form: that ignores the eight bytes beside any that equal a word of its secret. */
uint64_t base_hash_bytes(const void *bytes, size_t size)
{
    return base_fingerprint_bytes(bytes, size).low;
}

uint64_t base_hash_string(const char *string)
{
    return base_hash_bytes(string, strlen(string));
}
