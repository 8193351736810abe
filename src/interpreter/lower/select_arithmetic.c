#include "base/arithmetic.h"
#include "compiler/build.h"
#include "interpreter/lower/select.h"

#include <math.h>

/* From an operation on I4 or R4 to the same operation on another type of that family. */
static unsigned for_type(unsigned narrow, ir_type type)
{
    if (type == IR_I4 || type == IR_R4) return narrow;
    return narrow + (type == IR_R8 ? INTERP_ADD_R8 - INTERP_ADD_R4 : INTERP_ADD_I8 - INTERP_ADD_I4);
}

/* ---- Arithmetic ---- */

typedef struct arithmetic_row {
    uint16_t plain, as_unsigned, checked, checked_unsigned, of_floats;
} arithmetic_row;

#define INTEGERS(name) INTERP_##name##_I4, INTERP_##name##_I4
#define BY_SIGN(name) INTERP_##name##_I4, INTERP_##name##_UNSIGNED_I4

static const arithmetic_row rows[] = {
    [IR_ADD] = {INTEGERS(ADD), BY_SIGN(CHECKED_ADD), INTERP_ADD_R4},
    [IR_SUBTRACT] = {INTEGERS(SUBTRACT), BY_SIGN(CHECKED_SUBTRACT), INTERP_SUBTRACT_R4},
    [IR_MULTIPLY] = {INTEGERS(MULTIPLY), BY_SIGN(CHECKED_MULTIPLY), INTERP_MULTIPLY_R4},
    [IR_DIVIDE] = {BY_SIGN(DIVIDE), .of_floats = INTERP_DIVIDE_R4},
    [IR_REMAINDER] = {BY_SIGN(REMAINDER), .checked = 0},
    [IR_MINIMUM] = {INTEGERS(MINIMUM), .of_floats = INTERP_MINIMUM_R4},
    [IR_MAXIMUM] = {INTEGERS(MAXIMUM), .of_floats = INTERP_MAXIMUM_R4},
    [IR_AND] = {INTEGERS(AND), .checked = 0},
    [IR_OR] = {INTEGERS(OR), .checked = 0},
    [IR_XOR] = {INTEGERS(XOR), .checked = 0},
    [IR_SHIFT_LEFT] = {INTEGERS(SHIFT_LEFT), .checked = 0},
    [IR_SHIFT_RIGHT] = {BY_SIGN(SHIFT_RIGHT), .checked = 0},
    [IR_ROTATE_LEFT] = {INTEGERS(ROTATE_LEFT), .checked = 0},
    [IR_NEGATE] = {INTEGERS(NEGATE), .of_floats = INTERP_NEGATE_R4},
    [IR_NOT] = {INTEGERS(NOT), .checked = 0},
    [IR_LEADING_ZEROS] = {INTEGERS(LEADING_ZEROS), .checked = 0},
    [IR_TRAILING_ZEROS] = {INTEGERS(TRAILING_ZEROS), .checked = 0},
    [IR_COUNT_ONES] = {INTEGERS(COUNT_ONES), .checked = 0},
    [IR_SWAP_BYTES] = {INTEGERS(SWAP_BYTES), .checked = 0},
    [IR_SQUARE_ROOT] = {.of_floats = INTERP_SQUARE_ROOT_R4},
    [IR_ABSOLUTE] = {.of_floats = INTERP_ABSOLUTE_R4},
    [IR_CHECK_RANGE] = {INTEGERS(CHECK_RANGE), .checked = 0},
};

/* The reciprocals are those of Granlund and Montgomery, "Division by Invariant Integers using
 * Multiplication". For an I4, one of 64 bits is so exact that it needs no shift. */
static void add_reciprocal(interp_lowering *lowering, ir_type type, bool is_unsigned, uint64_t divisor)
{
    if (type == IR_I4) {
        interp_add_wide(lowering, (is_unsigned ? UINT64_MAX : (uint64_t)1 << 63) / divisor + 1);
        return;
    }
    unsigned shift = 63 - base_leading_zeros(divisor - 1);
    uint64_t power = (uint64_t)1 << shift;
    interp_add_wide(lowering, base_divide_wide(is_unsigned ? 2 * power - divisor : power, divisor) + 1);
    interp_add_word(lowering, shift);
}

