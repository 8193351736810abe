/* Counting the live objects by type. Types go by their names, so a census keeps no context loaded, and copies
 * of a type in several contexts count together. */
#ifndef GRAFT_DEBUG_PROFILE_CENSUS_H
#define GRAFT_DEBUG_PROFILE_CENSUS_H

#include "base/arena.h"
#include "vm/vm.h"

typedef struct debug_census_row {
    const char *type;
    int64_t count, bytes;
} debug_census_row;

/* By falling bytes. No two rows have the same type, and none is all zero. */
typedef struct debug_census {
    debug_census_row *rows;
    size_t row_count;
} debug_census;

/* Each result lives in the arena, whose on_failure is not set, and each fails only when memory runs out. */

/* Collects, and then stops the world to count. The caller is inside. */
bool debug_census_take(base_arena *arena, debug_census *census);
bool debug_census_subtract(base_arena *arena, debug_census later, debug_census earlier,
                           debug_census *difference);

/* Collects, and gives a live object of that type, or NULL. It is the middle one by address, so where most of
 * a type's objects are leaked, this one probably is. */
bool debug_census_find(const char *type, obj_object **object);

#endif
