/* Which values are live where, how soon each is read, and where it would best be. */
#include "jit/allocate/allocator.h"

enum {
    MOST_LIVE_BITS = 1 << 26,   /* In the sets of all blocks. */
    MOST_LIVE_VALUES = 1 << 21, /* At the starts of all blocks. */
    DISTANCE_ROUNDS = 3,
    DISTANCE_PER_ODDS = 8,
    LONGEST_ODDS = 2000,
    DISTANCE_OUT_OF_LOOP = 2000,
};

#define EACH_BLOCK_BACKWARD(block, function)                                         \
    for (jit_block **at = (function)->order.items + (function)->order.count, *block; \
         at != (function)->order.items && ((block) = *--at, true);)

/* ---- Live sets ---- */

/* Gives a bit to each value that some block reads before it has assigned it, and counts those. */
static uint32_t number_values(jit_allocator *self)
{
    jit_function *function = self->function;
    uint32_t count = 0, *assigned_in = BASE_NEW_ARRAY(self->arena, uint32_t, function->virtuals.count);
    self->value_of_bit = BASE_NEW_ARRAY(self->arena, jit_register, function->virtuals.count);
    EACH_BLOCK_BACKWARD(block, function)
    {
        for (uint32_t i = 0; i < block->code.count; i++) {
            jit_register *reads[JIT_MOST_READS];
            for (unsigned j = jit_list_reads(&block->code.items[i], reads); j--;) {
                if (assigned_in[*reads[j]] == block->id || self->values[*reads[j]].bit != BASE_NO_BIT)
                    continue;
                self->value_of_bit[count] = *reads[j];
                self->values[*reads[j]].bit = count++;
            }
            assigned_in[jit_result_of(&block->code.items[i])] = block->id;
        }
    }
    return count;
}

static void summarize(jit_allocator *self, jit_block *block, base_bitset assigned)
{
    base_bitset read = self->blocks[block->id].live_in;
    for (uint32_t i = block->code.count; i--;) {
        uint32_t bit = self->values[jit_result_of(&block->code.items[i])].bit;
        if (bit != BASE_NO_BIT) {
            base_bitset_add(assigned, bit);
            base_bitset_remove(read, bit);
        }
        jit_register *reads[JIT_MOST_READS];
        for (unsigned j = jit_list_reads(&block->code.items[i], reads); j--;)
            if (self->values[*reads[j]].bit != BASE_NO_BIT)
                base_bitset_add(read, self->values[*reads[j]].bit);
    }
}

static void solve(jit_allocator *self, uint32_t bit_count)
{
    jit_function *function = self->function;
    base_bitset *assigned = BASE_NEW_ARRAY(self->arena, base_bitset, function->block_count);
    EACH_BLOCK_BACKWARD(block, function)
    {
        self->blocks[block->id].live_in = base_bitset_new(self->arena, bit_count);
        self->blocks[block->id].live_out = base_bitset_new(self->arena, bit_count);
        assigned[block->id] = base_bitset_new(self->arena, bit_count);
        summarize(self, block, assigned[block->id]);
    }
    for (uint64_t grown = 1; grown;) {
        grown = 0;
        EACH_BLOCK_BACKWARD(block, function)
        {
            base_bitset in = self->blocks[block->id].live_in, out = self->blocks[block->id].live_out;
            for (uint32_t i = 0; i < block->successors.count; i++)
                base_bitset_union(out, self->blocks[block->successors.items[i]->id].live_in);
            for (uint32_t i = 0; i < in.word_count; i++) {
                uint64_t added = out.words[i] & ~assigned[block->id].words[i] & ~in.words[i];
                in.words[i] |= added;
                grown |= added;
            }
        }
    }
}

/* What a landing reads comes from its slot, so it needs no edge to keep it live on the way. */
static void find_read_after_throw(jit_allocator *self)
{
    EACH_BLOCK_BACKWARD(block, self->function)
    {
        if (!block->is_landing) continue;
        BASE_EACH_BIT(bit, self->blocks[block->id].live_in) {
            jit_virtual *value = &self->function->virtuals.items[self->value_of_bit[bit]];
            value->is_read_after_throw = value->is_stored_when_set = true;
        }
    }
}

/* ---- Going backward through a block ---- */

/* The values that are live at one point, in no order. */
typedef struct sweep {
    jit_allocator *allocator;
    jit_register *values;
    uint32_t *places; /* By value: 1 more than its index, or 0. */
    uint32_t count, vectors;
} sweep;

static void make_live(sweep *self, jit_register value)
{
    if (self->places[value]) return;
    self->values[self->count++] = value;
    self->places[value] = self->count;
    self->vectors += jit_is_vector_value(self->allocator, value);
}

static void make_dead(sweep *self, jit_register value)
{
    if (!self->places[value]) return;
    jit_register moved = self->values[--self->count];
    self->values[self->places[value] - 1] = moved;
    self->places[moved] = self->places[value];
    self->places[value] = 0;
    self->vectors -= jit_is_vector_value(self->allocator, value);
}

static bool is_idle(const sweep *self, const jit_instruction *instruction)
{
    jit_register result = jit_result_of(instruction);
    return result && !self->places[result] && jit_has_trait(instruction, JIT_PURE) &&
           !(instruction->flags & JIT_STAYS) &&
           !self->allocator->function->virtuals.items[result].is_read_after_throw;
}