static bool select_division_by_constant(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    const ir_value *dividend = instruction->operands[0], *constant = instruction->operands[1];
    if (constant->kind != IR_INTEGER || constant->integer < 2) return false;
    ir_type type = (ir_type)dividend->type;
    uint64_t divisor = (uint64_t)constant->integer;
    bool is_unsigned = instruction->flags & IR_UNSIGNED, divides = instruction->opcode == IR_DIVIDE;

    if (is_unsigned && !(divisor & (divisor - 1))) {
        ir_value *operand = divides ? ir_integer(lowering->function, IR_I4, base_trailing_zeros(divisor))
                                    : ir_integer(lowering->function, type, constant->integer - 1);
        INTERP_EMIT(lowering, for_type(divides ? INTERP_SHIFT_RIGHT_UNSIGNED_I4 : INTERP_AND_I4, type),
                    instruction->result, interp_value(dividend), interp_value(operand));
        return true;
    }
    unsigned operation = (divides ? INTERP_DIVIDE_BY_I4 : INTERP_REMAINDER_BY_I4) + (unsigned)is_unsigned;
    INTERP_EMIT(lowering, for_type(operation, type), instruction->result, interp_value(dividend));
    add_reciprocal(lowering, type, is_unsigned, divisor);
    if (!divides && type == IR_I4)
        interp_add_word(lowering, (uint32_t)divisor);
    else if (!divides)
        interp_add_wide(lowering, divisor);
    return true;
}

/* The next instruction that has steps. */
static const ir_instruction *next_with_steps(const interp_lowering *lowering,
                                             const ir_instruction *instruction)
{
    do
        instruction = instruction->next;
    while (interp_is_part(lowering, instruction->result));
    return instruction;
}

/* A product that is at once added to the accumulator, or taken from it. This lowers both instructions. */
static bool select_with_product(interp_lowering *lowering)
{
    const ir_instruction *multiply = lowering->instruction, *sum = next_with_steps(lowering, multiply);
    const ir_value *product = multiply->result, *first = multiply->operands[0],
                   *second = multiply->operands[1];
    if (!interp_variable_of(lowering, product)->is_used_once ||
        (sum->opcode != IR_ADD && sum->opcode != IR_SUBTRACT))
        return false;
    bool is_first = sum->opcode == IR_ADD && sum->operands[0] == product;
    const ir_value *other = sum->operands[is_first];
    if (sum->operands[!is_first] != product || !interp_is_in_accumulator(lowering, other) ||
        interp_is_in_accumulator(lowering, first) || interp_is_in_accumulator(lowering, second))
        return false;
    unsigned operation = sum->opcode == IR_ADD ? INTERP_ADD_PRODUCT_R4 : INTERP_SUBTRACT_PRODUCT_R4;
    bool swaps = !ir_is_variable(first);
    INTERP_EMIT(lowering, for_type(operation, (ir_type)product->type), sum->result, interp_value(other),
                interp_value(swaps ? second : first), interp_value(swaps ? first : second));
    lowering->instruction = sum;
    return true;
}

bool interp_select_with_load(interp_lowering *lowering)
{
    const ir_instruction *load = lowering->instruction, *user = next_with_steps(lowering, load);
    const ir_value *loaded = load->result;
    if (!ir_is_float((ir_type)loaded->type) || !interp_variable_of(lowering, loaded)->is_used_once ||
        load->flags & IR_VOLATILE || !ir_is_variable(load->operands[0]) || user->opcode < IR_ADD ||
        user->opcode > IR_MULTIPLY)
        return false;
    bool is_first = user->operands[0] == loaded;
    const ir_value *other = user->operands[is_first];
    if (user->operands[!is_first] != loaded || !interp_is_in_accumulator(lowering, other)) return false;
    unsigned operation = is_first && user->opcode == IR_SUBTRACT
                             ? INTERP_SUBTRACT_FROM_LOADED_R4
                             : INTERP_ADD_LOADED_R4 + (user->opcode - IR_ADD);
    if (loaded->type == IR_R8) operation += INTERP_ADD_LOADED_R8 - INTERP_ADD_LOADED_R4;
    INTERP_EMIT(lowering, operation, user->result, interp_pointer(load->operands[0], load->offset),
                interp_value(other));
    lowering->instruction = user;
    return true;
}

