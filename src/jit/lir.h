/* The low-level IR: what the optimized IR becomes on its way to machine code, for every target alike.
 * operations.def defines its operations.
 *
 * - Its values are registers of five types. There are no structs, and every check is an instruction.
 * - An I4 in a register always has a zero upper half, so it can be an index as it is.
 * - Registers are virtual until allocation, and need not be assigned only once.
 * - An instruction that throws goes to its `landing`, where no value is in a register.
 * - All of it lives in the IR function's arena. */
#ifndef GRAFT_JIT_LIR_H
#define GRAFT_JIT_LIR_H

#include "base/bitset.h"
#include "compiler/ir.h"

typedef struct jit_block jit_block;
typedef struct jit_target jit_target;

/* ---- Types ---- */

typedef enum jit_type {
    JIT_I1 = VM_STORAGE_I1,
    JIT_U1 = VM_STORAGE_U1,
    JIT_I2 = VM_STORAGE_I2,
    JIT_U2 = VM_STORAGE_U2,
    JIT_I4 = VM_STORAGE_I4,
    JIT_U4 = VM_STORAGE_U4,
    JIT_I8 = VM_STORAGE_I8,
    JIT_U8 = VM_STORAGE_U8,
    JIT_R4 = VM_STORAGE_R4,
    JIT_R8 = VM_STORAGE_R8,
    JIT_VECTOR, /* 16 bytes. */
} jit_type;

BASE_INLINE bool jit_is_integer(jit_type type)
{
    return type < JIT_R4;
}

/* Of an integer type. */
BASE_INLINE bool jit_is_signed(jit_type type)
{
    return (type - JIT_I1) % 2 == 0;
}

/* The size is 1 << this. */
BASE_INLINE unsigned jit_scale_of(jit_type type)
{
    return jit_is_integer(type) ? (unsigned)(type - JIT_I1) / 2 : (unsigned)(type - JIT_R4) + 2;
}

BASE_INLINE unsigned jit_size_of(jit_type type)
{
    return 1U << jit_scale_of(type);
}

/* The type of the register that holds one of these. */
BASE_INLINE jit_type jit_register_type(jit_type type)
{
    return type <= JIT_U4 ? JIT_I4 : type == JIT_U8 ? JIT_I8 : type;
}

/* ---- Operands ---- */

typedef uint16_t jit_register;
typedef uint64_t jit_register_set; /* Of machine registers. */

enum {
    /* A machine's general registers are numbered from 0 as it encodes them, and its vector ones from here. */
    JIT_FIRST_VECTOR = 32,
    JIT_MACHINE_REGISTERS = 64,
    JIT_NO_REGISTER = JIT_MACHINE_REGISTERS,
    /* Bases of memory whose place is settled last. */
    JIT_OUTGOING,  /* The arguments that do not fit in registers. */
    JIT_VARIABLES, /* The variables that live in the frame. */
    JIT_SPILLS,    /* The offset is the virtual register whose slot is meant. */
    JIT_CONSTANTS, /* They follow the code. The first four bytes are the body's stale flag. */
    JIT_FIRST_VIRTUAL,
};

