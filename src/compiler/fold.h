/* Computing at compile time what an instruction would compute when run. */
#ifndef GRAFT_COMPILER_FOLD_H
#define GRAFT_COMPILER_FOLD_H

#include "compiler/ir.h"

/* The constant that an arithmetic instruction, a conversion or a COMPARE yields. NULL if it is any other
 * instruction, if an operand is not a constant, or if it would throw. The instruction need be in no block. */
ir_value *ir_fold(ir_function *function, const ir_instruction *instruction);

/* Whether the condition is decided, and if so how. Symbols are never null. */
bool ir_fold_condition(ir_condition condition, const ir_value *first, const ir_value *second, bool *holds);

#endif
