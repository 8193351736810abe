/* Runs a command the way a phone or console would: it can map files as code, and make no other code.
 * The rule is a seccomp filter, so it also binds the command's threads and children. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A system call that fails if it asks for all of these protections and all of these flags. */
typedef struct {
    uint32_t call, protections, flags;
} refusal;

static const refusal refusals[] = {
    {SYS_mprotect, PROT_EXEC, 0},          {SYS_pkey_mprotect, PROT_EXEC, 0},
    {SYS_mmap, PROT_EXEC | PROT_WRITE, 0}, {SYS_mmap, PROT_EXEC, MAP_ANONYMOUS},
    {SYS_mmap, PROT_EXEC, MAP_SHARED},
};

/* The kernel runs every installed filter and takes the strictest answer. */
static bool install(refusal rule)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule.call, 0, 7),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rule.protections),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule.protections, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rule.flags),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule.flags, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof code / sizeof code[0], code};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: nojit COMMAND [ARGUMENT...]\n", stderr);
        return 125;
    }
    bool confined = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
    for (size_t i = 0; confined && i < sizeof refusals / sizeof refusals[0]; i++)
        confined = install(refusals[i]);
    if (confined) execvp(argv[1], argv + 1);
    perror(confined ? argv[1] : "nojit: seccomp");
    return 125;
}
