/* Windows charges for a page once it is committed, even if it is never touched. */
#include "base/os/windows/win32.h"
#include "base/system.h"

#include <string.h>

size_t base_page_size(void)
{
    return BASE_OS_PAGE_SIZE;
}

void *base_pages_reserve(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

/* Another thread may be reading them, so they stay committed. Whether or not the system then takes them, they
 * read as zero. */
void base_pages_discard(void *pages, size_t size)
{
    memset(pages, 0, size);
    VirtualAlloc(pages, size, MEM_RESET, PAGE_READWRITE);
    VirtualUnlock(pages, size);
}

void base_pages_release(void *pages, size_t size BASE_UNUSED)
{
    if (pages) VirtualFree(pages, 0, MEM_RELEASE);
}

void *base_space_reserve(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_READWRITE);
}

bool base_space_commit(void *pages, size_t size)
{
    return !size || VirtualAlloc(pages, size, MEM_COMMIT, PAGE_READWRITE);
}

void base_space_decommit(void *pages, size_t size)
{
    if (size) VirtualFree(pages, size, MEM_DECOMMIT);
}
