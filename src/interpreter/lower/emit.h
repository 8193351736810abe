/* Emitting operations as steps, and keeping track of the accumulators.
 *
 * A result is at first left in its accumulator alone. When a later step has to read it from its slot, or it
 * is live where the block ends, the step that made it is changed to its storing variant. */
#ifndef GRAFT_INTERPRETER_LOWER_EMIT_H
#define GRAFT_INTERPRETER_LOWER_EMIT_H

#include "interpreter/lower/lower.h"

typedef enum interp_source_kind {
    INTERP_SOURCE_NONE,
    INTERP_SOURCE_VALUE,
    INTERP_SOURCE_WIDE_VALUE, /* The same, but a constant takes two words whatever its type. */
    INTERP_SOURCE_POINTER,    /* The address that a value holds, plus an offset. */
    INTERP_SOURCE_PLACE,      /* The address of a variable, plus an offset. */
} interp_source_kind;

typedef struct interp_source {
    interp_source_kind kind;
    int32_t offset;
    const ir_value *value;
} interp_source;

BASE_INLINE interp_source interp_value(const ir_value *value)
{
    return (interp_source){INTERP_SOURCE_VALUE, 0, value};
}

BASE_INLINE interp_source interp_wide_value(const ir_value *value)
{
    return (interp_source){INTERP_SOURCE_WIDE_VALUE, 0, value};
}

BASE_INLINE interp_source interp_pointer(const ir_value *value, int32_t offset)
{
    return (interp_source){INTERP_SOURCE_POINTER, offset, value};
}

BASE_INLINE interp_source interp_place_in(const ir_value *variable, int32_t offset)
{
    return (interp_source){INTERP_SOURCE_PLACE, offset, variable};
}

void interp_emit_sources(interp_lowering *lowering, unsigned operation, const ir_value *result,
                         const interp_source given[INTERP_SOURCE_LIMIT]);

/* INTERP_EMIT(lowering, INTERP_ADD_I4, sum, interp_value(a), interp_value(b)). The result may be NULL. */
#define INTERP_EMIT(lowering, operation, result, ...) \
    interp_emit_sources(lowering, operation, result, (interp_source[INTERP_SOURCE_LIMIT]){__VA_ARGS__})

/* For an operation with no source. */
void interp_emit(interp_lowering *lowering, unsigned operation, const ir_value *result);

/* These add the latest step's own operands. */
void interp_add_word(interp_lowering *lowering, uint32_t word);
void interp_add_wide(interp_lowering *lowering, uint64_t wide);
void interp_add_pointer(interp_lowering *lowering, const void *pointer);
void interp_add_target(interp_lowering *lowering, const ir_block *block);
/* The variable came from interp_in_slot, or is the outgoing area. */
void interp_add_slot(interp_lowering *lowering, const ir_value *variable, int32_t offset);

/* A variable whose slot holds the value now. */
const ir_value *interp_in_slot(interp_lowering *lowering, const ir_value *value);
ir_value *interp_temporary(interp_lowering *lowering, ir_type type);
/* Of a variable's type and class. */
ir_value *interp_temporary_like(interp_lowering *lowering, const ir_value *model);
bool interp_is_in_accumulator(const interp_lowering *lowering, const ir_value *value);
/* Says that the latest step wrote to the variable's slot as to memory. */
void interp_overwrote(interp_lowering *lowering, const ir_value *variable);

/* Has the latest step store its result at a place, if that is the value and nothing else reads it. */
bool interp_store_in_place(interp_lowering *lowering, interp_source place, const ir_value *value);

/* `continued` is the next block if control can reach it only by running on from this one, or else NULL. */
void interp_end_block(interp_lowering *lowering, const ir_block *continued);

#endif