void interp_select_arithmetic(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    ir_opcode opcode = (ir_opcode)instruction->opcode;
    ir_type type = (ir_type)instruction->operands[0]->type;
    interp_source first = interp_value(instruction->operands[0]), second = {INTERP_SOURCE_NONE, 0, NULL};
    if (instruction->operand_count > 1) second = interp_value(instruction->operands[1]);

    if (opcode == IR_MULTIPLY_HIGH) {
        INTERP_EMIT(lowering, INTERP_MULTIPLY_HIGH, instruction->result, first, second);
        return;
    }
    if (opcode == IR_MULTIPLY && ir_is_float(type) && select_with_product(lowering)) return;
    if (opcode == IR_REMAINDER && ir_is_float(type)) {
        INTERP_EMIT(lowering, type == IR_R4 ? INTERP_MATH_R4 : INTERP_MATH_R8, instruction->result, first,
                    second);
        interp_add_pointer(lowering, type == IR_R4 ? (const void *)fmodf : (const void *)fmod);
        return;
    }
    if ((opcode == IR_DIVIDE || opcode == IR_REMAINDER) && select_division_by_constant(lowering)) return;

    const arithmetic_row *row = &rows[opcode];
    bool is_unsigned = instruction->flags & IR_UNSIGNED;
    unsigned operation = is_unsigned ? row->as_unsigned : row->plain;
    if (ir_is_float(type))
        operation = row->of_floats;
    else if (instruction->flags & IR_OVERFLOW_CHECKED)
        operation = is_unsigned ? row->checked_unsigned : row->checked;

    /* Canonical forms leave fewer distinct steps to fuse. */
    if (operation == INTERP_SUBTRACT_I4 && second.value->kind == IR_INTEGER) {
        operation = INTERP_ADD_I4;
        second.value = ir_integer(lowering->function, type, (int64_t)(0 - (uint64_t)second.value->integer));
    }
    INTERP_EMIT(lowering, for_type(operation, type), instruction->result, first, second);
}

/* ---- Conversions ---- */

static const struct {
    int64_t least;
    uint64_t greatest;
} ranges[] = {
    [VM_STORAGE_I1] = {INT8_MIN, INT8_MAX},   [VM_STORAGE_U1] = {0, UINT8_MAX},
    [VM_STORAGE_I2] = {INT16_MIN, INT16_MAX}, [VM_STORAGE_U2] = {0, UINT16_MAX},
    [VM_STORAGE_I4] = {INT32_MIN, INT32_MAX}, [VM_STORAGE_U4] = {0, UINT32_MAX},
    [VM_STORAGE_I8] = {INT64_MIN, INT64_MAX}, [VM_STORAGE_U8] = {0, UINT64_MAX},
};

void interp_emit_extension(interp_lowering *lowering, vm_storage storage, const ir_value *result,
                           const ir_value *value)
{
    if (storage == VM_STORAGE_U1 || storage == VM_STORAGE_U2) {
        ir_value *mask = ir_integer(lowering->function, IR_I4, (int64_t)ranges[storage].greatest);
        if (value->kind == IR_INTEGER) value = ir_integer(lowering->function, IR_I4, value->integer);
        INTERP_EMIT(lowering, INTERP_AND_I4, result, interp_value(value), interp_value(mask));
        return;
    }
    static const uint16_t operations[] = {[VM_STORAGE_I1] = INTERP_EXTEND_I1,
                                          [VM_STORAGE_I2] = INTERP_EXTEND_I2,
                                          [VM_STORAGE_I4] = INTERP_EXTEND_I4,
                                          [VM_STORAGE_U4] = INTERP_EXTEND_U4};
    INTERP_EMIT(lowering, operations[storage], result, interp_value(value));
}