#define JIT_SET(machine_register) ((jit_register_set)1 << (machine_register))
#define JIT_GENERAL_SET (JIT_SET(JIT_FIRST_VECTOR) - 1)
#define JIT_EACH_REGISTER(name, set)                                                     \
    for (jit_register_set name##_left = (set), name = 0;                                 \
         name##_left && ((name) = (jit_register_set)__builtin_ctzll(name##_left), true); \
         name##_left &= name##_left - 1)

typedef enum jit_operand_kind {
    JIT_ABSENT,
    JIT_REGISTER,
    JIT_IMMEDIATE, /* An I4 is kept sign-extended. The only float or vector is zero. */
    JIT_MEMORY,    /* At base + (index << scale) + value, which fits 32 bits. */
} jit_operand_kind;

typedef struct jit_operand {
    uint8_t kind; /* A jit_operand_kind. */
    uint8_t scale;
    jit_register base, index;
    int64_t value; /* Of an allocated result: the virtual register that it was. */
} jit_operand;

#define JIT_NOTHING ((jit_operand){0})

BASE_INLINE jit_operand jit_in(unsigned machine_or_virtual)
{
    return (jit_operand){JIT_REGISTER, 0, (jit_register)machine_or_virtual, JIT_NO_REGISTER, 0};
}

BASE_INLINE jit_operand jit_immediate(int64_t value)
{
    return (jit_operand){JIT_IMMEDIATE, 0, JIT_NO_REGISTER, JIT_NO_REGISTER, value};
}

BASE_INLINE jit_operand jit_pointer(const void *address)
{
    return jit_immediate((intptr_t)address);
}

BASE_INLINE jit_operand jit_at(unsigned base, int64_t offset)
{
    return (jit_operand){JIT_MEMORY, 0, (jit_register)base, JIT_NO_REGISTER, offset};
}

BASE_INLINE jit_operand jit_at_index(unsigned base, unsigned index, unsigned scale, int64_t offset)
{
    return (jit_operand){JIT_MEMORY, (uint8_t)scale, (jit_register)base, (jit_register)index, offset};
}

BASE_INLINE jit_operand jit_beyond(jit_operand memory, int64_t offset)
{
    memory.value += offset;
    return memory;
}

BASE_INLINE bool jit_is_in(jit_operand operand, unsigned which)
{
    return operand.kind == JIT_REGISTER && operand.base == which;
}

BASE_INLINE bool jit_is_zero(jit_operand operand)
{
    return operand.kind == JIT_IMMEDIATE && operand.value == 0;
}

/* ---- Instructions ---- */

typedef enum jit_opcode {
#define OP(name, temporaries, traits) JIT_##name,
#include "jit/operations.def"
#undef OP
    JIT_OPCODE_COUNT,
} jit_opcode;

/* An operation's traits. */
enum {
    JIT_PURE = 1 << 0, /* It is dropped if nothing reads its result, unless it has JIT_STAYS. */
    JIT_COMMUTES = 1 << 1,
    JIT_TAKES_MEMORY = 1 << 2,
    JIT_TAKES_ANY = 1 << 3, /* `a` need not be a register. */
    JIT_COMPARES = 1 << 4,  /* An integer `a` may be memory, if `b` is not. */
    JIT_EARLY = 1 << 5,     /* Its result must not share a register with a source. */
    JIT_ENDS = 1 << 6,
    JIT_TAKES_ARGUMENTS = 1 << 7,
    JIT_CALLS = 1 << 8,
    JIT_ARITHMETIC = JIT_PURE | JIT_TAKES_MEMORY,
};

/* An instruction's flags. */
enum {
    JIT_ACQUIRES = 1 << 0, /* On a load or store, these two need an aligned integer. */
    JIT_RELEASES = 1 << 1,
    JIT_STAYS = 1 << 2,
    JIT_THREW = 1 << 3,
    JIT_SAVES_ALL = 1 << 4, /* A call after which the collector must find every register in the frame. */
};

/* Conditions are an ir_condition, or for integers one of these on a & b. */
enum {
    JIT_NO_BITS = IR_ABOVE_EQUAL + 1,
    JIT_ANY_BITS,
};

typedef enum jit_rounding {
    JIT_TO_NEAREST,
    JIT_DOWNWARD,
    JIT_UPWARD,
    JIT_TOWARD_ZERO,
} jit_rounding;

/* What a JIT_LANES does. Comparisons give lanes of all ones or all zeros. */
typedef enum jit_lanes {
    JIT_LANES_ADD,
    JIT_LANES_SUBTRACT,
    JIT_LANES_MULTIPLY,
    JIT_LANES_DIVIDE,
    JIT_LANES_ADD_SATURATED,
    JIT_LANES_SUBTRACT_SATURATED,
    JIT_LANES_MINIMUM, /* Floats by Math.Min's rules. */
    JIT_LANES_MAXIMUM,
    JIT_LANES_EQUAL,
    JIT_LANES_GREATER,
    JIT_LANES_GREATER_EQUAL,
    JIT_LANES_AND_NOT, /* a & ~b */
    JIT_LANES_ABSOLUTE,
    JIT_LANES_SQUARE_ROOT,
    JIT_LANES_MULTIPLY_ADD, /* a * b + c, rounded once. */
    JIT_LANES_ROUND,        /* By the jit_rounding b. */
    JIT_LANES_SHIFT_LEFT,   /* By the I4 b, which is less than the width of a lane. */
    JIT_LANES_SHIFT_RIGHT,
    JIT_LANES_BROADCAST,   /* The scalar a. */
    JIT_LANES_FROM_SCALAR, /* The scalar a in the first lane, and anything in the others. */
    JIT_LANES_PERMUTE,     /* Of four lanes. The immediate b has two bits for each. */
    JIT_LANES_SHUFFLE,     /* The bytes of a that b names, or 0 for an index that is out of range. */
    JIT_LANES_SIGNS,       /* An I4 with each lane's top bit. */
    JIT_LANES_WIDEN_LOWER,
    JIT_LANES_WIDEN_UPPER,
    JIT_LANES_NARROW, /* Those of a and then of b, at half the width. */
    JIT_LANES_NARROW_SATURATED,
    JIT_LANES_TO_REAL,
    JIT_LANES_TO_INTEGER, /* The type is the integer's. It saturates, and NaN gives 0. */
    JIT_LANES_COUNT,
} jit_lanes;

/* A place in the code. Those of blocks are their ids, and 0 is none. */
typedef uint32_t jit_label;

enum {
    JIT_SOURCES = 4,
    JIT_MOST_TEMPORARIES = 3,
};

typedef struct jit_instruction {
    uint8_t opcode; /* A jit_opcode. */
    uint8_t type;   /* A jit_type. */
    union {
        uint8_t condition;
        uint8_t from;     /* A jit_type. */
        uint8_t rounding; /* A jit_rounding. */
        uint8_t lanes;    /* A jit_lanes. */
    };
    uint8_t flags;
    uint8_t request;                           /* A jit_request or a vm_fault. */
    uint8_t temporaries[JIT_MOST_TEMPORARIES]; /* General registers that it may change, once allocated. */
    uint32_t site;                             /* Its index in the function's, if it has a landing. */
    jit_label label;                           /* Where it may go, once it is being emitted. */
    jit_block *landing;
    const void *subject;
    jit_operand result;
    union {
        struct {
            jit_operand a, b, c, d;
        };
        jit_operand sources[JIT_SOURCES];
    };
} jit_instruction;

typedef BASE_VECTOR(jit_instruction) jit_instructions;

/* ---- Blocks and functions ---- */

struct jit_block {
    uint32_t id;
    float weight;
    bool is_landing;
    jit_instructions code;
    BASE_VECTOR(jit_block *) successors;
    jit_block *next; /* In the order of the code. */

    /* The rest is set by jit_find_order. Landings are no successors. */
    BASE_VECTOR(jit_block *) predecessors;
    uint32_t rank; /* Its index in the function's `order`, plus 1. It is 0 if nothing leads here. */
};

typedef struct jit_virtual {
    uint8_t type;             /* A jit_type. */
    bool is_stored_when_set;  /* Each assignment also writes its spill slot. */
    bool is_read_after_throw; /* So it must be. */
    uint32_t slot;            /* Its offset among the spill slots. */
} jit_virtual;

/* Where in the IR an instruction that may throw came from. */
typedef struct jit_origin {
    ir_site site;
    const ir_region *region;
} jit_origin;

typedef struct jit_function {
    base_arena *arena;
    const jit_target *target;
    const char *refusal; /* Why it cannot be compiled, or NULL. Each stage may go on regardless. */

    jit_block *entry;
    uint32_t block_count;              /* One more than the highest id. */
    BASE_VECTOR(jit_block *) order;    /* Reverse postorder from the entry, and then from each landing. */
    BASE_VECTOR(jit_virtual) virtuals; /* By number, so the first JIT_FIRST_VIRTUAL are unused. */
    BASE_VECTOR(jit_origin) origins;   /* The first is the entry's. */
    BASE_VECTOR(uint8_t) constants;

    uint32_t outgoing_size, variables_size, spills_size;
    jit_register_set changed; /* The machine registers that its code or its callees may change. */
    bool uses_vectors;
} jit_function;

typedef struct jit_operation {
    uint8_t temporaries;
    uint16_t traits;
} jit_operation;

extern const jit_operation jit_operations[JIT_OPCODE_COUNT];

BASE_INLINE bool jit_has_trait(const jit_instruction *instruction, unsigned traits)
{
    return jit_operations[instruction->opcode].traits & traits;
}

BASE_INLINE bool jit_is_virtual(unsigned number)
{
    return number >= JIT_FIRST_VIRTUAL;
}

/* The virtual register that it assigns, or 0. */
BASE_INLINE jit_register jit_result_of(const jit_instruction *instruction)
{
    const jit_operand *result = &instruction->result;
    return result->kind == JIT_REGISTER && jit_is_virtual(result->base) ? result->base : 0;
}

enum {
    JIT_MOST_READS = 2 * JIT_SOURCES
};

/* Lists the places in the instruction that name a virtual register which it reads, and counts them. */
unsigned jit_list_reads(jit_instruction *instruction, jit_register *reads[JIT_MOST_READS]);

/* Holds exactly when the given one does not; and holds for (b, a) exactly when it holds for (a, b). */
unsigned jit_negate_condition(unsigned condition, jit_type type);
unsigned jit_swap_condition(unsigned condition);

jit_function *jit_function_new(base_arena *arena, const jit_target *target);
/* In no order yet. */
jit_block *jit_block_new(jit_function *function, float weight);
jit_register jit_virtual_new(jit_function *function, jit_type type);
/* Memory with a copy of 4, 8 or 16 bytes, aligned to their size. */
jit_operand jit_constant(jit_function *function, const void *bytes, uint32_t size);

/* Fills in the function's `order`, and each block's rank and predecessors. */
void jit_find_order(jit_function *function);

#endif
