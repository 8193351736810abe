#include "update/patch/identity/identity.h"
#include "update/patch/state/initializers.h"

#include "metadata/print.h"

const uint8_t update_relation_tables[UPDATE_RELATION_COUNT] = {
#define X(table) META_TABLE_##table,
    UPDATE_RELATIONS(X)
#undef X
};

void update_fail_damaged(update_plan *plan, meta_token token, const char *problem)
{
    meta_fail(plan->rebuilt.image, token, plan->error, "%s", problem);
    longjmp(plan->on_failure, 1);
}

void update_descend(update_plan *plan)
{
    if (++plan->depth > 4 * BASE_MAX_SIGNATURE_DEPTH)
        update_fail_damaged(plan, 0, "its rows refer to each other too deeply");
}

void update_ascend(update_plan *plan)
{
    plan->depth--;
}

bool update_plan_make(update_plan *plan, meta_image *live, const meta_image *rebuilt, uint32_t edition,
                      update_report *report, base_error *error)
{
    plan->report = report;
    plan->error = error;
    plan->arena.on_failure = &plan->on_failure;
    base_fail_out_of_memory(error); /* What the arena's jump means. */
    if (setjmp(plan->on_failure)) {
        plan->arena.on_failure = NULL;
        return false;
    }
    update_build_open(&plan->live, live, &plan->arena);
    update_build_open(&plan->rebuilt, rebuilt, &plan->arena);
    plan->rebuilt.earlier = &plan->live;
    update_match_former_types(plan);
    update_match_named(plan);
    update_match_renamed(plan);
    update_match_generated(plan);
    update_compare(plan);
    update_judge_meanings(plan);
    meta_draft_begin(&plan->draft, live, edition);
    update_write(plan);
    update_write_resources(plan);
    update_write_successors(plan);
    update_predict_loops(plan);
    update_describe(plan);
    plan->arena.on_failure = NULL;
    if (report->is_prediction && !plan->draft.has_failed && !update_predict_statics(plan)) return false;
    return !report->failed && meta_draft_reserve(&plan->draft, error);
}

void update_plan_free(update_plan *plan)
{
    meta_draft_end(&plan->draft);
    base_arena_free(&plan->arena);
}
