/* What only vectors of floats have: changing between their sizes, lengths, rotations and matrices. */
#include "compiler/importer/vectors/vectors.h"

static ir_value *real(const import_expansion *self, double value)
{
    return ir_real(self->importer->function, IR_R4, value);
}

static ir_value *scalar(const import_expansion *self, ir_opcode opcode, ir_value *first, ir_value *second)
{
    return import_operate(self->importer, opcode, IR_R4, first, second, 0);
}

/* ---- Making vectors ---- */

static ir_value *insert(const import_expansion *self, vm_class *class, ir_value *vector, uint32_t lanes,
                        ir_value *value)
{
    ir_value *result = IMPORT_SIMD_AS(self, class, IR_SIMD_INSERT, VM_STORAGE_R4, vector, value);
    import_last(self->importer)->offset = (int32_t)lanes;
    return result;
}

static ir_value *pad_with_zeros(const import_expansion *self, vm_class *class, ir_value *vector)
{
    return insert(self, class, vector, 15 & ~import_floats_of(vector), real(self, 0));
}

/* The variant says whether new lanes must be zero. */
static ir_value *expand_cast(const import_expansion *self)
{
    uint32_t size = ir_value_size(self->in[0]);
    if (size < self->result->size && self->variant) return pad_with_zeros(self, self->result, self->in[0]);
    if (size != self->result->size) return IMPORT_SIMD(self, COPY, self->in[0]);
    ir_value *result = import_temporary(self->importer, self->result);
    return IR_EMIT(&self->importer->builder, IR_MOVE, result, self->in[0])->result;
}

static ir_value *expand_create(const import_expansion *self)
{
    ir_value *lanes[4];
    for (uint32_t i = 0; i < 4; i++)
        lanes[i] = i < self->count ? self->in[i] : real(self, 0);
    return import_simd_list(self, self->result, IR_SIMD_CREATE, VM_STORAGE_R4, lanes, 4);
}

static ir_value *expand_append(const import_expansion *self)
{
    ir_value *vector = self->in[0];
    for (uint32_t i = 1, lane = import_floats_of(vector) + 1; i < self->count; i++, lane <<= 1)
        vector = insert(self, self->result, vector, lane, self->in[i]);
    return vector;
}

/* ---- Lengths and directions ---- */

static ir_value *dot(const import_expansion *self, ir_value *first, ir_value *second)
{
    return IMPORT_SIMD_AS(self, vm_known.float32, IR_SIMD_DOT, VM_STORAGE_R4, first, second);
}

/* Of a vector, or between two. The variant says whether it is squared. */
static ir_value *expand_length(const import_expansion *self)
{
    ir_value *vector = self->count == 2 ? IMPORT_SIMD(self, SUBTRACT, self->in[0], self->in[1]) : self->in[0];
    ir_value *square = dot(self, vector, vector);
    return self->variant ? square : scalar(self, IR_SQUARE_ROOT, square, NULL);
}

static ir_value *expand_normalize(const import_expansion *self)
{
    return IMPORT_SIMD(self, DIVIDE_BY, self->in[0], expand_length(self));
}

static ir_value *expand_reflect(const import_expansion *self)
{
    ir_value *along = dot(self, self->in[0], self->in[1]);
    ir_value *factor = scalar(self, IR_NEGATE, scalar(self, IR_ADD, along, along), NULL);
    return IMPORT_SIMD(self, MULTIPLY_ADD, import_simd_broadcast(self, factor), self->in[1], self->in[0]);
}

static ir_value *expand_transform(const import_expansion *self)
{
    if (import_floats_of(self->in[0]) == 15) return IMPORT_SIMD(self, TRANSFORM, self->in[0], self->in[1]);
    return IMPORT_SIMD(self, TRANSFORM_POINT, self->in[0], self->in[1]);
}

static ir_value *expand_rotate(const import_expansion *self)
{
    ir_value *vector = self->in[0];
    uint32_t lanes = import_floats_of(vector);
    vm_class *wide = self->in[1]->class;
    if (!(lanes & 4)) vector = pad_with_zeros(self, wide, vector);
    if (!(lanes & 8)) vector = insert(self, wide, vector, 8, real(self, 1));
    return IMPORT_SIMD(self, ROTATE, vector, self->in[1]);
}

const import_vector_row import_geometry_rows[] = {
#include "manifest/simd_geometry.def"
    {0},
};
