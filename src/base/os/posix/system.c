#include "base/system.h"

#include "base/container.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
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

void base_pages_release(void *pages, size_t size)
{
    if (pages) munmap(pages, size);
}

static bool lies_within(const base_mapping *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

static bool has_whole_segments(const base_mapping *file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    if (!lies_within(file, header->e_phoff, header->e_phnum * sizeof segment)) return false;
    for (size_t i = 0; i < header->e_phnum; i++) {
        memcpy(&segment, file->bytes + header->e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_LOAD && !lies_within(file, segment.p_offset, segment.p_filesz)) return false;
    }
    return true;
}

/* The table of sections comes last, so it also shows an unfinished download that has its full size. */
static bool has_whole_sections(const base_mapping *file, const Elf64_Ehdr *header)
{
    Elf64_Shdr names;
    if (!lies_within(file, header->e_shoff, header->e_shnum * sizeof names)) return false;
    if (!header->e_shstrndx || header->e_shstrndx >= header->e_shnum) return true;
    memcpy(&names, file->bytes + header->e_shoff + header->e_shstrndx * sizeof names, sizeof names);
    return names.sh_type == SHT_STRTAB;
}

/* The system's loader does not check this, and dies of SIGBUS. */
static bool is_cut_short(const char *path)
{
    base_mapping file;
    if (!base_file_map(path, &file, NULL)) return false;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.bytes;
    bool is_short = file.size >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
                    header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
                    !(has_whole_segments(&file, header) && has_whole_sections(&file, header));
    base_file_unmap(&file);
    return is_short;
}

base_library *base_library_open(const char *path, base_error *error)
{
    /* Each P/Invoke opens its library anew, and one that is loaded needs no checking. */
    base_library *library =
        path && path[0] == '/' ? dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD) : NULL;
    if (library) return library;
    if (path && path[0] == '/' && is_cut_short(path)) {
        base_fail(error, BASE_ERROR_DLL_NOT_FOUND, "%s: the file is cut short", path);
        return NULL;
    }
    library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) base_fail(error, BASE_ERROR_DLL_NOT_FOUND, "%s", dlerror());
    return library;
}

bool base_library_exists(const char *path)
{
    /* The loader still searches, and reports an error only if it finds nothing. */
    (void)dlerror();
    base_library *loaded = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    bool exists = loaded || !dlerror();
    base_library_close(loaded);
    return exists;
}

void *base_library_symbol(base_library *library, const char *name)
{
    return dlsym(library, name);
}

void base_library_close(base_library *library)
{
    if (library) dlclose(library);
}

char *base_own_library_path(void)
{
    Dl_info found;
    return dladdr((void *)base_own_library_path, &found) && found.dli_fname && strstr(found.dli_fname, ".so")
               ? base_path_resolve(found.dli_fname)
               : NULL;
}

typedef struct library_search {
    const char *prefix;
    char *path;
} library_search;

static int match_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    library_search *search = context;
    if (strncmp(base_path_name(library->dlpi_name), search->prefix, strlen(search->prefix)) != 0) return 0;
    search->path = base_copy_string(library->dlpi_name);
    return 1;
}

char *base_loaded_library_path(const char *prefix)
{
    library_search search = {prefix, NULL};
    dl_iterate_phdr(match_library, &search);
    return search.path;
}

bool base_errors_go_to_terminal(void)
{
    return isatty(STDERR_FILENO);
}

/* Returns 0 or an errno value. */
static int spawn(const char *const *arguments, const char *output_path, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code) return code;
    if (output_path) {
        int flags = O_WRONLY | O_CREAT | O_TRUNC;
        code = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path, flags, 0666);
        if (!code) code = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    posix_spawnattr_t attributes;
    if (!code && !(code = posix_spawnattr_init(&attributes))) {
        /* A compiler is several processes, and only a group of its own lets all of them be ended. */
        if (base_interrupts_are_deferred())
            code = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        if (!code)
            code =
                posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

enum {
    POLL_MILLISECONDS = 4,
    MILLISECONDS_TO_CLEAR_UP = 1000,
};

/* They are asked first, so that they can remove their own temporary files. */
static void end_group(pid_t leader)
{
    kill(-leader, SIGTERM);
    for (unsigned waited = 0; waited < MILLISECONDS_TO_CLEAR_UP; waited += POLL_MILLISECONDS) {
        waitpid(leader, NULL, WNOHANG);
        if (kill(-leader, 0) != 0) return;
        base_thread_sleep(POLL_MILLISECONDS);
    }
    kill(-leader, SIGKILL);
    waitpid(leader, NULL, 0);
}

/* Returns 0 or an errno value. It polls, since an interrupt may be delivered to any thread. */
static int wait_for(pid_t child, int *outcome)
{
    while (!base_was_interrupted()) {
        pid_t ended = waitpid(child, outcome, base_interrupts_are_deferred() ? WNOHANG : 0);
        if (ended == child) return 0;
        if (ended < 0 && errno != EINTR) return errno;
        base_thread_sleep(POLL_MILLISECONDS);
    }
    end_group(child);
    return EINTR;
}

bool base_process_run(const char *const *arguments, const char *output_path, int *status, base_error *error)
{
    pid_t child = 0;
    int outcome = 0;
    int code = spawn(arguments, output_path, &child);
    if (!code) code = wait_for(child, &outcome);
    if (!base_check_interrupt(error)) return false;
    if (code) {
        return base_fail(error, code == ENOENT ? BASE_ERROR_FILE_NOT_FOUND : BASE_ERROR_IO,
                         "cannot run %s: %s", arguments[0], strerror(code));
    }
    *status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome);
    return true;
}
