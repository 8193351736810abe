/* For each file that defines a BASE_FAST_CALL function, before its first function.
 *
 * For Windows, GCC writes no unwind tables for those, and can crash on a file whose other functions have
 * them. Without any, the system would lose its way in search of a handler, and end the process with no word
 * to the host's crash reporter. So one entry covers all of the file's code. It says that an exception which
 * has come this far is unhandled, as it is: none may pass through managed frames. */
#ifndef GRAFT_BASE_OS_UNWINDING_H
#define GRAFT_BASE_OS_UNWINDING_H

#if defined(_WIN64) && defined(__x86_64__) && !defined(__clang__)

#ifdef __SEH__
#pragma GCC optimize("no-asynchronous-unwind-tables", "no-unwind-tables")
#endif

/* GCC writes this before any function, and a section's part 1 follows all of its part 0. */
// clang-format off
__asm__(".section .text$unhandled, \"x\"\n"
        "1: subq $56, %rsp\n"
        "movq %rcx, 32(%rsp)\n movq %r8, 40(%rsp)\n leaq 32(%rsp), %rcx\n"
        "call *__imp_UnhandledExceptionFilter(%rip)\n"
        /* The filter's -1 and 0, to go on and to leave it to a debugger, are a handler's 0 and 1. */
        "incl %eax\n cmpl $2, %eax\n jb 2f\n"
        "movq 32(%rsp), %rdx\n movl (%rdx), %edx\n movq $-1, %rcx\n"
        "call *__imp_TerminateProcess(%rip)\n"
        "2: addq $56, %rsp\n ret\n"
        "3:\n"
        ".section .xdata, \"dr\"\n .balign 4\n"
        "4: .byte 1, 4, 1, 0, 4, 0x62, 0, 0\n" /* Version 1, and a prologue that takes 56 bytes. */
        "5: .byte 9, 0, 0, 0\n .rva 1b\n"      /* Version 1, with a handler. */
        ".section .pdata, \"dr\"\n .balign 4\n .rva 1b, 3b, 4b\n"
        ".section .text.unlikely, \"x\"\n .section .text.hot, \"x\"\n"
        ".irp name, .text, .text.unlikely, .text.hot\n"
        ".section \\name, 0\n 6:\n"
        ".section \\name, 1\n int3\n 7:\n"
        ".section .pdata\n .rva 6b, 7b, 5b\n"
        ".endr\n"
        ".text\n");
// clang-format on

#endif

#endif
