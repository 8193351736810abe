#include "base/os/quiet_call.h"

#ifdef BASE_QUIET_STUB

// clang-format off
#ifdef __x86_64__
#ifdef _WIN64
#define CALL "mov 24(%rbp), %rcx\n mov 32(%rbp), %rdx\n mov 40(%rbp), %r8\n sub $32, %rsp\n call *16(%rbp)\n add $32, %rsp\n"
#else
#define CALL "mov 24(%rbp), %rdi\n mov 32(%rbp), %rsi\n mov 40(%rbp), %rdx\n call *16(%rbp)\n"
#endif
#define END_OF_FRAMES ".cfi_undefined %rip\n"
#define BODY                                                                \
    "push %rbp\n mov %rsp, %rbp\n"                                          \
    ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n push %\\r\n .endr\n" \
    "sub $48, %rsp\n and $-16, %rsp\n"                                      \
    "movaps %xmm0, (%rsp)\n movaps %xmm1, 16(%rsp)\n movaps %xmm2, 32(%rsp)\n" \
    CALL                                                                    \
    "movaps (%rsp), %xmm0\n movaps 16(%rsp), %xmm1\n movaps 32(%rsp), %xmm2\n" \
    "lea -72(%rbp), %rsp\n"                                                 \
    ".irp r, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n pop %\\r\n .endr\n" \
    "pop %rbp\n ret\n"
#else
#ifdef __APPLE__ /* There x18 is the system's. */
#define PLATFORM_PAIR(move)
#else
#define PLATFORM_PAIR(move) move " x18, x19, [sp, #144]\n"
#endif
#define END_OF_FRAMES ".cfi_undefined x30\n"
/* A callee would keep only the lower halves of v8 to v15, and to clobber them would cost a prologue. */
#define EACH_PAIR(move)                                                     \
    move " x0, x1, [sp, #16]\n" move " x2, x3, [sp, #32]\n"                 \
    move " x4, x5, [sp, #48]\n" move " x6, x7, [sp, #64]\n"                 \
    move " x8, x9, [sp, #80]\n" move " x10, x11, [sp, #96]\n"               \
    move " x12, x13, [sp, #112]\n" move " x14, x15, [sp, #128]\n"           \
    PLATFORM_PAIR(move)                                                     \
    move " q0, q1, [sp, #160]\n" move " q2, q8, [sp, #192]\n"               \
    move " q9, q10, [sp, #224]\n" move " q11, q12, [sp, #256]\n"            \
    move " q13, q14, [sp, #288]\n" move " q15, q16, [sp, #320]\n"
#define BODY                                                                \
    "stp x29, x30, [sp, #-352]!\n mov x29, sp\n"                            \
    EACH_PAIR("stp")                                                        \
    "ldp x9, x0, [sp, #352]\n ldp x1, x2, [sp, #368]\n blr x9\n"            \
    EACH_PAIR("ldp")                                                        \
    "ldp x29, x30, [sp], #352\n ret\n"
#endif

#ifdef _WIN64
__asm__(".text\n .globl " BASE_QUIET_STUB "\n .balign 16\n" BASE_QUIET_STUB ":\n" BODY);
#else
/* No table describes what the caller has pushed, so a debugger must stop here. */
__asm__(BASE_ASM_START(BASE_QUIET_STUB) END_OF_FRAMES BODY BASE_ASM_END(BASE_QUIET_STUB));
#endif
// clang-format on

#endif
