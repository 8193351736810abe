/* Whether a row, signature or body of the live image equals one of the new build, given the twins so far. */
#include "base/hash.h"
#include "update/patch/plan/internal.h"
#include "vm/threads/poll.h"

#include <string.h>
#include <strings.h>

static bool compare_signatures(update_plan *plan, meta_token live, meta_token rebuilt, meta_column column)
{
    uint32_t first = plan->spots.count;
    meta_blob ours = update_find_spots(plan, &plan->live, live, column);
    uint32_t count = plan->spots.count - first;
    meta_blob theirs = update_find_spots(plan, &plan->rebuilt, rebuilt, column);
    bool is_same = plan->spots.count == first + 2 * count;
    update_spot our_last = {0}, their_last = {0};
    for (uint32_t i = 0; is_same && i < count; i++) {
        update_spot our = plan->spots.items[first + i], their = plan->spots.items[first + count + i];
        is_same =
            meta_blobs_equal((meta_blob){ours.bytes + our_last.end, our.start - our_last.end},
                             (meta_blob){theirs.bytes + their_last.end, their.start - their_last.end}) &&
            update_same_token(plan, our.token, their.token);
        our_last = our;
        their_last = their;
    }
    plan->spots.count = first;
    return is_same && ours.bytes &&
           meta_blobs_equal((meta_blob){ours.bytes + our_last.end, ours.size - our_last.end},
                            (meta_blob){theirs.bytes + their_last.end, theirs.size - their_last.end});
}

/* Many rows share one signature, so pairs that were found to be the same are remembered. */
BASE_INLINE bool same_signature_cell(update_plan *plan, meta_token live, meta_token rebuilt,
                                     meta_column column)
{
    uint64_t pair = (uint64_t)meta_raw_cell(plan->live.image, live, column) << 32 |
                    meta_raw_cell(plan->rebuilt.image, rebuilt, column);
    uint64_t *known = &plan->same_signatures[base_hash_word(pair) % BASE_COUNT(plan->same_signatures)];
    bool may_remember = pair && column != META_TYPESPEC_SIGNATURE;
    if (may_remember && *known == pair) return true;
    if (!compare_signatures(plan, live, rebuilt, column)) return false;
    if (may_remember && !plan->is_tentative) *known = pair;
    return true;
}

bool update_same_signature(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return meta_token_table(live) == META_TABLE_FIELD
               ? same_signature_cell(plan, live, rebuilt, META_FIELD_SIGNATURE)
               : same_signature_cell(plan, live, rebuilt, META_METHODDEF_SIGNATURE);
}

BASE_INLINE bool same_blob_cell(update_plan *plan, meta_token live, meta_token rebuilt, meta_column column)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    if (update_is_signature(column)) return same_signature_cell(plan, live, rebuilt, column);
    meta_blob their_blob = meta_cell_blob(theirs, rebuilt, column);
    /* A prolog and a count of named arguments are all that most attributes have. */
    if (column == META_CUSTOMATTRIBUTE_VALUE && their_blob.size > 4 &&
        update_names_machine(&plan->rebuilt, rebuilt)) {
        meta_token machine =
            update_machine_of(&plan->rebuilt, meta_cell(theirs, rebuilt, META_CUSTOMATTRIBUTE_PARENT));
        if (machine)
            return update_same_token(
                plan, update_machine_of(&plan->live, meta_cell(ours, live, META_CUSTOMATTRIBUTE_PARENT)),
                machine);
    }
    return meta_blobs_equal(meta_cell_blob(ours, live, column), their_blob);
}

