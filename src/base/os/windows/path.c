/* Either slash is taken between the parts of a path. Those that are returned have '/', as in C:/Games. */
#include "base/file.h"
#include "base/os/windows/win32.h"
#include "base/system.h"
#include "base/text.h"

#include <string.h>
#include <wchar.h>

#define SEPARATORS "/\\"
#define LONG_MARK L"\\\\?\\"
#define LONG_SHARE_MARK L"\\\\?\\UNC\\"

enum {
    /* Win32 refuses a longer path without the mark. A folder's must leave room for a short name. */
    LONGEST_UNMARKED = MAX_PATH - 13,
    LONGEST_PATH = 32768,
};

static bool is_separator(char character)
{
    return character == '/' || character == '\\';
}

static bool has_drive(const char *path)
{
    return (unsigned)((path[0] | ' ') - 'a') < 26 && path[1] == ':';
}

/* Of "C:/", "C:", "/" or "//server/share/". */
static size_t root_length(const char *path)
{
    if (has_drive(path)) return 2 + is_separator(path[2]);
    if (!is_separator(path[0]) || !is_separator(path[1])) return is_separator(path[0]);
    size_t length = 2;
    for (int part = 0; part < 2; part++) {
        length += strcspn(path + length, SEPARATORS);
        length += path[length] != '\0';
    }
    return length;
}

static char *replace_all(char *text, char old, char new)
{
    for (char *at = text; at && (at = strchr(at, old));)
        *at++ = new;
    return text;
}

/* ---- To and from Win32 ---- */

char *base_os_narrow_path(const wchar_t *path)
{
    const size_t mark = wcslen(LONG_MARK), share_mark = wcslen(LONG_SHARE_MARK);
    bool is_share = wcsncmp(path, LONG_SHARE_MARK, share_mark) == 0;
    if (is_share)
        path += share_mark - 2;
    else if (wcsncmp(path, LONG_MARK, mark) == 0 && path[mark] && path[mark + 1] == ':')
        path += mark;
    char *narrow = replace_all(base_os_narrow(path), '\\', '/');
    if (narrow && is_share) narrow[0] = '/';
    if (narrow && has_drive(narrow)) narrow[0] &= ~' ';
    return narrow;
}

/* It has `room` units before it. */
static wchar_t *full_path(const char *path, size_t room)
{
    BASE_OS_TEXT wide = base_os_widen(path);
    for (wchar_t *at = wide; at && (at = wcschr(at, '/'));)
        *at++ = '\\';
    for (DWORD capacity = MAX_PATH; wide;) {
        wchar_t *full = base_allocate_array(room + capacity, sizeof *full);
        if (!full) return SetLastError(ERROR_NOT_ENOUGH_MEMORY), NULL;
        DWORD length = GetFullPathNameW(wide, capacity, full + room, NULL);
        if (length && length < capacity) return full;
        base_os_free_text(&full);
        if (!length) break;
        capacity = length + 1;
    }
    return NULL;
}

wchar_t *base_os_path(const char *path)
{
    const size_t room = wcslen(LONG_SHARE_MARK);
    wchar_t *buffer = full_path(path, room);
    if (!buffer) return NULL;
    const wchar_t *full = buffer + room, *mark = L"";
    bool is_device = full[0] == '\\' && (full[2] == '?' || full[2] == '.');
    if (wcslen(full) > LONGEST_UNMARKED && !is_device) {
        mark = full[0] == '\\' ? LONG_SHARE_MARK : LONG_MARK;
        full += full[0] == '\\' ? 2 : 0;
    }
    memmove(buffer + wcslen(mark), full, (wcslen(full) + 1) * sizeof *full);
    memcpy(buffer, mark, wcslen(mark) * sizeof *mark);
    return buffer;
}

char *base_path_as_shown(char *path)
{
    return replace_all(path, '/', '\\');
}

/* ---- Parts ---- */

bool base_path_is_absolute(const char *path)
{
    return root_length(path) != 0;
}

char *base_path_join(const char *directory, const char *name)
{
    size_t length = base_path_is_absolute(name) ? 0 : strlen(directory);
    base_text path = {0};
    base_text_append_bytes(&path, directory, length);
    if (length && !is_separator(directory[length - 1]) && !(length == 2 && has_drive(directory)))
        base_text_append_char(&path, '/');
    base_text_append(&path, name);
    return replace_all(base_text_take(&path), '\\', '/');
}

char *base_path_directory(const char *path)
{
    size_t length = (size_t)(base_path_name(path) - path), root = root_length(path);
    if (!length) return base_copy_string(".");
    while (length > root && is_separator(path[length - 1]))
        length--;
    base_text directory = {0};
    base_text_append_bytes(&directory, path, length);
    return replace_all(base_text_take(&directory), '\\', '/');
}

const char *base_path_name(const char *path)
{
    const char *name = path + root_length(path);
    for (const char *at = name; *at; at++)
        if (is_separator(*at)) name = at + 1;
    return name;
}

/* ---- Finding ---- */

char *base_path_absolute(const char *path)
{
    BASE_OS_TEXT full = full_path(*path ? path : ".", 0);
    /* One that Win32 cannot make sense of is left for whoever opens it to report. */
    if (!full) return GetLastError() == ERROR_NOT_ENOUGH_MEMORY ? NULL : base_copy_string(path);
    char *absolute = base_os_narrow_path(full);
    for (size_t length = absolute ? strlen(absolute) : 0;
         length && length > root_length(absolute) && absolute[length - 1] == '/';)
        absolute[--length] = '\0';
    return absolute;
}

char *base_path_resolve(const char *path)
{
    HANDLE file = base_os_open(path, 0, OPEN_EXISTING, 0, NULL);
    if (!file) return NULL;
    BASE_OS_TEXT found = base_reallocate(NULL, LONGEST_PATH * sizeof *found);
    DWORD length = found ? GetFinalPathNameByHandleW(file, found, LONGEST_PATH, 0) : 0;
    CloseHandle(file);
    if (!found) return NULL;
    /* Some drivers, such as those of RAM disks, cannot tell. */
    return length && length < LONGEST_PATH ? base_os_narrow_path(found) : base_path_absolute(path);
}

/* Unlike Windows' own search, it leaves out the working directory. */
char *base_path_search(const char *program)
{
    const char *extension = base_path_extension(program);
    const char *suffix = _stricmp(extension, ".exe") == 0 || _stricmp(extension, ".com") == 0 ? "" : ".exe";
    bool has_folder = base_path_name(program) != program;
    const char *folders = has_folder ? "." : base_environment_get("PATH");
    for (size_t length; folders && *(folders += strspn(folders, ";\"")); folders += length) {
        length = strcspn(folders, ";\"");
        base_text candidate = {0};
        if (!has_folder) base_text_printf(&candidate, "%.*s/", (int)length, folders);
        base_text_printf(&candidate, "%s%s", program, suffix);
        char *found =
            !candidate.failed && base_file_exists(candidate.data) ? base_path_absolute(candidate.data) : NULL;
        base_text_free(&candidate);
        if (found) return found;
    }
    return NULL;
}
