/* Expanding the methods of Vector128<T>, Vector64<T>, Vector<T> and the other vectors of System.Numerics.
 * Each expansion does the very arithmetic that .NET does, in its order. What has none runs CoreLib's IL.
 *
 * A method is known by its name and its form, which has a letter for the result and for each argument, `this`
 * too. A constructor counts as the Create that returns its class.
 *
 *     v  a Vector2 or Vector4         3  a Vector3        q  a Quaternion     p  a Plane     m  a Matrix4x4
 *     g  a generic vector of floats                       d  of doubles       n  of integers
 *     f  a float      i  an int or uint      s  another number      b  a bool      a  an address      -  void
 *
 * In a row, these stand for any of several:
 *
 *     v  v, 3 or g        V  those or q        F  those, q or p       R  those or d       X  those, d or n
 *     W  g, d or n        N  d or n            *  any vector          S  any number       +  two or more
 * numbers k  an int that is constant, and names a lane          Q  W, if it has 16 bytes */
#ifndef GRAFT_COMPILER_IMPORTER_VECTORS_VECTORS_H
#define GRAFT_COMPILER_IMPORTER_VECTORS_VECTORS_H

#include "compiler/importer/intrinsics.h"

enum {
    IMPORT_MOST_LANES = 16,
    IMPORT_SWAP_HALVES = 0x4E, /* For a PERMUTE. */
    /* Added to an operation, in a row's variant. */
    IMPORT_SWAPPED = 1 << 8,
    IMPORT_OPERATION_MASK = 0xFF,
};

typedef struct import_expansion {
    importer *importer;
    vm_class *result;
    vm_class *vector;    /* Of the first vector among the arguments, the result and the method's owner. */
    vm_class *temporary; /* For the vectors on the way: the result's class if it can be, else that one. */
    vm_storage lanes;    /* The type of that one's. */
    ir_value
        *in[IMPORT_MOST_LANES]; /* With the value of `this`, but for a constructor. NULL for an address. */
    import_item address;
    uint32_t count;
    unsigned variant;
} import_expansion;

/* A * stands for any further words of a name, so that "As*" is AsByte and not Asin. The first row that fits
 * is taken. A table ends with a row of zeros. */
typedef struct import_vector_row {
    const char *name;
    const char *form;
    ir_value *(*expand)(const import_expansion *self); /* NULL if the method returns nothing. */
    unsigned variant;
} import_vector_row;

extern const import_vector_row import_geometry_rows[], import_element_rows[], import_arithmetic_rows[];

/* ---- Lane types ---- */

/* VM_STORAGE_VOID if the class is no vector, or one of something that .NET has none of. */
vm_storage import_lanes_of(const vm_class *class);

BASE_INLINE uint32_t import_lane_size(vm_storage lanes)
{
    return import_class_of_storage(lanes)->size;
}

BASE_INLINE bool import_lanes_are_unsigned(vm_storage lanes)
{
    return lanes == VM_STORAGE_U1 || lanes == VM_STORAGE_U2 || lanes == VM_STORAGE_U4 ||
           lanes == VM_STORAGE_U8;
}

/* The integers of the same size. */
BASE_INLINE vm_storage import_integer_lanes(vm_storage lanes, bool is_unsigned)
{
    return (vm_storage)(VM_STORAGE_I1 + 2 * base_trailing_zeros(import_lane_size(lanes)) + is_unsigned);
}

BASE_INLINE uint32_t import_lane_count(const import_expansion *self)
{
    return self->vector->size / import_lane_size(self->lanes);
}

/* Whether it is a Vector2 or a Vector64, so that the upper half of a register holds anything. */
BASE_INLINE bool import_is_half(const import_expansion *self)
{
    return self->vector->size == 8;
}

/* The set of a vector's floats: see simd.def. */
BASE_INLINE uint32_t import_floats_of(const ir_value *vector)
{
    return (1U << vector->class->size / sizeof(float)) - 1;
}

/* ---- Emitting: emit.c ---- */

/* Into a new variable of `class`. A LANE_SIMD is given all the floats of its first operand. */
ir_value *import_simd_list(const import_expansion *self, vm_class *class, ir_simd simd, vm_storage lanes,
                           ir_value *const *operands, uint32_t count);
#define IMPORT_SIMD_AS(self, class, simd, lanes, ...)                            \
    import_simd_list(self, class, simd, lanes, (ir_value *const[]){__VA_ARGS__}, \
                     sizeof((ir_value *const[]){__VA_ARGS__}) / sizeof(ir_value *))
/* These give a vector: IMPORT_SIMD(self, ADD, a, b) adds lanes of the method's own type. */
#define IMPORT_SIMD_ON(self, NAME, lanes, ...) \
    IMPORT_SIMD_AS(self, (self)->temporary, IR_SIMD_##NAME, lanes, __VA_ARGS__)
#define IMPORT_SIMD(self, NAME, ...) IMPORT_SIMD_ON(self, NAME, (self)->lanes, __VA_ARGS__)

ir_value *import_simd_integer(const import_expansion *self, int32_t integer);
/* A vector with these bits in each lane. */
ir_value *import_simd_constant(const import_expansion *self, vm_storage lanes, uint64_t bits);
ir_value *import_simd_broadcast(const import_expansion *self, ir_value *scalar);
ir_value *import_simd_one(const import_expansion *self);
/* A vector of these integers or doubles, and then zeros. */
ir_value *import_simd_pack(const import_expansion *self, ir_value *const *scalars, uint32_t count);
ir_value *import_simd_lane(const import_expansion *self, ir_value *vector, uint32_t lane);

/* Bit n is the top bit of lane n, where lanes are of this type. */
ir_value *import_simd_signs(const import_expansion *self, vm_storage lanes, ir_value *vector);

/* Gives the arguments to the operation that the variant names. */
ir_value *import_expand_operation(const import_expansion *self);

/* For the tables. */
#define IMPORT_PLAIN(name, form, operation)                      \
    {                                                            \
        name, form, import_expand_operation, IR_SIMD_##operation \
    }
#define IMPORT_OPERATOR(operator, method, form, expand, variant) \
    {"op_" operator, form, expand, variant},                     \
    {                                                            \
        method, form, expand, variant                            \
    }
#define IMPORT_PLAIN_OPERATOR(operator, method, form, operation) \
    IMPORT_OPERATOR(operator, method, form, import_expand_operation, IR_SIMD_##operation)

#endif
