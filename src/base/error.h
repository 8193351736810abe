/* Errors are values. A function that can fail takes a base_error as its last argument, returns false or
 * NULL, and fills the record only then. The pointer may always be NULL. Filling one never allocates. */
#ifndef GRAFT_BASE_ERROR_H
#define GRAFT_BASE_ERROR_H

#include "base/compiler.h"

#include <stdarg.h>

typedef enum base_error_kind {
    BASE_ERROR_NONE,
    BASE_ERROR_OUT_OF_MEMORY,
    BASE_ERROR_IO,
    BASE_ERROR_FILE_NOT_FOUND,
    BASE_ERROR_FILE_LOAD,
    BASE_ERROR_BAD_IMAGE,
    BASE_ERROR_TYPE_LOAD,
    BASE_ERROR_MISSING_METHOD,
    BASE_ERROR_MISSING_FIELD,
    BASE_ERROR_TYPE_ACCESS,
    BASE_ERROR_METHOD_ACCESS,
    BASE_ERROR_FIELD_ACCESS,
    BASE_ERROR_INVALID_PROGRAM,
    BASE_ERROR_NOT_SUPPORTED,
    BASE_ERROR_PLATFORM_NOT_SUPPORTED,
    BASE_ERROR_ARGUMENT,
    BASE_ERROR_INVALID_OPERATION,
    BASE_ERROR_DLL_NOT_FOUND,
    BASE_ERROR_ENTRY_POINT_NOT_FOUND,
    BASE_ERROR_MARSHAL,
    BASE_ERROR_AMBIGUOUS,
    BASE_ERROR_AMBIGUOUS_MATCH,
    BASE_ERROR_VERIFICATION, /* A generic method's arguments violate its constraints. */
    BASE_ERROR_EXCEPTION,    /* A managed exception is pending on the thread. */
} base_error_kind;

typedef struct base_error {
    base_error_kind kind;
    /* The part of the message that names a file or assembly that could not be loaded. Often empty. */
    uint16_t file_name_start, file_name_length;
    char message[512]; /* UTF-8. One that is too long is cut between characters and ends in "...". */
} base_error;

/* All return false, for `return base_fail(...)`. An argument may be error->message itself. */
bool base_fail(base_error *error, base_error_kind kind, const char *format, ...) BASE_COLD BASE_PRINTF(3, 4);
bool base_fail_list(base_error *error, base_error_kind kind, const char *format, va_list arguments) BASE_COLD
    BASE_PRINTF(3, 0);
bool base_fail_out_of_memory(base_error *error) BASE_COLD;

/* For a filled error whose message goes on after the name. Does nothing if the name was cut off. */
void base_error_mark_file_name(base_error *error, size_t start, size_t length) BASE_COLD;
/* Turns the message into "context: message", and keeps the kind and the file name. */
bool base_error_add_context(base_error *error, const char *format, ...) BASE_COLD BASE_PRINTF(2, 3);

#endif
