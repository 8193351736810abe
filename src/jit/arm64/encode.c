#include "jit/arm64/encode.h"

#define ADD_IMMEDIATE 0x91000000
#define SUBTRACT_IMMEDIATE 0xD1000000
#define ADD_EXTENDED 0x8B206000 /* Unlike the plain form, it can name the stack pointer. */

void arm64_encode(jit_assembler *self, uint32_t opcode, unsigned d, unsigned n, unsigned m)
{
    jit_put(self, opcode | (m & 31) << 16 | (n & 31) << 5 | (d & 31), 4);
}

void arm64_encode_with_label(jit_assembler *self, uint32_t opcode, arm64_fixup kind, jit_label label)
{
    jit_refer(self, kind, label, 0);
    jit_put(self, opcode, 4);
}

/* ---- Immediates ---- */

bool arm64_sum_immediate(uint64_t value, uint32_t *fields)
{
    bool is_shifted = value > 0xFFF;
    *fields = is_shifted ? (uint32_t)(1U << 22 | value >> 12 << 10) : (uint32_t)(value << 10);
    return !is_shifted || !(value & ~UINT64_C(0xFFF000));
}

/* It must be a rotated run of ones, repeated at some power of two. */
bool arm64_logical_immediate(uint64_t value, jit_type type, uint32_t *fields)
{
    if (jit_size_of(type) < 8) value = (uint32_t)value * UINT64_C(0x100000001);
    if (!value || !~value) return false;
    unsigned size = 64;
    while (size > 2 && value == (value >> size / 2 | value << (64 - size / 2)))
        size /= 2;
    /* A run starts at a one whose lower neighbour, going round, is a zero. */
    unsigned start = base_trailing_zeros(value & ~(value << 1 | value >> 63));
    uint64_t turned = start ? value >> start | value << (64 - start) : value;
    unsigned ones = base_trailing_zeros(~turned);
    if (ones * (64 / size) != base_count_ones(value)) return false;
    *fields =
        (uint32_t)(size == 64) << 22 | (-start & (size - 1)) << 16 | ((-2 * size | (ones - 1)) & 63) << 10;
    return true;
}

static void move_immediate(jit_assembler *self, jit_type type, unsigned to, uint64_t value)
{
    unsigned parts = type < JIT_I8 ? 2 : 4, zeros = 0, ones = 0;
    uint32_t width = arm64_width(jit_register_type(type)), fields;
    for (unsigned i = 0; i < parts; i++) {
        zeros += (uint16_t)(value >> 16 * i) == 0;
        ones += (uint16_t)(value >> 16 * i) == UINT16_MAX;
    }
    if (BASE_MAX(zeros, ones) + 1 < parts && arm64_logical_immediate(value, type, &fields)) {
        arm64_encode(self, width | 0x32000000 | fields, to, ARM64_ZERO, 0);
        return;
    }
    /* The first instruction fills the other parts with whichever is more common. */
    uint16_t background = ones > zeros ? UINT16_MAX : 0;
    bool is_first = true;
    for (unsigned i = 0; i < parts; i++) {
        uint16_t part = (uint16_t)(value >> 16 * i);
        if (part == background && !(is_first && i + 1 == parts)) continue;
        uint32_t opcode = !is_first ? 0x72800000 : background ? 0x12800000 : 0x52800000;
        uint32_t position = part == background ? 0 : i;
        arm64_encode(self,
                     width | opcode | position << 21 | (uint32_t)(is_first ? part ^ background : part) << 5,
                     to, 0, 0);
        is_first = false;
    }
}

/* ---- Memory ---- */

static void add_offset(jit_assembler *self, unsigned to, unsigned base, int64_t offset, unsigned scratch)
{
    uint32_t fields;
    if (arm64_sum_immediate((uint64_t)offset, &fields)) {
        if (offset || to != base) arm64_encode(self, ADD_IMMEDIATE | fields, to, base, 0);
    } else if (arm64_sum_immediate((uint64_t)-offset, &fields)) {
        arm64_encode(self, SUBTRACT_IMMEDIATE | fields, to, base, 0);
    } else {
        BASE_ASSERT(base != scratch);
        move_immediate(self, JIT_I8, scratch, (uint64_t)offset);
        arm64_encode(self, ADD_EXTENDED, to, base, scratch);
    }
}

static void add_index(jit_assembler *self, unsigned to, unsigned base, jit_operand memory)
{
    arm64_encode(self,
                 base == ARM64_STACK ? ADD_EXTENDED | memory.scale << 10 : 0x8B000000U | memory.scale << 10,
                 to, base, memory.index);
}

