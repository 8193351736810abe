/* What goes on running old code after a patch: frames, delegates and state machines. A frame that is in a
 * loop is given a route into its new body where there is one. All the rest is reported. */
#ifndef GRAFT_UPDATE_PATCH_RUNNING_H
#define GRAFT_UPDATE_PATCH_RUNNING_H

#include "tier/frames.h"
#include "update/patch/part.h"

/* For a patch that has been committed, before tier_patch_end. Lack of memory fails the report. */
void update_see_to_running_code(const update_part *part, const tier_frames *frames);

#endif
