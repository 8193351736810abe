#include "base/output.h"

#include "base/file.h"
#include "base/os/windows/win32.h"
#include "base/storage.h"

#include <stdio.h>

bool base_output_check_folder(const char *directory, base_error *error)
{
    DWORD code = base_os_check_can_add_files(directory);
    return !code || base_fail(error, BASE_ERROR_IO, "cannot write in %s: the folder is read-only (%s)",
                              directory, base_os_explain(code).text);
}

/* A folder cannot be locked. The turn is had by whoever makes an event that is named after the folder, and
 * lasts as long as that. */
bool base_output_try_turn(const char *directory, base_output_turn *turn, base_error *error)
{
    HANDLE folder = base_os_open(directory, 0, OPEN_EXISTING, 0, NULL);
    base_os_file_id id = {0};
    DWORD code = base_os_outcome(folder && base_os_identify(folder, &id));
    char name[64];
    (void)snprintf(name, sizeof name, "Global\\graft-output-%lx-%lx-%lx", id.volume, id.high, id.low);
    HANDLE event = code ? NULL : CreateEventA(NULL, FALSE, FALSE, name);
    bool is_ours = event && GetLastError() != ERROR_ALREADY_EXISTS && base_os_is_still_at(folder, directory);
    *turn = (base_output_turn){is_ours, (intptr_t)event};
    if (event && !is_ours) CloseHandle(event);
    if (folder) CloseHandle(folder);
    return !code || code == ERROR_FILE_NOT_FOUND || base_os_fail(code, "open", directory, error);
}

void base_output_end_turn(base_output_turn *turn)
{
    if (turn->is_held) CloseHandle((HANDLE)turn->handle);
    turn->is_held = false;
}

char *base_output_cache_directory(void)
{
    char *data = base_user_data_directory();
    char *cache = data ? base_path_join(data, "graft/cache") : NULL;
    base_free(data);
    return cache;
}

void base_output_touch(const char *path)
{
    HANDLE file = base_os_open(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, 0, NULL);
    if (!file) return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}
