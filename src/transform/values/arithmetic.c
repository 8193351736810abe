/* Algebra and ranges. Floats get only the few identities that also hold for NaN and -0. */
#include "transform/values/values.h"

static values_range full_range(ir_type type)
{
    return values_range_of(ir_storage_of_type(type));
}

static bool contains(values_range outer, values_range inner)
{
    return outer.least <= inner.least && inner.greatest <= outer.greatest;
}

static int64_t wrapping_sum(int64_t first, int64_t second)
{
    return (int64_t)((uint64_t)first + (uint64_t)second);
}

/* The least mask of low bits that covers a number that is not negative. */
static int64_t covering_mask(int64_t natural)
{
    return natural ? INT64_MAX >> (base_leading_zeros((uint64_t)natural) - 1) : 0;
}

static bool find_product(values_range a, values_range b, values_range *range)
{
    *range = (values_range){INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int64_t product;
        if (BASE_MULTIPLY_OVERFLOWS(corner & 1 ? a.least : a.greatest, corner & 2 ? b.least : b.greatest,
                                    &product))
            return false;
        *range = (values_range){BASE_MIN(range->least, product), BASE_MAX(range->greatest, product)};
    }
    return true;
}

static bool find_shifted(const ir_instruction *instruction, values_range a, values_range b,
                         values_range *range)
{
    unsigned width = 8 * ir_value_size(instruction->result), count = (unsigned)b.least & (width - 1);
    if (b.least != b.greatest) {
        *range = (values_range){0, a.greatest};
        return instruction->opcode == IR_SHIFT_RIGHT && a.least >= 0;
    }
    if (instruction->opcode == IR_SHIFT_LEFT)
        return count < 63 && find_product(a, (values_range){(int64_t)1 << count, (int64_t)1 << count}, range);
    if (a.least >= 0 || !(instruction->flags & IR_UNSIGNED))
        *range = (values_range){a.least >> count, a.greatest >> count};
    else
        *range = (values_range){0, (int64_t)(UINT64_MAX >> (64 - width) >> count)};
    return count != 0;
}

/* The range of the exact result, which may be more than its type holds. False if nothing is known. */
static bool find_range(const values *self, values_range *range)
{
    const ir_instruction *instruction = self->instruction;
    values_range a = self->in[0]->range, b = self->in[instruction->operand_count - 1]->range;
    bool is_unsigned = instruction->flags & IR_UNSIGNED;
    switch (instruction->opcode) {
    case IR_ADD:
        return !BASE_ADD_OVERFLOWS(a.least, b.least, &range->least) &&
               !BASE_ADD_OVERFLOWS(a.greatest, b.greatest, &range->greatest);
    case IR_SUBTRACT:
        return !BASE_SUBTRACT_OVERFLOWS(a.least, b.greatest, &range->least) &&
               !BASE_SUBTRACT_OVERFLOWS(a.greatest, b.least, &range->greatest);
    case IR_MULTIPLY: return find_product(a, b, range);
    case IR_DIVIDE:
        if (b.least <= 0 || (is_unsigned && a.least < 0)) return false;
        *range = (values_range){BASE_MIN(a.least / b.least, 0), BASE_MAX(a.greatest / b.least, 0)};
        return true;
    case IR_REMAINDER:
        if (b.least < 0 || b.greatest == 0) return false;
        *range = (values_range){is_unsigned || a.least >= 0 ? 0 : 1 - b.greatest, b.greatest - 1};
        return true;
    case IR_AND:
        *range = (values_range){
            0, BASE_MIN(a.least < 0 ? INT64_MAX : a.greatest, b.least < 0 ? INT64_MAX : b.greatest)};
        return a.least >= 0 || b.least >= 0;
    case IR_OR:
    case IR_XOR:
        if (a.least < 0 || b.least < 0) return false;
        *range = (values_range){0, covering_mask(a.greatest | b.greatest)};
        return true;
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT: return find_shifted(instruction, a, b, range);
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS:
        *range = (values_range){0, 8 * (int64_t)ir_value_size(instruction->operands[0]) -
                                       values_is_not_null(self->in[0])};
        return true;
    case IR_COUNT_ONES: *range = (values_range){0, 64}; return true;
    default: return false;
    }
}

