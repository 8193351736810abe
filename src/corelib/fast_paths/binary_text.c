/* Bytes as hexadecimal and Base64 text. Text that is malformed, or has spaces, is left to CoreLib. */
#include "corelib/fast_paths/blocks.h"
#include "corelib/fast_paths/span.h"

/* ---- Hexadecimal ---- */

/* `casing` is 0, or the bit that makes a letter small. */
static bool to_hex(const corelib_span *bytes, const corelib_span *text, uint32_t casing)
{
    if (obj_is_near_null(bytes->items) || obj_is_near_null(text->items) || bytes->length > text->length / 2)
        return false;
    const char *digits = casing ? "0123456789abcdef" : "0123456789ABCDEF";
    uint16_t *next = text->items;
    int32_t i = 0;
    for (; bytes->length - i >= CORELIB_BLOCK / 2; i += CORELIB_BLOCK / 2, next += CORELIB_BLOCK) {
        base_simd_u2 wide = (base_simd_u2)base_simd_widen_lower_u1(
            base_simd_load((const uint8_t *)bytes->items + i, CORELIB_BLOCK / 2));
        base_simd_u1 nibbles = (base_simd_u1)(wide >> 4 | wide << 8) & 15;
        corelib_write_block(next, true, 0, corelib_pick((base_simd_u1)corelib_load(digits), nibbles));
    }
    for (; i < bytes->length; i++) {
        uint8_t byte = ((const uint8_t *)bytes->items)[i];
        *next++ = (uint16_t)digits[byte >> 4];
        *next++ = (uint16_t)digits[byte & 15];
    }
    return true;
}

/* Negative if it is no digit. */
static int32_t hex_digit(uint32_t character)
{
    if (character - '0' < 10) return (int32_t)character - '0';
    return (character | 0x20) - 'a' < 6 ? (int32_t)(character | 0x20) - 'a' + 10 : -1;
}

static bool from_hex(bool *succeeded, const corelib_span *text, const corelib_span *bytes, int32_t *consumed)
{
    if (obj_is_near_null(bytes->items) || obj_is_near_null(text->items) || bytes->length > text->length / 2)
        return false;
    const uint16_t *next = text->items;
    int32_t i = 0;
    for (; bytes->length - i >= CORELIB_BLOCK / 2; i += CORELIB_BLOCK / 2, next += CORELIB_BLOCK) {
        base_simd_u1 block = corelib_read_block(next, true, 0),
                     is_letter = corelib_in_range(block | 0x20, 'a', 6);
        if (!base_simd_all_i1((base_simd)(is_letter | corelib_in_range(block, '0', 10)))) return false;
        base_simd_u2 pairs = (base_simd_u2)((block & 15) + (is_letter & 9));
        base_simd joined = (base_simd)(pairs << 4 | pairs >> 8);
        base_simd_store((uint8_t *)bytes->items + i, CORELIB_BLOCK / 2, base_simd_narrow_i2(joined, joined));
    }
    for (; i < bytes->length; i++, next += 2) {
        int32_t high = hex_digit(next[0]), low = hex_digit(next[1]);
        if (high < 0 || low < 0) return false;
        ((uint8_t *)bytes->items)[i] = (uint8_t)(high << 4 | low);
    }
    *consumed = 2 * bytes->length;
    return *succeeded = true;
}

/* ---- Base64 ---- */

enum {
    BYTES_PER_BLOCK = CORELIB_BLOCK / 4 * 3,
    BYTES_PER_LINE = 57,
};

static base_simd_u1 encode_block(const uint8_t *bytes)
{
    const base_simd_u1 order = {2, 1, 0, 16, 5, 4, 3, 16, 8, 7, 6, 16, 11, 10, 9, 16};
    base_simd_u4 groups =
        (base_simd_u4)corelib_pick((base_simd_u1)base_simd_load(bytes, BYTES_PER_BLOCK), order);
    base_simd_i1 values = (base_simd_i1)(groups >> 18 | (groups >> 4 & 0x3F00) | (groups << 10 & 0x3F0000) |
                                         (groups << 24 & 0x3F000000));
    /* Each run of digits lies at some distance from the end of the one before. */
    base_simd_i1 jumps = ((values > 25) & ('a' - 'Z' - 1)) + ((values > 51) & ('0' - 'z' - 1)) +
                         ((values > 61) & ('+' - '9' - 1)) + ((values > 62) & ('/' - '+' - 1));
    return (base_simd_u1)values + 'A' + (base_simd_u1)jumps;
}

