/* Edits that fit every object as it is, but change what its values mean. */
#include "manifest/manifest.h"
#include "update/patch/identity/identity.h"
#include "update/patch/source_name.h"

/* ---- Enums: their values are plain numbers, in fields, arrays and frames, and cannot be found ---- */

static meta_blob number_of(const meta_image *image, meta_token field)
{
    return meta_cell_blob(image, meta_constant(image, field), META_CONSTANT_VALUE);
}

static bool is_enum_member(update_build *build, meta_token token)
{
    const meta_image *image = build->image;
    if (meta_token_table(token) != META_TABLE_FIELD || !(meta_flags(image, token) & META_FIELD_LITERAL))
        return false;
    meta_token base = meta_cell(image, update_parent_of(build, token), META_TYPEDEF_EXTENDS);
    return manifest_type_has_role(image, base, MANIFEST_ENUM);
}

/* A member of the enum that has this number, for preference one that has a twin; or 0. */
static meta_token member_numbered(update_build *build, meta_token type, meta_blob number)
{
    meta_token found = 0, field;
    for (uint32_t i = 0; (field = meta_member_at(build->image, type, META_TABLE_FIELD, i)); i++)
        if (meta_blobs_equal(number_of(build->image, field), number) &&
            (!found || update_twin_of(build, field)))
            found = field;
    return found;
}

static void judge_enum_member(update_plan *plan, const update_change *change)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    if (!change->rebuilt) {
        meta_token type = update_twin_of(&plan->live, update_parent_of(&plan->live, change->live));
        if (!member_numbered(&plan->rebuilt, type, number_of(ours, change->live)))
            update_report_add(plan->report, UPDATE_WARNING, ours, change->live,
                              "it was removed, and values that still hold it are now a number with no name");
        return;
    }
    meta_blob number = number_of(theirs, change->rebuilt);
    meta_blob former = change->live ? number_of(ours, change->live) : number;
    if (former.size != number.size) return; /* The enum's underlying type changed, which is refused too. */
    if (!meta_blobs_equal(former, number)) {
        update_report_add(plan->report, UPDATE_REFUSED, theirs, change->rebuilt,
                          "the enum member's number changed, and values that exist hold the old one");
        return;
    }
    meta_token type = update_twin_of(&plan->rebuilt, update_parent_of(&plan->rebuilt, change->rebuilt)),
               field;
    for (uint32_t i = 0;
         change->kind != UPDATE_CHANGED && (field = meta_member_at(ours, type, META_TABLE_FIELD, i)); i++) {
        if (update_twin_of(&plan->live, field) || !meta_blobs_equal(number_of(ours, field), number)) continue;
        update_report_add(
            plan->report, UPDATE_WARNING, theirs, change->rebuilt,
            "it has the number that %s had, so values that were %s are now this. Unless it is that member "
            "renamed, give it another number",
            meta_name(ours, field), meta_name(ours, field));
        return;
    }
}

/* ---- Tuples: the names of their elements are only in an attribute ---- */

static meta_cursor element_names(const meta_image *image, meta_token field, uint32_t *count)
{
    meta_token attribute = manifest_find_attribute(image, field, MANIFEST_TUPLE_ELEMENT_NAMES);
    meta_cursor names = attribute ? meta_attribute_arguments(image, attribute) : (meta_cursor){0};
    *count = meta_read_u32(&names);
    return names;
}

static bool moves_an_element(update_plan *plan, const update_change *change)
{
    uint32_t our_count, their_count;
    meta_cursor ours = element_names(plan->live.image, change->live, &our_count);
    for (uint32_t i = 0; i < our_count && !ours.failed; i++) {
        meta_blob name = meta_read_text(&ours);
        meta_cursor theirs = element_names(plan->rebuilt.image, change->rebuilt, &their_count);
        bool is_here = false, is_elsewhere = false;
        for (uint32_t j = 0; name.size && j < their_count && !theirs.failed; j++)
            *(i == j ? &is_here : &is_elsewhere) |= meta_blobs_equal(meta_read_text(&theirs), name);
        if (is_elsewhere && !is_here) return true;
    }
    return false;
}

/* ---- Keys ---- */

static bool places_keys(const char *name)
{
    const char *dot = strrchr(name, '.');
    return manifest_is_named(dot ? dot + 1 : name, MANIFEST_NAMES_PLACES_KEYS);
}

static bool calls(update_build *build, meta_token caller, meta_token callee)
{
    meta_body body;
    if (!meta_read_body(build->image, caller, &body, NULL)) return false;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);)
        if (update_definition_of(build, walk.token) == callee) return true;
    return false;
}

static void judge_method(update_plan *plan, const update_change *change)
{
    update_build *build = change->rebuilt ? &plan->rebuilt : &plan->live;
    meta_token method = change->rebuilt ? change->rebuilt : change->live,
               type = update_parent_of(build, method);
    if (change->kind == UPDATE_CHANGED && !change->has_new_body) return;
    if (!places_keys(meta_name(build->image, method))) {
        /* A hash code is often that of a property. */
        meta_token hash =
            change->has_new_body ? update_find_member(build, type, META_TABLE_METHODDEF, "GetHashCode") : 0;
        if (!hash || !calls(build, hash, method)) return;
        method = hash;
    }
    if (meta_flags(build->image, method) & META_METHOD_VIRTUAL &&
        !update_is_generated_type(build->image, type))
        update_report_add(
            plan->report, UPDATE_WARNING, build->image, method,
            "keys that are in a dictionary or set were placed by the old code, and may no longer be found");
}

void update_judge_meanings(update_plan *plan)
{
    for (uint32_t i = 0; i < plan->changes.count; i++) {
        const update_change *change = &plan->changes.items[i];
        meta_token token = change->rebuilt ? change->rebuilt : change->live;
        if (meta_token_table(token) == META_TABLE_METHODDEF)
            judge_method(plan, change);
        else if (is_enum_member(change->rebuilt ? &plan->rebuilt : &plan->live, token))
            judge_enum_member(plan, change);
        else if (meta_token_table(token) == META_TABLE_FIELD && change->relations &&
                 moves_an_element(plan, change))
            update_report_add(
                plan->report, UPDATE_REFUSED, plan->rebuilt.image, token,
                "the elements of its tuple changed places, and values that exist have the old order");
    }
}
