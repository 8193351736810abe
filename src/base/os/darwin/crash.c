#include "base/os/crash.h"

#include <mach/mach.h>
#include <string.h>
#include <sys/ucontext.h>

base_crash_context base_crash_context_of(const void *system_context)
{
    base_crash_context context = {0};
    if (!system_context) return context;
    const arm_thread_state64_t *state = &((const ucontext_t *)system_context)->uc_mcontext->__ss;
    context.instruction = arm_thread_state64_get_pc(*state);
    context.stack = arm_thread_state64_get_sp(*state);
    memcpy(context.registers, state->__x, sizeof state->__x);
    context.registers[BASE_COUNT(state->__x)] = arm_thread_state64_get_fp(*state);
    context.registers[BASE_COUNT(state->__x) + 1] = arm_thread_state64_get_lr(*state);
    return context;
}

static bool can_read_byte(uintptr_t address)
{
    uint8_t byte;
    return vm_read_overwrite(mach_task_self(), address, 1, (vm_address_t)&byte, &(vm_size_t){0}) ==
           KERN_SUCCESS;
}

bool base_crash_can_read(const void *address, size_t size)
{
    return can_read_byte((uintptr_t)address) && can_read_byte((uintptr_t)address + size - 1);
}
