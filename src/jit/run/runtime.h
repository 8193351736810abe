/* What compiled code and the C that serves it agree on. target.h has the calling convention.
 *
 * - A run of compiled frames is one activation. Its frames are a chain of jit_frame_records, and each return
 *   address is one of its body's sites. So a call costs nothing for the sake of traces and exceptions.
 * - A slow path calls a stub that saves every register, so it costs the fast path none. The bytes before the
 *   call say what is wanted.
 * - The collector finds references in registers and frames by itself. A safe point comes only in a call. */
#ifndef GRAFT_JIT_RUN_RUNTIME_H
#define GRAFT_JIT_RUN_RUNTIME_H

#include "jit/jit.h"
#include "jit/target.h"
#include "vm/threads/stack.h"

/* ---- Bodies ---- */

enum {
    JIT_NONE = UINT16_MAX
};

typedef struct jit_site {
    uint32_t position; /* In the code. */
    uint32_t il_offset : 31;
    uint32_t is_call : 1;
    uint16_t inlined; /* The inlined call that it is in, or JIT_NONE. */
    uint16_t clause;  /* The first to try, or JIT_NONE. */
} jit_site;

typedef struct jit_inlined {
    vm_method *method;
    uint32_t caller_il_offset;
    uint16_t caller; /* Or JIT_NONE. */
} jit_inlined;

typedef struct jit_clause {
    vm_class *class;  /* Of a catch. */
    jit_body *filter; /* Takes the exception and the frame record of the clause's method. */
    uint16_t outer;   /* Or JIT_NONE. */
} jit_clause;

typedef enum jit_passing_kind {
    JIT_PASSES_NOTHING,
    JIT_PASSES_HALF_WORD,
    JIT_PASSES_WORDS,
    JIT_PASSES_SINGLE,
    JIT_PASSES_DOUBLE,
    JIT_PASSES_ADDRESS,
} jit_passing_kind;

/* How the convention passes one parameter or result. */
typedef struct jit_passing {
    uint32_t kind : 3; /* A jit_passing_kind. */
  uint32_t slots : 29;
} jit_passing;

BASE_INLINE jit_passing jit_passing_of(ir_type type, const vm_class *class)
{
    if (type == IR_VOID) return (jit_passing){JIT_PASSES_NOTHING, 0};
    if (type == IR_I4) return (jit_passing){JIT_PASSES_HALF_WORD, 1};
    if (ir_is_float(type)) return (jit_passing){type == IR_R4 ? JIT_PASSES_SINGLE : JIT_PASSES_DOUBLE, 1};
    uint32_t slots = type == IR_STRUCT ? vm_class_slot_count(class) : 1;
    return (jit_passing){slots > JIT_MOST_WORDS ? JIT_PASSES_ADDRESS : JIT_PASSES_WORDS, slots};
}

/* The type of each of its pieces. */
BASE_INLINE jit_type jit_piece_type(jit_passing passing)
{
    if (passing.kind == JIT_PASSES_HALF_WORD) return JIT_I4;
    return passing.kind == JIT_PASSES_SINGLE ? JIT_R4 : passing.kind == JIT_PASSES_DOUBLE ? JIT_R8 : JIT_I8;
}

BASE_INLINE uint32_t jit_piece_count(jit_passing passing)
{
    return passing.kind == JIT_PASSES_ADDRESS ? 1 : passing.slots;
}

/* From vm_context_allocate_code. In a collectible context each of its frames points to it. */
struct jit_body {
    vm_method *method;
    uint8_t *code; /* Or NULL while it is being made. */
    uint32_t size;
    uint32_t stale_flag; /* Its offset in the code. */
    uint32_t frame_size;
    uint32_t edition;
    uint32_t site_count;
    uint32_t bridge_slots; /* What `enter` needs. */
    uint32_t clause_count;
    bool starts_in_loop; /* Its one parameter is the address of the interpreter's frame. */
    jit_passing result;
    interp_callee *enter;               /* Takes the body as its argument. */
    jit_stand_in_finder *find_stand_in; /* NULL for a filter. */
    jit_site *sites;                    /* By rising position. */
    jit_inlined *inlined;
    jit_clause *clauses; /* By region id. */
};

