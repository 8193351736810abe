/* Ctrl-C and other requests to end the process, for a tool that has something to clear away first. Only the
 * owner of a process may defer them, so a library that is embedded never does.
 *
 * While they are deferred, a request is only noted. Long work asks for it and fails, its callers clear up as
 * after any failure, and then the process ends as the signal would have ended it. */
#ifndef GRAFT_BASE_INTERRUPT_H
#define GRAFT_BASE_INTERRUPT_H

#include "base/error.h"

/* These two are called on one thread, and do not nest. The second does not return if a request came. */
void base_interrupts_defer(void);
void base_interrupts_resume(void);

bool base_interrupts_are_deferred(void);
bool base_was_interrupted(void);
/* Fails if there has been a request. */
BASE_INLINE bool base_check_interrupt(base_error *error)
{
    return !base_was_interrupted() || base_fail(error, BASE_ERROR_IO, "interrupted");
}

#endif
