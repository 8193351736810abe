/* Making and editing IR. */
#ifndef GRAFT_COMPILER_BUILD_H
#define GRAFT_COMPILER_BUILD_H

#include "compiler/ir.h"

/* A function with no variables and no blocks. The arena's on_failure must be set while it is worked on. */
ir_function *ir_function_new(base_arena *arena, vm_method *method);
/* Adds the method's parameters and result to an empty function, and loads their types. */
bool ir_function_declare(ir_function *function, base_error *error);
void ir_assume(ir_function *function, ir_assumption_kind kind, void *subject, vm_class *class);

/* `class` is required for a struct, and may otherwise be NULL. */
ir_value *ir_variable_new(ir_function *function, ir_type type, vm_class *class);
ir_value *ir_variable_of(ir_function *function, vm_class *class);

ir_value *ir_integer(ir_function *function, ir_type type, int64_t integer);
ir_value *ir_real(ir_function *function, ir_type type, double real);
ir_value *ir_class_symbol(ir_function *function, vm_class *class);
ir_value *ir_method_symbol(ir_function *function, vm_method *method);
ir_value *ir_routine_symbol(ir_function *function, const vm_routine *routine);
/* Any symbol. */
ir_value *ir_symbol(ir_function *function, ir_value_kind kind, const void *subject, void *address);
/* Whether two values are the same variable, or constants that are always equal bit for bit. */
bool ir_values_match(const ir_value *first, const ir_value *second);

/* Appended to the function's blocks, with a weight of 1. */
ir_block *ir_block_new(ir_function *function, ir_region *region, ir_site site);
void ir_block_set_successors(ir_function *function, ir_block *block, ir_block *const *successors,
                             uint32_t count);
/* Moves what follows `last_kept` (all, if it is NULL) and the successors to a new block, which it returns.
 * The old block is left with no terminator. */
ir_block *ir_block_split(ir_function *function, ir_block *block, ir_instruction *last_kept);
ir_region *ir_region_new(ir_function *function, ir_region_kind kind, ir_region *outer);

/* In no block yet. The operands are NULL. */
ir_instruction *ir_instruction_new(ir_function *function, ir_opcode opcode, uint32_t operand_count);
/* Appends if `before` is NULL. */
void ir_insert(ir_block *block, ir_instruction *before, ir_instruction *instruction);
void ir_remove(ir_block *block, ir_instruction *instruction);

/* A place to emit instructions. */
typedef struct ir_builder {
    ir_function *function;
    ir_block *block;
    ir_instruction *before; /* NULL for the block's end. */
    ir_site site;
} ir_builder;

/* A builder in a new block, which is the entry of a function that had none. */
ir_builder ir_builder_start(ir_function *function);

/* The caller sets flags and other fields on what is returned. */
ir_instruction *ir_emit_list(ir_builder *builder, ir_opcode opcode, ir_value *result,
                             ir_value *const *operands, uint32_t count);

/* IR_EMIT(builder, IR_ADD, sum, a, b) */
#define IR_EMIT(builder, opcode, result, ...)                               \
    ir_emit_list(builder, opcode, result, (ir_value *const[]){__VA_ARGS__}, \
                 sizeof((ir_value *const[]){__VA_ARGS__}) / sizeof(ir_value *))

/* The same, into a new variable of a type that is not a struct; yields that variable. */
#define IR_COMPUTE(builder, opcode, type, ...) \
    (IR_EMIT(builder, opcode, ir_variable_new((builder)->function, type, NULL), __VA_ARGS__)->result)

/* A value of a loaded class at address + offset. Neither checks for null. */
ir_instruction *ir_emit_load(ir_builder *builder, vm_class *class, ir_value *address, int32_t offset);
ir_instruction *ir_emit_store(ir_builder *builder, vm_class *class, ir_value *address, int32_t offset,
                              ir_value *value);
ir_value *ir_emit_convert(ir_builder *builder, vm_storage storage, ir_value *value, unsigned flags);
/* Marks the variable IR_ADDRESSED. */
ir_value *ir_emit_address(ir_builder *builder, ir_value *variable);
/* A CALL, CALL_VIRTUAL or CALL_NATIVE. `result` may be NULL. */
ir_instruction *ir_emit_call(ir_builder *builder, ir_opcode opcode, ir_value *result, ir_value *callee,
                             ir_value *const *arguments, uint32_t count);

void ir_emit_jump(ir_builder *builder, ir_block *target);
void ir_emit_branch(ir_builder *builder, ir_condition condition, ir_value *first, ir_value *second,
                    ir_block *if_true, ir_block *if_false);
/* `value` is NULL in a function that returns nothing. */
void ir_emit_return(ir_builder *builder, ir_value *value);

#endif
