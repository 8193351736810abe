/* The walk through each block. */
#include "jit/allocate/allocator.h"

/* A preserved register costs a save and a restore in each call of the function, whose entry weighs 1. */
#define WORTH_PRESERVING 0.4F

enum {
    NEAR_ENOUGH_TO_LOAD = 24 /* A spilled value that is not read again within this is used where it is. */
};

/* When the values that one instruction names are read next, after it. */
typedef struct outlook {
    uint32_t of_reads[JIT_MOST_READS];
    uint32_t of_result;
} outlook;

typedef struct walk {
    jit_allocator *allocator;
    const jit_target *target;
    jit_value_facts *values;
    const jit_block *block;
    uint32_t position;
    jit_instructions code; /* What the block becomes. */
    BASE_VECTOR(outlook) outlooks;

    jit_holdings held;
    jit_register_set occupied;
    jit_register_set locked;   /* For the current instruction. */
    jit_register_set reserved; /* The head of the loop wants these for its own values. */
    jit_shuffle arguments;     /* Of the call that is being prepared. Their sources are still virtual. */
    jit_register_set passed;
} walk;

/* ---- Holding and giving up ---- */

static void hold(walk *self, jit_register value, unsigned in, bool is_dirty)
{
    BASE_ASSERT(!self->held.values[in] && self->values[value].in == JIT_NO_REGISTER);
    self->held.values[in] = value;
    self->occupied |= JIT_SET(in);
    if (is_dirty) self->held.dirty |= JIT_SET(in);
    self->values[value].in = (uint8_t)in;
    self->allocator->function->changed |= JIT_SET(in);
}

static void release(walk *self, jit_register value)
{
    unsigned in = self->values[value].in;
    if (in == JIT_NO_REGISTER) return;
    self->held.values[in] = 0;
    self->occupied &= ~JIT_SET(in);
    self->held.dirty &= ~JIT_SET(in);
    self->values[value].in = JIT_NO_REGISTER;
}

static void release_if_dead(walk *self, jit_register value)
{
    if (self->values[value].next_read == JIT_DEAD) release(self, value);
}

static void evict(walk *self, unsigned in)
{
    jit_register value = self->held.values[in];
    if (self->held.dirty & JIT_SET(in))
        jit_add_spill(self->allocator, &self->code, self->block->weight, value, in);
    release(self, value);
}

static void relocate(walk *self, unsigned from, unsigned to)
{
    jit_register value = self->held.values[from];
    bool is_dirty = self->held.dirty & JIT_SET(from);
    release(self, value);
    hold(self, value, to, is_dirty);
}

/* ---- Choosing ---- */

static jit_register_set set_of(unsigned in)
{
    return in < JIT_MACHINE_REGISTERS ? JIT_SET(in) : 0;
}

static jit_register_set prefer(jit_register_set choices, jit_register_set better)
{
    return choices & better ? choices & better : choices;
}

/* Without those that only this block would make the function save, if it is not worth that. */
static jit_register_set affordable(const walk *self, jit_register_set choices, float gain)
{
    jit_register_set unsaved = self->target->preserved & ~self->allocator->function->changed;
    return gain >= WORTH_PRESERVING ? choices : choices & ~unsaved;
}

static unsigned choose_victim(const walk *self, jit_register_set choices)
{
    unsigned victim = JIT_NO_REGISTER;
    uint64_t furthest = 0;
    JIT_EACH_REGISTER(in, choices)
    {
        uint64_t distance = (uint64_t)self->values[self->held.values[in]].next_read - self->position + 1;
        if (!(self->held.dirty & JIT_SET(in))) distance *= 2;
        if (distance <= furthest) continue;
        furthest = distance;
        victim = (unsigned)in;
    }
    return victim;
}

/* A free register, for the value or with 0 for a temporary. `handy` are those that would save a move. */
static unsigned choose(walk *self, jit_register value, jit_register_set handy)
{
    const jit_value_facts *facts = &self->values[value];
    jit_register_set preserved = self->target->preserved;
    jit_register_set choices =
        (value ? jit_registers_for(self->allocator, value) : self->target->allocatable & JIT_GENERAL_SET) &
        ~self->locked;
    jit_register_set free = affordable(self, choices & ~self->occupied, self->block->weight);
    if (!free) {
        unsigned victim = choose_victim(self, choices & self->occupied);
        if (victim == JIT_NO_REGISTER) return (unsigned)__builtin_ctzll(choices);
        evict(self, victim);
        return victim;
    }
    if (value && free & set_of(facts->home)) return facts->home;
    if (value && facts->crossings >= WORTH_PRESERVING * self->block->weight && facts->crossings > 0)
        free = prefer(free, affordable(self, preserved & ~self->reserved, facts->crossings));
    if (value) free = prefer(free, set_of(facts->hint) & ~self->reserved);
    free = prefer(prefer(free, ~self->reserved), handy);
    return (unsigned)__builtin_ctzll(
        prefer(prefer(free, ~preserved), self->allocator->function->changed | ~preserved));
}