/* What is computed from its first source, as that dies, can stay in the same register. */
static void pass_hint_back(const sweep *self, const jit_instruction *instruction, float weight)
{
    jit_value_facts *values = self->allocator->values;
    jit_register source = instruction->a.base, result = jit_result_of(instruction);
    if (instruction->a.kind != JIT_REGISTER || !jit_is_virtual(source) || self->places[source]) return;
    if (weight == 0 && values[source].hint != JIT_NO_REGISTER) return;
    if (instruction->opcode == JIT_ARGUMENT)
        values[source].hint = (uint8_t)instruction->result.base;
    else if (result && instruction->opcode == JIT_MOVE)
        values[source].hint = values[result].hint;
}

static void sweep_block(sweep *self, jit_block *block)
{
    jit_allocator *allocator = self->allocator;
    jit_block_facts *facts = &allocator->blocks[block->id];
    BASE_EACH_BIT(bit, facts->live_out)
        make_live(self, allocator->value_of_bit[bit]);
    uint32_t kept = block->code.count;
    for (uint32_t i = block->code.count; i--;) {
        jit_instruction *instruction = &block->code.items[i];
        if (is_idle(self, instruction)) continue;
        allocator->values[jit_result_of(instruction)].assignments += block->weight;
        make_dead(self, jit_result_of(instruction));
        facts->call_count += jit_has_trait(instruction, JIT_CALLS);
        for (uint32_t j = 0; jit_has_trait(instruction, JIT_CALLS) && j < self->count; j++)
            allocator->values[self->values[j]].crossings += block->weight;
        pass_hint_back(self, instruction, block->weight);
        jit_register *reads[JIT_MOST_READS];
        for (unsigned j = jit_list_reads(instruction, reads); j--;)
            make_live(self, *reads[j]);
        uint32_t general = self->count - self->vectors + jit_operations[instruction->opcode].temporaries;
        facts->pressure[0] = BASE_MAX(facts->pressure[0], general);
        facts->pressure[1] = BASE_MAX(facts->pressure[1], self->vectors);
        block->code.items[--kept] = *instruction;
    }
    block->code.items += kept;
    block->code.count -= kept;
    block->code.capacity -= kept;
    while (self->count)
        make_dead(self, self->values[self->count - 1]);
}

/* ---- Distances ---- */

static uint32_t length_of_edge(const jit_allocator *self, const jit_block *from, const jit_block *to)
{
    float odds = to->weight >= from->weight                 ? 0
                 : to->weight * LONGEST_ODDS < from->weight ? LONGEST_ODDS
                                                            : from->weight / to->weight - 1;
    bool leaves_loop = self->blocks[to->id].loop_depth < self->blocks[from->id].loop_depth;
    return (uint32_t)(odds * DISTANCE_PER_ODDS) + (leaves_loop ? DISTANCE_OUT_OF_LOOP : 0);
}

void jit_look_past(jit_allocator *self, const jit_block *block)
{
    BASE_EACH_BIT(bit, self->blocks[block->id].live_out)
        self->values[self->value_of_bit[bit]].next_read = JIT_FAR;
    for (uint32_t i = 0; i < block->successors.count; i++) {
        const jit_block_facts *next = &self->blocks[block->successors.items[i]->id];
        uint32_t start = block->code.count + length_of_edge(self, block, block->successors.items[i]);
        for (uint32_t j = 0; j < next->live_count; j++) {
            uint32_t *next_read = &self->values[next->live[j].value].next_read;
            *next_read = BASE_MIN(*next_read, start + next->live[j].distance);
        }
    }
}

static void list_live_values(jit_allocator *self, jit_block *block)
{
    jit_block_facts *facts = &self->blocks[block->id];
    facts->live = BASE_NEW_ARRAY(self->arena, jit_live_value, base_bitset_count(facts->live_in));
    BASE_EACH_BIT(bit, facts->live_in)
        self->values[self->value_of_bit[bit]].next_read = JIT_FAR;
    for (uint32_t i = block->code.count; i--;) {
        jit_register *reads[JIT_MOST_READS];
        for (unsigned j = jit_list_reads(&block->code.items[i], reads); j--;)
            self->values[*reads[j]].next_read = i;
    }
    BASE_EACH_BIT(bit, facts->live_in) {
        jit_register value = self->value_of_bit[bit];
        uint32_t distance = self->values[value].next_read;
        facts->live[facts->live_count++] = (jit_live_value){value, distance != JIT_FAR, distance};
    }
}

static void find_distances(jit_allocator *self)
{
    for (int round = 0; round < DISTANCE_ROUNDS; round++) {
        EACH_BLOCK_BACKWARD(block, self->function)
        {
            const jit_block_facts *facts = &self->blocks[block->id];
            jit_look_past(self, block);
            for (uint32_t i = 0; i < facts->live_count; i++) {
                jit_live_value *live = &facts->live[i];
                if (!live->is_read_here && jit_is_live(self, facts->live_out, live->value))
                    live->distance = self->values[live->value].next_read;
            }
        }
    }
}

void jit_find_liveness(jit_allocator *self)
{
    jit_function *function = self->function;
    uint32_t bit_count = number_values(self);
    size_t live_count = 0;
    if ((uint64_t)bit_count * function->order.count <= MOST_LIVE_BITS) {
        solve(self, bit_count);
        EACH_BLOCK_BACKWARD(block, function)
        live_count += base_bitset_count(self->blocks[block->id].live_in);
    }
    if (!self->blocks[function->entry->id].live_in.words || live_count > MOST_LIVE_VALUES) {
        function->refusal = "it has too many variables";
        return;
    }
    find_read_after_throw(self);
    sweep backward = {self, BASE_NEW_ARRAY(self->arena, jit_register, function->virtuals.count),
                      BASE_NEW_ARRAY(self->arena, uint32_t, function->virtuals.count), 0, 0};
    EACH_BLOCK_BACKWARD(block, function)
    {
        sweep_block(&backward, block);
        list_live_values(self, block);
    }
    find_distances(self);
}
