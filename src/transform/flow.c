/* Cleans up control flow: bypasses empty blocks, copies returns to where they are jumped to, drops the
 * regions that do nothing and the blocks that cannot be reached, and joins what is left. */
#include "compiler/tidy.h"
#include "transform/optimizer.h"

static bool is_empty(const ir_block *block)
{
    return block->first->opcode == IR_JUMP;
}

static ir_block *destination(ir_block *block)
{
    /* The limit is for an empty endless loop. */
    for (int hops = 0; hops < 16 && is_empty(block); hops++)
        block = block->successors[0];
    return block;
}

static bool simplify_exit(ir_function *function, ir_block *block)
{
    bool changed = false, all_same = true;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        ir_block *target = destination(block->successors[i]);
        changed |= target != block->successors[i];
        block->successors[i] = target;
        all_same &= target == block->successors[0];
    }
    if (block->successor_count && all_same && block->last->opcode != IR_JUMP) {
        opt_end_with_jump(function, block, block->successors[0]);
        changed = true;
    }
    if (block->last->opcode == IR_JUMP && block->successors[0]->first->opcode == IR_RETURN) {
        opt_absorb_copy(function, block);
        changed = true;
    }
    return changed;
}

/* The successor taken when the branch's first operand is at least its constant, and that bound; else NULL. */
static ir_block *find_lower_bound(const ir_block *block, int64_t *bound, ir_block **otherwise)
{
    const ir_instruction *end = block->last;
    if (end->opcode != IR_BRANCH || end->operands[1]->kind != IR_INTEGER ||
        end->operands[1]->integer == INT64_MAX || end->condition < IR_LESS ||
        end->condition > IR_GREATER_EQUAL)
        return NULL;
    bool holds = end->condition >= IR_GREATER;
    *bound = end->operands[1]->integer + (end->condition == IR_LESS_EQUAL || end->condition == IR_GREATER);
    *otherwise = block->successors[holds];
    return block->successors[!holds];
}

/* x >= 0 && x < c is one unsigned test. */
static bool merge_range_test(ir_function *function, ir_block *block)
{
    int64_t least, limit;
    ir_block *negative, *inside, *next = find_lower_bound(block, &least, &negative);
    if (!next || least != 0 || next->first != next->last ||
        find_lower_bound(next, &limit, &inside) != negative)
        return false;
    ir_instruction *end = block->last;
    if (limit <= 0 || limit > INT32_MAX || next->last->operands[0] != end->operands[0]) return false;
    end->condition = IR_BELOW;
    end->operands[1] = ir_integer(function, end->operands[0]->type, limit);
    block->successors[0] = inside;
    block->successors[1] = negative;
    return true;
}

static bool only_resumes(const ir_region *region)
{
    if (region->kind != IR_REGION_CLEANUP || region->handler->region != region->outer) return false;
    const ir_instruction *caught = region->handler->first, *target = caught->next, *resume = target->next;
    return target->opcode == IR_CAUGHT_TARGET && resume->opcode == IR_RESUME &&
           resume->operands[0] == caught->result && resume->operands[1] == target->result;
}

static ir_region *first_needed(ir_region *region, const bool *needed)
{
    while (region && !needed[region->id])
        region = region->outer;
    return region;
}

static bool loops_within(const ir_block *block, const ir_region *region)
{
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const ir_block *head = block->successors[i];
        for (const ir_region *around = head->region; around && head->id <= block->id; around = around->outer)
            if (around == region) return true;
    }
    return false;
}

static void drop_idle_regions(optimizer *self)
{
    ir_function *function = self->function;
    bool *needed = OPT_ARRAY(self, bool, function->regions.count);
    IR_EACH_BLOCK(block, function) {
        /* Any block may poll, and an abort that is thrown there must run the finally blocks. A catch need
         * only see one that ends a loop of its own: any other could as well have come after the try block. */
        bool throws = block->region && opt_may_throw(block);
        for (const ir_region *region = block->region; region; region = region->outer)
            if (throws || region->kind == IR_REGION_CLEANUP || loops_within(block, region))
                needed[region->id] = !only_resumes(region);
    }
    IR_EACH_BLOCK(block, function)
        block->region = first_needed(block->region, needed);
    for (uint32_t id = 0; id < function->regions.count; id++)
        function->regions.items[id]->outer = first_needed(function->regions.items[id]->outer, needed);
}

/* A block that cannot throw takes the region of the only one that leads to it, so that the two can be joined.
 */
static void extend_regions(optimizer *self)
{
    const uint32_t *entries = opt_count_entries(self);
    IR_EACH_BLOCK(block, self->function) {
        if (block->last->opcode != IR_JUMP) continue;
        ir_block *next = block->successors[0];
        if (entries[next->id] == 1 && opt_may_move_to_region(next, block->region))
            next->region = block->region;
    }
}

bool opt_flow(optimizer *self)
{
    ir_function *function = self->function;
    uint32_t count = function->blocks.count;
    bool changed = false;
    for (uint32_t id = count; id--;) {
        changed |= simplify_exit(function, function->blocks.items[id]);
        changed |= merge_range_test(function, function->blocks.items[id]);
    }
    ir_tidy_blocks(function);
    if (function->regions.count) {
        extend_regions(self);
        drop_idle_regions(self);
        ir_tidy_blocks(function);
    }
    return changed || function->blocks.count != count;
}
