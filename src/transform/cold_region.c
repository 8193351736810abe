#include "transform/cold_region.h"

/* Says whether it took a block out. */
static bool narrow_region(const ir_block *block, bool *in_cold_region)
{
    bool stays = in_cold_region[block->id], changed = false;
    for (uint32_t i = 0; stays && i < block->successor_count; i++)
        stays = in_cold_region[block->successors[i]->id];
    for (const ir_region *region = block->region; stays && region; region = region->outer)
        stays = in_cold_region[region->handler->id];
    for (const ir_region *region = block->region; !stays && region; region = region->outer) {
        changed |= in_cold_region[region->handler->id];
        in_cold_region[region->handler->id] = false;
    }
    changed |= in_cold_region[block->id] != stays;
    in_cold_region[block->id] = stays;
    return changed;
}

bool *opt_find_cold_region(optimizer *self)
{
    const ir_function *function = self->function;
    bool *in_cold_region = OPT_BY_BLOCK(self, bool);
    for (uint32_t id = 1; id < function->blocks.count; id++)
        in_cold_region[id] = opt_is_cold(function->blocks.items[id]);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t id = function->blocks.count; id--;)
            changed |= narrow_region(function->blocks.items[id], in_cold_region);
        self->work += function->blocks.count;
    }
    return in_cold_region;
}

static void rename_in(ir_block *block, ir_value *const *copies)
{
    IR_EACH_INSTRUCTION(instruction, block) {
        if (instruction->result && copies[instruction->result->id])
            instruction->result = copies[instruction->result->id];
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            const ir_value *operand = instruction->operands[i];
            if (ir_is_variable(operand) && copies[operand->id])
                instruction->operands[i] = copies[operand->id];
        }
    }
}

static void copy_on_edge(ir_function *function, ir_block *block, uint32_t index, const ir_liveness *liveness,
                         ir_value *const *copies)
{
    ir_builder builder = {0};
    base_bitset live = liveness->live_in[block->successors[index]->id];
    BASE_EACH_BIT(bit, live) {
        ir_value *variable = liveness->variable_of[bit];
        if (!copies[variable->id]) continue;
        if (!builder.block) builder = opt_split_edge(function, block, index);
        IR_EMIT(&builder, IR_MOVE, copies[variable->id], variable);
    }
}

void opt_split_at_border(ir_function *function, const bool *in_cold_region, const ir_liveness *liveness,
                         ir_value *const *copies)
{
    for (uint32_t id = 0, count = function->blocks.count; id < count; id++) {
        ir_block *block = function->blocks.items[id];
        if (in_cold_region[id]) rename_in(block, copies);
        for (uint32_t i = 0; !in_cold_region[id] && i < block->successor_count; i++)
            if (in_cold_region[block->successors[i]->id]) copy_on_edge(function, block, i, liveness, copies);
    }
}
