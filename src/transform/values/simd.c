/* SIMD operations, and the lanes of their results. */
#include "transform/values/values.h"

static bool is_operation(const values_number *number, ir_simd simd)
{
    return number->expression.opcode == IR_SIMD && number->expression.detail == simd;
}

/* An expression has room for three operands, so a CREATE's are two halves. */
static values_number *number_half(values *self, ir_value *const *lanes)
{
    values_number *first = values_of(self, lanes[0]), *second = values_of(self, lanes[1]);
    return values_find(
        self, (values_expression){IR_SIMD, IR_VOID, IR_SIMD_COUNT, .first = first, .second = second});
}

values_number *values_lane_of(const values_number *vector, int64_t offset)
{
    if (offset % 4 || offset < 0 || offset >= 16) return NULL;
    unsigned lane = (unsigned)offset / 4;
    for (; is_operation(vector, IR_SIMD_INSERT); vector = vector->expression.first)
        if (vector->expression.offset >> lane & 1) return vector->expression.second;
    if (is_operation(vector, IR_SIMD_BROADCAST)) return vector->expression.first;
    if (!is_operation(vector, IR_SIMD_CREATE)) return NULL;
    const values_number *half = lane < 2 ? vector->expression.first : vector->expression.second;
    return lane % 2 ? half->expression.second : half->expression.first;
}

/* Operands may be of any size, so none need be resized first. */
static bool bypass_copies(values *self)
{
    bool changed = false;
    for (uint32_t i = 0; i < BASE_COUNT(self->in) && self->in[i]; i++) {
        if (!is_operation(self->in[i], IR_SIMD_COPY)) continue;
        ir_value *original = values_operand(self, self->in[i]->expression.first);
        if (!original || !ir_is_simd(original)) continue;
        self->instruction->operands[i] = original;
        self->changed = changed = true;
    }
    return changed;
}

bool values_visit_simd(values *self)
{
    const ir_instruction *instruction = self->instruction;
    if (bypass_copies(self)) return true;
    if (instruction->simd == IR_SIMD_COPY &&
        ir_value_size(instruction->result) == ir_value_size(instruction->operands[0]) &&
        values_become(self, IR_MOVE, self->in[0], NULL))
        return true;
    values_expression expression = values_expression_of(self);
    if (instruction->simd == IR_SIMD_CREATE) {
        expression.first = number_half(self, instruction->operands);
        expression.second = number_half(self, instruction->operands + 2);
        expression.subject = NULL;
    }
    return values_define(self, values_find(self, expression));
}
