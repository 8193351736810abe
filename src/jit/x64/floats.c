/* Single floats, conversions, and what treats a vector as a whole. */
#include "jit/x64/encode.h"

static unsigned scalar(jit_type type, unsigned last_byte)
{
    return (type == JIT_R4 ? X64_F3 : X64_F2) | X64_0F | last_byte;
}

static unsigned moving(jit_type type, unsigned last_byte)
{
    return type == JIT_VECTOR ? X64_0F | last_byte : scalar(type, last_byte);
}

static void clear(jit_assembler *self, unsigned in)
{
    x64_vector(self, X64_0F | 0x57, in, in, jit_in(in), 0);
}

static void move(jit_assembler *self, jit_type type, unsigned to, jit_operand from)
{
    if (from.kind == JIT_IMMEDIATE)
        clear(self, to);
    else if (from.kind == JIT_REGISTER)
        x64_copy_vector(self, to, from.base);
    else
        x64_vector_of_one(self, moving(type, 0x10), to, from, 0);
}

static void compare(jit_assembler *self, jit_type type, unsigned a, jit_operand b)
{
    x64_vector_of_one(self, (type == JIT_R8 ? X64_66 : 0) | X64_0F | 0x2E, a, b, 0);
}

/* NaN sets the flags as "below" and "equal" do, so each ordered test asks "above". */
x64_condition x64_compare_floats(jit_assembler *self, const jit_instruction *comparison)
{
    static const struct {
        uint8_t condition;
        bool is_swapped;
    } tests[] = {
        [IR_EQUAL] = {X64_EQUAL, false},   [IR_NOT_EQUAL] = {X64_NOT_EQUAL, false},
        [IR_LESS] = {X64_ABOVE, true},     [IR_LESS_EQUAL] = {X64_ABOVE_EQUAL, true},
        [IR_GREATER] = {X64_ABOVE, false}, [IR_GREATER_EQUAL] = {X64_ABOVE_EQUAL, false},
        [IR_BELOW] = {X64_BELOW, false},   [IR_BELOW_EQUAL] = {X64_BELOW_EQUAL, false},
        [IR_ABOVE] = {X64_BELOW, true},    [IR_ABOVE_EQUAL] = {X64_BELOW_EQUAL, true},
    };
    jit_type type = (jit_type)comparison->type;
    jit_operand b = comparison->b;
    if (!tests[comparison->condition].is_swapped) {
        compare(self, type, comparison->a.base, b);
    } else {
        if (b.kind != JIT_REGISTER) move(self, type, X64_SPARE_VECTOR, b);
        compare(self, type, b.kind == JIT_REGISTER ? b.base : X64_SPARE_VECTOR, comparison->a);
    }
    return (x64_condition)tests[comparison->condition].condition;
}

/* The instruction is right unless they are equal, as 0 and -0 are, or one is NaN. */
static void emit_choice(jit_assembler *self, const jit_instruction *choice)
{
    jit_type type = (jit_type)choice->type;
    bool is_minimum = choice->opcode == JIT_MINIMUM;
    unsigned to = choice->result.base, a = choice->a.base;
    jit_label differ = jit_label_new(self), unordered = jit_label_new(self), done = jit_label_new(self);
    compare(self, type, a, choice->b);
    x64_jump(self, X64_NOT_EQUAL, differ);
    x64_jump(self, X64_PARITY, unordered);
    x64_vector(self, X64_0F | (is_minimum ? 0x56 : 0x54), to, a, choice->b, 0);
    x64_jump(self, X64_ALWAYS, done);
    jit_label_here(self, unordered);
    /* It gives its second operand for a NaN. */
    compare(self, type, a, choice->a);
    x64_jump(self, X64_PARITY ^ 1, differ);
    x64_copy_vector(self, to, a);
    x64_jump(self, X64_ALWAYS, done);
    jit_label_here(self, differ);
    x64_vector(self, scalar(type, is_minimum ? 0x5D : 0x5F), to, a, choice->b, 0);
    jit_label_here(self, done);
}

static void emit_on_sign(jit_assembler *self, const jit_instruction *instruction)
{
    uint64_t sign = instruction->type == JIT_R4 ? UINT32_C(1) << 31 : UINT64_C(1) << 63;
    bool negates = instruction->opcode == JIT_NEGATE;
    uint64_t mask[2] = {negates ? sign : ~sign, 0};
    x64_vector(self, X64_0F | (negates ? 0x57 : 0x54), instruction->result.base, instruction->a.base,
               jit_constant(self->function, mask, sizeof mask), 0);
}

void x64_multiply_add(jit_assembler *self, unsigned opcode, const jit_instruction *instruction)
{
    unsigned to = instruction->result.base, a = instruction->a.base, b = instruction->b.base;
    opcode |= X64_66 | X64_0F38 | (instruction->type == JIT_R8 ? X64_WIDE : 0);
    if (to == a || to == b) {
        x64_encode_vex(self, opcode, to, to == a ? b : a, instruction->c, 0);
    } else {
        x64_copy_vector(self, to, instruction->c.base);
        x64_encode_vex(self, opcode + 0x10, to, a, instruction->b, 0);
    }
}

