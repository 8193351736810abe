/* Value numbering along the dominator tree.
 *
 * The IR is never put in SSA form. Instead the walk keeps, for each variable, the number of the value that it
 * holds, and forgets at each join those that may have been assigned since the join's dominator. A value can
 * be used again for as long as some variable still holds it.
 *
 * A number means the same on every path. What is known about it does not: each change to that goes through
 * VALUES_SET, and is undone when the walk leaves the block's subtree. */
#ifndef GRAFT_TRANSFORM_VALUES_VALUES_H
#define GRAFT_TRANSFORM_VALUES_VALUES_H

#include "transform/alias.h"
#include "transform/graph.h"

typedef struct values_number values_number;
typedef struct values_write values_write;

/* What a number was computed from. It has no padding, and is compared as bytes. */
typedef struct values_expression {
    uint8_t opcode; /* An ir_opcode, or one of the three below. */
    uint8_t type;
    uint8_t detail; /* The storage or the condition. */
    uint8_t flags;
    uint32_t size;
    int64_t offset;
    values_number *first, *second;
    const void *subject; /* For a load, the last write that it may see. For an ADDRESS, the variable. */
} values_expression;

enum {
    VALUES_UNKNOWN = IR_OPCODE_COUNT,
    VALUES_CONSTANT,
    VALUES_RELATION, /* Not a value: it carries what is known of how its two operands compare. */
    VALUES_HOLDERS = 3,
};

/* What may be proved of a word. A pointer that has only been compared with null may still be near it. */
enum {
    VALUES_IS_NOT_NULL = 1,
    VALUES_IS_ADDRESS, /* It would pass a null check. */
};

typedef struct values_range {
    int64_t least, greatest;
} values_range;

struct values_number {
    values_expression expression;
    values_number *next; /* In its bucket. */
    uint32_t id;
    bool in_array; /* It points among an array's elements. */
    bool in_span;  /* It is an INDEX with IR_IN_SPAN. */
    ir_value *constant;

    /* What is known here. */
    ir_value *holders[VALUES_HOLDERS]; /* Oldest first. Some may hold something else by now. */
    values_range range;                /* Signed. */
    /* For a word, 0, VALUES_IS_NOT_NULL or VALUES_IS_ADDRESS. For a relation, the outcomes that are ruled
     * out. For a check, 1 if it has been made. */
    uint64_t proved;
    vm_class *exact;    /* If it is not null, its class... */
    vm_class *instance; /* ...and one that it can be cast to. */
};

/* The state of memory, as a chain that leads back through what has changed it. */
struct values_write {
    const values_write *previous;
    opt_places places;
    /* The rest is set if it is known exactly what was written. */
    values_number *base, *index;
    int64_t offset;
    uint32_t size;
    vm_storage storage;
    values_number *value; /* NULL if the bytes were cleared. */
};

typedef struct values_change {
    void *place;
    uint64_t old;
} values_change;

typedef struct values {
    optimizer *optimizer;
    ir_function *function;
    values_number **buckets;
    uint32_t bucket_mask;
    uint32_t number_count;
    BASE_VECTOR(values_change) changes;
    values_number **held;    /* By variable id. */
    bool *never_negative;    /* By variable id. */
    uint32_t variable_count; /* Those that are added during the walk are not followed. */
    const values_write *memory;

    /* The instruction being visited, and the numbers of its first operands. */
    ir_block *block;
    ir_instruction *instruction;
    values_number *in[3];
    bool changed;
} values;

/* For any field of eight bytes. */
#define VALUES_SET(self, place, value) (values_remember(self, (void *)&(place)), (place) = (value))

/* ---- numbers.c ---- */

void values_remember(values *self, void *place);
void values_undo(values *self, uint32_t change_count);

values_number *values_unknown(values *self, ir_type type);
values_number *values_find(values *self, values_expression expression);
values_number *values_integer(values *self, ir_type type, int64_t integer);
values_number *values_of(values *self, ir_value *value);
/* A constant, or a variable that holds it now; else NULL. */
ir_value *values_operand(values *self, values_number *number);
/* The best thing to read in place of a value with this number. */
ir_value *values_best(values *self, ir_value *value, values_number *number);
void values_hold(values *self, ir_value *variable, values_number *number);

BASE_INLINE bool values_is_integer(const values_number *number)
{
    return number->constant && number->constant->kind == IR_INTEGER;
}

BASE_INLINE bool values_is(const values_number *number, int64_t integer)
{
    return values_is_integer(number) && number->constant->integer == integer;
}

/* ---- facts.c ---- */

typedef enum values_answer {
    VALUES_NO,
    VALUES_YES,
    VALUES_MAYBE,
} values_answer;

values_range values_range_of(vm_storage storage);
void values_limit(values *self, values_number *number, values_range range);
bool values_is_not_null(const values_number *number);
void values_learn_not_null(values *self, values_number *number);
bool values_is_address(const values_number *number);
void values_learn_address(values *self, values_number *number);
void values_learn_class(values *self, values_number *object, vm_class *class);
void values_learn_instance(values *self, values_number *object, vm_class *class);
values_answer values_decide(values *self, ir_condition condition, values_number *first,
                            values_number *second);
void values_learn(values *self, ir_condition condition, values_number *first, values_number *second);
/* Finds the variables that count upwards from zero, and those that are copied from them. */
void values_find_counters(values *self);

/* ---- instructions.c ----
 *
 * A visitor returns true if it has made the instruction another, which is then visited afresh. Otherwise it
 * has given the result a number. */

void values_visit(values *self, ir_instruction *instruction);
values_expression values_expression_of(const values *self);
/* Gives the result this number, and makes the instruction a move if the value is at hand. Returns false. */
bool values_define(values *self, values_number *number);
/* The same, for an instruction that must stay. */
bool values_assign(values *self, values_number *number);
/* Each returns false, with nothing changed, unless the operands are at hand. A null check is kept. */
bool values_become(values *self, ir_opcode opcode, values_number *first, values_number *second);
bool values_become_integer(values *self, int64_t integer);
/* Returns false. */
bool values_drop(values *self);
/* Computes an ADDRESS number again. */
void values_emit_address(ir_builder *builder, ir_value *result, const values_number *address);
void values_clear_flags(values *self, unsigned flags);

/* ---- arithmetic.c, simd.c, memory.c, types.c ---- */

bool values_visit_arithmetic(values *self);
bool values_visit_conversion(values *self);
/* For a COMPARE or a BRANCH. Says whether it changed the operands. */
bool values_simplify_test(values *self);
bool values_visit_comparison(values *self);
bool values_visit_index(values *self);
/* The number of base + offset. */
values_number *values_displace(values *self, values_number *base, int64_t offset);

bool values_visit_simd(values *self);
/* The number of the float at this offset in a SIMD value, if it was put there as one; else NULL. */
values_number *values_lane_of(const values_number *vector, int64_t offset);

bool values_visit_part(values *self);
bool values_visit_access(values *self);
bool values_visit_element(values *self);
/* Makes a block copy of one integer's size into a load and a store. */
bool values_simplify_copy(values *self);
values_number *values_length_of(values *self, values_number *array);
/* Adds to the chain. */
void values_record(values *self, values_write write);

bool values_visit_allocation(values *self);
bool values_visit_class_of(values *self);
bool values_visit_cast(values *self);
/* The class of what a static field will hold, if CoreLib's rules say; else NULL. */
vm_class *values_class_in_static(values *self, const vm_field *field);
bool values_visit_call(values *self);
bool values_visit_initialize(values *self);
bool values_fits_in_array(values *self, const values_number *array, const values_number *value);

#endif
