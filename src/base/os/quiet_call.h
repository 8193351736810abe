/* A call that keeps the registers. The C compiler does not see it as a call, so a function that seldom makes
 * one needs no prologue. The callee takes three words, and must not look at the stack above it. */
#ifndef GRAFT_BASE_OS_QUIET_CALL_H
#define GRAFT_BASE_OS_QUIET_CALL_H

#include "base/os/assembly.h"

#if !defined(__x86_64__) && !defined(__aarch64__)

#define BASE_QUIET_CALL(function, a, b, c) function(a, b, c)

#else

/* Finds the function and its arguments on the stack. It keeps every integer register, and the first three
 * vector registers, which hold the interpreter's accumulators. */
#define BASE_QUIET_STUB "base_quiet_stub"

#ifdef __x86_64__
#ifdef __AVX512F__
#define BASE_WIDE_CLOBBERS                                                                               \
    , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", \
        "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k1", "k2", "k3", "k4", "k5", "k6", "k7"
#else
#define BASE_WIDE_CLOBBERS
#endif
/* It steps over the red zone. */
#define BASE_QUIET_CALL(function, a, b, c)                                                              \
    __asm__ volatile("lea -128(%%rsp), %%rsp\n push %2\n push %1\n push %0\n push %3\n"                 \
                     "call " BASE_ASM_SYMBOL(BASE_QUIET_STUB) "\n lea 160(%%rsp), %%rsp"                \
                     :                                                                                  \
                     : "r"(a), "r"(b), "r"(c), "r"(function)                                            \
                     : "cc", "memory", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
                       "xmm11", "xmm12", "xmm13", "xmm14", "xmm15" BASE_WIDE_CLOBBERS)
#else
/* It steps over Apple's red zone. A veneer that the linker adds may change x16 and x17. */
#define BASE_QUIET_CALL(function, a, b, c)                                                                 \
    __asm__ volatile("stp %3, %0, [sp, #-176]!\n stp %1, %2, [sp, #16]\n str x30, [sp, #32]\n"             \
                     "bl " BASE_ASM_SYMBOL(BASE_QUIET_STUB) "\n ldr x30, [sp, #32]\n add sp, sp, #176"     \
                     :                                                                                     \
                     : "r"(a), "r"(b), "r"(c), "r"(function)                                               \
                     : "cc", "memory", "x16", "x17", "v3", "v4", "v5", "v6", "v7", "v16", "v17", "v18",    \
                       "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", \
                       "v31")
#endif

#endif

#endif
