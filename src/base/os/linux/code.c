#include "base/os/code.h"

#include "base/os/linux/c_library.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's numbers, which not every C library's headers have. */
enum {
    CLOSE_ON_EXEC = 0x01,
    MAY_EXECUTE = 0x10,
    SYNCHRONIZE_CORES = 1 << 5,
    REGISTER_TO_SYNCHRONIZE_CORES = 1 << 6,
};

static int make_memory(void)
{
    int file = (int)syscall(SYS_memfd_create, "graft-code", CLOSE_ON_EXEC | MAY_EXECUTE);
    /* A kernel before 6.3 does not know that flag, and one that forbids it may still allow the mapping. */
    return file >= 0 ? file : (int)syscall(SYS_memfd_create, "graft-code", CLOSE_ON_EXEC);
}

bool base_code_pages_map(base_code_pages *pages, size_t size, base_error *error)
{
    int file = make_memory();
    bool has_size = file >= 0 && ftruncate(file, (off_t)size) == 0;
    void *executable = has_size ? mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0) : MAP_FAILED;
    void *writable =
        executable != MAP_FAILED ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    int code = errno;
    if (file >= 0) close(file);
    *pages = (base_code_pages){writable, executable};
    if (writable != MAP_FAILED) return true;
    if (executable != MAP_FAILED) munmap(executable, size);
    return base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED, "the system refuses executable memory (%s)",
                     strerror(code));
}

void base_code_pages_write(const base_code_pages *pages, size_t offset, const void *bytes, size_t size)
{
    memcpy(pages->writable + offset, bytes, size);
    __builtin___clear_cache((char *)pages->executable + offset, (char *)pages->executable + offset + size);
#ifdef __aarch64__
    /* Another core may have fetched what was here before. */
    if (base_os_may_call_membarrier() && syscall(SYS_membarrier, SYNCHRONIZE_CORES, 0, 0) != 0 &&
        syscall(SYS_membarrier, REGISTER_TO_SYNCHRONIZE_CORES, 0, 0) == 0)
        syscall(SYS_membarrier, SYNCHRONIZE_CORES, 0, 0);
#endif
}

void base_code_name_for_profilers(const void *code, size_t size, const char *name)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (file < 0) return;
    base_text line = {0};
    base_text_printf(&line, "%zx %zx %.*s\n", (size_t)code, size, (int)strcspn(name, "\n"), name);
    const char *text = base_text_string(&line);
    BASE_UNUSED ssize_t written = write(file, text, strlen(text));
    base_text_free(&line);
    close(file);
}
