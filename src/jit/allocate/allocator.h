/* What the files of the register allocator share. */
#ifndef GRAFT_JIT_ALLOCATE_ALLOCATOR_H
#define GRAFT_JIT_ALLOCATE_ALLOCATOR_H

#include "jit/allocate/allocate.h"

/* Distances are in instructions, and longer along edges that are seldom taken. */
enum {
    JIT_FAR = 1 << 24,
    JIT_DEAD = INT32_MAX,
};

typedef struct jit_holdings {
    jit_register values[JIT_MACHINE_REGISTERS]; /* 0 for a free register. */
    jit_register_set dirty;
} jit_holdings;

typedef struct jit_live_value {
    jit_register value;
    bool is_read_here;
    uint32_t distance; /* From the block's start to the next read. */
} jit_live_value;

typedef BASE_VECTOR(jit_block *) jit_blocks;

typedef struct jit_block_facts {
    base_bitset live_in, live_out;
    jit_live_value *live; /* At its start. */
    uint32_t live_count;
    uint32_t call_count;
    uint32_t pressure[2]; /* The most values that are live at once: general ones, and vectors. */
    jit_blocks loop;      /* The warm blocks of the loop that it is the head of. */
    const jit_block *innermost_head;
    uint32_t loop_depth;
    bool is_allocated;
    jit_holdings entry, exit;
} jit_block_facts;

typedef struct jit_value_facts {
    uint32_t bit; /* In the live sets, or BASE_NO_BIT if it is live in no block's start. */
    uint32_t next_read;
    uint8_t in;   /* The machine register that has it now, or JIT_NO_REGISTER. */
    uint8_t home; /* Where warm code last had it. */
    uint8_t hint; /* Where a call or a return wants it. */
    bool has_slot;
    /* Each is a sum of blocks' weights. */
    float crossings; /* Of calls. */
    float assignments, spills;
    float loop_reads, loop_assignments; /* In the loop whose head is being planned. */
    uint32_t first_rank, last_rank;     /* Of the blocks in which it is live. */
} jit_value_facts;

typedef struct jit_allocator {
    jit_function *function;
    const jit_target *target;
    base_arena *arena;
    jit_block_facts *blocks; /* By id. */
    jit_value_facts *values; /* By virtual register. */
    jit_register *value_of_bit;
} jit_allocator;

BASE_INLINE bool jit_is_vector_value(const jit_allocator *self, jit_register value)
{
    return !jit_is_integer((jit_type)self->function->virtuals.items[value].type);
}

BASE_INLINE jit_register_set jit_registers_for(const jit_allocator *self, jit_register value)
{
    return self->target->allocatable &
           (jit_is_vector_value(self, value) ? ~JIT_GENERAL_SET : JIT_GENERAL_SET);
}

BASE_INLINE bool jit_is_live(const jit_allocator *self, base_bitset set, jit_register value)
{
    return self->values[value].bit != BASE_NO_BIT && base_bitset_has(set, self->values[value].bit);
}

/* ---- liveness.c ---- */

/* Drops the instructions whose results are never read, and fills in the facts about what is left. */
void jit_find_liveness(jit_allocator *self);
/* Sets next_read for what is live at the block's end, counting from its start. */
void jit_look_past(jit_allocator *self, const jit_block *block);

/* ---- entries.c ---- */

void jit_find_loops(jit_allocator *self);
/* Chooses what is in registers at its start. */
void jit_plan_entry(jit_allocator *self, const jit_block *block);

/* ---- moves.c ---- */

/* Moves that happen at once, by the machine register that each fills. */
typedef struct jit_shuffle {
    jit_register_set filled;
    uint8_t types[JIT_MACHINE_REGISTERS];
    jit_operand sources[JIT_MACHINE_REGISTERS];
} jit_shuffle;

jit_operand jit_slot_of(jit_allocator *self, jit_register value);
/* The type that moves all of it. */
jit_type jit_whole_type(const jit_allocator *self, jit_register value);
void jit_add_spill(jit_allocator *self, jit_instructions *code, float weight, jit_register value,
                   unsigned from);
void jit_shuffle_add(jit_shuffle *shuffle, unsigned to, jit_type type, jit_operand from);
void jit_add_shuffle(jit_allocator *self, jit_instructions *code, jit_shuffle *shuffle);
void jit_reconcile_edges(jit_allocator *self);

/* ---- slots.c ---- */

void jit_assign_slots(jit_allocator *self);

#endif
