/* The inner loops of the ASCII, UTF-8 and Latin-1 encodings. Each stops at the first thing that is
 * ill-formed, and leaves that to CoreLib's fallbacks. */
#include "base/unicode.h"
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