void arm64_address(jit_assembler *self, unsigned to, jit_operand memory)
{
    bool has_index = memory.index != JIT_NO_REGISTER;
    unsigned base = memory.base;
    if (memory.value || !has_index) {
        base = has_index ? ARM64_FIRST_SCRATCH : to;
        add_offset(self, base, memory.base, memory.value, ARM64_FIRST_SCRATCH);
    }
    if (has_index) add_index(self, to, base, memory);
}

/* `opcode` is that of the form with an unscaled offset. */
static void access(jit_assembler *self, uint32_t opcode, jit_type type, unsigned value, jit_operand memory,
                   unsigned scratch)
{
    unsigned scale = jit_scale_of(type), base = memory.base;
    int64_t offset = memory.value;
    bool is_scaled = offset >= 0 && offset % (1 << scale) == 0 && offset >> scale <= 0xFFF;
    if (!is_scaled && (offset < -256 || offset > 255)) {
        add_offset(self, scratch, base, offset, scratch);
        base = scratch;
        offset = 0;
        is_scaled = true;
    }
    if (memory.index != JIT_NO_REGISTER && !offset && (!memory.scale || memory.scale == scale)) {
        arm64_encode(self, opcode | 0x00206800 | (memory.scale ? 1 << 12 : 0), value, base, memory.index);
        return;
    }
    if (memory.index != JIT_NO_REGISTER) {
        add_index(self, scratch, base, memory);
        base = scratch;
    }
    arm64_encode(self,
                 opcode | (is_scaled ? 1U << 24 | (uint32_t)(offset >> scale) << 10
                                     : (uint32_t)(offset & 0x1FF) << 12),
                 value, base, 0);
}

static uint32_t storing(jit_type type)
{
    if (type == JIT_VECTOR) return 0x3C800000;
    return jit_scale_of(type) << 30 | (jit_is_integer(type) ? 0x38000000 : 0x3C000000);
}

static void load(jit_assembler *self, jit_type type, unsigned to, jit_operand memory, unsigned scratch)
{
    if (memory.base == JIT_CONSTANTS) {
        jit_refer(self, ARM64_FIXUP_19, self->constants, (int32_t)memory.value);
        arm64_encode(self, (jit_scale_of(type) - 2) << 30 | (jit_is_integer(type) ? 0x18000000 : 0x1C000000),
                     to, 0, 0);
        return;
    }
    access(self, storing(type) | (type == JIT_I1 || type == JIT_I2 ? 3 << 22 : 1 << 22), type, to, memory,
           scratch);
}

void arm64_store(jit_assembler *self, jit_type type, jit_operand memory, unsigned from)
{
    access(self, storing(type), type, from, memory, ARM64_FIRST_SCRATCH);
}

void arm64_move(jit_assembler *self, jit_type type, unsigned to, jit_operand from)
{
    if (from.kind == JIT_MEMORY)
        load(self, type, to, from, to == ARM64_SECOND_SCRATCH ? to : ARM64_FIRST_SCRATCH);
    else if (from.kind == JIT_IMMEDIATE && jit_is_integer(type))
        move_immediate(self, type, to, (uint64_t)from.value);
    else if (from.kind == JIT_IMMEDIATE)
        arm64_encode(self, 0x6F00E400, to, 0, 0);
    else if (to != from.base && jit_is_integer(type))
        arm64_encode(self, arm64_width(type) | 0x2A000000, to, ARM64_ZERO, from.base);
    else if (to != from.base)
        arm64_encode(self, 0x4EA01C00, to, from.base, from.base);
}

unsigned arm64_in_register(jit_assembler *self, jit_type type, jit_operand operand, unsigned scratch)
{
    if (operand.kind == JIT_REGISTER) return operand.base;
    if (jit_is_zero(operand) && jit_is_integer(type)) return ARM64_ZERO;
    arm64_move(self, type, scratch, operand);
    return scratch;
}

/* ---- Labels ---- */

void arm64_pad(jit_assembler *self, unsigned size)
{
    for (; size >= 4; size -= 4)
        jit_put(self, 0xD503201F, 4);
}

bool arm64_resolve(uint8_t *bytes, unsigned kind, int64_t distance)
{
    uint32_t word = base_read32(bytes), low = (uint32_t)distance;
    word |= kind == ARM64_FIXUP_WORD ? low
            : kind == ARM64_FIXUP_26 ? low >> 2 & 0x3FFFFFF
                                     : (low >> 2 & 0x7FFFF) << 5;
    for (unsigned i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
    int64_t reach = kind == ARM64_FIXUP_19 ? 1 << 20 : 1 << 27;
    return distance >= -reach && distance < reach;
}
