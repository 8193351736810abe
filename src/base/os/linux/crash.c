#include "base/os/crash.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    KERNEL_SIGNAL_SET_SIZE = 8
};

base_crash_context base_crash_context_of(const void *system_context)
{
    base_crash_context context = {0};
    if (!system_context) return context;
    const mcontext_t *machine = &((const ucontext_t *)system_context)->uc_mcontext;
#ifdef __x86_64__
    context.instruction = (uintptr_t)machine->gregs[REG_RIP];
    context.stack = (uintptr_t)machine->gregs[REG_RSP];
    memcpy(context.registers, machine->gregs, REG_RSP * sizeof *machine->gregs);
#else
    context.instruction = machine->pc;
    context.stack = machine->sp;
    memcpy(context.registers, machine->regs, sizeof machine->regs);
#endif
    return context;
}

/* The kernel reads the new mask before it finds that the request is none that it knows. */
static bool can_read_word(uintptr_t address)
{
    address -= address % KERNEL_SIGNAL_SET_SIZE;
    return address && syscall(SYS_rt_sigprocmask, -1, address, NULL, KERNEL_SIGNAL_SET_SIZE) &&
           errno == EINVAL;
}

bool base_crash_can_read(const void *address, size_t size)
{
    int saved_errno = errno;
    bool can = can_read_word((uintptr_t)address) && can_read_word((uintptr_t)address + size - 1);
    errno = saved_errno;
    return can;
}