static bool become_with(values *self, ir_opcode opcode, values_number *first, int64_t constant)
{
    bool shifts = opcode == IR_SHIFT_LEFT || opcode == IR_SHIFT_RIGHT;
    return values_become(self, opcode, first,
                         values_integer(self, shifts ? IR_I4 : self->instruction->result->type, constant));
}

/* Whether the number is `opcode` of something and an integer, and never throws. */
static bool has_constant_operand(const values_number *number, ir_opcode opcode)
{
    const values_expression *source = &number->expression;
    return source->opcode == opcode && !(source->flags & IR_OVERFLOW_CHECKED) &&
           values_is_integer(source->second);
}

static bool simplify_division(values *self, int64_t divisor)
{
    ir_instruction *instruction = self->instruction;
    bool divides = instruction->opcode == IR_DIVIDE;
    if (divisor == 1)
        return divides ? values_become(self, IR_MOVE, self->in[0], NULL) : values_become_integer(self, 0);
    if (divisor <= 0 || divisor & (divisor - 1) ||
        (!(instruction->flags & IR_UNSIGNED) && self->in[0]->range.least < 0))
        return false;
    if (!divides) return become_with(self, IR_AND, self->in[0], divisor - 1);
    if (!become_with(self, IR_SHIFT_RIGHT, self->in[0], base_trailing_zeros((uint64_t)divisor))) return false;
    instruction->flags = IR_UNSIGNED;
    return true;
}

static bool simplify_with_constant(values *self, values_number *first, int64_t constant)
{
    ir_opcode opcode = self->instruction->opcode;
    const values_expression *source = &first->expression;
    bool is_identity = constant == 0, chains = has_constant_operand(first, opcode);
    int64_t earlier = chains ? source->second->constant->integer : 0;
    switch (opcode) {
    case IR_SUBTRACT: return become_with(self, IR_ADD, first, wrapping_sum(~constant, 1));
    case IR_ADD:
        if (chains && !is_identity)
            return become_with(self, IR_ADD, source->first, wrapping_sum(earlier, constant));
        break;
    case IR_MULTIPLY:
        if (!constant) return values_become_integer(self, 0);
        is_identity = constant == 1;
        break;
    case IR_AND:
        is_identity = constant == -1 ||
                      (first->range.least >= 0 && !(covering_mask(first->range.greatest) & ~constant));
        if (chains && !is_identity) return become_with(self, IR_AND, source->first, earlier & constant);
        break;
    case IR_XOR:
        if (constant == 1 && source->opcode == IR_COMPARE) return become_with(self, IR_COMPARE, first, 0);
        break;
    case IR_OR: break;
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_ROTATE_LEFT:
        is_identity = !(constant & (8 * ir_value_size(self->instruction->result) - 1));
        break;
    case IR_DIVIDE:
    case IR_REMAINDER: return simplify_division(self, constant);
    default: return false;
    }
    return is_identity && values_become(self, IR_MOVE, first, NULL);
}

/* C# masks a shift's count, as the instruction does. */
static bool unmask_count(values *self)
{
    const values_number *count = self->in[1];
    int64_t mask = 8 * ir_value_size(self->instruction->result) - 1;
    if (!has_constant_operand(count, IR_AND) || mask & ~count->expression.second->constant->integer)
        return false;
    ir_value *unmasked = values_operand(self, count->expression.first);
    if (unmasked) self->instruction->operands[1] = unmasked;
    return unmasked != NULL;
}

/* base + i * size */
static bool form_index(values *self, values_number *base, const values_number *scaled)
{
    bool shifts = has_constant_operand(scaled, IR_SHIFT_LEFT);
    if (!shifts && !has_constant_operand(scaled, IR_MULTIPLY)) return false;
    int64_t size = scaled->expression.second->constant->integer;
    if (shifts) size = (int64_t)1 << BASE_MIN(size & 63, 32);
    if (size <= 0 || size > UINT16_MAX || !values_become(self, IR_INDEX, base, scaled->expression.first))
        return false;
    self->instruction->size = (uint32_t)size;
    return true;
}

