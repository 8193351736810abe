/* What instrumented code records, and the weights that blocks get from that or from their shape.
 *
 * Counts are kept without synchronization, so they are only estimates; but a target is always a whole pointer
 * to something that lives at least as long as the profile. */
#ifndef GRAFT_TRANSFORM_PROFILE_H
#define GRAFT_TRANSFORM_PROFILE_H

#include "transform/optimizer.h"

enum {
    OPT_TARGETS = 4
};

/* Each kind of record starts with its IL offset, and is sorted by that. */
typedef struct opt_block_record {
    uint32_t il_offset;
    uint32_t count;
} opt_block_record;

typedef struct opt_call_record {
    uint32_t il_offset;
    uint32_t total;
    const vm_context *context;
    uint32_t counts[OPT_TARGETS];
    void *targets[OPT_TARGETS]; /* The receivers' classes for a virtual call; else the methods called. */
    bool is_virtual;
} opt_call_record;

struct opt_profile {
    opt_profile *next; /* These two are its owner's. */
    uint32_t body_number;
    uint32_t entries;
    float
        hot_weight; /* For C: a call that weighs less runs too seldom, in all, to be worth much more code. */
    uint32_t block_count, call_count;
    opt_block_record *blocks;
    opt_call_record *calls;
};

/* In bytes: 0 for a method that has no IL, and UINT32_MAX if it cannot be read. */
uint32_t opt_il_size(const vm_method *method);

/* Each may return NULL. */
const opt_profile *opt_find_profile(const optimizer *self, vm_method *method);
opt_call_record *opt_find_call_record(const opt_profile *profile, const ir_instruction *call);
/* By block id: its record, or NULL. */
opt_block_record **opt_match_blocks(const opt_profile *profile, const ir_function *function,
                                    base_arena *arena);

/* Readies what ir_import made for the passes: ends blocks at calls that never return, marks the cold blocks
 * and weighs the others. */
void opt_prepare_blocks(optimizer *self, ir_function *function);

#endif
