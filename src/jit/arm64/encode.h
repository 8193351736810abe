/* The forms of ARM64's instructions. */
#ifndef GRAFT_JIT_ARM64_ENCODE_H
#define GRAFT_JIT_ARM64_ENCODE_H

#include "jit/target.h"

enum {
    ARM64_FIRST_SCRATCH = 16, /* For an address, or a first source that is in no register. */
    ARM64_SECOND_SCRATCH,     /* For a second source. */
    ARM64_THREAD = 28,
    ARM64_FRAME,
    ARM64_LINK,
    ARM64_STACK,
    ARM64_ZERO = ARM64_STACK, /* Which it is depends on the instruction. */
    ARM64_SPARE_VECTOR = JIT_FIRST_VECTOR + 30,
    ARM64_SCRATCH_VECTOR,
};

/* The processor's conditions. Flipping the lowest bit negates one. */
typedef enum arm64_condition {
    ARM64_EQUAL,
    ARM64_NOT_EQUAL,
    ARM64_CARRY,
    ARM64_NO_CARRY,
    ARM64_NEGATIVE,
    ARM64_OVERFLOW = 6,
    ARM64_HIGHER = 8,
    ARM64_LOWER_SAME,
    ARM64_GREATER_EQUAL,
    ARM64_LESS,
    ARM64_GREATER,
    ARM64_LESS_EQUAL,
} arm64_condition;

typedef enum arm64_fixup {
    ARM64_FIXUP_19, /* By the bits that count instructions. */
    ARM64_FIXUP_26,
    ARM64_FIXUP_WORD,
} arm64_fixup;

#define ARM64_WIDE UINT32_C(0x80000000)

BASE_INLINE uint32_t arm64_width(jit_type type)
{
    return jit_size_of(type) == 8 ? ARM64_WIDE : 0;
}

/* With the registers in the fields that the manual calls Rd, Rn and Rm. */
void arm64_encode(jit_assembler *self, uint32_t opcode, unsigned d, unsigned n, unsigned m);
void arm64_encode_with_label(jit_assembler *self, uint32_t opcode, arm64_fixup kind, jit_label label);

void arm64_move(jit_assembler *self, jit_type type, unsigned to, jit_operand from);
/* The operand's register, or the scratch one once it has the value. */
unsigned arm64_in_register(jit_assembler *self, jit_type type, jit_operand operand, unsigned scratch);
void arm64_store(jit_assembler *self, jit_type type, jit_operand memory, unsigned from);
void arm64_address(jit_assembler *self, unsigned to, jit_operand memory);

/* The fields of an addition or a logical operation with this immediate, or false if there is no such form. */
bool arm64_sum_immediate(uint64_t value, uint32_t *fields);
bool arm64_logical_immediate(uint64_t value, jit_type type, uint32_t *fields);

void arm64_pad(jit_assembler *self, unsigned size);
bool arm64_resolve(uint8_t *bytes, unsigned kind, int64_t distance);

/* ---- floats.c ---- */

/* Any arithmetic whose type is a float or a vector, and any conversion. */
void arm64_emit_float(jit_assembler *self, const jit_instruction *instruction);
arm64_condition arm64_compare_floats(jit_assembler *self, const jit_instruction *comparison);

/* ---- lanes.c ---- */

bool arm64_has_lanes(const jit_target *target, jit_lanes lanes, jit_type type);
void arm64_emit_lanes(jit_assembler *self, const jit_instruction *instruction);

#endif
