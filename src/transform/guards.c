/* While inlining goes on, every real call has a guard (inline/inline.h). This drops those from which no
 * inlined code can be reached before the next one. */
#include "transform/optimizer.h"

bool opt_guards(optimizer *self)
{
    bool changed = false;
    IR_EACH_BLOCK(block, self->function) {
        if (block->last->opcode != IR_BRANCH_REPLACED || !(block->last->flags & IR_UNNEEDED)) continue;
        opt_end_with_jump(self->function, block, block->successors[1]);
        changed = true;
    }
    return changed;
}
