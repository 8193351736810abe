/* The program's values, as the debugger handles them.
 *
 * A debug_value holds references and pointers into objects, so it must be where the collector looks: on the C
 * stack, or in a root block. All work happens within a debug_evaluation. Once that has failed, every function
 * in this folder does nothing and gives an empty value, so a caller checks once, at the end. None leaves an
 * exception pending. */
#ifndef GRAFT_DEBUG_VALUES_VALUE_H
#define GRAFT_DEBUG_VALUES_VALUE_H

#include "metadata/pdb.h"
#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/types/field.h"
#include "vm/types/method.h"

typedef struct debug_value {
    vm_class *type; /* Loaded. NULL for `null` itself. */
    void *address;  /* NULL if the value is in `slot`, which a struct never is. */
    vm_slot slot;
    bool is_variable; /* It may be assigned. */
    bool is_constant;
    bool is_type; /* It stands for `type`, to the left of a static member. */
    bool is_base; /* It is `base`: it has only the members of `type`, and calls on it are not dispatched. */
} debug_value;

/* A call whose variables an expression can name. */
typedef struct debug_scope {
    vm_method *method;
    uint32_t il_offset;
    const meta_pdb *pdb; /* Or NULL. */
    meta_token pdb_token;
    uint8_t *variables; /* Its arguments and then its locals, or NULL if they cannot be read. */
    meta_token locals;  /* Their signature. */
} debug_scope;

typedef struct debug_evaluation {
    const debug_scope *scope;   /* Or NULL. */
    const debug_value *subject; /* Or NULL. `$` names it, and without a scope so does `this`. */
    obj_object *exception;      /* What `$exception` names, or NULL. */
    const bool *is_cancelled;   /* Or NULL. Another thread may set it, and then no further call is made. */
    bool is_passive;            /* It reads properties, but calls no other method and assigns nothing. */
    unsigned depth;             /* Of evaluations within evaluations. */
    bool has_failed;
    base_error error;
} debug_evaluation;

/* Each keeps the first failure. The second is for a call that was given `cause`, or that threw if it is NULL.
 */
debug_value debug_fail(debug_evaluation *self, const char *format, ...) BASE_PRINTF(2, 3);
debug_value debug_fail_with(debug_evaluation *self, const base_error *cause);

/* As C# spells it, for use within one expression. */
typedef struct debug_type_name {
    char text[200];
} debug_type_name;
debug_type_name debug_name_of(const vm_class *type);

/* ---- Making and reading values ---- */

BASE_INLINE const void *debug_bytes(const debug_value *value)
{
    return value->address ? value->address : &value->slot;
}

BASE_INLINE bool debug_is_reference(const debug_value *value)
{
    return !value->is_type && (!value->type || value->type->storage == VM_STORAGE_REFERENCE);
}

/* NULL unless it is a reference to something. */
obj_object *debug_object_of(const debug_value *value);

BASE_INLINE bool debug_is_null(const debug_value *value)
{
    return debug_is_reference(value) && !debug_object_of(value);
}

debug_value debug_boolean(bool truth);
debug_value debug_reference(obj_object *object);
/* Takes the result of a function that throws when it gives NULL. */
debug_value debug_made(debug_evaluation *self, void *object);
/* The variable at the address. A byref gives what it refers to. */
debug_value debug_variable(debug_evaluation *self, vm_class *type, void *address);
debug_value debug_zero(debug_evaluation *self, vm_class *type);
debug_value debug_type(debug_evaluation *self, vm_class *type);
/* From the bytes that a Constant row or a PDB has for an element type. */
debug_value debug_constant(debug_evaluation *self, vm_class *type, meta_element element, meta_blob bytes);
/* `flags` are a System.Decimal's: the scale from bit 16, and the sign in bit 31. */
debug_value debug_decimal(debug_evaluation *self, uint32_t flags, uint32_t high, uint64_t low);
/* A copy that later assignments leave alone. */
debug_value debug_copy(debug_evaluation *self, debug_value value);

/* What is really there: an object by its own class, a box's contents, and a Nullable's value or null. */
debug_value debug_actual(debug_value value);
/* Whether it is an object that was declared or cast as another type than its class. As in C#, that type's
 * members come before any that hide them. */
bool debug_is_upcast(debug_value value);
obj_object *debug_box(debug_evaluation *self, debug_value value);
void debug_assign(debug_evaluation *self, debug_value target, debug_value value);

/* ---- Numbers, which include char and enums ---- */

typedef struct debug_number {
    meta_element kind; /* As C# promotes it: I4, U4, I8, U8, R4 or R8. */
    uint64_t integer;  /* Extended to 64 bits. */
    double real;
} debug_number;

bool debug_is_number(const vm_class *type);
debug_number debug_number_of(const debug_value *value);
/* Converts as an unchecked cast does. */
debug_value debug_from_number(vm_class *type, debug_number number);

BASE_INLINE bool debug_is_real(debug_number number)
{
    return number.kind == META_ELEMENT_R4 || number.kind == META_ELEMENT_R8;
}

BASE_INLINE debug_value debug_integer(int32_t integer)
{
    return (debug_value){.type = vm_known.int32, .slot.i8 = integer};
}

/* ---- Conversions: convert.c ---- */

enum {
    DEBUG_NO_CONVERSION = -1
};

/* Of the implicit conversion. Overloads are chosen by the least. */
int debug_conversion_cost(debug_value value, vm_class *type);
debug_value debug_convert(debug_evaluation *self, debug_value value, vm_class *type, bool is_explicit);
bool debug_is_instance(debug_value value, vm_class *type);
bool debug_truth(debug_evaluation *self, debug_value value);

#endif
