/* A sampling profiler that uses no signals.
 *
 * Its own thread looks at every other at each tick. One that is inside is asked to poll, and then records its
 * own calls, once for each tick that it has kept the sampler waiting. One that is outside is kept there while
 * its calls are read. So a sample is late by at most the way to the next poll, and none is lost. */
#ifndef GRAFT_DEBUG_PROFILE_SAMPLER_H
#define GRAFT_DEBUG_PROFILE_SAMPLER_H

#include "debug/profile/tree.h"

/* There is one sampler in a process. The caller of either is inside. */
bool debug_sampler_start(uint32_t interval_microseconds, bool includes_waiting, base_error *error);
/* As debug_tree_report. */
bool debug_sampler_stop(base_arena *arena, debug_profile *profile, base_error *error);

#endif
