/* Turns the list of changes into the draft. First every added definition gets a row, so that any token can be
 * translated, and then the rows are filled. */
#include "update/patch/state/statements.h"

static const meta_table member_tables[] = {META_TABLE_FIELD, META_TABLE_METHODDEF};

static void give_twin(update_plan *plan, meta_token definition, meta_token twin)
{
    if (!twin) longjmp(plan->on_failure, 1);
    update_row_of(&plan->rebuilt, definition)->twin = twin;
    update_row_of(&plan->rebuilt, definition)->is_added = true;
}

meta_token update_add_type(update_plan *plan, meta_token type)
{
    update_row *row = update_row_of(&plan->rebuilt, type);
    if (row->twin) return row->twin;
    meta_token enclosing = meta_enclosing_type(plan->rebuilt.image, type);
    update_descend(plan);
    meta_token home = enclosing ? update_add_type(plan, enclosing) : 0;
    update_ascend(plan);
    row->is_added = true;
    give_twin(plan, type, meta_draft_type(&plan->draft, home, update_live_name(plan, type)));
    for (size_t i = 0; i < BASE_COUNT(member_tables); i++) {
        meta_range members = meta_children(plan->rebuilt.image, type, member_tables[i]);
        meta_range rows =
            meta_draft_children(&plan->draft, row->twin, member_tables[i], meta_range_count(members));
        for (uint32_t j = 0; j < meta_range_count(members); j++)
            give_twin(plan, members.first + j, rows.first ? rows.first + j : 0);
    }
    return row->twin;
}

static void add_row(update_plan *plan, meta_token definition)
{
    if (meta_token_table(definition) == META_TABLE_TYPEDEF) {
        update_add_type(plan, definition);
        return;
    }
    meta_token type = update_translate(plan, meta_owner(plan->rebuilt.image, definition));
    give_twin(plan, definition, meta_draft_member(&plan->draft, type, meta_token_table(definition)));
}

static void copy_body(update_plan *plan, meta_token method)
{
    if (meta_token_table(method) != META_TABLE_METHODDEF || !meta_has_body(plan->rebuilt.image, method))
        return;
    update_flow flow = update_read_flow(plan, method);
    update_copy_body(plan, &flow, NULL, update_translate(plan, method));
}

static void fill_added(update_plan *plan, meta_token definition)
{
    update_copy_row(plan, definition, update_translate(plan, definition), 0);
    copy_body(plan, definition);
    for (size_t i = 0; meta_token_table(definition) == META_TABLE_TYPEDEF && i < BASE_COUNT(member_tables);
         i++) {
        meta_range members = meta_children(plan->rebuilt.image, definition, member_tables[i]);
        for (meta_token member = members.first; member < members.end; member++)
            fill_added(plan, member);
    }
}

/* A type parameter's row is its identity, so it stays and gets new children. */
static void copy_parameter_attributes(update_plan *plan, const update_change *change)
{
    meta_range ours = meta_generic_params(plan->live.image, change->live),
               theirs = meta_generic_params(plan->rebuilt.image, change->rebuilt);
    for (; ours.first < ours.end && theirs.first < theirs.end; ours.first++, theirs.first++)
        update_copy_children(plan, theirs.first, ours.first, UPDATE_IN(CUSTOMATTRIBUTE));
}

static void write_change(update_plan *plan, const update_change *change)
{
    if (change->kind == UPDATE_ADDED) {
        fill_added(plan, change->rebuilt);
        return;
    }
    if (change->kind != UPDATE_CHANGED)
        meta_draft_removed(&plan->draft, change->live, change->kind == UPDATE_REMOVED);
    if (change->has_new_flags)
        meta_draft_flags(&plan->draft, change->live, change->flags, change->withheld_flags);
    if (change->has_new_body) copy_body(plan, change->rebuilt);
    update_copy_children(plan, change->rebuilt, change->live, change->relations & ~UPDATE_IN(GENERICPARAM));
    if (change->relations & UPDATE_IN(GENERICPARAM)) copy_parameter_attributes(plan, change);
}

void update_write(update_plan *plan)
{
    for (uint32_t i = 0; i < plan->changes.count; i++)
        if (plan->changes.items[i].kind == UPDATE_ADDED) add_row(plan, plan->changes.items[i].rebuilt);
    for (uint32_t i = 0; i < plan->changes.count; i++)
        write_change(plan, &plan->changes.items[i]);
    update_write_field_initializers(plan);
}
