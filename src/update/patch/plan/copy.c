/* Copies rows, signatures and bodies from the new build into the draft, with their tokens translated. Every
 * definition has its twin by now, if only in the draft. */
#include "update/patch/plan/internal.h"

#include "vm/threads/poll.h"

#include <string.h>

void update_put(update_plan *plan, update_bytes *out, const void *data, size_t size)
{
    BASE_RESERVE(&plan->arena, *out, out->count + size + 1);
    memcpy(out->items + out->count, data, size);
    out->count += (uint32_t)size;
}

void update_put_compressed(update_plan *plan, update_bytes *out, uint32_t number)
{
    meta_compressed compressed = meta_compress(number);
    update_put(plan, out, compressed.bytes, compressed.size);
}

/* ---- Names ---- */

/* Overloads share a name, so a member named in the source clashes only with one that was renamed from that
 * name. */
static bool is_in_the_way(update_plan *plan, meta_token member, meta_token definition)
{
    const char *name = meta_name(plan->rebuilt.image, definition);
    if (strcmp(meta_name(plan->live.image, member), name) != 0) return false;
    meta_token twin = update_row_of(&plan->live, member)->twin;
    return update_role_of(&plan->rebuilt, definition) != UPDATE_NAMED ||
           strcmp(twin ? meta_name(plan->rebuilt.image, twin) : meta_current_name(plan->live.image, member),
                  name) != 0;
}

static bool is_taken(update_plan *plan, meta_token definition)
{
    const meta_image *live = plan->live.image, *image = plan->rebuilt.image;
    meta_token parent = update_parent_of(&plan->rebuilt, definition), member;
    if (parent && update_row_of(&plan->rebuilt, parent)->is_added) return false;
    if (parent) parent = update_row_of(&plan->rebuilt, parent)->twin;
    meta_table table = meta_token_table(definition);
    bool is_named = update_role_of(&plan->rebuilt, definition) == UPDATE_NAMED;
    if (table == META_TABLE_TYPEDEF)
        return !is_named && meta_find_nested_type(live, parent, meta_namespace(image, definition),
                                                  meta_name(image, definition));
    /* Overrides are found by name. */
    if (is_named && table == META_TABLE_METHODDEF && meta_flags(image, definition) & META_METHOD_VIRTUAL)
        return false;
    for (uint32_t i = 0; (member = meta_member_at(live, parent, table, i)); i++)
        if (is_in_the_way(plan, member, definition)) return true;
    return false;
}

/* Members of generic types are found by name, so one whose name is taken gets the patch's number as well. */
const char *update_live_name(update_plan *plan, meta_token definition)
{
    const update_row *row = update_row_of(&plan->rebuilt, definition);
    if (!row->is_added) return meta_name(plan->live.image, row->twin);
    const char *name = meta_name(plan->rebuilt.image, definition);
    if (!is_taken(plan, definition)) return name;
    return base_arena_printf(&plan->arena, "%s#%u", name, plan->draft.edition);
}

const char *update_new_name(update_plan *plan, meta_token definition)
{
    const update_row *row = update_row_of(&plan->rebuilt, definition);
    if (!row->is_renamed) return meta_current_name(plan->live.image, row->twin);
    const char *name = meta_name(plan->rebuilt.image, definition);
    if (row->role == UPDATE_NAMED || !is_taken(plan, definition) ||
        meta_has_had_name(plan->live.image, row->twin, "", name))
        return name;
    return base_arena_printf(&plan->arena, "%s#%u", name, plan->draft.edition);
}

static void put_escaped(update_plan *plan, update_bytes *out, const char *name)
{
    for (; *name; name++) {
        if (strchr("\\,+&*[]", *name)) update_put(plan, out, "\\", 1);
        update_put(plan, out, name, 1);
    }
}

/* As reflection spells it. */
static void put_type_name(update_plan *plan, update_bytes *out, meta_token type)
{
    const meta_image *image = plan->rebuilt.image;
    meta_token enclosing = meta_enclosing_type(image, type);
    update_descend(plan);
    if (enclosing) put_type_name(plan, out, enclosing);
    update_ascend(plan);
    if (enclosing) update_put(plan, out, "+", 1);
    put_escaped(plan, out, meta_namespace(image, type));
    if (*meta_namespace(image, type)) update_put(plan, out, ".", 1);
    const update_row *row = update_row_of(&plan->rebuilt, type);
    put_escaped(plan, out, row->is_added ? update_live_name(plan, type) : update_new_name(plan, type));
}

/* ---- Cells ---- */

