/* A cursor over a signature or any other blob (ECMA-335 II.23.2). It is a value: copy it to look ahead.
 *
 * A read past the end, or of something ill-formed, sets `failed` and gives 0, as does every read after it,
 * so check once at the end. No count of things that follow exceeds the bytes left, so allocate by it.
 * Tokens are not checked against any image. A reader that recurses stops at BASE_MAX_SIGNATURE_DEPTH. */
#ifndef GRAFT_METADATA_SIGNATURE_H
#define GRAFT_METADATA_SIGNATURE_H

#include "base/limits.h"
#include "metadata/flags.h"
#include "metadata/image.h"

typedef struct meta_cursor {
    const uint8_t *next;
    uint32_t remaining;
    bool failed;
    bool allows_handles; /* Set for a signature made at run time, which may hold META_ELEMENT_INTERNAL. */
} meta_cursor;

BASE_INLINE meta_cursor meta_cursor_at(meta_blob blob)
{
    return (meta_cursor){blob.bytes, blob.size, false, false};
}

BASE_INLINE void meta_cursor_fail(meta_cursor *cursor)
{
    cursor->remaining = 0;
    cursor->failed = true;
}

/* 0 at the end, without failing. */
BASE_INLINE uint8_t meta_peek_byte(const meta_cursor *cursor)
{
    return cursor->remaining ? *cursor->next : 0;
}

BASE_INLINE uint8_t meta_read_byte(meta_cursor *cursor)
{
    if (BASE_UNLIKELY(!cursor->remaining)) {
        meta_cursor_fail(cursor);
        return 0;
    }
    cursor->remaining--;
    return *cursor->next++;
}

BASE_INLINE meta_blob meta_read_bytes(meta_cursor *cursor, uint32_t size)
{
    if (BASE_UNLIKELY(size > cursor->remaining)) meta_cursor_fail(cursor);
    if (BASE_UNLIKELY(cursor->failed)) return (meta_blob){0};
    meta_blob bytes = {cursor->next, size};
    if (size) cursor->next += size;
    cursor->remaining -= size;
    return bytes;
}

/* Of fixed width. */
uint16_t meta_read_u16(meta_cursor *cursor);
uint32_t meta_read_u32(meta_cursor *cursor);
uint64_t meta_read_u64(meta_cursor *cursor);
/* A custom attribute's string: UTF-8 with no terminator. bytes is NULL for a null string. */
meta_blob meta_read_text(meta_cursor *cursor);

/* Compressed. A count is of things that follow, each at least a byte long. */
uint32_t meta_finish_unsigned(meta_cursor *cursor, uint8_t first);

BASE_INLINE uint32_t meta_read_unsigned(meta_cursor *cursor)
{
    uint8_t first = meta_read_byte(cursor);
    return BASE_LIKELY(first < 0x80) ? first : meta_finish_unsigned(cursor, first);
}

int32_t meta_read_signed(meta_cursor *cursor);
uint32_t meta_read_count(meta_cursor *cursor);

/* What meta_read_unsigned reads as this number, which is below 2^29. */
typedef struct meta_compressed {
    uint8_t bytes[4];
    uint32_t size;
} meta_compressed;
meta_compressed meta_compress(uint32_t number);

/* A TypeDef, TypeRef or TypeSpec. */
meta_token meta_read_token(meta_cursor *cursor);

typedef struct meta_modifier {
    bool required;
    meta_token type;
    uint64_t handle; /* In place of type, for META_ELEMENT_CMOD_INTERNAL. */
} meta_modifier;

/* Reads a custom modifier if one is next. */
bool meta_read_modifier(meta_cursor *cursor, meta_modifier *modifier);
/* Skips custom modifiers and reads the byte after them, which may be PINNED or SENTINEL. */
meta_element meta_read_element(meta_cursor *cursor);

/* What follows the element type of a META_ELEMENT_ARRAY. Returns the rank; sizes and bounds are skipped. */
uint32_t meta_read_array_shape(meta_cursor *cursor);

/* The start of a method's or property's signature. The result's type follows, and then each parameter's. */
typedef struct meta_method_header {
    uint8_t convention; /* META_SIGNATURE_* */
    uint32_t generic_count;
    uint32_t parameter_count;
} meta_method_header;

meta_method_header meta_read_method_header(meta_cursor *cursor);

/* A type with whatever precedes it: modifiers, PINNED, SENTINEL. */
void meta_skip_type(meta_cursor *cursor);
void meta_skip_method_signature(meta_cursor *cursor);

/* The IL name of an element that is a whole type by itself, such as "int32"; NULL for any other. */
const char *meta_element_name(meta_element element);

#endif
