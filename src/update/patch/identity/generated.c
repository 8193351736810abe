/* Finds the twins of what the C# compiler generates for a method, and numbers anew in each build.
 *
 * A generated definition belongs to the first method whose code refers to it, and its twin is sought among
 * those of that method's live counterpart. First each lambda and local function is matched with the live one
 * that it succeeds. Then closures are paired, and the successors that are in twin closures become twins. Then
 * come the fields that cache their delegates, and last the state machines, whose code may mention all of
 * those. */
#include "base/hash.h"
#include "manifest/manifest.h"
#include "update/patch/identity/identity.h"

#include <ctype.h>
#include <strings.h>

/* A field that keeps the delegate of a function. */
typedef struct cache {
    meta_token field;
    meta_token function;
} cache;

/* A state machine, and the method whose code it has. */
typedef struct start {
    meta_token machine;
    meta_token method;
} start;

typedef struct side {
    update_build *build;
    update_tokens found; /* Each method's are consecutive. */
    BASE_VECTOR(cache) caches;
    BASE_VECTOR(start) starts;
} side;

/* A method of both builds, and where its generated definitions are in `found`. */
typedef struct family {
    meta_token method; /* In the new build. */
    uint32_t our_first, our_end;
    uint32_t their_first, their_end;
} family;

typedef struct matcher {
    update_plan *plan;
    side ours, theirs;
    BASE_VECTOR(family) families;
    update_tokens our_rest, their_rest; /* Those of one family and role that have no twin yet. */
} matcher;

/* What a named method of the new build was, or 0. */
static meta_token forerunner_of(update_plan *plan, meta_token method)
{
    const update_row *row = update_row_of(&plan->rebuilt, method);
    return row->counterpart ? row->counterpart : row->twin;
}

/* ---- What belongs to a method ---- */

static bool claim(update_build *build, meta_token token)
{
    update_row *row = update_row_of(build, token);
    bool was_free = !row->is_claimed;
    row->is_claimed = true;
    return was_free;
}

static void note(side *self, meta_token thing)
{
    if (claim(self->build, thing)) BASE_PUSH(self->build->arena, self->found, thing);
}

static void scan(side *self, meta_token method)
{
    update_build *build = self->build;
    meta_body body;
    meta_token function = 0;
    if (!meta_read_body(build->image, method, &body, NULL)) return;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        if (walk.opcode->action == IL_FUNCTION) function = walk.token;
        meta_token member = update_definition_of(build, walk.token);
        if (!member) continue;
        const update_row *row = update_row_of(build, member);
        const update_row *type = row->is_in_generated_type ? update_row_of(build, row->parent) : NULL;
        if (type && type->role == UPDATE_STATE_MACHINE && !type->is_claimed)
            BASE_PUSH(build->arena, self->starts, (start){row->parent, method});
        if (type) note(self, row->parent);
        if (row->role == UPDATE_LAMBDA || row->role == UPDATE_LOCAL_FUNCTION) note(self, member);
        if (row->role == UPDATE_CACHE && walk.opcode->action == IL_STORE_FIELD && claim(build, member))
            BASE_PUSH(build->arena, self->caches, (cache){member, function});
    }
}

/* A state machine's constructor and explicit implementations hold none of the programmer's code. */
static bool is_plumbing(const char *method_name)
{
    return method_name[0] == '.' || manifest_is_named(method_name, MANIFEST_NAMES_LIBRARY_IMPLEMENTATION);
}

/* Scans the code of the definitions from `first` on, and so of those that turn up meanwhile. */
static void follow(side *self, uint32_t first)
{
    for (uint32_t i = first; i < self->found.count; i++) {
        meta_token thing = self->found.items[i];
        meta_range methods = {thing, thing + 1};
        if (meta_token_table(thing) == META_TABLE_TYPEDEF) {
            if (update_role_of(self->build, thing) != UPDATE_STATE_MACHINE) continue;
            methods = meta_type_methods(self->build->image, thing);
        }
        for (meta_token method = methods.first; method < methods.end; method++)
            if (!is_plumbing(meta_name(self->build->image, method))) scan(self, method);
    }
}

