/* Operations on the lanes of a vector. */
#include "jit/arm64/encode.h"

#define UPPER_HALF 0x40000000
#define UNSIGNED 0x20000000
#define DUPLICATE 0x4E000C00
#define LOOK_UP 0x4E000000
#define TO_GENERAL 0x0E003C00
#define SPARE ARM64_SPARE_VECTOR

/* The chief instruction of each, without the size of its lanes. */
static const struct {
    uint32_t of_signed, of_unsigned, of_reals;
} opcodes[JIT_LANES_COUNT] = {
    [JIT_LANES_ADD] = {0x4E208400, 0x4E208400, 0x4E20D400},
    [JIT_LANES_SUBTRACT] = {0x6E208400, 0x6E208400, 0x4EA0D400},
    [JIT_LANES_MULTIPLY] = {0x4E209C00, 0x4E209C00, 0x6E20DC00},
    [JIT_LANES_DIVIDE] = {0, 0, 0x6E20FC00},
    [JIT_LANES_ADD_SATURATED] = {0x4E200C00, 0x6E200C00, 0},
    [JIT_LANES_SUBTRACT_SATURATED] = {0x4E202C00, 0x6E202C00, 0},
    [JIT_LANES_MINIMUM] = {0x4E206C00, 0x6E206C00, 0x4EA0F400},
    [JIT_LANES_MAXIMUM] = {0x4E206400, 0x6E206400, 0x4E20F400},
    [JIT_LANES_EQUAL] = {0x6E208C00, 0x6E208C00, 0x4E20E400},
    [JIT_LANES_GREATER] = {0x4E203400, 0x6E203400, 0x6EA0E400},
    [JIT_LANES_GREATER_EQUAL] = {0x4E203C00, 0x6E203C00, 0x6E20E400},
    [JIT_LANES_AND_NOT] = {0x4E601C00, 0, 0},
    [JIT_LANES_ABSOLUTE] = {0x4E20B800, 0, 0},
    [JIT_LANES_SQUARE_ROOT] = {0, 0, 0x6EA1F800},
    [JIT_LANES_MULTIPLY_ADD] = {0, 0, 0x4E20CC00},
    [JIT_LANES_ROUND] = {0, 0, 0x4E218800},
    [JIT_LANES_SHIFT_LEFT] = {0x4E204400, 0x6E204400, 0},
    [JIT_LANES_SHIFT_RIGHT] = {0x4E204400, 0x6E204400, 0},
    [JIT_LANES_BROADCAST] = {DUPLICATE, DUPLICATE, 0x4E000400},
    [JIT_LANES_FROM_SCALAR] = {0x9E670000, 0x9E670000, 0},
    [JIT_LANES_PERMUTE] = {LOOK_UP, LOOK_UP, LOOK_UP},
    [JIT_LANES_SHUFFLE] = {LOOK_UP, 0, 0},
    [JIT_LANES_SIGNS] = {0x4E20A800, 0x4E20A800, 0x4E20A800},
    [JIT_LANES_WIDEN_LOWER] = {0x0F00A400, 0x2F00A400, 0x0E617800},
    [JIT_LANES_WIDEN_UPPER] = {0x4F00A400, 0x6F00A400, 0x4E617800},
    [JIT_LANES_NARROW] = {0x4E001800, 0x4E001800, 0x0E616800},
    [JIT_LANES_NARROW_SATURATED] = {0x0E214800, 0, 0},
    [JIT_LANES_TO_REAL] = {0x4E21D800, 0x6E21D800, 0},
    [JIT_LANES_TO_INTEGER] = {0x4EA1B800, 0x6EA1B800, 0},
};

static uint32_t opcode_of(jit_lanes lanes, jit_type type)
{
    return !jit_is_integer(type) ? opcodes[lanes].of_reals
           : jit_is_signed(type) ? opcodes[lanes].of_signed
                                 : opcodes[lanes].of_unsigned;
}

bool arm64_has_lanes(const jit_target *target BASE_UNUSED, jit_lanes lanes, jit_type type)
{
    bool lacks_longs =
        lanes == JIT_LANES_MULTIPLY || lanes == JIT_LANES_MINIMUM || lanes == JIT_LANES_MAXIMUM;
    return opcode_of(lanes, type) && !(lacks_longs && jit_register_type(type) == JIT_I8);
}

