#include "base/system.h"

#include "base/container.h"
#include "base/file.h"

#include <limits.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysctl.h>
#include <unistd.h>

uint32_t base_processor_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_CONF); /* Those that are online come and go. */
    return (uint32_t)BASE_MAX(count, 1);
}

uint64_t base_physical_memory(void)
{
    uint64_t bytes = 0;
    return sysctlbyname("hw.memsize", &bytes, &(size_t){sizeof bytes}, NULL, 0) == 0 ? bytes : 0;
}

/* iOS ends an app that passes it. macOS sets none. */
uint64_t base_container_memory_limit(void)
{
    task_vm_info_data_t usage = {0};
    mach_msg_type_number_t count = TASK_VM_INFO_COUNT;
    bool is_limited =
        task_info(mach_task_self(), TASK_VM_INFO, (task_info_t)&usage, &count) == KERN_SUCCESS &&
        count >= TASK_VM_INFO_REV4_COUNT && usage.limit_bytes_remaining;
    return is_limited ? usage.phys_footprint + usage.limit_bytes_remaining : 0;
}

uint32_t base_container_processor_limit(void)
{
    return 0;
}

static void *map_zeros(void *place, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED : 0);
    void *pages = mmap(place, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *base_pages_reserve(size_t size)
{
    return map_zeros(NULL, size);
}

/* No advice to madvise both frees pages and zeroes them here. */
void base_pages_discard(void *pages, size_t size)
{
    BASE_ASSERT(((uintptr_t)pages | size) % base_page_size() == 0);
    if (!map_zeros(pages, size)) memset(pages, 0, size);
}

char *base_executable_path(void)
{
    char path[PATH_MAX];
    return _NSGetExecutablePath(path, &(uint32_t){sizeof path}) == 0 ? base_path_resolve(path) : NULL;
}
