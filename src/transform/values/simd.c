/* SIMD operations, and the lanes of their results. */
#include "transform/values/values.h"

#include "compiler/simd.h"

/* An expression's detail is the operation, and its flags are the lane type. */
static bool is_typed(const values_number *number, ir_simd simd, vm_storage lanes)
{
    const values_expression *expression = &number->expression;
    return expression->opcode == IR_SIMD && expression->detail == simd && expression->flags == lanes;
}

static bool is_operation(const values_number *number, ir_simd simd)
{
    return is_typed(number, simd, VM_STORAGE_VOID);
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

/* ---- Constants ---- */

/* Of a vector or an integer. */
static bool read_constant(const values_number *number, ir_simd_slot *bits)
{
    const values_expression *expression = &number->expression;
    *bits = (ir_simd_slot){0};
    if (values_is_integer(number)) {
        bits->words[0] = (uint64_t)number->constant->integer;
        return true;
    }
    if (!is_typed(number, IR_SIMD_JOIN, VM_STORAGE_I8)) return expression->opcode == IR_ZERO;
    if (!values_is_integer(expression->first) || !values_is_integer(expression->second)) return false;
    *bits = (ir_simd_slot){
        {(uint64_t)expression->first->constant->integer, (uint64_t)expression->second->constant->integer}};
    return true;
}

static bool become_typed(values *self, ir_simd simd, vm_storage lanes, ir_value *first, ir_value *second)
{
    opt_rewrite(self->function, self->instruction, IR_SIMD, first, second);
    self->instruction->simd = (uint8_t)simd;
    self->instruction->storage = (uint8_t)lanes;
    return self->changed = true;
}

static uint64_t combine_bits(ir_simd simd, uint64_t a, uint64_t b, uint64_t c)
{
    switch (simd) {
    case IR_SIMD_AND: return a & b;
    case IR_SIMD_OR: return a | b;
    case IR_SIMD_XOR: return a ^ b;
    case IR_SIMD_AND_NOT: return a & ~b;
    case IR_SIMD_NOT: return ~a;
    default: return (a & b) | (~a & c);
    }
}

/* Reals are left to the target, which decides what NaN they give. */
static bool fold(values *self)
{
    const ir_instruction *instruction = self->instruction;
    ir_simd simd = (ir_simd)instruction->simd;
    bool is_on_integers = instruction->storage && instruction->storage <= VM_STORAGE_U8;
    if (simd == IR_SIMD_JOIN || !(is_on_integers || ir_simd_is_bitwise(simd))) return false;
    ir_simd_slot slots[BASE_COUNT(self->in)] = {0};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!read_constant(self->in[i], &slots[i])) return false;
    uint64_t *words = slots[0].words;
    if (is_on_integers) ir_simd_function_of(simd, (vm_storage)instruction->storage)(slots);
    for (int i = 0; !is_on_integers && i < 2; i++)
        words[i] = combine_bits(simd, words[i], slots[1].words[i], slots[2].words[i]);
    if (!ir_is_simd(instruction->result)) return values_become_integer(self, (int64_t)words[0]);
    return become_typed(self, IR_SIMD_JOIN, VM_STORAGE_I8,
                        ir_integer(self->function, IR_I8, (int64_t)words[0]),
                        ir_integer(self->function, IR_I8, (int64_t)words[1]));
}

/* A shuffle of 32-bit lanes by constants that are all in range. */
static bool become_permutation(values *self)
{
    const ir_instruction *instruction = self->instruction;
    ir_simd_slot indices;
    if (instruction->simd != IR_SIMD_SHUFFLE || instruction->storage || !read_constant(self->in[1], &indices))
        return false;
    uint32_t order = 0;
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint32_t index = (uint32_t)(indices.words[lane / 2] >> 32 * (lane % 2));
        if (index >= 4) return false;
        order |= index << 2 * lane;
    }
    return become_typed(self, IR_SIMD_PERMUTE, VM_STORAGE_I4, instruction->operands[0],
                        ir_integer(self->function, IR_I4, order));
}

/* ---- Visiting ---- */

bool values_visit_simd(values *self)
{
    const ir_instruction *instruction = self->instruction;
    if (bypass_copies(self) || fold(self) || become_permutation(self)) return true;
    if (instruction->simd == IR_SIMD_COPY &&
        ir_value_size(instruction->result) == ir_value_size(instruction->operands[0]) &&
        values_become(self, IR_MOVE, self->in[0], NULL))
        return true;
    values_expression expression = values_expression_of(self);
    expression.detail = instruction->simd;
    expression.flags = instruction->storage;
    if (instruction->simd == IR_SIMD_CREATE) {
        expression.first = number_half(self, instruction->operands);
        expression.second = number_half(self, instruction->operands + 2);
        expression.subject = NULL;
    }
    return values_define(self, values_find(self, expression));
}
