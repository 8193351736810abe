#include "base/os/windows/win32.h"

#include "base/system.h"
#include "base/text.h"
#include "base/thread.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

/* ---- Text ---- */

wchar_t *base_os_widen(const char *text)
{
    size_t size = strlen(text) + 1;
    wchar_t *wide = base_allocate_array(size, sizeof *wide);
    if (wide)
        base_utf8_to_utf16(text, size, wide);
    else
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return wide;
}

char *base_os_narrow(const wchar_t *text)
{
    base_text narrow = {0};
    base_text_append_utf16(&narrow, text, wcslen(text));
    return base_text_take(&narrow);
}

/* ---- Errors ---- */

base_os_reason base_os_explain(DWORD code)
{
    base_os_reason reason = {0};
    wchar_t words[sizeof reason.text / 3];
    const DWORD how =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    size_t length = FormatMessageW(how, NULL, code, 0, words, BASE_COUNT(words), NULL);
    while (length && wcschr(L". \r\n", words[length - 1]))
        length--;
    if (length)
        base_utf16_to_utf8(words, length, reason.text);
    else
        (void)snprintf(reason.text, sizeof reason.text, "Windows error %lu", code);
    return reason;
}

bool base_os_fail(DWORD code, const char *action, const char *path, base_error *error)
{
    base_error_kind kind = BASE_ERROR_IO;
    if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND || code == ERROR_INVALID_NAME ||
        code == ERROR_INVALID_DRIVE || code == ERROR_DIRECTORY)
        kind = BASE_ERROR_FILE_NOT_FOUND;
    if (code == ERROR_NOT_ENOUGH_MEMORY || code == ERROR_OUTOFMEMORY) kind = BASE_ERROR_OUT_OF_MEMORY;
    return error && base_fail(error, kind, "cannot %s %s: %s", action, path, base_os_explain(code).text);
}

/* ---- Calls that block ---- */

typedef struct opening {
    const wchar_t *path;
    DWORD access, disposition, flags;
    SECURITY_ATTRIBUTES *security;
    HANDLE file;
} opening;

static void open_file(void *argument)
{
    opening *self = argument;
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    self->file = CreateFileW(self->path, self->access, sharing, self->security, self->disposition,
                             self->flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

HANDLE base_os_open(const char *path, DWORD access, DWORD disposition, DWORD flags,
                    SECURITY_ATTRIBUTES *security)
{
    BASE_OS_TEXT wide = base_os_path(path);
    opening self = {wide, access, disposition, flags, security, INVALID_HANDLE_VALUE};
    if (wide) base_run_blocking(open_file, &self);
    return self.file == INVALID_HANDLE_VALUE ? NULL : self.file;
}

typedef struct transfer {
    HANDLE file;
    void *bytes;
    DWORD size, count, code;
} transfer;

static transfer piece_of(HANDLE file, const void *bytes, size_t size)
{
    enum {
        LARGEST_PIECE = 16 << 20 /* A network drive may refuse more. */
    };
    return (transfer){.file = file, .bytes = (void *)bytes, .size = (DWORD)BASE_MIN(size, LARGEST_PIECE)};
}

static void read_piece(void *argument)
{
    transfer *self = argument;
    self->code = base_os_outcome(ReadFile(self->file, self->bytes, self->size, &self->count, NULL));
}

DWORD base_os_read(HANDLE file, void *bytes, size_t size, size_t *count)
{
    transfer piece = piece_of(file, bytes, size);
    base_run_blocking(read_piece, &piece);
    *count = piece.code ? 0 : piece.count;
    return piece.code == ERROR_BROKEN_PIPE || piece.code == ERROR_HANDLE_EOF ? 0 : piece.code;
}

static void write_piece(void *argument)
{
    transfer *self = argument;
    self->code = base_os_outcome(WriteFile(self->file, self->bytes, self->size, &self->count, NULL));
}

DWORD base_os_write(HANDLE file, const void *bytes, size_t size)
{
    for (size_t written = 0; written < size;) {
        transfer piece = piece_of(file, (const uint8_t *)bytes + written, size - written);
        base_run_blocking(write_piece, &piece);
        if (piece.code) return piece.code;
        written += piece.count;
    }
    return 0;
}

typedef struct waiting {
    HANDLE object;
    DWORD milliseconds, result;
} waiting;

static void wait_for_object(void *argument)
{
    waiting *self = argument;
    self->result = WaitForSingleObject(self->object, self->milliseconds);
}

bool base_os_await(HANDLE object, DWORD milliseconds)
{
    waiting self = {object, milliseconds, WAIT_FAILED};
    base_run_blocking(wait_for_object, &self);
    return self.result == WAIT_OBJECT_0;
}

/* ---- Time ---- */

DWORD base_os_milliseconds_until(uint64_t deadline)
{
    if (deadline == UINT64_MAX) return INFINITE;
    uint64_t now = base_time_nanoseconds();
    return deadline > now ? (DWORD)BASE_MIN((deadline - now - 1) / 1000000 + 1, INFINITE - 1) : 0;
}

HANDLE base_os_new_timer(void)
{
    const DWORD high_resolution = 2; /* From version 1803 on. */
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS);
    return timer ? timer : CreateWaitableTimerExW(NULL, NULL, 0, TIMER_ALL_ACCESS);
}

bool base_os_set_timer(HANDLE timer, uint64_t nanoseconds)
{
    LARGE_INTEGER from_now = {.QuadPart = -(int64_t)(nanoseconds / 100 + 1)};
    return SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE);
}

/* ---- Files ---- */

bool base_os_identify(HANDLE file, base_os_file_id *id)
{
    BY_HANDLE_FILE_INFORMATION found;
    if (!GetFileInformationByHandle(file, &found)) return false;
    *id = (base_os_file_id){found.dwVolumeSerialNumber, found.nFileIndexHigh, found.nFileIndexLow};
    return true;
}

bool base_os_is_still_at(HANDLE file, const char *path)
{
    HANDLE again = base_os_open(path, 0, OPEN_EXISTING, 0, NULL);
    base_os_file_id opened, named;
    bool is_same = again && base_os_identify(file, &opened) && base_os_identify(again, &named) &&
                   memcmp(&opened, &named, sizeof named) == 0;
    if (again) CloseHandle(again);
    return is_same;
}

DWORD base_os_check_can_add_files(const char *directory)
{
    HANDLE opened = base_os_open(directory, FILE_ADD_FILE, OPEN_EXISTING, 0, NULL);
    DWORD code = opened ? 0 : GetLastError();
    if (opened) CloseHandle(opened);
    return code == ERROR_SHARING_VIOLATION ? 0 : code;
}

/* ---- Libraries ---- */

typedef struct late_search {
    const wchar_t *library;
    const char *name;
    void *function;
} late_search;

static void find_late_function(void *argument)
{
    late_search *self = argument;
    DWORD code = GetLastError();
    HMODULE library = LoadLibraryExW(self->library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    self->function = library ? (void *)GetProcAddress(library, self->name) : NULL;
    SetLastError(code);
}

void *base_os_late_function(void **cache, const wchar_t *library, const char *name)
{
    late_search self = {library, name, BASE_LOAD_ACQUIRE(cache)};
    if (self.function) return self.function;
    base_run_blocking(find_late_function, &self);
    BASE_STORE_RELEASE(cache, self.function);
    return self.function;
}
