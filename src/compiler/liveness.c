#include "compiler/liveness.h"

typedef struct block_summary {
    base_bitset assigned;
    BASE_VECTOR(ir_block *) dependents; /* The blocks whose sets include this one's live_in. */
    bool queued;
} block_summary;

static void note_read(ir_liveness *liveness, const uint32_t *assigned_in, const ir_block *block,
                      ir_value *value)
{
    if (!ir_is_register(value) || assigned_in[value->id] == block->id + 1) return;
    if (liveness->bit_of[value->id] != BASE_NO_BIT) return;
    liveness->variable_of[liveness->count] = value;
    liveness->bit_of[value->id] = liveness->count++;
}

/* Gives a bit to each variable that some block reads before it has assigned it. */
static void number_variables(ir_liveness *liveness, const ir_function *function, base_arena *arena)
{
    uint32_t count = function->variables.count;
    uint32_t *assigned_in = BASE_NEW_ARRAY(arena, uint32_t, count);
    liveness->bit_of = BASE_NEW_ARRAY(arena, uint32_t, count);
    liveness->variable_of = BASE_NEW_ARRAY(arena, ir_value *, count);
    for (uint32_t id = 0; id < count; id++)
        liveness->bit_of[id] = BASE_NO_BIT;

    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                note_read(liveness, assigned_in, block, instruction->operands[i]);
            if (ir_opcode_effects[instruction->opcode] & IR_UPDATES)
                note_read(liveness, assigned_in, block, instruction->result);
            else if (instruction->result)
                assigned_in[instruction->result->id] = block->id + 1;
        }
    }
}

static void summarize(const ir_liveness *liveness, const ir_block *block, base_bitset assigned)
{
    base_bitset read = liveness->live_in[block->id];
    for (const ir_instruction *instruction = block->last; instruction; instruction = instruction->previous) {
        uint32_t bit = instruction->result ? liveness->bit_of[instruction->result->id] : BASE_NO_BIT;
        if (bit != BASE_NO_BIT && (ir_opcode_effects[instruction->opcode] & IR_UPDATES)) {
            base_bitset_add(read, bit);
        } else if (bit != BASE_NO_BIT) {
            base_bitset_add(assigned, bit);
            base_bitset_remove(read, bit);
        }
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            const ir_value *operand = instruction->operands[i];
            if (ir_is_variable(operand) && liveness->bit_of[operand->id] != BASE_NO_BIT)
                base_bitset_add(read, liveness->bit_of[operand->id]);
        }
    }
}

/* Says whether the block's live_in grew. */
static bool propagate(const ir_liveness *liveness, const ir_block *block, base_bitset assigned)
{
    base_bitset in = liveness->live_in[block->id], out = liveness->live_out[block->id];
    bool grew = false;
    for (uint32_t i = 0; i < block->successor_count; i++)
        base_bitset_union(out, liveness->live_in[block->successors[i]->id]);
    for (const ir_region *region = block->region; region; region = region->outer) {
        base_bitset_union(out, liveness->live_in[region->handler->id]);
        grew |= base_bitset_union(in, liveness->live_in[region->handler->id]);
    }
    for (uint32_t i = 0; i < in.word_count; i++) {
        uint64_t added = out.words[i] & ~assigned.words[i] & ~in.words[i];
        in.words[i] |= added;
        grew |= added != 0;
    }
    return grew;
}

static base_bitset *new_sets(base_arena *arena, uint32_t set_count, uint32_t bit_count)
{
    uint32_t word_count = (bit_count + 63) / 64;
    base_bitset *sets = BASE_NEW_ARRAY(arena, base_bitset, set_count);
    uint64_t *words = BASE_NEW_ARRAY(arena, uint64_t, (size_t)set_count * word_count);
    for (uint32_t i = 0; i < set_count; i++)
        sets[i] = (base_bitset){words + (size_t)i * word_count, word_count};
    return sets;
}

static void solve(const ir_liveness *liveness, const ir_function *function, base_arena *arena)
{
    uint32_t block_count = function->blocks.count, pending = 0;
    block_summary *summaries = BASE_NEW_ARRAY(arena, block_summary, block_count);
    base_bitset *assigned = new_sets(arena, block_count, liveness->count);
    ir_block **worklist = BASE_NEW_ARRAY(arena, ir_block *, block_count);
    IR_EACH_BLOCK(block, function) {
        summaries[block->id].assigned = assigned[block->id];
        summaries[block->id].queued = true;
        worklist[pending++] = block;
        summarize(liveness, block, assigned[block->id]);
        for (uint32_t i = 0; i < block->successor_count; i++)
            BASE_PUSH(arena, summaries[block->successors[i]->id].dependents, block);
        for (const ir_region *region = block->region; region; region = region->outer)
            BASE_PUSH(arena, summaries[region->handler->id].dependents, block);
    }
    while (pending) {
        const ir_block *block = worklist[--pending];
        block_summary *summary = &summaries[block->id];
        summary->queued = false;
        if (!propagate(liveness, block, summary->assigned)) continue;
        for (uint32_t i = 0; i < summary->dependents.count; i++) {
            ir_block *dependent = summary->dependents.items[i];
            if (summaries[dependent->id].queued) continue;
            summaries[dependent->id].queued = true;
            worklist[pending++] = dependent;
        }
    }
}

ir_liveness ir_find_liveness(const ir_function *function, base_arena *arena)
{
    ir_liveness liveness = {0};
    number_variables(&liveness, function, arena);
    liveness.live_in = new_sets(arena, function->blocks.count, liveness.count);
    liveness.live_out = new_sets(arena, function->blocks.count, liveness.count);
    liveness.live_on_throw = new_sets(arena, function->regions.count, liveness.count);
    solve(&liveness, function, arena);
    for (uint32_t id = 0; id < function->regions.count; id++) {
        for (const ir_region *region = function->regions.items[id]; region; region = region->outer)
            base_bitset_union(liveness.live_on_throw[id], liveness.live_in[region->handler->id]);
    }
    return liveness;
}
