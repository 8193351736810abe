#include "compiler/simd.h"

#include "base/simd/lanes.h"

#define VECTOR(position) base_simd_load(&slots[position], sizeof *slots)
#define WORD(position) slots[position].words[0]
#define GIVE(vector) base_simd_store(slots, sizeof *slots, vector)

#define RUN_ONE(function) GIVE(function(VECTOR(0)))
#define RUN_TWO(function) GIVE(function(VECTOR(0), VECTOR(1)))
#define RUN_COMMUTING RUN_TWO
#define RUN_THREE(function) GIVE(function(VECTOR(0), VECTOR(1), VECTOR(2)))
#define RUN_WITH_I4(function) GIVE(function(VECTOR(0), (uint32_t)WORD(1)))
#define RUN_IN_ORDER RUN_WITH_I4
#define RUN_TO_I4(function) WORD(0) = function(VECTOR(0))
#define RUN_FROM_I4(function) GIVE(function((uint32_t)WORD(0)))
#define RUN_FROM_I8(function) GIVE(function(WORD(0)))
#define RUN_FROM_R8(function) GIVE(function(((base_simd_r8)VECTOR(0))[0]))
#define RUN_FROM_WORDS(function) GIVE(function(WORD(0), WORD(1)))

#define LANES(NAME, name, TYPE, type, shape)             \
    static void run_##name##_##type(ir_simd_slot *slots) \
    {                                                    \
        RUN_##shape(base_simd_##name##_##type);          \
    }
#include "compiler/simd_lanes.def"
#undef LANES

ir_simd_function *ir_simd_function_of(ir_simd simd, vm_storage lanes)
{
    /* A table of pointers would be relocated at each start. */
    switch (simd * VM_STORAGE_STRUCT + lanes) {
#define LANES(NAME, name, TYPE, type, shape)                    \
    case IR_SIMD_##NAME *VM_STORAGE_STRUCT + VM_STORAGE_##TYPE: \
        return run_##name##_##type;
#include "compiler/simd_lanes.def"
#undef LANES
    default: return NULL;
    }
}
