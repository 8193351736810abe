/* Stepping by statements, through the code that has symbols. There is one step at a time, and any stop ends
 * it.
 *
 * A step follows one call. If an `await` suspends that, the step goes on where it resumes, on whatever
 * thread; and from the end of an async call, it goes to the `await` that was waiting for it. */
#ifndef GRAFT_DEBUG_CONTROL_STEPPING_H
#define GRAFT_DEBUG_CONTROL_STEPPING_H

#include "debug/control/control.h"
#include "debug/control/frames.h"

typedef enum debug_step_kind {
    DEBUG_STEP_IN,
    DEBUG_STEP_OVER,
    DEBUG_STEP_OUT,
} debug_step_kind;

/* While the program is suspended. It starts once the program is resumed. */
bool debug_begin_step(debug_step_kind kind, uint32_t thread);
/* To the first statement that any thread runs. */
void debug_step_to_entry(void);
void debug_cancel_step(void);

/* Whether the step is the calling thread's. */
bool debug_is_stepping_here(void);
/* For a probe, in this order. The first is about the place that the thread has come to, and the second about
 * what it does next. Each fills `stop` if the step ends. */
bool debug_step_arrives(const debug_body *body, uint32_t il_offset, unsigned kinds, debug_stop *stop);
bool debug_step_leaves(const debug_body *body, uint32_t il_offset, unsigned kinds, debug_stop *stop);

#endif