/* x << n | x >>> (width - n) */
static bool form_rotation(values *self, const values_number *left, const values_number *right)
{
    if (!has_constant_operand(left, IR_SHIFT_LEFT) || !has_constant_operand(right, IR_SHIFT_RIGHT))
        return false;
    const values_expression *up = &left->expression, *down = &right->expression;
    int64_t mask = 8 * ir_value_size(self->instruction->result) - 1,
            count = up->second->constant->integer & mask;
    return down->flags & IR_UNSIGNED && up->first == down->first &&
           count + (down->second->constant->integer & mask) == mask + 1 &&
           values_become(self, IR_ROTATE_LEFT, up->first, up->second);
}

static bool is_widened(const values_number *number)
{
    const values_expression *source = &number->expression;
    return source->opcode == IR_CONVERT && source->type == IR_I8 && source->first->expression.type == IR_I4;
}

static bool simplify_integers(values *self)
{
    ir_instruction *instruction = self->instruction;
    ir_opcode opcode = instruction->opcode;
    values_number *first = self->in[0], *second = self->in[1];
    if (values_is_integer(second)) return simplify_with_constant(self, first, second->constant->integer);
    if (first == second && (opcode == IR_SUBTRACT || opcode == IR_XOR)) return values_become_integer(self, 0);
    if (first == second && (opcode == IR_AND || opcode == IR_OR))
        return values_become(self, IR_MOVE, first, NULL);
    if ((opcode == IR_OR || opcode == IR_XOR || opcode == IR_ADD) &&
        (form_rotation(self, first, second) || form_rotation(self, second, first)))
        return true;
    if (opcode >= IR_SHIFT_LEFT && opcode <= IR_ROTATE_LEFT) return unmask_count(self);
    if (opcode != IR_ADD || instruction->result->type == IR_I4) return false;
    if (form_index(self, first, second) || form_index(self, second, first)) return true;
    if (!is_widened(second) || !values_operand(self, second->expression.first) ||
        !values_become(self, IR_INDEX, first, second))
        return false;
    instruction->size = 1;
    return true;
}

values_number *values_displace(values *self, values_number *base, int64_t offset)
{
    const values_expression *source = &base->expression;
    if (!offset) return base;
    if (source->opcode == IR_ADDRESS && offset >= -source->offset &&
        offset <= ir_value_size(source->subject) - source->offset) {
        values_expression moved = *source;
        moved.offset += offset;
        values_number *address = values_find(self, moved);
        address->proved = VALUES_IS_ADDRESS;
        return address;
    }
    values_number *sum =
        values_find(self, (values_expression){IR_ADD, IR_I8, .first = base,
                                              .second = values_integer(self, IR_I8, offset)});
    sum->in_array = base->in_array;
    return sum;
}

static void drop_needless_checks(values *self, bool is_exact, values_range range)
{
    ir_instruction *instruction = self->instruction;
    if (instruction->flags & IR_DIVISOR_CHECKED && values_is_not_null(self->in[1]) &&
        (instruction->flags & IR_UNSIGNED || self->in[1]->range.least >= 0 ||
         self->in[1]->range.greatest < -1 || self->in[0]->range.least >= 0))
        values_clear_flags(self, IR_DIVISOR_CHECKED);
    if (instruction->flags & IR_OVERFLOW_CHECKED && is_exact &&
        (!(instruction->flags & IR_UNSIGNED) ||
         (range.least >= 0 && self->in[0]->range.least >= 0 && self->in[1]->range.least >= 0)))
        values_clear_flags(self, IR_OVERFLOW_CHECKED | IR_UNSIGNED);
    if (instruction->opcode == IR_ADD && is_exact && !(instruction->flags & IR_NO_WRAP))
        instruction->flags |= IR_NO_WRAP;
}

static bool is_real(const values_number *number, double real)
{
    return number && number->constant && number->constant->integer == (int64_t)base_read64(&real);
}

static bool simplify_floats(values *self)
{
    ir_opcode opcode = self->instruction->opcode;
    if (opcode == IR_MULTIPLY && is_real(self->in[0], 1))
        return values_become(self, IR_MOVE, self->in[1], NULL);
    bool is_identity = opcode == IR_SUBTRACT
                           ? is_real(self->in[1], 0)
                           : (opcode == IR_MULTIPLY || opcode == IR_DIVIDE) && is_real(self->in[1], 1);
    return is_identity && values_become(self, IR_MOVE, self->in[0], NULL);
}

