/* The frames that are in a method when a patch replaces its body. One at tier 0 moves to the new body at the
 * head of a loop, if the patcher gives that loop a route. The others finish as they are.
 *
 * All of this comes between tier_patch_begin and tier_patch_end. */
#ifndef GRAFT_TIER_FRAMES_H
#define GRAFT_TIER_FRAMES_H

#include "metadata/body.h"
#include "tier/patch.h"

#define TIER_NO_LOCAL UINT32_MAX
/* One that has no value in the frame, though the new code would have set it before the loop. */
#define TIER_MISSED_LOCAL (UINT32_MAX - 1)

/* From a loop of an old body to one of the current body. */
typedef struct tier_route {
    uint32_t from, to; /* The IL offsets of their heads. */
    uint32_t local_count;
    uint32_t *sources; /* For each new local, the old one whose value it takes. */
} tier_route;

/* The frames that are at one place in one version of a method's code. */
typedef struct tier_sample {
    vm_method *method;
    struct tier_version *version; /* NULL for native code, and where the method is inlined. */
    uint32_t il_offset;           /* UINT32_MAX if it is not known. */
    const void *place;
    const struct jit_body *body; /* If that is in machine code. */
    vm_method *host;             /* If not NULL, the method that has inlined it. */
} tier_sample;

enum {
    TIER_MOST_SAMPLES = 1024
};

typedef struct tier_frames {
    base_map outdated; /* Each version that will have an old body or a copy of one, by its code. */
    tier_sample *samples;
    uint32_t count;
} tier_frames;

/* Before the draft is committed. False when out of memory. It must be ended either way. */
bool tier_frames_begin(tier_frames *frames, const tier_patch *patch);
/* With the world stopped. */
void tier_frames_find(tier_frames *frames);
/* Afterwards: leaves only samples of the patch's methods, with all their fields. */
void tier_frames_identify(tier_frames *frames, const tier_patch *patch);
void tier_frames_end(tier_frames *frames);

/* The IL that a version was compiled from, or NULL if that is no longer known. */
const meta_body *tier_old_body(const struct tier_version *version);
/* Whether its frames can leave the loop with this head. */
bool tier_can_leave(const struct tier_version *version, uint32_t loop);
/* Whether they have the value there of an argument, or of a local, which are numbered after those. One that
 * the version's own code does not need may have none, if the frame was moved here. */
bool tier_holds(const struct tier_version *version, uint32_t loop, uint32_t variable, bool is_needed);
/* Copies the routes, which replace any others. False when out of memory. */
bool tier_set_routes(struct tier_version *version, const tier_route *routes, uint32_t count);

#endif
