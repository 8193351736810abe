#include "base/file.h"

#include "base/limits.h"
#include "base/os/windows/win32.h"
#include "base/stream.h"
#include "base/system.h"
#include "base/text.h"
#include "base/thread.h"

#include <inttypes.h>
#include <string.h>
#include <wchar.h>

/* A FILETIME counts from 1601, in steps of 100 ns. */
#define TICKS_BEFORE_1970 UINT64_C(116444736000000000)

/* These classes of information came with version 1709, and only NTFS has them. With them a name can go, or
 * pass to another file, while its file is open. */
#define DISPOSITION_WITH_FLAGS ((FILE_INFO_BY_HANDLE_CLASS)21)
#define RENAME_WITH_FLAGS ((FILE_INFO_BY_HANDLE_CLASS)22)

enum {
    REMOVES = 1,
    REPLACES = 1,
    AS_POSIX_DOES = 2,

    /* A virus scanner or an indexer may hold a new file for a moment. */
    RENAME_TRIES = 10,
    MILLISECONDS_BETWEEN_TRIES = 20,
};

/* Of the name itself, even if it is a link. INVALID_FILE_ATTRIBUTES if there is none. */
static DWORD attributes_of(const char *path)
{
    BASE_OS_TEXT wide = base_os_path(path);
    return wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
}

static bool has_attribute(DWORD attributes, DWORD wanted)
{
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & wanted;
}

/* ---- Reading ---- */

/* NULL on failure. */
static HANDLE open_regular(const char *path, size_t *size, base_error *error)
{
    HANDLE file = base_os_open(path, GENERIC_READ, OPEN_EXISTING, 0, NULL);
    FILE_STANDARD_INFO status;
    if (file && GetFileType(file) != FILE_TYPE_DISK) {
        base_fail(error, BASE_ERROR_IO, "cannot open %s: it is not a regular file", path);
    } else if (!file || !GetFileInformationByHandleEx(file, FileStandardInfo, &status, sizeof status)) {
        base_os_fail(GetLastError(), "open", path, error);
    } else if (status.Directory) {
        base_fail(error, BASE_ERROR_IO, "cannot open %s: it is a directory", path);
    } else if (status.EndOfFile.QuadPart > BASE_MAX_FILE_SIZE) {
        base_fail(error, BASE_ERROR_IO, "cannot open %s: it is over the limit of %d MB", path,
                  BASE_MAX_FILE_SIZE >> 20);
    } else {
        *size = (size_t)status.EndOfFile.QuadPart;
        return file;
    }
    if (file) CloseHandle(file);
    return NULL;
}

bool base_file_map(const char *path, base_mapping *mapping, base_error *error)
{
    *mapping = (base_mapping){0};
    size_t size;
    HANDLE file = open_regular(path, &size, error);
    if (!file) return false;
    HANDLE section = size ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, (DWORD)size, NULL) : NULL;
    void *bytes = section ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, size) : NULL;
    DWORD code = GetLastError();
    if (section) CloseHandle(section);
    CloseHandle(file);
    if (size && !bytes) return base_os_fail(code, "map", path, error);
    *mapping = (base_mapping){bytes, size};
    return true;
}

void base_file_unmap(base_mapping *mapping)
{
    if (mapping->size) UnmapViewOfFile(mapping->bytes);
    *mapping = (base_mapping){0};
}

/* Reads to the end whatever the expected size, since the file may be changing. */
static DWORD read_all(HANDLE file, char **bytes, size_t *size)
{
    size_t capacity = 0, expected = *size, count = 1;
    for (*size = 0; count; *size += count) {
        if (*size == capacity) {
            if (capacity > BASE_MAX_FILE_SIZE) return ERROR_FILE_TOO_LARGE;
            capacity = capacity ? capacity * 2 + 4096 : expected + 1;
            char *larger = base_reallocate(*bytes, capacity);
            if (!larger) return ERROR_NOT_ENOUGH_MEMORY;
            *bytes = larger;
        }
        DWORD code = base_os_read(file, *bytes + *size, capacity - *size, &count);
        if (code) return code;
    }
    (*bytes)[*size] = '\0';
    return 0;
}

