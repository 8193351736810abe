/* Math and MathF, which are the C library's here as in .NET. */
#include "corelib/corelib.h"

#include <math.h>

static void sin_cos(double angle, double *sine, double *cosine)
{
    *sine = sin(angle);
    *cosine = cos(angle);
}

static void sin_cosf(float angle, float *sine, float *cosine)
{
    *sine = sinf(angle);
    *cosine = cosf(angle);
}

#define BOTH(name, of_double, of_single, function, flags)        \
    VM_ROUTINE("System.Math::" name of_double, function, flags), \
        VM_ROUTINE("System.MathF::" name of_single, function##f, flags)
#define PURE (VM_ROUTINE_PURE | VM_ROUTINE_LEAF)
#define UNARY(name, function) BOTH(name, "(Double)", "(Single)", function, PURE)

const vm_routine corelib_math_routines[] = {
    UNARY("Acos", acos),
    UNARY("Acosh", acosh),
    UNARY("Asin", asin),
    UNARY("Asinh", asinh),
    UNARY("Atan", atan),
    UNARY("Atanh", atanh),
    UNARY("Cbrt", cbrt),
    UNARY("Ceiling", ceil),
    UNARY("Cos", cos),
    UNARY("Cosh", cosh),
    UNARY("Exp", exp),
    UNARY("Floor", floor),
    UNARY("Log", log),
    UNARY("Log10", log10),
    UNARY("Log2", log2),
    UNARY("Sin", sin),
    UNARY("Sinh", sinh),
    UNARY("Sqrt", sqrt),
    UNARY("Tan", tan),
    UNARY("Tanh", tanh),
    BOTH("Atan2", "", "", atan2, PURE),
    BOTH("FusedMultiplyAdd", "", "", fma, PURE),
    BOTH("Pow", "", "", pow, PURE),
    BOTH("ModF", "", "", modf, VM_ROUTINE_LEAF),
    BOTH("SinCos", "(Double,Double*,Double*)", "(Single,Single*,Single*)", sin_cos, VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
