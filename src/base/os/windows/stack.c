/* Stacks of Graft's own. Windows unwinds a stack only if the thread's information block
 * describes it, so changing stacks changes that too, as SwitchToFiber does. */
#include "base/os/windows/win32.h"
#include "base/system.h"
#include "base/thread.h"

enum {
    GRANULE = 64 << 10, /* What reservations are aligned to. */
};

/* It lies just above the stack. The assembly knows it. */
typedef struct stack_record {
    uint8_t *lowest_committed;
    uint8_t *start;
} stack_record;

/* All is committed now. A fiber that yields on such a stack comes back with its own in the block, and the
 * system would then not grow this one. */
void *base_stack_reserve(size_t size, size_t guard_size)
{
    BASE_ASSERT(size % GRANULE == 0);
    uint8_t *start = base_space_reserve(size + BASE_OS_PAGE_SIZE);
    if (!start) return NULL;
    if (!base_space_commit(start + guard_size, size - guard_size + BASE_OS_PAGE_SIZE)) {
        base_pages_release(start, size);
        return NULL;
    }
    *(stack_record *)(start + size) = (stack_record){start + guard_size, start};
    return start;
}

/* The block has the stack's top at 8, its lowest committed page at 16, and its start at 0x1478. */
// clang-format off
__asm__(".text\n"
        ".globl base_thread_call_on_stack\n"
        ".def base_thread_call_on_stack; .scl 2; .type 32; .endef\n"
        ".balign 16\n"
        "base_thread_call_on_stack:\n"
        ".seh_proc base_thread_call_on_stack\n"
        ".irp r, rbp, rbx, rsi, rdi, r12\n"
        "pushq %\\r\n"
        ".seh_pushreg %\\r\n"
        ".endr\n"
        "movq %rsp, %rbp\n"
        ".seh_setframe %rbp, 0\n"
        ".seh_endprologue\n"
        "movq %gs:8, %rsi\n"
        "movq %gs:16, %rdi\n"
        "movq %gs:0x1478, %r12\n"
        "leaq 0xFFFF(%r8), %rbx\n"
        "andq $-0x10000, %rbx\n"
        "movq %rbx, %gs:8\n"
        "movq 0(%rbx), %rax\n"
        "movq %rax, %gs:16\n"
        "movq 8(%rbx), %rax\n"
        "movq %rax, %gs:0x1478\n"
        "leaq -32(%r8), %rsp\n"
        "call *%rdx\n"
        "movq %rsi, %gs:8\n"
        "movq %rdi, %gs:16\n"
        "movq %r12, %gs:0x1478\n"
        "leaq 0(%rbp), %rsp\n"
        ".irp r, r12, rdi, rsi, rbx, rbp\n"
        "popq %\\r\n"
        ".endr\n"
        "ret\n"
        ".seh_endproc\n");
// clang-format on
