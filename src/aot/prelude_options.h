/* An engine compiles the generated C with options of its own. Each that would change what the code means is
 * turned off here, or else stops the build. This comes before any function. */
#ifndef GRAFT_AOT_PRELUDE_OPTIONS_H
#define GRAFT_AOT_PRELUDE_OPTIONS_H

#define GRAFT_GENERATED_C

/* These would warn about the C# program's own logic, in code that run-time checks guard. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Wignored-pragmas"
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wnull-pointer-arithmetic"
#pragma GCC diagnostic ignored "-Wself-assign"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "C# needs exact floating point: add -fno-fast-math to the options of Graft's generated C"
#endif

#if __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16
#error "C# rounds after each operation: compile Graft's generated C without -mfpmath=387"
#endif

#if defined(__aarch64__) && !defined(__ARM_FEATURE_UNALIGNED)
#error "C# reads and writes whole words: compile Graft's generated C without -mstrict-align"
#endif

#ifdef __has_feature
#if __has_feature(safe_stack)
#error "The collector scans only the real stack: compile Graft's generated C without -fsanitize=safe-stack"
#endif
#endif

_Static_assert(sizeof 1.0 == 8, "compile Graft's generated C without -fsingle-precision-constant");

/* The code reaches into the runtime's own structs. */
struct aot_layout_sample {
    char byte;
    enum {
        AOT_LAYOUT_SAMPLE
    } choice;
    void *word;
};
_Static_assert(_Alignof(struct aot_layout_sample) == 8 &&
                   __builtin_offsetof(struct aot_layout_sample, choice) == 4,
               "compile Graft's generated C without -fshort-enums and -fpack-struct");

#ifdef __clang__
/* Clang has no macros for the parts of -ffast-math, but it refuses this line under them. */
#pragma float_control(except, on, push) /* C# needs exact floating point: add -fno-fast-math */
#pragma float_control(pop)
#pragma float_control(precise, on)
#pragma clang fp reassociate(off)
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off", "no-finite-loops", "no-allow-store-data-races")
#endif

#endif
