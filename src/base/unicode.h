/* UTF-8 and UTF-16. Every conversion in Graft, CoreLib's fast paths included, is built on the four functions
 * here that read or write one scalar value. UTF-16 input need not be aligned. */
#ifndef GRAFT_BASE_UNICODE_H
#define GRAFT_BASE_UNICODE_H

#include "base/compiler.h"

enum {
    BASE_HIGH_SURROGATE = 0xD800,
    BASE_LOW_SURROGATE = 0xDC00,
    BASE_SURROGATE_BITS = 0x3FF,
    BASE_REPLACEMENT_CHARACTER = 0xFFFD,
    BASE_FIRST_SUPPLEMENTARY = 0x10000,
};

typedef enum base_sequence {
    BASE_SEQUENCE_VALID,
    BASE_SEQUENCE_TRUNCATED, /* The input ends in the middle of it. */
    BASE_SEQUENCE_INVALID,
} base_sequence;

/* A sequence that is not valid reads as U+FFFD. Its length is that of its valid start, and at least 1, as
 * Unicode recommends and .NET does. */
typedef struct base_scalar {
    uint32_t value;
    int32_t length; /* In bytes of UTF-8, or units of UTF-16. */
    base_sequence sequence;
} base_scalar;

/* The first scalar value of an input that is not empty (Unicode, table 3-7). */
BASE_INLINE base_scalar base_utf8_read(const void *input, size_t size)
{
    const uint8_t *bytes = input;
    uint32_t lead = bytes[0];
    if (lead < 0x80) return (base_scalar){lead, 1, BASE_SEQUENCE_VALID};
    if (lead < 0xC2 || lead > 0xF4)
        return (base_scalar){BASE_REPLACEMENT_CHARACTER, 1, BASE_SEQUENCE_INVALID};
    int32_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;

    /* The range of the second byte rules out overlong forms, surrogates and values past U+10FFFF. */
    uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    uint32_t value = lead & 0x7FU >> length;
    for (int32_t i = 1; i < length; i++, low = 0x80, high = 0xBF) {
        if ((size_t)i == size) return (base_scalar){BASE_REPLACEMENT_CHARACTER, i, BASE_SEQUENCE_TRUNCATED};
        if (bytes[i] < low || bytes[i] > high)
            return (base_scalar){BASE_REPLACEMENT_CHARACTER, i, BASE_SEQUENCE_INVALID};
        value = value << 6 | (bytes[i] & 0x3F);
    }
    return (base_scalar){value, length, BASE_SEQUENCE_VALID};
}

BASE_INLINE base_scalar base_utf16_read(const void *units, size_t count)
{
    uint32_t high = base_read16(units);
    if (high >> 11 != BASE_HIGH_SURROGATE >> 11) return (base_scalar){high, 1, BASE_SEQUENCE_VALID};
    if (high >= BASE_LOW_SURROGATE)
        return (base_scalar){BASE_REPLACEMENT_CHARACTER, 1, BASE_SEQUENCE_INVALID};
    if (count == 1) return (base_scalar){BASE_REPLACEMENT_CHARACTER, 1, BASE_SEQUENCE_TRUNCATED};
    uint32_t low = base_read16((const uint8_t *)units + sizeof(uint16_t)) - (uint32_t)BASE_LOW_SURROGATE;
    if (low > BASE_SURROGATE_BITS) return (base_scalar){BASE_REPLACEMENT_CHARACTER, 1, BASE_SEQUENCE_INVALID};
    return (base_scalar){BASE_FIRST_SUPPLEMENTARY + ((high & BASE_SURROGATE_BITS) << 10 | low), 2,
                         BASE_SEQUENCE_VALID};
}

BASE_INLINE int32_t base_utf8_length(uint32_t value)
{
    return value < 0x80 ? 1 : value < 0x800 ? 2 : value < BASE_FIRST_SUPPLEMENTARY ? 3 : 4;
}

BASE_INLINE int32_t base_utf16_length(uint32_t value)
{
    return value < BASE_FIRST_SUPPLEMENTARY ? 1 : 2;
}

/* The output has room for as much as those two say. */
BASE_INLINE void base_utf8_write(uint32_t value, void *output)
{
    uint8_t *bytes = output;
    int32_t length = base_utf8_length(value);
    for (int32_t i = length - 1; i > 0; i--, value >>= 6)
        bytes[i] = (uint8_t)(0x80 | (value & 0x3F));
    bytes[0] = (uint8_t)(length == 1 ? value : 0xFF00U >> length | value);
}

BASE_INLINE void base_utf16_write(uint32_t value, uint16_t *output)
{
    if (value < BASE_FIRST_SUPPLEMENTARY) {
        output[0] = (uint16_t)value;
    } else {
        output[0] = (uint16_t)(BASE_HIGH_SURROGATE | (value - BASE_FIRST_SUPPLEMENTARY) >> 10);
        output[1] = (uint16_t)(BASE_LOW_SURROGATE | (value & BASE_SURROGATE_BITS));
    }
}

/* The last offset, at or before this one, at which the text can be cut between characters. */
BASE_INLINE size_t base_utf8_boundary(const char *text, size_t offset)
{
    while (offset && ((uint8_t)text[offset] & 0xC0) == 0x80)
        offset--;
    return offset;
}

#endif
