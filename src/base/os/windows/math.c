/* .NET's Math is the Universal C Runtime's. MinGW would link functions of its own in place of these, which
 * use the x87: they are slower, and differ in the last bit and for large angles. */

// clang-format off
__asm__(".text\n"
        ".irp name, acosf, asinf, atanf, atan2, atan2f, ceil, ceilf, cos, cosf, coshf, exp, expf, floor, floorf,"
        " fmod, fmodf, log, logf, log10f, modf, modff, pow, powf, sin, sinf, sinhf, sqrt, sqrtf, tanf,"
        " acos, acosh, acoshf, asin, asinh, asinhf, atan, atanh, atanhf, cbrt, cbrtf, cosh, fma, fmaf,"
        " log10, log2, log2f, sinh, tan, tanh, tanhf\n"
        ".globl \\name\n"
        "\\name: jmp *__imp_\\name(%rip)\n"
        ".endr\n");
// clang-format on
