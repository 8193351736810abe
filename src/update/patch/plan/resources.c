/* Embedded resources. A stream reads the image's own memory for as long as the app likes, so the bytes that a
 * patch replaces stay. Equal contents are kept once, and a rollback costs nothing. */
#include "metadata/manifest.h"
#include "update/patch/plan/internal.h"

#include <string.h>

static bool has_bytes(const meta_image *image, meta_token resource, meta_blob wanted)
{
    meta_blob data;
    return meta_resource_data(image, resource, &data) && meta_blobs_equal(data, wanted);
}

static bool is_unchanged(update_plan *plan, meta_token live, meta_token rebuilt)
{
    const meta_column place = META_MANIFESTRESOURCE_IMPLEMENTATION;
    meta_blob data;
    if (meta_resource_data(plan->rebuilt.image, rebuilt, &data))
        return has_bytes(plan->live.image, live, data);
    return update_same_token(plan, meta_cell(plan->live.image, live, place),
                             meta_cell(plan->rebuilt.image, rebuilt, place));
}

static void describe(update_plan *plan, const meta_image *image, meta_token resource, const char *reason)
{
    update_report_change(plan->report, image, resource, reason);
    plan->has_new_resources = true;
}

static void compare(update_plan *plan)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    meta_range rows = meta_resources(theirs);
    for (meta_token resource = rows.first; resource < rows.end; resource++) {
        meta_token twin = meta_find_resource(ours, meta_name(theirs, resource));
        if (!twin)
            describe(plan, theirs, resource, "this resource was added");
        else if (!is_unchanged(plan, twin, resource))
            describe(plan, theirs, resource,
                     "this resource changed; what has read or opened it keeps the old bytes");
    }
    rows = meta_resources(ours);
    for (meta_token resource = rows.first; resource < rows.end; resource++)
        if (!meta_find_resource(theirs, meta_name(ours, resource)))
            describe(plan, ours, resource, "this resource was removed");
}

/* What the Offset cell must hold to lead to these bytes. */
static uint32_t place_bytes(update_plan *plan, meta_blob data)
{
    const meta_image *image = plan->live.image;
    meta_range rows = meta_file_rows(image, META_TABLE_MANIFESTRESOURCE);
    for (meta_token resource = rows.first; resource < rows.end; resource++)
        if (has_bytes(image, resource, data)) return meta_cell(image, resource, META_MANIFESTRESOURCE_OFFSET);
    return image->resources.size + meta_draft_data(&plan->draft, data);
}

void update_write_resources(update_plan *plan)
{
    compare(plan);
    if (!plan->has_new_resources) return;
    const meta_image *image = plan->rebuilt.image;
    meta_range rows = meta_resources(image);
    meta_range copies = meta_draft_children(&plan->draft, META_ASSEMBLY_TOKEN, META_TABLE_MANIFESTRESOURCE,
                                            meta_range_count(rows));
    for (uint32_t i = 0; i < meta_range_count(copies); i++) {
        meta_token resource = rows.first + i;
        meta_blob data;
        uint32_t values[] = {
            meta_resource_data(image, resource, &data) ? place_bytes(plan, data) : 0,
            meta_cell(image, resource, META_MANIFESTRESOURCE_FLAGS),
            meta_draft_string(&plan->draft, meta_name(image, resource)),
            update_translate(plan, meta_cell(image, resource, META_MANIFESTRESOURCE_IMPLEMENTATION)),
        };
        meta_draft_fill(&plan->draft, copies.first + i, values);
    }
}
