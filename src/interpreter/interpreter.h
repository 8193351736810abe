/* The interpreter: lowers IR to register code, and runs it. Calls between interpreted methods use no C stack.
 * code.h describes the code and its frames. */
#ifndef GRAFT_INTERPRETER_INTERPRETER_H
#define GRAFT_INTERPRETER_INTERPRETER_H

#include "base/text.h"
#include "compiler/ir.h"
#include "vm/threads/thread.h"

typedef struct interp_code interp_code;

/* Consumes the function. The code is the caller's to free once no thread is in it and
 * no entry leads to it. */
interp_code *interp_compile(ir_function *function, base_error *error);
void interp_code_free(interp_code *code);
/* What its frames tell a stack walk: see vm_frame. */
void interp_code_set_edition(interp_code *code, uint32_t edition);
/* Makes its IR_BRANCH_REPLACED instructions take their fallbacks. Only while the world is stopped. */
void interp_code_mark_stale(interp_code *code);

/* Native code, as the interpreter calls it. It reads its arguments from the slots and leaves its result in
 * them, or returns with an exception pending. */
typedef BASE_FAST_CALL void interp_native_thunk(vm_thread *thread, vm_method *method, vm_slot *slots);

/* Code that calls the thunk. */
interp_code *interp_bridge(vm_method *method, interp_native_thunk *thunk, base_error *error);

/* Other code, which takes the slots as a thunk does. It returns NULL, or else leaves the frame ready for
 * other register code, and returns that code's entry. */
typedef const void *interp_callee(vm_thread *thread, void *argument, vm_slot *slots);

/* Code that calls it, with a frame that holds the method's arguments or `slot_count` slots, whichever is
 * more. */
interp_code *interp_bridge_to(vm_method *method, interp_callee *callee, void *argument, uint32_t slot_count,
                              base_error *error);

/* What to store in a method's `entry`. */
const void *interp_code_entry(const interp_code *code);
size_t interp_code_size(const interp_code *code);
/* Whether its frame is so large that the stack can overflow as it starts, outside all of its clauses. */
bool interp_code_may_overflow(const interp_code *code);

/* Compiles the function as interp_compile does, and appends a listing of the code instead. */
bool interp_list(base_text *text, ir_function *function, base_error *error);

/* These three are for vm_hooks. */
const void *interp_first_entry(void);
bool interp_execute(vm_thread *thread, vm_method *method, const vm_slot *arguments, size_t count,
                    vm_slot *result);
void interp_scrub_stack(vm_thread *thread);

#endif
