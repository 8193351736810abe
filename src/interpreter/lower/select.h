/* Instruction selection, by family. Each function lowers lowering->instruction; one that lowers later ones
 * too leaves the last of them there. */
#ifndef GRAFT_INTERPRETER_LOWER_SELECT_H
#define GRAFT_INTERPRETER_LOWER_SELECT_H

#include "interpreter/lower/emit.h"

/* Whether an instruction's result, if it has one, needs no step: see parts.c. */
BASE_INLINE bool interp_is_part(const interp_lowering *lowering, const ir_value *result)
{
    return result && interp_variable_of(lowering, result)->whole;
}

void interp_select_arithmetic(interp_lowering *lowering);
/* Says whether a LOAD could be one step with the arithmetic that follows it. */
bool interp_select_with_load(interp_lowering *lowering);
void interp_select_conversion(interp_lowering *lowering);
void interp_select_comparison(interp_lowering *lowering);
/* A BRANCH's test: jumps to `target` if its condition is `holds`. */
void interp_select_test(interp_lowering *lowering, bool holds, const ir_block *target);
void interp_select_memory(interp_lowering *lowering);
void interp_select_object(interp_lowering *lowering);
/* Says whether it was an IR_SIMD, or another that is better done by a SIMD step. */
bool interp_select_simd(interp_lowering *lowering);
/* Says whether it was a value that a SIMD step returns. */
bool interp_select_simd_return(interp_lowering *lowering, const ir_value *value);
/* Says whether control can come back from it. */
bool interp_select_call(interp_lowering *lowering);

/* What one family needs of another. A destination is a pointer or a place. */
void interp_emit_store(interp_lowering *lowering, interp_source destination, vm_storage storage,
                       const ir_value *value);
/* The same through a pointer, with the write barrier that the current instruction needs. */
void interp_emit_heap_store(interp_lowering *lowering, interp_source destination, vm_storage storage,
                            const ir_value *value);
/* A whole value, to its place in the frame. */
void interp_emit_move(interp_lowering *lowering, interp_source place, const ir_value *value);
void interp_emit_simd_load(interp_lowering *lowering, const ir_value *result, interp_source from);
void interp_emit_simd_store(interp_lowering *lowering, interp_source destination, const ir_value *value);
void interp_emit_simd_move(interp_lowering *lowering, interp_source place, const ir_value *value);
void interp_emit_extension(interp_lowering *lowering, vm_storage storage, const ir_value *result,
                           const ir_value *value);
void interp_emit_native(interp_lowering *lowering, const ir_value *result, const ir_value *function,
                        ir_value *const *arguments, uint32_t count);
/* A function of the runtime, as a constant. */
const ir_value *interp_function(interp_lowering *lowering, void (*function)(void));
/* Whether a struct is best copied four bytes at a time. */
bool interp_is_made_of_halves(const vm_class *class);

#define INTERP_FUNCTION(lowering, function) interp_function(lowering, (void (*)(void))(function))

#endif
