#include "compiler/fold.h"

#include "base/arithmetic.h"
#include "base/target.h"
#include "compiler/build.h"

#include <math.h>
#include <string.h>

/* Holds the exact value of any signed or unsigned integer, and of any sum or difference of two. */
typedef base_int128 exact;

typedef struct range {
    exact least, greatest;
} range;

static const range ranges[] = {
    [VM_STORAGE_I1] = {INT8_MIN, INT8_MAX},   [VM_STORAGE_U1] = {0, UINT8_MAX},
    [VM_STORAGE_I2] = {INT16_MIN, INT16_MAX}, [VM_STORAGE_U2] = {0, UINT16_MAX},
    [VM_STORAGE_I4] = {INT32_MIN, INT32_MAX}, [VM_STORAGE_U4] = {0, UINT32_MAX},
    [VM_STORAGE_I8] = {INT64_MIN, INT64_MAX}, [VM_STORAGE_U8] = {0, UINT64_MAX},
};

static bool in_range(exact value, vm_storage storage)
{
    return value >= ranges[storage].least && value <= ranges[storage].greatest;
}

static uint64_t bits_of(const ir_value *value)
{
    return value->type == IR_I4 ? (uint32_t)value->integer : (uint64_t)value->integer;
}

static exact exact_of(const ir_value *value, bool is_unsigned)
{
    return is_unsigned ? (exact)bits_of(value) : (exact)value->integer;
}

static bool holds_for_order(ir_condition condition, bool less, bool equal, bool greater)
{
    switch (condition) {
    case IR_EQUAL: return equal;
    case IR_NOT_EQUAL: return !equal;
    case IR_LESS: return less;
    case IR_LESS_EQUAL: return less || equal;
    case IR_GREATER: return greater;
    case IR_GREATER_EQUAL: return greater || equal;
    case IR_BELOW: return !greater && !equal;
    case IR_BELOW_EQUAL: return !greater;
    case IR_ABOVE: return !less && !equal;
    case IR_ABOVE_EQUAL: return !less;
    }
    BASE_UNREACHABLE();
}

static bool symbols_are_decided(const ir_value *first, const ir_value *second, bool *equal)
{
    if (first->kind == IR_INTEGER || second->kind == IR_INTEGER) {
        *equal = false;
        return (first->kind == IR_INTEGER ? first : second)->integer == 0;
    }
    *equal = ir_values_match(first, second);
    return *equal ||
           (first->kind == second->kind && first->kind != IR_STATIC && first->address && second->address);
}

bool ir_fold_condition(ir_condition condition, const ir_value *first, const ir_value *second, bool *holds)
{
    if (ir_is_variable(first) || ir_is_variable(second)) return false;
    if (first->kind == IR_REAL) {
        double a = first->real, b = second->real;
        *holds = holds_for_order(condition, isless(a, b), a == b, isgreater(a, b));
    } else if (first->kind == IR_INTEGER && second->kind == IR_INTEGER) {
        exact a = exact_of(first, condition >= IR_BELOW), b = exact_of(second, condition >= IR_BELOW);
        *holds = holds_for_order(condition, (a < b), a == b, (a > b));
    } else {
        bool equal;
        if (condition > IR_NOT_EQUAL || !symbols_are_decided(first, second, &equal)) return false;
        *holds = equal == (condition == IR_EQUAL);
    }
    return true;
}

/* The operations that can throw. */
static bool fold_checked(const ir_instruction *instruction, uint64_t *result)
{
    bool is_unsigned = instruction->flags & IR_UNSIGNED;
    exact a = exact_of(instruction->operands[0], is_unsigned);
    exact b = exact_of(instruction->operands[1], is_unsigned), value;
    vm_storage storage = instruction->operands[0]->type == IR_I4
                             ? (is_unsigned ? VM_STORAGE_U4 : VM_STORAGE_I4)
                             : (is_unsigned ? VM_STORAGE_U8 : VM_STORAGE_I8);
    switch (instruction->opcode) {
    case IR_ADD: value = a + b; break;
    case IR_SUBTRACT: value = a - b; break;
    /* An unsigned product that does not fit comes out negative, and so is out of range too. */
    case IR_MULTIPLY: value = (exact)((base_uint128)a * (base_uint128)b); break;
    default:
        if (b == 0 || !in_range(a / b, storage)) return false;
        value = instruction->opcode == IR_DIVIDE ? a / b : a % b;
        break;
    }
    *result = (uint64_t)value;
    return !(instruction->flags & IR_OVERFLOW_CHECKED) || in_range(value, storage);
}

