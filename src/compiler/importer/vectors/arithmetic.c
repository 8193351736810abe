/* Arithmetic, comparisons and conversions, on lanes of every type. What few processors have an instruction
 * for is made of other operations here, so that back ends need not know of it. */
#include "compiler/importer/vectors/vectors.h"

/* Added to a comparison, in a row's variant. */
enum {
    ANY_LANE = IMPORT_SWAPPED << 1,
    NEGATED = IMPORT_SWAPPED << 2,
};

static uint32_t width(const import_expansion *self)
{
    return 8 * import_lane_size(self->lanes);
}

static bool is_real(const import_expansion *self)
{
    return ir_is_float(ir_type_of_storage(self->lanes));
}

static bool is_unsigned(const import_expansion *self)
{
    return import_lanes_are_unsigned(self->lanes);
}

static ir_value *constant(const import_expansion *self, uint64_t bits)
{
    return import_simd_constant(self, self->lanes, bits);
}

static uint64_t sign_bit(const import_expansion *self)
{
    return (uint64_t)1 << (width(self) - 1);
}

/* All ones in each lane whose top bit is set. */
static ir_value *signs_spread(const import_expansion *self, ir_value *vector)
{
    return IMPORT_SIMD_ON(self, SHIFT_RIGHT, import_integer_lanes(self->lanes, false), vector,
                          import_simd_integer(self, (int32_t)width(self) - 1));
}

/* ---- Arithmetic ---- */

static ir_value *expand_one(const import_expansion *self)
{
    return import_simd_one(self);
}

/* The second operand is a scalar, once they are in order. */
static ir_value *expand_with_scalar(const import_expansion *self)
{
    bool is_swapped = self->variant & IMPORT_SWAPPED;
    return IMPORT_SIMD_AS(self, self->result, self->variant & IMPORT_OPERATION_MASK, self->lanes,
                          self->in[is_swapped], import_simd_broadcast(self, self->in[!is_swapped]));
}

/* A lane at a time, as on .NET. The divisor may be a scalar. */
static ir_value *expand_divide_integers(const import_expansion *self)
{
    ir_value *quotients[IMPORT_MOST_LANES];
    uint32_t count = import_lane_count(self);
    unsigned flags = IR_DIVISOR_CHECKED | (is_unsigned(self) ? IR_UNSIGNED : 0);
    for (uint32_t i = 0; i < count; i++) {
        ir_value *dividend = import_simd_lane(self, self->in[0], i);
        ir_value *divisor = ir_is_simd(self->in[1]) ? import_simd_lane(self, self->in[1], i) : self->in[1];
        quotients[i] =
            import_operate(self->importer, IR_DIVIDE, (ir_type)dividend->type, dividend, divisor, flags);
    }
    return import_simd_pack(self, quotients, count);
}

static ir_value *expand_negate(const import_expansion *self)
{
    if (self->lanes == VM_STORAGE_R4) return IMPORT_SIMD(self, NEGATE, self->in[0]);
    if (is_real(self)) return IMPORT_SIMD(self, XOR, self->in[0], constant(self, sign_bit(self)));
    return IMPORT_SIMD(self, SUBTRACT, constant(self, 0), self->in[0]);
}

static ir_value *expand_absolute(const import_expansion *self)
{
    if (self->lanes == VM_STORAGE_R8) return IMPORT_SIMD(self, AND, self->in[0], constant(self, INT64_MAX));
    return is_unsigned(self) ? self->in[0] : IMPORT_SIMD(self, ABSOLUTE, self->in[0]);
}

static ir_value *expand_copy_sign(const import_expansion *self)
{
    return IMPORT_SIMD(self, SELECT, constant(self, sign_bit(self)), self->in[1], self->in[0]);
}

static ir_value *expand_lerp(const import_expansion *self)
{
    ir_value *rest = IMPORT_SIMD(self, SUBTRACT, import_simd_one(self), self->in[2]);
    return IMPORT_SIMD(self, MULTIPLY_ADD, self->in[0], rest,
                       IMPORT_SIMD(self, MULTIPLY, self->in[1], self->in[2]));
}

