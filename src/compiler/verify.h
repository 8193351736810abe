/* Checks that IR keeps the rules of ir.h and opcodes.def. A failure is a bug in Graft, never in its input. */
#ifndef GRAFT_COMPILER_VERIFY_H
#define GRAFT_COMPILER_VERIFY_H

#include "compiler/ir.h"

/* Checks its filters too. Fails with BASE_ERROR_INVALID_OPERATION, naming the method, block and instruction.
 */
bool ir_verify(const ir_function *function, base_error *error);

#endif
