/* SIMD operations, with the results of base/simd. What a target lacks is made of what it has, or else is a
 * call of the operation's C function. */
#include "compiler/simd.h"
#include "jit/lower/lower.h"

#define ORDER(x, y, z, w) ((x) | (y) << 2 | (z) << 4 | (w) << 6)
#define SIGN UINT32_C(0x80000000)

/* ---- Building blocks ---- */

static bool has(const jit_lowering *self, jit_lanes operation, jit_type type)
{
    return self->target->has(self->target, operation, type);
}

static jit_operand lanes(jit_lowering *self, jit_lanes operation, jit_type type, jit_operand a, jit_operand b)
{
    BASE_ASSERT(has(self, operation, type));
    return jit_compute(
        self, operation == JIT_LANES_SIGNS ? JIT_I4 : JIT_VECTOR,
        (jit_instruction){JIT_LANES, (uint8_t)type, .lanes = (uint8_t)operation, .a = a, .b = b});
}

static jit_operand floats(jit_lowering *self, jit_lanes operation, jit_operand a, jit_operand b)
{
    return lanes(self, operation, JIT_R4, a, b);
}

static jit_operand bits(jit_lowering *self, jit_opcode opcode, jit_operand a, jit_operand b)
{
    return jit_binary(self, opcode, JIT_VECTOR, a, b);
}

static jit_operand and_not(jit_lowering *self, jit_operand a, jit_operand b)
{
    return lanes(self, JIT_LANES_AND_NOT, JIT_I1, a, b);
}

static jit_operand choose(jit_lowering *self, jit_operand mask, jit_operand where_set,
                          jit_operand where_clear)
{
    where_set = bits(self, JIT_AND, where_set, mask);
    return bits(self, JIT_OR, where_set, and_not(self, where_clear, mask));
}

static jit_operand constant(jit_lowering *self, uint32_t x, uint32_t y, uint32_t z, uint32_t w)
{
    uint32_t each[] = {x, y, z, w};
    return jit_constant(self->function, each, sizeof each);
}

static jit_operand repeated(jit_lowering *self, jit_type type, uint64_t lane)
{
    uint8_t bytes[16];
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(lane >> 8 * (i % jit_size_of(type)));
    return jit_constant(self->function, bytes, sizeof bytes);
}

static jit_operand mask_of(jit_lowering *self, uint32_t set)
{
    return constant(self, -(set & 1), -(set >> 1 & 1), -(set >> 2 & 1), -(set >> 3 & 1));
}

static jit_operand invert(jit_lowering *self, jit_operand vector)
{
    return bits(self, JIT_XOR, vector, mask_of(self, 15));
}

static jit_operand permute(jit_lowering *self, jit_operand vector, unsigned order)
{
    return floats(self, JIT_LANES_PERMUTE, vector, jit_immediate(order));
}

static jit_operand lane_everywhere(jit_lowering *self, jit_operand vector, unsigned lane)
{
    return permute(self, vector, ORDER(lane, lane, lane, lane));
}

static jit_operand broadcast(jit_lowering *self, jit_type type, jit_operand scalar)
{
    if (scalar.kind == JIT_IMMEDIATE) return repeated(self, type, (uint64_t)scalar.value);
    if (scalar.kind == JIT_REGISTER) return lanes(self, JIT_LANES_BROADCAST, type, scalar, JIT_NOTHING);
    const uint8_t *bytes = self->function->constants.items + scalar.value;
    return repeated(self, type, type == JIT_R4 ? base_read32(bytes) : base_read64(bytes));
}

static jit_operand insert(jit_lowering *self, jit_type type, jit_operand vector, unsigned lane,
                          jit_operand scalar)
{
    scalar = jit_to_register(self, type, scalar);
    return jit_compute(self, JIT_VECTOR,
                       (jit_instruction){JIT_INSERT_LANE, (uint8_t)type, .a = vector,
                                         .b = jit_immediate(lane), .c = scalar});
}

static jit_operand extract(jit_lowering *self, jit_operand vector, unsigned lane)
{
    return JIT_GET(self, EXTRACT_LANE, JIT_R4, .a = vector, .b = jit_immediate(lane));
}

