#include "base/text.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <stdio.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 128,
};

size_t base_utf8_to_utf16(const char *bytes, size_t size, uint16_t *output)
{
    size_t count = 0;
    for (size_t position = 0; position < size;) {
        base_scalar scalar = base_utf8_read(bytes + position, size - position);
        if (output) base_utf16_write(scalar.value, output + count);
        position += (size_t)scalar.length;
        count += (size_t)base_utf16_length(scalar.value);
    }
    return count;
}

size_t base_utf16_to_utf8(const void *units, size_t count, char *output)
{
    size_t size = 0;
    for (size_t position = 0; position < count;) {
        base_scalar scalar =
            base_utf16_read((const uint8_t *)units + position * sizeof(uint16_t), count - position);
        if (output) base_utf8_write(scalar.value, output + size);
        position += (size_t)scalar.length;
        size += (size_t)base_utf8_length(scalar.value);
    }
    return size;
}

/* Lengthens the text by size bytes and returns where they go. */
static char *extend(base_text *text, size_t size)
{
    if (text->failed) return NULL;
    if (size >= text->capacity - text->length) {
        size_t capacity = BASE_MAX(text->length + size + 1, BASE_MAX(text->capacity * 2, FIRST_CAPACITY));
        char *data = text->is_fixed ? NULL : base_reallocate(text->data, capacity);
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
        base_scalar scalar = base_utf8_read(string + position, size - position);
        position += (size_t)scalar.length;
        if (append_short_escape(text, scalar.value)) continue;
        if (scalar.value < ' ') {
            base_text_printf(text, "\\u%04x", scalar.value);
        } else {
            char *added = extend(text, (size_t)base_utf8_length(scalar.value));
            if (added) base_utf8_write(scalar.value, added);
        }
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
