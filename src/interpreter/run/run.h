/* Every step as an inline function, and the way to make a handler of some. */
#ifndef GRAFT_INTERPRETER_RUN_RUN_H
#define GRAFT_INTERPRETER_RUN_RUN_H

#include "interpreter/run/run_control.h"

#define OP(name, kind, shape, traits) shape(kind, name)
#define STEP(name, a, b, c, variant)                                                \
    BASE_INLINE interp_handler *step_##name##_##a##b##c##variant(interp_machine *m) \
    {                                                                               \
        m->step = m->ip;                                                            \
        return run_##name(m, INTERP_FORM(a, b, c, variant));                        \
    }
#include "interpreter/operations.def"
#undef STEP
#undef OP

#define RUN(step)                                   \
    {                                               \
        interp_handler *elsewhere = step_##step(m); \
        if (elsewhere) GO_TO(elsewhere);            \
    }

#define DEFINE_HANDLER(name, steps)                     \
    static BASE_FAST_CALL void name(HANDLER_PARAMETERS) \
    {                                                   \
        LOAD_MACHINE();                                 \
        steps GO_TO(fetch(m));                          \
    }

#endif