/* ---- Operations on any type ---- */

static jit_operand multiply_add(jit_lowering *self, jit_type type, jit_operand a, jit_operand b,
                                jit_operand addend)
{
    if (!has(self, JIT_LANES_MULTIPLY_ADD, type))
        return lanes(self, JIT_LANES_ADD, type, lanes(self, JIT_LANES_MULTIPLY, type, a, b), addend);
    addend = jit_to_register(self, JIT_VECTOR, addend);
    return jit_compute(self, JIT_VECTOR,
                       (jit_instruction){JIT_LANES, (uint8_t)type, .lanes = JIT_LANES_MULTIPLY_ADD, .a = a,
                                         .b = b, .c = addend});
}

static jit_operand greater(jit_lowering *self, jit_type type, jit_operand a, jit_operand b)
{
    if (has(self, JIT_LANES_GREATER, type)) return lanes(self, JIT_LANES_GREATER, type, a, b);
    jit_operand signs = repeated(self, type, UINT64_C(1) << (8 * jit_size_of(type) - 1));
    a = bits(self, JIT_XOR, a, signs);
    return lanes(self, JIT_LANES_GREATER, type - 1, a, bits(self, JIT_XOR, b, signs));
}

static jit_operand at_least(jit_lowering *self, jit_type type, jit_operand a, jit_operand b)
{
    if (has(self, JIT_LANES_GREATER_EQUAL, type)) return lanes(self, JIT_LANES_GREATER_EQUAL, type, a, b);
    if (has(self, JIT_LANES_MAXIMUM, type))
        return lanes(self, JIT_LANES_EQUAL, type, lanes(self, JIT_LANES_MAXIMUM, type, a, b), a);
    return invert(self, greater(self, type, b, a));
}

/* A NaN wins, and -0 is less than 0: equal lanes differ at most in their signs. */
static jit_operand extreme(jit_lowering *self, jit_lanes which, jit_type type, jit_operand a, jit_operand b)
{
    if (has(self, which, type)) return lanes(self, which, type, a, b);
    bool is_minimum = which == JIT_LANES_MINIMUM;
    jit_operand beats = greater(self, type, is_minimum ? b : a, is_minimum ? a : b);
    jit_operand loses = and_not(self, lanes(self, JIT_LANES_EQUAL, type, a, a), beats);
    jit_operand chosen = choose(self, loses, b, a), equal = lanes(self, JIT_LANES_EQUAL, type, a, b);
    return is_minimum ? bits(self, JIT_OR, chosen, bits(self, JIT_AND, equal, a))
                      : and_not(self, chosen, and_not(self, equal, a));
}

static jit_operand shift(jit_lowering *self, jit_lanes way, jit_type type, jit_operand vector,
                         jit_operand count)
{
    int64_t last = 8 * jit_size_of(type) - 1;
    bool is_constant = count.kind == JIT_IMMEDIATE;
    count = is_constant ? jit_immediate(count.value & last)
                        : jit_binary(self, JIT_AND, JIT_I4, count, jit_immediate(last));
    if (is_constant && !count.value) return vector;
    if (has(self, way, type)) return lanes(self, way, type, vector, count);
    if (way == JIT_LANES_SHIFT_RIGHT && jit_is_signed(type)) {
        jit_operand negative = greater(self, type, repeated(self, type, 0), vector);
        jit_operand shifted = shift(self, way, type + 1, bits(self, JIT_XOR, vector, negative), count);
        return shifted.kind ? bits(self, JIT_XOR, shifted, negative) : shifted;
    }
    if (!is_constant) return JIT_NOTHING;
    uint64_t kept = way == JIT_LANES_SHIFT_LEFT ? 0xFFU << count.value : 0xFFU >> count.value;
    jit_operand pairs = lanes(self, way, JIT_U2, vector, count);
    return bits(self, JIT_AND, pairs, repeated(self, JIT_U1, kept));
}

