/* Bytes as hexadecimal and Base64 text. Text that is malformed, or has spaces, is left to CoreLib. */
#include "corelib/fast_paths/span.h"

/* `casing` is 0, or the bit that makes a letter small. */
static bool to_hex(const corelib_span *bytes, const corelib_span *text, uint32_t casing)
{
    if (obj_is_near_null(bytes->items) || obj_is_near_null(text->items) || bytes->length > text->length / 2)
        return false;
    const char *digits = casing ? "0123456789abcdef" : "0123456789ABCDEF";
    uint16_t *next = text->items;
    for (int32_t i = 0; i < bytes->length; i++) {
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
    for (int32_t i = 0; i < bytes->length; i++, next += 2) {
        int32_t high = hex_digit(next[0]), low = hex_digit(next[1]);
        if (high < 0 || low < 0) return false;
        ((uint8_t *)bytes->items)[i] = (uint8_t)(high << 4 | low);
    }
    *consumed = 2 * bytes->length;
    return *succeeded = true;
}

/* Returns how many characters it wrote. */
static int32_t to_base64(uint16_t *output, const uint8_t *input, int32_t start, int32_t length,
                         bool breaks_lines)
{
    enum {
        BYTES_PER_LINE = 57
    };
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (!corelib_can_access_both(input, output, (size_t)length)) return 0;
    uint16_t *next = output;
    for (int64_t done = 0; done < length; done += 3) {
        if (breaks_lines && done && done % BYTES_PER_LINE == 0) *next++ = '\r', *next++ = '\n';
        const uint8_t *bytes = input + start + done;
        int64_t left = length - done;
        uint32_t group =
            (uint32_t)(bytes[0] << 16 | (left > 1 ? bytes[1] << 8 : 0) | (left > 2 ? bytes[2] : 0));
        *next++ = (uint16_t)digits[group >> 18];
        *next++ = (uint16_t)digits[group >> 12 & 63];
        *next++ = (uint16_t)(left > 1 ? digits[group >> 6 & 63] : '=');
        *next++ = (uint16_t)(left > 2 ? digits[group & 63] : '=');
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

/* How many digits come before the padding, or -1 if the length is not that of whole groups. */
static int32_t count_base64_digits(const uint16_t *text, int32_t length)
{
    if (obj_is_near_null(text) || !length || length % 4) return -1;
    return text[length - 1] != '=' ? length : text[length - 2] != '=' ? length - 1 : length - 2;
}

static int32_t decoded_size(int32_t digit_count)
{
    return (int32_t)((int64_t)digit_count * 3 / 4);
}

static bool measure_base64(int32_t *size, const uint16_t *text, int32_t length)
{
    int32_t count = count_base64_digits(text, length);
    for (int32_t i = 0; i < count; i++)
        if (text[i] <= ' ' || text[i] == '=') return false;
    *size = decoded_size(count);
    return count >= 0;
}

static bool from_base64(bool *succeeded, const corelib_span *text, const corelib_span *bytes,
                        int32_t *consumed, int32_t *written)
{
    const uint16_t *characters = text->items;
    int32_t count = count_base64_digits(characters, text->length);
    if (count < 0 || obj_is_near_null(bytes->items) || decoded_size(count) > bytes->length) return false;
    uint8_t *next = bytes->items;
    for (int32_t done = 0; done < count; done += 4) {
        int32_t size = BASE_MIN(count - done, 4);
        uint32_t group = 0;
        for (int32_t i = 0; i < size; i++)
            group |= (uint32_t)base64_digit(characters[done + i]) << (18 - 6 * i);
        if (group >> 24) return false;
        for (int32_t i = 1; i < size; i++)
            *next++ = (uint8_t)(group >> (24 - 8 * i));
    }
    *consumed = text->length;
    *written = decoded_size(count);
    return *succeeded = true;
}

const vm_routine corelib_binary_text_routines[] = {
    VM_ROUTINE("System.HexConverter::EncodeToUtf16", to_hex, CORELIB_SHORTCUT),
    VM_ROUTINE("System.HexConverter::TryDecodeFromUtf16_Scalar", from_hex, CORELIB_SHORTCUT),
    VM_ROUTINE("System.Convert::ConvertToBase64Array", to_base64, CORELIB_ON_SPANS),
    VM_ROUTINE("System.Convert::FromBase64_ComputeResultLength", measure_base64, CORELIB_SHORTCUT),
    VM_ROUTINE("System.Convert::TryDecodeFromUtf16", from_base64, CORELIB_SHORTCUT),
    VM_ROUTINES_END,
};