bool values_visit_arithmetic(values *self)
{
    ir_instruction *instruction = self->instruction;
    ir_type type = instruction->result->type;
    if (ir_is_float(type))
        return simplify_floats(self) || values_define(self, values_find(self, values_expression_of(self)));
    if (ir_opcode_effects[instruction->opcode] & IR_COMMUTES && values_is_integer(self->in[0]) &&
        !values_is_integer(self->in[1])) {
        ir_value *constant = instruction->operands[0];
        instruction->operands[0] = instruction->operands[1];
        instruction->operands[1] = constant;
        return true;
    }
    values_range range = {0};
    bool is_exact = find_range(self, &range) && contains(full_range(type), range);
    drop_needless_checks(self, is_exact, range);
    if (instruction->operand_count == 2 && !(instruction->flags & IR_CHECKS) && simplify_integers(self))
        return true;

    bool displaces = instruction->opcode == IR_ADD && type != IR_I4 && values_is_integer(self->in[1]) &&
                     !(instruction->flags & IR_CHECKS);
    values_number *number = displaces ? values_displace(self, self->in[0], self->in[1]->constant->integer)
                                      : values_find(self, values_expression_of(self));
    if (is_exact) values_limit(self, number, range);
    if (instruction->opcode == IR_OR && values_is_not_null(self->in[1])) values_learn_not_null(self, number);
    return values_define(self, number);
}

bool values_visit_index(values *self)
{
    ir_instruction *instruction = self->instruction;
    values_number *index = self->in[1];
    if (values_is_integer(index)) {
        bool is_unsigned = instruction->flags & IR_UNSIGNED && index->expression.type == IR_I4;
        uint64_t count =
            is_unsigned ? (uint32_t)index->constant->integer : (uint64_t)index->constant->integer;
        if (become_with(self, IR_ADD, self->in[0], (int64_t)(count * instruction->size))) return true;
    }
    ir_value *narrow = is_widened(index) ? values_operand(self, index->expression.first) : NULL;
    if (narrow) {
        instruction->operands[1] = narrow;
        instruction->flags = index->expression.flags & IR_UNSIGNED;
        return true;
    }
    if (index->range.least >= 0 && index->expression.type == IR_I4) instruction->flags |= IR_UNSIGNED;
    values_number *number = values_find(self, values_expression_of(self));
    number->in_array = self->in[0]->in_array;
    number->in_span |= (instruction->flags & IR_IN_SPAN) != 0;
    return values_define(self, number);
}

static bool become_conversion(values *self, values_number *source, unsigned flags)
{
    uint8_t storage = self->instruction->storage;
    if (!values_become(self, IR_CONVERT, source, NULL)) return false;
    self->instruction->storage = storage;
    self->instruction->flags = (uint16_t)flags;
    return true;
}

static bool visit_integer_conversion(values *self)
{
    ir_instruction *instruction = self->instruction;
    values_number *source = self->in[0];
    const values_expression *inner = &source->expression;
    vm_storage storage = instruction->storage;
    bool is_wide = instruction->result->type != IR_I4, was_wide = inner->type != IR_I4;
    values_range range = values_range_of(storage);
    bool is_natural = source->range.least >= 0, keeps_value = contains(range, source->range);
    if (keeps_value && (is_natural || (!(instruction->flags & IR_UNSIGNED) && storage != VM_STORAGE_U4 &&
                                       storage != VM_STORAGE_U8)))
        values_clear_flags(self, IR_OVERFLOW_CHECKED | IR_UNSIGNED);
    if (!(instruction->flags & IR_OVERFLOW_CHECKED)) {
        if (keeps_value && is_wide == was_wide && values_become(self, IR_MOVE, source, NULL)) return true;
        /* An earlier conversion that kept all the bits that this one does. */
        if (!is_wide && inner->opcode == IR_CONVERT && !ir_is_float(inner->first->expression.type) &&
            opt_storage_size(inner->detail) >= opt_storage_size(storage) &&
            become_conversion(self, inner->first, 0))
            return true;
    }
    if (is_wide && !was_wide && !is_natural && instruction->flags & IR_UNSIGNED)
        range = (values_range){0, UINT32_MAX};
    else if (keeps_value)
        range = source->range;
    values_expression expression = values_expression_of(self);
    if (is_wide && !(instruction->flags & IR_OVERFLOW_CHECKED)) expression.detail = VM_STORAGE_I8;
    values_number *number = values_find(self, expression);
    values_limit(self, number, range);
    return values_define(self, number);
}