/* Returns how many characters it wrote. */
BASE_INLINE size_t encode(const uint8_t *bytes, size_t size, void *text, bool is_wide)
{
    static const uint8_t digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t done = 0, at = 0;
    for (; done + BYTES_PER_BLOCK <= size; done += BYTES_PER_BLOCK, at += CORELIB_BLOCK)
        corelib_write_block(text, is_wide, at, encode_block(bytes + done));
    for (; done < size; done += 3) {
        size_t left = size - done;
        uint32_t group = (uint32_t)(bytes[done] << 16 | (left > 1 ? bytes[done + 1] << 8 : 0) |
                                    (left > 2 ? bytes[done + 2] : 0));
        _Pragma("GCC unroll 4") for (size_t i = 0; i < 4; i++, at++)
        {
            uint8_t digit = i <= left ? digits[group >> (18 - 6 * i) & 63] : '=';
            if (is_wide)
                ((uint16_t *)text)[at] = digit;
            else
                ((uint8_t *)text)[at] = digit;
        }
    }
    return at;
}

/* Returns how many characters it wrote. */
static int32_t to_base64(uint16_t *output, const uint8_t *input, int32_t start, int32_t length,
                         bool breaks_lines)
{
    if (!corelib_can_access_both(input, output, (size_t)length)) return 0;
    uint16_t *next = output;
    for (int64_t done = 0, line = breaks_lines ? BYTES_PER_LINE : length; done < length; done += line) {
        if (done) *next++ = '\r', *next++ = '\n';
        next += encode(input + start + done, (size_t)BASE_MIN(line, length - done), next, true);
    }
    return (int32_t)(next - output);
}

/* Negative if it is no digit. */
static int32_t base64_digit(uint32_t character)
{
    /* Arithmetic, since branches on random digits would be mispredicted. */
    return (int32_t)((character - 'A' < 26) * (character - 'A' + 1) +
                     (character - 'a' < 26) * (character - 'a' + 27) +
                     (character - '0' < 10) * (character - '0' + 53) + (character == '+') * 63U +
                     (character == '/') * 64U) -
           1;
}

/* What takes each digit to its value, and 0 for any other character. */
BASE_INLINE base_simd_u1 digit_shifts(base_simd_u1 block)
{
    return (corelib_in_range(block, 'A', 26) & (uint8_t)(0 - 'A')) |
           (corelib_in_range(block, 'a', 26) & (uint8_t)(26 - 'a')) |
           (corelib_in_range(block, '0', 10) & (52 - '0')) | ((base_simd_u1)(block == '+') & (62 - '+')) |
           ((base_simd_u1)(block == '/') & (63 - '/'));
}

/* Writes nothing unless all are digits. */
BASE_INLINE bool decode_block(base_simd_u1 block, uint8_t *bytes)
{
    const base_simd_u1 order = {2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12};
    base_simd_u1 shifts = digit_shifts(block);
    if (base_simd_any_i1((base_simd)(shifts == 0))) return false;
    base_simd_u4 values = (base_simd_u4)(block + shifts);
    base_simd_u4 groups =
        (values & 63) << 18 | (values & 0x3F00) << 4 | (values >> 10 & 0xFC0) | values >> 24;
    base_simd_store(bytes, BYTES_PER_BLOCK, (base_simd)corelib_pick((base_simd_u1)groups, order));
    return true;
}

/* Says whether all were digits. */
BASE_INLINE bool decode(const void *text, bool is_wide, size_t count, uint8_t *bytes)
{
    size_t done = 0;
    for (; done + CORELIB_BLOCK <= count; done += CORELIB_BLOCK, bytes += BYTES_PER_BLOCK)
        if (!decode_block(corelib_read_block(text, is_wide, done), bytes)) return false;
    for (; done < count; done += 4) {
        size_t size = BASE_MIN(count - done, 4);
        uint32_t group = 0;
        for (size_t i = 0; i < size; i++)
            group |= (uint32_t)base64_digit(corelib_character_at(text, is_wide, done + i)) << (18 - 6 * i);
        if (group >> 24) return false;
        for (size_t i = 1; i < size; i++)
            *bytes++ = (uint8_t)(group >> (24 - 8 * i));
    }
    return true;
}

/* How many digits come before the padding, or -1 if the length is not that of whole groups. */
BASE_INLINE int32_t count_base64_digits(const void *text, bool is_wide, int32_t length)
{
    if (obj_is_near_null(text) || !length || length % 4) return -1;
    if (corelib_character_at(text, is_wide, (size_t)length - 1) != '=') return length;
    return corelib_character_at(text, is_wide, (size_t)length - 2) != '=' ? length - 1 : length - 2;
}

static int32_t decoded_size(int32_t digit_count)
{
    return (int32_t)((int64_t)digit_count * 3 / 4);
}

