/* What the compiler needs to know of a kind of processor, and the assembler that each encodes into.
 *
 * Compiled methods call each other by a convention of their own, the same on every system:
 * - A parameter is a float, or one or more words. A struct of up to JIT_MOST_WORDS is its words, and a larger
 *   one is the address of a value that the callee copies. The address for a larger result comes first.
 * - Words and floats each fill their registers in order. The rest lie in consecutive slots, which the
 *   `overflow` register points to.
 * - The `method` register has the callee's vm_method, and the `thread` register always has the vm_thread.
 * - The carry flag is set on return if an exception is pending, for which the first pass has run.
 * - `frame` points to a jit_frame_record, except in a function that neither calls nor throws. */
#ifndef GRAFT_JIT_TARGET_H
#define GRAFT_JIT_TARGET_H

#include "base/target.h"
#include "jit/lir.h"

enum {
    JIT_MOST_WORDS = 4,
    JIT_FLOAT_ARGUMENTS = 8, /* From JIT_FIRST_VECTOR on, which also takes a result. */
    JIT_PROBE_INTERVAL = 4096,
};

typedef struct jit_frame_record {
    const struct jit_frame_record *caller;
    const uint8_t *return_address;
} jit_frame_record;

/* Below the frame record lie the saved registers, and at the stack pointer all the rest. */
typedef struct jit_frame {
    bool is_omitted;
    jit_register_set saved;
    uint32_t size; /* From the stack pointer to the record: a multiple of 16. */
} jit_frame;

/* ---- Assembling ---- */

typedef struct jit_fixup {
    uint32_t position;
    jit_label label;
    int32_t addend;
    uint8_t kind; /* The target's. */
} jit_fixup;

typedef BASE_VECTOR(uint32_t) jit_positions;

/* A function may be assembled twice, with the same labels and jumps. No distance grows the second time. */
typedef struct jit_assembler {
    jit_function *function;
    jit_frame frame;
    BASE_VECTOR(uint8_t) bytes;
    BASE_VECTOR(jit_fixup) fixups;
    jit_positions labels, jumps;
    jit_positions earlier_labels, earlier_jumps; /* Empty the first time. */
    jit_label constants;
    uint32_t return_position; /* Of the latest JIT_CALL. */
} jit_assembler;

/* Starts again. The function's blocks have their ids as labels. */
void jit_assembler_start(jit_assembler *self);
/* Adds the constants and resolves the labels. */
void jit_assembler_finish(jit_assembler *self);

jit_label jit_label_new(jit_assembler *self);
void jit_label_here(jit_assembler *self, jit_label label);
void jit_put(jit_assembler *self, uint64_t little_endian, unsigned size);
/* For what is put next. */
void jit_refer(jit_assembler *self, unsigned kind, jit_label label, int32_t addend);
/* Counts a jump that starts here, and gives a bound on how far off its label is, or UINT32_MAX. */
uint32_t jit_note_jump(jit_assembler *self, jit_label label);

/* ---- Targets ---- */

/* What one instruction needs beyond its operation's traits. */
typedef struct jit_needs {
    jit_register_set changes; /* No source or temporary is in these, but the result may be. */
    uint8_t temporaries;
} jit_needs;

struct jit_target {
    jit_register_set allocatable;
    jit_register_set preserved; /* By compiled code. C preserves at least these and `thread`. */
    uint8_t thread, frame, stack, method, overflow;
    /* Neither is allocatable. Any instruction may change them, but for a move between registers. */
    uint8_t scratch, vector_scratch;
    uint8_t arguments[8], argument_count;
    uint8_t results[JIT_MOST_WORDS];

    base_convention c_convention;
    uint8_t c_arguments[8], c_argument_count;
    uint8_t c_float_count; /* Where a variadic function is told of its floats, or JIT_NO_REGISTER. */
    jit_register_set c_preserved;

    uint32_t features; /* Its own. */
    bool has_memory_operands, fuses, saturates;
    bool has_short_jumps;  /* So it is worth assembling twice. */
    uint8_t far_call_size; /* Of a JIT_CALL through one of the constants. */
    uint8_t loop_alignment;

    jit_needs (*needs)(const jit_target *self, const jit_instruction *instruction);
    bool (*has)(const jit_target *self, jit_lanes lanes, jit_type type);
    /* Its memory is based on a machine register, or on JIT_CONSTANTS. A JIT_SWITCH has its successors' labels
     * as its `subject`, and their count as `b`. */
    void (*emit)(jit_assembler *assembler, const jit_instruction *instruction);
    /* Adds bytes that do nothing. */
    void (*pad)(jit_assembler *assembler, unsigned size);
    /* False if the distance, from the fixup to its label plus its addend, is too great. */
    bool (*resolve)(uint8_t *bytes, unsigned kind, int64_t distance);
};

/* Where one word or float of a call travels: a machine register, or else a slot of the overflow. */
typedef struct jit_carrier {
    jit_register in;
    uint32_t slot;
} jit_carrier;

/* Those that a call has taken so far. */
typedef struct jit_carriers {
    const jit_target *target;
    uint32_t words, floats, slots;
} jit_carriers;

BASE_INLINE jit_carrier jit_next_carrier(jit_carriers *self, jit_type type)
{
    if (jit_is_integer(type) && self->words < self->target->argument_count)
        return (jit_carrier){self->target->arguments[self->words++], 0};
    if (!jit_is_integer(type) && self->floats < JIT_FLOAT_ARGUMENTS)
        return (jit_carrier){(jit_register)(JIT_FIRST_VECTOR + self->floats++), 0};
    return (jit_carrier){JIT_NO_REGISTER, self->slots++};
}

BASE_INLINE jit_register jit_result_register(const jit_target *target, jit_type type, uint32_t index)
{
    return jit_is_integer(type) ? target->results[index] : JIT_FIRST_VECTOR;
}

#define JIT_EMIT(assembler, operation, of_type, ...) \
    (assembler)->function->target->emit(             \
        assembler, &(jit_instruction){JIT_##operation, .type = (uint8_t)(of_type), __VA_ARGS__})

/* `features` are base_processor_feature bits. */
jit_target jit_x64_target(base_convention convention, uint32_t features);
jit_target jit_arm64_target(void);

#endif
