/* Warns of possible renames: a type or field was added and another removed, no rename was proved, and state
 * may be lost. */
#include "manifest/manifest.h"
#include "update/patch/identity/identity.h"
#include "update/patch/source_name.h"

#include <stdio.h>

static const char *source_name(update_plan *plan, meta_token live)
{
    base_text text = {0};
    update_print_source_name(&text, plan->live.image, live);
    char name[256];
    (void)snprintf(name, sizeof name, "%s", base_text_string(&text));
    base_text_free(&text);
    return base_arena_copy_string(&plan->arena, name);
}

/* How likely an added definition is to be a removed one, renamed. The likeliest case for each is reported. */
typedef enum doubt {
    NO_DOUBT,
    MAY_BE_RESHAPED, /* Under another name. */
    MAY_BE_RENAMED,  /* FormerName can settle this one, and the last. */
    IS_RESHAPED_NAMESAKE,
    IS_NAMESAKE,
} doubt;

typedef doubt doubter(update_plan *plan, meta_token live, meta_token rebuilt);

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
static size_t category_of(const meta_image *image, meta_token type)
{
    static const manifest_names roots[] = {MANIFEST_NAMES_VALUE_TYPE, MANIFEST_NAMES_ENUM,
                                           MANIFEST_NAMES_MULTICAST_DELEGATE};
    meta_token base = meta_cell(image, type, META_TYPEDEF_EXTENDS);
    for (size_t i = 0; meta_token_table(base) == META_TABLE_TYPEREF && i < BASE_COUNT(roots); i++)
        if (manifest_is_named(meta_name(image, base), roots[i])) return i;
    bool is_interface = !meta_token_row(base);
    return BASE_COUNT(roots) + is_interface;
}

static doubt doubt_of_types(update_plan *plan, meta_token live, meta_token rebuilt)
{
    bool fits = have_same_home(plan, live, rebuilt) && update_kind_of_type(plan, &plan->live, live) ==
                                                           update_kind_of_type(plan, &plan->rebuilt, rebuilt);
    if (update_are_namesakes(plan, live, rebuilt)) return fits ? IS_NAMESAKE : IS_RESHAPED_NAMESAKE;
    if (fits) return MAY_BE_RENAMED;
    if (category_of(plan->live.image, live) != category_of(plan->rebuilt.image, rebuilt)) return NO_DOUBT;
    uint32_t changed_flags = meta_flags(plan->live.image, live) ^ meta_flags(plan->rebuilt.image, rebuilt);
    bool is_neighbour = !(changed_flags & META_TYPE_ABSTRACT) && share_namespace(plan, live, rebuilt);
    return is_neighbour || update_resembles(plan, live, rebuilt) ? MAY_BE_RESHAPED : NO_DOUBT;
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

/* If the fields' types were themselves added and removed, the types are reported instead. */
static doubt doubt_of_fields(update_plan *plan, meta_token live, meta_token rebuilt)
{
    meta_token ours = update_parent_of(&plan->live, live), theirs = update_parent_of(&plan->rebuilt, rebuilt);
    meta_token our_twin = update_twin_of(&plan->live, ours);
    meta_token their_twin = update_twin_of(&plan->rebuilt, theirs);
    if (!our_twin && (!their_twin || update_is_gone(&plan->live, their_twin))) return NO_DOUBT;

    bool is_home = our_twin == theirs, fits = update_may_rename(plan, live, rebuilt);
    bool is_near = is_home || derives_from(plan->live.image, ours, their_twin) ||
                   derives_from(plan->rebuilt.image, theirs, our_twin);
    if (update_are_namesakes(plan, live, rebuilt) && (is_near || fits))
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

/* A definition that returns has its state from before its removal, not that of its replacement. */
static bool has_come(update_plan *plan, meta_token rebuilt)
{
    const update_row *row = update_row_of(&plan->rebuilt, rebuilt);
    return !row->counterpart && !row->is_declared_new && !row->is_in_generated_type &&
           (!row->twin || update_is_gone(&plan->live, row->twin)) &&
           update_is_in_source(&plan->rebuilt, rebuilt);
}

void update_report_doubts(update_plan *plan, const update_tokens *gone, meta_table table)
{
    doubter *doubt_of = table == META_TABLE_TYPEDEF ? doubt_of_types : doubt_of_fields;
    meta_range rows = meta_table_rows(plan->rebuilt.image, table);
    for (meta_token rebuilt = rows.first; gone->count && rebuilt < rows.end; rebuilt++) {
        if (!has_come(plan, rebuilt)) continue;
        doubt strongest = NO_DOUBT;
        meta_token live = 0;
        for (uint32_t i = 0; i < gone->count; i++) {
            doubt level = doubt_of(plan, gone->items[i], rebuilt);
            if (level > strongest) live = gone->items[i];
            strongest = BASE_MAX(strongest, level);
        }
        if (live) (table == META_TABLE_TYPEDEF ? report_type : report_field)(plan, live, rebuilt, strongest);
    }
}
