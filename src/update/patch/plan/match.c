/* Finds the twins of what keeps its name from one build to the next, and of anonymous types. */
#include "update/patch/identity/identity.h"

#include "vm/threads/poll.h"

#include <string.h>

void update_pair(update_plan *plan, meta_token live, meta_token rebuilt)
{
    vm_safe_point();
    if (live) update_row_of(&plan->live, live)->twin = rebuilt;
    if (rebuilt) update_row_of(&plan->rebuilt, rebuilt)->twin = live;
}

static void part_row(update_plan *plan, meta_token rebuilt)
{
    update_pair(plan, update_row_of(&plan->rebuilt, rebuilt)->twin, 0);
    update_pair(plan, 0, rebuilt);
}

void update_unpair(update_plan *plan, meta_token type)
{
    meta_range fields = meta_type_fields(plan->rebuilt.image, type);
    meta_range methods = meta_type_methods(plan->rebuilt.image, type);
    part_row(plan, type);
    for (meta_token field = fields.first; field < fields.end; field++)
        part_row(plan, field);
    for (meta_token method = methods.first; method < methods.end; method++)
        part_row(plan, method);
}

/* ---- Members ---- */

/* The named members that a live type has in one table. */
typedef struct roster {
    update_plan *plan;
    meta_token type;
    meta_table table;
    meta_range declared;
    uint32_t count;
    uint32_t next;     /* The index after the last one found: most builds keep the order. */
    meta_token *index; /* By name, once that has failed. */
    uint32_t mask;
} roster;

static meta_token member_at(const roster *self, uint32_t index)
{
    return index < meta_range_count(self->declared)
               ? self->declared.first + index
               : meta_member_at(self->plan->live.image, self->type, self->table, index);
}

static bool is_free(update_plan *plan, meta_token live)
{
    const update_row *row = update_row_of(&plan->live, live);
    return !row->twin && row->role == UPDATE_NAMED;
}

/* A constant that becomes a variable, or data that changes, is another field. */
static bool same_storage(update_plan *plan, meta_token live, meta_token rebuilt)
{
    uint32_t ours = meta_flags(plan->live.image, live), theirs = meta_flags(plan->rebuilt.image, rebuilt);
    if ((ours ^ theirs) & (META_FIELD_LITERAL | META_FIELD_HAS_RVA)) return false;
    return !(ours & META_FIELD_HAS_RVA) ||
           meta_blobs_equal(update_field_data(&plan->live, live), update_field_data(&plan->rebuilt, rebuilt));
}

/* A rename can leave a removed member with the name of another. And a method that has come to implement an
 * interface's is found by the name in its row. */
static bool is_superseded(update_plan *plan, meta_token live, meta_token rebuilt)
{
    const meta_image *image = plan->live.image;
    const char *name = meta_current_name(image, live);
    meta_table table = meta_token_table(live);
    if (table == META_TABLE_METHODDEF && meta_flags(plan->rebuilt.image, rebuilt) & META_METHOD_VIRTUAL)
        return strcmp(meta_name(image, live), name) != 0;
    meta_token type = meta_is_removed(image, live) ? update_parent_of(&plan->live, live) : 0, other;
    for (uint32_t i = 0; type && (other = meta_member_at(image, type, table, i)); i++)
        if (strcmp(meta_current_name(image, other), name) == 0 && !meta_is_removed(image, other) &&
            update_same_signature(plan, other, rebuilt))
            return true;
    return false;
}

static bool fits(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (!is_free(plan, live)) return false;
    const char *name = meta_name(plan->rebuilt.image, rebuilt);
    if (strcmp(update_name_of(&plan->live, live), name) != 0 &&
        update_name_key(&plan->live, live) != update_name_key(&plan->rebuilt, rebuilt))
        return false;
    if (meta_has_renames(plan->live.image) && is_superseded(plan, live, rebuilt)) return false;
    return update_same_signature(plan, live, rebuilt) &&
           (meta_token_table(live) != META_TABLE_FIELD || same_storage(plan, live, rebuilt));
}

static void make_index(roster *self)
{
    self->mask = (2U << (64 - base_leading_zeros(self->count | 1))) - 1;
    self->index = BASE_NEW_ARRAY(&self->plan->arena, meta_token, (size_t)self->mask + 1);
    for (uint32_t i = 0; i < self->count; i++) {
        meta_token member = member_at(self, i);
        if (!is_free(self->plan, member)) continue;
        uint64_t at = update_name_key(&self->plan->live, member);
        while (self->index[at & self->mask])
            at++;
        self->index[at & self->mask] = member;
    }
}