static uint32_t size_field(jit_type type)
{
    return (jit_is_integer(type) ? jit_scale_of(type) : type == JIT_R8) << 22;
}

/* Names a lane and its size, in the place of Rm. */
static unsigned lane_field(jit_type type, unsigned lane)
{
    return (2 * lane + 1) << jit_scale_of(type);
}

static void load_constant(jit_assembler *self, unsigned to, const uint8_t bytes[16])
{
    arm64_move(self, JIT_VECTOR, to, jit_constant(self->function, bytes, 16));
}

/* For an instruction that changes a part of its result: gives a register that has `start`, and that is
 * neither of the other sources. */
static unsigned accumulator_for(jit_assembler *self, unsigned to, jit_operand start, jit_operand one,
                                jit_operand other)
{
    unsigned in = to != start.base && (jit_is_in(one, to) || jit_is_in(other, to)) ? SPARE : to;
    arm64_move(self, JIT_VECTOR, in, start);
    return in;
}

static void emit_shift(jit_assembler *self, const jit_instruction *shift, uint32_t opcode)
{
    jit_type type = (jit_type)shift->type;
    bool goes_left = shift->lanes == JIT_LANES_SHIFT_LEFT;
    uint32_t width = 8 * jit_size_of(type), count = (uint32_t)shift->b.value;
    if (shift->b.kind == JIT_IMMEDIATE) {
        opcode = goes_left ? 0x4F005400 | (width + count) << 16
                           : 0x4F000400 | (opcode & UNSIGNED) | (2 * width - count) << 16;
        arm64_encode(self, opcode, shift->result.base, shift->a.base, 0);
        return;
    }
    /* A negative count goes right. */
    if (!goes_left) arm64_encode(self, 0x4B000000, ARM64_SECOND_SCRATCH, ARM64_ZERO, shift->b.base);
    arm64_encode(self, DUPLICATE, SPARE, goes_left ? shift->b.base : ARM64_SECOND_SCRATCH,
                 lane_field(JIT_I1, 0));
    arm64_encode(self, opcode | size_field(type), shift->result.base, shift->a.base, SPARE);
}

static void emit_permutation(jit_assembler *self, const jit_instruction *permute)
{
    unsigned order = (unsigned)permute->b.value, to = permute->result.base;
    if (order == (order & 3) * 0x55) {
        arm64_encode(self, opcodes[JIT_LANES_BROADCAST].of_reals, to, permute->a.base,
                     lane_field(JIT_R4, order & 3));
        return;
    }
    uint8_t indices[16];
    for (unsigned i = 0; i < sizeof indices; i++)
        indices[i] = (uint8_t)(4 * (order >> i / 4 * 2 & 3) + i % 4);
    load_constant(self, SPARE, indices);
    arm64_encode(self, LOOK_UP, to, permute->a.base, SPARE);
}

/* Each negative lane becomes its own bit, and they are added up. */
static void emit_signs(jit_assembler *self, const jit_instruction *signs, uint32_t opcode)
{
    unsigned scale = jit_scale_of((jit_type)signs->type);
    uint8_t weights[16] = {0};
    for (unsigned lane = 0; lane < 16U >> scale; lane++)
        weights[lane << scale] = (uint8_t)(1 << lane % 8);
    load_constant(self, ARM64_SCRATCH_VECTOR, weights);
    arm64_encode(self, opcode | scale << 22, SPARE, signs->a.base, 0);
    arm64_encode(self, 0x4E201C00, SPARE, SPARE, ARM64_SCRATCH_VECTOR);
    for (int round = 0; !scale && round < 3; round++)
        arm64_encode(self, 0x4E20BC00, SPARE, SPARE, SPARE);
    if (scale) arm64_encode(self, 0x4E71B800, SPARE, SPARE, 0);
    arm64_encode(self, TO_GENERAL, signs->result.base, SPARE, lane_field(JIT_U2, 0));
}

