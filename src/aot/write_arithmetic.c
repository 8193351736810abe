/* Arithmetic, conversions and comparisons as C. */
#include "aot/writer.h"

static const struct {
    const char *type;
    /* The nearest doubles that do not fit. */
    const char *below, *above;
} storages[] = {
    [VM_STORAGE_I1] = {"int8_t", "-129.0", "128.0"},
    [VM_STORAGE_U1] = {"uint8_t", "-1.0", "256.0"},
    [VM_STORAGE_I2] = {"int16_t", "-32769.0", "32768.0"},
    [VM_STORAGE_U2] = {"uint16_t", "-1.0", "65536.0"},
    [VM_STORAGE_I4] = {"int32_t", "-2147483649.0", "0x1p31"},
    [VM_STORAGE_U4] = {"uint32_t", "-1.0", "0x1p32"},
    [VM_STORAGE_I8] = {"int64_t", "-0x1.0000000000001p63", "0x1p63"},
    [VM_STORAGE_U8] = {"uint64_t", "-1.0", "0x1p64"},
    [VM_STORAGE_R4] = {"float", NULL, NULL},
    [VM_STORAGE_R8] = {"double", NULL, NULL},
    [VM_STORAGE_REFERENCE] = {"uint64_t", NULL, NULL},
};

static ir_type operand_type(const aot_writer *self)
{
    return (ir_type)self->instruction->operands[0]->type;
}

static unsigned width(const aot_writer *self)
{
    return 8 * ir_value_size(self->instruction->operands[0]);
}

/* The type that the instruction takes its integers to have. */
static const char *integer_type(aot_writer *self)
{
    return aot_format(self, "%sint%u_t", self->instruction->flags & IR_UNSIGNED ? "u" : "", width(self));
}

/* An operand as that type, or a float as it is. */
static const char *number(aot_writer *self, uint32_t index)
{
    const char *value = aot_operand(self, index);
    if (ir_is_float(operand_type(self)) || self->instruction->flags & IR_UNSIGNED) return value;
    return aot_format(self, "(%s)%s", integer_type(self), value);
}

const char *aot_condition(aot_writer *self)
{
    static const char *const operators[] = {"==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="};
    ir_condition condition = (ir_condition)self->instruction->condition;
    const char *a = aot_operand(self, 0), *b = aot_operand(self, 1);
    ir_type type = operand_type(self);
    if (ir_is_float(type) && condition >= IR_BELOW)
        return aot_format(self, "!(%s %s %s)", a, operators[ir_condition_negate(condition, type)], b);
    if (ir_is_float(type) || condition < IR_LESS || condition >= IR_BELOW)
        return aot_format(self, "%s %s %s", a, operators[condition], b);
    return aot_format(self, "(int%u_t)%s %s (int%u_t)%s", width(self), a, operators[condition], width(self),
                      b);
}

static void write_binary(aot_writer *self, const char *operator, const char * builtin)
{
    if (self->instruction->flags & IR_OVERFLOW_CHECKED) {
        const char *a = number(self, 0), *b = number(self, 1);
        aot_fault_if(self, "OVERFLOW", "OVERFLOWS(%s, %s, %s, %s)", builtin, integer_type(self), a, b);
    }
    const char *a = aot_operand(self, 0), *b = aot_operand(self, 1);
    aot_assign(self, "%s %s %s", a, operator, b);
}

static const char *float_suffix(const aot_writer *self)
{
    return operand_type(self) == IR_R4 ? "f" : "";
}

static void write_rounded(aot_writer *self, const char *operator)
{
    const char *a = aot_operand(self, 0), *b = aot_operand(self, 1);
    aot_assign(self, "ROUNDED(%s %s %s)", a, operator, b);
}

static void write_product(aot_writer *self)
{
    if (ir_is_float(operand_type(self)))
        write_rounded(self, "*");
    else
        write_binary(self, "*", "mul");
}

static void write_division(aot_writer *self, bool is_remainder)
{
    const char *a = number(self, 0), *b = number(self, 1);
    if (ir_is_float(operand_type(self))) {
        if (is_remainder)
            aot_assign(self, "__builtin_fmod%s(%s, %s)", float_suffix(self), a, b);
        else
            write_rounded(self, "/");
        return;
    }
    if (self->instruction->flags & IR_DIVISOR_CHECKED) {
        aot_fault_if(self, "DIVIDE_BY_ZERO", "%s == 0", b);
        if (!(self->instruction->flags & IR_UNSIGNED))
            aot_fault_if(self, "OVERFLOW", "%s == -1 && %s == INT%u_MIN", b, a, width(self));
    }
    /* A constant that always throws would be a constant expression with no value. */
    const ir_value *divisor = self->instruction->operands[1];
    if (divisor->kind == IR_INTEGER && divisor->integer == -1 && !(self->instruction->flags & IR_UNSIGNED))
        aot_assign(self, "%s%s", is_remainder ? "0 * " : "-", aot_operand(self, 0));
    else
        aot_assign(self, "%s %s %s", a, is_remainder ? "%" : "/", b);
}

