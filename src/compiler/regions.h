/* Which finally blocks an exception runs if a poll throws it. Any branch may poll. */
#ifndef GRAFT_COMPILER_REGIONS_H
#define GRAFT_COMPILER_REGIONS_H

#include "compiler/ir.h"

/* The innermost cleanup at or around the region, or NULL. */
BASE_INLINE const ir_region *ir_first_cleanup(const ir_region *region)
{
    while (region && region->kind != IR_REGION_CLEANUP)
        region = region->outer;
    return region;
}

/* Whether a jump between these regions goes into a try block that has a finally, and out of none. What the
 * finally undoes has been done by then, so a poll on the way belongs within the try block. */
BASE_INLINE bool ir_enters_cleanup(const ir_region *from, const ir_region *to)
{
    const ir_region *around = ir_first_cleanup(from);
    for (to = ir_first_cleanup(to); to && to != around; to = ir_first_cleanup(to->outer))
        if (ir_first_cleanup(to->outer) == around) return true;
    return false;
}

#endif
