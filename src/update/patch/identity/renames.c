/* Finds the twins of types and members that have another name in the new build.
 *
 * The candidates are the removed and the added definitions. A pair is a rename if some evidence holds for it
 * and for no other pair. Types go first, since signatures mention them. Each rename may show others, so the
 * search is repeated. */
#include "manifest/manifest.h"
#include "update/patch/identity/identity.h"
#include "update/patch/source_name.h"

#include <strings.h>

enum {
    MOST_ROUNDS = 8
};

typedef struct candidate {
    meta_token token;
    uint64_t kind; /* Only those of one kind are compared. */
    uint32_t suitors, suitor;
} candidate;

typedef struct side {
    update_build *build;
    update_tokens flagged;             /* All with is_candidate. */
    BASE_VECTOR(candidate) candidates; /* Those of one table. */
    update_tokens users;
    bool has_users;
    update_uses uses;
} side;

typedef struct finder {
    update_plan *plan;
    side ours, theirs;
} finder;

/* ---- Renaming ---- */

bool update_may_rename(update_plan *plan, meta_token live, meta_token rebuilt)
{
    uint32_t flags = meta_flags(plan->live.image, live),
             their_flags = meta_flags(plan->rebuilt.image, rebuilt);
    bool is_field = meta_token_table(live) == META_TABLE_FIELD;
    return !(is_field && (flags | their_flags) & (META_FIELD_LITERAL | META_FIELD_HAS_RVA)) &&
           !((flags ^ their_flags) & (is_field ? META_FIELD_STATIC : META_METHOD_PINVOKE)) &&
           update_same_signature(plan, live, rebuilt);
}

static void make_counterparts(update_plan *plan, meta_token live, meta_token rebuilt)
{
    update_row_of(&plan->live, live)->counterpart = rebuilt;
    update_row_of(&plan->rebuilt, rebuilt)->counterpart = live;
}

/* Overrides and imports are bound by name, so such a method is replaced, and forwards its calls. So is one
 * whose new name is that of a method that this patch restores. */
static bool keeps_its_row(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (meta_token_table(live) != META_TABLE_METHODDEF) return true;
    meta_token namesake = update_twin_of(&plan->rebuilt, rebuilt);
    uint32_t flags = meta_flags(plan->live.image, live) | meta_flags(plan->rebuilt.image, rebuilt);
    return !(flags & (META_METHOD_VIRTUAL | META_METHOD_PINVOKE)) && meta_has_body(plan->live.image, live) &&
           !(namesake && meta_is_removed(plan->live.image, namesake));
}

void update_rename(update_plan *plan, meta_token live, meta_token rebuilt)
{
    make_counterparts(plan, live, rebuilt);
    if (!keeps_its_row(plan, live, rebuilt)) return;
    update_pair(plan, update_twin_of(&plan->rebuilt, rebuilt), 0);
    update_pair(plan, 0, update_twin_of(&plan->live, live));
    update_pair(plan, live, rebuilt);
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    update_row_of(&plan->rebuilt, rebuilt)->is_renamed =
        strcmp(meta_current_name(ours, live), meta_name(theirs, rebuilt)) != 0 ||
        strcmp(meta_current_namespace(ours, live), meta_namespace(theirs, rebuilt)) != 0;
}

/* ---- Candidates ---- */

bool update_is_in_source(update_build *build, meta_token definition)
{
    const char *name = update_name_of(build, definition);
    meta_table table = meta_token_table(definition);
    if (table == META_TABLE_TYPEDEF) return !update_is_generated_type(build->image, definition);
    if (update_role_of(build, definition) != UPDATE_NAMED ||
        update_is_generated_type(build->image, update_parent_of(build, definition)))
        return false;
    return table == META_TABLE_FIELD
               ? !(meta_flags(build->image, definition) & (META_FIELD_LITERAL | META_FIELD_HAS_RVA))
               : name[0] != '<';
}

static bool is_unmatched(update_plan *plan, update_build *build, meta_token definition)
{
    const update_row *row = update_row_of(build, definition);
    if (row->counterpart || row->is_declared_new || row->is_in_generated_type) return false;
    if (row->twin && (build == &plan->live || meta_token_table(definition) != META_TABLE_METHODDEF ||
                      !meta_is_removed(plan->live.image, row->twin)))
        return false;
    return !update_is_gone(build, definition) && update_is_in_source(build, definition);
}

