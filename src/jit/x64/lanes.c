/* Operations on the lanes of a vector. */
#include "jit/x64/encode.h"

#define OLD(last_byte) (X64_66 | X64_0F | (last_byte))
#define NEW(last_byte) (X64_66 | X64_0F38 | (last_byte))
#define WITH_BYTE(last_byte) (X64_66 | X64_0F3A | X64_IMMEDIATE_1 | (last_byte))
#define EITHER(opcode) opcode, opcode /* For both signs. */
#define REALS(opcode) [JIT_R4] = X64_0F | (opcode), [JIT_R8] = X64_66 | X64_0F | (opcode)

#define PSHUFD (OLD(0x70) | X64_IMMEDIATE_1)
#define SHUFPS (X64_0F | X64_IMMEDIATE_1 | 0xC6)
#define CMP (X64_IMMEDIATE_1 | 0xC2)
#define SPARE jit_in(X64_SPARE_VECTOR)

/* The chief instruction of each, by the type of its lanes. */
static const uint32_t opcodes[JIT_LANES_COUNT][JIT_VECTOR] = {
    [JIT_LANES_ADD] = {0, EITHER(OLD(0xFC)), EITHER(OLD(0xFD)), EITHER(OLD(0xFE)), EITHER(OLD(0xD4)),
                       REALS(0x58)},
    [JIT_LANES_SUBTRACT] = {0, EITHER(OLD(0xF8)), EITHER(OLD(0xF9)), EITHER(OLD(0xFA)), EITHER(OLD(0xFB)),
                            REALS(0x5C)},
    [JIT_LANES_MULTIPLY] = {[JIT_I2] = EITHER(OLD(0xD5)), EITHER(NEW(0x40)), REALS(0x59)},
    [JIT_LANES_DIVIDE] = {REALS(0x5E)},
    [JIT_LANES_ADD_SATURATED] = {0, OLD(0xEC), OLD(0xDC), OLD(0xED), OLD(0xDD)},
    [JIT_LANES_SUBTRACT_SATURATED] = {0, OLD(0xE8), OLD(0xD8), OLD(0xE9), OLD(0xD9)},
    [JIT_LANES_MINIMUM] = {0, NEW(0x38), OLD(0xDA), OLD(0xEA), NEW(0x3A), NEW(0x39), NEW(0x3B)},
    [JIT_LANES_MAXIMUM] = {0, NEW(0x3C), OLD(0xDE), OLD(0xEE), NEW(0x3E), NEW(0x3D), NEW(0x3F)},
    [JIT_LANES_EQUAL] = {0, EITHER(OLD(0x74)), EITHER(OLD(0x75)), EITHER(OLD(0x76)), EITHER(NEW(0x29)),
                         REALS(CMP)},
    [JIT_LANES_GREATER] = {0, OLD(0x64), 0, OLD(0x65), 0, OLD(0x66), 0, NEW(0x37), REALS(CMP)},
    [JIT_LANES_GREATER_EQUAL] = {REALS(CMP)},
    [JIT_LANES_AND_NOT] = {[JIT_I1] = X64_0F | 0x55},
    [JIT_LANES_ABSOLUTE] = {0, NEW(0x1C), 0, NEW(0x1D), 0, NEW(0x1E)},
    [JIT_LANES_SQUARE_ROOT] = {REALS(0x51)},
    [JIT_LANES_MULTIPLY_ADD] = {[JIT_R4] = EITHER(0xA8)},
    [JIT_LANES_ROUND] = {[JIT_R4] = WITH_BYTE(0x08), WITH_BYTE(0x09)},
    [JIT_LANES_SHIFT_LEFT] = {[JIT_I2] = EITHER(OLD(0xF1)), EITHER(OLD(0xF2)), EITHER(OLD(0xF3))},
    [JIT_LANES_SHIFT_RIGHT] = {[JIT_I2] = OLD(0xE1), OLD(0xD1), OLD(0xE2), OLD(0xD2), 0, OLD(0xD3)},
    [JIT_LANES_BROADCAST] = {0, EITHER(NEW(0x00)), EITHER(NEW(0x00)), EITHER(PSHUFD), EITHER(PSHUFD),
                             EITHER(SHUFPS)},
    [JIT_LANES_FROM_SCALAR] = {[JIT_I4] = EITHER(OLD(0x6E)), EITHER(OLD(0x6E) | X64_WIDE)},
    [JIT_LANES_PERMUTE] = {[JIT_I4] = PSHUFD, [JIT_R4] = SHUFPS},
    [JIT_LANES_SHUFFLE] = {[JIT_I1] = NEW(0x00)},
    [JIT_LANES_SIGNS] = {0, EITHER(OLD(0xD7)), EITHER(OLD(0xD7)), EITHER(X64_0F | 0x50), EITHER(OLD(0x50)),
                         REALS(0x50)},
    [JIT_LANES_WIDEN_LOWER] = {0, NEW(0x20), NEW(0x30), NEW(0x23), NEW(0x33), NEW(0x25),
                               NEW(0x35), [JIT_R4] = X64_0F | 0x5A},
    [JIT_LANES_WIDEN_UPPER] = {0, NEW(0x20), NEW(0x30), NEW(0x23), NEW(0x33), NEW(0x25),
                               NEW(0x35), [JIT_R4] = X64_0F | 0x5A},
    [JIT_LANES_NARROW] =
        {[JIT_I2] = EITHER(OLD(0x67)), EITHER(NEW(0x2B)), EITHER(SHUFPS), [JIT_R8] = OLD(0x5A)},
    [JIT_LANES_NARROW_SATURATED] = {[JIT_I2] = OLD(0x63), [JIT_I4] = OLD(0x6B)},
    [JIT_LANES_TO_REAL] = {[JIT_I4] = X64_0F | 0x5B},
    [JIT_LANES_TO_INTEGER] = {[JIT_I4] = X64_F3 | X64_0F | 0x5B},
};

