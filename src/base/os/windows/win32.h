/* What this folder's files share: UTF-16, paths as Win32 wants them, error codes, and the calls that block.
 *
 * Graft needs Windows 10. A function that returns a DWORD gives 0 or an error code. */
#ifndef GRAFT_BASE_OS_WINDOWS_WIN32_H
#define GRAFT_BASE_OS_WINDOWS_WIN32_H

#include "base/error.h"
#include "base/memory.h"

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum {
    BASE_OS_PAGE_SIZE = 4096
};

/* These are for base_free, and NULL when out of memory. A path gets '/' between its parts. */
wchar_t *base_os_widen(const char *text);
char *base_os_narrow(const wchar_t *text);
char *base_os_narrow_path(const wchar_t *path);
/* Absolute, and marked as Win32 needs it if it is long. NULL sets the thread's last error. */
wchar_t *base_os_path(const char *path);

static inline void base_os_free_text(wchar_t **text)
{
    DWORD code = GetLastError();
    base_free(*text);
    SetLastError(code);
}

/* Declares a variable for one of those, which is freed as its block ends. */
#define BASE_OS_TEXT BASE_CLEANUP(base_os_free_text) wchar_t *

static inline DWORD base_os_outcome(BOOL has_succeeded)
{
    return has_succeeded ? 0 : GetLastError();
}

/* The system's words for a code, with no full stop. */
typedef struct base_os_reason {
    char text[320];
} base_os_reason;
base_os_reason base_os_explain(DWORD code);
/* "cannot ACTION PATH: REASON", of the kind that file.h says. */
bool base_os_fail(DWORD code, const char *action, const char *path, base_error *error);

/* ---- These block through the hook of thread.h. ---- */

/* Opens a file or a directory, and keeps nobody from writing, renaming or removing it. NULL sets the thread's
 * last error. `security` may be NULL. */
HANDLE base_os_open(const char *path, DWORD access, DWORD disposition, DWORD flags,
                    SECURITY_ATTRIBUTES *security);
/* *count is 0 at the end of a file or a pipe. */
DWORD base_os_read(HANDLE file, void *bytes, size_t size, size_t *count);
DWORD base_os_write(HANDLE file, const void *bytes, size_t size);
/* Whether the object was signalled in time. */
bool base_os_await(HANDLE object, DWORD milliseconds);

/* ---- The rest ---- */

/* Until a base_time_nanoseconds value, rounded up. UINT64_MAX is INFINITE. */
DWORD base_os_milliseconds_until(uint64_t deadline);
/* One that is not bound to the system's tick of 16 ms. NULL on failure. */
HANDLE base_os_new_timer(void);
bool base_os_set_timer(HANDLE timer, uint64_t nanoseconds);

/* What tells one file from every other. */
typedef struct base_os_file_id {
    DWORD volume, high, low;
} base_os_file_id;
bool base_os_identify(HANDLE file, base_os_file_id *id);
/* Whether the path still leads to the open file. */
bool base_os_is_still_at(HANDLE file, const char *path);
DWORD base_os_check_can_add_files(const char *directory);

/* A function of one of the system's DLLs that most programs need not load. NULL if there is none. */
void *base_os_late_function(void **cache, const wchar_t *library, const char *name);

/* A program to start. Both lists end with NULL. What is NULL is as this process has it. */
typedef struct base_os_launch {
    const char *program; /* Its path. */
    const char *const *arguments;
    const char *const *environment;
    const char *directory;
    HANDLE input, output, errors;
    HANDLE job;
} base_os_launch;
DWORD base_os_spawn(const base_os_launch *launch, HANDLE *process);
/* Its processes end when it is closed. NULL on failure. */
HANDLE base_os_new_job(bool takes_descendants);

#endif