static void flag_all(finder *self, side *at)
{
    static const meta_table tables[] = {META_TABLE_TYPEDEF, META_TABLE_METHODDEF, META_TABLE_FIELD};
    for (size_t i = 0; i < BASE_COUNT(tables); i++) {
        meta_range rows = meta_table_rows(at->build->image, tables[i]);
        for (meta_token row = rows.first; row < rows.end; row++) {
            if (!is_unmatched(self->plan, at->build, row)) continue;
            update_row_of(at->build, row)->is_candidate = true;
            BASE_PUSH(&self->plan->arena, at->flagged, row);
        }
    }
}

/* Drops those that have found their match. */
static void sift(finder *self, side *at)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < at->flagged.count; i++) {
        meta_token token = at->flagged.items[i];
        bool stays = is_unmatched(self->plan, at->build, token);
        update_row_of(at->build, token)->is_candidate = stays;
        if (stays) at->flagged.items[kept++] = token;
    }
    at->flagged.count = kept;
}

/* A struct, enum or delegate with another layout could not be patched, so a new name makes it a new type. */
uint64_t update_kind_of_type(update_plan *plan, update_build *build, meta_token type)
{
    const meta_image *image = build->image;
    meta_token base = meta_cell(image, type, META_TYPEDEF_EXTENDS);
    uint64_t kind =
        base_hash_combine(update_key(plan, build, base), meta_range_count(meta_generic_params(image, type)));
    const char *name = meta_token_table(base) == META_TABLE_TYPEREF ? meta_name(image, base) : "";
    if (manifest_is_named(name, MANIFEST_NAMES_MULTICAST_DELEGATE)) {
        meta_token invoke = update_find_member(build, type, META_TABLE_METHODDEF, "Invoke");
        return invoke ? kind + update_signature_key(plan, build, invoke) : kind;
    }
    meta_range fields = meta_type_fields(image, type);
    bool has_layout =
        manifest_is_named(name, MANIFEST_NAMES_VALUE_TYPE) || manifest_is_named(name, MANIFEST_NAMES_ENUM);
    for (meta_token field = fields.first; has_layout && field < fields.end; field++)
        if (!(meta_flags(image, field) & META_FIELD_STATIC))
            kind = base_hash_combine(kind, update_signature_key(plan, build, field));
    return kind;
}

static void list_candidates(finder *self, side *at, meta_table table)
{
    at->candidates.count = 0;
    for (uint32_t i = 0; i < at->flagged.count; i++) {
        meta_token token = at->flagged.items[i], parent = update_parent_of(at->build, token);
        if (meta_token_table(token) != table || (parent && !update_twin_of(at->build, parent))) continue;
        uint64_t home = at == &self->ours ? parent : update_twin_of(at->build, parent);
        uint64_t kind = table == META_TABLE_TYPEDEF ? update_kind_of_type(self->plan, at->build, token) : 0;
        BASE_PUSH(&self->plan->arena, at->candidates, (candidate){.token = token, .kind = kind + home});
    }
}

/* Says whether both builds have any. */
static bool list_both(finder *self, meta_table table)
{
    sift(self, &self->ours);
    sift(self, &self->theirs);
    update_forget_keys(self->plan);
    list_candidates(self, &self->ours, table);
    list_candidates(self, &self->theirs, table);
    return self->ours.candidates.count && self->theirs.candidates.count;
}

static bool is_comparable(update_plan *plan, const candidate *our, const candidate *their)
{
    if (our->kind != their->kind) return false;
    if (meta_token_table(our->token) == META_TABLE_TYPEDEF) return true;
    return update_name_of(&plan->live, our->token)[0] != '.' &&
           update_name_of(&plan->rebuilt, their->token)[0] != '.' &&
           update_may_rename(plan, our->token, their->token);
}

/* ---- Evidence ---- */

typedef bool evidence(finder *self, meta_token live, meta_token rebuilt);

static bool had_that_name(finder *self, meta_token live, meta_token rebuilt)
{
    const meta_image *image = self->plan->rebuilt.image;
    return meta_has_had_name(self->plan->live.image, live, meta_namespace(image, rebuilt),
                             meta_name(image, rebuilt));
}

static meta_blob without_prefix(meta_blob name)
{
    uint32_t length = name.size > 2 && name.bytes[1] == '_' && strchr("ms", name.bytes[0]) ? 2
                      : name.size > 1 && name.bytes[0] == '_'                              ? 1
                                                                                           : 0;
    return (meta_blob){name.bytes + length, name.size - length};
}

