/* One run of the interpreter, from a call by C or native code until that call returns. */
#ifndef GRAFT_INTERPRETER_RUN_ACTIVATION_H
#define GRAFT_INTERPRETER_RUN_ACTIVATION_H

#include "interpreter/code.h"
#include "vm/threads/stack.h"

typedef struct interp_activation {
    vm_activation link;
    /* The innermost frame, and an operand of the step it is at. Valid only while the handlers are left. */
    uint8_t *frame;
    const interp_word *operand;
    uint8_t *first_frame;
    uint8_t *arguments_end; /* Of the first frame, or of a later tail call that exceeds VM_FRAME_SLACK. */
} interp_activation;

extern const vm_activation_kind interp_activation_kind;

/* Runs code in a new activation. Returns false if an exception left it. */
bool interp_run(vm_thread *thread, const void *entry, vm_method *method, const vm_slot *arguments,
                size_t count, vm_slot *result);

/* Takes the pending exception from the activation's innermost frame to the next handler or cleanup in it.
 * Returns where that starts, and leaves its frame innermost; or returns NULL if there is none. */
const interp_word *interp_unwind(vm_thread *thread, interp_activation *activation);

#endif
