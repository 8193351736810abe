/* The forms of x86-64's instructions. */
#ifndef GRAFT_JIT_X64_ENCODE_H
#define GRAFT_JIT_X64_ENCODE_H

#include "base/os/code.h"
#include "jit/target.h"

enum {
    X64_RAX,
    X64_RCX,
    X64_RDX,
    X64_RBX,
    X64_RSP,
    X64_RBP,
    X64_RSI,
    X64_RDI,
    X64_R8,
    X64_R9,
    X64_R10,
    X64_SCRATCH,
    X64_R12,
    X64_R13,
    X64_R14,
    X64_R15,
    X64_SPARE_VECTOR = JIT_FIRST_VECTOR + 14, /* For a sequence of instructions. */
    X64_SCRATCH_VECTOR,                       /* For x64_vector. */
};

/* An opcode is its last byte, and any of these. */
enum {
    X64_0F = 1 << 8,
    X64_0F38 = 2 << 8,
    X64_0F3A = 3 << 8,
    X64_66 = 1 << 10,
    X64_F3 = 2 << 10,
    X64_F2 = 3 << 10,
    X64_WIDE = 1 << 12,
    X64_BYTES = 1 << 13, /* Its registers are bytes. */
    X64_LOCK = 1 << 14,
    X64_IMMEDIATE_1 = 1 << 16,
    X64_IMMEDIATE_2 = 2 << 16,
    X64_IMMEDIATE_4 = 4 << 16,
};

/* The processor's conditions. Flipping the lowest bit negates one. */
typedef enum x64_condition {
    X64_OVERFLOW = 0,
    X64_BELOW = 2, /* Which is also a carry. */
    X64_ABOVE_EQUAL,
    X64_EQUAL,
    X64_NOT_EQUAL,
    X64_BELOW_EQUAL,
    X64_ABOVE,
    X64_SIGN,
    X64_PARITY = 10,
    X64_LESS = 12,
    X64_GREATER_EQUAL,
    X64_LESS_EQUAL,
    X64_GREATER,
    X64_ALWAYS,
} x64_condition;

enum {
    X64_FIXUP_1,
    X64_FIXUP_4,
};

BASE_INLINE bool x64_has(const jit_assembler *self, base_processor_feature feature)
{
    return self->function->target->features & feature;
}

BASE_INLINE unsigned x64_width(jit_type type)
{
    return jit_size_of(type) == 8 ? X64_WIDE : 0;
}

/* `field` is the register or the extension of the opcode, and `other` is a register or memory. */
void x64_encode(jit_assembler *self, unsigned opcode, unsigned field, jit_operand other, int64_t immediate);
void x64_encode_vex(jit_assembler *self, unsigned opcode, unsigned field, unsigned extra, jit_operand other,
                    int64_t immediate);
/* With the register in the opcode's last byte. */
void x64_encode_short(jit_assembler *self, unsigned opcode, unsigned in);

/* These two are AVX if the processor has it, and otherwise SSE, for which memory must be aligned. The first
 * is `to = a op b`, and the second is an instruction of two operands in either. */
void x64_vector(jit_assembler *self, unsigned opcode, unsigned to, unsigned a, jit_operand b,
                int64_t immediate);
void x64_vector_of_one(jit_assembler *self, unsigned opcode, unsigned field, jit_operand other,
                       int64_t immediate);
void x64_copy_vector(jit_assembler *self, unsigned to, unsigned from);

/* Keeps the flags, unless the value is an immediate zero. */
void x64_move(jit_assembler *self, jit_type type, unsigned to, jit_operand from);
void x64_jump(jit_assembler *self, x64_condition condition, jit_label label);
void x64_pad(jit_assembler *self, unsigned size);
bool x64_resolve(uint8_t *bytes, unsigned kind, int64_t distance);

/* ---- floats.c ---- */

/* Any instruction whose type is a float or a vector, but for comparisons; and any conversion. */
void x64_emit_float(jit_assembler *self, const jit_instruction *instruction);
/* Sets the flags. X64_EQUAL and X64_NOT_EQUAL must also heed the parity flag, which says NaN. */
x64_condition x64_compare_floats(jit_assembler *self, const jit_instruction *comparison);
/* `to = a * b + c`. The opcode is that of the form 213. */
void x64_multiply_add(jit_assembler *self, unsigned opcode, const jit_instruction *instruction);

/* ---- lanes.c ---- */

bool x64_has_lanes(const jit_target *target, jit_lanes lanes, jit_type type);
void x64_emit_lanes(jit_assembler *self, const jit_instruction *instruction);

#endif
