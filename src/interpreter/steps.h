/* The names and properties of the operations and steps that operations.def lists. */
#ifndef GRAFT_INTERPRETER_STEPS_H
#define GRAFT_INTERPRETER_STEPS_H

#include "base/compiler.h"

/* Where a source is. */
typedef enum interp_place {
    INTERP_PLACE_, /* There is no such source. */
    INTERP_PLACE_S,
    INTERP_PLACE_A,
    INTERP_PLACE_K,
    INTERP_PLACE_F,
} interp_place;

/* A form is three places and a variant: whether a result is stored, or a test expected to be taken. */
enum {
    INTERP_SOURCE_LIMIT = 3,
    INTERP_FORM_STORES = 1 << 9,
    INTERP_FORM_TAKEN = 1 << 10,
    INTERP_VARIANT = 0,
    INTERP_VARIANT_S = INTERP_FORM_STORES,
    INTERP_VARIANT_T = INTERP_FORM_TAKEN,
};

#define INTERP_FORM(a, b, c, variant) \
    (INTERP_PLACE_##a | INTERP_PLACE_##b << 3 | INTERP_PLACE_##c << 6 | INTERP_VARIANT##variant)
#define INTERP_PLACE(form, source) ((interp_place)((form) >> (3 * (source)) & 7))

/* An operation's traits. */
enum {
    INTERP_COMMUTES = 1 << 0,
    INTERP_THROWS = 1 << 1,   /* It needs a site, and so at least one operand. */
    INTERP_CLOBBERS = 1 << 2, /* It loses the accumulators, but for its result. */
    INTERP_ENDS = 1 << 3,     /* No step follows it within an instruction. */
    INTERP_DELIVERS = 1 << 4, /* Its result always goes to a slot as well, if only to a spare one. */
    INTERP_CALLS = 1 << 5,
};

typedef enum interp_operation {
#define OP(name, kind, shape, traits) INTERP_##name,
#include "interpreter/operations.def"
#undef OP
    INTERP_OPERATION_COUNT,
} interp_operation;

/* An operation's steps are adjacent, and the variant of a step comes right after it. */
typedef enum interp_step {
#define OP(name, kind, shape, traits) \
    INTERP_FIRST_##name, INTERP_BEFORE_##name = INTERP_FIRST_##name - 1, shape(kind, name)
#define STEP(name, a, b, c, variant) INTERP_STEP_##name##_##a##b##c##variant,
#include "interpreter/operations.def"
#undef STEP
#undef OP
    INTERP_STEP_COUNT,
} interp_step;

typedef struct interp_step_info {
    uint16_t operation;
    uint16_t form;
} interp_step_info;

typedef struct interp_operation_info {
    uint16_t first_step;
    uint16_t traits;
} interp_operation_info;

extern const interp_step_info interp_steps[INTERP_STEP_COUNT];
/* One more than there are, so that each operation's steps end where the next one's start. */
extern const interp_operation_info interp_operations[INTERP_OPERATION_COUNT + 1];

BASE_INLINE unsigned interp_step_traits(unsigned step)
{
    return interp_operations[interp_steps[step].operation].traits;
}

const char *interp_step_name(unsigned step);

#endif
