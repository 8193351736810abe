/* Calls to C functions of any mix of words and floats, without libffi. Most conventions pass the two in
 * separate registers, each in order, so one prototype with enough of each fits them all. Windows' goes by
 * position, and there a variadic call of doubles does, since that fills both registers of each position. */
#ifndef GRAFT_INTERPRETER_RUN_NATIVE_CALL_H
#define GRAFT_INTERPRETER_RUN_NATIVE_CALL_H

#include "interpreter/code.h"

/* Fits one word of code. */
typedef struct interp_native_shape {
    uint8_t word_count;
    uint8_t float_count;
    bool returns_float : 1;
    bool goes_outside : 1;
    bool is_by_position : 1; /* Then all count as words. */
    bool starts_with_float : 1;
} interp_native_shape;

/* `operands` are a shape, the slots of the words and the slots of the floats. Returns the result's bits. */
BASE_FAST_CALL uint64_t interp_call_native(void *function, const uint8_t *frame, const interp_word *operands);

enum {
    INTERP_FOREIGN_WORDS = 4
};

/* The common case of a call that goes outside. The function may ignore any of the words. */
BASE_FAST_CALL void *interp_call_foreign(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth,
                                         void *function, vm_thread *thread);

#endif
