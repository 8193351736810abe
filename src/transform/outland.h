/* The outland: cold blocks that lead only to one another, and that no exception enters from any other. It is
 * mostly the fallback, and code that throws. What goes on there cannot affect the rest of the function. */
#ifndef GRAFT_TRANSFORM_OUTLAND_H
#define GRAFT_TRANSFORM_OUTLAND_H

#include "transform/optimizer.h"

/* By block id. */
bool *opt_find_outland(optimizer *self);
/* Has the outland use `copies`, which are by variable id and may be NULL, and assigns them on the way there.
 */
void opt_split_at_border(ir_function *function, const bool *outland, const ir_liveness *liveness,
                         ir_value *const *copies);

#endif
