/* Register code and its frames.
 *
 * Code is an array of 32-bit words. An instruction is a handler's address followed by the operands of one or
 * more steps (operations.def); the handler runs those steps and jumps to the next instruction's handler.
 * A branch to a step in the middle of an instruction goes through a side entry; those follow the last
 * instruction. Code never changes once it is made, but for its guards.
 *
 * Frames grow upward. A frame pointer addresses the first argument, and every operand is an offset from it:
 *
 *     header | arguments | IL locals (if fixed) | other variables | outgoing: a callee's header and arguments
 *
 * so a call copies nothing: the callee's frame starts inside its caller's outgoing area. */
#ifndef GRAFT_INTERPRETER_CODE_H
#define GRAFT_INTERPRETER_CODE_H

#include "interpreter/interpreter.h"

typedef uint32_t interp_word;

enum {
    INTERP_HANDLER_WORDS = 2,
    INTERP_SIDE_ENTRY_WORDS = 6,
    INTERP_NONE = 0xFFFF,
};

typedef struct interp_header {
    const interp_word *entry; /* Of the code that the frame runs. */
    /* Just past the call. The word before it says where in the caller's frame the result goes. */
    const interp_word *return_to;
    uint8_t *caller;
} interp_header;

/* A step that may throw or call. */
typedef struct interp_site {
    uint32_t position; /* Of its first operand. */
    uint32_t il_offset : 31;
    uint32_t is_call : 1;
    uint16_t inlined; /* The inlined call it is in, or INTERP_NONE. */
    uint16_t clause;  /* The first to try, or INTERP_NONE. */
} interp_site;

typedef struct interp_inlined {
    vm_method *method;
    uint32_t caller_il_offset;
    uint16_t caller; /* Or INTERP_NONE. */
} interp_inlined;

typedef struct interp_clause {
    uint8_t kind;   /* An ir_region_kind. */
    uint16_t outer; /* Or INTERP_NONE. */
    uint32_t handler;
    vm_class *class;
    interp_code *filter; /* Takes the exception and the frame of the clause's method. */
} interp_clause;

/* An IR_BRANCH_REPLACED, which has no step. When the code goes stale, the instruction that follows it gets a
 * handler that jumps to the fallback. */
typedef struct interp_guard {
    uint32_t instruction;
    uint32_t fallback;
} interp_guard;

/* The head of a loop, in code whose IL locals have fixed slots: see loops.h. These follow the guards. */
typedef struct interp_loop {
    uint32_t instruction;
    uint32_t il_offset;
    interp_word handler[INTERP_HANDLER_WORDS]; /* The instruction's own, once it is diverted. */
    uint32_t held_words;
    bool is_open;    /* A patch has diverted the loop. */
    uint32_t held[]; /* A bit for each variable whose fixed slot has its value here. */
} interp_loop;

/* Slots that matter to the calls between two positions. */
typedef struct interp_lifetime {
    uint32_t start, end;
    uint32_t first_slot, slot_count;
} interp_lifetime;

/* The words follow this, and then the tables. */
struct interp_code {
    vm_method *method; /* NULL for a stub, which has no sites and is not shown in traces. */
    uint32_t frame_size;
    uint32_t variables_size; /* Where the outgoing area starts. */
    int32_t dynamic_mark;    /* The slot that keeps the top of the localloc stack on entry, or -1. */
    uint32_t size;
    uint32_t edition; /* As in a vm_frame. */
    uint32_t site_count;
    uint32_t lifetime_count;
    uint32_t guard_count;
    uint16_t clause_count;
    uint16_t loop_count;
    bool is_filter;
    const interp_site *sites; /* By rising position. */
    const interp_inlined *inlined;
    interp_clause *clauses;
    const interp_lifetime *lifetimes;
    const interp_guard *guards;
};

BASE_INLINE const interp_word *interp_code_words(const interp_code *code)
{
    return (const interp_word *)(code + 1);
}

BASE_INLINE interp_header *interp_header_of(const uint8_t *frame)
{
    return (interp_header *)frame - 1;
}

BASE_INLINE const interp_code *interp_code_of(const uint8_t *frame)
{
    return (const interp_code *)interp_header_of(frame)->entry - 1;
}

/* For the handler of a diverted loop, whose instruction has these operands. The second gives the entry of the
 * code that the frame has been made ready for, or NULL. */
interp_loop *interp_loop_at(const interp_code *code, const interp_word *operands);
const interp_word *interp_move_frame(vm_thread *thread, uint8_t *frame, interp_loop *loop);

/* The site of the step that has an operand at this address. NULL if there is none up to there. */
const interp_site *interp_find_site(const interp_code *code, const interp_word *operand);

#endif
