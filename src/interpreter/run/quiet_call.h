/* A call from the middle of an instruction, which keeps the machine's registers. The C compiler does not see
 * it as a call, so a handler that seldom makes one needs no prologue, and the steps after it may be fused
 * with it. The callee takes three words, and must not throw, reach a safe point or look at the frames. */
#ifndef GRAFT_INTERPRETER_RUN_QUIET_CALL_H
#define GRAFT_INTERPRETER_RUN_QUIET_CALL_H

#include "base/compiler.h"

#if defined(GRAFT_PORTABLE_DISPATCH) || !(defined(__ELF__) || defined(_WIN64)) || \
    !(defined(__x86_64__) || defined(__aarch64__))

#define INTERP_QUIET_CALL(function, a, b, c) function(a, b, c)

#else

/* Finds the function and its arguments on the stack. It keeps every integer register, and the three vector
 * registers that hold accumulators. */
#define INTERP_QUIET_STUB "interp_quiet_stub"

#ifdef __x86_64__
#ifdef __AVX512F__
#define INTERP_WIDE_CLOBBERS                                                                             \
    , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", \
        "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k1", "k2", "k3", "k4", "k5", "k6", "k7"
#else
#define INTERP_WIDE_CLOBBERS
#endif
/* It steps over the red zone. */
#define INTERP_QUIET_CALL(function, a, b, c)                                                            \
    __asm__ volatile("lea -128(%%rsp), %%rsp\n push %2\n push %1\n push %0\n push %3\n"                 \
                     "call " INTERP_QUIET_STUB "\n lea 160(%%rsp), %%rsp"                               \
                     :                                                                                  \
                     : "r"(a), "r"(b), "r"(c), "r"(function)                                            \
                     : "cc", "memory", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
                       "xmm11", "xmm12", "xmm13", "xmm14", "xmm15" INTERP_WIDE_CLOBBERS)
#else
/* A veneer that the linker adds may change x16 and x17. */
#define INTERP_QUIET_CALL(function, a, b, c)                                                               \
    __asm__ volatile("stp %3, %0, [sp, #-48]!\n stp %1, %2, [sp, #16]\n str x30, [sp, #32]\n"              \
                     "bl " INTERP_QUIET_STUB "\n ldr x30, [sp, #32]\n add sp, sp, #48"                     \
                     :                                                                                     \
                     : "r"(a), "r"(b), "r"(c), "r"(function)                                               \
                     : "cc", "memory", "x16", "x17", "v3", "v4", "v5", "v6", "v7", "v16", "v17", "v18",    \
                       "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", \
                       "v31")
#endif

#endif

#endif
