/* Visiting one instruction: what is common to all, and the choice of a visitor for the rest. */
#include "transform/values/values.h"

#include "compiler/fold.h"

values_expression values_expression_of(const values *self)
{
    const ir_instruction *instruction = self->instruction;
    values_expression expression = {
        .opcode = instruction->opcode,
        .type = instruction->result ? instruction->result->type : IR_VOID,
        .detail = instruction->storage | instruction->condition,
        .flags = instruction->flags & (IR_UNSIGNED | IR_OVERFLOW_CHECKED | IR_TYPE_CHECKED),
        .size = instruction->result && instruction->result->type == IR_STRUCT
                    ? instruction->result->class->size
                    : instruction->size,
        .offset = instruction->offset,
        .first = self->in[0],
        .second = self->in[1],
        .subject = self->in[2],
    };
    /* The order of floats decides which NaN comes out. */
    if (ir_opcode_effects[instruction->opcode] & IR_COMMUTES && !ir_is_float(expression.type) &&
        !self->in[1]->constant && self->in[0]->id > self->in[1]->id) {
        expression.first = self->in[1];
        expression.second = self->in[0];
    }
    return expression;
}

void values_clear_flags(values *self, unsigned flags)
{
    self->changed |= (self->instruction->flags & flags) != 0;
    self->instruction->flags &= (uint16_t)~flags;
}

static bool is_call(const ir_instruction *instruction)
{
    return instruction->opcode >= IR_CALL && instruction->opcode <= IR_CALL_NATIVE;
}

static void rewrite(values *self, ir_opcode opcode, ir_value *first, ir_value *second)
{
    ir_instruction *instruction = self->instruction;
    if (instruction->flags & IR_NULL_CHECKED) {
        ir_builder builder = opt_builder_at(self->function, self->block, instruction);
        IR_EMIT(&builder, IR_CHECK_NULL, NULL, instruction->operands[0]);
        values_learn_address(self, self->in[0]);
    }
    opt_rewrite(self->function, instruction, opcode, first, second);
    self->changed = true;
}

bool values_become(values *self, ir_opcode opcode, values_number *first, values_number *second)
{
    ir_value *a = values_operand(self, first), *b = second ? values_operand(self, second) : NULL;
    if (!a || (second && !b)) return false;
    rewrite(self, opcode, a, b);
    return true;
}

bool values_become_integer(values *self, int64_t integer)
{
    return values_become(self, IR_MOVE, values_integer(self, self->instruction->result->type, integer), NULL);
}

bool values_drop(values *self)
{
    ir_remove(self->block, self->instruction);
    self->instruction = NULL;
    self->changed = true;
    return false;
}

bool values_assign(values *self, values_number *number)
{
    ir_value *result = self->instruction->result;
    if (result->flags & IR_ADDRESSED) values_record(self, (values_write){.places = OPT_FRAME});
    values_hold(self, result, number);
    return false;
}

/* Another thread may have written there since an earlier read. So what is known of that value holds for this
 * read only if a variable still has it, and can take the read's place. */
static values_number *tell_from_lost_reads(values *self, values_number *number)
{
    const ir_instruction *read = self->instruction;
    bool may_race =
        (read->opcode == IR_LOAD || read->opcode == IR_LOAD_ELEMENT) && !(read->flags & IR_INVARIANT);
    while (may_race && number->holders[0] && !values_operand(self, number)) {
        values_expression again = number->expression;
        again.subject = number;
        number = values_find(self, again);
        values_limit(self, number, values_range_of(again.detail));
    }
    return number;
}

bool values_define(values *self, values_number *number)
{
    ir_value *result = self->instruction->result;
    if (!number->constant && number->range.least == number->range.greatest &&
        !(self->instruction->flags & IR_CHECKS & ~IR_NULL_CHECKED))
        number = values_integer(self, result->type, number->range.least);
    number = tell_from_lost_reads(self, number);
    if (self->instruction->opcode != IR_MOVE) values_become(self, IR_MOVE, number, NULL);
    bool is_held =
        ir_is_register(result) && result->id < self->variable_count && self->held[result->id] == number;
    return is_held && self->instruction->opcode == IR_MOVE ? values_drop(self) : values_assign(self, number);
}

