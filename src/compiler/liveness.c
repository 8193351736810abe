#include "compiler/liveness.h"

enum {
    /* Bounded sets together have at most this many bits of each kind, or else the fewest for each block. */
    BOUNDED_BITS = 1 << 23,
    FEWEST_TRACKED = 128,
};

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

static void add_words(base_bitset target, base_bitset source)
{
    for (uint32_t i = 0; i < target.word_count; i++)
        target.words[i] |= source.words[i];
}

/* Says whether the block's live_in grew. */
static bool propagate(const ir_liveness *liveness, const ir_block *block, base_bitset assigned)
{
    base_bitset in = liveness->live_in[block->id], out = liveness->live_out[block->id];
    uint64_t grown = 0;
    for (uint32_t i = 0; i < block->successor_count; i++)
        add_words(out, liveness->live_in[block->successors[i]->id]);
    for (const ir_region *region = block->region; region; region = region->outer) {
        add_words(out, liveness->live_in[region->handler->id]);
        grown |= base_bitset_union(in, liveness->live_in[region->handler->id]);
    }
    for (uint32_t i = 0; i < in.word_count; i++) {
        uint64_t added = out.words[i] & ~assigned.words[i] & ~in.words[i];
        in.words[i] |= added;
        grown |= added;
    }
    return grown != 0;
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

/* The block's successors, and then its first handler, which mostly leads to the others. NULL after the last.
 */
static const ir_block *follower(const ir_block *block, uint32_t index)
{
    if (index < block->successor_count) return block->successors[index];
    return index == block->successor_count && block->region ? block->region->handler : NULL;
}

/* Every block, after those that follow it unless they are in a loop with it. */
static const ir_block **find_postorder(const ir_function *function, base_arena *arena)
{
    uint32_t total = function->blocks.count, count = 0, depth = 0;
    const ir_block **order = BASE_NEW_ARRAY(arena, const ir_block *, total),
                   **path = BASE_NEW_ARRAY(arena, const ir_block *, total);
    uint32_t *progress = BASE_NEW_ARRAY(arena, uint32_t, total); /* 1 more than the followers searched. */
    IR_EACH_BLOCK(root, function) {
        if (!progress[root->id]) progress[(path[depth++] = root)->id] = 1;
        while (depth) {
            const ir_block *block = path[depth - 1], *next = follower(block, progress[block->id]++ - 1);
            if (!next)
                order[count++] = path[--depth];
            else if (!progress[next->id])
                progress[(path[depth++] = next)->id] = 1;
        }
    }
    return order;
}

static bool has_follower_grown(const ir_block *block, const uint32_t *grew, uint32_t since)
{
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (grew[block->successors[i]->id] > since) return true;
    for (const ir_region *region = block->region; region; region = region->outer)
        if (grew[region->handler->id] > since) return true;
    return false;
}

static void solve(const ir_liveness *liveness, const ir_function *function, base_arena *arena)
{
    uint32_t count = function->blocks.count, time = 1;
    base_bitset *assigned = new_sets(arena, count, liveness->count);
    const ir_block **order = find_postorder(function, arena);
    /* By block id: when its live_in last grew, and when it last looked at its followers'. */
    uint32_t *grew = BASE_NEW_ARRAY(arena, uint32_t, count), *looked = BASE_NEW_ARRAY(arena, uint32_t, count);
    IR_EACH_BLOCK(block, function) {
        summarize(liveness, block, assigned[block->id]);
        grew[block->id] = time;
    }
    for (uint32_t start = 0; start != time;) {
        start = time;
        for (uint32_t i = 0; i < count; i++) {
            const ir_block *block = order[i];
            if (!has_follower_grown(block, grew, looked[block->id])) continue;
            looked[block->id] = time;
            if (propagate(liveness, block, assigned[block->id])) grew[block->id] = ++time;
        }
    }
}

static ir_liveness find_liveness(const ir_function *function, base_arena *arena, uint32_t most_tracked)
{
    ir_liveness liveness = {0};
    number_variables(&liveness, function, arena);
    for (; liveness.count > most_tracked; liveness.untracked_count++)
        liveness.bit_of[liveness.variable_of[--liveness.count]->id] = BASE_NO_BIT;
    liveness.live_in = new_sets(arena, function->blocks.count, liveness.count);
    liveness.live_out = new_sets(arena, function->blocks.count, liveness.count);
    liveness.live_on_throw = new_sets(arena, function->regions.count, liveness.count);
    if (liveness.count) solve(&liveness, function, arena);
    for (uint32_t id = 0; id < function->regions.count; id++) {
        for (const ir_region *region = function->regions.items[id]; region; region = region->outer)
            base_bitset_union(liveness.live_on_throw[id], liveness.live_in[region->handler->id]);
    }
    return liveness;
}

ir_liveness ir_find_liveness(const ir_function *function, base_arena *arena)
{
    return find_liveness(function, arena, UINT32_MAX);
}

ir_liveness ir_find_bounded_liveness(const ir_function *function, base_arena *arena)
{
    return find_liveness(function, arena, BASE_MAX(BOUNDED_BITS / function->blocks.count, FEWEST_TRACKED));
}
