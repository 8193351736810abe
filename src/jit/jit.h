/* Compiles optimized IR to machine code. docs/machine-code.md describes it.
 *
 *     IR -> lower -> low-level IR (lir.h) -> allocate -> emit -> a target's encoder (target.h) -> code heap
 *
 * Compiled code calls a method through its `machine_code`, and a method that has none through its entry. The
 * interpreter calls compiled code through a bridge. Everything here is thread-safe.
 *
 * A build without GRAFT_JIT has absent.c in place of all the rest, and there jit_start fails. */
#ifndef GRAFT_JIT_JIT_H
#define GRAFT_JIT_JIT_H

#include "base/os/crash.h"
#include "interpreter/interpreter.h"

typedef struct jit_body jit_body;

/* The entry of register code for the method, or NULL. */
typedef const void *jit_stand_in_finder(vm_method *method);

typedef struct jit_options {
    bool starts_in_loop; /* As it was imported. */
    uint32_t edition;    /* What its frames tell a stack walk: see vm_frame. */
    bool writes_perf_map;
    /* A call out to the interpreter and back takes as much of the C stack as a dozen compiled frames. Deep in
     * a recursion that alternates between the two, the bridge leads to what this finds instead. */
    jit_stand_in_finder *find_stand_in;
} jit_options;

/* Comes before the first jit_compile, and may be repeated. Fails with the reason if this process cannot have
 * machine code. */
bool jit_start(base_error *error);

/* Leaves the function as it was. Fails with BASE_ERROR_NOT_SUPPORTED and the reason if the method should stay
 * interpreted. The body is the caller's to free, once no thread is in it and nothing leads to it. */
jit_body *jit_compile(const ir_function *function, const jit_options *options, base_error *error);
void jit_free(jit_body *body);

/* The interpreter's way into the body. */
interp_code *jit_bridge(jit_body *body, base_error *error);
/* Has compiled callers of the method go straight to the body, or with NULL to the method's entry. */
void jit_route(vm_method *method, const jit_body *body);

/* Makes its IR_BRANCH_REPLACED instructions take their fallbacks. Only while the world is stopped. */
void jit_mark_stale(jit_body *body);

/* Each frame in the body has a return address within its code. */
typedef struct jit_extent {
    const void *code;
    size_t size;
    size_t frame_size;
} jit_extent;

jit_extent jit_extent_of(const jit_body *body);

/* ---- Frames. None of these takes a lock or allocates. ---- */

bool jit_owns_activation(const vm_activation *activation);

/* Tells of the frames in an activation of a thread that is stopped, and says whether they are compiled. */
typedef void jit_frame_visitor(void *context, const void *body, const void *place);
bool jit_sample_frames(const vm_activation *activation, jit_frame_visitor *visit, void *context);
/* For what that gave, as their namesakes in interpreter/run/loops.h. */
bool jit_is_at_call(const void *place);
uint32_t jit_il_offset_at(const jit_body *body, const void *place);
vm_method *jit_inlined_at(const jit_body *body, const void *place, uint32_t depth);

/* Tells of the calls in the thread's innermost activation, wherever in it a fault has struck, for as long as
 * the visitor returns true. An IL offset that is not known is UINT32_MAX. Says whether it got to the end. */
typedef bool jit_call_visitor(void *context, const vm_frame *frame);
bool jit_guess_calls(const vm_activation *activation, const base_crash_context *crash,
                     jit_call_visitor *visit, void *context);

#endif
