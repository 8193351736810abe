/* Arithmetic, conversions and comparisons (ECMA-335 III.1.5). */
#include "compiler/fold.h"
#include "compiler/importer/importer.h"

/* Emits an instruction like `pattern` into a new variable, unless it folds. */
static ir_value *fold_or_emit(importer *self, ir_instruction pattern, ir_type type, vm_class *class)
{
    if (!ir_is_variable(pattern.operands[0])) {
        pattern.result = &(ir_value){.type = (uint8_t)type};
        ir_value *constant = ir_fold(self->function, &pattern);
        if (constant) return constant;
    }
    ir_value *result = ir_variable_new(self->builder.function, type, class);
    ir_instruction *emitted =
        ir_emit_list(&self->builder, pattern.opcode, result, pattern.operands, pattern.operand_count);
    emitted->flags = pattern.flags;
    emitted->storage = pattern.storage;
    emitted->condition = pattern.condition;
    return result;
}

ir_value *import_operate(importer *self, ir_opcode opcode, ir_type type, ir_value *first, ir_value *second,
                         unsigned flags)
{
    /* Logic on bools and bytes stays in their range, which saves narrowing the result. */
    bool is_byte = opcode >= IR_AND && opcode <= IR_XOR && type == IR_I4 &&
                   import_fits(first, VM_STORAGE_U1) && import_fits(second, VM_STORAGE_U1);
    ir_instruction pattern = {.opcode = (uint8_t)opcode,
                              .flags = (uint16_t)flags,
                              .operand_count = second ? 2 : 1,
                              .operands = (ir_value *[]){first, second}};
    return fold_or_emit(self, pattern, type, is_byte ? vm_known.uint8 : NULL);
}

static bool changes_nothing(const ir_value *value, vm_storage storage, unsigned flags)
{
    ir_type type = ir_type_of_storage(storage);
    if (type != value->type && !(type == IR_I8 && value->type == IR_REFERENCE)) return false;
    if (!(flags & IR_OVERFLOW_CHECKED)) return type != IR_I4 || import_fits(value, storage);
    if (flags & IR_UNSIGNED) return storage == VM_STORAGE_U4 || storage == VM_STORAGE_U8;
    return storage == VM_STORAGE_I4 || storage == VM_STORAGE_I8;
}

ir_value *import_convert_value(importer *self, ir_value *value, vm_storage storage, unsigned flags)
{
    if (changes_nothing(value, storage, flags)) return value;
    if (ir_is_float(value->type)) {
        flags &= ~(unsigned)IR_UNSIGNED;
        /* .NET saturates to 32 bits, and then truncates. */
        if (storage < VM_STORAGE_I4 && !flags) value = import_convert_value(self, value, VM_STORAGE_I4, 0);
    }
    ir_instruction pattern = {.opcode = IR_CONVERT,
                              .storage = (uint8_t)storage,
                              .flags = (uint16_t)flags,
                              .operand_count = 1,
                              .operands = &value};
    return fold_or_emit(self, pattern, ir_type_of_storage(storage), import_class_of_storage(storage));
}

ir_value *import_reinterpret(importer *self, ir_value *value)
{
    static const uint8_t counterparts[] = {
        [IR_I4] = IR_R4, [IR_R4] = IR_I4, [IR_I8] = IR_R8, [IR_R8] = IR_I8, [IR_REFERENCE] = IR_R8};
    return import_operate(self, IR_REINTERPRET, counterparts[value->type], value, NULL, 0);
}

/* A reference counts as a native integer. */
static ir_type numeric_type(importer *self, const ir_value *value)
{
    if (value->type == IR_STRUCT)
        import_reject(self, "a %s is not a number", vm_class_name(value->class).text);
    return value->type == IR_REFERENCE ? IR_I8 : (ir_type)value->type;
}

static ir_type integer_type(importer *self, const ir_value *value)
{
    if (ir_is_float(value->type)) import_reject(self, "the operation needs an integer");
    return numeric_type(self, value);
}

/* Widens the narrower operand, and gives the type of both. */
static ir_type unify(importer *self, ir_value **first, ir_value **second, unsigned flags)
{
    ir_type a = numeric_type(self, *first), b = numeric_type(self, *second);
    if (a == b) return a;
    if (ir_is_float(a) != ir_is_float(b))
        import_reject(self, "one operand is an integer and the other is not");
    ir_value **narrower = a < b ? first : second;
    *narrower = import_convert_value(self, *narrower, ir_storage_of_type(BASE_MAX(a, b)), flags);
    return BASE_MAX(a, b);
}

static bool is_safe_divisor(const ir_value *divisor, unsigned flags)
{
    return divisor->kind == IR_INTEGER && divisor->integer &&
           (divisor->integer != -1 || (flags & IR_UNSIGNED));
}

void import_binary(importer *self, ir_opcode opcode, unsigned flags)
{
    ir_value *second = import_pop(self), *first = import_pop(self);
    ir_type type = unify(self, &first, &second, flags & IR_OVERFLOW_CHECKED ? flags & IR_UNSIGNED : 0);
    if (flags || opcode >= IR_AND) integer_type(self, first);
    if ((opcode == IR_DIVIDE || opcode == IR_REMAINDER) && !ir_is_float(type) &&
        !is_safe_divisor(second, flags))
        flags |= IR_DIVISOR_CHECKED;
    import_push(self, import_operate(self, opcode, type, first, second, flags));
}

