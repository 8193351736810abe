/* Putting a function's blocks in order after its control flow has changed. */
#ifndef GRAFT_COMPILER_TIDY_H
#define GRAFT_COMPILER_TIDY_H

#include "compiler/ir.h"

/* Drops the blocks and regions that cannot be reached, joins each block to the one that alone jumps to it,
 * and numbers what is left, keeping its order. Each block's id must be its index. Filters are not visited. */
void ir_tidy_blocks(ir_function *function);

#endif
