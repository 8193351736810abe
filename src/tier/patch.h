/* Takes the code that a patch outdates out of use, and frees what earlier patches did.
 *
 * Between begin and end the tier module's lock is held, so nothing may be compiled or run on this thread. */
#ifndef GRAFT_TIER_PATCH_H
#define GRAFT_TIER_PATCH_H

#include "base/vector.h"
#include "gc/stacks.h"
#include "vm/debugger.h"
#include "vm/loader/patch.h"

typedef struct tier_patch {
    /* The caller's. */
    base_map new_bodies;              /* A set of definitions. */
    const vm_method_rows *recompiled; /* Their code is retired as well, though their IL stays. */
    base_map new_values; /* From a static that may change to an object that holds its old value. */
    vm_hierarchy new_dispatch;
    bool outdates_all;              /* Something has changed that code does not list among its assumptions. */
    BASE_VECTOR(gc_extent) extents; /* Retired code is added, for gc_inspect_stacks. */

    BASE_VECTOR(struct tier_state *) states; /* Those with a version that is retired, or is about to be. */
} tier_patch;

/* Whether it retires the method's own code, and all copies of it. */
bool tier_patch_replaces(const tier_patch *patch, const vm_method *method);

/* Above the edition of all code so far, and not above that of any code compiled after the next patch. */
uint32_t tier_next_edition(void);

/* False when out of memory. It must be ended either way. */
bool tier_patch_begin(tier_patch *patch);
/* With the world stopped, and after the extents were inspected. */
void tier_patch_commit(tier_patch *patch);
void tier_patch_end(tier_patch *patch);

/* All three, for a patch that only outdates_all. Stops the world. */
void tier_outdate_all(void);

#endif