static void gather_family(matcher *self, meta_token live, meta_token method)
{
    family added = {method, self->ours.found.count, 0, self->theirs.found.count, 0};
    scan(&self->ours, live);
    follow(&self->ours, added.our_first);
    scan(&self->theirs, method);
    follow(&self->theirs, added.their_first);
    added.our_end = self->ours.found.count;
    added.their_end = self->theirs.found.count;
    if (added.our_end > added.our_first && added.their_end > added.their_first)
        BASE_PUSH(&self->plan->arena, self->families, added);
}

static uint64_t initial_bit(const char *name)
{
    name += strspn(name, "<");
    /* A name of one letter is followed by '>', and an explicit implementation's dots become dashes. */
    unsigned second = name[0] && isalnum((unsigned char)name[1]) ? (unsigned char)name[1] : 0;
    return (uint64_t)1 << ((unsigned char)name[0] * 5U + second) % 64;
}

/* A generated name starts with its method's, so most methods need not be scanned: their initials are not in
 * this set. The types that cache delegates or call sites have no method's name in theirs. */
static uint64_t initials_in(update_build *build, meta_token type, bool is_host)
{
    const char *name = meta_name(build->image, type);
    if (strncasecmp(name, "<>o", 3) == 0) return UINT64_MAX;
    uint64_t initials = update_role_of(build, type) == UPDATE_STATE_MACHINE ? initial_bit(name) : 0;
    meta_range methods = meta_type_methods(build->image, type);
    for (meta_token method = methods.first; method < methods.end; method++)
        if (update_role_of(build, method) != UPDATE_NAMED)
            initials |= initial_bit(meta_name(build->image, method));
    for (meta_token inner = 0; is_host && (inner = meta_next_nested_type(build->image, type, inner));)
        if (meta_name(build->image, inner)[0] == '<') initials |= initials_in(build, inner, false);
    return initials;
}

static void gather(matcher *self)
{
    update_build *build = self->theirs.build;
    meta_range types = meta_table_rows(build->image, META_TABLE_TYPEDEF);
    for (meta_token type = types.first; type < types.end; type++) {
        if (!update_row_of(build, type)->hosts_generated) continue;
        meta_range methods = meta_type_methods(build->image, type);
        uint64_t initials = initials_in(build, type, true);
        for (meta_token method = methods.first; method < methods.end; method++)
            if (initials & initial_bit(meta_name(build->image, method)) && forerunner_of(self->plan, method))
                gather_family(self, forerunner_of(self->plan, method), method);
    }
}

/* A lambda that no method uses now may return in a later patch, and then needs its cache fields. */
static void gather_strays(side *self, meta_table table)
{
    meta_range rows = meta_table_rows(self->build->image, table);
    uint32_t first = self->found.count;
    for (meta_token row = rows.first; row < rows.end; row++)
        if (update_role_of(self->build, row) != UPDATE_NAMED) note(self, row);
    follow(self, first);
}

/* ---- Closures ---- */

static bool may_pair(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return !update_twin_of(&plan->live, live) && !update_twin_of(&plan->rebuilt, rebuilt) &&
           update_same_key(plan, live, rebuilt) &&
           update_twin_of(&plan->rebuilt, update_parent_of(&plan->rebuilt, rebuilt)) ==
               update_parent_of(&plan->live, live) &&
           (meta_token_table(live) == META_TABLE_TYPEDEF || update_same_signature(plan, live, rebuilt));
}

static bool pair_if_alike(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (!may_pair(plan, live, rebuilt) ||
        update_content(plan, &plan->live, live) != update_content(plan, &plan->rebuilt, rebuilt))
        return false;
    update_pair(plan, live, rebuilt);
    return true;
}

