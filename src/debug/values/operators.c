#include "debug/values/operators.h"

#include "debug/values/calls.h"

#include <math.h>

typedef enum operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    AND,
    OR,
    XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_RIGHT_UNSIGNED,
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_EQUAL,
    GREATER,
    GREATER_EQUAL,
} operation;

static const struct {
    char symbol[4];
    const char *method;
} operations[] = {
    {"+", "op_Addition"},
    {"-", "op_Subtraction"},
    {"*", "op_Multiply"},
    {"/", "op_Division"},
    {"%", "op_Modulus"},
    {"&", "op_BitwiseAnd"},
    {"|", "op_BitwiseOr"},
    {"^", "op_ExclusiveOr"},
    {"<<", "op_LeftShift"},
    {">>", "op_RightShift"},
    {">>>", "op_UnsignedRightShift"},
    {"==", "op_Equality"},
    {"!=", "op_Inequality"},
    {"<", "op_LessThan"},
    {"<=", "op_LessThanOrEqual"},
    {">", "op_GreaterThan"},
    {">=", "op_GreaterThanOrEqual"},
};

static bool is_unsigned(meta_element kind)
{
    return kind == META_ELEMENT_U4 || kind == META_ELEMENT_U8;
}

static bool is_enum(const debug_value *value)
{
    return vm_class_is(value->type, VM_CLASS_ENUM);
}

static bool converts(const debug_value *value, meta_element kind)
{
    return is_enum(value) || debug_conversion_cost(*value, vm_known_element(kind)) >= 0;
}

/* The first type that both convert to, or END. */
static meta_element promote(const debug_value *left, const debug_value *right)
{
    static const meta_element kinds[] = {META_ELEMENT_I4, META_ELEMENT_U4, META_ELEMENT_I8,
                                         META_ELEMENT_U8, META_ELEMENT_R4, META_ELEMENT_R8};
    if (is_enum(left) || is_enum(right)) return debug_number_of(is_enum(left) ? left : right).kind;
    bool has_real = debug_is_real(debug_number_of(left)) || debug_is_real(debug_number_of(right));
    for (size_t i = 0; i < BASE_COUNT(kinds) - (has_real ? 0 : 2); i++)
        if (converts(left, kinds[i]) && converts(right, kinds[i])) return kinds[i];
    return META_ELEMENT_END;
}

static debug_number number_as(const debug_value *value, meta_element kind)
{
    debug_value converted = debug_from_number(vm_known_element(kind), debug_number_of(value));
    return debug_number_of(&converted);
}

static debug_value compare(operation op, bool is_less, bool is_equal, bool is_greater)
{
    switch (op) {
    case EQUAL: return debug_boolean(is_equal);
    case NOT_EQUAL: return debug_boolean(!is_equal);
    case LESS: return debug_boolean(is_less);
    case LESS_EQUAL: return debug_boolean(is_less || is_equal);
    case GREATER: return debug_boolean(is_greater);
    default: return debug_boolean(is_greater || is_equal);
    }
}

static debug_value on_reals(operation op, debug_number a, debug_number b)
{
    if (op >= EQUAL) return compare(op, a.real<b.real, a.real == b.real, a.real> b.real);
    switch (op) {
    case ADD: a.real += b.real; break;
    case SUBTRACT: a.real -= b.real; break;
    case MULTIPLY: a.real *= b.real; break;
    case DIVIDE: a.real /= b.real; break;
    case REMAINDER: a.real = fmod(a.real, b.real); break;
    default: return (debug_value){0};
    }
    return debug_from_number(vm_known_element(a.kind), a);
}

static uint64_t divide(debug_evaluation *self, operation op, debug_number a, debug_number b)
{
    int64_t least = a.kind == META_ELEMENT_I4 ? INT32_MIN : INT64_MIN;
    int64_t dividend = (int64_t)a.integer, divisor = (int64_t)b.integer;
    if (!divisor) return debug_fail(self, "Division by zero"), 0;
    if (is_unsigned(a.kind)) return op == DIVIDE ? a.integer / b.integer : a.integer % b.integer;
    if (dividend == least && divisor == -1) return debug_fail(self, "The division overflows"), 0;
    return (uint64_t)(op == DIVIDE ? dividend / divisor : dividend % divisor);
}

static uint64_t on_integers(debug_evaluation *self, operation op, debug_number a, debug_number b)
{
    bool is_wide = a.kind == META_ELEMENT_I8 || a.kind == META_ELEMENT_U8;
    unsigned count = b.integer & (is_wide ? 63 : 31);
    switch (op) {
    case ADD: return a.integer + b.integer;
    case SUBTRACT: return a.integer - b.integer;
    case MULTIPLY: return a.integer * b.integer;
    case AND: return a.integer & b.integer;
    case OR: return a.integer | b.integer;
    case XOR: return a.integer ^ b.integer;
    case SHIFT_LEFT: return a.integer << count;
    case SHIFT_RIGHT:
        return is_unsigned(a.kind) ? a.integer >> count : (uint64_t)((int64_t)a.integer >> count);
    case SHIFT_RIGHT_UNSIGNED: return (is_wide ? a.integer : (uint32_t)a.integer) >> count;
    default: return divide(self, op, a, b);
    }
}