static void add(walk *self, jit_instruction instruction)
{
    BASE_PUSH(self->allocator->arena, self->code, instruction);
}

static void add_move(walk *self, jit_register value, unsigned to, jit_operand from)
{
    add(self, (jit_instruction){JIT_MOVE, (uint8_t)jit_whole_type(self->allocator, value),
                                .result = jit_in(to), .a = from});
}

static jit_operand place_of(walk *self, jit_register value)
{
    unsigned in = self->values[value].in;
    return in == JIT_NO_REGISTER ? jit_slot_of(self->allocator, value) : jit_in(in);
}

static void load(walk *self, jit_register value)
{
    if (self->values[value].in == JIT_NO_REGISTER) {
        unsigned in = choose(self, value, 0);
        add_move(self, value, in, jit_slot_of(self->allocator, value));
        hold(self, value, in, false);
    }
    self->locked |= JIT_SET(self->values[value].in);
}

/* Gives the result of the instruction its register. */
static void define(walk *self, jit_instruction *instruction, unsigned in, uint32_t next_read)
{
    jit_register value = instruction->result.base;
    instruction->result = jit_in(in);
    instruction->result.value = value;
    self->values[value].next_read = next_read;
    hold(self, value, in, !self->allocator->function->virtuals.items[value].is_stored_when_set);
    release_if_dead(self, value);
    add(self, *instruction);
}

/* ---- Instructions ---- */

static void vacate(walk *self, jit_register_set changed)
{
    self->allocator->function->changed |= changed;
    self->locked |= changed;
    JIT_EACH_REGISTER(in, changed & self->occupied)
    {
        jit_register value = self->held.values[in];
        if (!(jit_registers_for(self->allocator, value) & ~self->occupied & ~self->locked)) {
            evict(self, (unsigned)in);
            continue;
        }
        unsigned to = choose(self, value, 0);
        add_move(self, value, to, jit_in((unsigned)in));
        relocate(self, (unsigned)in, to);
    }
}

static bool stays_in_slot(const walk *self, const jit_instruction *instruction, uint32_t next_read)
{
    jit_register value = instruction->b.base;
    if (!jit_has_trait(instruction, JIT_TAKES_MEMORY) || self->values[value].in != JIT_NO_REGISTER)
        return false;
    if (instruction->opcode == JIT_KEEP_ALIVE) return true;
    if (!self->target->has_memory_operands || instruction->a.kind == JIT_MEMORY) return false;
    bool is_wanted_back = self->reserved & set_of(self->values[value].home);
    return next_read == JIT_DEAD || (next_read - self->position > NEAR_ENOUGH_TO_LOAD && !is_wanted_back);
}

