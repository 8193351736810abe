/* A constructor as a list of statements, each of which can run without the others.
 *
 * The body is cut wherever the stack is empty and no branch passes. Pieces that hand each other a value in a
 * local variable count as one statement, so a statement's instructions need not be consecutive. */
#ifndef GRAFT_UPDATE_PATCH_STATE_STATEMENTS_H
#define GRAFT_UPDATE_PATCH_STATE_STATEMENTS_H

#include "update/patch/plan/internal.h"

#define UPDATE_NO_PARTNER UINT32_MAX

typedef BASE_VECTOR(uint32_t) update_statement; /* Its instructions, in order. */

typedef struct update_statements {
    update_flow flow;
    /* In the order of their first instructions. Those that do nothing are left out. */
    BASE_VECTOR(update_statement) list;
} update_statements;

/* The method may be 0. If it is, or its body cannot be read, there are no statements. */
update_statements update_cut(base_arena *arena, const meta_image *image, meta_token method);

BASE_INLINE const update_op *update_op_of(const update_statements *body, const update_statement *statement,
                                          uint32_t index)
{
    return &body->flow.ops.items[statement->items[index]];
}

/* Whether two statements do the same. `ours` is of the live build if `is_live`, and else of the new one. */
bool update_same_statement(update_plan *plan, bool is_live, const update_statements *ours, uint32_t our,
                           const update_statements *theirs, uint32_t their);

/* For each statement of the new build, the live one that does the same, or UPDATE_NO_PARTNER. */
uint32_t *update_pair_statements(update_plan *plan, const update_statements *live,
                                 const update_statements *rebuilt);

/* The static constructor that a type has in its latest build, or 0. */
meta_token update_static_constructor(const meta_image *image, meta_token type);

/* Disjoint sets of numbers. Each has another of its set in `leaders`, but for the least, which has itself. */
BASE_INLINE uint32_t update_leader(uint32_t *leaders, uint32_t at)
{
    while (leaders[at] != at)
        at = leaders[at] = leaders[leaders[at]];
    return at;
}

BASE_INLINE void update_join(uint32_t *leaders, uint32_t first, uint32_t second)
{
    first = update_leader(leaders, first);
    second = update_leader(leaders, second);
    leaders[BASE_MAX(first, second)] = BASE_MIN(first, second);
}

/* ---- fields.c ---- */

/* Gives added instance fields their initializers, for the objects that exist, and reports what those miss. */
void update_write_field_initializers(update_plan *plan);

#endif