/* The variant is ADD or SUBTRACT. */
static ir_value *expand_saturated(const import_expansion *self)
{
    ir_value *a = self->in[0], *b = self->in[1];
    bool adds = self->variant == IR_SIMD_ADD;
    if (width(self) <= 16)
        return adds ? IMPORT_SIMD(self, ADD_SATURATED, a, b) : IMPORT_SIMD(self, SUBTRACT_SATURATED, a, b);
    ir_value *wrapped = import_expand_operation(self);
    if (is_real(self)) return wrapped;
    if (is_unsigned(self))
        return adds ? IMPORT_SIMD(self, OR, wrapped, IMPORT_SIMD(self, LESS, wrapped, a))
                    : IMPORT_SIMD(self, AND_NOT, wrapped, IMPORT_SIMD(self, LESS, a, b));
    /* It overflowed if the sign has changed, though `b` led away from zero. */
    ir_value *changed = IMPORT_SIMD(self, XOR, a, wrapped), *opposed = IMPORT_SIMD(self, XOR, a, b);
    ir_value *overflowed = signs_spread(self, adds ? IMPORT_SIMD(self, AND_NOT, changed, opposed)
                                                   : IMPORT_SIMD(self, AND, changed, opposed));
    ir_value *greatest = constant(self, sign_bit(self) - 1);
    return IMPORT_SIMD(self, SELECT, overflowed, IMPORT_SIMD(self, XOR, signs_spread(self, a), greatest),
                       wrapped);
}

static ir_value *expand_shift_left(const import_expansion *self)
{
    return IMPORT_SIMD_ON(self, SHIFT_LEFT, import_integer_lanes(self->lanes, false), self->in[0],
                          self->in[1]);
}

/* The variant says whether zeros come in whatever the lanes' type. */
static ir_value *expand_shift_right(const import_expansion *self)
{
    vm_storage lanes = import_integer_lanes(self->lanes, self->variant || is_unsigned(self));
    return IMPORT_SIMD_ON(self, SHIFT_RIGHT, lanes, self->in[0], self->in[1]);
}

/* Of the first argument, or of its product with the second. Halves are added until one lane is left. */
static ir_value *expand_sum(const import_expansion *self)
{
    ir_value *sums = self->count == 2 ? IMPORT_SIMD(self, MULTIPLY, self->in[0], self->in[1]) : self->in[0];
    for (uint32_t bits = import_is_half(self) ? 32 : 64; bits >= width(self); bits /= 2) {
        ir_value *upper = bits == 64 ? IMPORT_SIMD_ON(self, PERMUTE, VM_STORAGE_I4, sums,
                                                      import_simd_integer(self, IMPORT_SWAP_HALVES))
                                     : IMPORT_SIMD_ON(self, SHIFT_RIGHT, VM_STORAGE_U8, sums,
                                                      import_simd_integer(self, (int32_t)bits));
        sums = IMPORT_SIMD(self, ADD, sums, upper);
    }
    /* For a Vector64 the class library counts up from zero, so it never gives a negative zero. */
    if (import_is_half(self) && is_real(self))
        sums = IMPORT_SIMD(self, ADD, sums,
                           import_simd_broadcast(self, ir_real(self->importer->function, IR_R8, 0)));
    return import_simd_lane(self, sums, 0);
}

/* ---- The least and the greatest ---- */

/* A native one takes the second of two reals unless the first beats it. */
static ir_value *extreme(const import_expansion *self, bool is_greatest, bool is_native, ir_value *a,
                         ir_value *b)
{
    if (is_real(self) ? !is_native : width(self) < 64)
        return is_greatest ? IMPORT_SIMD(self, MAXIMUM, a, b) : IMPORT_SIMD(self, MINIMUM, a, b);
    return IMPORT_SIMD(self, SELECT, IMPORT_SIMD(self, LESS, is_greatest ? b : a, is_greatest ? a : b), a, b);
}

/* In these three the variant says whether it is the native one. */
static ir_value *expand_minimum(const import_expansion *self)
{
    return extreme(self, false, self->variant, self->in[0], self->in[1]);
}

static ir_value *expand_maximum(const import_expansion *self)
{
    return extreme(self, true, self->variant, self->in[0], self->in[1]);
}

static ir_value *expand_clamp(const import_expansion *self)
{
    return extreme(self, false, self->variant, expand_maximum(self), self->in[2]);
}

/* ---- Comparisons ---- */

