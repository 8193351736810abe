#include "base/os/unwinding.h"

#include "interpreter/run/native_call.h"

#include "vm/threads/thread.h"

/* A float lies in the low half of the register that would hold a double, so it travels as one. */
#define SIX_WORDS uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t
#define TEN_WORDS SIX_WORDS, uint64_t, uint64_t, uint64_t, uint64_t
#define FLOATS double, double, double, double, double, double, double, double
#define FIRST_WORDS w[0], w[1], w[2], w[3], w[4], w[5]
#define OTHER_WORDS w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], w[15]
#define ALL_FLOATS f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]

#define CALL_RETURNING(type)                                               \
    (shape->word_count <= 6                                                \
         ? ((type(*)(SIX_WORDS, FLOATS))function)(FIRST_WORDS, ALL_FLOATS) \
         : ((type(*)(SIX_WORDS, TEN_WORDS, FLOATS))function)(FIRST_WORDS, OTHER_WORDS, ALL_FLOATS))

_Static_assert(IR_NATIVE_WORDS == 16 && IR_NATIVE_FLOATS == 8, "the prototypes must cover every call");

/* By position, the doubles are all the arguments. */
#define EIGHT_FROM(i) f[i], f[(i) + 1], f[(i) + 2], f[(i) + 3], f[(i) + 4], f[(i) + 5], f[(i) + 6], f[(i) + 7]
#define CALL_STARTING(type, first_type, first)                        \
    (shape->word_count <= 9                                           \
         ? ((type(*)(first_type, ...))function)(first, EIGHT_FROM(1)) \
         : ((type(*)(first_type, ...))function)(first, EIGHT_FROM(1), EIGHT_FROM(9), EIGHT_FROM(17)))
#define CALL_BY_POSITION(type)                                    \
    (shape->starts_with_float ? CALL_STARTING(type, double, f[0]) \
                              : CALL_STARTING(type, uint64_t, base_read64(f)))

enum {
    POSITIONS = IR_NATIVE_WORDS + IR_NATIVE_FLOATS + 1
};

BASE_INLINE uint64_t call(void *function, const interp_native_shape *shape, const uint64_t *w,
                          const double *f)
{
    if (shape->is_by_position)
        return shape->returns_float ? (vm_slot){.r8 = CALL_BY_POSITION(double)}.u8
                                    : CALL_BY_POSITION(uint64_t);
    return shape->returns_float ? (vm_slot){.r8 = CALL_RETURNING(double)}.u8 : CALL_RETURNING(uint64_t);
}

static BASE_NOINLINE BASE_FAST_CALL uint64_t call_outside(void *function, const interp_native_shape *shape,
                                                          const uint64_t *w, const double *f)
{
    GC_SAVE_REGISTERS();
    gc_thread *thread = gc_this_thread;
    gc_go_outside(thread);
    uint64_t result = call(function, shape, w, f);
    gc_come_inside(thread);
    return result;
}

BASE_FAST_CALL uint64_t interp_call_native(void *function, const uint8_t *frame, const interp_word *operands)
{
    const interp_native_shape *shape = (const interp_native_shape *)operands++;
    uint64_t w[IR_NATIVE_WORDS];
    double f[POSITIONS];
    if (shape->is_by_position) {
        for (unsigned i = 0; i < POSITIONS; i++)
            f[i] = i < shape->word_count ? ((const vm_slot *)(frame + *operands++))->r8 : 0;
        return shape->goes_outside ? call_outside(function, shape, NULL, f) : call(function, shape, NULL, f);
    }
    for (unsigned i = 0; i < IR_NATIVE_WORDS; i++)
        w[i] = i < shape->word_count ? ((const vm_slot *)(frame + *operands++))->u8 : 0;
    for (unsigned i = 0; i < IR_NATIVE_FLOATS; i++)
        f[i] = i < shape->float_count ? ((const vm_slot *)(frame + *operands++))->r8 : 0;
    return shape->goes_outside ? call_outside(function, shape, w, f) : call(function, shape, w, f);
}

BASE_NOINLINE BASE_FAST_CALL void *interp_call_foreign(uint64_t first, uint64_t second, uint64_t third,
                                                       uint64_t fourth, void *function, vm_thread *thread)
{
    GC_SAVE_REGISTERS();
    gc_go_outside(&thread->gc);
    void *result =
        ((void *(*)(uint64_t, uint64_t, uint64_t, uint64_t))function)(first, second, third, fourth);
    gc_come_inside(&thread->gc);
    return result;
}