/* ---- Activations ---- */

typedef struct jit_activation {
    vm_activation link;
    jit_frame_record innermost; /* Stored on the way to any C that may throw or walk the stack. */
    const vm_method *successor; /* Where a body that started in a loop has left the interpreter's frame. */
} jit_activation;

extern const vm_activation_kind jit_activation_kind;

/* ---- Slow paths ---- */

/* These continue vm_fault, whose members are requests to throw. */
typedef enum jit_request {
    JIT_ASK_SEARCH = 16, /* A routine has left an exception pending. */
    JIT_ASK_THROW,       /* exception */
    JIT_ASK_RETHROW,     /* exception */
    JIT_ASK_POLL,        /* The first that may come back. It throws if the frame is past the stack's limit. */
    JIT_ASK_BARRIER,     /* slot, value */
    JIT_ASK_CHECK_STORE, /* array, object */
    JIT_ASK_GROW_STACK,  /* The end of a block for localloc. */
    JIT_ASK_SATURATE,    /* A float. `second` is its jit_type, plus 16 times the result's. */
    /* The rest have a subject. */
    JIT_ASK_NEW,
    JIT_ASK_NEW_VECTOR,  /* length */
    JIT_ASK_CAST,        /* object */
    JIT_ASK_IS_INSTANCE, /* object */
    JIT_ASK_UNBOX,       /* object */
    JIT_ASK_INITIALIZE,
    JIT_ASK_THREAD_STATIC,
    JIT_ASK_DISPATCH, /* object */
} jit_request;

/* What lies before a slow path's call, with the subject before it. The operands are machine registers. */
typedef struct jit_question {
    uint8_t request, first, second, result;
} jit_question;

/* Registers, as the stubs save and restore them. Each has only those that it needs. */
typedef struct jit_registers {
    const jit_frame_record *record; /* The stub's own. */
    uint64_t unused;
    uint64_t words[JIT_FIRST_VECTOR];
    struct {
        uint64_t low, high;
    } vectors[JIT_MACHINE_REGISTERS - JIT_FIRST_VECTOR];
} jit_registers;

/* Each of these says whether an exception is pending, as 0 or 1. */
uint64_t jit_assist(jit_registers *registers);
/* Takes the first call of a method that has no machine code, and gives it a thunk for later ones. */
uint64_t jit_leave(jit_registers *registers);
/* For that thunk. The result replaces the arguments. */
uint64_t jit_call_entry(vm_thread *thread, vm_method *method, vm_slot *slots, size_t count);

/* What a JIT_ENTERS thunk does instead while the thread avoids_machine_code. */
interp_callee jit_enter_stand_in;

/* Set once, by jit_start. */
typedef struct jit_machine {
    jit_target target;
    const void *leave;
    const void *assist[2]; /* The second saves the vector registers too. */
} jit_machine;

extern jit_machine jit_host;

/* ---- Thunks: see emit/thunks.c ---- */

typedef enum jit_thunk_kind {
    JIT_ENTERS,      /* An interp_callee. After the arguments it needs as many slots again. */
    JIT_ENTERS_LOOP, /* The same with no parameters: the body is given the slots. */
    JIT_LEAVES,      /* Stands for a method's machine code, and calls its entry. */
} jit_thunk_kind;

enum {
    JIT_MOST_LEAVING_SLOTS = 64
};

/* `passings` are the result's and then the parameters'. It is never freed. Making one is no safe point. */
const void *jit_thunk_for(jit_thunk_kind kind, const jit_passing *passings, uint32_t count,
                          base_error *error);

/* For a stub's C: makes its caller the activation's innermost frame. */
vm_thread *jit_expose(const jit_registers *registers);

/* C functions that compiled code calls. */
void *jit_allocate_stack(vm_thread *thread, size_t size);
void jit_come_inside(gc_thread *thread);

#endif