/* C# masks a shift's count, as the IR does anyway. */
static ir_value *without_mask(importer *self, const import_item *count, ir_type type)
{
    ir_instruction *mask = import_producer(self, count);
    if (!mask || mask->opcode != IR_AND || mask->operands[1]->kind != IR_INTEGER ||
        mask->operands[1]->integer != (type == IR_I4 ? 31 : 63))
        return count->value;
    ir_remove(self->builder.block, mask);
    return mask->operands[0];
}

void import_shift(importer *self, ir_opcode opcode, unsigned flags)
{
    import_item count = import_pop_item(self);
    import_coerce(self, &count, vm_known.int32);
    ir_value *value = import_pop(self);
    ir_type type = integer_type(self, value);
    import_push(self, import_operate(self, opcode, type, value, without_mask(self, &count, type), flags));
}

void import_unary(importer *self, ir_opcode opcode)
{
    ir_value *value = import_pop(self);
    ir_type type = opcode == IR_NOT ? integer_type(self, value) : numeric_type(self, value);
    import_push(self, import_operate(self, opcode, type, value, NULL, 0));
}

void import_convert(importer *self, vm_storage storage, unsigned flags)
{
    import_item *top = import_peek(self, 0);
    if (import_type_of(top) == IR_I8 && ir_type_of_storage(storage) == IR_I8 &&
        !(flags & IR_OVERFLOW_CHECKED))
        return;

    /* IL has no conv.r4.un. Like .NET, take the pair that stands for it to round only once. */
    il_instruction next;
    if (storage == VM_STORAGE_R8 && flags && import_next_is(self, IL_CONVERT, &next) &&
        next.opcode->argument == VM_STORAGE_R4)
        storage = VM_STORAGE_R4;

    ir_value *value = import_compute(self, top);
    numeric_type(self, value);
    ir_value *converted = import_convert_value(self, value, storage, flags);
    if (converted->type == IR_REFERENCE) converted = IR_COMPUTE(&self->builder, IR_MOVE, IR_I8, converted);
    if (converted != value) *top = import_item_of(converted);
}

static import_test decided(bool holds)
{
    return (import_test){.holds = holds};
}

/* `item == 0` or `item != 0`, if there is something better than computing the item and comparing it. */
static bool simplify_zero_test(importer *self, import_item *item, bool wants_zero, import_test *test)
{
    ir_type type = import_type_of(item);
    if (type == IR_STRUCT || ir_is_float(type)) return false;
    if (import_is_not_null(self, item)) {
        *test = decided(!wants_zero);
        return true;
    }
    if (item->form == IMPORT_BOX) {
        *test = (import_test){import_nullable_has_value(self, item), ir_integer(self->function, IR_I4, 0),
                              wants_zero ? IR_EQUAL : IR_NOT_EQUAL, false};
        return true;
    }
    ir_instruction *compare = import_producer(self, item);
    if (!compare || compare->opcode != IR_COMPARE) return false;
    ir_remove(self->builder.block, compare);
    *test = (import_test){compare->operands[0], compare->operands[1], compare->condition, false};
    if (wants_zero) test->condition = ir_condition_negate(test->condition, test->first->type);
    return true;
}

import_test import_pop_test(importer *self, ir_condition condition)
{
    import_item second = import_pop_item(self), first = import_pop_item(self);
    import_test test;
    if (import_is_integer(&second, 0) && !ir_is_float(import_type_of(&first))) {
        if (condition == IR_ABOVE) condition = IR_NOT_EQUAL;
        if (condition <= IR_NOT_EQUAL && simplify_zero_test(self, &first, condition == IR_EQUAL, &test))
            return test;
    }
    /* There is one RuntimeType for each type handle. */
    if (first.form == IMPORT_TYPE && second.form == IMPORT_TYPE && condition <= IR_NOT_EQUAL)
        first.form = second.form = IMPORT_VALUE;
    test = (import_test){import_compute(self, &first), NULL, condition, false};
    test.second = import_compute(self, &second);
    unify(self, &test.first, &test.second, condition >= IR_BELOW ? IR_UNSIGNED : 0);
    bool holds;
    return ir_fold_condition(condition, test.first, test.second, &holds) ? decided(holds) : test;
}

void import_push_zero_for_test(importer *self)
{
    ir_type type = import_type_of(import_peek(self, 0));
    if (type == IR_STRUCT || ir_is_float(type))
        import_reject(self, "a condition must be an integer or a reference");
    import_push_integer(self, type, 0);
}

ir_value *import_comparison(importer *self, ir_condition condition, ir_value *first, ir_value *second)
{
    ir_instruction pattern = {.opcode = IR_COMPARE,
                              .condition = (uint8_t)condition,
                              .operand_count = 2,
                              .operands = (ir_value *[]){first, second}};
    return fold_or_emit(self, pattern, IR_I4, vm_known.boolean);
}

void import_compare(importer *self, ir_condition condition)
{
    import_test test = import_pop_test(self, condition);
    if (test.first)
        import_push(self, import_comparison(self, test.condition, test.first, test.second));
    else
        import_push_integer(self, IR_I4, test.holds);
}

void import_check_finite(importer *self)
{
    import_item item = *import_peek(self, 0);
    IMPORT_SUPPORT(self, CHECK_FINITE, NULL, import_coerce(self, &item, vm_known.float64));
}
