/* A piece of work with an arena of its own, so that it needs no check after each allocation. */
#ifndef GRAFT_BASE_SCRATCH_H
#define GRAFT_BASE_SCRATCH_H

#include "base/arena.h"
#include "base/error.h"

typedef bool base_scratch_work(base_arena *arena, void *context, base_error *error);

/* Returns what `work` does with a new arena, or fails if that runs out of memory. Frees the arena. */
bool base_with_scratch(base_scratch_work *work, void *context, base_error *error);

/* Moves a string from the heap to an arena whose on_failure is set. NULL counts as running out of memory. */
const char *base_scratch_keep(base_arena *arena, char *string);

#endif
