/* The inner loops of the ASCII, UTF-8 and Latin-1 encodings. Each stops at the first thing that is
 * ill-formed, and leaves that to CoreLib's fallbacks. */
#include "corelib/fast_paths/span.h"

#include <string.h>

/* System.Buffers.OperationStatus. */
typedef enum status {
    DONE,
    DESTINATION_TOO_SMALL,
    NEED_MORE_DATA,
    INVALID_DATA,
} status;

enum {
    RUN = 8 /* How many characters are converted at a time. */
};

static const uint64_t high_in_bytes = 0x8080808080808080U;
static const uint64_t high_in_units = 0xFF80FF80FF80FF80U;

static size_t count_ascii_bytes(const uint8_t *bytes, size_t length)
{
    if (!corelib_can_access(bytes, length)) return 0;
    size_t done = 0;
    while (done + 8 <= length && !(base_read64(bytes + done) & high_in_bytes))
        done += 8;
    while (done < length && bytes[done] < 0x80)
        done++;
    return done;
}

static size_t count_ascii_units(const uint16_t *units, size_t length)
{
    if (!corelib_can_access(units, length)) return 0;
    size_t done = 0;
    while (done + 4 <= length && !(base_read64(units + done) & high_in_units))
        done += 4;
    while (done < length && units[done] < 0x80)
        done++;
    return done;
}

static size_t widen_ascii(const uint8_t *bytes, uint16_t *units, size_t length)
{
    if (!corelib_can_access_both(bytes, units, length)) return 0;
    size_t done = 0;
    for (; done + RUN <= length && !(base_read64(bytes + done) & high_in_bytes); done += RUN) {
        uint8_t run[RUN]; /* With a copy, the compiler knows that the output does not overlap it. */
        memcpy(run, bytes + done, sizeof run);
        for (size_t i = 0; i < RUN; i++)
            units[done + i] = run[i];
    }
    for (; done < length && bytes[done] < 0x80; done++)
        units[done] = bytes[done];
    return done;
}

static size_t narrow_ascii(const uint16_t *units, uint8_t *bytes, size_t length)
{
    if (!corelib_can_access_both(units, bytes, length)) return 0;
    size_t done = 0;
    for (; done + RUN <= length; done += RUN) {
        uint16_t run[RUN];
        memcpy(run, units + done, sizeof run);
        if ((base_read64(run) | base_read64(run + 4)) & high_in_units) break;
        for (size_t i = 0; i < RUN; i++)
            bytes[done + i] = (uint8_t)run[i];
    }
    for (; done < length && units[done] < 0x80; done++)
        bytes[done] = (uint8_t)units[done];
    return done;
}

/* Reads one scalar value, and moves *next past it if it is well-formed (Unicode, table 3-7). */
BASE_INLINE status read_utf8(const uint8_t **next, const uint8_t *end, uint32_t *scalar)
{
    const uint8_t *at = *next;
    uint32_t lead = *at++;
    *scalar = lead;
    if (lead >= 0x80) {
        if (lead < 0xC2 || lead > 0xF4) return INVALID_DATA;
        int trailing = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
        uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (*scalar &= 0x3FU >> trailing; trailing--; low = 0x80, high = 0xBF) {
            if (at == end) return NEED_MORE_DATA;
            if (*at < low || *at > high) return INVALID_DATA;
            *scalar = *scalar << 6 | (*at++ & 0x3F);
        }
    }
    *next = at;
    return DONE;
}

BASE_INLINE status read_utf16(const uint16_t **next, const uint16_t *end, uint32_t *scalar)
{
    const uint16_t *at = *next;
    *scalar = *at++;
    if (*scalar >> 11 == 0xD800 >> 11) {
        if (*scalar >= 0xDC00) return INVALID_DATA;
        if (at == end) return NEED_MORE_DATA;
        if (*at >> 10 != 0xDC00 >> 10) return INVALID_DATA;
        *scalar = 0x10000 + ((*scalar & 0x3FF) << 10 | (*at++ & 0x3FF));
    }
    *next = at;
    return DONE;
}

BASE_INLINE int utf8_length(uint32_t scalar)
{
    return scalar < 0x80 ? 1 : scalar < 0x800 ? 2 : scalar < 0x10000 ? 3 : 4;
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
        const uint8_t *after = input;
        uint32_t scalar;
        result = read_utf8(&after, input + length, &scalar);
        int32_t needed = scalar < 0x10000 ? 1 : 2;
        if (result == DONE && room < needed) result = DESTINATION_TOO_SMALL;
        if (result != DONE) break;
        if (needed == 2) *output++ = (uint16_t)(0xD800 + ((scalar - 0x10000) >> 10));
        *output++ = (uint16_t)(needed == 2 ? 0xDC00 + (scalar & 0x3FF) : scalar);
        length -= (int32_t)(after - input), room -= needed, input = after;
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
        const uint16_t *after = input;
        uint32_t scalar;
        result = read_utf16(&after, input + length, &scalar);
        int needed = utf8_length(scalar);
        if (result == DONE && room < needed) result = DESTINATION_TOO_SMALL;
        if (result != DONE) break;
        *output++ = (uint8_t)(0xFF00 >> needed | scalar >> 6 * (needed - 1));
        for (int shift = 6 * (needed - 2); shift >= 0; shift -= 6)
            *output++ = 0x80 | (scalar >> shift & 0x3F);
        length -= (int32_t)(after - input), room -= needed, input = after;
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
    uint32_t scalar;
    for (const uint8_t *end = input + length;;) {
        input += count_ascii_bytes(input, (size_t)(end - input));
        if (input == end || read_utf8(&input, end, &scalar) != DONE) return input;
        *unit_adjustment -= scalar < 0x800 ? 1 : 2;
        *scalar_adjustment -= scalar >= 0x10000;
    }
}

/* Adding an adjustment to the number of valid units gives UTF-8 bytes, or scalars. */
static const uint16_t *first_invalid_unit(const uint16_t *input, int32_t length, int64_t *byte_adjustment,
                                          int32_t *scalar_adjustment)
{
    if (!corelib_can_access(input, (size_t)length)) return NULL;
    *byte_adjustment = *scalar_adjustment = 0;
    if (length == 0) return input;
    uint32_t scalar;
    for (const uint16_t *end = input + length;;) {
        input += count_ascii_units(input, (size_t)(end - input));
        if (input == end || read_utf16(&input, end, &scalar) != DONE) return input;
        *byte_adjustment += scalar < 0x800 ? 1 : 2;
        *scalar_adjustment -= scalar >= 0x10000;
    }
}

static void widen_latin1(const uint8_t *restrict bytes, uint16_t *restrict units, size_t length)
{
    if (!corelib_can_access_both(bytes, units, length)) return;
    for (size_t i = 0; i < length; i++)
        units[i] = bytes[i];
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
