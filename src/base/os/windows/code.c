#include "base/os/code.h"

#include "base/os/windows/win32.h"

#include <string.h>

/* Lets the system walk through generated code on its way to a debugger or a crash handler. It describes all
 * of the pages as one function that starts with `push rbp; mov rbp, rsp`. */
typedef struct unwinding {
    RUNTIME_FUNCTION function;
    uint8_t version, prologue_size, code_count, frame_register;
    struct {
        uint8_t offset, operation;
    } codes[2];
} unwinding;

/* The description lies just after the code, since it is found by its distance. */
static void describe_frames(const base_code_pages *pages, DWORD size)
{
    enum {
        RBP = 5,
        PUSH = 0,
        SET_FRAME = 3,
    };
    unwinding description = {{0, size, size + offsetof(unwinding, version)}, 1, 4, 2, RBP,
                             {{4, SET_FRAME}, {1, PUSH | RBP << 4}}};
    memcpy(pages->writable + size, &description, sizeof description);
    RtlAddFunctionTable((RUNTIME_FUNCTION *)(pages->executable + size), 1, (DWORD64)pages->executable);
}

bool base_code_pages_map(base_code_pages *pages, size_t size, base_error *error)
{
    HANDLE section = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_EXECUTE_READWRITE, 0,
                                        (DWORD)size + BASE_OS_PAGE_SIZE, NULL);
    void *executable = section ? MapViewOfFile(section, FILE_MAP_READ | FILE_MAP_EXECUTE, 0, 0, 0) : NULL;
    void *writable = executable ? MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    DWORD code = GetLastError();
    if (section) CloseHandle(section);
    *pages = (base_code_pages){writable, executable};
    if (writable) {
        describe_frames(pages, (DWORD)size);
        return true;
    }
    if (executable) UnmapViewOfFile(executable);
    return base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED, "the system refuses executable memory (%s)",
                     base_os_explain(code).text);
}

void base_code_pages_write(const base_code_pages *pages, size_t offset, const void *bytes, size_t size)
{
    memcpy(pages->writable + offset, bytes, size);
    FlushInstructionCache(GetCurrentProcess(), pages->executable + offset, size);
}

void base_code_name_for_profilers(const void *code BASE_UNUSED, size_t size BASE_UNUSED,
                                  const char *name BASE_UNUSED)
{
}
