/* The typed intermediate representation: what the importer makes of IL, the passes improve, and the
 * interpreter and the C writer lower. opcodes.def defines the operations.
 *
 * - A function is a graph of blocks of three-address instructions over variables. It is not in SSA form: a
 *   variable may be assigned anywhere, and an instruction's result may be one of its operands.
 * - Every variable is assigned before it is read; parameters are assigned on entry.
 * - An instruction that throws assigns nothing. Checks are flags that a pass clears once it has a proof.
 * - Every class, field and signature that the IR mentions is loaded.
 * - All of it lives in the function's arena, which jumps to its on_failure when memory runs out. */
#ifndef GRAFT_COMPILER_IR_H
#define GRAFT_COMPILER_IR_H

#include "base/vector.h"
#include "vm/routine.h"
#include "vm/types/field.h"
#include "vm/types/method.h"

typedef struct ir_block ir_block;
typedef struct ir_frame ir_frame;
typedef struct ir_function ir_function;
typedef struct ir_instruction ir_instruction;
typedef struct ir_region ir_region;

/* ---- Values ---- */

typedef enum ir_type {
    IR_VOID,
    IR_I4, /* Also what is narrower, extended to 32 bits. */
    IR_I8, /* Also native integers, pointers and byrefs. */
    IR_R4,
    IR_R8,
    IR_REFERENCE,
    IR_STRUCT,
} ir_type;

typedef enum ir_value_kind {
    IR_VARIABLE,
    IR_INTEGER, /* An I4 is kept sign-extended. The null reference is an integer too. */
    IR_REAL,    /* An R4 is kept as the double of the same value. */
    /* Symbols. `address` is the value in this process, and the subject says how to find it in another. If the
     * subject involves a placeholder there is no address: it is looked up in the method's generic context. */
    IR_CLASS,       /* `class`, as its type handle. */
    IR_METHOD,      /* `method` */
    IR_FIELD,       /* `field` */
    IR_ROUTINE,     /* The function of `routine`. */
    IR_STATIC,      /* The address of the static `field`. */
    IR_TYPE_OBJECT, /* The RuntimeType of `class`. */
    IR_STRING,      /* An interned string. */
    IR_OBJECT,      /* Any other object that outlives the code. Never in a portable function. */
} ir_value_kind;

enum {
    IR_PARAMETER = 1 << 0,
    IR_LOCAL = 1 << 1, /* One of the root method's IL locals. */
    /* It lives in memory for the whole function, and whatever reads or writes memory may read or write it. If
     * its type is narrower than 32 bits, only those bytes mean anything: it is read with GET. */
    IR_ADDRESSED = 1 << 2,
    /* It stays addressed: it is pinned, a filter reaches it, or the frame's earlier code may have its
     * address. */
    IR_ESCAPED = 1 << 3,
    IR_ASSEMBLED = 1 << 4, /* It stands for a struct that was split, where that is needed whole. */
};

/* A variable is one node, which all of its uses point to. Constants are never changed, and may be shared. */
typedef struct ir_value {
    uint8_t kind;  /* An ir_value_kind. */
    uint8_t type;  /* An ir_type. */
    uint8_t flags; /* Of a variable. */
    uint32_t id;   /* Of a variable: its index in the function's. */
    union {
        /* For a variable: a struct's class; for any other, its declared type, or NULL. Unsafe code can make a
         * reference's untrue. */
        vm_class *class;
        vm_method *method;
        vm_field *field;
        const vm_routine *routine;
    };
    union {
        int64_t integer;
        double real;
        void *address;
    };
} ir_value;

/* ---- Instructions ---- */

typedef enum ir_opcode {
#define OP(name, text, effects) IR_##name,
#include "compiler/opcodes.def"
#undef OP
    IR_OPCODE_COUNT,
} ir_opcode;

typedef enum ir_simd {
#define SIMD(NAME, name, form) IR_SIMD_##NAME,
#include "compiler/simd.def"
#undef SIMD
    IR_SIMD_COUNT,
} ir_simd;

typedef struct ir_simd_operation {
    char name[20];
    char form[6];
    bool takes_lanes; /* On floats. */
    bool needs_type;
} ir_simd_operation;

