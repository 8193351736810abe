/* A profile of steps, from which scripts/fuse chooses what to fuse. It is on if GRAFT_STEP_PROFILE names a
 * folder, where PID.steps is written when the process exits. After its version, each line is either "#"
 * and the method that the next lines are from, or a run of steps that could be one instruction. Each step has
 * its general step and its count: "ADD_I4_SK/ADD_I4_SK_S=7 IF_LESS_I4_AS/IF_APART_I4_AS=7". */
#ifndef GRAFT_INTERPRETER_FUSED_PROFILE_H
#define GRAFT_INTERPRETER_FUSED_PROFILE_H

#include "interpreter/lower/lower.h"

/* Emits a COUNT for the steps that follow, if the profile is on. */
void interp_profile_count(interp_lowering *lowering);
/* Remembers which steps each COUNT stands for, once selection is over. */
void interp_profile_record(const interp_lowering *lowering);

#endif
