/* What the expansions are written in. */
#include "compiler/importer/vectors/vectors.h"

#include "compiler/simd.h"

/* What an instruction has as its storage. */
static vm_storage spelling_of(ir_simd simd, vm_storage lanes)
{
    if (ir_simd_function_of(simd, lanes)) return lanes;
    if (lanes == VM_STORAGE_R4 || simd == IR_SIMD_COPY || ir_simd_is_bitwise(simd)) return VM_STORAGE_VOID;
    BASE_ASSERT(import_lanes_are_unsigned(lanes));
    return import_integer_lanes(lanes, false);
}

ir_value *import_simd_list(const import_expansion *self, vm_class *class, ir_simd simd, vm_storage lanes,
                           ir_value *const *operands, uint32_t count)
{
    ir_value *result = import_temporary(self->importer, class);
    ir_instruction *instruction = ir_emit_list(&self->importer->builder, IR_SIMD, result, operands, count);
    instruction->simd = (uint8_t)simd;
    instruction->storage = (uint8_t)spelling_of(simd, lanes);
    if (ir_simd_takes_lanes(instruction)) instruction->offset = (int32_t)import_floats_of(operands[0]);
    return result;
}

ir_value *import_simd_integer(const import_expansion *self, int32_t integer)
{
    return ir_integer(self->importer->function, IR_I4, integer);
}

static ir_value *word(const import_expansion *self, uint64_t bits)
{
    return ir_integer(self->importer->function, IR_I8, (int64_t)bits);
}

ir_value *import_simd_constant(const import_expansion *self, vm_storage lanes, uint64_t bits)
{
    uint64_t one_lane = UINT64_MAX >> (64 - 8 * import_lane_size(lanes));
    ir_value *half = word(self, (bits & one_lane) * (UINT64_MAX / one_lane));
    return IMPORT_SIMD_ON(self, JOIN, VM_STORAGE_I8, half, half);
}

ir_value *import_simd_broadcast(const import_expansion *self, ir_value *scalar)
{
    if (scalar->kind == IR_INTEGER || (scalar->kind == IR_REAL && scalar->type == IR_R8))
        return import_simd_constant(self, self->lanes, (uint64_t)scalar->integer);
    return IMPORT_SIMD(self, BROADCAST, scalar);
}

ir_value *import_simd_one(const import_expansion *self)
{
    ir_type type = ir_type_of_storage(self->lanes);
    if (!ir_is_float(type)) return import_simd_constant(self, self->lanes, 1);
    return import_simd_broadcast(self, ir_real(self->importer->function, type, 1));
}

/* The scalar's bits at the bottom of a word, with zeros above them. */
static ir_value *bits_of(const import_expansion *self, ir_value *scalar)
{
    if (scalar->type == IR_R8) return import_reinterpret(self->importer, scalar);
    scalar = import_convert_value(self->importer, scalar, import_integer_lanes(self->lanes, true), 0);
    return import_convert_value(self->importer, scalar, VM_STORAGE_U8, IR_UNSIGNED);
}

ir_value *import_simd_pack(const import_expansion *self, ir_value *const *scalars, uint32_t count)
{
    ir_value *halves[2] = {word(self, 0), word(self, 0)};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t start = 8 * import_lane_size(self->lanes) * i;
        ir_value *bits = bits_of(self, scalars[i]), **half = &halves[start / 64];
        if (start % 64) {
            bits = import_operate(self->importer, IR_SHIFT_LEFT, IR_I8, bits,
                                  import_simd_integer(self, (int32_t)(start % 64)), 0);
            bits = import_operate(self->importer, IR_OR, IR_I8, *half, bits, 0);
        }
        *half = bits;
    }
    return IMPORT_SIMD_ON(self, JOIN, VM_STORAGE_I8, halves[0], halves[1]);
}

ir_value *import_simd_lane(const import_expansion *self, ir_value *vector, uint32_t lane)
{
    vm_class *class = import_class_of_storage(self->lanes);
    return import_get(self->importer, vector, class, (int32_t)(lane * class->size));
}

ir_value *import_simd_signs(const import_expansion *self, vm_storage lanes, ir_value *vector)
{
    uint32_t size = import_lane_size(lanes);
    ir_value *signs = IMPORT_SIMD_AS(self, vm_known.int32, IR_SIMD_SIGNS,
                                     size == 4 ? VM_STORAGE_R4 : import_integer_lanes(lanes, false), vector);
    if (size == 4 || !import_is_half(self)) return signs;
    return import_operate(self->importer, IR_AND, IR_I4, signs,
                          import_simd_integer(self, (1 << 8 / size) - 1), 0);
}

ir_value *import_expand_operation(const import_expansion *self)
{
    ir_simd simd = self->variant & IMPORT_OPERATION_MASK;
    vm_class *class = ir_simd_operations[simd].form[0] == 'v' ? self->temporary : self->result;
    if (self->variant & IMPORT_SWAPPED)
        return IMPORT_SIMD_AS(self, class, simd, self->lanes, self->in[1], self->in[0]);
    return import_simd_list(self, class, simd, self->lanes, self->in, self->count);
}
