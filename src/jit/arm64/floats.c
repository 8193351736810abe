/* Single floats, conversions, and what treats a vector as a whole. */
#include "jit/arm64/encode.h"

static uint32_t precision(jit_type type)
{
    return type == JIT_R8 ? 1 << 22 : 0;
}

/* NaN sets the carry and the overflow flag. */
arm64_condition arm64_compare_floats(jit_assembler *self, const jit_instruction *comparison)
{
    static const uint8_t conditions[] = {ARM64_EQUAL,   ARM64_NOT_EQUAL,     ARM64_NEGATIVE, ARM64_LOWER_SAME,
                                         ARM64_GREATER, ARM64_GREATER_EQUAL, ARM64_LESS,     ARM64_LESS_EQUAL,
                                         ARM64_HIGHER,  ARM64_CARRY};
    jit_type type = (jit_type)comparison->type;
    arm64_encode(self, 0x1E202000 | precision(type), 0, comparison->a.base,
                 arm64_in_register(self, type, comparison->b, ARM64_SPARE_VECTOR));
    return (arm64_condition)conditions[comparison->condition];
}

static uint32_t conversion_of(jit_type type, jit_type from)
{
    if (jit_is_integer(type))
        return arm64_width(type) | precision(from) | (jit_is_signed(type) ? 0x1E380000 : 0x1E390000);
    if (jit_is_integer(from))
        return arm64_width(from) | precision(type) | (jit_is_signed(from) ? 0x1E220000 : 0x1E230000);
    return type == JIT_R8 ? 0x1E22C000 : 0x1E624000;
}

static uint32_t opcode_of(const jit_instruction *instruction)
{
    static const uint32_t roundings[] = {[JIT_TO_NEAREST] = 0x1E244000,
                                         [JIT_DOWNWARD] = 0x1E254000,
                                         [JIT_UPWARD] = 0x1E24C000,
                                         [JIT_TOWARD_ZERO] = 0x1E25C000};
    jit_type type = (jit_type)instruction->type;
    switch (instruction->opcode) {
    case JIT_ADD: return precision(type) | 0x1E202800;
    case JIT_SUBTRACT: return precision(type) | 0x1E203800;
    case JIT_MULTIPLY: return precision(type) | 0x1E200800;
    case JIT_DIVIDE: return precision(type) | 0x1E201800;
    case JIT_MINIMUM: return precision(type) | 0x1E205800;
    case JIT_MAXIMUM: return precision(type) | 0x1E204800;
    case JIT_ABSOLUTE: return precision(type) | 0x1E20C000;
    case JIT_NEGATE: return precision(type) | 0x1E214000;
    case JIT_SQUARE_ROOT: return precision(type) | 0x1E21C000;
    case JIT_ROUND: return precision(type) | roundings[instruction->rounding];
    case JIT_MULTIPLY_ADD: return precision(type) | 0x1F000000 | (instruction->c.base & 31U) << 10;
    case JIT_AND: return 0x4E201C00;
    case JIT_OR: return 0x4EA01C00;
    case JIT_XOR: return 0x6E201C00;
    case JIT_CONVERT: return conversion_of(type, (jit_type)instruction->from);
    case JIT_REINTERPRET:
        return (jit_size_of(type) == 8 ? 0x9E660000 : 0x1E260000) | (jit_is_integer(type) ? 0 : 1 << 16);
    default: BASE_UNREACHABLE();
    }
}

void arm64_emit_float(jit_assembler *self, const jit_instruction *instruction)
{
    unsigned b = instruction->b.kind ? arm64_in_register(self, (jit_type)instruction->type, instruction->b,
                                                         ARM64_SPARE_VECTOR)
                                     : 0;
    arm64_encode(self, opcode_of(instruction), instruction->result.base, instruction->a.base, b);
}
