/* Which accesses to memory may overlap.
 *
 * Unsafe.As can give an object any class, so fields are told apart by their offsets, never by their names or
 * types, and a field may be an element unless the object's real class is known. A byref may point anywhere,
 * but what is narrower than a word, or is a double, is never a reference. */
#ifndef GRAFT_TRANSFORM_ALIAS_H
#define GRAFT_TRANSFORM_ALIAS_H

#include "transform/optimizer.h"

/* A set of kinds of place. Two accesses whose sets are disjoint never overlap. */
typedef uint64_t opt_places;

#define OPT_EVERYWHERE UINT64_MAX
#define OPT_FRAME ((opt_places)1 << 32 | 1) /* The IR_ADDRESSED variables. */

/* For a LOAD, STORE or CLEAR, or the same of an element. */
opt_places opt_places_accessed(const ir_instruction *access);
/* What may be different after any instruction, through its own doing or because it synchronizes. */
opt_places opt_places_changed(const ir_instruction *instruction);

#endif
