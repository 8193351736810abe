/* The pool of C function pointers that callbacks use. Each loads its own index and jumps to common code,
 * which saves the argument registers as an interop_registers, calls interop_callback_enter, and loads the
 * results. */
#include "interop/abi.h"

_Static_assert(offsetof(interop_registers, floats) == 64 &&
                   offsetof(interop_registers, result_address) == 128 &&
                   offsetof(interop_registers, result_words) == 136 &&
                   offsetof(interop_registers, result_floats) == 152 && sizeof(interop_registers) == 184,
               "The code below has these offsets");

#define TEXT_OF(number) #number
#define NUMBER(macro) TEXT_OF(macro)

// clang-format off
#if defined(__x86_64__)
#define ENTRY_POINT                   \
    "endbr64\n"                       \
    "movl $.Lindex, %r11d\n"          \
    "jmp .Lcommon\n"
#define COMMON                        \
    "subq $184, %rsp\n"               \
    ".cfi_adjust_cfa_offset 184\n"    \
    "movq %rdi, 0(%rsp)\n"            \
    "movq %rsi, 8(%rsp)\n"            \
    "movq %rdx, 16(%rsp)\n"           \
    "movq %rcx, 24(%rsp)\n"           \
    "movq %r8, 32(%rsp)\n"            \
    "movq %r9, 40(%rsp)\n"            \
    ".irp n, 0,1,2,3,4,5,6,7\n"       \
    "movq %xmm\\n, 64+8*\\n(%rsp)\n"  \
    ".endr\n"                         \
    "movq %rdi, 128(%rsp)\n"          \
    "movl %r11d, %edi\n"              \
    "movq %rsp, %rsi\n"               \
    "leaq 192(%rsp), %rdx\n"          \
    "call interop_callback_enter\n"    \
    "movq 136(%rsp), %rax\n"          \
    "movq 144(%rsp), %rdx\n"          \
    "movq 152(%rsp), %xmm0\n"         \
    "movq 160(%rsp), %xmm1\n"         \
    "addq $184, %rsp\n"               \
    ".cfi_adjust_cfa_offset -184\n"   \
    "ret\n"
#else
#define ENTRY_POINT                   \
    "hint 34\n" /* bti c */           \
    "mov w9, #.Lindex\n"              \
    "b .Lcommon\n"
#define COMMON                        \
    "stp x29, x30, [sp, #-208]!\n"    \
    ".cfi_def_cfa_offset 208\n"       \
    ".cfi_offset 29, -208\n"          \
    ".cfi_offset 30, -200\n"          \
    "mov x29, sp\n"                   \
    ".irp n, 0,1,2,3,4,5,6,7\n"       \
    "str x\\n, [sp, #16+8*\\n]\n"     \
    "str d\\n, [sp, #80+8*\\n]\n"     \
    ".endr\n"                         \
    "str x8, [sp, #144]\n"            \
    "mov w0, w9\n"                    \
    "add x1, sp, #16\n"               \
    "add x2, sp, #208\n"              \
    "bl interop_callback_enter\n"      \
    "ldp x0, x1, [sp, #152]\n"        \
    "ldp d0, d1, [sp, #168]\n"        \
    "ldp d2, d3, [sp, #184]\n"        \
    "ldp x29, x30, [sp], #208\n"      \
    ".cfi_def_cfa_offset 0\n"         \
    ".cfi_restore 29\n"               \
    ".cfi_restore 30\n"               \
    "ret\n"
#endif

__asm__(".pushsection .text\n"
        ".globl interop_entry_points\n"
        ".hidden interop_entry_points\n"
        ".type interop_entry_points, %function\n"
        ".balign " NUMBER(INTEROP_ENTRY_POINT_SIZE) "\n"
        "interop_entry_points:\n"
        ".cfi_startproc\n"
        ".set .Lindex, 0\n"
        ".rept " NUMBER(INTEROP_ENTRY_POINT_COUNT) "\n"
        ENTRY_POINT
        ".balign " NUMBER(INTEROP_ENTRY_POINT_SIZE) "\n"
        ".set .Lindex, .Lindex + 1\n"
        ".endr\n"
        ".Lcommon:\n"
        COMMON
        ".cfi_endproc\n"
        ".size interop_entry_points, . - interop_entry_points\n"
        ".popsection\n");
// clang-format on