/* Gives a value with no type if the operator does not apply. */
static debug_value on_numbers(debug_evaluation *self, operation op, const debug_value *left,
                              const debug_value *right)
{
    bool is_shift = op >= SHIFT_LEFT && op <= SHIFT_RIGHT_UNSIGNED;
    meta_element kind = is_shift ? debug_number_of(left).kind : promote(left, right);
    bool has_real = debug_is_real(debug_number_of(left)) || debug_is_real(debug_number_of(right));
    bool has_enum = is_enum(left) || is_enum(right), are_enums = is_enum(left) && is_enum(right);
    if (kind == META_ELEMENT_END || (has_real && (is_shift || has_enum)) ||
        (are_enums && left->type != right->type))
        return (debug_value){0};
    debug_number a = number_as(left, kind), b = number_as(right, kind);
    if (has_real) return on_reals(op, a, b);
    bool is_less = is_unsigned(kind) ? a.integer < b.integer : (int64_t)a.integer < (int64_t)b.integer;
    if (op >= EQUAL) return compare(op, is_less, a.integer == b.integer, !is_less && a.integer != b.integer);
    a.integer = on_integers(self, op, a, b);
    bool keeps_enum = has_enum && !(are_enums && op == SUBTRACT);
    debug_value result = debug_from_number(!keeps_enum     ? vm_known_element(kind)
                                           : is_enum(left) ? left->type
                                                           : right->type,
                                           a);
    result.is_constant = left->is_constant && right->is_constant;
    return result;
}

static debug_value on_booleans(operation op, bool left, bool right)
{
    switch (op) {
    case AND: return debug_boolean(left && right);
    case OR: return debug_boolean(left || right);
    case EQUAL: return debug_boolean(left == right);
    case XOR:
    case NOT_EQUAL: return debug_boolean(left != right);
    default: return (debug_value){0};
    }
}

static vm_method *find_operator(const char *name, const debug_value *operands, uint32_t count)
{
    vm_method *method = NULL;
    for (uint32_t i = 0; i < count && !method; i++)
        if (operands[i].type && !vm_class_is(operands[i].type, VM_CLASS_PRIMITIVE))
            method = debug_choose_method((debug_value){.type = operands[i].type, .is_type = true}, name,
                                         operands, count);
    return method;
}

/* An empty Nullable makes the result null, and a comparison false. */
static debug_value on_null(operation op, const debug_value *left, const debug_value *right)
{
    bool are_null = debug_is_null(left) && debug_is_null(right);
    return op < EQUAL ? (debug_value){0}
                      : debug_boolean(op == EQUAL ? are_null : op == NOT_EQUAL && !are_null);
}

debug_value debug_binary(debug_evaluation *self, const char *symbol, debug_value left, debug_value right)
{
    static vm_corelib_name concatenate = VM_CORELIB_OVERLOAD("System.String", "Concat", 2, "Object");
    if (self->has_failed) return (debug_value){0};
    operation op = ADD;
    while (strcmp(operations[op].symbol, symbol) != 0)
        op++;
    debug_value both[] = {debug_actual(left), debug_actual(right)}, result = {0};
    if (op == ADD && (both[0].type == vm_known.string || both[1].type == vm_known.string))
        return debug_call_known(self, &concatenate, NULL, both, 2);
    vm_method *method = find_operator(operations[op].method, both, 2);
    if (method) return debug_call(self, method, NULL, both, 2);
    if (debug_is_null(&both[0]) || debug_is_null(&both[1])) return on_null(op, &both[0], &both[1]);

    if (debug_is_number(both[0].type) && debug_is_number(both[1].type))
        result = on_numbers(self, op, &both[0], &both[1]);
    else if (both[0].type == vm_known.boolean && both[1].type == vm_known.boolean)
        result = on_booleans(op, debug_truth(self, both[0]), debug_truth(self, both[1]));
    else if ((op == EQUAL || op == NOT_EQUAL) && debug_is_reference(&left) && debug_is_reference(&right))
        result = compare(op, false, debug_object_of(&left) == debug_object_of(&right), false);
    if (result.type) return result;
    return debug_fail(self, "%s cannot be applied to %s and %s", symbol, debug_name_of(both[0].type).text,
                      debug_name_of(both[1].type).text);
}

static debug_value negate(debug_value operand, debug_number number)
{
    /* The literals 2147483648 and 9223372036854775808 are unsigned until they are negated. */
    bool is_least = operand.is_constant && number.integer == (uint64_t)1 << (8 * operand.type->size - 1);
    if (number.kind == META_ELEMENT_U8 && !is_least) return (debug_value){0};
    if (is_unsigned(number.kind))
        number.kind = number.kind == META_ELEMENT_U4 && is_least ? META_ELEMENT_I4 : META_ELEMENT_I8;
    number.integer = 0 - number.integer;
    number.real = -number.real;
    return debug_from_number(vm_known_element(number.kind), number);
}

debug_value debug_unary(debug_evaluation *self, char symbol, debug_value operand)
{
    operand = debug_actual(operand);
    if (self->has_failed || !operand.type) return (debug_value){0};
    const char *name = symbol == '-'   ? "op_UnaryNegation"
                       : symbol == '+' ? "op_UnaryPlus"
                       : symbol == '~' ? "op_OnesComplement"
                                       : "op_LogicalNot";
    vm_method *method = find_operator(name, &operand, 1);
    if (method) return debug_call(self, method, NULL, &operand, 1);
    if (symbol == '!') return debug_boolean(!debug_truth(self, operand));
    debug_value result = {0};
    if (debug_is_number(operand.type)) {
        debug_number number = debug_number_of(&operand);
        vm_class *type = is_enum(&operand) ? operand.type : vm_known_element(number.kind);
        if (symbol == '~') number.integer = ~number.integer;
        if (symbol == '~' ? !debug_is_real(number) : !is_enum(&operand))
            result = symbol == '-' ? negate(operand, number) : debug_from_number(type, number);
    }
    result.is_constant = operand.is_constant;
    return result.type
               ? result
               : debug_fail(self, "%c cannot be applied to %s", symbol, debug_name_of(operand.type).text);
}