static meta_token find(roster *self, meta_token rebuilt)
{
    update_plan *plan = self->plan;
    while (self->next < self->count && !is_free(plan, member_at(self, self->next)))
        self->next++;
    if (self->next < self->count && fits(plan, member_at(self, self->next), rebuilt))
        return member_at(self, self->next++);
    if (!self->index) make_index(self);
    meta_token member;
    for (uint64_t at = update_name_key(&plan->rebuilt, rebuilt); (member = self->index[at & self->mask]);
         at++) {
        if (!fits(plan, member, rebuilt)) continue;
        self->next = meta_member_index(plan->live.image, self->type, member) + 1;
        break;
    }
    return member;
}

static bool match_in_table(update_plan *plan, meta_token live, meta_token rebuilt, meta_table table)
{
    roster ours = {.plan = plan,
                   .type = live,
                   .table = table,
                   .declared = meta_children(plan->live.image, live, table),
                   .count = meta_member_count(plan->live.image, live, table)};
    meta_range theirs = meta_children(plan->rebuilt.image, rebuilt, table);
    bool is_complete = true;
    for (meta_token member = theirs.first; member < theirs.end; member++) {
        if (update_role_of(&plan->rebuilt, member) != UPDATE_NAMED || update_twin_of(&plan->rebuilt, member))
            continue;
        meta_token twin = find(&ours, member);
        update_pair(plan, twin, member);
        is_complete &= twin != 0;
    }
    for (uint32_t i = 0; is_complete && i < ours.count; i++)
        is_complete = !is_free(plan, member_at(&ours, i));
    return is_complete;
}

bool update_match_methods(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return match_in_table(plan, live, rebuilt, META_TABLE_METHODDEF);
}

bool update_match_members(update_plan *plan, meta_token live, meta_token rebuilt)
{
    bool has_all_fields = match_in_table(plan, live, rebuilt, META_TABLE_FIELD);
    return update_match_methods(plan, live, rebuilt) && has_all_fields;
}

/* ---- Types ---- */

/* A type may come before the one that it is nested in. */
meta_token update_match_type(update_plan *plan, meta_token type)
{
    vm_safe_point();
    const meta_image *image = plan->rebuilt.image;
    const update_row *row = update_row_of(&plan->rebuilt, type);
    if (row->twin || row->role != UPDATE_NAMED) return row->twin;
    meta_token enclosing = row->parent;
    update_descend(plan);
    meta_token home = enclosing ? update_match_type(plan, enclosing) : 0;
    update_ascend(plan);
    if (enclosing && !home) return 0;
    meta_token live =
        meta_find_nested_type(plan->live.image, home, meta_namespace(image, type), meta_name(image, type));
    /* That also finds a type by a name that it no longer has. */
    if (meta_token_table(live) == META_TABLE_TYPEDEF && is_free(plan, live) &&
        strcmp(update_name_of(&plan->live, live), meta_name(image, type)) == 0 &&
        strcmp(meta_current_namespace(plan->live.image, live), meta_namespace(image, type)) == 0)
        update_pair(plan, live, type);
    return row->twin;
}

static void match_anonymous(update_plan *plan)
{
    update_tokens candidates = {0};
    meta_range ours = meta_table_rows(plan->live.image, META_TABLE_TYPEDEF);
    meta_range theirs = meta_table_rows(plan->rebuilt.image, META_TABLE_TYPEDEF);
    for (meta_token type = ours.first; type < ours.end; type++)
        if (update_role_of(&plan->live, type) == UPDATE_ANONYMOUS && !update_twin_of(&plan->live, type))
            BASE_PUSH(&plan->arena, candidates, type);
    for (meta_token type = theirs.first; type < theirs.end; type++) {
        if (update_role_of(&plan->rebuilt, type) != UPDATE_ANONYMOUS || update_twin_of(&plan->rebuilt, type))
            continue;
        for (uint32_t i = 0; i < candidates.count; i++) {
            if (!update_same_key(plan, candidates.items[i], type)) continue;
            update_pair(plan, candidates.items[i], type);
            candidates.items[i] = BASE_POP(candidates);
            break;
        }
    }
}

void update_match_named(update_plan *plan)
{
    meta_range types = meta_table_rows(plan->rebuilt.image, META_TABLE_TYPEDEF);
    for (meta_token type = types.first; type < types.end; type++)
        update_match_type(plan, type);
    match_anonymous(plan);
    for (meta_token type = types.first; type < types.end; type++) {
        meta_token twin = update_row_of(&plan->rebuilt, type)->twin;
        if (twin) update_match_members(plan, twin, type);
    }
}
