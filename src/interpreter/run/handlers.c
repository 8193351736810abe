/* A handler for each step alone. */
#include "interpreter/run/run.h"

#define OP(name, kind, shape, traits) shape(kind, name)

#define STEP(name, a, b, c, variant) \
    DEFINE_HANDLER(handle_##name##_##a##b##c##variant, RUN(name##_##a##b##c##variant))
#include "interpreter/operations.def"
#undef STEP

interp_handler *const interp_step_handlers[INTERP_STEP_COUNT] = {
#define STEP(name, a, b, c, variant) handle_##name##_##a##b##c##variant,
#include "interpreter/operations.def"
#undef STEP
};