static const ir_value *widen(interp_lowering *lowering, const ir_value *value, bool is_unsigned)
{
    if (ir_value_size(value) == 8) return value;
    ir_value *wide = interp_temporary(lowering, value->type == IR_R4 ? IR_R8 : IR_I8);
    if (value->type == IR_R4)
        INTERP_EMIT(lowering, INTERP_R4_TO_R8, wide, interp_value(value));
    else
        interp_emit_extension(lowering, is_unsigned ? VM_STORAGE_U4 : VM_STORAGE_I4, wide, value);
    return wide;
}

static void check_fits(interp_lowering *lowering, const ir_value *wide, bool is_unsigned, vm_storage storage)
{
    int64_t least = ranges[storage].least;
    uint64_t greatest = ranges[storage].greatest;
    if (wide->type == IR_R8) {
        double below = storage == VM_STORAGE_I8 ? nextafter(-0x1p63, -INFINITY) : (double)least - 1;
        INTERP_EMIT(lowering, INTERP_CHECK_FITS_R8, NULL, interp_value(wide));
        interp_add_wide(lowering, (vm_slot){.r8 = below}.u8);
        interp_add_wide(lowering, (vm_slot){.r8 = (double)greatest + 1}.u8);
        return;
    }
    if (is_unsigned)
        least = 0;
    else
        greatest = BASE_MIN(greatest, (uint64_t)INT64_MAX);
    INTERP_EMIT(lowering, INTERP_CHECK_FITS_I8, NULL, interp_value(wide));
    interp_add_wide(lowering, (uint64_t)least);
    interp_add_wide(lowering, greatest - (uint64_t)least);
}

static void move_to_result(interp_lowering *lowering, const ir_value *value)
{
    interp_emit_move(lowering, interp_place_in(lowering->instruction->result, 0), value);
    interp_overwrote(lowering, lowering->instruction->result);
}

static void convert_to_float(interp_lowering *lowering, const ir_value *value, bool is_unsigned)
{
    const ir_value *result = lowering->instruction->result;
    if (value->type == result->type) {
        move_to_result(lowering, value);
    } else if (ir_is_float((ir_type)value->type)) {
        INTERP_EMIT(lowering, value->type == IR_R4 ? INTERP_R4_TO_R8 : INTERP_R8_TO_R4, result,
                    interp_value(value));
    } else {
        unsigned operation = is_unsigned ? INTERP_U8_TO_R4 : INTERP_I8_TO_R4;
        if (value->type == IR_I4) operation = is_unsigned ? INTERP_I8_TO_R4 : INTERP_I4_TO_R4;
        if (is_unsigned) value = widen(lowering, value, true);
        INTERP_EMIT(lowering, for_type(operation, (ir_type)result->type), result, interp_value(value));
    }
}

void interp_select_conversion(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    const ir_value *value = instruction->operands[0], *result = instruction->result;
    vm_storage storage = (vm_storage)instruction->storage;
    bool is_unsigned = instruction->flags & IR_UNSIGNED;
    if (ir_is_float((ir_type)result->type)) {
        convert_to_float(lowering, value, is_unsigned);
        return;
    }
    if (instruction->flags & IR_OVERFLOW_CHECKED) {
        value = widen(lowering, value, is_unsigned);
        check_fits(lowering, value, is_unsigned, storage);
    }

    if (ir_is_float((ir_type)value->type)) {
        unsigned operation = INTERP_R4_TO_I4 + (BASE_MAX(storage, VM_STORAGE_I4) - VM_STORAGE_I4);
        INTERP_EMIT(lowering, for_type(operation, (ir_type)value->type), result, interp_value(value));
    } else if (storage < VM_STORAGE_I4) {
        interp_emit_extension(lowering, storage, result, value);
    } else if (result->type == IR_I4) {
        interp_emit_extension(lowering, VM_STORAGE_U4, result, value);
    } else if (value->type == IR_I4) {
        interp_emit_extension(lowering, is_unsigned ? VM_STORAGE_U4 : VM_STORAGE_I4, result, value);
    } else {
        move_to_result(lowering, value);
    }
}