static uint32_t copy_signature(update_plan *plan, meta_token row, meta_column column)
{
    uint32_t first = plan->spots.count, copied = 0;
    meta_blob blob = update_find_spots(plan, &plan->rebuilt, row, column);
    update_bytes out = {0};
    for (uint32_t i = first, end = plan->spots.count; i < end; i++) {
        update_spot spot = plan->spots.items[i];
        update_put(plan, &out, blob.bytes + copied, spot.start - copied);
        update_put_compressed(plan, &out,
                              meta_encode_token(META_TYPEDEF_EXTENDS, update_translate(plan, spot.token)));
        copied = spot.end;
    }
    plan->spots.count = first;
    update_put(plan, &out, blob.bytes + copied, blob.size - copied);
    return meta_draft_blob(&plan->draft, (meta_blob){out.items, out.count});
}

static uint32_t copy_blob(update_plan *plan, meta_token row, meta_column column)
{
    const meta_image *image = plan->rebuilt.image;
    if (update_is_signature(column)) return copy_signature(plan, row, column);
    meta_token machine =
        column == META_CUSTOMATTRIBUTE_VALUE && update_names_machine(&plan->rebuilt, row)
            ? update_machine_of(&plan->rebuilt, meta_cell(image, row, META_CUSTOMATTRIBUTE_PARENT))
            : 0;
    if (!machine) return meta_draft_blob(&plan->draft, meta_cell_blob(image, row, column));
    /* The prolog, one type, and no named arguments. */
    update_bytes name = {0}, out = {0};
    put_type_name(plan, &name, machine);
    update_put(plan, &out, "\1", 2);
    update_put_compressed(plan, &out, name.count);
    update_put(plan, &out, name.items, name.count);
    update_put(plan, &out, "\0", 2);
    return meta_draft_blob(&plan->draft, (meta_blob){out.items, out.count});
}

static uint32_t copy_data(update_plan *plan, meta_token row)
{
    meta_token field = meta_cell(plan->rebuilt.image, row, META_FIELDRVA_FIELD);
    meta_blob data = update_field_data(&plan->rebuilt, field);
    if (!data.bytes) update_fail_damaged(plan, field, "its initial data is missing, or of no stated size");
    return meta_draft_data(&plan->draft, data);
}

static uint32_t copy_cell(update_plan *plan, meta_token row, meta_column column)
{
    const meta_image *image = plan->rebuilt.image;
    if (column == META_FIELDRVA_RVA) return copy_data(plan, row);
    if (column == META_TYPEDEF_NAME || column == META_FIELD_NAME || column == META_METHODDEF_NAME)
        return meta_draft_string(&plan->draft, update_live_name(plan, row));
    switch ((meta_cell_kind)meta_column_schemas[column].kind) {
    case META_CELL_STRING: return meta_draft_string(&plan->draft, meta_cell_string(image, row, column));
    case META_CELL_BLOB: return copy_blob(plan, row, column);
    case META_CELL_INDEX:
    case META_CELL_CODED_INDEX: return update_translate(plan, meta_cell(image, row, column));
    default: return column == META_METHODDEF_RVA ? 0 : meta_raw_cell(image, row, column);
    }
}

static void copy_cells(update_plan *plan, meta_token row, meta_token parent, uint32_t *values)
{
    meta_table table = meta_token_table(row);
    for (uint32_t i = 0; i < meta_column_count(table); i++) {
        meta_column column = meta_first_column(table) + i;
        values[i] = column == meta_key_column(table) ? parent : copy_cell(plan, row, column);
    }
}

/* ---- Tokens ---- */

/* It asks for no version, since it must get the assembly that is running. */
static meta_token copy_assembly_reference(update_plan *plan, meta_token token)
{
    meta_range ours = meta_table_rows(plan->live.image, META_TABLE_ASSEMBLYREF);
    for (meta_token live = ours.first; live < ours.end; live++)
        if (update_same_token(plan, live, token)) return live;
    uint32_t values[META_MAX_COLUMNS];
    copy_cells(plan, token, 0, values);
    memset(values, 0, (META_ASSEMBLYREF_FLAGS - META_ASSEMBLYREF_MAJOR) * sizeof *values);
    return meta_draft_reference(&plan->draft, META_TABLE_ASSEMBLYREF, values);
}

/* It gets the very name and signature that the member has in the live image. */
static meta_token copy_own_reference(update_plan *plan, meta_token token, meta_token member)
{
    const update_row *row = update_row_of(&plan->rebuilt, member);
    meta_column column =
        meta_token_table(member) == META_TABLE_FIELD ? META_FIELD_SIGNATURE : META_METHODDEF_SIGNATURE;
    uint32_t values[] = {
        copy_cell(plan, token, META_MEMBERREF_CLASS),
        meta_draft_string(&plan->draft, update_live_name(plan, member)),
        row->is_added ? copy_signature(plan, member, column)
                      : meta_raw_cell(plan->live.image, row->twin, column),
    };
    return meta_draft_reference(&plan->draft, META_TABLE_MEMBERREF, values);
}

