/* From errno to an error about a file. */
#ifndef GRAFT_BASE_OS_POSIX_FAILURE_H
#define GRAFT_BASE_OS_POSIX_FAILURE_H

#include "base/error.h"

#include <errno.h>
#include <string.h>

static inline bool base_fail_with_errno(int code, const char *action, const char *path, base_error *error)
{
    base_error_kind kind = BASE_ERROR_IO;
    if (code == ENOENT || code == ENOTDIR) kind = BASE_ERROR_FILE_NOT_FOUND;
    if (code == ENOMEM) kind = BASE_ERROR_OUT_OF_MEMORY;
    return base_fail(error, kind, "cannot %s %s: %s", action, path, strerror(code));
}

#endif