/* ---- Comparisons ---- */

typedef struct comparison {
    ir_condition condition;
    const ir_value *first, *second;
} comparison;

static bool is_greater(ir_condition condition)
{
    return condition == IR_GREATER || condition == IR_GREATER_EQUAL || condition >= IR_ABOVE;
}

/* x <= 5 is x < 6, and x > 5 is x >= 6. */
static void prefer_strict_bound(interp_lowering *lowering, comparison *c)
{
    ir_type type = (ir_type)c->second->type;
    int64_t bound = c->second->integer, signed_limit = type == IR_I4 ? INT32_MAX : INT64_MAX;
    if (c->condition == IR_ABOVE && bound == 0)
        c->condition = IR_NOT_EQUAL;
    else if (c->condition == IR_BELOW_EQUAL && bound == 0)
        c->condition = IR_EQUAL;
    if (bound == (c->condition >= IR_BELOW ? -1 : signed_limit)) return;
    if (c->condition == IR_LESS_EQUAL || c->condition == IR_BELOW_EQUAL)
        c->condition--;
    else if (c->condition == IR_GREATER || c->condition == IR_ABOVE)
        c->condition++;
    else
        return;
    c->second = ir_integer(lowering->function, type, (int64_t)((uint64_t)bound + 1));
}

/* Puts an accumulator first and a constant second, in as few conditions as will do. */
static comparison normalize(interp_lowering *lowering, ir_condition condition)
{
    comparison c = {condition, lowering->instruction->operands[0], lowering->instruction->operands[1]};
    bool stays = !ir_is_variable(c.second) || interp_is_in_accumulator(lowering, c.first);
    bool swaps =
        !ir_is_variable(c.first) || interp_is_in_accumulator(lowering, c.second) || is_greater(condition);
    if (swaps && !stays) c = (comparison){ir_condition_swap(condition), c.second, c.first};
    if (c.second->kind == IR_INTEGER) prefer_strict_bound(lowering, &c);
    return c;
}

static void emit_comparison(interp_lowering *lowering, unsigned equal_i4, const ir_value *result,
                            comparison c)
{
    static const uint8_t order[] = {[IR_I4] = 0, [IR_I8] = 1, [IR_REFERENCE] = 1, [IR_R4] = 2, [IR_R8] = 3};
    unsigned operation =
        equal_i4 + order[c.first->type] * (INTERP_IS_EQUAL_I8 - INTERP_IS_EQUAL_I4) + c.condition;
    INTERP_EMIT(lowering, operation, result, interp_value(c.first), interp_value(c.second));
}

void interp_select_comparison(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    emit_comparison(lowering, INTERP_IS_EQUAL_I4, instruction->result,
                    normalize(lowering, (ir_condition)instruction->condition));
}

void interp_select_test(interp_lowering *lowering, bool holds, const ir_block *target)
{
    ir_condition condition = (ir_condition)lowering->instruction->condition;
    ir_type type = (ir_type)lowering->instruction->operands[0]->type;
    comparison c = normalize(lowering, holds ? condition : ir_condition_negate(condition, type));
    if (c.condition <= IR_NOT_EQUAL && type != IR_I4 && c.second->kind == IR_INTEGER && !c.second->integer)
        INTERP_EMIT(lowering, INTERP_IF_NULL + c.condition, NULL, interp_value(c.first));
    else
        emit_comparison(lowering, INTERP_IF_EQUAL_I4, NULL, c);
    interp_add_target(lowering, target);
}
