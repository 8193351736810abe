/* Shared libraries, which are DLLs here. */
#include "base/file.h"
#include "base/number.h"
#include "base/os/windows/win32.h"
#include "base/system.h"
#include "base/text.h"
#include "base/thread.h"

#include <psapi.h>
#include <string.h>

enum {
    LONGEST_PATH = 32768,
    MOST_LIBRARIES = 1024,
};

/* All of these wait for the loader's lock. */
typedef struct loader_call {
    const wchar_t *path;
    DWORD flags, code;
    HMODULE library;
    const char *name;
    void *symbol;
} loader_call;

/* Windows would otherwise show a dialog for a damaged file. */
static void load(void *argument)
{
    loader_call *call = argument;
    DWORD earlier_mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &earlier_mode);
    if (call->path)
        call->library = LoadLibraryExW(call->path, NULL, call->flags);
    else
        GetModuleHandleExW(0, NULL, &call->library);
    call->code = base_os_outcome(call->library != NULL);
    SetThreadErrorMode(earlier_mode, NULL);
}

/* A library's own folder is searched for those that it needs. */
static loader_call open_with(const char *path, DWORD flags)
{
    bool has_folder = path && base_path_name(path) != path;
    BASE_OS_TEXT wide = !path ? NULL : has_folder ? base_os_path(path) : base_os_widen(path);
    if (has_folder) flags = (flags & LOAD_LIBRARY_AS_DATAFILE) | LOAD_WITH_ALTERED_SEARCH_PATH;
    loader_call call = {.path = wide, .flags = flags, .code = GetLastError()};
    if (wide || !path) base_run_blocking(load, &call);
    return call;
}

base_library *base_library_find(const char *name, uint32_t search_path, base_error *error)
{
    /* DllImportSearchPath has Win32's numbers. The first of them is only for a whole path. */
    const DWORD places = LOAD_LIBRARY_SEARCH_APPLICATION_DIR | LOAD_LIBRARY_SEARCH_USER_DIRS |
                         LOAD_LIBRARY_SEARCH_SYSTEM32 | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    loader_call call = open_with(name, search_path & places);
    if (call.library) return (base_library *)call.library;
    base_os_reason reason = base_os_explain(call.code);
    bool lacks_another = call.code == ERROR_MOD_NOT_FOUND && name && base_file_exists(name);
    base_fail(error, BASE_ERROR_DLL_NOT_FOUND, "%s: %s", name ? name : "this program",
              lacks_another                       ? "a DLL that it needs was not found"
              : call.code == ERROR_BAD_EXE_FORMAT ? "it is damaged, or is no DLL for x64"
                                                  : reason.text);
    return NULL;
}

base_library *base_library_open(const char *path, base_error *error)
{
    return base_library_find(path, 0, error);
}

bool base_library_exists(const char *path)
{
    HMODULE as_data = open_with(path, LOAD_LIBRARY_AS_DATAFILE).library;
    base_library_close((base_library *)as_data);
    return as_data != NULL;
}

static void find_symbol(void *argument)
{
    loader_call *call = argument;
    call->symbol = (void *)GetProcAddress(call->library, call->name);
}

/* "#12" is the export with that ordinal. */
void *base_library_symbol(base_library *library, const char *name)
{
    uint32_t ordinal;
    bool is_ordinal = *name == '#' && base_parse_number(name + 1, UINT16_MAX, &ordinal);
    loader_call call = {.library = (HMODULE)library, .name = is_ordinal ? MAKEINTRESOURCEA(ordinal) : name};
    base_run_blocking(find_symbol, &call);
    return call.symbol;
}

static void unload(void *library)
{
    FreeLibrary(library);
}

void base_library_close(base_library *library)
{
    if (library) base_run_blocking(unload, library);
}

/* ---- Their files ---- */

static char *file_of(HMODULE library)
{
    BASE_OS_TEXT wide = base_reallocate(NULL, LONGEST_PATH * sizeof *wide);
    return wide && GetModuleFileNameW(library, wide, LONGEST_PATH) ? base_os_narrow_path(wide) : NULL;
}

static char *resolved_file_of(HMODULE library)
{
    char *path = file_of(library), *resolved = path ? base_path_resolve(path) : NULL;
    if (!resolved) return path;
    base_free(path);
    return resolved;
}

char *base_executable_path(void)
{
    return resolved_file_of(NULL);
}

char *base_own_library_path(void)
{
    HMODULE own;
    const DWORD how = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    bool is_library =
        GetModuleHandleExW(how, (void *)base_own_library_path, &own) && own != GetModuleHandleW(NULL);
    return is_library ? resolved_file_of(own) : NULL;
}

char *base_loaded_library_path(const char *prefix)
{
    HMODULE libraries[MOST_LIBRARIES];
    DWORD size;
    if (!K32EnumProcessModules(GetCurrentProcess(), libraries, sizeof libraries, &size)) return NULL;
    /* The first is the program. */
    for (size_t i = 1; i < BASE_MIN(size, sizeof libraries) / sizeof(HMODULE); i++) {
        char *path = file_of(libraries[i]);
        if (path && _strnicmp(base_path_name(path), prefix, strlen(prefix)) == 0) return path;
        base_free(path);
    }
    return NULL;
}
