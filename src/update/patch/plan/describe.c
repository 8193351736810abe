/* Tells the report what a plan puts in. One edit in the source is often several changes in the DLL, and those
 * that only follow from another are left out. */
#include "update/patch/plan/internal.h"
#include "update/patch/source_name.h"

#include <string.h>

static const meta_image *image_of(const update_plan *plan, const update_change *change)
{
    return change->rebuilt ? plan->rebuilt.image : plan->live.image;
}

static meta_token token_of(const update_change *change)
{
    return change->rebuilt ? change->rebuilt : change->live;
}

static void tell(update_plan *plan, const update_change *change, const char *reason)
{
    update_report_change(plan->report, image_of(plan, change), token_of(change), reason);
}

/* Lambdas, closures and state machines come and go only when the method that makes them changes. */
static bool is_plumbing(update_plan *plan, const update_change *change)
{
    update_build *build = change->rebuilt ? &plan->rebuilt : &plan->live;
    meta_token token = token_of(change);
    if (meta_token_table(token) == META_TABLE_TYPEDEF) return update_is_generated_type(build->image, token);
    meta_token type = meta_owner(build->image, token);
    if (update_role_of(build, token) != UPDATE_NAMED) return change->kind != UPDATE_CHANGED;
    if (update_role_of(build, type) == UPDATE_STATE_MACHINE) return !change->has_new_body;
    return update_is_generated_type(build->image, type) && meta_token_row(type) != 1;
}

/* The changes to a type's members follow its own. */
static bool gains_or_loses_members(const update_plan *plan, const update_change *type)
{
    for (const update_change *change = type + 1; change < plan->changes.items + plan->changes.count &&
                                                 meta_token_table(token_of(change)) != META_TABLE_TYPEDEF;
         change++)
        if (change->kind != UPDATE_CHANGED) return true;
    return false;
}

static const char *describe_body(const meta_image *image, meta_token method)
{
    bool is_constructor = strcmp(meta_name(image, method), ".ctor") == 0;
    return is_constructor ? "changed, for the objects that are made from now on" : "changed";
}

/* A type's properties, or its events, change as one. Says whether more than their order has. */
static bool describe_attributes(update_plan *plan, const update_change *type, meta_table table)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    meta_range before = meta_children(ours, type->live, table),
               after = meta_children(theirs, type->rebuilt, table);
    bool has_any = false;
    for (meta_token member = after.first; member < after.end; member++) {
        bool has_namesake = false, is_same = false;
        for (meta_token old = before.first; old < before.end && !is_same; old++) {
            if (strcmp(meta_name(ours, old), meta_name(theirs, member)) != 0) continue;
            has_namesake = true;
            is_same = !update_differences(plan, old, member, UPDATE_IN(CUSTOMATTRIBUTE));
        }
        if (has_namesake && !is_same)
            update_report_change(plan->report, theirs, member, "its attributes changed");
        has_any |= !is_same;
    }
    return has_any;
}

static void describe_change(update_plan *plan, const update_change *change)
{
    meta_table table = meta_token_table(token_of(change));
    if (update_is_definition(token_of(change)) && is_plumbing(plan, change)) return;
    if (change->kind != UPDATE_CHANGED) {
        tell(plan, change, change->kind == UPDATE_REMOVED ? "removed" : "added");
        return;
    }
    uint32_t relations = change->relations;
    if (change->has_new_body) tell(plan, change, describe_body(plan->rebuilt.image, change->rebuilt));
    if (change->has_new_flags) tell(plan, change, "its modifiers changed");
    if (relations & UPDATE_IN(CONSTANT)) tell(plan, change, "its value changed");
    if (relations & UPDATE_IN(PARAM))
        tell(plan, change, "the names, default values or attributes of its parameters changed");
    if (relations & (UPDATE_IN(CUSTOMATTRIBUTE) | UPDATE_IN(FIELDMARSHAL)) && !change->has_new_body)
        tell(plan, change, "its attributes changed");
    if (relations & UPDATE_IN(GENERICPARAM))
        tell(plan, change, "the attributes of its type parameters changed");
    bool is_told = relations & UPDATE_IN(PROPERTY) && describe_attributes(plan, change, META_TABLE_PROPERTY);
    if (relations & UPDATE_IN(EVENT)) is_told |= describe_attributes(plan, change, META_TABLE_EVENT);
    if (table != META_TABLE_TYPEDEF || gains_or_loses_members(plan, change)) return;
    if (relations & (UPDATE_IN(PROPERTY) | UPDATE_IN(EVENT)) && !is_told)
        tell(plan, change, "the order of its properties or events changed");
    if (relations & UPDATE_IN(METHODIMPL)) tell(plan, change, "its explicit implementations changed");
}

void update_describe(update_plan *plan)
{
    for (uint32_t i = 0; i < plan->changes.count; i++)
        describe_change(plan, &plan->changes.items[i]);
}