static jit_operand test_signs(jit_lowering *self, jit_operand mask, ir_condition condition, int64_t signs)
{
    return JIT_GET(self, COMPARE, JIT_I4, .condition = (uint8_t)condition,
                   .a = lanes(self, JIT_LANES_SIGNS, JIT_I1, mask, JIT_NOTHING), .b = jit_immediate(signs));
}

static jit_operand join(jit_lowering *self, jit_operand low, jit_operand high)
{
    int64_t halves[] = {low.value, high.value};
    if (low.kind == JIT_IMMEDIATE && high.kind == JIT_IMMEDIATE)
        return jit_constant(self->function, halves, sizeof halves);
    return insert(self, JIT_I8,
                  lanes(self, JIT_LANES_FROM_SCALAR, JIT_I8, jit_to_register(self, JIT_I8, low), JIT_NOTHING),
                  1, high);
}

static jit_operand if_present(jit_lowering *self, jit_lanes operation, jit_type type, jit_operand a,
                              jit_operand b)
{
    return has(self, operation, type) ? lanes(self, operation, type, a, b) : JIT_NOTHING;
}

/* Gives nothing if the target has no good way. */
static jit_operand lower_typed(jit_lowering *self, jit_type type, const jit_operand *in)
{
    switch (self->instruction->simd) {
    case IR_SIMD_JOIN: return join(self, in[0], in[1]);
    case IR_SIMD_BROADCAST: return broadcast(self, type, in[0]);
    case IR_SIMD_SHUFFLE: return lanes(self, JIT_LANES_SHUFFLE, type, in[0], in[1]);
    case IR_SIMD_PERMUTE:
        return in[1].kind == JIT_IMMEDIATE
                   ? lanes(self, JIT_LANES_PERMUTE, type, in[0], jit_immediate(in[1].value & 0xFF))
                   : JIT_NOTHING;
    case IR_SIMD_SIGNS: return lanes(self, JIT_LANES_SIGNS, type, in[0], JIT_NOTHING);
    case IR_SIMD_ALL: return test_signs(self, in[0], IR_EQUAL, 0xFFFF);
    case IR_SIMD_ANY: return test_signs(self, in[0], IR_NOT_EQUAL, 0);
    case IR_SIMD_ADD: return lanes(self, JIT_LANES_ADD, type, in[0], in[1]);
    case IR_SIMD_SUBTRACT: return lanes(self, JIT_LANES_SUBTRACT, type, in[0], in[1]);
    case IR_SIMD_MULTIPLY: return if_present(self, JIT_LANES_MULTIPLY, type, in[0], in[1]);
    case IR_SIMD_DIVIDE: return lanes(self, JIT_LANES_DIVIDE, type, in[0], in[1]);
    case IR_SIMD_MINIMUM: return extreme(self, JIT_LANES_MINIMUM, type, in[0], in[1]);
    case IR_SIMD_MAXIMUM: return extreme(self, JIT_LANES_MAXIMUM, type, in[0], in[1]);
    case IR_SIMD_EQUAL: return lanes(self, JIT_LANES_EQUAL, type, in[0], in[1]);
    case IR_SIMD_LESS: return greater(self, type, in[1], in[0]);
    case IR_SIMD_LESS_EQUAL: return at_least(self, type, in[1], in[0]);
    case IR_SIMD_ADD_SATURATED: return lanes(self, JIT_LANES_ADD_SATURATED, type, in[0], in[1]);
    case IR_SIMD_SUBTRACT_SATURATED: return lanes(self, JIT_LANES_SUBTRACT_SATURATED, type, in[0], in[1]);
    case IR_SIMD_ABSOLUTE: return if_present(self, JIT_LANES_ABSOLUTE, type, in[0], JIT_NOTHING);
    case IR_SIMD_SHIFT_LEFT: return shift(self, JIT_LANES_SHIFT_LEFT, type, in[0], in[1]);
    case IR_SIMD_SHIFT_RIGHT: return shift(self, JIT_LANES_SHIFT_RIGHT, type, in[0], in[1]);
    case IR_SIMD_SQUARE_ROOT: return lanes(self, JIT_LANES_SQUARE_ROOT, type, in[0], JIT_NOTHING);
    case IR_SIMD_MULTIPLY_ADD: return multiply_add(self, type, in[0], in[1], in[2]);
    case IR_SIMD_FUSED_MULTIPLY_ADD:
        return has(self, JIT_LANES_MULTIPLY_ADD, type) ? multiply_add(self, type, in[0], in[1], in[2])
                                                       : JIT_NOTHING;
    case IR_SIMD_FLOOR: return lanes(self, JIT_LANES_ROUND, type, in[0], jit_immediate(JIT_DOWNWARD));
    case IR_SIMD_CEILING: return lanes(self, JIT_LANES_ROUND, type, in[0], jit_immediate(JIT_UPWARD));
    case IR_SIMD_ROUND: return lanes(self, JIT_LANES_ROUND, type, in[0], jit_immediate(JIT_TO_NEAREST));
    case IR_SIMD_TRUNCATE: return lanes(self, JIT_LANES_ROUND, type, in[0], jit_immediate(JIT_TOWARD_ZERO));
    case IR_SIMD_TO_REAL: return if_present(self, JIT_LANES_TO_REAL, type, in[0], JIT_NOTHING);
    case IR_SIMD_TO_INTEGER: return if_present(self, JIT_LANES_TO_INTEGER, type, in[0], JIT_NOTHING);
    case IR_SIMD_WIDEN_LOWER: return lanes(self, JIT_LANES_WIDEN_LOWER, type, in[0], JIT_NOTHING);
    case IR_SIMD_WIDEN_UPPER: return lanes(self, JIT_LANES_WIDEN_UPPER, type, in[0], JIT_NOTHING);
    case IR_SIMD_NARROW: return lanes(self, JIT_LANES_NARROW, type, in[0], in[1]);
    case IR_SIMD_NARROW_SATURATED: return lanes(self, JIT_LANES_NARROW_SATURATED, type, in[0], in[1]);
    default: return JIT_NOTHING;
    }
}

