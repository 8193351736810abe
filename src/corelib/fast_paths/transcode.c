/* The inner loops of the ASCII, UTF-8 and Latin-1 encodings. Each stops at the first thing that is
 * ill-formed, and leaves that to CoreLib's fallbacks. */
#include "base/unicode.h"
#include "corelib/fast_paths/blocks.h"
#include "corelib/fast_paths/span.h"

/* System.Buffers.OperationStatus. */
typedef enum status {
    DONE,
    DESTINATION_TOO_SMALL,
    NEED_MORE_DATA,
    INVALID_DATA,
} status;

enum {
    HALF = CORELIB_BLOCK / 2
};

/* Eight characters, twice over. */
BASE_INLINE base_simd_u1 read_half(const void *text, bool is_wide, size_t at)
{
    if (!is_wide) return (base_simd_u1)base_simd_broadcast_i8(base_read64((const uint8_t *)text + at));
    base_simd units =
        base_simd_minimum_u2(corelib_load((const uint16_t *)text + at), base_simd_broadcast_i2(UINT8_MAX));
    return (base_simd_u1)base_simd_narrow_i2(units, units);
}

/* Counts the characters before the first that is not ASCII. If it `copies`, it gives them the other width. */
BASE_INLINE size_t pass_ascii(const void *from, bool is_wide, size_t length, bool copies, void *to)
{
    size_t done = 0;
    for (; done + CORELIB_BLOCK <= length; done += CORELIB_BLOCK) {
        base_simd_u1 block = corelib_read_block(from, is_wide, done);
        if (!corelib_is_ascii(block)) {
            if (copies) break;
            return done + base_trailing_zeros(base_simd_signs_i1((base_simd)block));
        }
        if (copies) corelib_write_block(to, !is_wide, done, block);
    }
    if (done + HALF <= length && corelib_is_ascii(read_half(from, is_wide, done))) {
        base_simd half = (base_simd)read_half(from, is_wide, done);
        if (copies && is_wide) base_simd_store((uint8_t *)to + done, HALF, half);
        if (copies && !is_wide) corelib_store((uint16_t *)to + done, base_simd_widen_lower_u1(half));
        done += HALF;
    }
    for (uint32_t character; done < length && (character = corelib_character_at(from, is_wide, done)) < 0x80;
         done++) {
        if (copies && is_wide) ((uint8_t *)to)[done] = (uint8_t)character;
        if (copies && !is_wide) ((uint16_t *)to)[done] = (uint16_t)character;
    }
    return done;
}

static size_t count_ascii_bytes(const uint8_t *bytes, size_t length)
{
    return corelib_can_access(bytes, length) ? pass_ascii(bytes, false, length, false, NULL) : 0;
}

static size_t count_ascii_units(const uint16_t *units, size_t length)
{
    return corelib_can_access(units, length) ? pass_ascii(units, true, length, false, NULL) : 0;
}

static size_t widen_ascii(const uint8_t *bytes, uint16_t *units, size_t length)
{
    return corelib_can_access_both(bytes, units, length) ? pass_ascii(bytes, false, length, true, units) : 0;
}

static size_t narrow_ascii(const uint16_t *units, uint8_t *bytes, size_t length)
{
    return corelib_can_access_both(units, bytes, length) ? pass_ascii(units, true, length, true, bytes) : 0;
}

static status status_of_ill_formed(base_scalar scalar)
{
    return scalar.sequence == BASE_SEQUENCE_TRUNCATED ? NEED_MORE_DATA : INVALID_DATA;
}

static status to_utf16(const uint8_t *input, int32_t length, uint16_t *output, int32_t room,
                       const uint8_t **input_left, uint16_t **output_left)
{
    if (!corelib_can_access(input, (size_t)length) || !corelib_can_access(output, length ? (size_t)room : 0))
        return DONE;
    status result = DONE;
    while (length > 0) {
        if (*input < 0x80 && room > 0) {
            int32_t count = (int32_t)widen_ascii(input, output, (size_t)BASE_MIN(length, room));
            input += count, output += count, length -= count, room -= count;
            continue;
        }
        base_scalar scalar = base_utf8_read(input, (size_t)length);
        int32_t needed = base_utf16_length(scalar.value);
        if (scalar.sequence != BASE_SEQUENCE_VALID)
            result = status_of_ill_formed(scalar);
        else if (room < needed)
            result = DESTINATION_TOO_SMALL;
        if (result != DONE) break;
        base_utf16_write(scalar.value, output);
        input += scalar.length, output += needed, length -= scalar.length, room -= needed;
    }
    *input_left = input;
    *output_left = output;
    return result;
}