static void allocate_instruction(walk *self, jit_instruction *instruction, const outlook *next)
{
    jit_needs needs = self->target->needs(self->target, instruction);
    jit_register *reads[JIT_MOST_READS], values[JIT_MOST_READS], result = jit_result_of(instruction);
    unsigned count = jit_list_reads(instruction, reads), in_slot = count;
    vacate(self, needs.changes);
    for (unsigned i = 0; i < count; i++)
        self->locked |= set_of(self->values[values[i] = *reads[i]].in);
    for (unsigned i = 0; i < count; i++) {
        bool is_b = reads[i] == &instruction->b.base && instruction->b.kind == JIT_REGISTER;
        if (is_b && stays_in_slot(self, instruction, next->of_reads[i]))
            in_slot = i;
        else
            load(self, values[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        *reads[i] = self->values[values[i]].in;
        if (i == in_slot) instruction->b = place_of(self, values[i]);
    }
    jit_register_set temporaries = 0;
    for (unsigned i = 0; i < BASE_MAX(needs.temporaries, jit_operations[instruction->opcode].temporaries);
         i++) {
        instruction->temporaries[i] = (uint8_t)choose(self, 0, 0);
        temporaries |= JIT_SET(instruction->temporaries[i]);
        self->locked |= temporaries;
    }
    self->allocator->function->changed |= temporaries;

    for (unsigned i = 0; i < count; i++)
        self->values[values[i]].next_read = next->of_reads[i];
    for (unsigned i = 0; i < count; i++)
        release_if_dead(self, values[i]);
    if (!result) {
        if (instruction->opcode != JIT_KEEP_ALIVE) add(self, *instruction);
        return;
    }
    /* A source that is evicted now is stored before the instruction, which still finds it in its register. */
    release(self, result);
    if (!jit_has_trait(instruction, JIT_EARLY)) self->locked = temporaries;
    jit_register_set handy = instruction->a.kind == JIT_REGISTER ? set_of(instruction->a.base) : 0;
    if (jit_has_trait(instruction, JIT_COMMUTES) && instruction->b.kind == JIT_REGISTER &&
        handy & self->occupied)
        handy = set_of(instruction->b.base);
    define(self, instruction, choose(self, result, handy), next->of_result);
}

/* A copy takes over the register of a source that dies, and loads one that is spilled straight from its slot.
 */
static void allocate_copy(walk *self, jit_instruction *copy, const outlook *next)
{
    jit_register source = copy->a.base, result = copy->result.base;
    copy->a = place_of(self, source);
    if (copy->a.kind == JIT_MEMORY) copy->type = (uint8_t)jit_whole_type(self->allocator, source);
    self->values[source].next_read = next->of_reads[0];
    release_if_dead(self, source);
    release(self, result);
    define(self, copy, choose(self, result, copy->a.kind == JIT_REGISTER ? JIT_SET(copy->a.base) : 0),
           next->of_result);
}

static void allocate_result(walk *self, jit_instruction *result, const outlook *next)
{
    result->opcode = JIT_MOVE;
    define(self, result, result->a.base, next->of_result);
}

static void note_argument(walk *self, const jit_instruction *argument, const outlook *next)
{
    unsigned to = argument->result.base;
    self->passed |= JIT_SET(to);
    self->arguments.types[to] = argument->type;
    self->arguments.sources[to] = argument->a;
    if (argument->a.kind == JIT_REGISTER && jit_is_virtual(argument->a.base))
        self->values[argument->a.base].next_read = next->of_reads[0];
}

static unsigned soonest_read(const walk *self, jit_register_set choices)
{
    unsigned best = (unsigned)__builtin_ctzll(choices);
    JIT_EACH_REGISTER(in, choices)
    if (self->values[self->held.values[in]].next_read < self->values[self->held.values[best]].next_read)
        best = (unsigned)in;
    return best;
}

static void allocate_call(walk *self, const jit_instruction *call)
{
    jit_shuffle shuffle;
    shuffle.filled = 0;
    JIT_EACH_REGISTER(to, self->passed)
    {
        jit_operand from = self->arguments.sources[to];
        bool is_value = from.kind == JIT_REGISTER && jit_is_virtual(from.base);
        jit_shuffle_add(&shuffle, (unsigned)to,
                        is_value ? jit_whole_type(self->allocator, from.base)
                                 : (jit_type)self->arguments.types[to],
                        is_value ? place_of(self, from.base) : from);
    }
    self->passed = 0;
    JIT_EACH_REGISTER(in, self->occupied)
    release_if_dead(self, self->held.values[in]);

    jit_register_set kept = call->flags & JIT_SAVES_ALL ? 0 : self->target->preserved;
    if (call->flags & JIT_SAVES_ALL) self->allocator->function->changed |= self->target->preserved;
    while (self->occupied & ~kept) {
        unsigned in = soonest_read(self, self->occupied & ~kept);
        jit_register value = self->held.values[in];
        jit_register_set free =
            affordable(self, kept & ~self->occupied & jit_registers_for(self->allocator, value),
                       self->values[value].crossings);
        if (!(free & set_of(self->values[value].home))) free &= ~self->reserved;
        if (!free) {
            evict(self, in);
            continue;
        }
        free = prefer(prefer(free, set_of(self->values[value].home)), self->allocator->function->changed);
        jit_shuffle_add(&shuffle, (unsigned)__builtin_ctzll(free), JIT_I8, jit_in(in));
        relocate(self, in, (unsigned)__builtin_ctzll(free));
    }
    jit_add_shuffle(self->allocator, &self->code, &shuffle);
    add(self, *call);
}

/* ---- Blocks ---- */

static void note_live(walk *self, jit_register value)
{
    jit_value_facts *facts = &self->values[value];
    if (!facts->first_rank) facts->first_rank = self->block->rank;
    facts->last_rank = self->block->rank;
    facts->next_read = JIT_DEAD;
}

/* Leaves each value's next_read as it is at the block's start. */
static void look_ahead(walk *self, jit_block *block)
{
    const jit_block_facts *facts = &self->allocator->blocks[block->id];
    BASE_RESERVE(self->allocator->arena, self->outlooks, block->code.count);
    for (uint32_t i = 0; i < facts->live_count; i++)
        note_live(self, facts->live[i].value);
    for (uint32_t i = 0; i < block->code.count; i++)
        note_live(self, jit_result_of(&block->code.items[i]));
    jit_look_past(self->allocator, block);
    for (uint32_t i = block->code.count; i--;) {
        outlook *next = &self->outlooks.items[i];
        jit_value_facts *result = &self->values[jit_result_of(&block->code.items[i])];
        next->of_result = result->next_read;
        result->next_read = JIT_DEAD;
        jit_register *reads[JIT_MOST_READS];
        unsigned count = jit_list_reads(&block->code.items[i], reads);
        for (unsigned j = 0; j < count; j++)
            next->of_reads[j] = self->values[*reads[j]].next_read;
        for (unsigned j = 0; j < count; j++)
            self->values[*reads[j]].next_read = i;
    }
}

/* Values go back to where a block that has been planned will look for them. */
static void aim_at(walk *self, const jit_holdings *holdings)
{
    for (unsigned in = 0; in < JIT_MACHINE_REGISTERS; in++) {
        if (!holdings->values[in]) continue;
        self->values[holdings->values[in]].home = (uint8_t)in;
        self->reserved |= JIT_SET(in);
    }
}

static void choose_homes(walk *self, const jit_block *block)
{
    const jit_block_facts *blocks = self->allocator->blocks;
    const jit_block *head = blocks[block->id].innermost_head;
    self->reserved = 0;
    if (head && blocks[head->id].loop.count) aim_at(self, &blocks[head->id].entry);
    if (block->successors.count != 1) return;
    const jit_block *join = block->successors.items[0];
    for (uint32_t i = 0; !blocks[join->id].is_allocated && i < join->predecessors.count; i++) {
        const jit_block *other = join->predecessors.items[i];
        if (!blocks[other->id].is_allocated || other->weight < block->weight) continue;
        jit_register_set reserved = self->reserved;
        aim_at(self, &blocks[other->id].exit);
        self->reserved = reserved;
        return;
    }
}

static void allocate_block(walk *self, jit_block *block)
{
    jit_block_facts *facts = &self->allocator->blocks[block->id];
    self->block = block;
    self->code = (jit_instructions){0};
    BASE_RESERVE(self->allocator->arena, self->code, block->code.count + 2);
    jit_plan_entry(self->allocator, block);
    choose_homes(self, block);
    look_ahead(self, block);
    for (unsigned in = 0; in < JIT_MACHINE_REGISTERS; in++) {
        if (!facts->entry.values[in]) continue;
        hold(self, facts->entry.values[in], in, facts->entry.dirty & JIT_SET(in));
        release_if_dead(self, facts->entry.values[in]);
    }
    for (self->position = 0; self->position < block->code.count; self->position++) {
        jit_instruction instruction = block->code.items[self->position];
        const outlook *next = &self->outlooks.items[self->position];
        self->locked = 0;
        if (instruction.opcode == JIT_ARGUMENT)
            note_argument(self, &instruction, next);
        else if (instruction.opcode == JIT_RESULT)
            allocate_result(self, &instruction, next);
        else if (jit_has_trait(&instruction, JIT_TAKES_ARGUMENTS))
            allocate_call(self, &instruction);
        else if (instruction.opcode == JIT_MOVE && instruction.a.kind == JIT_REGISTER &&
                 jit_is_virtual(instruction.a.base))
            allocate_copy(self, &instruction, next);
        else
            allocate_instruction(self, &instruction, next);
    }
    facts->exit = self->held;
    facts->is_allocated = true;
    JIT_EACH_REGISTER(in, self->occupied)
    release(self, self->held.values[in]);
}

void jit_allocate(jit_function *function)
{
    base_arena *arena = function->arena;
    jit_allocator allocator = {function,
                               function->target,
                               arena,
                               BASE_NEW_ARRAY(arena, jit_block_facts, function->block_count),
                               BASE_NEW_ARRAY(arena, jit_value_facts, function->virtuals.count),
                               NULL};
    for (uint32_t i = 0; i < function->virtuals.count; i++)
        allocator.values[i] = (jit_value_facts){BASE_NO_BIT, .in = JIT_NO_REGISTER, .home = JIT_NO_REGISTER,
                                                .hint = JIT_NO_REGISTER};
    jit_find_order(function);
    jit_find_loops(&allocator);
    jit_find_liveness(&allocator);
    if (function->refusal) return;

    /* The head of a loop weighs the code of the blocks after it, so none is replaced until all are done. */
    walk self = {.allocator = &allocator, .target = function->target, .values = allocator.values};
    jit_instructions *allocated = BASE_NEW_ARRAY(arena, jit_instructions, function->order.count);
    for (uint32_t i = 0; i < function->order.count; i++) {
        allocate_block(&self, function->order.items[i]);
        allocated[i] = self.code;
    }
    for (uint32_t i = 0; i < function->order.count; i++)
        function->order.items[i]->code = allocated[i];
    jit_reconcile_edges(&allocator);
    jit_assign_slots(&allocator);
}