bool x64_has_lanes(const jit_target *target, jit_lanes lanes, jit_type type)
{
    return opcodes[lanes][type] && (lanes != JIT_LANES_MULTIPLY_ADD || target->fuses);
}

static jit_operand repeated(jit_assembler *self, uint32_t pattern)
{
    uint32_t lanes[] = {pattern, pattern, pattern, pattern};
    return jit_constant(self->function, lanes, sizeof lanes);
}

static void emit_shift(jit_assembler *self, const jit_instruction *shift, unsigned opcode)
{
    unsigned to = shift->result.base;
    if (shift->b.kind != JIT_IMMEDIATE) {
        x64_vector_of_one(self, OLD(0x6E), X64_SPARE_VECTOR, shift->b, 0);
        x64_vector(self, opcode, to, shift->a.base, SPARE, 0);
        return;
    }
    /* The form with a constant has the width in its opcode, and the direction in its extension. */
    unsigned extension = 2 * ((opcode >> 4 & 15) - 0xC);
    opcode = OLD(0x70 | (opcode & 3)) | X64_IMMEDIATE_1;
    if (x64_has(self, BASE_PROCESSOR_AVX)) {
        x64_encode_vex(self, opcode, extension, to, shift->a, shift->b.value);
    } else {
        x64_copy_vector(self, to, shift->a.base);
        x64_encode(self, opcode, extension, shift->result, shift->b.value);
    }
}

static void emit_broadcast(jit_assembler *self, const jit_instruction *broadcast, unsigned opcode)
{
    jit_type type = (jit_type)broadcast->type;
    unsigned to = broadcast->result.base, order = jit_size_of(type) == 8 ? 0x44 : 0;
    if (!jit_is_integer(type)) {
        x64_vector(self, opcode, to, broadcast->a.base, broadcast->a, order);
        return;
    }
    x64_vector_of_one(self, OLD(0x6E) | x64_width(type), to, broadcast->a, 0);
    if (type >= JIT_I4)
        x64_vector_of_one(self, opcode, to, broadcast->result, order);
    else
        x64_vector(self, opcode, to, to, repeated(self, type < JIT_I2 ? 0 : 0x01000100), 0);
}

static void emit_narrowing(jit_assembler *self, const jit_instruction *narrow, unsigned opcode)
{
    jit_type type = (jit_type)narrow->type;
    unsigned to = narrow->result.base;
    if (type == JIT_R8) {
        x64_vector_of_one(self, opcode, X64_SPARE_VECTOR, narrow->b, 0);
        x64_vector_of_one(self, opcode, to, narrow->a, 0);
        x64_vector(self, X64_0F | 0x16, to, to, SPARE, 0);
    } else if (type >= JIT_I8) {
        x64_vector(self, opcode, to, narrow->a.base, narrow->b, 0x88);
    } else {
        jit_operand low_halves = repeated(self, type < JIT_I4 ? 0x00FF00FF : 0xFFFF);
        x64_vector(self, OLD(0xDB), X64_SPARE_VECTOR, narrow->b.base, low_halves, 0);
        x64_vector(self, OLD(0xDB), to, narrow->a.base, low_halves, 0);
        x64_vector(self, opcode, to, to, SPARE, 0);
    }
}

/* The instruction gives the least integer for what does not fit, and for NaN. */
static void emit_truncation(jit_assembler *self, const jit_instruction *convert, unsigned opcode)
{
    enum {
        TWO_TO_THE_31 = 0x4F000000,
        NOT_LESS = 5,
    };
    unsigned to = convert->result.base, a = convert->a.base;
    x64_vector(self, X64_0F | CMP, X64_SPARE_VECTOR, a, convert->a, 0);
    x64_vector(self, X64_0F | 0x54, X64_SPARE_VECTOR, X64_SPARE_VECTOR, convert->a, 0);
    x64_vector_of_one(self, opcode, to, SPARE, 0);
    x64_vector(self, X64_0F | CMP, X64_SPARE_VECTOR, X64_SPARE_VECTOR, repeated(self, TWO_TO_THE_31),
               NOT_LESS);
    x64_vector(self, X64_0F | 0x57, to, to, SPARE, 0);
}

