/* From the allocated low-level IR to bytes. */
#ifndef GRAFT_JIT_EMIT_EMIT_H
#define GRAFT_JIT_EMIT_EMIT_H

#include "jit/run/runtime.h"

/* A place in the code at which a stack walk may find a frame. */
typedef struct jit_stop {
    uint32_t position;
    uint32_t origin; /* Its index in the function's. */
    bool is_call;
} jit_stop;

typedef struct jit_emitter jit_emitter;
typedef struct jit_detour jit_detour;

/* Code that a fast path branches to, and that comes after all blocks. */
struct jit_detour {
    void (*emit)(jit_emitter *self, const jit_detour *detour);
    jit_label start, resume;
    jit_label other; /* What it means is the function's. */
    jit_instruction instruction;
};

struct jit_emitter {
    jit_assembler assembler;
    jit_function *function;
    const jit_target *target;
    uint32_t spills_offset, variables_offset; /* From the stack pointer. */
    jit_operand assist;                       /* The constant with the stub's address. */
    BASE_VECTOR(jit_stop) stops;              /* By rising position. */
    BASE_VECTOR(jit_detour) detours;
};

/* The result has the bytes, unless the function now has a refusal. */
jit_emitter *jit_emit(jit_function *function);

/* Makes the stubs of a machine whose target is set. They are never freed. */
bool jit_make_stubs(jit_machine *machine, base_error *error);

/* ---- For the files of this folder ---- */

enum {
    JIT_SHADOW_SIZE = 32 /* At the stack pointer, for a call of C. Win64 needs it, and it harms no other. */
};

#define JIT_PUT(self, ...) JIT_EMIT(&(self)->assembler, __VA_ARGS__)

/* Emits any instruction that does not end a block, or the branch to `label` of one that does. */
void jit_expand(jit_emitter *self, const jit_instruction *instruction);
/* Says whether it was one of the instructions about objects. A BRANCH_IF_INSTANCE goes on if the object is
 * one, and to `label` if not. */
bool jit_expand_object(jit_emitter *self, const jit_instruction *instruction);

/* Gives the start of a new detour. */
jit_label jit_add_detour(jit_emitter *self, jit_detour detour);
/* The same for one that makes the request with the instruction's registers, and then goes to `resume`. */
jit_label jit_add_question(jit_emitter *self, const jit_instruction *instruction, unsigned request,
                           jit_label resume);
void jit_branch(jit_emitter *self, jit_type type, jit_operand a, unsigned condition, jit_operand b,
                jit_label label);

#endif
