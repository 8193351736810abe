/* [Graft.FormerName], with which the programmer says what something was called. It outranks all other
 * evidence, a name that is the same in both builds too. */
#include "update/patch/identity/identity.h"

#define NAMESPACE "Graft"
#define NAME "FormerNameAttribute"

static bool may_have_any(const meta_image *image)
{
    meta_range references = meta_table_rows(image, META_TABLE_TYPEREF);
    for (meta_token type = references.first; type < references.end; type++)
        if (strcmp(meta_name(image, type), NAME) == 0) return true;
    return meta_find_type(image, NAMESPACE, NAME) != 0;
}

/* The first such CustomAttribute row after `previous`, which may be 0. */
static meta_token next_attribute(const meta_image *image, meta_token previous)
{
    meta_range rows = meta_table_rows(image, META_TABLE_CUSTOMATTRIBUTE);
    if (!previous && !may_have_any(image)) return 0;
    for (meta_token row = previous ? previous + 1 : rows.first; row < rows.end; row++) {
        meta_token type = meta_attribute_type(image, row);
        if (strcmp(meta_name(image, type), NAME) == 0 && strcmp(meta_namespace(image, type), NAMESPACE) == 0)
            return row;
    }
    return 0;
}

/* NULL if it says that there was none. */
static char *former_name(update_plan *plan, meta_token attribute)
{
    meta_cursor arguments = meta_attribute_arguments(plan->rebuilt.image, attribute);
    meta_blob text = meta_read_text(&arguments);
    return text.size ? base_arena_copy_text(&plan->arena, (const char *)text.bytes, text.size) : NULL;
}

static meta_token subject_of(const meta_image *image, meta_token attribute)
{
    return meta_cell(image, attribute, META_CUSTOMATTRIBUTE_PARENT);
}

/* The attribute may stay in the source for good, even after the former name has gone to something else. */
static bool is_spent(update_plan *plan, meta_token attribute)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    const char *name = meta_name(theirs, subject_of(theirs, attribute));
    for (meta_token row = 0; (row = next_attribute(ours, row));) {
        meta_token subject = subject_of(ours, row);
        if (meta_range_has(meta_custom_attributes(ours, subject), row) &&
            strcmp(meta_current_name(ours, subject), name) == 0 &&
            meta_blobs_equal(meta_cell_blob(ours, row, META_CUSTOMATTRIBUTE_VALUE),
                             meta_cell_blob(theirs, attribute, META_CUSTOMATTRIBUTE_VALUE)))
            return true;
    }
    return false;
}

static void report_unmet(update_plan *plan, meta_token subject, const char *former)
{
    update_report_add(
        plan->report, UPDATE_WARNING, plan->rebuilt.image, subject,
        "its FormerName is %s, but the app has nothing of that name and kind there, so it is new", former);
}

meta_blob update_plain_name(const update_build *build, meta_token field)
{
    const char *name = update_name_of(build, field), *end = name[0] == '<' ? strrchr(name, '>') : NULL;
    return end ? (meta_blob){(const uint8_t *)name + 1, (uint32_t)(end - name - 1)}
               : (meta_blob){(const uint8_t *)name, (uint32_t)strlen(name)};
}

static bool is_called(meta_blob name, const char *wanted)
{
    return meta_blobs_equal(name, (meta_blob){(const uint8_t *)wanted, (uint32_t)strlen(wanted)});
}

/* ---- Types ---- */