/* ---- Conversions ---- */

static void from_integer(jit_assembler *self, jit_type type, unsigned to, jit_type from, jit_operand integer)
{
    /* It keeps the rest of the register, and so would wait for whatever wrote that. */
    clear(self, to);
    x64_vector(self, scalar(type, 0x2A) | (from == JIT_I4 ? 0 : X64_WIDE), to, to, integer, 0);
}

/* One that is too large for a signed conversion is halved first. Keeping its lowest bit keeps the rounding.
 */
static void from_large_unsigned(jit_assembler *self, const jit_instruction *convert)
{
    jit_type type = (jit_type)convert->type;
    unsigned to = convert->result.base;
    jit_operand half = jit_in(X64_SCRATCH);
    jit_label large = jit_label_new(self), even = jit_label_new(self), done = jit_label_new(self);
    x64_encode(self, X64_WIDE | 0x85, convert->a.base, convert->a, 0);
    x64_jump(self, X64_SIGN, large);
    from_integer(self, type, to, JIT_I8, convert->a);
    x64_jump(self, X64_ALWAYS, done);
    jit_label_here(self, large);
    x64_move(self, JIT_I8, X64_SCRATCH, convert->a);
    x64_encode(self, X64_WIDE | 0xD1, 5, half, 0);
    x64_jump(self, X64_ABOVE_EQUAL, even);
    x64_encode(self, X64_WIDE | X64_IMMEDIATE_1 | 0x83, 1, half, 1);
    jit_label_here(self, even);
    from_integer(self, type, to, JIT_I8, half);
    x64_vector(self, scalar(type, 0x58), to, to, convert->result, 0);
    jit_label_here(self, done);
}

static void emit_conversion(jit_assembler *self, const jit_instruction *convert)
{
    jit_type type = (jit_type)convert->type, from = (jit_type)convert->from;
    unsigned to = convert->result.base;
    if (jit_is_integer(type))
        x64_vector_of_one(self, scalar(from, 0x2C) | x64_width(type), to, convert->a, 0);
    else if (!jit_is_integer(from))
        x64_vector(self, scalar(from, 0x5A), to, convert->a.base, convert->a, 0);
    else if (from == JIT_U8)
        from_large_unsigned(self, convert);
    else
        from_integer(self, type, to, from, convert->a);
}

static void emit_reinterpretation(jit_assembler *self, const jit_instruction *instruction)
{
    jit_type type = (jit_type)instruction->type;
    unsigned opcode = X64_66 | X64_0F | x64_width(type);
    if (jit_is_integer(type))
        x64_vector_of_one(self, opcode | 0x7E, instruction->a.base, instruction->result, 0);
    else
        x64_vector_of_one(self, opcode | 0x6E, instruction->result.base, instruction->a, 0);
}

void x64_emit_float(jit_assembler *self, const jit_instruction *instruction)
{
    enum {
        NO_PRECISION_FAULT = 8
    };
    jit_type type = (jit_type)instruction->type;
    unsigned to = instruction->result.base, a = instruction->a.base;
    jit_operand b = instruction->b;
    switch (instruction->opcode) {
    case JIT_MOVE: move(self, type, to, instruction->a); break;
    case JIT_STORE: x64_vector_of_one(self, moving(type, 0x11), b.base, instruction->a, 0); break;
    case JIT_ADD: x64_vector(self, scalar(type, 0x58), to, a, b, 0); break;
    case JIT_SUBTRACT: x64_vector(self, scalar(type, 0x5C), to, a, b, 0); break;
    case JIT_MULTIPLY: x64_vector(self, scalar(type, 0x59), to, a, b, 0); break;
    case JIT_DIVIDE: x64_vector(self, scalar(type, 0x5E), to, a, b, 0); break;
    case JIT_AND: x64_vector(self, X64_0F | 0x54, to, a, b, 0); break;
    case JIT_OR: x64_vector(self, X64_0F | 0x56, to, a, b, 0); break;
    case JIT_XOR: x64_vector(self, X64_0F | 0x57, to, a, b, 0); break;
    case JIT_SQUARE_ROOT: x64_vector(self, scalar(type, 0x51), to, a, instruction->a, 0); break;
    case JIT_ROUND:
        x64_vector(self, X64_66 | X64_0F3A | X64_IMMEDIATE_1 | (type == JIT_R4 ? 0x0A : 0x0B), to, a,
                   instruction->a, NO_PRECISION_FAULT | instruction->rounding);
        break;
    case JIT_NEGATE:
    case JIT_ABSOLUTE: emit_on_sign(self, instruction); break;
    case JIT_MINIMUM:
    case JIT_MAXIMUM: emit_choice(self, instruction); break;
    case JIT_MULTIPLY_ADD: x64_multiply_add(self, 0xA9, instruction); break;
    case JIT_CONVERT: emit_conversion(self, instruction); break;
    case JIT_REINTERPRET: emit_reinterpretation(self, instruction); break;
    default: BASE_UNREACHABLE();
    }
}