static void emit_narrowing(jit_assembler *self, const jit_instruction *narrow, uint32_t opcode)
{
    jit_type type = (jit_type)narrow->type;
    unsigned to = narrow->result.base, in = jit_is_in(narrow->b, to) ? SPARE : to;
    if (jit_is_integer(type)) opcode |= (jit_scale_of(type) - 1) << 22;
    if (jit_is_integer(type) && narrow->lanes == JIT_LANES_NARROW) {
        arm64_encode(self, opcode, to, narrow->a.base, narrow->b.base);
        return;
    }
    arm64_encode(self, opcode, in, narrow->a.base, 0);
    arm64_encode(self, opcode | UPPER_HALF, in, narrow->b.base, 0);
    arm64_move(self, JIT_VECTOR, to, jit_in(in));
}

static void emit_operation(jit_assembler *self, const jit_instruction *instruction)
{
    static const uint32_t roundings[] = {
        [JIT_DOWNWARD] = 1 << 12, [JIT_UPWARD] = 1 << 23, [JIT_TOWARD_ZERO] = 1 << 23 | 1 << 12};
    jit_type type = (jit_type)instruction->type;
    uint32_t opcode = opcode_of((jit_lanes)instruction->lanes, type);
    unsigned to = instruction->result.base, a = instruction->a.base;
    jit_operand b = instruction->b;
    switch (instruction->lanes) {
    case JIT_LANES_MULTIPLY_ADD: {
        unsigned in = accumulator_for(self, to, instruction->c, instruction->a, b);
        arm64_encode(self, opcode | size_field(type), in, a, b.base);
        arm64_move(self, JIT_VECTOR, to, jit_in(in));
        break;
    }
    case JIT_LANES_ROUND: arm64_encode(self, opcode | roundings[b.value] | size_field(type), to, a, 0); break;
    case JIT_LANES_SHIFT_LEFT:
    case JIT_LANES_SHIFT_RIGHT: emit_shift(self, instruction, opcode); break;
    case JIT_LANES_BROADCAST: arm64_encode(self, opcode, to, a, lane_field(type, 0)); break;
    case JIT_LANES_FROM_SCALAR: arm64_encode(self, opcode, to, a, 0); break;
    case JIT_LANES_PERMUTE: emit_permutation(self, instruction); break;
    case JIT_LANES_SIGNS: emit_signs(self, instruction, opcode); break;
    case JIT_LANES_WIDEN_LOWER:
    case JIT_LANES_WIDEN_UPPER:
        arm64_encode(self, opcode | (jit_is_integer(type) ? 8 * jit_size_of(type) << 16 : 0), to, a, 0);
        break;
    case JIT_LANES_NARROW:
    case JIT_LANES_NARROW_SATURATED: emit_narrowing(self, instruction, opcode); break;
    case JIT_LANES_TO_REAL:
    case JIT_LANES_TO_INTEGER: arm64_encode(self, opcode | (type >= JIT_I8 ? 1 << 22 : 0), to, a, 0); break;
    default: arm64_encode(self, opcode | size_field(type), to, a, b.kind ? b.base : 0);
    }
}

void arm64_emit_lanes(jit_assembler *self, const jit_instruction *instruction)
{
    if (instruction->opcode == JIT_LANES) {
        emit_operation(self, instruction);
        return;
    }
    jit_type type = (jit_type)instruction->type;
    unsigned to = instruction->result.base, lane = lane_field(type, (unsigned)instruction->b.value);
    if (instruction->opcode == JIT_EXTRACT_LANE) {
        uint32_t opcode = !jit_is_integer(type)              ? 0x5E000400
                          : type == JIT_I1 || type == JIT_I2 ? 0x0E002C00
                                                             : TO_GENERAL | (type >= JIT_I8 ? UPPER_HALF : 0);
        arm64_encode(self, opcode, to, instruction->a.base, lane);
        return;
    }
    unsigned in = accumulator_for(self, to, instruction->a, instruction->c, JIT_NOTHING);
    arm64_encode(self, jit_is_integer(type) ? 0x4E001C00 : 0x6E000400, in, instruction->c.base, lane);
    arm64_move(self, JIT_VECTOR, to, jit_in(in));
}
