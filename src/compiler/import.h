/* From a method to its IR. This is the one place that knows what IL means. */
#ifndef GRAFT_COMPILER_IMPORT_H
#define GRAFT_COMPILER_IMPORT_H

#include "compiler/ir.h"

typedef struct ir_import_options {
    /* For on-stack replacement: start at the IR_BLOCK_LOOP_ENTRY with this IL offset. The IL locals then
     * become further parameters, and local_count is 0. The code that ran before may have left the address of
     * one anywhere: the caller marks those IR_ADDRESSED. */
    bool starts_in_loop;
    uint32_t loop_offset;
    /* For inlining: if not NULL, an entry for each parameter that is either NULL or the constant passed. */
    ir_value *const *constant_arguments;
    /* For inlining: if not NULL, how many bytes of variables may stand for blocks of localloc, which only a
     * real frame could free. It is reduced by what they take. */
    uint32_t *block_room;
    /* For a function with fixed_slots: if not NULL, where it calls the debugger. */
    const struct vm_probes *probes;
} ir_import_options;

/* Registers the routines that imported code calls. */
bool ir_import_register(base_error *error);

/* Fills an empty function (ir_function_new) with the body of its method, whatever the method's kind.
 * `options` may be NULL. Invalid IL and members that cannot be found are errors. It leaves no unreachable
 * block, and runs no static constructor. */
bool ir_import(ir_function *function, const ir_import_options *options, base_error *error);

#endif
