/* How often control takes an edge, as far as the weights of the blocks at its ends can tell. */
#ifndef GRAFT_TRANSFORM_WEIGHTS_H
#define GRAFT_TRANSFORM_WEIGHTS_H

#include "compiler/ir.h"

/* `entries` says, by block id, how many edges lead there. */
float opt_edge_weight(const ir_block *block, uint32_t index, const uint32_t *entries);

#endif