char *base_file_read(const char *path, size_t *size, base_error *error)
{
    size_t length;
    HANDLE file = open_regular(path, &length, error);
    if (!file) return NULL;
    char *bytes = NULL;
    DWORD code = read_all(file, &bytes, &length);
    CloseHandle(file);
    if (code) return base_free(bytes), base_os_fail(code, "read", path, error), NULL;
    if (size) *size = length;
    return bytes;
}

/* ---- Renaming and removing ---- */

static void make_writable(const char *path)
{
    BASE_OS_TEXT wide = base_os_path(path);
    DWORD attributes = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    if (has_attribute(attributes, FILE_ATTRIBUTE_READONLY))
        SetFileAttributesW(wide, attributes & ~(DWORD)FILE_ATTRIBUTE_READONLY);
}

bool base_file_remove(const char *path)
{
    make_writable(path);
    HANDLE file = base_os_open(path, DELETE, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (!file) return false;
    DWORD flags = REMOVES | AS_POSIX_DOES;
    FILE_DISPOSITION_INFO once_closed = {TRUE};
    bool is_removed = SetFileInformationByHandle(file, DISPOSITION_WITH_FLAGS, &flags, sizeof flags) ||
                      SetFileInformationByHandle(file, FileDispositionInfo, &once_closed, sizeof once_closed);
    CloseHandle(file);
    return is_removed;
}

static DWORD move(const char *from, const char *to)
{
    BASE_OS_TEXT source = base_os_path(from);
    BASE_OS_TEXT target = source ? base_os_path(to) : NULL;
    return base_os_outcome(target &&
                           MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
}

static bool move_over_open_file(const char *from, const char *to)
{
    BASE_OS_TEXT target = base_os_path(to);
    size_t name_size = target ? wcslen(target) * sizeof *target : 0,
           size = sizeof(FILE_RENAME_INFO) + name_size;
    FILE_RENAME_INFO *request = target ? base_allocate(size) : NULL;
    HANDLE file =
        request ? base_os_open(from, DELETE, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, NULL) : NULL;
    bool is_moved = false;
    if (file) {
        memcpy(request, &(DWORD){REPLACES | AS_POSIX_DOES}, sizeof(DWORD));
        request->FileNameLength = (DWORD)name_size;
        memcpy((char *)request + offsetof(FILE_RENAME_INFO, FileName), target, name_size);
        is_moved = SetFileInformationByHandle(file, RENAME_WITH_FLAGS, request, (DWORD)size);
        CloseHandle(file);
    }
    base_free(request);
    return is_moved;
}

/* For base_free. */
static char *unused_name_beside(const char *path)
{
    base_text name = {0};
    base_text_printf(&name, "%s.%x-%" PRIx64 "-%" PRIx64 ".tmp", path, base_process_id(), base_thread_id(),
                     base_time_nanoseconds());
    return base_text_take(&name);
}

static char *temporary_path(const char *name)
{
    wchar_t folder[MAX_PATH + 1];
    char *parent = GetTempPathW(BASE_COUNT(folder), folder) ? base_os_narrow_path(folder) : NULL;
    char *path = parent ? base_path_join(parent, name) : NULL;
    base_free(parent);
    return path;
}

/* A file that is mapped, as a running program or DLL is, can be neither replaced nor removed, but it can be
 * moved. It goes among the temporary files if those are on its drive. */
static bool move_over_mapped_file(const char *from, const char *to)
{
    char *beside = unused_name_beside(to), *away = beside ? temporary_path(base_path_name(beside)) : NULL;
    const char *aside = !away ? NULL : !move(to, away) ? away : !move(to, beside) ? beside : NULL;
    bool is_moved = aside && !move(from, to);
    if (is_moved)
        base_file_remove(aside);
    else if (aside)
        move(aside, to);
    base_free(beside);
    base_free(away);
    return is_moved;
}

static DWORD rename_file(const char *from, const char *to)
{
    for (int tries = 1;; tries++) {
        DWORD code = move(from, to);
        bool is_held = code == ERROR_ACCESS_DENIED || code == ERROR_SHARING_VIOLATION;
        if (!is_held || tries == RENAME_TRIES || base_directory_exists(to)) return code;
        make_writable(to);
        if (move_over_open_file(from, to) || move_over_mapped_file(from, to)) return 0;
        base_thread_sleep(MILLISECONDS_BETWEEN_TRIES);
    }
}

bool base_file_rename(const char *from, const char *to, base_error *error)
{
    DWORD code = rename_file(from, to);
    return !code || base_os_fail(code, "move a file to", to, error);
}

/* ---- Writing ---- */

static DWORD write_all(const char *path, DWORD access, DWORD disposition, const void *bytes, size_t size)
{
    HANDLE file = base_os_open(path, access, disposition, 0, NULL);
    if (!file) return GetLastError();
    DWORD code = base_os_write(file, bytes, size);
    CloseHandle(file);
    return code;
}

static DWORD replace(const char *path, const void *bytes, size_t size)
{
    char *temporary = unused_name_beside(path);
    if (!temporary) return ERROR_NOT_ENOUGH_MEMORY;
    DWORD code = write_all(temporary, GENERIC_WRITE, CREATE_NEW, bytes, size);
    if (!code) code = rename_file(temporary, path);
    if (code && code != ERROR_FILE_EXISTS) base_file_remove(temporary);
    base_free(temporary);
    return code;
}

/* Such as NUL, or a named pipe. */
static bool is_device(const char *path)
{
    BASE_OS_TEXT wide = base_os_path(path);
    return wide && wcsncmp(wide, L"\\\\.\\", 4) == 0;
}

bool base_file_write(const char *path, const void *bytes, size_t size, base_error *error)
{
    DWORD code = is_device(path) ? write_all(path, GENERIC_WRITE, OPEN_EXISTING, bytes, size)
                 : has_attribute(attributes_of(path), FILE_ATTRIBUTE_REPARSE_POINT)
                     ? write_all(path, GENERIC_WRITE, CREATE_ALWAYS, bytes, size)
                     : replace(path, bytes, size);
    return !code || base_os_fail(code, "write", path, error);
}

bool base_file_check_writable(const char *path, base_error *error)
{
    if (is_device(path)) return true;
    if (base_directory_exists(path))
        return base_fail(error, BASE_ERROR_IO, "cannot write %s: it is a directory", path);
    if (!base_path_is_taken(path) && GetLastError() != ERROR_FILE_NOT_FOUND)
        return base_os_fail(GetLastError(), "write", path, error);
    char *directory = base_path_directory(path);
    DWORD code = directory ? base_os_check_can_add_files(directory) : ERROR_NOT_ENOUGH_MEMORY;
    base_free(directory);
    return !code || base_os_fail(code, "write", path, error);
}

bool base_file_copy(const char *from, const char *to, base_error *error)
{
    base_mapping source;
    if (!base_file_map(from, &source, error)) return false;
    DWORD code = replace(to, source.bytes, source.size);
    base_file_unmap(&source);
    if (code) return base_os_fail(code, "write", to, error);
    base_file_status status;
    if (base_file_get_status(from, &status)) base_file_set_modified(to, status.modified);
    return true;
}

bool base_file_append(const char *path, const void *bytes, size_t size, base_error *error)
{
    DWORD code = write_all(path, FILE_APPEND_DATA, OPEN_ALWAYS, bytes, size);
    return !code || base_os_fail(code, "write", path, error);
}

/* ---- Status ---- */

static base_file_status status_of(DWORD attributes, FILETIME written, DWORD size_high, DWORD size_low)
{
    uint64_t ticks = (uint64_t)written.dwHighDateTime << 32 | written.dwLowDateTime;
    return (base_file_status){.size = (uint64_t)size_high << 32 | size_low,
                              .modified = (ticks - BASE_MIN(ticks, TICKS_BEFORE_1970)) * 100,
                              .is_directory = attributes & FILE_ATTRIBUTE_DIRECTORY};
}

static bool get_status_through_link(const char *path, base_file_status *status)
{
    HANDLE file = base_os_open(path, 0, OPEN_EXISTING, 0, NULL);
    BY_HANDLE_FILE_INFORMATION found;
    bool is_found = file && GetFileInformationByHandle(file, &found);
    if (file) CloseHandle(file);
    if (is_found)
        *status =
            status_of(found.dwFileAttributes, found.ftLastWriteTime, found.nFileSizeHigh, found.nFileSizeLow);
    return is_found;
}

bool base_file_get_status(const char *path, base_file_status *status)
{
    BASE_OS_TEXT wide = base_os_path(path);
    WIN32_FILE_ATTRIBUTE_DATA found;
    if (!wide || !GetFileAttributesExW(wide, GetFileExInfoStandard, &found)) return false;
    if (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) return get_status_through_link(path, status);
    *status =
        status_of(found.dwFileAttributes, found.ftLastWriteTime, found.nFileSizeHigh, found.nFileSizeLow);
    return true;
}

void base_file_set_modified(const char *path, uint64_t modified)
{
    HANDLE file = base_os_open(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, 0, NULL);
    if (!file) return;
    uint64_t ticks = modified / 100 + TICKS_BEFORE_1970;
    SetFileTime(file, NULL, NULL, &(FILETIME){(DWORD)ticks, (DWORD)(ticks >> 32)});
    CloseHandle(file);
}

bool base_path_is_taken(const char *path)
{
    return attributes_of(path) != INVALID_FILE_ATTRIBUTES;
}

/* ---- Directories ---- */

static DWORD make_directory(const char *path)
{
    BASE_OS_TEXT wide = base_os_path(path);
    DWORD code = base_os_outcome(wide && CreateDirectoryW(wide, NULL));
    return code && base_directory_exists(path) ? 0 : code;
}

static DWORD make_directories(const char *absolute)
{
    DWORD code = make_directory(absolute);
    if (code != ERROR_PATH_NOT_FOUND || !*base_path_name(absolute)) return code;
    char *parent = base_path_directory(absolute);
    code = parent ? make_directories(parent) : ERROR_NOT_ENOUGH_MEMORY;
    base_free(parent);
    return code ? code : make_directory(absolute);
}

bool base_directory_create(const char *path, base_error *error)
{
    char *absolute = base_path_absolute(path);
    DWORD code = absolute ? make_directories(absolute) : ERROR_NOT_ENOUGH_MEMORY;
    base_free(absolute);
    return !code || base_os_fail(code, "create the directory", path, error);
}

/* Each user has a folder for temporary files that others cannot read. */
char *base_directory_create_temporary(base_error *error)
{
    uint64_t random;
    if (!base_random_bytes(&random, sizeof random, error)) return NULL;
    base_text name = {0};
    base_text_printf(&name, "graft-%012" PRIx64, random >> 16);
    char *path = name.failed ? NULL : temporary_path(name.data);
    base_text_free(&name);
    if (!path) return base_fail_out_of_memory(error), NULL;
    BASE_OS_TEXT wide = base_os_path(path);
    if (wide && CreateDirectoryW(wide, NULL)) return path;
    base_os_fail(GetLastError(), "create the directory", path, error);
    base_free(path);
    return NULL;
}

static bool remove_entry(const char *name, void *directory)
{
    char *path = base_path_join(directory, name);
    bool is_removed = path && base_directory_remove_tree(path);
    base_free(path);
    return is_removed;
}

bool base_directory_remove_tree(const char *path)
{
    DWORD attributes = attributes_of(path);
    if (has_attribute(attributes, FILE_ATTRIBUTE_DIRECTORY) && !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        base_directory_list(path, remove_entry, (void *)path, NULL);
    return base_file_remove(path);
}

bool base_directory_list_unsorted(const char *path, base_directory_visitor *visit, void *context,
                                  base_error *error)
{
    char *everything = base_path_join(path, "*");
    BASE_OS_TEXT pattern = everything ? base_os_path(everything) : NULL;
    base_free(everything);
    if (!pattern)
        return base_os_fail(everything ? GetLastError() : ERROR_NOT_ENOUGH_MEMORY, "list", path, error);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(pattern, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL,
                                     FIND_FIRST_EX_LARGE_FETCH);
    DWORD code = base_os_outcome(search != INVALID_HANDLE_VALUE);
    /* An empty drive does not even have "." and "..". */
    if (code)
        return (code == ERROR_FILE_NOT_FOUND && base_directory_exists(path)) ||
               base_os_fail(code, "list", path, error);
    for (; !code; code = base_os_outcome(FindNextFileW(search, &entry))) {
        char name[3 * MAX_PATH];
        base_utf16_to_utf8(entry.cFileName, wcslen(entry.cFileName) + 1, name);
        if (!visit(name, context)) break;
    }
    FindClose(search);
    return !code || code == ERROR_NO_MORE_FILES || base_os_fail(code, "list", path, error);
}