static void write_shift(aot_writer *self, const char *value, const char *operator)
{
    const ir_value *count = self->instruction->operands[1];
    if (count->kind == IR_INTEGER)
        aot_assign(self, "%s %s %u", value, operator,(unsigned) count->integer & (width(self) - 1));
    else
        aot_assign(self, "%s %s (%s & %u)", value, operator, aot_value(self, count), width(self) - 1);
}

static void write_conversion(aot_writer *self)
{
    vm_storage storage = (vm_storage)self->instruction->storage;
    const char *type = storages[storage].type, *value = number(self, 0);
    bool is_checked = self->instruction->flags & IR_OVERFLOW_CHECKED;
    bool truncates = ir_is_float(operand_type(self)) && storages[storage].below;
    if (is_checked && truncates)
        aot_fault_if(self, "OVERFLOW", "!(%s > %s && %s < %s)", value, storages[storage].below, value,
                     storages[storage].above);
    else if (is_checked)
        aot_fault_if(self, "OVERFLOW", "OVERFLOWS(add, %s, %s, 0)", type, value);

    if (!truncates)
        aot_assign(self, "(%s)%s", type, value);
    else if (storage < VM_STORAGE_I4)
        aot_assign(self, "base_saturate_int32(%s)", value);
    else
        aot_assign(self, "base_saturate_%sint%u(%s)", type[0] == 'u' ? "u" : "",
                   storage < VM_STORAGE_I8 ? 32 : 64, value);
}

static void write_reinterpretation(aot_writer *self)
{
    bool from_float = ir_is_float(operand_type(self));
    aot_assign(self, from_float ? "bits_of_r%u(%s)" : "r%u_of_bits(%s)", width(self) / 8,
               aot_operand(self, 0));
}

static void write_function(aot_writer *self, const char *name)
{
    const char *a = aot_operand(self, 0),
               *b = self->instruction->operand_count > 1 ? aot_operand(self, 1) : NULL;
    aot_assign(self, "%s(%s%s%s)", name, a, b ? ", " : "", b ? b : "");
}

static void write_function_of_width(aot_writer *self, const char *name)
{
    bool is_float = ir_is_float(operand_type(self));
    write_function(self, is_float ? aot_format(self, "%s%s", name, float_suffix(self))
                                  : aot_format(self, "%s%u", name, width(self)));
}

static void write_choice(aot_writer *self, const char *of_floats, const char *beats)
{
    const char *a = number(self, 0), *b = number(self, 1);
    if (ir_is_float(operand_type(self)))
        write_function_of_width(self, of_floats);
    else
        aot_assign(self, "%s %s %s ? %s : %s", a, beats, b, a, b);
}

bool aot_write_arithmetic(aot_writer *self)
{
    switch (self->instruction->opcode) {
    case IR_ADD: write_binary(self, "+", "add"); break;
    case IR_SUBTRACT: write_binary(self, "-", "sub"); break;
    case IR_MULTIPLY: write_product(self); break;
    case IR_MINIMUM: write_choice(self, "base_minimum", "<"); break;
    case IR_MAXIMUM: write_choice(self, "base_maximum", ">"); break;
    case IR_AND: write_binary(self, "&", NULL); break;
    case IR_OR: write_binary(self, "|", NULL); break;
    case IR_XOR: write_binary(self, "^", NULL); break;
    case IR_DIVIDE: write_division(self, false); break;
    case IR_REMAINDER: write_division(self, true); break;
    case IR_SHIFT_LEFT: write_shift(self, aot_operand(self, 0), "<<"); break;
    case IR_SHIFT_RIGHT: write_shift(self, number(self, 0), ">>"); break;
    case IR_NEGATE: aot_assign(self, "-%s", aot_operand(self, 0)); break;
    case IR_NOT: aot_assign(self, "~%s", aot_operand(self, 0)); break;
    case IR_MULTIPLY_HIGH: write_function(self, "base_multiply_high"); break;
    case IR_COUNT_ONES: write_function(self, "base_count_ones"); break;
    case IR_ROTATE_LEFT: write_function_of_width(self, "rotate_left"); break;
    case IR_LEADING_ZEROS: write_function_of_width(self, "leading_zeros"); break;
    case IR_TRAILING_ZEROS: write_function_of_width(self, "trailing_zeros"); break;
    case IR_SWAP_BYTES: write_function_of_width(self, "__builtin_bswap"); break;
    case IR_SQUARE_ROOT: write_function_of_width(self, "__builtin_sqrt"); break;
    case IR_ABSOLUTE: write_function_of_width(self, "__builtin_fabs"); break;
    case IR_CONVERT: write_conversion(self); break;
    case IR_REINTERPRET: write_reinterpretation(self); break;
    case IR_COMPARE: aot_assign(self, "%s", aot_condition(self)); break;
    default: return false;
    }
    return true;
}
