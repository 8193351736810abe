/* Finds the twins of types and members that have another name in the new build.
 *
 * What went and what came are the candidates. Two of them are one thing if some evidence singles them out
 * from all the others. Types go first, since signatures mention them. Each rename may show others, so the
 * search is repeated. Where state may be lost to a rename that was not proved, the report says so. */
#include "update/identity.h"
#include "update/source_name.h"

#include <stdio.h>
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

static void make_kin(update_plan *plan, meta_token live, meta_token rebuilt)
{
    update_row_of(&plan->live, live)->kin = rebuilt;
    update_row_of(&plan->rebuilt, rebuilt)->kin = live;
}

/* Overrides and imports are bound by name, so such a method is replaced, and passes its calls on. So is one
 * whose new name is that of a method that is back. */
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
    make_kin(plan, live, rebuilt);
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

static bool is_in_source(update_build *build, meta_token definition)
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
    if (row->kin || row->is_declared_new || row->is_in_generated_type) return false;
    if (row->twin && (build == &plan->live || meta_token_table(definition) != META_TABLE_METHODDEF ||
                      !meta_is_removed(plan->live.image, row->twin)))
        return false;
    return !update_is_gone(build, definition) && is_in_source(build, definition);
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
static uint64_t kind_of_type(update_plan *plan, update_build *build, meta_token type)
{
    const meta_image *image = build->image;
    meta_token base = meta_cell(image, type, META_TYPEDEF_EXTENDS);
    uint64_t kind =
        base_hash_combine(update_key(plan, build, base), meta_range_count(meta_generic_params(image, type)));
    const char *name = meta_token_table(base) == META_TABLE_TYPEREF ? meta_name(image, base) : "";
    if (strcmp(name, "MulticastDelegate") == 0) {
        meta_token invoke = update_find_member(build, type, META_TABLE_METHODDEF, "Invoke");
        return invoke ? kind + update_signature_key(plan, build, invoke) : kind;
    }
    meta_range fields = meta_type_fields(image, type);
    bool has_layout = strcmp(name, "ValueType") == 0 || strcmp(name, "Enum") == 0;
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
        uint64_t kind = table == META_TABLE_TYPEDEF ? kind_of_type(self->plan, at->build, token) : 0;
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
static bool has_same_simple_name(finder *self, meta_token live, meta_token rebuilt)
{
    if (meta_token_table(live) != META_TABLE_FIELD)
        return strcmp(update_name_of(self->ours.build, live), update_name_of(self->theirs.build, rebuilt)) ==
               0;
    meta_blob ours = without_prefix(update_plain_name(self->ours.build, live));
    meta_blob theirs = without_prefix(update_plain_name(self->theirs.build, rebuilt));
    return ours.size == theirs.size &&
           strncasecmp((const char *)ours.bytes, (const char *)theirs.bytes, ours.size) == 0;
}

/* Whether half of a type's members are still there, by name or else by place and signature. */
static bool resembles(update_plan *plan, meta_token live, meta_token rebuilt)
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
           (meta_token_table(live) != META_TABLE_TYPEDEF || resembles(self->plan, live, rebuilt));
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
        (purpose == FINDS_RENAMES ? update_rename : make_kin)(self->plan, ours[i].token,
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

/* ---- Doubts ---- */

static const char *source_name(update_plan *plan, meta_token live)
{
    base_text text = {0};
    update_print_source_name(&text, plan->live.image, live);
    char name[256];
    (void)snprintf(name, sizeof name, "%s", base_text_string(&text));
    base_text_free(&text);
    return base_arena_copy_string(&plan->arena, name);
}

/* How likely it is that a thing that came is one that went. The strongest doubt about each is reported. */
typedef enum doubt {
    NO_DOUBT,
    MAY_BE_RESHAPED, /* Under another name. */
    MAY_BE_RENAMED,  /* FormerName can settle this one, and the last. */
    IS_RESHAPED_NAMESAKE,
    IS_NAMESAKE,
} doubt;

typedef doubt doubter(finder *self, meta_token live, meta_token rebuilt);

static bool can_be_settled(doubt level)
{
    return level == MAY_BE_RENAMED || level == IS_NAMESAKE;
}

static bool have_same_home(update_plan *plan, meta_token live, meta_token rebuilt)
{
    meta_token ours = update_parent_of(&plan->live, live), theirs = update_parent_of(&plan->rebuilt, rebuilt);
    return !ours == !theirs && ours == update_twin_of(&plan->rebuilt, theirs);
}

static const char *namespace_around(update_build *build, meta_token definition)
{
    for (int depth = 0; depth < BASE_MAX_NESTING_DEPTH && update_parent_of(build, definition); depth++)
        definition = update_parent_of(build, definition);
    return meta_current_namespace(build->image, definition);
}

static bool share_namespace(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return strcmp(namespace_around(&plan->live, live), namespace_around(&plan->rebuilt, rebuilt)) == 0;
}

/* Tells classes, structs, enums, delegates and interfaces apart. */
static const char *category_of(const meta_image *image, meta_token type)
{
    static const char *const roots[] = {"ValueType", "Enum", "MulticastDelegate"};
    meta_token base = meta_cell(image, type, META_TYPEDEF_EXTENDS);
    for (size_t i = 0; meta_token_table(base) == META_TABLE_TYPEREF && i < BASE_COUNT(roots); i++)
        if (strcmp(meta_name(image, base), roots[i]) == 0) return roots[i];
    return meta_token_row(base) ? "Object" : "";
}

static doubt doubt_of_types(finder *self, meta_token live, meta_token rebuilt)
{
    update_plan *plan = self->plan;
    bool fits = have_same_home(plan, live, rebuilt) &&
                kind_of_type(plan, &plan->live, live) == kind_of_type(plan, &plan->rebuilt, rebuilt);
    if (has_same_simple_name(self, live, rebuilt)) return fits ? IS_NAMESAKE : IS_RESHAPED_NAMESAKE;
    if (fits) return MAY_BE_RENAMED;
    if (strcmp(category_of(plan->live.image, live), category_of(plan->rebuilt.image, rebuilt)) != 0)
        return NO_DOUBT;
    uint32_t changed_flags = meta_flags(plan->live.image, live) ^ meta_flags(plan->rebuilt.image, rebuilt);
    bool is_neighbour = !(changed_flags & META_TYPE_ABSTRACT) && share_namespace(plan, live, rebuilt);
    return is_neighbour || resembles(plan, live, rebuilt) ? MAY_BE_RESHAPED : NO_DOUBT;
}

static bool derives_from(const meta_image *image, meta_token type, meta_token base)
{
    for (int depth = 0; meta_token_is(image, type, META_TABLE_TYPEDEF) && depth < BASE_MAX_NESTING_DEPTH;
         depth++) {
        type = meta_type_definition(image, meta_cell(image, type, META_TYPEDEF_EXTENDS));
        if (base && type == base) return true;
    }
    return false;
}

/* Between types that came and went, it is the types that are in doubt. */
static doubt doubt_of_fields(finder *self, meta_token live, meta_token rebuilt)
{
    update_plan *plan = self->plan;
    meta_token ours = update_parent_of(&plan->live, live), theirs = update_parent_of(&plan->rebuilt, rebuilt);
    meta_token our_twin = update_twin_of(&plan->live, ours);
    meta_token their_twin = update_twin_of(&plan->rebuilt, theirs);
    if (!our_twin && (!their_twin || update_is_gone(&plan->live, their_twin))) return NO_DOUBT;

    bool is_home = our_twin == theirs, fits = update_may_rename(plan, live, rebuilt);
    bool is_near = is_home || derives_from(plan->live.image, ours, their_twin) ||
                   derives_from(plan->rebuilt.image, theirs, our_twin);
    if (has_same_simple_name(self, live, rebuilt) && (is_near || fits))
        return is_home && fits ? IS_NAMESAKE : IS_RESHAPED_NAMESAKE;
    if (is_home && fits) return MAY_BE_RENAMED;
    uint32_t flags = meta_flags(plan->live.image, live),
             their_flags = meta_flags(plan->rebuilt.image, rebuilt);
    if ((flags ^ their_flags) & META_FIELD_STATIC) return NO_DOUBT;
    bool may_have_moved = flags & META_FIELD_STATIC && fits && share_namespace(plan, live, rebuilt);
    return is_near || may_have_moved ? MAY_BE_RESHAPED : NO_DOUBT;
}

static void report_type(update_plan *plan, meta_token live, meta_token rebuilt, doubt level)
{
    const char *name = meta_current_name(plan->live.image, live);
    const char *name_space = meta_current_namespace(plan->live.image, live);
    if (can_be_settled(level))
        update_report_add(
            plan->report, UPDATE_WARNING, plan->rebuilt.image, rebuilt,
            "it is taken for a new type, so the objects and statics of %s stay as they were. If it is "
            "that type renamed, mark it [FormerName(\"%s%s%.*s\")]",
            source_name(plan, live), name_space, *name_space ? "." : "", (int)strcspn(name, "`"), name);
    else
        update_report_add(
            plan->report, UPDATE_WARNING, plan->rebuilt.image, rebuilt,
            "it is a new type, since it is nested, derived or laid out otherwise than %s, whose "
            "objects and statics stay as they were",
            source_name(plan, live));
}

static void report_field(update_plan *plan, meta_token live, meta_token rebuilt, doubt level)
{
    meta_blob name = update_plain_name(&plan->live, live);
    if (can_be_settled(level))
        update_report_add(
            plan->report, UPDATE_WARNING, plan->rebuilt.image, rebuilt,
            "it is taken for a new field, and does not get the value of %s. If it is that one renamed, "
            "mark it [FormerName(\"%.*s\")]",
            source_name(plan, live), (int)name.size, (const char *)name.bytes);
    else
        update_report_add(plan->report, UPDATE_WARNING, plan->rebuilt.image, rebuilt,
                          "it has another type or is in another class, so it does not get the value of %s",
                          source_name(plan, live));
}

/* One that comes back has the state that it left with, and nothing of what had taken its place. */
static bool has_come(update_plan *plan, meta_token rebuilt)
{
    const update_row *row = update_row_of(&plan->rebuilt, rebuilt);
    return !row->kin && !row->is_declared_new && !row->is_in_generated_type &&
           (!row->twin || update_is_gone(&plan->live, row->twin)) && is_in_source(&plan->rebuilt, rebuilt);
}

static void report_doubts(finder *self, meta_table table)
{
    update_plan *plan = self->plan;
    doubter *doubt_of = table == META_TABLE_TYPEDEF ? doubt_of_types : doubt_of_fields;
    update_tokens gone = {0};
    sift(self, &self->ours);
    for (uint32_t i = 0; i < self->ours.flagged.count; i++)
        if (meta_token_table(self->ours.flagged.items[i]) == table)
            BASE_PUSH(&plan->arena, gone, self->ours.flagged.items[i]);

    meta_range rows = meta_table_rows(plan->rebuilt.image, table);
    for (meta_token rebuilt = rows.first; gone.count && rebuilt < rows.end; rebuilt++) {
        if (!has_come(plan, rebuilt)) continue;
        doubt strongest = NO_DOUBT;
        meta_token live = 0;
        for (uint32_t i = 0; i < gone.count; i++) {
            doubt level = doubt_of(self, gone.items[i], rebuilt);
            if (level > strongest) live = gone.items[i];
            strongest = BASE_MAX(strongest, level);
        }
        if (live) (table == META_TABLE_TYPEDEF ? report_type : report_field)(plan, live, rebuilt, strongest);
    }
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
