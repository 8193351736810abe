/* What is known about values: ranges, how they compare, whether they are null, and their classes. */
#include "transform/values/values.h"

#include "compiler/fold.h"
#include "vm/objects/object.h"

/* The ways in which two integers can compare, signed and then unsigned. */
enum {
    EQUAL = 1 << 0,
    LESS_BELOW = 1 << 1,
    LESS_ABOVE = 1 << 2, /* The first is negative and the second is not. */
    GREATER_ABOVE = 1 << 3,
    GREATER_BELOW = 1 << 4,
    LESS = LESS_BELOW | LESS_ABOVE,
    GREATER = GREATER_ABOVE | GREATER_BELOW,
    BELOW = LESS_BELOW | GREATER_BELOW,
    ABOVE = LESS_ABOVE | GREATER_ABOVE,
    ANY_OUTCOME = EQUAL | LESS | GREATER,
};

static const uint8_t outcomes_of[] = {
    [IR_EQUAL] = EQUAL,     [IR_NOT_EQUAL] = LESS | GREATER,
    [IR_LESS] = LESS,       [IR_LESS_EQUAL] = LESS | EQUAL,
    [IR_GREATER] = GREATER, [IR_GREATER_EQUAL] = GREATER | EQUAL,
    [IR_BELOW] = BELOW,     [IR_BELOW_EQUAL] = BELOW | EQUAL,
    [IR_ABOVE] = ABOVE,     [IR_ABOVE_EQUAL] = ABOVE | EQUAL,
};

values_range values_range_of(vm_storage storage)
{
    switch (storage) {
    case VM_STORAGE_I1: return (values_range){INT8_MIN, INT8_MAX};
    case VM_STORAGE_U1: return (values_range){0, UINT8_MAX};
    case VM_STORAGE_I2: return (values_range){INT16_MIN, INT16_MAX};
    case VM_STORAGE_U2: return (values_range){0, UINT16_MAX};
    case VM_STORAGE_I4:
    case VM_STORAGE_U4: return (values_range){INT32_MIN, INT32_MAX};
    default: return (values_range){INT64_MIN, INT64_MAX};
    }
}

void values_limit(values *self, values_number *number, values_range range)
{
    /* A contradiction means that this code never runs. */
    if (range.least > number->range.greatest || range.greatest < number->range.least ||
        range.least > range.greatest)
        return;
    if (range.least > number->range.least) VALUES_SET(self, number->range.least, range.least);
    if (range.greatest < number->range.greatest) VALUES_SET(self, number->range.greatest, range.greatest);
}

bool values_is_not_null(const values_number *number)
{
    return number->proved || number->range.least > 0 || number->range.greatest < 0;
}

void values_learn_not_null(values *self, values_number *number)
{
    if (!number->proved && !number->constant) VALUES_SET(self, number->proved, VALUES_IS_NOT_NULL);
}

bool values_is_address(const values_number *number)
{
    if (number->in_span && values_is_address(number->expression.first)) return true;
    return number->proved == VALUES_IS_ADDRESS || number->range.least >= OBJ_NULL_AREA;
}

void values_learn_address(values *self, values_number *number)
{
    if (number->in_span) values_learn_address(self, number->expression.first);
    if (number->proved != VALUES_IS_ADDRESS && !number->constant)
        VALUES_SET(self, number->proved, VALUES_IS_ADDRESS);
}

void values_learn_class(values *self, values_number *object, vm_class *class)
{
    if (!object->exact && !vm_class_is(class, VM_CLASS_SHARED)) VALUES_SET(self, object->exact, class);
}

void values_learn_instance(values *self, values_number *object, vm_class *class)
{
    VALUES_SET(self, object->instance, class);
    if (class->kind <= VM_CLASS_INSTANCE && vm_class_is(class, VM_CLASS_SEALED) &&
        !vm_class_is(class, VM_CLASS_VARIANT | VM_CLASS_NULLABLE))
        values_learn_class(self, object, class);
}

static unsigned outcomes_with_one_sign(values_range first, values_range second)
{
    if (first.least > first.greatest || second.least > second.greatest) return 0;
    return (first.least < second.greatest ? LESS_BELOW : 0) |
           (first.greatest > second.least ? GREATER_ABOVE : 0) |
           (first.least <= second.greatest && second.least <= first.greatest ? EQUAL : 0);
}

static values_range negative_part(values_range range)
{
    return (values_range){range.least, BASE_MIN(range.greatest, -1)};
}

static values_range natural_part(values_range range)
{
    return (values_range){BASE_MAX(range.least, 0), range.greatest};
}

static values_number *relation(values *self, values_number *first, values_number *second)
{
    return values_find(self, (values_expression){VALUES_RELATION, .first = first, .second = second});
}

static unsigned possible_outcomes(values *self, values_number *first, values_number *second)
{
    if (first == second) return EQUAL;
    values_range a = first->range, b = second->range;
    unsigned outcomes = outcomes_with_one_sign(negative_part(a), negative_part(b)) |
                        outcomes_with_one_sign(natural_part(a), natural_part(b));
    if (a.least < 0 && b.greatest >= 0) outcomes |= LESS_ABOVE;
    if (b.least < 0 && a.greatest >= 0) outcomes |= GREATER_BELOW;
    if ((values_is(first, 0) && second->proved) || (values_is(second, 0) && first->proved))
        outcomes &= ~(unsigned)EQUAL;
    return outcomes & ~(unsigned)relation(self, first, second)->proved;
}

