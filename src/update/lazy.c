/* Statics that are filled on demand, as in `table ??= Build(10)`. They are state, since a method stores to
 * them, but an edit to that statement is meant for the value, and so must not pass in silence. */
#include "update/statements.h"

#include <string.h>

static meta_token static_at(update_plan *plan, const update_step *step, il_action action)
{
    const il_opcode *opcode = step->instruction.opcode;
    if (opcode->action != action || !(opcode->flags & IL_STATIC)) return 0;
    meta_token field = update_definition_of(&plan->rebuilt, (meta_token)step->instruction.integer);
    if (!field) return 0;
    const update_row *row = update_row_of(&plan->rebuilt, field);
    return row->is_added || row->role != UPDATE_NAMED || row->is_in_generated_type ? 0 : field;
}

/* The static that a statement tests for null and then stores to, or 0. */
static meta_token filled_by(update_plan *plan, const update_statements *body,
                            const update_statement *statement)
{
    for (uint32_t i = 0; i + 2 < statement->count; i++) {
        const update_step *step = update_step_of(body, statement, i);
        meta_token field = static_at(plan, step, IL_LOAD_FIELD);
        if (!field) continue;
        meta_cursor type = meta_cursor_at(meta_signature(plan->rebuilt.image, field));
        meta_read_byte(&type);
        const il_opcode *next =
            step[1 + (step[1].instruction.opcode->action == IL_DUPLICATE)].instruction.opcode;
        bool is_tested = meta_read_element(&type) >= META_ELEMENT_STRING &&
                         (next->action == IL_BRANCH_ON_ZERO || strcmp(next->text, "ldnull") == 0);
        for (uint32_t j = i + 1; is_tested && j < statement->count; j++) {
            step = update_step_of(body, statement, j);
            if (static_at(plan, step, IL_STORE_FIELD) == field &&
                strcmp(step[-1].instruction.opcode->text, "ldnull") != 0)
                return field;
        }
    }
    return 0;
}

static bool stores_to_a_static(const meta_image *image, meta_token method)
{
    meta_body body;
    if (!meta_read_body(image, method, &body, NULL)) return false;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);)
        if (walk.opcode->action == IL_STORE_FIELD && walk.opcode->flags & IL_STATIC) return true;
    return false;
}

static void report_method(update_plan *plan, const update_change *change)
{
    update_statements old = update_cut(&plan->arena, plan->live.image, change->live);
    update_statements edited = update_cut(&plan->arena, plan->rebuilt.image, change->rebuilt);
    const uint32_t *partners = update_pair_statements(plan, &old, &edited);
    for (uint32_t i = 0; i < edited.list.count; i++) {
        meta_token field =
            partners[i] == UPDATE_NO_PARTNER ? filled_by(plan, &edited, &edited.list.items[i]) : 0;
        if (field)
            update_report_add(plan->report,
                              plan->report->is_prediction ? UPDATE_DEPENDS_ON_STATE : UPDATE_WARNING,
                              plan->rebuilt.image, field,
                              "it is filled on demand, and keeps its value if that has happened");
    }
}

void update_report_lazy_statics(update_plan *plan)
{
    const meta_image *image = plan->rebuilt.image;
    for (uint32_t i = 0; i < plan->changes.count; i++) {
        const update_change *change = &plan->changes.items[i];
        if (change->has_new_body && change->live && change->rebuilt &&
            strcmp(meta_name(image, change->rebuilt), ".cctor") != 0 &&
            stores_to_a_static(image, change->rebuilt))
            report_method(plan, change);
    }
}
