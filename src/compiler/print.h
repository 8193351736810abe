/* The IR as text. It holds no addresses, so the same method prints alike in every run. */
#ifndef GRAFT_COMPILER_PRINT_H
#define GRAFT_COMPILER_PRINT_H

#include "base/text.h"
#include "compiler/ir.h"

/* The function, followed by its filters. */
void ir_print(base_text *text, const ir_function *function);
/* One instruction, without its successors or a newline. */
void ir_print_instruction(base_text *text, const ir_instruction *instruction);

extern const char *const ir_type_names[IR_STRUCT + 1];
extern const char *const ir_storage_names[VM_STORAGE_STRUCT + 1];
extern const char *const ir_condition_names[IR_ABOVE_EQUAL + 1];

#endif