static jit_type type_of_operand(const ir_value *value)
{
    return value->type == IR_STRUCT ? JIT_VECTOR : jit_type_of(value);
}

static jit_operand call_function(jit_lowering *self, const jit_operand *in)
{
    const ir_instruction *instruction = self->instruction;
    jit_operand slots = jit_reserve(self, instruction->operand_count * sizeof(ir_simd_slot));
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        jit_store(self, type_of_operand(instruction->operands[i]),
                  jit_beyond(slots, i * sizeof(ir_simd_slot)), in[i]);
    jit_argument argument = {JIT_I8, JIT_GET(self, ADDRESS, JIT_I8, .a = slots)};
    jit_call_c(
        self, 0,
        JIT_FUNCTION(ir_simd_function_of((ir_simd)instruction->simd, (vm_storage)instruction->storage)),
        &argument, 1);
    return jit_load(self, type_of_operand(instruction->result), slots);
}

/* ---- Operations on floats ---- */

static jit_operand create(jit_lowering *self, const jit_operand *in)
{
    uint32_t known[4] = {0};
    unsigned variables = 0;
    for (unsigned i = 0; i < 4; i++) {
        variables |= (unsigned)(in[i].kind == JIT_REGISTER) << i;
        if (in[i].kind == JIT_MEMORY) known[i] = base_read32(self->function->constants.items + in[i].value);
    }
    jit_operand vector = variables == 15 ? in[0] : jit_constant(self->function, known, sizeof known);
    for (unsigned i = variables == 15; i < 4; i++)
        if (variables >> i & 1) vector = insert(self, JIT_R4, vector, i, in[i]);
    return vector;
}

static jit_operand insert_lanes(jit_lowering *self, jit_operand vector, jit_operand value, uint32_t set)
{
    for (unsigned i = 0; i < 4; i++)
        if (set >> i & 1) vector = insert(self, JIT_R4, vector, i, value);
    return vector;
}

