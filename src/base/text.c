#include "base/text.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 128,
    REPLACEMENT_CHARACTER = 0xFFFD,
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    SURROGATE_BITS = 0x3FF,
    FIRST_SUPPLEMENTARY = 0x10000,
};

/* An ill-formed sequence is consumed as far as it was valid, as Unicode recommends and .NET does. */
static uint32_t decode_utf8(const uint8_t *bytes, size_t size, size_t *position)
{
    uint32_t code = bytes[(*position)++];
    if (code < 0x80) return code;
    if (code < 0xC2 || code > 0xF4) return REPLACEMENT_CHARACTER;
    unsigned trailing = 1 + (code >= 0xE0) + (code >= 0xF0);

    /* The range of the second byte rules out overlong forms, surrogates and values past U+10FFFF. */
    uint8_t least = 0x80, greatest = 0xBF;
    if (code == 0xE0) least = 0xA0;
    if (code == 0xF0) least = 0x90;
    if (code == 0xED) greatest = 0x9F;
    if (code == 0xF4) greatest = 0x8F;

    for (code &= 0x3FU >> trailing; trailing; trailing--, least = 0x80, greatest = 0xBF) {
        if (*position == size || bytes[*position] < least || bytes[*position] > greatest)
            return REPLACEMENT_CHARACTER;
        code = code << 6 | (bytes[(*position)++] & 0x3F);
    }
    return code;
}

static size_t encode_utf8(uint32_t code, char *output)
{
    static const uint8_t lead_bits[] = {0x00, 0xC0, 0xE0, 0xF0};
    size_t trailing = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= FIRST_SUPPLEMENTARY);
    if (output) {
        for (size_t i = trailing; i > 0; i--, code >>= 6)
            output[i] = (char)(0x80 | (code & 0x3F));
        output[0] = (char)(lead_bits[trailing] | code);
    }
    return trailing + 1;
}

static uint32_t decode_utf16(const uint8_t *units, size_t count, size_t *position)
{
    uint32_t high = base_read16(units + 2 * (*position)++);
    if (high < HIGH_SURROGATE || high > (LOW_SURROGATE | SURROGATE_BITS)) return high;
    uint32_t low = *position < count ? base_read16(units + 2 * *position) : 0;
    if (high >= LOW_SURROGATE || low - LOW_SURROGATE > SURROGATE_BITS) return REPLACEMENT_CHARACTER;
    (*position)++;
    return FIRST_SUPPLEMENTARY + ((high & SURROGATE_BITS) << 10 | (low & SURROGATE_BITS));
}

size_t base_utf8_to_utf16(const char *bytes, size_t size, uint16_t *output)
{
    size_t count = 0;
    for (size_t position = 0; position < size; count++) {
        uint32_t code = decode_utf8((const uint8_t *)bytes, size, &position);
        if (code >= FIRST_SUPPLEMENTARY) {
            if (output) output[count] = (uint16_t)(HIGH_SURROGATE | (code - FIRST_SUPPLEMENTARY) >> 10);
            count++;
            code = LOW_SURROGATE | (code & SURROGATE_BITS);
        }
        if (output) output[count] = (uint16_t)code;
    }
    return count;
}

size_t base_utf16_to_utf8(const void *units, size_t count, char *output)
{
    size_t size = 0;
    for (size_t position = 0; position < count;)
        size += encode_utf8(decode_utf16(units, count, &position), output ? output + size : NULL);
    return size;
}

/* Lengthens the text by size bytes and returns where they go. */
static char *extend(base_text *text, size_t size)
{
    if (text->failed) return NULL;
    if (size >= text->capacity - text->length) {
        size_t capacity = BASE_MAX(text->length + size + 1, BASE_MAX(text->capacity * 2, FIRST_CAPACITY));
        char *data = base_reallocate(text->data, capacity);
        if (!data) {
            text->failed = true;
            return NULL;
        }
        text->data = data;
        text->capacity = capacity;
    }
    char *added = text->data + text->length;
    text->length += size;
    added[size] = '\0';
    return added;
}