static bool visit_zero(values *self)
{
    ir_type type = self->instruction->result->type;
    if (self->instruction->flags & IR_UNNEEDED) return values_assign(self, values_unknown(self, type));
    if (type == IR_STRUCT) return values_assign(self, values_find(self, values_expression_of(self)));
    rewrite(self, IR_MOVE,
            ir_is_float(type) ? ir_real(self->function, type, 0) : ir_integer(self->function, type, 0), NULL);
    return true;
}

static bool visit_address(values *self)
{
    values_expression address = {IR_ADDRESS, IR_I8, .offset = self->instruction->offset,
                                 .subject = self->instruction->operands[0]};
    values_number *number = values_find(self, address);
    number->proved = VALUES_IS_ADDRESS;
    return values_assign(self, number);
}

static bool visit_check_range(values *self)
{
    if (values_decide(self, IR_BELOW, self->in[0], self->in[1]) == VALUES_YES) return values_drop(self);
    values_learn(self, IR_BELOW, self->in[0], self->in[1]);
    return false;
}

static bool visit_length(values *self)
{
    return values_define(self, values_length_of(self, self->in[0]));
}

static bool visit_other(values *self)
{
    const ir_instruction *instruction = self->instruction;
    bool is_pure = !ir_effects(instruction) || instruction->opcode == IR_THREAD_STATIC;
    if (is_pure && instruction->result && instruction->operand_count <= 3 &&
        instruction->opcode != IR_OUTER_ADDRESS) {
        values_number *number = values_find(self, values_expression_of(self));
        if (instruction->opcode == IR_THREAD_STATIC) values_learn_address(self, number);
        return values_define(self, number);
    }
    opt_places changed = opt_places_changed(instruction);
    if (changed) values_record(self, (values_write){.places = changed});
    ir_value *result = instruction->result;
    if (!result) return false;
    values_number *number = values_unknown(self, result->type);
    if (instruction->opcode == IR_CAUGHT_TARGET) number->range.least = IR_FIRST_TARGET;
    if (instruction->opcode == IR_CAUGHT) number->proved = VALUES_IS_ADDRESS;
    if (instruction->opcode != IR_CALL_NATIVE && result->type == IR_I4 && result->class &&
        is_call(instruction))
        number->range = values_range_of(result->class->storage);
    return values_assign(self, number);
}

static bool dispatch(values *self)
{
    ir_opcode opcode = self->instruction->opcode;
    ir_value *folded =
        self->in[0] && self->in[0]->constant ? ir_fold(self->function, self->instruction) : NULL;
    if (folded) {
        rewrite(self, IR_MOVE, folded, NULL);
        return true;
    }
    if (opcode >= IR_ADD && opcode <= IR_ABSOLUTE) return values_visit_arithmetic(self);
    switch (opcode) {
    case IR_MOVE: return values_define(self, self->in[0]);
    case IR_ZERO: return visit_zero(self);
    case IR_CONVERT:
    case IR_REINTERPRET: return values_visit_conversion(self);
    case IR_COMPARE: return values_visit_comparison(self);
    case IR_BRANCH: return values_simplify_test(self);
    case IR_SIMD: return values_visit_simd(self);
    case IR_GET:
    case IR_SET: return values_visit_part(self);
    case IR_ADDRESS: return visit_address(self);
    case IR_LOAD:
    case IR_STORE:
    case IR_CLEAR:
    case IR_OFFSET: return values_visit_access(self);
    case IR_LENGTH: return visit_length(self);
    case IR_CLASS_OF: return values_visit_class_of(self);
    case IR_INDEX: return values_visit_index(self);
    case IR_CHECK_NULL: return values_is_address(self->in[0]) && values_drop(self);
    case IR_CHECK_RANGE: return visit_check_range(self);
    case IR_LOAD_ELEMENT:
    case IR_STORE_ELEMENT:
    case IR_ELEMENT_ADDRESS: return values_visit_element(self);
    case IR_NEW:
    case IR_NEW_VECTOR:
    case IR_BOX: return values_visit_allocation(self);
    case IR_UNBOX:
    case IR_CAST:
    case IR_IS_INSTANCE: return values_visit_cast(self);
    case IR_KEEP_ALIVE: return self->in[0]->constant && values_drop(self);
    case IR_CALL_NATIVE: return values_simplify_copy(self) || visit_other(self);
    case IR_INITIALIZE: return values_visit_initialize(self) || (self->instruction && visit_other(self));
    case IR_CALL:
    case IR_CALL_VIRTUAL: return values_visit_call(self) || visit_other(self);
    default: return visit_other(self);
    }
}

