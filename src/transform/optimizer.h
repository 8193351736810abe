/* What the passes share. Each takes valid IR and leaves valid IR, and says whether it changed any.
 *
 * - The entry block is in no region.
 * - Once anything patchable is inlined, the function has a fallback (inline/fallback.c). Passes keep it
 *   correct, but spend no effort on it, and what it does never counts against the rest.
 * - An access that has lost its checks is safe only where it stands: it may move later, but not earlier. */
#ifndef GRAFT_TRANSFORM_OPTIMIZER_H
#define GRAFT_TRANSFORM_OPTIMIZER_H

#include "compiler/build.h"
#include "compiler/liveness.h"
#include "transform/transform.h"

typedef struct optimizer {
    ir_function *function;
    const opt_config *config;
    base_arena *scratch;  /* Emptied after each pass. */
    int32_t growth;       /* The instructions that inlining has added. */
    uint32_t added_calls; /* And the calls. */
    uint32_t block_bytes; /* Of the variables that stand for inlined localloc. */
    bool has_fallback;
    bool keeps_static_loads; /* It has a loop that could not notice that a patch changed a readonly static. */
    bool has_open_calls;     /* Some call may lack IR_SETTLED. */
    bool wants_another_round; /* A pass has done something that another round of `values` can build on. */
    uint64_t work;            /* See opt_config. */
} optimizer;

#define PASS(NAME, name) bool opt_##name(optimizer *self);
#include "transform/passes.def"
#undef PASS

/* A block with less than this share of another's weight is rare beside it. */
#define OPT_RARE 0.25F

#define OPT_ARRAY(self, type, count) BASE_NEW_ARRAY((self)->scratch, type, count)
#define OPT_BY_BLOCK(self, type) OPT_ARRAY(self, type, (self)->function->blocks.count)
#define OPT_BY_VARIABLE(self, type) OPT_ARRAY(self, type, (self)->function->variables.count)

BASE_INLINE bool opt_is_cold(const ir_block *block)
{
    return block->flags & IR_BLOCK_COLD;
}

BASE_INLINE bool opt_is_fallback(const ir_block *block)
{
    return block->flags & IR_BLOCK_FALLBACK;
}

BASE_INLINE bool opt_updates(const ir_instruction *instruction)
{
    return ir_opcode_effects[instruction->opcode] & IR_UPDATES;
}

BASE_INLINE ir_builder opt_builder_at(ir_function *function, ir_block *block, ir_instruction *before)
{
    return (ir_builder){function, block, before, before->site};
}

/* ---- edit.c ---- */

/* Counts up to `limit` + 1 instructions. */
uint32_t opt_block_size(const ir_block *block, uint32_t limit);
uint32_t opt_function_size(const ir_function *function);
bool opt_may_throw(const ir_block *block);
/* Whether the block's code could be in that region instead of its own. Any branch may poll, and a poll may
 * throw, so code that cannot otherwise throw must still keep its finally blocks. */
bool opt_may_move_to_region(const ir_block *block, const ir_region *region);
bool opt_reads(const ir_instruction *instruction, const ir_value *variable);
/* Whether it reads or assigns an IR_ADDRESSED variable. */
bool opt_touches_frame(const ir_instruction *instruction);

/* Makes it another instruction, with the same result and site, and nothing else. Operands may be NULL. */
void opt_rewrite(ir_function *function, ir_instruction *instruction, ir_opcode opcode, ir_value *first,
                 ir_value *second);
/* Makes a LOAD or STORE into a GET or SET of `variable`, or into an assignment if it fills a scalar.
 * `storage` is how the variable is kept. False, with nothing changed, if the access does not fit in it. */
bool opt_redirect_access(ir_function *function, ir_instruction *access, ir_value *variable,
                         vm_storage storage, int64_t offset);
uint32_t opt_storage_size(vm_storage storage);
/* Of a LOAD, STORE, CLEAR, GET or SET, or of an element. */
uint32_t opt_access_size(const ir_instruction *access);

ir_instruction *opt_clone_instruction(ir_function *function, const ir_instruction *instruction);
/* With the same variables, successors and region. */
ir_block *opt_clone_block(ir_function *function, const ir_block *block);
/* Replaces the block's terminator. */
void opt_end_with_jump(ir_function *function, ir_block *block, ir_block *target);
/* Replaces a JUMP with a copy of the block that it leads to. */
void opt_absorb_copy(ir_function *function, ir_block *block);
/* Puts an empty block on an edge, and gives a builder for it. */
ir_builder opt_split_edge(ir_function *function, ir_block *block, uint32_t index);

/* By block id: how many edges lead there. */
uint32_t *opt_count_entries(optimizer *self);
ir_liveness opt_find_liveness(optimizer *self);
/* Liveness as if these variables were not addressed: taking an address counts as a read. */
ir_liveness opt_find_liveness_of(optimizer *self, ir_value *const *variables, uint32_t count);
bool opt_is_live(const ir_liveness *liveness, base_bitset set, const ir_value *variable);

/* A failure to load something only skips an optimization. This drops any exception that came of it, and
 * returns false. */
bool opt_do_without(const base_error *error);

#endif
