#include "base/os/code.h"

#include "base/memory.h"
#include "base/os/linux/c_library.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's numbers, which not every C library's headers have. */
enum {
    CLOSE_ON_EXEC = 0x01,
    MAY_EXECUTE = 0x10,
    SYNCHRONIZE_CORES = 1 << 5,
    REGISTER_TO_SYNCHRONIZE_CORES = 1 << 6,
};

typedef struct mapping {
    struct mapping *next;
    base_code_pages pages;
    size_t size;
    size_t used; /* Nothing has been written beyond this. */
} mapping;

static mapping *mappings;

/* A descriptor, or -1 and errno. */
static int make_memory(size_t size)
{
    /* It counts as a file, and going over the limit for those would end the process with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) return errno = EFBIG, -1;
    int file = (int)syscall(SYS_memfd_create, "graft-code", CLOSE_ON_EXEC | MAY_EXECUTE);
    /* A kernel before 6.3 does not know that flag, and one that forbids it may still allow the mapping. */
    if (file < 0) file = (int)syscall(SYS_memfd_create, "graft-code", CLOSE_ON_EXEC);
    if (file < 0 || ftruncate(file, (off_t)size) == 0) return file;
    close(file);
    return -1;
}

/* Takes the place of the view that is there, if any. */
static bool map_view(uint8_t **view, size_t size, int access, int file)
{
    void *mapped = mmap(*view, size, PROT_READ | access, MAP_SHARED | (*view ? MAP_FIXED : 0), file, 0);
    if (mapped != MAP_FAILED) *view = mapped;
    return mapped != MAP_FAILED;
}

/* Gives the pages new memory, with what they have held so far. */
static bool map_views(mapping *self)
{
    int file = make_memory(self->size);
    if (file < 0) return false;
    bool is_mapped =
        (!self->used || write(file, self->pages.executable, self->used) == (ssize_t)self->used) &&
        map_view(&self->pages.executable, self->size, PROT_EXEC, file) &&
        map_view(&self->pages.writable, self->size, PROT_WRITE, file);
    close(file);
    return is_mapped;
}

/* A child of fork would share the memory, and each process would write over the other's code. If it can have
 * none of its own, it must at least leave its parent's alone. */
static void part_from_parent(void)
{
    int saved_errno = errno;
    for (mapping *each = mappings; each; each = each->next)
        if (!map_views(each)) mprotect(each->pages.writable, each->size, PROT_NONE);
    errno = saved_errno;
}

bool base_code_pages_map(base_code_pages *pages, size_t size, base_error *error)
{
    mapping made = {mappings, .size = size};
    if (!map_views(&made)) {
        int code = errno;
        if (made.pages.executable) munmap(made.pages.executable, size);
        return base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED,
                         "the system refuses executable memory (%s)", strerror(code));
    }
    mapping *kept = base_allocate(sizeof *kept);
    if (!kept || (!mappings && pthread_atfork(NULL, NULL, part_from_parent) != 0)) {
        base_free(kept);
        munmap(made.pages.executable, size);
        munmap(made.pages.writable, size);
        return base_fail_out_of_memory(error);
    }
    *kept = made;
    *pages = made.pages;
    BASE_STORE_RELEASE(&mappings, kept);
    return true;
}

static void note_use(const base_code_pages *pages, size_t end)
{
    mapping *home = BASE_LOAD_ACQUIRE(&mappings);
    while (home->pages.writable != pages->writable)
        home = home->next;
    for (size_t used = BASE_LOAD_RELAXED(&home->used); used < end;)
        if (BASE_COMPARE_EXCHANGE(&home->used, &used, end)) break;
}

void base_code_pages_write(const base_code_pages *pages, size_t offset, const void *bytes, size_t size)
{
    note_use(pages, offset + size);
    memcpy(pages->writable + offset, bytes, size);
    __builtin___clear_cache((char *)pages->executable + offset, (char *)pages->executable + offset + size);
#ifdef __aarch64__
    /* Another core may have fetched what was here before. */
    if (base_os_may_call_membarrier() && syscall(SYS_membarrier, SYNCHRONIZE_CORES, 0, 0) != 0 &&
        syscall(SYS_membarrier, REGISTER_TO_SYNCHRONIZE_CORES, 0, 0) == 0)
        syscall(SYS_membarrier, SYNCHRONIZE_CORES, 0, 0);
#endif
}

/* Anyone can put something at its path first, such as a link to another file, or a pipe that nobody reads. */
static int open_perf_map(void)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    struct stat status;
    if (file < 0 || (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
                     status.st_uid == geteuid()))
        return file;
    close(file);
    return -1;
}

void base_code_name_for_profilers(const void *code, size_t size, const char *name)
{
    int file = open_perf_map();
    if (file < 0) return;
    base_text line = {0};
    base_text_printf(&line, "%zx %zx %.*s\n", (size_t)code, size, (int)strcspn(name, "\n"), name);
    const char *text = base_text_string(&line);
    BASE_UNUSED ssize_t written = write(file, text, strlen(text));
    base_text_free(&line);
    close(file);
}
