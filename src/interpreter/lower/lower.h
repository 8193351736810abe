/* From IR to register code. compile.c runs the stages, each of which has a file:
 *
 *     rename    gives each value that stays within a block a variable of its own
 *     prune     drops dead instructions, and has arguments computed where the callee will find them
 *     parts     finds the temporaries that can stand for a part of another variable
 *     select    turns each instruction into operations...
 *     emit      ...and each operation into the step that suits where its sources are
 *     slots     gives a slot to each variable that some step stores or loads
 *     fuse      groups steps into as few instructions as there are handlers for...
 *     generalize  ...if need be, by putting a more general step in one's place
 *     encode    writes the words and the tables, one of which comes from lifetimes.c */
#ifndef GRAFT_INTERPRETER_LOWER_LOWER_H
#define GRAFT_INTERPRETER_LOWER_LOWER_H

#include "compiler/liveness.h"
#include "interpreter/code.h"
#include "interpreter/steps.h"

enum {
    INTERP_MOST_REUSED_SLOTS = 16 /* A larger variable has its place in the frame to itself. */
};

typedef enum interp_home {
    INTERP_HOME_FREE,     /* Wherever slots.c likes, if it needs a slot at all. */
    INTERP_HOME_FIXED,    /* At `offset` in the frame. */
    INTERP_HOME_OUTGOING, /* At `offset` in the outgoing area. */
} interp_home;

typedef struct interp_variable {
    uint8_t home; /* An interp_home. */
    bool needs_slot;
    bool is_used_once; /* And it is assigned once, in the same block. Known only in optimized code. */
    const ir_value
        *whole; /* If not NULL, it is never assigned, but stands for the part of this at `offset`. */
    uint32_t offset;
    uint32_t bit;     /* In the liveness sets, or BASE_NO_BIT. */
    uint32_t pending; /* One more than the step that last assigned it, while that may yet have to store it. */
    /* When its slot is in use. Step n reads at 2n, and writes at 2n + 1. */
    uint32_t start, end;
} interp_variable;

typedef enum interp_operand_kind {
    INTERP_OPERAND_WORD,
    INTERP_OPERAND_WIDE,    /* Two words. */
    INTERP_OPERAND_POINTER, /* The same, but a listing does not show it. */
    INTERP_OPERAND_SLOT,    /* The offset of variable `id`, plus `value`. */
    INTERP_OPERAND_TARGET,  /* The address of block `id`. */
} interp_operand_kind;

typedef struct interp_operand {
    interp_operand_kind kind;
    uint32_t id;
    uint64_t value;
} interp_operand;

/* A step, with its operands but for its result's slot. */
typedef struct interp_item {
    uint16_t step; /* An interp_step. Until selection ends, never the storing variant. */
    bool stores;   /* Its result is needed in a slot. */
    bool spills;   /* It stores its result all the same, in the spare slot. */
    bool is_target;
    /* How often it runs, and how often a branch leads to it. If `arrivals` is infinite, as it is where the
     * handler's word may be replaced, it must start an instruction. */
    float weight, arrivals;
    const ir_block *fallback; /* If it is guarded, which also makes it start an instruction. */
    uint32_t first_operand, operand_count;
    uint32_t position; /* Of its first operand, in words. */
    const ir_value *result;
    uint32_t result_offset;   /* Within that variable. */
    const void *handler;      /* If it starts an instruction. */
    const void *side_handler; /* If it is a target that does not: for the rest of its instruction. */
    uint32_t side_position;
    const ir_instruction *origin;
    const ir_region *region;
} interp_item;

typedef struct interp_block {
    uint32_t first_item, end_item;
    uint32_t predecessor_count;
    float inflow, arrivals; /* The weights of all the edges into it, and of those that jump. */
    bool is_target;
    bool is_selected; /* Selection has reached it, so a branch to it goes back. */
} interp_block;

typedef BASE_VECTOR(interp_lifetime) interp_lifetimes;

typedef struct interp_lowering {
    ir_function *function;
    base_arena *arena;
    base_error *error;
    bool failed;
    const struct interp_lowering *outer; /* For a filter, its method's. */
    ir_liveness liveness;

    BASE_VECTOR(interp_variable) variables; /* By id. */
    interp_block *blocks;                   /* By id. */
    const ir_block **order;                 /* As they are laid out. Ends with NULL. */
    BASE_VECTOR(interp_item) items;
    BASE_VECTOR(interp_operand) operands;

    /* The start of the outgoing area, as a variable. Its first slot is spare between calls. */
    ir_value *outgoing;
    ir_value *outer_frame;  /* In a filter. */
    ir_value *dynamic_mark; /* In a function that has a localloc. */
    uint32_t fixed_size, variables_size, outgoing_size;

    /* During selection. */
    const ir_block *block, *next_block;
    const ir_instruction *instruction;
    const ir_block *fallback;               /* For the next step. */
    const ir_value *accumulators[4];        /* What `word`, `single`, `real` and `simd` hold. */
    BASE_VECTOR(const ir_value *) assigned; /* The variables that are pending. */
} interp_lowering;

BASE_INLINE interp_variable *interp_variable_of(const interp_lowering *lowering, const ir_value *variable)
{
    return &lowering->variables.items[variable->id];
}

/* What a value takes in a frame. */
BASE_INLINE uint32_t interp_size_in_frame(const ir_value *value)
{
    return (uint32_t)base_align(ir_value_size(value), sizeof(vm_slot));
}

/* The variable that an item's result goes to, or NULL. */
BASE_INLINE const ir_value *interp_destination(const interp_lowering *lowering, const interp_item *item)
{
    if (item->stores) return item->result;
    return item->spills || interp_step_traits(item->step) & INTERP_DELIVERS ? lowering->outgoing : NULL;
}

/* Whether an item may share an instruction with the one before. A side entry costs a dispatch, and so pays
 * only where control mostly runs on. */
BASE_INLINE bool interp_can_fuse(const interp_item *item)
{
    return !item->fallback && (!item->is_target || 3 * item->arrivals < item->weight);
}

void interp_rename(interp_lowering *lowering);
/* Leaves in each call's `offset` where its callee's frame starts in the outgoing area. That area's size
 * stops growing just above BASE_MAX_FRAME_SIZE. */
void interp_prune(interp_lowering *lowering);
void interp_find_parts(interp_lowering *lowering);
void interp_select(interp_lowering *lowering);
void interp_assign_slots(interp_lowering *lowering);
/* The step that can do an item's work and that of others like it, or else its own. */
unsigned interp_general_step(const interp_lowering *lowering, const interp_item *item);
void interp_generalize(interp_lowering *lowering, interp_item *item);
void interp_fuse(interp_lowering *lowering);
/* The items must have their positions. */
interp_lifetimes interp_find_lifetimes(const interp_lowering *lowering);
/* The filters are left NULL. */
interp_code *interp_encode(interp_lowering *lowering);
void interp_list_items(base_text *text, const interp_lowering *lowering);

#endif
