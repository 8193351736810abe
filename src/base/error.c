#include "base/error.h"

#include "base/unicode.h"

#include <stdio.h>
#include <string.h>

#define MESSAGE_SIZE sizeof(((base_error *)NULL)->message)

static void mark_as_cut(char *message)
{
    static const char ellipsis[] = "...";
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

bool base_error_add_context(base_error *error, const char *format, ...)
{
    if (!error) return false;
    base_error context;
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(&context, error->kind, format, arguments);
    va_end(arguments);
    return base_fail(error, error->kind, "%s: %s", context.message, error->message);
}
