/* The SIMD operations that have a lane type: one for each row of compiler/simd_lanes.def. */
#ifndef GRAFT_INTERPRETER_RUN_RUN_LANES_H
#define GRAFT_INTERPRETER_RUN_RUN_LANES_H

#include "base/simd/lanes.h"
#include "interpreter/run/run_vector.h"

#define RUN_LANES_ONE(NAME, name) SIMD_UNARY(NAME, name)
#define RUN_LANES_TWO(NAME, name) SIMD_BINARY(NAME, name)
#define RUN_LANES_COMMUTING(NAME, name) SIMD_BINARY(NAME, name)
#define RUN_LANES_THREE(NAME, name) SIMD_ON_THREE(NAME, name, SIMD)
#define RUN_LANES_WITH_I4(NAME, name) SIMD_ON_TWO(NAME, name, SIMD, I4, a, b)
/* Operands: the indices of 16 bytes, since no instruction takes an order that is not part of it. */
#define RUN_LANES_IN_ORDER(NAME, name) SIMD_ON_ONE(NAME, shuffle_i1, SIMD, SIMD, a, take_simd(m))
#define RUN_LANES_TO_I4(NAME, name) SIMD_ON_ONE(NAME, name, I4, SIMD, a)
#define RUN_LANES_FROM_I4(NAME, name) SIMD_ON_ONE(NAME, name, SIMD, I4, a)
#define RUN_LANES_FROM_I8(NAME, name) SIMD_ON_ONE(NAME, name, SIMD, I8, a)
#define RUN_LANES_FROM_R8(NAME, name) SIMD_ON_ONE(NAME, name, SIMD, R8, a)
#define RUN_LANES_FROM_WORDS(NAME, name)                                       \
    OPERATION(SIMD_##NAME)                                                     \
    {                                                                          \
        uint64_t low = read_I8(m, FIRST);                                      \
        return yield_SIMD(m, form, base_simd_##name(low, read_I8(m, SECOND))); \
    }

#define LANES(NAME, name, TYPE, type, shape) RUN_LANES_##shape(NAME##_##TYPE, name##_##type)
#include "compiler/simd_lanes.def"
#undef LANES

#endif
