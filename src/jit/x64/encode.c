#include "jit/x64/encode.h"

static unsigned map_of(unsigned opcode)
{
    return opcode >> 8 & 3;
}

static unsigned prefix_of(unsigned opcode)
{
    return opcode >> 10 & 3;
}

static bool fits_byte(int64_t value)
{
    return value == (int8_t)value;
}

/* The bits R, X and B, which extend the numbers of the registers. */
static unsigned extensions_of(unsigned field, jit_operand other)
{
    unsigned base = other.base < JIT_MACHINE_REGISTERS ? other.base : 0;
    unsigned index = other.kind == JIT_MEMORY && other.index < JIT_MACHINE_REGISTERS ? other.index : 0;
    return (field & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3;
}

static void put_operands(jit_assembler *self, unsigned opcode, unsigned field, jit_operand other,
                         int64_t immediate)
{
    unsigned immediate_size = opcode >> 16, base = other.base & 7;
    field = (field & 7) << 3;
    if (other.kind == JIT_REGISTER) {
        jit_put(self, 0xC0 | field | base, 1);
    } else if (other.base == JIT_CONSTANTS) {
        jit_put(self, field | X64_RBP, 1);
        jit_refer(self, X64_FIXUP_4, self->constants, (int32_t)other.value - 4 - (int32_t)immediate_size);
        jit_put(self, 0, 4);
    } else {
        BASE_ASSERT(other.kind == JIT_MEMORY && other.base < JIT_FIRST_VECTOR &&
                    other.value == (int32_t)other.value);
        unsigned mode = !other.value && base != X64_RBP ? 0 : fits_byte(other.value) ? 1 : 2;
        bool has_index = other.index != JIT_NO_REGISTER;
        jit_put(self, mode << 6 | field | (has_index ? X64_RSP : base), 1);
        if (has_index || base == X64_RSP)
            jit_put(self,
                    has_index ? (unsigned)other.scale << 6 | (other.index & 7U) << 3 | base
                              : X64_RSP << 3 | base,
                    1);
        jit_put(self, (uint64_t)other.value, mode * mode);
    }
    jit_put(self, (uint64_t)immediate, immediate_size);
}

static void put_start(jit_assembler *self, unsigned opcode, unsigned extensions, bool needs_rex)
{
    static const uint8_t prefixes[] = {0, 0x66, 0xF3, 0xF2};
    if (opcode & X64_LOCK) jit_put(self, 0xF0, 1);
    if (prefix_of(opcode)) jit_put(self, prefixes[prefix_of(opcode)], 1);
    if (opcode & X64_WIDE) extensions |= 8;
    if (extensions || needs_rex) jit_put(self, 0x40 | extensions, 1);
    if (map_of(opcode)) jit_put(self, 0x0F, 1);
    if (map_of(opcode) > 1) jit_put(self, map_of(opcode) == 2 ? 0x38 : 0x3A, 1);
}

void x64_encode(jit_assembler *self, unsigned opcode, unsigned field, jit_operand other, int64_t immediate)
{
    /* Without the prefix, these four bytes would be AH, CH, DH and BH. */
    bool names_low_byte =
        opcode & X64_BYTES && (field >= X64_RSP || (other.kind == JIT_REGISTER && other.base >= X64_RSP));
    put_start(self, opcode, extensions_of(field, other), names_low_byte);
    jit_put(self, opcode, 1);
    put_operands(self, opcode, field, other, immediate);
}

void x64_encode_short(jit_assembler *self, unsigned opcode, unsigned in)
{
    put_start(self, opcode, in >> 3, false);
    jit_put(self, opcode | (in & 7), 1);
}

void x64_encode_vex(jit_assembler *self, unsigned opcode, unsigned field, unsigned extra, jit_operand other,
                    int64_t immediate)
{
    unsigned inverted = ~extensions_of(field, other) & 7, last = (~extra & 15) << 3 | prefix_of(opcode);
    if (map_of(opcode) == 1 && (inverted & 3) == 3 && !(opcode & X64_WIDE)) {
        jit_put(self, 0xC5, 1);
        jit_put(self, (inverted & 4) << 5 | last, 1);
    } else {
        jit_put(self, 0xC4, 1);
        jit_put(self, inverted << 5 | map_of(opcode), 1);
        jit_put(self, (opcode & X64_WIDE ? 0x80 : 0) | last, 1);
    }
    jit_put(self, opcode, 1);
    put_operands(self, opcode, field, other, immediate);
}

/* ---- Vectors ---- */

void x64_vector_of_one(jit_assembler *self, unsigned opcode, unsigned field, jit_operand other,
                       int64_t immediate)
{
    if (x64_has(self, BASE_PROCESSOR_AVX))
        x64_encode_vex(self, opcode, field, 0, other, immediate);
    else
        x64_encode(self, opcode, field, other, immediate);
}

void x64_copy_vector(jit_assembler *self, unsigned to, unsigned from)
{
    if (to != from) x64_vector_of_one(self, X64_0F | 0x28, to, jit_in(from), 0);
}

void x64_vector(jit_assembler *self, unsigned opcode, unsigned to, unsigned a, jit_operand b,
                int64_t immediate)
{
    if (x64_has(self, BASE_PROCESSOR_AVX)) {
        x64_encode_vex(self, opcode, to, a, b, immediate);
        return;
    }
    if (to != a && jit_is_in(b, to)) {
        BASE_ASSERT(a != X64_SCRATCH_VECTOR && to != X64_SCRATCH_VECTOR);
        x64_copy_vector(self, X64_SCRATCH_VECTOR, to);
        b = jit_in(X64_SCRATCH_VECTOR);
    }
    x64_copy_vector(self, to, a);
    x64_encode(self, opcode, to, b, immediate);
}

/* ---- Moves and jumps ---- */

static void move_immediate(jit_assembler *self, unsigned to, int64_t value)
{
    if (!value) {
        x64_encode(self, 0x33, to, jit_in(to), 0);
    } else if (value < 0 && value >= INT32_MIN) {
        x64_encode(self, X64_WIDE | X64_IMMEDIATE_4 | 0xC7, 0, jit_in(to), value);
    } else {
        bool is_wide = (uint64_t)value > UINT32_MAX;
        x64_encode_short(self, (is_wide ? X64_WIDE : 0) | 0xB8, to);
        jit_put(self, (uint64_t)value, is_wide ? 8 : 4);
    }
}

void x64_move(jit_assembler *self, jit_type type, unsigned to, jit_operand from)
{
    static const uint16_t extensions[] = {[JIT_I1] = 0xBE, [JIT_U1] = 0xB6, [JIT_I2] = 0xBF, [JIT_U2] = 0xB7};
    if (from.kind == JIT_IMMEDIATE)
        move_immediate(self, to, type < JIT_I8 ? (int64_t)(uint32_t)from.value : from.value);
    else if (type < JIT_I4)
        x64_encode(self,
                   X64_0F | extensions[type] | (type < JIT_I2 && from.kind == JIT_REGISTER ? X64_BYTES : 0),
                   to, from, 0);
    else if (!jit_is_in(from, to))
        x64_encode(self, x64_width(type) | 0x8B, to, from, 0);
}

void x64_jump(jit_assembler *self, x64_condition condition, jit_label label)
{
    bool is_near = jit_note_jump(self, label) <= INT8_MAX - 2;
    if (condition == X64_ALWAYS)
        jit_put(self, is_near ? 0xEB : 0xE9, 1);
    else
        jit_put(self, is_near ? 0x70U + condition : 0x800F + (condition << 8), is_near ? 1 : 2);
    jit_refer(self, is_near ? X64_FIXUP_1 : X64_FIXUP_4, label, is_near ? -1 : -4);
    jit_put(self, 0, is_near ? 1 : 4);
}

void x64_pad(jit_assembler *self, unsigned size)
{
    /* The forms of NOP that the processors' makers recommend, by length. */
    static const uint64_t forms[] = {0,        0x90,       0x9066,   0x1F0F,  0x401F0F,
                                     0x441F0F, 0x441F0F66, 0x801F0F, 0x841F0F};
    for (unsigned part; (part = BASE_MIN(size, 8U)); size -= part)
        jit_put(self, forms[part], part);
}

bool x64_resolve(uint8_t *bytes, unsigned kind, int64_t distance)
{
    for (unsigned i = 0; i < (kind == X64_FIXUP_1 ? 1 : 4); i++)
        bytes[i] = (uint8_t)((uint64_t)distance >> 8 * i);
    return kind == X64_FIXUP_4 || fits_byte(distance);
}