static void list_rest(const side *self, uint32_t first, uint32_t end, update_role role, update_tokens *rest)
{
    rest->count = 0;
    for (uint32_t i = first; i < end; i++) {
        const update_row *row = update_row_of(self->build, self->found.items[i]);
        if (row->role == role && !row->twin) BASE_PUSH(self->build->arena, *rest, self->found.items[i]);
    }
}

/* Says whether both sides have any. */
static bool list_both(matcher *self, const family *home, update_role role)
{
    list_rest(&self->ours, home->our_first, home->our_end, role, &self->our_rest);
    list_rest(&self->theirs, home->their_first, home->their_end, role, &self->their_rest);
    return self->our_rest.count && self->their_rest.count;
}

static void pair_by_content(update_plan *plan, const update_tokens *ours, const update_tokens *theirs)
{
    /* Several that are alike are paired by position. */
    for (uint32_t i = 0; ours->count == theirs->count && i < ours->count; i++)
        pair_if_alike(plan, ours->items[i], theirs->items[i]);
    for (uint32_t i = 0, first = 0; i < theirs->count; i++) {
        while (first < ours->count && update_twin_of(&plan->live, ours->items[first]))
            first++;
        for (uint32_t j = first; j < ours->count && !update_twin_of(&plan->rebuilt, theirs->items[i]); j++)
            pair_if_alike(plan, ours->items[j], theirs->items[i]);
    }
}

static uint32_t count_unpaired(update_plan *plan, update_build *build, const update_tokens *things,
                               uint64_t key)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < things->count; i++)
        count += !update_twin_of(build, things->items[i]) && update_key(plan, build, things->items[i]) == key;
    return count;
}

/* Closures are counted for each shape. Their order decides nothing about their lambdas. */
static void pair_by_order_of_kind(update_plan *plan, const update_tokens *ours, const update_tokens *theirs)
{
    for (uint32_t i = 0; i < theirs->count; i++) {
        uint64_t key = update_key(plan, &plan->rebuilt, theirs->items[i]);
        if (count_unpaired(plan, &plan->live, ours, key) != count_unpaired(plan, &plan->rebuilt, theirs, key))
            continue;
        for (uint32_t j = 0; j < ours->count; j++)
            if (may_pair(plan, ours->items[j], theirs->items[i]))
                update_pair(plan, ours->items[j], theirs->items[i]);
    }
}

static void align_closures(matcher *self, const family *home)
{
    if (!list_both(self, home, UPDATE_CLOSURE)) return;
    if (self->our_rest.count + self->their_rest.count > 2) {
        pair_by_content(self->plan, &self->our_rest, &self->their_rest);
        if (!list_both(self, home, UPDATE_CLOSURE)) return;
    }
    pair_by_order_of_kind(self->plan, &self->our_rest, &self->their_rest);
}

typedef bool pairing(update_plan *plan, meta_token live, meta_token rebuilt);

/* Offers each type that has no twin yet whatever is left over in the twin of its type, removed or not. */
static void pair_leftovers(matcher *self, update_role role, pairing *try_pair)
{
    update_plan *plan = self->plan;
    for (uint32_t i = 0; i < self->theirs.found.count; i++) {
        meta_token thing = self->theirs.found.items[i];
        if (update_role_of(&plan->rebuilt, thing) != role || update_twin_of(&plan->rebuilt, thing)) continue;
        meta_token parent = update_twin_of(&plan->rebuilt, update_parent_of(&plan->rebuilt, thing));
        for (meta_token live = 0; parent && (live = meta_next_nested_type(plan->live.image, parent, live));)
            if (update_role_of(&plan->live, live) == role && try_pair(plan, live, thing)) break;
    }
}

