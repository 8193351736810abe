/* Preloaded, it makes the process like one on a console once the loader is done. Whatever would start a
 * program, handle or send a signal, or make memory executable ends it with SIGSYS, and no file can be opened
 * unless WITH_FILES is set. */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Classic BPF, and the offsets in seccomp_data. A musl toolchain may come without the kernel's headers. */
typedef struct instruction {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
} instruction;

enum {
    LOAD = 0x20,
    IF_EQUAL = 0x15,
    IF_AT_LEAST = 0x35,
    IF_ANY_BIT = 0x45,
    RETURN = 0x06,
    FIRST_ARGUMENT = 16,
    MODE_FILTER = 2,
    FIRST_SIGNAL_OF_THE_C_LIBRARY = 32,
};

#define KILL 0x80000000U
#define FAIL_WITH(code) (0x50000U | (code))
#define ALLOW 0x7FFF0000U

/* The kernel runs every installed filter, and takes the strictest answer. */
static void answer(uint32_t call, unsigned argument, uint16_t test, uint32_t operand, uint32_t if_true,
                   uint32_t if_false)
{
    const instruction code[] = {
        {LOAD, 0, 0, 0},       {IF_EQUAL, 0, 4, call},  {LOAD, 0, 0, FIRST_ARGUMENT + 8 * argument},
        {test, 0, 1, operand}, {RETURN, 0, 0, if_true}, {RETURN, 0, 0, if_false},
        {RETURN, 0, 0, ALLOW},
    };
    const struct {
        uint16_t count;
        const instruction *code;
    } filter = {sizeof code / sizeof *code, code};
    if (prctl(PR_SET_SECCOMP, MODE_FILTER, &filter) == 0) return;
    perror("confine: seccomp");
    _exit(125);
}

static void always(uint32_t call, uint32_t result)
{
    answer(call, 0, IF_EQUAL, 0, result, result);
}

__attribute__((constructor)) static void confine(void)
{
    const uint32_t fatal[] = {
        SYS_execve, SYS_execveat,    SYS_kill,         SYS_tkill,
        SYS_tgkill, SYS_sigaltstack, SYS_memfd_create, SYS_pkey_mprotect,
#ifdef SYS_fork
        SYS_fork,   SYS_vfork,
#endif
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        always(fatal[i], KILL);
    answer(SYS_mmap, 2, IF_ANY_BIT, PROT_EXEC, KILL, ALLOW);
    answer(SYS_mprotect, 2, IF_ANY_BIT, PROT_EXEC, KILL, ALLOW);
    answer(SYS_clone, 0, IF_ANY_BIT, CLONE_THREAD, ALLOW, KILL);
    /* Its flags are out of a filter's sight, and the C library falls back on clone. */
    always(SYS_clone3, FAIL_WITH(ENOSYS));
    /* glibc sets up a signal of its own with the first thread. */
    answer(SYS_rt_sigaction, 0, IF_AT_LEAST, FIRST_SIGNAL_OF_THE_C_LIBRARY, ALLOW, KILL);
    if (getenv("WITH_FILES")) return;
    always(SYS_openat, FAIL_WITH(ENOENT));
#ifdef SYS_open
    always(SYS_open, FAIL_WITH(ENOENT));
#endif
}

/* With no file to open these would only fail, which a program may shrug off. */
static void *refuse(const char *function)
{
    (void)fprintf(stderr, "confine: %s was called\n", function);
    _exit(126);
}

void *dlopen(const char *path, int flags)
{
    (void)path;
    (void)flags;
    return refuse("dlopen");
}

void *dlsym(void *library, const char *name)
{
    (void)library;
    (void)name;
    return refuse("dlsym");
}