static bool fold_integers(const ir_instruction *instruction, uint64_t *result)
{
    const ir_value *first = instruction->operands[0];
    unsigned width = 8 * ir_value_size(first);
    uint64_t a = bits_of(first), b = bits_of(instruction->operands[instruction->operand_count - 1]);
    unsigned count = b & (width - 1);
    switch (instruction->opcode) {
    case IR_ADD:
    case IR_SUBTRACT:
    case IR_MULTIPLY:
    case IR_DIVIDE:
    case IR_REMAINDER: return fold_checked(instruction, result);
    case IR_MINIMUM:
    case IR_MAXIMUM:
        *result = (first->integer < instruction->operands[1]->integer) == (instruction->opcode == IR_MINIMUM)
                      ? a
                      : b;
        break;
    case IR_AND: *result = a & b; break;
    case IR_OR: *result = a | b; break;
    case IR_XOR: *result = a ^ b; break;
    case IR_SHIFT_LEFT: *result = a << count; break;
    case IR_SHIFT_RIGHT:
        *result = (uint64_t)(exact_of(first, instruction->flags & IR_UNSIGNED) >> count);
        break;
    case IR_ROTATE_LEFT: *result = count ? a << count | a >> (width - count) : a; break;
    case IR_MULTIPLY_HIGH: *result = base_multiply_high(a, b); break;
    case IR_NEGATE: *result = -a; break;
    case IR_NOT: *result = ~a; break;
    case IR_LEADING_ZEROS: *result = a ? base_leading_zeros(a) - (64 - width) : width; break;
    case IR_TRAILING_ZEROS: *result = a ? base_trailing_zeros(a) : width; break;
    case IR_COUNT_ONES: *result = base_count_ones(a); break;
    case IR_SWAP_BYTES:
        *result = 0;
        for (unsigned shift = 0; shift < width; shift += 8)
            *result = *result << 8 | (uint8_t)(a >> shift);
        break;
    default: return false;
    }
    return true;
}

/* Computing an R4 in double and rounding once more gives the same result for each of these. */
static bool fold_reals(const ir_instruction *instruction, double *result)
{
    double a = instruction->operands[0]->real,
           b = instruction->operands[instruction->operand_count - 1]->real;
    switch (instruction->opcode) {
    case IR_ADD: *result = a + b; break;
    case IR_SUBTRACT: *result = a - b; break;
    case IR_MULTIPLY: *result = a * b; break;
    case IR_DIVIDE: *result = a / b; break;
    case IR_REMAINDER: *result = fmod(a, b); break;
    case IR_NEGATE: *result = -a; break;
    case IR_SQUARE_ROOT: *result = sqrt(a); break;
    case IR_MINIMUM: *result = base_minimum(a, b); break;
    case IR_MAXIMUM: *result = base_maximum(a, b); break;
    case IR_ABSOLUTE: *result = fabs(a); break;
    default: return false;
    }
    /* Which NaN an invalid operation gives is up to the processor. */
    if (isnan(*result) && !isnan(a) && !isnan(b) && base_target_is_foreign())
        *result = copysign(*result, base_target_current()->makes_negative_nan ? -1 : 1);
    return true;
}

static ir_value *fold_conversion(ir_function *function, const ir_instruction *instruction)
{
    const ir_value *source = instruction->operands[0];
    vm_storage storage = (vm_storage)instruction->storage;
    ir_type type = ir_type_of_storage(storage);
    bool is_checked = instruction->flags & IR_OVERFLOW_CHECKED;
    exact value;
    if (source->kind == IR_REAL) {
        if (ir_is_float(type)) return ir_real(function, type, source->real);
        if (isnan(source->real)) return is_checked ? NULL : ir_integer(function, type, 0);
        value = (exact)fmax(fmin(source->real, 0x1p65), -0x1p65);
        if (!is_checked) value = BASE_MAX(BASE_MIN(value, ranges[storage].greatest), ranges[storage].least);
    } else {
        value = exact_of(source, instruction->flags & IR_UNSIGNED);
        if (ir_is_float(type)) return ir_real(function, type, type == IR_R4 ? (float)value : (double)value);
    }
    if (is_checked && !in_range(value, storage)) return NULL;
    range bounds = ranges[storage];
    exact wrapped = ((value - bounds.least) & (bounds.greatest - bounds.least)) + bounds.least;
    return ir_integer(function, type, (int64_t)wrapped);
}

static ir_value *fold_reinterpretation(ir_function *function, const ir_value *source)
{
    float single;
    double real;
    switch (source->type) {
    case IR_R8: return ir_integer(function, IR_I8, source->integer);
    case IR_R4: single = (float)source->real; return ir_integer(function, IR_I4, base_read32(&single));
    case IR_I4:
        /* A signalling NaN would not survive being kept as a double. */
        memcpy(&single, &source->integer, sizeof single);
        return isnan(single) ? NULL : ir_real(function, IR_R4, single);
    default: memcpy(&real, &source->integer, sizeof real); return ir_real(function, IR_R8, real);
    }
}

ir_value *ir_fold(ir_function *function, const ir_instruction *instruction)
{
    ir_value *const *operands = instruction->operands;
    if (instruction->opcode < IR_ADD || instruction->opcode > IR_COMPARE) return NULL;
    if (instruction->opcode == IR_COMPARE) {
        bool holds;
        if (!ir_fold_condition((ir_condition)instruction->condition, operands[0], operands[1], &holds))
            return NULL;
        return ir_integer(function, IR_I4, holds);
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operands[i]->kind != IR_INTEGER && operands[i]->kind != IR_REAL) return NULL;
    if (instruction->opcode == IR_CONVERT) return fold_conversion(function, instruction);
    if (instruction->opcode == IR_REINTERPRET) return fold_reinterpretation(function, operands[0]);

    ir_type type = (ir_type)instruction->result->type;
    double real;
    uint64_t bits;
    if (operands[0]->kind == IR_REAL)
        return fold_reals(instruction, &real) ? ir_real(function, type, real) : NULL;
    return fold_integers(instruction, &bits) ? ir_integer(function, type, (int64_t)bits) : NULL;
}
