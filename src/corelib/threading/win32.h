/* CoreLib asks for some services as Win32 offers them, and reads their error codes from errno. */
#ifndef GRAFT_CORELIB_THREADING_WIN32_H
#define GRAFT_CORELIB_THREADING_WIN32_H

#include "base/text.h"
#include "corelib/qcall.h"

#include <errno.h>

typedef enum corelib_win32_error {
    WIN32_SUCCESS = 0,
    WIN32_FILE_NOT_FOUND = 2,
    WIN32_ACCESS_DENIED = 5,
    WIN32_INVALID_HANDLE = 6,
    WIN32_NOT_ENOUGH_MEMORY = 8,
    WIN32_INVALID_PARAMETER = 87,
    WIN32_OPEN_FAILED = 110,
    WIN32_INVALID_NAME = 123,
    WIN32_ALREADY_EXISTS = 183,
    WIN32_VARIABLE_NOT_FOUND = 203,
    WIN32_NAME_TOO_LONG = 206,
    WIN32_NOT_OWNER = 288,
    WIN32_TOO_MANY_POSTS = 298,
} corelib_win32_error;

/* Says whether the code is WIN32_SUCCESS. */
BASE_INLINE corelib_bool corelib_win32_result(corelib_win32_error code)
{
    errno = (int)code;
    return code == WIN32_SUCCESS;
}

/* A terminated UTF-16 string as UTF-8, for base_free. NULL is the empty string; out of memory gives NULL. */
BASE_INLINE char *corelib_utf8_from_wide(const uint16_t *string)
{
    size_t length = 0;
    while (string && string[length])
        length++;
    base_text text = {0};
    base_text_append_utf16(&text, string, length);
    return base_text_take(&text);
}

#endif