/* Whether a comparison held in all lanes, or as the variant says. */
static ir_value *test_lanes(const import_expansion *self, ir_value *outcomes)
{
    bool is_any = self->variant & ANY_LANE, is_negated = self->variant & NEGATED;
    if (self->lanes == VM_STORAGE_R4 || import_is_half(self)) {
        int32_t all = (1 << import_lane_count(self)) - 1;
        return import_comparison(self->importer, is_any || is_negated ? IR_NOT_EQUAL : IR_EQUAL,
                                 import_simd_signs(self, self->lanes, outcomes),
                                 import_simd_integer(self, is_any ? 0 : all));
    }
    ir_value *holds =
        IMPORT_SIMD_AS(self, vm_known.boolean, is_any ? IR_SIMD_ANY : IR_SIMD_ALL, VM_STORAGE_I1, outcomes);
    return is_negated ? import_comparison(self->importer, IR_EQUAL, holds, import_simd_integer(self, 0))
                      : holds;
}

static ir_value *expand_test(const import_expansion *self)
{
    return test_lanes(self, import_expand_operation(self));
}

/* Unlike the operator, Equals takes two NaNs to be the same. */
static ir_value *expand_equals(const import_expansion *self)
{
    ir_value *a = self->in[0], *b = self->in[1], *same = IMPORT_SIMD(self, EQUAL, a, b);
    if (!is_real(self)) return test_lanes(self, same);
    ir_value *is_number = IMPORT_SIMD(self, EQUAL, a, a);
    is_number = IMPORT_SIMD(self, OR, IMPORT_SIMD(self, EQUAL, b, b), is_number);
    return test_lanes(self, IMPORT_SIMD(self, NOT, IMPORT_SIMD(self, AND_NOT, is_number, same)));
}

static ir_value *expand_is_zero(const import_expansion *self)
{
    return IMPORT_SIMD(self, EQUAL, self->in[0], constant(self, 0));
}

static ir_value *expand_is_nan(const import_expansion *self)
{
    return IMPORT_SIMD(self, NOT, IMPORT_SIMD(self, EQUAL, self->in[0], self->in[0]));
}

static ir_value *expand_is_negative(const import_expansion *self)
{
    return is_unsigned(self) ? constant(self, 0) : signs_spread(self, self->in[0]);
}

static ir_value *expand_is_positive(const import_expansion *self)
{
    return IMPORT_SIMD(self, NOT, expand_is_negative(self));
}

/* ---- Conversions ---- */

static ir_value *expand_to_integer(const import_expansion *self)
{
    return IMPORT_SIMD_ON(self, TO_INTEGER, import_lanes_of(self->result), self->in[0]);
}

static ir_value *expand_widen_upper(const import_expansion *self)
{
    if (!import_is_half(self)) return IMPORT_SIMD(self, WIDEN_UPPER, self->in[0]);
    return IMPORT_SIMD(
        self, WIDEN_LOWER,
        IMPORT_SIMD_ON(self, SHIFT_RIGHT, VM_STORAGE_U8, self->in[0], import_simd_integer(self, 32)));
}

static ir_value *clamp_to_half_width(const import_expansion *self, ir_value *vector)
{
    uint64_t limit = (uint64_t)1 << (width(self) / 2 - !is_unsigned(self));
    if (!is_unsigned(self)) vector = extreme(self, true, false, vector, constant(self, -limit));
    return extreme(self, false, false, vector, constant(self, limit - 1));
}

static ir_value *expand_narrow_saturated(const import_expansion *self)
{
    if (is_real(self)) return IMPORT_SIMD(self, NARROW, self->in[0], self->in[1]);
    if (!is_unsigned(self) && width(self) < 64)
        return IMPORT_SIMD(self, NARROW_SATURATED, self->in[0], self->in[1]);
    ir_value *lower = clamp_to_half_width(self, self->in[0]);
    return IMPORT_SIMD(self, NARROW, lower, clamp_to_half_width(self, self->in[1]));
}

#define COMPARISON(name, operation)                                                              \
    IMPORT_PLAIN(name, "XXX", operation), {name "All", "bXX", expand_test, IR_SIMD_##operation}, \
    {                                                                                            \
        name "Any", "bXX", expand_test, IR_SIMD_##operation | ANY_LANE                           \
    }

const import_vector_row import_arithmetic_rows[] = {
#include "manifest/simd_arithmetic.def"
    {0},
};
