#include "base/error.h"

#include "base/unicode.h"

#include <stdio.h>
#include <string.h>

#define MESSAGE_SIZE sizeof(((base_error *)NULL)->message)

static const char ellipsis[] = "...";

static void mark_as_cut(char *message)
{
    size_t end = base_utf8_boundary(message, MESSAGE_SIZE - sizeof ellipsis);
    memcpy(message + end, ellipsis, sizeof ellipsis);
}

bool base_fail_list(base_error *error, base_error_kind kind, const char *format, va_list arguments)
{
    if (!error) return false;
    char message[MESSAGE_SIZE] = "";
    if (vsnprintf(message, sizeof message, format, arguments) >= (int)sizeof message) mark_as_cut(message);
    memcpy(error->message, message, sizeof message);
    error->kind = kind;
    error->file_name_start = error->file_name_length = 0;
    return false;
}

bool base_fail(base_error *error, base_error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(error, kind, format, arguments);
    va_end(arguments);
    return false;
}

bool base_fail_out_of_memory(base_error *error)
{
    return base_fail(error, BASE_ERROR_OUT_OF_MEMORY, "out of memory");
}

void base_error_mark_file_name(base_error *error, size_t start, size_t length)
{
    if (!error || start + length + strlen(ellipsis) > strlen(error->message)) return;
    error->file_name_start = (uint16_t)start;
    error->file_name_length = (uint16_t)length;
}

bool base_error_add_context(base_error *error, const char *format, ...)
{
    if (!error) return false;
    base_error context;
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(&context, error->kind, format, arguments);
    va_end(arguments);
    size_t start = strlen(context.message) + strlen(": ") + error->file_name_start;
    size_t length = error->file_name_length;
    base_fail(error, error->kind, "%s: %s", context.message, error->message);
    base_error_mark_file_name(error, start, length);
    return false;
}