static meta_token copy_reference(update_plan *plan, meta_token token)
{
    meta_table table = meta_token_table(token);
    if (table == META_TABLE_MODULE) return META_MODULE_TOKEN;
    if (table == META_TABLE_ASSEMBLYREF) return copy_assembly_reference(plan, token);
    meta_token own = table == META_TABLE_MEMBERREF ? update_definition_of(&plan->rebuilt, token) : 0;
    if (own) return copy_own_reference(plan, token, own);
    uint32_t values[META_MAX_COLUMNS];
    copy_cells(plan, token, 0, values);
    meta_token copy = meta_draft_reference(&plan->draft, table, values);
    if ((table == META_TABLE_TYPEREF || table == META_TABLE_MEMBERREF) &&
        !meta_token_exists(plan->live.image, copy))
        BASE_PUSH(&plan->arena, plan->imports, token);
    return copy;
}

meta_token update_translate(update_plan *plan, meta_token token)
{
    meta_blob text;
    if (!token) return 0;
    if (meta_user_string(plan->rebuilt.image, token, &text))
        return meta_draft_user_string(&plan->draft, text);
    if (!meta_token_exists(plan->rebuilt.image, token)) update_fail_damaged(plan, 0, "a token names no row");
    update_row *row = update_row_of(&plan->rebuilt, token);
    if (row->twin || plan->draft.has_failed) return row->twin;
    if (update_is_definition(token)) update_fail_damaged(plan, token, "it belongs to no type");
    update_descend(plan);
    row->twin = copy_reference(plan, token);
    update_ascend(plan);
    return row->twin;
}

/* ---- Rows ---- */

void update_copy_row(update_plan *plan, meta_token from, meta_token to, meta_token parent)
{
    vm_safe_point();
    uint32_t values[META_MAX_COLUMNS];
    copy_cells(plan, from, parent, values);
    meta_draft_fill(&plan->draft, to, values);
    update_descend(plan);
    update_copy_children(plan, from, to, update_children_of(&plan->rebuilt, from));
    update_ascend(plan);
}

void update_copy_children(update_plan *plan, meta_token from, meta_token to, uint32_t relations)
{
    for (; relations; relations &= relations - 1) {
        meta_table table = update_relation_tables[base_trailing_zeros(relations)];
        meta_range rows = meta_children(plan->rebuilt.image, from, table);
        if (!meta_range_count(rows) && !meta_token_exists(plan->live.image, to)) continue;
        meta_range copies = meta_draft_children(&plan->draft, to, table, meta_range_count(rows));
        for (uint32_t i = 0; i < meta_range_count(copies); i++)
            update_copy_row(plan, rows.first + i, copies.first + i, to);
    }
}

/* ---- Bodies ---- */

void update_copy_body(update_plan *plan, const update_flow *flow, const bool *is_kept, meta_token to)
{
    static const uint8_t ret = 0x2A;
    update_bytes code = {0};
    uint32_t *dropped_before = BASE_NEW_ARRAY(&plan->arena, uint32_t, flow->ops.count);
    for (uint32_t i = 0; i < flow->ops.count; i++) {
        const il_instruction *instruction = &flow->ops.items[i].instruction;
        dropped_before[i] = instruction->offset - code.count;
        if (is_kept && !is_kept[i]) continue;
        update_put(plan, &code, flow->body.code + instruction->offset,
                   instruction->end - instruction->offset);
        if (instruction->opcode->operand != IL_OPERAND_TOKEN) continue;
        meta_token token = update_translate(plan, (meta_token)instruction->integer);
        memcpy(code.items + code.count - sizeof token, &token, sizeof token);
    }
    if (is_kept) update_put(plan, &code, &ret, 1);

    BASE_VECTOR(meta_clause) clauses = {0};
    for (uint32_t i = 0; i < flow->body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&flow->body.clauses, i);
        uint32_t op = flow->op_at[clause.handler_offset];
        if (is_kept && !is_kept[op]) continue;
        clause.try_offset -= dropped_before[op];
        clause.handler_offset -= dropped_before[op];
        if (clause.kind == META_CLAUSE_FILTER) clause.filter_offset -= dropped_before[op];
        clause.catch_type = update_translate(plan, clause.catch_type);
        BASE_PUSH(&plan->arena, clauses, clause);
    }
    meta_body body = {code.items,
                      code.count,
                      flow->body.max_stack,
                      update_translate(plan, flow->body.locals),
                      flow->body.init_locals,
                      {0}};
    meta_draft_body(&plan->draft, to, &body, clauses.items, clauses.count);
}