BASE_INLINE bool same_cell(update_plan *plan, meta_token live, meta_token rebuilt, meta_column column)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    switch ((meta_cell_kind)meta_column_schemas[column].kind) {
    case META_CELL_STRING:
        return column == META_GENERICPARAM_NAME ||
               strcmp(meta_cell_string(ours, live, column), meta_cell_string(theirs, rebuilt, column)) == 0;
    case META_CELL_BLOB: return same_blob_cell(plan, live, rebuilt, column);
    case META_CELL_INDEX:
    case META_CELL_CODED_INDEX:
        return update_same_token(plan, meta_cell(ours, live, column), meta_cell(theirs, rebuilt, column));
    default: return meta_raw_cell(ours, live, column) == meta_raw_cell(theirs, rebuilt, column);
    }
}

/* Leaves out the cell that leads to the parent. */
BASE_INLINE bool same_cells_in(update_plan *plan, meta_token live, meta_token rebuilt, meta_table table)
{
#pragma GCC unroll 4
    for (uint32_t i = 0; i < meta_column_count(table); i++) {
        meta_column column = meta_first_column(table) + i;
        if (column != meta_key_column(table) && !same_cell(plan, live, rebuilt, column)) return false;
    }
    return true;
}

/* The large tables get code of their own, in which the schema folds away. */
static bool same_cells(update_plan *plan, meta_token live, meta_token rebuilt)
{
    switch (meta_token_table(live)) {
    case META_TABLE_PARAM: return same_cells_in(plan, live, rebuilt, META_TABLE_PARAM);
    case META_TABLE_CUSTOMATTRIBUTE: return same_cells_in(plan, live, rebuilt, META_TABLE_CUSTOMATTRIBUTE);
    case META_TABLE_MEMBERREF: return same_cells_in(plan, live, rebuilt, META_TABLE_MEMBERREF);
    case META_TABLE_METHODSEMANTICS: return same_cells_in(plan, live, rebuilt, META_TABLE_METHODSEMANTICS);
    default: return same_cells_in(plan, live, rebuilt, meta_token_table(live));
    }
}

static bool same_reference(update_plan *plan, meta_token live, meta_token rebuilt)
{
    switch (meta_token_table(live)) {
    case META_TABLE_MODULE: return true;
    /* Whatever version it asks for, it gets the assembly that is running. */
    case META_TABLE_ASSEMBLYREF:
        return strcasecmp(meta_name(plan->live.image, live), meta_name(plan->rebuilt.image, rebuilt)) == 0;
    case META_TABLE_TYPEREF:
        return same_cells(plan, live, rebuilt) ||
               (plan->is_same_import && plan->is_same_import(plan->neighbours, live, rebuilt));
    case META_TABLE_MEMBERREF: {
        meta_token own = update_definition_of(&plan->rebuilt, rebuilt);
        if (!own) break;
        return update_same_token(plan, update_definition_of(&plan->live, live), own) &&
               same_cell(plan, live, rebuilt, META_MEMBERREF_CLASS);
    }
    default: break;
    }
    return same_cells(plan, live, rebuilt);
}

bool update_compare_tokens(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (meta_token_table(live) != meta_token_table(rebuilt)) return false;
    if (!meta_token_exists(plan->rebuilt.image, rebuilt)) {
        meta_blob ours, theirs;
        if (!live || !rebuilt) return live == rebuilt;
        return meta_user_string(plan->live.image, live, &ours) &&
               meta_user_string(plan->rebuilt.image, rebuilt, &theirs) && meta_blobs_equal(ours, theirs);
    }
    update_row *row = update_row_of(&plan->rebuilt, rebuilt);
    if (row->twin == live) return live != 0;
    if (update_is_definition(rebuilt) || !meta_token_exists(plan->live.image, live)) return false;
    update_descend(plan);
    bool is_same = same_reference(plan, live, rebuilt);
    update_ascend(plan);
    if (is_same && !plan->is_tentative) row->twin = live;
    return is_same;
}

/* ---- Bodies ---- */

/* The runs between tokens are a few bytes long, too short to be worth a call. */
static bool same_bytes(const meta_body *ours, const meta_body *theirs, uint32_t start, uint32_t end)
{
    while (start < end && ours->code[start] == theirs->code[start])
        start++;
    return start == end;
}