/* The method of a live type that is, or was, the same lambda as this one; or 0. */
static meta_token relative_in(update_plan *plan, meta_token type, meta_token rebuilt)
{
    const meta_image *image = plan->live.image;
    meta_token counterpart = update_row_of(&plan->rebuilt, rebuilt)->counterpart, method;
    if (!counterpart || !type) return 0;
    if (update_parent_of(&plan->live, counterpart) == type &&
        update_same_signature(plan, counterpart, rebuilt))
        return counterpart;
    for (uint32_t i = 0; (method = meta_member_at(image, type, META_TABLE_METHODDEF, i)); i++)
        if (meta_original(image, method) == meta_original(image, counterpart) &&
            update_same_signature(plan, method, rebuilt))
            break;
    return method;
}

static bool pair_if_related(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (!may_pair(plan, live, rebuilt)) return false;
    meta_range methods = meta_type_methods(plan->rebuilt.image, rebuilt);
    for (meta_token method = methods.first; method < methods.end; method++) {
        if (!relative_in(plan, live, method)) continue;
        update_pair(plan, live, rebuilt);
        return true;
    }
    return false;
}

static void match_closures(matcher *self)
{
    update_plan *plan = self->plan;
    for (uint32_t i = 0; i < self->theirs.found.count; i++) {
        const update_row *row = update_row_of(&plan->rebuilt, self->theirs.found.items[i]);
        meta_token live = row->counterpart && row->is_in_generated_type
                              ? update_parent_of(&plan->live, row->counterpart)
                              : 0;
        if (live && may_pair(plan, live, row->parent)) update_pair(plan, live, row->parent);
    }
    pair_leftovers(self, UPDATE_CLOSURE, pair_if_related);
    for (uint32_t i = 0; i < self->families.count; i++)
        align_closures(self, &self->families.items[i]);
    pair_leftovers(self, UPDATE_CLOSURE, pair_if_alike);
}

/* The objects of a closure are in use, so its twin must have just the same variables. One may be a link to
 * another closure, which is then unpaired too. */
static void confirm_closures(matcher *self)
{
    update_plan *plan = self->plan;
    for (bool is_settled = false; !is_settled;) {
        is_settled = true;
        for (uint32_t i = 0; i < self->theirs.found.count; i++) {
            meta_token type = self->theirs.found.items[i], twin = update_twin_of(&plan->rebuilt, type);
            if (!twin || update_role_of(&plan->rebuilt, type) != UPDATE_CLOSURE) continue;
            update_unpair(plan, type);
            update_pair(plan, twin, type);
            if (update_match_members(plan, twin, type) && !update_judge_type(plan, twin, type)) continue;
            update_unpair(plan, type);
            is_settled = false;
        }
    }
}

/* ---- Lambdas and local functions ---- */

static bool has_successor_or_counterpart(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return update_successor_of(plan, live) || update_row_of(&plan->rebuilt, rebuilt)->counterpart;
}

typedef bool similarity(update_plan *plan, meta_token live, meta_token rebuilt);

static bool has_same_name(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return update_loose_key(plan, &plan->live, live) == update_loose_key(plan, &plan->rebuilt, rebuilt);
}

static bool has_same_body(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return update_content(plan, &plan->live, live) == update_content(plan, &plan->rebuilt, rebuilt);
}

static bool has_same_name_and_body(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return has_same_name(plan, live, rebuilt) && has_same_body(plan, live, rebuilt);
}

/* Unless `takes_first`, two are paired only if neither has another equally good match. */
static void inherit_alike(matcher *self, similarity *is_alike, bool takes_first)
{
    update_plan *plan = self->plan;
    const update_tokens *ours = &self->our_rest, *theirs = &self->their_rest;
    for (uint32_t j = 0; j < theirs->count; j++) {
        meta_token found = 0, rebuilt = theirs->items[j];
        uint32_t count = 0;
        for (uint32_t i = 0; i < ours->count && !(takes_first && found); i++) {
            if (has_successor_or_counterpart(plan, ours->items[i], rebuilt) ||
                !is_alike(plan, ours->items[i], rebuilt))
                continue;
            found = ours->items[i];
            count++;
        }
        for (uint32_t k = j + 1; found && !takes_first && k < theirs->count; k++)
            count += !has_successor_or_counterpart(plan, found, theirs->items[k]) &&
                     is_alike(plan, found, theirs->items[k]);
        if (count == 1) update_inherit(plan, found, rebuilt);
    }
}

