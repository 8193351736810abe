/* The cold region: cold blocks that lead only to one another, and that no exception enters from any other. It
 * is mostly the fallback, and code that throws. What goes on there cannot affect the rest of the function. */
#ifndef GRAFT_TRANSFORM_COLD_REGION_H
#define GRAFT_TRANSFORM_COLD_REGION_H

#include "transform/optimizer.h"

/* By block id. */
bool *opt_find_cold_region(optimizer *self);
/* Has the cold region use `copies`, which are by variable id and may be NULL, and assigns them on the way
 * there.
 */
void opt_split_at_border(ir_function *function, const bool *in_cold_region, const ir_liveness *liveness,
                         ir_value *const *copies);

#endif