static void emit_operation(jit_assembler *self, const jit_instruction *instruction)
{
    jit_type type = (jit_type)instruction->type;
    unsigned opcode = opcodes[instruction->lanes][type], to = instruction->result.base;
    jit_operand a = instruction->a, b = instruction->b;
    switch (instruction->lanes) {
    case JIT_LANES_GREATER:
    case JIT_LANES_GREATER_EQUAL:
        if (jit_is_integer(type))
            x64_vector(self, opcode, to, a.base, b, 0);
        else
            x64_vector(self, opcode, to, b.base, a, instruction->lanes == JIT_LANES_GREATER ? 1 : 2);
        break;
    case JIT_LANES_AND_NOT: x64_vector(self, opcode, to, b.base, a, 0); break;
    case JIT_LANES_MULTIPLY_ADD: x64_multiply_add(self, opcode, instruction); break;
    case JIT_LANES_ROUND: x64_vector_of_one(self, opcode, to, a, 8 | b.value); break;
    case JIT_LANES_SHIFT_LEFT:
    case JIT_LANES_SHIFT_RIGHT: emit_shift(self, instruction, opcode); break;
    case JIT_LANES_BROADCAST: emit_broadcast(self, instruction, opcode); break;
    case JIT_LANES_PERMUTE:
        if (jit_is_integer(type))
            x64_vector_of_one(self, opcode, to, a, b.value);
        else
            x64_vector(self, opcode, to, a.base, a, b.value);
        break;
    case JIT_LANES_SHUFFLE:
        /* It gives zero only for an index whose top bit is set. */
        x64_vector(self, OLD(0xDC), X64_SPARE_VECTOR, b.base, repeated(self, 0x70707070), 0);
        x64_vector(self, opcode, to, a.base, SPARE, 0);
        break;
    case JIT_LANES_SIGNS:
        if (jit_size_of(type) == 2)
            x64_vector(self, OLD(0x63), X64_SPARE_VECTOR, a.base, repeated(self, 0), 0);
        x64_vector_of_one(self, opcode, to, jit_size_of(type) == 2 ? SPARE : a, 0);
        break;
    case JIT_LANES_WIDEN_UPPER:
        x64_vector_of_one(self, PSHUFD, to, a, 0xEE);
        x64_vector_of_one(self, opcode, to, instruction->result, 0);
        break;
    case JIT_LANES_NARROW: emit_narrowing(self, instruction, opcode); break;
    case JIT_LANES_TO_INTEGER: emit_truncation(self, instruction, opcode); break;
    default:
        if (b.kind)
            x64_vector(self, opcode, to, a.base, b, 0);
        else
            x64_vector_of_one(self, opcode, to, a, 0);
    }
}

static void emit_extraction(jit_assembler *self, const jit_instruction *extract)
{
    static const uint32_t of_integers[] = {WITH_BYTE(0x14), WITH_BYTE(0x15), WITH_BYTE(0x16),
                                           WITH_BYTE(0x16) | X64_WIDE};
    jit_type type = (jit_type)extract->type;
    unsigned to = extract->result.base, from = extract->a.base, lane = (unsigned)extract->b.value;
    if (!jit_is_integer(type) && !lane)
        x64_copy_vector(self, to, from);
    else if (!jit_is_integer(type))
        x64_vector(self, SHUFPS, to, from, extract->a, type == JIT_R8 ? 0xEE : 0x55 * lane);
    else if (!lane && type >= JIT_I4)
        x64_vector_of_one(self, OLD(0x7E) | x64_width(type), from, extract->result, 0);
    else
        x64_vector_of_one(self, of_integers[jit_scale_of(type)], from, extract->result, lane);
    if (type == JIT_I1 || type == JIT_I2) x64_move(self, type, to, extract->result);
}

static void emit_insertion(jit_assembler *self, const jit_instruction *insert)
{
    static const uint32_t of_integers[] = {WITH_BYTE(0x20), OLD(0xC4) | X64_IMMEDIATE_1, WITH_BYTE(0x22),
                                           WITH_BYTE(0x22) | X64_WIDE};
    jit_type type = (jit_type)insert->type;
    unsigned to = insert->result.base, a = insert->a.base, lane = (unsigned)insert->b.value;
    if (jit_is_integer(type))
        x64_vector(self, of_integers[jit_scale_of(type)], to, a, insert->c, lane);
    else if (type == JIT_R4)
        x64_vector(self, WITH_BYTE(0x21), to, a, insert->c, lane << 4);
    else
        x64_vector(self, lane ? X64_0F | 0x16 : X64_F2 | X64_0F | 0x10, to, a, insert->c, 0);
}

void x64_emit_lanes(jit_assembler *self, const jit_instruction *instruction)
{
    if (instruction->opcode == JIT_EXTRACT_LANE)
        emit_extraction(self, instruction);
    else if (instruction->opcode == JIT_INSERT_LANE)
        emit_insertion(self, instruction);
    else
        emit_operation(self, instruction);
}
