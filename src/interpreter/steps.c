#include "interpreter/steps.h"

/* The words that operations.def uses for traits. */
enum {
    PLAIN = 0,
    COMMUTES = INTERP_COMMUTES,
    THROWS = INTERP_THROWS,
    CLOBBERS = INTERP_CLOBBERS,
    ENDS = INTERP_ENDS,
    DELIVERS = INTERP_DELIVERS,
    CALLS = INTERP_CALLS,
    LEAVES = THROWS | CLOBBERS, /* It calls C code that may do anything. */
    SLOW = LEAVES | ENDS,       /* It may go on in another handler. */
};

const interp_operation_info interp_operations[INTERP_OPERATION_COUNT + 1] = {
#define OP(name, kind, shape, traits) {INTERP_FIRST_##name, traits},
#include "interpreter/operations.def"
#undef OP
    {INTERP_STEP_COUNT, PLAIN},
};

#define OP(name, kind, shape, traits) shape(kind, name)

const interp_step_info interp_steps[INTERP_STEP_COUNT] = {
#define STEP(name, a, b, c, variant) {INTERP_##name, INTERP_FORM(a, b, c, variant)},
#include "interpreter/operations.def"
#undef STEP
};

const char *interp_step_name(unsigned step)
{
    /* Arrays and not pointers, which would each need relocating at start-up. */
    static const char names[INTERP_STEP_COUNT][40] = {
#define STEP(name, a, b, c, variant) #name "_" #a #b #c #variant,
#include "interpreter/operations.def"
#undef STEP
    };
    return names[step];
}
