/* The interfaces that a type lists. It may gain any. It may lose only those that a patch gave it, so that the
 * patch can be rolled back: casts to the others may be compiled into a frame that never returns. */
#include "update/patch/plan/internal.h"

#include "manifest/manifest.h"

static meta_token interface_in(const update_build *build, meta_token row)
{
    return meta_cell(build->image, row, META_INTERFACEIMPL_INTERFACE);
}

static bool is_kept(update_plan *plan, meta_token live_row, meta_token rebuilt)
{
    meta_range theirs = meta_type_interfaces(plan->rebuilt.image, rebuilt);
    for (meta_token row = theirs.first; row < theirs.end; row++)
        if (update_same_token(plan, interface_in(&plan->live, live_row), interface_in(&plan->rebuilt, row)))
            return true;
    return false;
}

static uint32_t count_kept(update_plan *plan, meta_token live, meta_token rebuilt)
{
    uint32_t count = 0;
    meta_range ours = meta_type_interfaces(plan->live.image, live);
    for (meta_token row = ours.first; row < ours.end; row++)
        count += is_kept(plan, row, rebuilt);
    return count;
}

const char *update_judge_interfaces(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (!update_differences(plan, live, rebuilt, UPDATE_IN(INTERFACEIMPL))) return NULL;
    /* An iterator's interfaces say what it yields. */
    if (update_role_of(&plan->live, live) != UPDATE_NAMED) return "its interfaces changed";
    meta_range rows = meta_file_rows(plan->live.image, META_TABLE_INTERFACEIMPL);
    for (meta_token row = rows.first; row < rows.end; row++)
        if (meta_cell(plan->live.image, row, META_INTERFACEIMPL_CLASS) == live &&
            !is_kept(plan, row, rebuilt))
            return "it lost an interface that it had when the app started";
    return NULL;
}

static bool is_struct(const meta_image *image, meta_token type)
{
    meta_token base = meta_cell(image, type, META_TYPEDEF_EXTENDS);
    return manifest_type_has_role(image, base, MANIFEST_VALUE_TYPE);
}

void update_compare_interfaces(update_plan *plan, update_change *change)
{
    if (!update_differences(plan, change->live, change->rebuilt, UPDATE_IN(INTERFACEIMPL))) return;
    const meta_image *image = plan->rebuilt.image;
    uint32_t kept = count_kept(plan, change->live, change->rebuilt);
    bool gains = kept < meta_range_count(meta_type_interfaces(image, change->rebuilt));
    change->relations |= UPDATE_IN(INTERFACEIMPL);
    change->has_new_interfaces = change->changes_dispatch = true;
    change->loses_interface = kept < meta_range_count(meta_type_interfaces(plan->live.image, change->live));

    if (gains || !change->loses_interface)
        update_report_change(plan->report, image, change->rebuilt,
                             gains ? "it gained an interface" : "the order of its interfaces changed");
    if (change->loses_interface)
        update_report_add(plan->report, UPDATE_WARNING, image, change->rebuilt,
                          "it lost an interface: casts to that fail now, but what already holds it as one "
                          "can still call it");
    if (gains && is_struct(image, change->rebuilt))
        update_report_add(
            plan->report, UPDATE_WARNING, image, change->rebuilt,
            "a method that is running may not see the struct's new interface until it is called again");
}