/* A type in another namespace, or a field that is spelled in another style or has become a property's. */
bool update_are_namesakes(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (meta_token_table(live) != META_TABLE_FIELD)
        return strcmp(update_name_of(&plan->live, live), update_name_of(&plan->rebuilt, rebuilt)) == 0;
    meta_blob ours = without_prefix(update_plain_name(&plan->live, live));
    meta_blob theirs = without_prefix(update_plain_name(&plan->rebuilt, rebuilt));
    return ours.size == theirs.size &&
           strncasecmp((const char *)ours.bytes, (const char *)theirs.bytes, ours.size) == 0;
}

static bool has_same_simple_name(finder *self, meta_token live, meta_token rebuilt)
{
    return update_are_namesakes(self->plan, live, rebuilt);
}

/* Whether half of a type's members are still there, by name or else by place and signature. */
bool update_resembles(update_plan *plan, meta_token live, meta_token rebuilt)
{
    static const meta_table tables[] = {META_TABLE_FIELD, META_TABLE_METHODDEF};
    int balance = 0;
    meta_token member;
    for (size_t t = 0; t < BASE_COUNT(tables); t++) {
        for (uint32_t i = 0; (member = meta_member_at(plan->live.image, live, tables[t], i)); i++) {
            const char *name = update_name_of(&plan->live, member);
            if (name[0] == '.' || meta_is_removed(plan->live.image, member) ||
                update_role_of(&plan->live, member) != UPDATE_NAMED)
                continue;
            meta_token other = meta_member_at(plan->rebuilt.image, rebuilt, tables[t], i);
            bool stays =
                update_find_member(&plan->rebuilt, rebuilt, tables[t], name) ||
                (other && update_key(plan, &plan->live, member) == update_key(plan, &plan->rebuilt, other));
            balance += stays ? 1 : -1;
        }
    }
    return balance >= 0;
}

static bool has_same_uses(finder *self, meta_token live, meta_token rebuilt)
{
    return update_uses_agree(&self->ours.uses, live, &self->theirs.uses, rebuilt) &&
           (meta_token_table(live) != META_TABLE_TYPEDEF || update_resembles(self->plan, live, rebuilt));
}

/* All empty methods are alike, and so are all accessors of automatic properties. */
static bool says_anything(update_build *build, meta_token method)
{
    meta_body body;
    if (!meta_read_body(build->image, method, &body, NULL)) return false;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        meta_token member = update_definition_of(build, walk.token);
        if (!member || !update_row_of(build, member)->is_candidate) return true;
    }
    return false;
}

/* 0 if there is too little to go by: with the members' names that is constructors alone, and without them it
 * is also fields and properties. */
static uint64_t content_of_type(update_plan *plan, update_build *build, meta_token type, bool has_names)
{
    static const meta_table tables[] = {META_TABLE_FIELD, META_TABLE_METHODDEF};
    uint64_t hash = 0;
    bool is_telling = false;
    meta_token member;
    for (size_t t = 0; t < BASE_COUNT(tables); t++) {
        for (uint32_t i = 0; (member = meta_member_at(build->image, type, tables[t], i)); i++) {
            if (meta_is_removed(build->image, member) || update_role_of(build, member) != UPDATE_NAMED)
                continue;
            bool is_code = t && !(meta_flags(build->image, member) & META_METHOD_SPECIAL_NAME) &&
                           says_anything(build, member);
            is_telling |= has_names ? update_name_of(build, member)[0] != '.' : is_code;
            hash += base_hash_combine((has_names ? update_name_key(build, member) : 0) +
                                          update_signature_key(plan, build, member),
                                      t ? update_content(plan, build, member) : 0);
        }
    }
    return is_telling ? hash : 0;
}

static bool have_same_content(finder *self, meta_token live, meta_token rebuilt, bool has_names)
{
    uint64_t content = meta_token_table(live) == META_TABLE_TYPEDEF
                           ? content_of_type(self->plan, self->ours.build, live, has_names)
                           : 0;
    return content && content == content_of_type(self->plan, self->theirs.build, rebuilt, has_names);
}

static bool has_same_code(finder *self, meta_token live, meta_token rebuilt)
{
    update_plan *plan = self->plan;
    if (meta_token_table(live) != META_TABLE_METHODDEF) return have_same_content(self, live, rebuilt, true);
    return update_content(plan, &plan->live, live) == update_content(plan, &plan->rebuilt, rebuilt) &&
           says_anything(&plan->live, live);
}

/* A type that is renamed together with its members. */
static bool has_same_code_but_for_names(finder *self, meta_token live, meta_token rebuilt)
{
    return have_same_content(self, live, rebuilt, false);
}

/* ---- The search ---- */

