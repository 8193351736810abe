/* Moving a running frame out of tier-0 code whose method has been patched, at the head of a loop. The code
 * has no step for this: it only lists its loops, and a patch changes the handlers there. */
#ifndef GRAFT_INTERPRETER_RUN_LOOPS_H
#define GRAFT_INTERPRETER_RUN_LOOPS_H

#include "interpreter/interpreter.h"

/* In bytes from the frame's start. */
typedef struct interp_move {
    uint32_t from, to, size;
} interp_move;

/* How a frame goes on in code that starts in a loop. The arguments stay where they are. Locals that no move
 * fills are zeroed. */
typedef struct interp_transfer {
    const interp_code *code;
    uint32_t locals_start, locals_end; /* In that code's frame. */
    uint32_t move_count;
    interp_move moves[];
} interp_transfer;

/* Gives a block that the interpreter frees, or NULL to leave the code's frames in that loop until it is
 * diverted again. Must not throw. */
typedef interp_transfer *interp_mover(vm_method *method, const interp_code *code, uint32_t il_offset);

/* Has each frame ask the mover when it next comes to the head of a loop. Only while the world is stopped. */
void interp_divert_loops(interp_code *code, interp_mover *mover);
/* Whether a loop that can be diverted starts at the offset. */
bool interp_has_loop(const interp_code *code, uint32_t il_offset);
/* Whether the slot of a parameter or IL local, by its id, has the variable's value at the head of such a
 * loop. */
bool interp_loop_holds(const interp_code *code, uint32_t il_offset, uint32_t variable);

/* Tells of the frames in an activation of a thread that is stopped, and says whether it is the interpreter's.
 * `place` is an operand of the step that the frame is at. */
typedef void interp_frame_visitor(void *context, const void *entry, const void *place);
bool interp_sample_frames(const vm_activation *activation, interp_frame_visitor *visit, void *context);
bool interp_is_at_call(const interp_code *code, const void *place);
/* The IL offset of such a place in the code's own method, or UINT32_MAX. */
uint32_t interp_il_offset_at(const interp_code *code, const void *place);
/* The methods that are inlined at such a place, from the innermost at depth 0; and then NULL. */
vm_method *interp_inlined_at(const interp_code *code, const void *place, uint32_t depth);

#endif