static bool measure_base64(int32_t *size, const uint16_t *text, int32_t length)
{
    int32_t count = count_base64_digits(text, true, length), done = 0;
    for (; count - done >= CORELIB_BLOCK; done += CORELIB_BLOCK) {
        base_simd_u1 block = corelib_read_block(text, true, (size_t)done);
        if (base_simd_any_i1((base_simd)((block <= ' ') | (block == '=')))) return false;
    }
    for (; done < count; done++)
        if (text[done] <= ' ' || text[done] == '=') return false;
    *size = decoded_size(count);
    return count >= 0;
}

static bool from_base64(bool *succeeded, const corelib_span *text, const corelib_span *bytes,
                        int32_t *consumed, int32_t *written)
{
    int32_t count = count_base64_digits(text->items, true, text->length);
    if (count < 0 || obj_is_near_null(bytes->items) || decoded_size(count) > bytes->length ||
        !decode(text->items, true, (size_t)count, bytes->items))
        return false;
    *consumed = text->length;
    *written = decoded_size(count);
    return *succeeded = true;
}

/* Of two spans of bytes. If they overlapped, CoreLib could not start again. */
static bool are_usable(const corelib_span *first, const corelib_span *second)
{
    uintptr_t a = (uintptr_t)first->items, b = (uintptr_t)second->items;
    return !obj_is_near_null(first->items) && !obj_is_near_null(second->items) &&
           (a + (size_t)first->length <= b || b + (size_t)second->length <= a);
}

/* In these two the result is an OperationStatus, of which 0 is Done. */
static bool to_base64_utf8(int32_t *status, const corelib_span *bytes, const corelib_span *text,
                           int32_t *consumed, int32_t *written, bool is_final)
{
    if (!are_usable(bytes, text) || (!is_final && bytes->length % 3) || bytes->length > text->length / 4 * 3)
        return false;
    int32_t length = (int32_t)encode(bytes->items, (size_t)bytes->length, text->items, false);
    *consumed = bytes->length;
    *written = length;
    *status = 0;
    return true;
}

/* Unlike Convert, the decoders of UTF-8 want zeros in the bits that padding leaves over. */
static bool has_stray_bits(const corelib_span *text, int32_t digit_count)
{
    int32_t last = base64_digit(((const uint8_t *)text->items)[digit_count - 1]);
    return last & ((1 << 2 * (text->length - digit_count)) - 1);
}

static bool from_base64_utf8(int32_t *status, const corelib_span *text, const corelib_span *bytes,
                             int32_t *consumed, int32_t *written, bool is_final)
{
    int32_t count = count_base64_digits(text->items, false, text->length);
    if (count < 0 || !are_usable(bytes, text) || decoded_size(count) > bytes->length) return false;
    if ((count < text->length && !is_final) || has_stray_bits(text, count) ||
        !decode(text->items, false, (size_t)count, bytes->items))
        return false;
    *consumed = text->length;
    *written = decoded_size(count);
    *status = 0;
    return true;
}

static bool are_base64_digits(const uint8_t *text, int32_t count)
{
    int32_t done = 0;
    for (; count - done >= CORELIB_BLOCK; done += CORELIB_BLOCK)
        if (base_simd_any_i1((base_simd)(digit_shifts(corelib_read_block(text, false, (size_t)done)) == 0)))
            return false;
    for (; done < count; done++)
        if (base64_digit(text[done]) < 0) return false;
    return true;
}

/* Nothing is overwritten until it is certain that CoreLib will not have to start again. */
static bool from_base64_in_place(int32_t *status, const corelib_span *text, int32_t *written)
{
    int32_t count = count_base64_digits(text->items, false, text->length);
    if (count < 0 || has_stray_bits(text, count) || !are_base64_digits(text->items, count)) return false;
    decode(text->items, false, (size_t)count, text->items);
    *written = decoded_size(count);
    *status = 0;
    return true;
}

const vm_routine corelib_binary_text_routines[] = {
    VM_ROUTINE("System.HexConverter::EncodeToUtf16", to_hex, CORELIB_SHORTCUT),
    VM_ROUTINE("System.HexConverter::TryDecodeFromUtf16_Scalar", from_hex, CORELIB_SHORTCUT),
    VM_ROUTINE("System.Convert::ConvertToBase64Array", to_base64, CORELIB_ON_SPANS),
    VM_ROUTINE("System.Convert::FromBase64_ComputeResultLength", measure_base64, CORELIB_SHORTCUT),
    VM_ROUTINE("System.Convert::TryDecodeFromUtf16", from_base64, CORELIB_SHORTCUT),
    VM_ROUTINE("System.Buffers.Text.Base64::EncodeToUtf8", to_base64_utf8, CORELIB_SHORTCUT),
    VM_ROUTINE("System.Buffers.Text.Base64::DecodeFromUtf8", from_base64_utf8, CORELIB_SHORTCUT),
    VM_ROUTINE("System.Buffers.Text.Base64::DecodeFromUtf8InPlace", from_base64_in_place, CORELIB_SHORTCUT),
    VM_ROUTINES_END,
};
