/* Putting lanes into vectors, taking them out, and moving them about. */
#include "compiler/importer/vectors/vectors.h"

/* ---- Constants ---- */

static ir_value *expand_count(const import_expansion *self)
{
    return import_simd_integer(self, (int32_t)import_lane_count(self));
}

static ir_value *expand_true(const import_expansion *self)
{
    return import_simd_integer(self, true);
}

/* The variant is each byte. */
static ir_value *expand_filled(const import_expansion *self)
{
    return import_simd_constant(self, VM_STORAGE_U1, self->variant);
}

static ir_value *expand_indices(const import_expansion *self)
{
    ir_function *function = self->importer->function;
    ir_type type = ir_type_of_storage(self->lanes);
    ir_value *indices[IMPORT_MOST_LANES];
    uint32_t count = type == IR_R4 ? 4 : import_lane_count(self);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = ir_is_float(type) ? ir_real(function, type, i) : ir_integer(function, type, i);
    if (type == IR_R4)
        return import_simd_list(self, self->result, IR_SIMD_CREATE, self->lanes, indices, count);
    return import_simd_pack(self, indices, count);
}

/* ---- Scalars ---- */

static ir_value *expand_broadcast(const import_expansion *self)
{
    return import_simd_broadcast(self, self->in[0]);
}

static ir_value *expand_pack(const import_expansion *self)
{
    return import_simd_pack(self, self->in, self->count);
}

static ir_value *expand_get(const import_expansion *self)
{
    return import_simd_lane(self, self->in[0], self->count > 1 ? (uint32_t)self->in[1]->integer : 0);
}

static ir_value *expand_with(const import_expansion *self)
{
    vm_class *lane = import_class_of_storage(self->lanes);
    ir_value *result = import_copy(self->importer, self->in[0]);
    import_set(self->importer, result, lane, (int32_t)(self->in[1]->integer * lane->size), self->in[2]);
    return result;
}

/* ---- Halves ---- */

static ir_value *expand_join(const import_expansion *self)
{
    ir_value *lower = import_get(self->importer, self->in[0], vm_known.int64, 0);
    ir_value *upper = import_get(self->importer, self->in[self->count - 1], vm_known.int64, 0);
    return IMPORT_SIMD_ON(self, JOIN, VM_STORAGE_I8, lower, upper);
}

static ir_value *expand_upper(const import_expansion *self)
{
    return IMPORT_SIMD_ON(self, PERMUTE, VM_STORAGE_I4, self->in[0],
                          import_simd_integer(self, IMPORT_SWAP_HALVES));
}

/* ---- Memory ---- */

/* The address is the argument at `position`. Any that follows is a number of lanes to add. */
static import_item address_at(const import_expansion *self, uint32_t position)
{
    import_item address = self->address;
    if (self->count == position + 1) return address;
    ir_value *base = import_compute(self->importer, &address);
    return import_item_of(
        import_index(self->importer, base, self->in[position + 1], import_lane_size(self->lanes), 0));
}

static ir_value *expand_load(const import_expansion *self)
{
    return import_load(self->importer, address_at(self, 0), self->result, NULL);
}

static ir_value *expand_store(const import_expansion *self)
{
    import_store(self->importer, address_at(self, 1), self->vector, NULL, import_item_of(self->in[0]));
    return NULL;
}

/* ---- Shuffles and signs ---- */

/* Lanes of 2 and 8 bytes are shuffled as pairs of their halves: index n becomes 2n and 2n + 1. */
static ir_value *expand_shuffle(const import_expansion *self)
{
    ir_value *indices = self->in[1];
    uint32_t size = import_lane_size(self->lanes);
    if (size == 2 || size == 8) {
        vm_storage lanes = import_integer_lanes(self->lanes, true);
        uint64_t upper_one = (uint64_t)1 << 4 * size;
        ir_value *last = import_simd_constant(self, lanes, import_lane_count(self) - 1);
        ir_value *out_of_range = IMPORT_SIMD_ON(self, LESS, lanes, last, indices);
        ir_value *factor = import_simd_constant(self, lanes, 2 * upper_one + 2);
        indices = IMPORT_SIMD_ON(self, MULTIPLY, lanes, indices, factor);
        indices = IMPORT_SIMD(self, OR, indices, import_simd_constant(self, lanes, upper_one));
        indices = IMPORT_SIMD(self, OR, indices, out_of_range);
    }
    return IMPORT_SIMD_ON(self, SHUFFLE, size <= 2 ? VM_STORAGE_I1 : VM_STORAGE_R4, self->in[0], indices);
}

static ir_value *expand_signs(const import_expansion *self)
{
    return import_simd_signs(self, self->lanes, self->in[0]);
}

const import_vector_row import_element_rows[] = {
#include "manifest/simd_elements.def"
    {0},
};