static void number_operands(values *self)
{
    ir_instruction *instruction = self->instruction;
    self->in[0] = self->in[1] = self->in[2] = NULL;
    for (uint32_t i = 0; i < instruction->operand_count && instruction->opcode != IR_ADDRESS; i++) {
        ir_value *operand = instruction->operands[i];
        values_number *number = values_of(self, operand);
        if (i < BASE_COUNT(self->in)) self->in[i] = number;
        /* A reference that is not null is an object's address, but value numbers do not record types. */
        if (operand->type == IR_REFERENCE && values_is_not_null(number)) values_learn_address(self, number);
        ir_value *best = values_best(self, operand, number);
        if (instruction->opcode == IR_GET && !ir_is_variable(best)) continue;
        self->changed |= best != operand;
        if (!i && best->kind == IR_METHOD && ir_is_variable(operand) && instruction->opcode == IR_CALL) {
            instruction->flags &= (uint16_t)~IR_SETTLED;
            self->optimizer->has_open_calls = true;
        }
        instruction->operands[i] = best;
    }
}

/* An address is computed afresh for a call: that costs no more than moving it, and if the call is cold it
 * leaves the variable free elsewhere. */
static void refresh_addresses(values *self)
{
    ir_instruction *call = self->instruction;
    ir_builder builder = opt_builder_at(self->function, self->block, call);
    for (uint32_t i = 1; i < call->operand_count; i++) {
        if (call->operands[i]->type != IR_I8 || !ir_is_register(call->operands[i])) continue;
        const values_number *number = values_of(self, call->operands[i]);
        if (number->expression.opcode != IR_ADDRESS) continue;
        call->operands[i] = ir_variable_new(self->function, IR_I8, NULL);
        values_emit_address(&builder, call->operands[i], number);
    }
}

void values_emit_address(ir_builder *builder, ir_value *result, const values_number *address)
{
    IR_EMIT(builder, IR_ADDRESS, result, (ir_value *)address->expression.subject)->offset =
        (int32_t)address->expression.offset;
}

/* The start of a span is the same in each round of a loop, so a C compiler can test it once. The interpreter
 * tests an element's address for nothing, as part of the access. */
static void check_start_of_span(values *self, const values_number *element)
{
    ir_value *start = values_operand(self, element->expression.first);
    if (!start || self->optimizer->config->target == OPT_TARGET_INTERPRETER) return;
    ir_builder builder = opt_builder_at(self->function, self->block, self->instruction);
    IR_EMIT(&builder, IR_CHECK_NULL, NULL, start);
    values_clear_flags(self, IR_NULL_CHECKED);
    values_learn_address(self, element->expression.first);
}

void values_visit(values *self, ir_instruction *instruction)
{
    values_number *checked;
    self->instruction = instruction;
    do {
        number_operands(self);
        checked = instruction->flags & IR_NULL_CHECKED ? self->in[is_call(instruction)] : NULL;
        if (checked && values_is_address(checked))
            values_clear_flags(self, IR_NULL_CHECKED);
        else if (checked && checked->in_span)
            check_start_of_span(self, checked);
        if (instruction->opcode == IR_CHECK_NULL) checked = self->in[0];
        if (is_call(instruction)) refresh_addresses(self);
    } while (dispatch(self));
    if (checked) values_learn_address(self, checked);
}
