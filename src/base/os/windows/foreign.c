#include "base/os/foreign.h"

#include "base/os/windows/win32.h"

#include <limits.h>
#include <string.h>

/* COM's allocator is the process's heap, but its blocks are for it alone to free. */
void *base_foreign_allocate(size_t count, size_t size)
{
    static void *found;
    void *(WINAPI * allocate)(size_t) = base_os_late_function(&found, L"combase.dll", "CoTaskMemAlloc");
    size_t total;
    void *block = allocate && !BASE_MULTIPLY_OVERFLOWS(count, size, &total) ? allocate(total) : NULL;
    return block ? memset(block, 0, total) : NULL;
}

void base_foreign_free(void *block)
{
    static void *found;
    void(WINAPI * release)(void *) =
        block ? base_os_late_function(&found, L"combase.dll", "CoTaskMemFree") : NULL;
    if (release) release(block);
}

size_t base_ansi_to_utf16(const char *bytes, size_t size, uint16_t *output)
{
    int count = (int)BASE_MIN(size, INT_MAX);
    return count ? (size_t)MultiByteToWideChar(CP_ACP, 0, bytes, count, output, output ? count : 0) : 0;
}

size_t base_utf16_to_ansi(const void *units, size_t count, char *output)
{
    int length = (int)BASE_MIN(count, INT_MAX);
    int size = length ? WideCharToMultiByte(CP_ACP, 0, units, length, NULL, 0, NULL, NULL) : 0;
    return (size_t)(size && output ? WideCharToMultiByte(CP_ACP, 0, units, length, output, size, NULL, NULL)
                                   : size);
}
