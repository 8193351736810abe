/* How a build uses the definitions that may have been renamed. A use is a statement in some method, or the
 * signature of some member. Its hash leaves out the names of all such candidates, so a rename does not change
 * it. */
#include "update/patch/identity/identity.h"

#include <stdlib.h>

/* ---- Users ---- */

static bool is_candidate(void *build, meta_token definition)
{
    return update_row_of(build, definition)->is_candidate;
}

/* Remembers the answer for each reference: 1 for no, and 2 for yes. */
typedef struct searcher {
    update_plan *plan;
    update_build *build;
    uint8_t *known[META_TABLE_COUNT];
} searcher;

static bool leads_to_candidate(searcher *self, meta_token token)
{
    const meta_image *image = self->build->image;
    meta_table table = meta_token_table(token);
    if (!meta_token_exists(image, token)) return false;
    if (!self->known[table])
        self->known[table] = BASE_NEW_ARRAY(&self->plan->arena, uint8_t, meta_row_count(image, table));
    uint8_t *known = &self->known[table][meta_token_row(token) - 1];
    if (!*known) *known = 1 + update_mentions(self->plan, self->build, token, is_candidate, self->build);
    return *known == 2;
}

static bool is_user(searcher *self, meta_token member, bool has_types)
{
    meta_body body;
    if (has_types && update_signature_mentions(self->plan, self->build, member, is_candidate, self->build))
        return true;
    if (meta_token_table(member) != META_TABLE_METHODDEF ||
        !meta_read_body(self->build->image, member, &body, NULL))
        return false;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);)
        if (leads_to_candidate(self, walk.token)) return true;
    return false;
}

update_tokens update_find_users(update_plan *plan, update_build *build, bool of_types)
{
    static const meta_table tables[] = {META_TABLE_METHODDEF, META_TABLE_FIELD};
    searcher self = {.plan = plan, .build = build};
    update_tokens users = {0};
    for (size_t i = 0; i < 1U + of_types; i++) {
        meta_range rows = meta_table_rows(build->image, tables[i]);
        for (meta_token member = rows.first; member < rows.end; member++)
            if (is_user(&self, member, of_types) && !update_is_gone(build, member))
                BASE_PUSH(&plan->arena, users, member);
    }
    return users;
}

/* ---- Uses ---- */

typedef struct collector {
    update_plan *plan;
    update_build *build;
    meta_table table;
    meta_token home; /* The type in whose source the user is. */
    update_use use;  /* The next one. */
    update_uses uses;
} collector;

/* A type's references to itself are compared as its content, and do not count as uses. */
static bool note_use(void *context, meta_token definition)
{
    collector *self = context;
    if (meta_token_table(definition) != self->table || !is_candidate(self->build, definition) ||
        definition == self->home)
        return false;
    self->use.candidate = definition;
    self->use.hash++;
    BASE_PUSH(&self->plan->arena, self->uses, self->use);
    return false;
}

/* Returns a hash that the user has in both builds. */
static uint64_t introduce(collector *self, meta_token user)
{
    update_build *build = self->build;
    const update_row *row = update_row_of(build, user);
    bool is_generated = row->role != UPDATE_NAMED;
    self->home = row->parent;
    for (int depth = 0; depth < BASE_MAX_NESTING_DEPTH && update_name_of(build, self->home)[0] == '<' &&
                        update_parent_of(build, self->home);
         depth++) {
        self->home = update_parent_of(build, self->home);
        is_generated = true;
    }
    meta_token other = row->counterpart ? row->counterpart : row->twin;
    meta_token other_home = update_twin_of(build, self->home);
    update_plan *plan = self->plan;
    const char *name = update_name_of(build, user);
    if (build == &plan->rebuilt && other) name = update_name_of(&plan->live, other);
    /* A signature that has a renamed type in it is not yet known to be the same. */
    bool stays =
        other_home && (is_generated || other ||
                       (build == &plan->live && self->table == META_TABLE_TYPEDEF &&
                        update_find_member(&plan->rebuilt, other_home, meta_token_table(user), name)));
    self->use.is_required = stays;
    /* Unrelated fields often start with the same value. */
    self->use.is_telling = stays && (self->table != META_TABLE_FIELD || name[0] != '.');
    return base_hash_combine(update_key(plan, build, self->home), is_generated ? 0 : base_hash_string(name));
}

static void collect_from_body(collector *self, meta_token method, uint64_t user)
{
    update_outline outline;
    update_features earlier = {0};
    if (!update_outline_method(self->plan, self->build, method, &outline)) return;
    for (uint32_t first = 0, end; first < outline.flow.ops.count; first = end) {
        end = update_statement_end(&outline, first);
        uint64_t statement = base_hash_combine(user, update_statement_hash(&outline, first, end));
        uint32_t start = self->uses.count;
        self->use.hash = statement;
        for (uint32_t i = first; i < end; i++) {
            const il_instruction *instruction = update_instruction_at(&outline, i);
            if (instruction->opcode->operand == IL_OPERAND_TOKEN)
                update_mentions(self->plan, self->build, (meta_token)instruction->integer, note_use, self);
        }
        if (self->uses.count == start) continue;
        /* Only their order tells `x++` from `y++`. */
        uint64_t repeats = 0;
        for (uint32_t i = 0; i < earlier.count; i++)
            repeats += earlier.items[i] == statement;
        BASE_PUSH(&self->plan->arena, earlier, statement);
        for (uint32_t i = start; i < self->uses.count; i++)
            self->uses.items[i].hash += repeats << 32;
    }
}

static int compare_uses(const void *first, const void *second)
{
    const update_use *a = first, *b = second;
    if (a->candidate != b->candidate) return a->candidate < b->candidate ? -1 : 1;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

update_uses update_find_uses(update_plan *plan, update_build *build, const update_tokens *users,
                             meta_table table)
{
    collector self = {.plan = plan, .build = build, .table = table};
    for (uint32_t i = 0; i < users->count; i++) {
        meta_token user = users->items[i];
        uint64_t hash = self.use.hash = introduce(&self, user);
        if (table == META_TABLE_TYPEDEF) update_signature_mentions(plan, build, user, note_use, &self);
        if (meta_token_table(user) == META_TABLE_METHODDEF) collect_from_body(&self, user, hash);
    }
    if (self.uses.count) qsort(self.uses.items, self.uses.count, sizeof(update_use), compare_uses);
    return self.uses;
}

/* The index of the first use of this candidate or a later one. */
static uint32_t first_use(const update_uses *uses, meta_token candidate)
{
    uint32_t low = 0, high = uses->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (uses->items[middle].candidate < candidate)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool update_uses_agree(const update_uses *ours, meta_token live, const update_uses *theirs,
                       meta_token rebuilt)
{
    uint32_t first = first_use(ours, live), end = first_use(ours, live + 1);
    uint32_t their = first_use(theirs, rebuilt), their_end = first_use(theirs, rebuilt + 1);
    bool is_told = false, are_all_same = first < end && end - first == their_end - their;
    for (const update_use *use = ours->items + first; first < end; first++, use++) {
        while (their < their_end && theirs->items[their].hash < use->hash)
            their++;
        bool is_kept = their < their_end && theirs->items[their].hash == use->hash;
        if (!is_kept && use->is_required) return false;
        their += is_kept;
        is_told |= is_kept && use->is_telling;
        are_all_same &= is_kept && use->is_required;
    }
    return is_told || are_all_same;
}