static status to_utf8(const uint16_t *input, int32_t length, uint8_t *output, int32_t room,
                      const uint16_t **input_left, uint8_t **output_left)
{
    if (!corelib_can_access(input, (size_t)length) || !corelib_can_access(output, length ? (size_t)room : 0))
        return DONE;
    status result = DONE;
    while (length > 0) {
        if (*input < 0x80 && room > 0) {
            int32_t count = (int32_t)narrow_ascii(input, output, (size_t)BASE_MIN(length, room));
            input += count, output += count, length -= count, room -= count;
            continue;
        }
        base_scalar scalar = base_utf16_read(input, (size_t)length);
        int32_t needed = base_utf8_length(scalar.value);
        if (scalar.sequence != BASE_SEQUENCE_VALID)
            result = status_of_ill_formed(scalar);
        else if (room < needed)
            result = DESTINATION_TOO_SMALL;
        if (result != DONE) break;
        base_utf8_write(scalar.value, output);
        input += scalar.length, output += needed, length -= scalar.length, room -= needed;
    }
    *input_left = input;
    *output_left = output;
    return result;
}

/* Adding the first adjustment to the number of valid bytes gives UTF-16 units; adding both, scalars. */
static const uint8_t *first_invalid_byte(const uint8_t *input, int32_t length, int32_t *unit_adjustment,
                                         int32_t *scalar_adjustment)
{
    if (!corelib_can_access(input, (size_t)length)) return NULL;
    *unit_adjustment = *scalar_adjustment = 0;
    if (length == 0) return input;
    for (const uint8_t *end = input + length;;) {
        input += count_ascii_bytes(input, (size_t)(end - input));
        if (input == end) return input;
        base_scalar scalar = base_utf8_read(input, (size_t)(end - input));
        if (scalar.sequence != BASE_SEQUENCE_VALID) return input;
        input += scalar.length;
        *unit_adjustment -= scalar.value < 0x800 ? 1 : 2;
        *scalar_adjustment -= scalar.value >= BASE_FIRST_SUPPLEMENTARY;
    }
}

/* Adding an adjustment to the number of valid units gives UTF-8 bytes, or scalars. */
static const uint16_t *first_invalid_unit(const uint16_t *input, int32_t length, int64_t *byte_adjustment,
                                          int32_t *scalar_adjustment)
{
    if (!corelib_can_access(input, (size_t)length)) return NULL;
    *byte_adjustment = *scalar_adjustment = 0;
    if (length == 0) return input;
    for (const uint16_t *end = input + length;;) {
        input += count_ascii_units(input, (size_t)(end - input));
        if (input == end) return input;
        base_scalar scalar = base_utf16_read(input, (size_t)(end - input));
        if (scalar.sequence != BASE_SEQUENCE_VALID) return input;
        input += scalar.length;
        *byte_adjustment += scalar.value < 0x800 ? 1 : 2;
        *scalar_adjustment -= scalar.value >= BASE_FIRST_SUPPLEMENTARY;
    }
}

static void widen_latin1(const uint8_t *restrict bytes, uint16_t *restrict units, size_t length)
{
    if (!corelib_can_access_both(bytes, units, length)) return;
    size_t done = 0;
    for (; done + CORELIB_BLOCK <= length; done += CORELIB_BLOCK)
        corelib_write_block(units, true, done, corelib_read_block(bytes, false, done));
    for (; done < length; done++)
        units[done] = bytes[done];
}

const vm_routine corelib_transcode_routines[] = {
    VM_ROUTINE("System.Text.Ascii::GetIndexOfFirstNonAsciiByte", count_ascii_bytes, CORELIB_ON_SPANS),
    VM_ROUTINE("System.Text.Ascii::GetIndexOfFirstNonAsciiChar", count_ascii_units, CORELIB_ON_SPANS),
    VM_ROUTINE("System.Text.Ascii::WidenAsciiToUtf16", widen_ascii, CORELIB_ON_SPANS),
    VM_ROUTINE("System.Text.Ascii::NarrowUtf16ToAscii", narrow_ascii, CORELIB_ON_SPANS),
    VM_ROUTINE("System.Text.Unicode.Utf8Utility::TranscodeToUtf16", to_utf16, CORELIB_ON_SPANS),
    VM_ROUTINE("System.Text.Unicode.Utf8Utility::TranscodeToUtf8", to_utf8, CORELIB_ON_SPANS),
    VM_ROUTINE("System.Text.Unicode.Utf8Utility::GetPointerToFirstInvalidByte", first_invalid_byte,
               CORELIB_ON_SPANS),
    VM_ROUTINE("System.Text.Unicode.Utf16Utility::GetPointerToFirstInvalidChar", first_invalid_unit,
               CORELIB_ON_SPANS),
    VM_ROUTINE("System.Text.Latin1Utility::WidenLatin1ToUtf16", widen_latin1, CORELIB_ON_SPANS),
    VM_ROUTINES_END,
};
