/* Which variables may still be read, at the edges of each block. Any change to the IR makes it stale. */
#ifndef GRAFT_COMPILER_LIVENESS_H
#define GRAFT_COMPILER_LIVENESS_H

#include "base/bitset.h"
#include "compiler/ir.h"

/* Most variables are assigned and read within one block, so only the others are given a bit. IR_ADDRESSED
 * variables have none, and count as always live. */
typedef struct ir_liveness {
    uint32_t *bit_of;       /* By variable id: its bit, or BASE_NO_BIT. */
    ir_value **variable_of; /* By bit. */
    uint32_t count;
    uint32_t untracked_count; /* Variables that were denied a bit. They follow the others in variable_of. */
    base_bitset *live_in;     /* By block id. */
    base_bitset *live_out;    /* By block id. */
    /* By region id: what its handler or an outer one may read. That is live everywhere in the region's
     * blocks, and is included in both of their sets. */
    base_bitset *live_on_throw;
} ir_liveness;

/* Takes time and memory in proportion to blocks times variables. */
ir_liveness ir_find_liveness(const ir_function *function, base_arena *arena);
/* For a function of any size. In a huge one it leaves variables untracked, and they may be live anywhere. */
ir_liveness ir_find_bounded_liveness(const ir_function *function, base_arena *arena);

#endif
