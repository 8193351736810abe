#include "compiler/tidy.h"

typedef struct reach {
    uint32_t *entries; /* By block id: how many ways lead in. */
    bool *regions;     /* By region id. */
    ir_block **pending;
    uint32_t pending_count;
} reach;

static void enter(reach *found, ir_block *block)
{
    if (found->entries[block->id]++ == 0) found->pending[found->pending_count++] = block;
}

static reach find_reachable(const ir_function *function)
{
    reach found = {BASE_NEW_ARRAY(function->arena, uint32_t, function->blocks.count),
                   BASE_NEW_ARRAY(function->arena, bool, function->regions.count),
                   BASE_NEW_ARRAY(function->arena, ir_block *, function->blocks.count), 0};
    enter(&found, function->blocks.items[0]);
    while (found.pending_count) {
        const ir_block *block = found.pending[--found.pending_count];
        for (uint32_t i = 0; i < block->successor_count; i++)
            enter(&found, block->successors[i]);
        for (ir_region *region = block->region; region && !found.regions[region->id];
             region = region->outer) {
            found.regions[region->id] = true;
            enter(&found, region->handler);
        }
    }
    return found;
}

static void absorb_successors(ir_block *block, uint32_t *entries)
{
    while (block->last->opcode == IR_JUMP) {
        ir_block *next = block->successors[0];
        if (entries[next->id] != 1 || next->region != block->region || (next->flags & IR_BLOCK_LOOP_ENTRY))
            return;
        entries[next->id] = 0;
        ir_instruction *kept = block->last->previous;
        *(kept ? &kept->next : &block->first) = next->first;
        next->first->previous = kept;
        block->last = next->last;
        block->successors = next->successors;
        block->successor_count = next->successor_count;
        block->flags |= next->flags;
    }
}

void ir_tidy_blocks(ir_function *function)
{
    if (function->blocks.count == 1) return;
    reach found = find_reachable(function);
    IR_EACH_BLOCK(block, function) {
        if (found.entries[block->id]) absorb_successors(block, found.entries);
    }

    uint32_t count = 0;
    for (uint32_t id = 0; id < function->blocks.count; id++) {
        if (!found.entries[id]) continue;
        function->blocks.items[id]->id = count;
        function->blocks.items[count++] = function->blocks.items[id];
    }
    function->blocks.count = count;

    count = 0;
    for (uint32_t id = 0; id < function->regions.count; id++) {
        if (!found.regions[id]) continue;
        function->regions.items[id]->id = count;
        function->regions.items[count++] = function->regions.items[id];
    }
    function->regions.count = count;
}