/* The R4 that an R8 was made from, or NULL. */
static values_number *single_behind(const values_number *number)
{
    const values_expression *source = &number->expression;
    return source->opcode == IR_CONVERT && source->type == IR_R8 && source->first->expression.type == IR_R4
               ? source->first
               : NULL;
}

/* Rounding twice changes none of these. */
static bool compute_as_single(values *self)
{
    const values_expression *inner = &self->in[0]->expression;
    bool is_unary =
        inner->opcode == IR_SQUARE_ROOT || inner->opcode == IR_ABSOLUTE || inner->opcode == IR_NEGATE;
    values_number *single = single_behind(is_unary ? inner->first : self->in[0]);
    return single && values_become(self, is_unary ? inner->opcode : IR_MOVE, single, NULL);
}

bool values_visit_conversion(values *self)
{
    const ir_instruction *instruction = self->instruction;
    const values_expression *inner = &self->in[0]->expression;
    ir_type type = instruction->result->type;
    if (instruction->opcode == IR_CONVERT && !ir_is_float(type) && !ir_is_float(inner->type))
        return visit_integer_conversion(self);
    if (type == inner->type && values_become(self, IR_MOVE, self->in[0], NULL)) return true;
    if (instruction->opcode == IR_CONVERT
            ? type == IR_R4 && compute_as_single(self)
            : inner->opcode == IR_REINTERPRET && values_become(self, IR_MOVE, inner->first, NULL))
        return true;
    return values_define(self, values_find(self, values_expression_of(self)));
}

static bool become_test(values *self, ir_condition condition, values_number *first, values_number *second)
{
    if (!values_become(self, self->instruction->opcode, first, second)) return false;
    self->instruction->condition = (uint8_t)condition;
    return true;
}

bool values_simplify_test(values *self)
{
    ir_instruction *instruction = self->instruction;
    ir_condition condition = instruction->condition;
    values_number *first = self->in[0], *second = self->in[1];
    const values_expression *source = &first->expression;
    if (first->constant && !second->constant) {
        ir_value *constant = instruction->operands[0];
        instruction->operands[0] = instruction->operands[1];
        instruction->operands[1] = constant;
        instruction->condition = (uint8_t)ir_condition_swap(condition);
        return true;
    }
    if (!values_is_integer(second)) return false;
    if (values_is(second, 0) && (condition == IR_ABOVE || condition == IR_BELOW_EQUAL)) {
        instruction->condition = condition == IR_ABOVE ? IR_NOT_EQUAL : IR_EQUAL;
        return true;
    }
    if (source->opcode == IR_COMPARE) {
        values_answer if_false = values_decide(self, condition, values_integer(self, IR_I4, 0), second);
        if (if_false == values_decide(self, condition, values_integer(self, IR_I4, 1), second)) return false;
        condition = if_false == VALUES_YES
                        ? ir_condition_negate(source->detail, source->first->expression.type)
                        : source->detail;
        return become_test(self, condition, source->first, source->second);
    }
    if (is_widened(first) && condition <= IR_GREATER_EQUAL && !(source->flags & IR_UNSIGNED) &&
        second->constant->integer == (int32_t)second->constant->integer)
        return become_test(self, condition, source->first,
                           values_integer(self, IR_I4, second->constant->integer));
    return (source->opcode == IR_SUBTRACT || source->opcode == IR_XOR) && condition <= IR_NOT_EQUAL &&
           values_is(second, 0) && become_test(self, condition, source->first, source->second);
}

bool values_visit_comparison(values *self)
{
    ir_condition condition = self->instruction->condition;
    values_answer answer = values_decide(self, condition, self->in[0], self->in[1]);
    if (answer != VALUES_MAYBE) return values_become_integer(self, answer == VALUES_YES);
    if (values_simplify_test(self)) return true;
    if (condition == IR_NOT_EQUAL && values_is(self->in[1], 0) && self->in[0]->expression.type == IR_I4 &&
        contains((values_range){0, 1}, self->in[0]->range) && values_become(self, IR_MOVE, self->in[0], NULL))
        return true;
    values_number *number = values_find(self, values_expression_of(self));
    number->range = (values_range){BASE_MAX(number->range.least, 0), BASE_MIN(number->range.greatest, 1)};
    return values_define(self, number);
}
