#include "base/system.h"

#include "base/container.h"
#include "base/file.h"
#include "base/memory.h"

#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uint32_t count_processors(void)
{
    cpu_set_t allowed;
    bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    long count = is_known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    uint32_t limit = count > 1 ? base_container_processor_limit() : 1;
    return limit && limit < count ? limit : (uint32_t)BASE_MAX(count, 1);
}

uint32_t base_processor_count(void)
{
    static uint32_t known;
    uint32_t count = BASE_LOAD_RELAXED(&known);
    if (!count) BASE_STORE_RELAXED(&known, count = count_processors());
    return count;
}

uint64_t base_physical_memory(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (uint64_t)pages * base_page_size() : 0;
}

void *base_pages_reserve(size_t size)
{
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    /* With huge pages, touching one byte of a thread's stack would cost megabytes. */
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

void base_pages_discard(void *pages, size_t size)
{
    /* The call is refused if the host has locked its memory. */
    if (madvise(pages, size, MADV_DONTNEED) != 0) memset(pages, 0, size);
}

char *base_executable_path(void)
{
    /* The kernel gives it resolved. Resolving it again would cost a system call for each part. */
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    if (length <= 0 || length == sizeof path) return NULL;
    path[length] = '\0';
    return base_copy_string(path);
}