/* Makes the indices of each lane's bytes, and ones that are out of range where the lane's is. */
static jit_operand shuffle(jit_lowering *self, jit_operand vector, jit_operand indices)
{
    jit_operand bounded = lanes(self, JIT_LANES_MINIMUM, JIT_U4, indices, repeated(self, JIT_I4, 4));
    jit_operand starts = lanes(self, JIT_LANES_MULTIPLY, JIT_I4, bounded, repeated(self, JIT_I4, 0x04040404));
    return lanes(self, JIT_LANES_SHUFFLE, JIT_I1, vector,
                 lanes(self, JIT_LANES_ADD, JIT_I4, starts, repeated(self, JIT_I4, 0x03020100)));
}

static jit_operand sum(jit_lowering *self, jit_operand vector, uint32_t set)
{
    if (set != 15) vector = bits(self, JIT_AND, vector, mask_of(self, set));
    jit_operand pairs = floats(self, JIT_LANES_ADD, vector, permute(self, vector, ORDER(1, 0, 3, 2)));
    return jit_binary(self, JIT_ADD, JIT_R4, pairs, extract(self, pairs, 2));
}

static jit_operand scale(jit_lowering *self, jit_operand vector, jit_operand factor)
{
    return floats(self, JIT_LANES_MULTIPLY, vector, broadcast(self, JIT_R4, factor));
}

static jit_operand lerp(jit_lowering *self, jit_operand from, jit_operand to, jit_operand amount)
{
    jit_operand rest =
        broadcast(self, JIT_R4, jit_binary(self, JIT_SUBTRACT, JIT_R4, jit_real(self, JIT_R4, 1), amount));
    return multiply_add(self, JIT_R4, from, rest, scale(self, to, amount));
}

static jit_operand cross(jit_lowering *self, jit_operand a, jit_operand b)
{
    unsigned turn = ORDER(1, 2, 0, 0);
    jit_operand first = floats(self, JIT_LANES_MULTIPLY, a, permute(self, b, turn));
    jit_operand second = floats(self, JIT_LANES_MULTIPLY, permute(self, a, turn), b);
    return permute(self, floats(self, JIT_LANES_SUBTRACT, first, second), turn);
}

static jit_operand compose(jit_lowering *self, jit_operand a, jit_operand b)
{
    static const struct {
        uint8_t order;
        uint32_t signs[4];
    } parts[] = {{ORDER(3, 2, 1, 0), {0, SIGN, 0, SIGN}},
                 {ORDER(2, 3, 0, 1), {0, 0, SIGN, SIGN}},
                 {ORDER(1, 0, 3, 2), {SIGN, 0, 0, SIGN}}};
    jit_operand total = floats(self, JIT_LANES_MULTIPLY, b, lane_everywhere(self, a, 3));
    for (unsigned i = 0; i < BASE_COUNT(parts); i++) {
        jit_operand signs = jit_constant(self->function, parts[i].signs, sizeof parts[i].signs);
        jit_operand turned = bits(self, JIT_XOR, permute(self, b, parts[i].order), signs);
        total = floats(self, JIT_LANES_ADD, total,
                       floats(self, JIT_LANES_MULTIPLY, turned, lane_everywhere(self, a, i)));
    }
    return total;
}

static jit_operand rotate(jit_lowering *self, jit_operand vector, jit_operand quaternion)
{
    static const float signs[] = {-1, -1, -1, 1};
    jit_operand conjugate =
        floats(self, JIT_LANES_MULTIPLY, quaternion, jit_constant(self->function, signs, sizeof signs));
    return compose(self, quaternion, compose(self, vector, conjugate));
}

static jit_operand row_of(jit_lowering *self, jit_operand matrix, unsigned row)
{
    return jit_load(self, JIT_VECTOR, jit_beyond(matrix, 16 * row));
}

static jit_operand transform(jit_lowering *self, jit_operand vector, jit_operand matrix, uint32_t set)
{
    jit_operand total = row_of(self, matrix, 0);
    total = floats(self, JIT_LANES_MULTIPLY, total, lane_everywhere(self, vector, 0));
    for (unsigned i = 1; i < 4; i++) {
        if (i > 1 && !(set >> i & 1)) continue;
        jit_operand row = row_of(self, matrix, i);
        total = multiply_add(self, JIT_R4, row, lane_everywhere(self, vector, i), total);
    }
    return total;
}