/* Two local functions of one name may be in different blocks. */
static void find_successors(matcher *self, const family *home)
{
    update_match_lambdas(self->plan, forerunner_of(self->plan, home->method), home->method);
    if (!list_both(self, home, UPDATE_LOCAL_FUNCTION)) return;
    inherit_alike(self, has_same_name, false);
    inherit_alike(self, has_same_name_and_body, true);
    inherit_alike(self, has_same_name, false);
    inherit_alike(self, has_same_body, false);
}

static meta_token host_of(update_build *build, meta_token method)
{
    meta_token type = update_parent_of(build, method);
    return meta_name(build->image, type)[0] == '<' ? update_parent_of(build, type) : type;
}

static bool is_the_same_again(update_plan *plan, meta_token live, meta_token rebuilt)
{
    const char *name = meta_name(plan->rebuilt.image, rebuilt);
    return host_of(&plan->live, live) == update_twin_of(&plan->rebuilt, host_of(&plan->rebuilt, rebuilt)) &&
           strncmp(update_name_of(&plan->live, live), name, (size_t)(strrchr(name, '>') - name) + 2) == 0 &&
           has_same_name_and_body(plan, live, rebuilt) &&
           update_signature_key(plan, &plan->live, live) ==
               update_signature_key(plan, &plan->rebuilt, rebuilt);
}

static void list_without_counterpart(side *self, update_plan *plan, update_tokens *rest)
{
    rest->count = 0;
    for (uint32_t i = 0; i < self->found.count; i++) {
        meta_token thing = self->found.items[i];
        if (meta_token_table(thing) == META_TABLE_METHODDEF &&
            !(self->build == &plan->live ? update_successor_of(plan, thing)
                                         : update_row_of(self->build, thing)->counterpart))
            BASE_PUSH(&plan->arena, *rest, thing);
    }
}

/* Those that come back after a patch removed them, or that have moved into another lambda. */
static void find_stray_successors(matcher *self)
{
    list_without_counterpart(&self->theirs, self->plan, &self->their_rest);
    list_without_counterpart(&self->ours, self->plan, &self->our_rest);
    inherit_alike(self, is_the_same_again, true);
}

/* Stack traces show the name of the method that a thing was generated for. */
static void note_name(update_plan *plan, meta_token thing)
{
    update_row *row = update_row_of(&plan->rebuilt, thing);
    row->is_renamed =
        row->twin && update_name_key(&plan->live, row->twin) != update_name_key(&plan->rebuilt, thing);
}

static void note_names_of_variables(update_plan *plan, meta_token type)
{
    meta_range fields = meta_type_fields(plan->rebuilt.image, type);
    for (meta_token field = fields.first; field < fields.end; field++) {
        update_row *row = update_row_of(&plan->rebuilt, field);
        row->is_renamed =
            row->twin && row->role == UPDATE_NAMED && !update_is_link(&plan->rebuilt, field) &&
            strcmp(update_name_of(&plan->live, row->twin), meta_name(plan->rebuilt.image, field)) != 0;
    }
}

static void pair_successors(matcher *self)
{
    update_plan *plan = self->plan;
    for (uint32_t i = 0; i < self->theirs.found.count; i++) {
        meta_token thing = self->theirs.found.items[i];
        if (update_role_of(&plan->rebuilt, thing) == UPDATE_CLOSURE) note_names_of_variables(plan, thing);
        if (meta_token_table(thing) != META_TABLE_METHODDEF) continue;
        meta_token type = update_twin_of(&plan->rebuilt, update_parent_of(&plan->rebuilt, thing));
        meta_token live = relative_in(plan, type, thing);
        if (live && !update_differences(plan, live, thing, UPDATE_IN(GENERICPARAM)))
            update_pair(plan, live, thing);
        note_name(plan, thing);
    }
}

