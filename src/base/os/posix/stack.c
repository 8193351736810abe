/* base_thread_call_on_stack. Its frame leads a debugger back to the first stack. */
#include "base/os/assembly.h"
#include "base/thread.h"

// clang-format off
#ifdef __x86_64__
#define BODY                          \
    "endbr64\n"                       \
    "pushq %rbp\n"                    \
    ".cfi_def_cfa_offset 16\n"        \
    ".cfi_offset %rbp, -16\n"         \
    "movq %rsp, %rbp\n"               \
    ".cfi_def_cfa_register %rbp\n"    \
    "movq %rdx, %rsp\n"               \
    "call *%rsi\n"                    \
    "leave\n"                         \
    ".cfi_def_cfa %rsp, 8\n"          \
    "ret\n"
#else
#define BODY                          \
    "hint 34\n" /* bti c */           \
    "stp x29, x30, [sp, #-16]!\n"     \
    "mov x29, sp\n"                   \
    ".cfi_def_cfa 29, 16\n"           \
    ".cfi_offset 29, -16\n"           \
    ".cfi_offset 30, -8\n"            \
    "mov sp, x2\n"                    \
    "blr x1\n"                        \
    "mov sp, x29\n"                   \
    "ldp x29, x30, [sp], #16\n"       \
    ".cfi_def_cfa 31, 0\n"            \
    ".cfi_restore 29\n"               \
    ".cfi_restore 30\n"               \
    "ret\n"
#endif
// clang-format on

__asm__(BASE_ASM_START("base_thread_call_on_stack") BODY BASE_ASM_END("base_thread_call_on_stack"));
