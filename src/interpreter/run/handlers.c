/* A handler for each step alone. */
#include "interpreter/run/run.h"

#define OP(name, kind, shape, traits) shape(kind, name)

#define STEP(name, a, b, c, stores) \
    DEFINE_HANDLER(handle_##name##_##a##b##c##stores, RUN(name##_##a##b##c##stores))
#include "interpreter/operations.def"
#undef STEP

interp_handler *const interp_step_handlers[INTERP_STEP_COUNT] = {
#define STEP(name, a, b, c, stores) handle_##name##_##a##b##c##stores,
#include "interpreter/operations.def"
#undef STEP
};
