/* Register allocation. It walks the blocks in order, each starting from where its busiest predecessor left
 * the values, and gives up the register whose value is needed last. The head of a loop chooses afresh, by
 * what the loop uses. Moves on the edges then reconcile the blocks. See Braun and Hack, "Register Spilling
 * and Live-Range Splitting for SSA-Form Programs".
 *
 * A live value is in at most one register. Unless it is there and dirty, its spill slot has it. */
#ifndef GRAFT_JIT_ALLOCATE_ALLOCATE_H
#define GRAFT_JIT_ALLOCATE_ALLOCATE_H

#include "jit/target.h"

/* Leaves only machine registers, and no ARGUMENT, RESULT or KEEP_ALIVE. It may add blocks, which have no
 * rank. */
void jit_allocate(jit_function *function);

#endif