/* ---- Call sites: each keeps the operation that it was first used for ---- */

static base_fingerprint whole_content(update_plan *plan, const side *self, meta_token method, uint32_t first,
                                      uint32_t end)
{
    base_fingerprint whole = update_content_fingerprint(plan, self->build, method);
    for (uint32_t i = first; i < end; i++)
        base_fingerprint_add(&whole, update_content_fingerprint(plan, self->build, self->found.items[i]));
    return whole;
}

static void match_call_sites(matcher *self, const family *home)
{
    update_plan *plan = self->plan;
    if (!list_both(self, home, UPDATE_CALL_SITES)) return;
    meta_token live = self->our_rest.items[0], type = self->their_rest.items[0];
    if (!may_pair(plan, live, type) ||
        !base_fingerprints_equal(
            whole_content(plan, &self->ours, forerunner_of(plan, home->method), home->our_first,
                          home->our_end),
            whole_content(plan, &self->theirs, home->method, home->their_first, home->their_end)))
        return;
    update_pair(plan, live, type);
    if (!update_match_members(plan, live, type) || update_judge_type(plan, live, type))
        update_unpair(plan, type);
}

/* ---- Caches ---- */

static uint64_t cache_key(update_plan *plan, update_build *build, cache item)
{
    meta_token own = update_definition_of(build, item.function);
    if (build == &plan->rebuilt) own = update_twin_of(build, own);
    return base_hash_combine(update_key(plan, build, item.field) + own,
                             update_key(plan, build, item.function));
}

static void match_caches(matcher *self)
{
    update_plan *plan = self->plan;
    size_t mask = ((size_t)2 << (64 - base_leading_zeros(self->ours.caches.count | 1))) - 1;
    const cache **index = BASE_NEW_ARRAY(&plan->arena, const cache *, mask + 1);
    for (uint32_t i = 0; i < self->ours.caches.count; i++) {
        uint64_t at = cache_key(plan, &plan->live, self->ours.caches.items[i]);
        while (index[at & mask])
            at++;
        index[at & mask] = &self->ours.caches.items[i];
    }
    for (uint32_t i = 0; i < self->theirs.caches.count; i++) {
        cache theirs = self->theirs.caches.items[i];
        const cache *ours;
        for (uint64_t at = cache_key(plan, &plan->rebuilt, theirs); (ours = index[at & mask]); at++) {
            if (!update_same_token(plan, ours->function, theirs.function) ||
                !may_pair(plan, ours->field, theirs.field))
                continue;
            update_pair(plan, ours->field, theirs.field);
            break;
        }
    }
}

/* ---- State machines ---- */

static bool pair_if_identical(update_plan *plan, meta_token live, meta_token type)
{
    if (update_twin_of(&plan->live, live)) return false;
    update_pair(plan, live, type);
    bool is_same = update_match_members(plan, live, type) && !update_judge_type(plan, live, type);
    meta_range methods = meta_type_methods(plan->rebuilt.image, type);
    for (meta_token method = methods.first; is_same && method < methods.end; method++) {
        meta_token twin = update_twin_of(&plan->rebuilt, method);
        is_same = twin && update_same_body(plan, twin, method);
    }
    for (meta_token method = methods.first; is_same && method < methods.end; method++)
        update_row_of(&plan->rebuilt, method)->is_confirmed = true;
    update_row_of(&plan->rebuilt, type)->is_confirmed = is_same;
    if (!is_same) update_unpair(plan, type);
    return is_same;
}

static bool pair_if_back(update_plan *plan, meta_token live, meta_token type)
{
    return update_name_key(&plan->live, live) == update_name_key(&plan->rebuilt, type) &&
           pair_if_identical(plan, live, type);
}

