/* Inlining, and the fallback that keeps it right when a patch arrives.
 *
 * A patch can only be noticed by a frame that makes a real call, or that waits for another thread with a
 * volatile load in the app's own code. So once something patchable is inlined, each of those and each
 * handler's start is followed, at the end of its block, by a guard: a BRANCH_REPLACED. That leads to the same
 * point in the fallback, a copy of the code in which calls are still calls. The fallback uses the same
 * variables and never leads back, so the inlined code runs free of tests and of joins.
 *
 * While this pass runs, a block has at most one call that may be inlined. */
#ifndef GRAFT_TRANSFORM_INLINE_INLINE_H
#define GRAFT_TRANSFORM_INLINE_INLINE_H

#include "transform/optimizer.h"

/* A call, and the block that it is in. */
typedef struct inline_site {
    ir_block *block;
    ir_instruction *call;
} inline_site;

typedef struct inliner {
    optimizer *optimizer;
    ir_function *function;
    BASE_VECTOR(inline_site) queue;     /* A heap, with the heaviest first. */
    BASE_VECTOR(ir_block *) protected;  /* Blocks that stale code must not reach. */
    BASE_VECTOR(ir_region *) fallbacks; /* By region id: its counterpart in the fallback, once it has one. */
    BASE_VECTOR(vm_method *) refused;
    bool has_no_fallback, is_profiled;
} inliner;

/* ---- policy.c ---- */

bool inline_is_patchable(const vm_method *method);
/* The callee's IR, if it can be inlined here and is worth it. `weight` is how often this target is called. */
ir_function *inline_import(inliner *self, inline_site site, vm_method *method, float weight);

/* ---- splice.c ---- */

void inline_enqueue(inliner *self, inline_site site);
/* Ends a block after each call and handler's start in the blocks from `first` on, and queues the calls. */
void inline_find_calls(inliner *self, uint32_t first);
/* Replaces a call with the callee's blocks. */
void inline_splice(inliner *self, inline_site site, ir_function *callee);

/* ---- fallback.c ---- */

/* Whether a patch may have arrived while the instruction ran. */
bool inline_may_see_patch(const ir_instruction *instruction);
/* Makes the fallback, unless there is one. */
void inline_start_fallback(inliner *self);
/* Gives a callee's blocks and regions, which are the last, their part of the fallback. `rest` is what
 * followed the call. */
void inline_extend_fallback(inliner *self, uint32_t first_block, uint32_t first_region, ir_block *rest);
/* Protects the blocks that read an app's readonly statics, which will be folded, if the function may loop.
 * One that cannot finishes with the old values, as it would on an old body. */
void inline_protect_statics(inliner *self);
/* Marks as needed the guards that the protected blocks rely on. */
void inline_mark_guards(inliner *self);

#endif
