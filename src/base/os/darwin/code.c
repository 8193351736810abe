/* macOS has one view of the pages, which each thread can either write or run. iOS has none. */
#include "base/os/code.h"

#include <errno.h>
#include <libkern/OSCacheControl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    REGION_SIZE = 256 << 20 /* A hardened app may have only one. */
};

bool base_code_pages_map(base_code_pages *pages, size_t size, base_error *error)
{
    static uint8_t *region;
    static size_t taken;
    if (!region) {
        void *mapped = mmap(NULL, REGION_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
        if (mapped == MAP_FAILED)
            return base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED,
                             "the system refuses executable memory (%s)", strerror(errno));
        region = mapped;
    }
    if (size > REGION_SIZE - taken)
        return base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED, "executable memory is full");
    *pages = (base_code_pages){region + taken, region + taken};
    taken += size;
    return true;
}

void base_code_pages_write(const base_code_pages *pages, size_t offset, const void *bytes, size_t size)
{
    pthread_jit_write_protect_np(0);
    memcpy(pages->writable + offset, bytes, size);
    pthread_jit_write_protect_np(1);
    sys_icache_invalidate(pages->executable + offset, size);
}

void base_code_name_for_profilers(const void *code BASE_UNUSED, size_t size BASE_UNUSED,
                                  const char *name BASE_UNUSED)
{
}
