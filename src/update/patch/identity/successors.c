/* What a patch does with definitions that were renamed or replaced. A twin takes its new name. A method that
 * delegates may still lead to is redirected to its successor. Any other keeps its old code, and is listed as
 * a leftover. */
#include "update/patch/identity/identity.h"
#include "update/patch/source_name.h"

void update_leave_behind(update_plan *plan, meta_token live, const char *reason)
{
    update_row *row = update_row_of(&plan->live, live);
    if (!row->is_left_behind) BASE_PUSH(&plan->arena, plan->leftovers, (update_leftover){live, reason});
    row->is_left_behind = true;
}

/* ---- Names ---- */

static void report_rename(update_plan *plan, meta_token live, meta_token rebuilt)
{
    base_text former = {0};
    update_print_source_name(&former, plan->live.image, live);
    update_report_add(plan->report, UPDATE_WENT_IN, plan->rebuilt.image, rebuilt, "renamed from %s",
                      base_text_string(&former));
    base_text_free(&former);
}

static void write_name(update_plan *plan, const update_change *change)
{
    const meta_image *image = plan->rebuilt.image;
    meta_token token = change->rebuilt;
    const update_row *row = update_row_of(&plan->rebuilt, token);
    if (change->has_new_name) {
        meta_draft_name(&plan->draft, change->live, meta_namespace(image, token),
                        update_new_name(plan, token));
        if (row->role == UPDATE_NAMED && !row->is_in_generated_type) report_rename(plan, change->live, token);
    } else if (row->is_added && row->role == UPDATE_NAMED &&
               strcmp(update_live_name(plan, token), meta_name(image, token)) != 0) {
        meta_draft_name(&plan->draft, row->twin, "", meta_name(image, token));
    }
}

/* ---- Methods ---- */

static void follow_successor(update_plan *plan, meta_token live)
{
    meta_token successor = update_successor_of(plan, live);
    bool is_lambda = update_role_of(&plan->live, live) == UPDATE_LAMBDA;
    bool was_current = !update_is_gone(&plan->live, live);
    if (!successor && was_current && is_lambda)
        update_leave_behind(
            plan, live,
            "it was removed, or cannot be told from others that changed, so a delegate that exists "
            "keeps its old body");
    if (successor && !update_retarget(plan, live, successor) && (is_lambda || !was_current))
        update_leave_behind(
            plan, live,
            "the new body needs more than its closure holds, so a delegate that was made before "
            "keeps its old body");
}

/* Only code that has changed can have led to a method that is gone. */
static void leave_targets_behind(update_plan *plan, meta_token method, const bool *follows)
{
    meta_body body;
    if (!meta_read_body(plan->live.image, method, &body, NULL)) return;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        bool is_target = walk.opcode->action == IL_FUNCTION || walk.opcode->action == IL_VIRTUAL_FUNCTION;
        meta_token target = is_target ? update_definition_of(&plan->live, walk.token) : 0;
        if (target && !update_twin_of(&plan->live, target) && !follows[meta_token_row(target)] &&
            update_role_of(&plan->live, target) != UPDATE_LAMBDA)
            update_leave_behind(
                plan, target,
                "it was removed, or its signature or closure changed, so a delegate that exists keeps "
                "its old body");
    }
}

static void leave_behind_what_went(update_plan *plan)
{
    bool *follows = BASE_NEW_ARRAY(&plan->arena, bool,
                                   (size_t)meta_row_count(plan->live.image, META_TABLE_METHODDEF) + 1);
    for (uint32_t i = 0; i < plan->changes.count; i++) {
        const update_change *change = &plan->changes.items[i];
        if (change->has_new_body) follows[meta_token_row(change->live)] = true;
    }
    for (uint32_t i = 0; i < plan->changes.count; i++) {
        const update_change *change = &plan->changes.items[i];
        meta_token live = change->live, method;
        if (!change->has_new_body && change->kind != UPDATE_REMOVED) continue;
        if (meta_token_table(live) == META_TABLE_METHODDEF) leave_targets_behind(plan, live, follows);
        if (meta_token_table(live) != META_TABLE_TYPEDEF) continue;
        for (uint32_t j = 0; (method = meta_member_at(plan->live.image, live, META_TABLE_METHODDEF, j)); j++)
            leave_targets_behind(plan, method, follows);
        if (update_role_of(&plan->live, live) == UPDATE_STATE_MACHINE)
            update_leave_behind(
                plan, live,
                "it was removed or replaced, so a call that is suspended goes on in its old body");
    }
}

void update_write_successors(update_plan *plan)
{
    bool has_removals = false;
    for (uint32_t i = 0; i < plan->changes.count; i++) {
        const update_change *change = &plan->changes.items[i];
        has_removals |= !change->rebuilt;
        if (!update_is_definition(change->rebuilt)) continue;
        update_row_of(&plan->rebuilt, change->rebuilt)->has_changed =
            change->kind != UPDATE_CHANGED || change->has_new_body;
        write_name(plan, change);
    }
    meta_range theirs = meta_table_rows(plan->rebuilt.image, META_TABLE_METHODDEF);
    for (meta_token method = theirs.first; method < theirs.end; method++) {
        const update_row *row = update_row_of(&plan->rebuilt, method);
        if (!row->counterpart || row->counterpart == row->twin) continue;
        if (row->role == UPDATE_NAMED && !update_twin_of(&plan->live, row->counterpart) &&
            update_forward(plan, row->counterpart, method))
            report_rename(plan, row->counterpart, method);
        if (row->role != UPDATE_NAMED && row->is_added)
            meta_draft_original(&plan->draft, row->twin, meta_original(plan->live.image, row->counterpart));
    }
    meta_range ours = meta_table_rows(plan->live.image, META_TABLE_METHODDEF);
    for (meta_token method = ours.first; method < ours.end; method++) {
        const update_row *row = update_row_of(&plan->live, method);
        if (!row->twin && row->role != UPDATE_NAMED) follow_successor(plan, method);
    }
    if (has_removals) leave_behind_what_went(plan);
    for (uint32_t i = 0; i < plan->leftovers.count; i++)
        update_report_add(plan->report, UPDATE_DEPENDS_ON_STATE, plan->live.image,
                          plan->leftovers.items[i].live, "%s", plan->leftovers.items[i].reason);
}