values_answer values_decide(values *self, ir_condition condition, values_number *first, values_number *second)
{
    bool holds;
    if (first->constant && second->constant &&
        ir_fold_condition(condition, first->constant, second->constant, &holds))
        return holds ? VALUES_YES : VALUES_NO;
    if (ir_is_float(first->expression.type)) return VALUES_MAYBE;
    if (first->id > second->id) return values_decide(self, ir_condition_swap(condition), second, first);
    unsigned outcomes = possible_outcomes(self, first, second);
    return !(outcomes & outcomes_of[condition])           ? VALUES_NO
           : outcomes & ~(unsigned)outcomes_of[condition] ? VALUES_MAYBE
                                                          : VALUES_YES;
}

/* Narrows the first's range, given how it can compare with the second. */
static void narrow(values *self, values_number *first, const values_number *second, unsigned outcomes)
{
    values_range range = first->range, other = second->range;
    bool differs = !(outcomes & EQUAL);
    if (!(outcomes & GREATER) && other.greatest > INT64_MIN) range.greatest = other.greatest - differs;
    if (!(outcomes & LESS) && other.least < INT64_MAX) range.least = other.least + differs;
    if (!(outcomes & LESS_ABOVE) && other.least >= 0) range.least = BASE_MAX(range.least, 0);
    values_limit(self, first, range);
    if (!differs || other.least != other.greatest || first->range.least == first->range.greatest) return;
    range = first->range;
    values_limit(self, first,
                 (values_range){range.least + (range.least == other.least),
                                range.greatest - (range.greatest == other.least)});
}

static unsigned mirrored(unsigned outcomes)
{
    return (outcomes & EQUAL) | (outcomes & (LESS_BELOW | LESS_ABOVE)) << 2 |
           (outcomes & (GREATER_ABOVE | GREATER_BELOW)) >> 2;
}

/* What follows for the operands of `number` from its being, or not being, a constant. */
static void learn_through(values *self, values_number *number, const values_number *constant, bool is_equal)
{
    const values_expression *source = &number->expression;
    if (!is_equal && values_is(constant, 0)) {
        values_learn_not_null(self, number);
        if (source->opcode == IR_IS_INSTANCE) {
            values_learn_not_null(self, source->second);
            values_learn_instance(self, source->second, source->first->constant->class);
        }
    }
    if (source->opcode == IR_CLASS_OF && is_equal && constant->constant->kind == IR_CLASS)
        values_learn_class(self, source->first, constant->constant->class);
    if (source->opcode == IR_COMPARE && values_is(constant, 0)) {
        ir_condition condition = source->detail;
        values_learn(self,
                     is_equal ? ir_condition_negate(condition, source->first->expression.type) : condition,
                     source->first, source->second);
    }
}

void values_learn(values *self, ir_condition condition, values_number *first, values_number *second)
{
    if (ir_is_float(first->expression.type) || first == second) return;
    if (first->id > second->id) {
        values_learn(self, ir_condition_swap(condition), second, first);
        return;
    }
    unsigned outcomes = possible_outcomes(self, first, second) & outcomes_of[condition];
    if (!outcomes) return;
    values_number *known = relation(self, first, second);
    VALUES_SET(self, known->proved, ANY_OUTCOME & ~outcomes);
    if (!first->constant) narrow(self, first, second, outcomes);
    if (!second->constant) narrow(self, second, first, mirrored(outcomes));
    if (!first->constant == !second->constant || (outcomes != EQUAL && outcomes & EQUAL)) return;
    learn_through(self, first->constant ? second : first, first->constant ? first : second,
                  outcomes == EQUAL);
}

static bool is_natural(const values *self, const ir_value *value)
{
    return ir_is_variable(value) ? self->never_negative[value->id]
                                 : value->kind == IR_INTEGER && value->integer >= 0;
}

static bool keeps_natural(const values *self, const ir_instruction *instruction)
{
    ir_value *const *operands = instruction->operands;
    switch (instruction->opcode) {
    case IR_ZERO:
    case IR_LENGTH: return true;
    case IR_MOVE: return is_natural(self, operands[0]);
    case IR_AND: return is_natural(self, operands[0]) || is_natural(self, operands[1]);
    case IR_ADD:
        return instruction->flags & IR_NO_WRAP && is_natural(self, operands[0]) &&
               is_natural(self, operands[1]);
    default: return false;
    }
}

void values_find_counters(values *self)
{
    const ir_function *function = self->function;
    BASE_VECTOR(const ir_instruction *) suspects = {0};
    for (uint32_t id = function->parameter_count; id < self->variable_count; id++)
        self->never_negative[id] =
            function->variables.items[id]->type == IR_I4 && ir_is_register(function->variables.items[id]);
    IR_EACH_BLOCK(block, function) {
        for (const ir_instruction *at = opt_is_fallback(block) ? NULL : block->first; at; at = at->next) {
            if (!at->result || !self->never_negative[at->result->id]) continue;
            if (keeps_natural(self, at))
                BASE_PUSH(self->optimizer->scratch, suspects, at);
            else
                self->never_negative[at->result->id] = false;
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < suspects.count; i++) {
            const ir_instruction *suspect = suspects.items[i];
            if (!self->never_negative[suspect->result->id] || keeps_natural(self, suspect)) continue;
            self->never_negative[suspect->result->id] = false;
            changed = true;
        }
        self->optimizer->work += suspects.count;
    }
}
