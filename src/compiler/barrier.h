/* Which write barrier a store needs. A STORE, STORE_ELEMENT, BOX or exchange stores references if its storage
 * is REFERENCE, or if its value is a struct that holds some. No pass may turn one into a store of numbers.
 * The back ends make the barrier a part of the store, so no safe point can come between them. */
#ifndef GRAFT_COMPILER_BARRIER_H
#define GRAFT_COMPILER_BARRIER_H

#include "compiler/ir.h"

typedef enum ir_barrier {
    IR_BARRIER_NONE,
    IR_BARRIER_BY_SLOT,   /* It may store anywhere, so the card is tested. */
    IR_BARRIER_BY_HOLDER, /* It stores into an object whose start is known, so its age is tested first. */
} ir_barrier;

ir_barrier ir_barrier_of(const ir_instruction *instruction);

#endif