/* The product may take the place of either matrix. */
static void concatenate(jit_lowering *self, jit_operand first, jit_operand second)
{
    jit_operand rows[4], product = jit_place_of(self, self->instruction->result)->at;
    for (unsigned i = 0; i < 4; i++)
        rows[i] = transform(self, row_of(self, first, i), second, 15);
    for (unsigned i = 0; i < 4; i++)
        jit_store(self, JIT_VECTOR, jit_beyond(product, 16 * i), rows[i]);
}

static jit_operand lower_floats(jit_lowering *self, const jit_operand *in)
{
    uint32_t set = (uint32_t)self->instruction->offset;
    switch (self->instruction->simd) {
    case IR_SIMD_COPY: return in[0];
    case IR_SIMD_CREATE: return create(self, in);
    case IR_SIMD_INSERT: return insert_lanes(self, in[0], in[1], set);
    case IR_SIMD_SHUFFLE: return shuffle(self, in[0], in[1]);
    case IR_SIMD_SIGNS:
        return jit_binary(self, JIT_AND, JIT_I4, floats(self, JIT_LANES_SIGNS, in[0], JIT_NOTHING),
                          jit_immediate(set));
    case IR_SIMD_SUM: return sum(self, in[0], set);
    case IR_SIMD_SCALE: return scale(self, in[0], in[1]);
    case IR_SIMD_DIVIDE_BY: return floats(self, JIT_LANES_DIVIDE, in[0], broadcast(self, JIT_R4, in[1]));
    case IR_SIMD_NEGATE: return bits(self, JIT_XOR, in[0], repeated(self, JIT_R4, SIGN));
    case IR_SIMD_ABSOLUTE: return bits(self, JIT_AND, in[0], repeated(self, JIT_R4, ~SIGN));
    case IR_SIMD_AND: return bits(self, JIT_AND, in[0], in[1]);
    case IR_SIMD_OR: return bits(self, JIT_OR, in[0], in[1]);
    case IR_SIMD_XOR: return bits(self, JIT_XOR, in[0], in[1]);
    case IR_SIMD_AND_NOT: return and_not(self, in[0], in[1]);
    case IR_SIMD_NOT: return invert(self, in[0]);
    case IR_SIMD_SELECT: return choose(self, in[0], in[1], in[2]);
    case IR_SIMD_DOT: return sum(self, floats(self, JIT_LANES_MULTIPLY, in[0], in[1]), set);
    case IR_SIMD_LERP: return lerp(self, in[0], in[1], in[2]);
    case IR_SIMD_CROSS: return cross(self, in[0], in[1]);
    case IR_SIMD_COMPOSE: return compose(self, in[0], in[1]);
    case IR_SIMD_ROTATE: return rotate(self, in[0], in[1]);
    case IR_SIMD_TRANSFORM: return transform(self, in[0], in[1], set);
    case IR_SIMD_TRANSFORM_POINT: {
        jit_operand turned = transform(self, in[0], in[1], set);
        return floats(self, JIT_LANES_ADD, turned, row_of(self, in[1], 3));
    }
    default: return lower_typed(self, JIT_R4, in);
    }
}

void jit_lower_simd(jit_lowering *self)
{
    const ir_instruction *instruction = self->instruction;
    jit_operand in[4] = {0};
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        in[i] = ir_is_matrix(operand) ? jit_place_of(self, operand)->at
                : ir_is_simd(operand) ? jit_read_vector(self, jit_place_of(self, operand))
                                      : jit_read(self, operand);
    }
    if (instruction->simd == IR_SIMD_CONCATENATE) {
        concatenate(self, in[0], in[1]);
        return;
    }
    jit_operand result =
        instruction->storage ? lower_typed(self, (jit_type)instruction->storage, in) : lower_floats(self, in);
    if (!result.kind && instruction->storage) result = call_function(self, in);
    if (!result.kind)
        self->function->refusal = base_arena_printf(self->arena, "there is no machine code for '%s'",
                                                    ir_simd_operations[instruction->simd].name);
    else if (ir_is_simd(instruction->result))
        jit_write_vector(self, jit_place_of(self, instruction->result), result);
    else
        jit_assign(self, result);
}