/* Effects. One with none can be moved, shared or dropped freely. */
enum {
    IR_READS = 1 << 0,
    IR_WRITES = 1 << 1,
    IR_THROWS = 1 << 2,
    IR_ALLOCATES = 1 << 3, /* Each result is new. It may be dropped, though it can run out of memory. */
    IR_ORDERS = 1 << 4,    /* It stays, and no access to memory moves across it. */
    IR_RUNS_CODE = 1 << 5,
    IR_ENDS = 1 << 6,
    IR_UPDATES = 1 << 7, /* It also reads its result. */
    IR_COMMUTES = 1 << 8,
    IR_CALLS = IR_READS | IR_WRITES | IR_THROWS | IR_ORDERS | IR_RUNS_CODE,
};

/* An instruction's flags. */
enum {
    IR_NULL_CHECKED = 1 << 0, /* It throws if its address is near null: see obj_is_near_null. */
    IR_RANGE_CHECKED = 1 << 1,
    IR_TYPE_CHECKED = 1 << 2,
    IR_OVERFLOW_CHECKED = 1 << 3,
    IR_DIVISOR_CHECKED = 1 << 4,
    IR_UNSIGNED = 1 << 5,
    IR_VOLATILE = 1 << 6,  /* A load acquires, and a store releases. */
    IR_INVARIANT = 1 << 7, /* What it loads never changes. */
    IR_TAIL = 1 << 8,
    /* What the optimizer has proved. A back end may ignore these. */
    IR_NO_WRAP = 1 << 9,   /* An ADD's signed result is exact. */
    IR_IN_ARRAY = 1 << 10, /* What it loads or stores lies among an array's elements. */
    /* Any bits will do in the result of a ZERO or the block of an ALLOCATE_STACK; or a BRANCH_REPLACED
     * protects nothing. */
    IR_UNNEEDED = 1 << 11,
    IR_SETTLED = 1 << 12,   /* A call is to stay one, unless more is learned about it. */
    IR_GUESSED = 1 << 13,   /* A call's likely targets have been tested for. */
    IR_IN_OBJECT = 1 << 14, /* The base of a LOAD, STORE or CLEAR is an object, but no array or string. */
    IR_IN_SPAN =
        1 << 15, /* An INDEX stays in a span that starts at its base: both are near null, or neither. */
    IR_CHECKS =
        IR_NULL_CHECKED | IR_RANGE_CHECKED | IR_TYPE_CHECKED | IR_OVERFLOW_CHECKED | IR_DIVISOR_CHECKED,
};

/* For integers, the last four are unsigned. For floats, they and IR_NOT_EQUAL also hold if either is NaN. */
typedef enum ir_condition {
    IR_EQUAL,
    IR_NOT_EQUAL,
    IR_LESS,
    IR_LESS_EQUAL,
    IR_GREATER,
    IR_GREATER_EQUAL,
    IR_BELOW,
    IR_BELOW_EQUAL,
    IR_ABOVE,
    IR_ABOVE_EQUAL,
} ir_condition;

enum {
    IR_NATIVE_WORDS = 16,
    IR_NATIVE_FLOATS = 8,
    IR_FIRST_TARGET = 1 << 16,
};

/* Where an instruction came from. */
typedef struct ir_site {
    const ir_frame *frame;
    uint32_t il_offset;
} ir_site;

/* The root method, or one inlined call of another. */
struct ir_frame {
    vm_method *method;
    ir_site caller; /* Its frame is NULL for the root. */
    uint32_t depth;
};

struct ir_instruction {
    ir_instruction *previous, *next;
    uint8_t opcode;  /* An ir_opcode. */
    uint8_t storage; /* A vm_storage. */
    union {
        uint8_t condition; /* An ir_condition. */
        uint8_t simd;      /* An ir_simd. */
        bool goes_outside; /* Of a CALL_NATIVE: the function is foreign, and may block. Never in a portable
                              one. */
    };
    uint16_t flags;
    uint16_t operand_count;
    int32_t offset;
    uint32_t size;
    ir_value *result; /* A variable, or NULL. */
    ir_value **operands;
    union {
        vm_field *field;    /* Of a LOAD, STORE or OFFSET, or NULL. */
        ir_value *outer;    /* Of an OUTER_ADDRESS. */
        vm_class *receiver; /* Of a CALL_VIRTUAL: the exact class of its object, or NULL. */
    };
    ir_site site;
};