static void match_type(update_plan *plan, meta_token type, meta_token attribute)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    const char *former = former_name(plan, attribute), *name_space = meta_namespace(theirs, type);
    meta_token enclosing = update_parent_of(&plan->rebuilt, type);
    meta_token home = enclosing ? update_match_type(plan, enclosing) : 0;
    update_row_of(&plan->rebuilt, type)->is_declared_new = !former;
    if (!former || update_twin_of(&plan->rebuilt, type) || (enclosing && !home) || is_spent(plan, attribute))
        return;
    const char *name = meta_name(theirs, type), *arity = strchr(name, '`'), *dot = strrchr(former, '.');
    const char *former_space =
        dot ? base_arena_copy_text(&plan->arena, former, (size_t)(dot - former)) : name_space;
    const char *simple = base_arena_printf(&plan->arena, "%s%s", dot ? dot + 1 : former,
                                           arity && !strchr(former, '`') ? arity : "");
    meta_token live = meta_find_nested_type(ours, home, enclosing ? "" : former_space, simple);
    if (!live && !dot) live = meta_find_nested_type(ours, home, "", simple);
    if (meta_token_table(live) == META_TABLE_TYPEDEF && !update_twin_of(&plan->live, live))
        update_rename(plan, live, type);
    else if (!meta_find_nested_type(ours, home, name_space, name))
        report_unmet(plan, type, former);
}

void update_match_former_types(update_plan *plan)
{
    const meta_image *image = plan->rebuilt.image;
    for (meta_token attribute = 0; (attribute = next_attribute(image, attribute));)
        if (meta_token_table(subject_of(image, attribute)) == META_TABLE_TYPEDEF)
            match_type(plan, subject_of(image, attribute), attribute);
}

/* ---- Members ---- */

/* Says whether the member has a twin, or something to take the place of. */
static bool match_member(update_plan *plan, meta_token member, const char *former)
{
    meta_table table = meta_token_table(member);
    meta_token type = update_twin_of(&plan->rebuilt, update_parent_of(&plan->rebuilt, member));
    meta_token found = 0, live;
    for (uint32_t i = 0; type && (live = meta_member_at(plan->live.image, type, table, i)); i++) {
        bool has_name = table == META_TABLE_FIELD ? is_called(update_plain_name(&plan->live, live), former)
                                                  : strcmp(update_name_of(&plan->live, live), former) == 0;
        if (has_name && !update_row_of(&plan->live, live)->counterpart &&
            update_may_rename(plan, live, member) && (!found || meta_is_removed(plan->live.image, found)))
            found = live;
    }
    if (found) update_rename(plan, found, member);
    return found || !type || update_twin_of(&plan->rebuilt, member);
}

/* The field that the compiler made for a property or event, or 0. */
static meta_token backing_field(update_plan *plan, meta_token property)
{
    const meta_image *image = plan->rebuilt.image;
    meta_range fields = meta_type_fields(image, meta_owner(image, property));
    for (meta_token field = fields.first; field < fields.end; field++)
        if (is_called(update_plain_name(&plan->rebuilt, field), meta_name(image, property))) return field;
    return 0;
}

static bool match_property(update_plan *plan, meta_token property, const char *former)
{
    const meta_image *image = plan->rebuilt.image;
    meta_token field = backing_field(plan, property);
    bool is_met = field && match_member(plan, field, former);
    meta_range rows = meta_method_semantics(image, property);
    for (meta_token row = rows.first; row < rows.end; row++) {
        meta_token accessor = meta_cell(image, row, META_METHODSEMANTICS_METHOD);
        const char *name = meta_name(image, accessor);
        if (accessor)
            is_met |= match_member(
                plan, accessor,
                base_arena_printf(&plan->arena, "%.*s_%s", (int)strcspn(name, "_"), name, former));
    }
    return is_met;
}

void update_match_former_members(update_plan *plan)
{
    const meta_image *image = plan->rebuilt.image;
    for (meta_token attribute = 0; (attribute = next_attribute(image, attribute));) {
        meta_token subject = subject_of(image, attribute);
        meta_table table = meta_token_table(subject);
        bool is_property = table == META_TABLE_PROPERTY || table == META_TABLE_EVENT;
        if (!is_property && table != META_TABLE_FIELD && table != META_TABLE_METHODDEF) continue;
        const char *former = former_name(plan, attribute);
        meta_token storage = is_property ? backing_field(plan, subject) : subject;
        if (storage) update_row_of(&plan->rebuilt, storage)->is_declared_new = !former;
        if (!former || is_spent(plan, attribute)) continue;
        if (!(is_property ? match_property : match_member)(plan, subject, former))
            report_unmet(plan, subject, former);
    }
}
