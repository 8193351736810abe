/* The calls to C that a stub cannot make by itself: those with conversions, structs by value, or more
 * arguments than IR_CALL_NATIVE takes. */
#ifndef GRAFT_INTEROP_CALL_H
#define GRAFT_INTEROP_CALL_H

#include "interop/plan.h"

/* Once for a plan, before its first interop_call. */
bool interop_call_prepare(interop_plan *plan, vm_context *context, base_error *error);

/* `slots` has the managed arguments and zeroed room for the result, and `scratch` has the plan's scratch_size
 * zeroed bytes. Throws. */
void interop_call(const interop_plan *plan, void *function, vm_slot *slots, uint8_t *scratch);

/* What SetLastError does before and after a call. */
void interop_clear_errno(void);
void interop_save_errno(void);

#endif