/* COUNT_DOWN takes one from `remaining`, without synchronization, and below zero calls `expired`. If that
 * returns an interpreter entry, the frame continues there: its parameters and IL locals are that code's
 * parameters. Only the interpreter runs this, in a function with fixed_slots. `expired` must not throw. */
typedef struct ir_counter {
    int32_t remaining;
    const void *(*expired)(struct ir_counter *self);
} ir_counter;

/* ---- Blocks and exception regions ---- */

enum {
    IR_BLOCK_HANDLER = 1 << 0, /* Entered by an exception, and in no other way. */
    IR_BLOCK_COLD = 1 << 1,    /* Expected never to run. */
    /* A backward branch's target, with an empty IL stack and in no handler. ir_import can start here. */
    IR_BLOCK_LOOP_ENTRY = 1 << 2,
    /* Cold code that runs once a patch has made the rest stale, and that never leads back to the rest. */
    IR_BLOCK_FALLBACK = 1 << 3,
};

struct ir_block {
    uint32_t id; /* Its index in the function's blocks. */
    uint32_t flags;
    ir_site site; /* Where it starts. */
    float weight; /* How often it runs for each call of the function. */
    ir_instruction *first, *last;
    ir_block **successors;
    uint32_t successor_count;
    ir_region *region; /* The first clause to try when something here throws, or NULL. */
};

typedef enum ir_region_kind {
    IR_REGION_CATCH,
    IR_REGION_FILTER,
    /* A fault, or the exceptional way into a finally. A finally's code is ordinary blocks: `leave` sets a
     * variable to a small number and jumps there, the handler block sets it to CAUGHT_TARGET, and endfinally
     * branches on it to where the `leave` was going or to a RESUME. */
    IR_REGION_CLEANUP,
} ir_region_kind;

/* One exception clause. Any block may jump into or out of its blocks; only throwing is affected. */
struct ir_region {
    uint32_t id; /* Its index in the function's regions. */
    ir_region_kind kind;
    ir_region *outer; /* The next clause to try: one on the same try block, or an enclosing one. */
    ir_block *handler;
    vm_class *class; /* What a catch catches. */
    /* From the exception to an I4. It reaches its method's variables, which are IR_ADDRESSED, through
     * OUTER_ADDRESS, and runs on top of the thrower's frames. */
    ir_function *filter;
};

/* ---- Functions ---- */

typedef enum ir_assumption_kind {
    IR_ASSUMES_CLASS,       /* Its layout and flags, and whether it has a static constructor. */
    IR_ASSUMES_FIELD,       /* Its kind, type and offset, or its data. */
    IR_ASSUMES_METHOD,      /* Its signature, flags and slot. */
    IR_ASSUMES_BODY,        /* A method's IL, which was inlined. */
    IR_ASSUMES_DISPATCH,    /* What `subject`, a virtual method or Object's constructor, is for `class`. */
    IR_ASSUMES_CAST,        /* Whether `class` can be cast to `subject`. */
    IR_ASSUMES_CREATION,    /* Whether a class has a constructor without parameters, and a public one. */
    IR_ASSUMES_BEHAVIOUR,   /* All of a struct's interfaces and overrides. Only in a portable function. */
    IR_ASSUMES_INITIALIZED, /* A class's static constructor has run. Never in a portable function. */
    IR_ASSUMES_VALUE,       /* A static readonly field's value. Never in a portable function. */
    IR_ASSUMES_DENIAL,      /* A method lacks access to something. Never in a portable function. */
} ir_assumption_kind;

typedef struct ir_assumption {
    ir_assumption_kind kind;
    bool is_guarded; /* The code that rests on it is not reached once the body is stale. */
    void *subject;
    vm_class *class;
} ir_assumption;

struct ir_function {
    base_arena *arena;
    vm_method *method;
    const ir_frame *root;
    ir_function *outer; /* For a filter, its method's function. */

