/* Where the interpreter was when a fault struck in one of its handlers. Only their registers know. */
#ifndef GRAFT_INTERPRETER_RUN_GUESS_H
#define GRAFT_INTERPRETER_RUN_GUESS_H

#include "base/os/crash.h"
#include "interpreter/run/activation.h"

/* Fills in `frame` and `operand` in a copy of the calling thread's innermost activation, or returns false.
 * The operand may be of the instruction after the one that faulted. Safe in a signal handler. */
bool interp_guess_position(const vm_thread *thread, const base_crash_context *crash, interp_activation *copy);

#endif