/* Gives why the machine that the method had cannot take the new code, and that machine; or NULL. */
static const char *match_machine(update_plan *plan, start theirs, meta_token *live)
{
    const update_row *row = update_row_of(&plan->rebuilt, theirs.method);
    meta_token method = row->role == UPDATE_NAMED ? forerunner_of(plan, theirs.method) : row->twin;
    *live = method ? update_machine_of(&plan->live, method) : 0;
    if (!*live || update_twin_of(&plan->live, *live) ||
        update_parent_of(&plan->live, *live) !=
            update_twin_of(&plan->rebuilt, update_parent_of(&plan->rebuilt, theirs.machine)))
        return NULL;
    const char *obstacle = pair_if_identical(plan, *live, theirs.machine)
                               ? NULL
                               : update_match_machine(plan, *live, theirs.machine);
    note_name(plan, theirs.machine);
    note_names_of_variables(plan, theirs.machine);
    return obstacle;
}

static bool is_overloaded(const meta_image *image, meta_token method)
{
    meta_token type = meta_owner(image, method), other;
    for (uint32_t i = 0; (other = meta_member_at(image, type, META_TABLE_METHODDEF, i)); i++)
        if (other != method && strcmp(meta_current_name(image, other), meta_current_name(image, method)) == 0)
            return true;
    return false;
}

/* An earlier patch may have left a suspended call in its old state machine. If this one undoes that edit and
 * makes another, only the name links that machine to the method. */
static void match_earlier_machine(update_plan *plan, start theirs)
{
    const update_row *row = update_row_of(&plan->rebuilt, theirs.method);
    if (update_twin_of(&plan->rebuilt, theirs.machine) || row->role != UPDATE_NAMED || !row->twin ||
        is_overloaded(plan->live.image, row->twin))
        return;
    meta_token host = update_parent_of(&plan->live, row->twin);
    for (meta_token live = 0; (live = meta_next_nested_type(plan->live.image, host, live));) {
        if (meta_is_removed(plan->live.image, live) && !update_twin_of(&plan->live, live) &&
            update_name_key(&plan->live, live) == update_name_key(&plan->rebuilt, theirs.machine) &&
            !update_match_machine(plan, live, theirs.machine))
            break;
    }
    note_names_of_variables(plan, theirs.machine);
}

static void match_machines(matcher *self)
{
    update_plan *plan = self->plan;
    for (uint32_t i = 0; i < self->theirs.starts.count; i++) {
        meta_token live;
        const char *obstacle = match_machine(plan, self->theirs.starts.items[i], &live);
        if (obstacle && !update_is_gone(&plan->live, live))
            update_leave_behind(plan, live,
                                base_arena_printf(&plan->arena,
                                                  "%s, so a call that is suspended goes on in its old body",
                                                  obstacle));
    }
    pair_leftovers(self, UPDATE_STATE_MACHINE, pair_if_back);
    for (uint32_t i = 0; i < self->theirs.starts.count; i++)
        match_earlier_machine(plan, self->theirs.starts.items[i]);
}

void update_match_generated(update_plan *plan)
{
    matcher self = {.plan = plan, .ours.build = &plan->live, .theirs.build = &plan->rebuilt};
    gather(&self);
    gather_strays(&self.ours, META_TABLE_METHODDEF);
    gather_strays(&self.ours, META_TABLE_TYPEDEF);
    gather_strays(&self.theirs, META_TABLE_METHODDEF);
    gather_strays(&self.theirs, META_TABLE_TYPEDEF);

    plan->is_tentative = true;
    for (uint32_t i = 0; i < self.families.count; i++)
        find_successors(&self, &self.families.items[i]);
    find_stray_successors(&self);
    match_closures(&self);
    confirm_closures(&self);
    for (uint32_t i = 0; i < self.families.count; i++)
        match_call_sites(&self, &self.families.items[i]);
    plan->is_tentative = false;

    pair_successors(&self);
    match_caches(&self);

    plan->is_tentative = true;
    match_machines(&self);
    plan->is_tentative = false;
}
