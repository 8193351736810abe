/* Lists the changes, once every definition that has a twin has found it. */
#include "update/patch/plan/internal.h"

#include "manifest/manifest.h"
#include "vm/threads/poll.h"

#include <string.h>

static void refuse(update_plan *plan, const update_change *change, const char *reason)
{
    if (!reason) return;
    update_report_add(plan->report, UPDATE_REFUSED, change->rebuilt ? plan->rebuilt.image : plan->live.image,
                      change->rebuilt ? change->rebuilt : change->live, "%s", reason);
}

/* The compiler makes such a method's body from its attributes. */
static bool is_accessor(const meta_image *image, meta_token method)
{
    return manifest_has_attribute(image, method, MANIFEST_UNSAFE_ACCESSOR);
}

static bool is_default_constructor(const meta_image *image, meta_token method)
{
    meta_cursor signature = meta_cursor_at(meta_signature(image, method));
    return strcmp(meta_name(image, method), ".ctor") == 0 &&
           !meta_read_method_header(&signature).parameter_count;
}

/* Of two twins. Says whether anything differs. */
static bool find_change(update_plan *plan, meta_token live, meta_token rebuilt, update_change *change)
{
    vm_safe_point();
    meta_table table = meta_token_table(live);
    uint32_t flags = meta_flags(plan->live.image, live);
    *change = (update_change){
        .kind = meta_is_removed(plan->live.image, live) ? UPDATE_RETURNED : UPDATE_CHANGED,
        .live = live,
        .rebuilt = rebuilt,
        .relations = update_differences(plan, live, rebuilt, UPDATE_REPLACEABLE),
        .flags = update_merge_flags(table, flags, meta_flags(plan->rebuilt.image, rebuilt)),
        .has_new_name = update_row_of(&plan->rebuilt, rebuilt)->is_renamed,
    };
    change->withheld_flags =
        update_withheld_flags(table, change->flags, meta_flags(plan->rebuilt.image, rebuilt));
    change->has_new_flags =
        change->flags != flags || change->withheld_flags != meta_withheld_flags(plan->live.image, live);
    change->changes_dispatch = change->relations & UPDATE_IN(METHODIMPL);
    if (!update_same_parameter_attributes(plan, live, rebuilt)) change->relations |= UPDATE_IN(GENERICPARAM);
    if (table == META_TABLE_TYPEDEF) update_compare_interfaces(plan, change);
    if (table == META_TABLE_METHODDEF) {
        /* Its implementation flags say how it is compiled. */
        change->has_new_body = (change->flags ^ flags) >> 16 ||
                               (change->flags ^ flags) & META_METHOD_ABSTRACT ||
                               (change->relations && is_accessor(plan->rebuilt.image, rebuilt)) ||
                               !update_same_body(plan, live, rebuilt);
        change->changes_dispatch = change->flags != flags && (change->flags & META_METHOD_VIRTUAL ||
                                                              is_default_constructor(plan->live.image, live));
    }
    return change->kind == UPDATE_RETURNED || change->relations || change->has_new_flags ||
           change->has_new_body || change->has_new_name;
}

static void record_member(update_plan *plan, update_change change, bool has_new_overrides)
{
    meta_token token = change.rebuilt ? change.rebuilt : change.live;
    if (meta_token_table(token) == META_TABLE_METHODDEF && change.kind != UPDATE_CHANGED) {
        const meta_image *image = change.rebuilt ? plan->rebuilt.image : plan->live.image;
        change.changes_dispatch = has_new_overrides || (meta_flags(image, token) & META_METHOD_VIRTUAL) ||
                                  is_default_constructor(image, token);
    }
    BASE_PUSH(&plan->arena, plan->changes, change);
}

static void compare_members(update_plan *plan, const update_change *type, meta_table table)
{
    bool has_new_overrides = type->changes_dispatch;
    meta_range theirs = meta_children(plan->rebuilt.image, type->rebuilt, table);
    uint32_t paired = 0;
    for (meta_token member = theirs.first; member < theirs.end; member++) {
        meta_token twin = update_row_of(&plan->rebuilt, member)->twin;
        update_change change = {.kind = UPDATE_ADDED, .rebuilt = member};
        if (!twin || find_change(plan, twin, member, &change)) record_member(plan, change, has_new_overrides);
        refuse(plan, &change, update_judge_member(plan, &change));
        paired += twin != 0;
    }
    uint32_t count = meta_member_count(plan->live.image, type->live, table);
    for (uint32_t i = 0; paired < count && i < count; i++) {
        update_change change = {.kind = UPDATE_REMOVED,
                                .live = meta_member_at(plan->live.image, type->live, table, i)};
        if (update_row_of(&plan->live, change.live)->twin || meta_is_removed(plan->live.image, change.live))
            continue;
        record_member(plan, change, has_new_overrides);
        refuse(plan, &change, update_judge_member(plan, &change));
    }
}

static void compare_type(update_plan *plan, meta_token type)
{
    meta_token twin = update_row_of(&plan->rebuilt, type)->twin;
    update_change change = {.kind = UPDATE_ADDED, .rebuilt = type};
    if (!twin || find_change(plan, twin, type, &change)) BASE_PUSH(&plan->arena, plan->changes, change);
    if (!twin) return;
    if (!update_row_of(&plan->rebuilt, type)->is_confirmed)
        refuse(plan, &change, update_judge_type(plan, twin, type));
    compare_members(plan, &change, META_TABLE_FIELD);
    compare_members(plan, &change, META_TABLE_METHODDEF);
}

static void compare_manifest_row(update_plan *plan, meta_token token)
{
    if (!meta_token_exists(plan->live.image, token) || !meta_token_exists(plan->rebuilt.image, token)) return;
    update_change change = {UPDATE_CHANGED, token, token,
                            .relations = update_differences(plan, token, token, UPDATE_IN(CUSTOMATTRIBUTE))};
    if (change.relations) BASE_PUSH(&plan->arena, plan->changes, change);
}

void update_compare(update_plan *plan)
{
    meta_range theirs = meta_table_rows(plan->rebuilt.image, META_TABLE_TYPEDEF);
    for (meta_token type = theirs.first; type < theirs.end; type++)
        compare_type(plan, type);
    meta_range ours = meta_table_rows(plan->live.image, META_TABLE_TYPEDEF);
    for (meta_token type = ours.first; type < ours.end; type++) {
        if (!update_row_of(&plan->live, type)->twin && !meta_is_removed(plan->live.image, type))
            BASE_PUSH(&plan->arena, plan->changes, (update_change){.kind = UPDATE_REMOVED, .live = type});
    }
    compare_manifest_row(plan, META_ASSEMBLY_TOKEN);
    compare_manifest_row(plan, META_MODULE_TOKEN);
}