    /* The parameters come first, with `this` leading, and then the IL locals in order. */
    BASE_VECTOR(ir_value *) variables;
    uint32_t parameter_count;
    uint32_t local_count;
    /* If a frame that uses localloc may move to or from this code: a further local, in which the interpreter
     * keeps what to free on the way out. A tail call that passes it last leaves that to the callee. */
    ir_value *stack_mark;
    vm_class *result; /* vm_known.void_type if there is none. */

    /* The first is the entry, which nothing jumps to. Code is laid out in this order. */
    BASE_VECTOR(ir_block *) blocks;
    BASE_VECTOR(ir_region *) regions;

    /* It will run in another process: it holds no address but a symbol's, and nothing that running code has
     * decided, such as which classes are initialized. */
    bool portable;
    /* The IL locals lie in the frame after the parameters, as if they were more of them. */
    bool fixed_slots;
    bool records_assumptions;
    BASE_VECTOR(ir_assumption) assumptions; /* May repeat. */
};

#define IR_EACH_BLOCK(block, function)                                                                    \
    for (ir_block *block = (function)->blocks.count ? (function)->blocks.items[0] : NULL; (block);        \
         (block) = (block)->id + 1 < (function)->blocks.count ? (function)->blocks.items[(block)->id + 1] \
                                                              : NULL)

/* The body may remove the instruction, or insert around it; what it inserts is not visited. */
#define IR_EACH_INSTRUCTION(instruction, block)                     \
    for (ir_instruction *instruction = (block)->first, *following_; \
         (instruction) && (following_ = (instruction)->next, true); (instruction) = following_)

extern const uint16_t ir_opcode_effects[IR_OPCODE_COUNT];
extern const char *const ir_opcode_names[IR_OPCODE_COUNT];
extern const ir_simd_operation ir_simd_operations[IR_SIMD_COUNT];

/* The opcode's effects, adjusted for the instruction's flags and for a routine's. Reading or assigning an
 * IR_ADDRESSED variable is not counted. */
unsigned ir_effects(const ir_instruction *instruction);

ir_type ir_type_of_storage(vm_storage storage);
/* The storage that holds a whole value of this type. */
vm_storage ir_storage_of_type(ir_type type);
/* Holds exactly when the given one does not. */
ir_condition ir_condition_negate(ir_condition condition, ir_type type);
/* Holds for (b, a) exactly when the given one holds for (a, b). */
ir_condition ir_condition_swap(ir_condition condition);

BASE_INLINE ir_type ir_type_of(const vm_class *class)
{
    return ir_type_of_storage((vm_storage) class->storage);
}

BASE_INLINE bool ir_is_float(ir_type type)
{
    return type == IR_R4 || type == IR_R8;
}

BASE_INLINE bool ir_is_variable(const ir_value *value)
{
    return value->kind == IR_VARIABLE;
}

/* A variable that only the instructions naming it can read or change. */
BASE_INLINE bool ir_is_register(const ir_value *value)
{
    return value->kind == IR_VARIABLE && !(value->flags & IR_ADDRESSED);
}

/* A struct that fits a SIMD register. Passes and back ends keep it whole, as they do a matrix. */
BASE_INLINE bool ir_is_simd(const ir_value *value)
{
    return value->type == IR_STRUCT && value->class->layout_flags & VM_LAYOUT_SIMD;
}

/* Whether an IR_SIMD has a set of lanes as its `offset`. */
BASE_INLINE bool ir_simd_takes_lanes(const ir_instruction *instruction)
{
    return !instruction->storage && ir_simd_operations[instruction->simd].takes_lanes;
}

BASE_INLINE bool ir_is_matrix(const ir_value *value)
{
    return value->type == IR_STRUCT && value->class->layout_flags & VM_LAYOUT_MATRIX;
}

/* Whether a variable of one struct type can stand for one of the other. */
BASE_INLINE bool ir_structs_match(const vm_class *first, const vm_class *second)
{
    return first == second ||
           (first->layout_flags & second->layout_flags & (VM_LAYOUT_SIMD | VM_LAYOUT_MATRIX) &&
            first->size == second->size);
}

BASE_INLINE uint32_t ir_value_size(const ir_value *value)
{
    if (value->type == IR_STRUCT) return value->class->size;
    return value->type == IR_I4 || value->type == IR_R4 ? 4 : 8;
}

#endif
