/* The portable C of base/simd/lanes.h, which other machines and older processors run, gives what this
 * processor's instructions give. programs/library/vector_lanes compares those with .NET. */
#define BASE_SIMD_PORTABLE
#include "base/simd/lanes.h"
#include "check.h"
#include "compiler/simd.h"

#include <math.h>

enum {
    ROUNDS = 2000
};

static uint64_t next(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state ^ state >> 29) * 0xBF58476D1CE4E5B9 ^ state >> 40;
}

static double any_real(void)
{
    static const double edges[] = {0,      0.5,    1.5,    0x1p22, 0x1p23,   0x1p31, 0x1p32,
                                   0x1p51, 0x1p52, 0x1p63, 0x1p64, INFINITY, NAN};
    double real = edges[next() % BASE_COUNT(edges)] + (double)(next() % 5) * 0.25 - 0.5;
    return next() % 2 ? real : -real;
}

/* Any operation gets lanes of every kind. */
static base_simd any_vector(void)
{
    static const uint8_t edges[] = {0, 0, 0, 1, 7, 15, 16, 0x7F, 0x80, 0xFF, 0xFF, 0xFF};
    switch (next() % 4) {
    case 0: return (base_simd)BASE_SIMD_EACH(u1, edges[next() % BASE_COUNT(edges)]);
    case 1: return BASE_SIMD_EACH(r4, any_real());
    case 2: return (base_simd)BASE_SIMD_EACH(r8, any_real());
    default: return (base_simd)BASE_SIMD_EACH(u8, next());
    }
}

/* All NaNs are alike. */
static bool are_same(base_simd a, base_simd b, ir_simd simd, vm_storage lanes)
{
    bool resizes = simd == IR_SIMD_NARROW || simd == IR_SIMD_WIDEN_LOWER || simd == IR_SIMD_WIDEN_UPPER;
    base_simd numbers = base_simd_broadcast_i4(UINT32_MAX);
    if (lanes == (resizes ? VM_STORAGE_R8 : VM_STORAGE_R4))
        numbers = base_simd_or(base_simd_equal(a, a), base_simd_equal(b, b));
    else if (lanes >= VM_STORAGE_R4)
        numbers = base_simd_or(base_simd_equal_r8(a, a), base_simd_equal_r8(b, b));
    base_simd_u8 difference = (base_simd_u8)base_simd_and(base_simd_xor(a, b), numbers);
    return !difference[0] && !difference[1];
}

typedef base_simd portable_function(const base_simd *operands);

static void compare(ir_simd simd, vm_storage lanes, portable_function *portable, const char *name)
{
    /* Whether it rounds twice is the processor's choice. */
    if (simd == IR_SIMD_MULTIPLY_ADD) return;
    for (int round = 0; round < ROUNDS; round++) {
        base_simd operands[3] = {any_vector(), any_vector(), any_vector()};
        if (round % 8 == 0) operands[1] = operands[0];
        if (simd == IR_SIMD_ALL || simd == IR_SIMD_ANY)
            operands[0] = base_simd_equal_i1(operands[0], operands[1]);
        ir_simd_slot slots[3];
        memcpy(slots, operands, sizeof slots);
        ir_simd_function_of(simd, lanes)(slots);
        if (ir_simd_operations[simd].form[0] != 'v') slots[0].words[1] = 0;
        bool is_same = are_same(base_simd_load(slots, sizeof *slots), portable(operands), simd, lanes);
        if (!check_record(is_same, name, __FILE__, __LINE__)) return;
    }
}

#define SCALAR(type, position) ((base_simd_##type)in[position])[0]
#define CALL_ONE(function) function(in[0])
#define CALL_TWO(function) function(in[0], in[1])
#define CALL_COMMUTING CALL_TWO
#define CALL_THREE(function) function(in[0], in[1], in[2])
#define CALL_WITH_I4(function) function(in[0], SCALAR(u4, 1))
#define CALL_IN_ORDER CALL_WITH_I4
#define CALL_TO_I4(function) base_simd_join_i8(function(in[0]), 0)
#define CALL_FROM_I4(function) function(SCALAR(u4, 0))
#define CALL_FROM_I8(function) function(SCALAR(u8, 0))
#define CALL_FROM_R8(function) function(SCALAR(r8, 0))
#define CALL_FROM_WORDS(function) function(SCALAR(u8, 0), SCALAR(u8, 1))

#define LANES(NAME, name, TYPE, type, shape)                       \
    static base_simd portable_##name##_##type(const base_simd *in) \
    {                                                              \
        return CALL_##shape(base_simd_##name##_##type);            \
    }
#include "compiler/simd_lanes.def"
#undef LANES

int main(void)
{
#define LANES(NAME, name, TYPE, type, shape) \
    compare(IR_SIMD_##NAME, VM_STORAGE_##TYPE, portable_##name##_##type, #name "_" #type);
#include "compiler/simd_lanes.def"
#undef LANES
    CHECK(!ir_simd_function_of(IR_SIMD_ADD, VM_STORAGE_U1));
    return check_finish();
}
