/* A growing UTF-8 string on the C heap, and conversion to and from UTF-16. A zeroed base_text is empty and
 * valid. Running out of memory sets `failed` and drops all later additions, so check once at the end. */
#ifndef GRAFT_BASE_TEXT_H
#define GRAFT_BASE_TEXT_H

#include "base/compiler.h"

#include <stdarg.h>

typedef struct base_text {
    char *data; /* Terminated, or NULL while nothing was added. */
    size_t length;
    size_t capacity;
    bool failed;
    bool is_fixed; /* See base_text_in. */
} base_text;

/* A text in the caller's buffer, for a signal handler: it fails where another would allocate. It is neither
 * taken nor freed. */
BASE_INLINE base_text base_text_in(char *buffer, size_t capacity)
{
    *buffer = '\0';
    return (base_text){.data = buffer, .capacity = capacity, .is_fixed = true};
}

void base_text_append(base_text *text, const char *string);
void base_text_append_bytes(base_text *text, const void *bytes, size_t size);
void base_text_append_char(base_text *text, char character);
void base_text_append_utf16(base_text *text, const uint16_t *units, size_t count);
void base_text_printf(base_text *text, const char *format, ...) BASE_PRINTF(2, 3);
void base_text_vprintf(base_text *text, const char *format, va_list arguments) BASE_PRINTF(2, 0);

/* Each adds a whole literal, with its quotes. The C literal is plain ASCII, keeps every byte, and is also
 * safe inside a comment. In JSON, bytes that are not UTF-8 become U+FFFD. */
void base_text_append_json_string(base_text *text, const char *string);
void base_text_append_c_string(base_text *text, const char *string);

/* Never NULL. Valid until the text next changes. */
const char *base_text_string(const base_text *text);
/* Shortens the text to at most length bytes. */
void base_text_truncate(base_text *text, size_t length);
/* Hands over the string, for base_free, and leaves the text empty. NULL if the text failed. */
char *base_text_take(base_text *text);
void base_text_free(base_text *text);

/* What follows the prefix, or NULL if the string does not start with it. */
const char *base_after_prefix(const char *string, const char *prefix);

/* Passes over the byte-order mark that some editors put at the start of a UTF-8 file. */
char *base_text_after_mark(char *string);

/* Each returns the length of the result and adds no terminator. With a NULL output it only measures. What
 * is ill-formed becomes U+FFFD. The UTF-16 input need not be aligned. */
size_t base_utf8_to_utf16(const char *bytes, size_t size, uint16_t *output);
size_t base_utf16_to_utf8(const void *units, size_t count, char *output);

#endif