typedef enum stage {
    FINDS_RENAMES,
    FINDS_NEW_SIGNATURES,
} stage;

/* Joins the pairs for which the evidence holds, where it holds for no other pair with either of the two. */
static bool join_unique(finder *self, evidence *holds, stage purpose)
{
    candidate *ours = self->ours.candidates.items, *theirs = self->theirs.candidates.items;
    for (uint32_t j = 0; j < self->theirs.candidates.count; j++)
        theirs[j].suitors = 0;
    for (uint32_t i = 0; i < self->ours.candidates.count; i++) {
        ours[i].suitors = 0;
        for (uint32_t j = 0; j < self->theirs.candidates.count; j++) {
            bool fits = purpose == FINDS_RENAMES ? is_comparable(self->plan, &ours[i], &theirs[j])
                                                 : ours[i].kind == theirs[j].kind;
            if (!fits || !holds(self, ours[i].token, theirs[j].token)) continue;
            ours[i].suitors++;
            ours[i].suitor = j;
            theirs[j].suitors++;
        }
    }
    bool has_joined = false;
    for (uint32_t i = 0; i < self->ours.candidates.count; i++) {
        if (ours[i].suitors != 1 || theirs[ours[i].suitor].suitors != 1) continue;
        (purpose == FINDS_RENAMES ? update_rename : make_counterparts)(self->plan, ours[i].token,
                                                                       theirs[ours[i].suitor].token);
        has_joined = true;
    }
    return has_joined;
}

static bool has_comparable_pair(finder *self)
{
    for (uint32_t i = 0; i < self->ours.candidates.count; i++)
        for (uint32_t j = 0; j < self->theirs.candidates.count; j++)
            if (is_comparable(self->plan, &self->ours.candidates.items[i], &self->theirs.candidates.items[j]))
                return true;
    return false;
}

static void find_uses(finder *self, side *at, meta_table table)
{
    if (!at->has_users) at->users = update_find_users(self->plan, at->build, table == META_TABLE_TYPEDEF);
    at->has_users = true;
    at->uses = update_find_uses(self->plan, at->build, &at->users, table);
}

/* Stops at the strongest evidence that shows anything, and says whether there was some. */
static bool search(finder *self, meta_table table)
{
    if (!list_both(self, table) || !has_comparable_pair(self)) return false;
    if (join_unique(self, had_that_name, FINDS_RENAMES) ||
        join_unique(self, has_same_simple_name, FINDS_RENAMES))
        return true;
    find_uses(self, &self->ours, table);
    find_uses(self, &self->theirs, table);
    return join_unique(self, has_same_uses, FINDS_RENAMES) ||
           join_unique(self, has_same_code, FINDS_RENAMES) ||
           join_unique(self, has_same_code_but_for_names, FINDS_RENAMES);
}

static void report_doubts(finder *self, meta_table table)
{
    update_tokens gone = {0};
    sift(self, &self->ours);
    for (uint32_t i = 0; i < self->ours.flagged.count; i++)
        if (meta_token_table(self->ours.flagged.items[i]) == table)
            BASE_PUSH(&self->plan->arena, gone, self->ours.flagged.items[i]);
    update_report_doubts(self->plan, &gone, table);
}

static void unflag(side *at)
{
    for (uint32_t i = 0; i < at->flagged.count; i++)
        update_row_of(at->build, at->flagged.items[i])->is_candidate = false;
}

static void find_all(finder *self)
{
    update_plan *plan = self->plan;
    for (int round = 0; round < MOST_ROUNDS && search(self, META_TABLE_TYPEDEF); round++)
        update_match_named(plan);
    report_doubts(self, META_TABLE_TYPEDEF);

    update_match_former_members(plan);
    if (list_both(self, META_TABLE_METHODDEF)) join_unique(self, has_same_simple_name, FINDS_NEW_SIGNATURES);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool has_methods = search(self, META_TABLE_METHODDEF);
        if (!search(self, META_TABLE_FIELD) && !has_methods) break;
    }
    update_forget_keys(plan);
    report_doubts(self, META_TABLE_FIELD);
}

void update_match_renamed(update_plan *plan)
{
    finder self = {.plan = plan, .ours.build = &plan->live, .theirs.build = &plan->rebuilt};
    flag_all(&self, &self.theirs);
    if (self.theirs.flagged.count || meta_is_amended(plan->live.image)) flag_all(&self, &self.ours);
    if (self.ours.flagged.count)
        find_all(&self);
    else
        update_match_former_members(plan);
    unflag(&self.ours);
    unflag(&self.theirs);
    update_forget_keys(plan);
}
