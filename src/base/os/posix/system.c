#include "base/system.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

uint64_t base_time_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

const char *base_environment_get(const char *name)
{
    return getenv(name);
}

const char *const *base_environment_list(void)
{
    static const char *const none[] = {NULL};
    return environ ? (const char *const *)environ : none;
}

const char *base_system_root(void)
{
    const char *root = getenv("GRAFT_SYSTEM_ROOT");
    return root ? root : "";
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
    files.rlim_cur = files.rlim_max;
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

bool base_pages_guard(void *pages, size_t size)
{
    return mprotect(pages, size, PROT_NONE) == 0;
}

bool base_errors_go_to_terminal(void)
{
    return isatty(STDERR_FILENO);
}
