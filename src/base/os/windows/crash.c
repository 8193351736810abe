/* What the system gives a handler is an EXCEPTION_POINTERS. */
#include "base/os/crash.h"

#include "base/os/windows/win32.h"
#include "base/text.h"

#include <signal.h>
#include <string.h>

enum {
    HANDLER_STACK_SIZE = 128 << 10,
    MILLISECONDS_FOR_ANOTHER_THREAD = 2000,
    LONGEST_PATH = 4096,
};

base_crash_context base_crash_context_of(const void *system_context)
{
    base_crash_context context = {0};
    if (!system_context) return context;
    const CONTEXT *machine = ((const EXCEPTION_POINTERS *)system_context)->ContextRecord;
    context.instruction = machine->Rip;
    context.stack = machine->Rsp;
    memcpy(context.registers, (const char *)machine + offsetof(CONTEXT, Rax),
           offsetof(CONTEXT, Rip) - offsetof(CONTEXT, Rax));
    return context;
}

static bool can_read_byte(const void *address)
{
    MEMORY_BASIC_INFORMATION pages;
    return VirtualQuery(address, &pages, sizeof pages) && pages.State == MEM_COMMIT &&
           !(pages.Protect & (PAGE_NOACCESS | PAGE_EXECUTE | PAGE_GUARD));
}

bool base_crash_can_read(const void *address, size_t size)
{
    DWORD code = GetLastError();
    bool can = can_read_byte(address) && can_read_byte((const void *)((uintptr_t)address + size - 1));
    SetLastError(code);
    return can;
}

/* base_os_path would allocate. The loader's paths are absolute, so a long one needs only the mark. */
static HANDLE open_without_heap(const char *path)
{
    wchar_t wide[LONGEST_PATH] = L"\\\\?\\";
    size_t size = strlen(path) + 1, start = size > MAX_PATH && path[1] == ':' ? 4 : 0;
    if (start + size > LONGEST_PATH) return INVALID_HANDLE_VALUE;
    for (size_t i = start + base_utf8_to_utf16(path, size, wide + start); i-- > start;)
        if (wide[i] == '/') wide[i] = '\\';
    return CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       OPEN_EXISTING, 0, NULL);
}

bool base_crash_map_file(const char *path, base_mapping *mapping)
{
    DWORD code = GetLastError();
    *mapping = (base_mapping){0};
    HANDLE file = open_without_heap(path);
    if (file != INVALID_HANDLE_VALUE) {
        DWORD size = GetFileSize(file, NULL);
        HANDLE section = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, size, NULL);
        void *bytes = section ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, size) : NULL;
        if (bytes) *mapping = (base_mapping){bytes, size};
        if (section) CloseHandle(section);
        CloseHandle(file);
    }
    SetLastError(code);
    return mapping->bytes != NULL;
}

void base_crash_write(const char *text)
{
    DWORD code = GetLastError(), written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &written, NULL);
    SetLastError(code);
}

/* ---- Observing ---- */

static void (*observer)(const char *fault, const void *system_context);
static LPTOP_LEVEL_EXCEPTION_FILTER earlier_filter;
static bool has_crashed;

static const char *name_of(DWORD code)
{
    switch (code) {
    case EXCEPTION_ACCESS_VIOLATION: return "an access violation";
    case EXCEPTION_STACK_OVERFLOW: return "a stack overflow";
    case EXCEPTION_IN_PAGE_ERROR: return "a page that cannot be read";
    case EXCEPTION_ILLEGAL_INSTRUCTION: return "an illegal instruction";
    case EXCEPTION_INT_DIVIDE_BY_ZERO: return "a division by zero";
    case EXCEPTION_BREAKPOINT: return "a breakpoint";
    default: return "an unhandled native exception";
    }
}

static void report(const char *fault, const EXCEPTION_POINTERS *exception)
{
    if (!BASE_EXCHANGE(&has_crashed, true))
        observer(fault, exception);
    else
        Sleep(MILLISECONDS_FOR_ANOTHER_THREAD);
}

static LONG WINAPI handle_fault(EXCEPTION_POINTERS *exception)
{
    report(name_of(exception->ExceptionRecord->ExceptionCode), exception);
    return earlier_filter ? earlier_filter(exception) : EXCEPTION_CONTINUE_SEARCH;
}

static void handle_abort(int number BASE_UNUSED)
{
    report("SIGABRT", NULL);
}

void base_crashes_observe(void (*observe)(const char *fault, const void *system_context))
{
    observer = observe;
    SetThreadStackGuarantee(&(ULONG){HANDLER_STACK_SIZE});
    earlier_filter = SetUnhandledExceptionFilter(handle_fault);
    (void)signal(SIGABRT, handle_abort);
}
