#include "base/system.h"

#include "base/file.h"
#include "base/os/posix/blocking.h"
#include "base/os/posix/dialect.h"
#include "base/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

uint64_t base_time_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(base_os_clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

const char *base_environment_get(const char *name)
{
    return getenv(name);
}

const char *const *base_environment_list(void)
{
    static const char *const none[] = {NULL};
    char **list = base_os_environment();
    return list ? (const char *const *)list : none;
}

const char *base_system_root(void)
{
    const char *root = getenv("GRAFT_SYSTEM_ROOT");
    return root ? root : "";
}

/* It is the file's first line. */
char *base_installed_location(const char *record)
{
    base_text path = {0};
    base_text_printf(&path, "%s%s", base_system_root(), record);
    char *text = path.failed ? NULL : base_file_read_text(path.data, NULL);
    if (text) text[strcspn(text, "\r\n")] = '\0';
    base_text_free(&path);
    return text;
}

bool base_process_use_utf8(int *count BASE_UNUSED, char ***words BASE_UNUSED)
{
    return true;
}

uint32_t base_process_id(void)
{
    return (uint32_t)getpid();
}

void base_process_adopt_dotnet_settings(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = BASE_MAX(files.rlim_cur, base_os_most_files(files.rlim_max));
    (void)setrlimit(RLIMIT_NOFILE, &files);
}

size_t base_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void base_pages_release(void *pages, size_t size)
{
    if (pages) munmap(pages, size);
}

void *base_space_reserve(size_t size)
{
    return base_pages_reserve(size);
}

bool base_space_commit(void *pages BASE_UNUSED, size_t size BASE_UNUSED)
{
    return true;
}

void base_space_decommit(void *pages, size_t size)
{
    base_pages_discard(pages, size);
}

void *base_stack_reserve(size_t size, size_t guard_size)
{
    void *pages = base_pages_reserve(size);
    if (pages && mprotect(pages, guard_size, PROT_NONE) == 0) return pages;
    base_pages_release(pages, size);
    return NULL;
}

base_library *base_library_find(const char *name, uint32_t search_path BASE_UNUSED, base_error *error)
{
    return base_library_open(name, error);
}

void *base_library_symbol(base_library *library, const char *name)
{
    return base_os_dlsym(library, name);
}

void base_library_close(base_library *library)
{
    if (library) base_os_dlclose(library);
}

bool base_errors_go_to_terminal(void)
{
    return isatty(STDERR_FILENO);
}