static bool same_code(update_plan *plan, const meta_body *ours, const meta_body *theirs)
{
    uint32_t compared = 0;
    for (il_token_walk walk = {0}; il_next_token(theirs, &walk); compared = walk.end) {
        uint32_t at = walk.end - sizeof(meta_token);
        if (!same_bytes(ours, theirs, compared, at) ||
            !update_same_token(plan, base_read32(ours->code + at), walk.token))
            return false;
    }
    return same_bytes(ours, theirs, compared, theirs->code_size);
}

bool update_same_body(update_plan *plan, meta_token live, meta_token rebuilt)
{
    vm_safe_point();
    meta_body ours, theirs;
    if (update_row_of(&plan->rebuilt, rebuilt)->is_confirmed) return true;
    if (!meta_read_body(plan->rebuilt.image, rebuilt, &theirs, NULL))
        return !meta_has_body(plan->rebuilt.image, rebuilt);
    if (!meta_read_body(plan->live.image, live, &ours, NULL) || ours.code_size != theirs.code_size ||
        ours.init_locals != theirs.init_locals || ours.clauses.count != theirs.clauses.count ||
        !update_same_token(plan, ours.locals, theirs.locals) || !same_code(plan, &ours, &theirs))
        return false;
    for (uint32_t i = 0; i < ours.clauses.count; i++) {
        meta_clause our = meta_get_clause(&ours.clauses, i), their = meta_get_clause(&theirs.clauses, i);
        if (!update_same_token(plan, our.catch_type, their.catch_type)) return false;
        our.catch_type = their.catch_type;
        if (memcmp(&our, &their, sizeof our) != 0) return false;
    }
    return true;
}

/* ---- Children ---- */

BASE_INLINE uint32_t relations_of(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return update_children_of(&plan->live, live) | update_children_of(&plan->rebuilt, rebuilt);
}

static bool same_children(update_plan *plan, meta_token live, meta_token rebuilt, unsigned relation)
{
    meta_table table = update_relation_tables[relation];
    meta_range ours = update_children_in(&plan->live, live, table);
    meta_range theirs = update_children_in(&plan->rebuilt, rebuilt, table);
    if (meta_range_count(ours) != meta_range_count(theirs)) return false;
    /* The attributes of an interface or a generic parameter are no part of a shape. */
    uint32_t deeper = (1U << relation) & UPDATE_SHAPE ? UPDATE_SHAPE : UPDATE_REPLACEABLE;
    bool is_same = true;
    update_descend(plan);
    for (; is_same && ours.first < ours.end; ours.first++, theirs.first++)
        is_same = same_cells(plan, ours.first, theirs.first) &&
                  !(relations_of(plan, ours.first, theirs.first) &&
                    update_differences(plan, ours.first, theirs.first, deeper));
    update_ascend(plan);
    return is_same;
}

uint32_t update_differences(update_plan *plan, meta_token live, meta_token rebuilt, uint32_t relations)
{
    uint32_t differences = 0;
    relations &= relations_of(plan, live, rebuilt);
    for (; relations; relations &= relations - 1) {
        unsigned relation = base_trailing_zeros(relations);
        if (!same_children(plan, live, rebuilt, relation)) differences |= 1U << relation;
    }
    return differences;
}

bool update_same_parameter_attributes(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (!(relations_of(plan, live, rebuilt) & UPDATE_IN(GENERICPARAM))) return true;
    meta_range ours = meta_generic_params(plan->live.image, live),
               theirs = meta_generic_params(plan->rebuilt.image, rebuilt);
    for (; ours.first < ours.end && theirs.first < theirs.end; ours.first++, theirs.first++)
        if (update_differences(plan, ours.first, theirs.first, UPDATE_IN(CUSTOMATTRIBUTE))) return false;
    return true;
}
