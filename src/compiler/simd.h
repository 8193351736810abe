/* The IR's SIMD operations that have a lane type, as functions: for folding constants, and for a back end
 * that has no code of its own for one. */
#ifndef GRAFT_COMPILER_SIMD_H
#define GRAFT_COMPILER_SIMD_H

#include "compiler/ir.h"

/* Holds a vector, or a scalar at its start. */
typedef struct ir_simd_slot {
    uint64_t words[2];
} ir_simd_slot;

/* Takes its operands from successive slots, and leaves its result in the first. An I4 result fills a word. */
typedef void ir_simd_function(ir_simd_slot *slots);

BASE_INLINE bool ir_simd_is_bitwise(ir_simd simd)
{
    return simd >= IR_SIMD_AND && simd <= IR_SIMD_SELECT;
}

/* NULL unless simd_lanes.def gives the operation this lane type. */
ir_simd_function *ir_simd_function_of(ir_simd simd, vm_storage lanes);

#endif