void base_text_append_bytes(base_text *text, const void *bytes, size_t size)
{
    char *added = extend(text, size);
    if (added && size) memcpy(added, bytes, size);
}

void base_text_append(base_text *text, const char *string)
{
    base_text_append_bytes(text, string, strlen(string));
}

void base_text_append_char(base_text *text, char character)
{
    char *added = extend(text, 1);
    if (added) *added = character;
}

void base_text_append_utf16(base_text *text, const uint16_t *units, size_t count)
{
    char *added = extend(text, base_utf16_to_utf8(units, count, NULL));
    if (added) base_utf16_to_utf8(units, count, added);
}

void base_text_vprintf(base_text *text, const char *format, va_list arguments)
{
    char brief[256];
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(brief, sizeof brief, format, copy);
    va_end(copy);
    if (length < 0) text->failed = true;
    char *added = extend(text, (size_t)length);
    if (!added) return;
    if ((size_t)length < sizeof brief)
        memcpy(added, brief, (size_t)length);
    else
        (void)vsnprintf(added, (size_t)length + 1, format, arguments);
}

void base_text_printf(base_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    base_text_vprintf(text, format, arguments);
    va_end(arguments);
}

/* The escapes that JSON and C share. */
static bool append_short_escape(base_text *text, uint32_t code)
{
    switch (code) {
    case '"': base_text_append(text, "\\\""); return true;
    case '\\': base_text_append(text, "\\\\"); return true;
    case '\n': base_text_append(text, "\\n"); return true;
    case '\r': base_text_append(text, "\\r"); return true;
    case '\t': base_text_append(text, "\\t"); return true;
    default: return false;
    }
}

void base_text_append_json_string(base_text *text, const char *string)
{
    base_text_append_char(text, '"');
    for (size_t position = 0, size = strlen(string); position < size;) {
        uint32_t code = decode_utf8((const uint8_t *)string, size, &position);
        if (append_short_escape(text, code)) continue;
        char encoded[4];
        if (code < ' ')
            base_text_printf(text, "\\u%04x", code);
        else
            base_text_append_bytes(text, encoded, encode_utf8(code, encoded));
    }
    base_text_append_char(text, '"');
}

void base_text_append_c_string(base_text *text, const char *string)
{
    base_text_append_char(text, '"');
    for (const char *next = string; *next; next++) {
        uint8_t byte = (uint8_t)*next;
        if (append_short_escape(text, byte)) continue;
        bool may_be_trigraph = byte == '?' && next[1] == '?';
        bool may_be_comment = (byte == '*' && next[1] == '/') || (byte == '/' && next[1] == '*');
        /* Octal, because a hexadecimal escape would swallow a digit after it. */
        if (byte < ' ' || byte > '~' || may_be_trigraph || may_be_comment)
            base_text_printf(text, "\\%03o", byte);
        else
            base_text_append_char(text, *next);
    }
    base_text_append_char(text, '"');
}

const char *base_text_string(const base_text *text)
{
    return text->data ? text->data : "";
}

void base_text_truncate(base_text *text, size_t length)
{
    if (length >= text->length) return;
    text->length = length;
    text->data[length] = '\0';
}

char *base_text_take(base_text *text)
{
    char *string = NULL;
    if (extend(text, 0)) {
        string = text->data;
        text->data = NULL;
    }
    base_text_free(text);
    return string;
}

void base_text_free(base_text *text)
{
    base_free(text->data);
    *text = (base_text){0};
}

const char *base_after_prefix(const char *string, const char *prefix)
{
    for (; *prefix; prefix++, string++)
        if (*string != *prefix) return NULL;
    return string;
}

char *base_text_after_mark(char *string)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return strncmp(string, mark, sizeof mark - 1) == 0 ? string + sizeof mark - 1 : string;
}
