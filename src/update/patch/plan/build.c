/* What can be told of one build by itself. */
#include "update/patch/identity/identity.h"

#include "manifest/manifest.h"

#include <ctype.h>
#include <string.h>

/* ---- Roles ---- */

static update_role type_role(const char *name)
{
    if (name[0] != '<') return UPDATE_NAMED;
    /* With "<>c" and "<>O", those for generic methods: "<>c__3`1". */
    if (update_starts_with(name, "<>c__") || update_starts_with(name, "<>O__")) return UPDATE_CLOSURE;
    if (update_starts_with(name, "<>o__")) return UPDATE_CALL_SITES;
    if (update_starts_with(name, "<>f__Anonymous")) return UPDATE_ANONYMOUS;
    return strrchr(name, '>') && strrchr(name, '>')[1] == 'd' ? UPDATE_STATE_MACHINE : UPDATE_NAMED;
}

static update_role member_role(meta_table table, const char *name)
{
    if (name[0] != '<') return UPDATE_NAMED;
    if (table == META_TABLE_FIELD)
        return update_starts_with(name, "<>9__") || isdigit((unsigned char)name[1]) ? UPDATE_CACHE
                                                                                    : UPDATE_NAMED;
    if (strstr(name, ">b__")) return UPDATE_LAMBDA;
    return strstr(name, ">g__") ? UPDATE_LOCAL_FUNCTION : UPDATE_NAMED;
}

static bool classify_members(update_build *build, meta_token type, meta_table table)
{
    bool is_generated = update_role_of(build, type) != UPDATE_NAMED, has_generated = false;
    meta_range declared = meta_children(build->image, type, table);
    for (uint32_t i = 0, count = meta_member_count(build->image, type, table); i < count; i++) {
        meta_token member = i < meta_range_count(declared) ? declared.first + i
                                                           : meta_member_at(build->image, type, table, i);
        update_row *row = update_row_of(build, member);
        row->parent = type;
        row->role = member_role(table, meta_name(build->image, member));
        row->is_in_generated_type = is_generated;
        if (table == META_TABLE_METHODDEF) row->children |= UPDATE_IN(PARAM);
        has_generated |= row->role != UPDATE_NAMED;
    }
    return has_generated;
}

static void classify(update_build *build, meta_token type)
{
    update_row *row = update_row_of(build, type);
    row->role = type_role(meta_name(build->image, type));
    row->children |= UPDATE_IN(PROPERTY) | UPDATE_IN(EVENT);
    bool has_generated = classify_members(build, type, META_TABLE_FIELD);
    has_generated |= classify_members(build, type, META_TABLE_METHODDEF);
    row->hosts_generated |= has_generated;
    if (row->parent && (has_generated || row->role))
        update_row_of(build, row->parent)->hosts_generated = true;
}

/* Most rows have no children at all, and one pass over each table saves a search for each of them. */
static void note_children(update_build *build, unsigned relation)
{
    meta_column key = meta_key_column(update_relation_tables[relation]);
    meta_range rows = meta_table_rows(build->image, update_relation_tables[relation]);
    for (meta_token row = rows.first; key && row < rows.end; row++) {
        meta_token parent = meta_cell(build->image, row, key);
        if (!parent) continue;
        update_row *noted = update_row_of(build, parent);
        noted->children |= 1U << relation;
        if (relation == UPDATE_RELATION_CUSTOMATTRIBUTE && !noted->first_attribute)
            noted->first_attribute = row;
        if (relation == UPDATE_RELATION_NESTEDCLASS && !noted->parent &&
            meta_type_is_nested(build->image, parent))
            noted->parent = meta_cell(build->image, row, META_NESTEDCLASS_ENCLOSING);
    }
}

void update_build_open(update_build *build, const meta_image *image, base_arena *arena)
{
    *build = (update_build){.image = image, .arena = arena};
    for (unsigned relation = 0; relation < UPDATE_RELATION_COUNT; relation++)
        note_children(build, relation);
    meta_range types = meta_table_rows(image, META_TABLE_TYPEDEF);
    for (meta_token type = types.first; type < types.end; type++)
        classify(build, type);
}

/* The rows of the file from `first` on that have this key. */
BASE_INLINE meta_range run_of(const meta_image *image, meta_token first, meta_column column, uint32_t key)
{
    meta_token end = first, last = meta_file_rows(image, meta_token_table(first)).end;
    while (end < last && meta_raw_cell(image, end, column) == key)
        end++;
    return (meta_range){first, end};
}

static meta_range attributes_of(update_build *build, meta_token parent)
{
    const meta_column column = META_CUSTOMATTRIBUTE_PARENT;
    meta_token first = update_row_of(build, parent)->first_attribute;
    return first ? run_of(build->image, first, column, meta_raw_cell(build->image, first, column))
                 : (meta_range){0};
}

/* Parents are mostly asked about in order, so their children follow those that were found last. */
meta_range update_children_in(update_build *build, meta_token parent, meta_table table)
{
    const meta_image *image = build->image;
    meta_column column = meta_key_column(table);
    if (table == META_TABLE_PARAM) return meta_method_params(image, parent);
    if (!column || (meta_is_amended(image) && meta_has_drafted_children(image, parent, table)))
        return meta_children(image, parent, table);
    if (table == META_TABLE_CUSTOMATTRIBUTE) return attributes_of(build, parent);
    meta_token *latest = &build->latest_children[table];
    uint32_t key = meta_encode_token(column, parent);
    meta_range rows = {0};
    if (*latest && meta_raw_cell(image, *latest - 1, column) != key)
        rows = run_of(image, *latest, column, key);
    if (!meta_range_count(rows)) rows = meta_children(image, parent, table);
    if (meta_range_count(rows)) *latest = rows.end;
    return rows;
}

/* ---- Definitions ---- */

static meta_token find_referenced(const meta_image *image, meta_token reference)
{
    meta_token type = meta_type_definition(image, meta_cell(image, reference, META_MEMBERREF_CLASS)), member;
    if (meta_token_table(type) != META_TABLE_TYPEDEF) return 0;
    const char *name = meta_name(image, reference);
    meta_blob wanted = meta_signature(image, reference);
    meta_table table =
        wanted.size && wanted.bytes[0] == META_SIGNATURE_FIELD ? META_TABLE_FIELD : META_TABLE_METHODDEF;
    for (uint32_t i = 0; (member = meta_member_at(image, type, table, i)); i++) {
        if (strcmp(meta_name(image, member), name) != 0) continue;
        if (meta_blobs_equal(meta_signature(image, member), wanted)) return member;
    }
    return 0;
}

meta_token update_definition_of(update_build *build, meta_token token)
{
    const meta_image *image = build->image;
    if (meta_token_table(token) == META_TABLE_METHODSPEC)
        token = meta_cell(image, token, META_METHODSPEC_METHOD);
    if (!meta_token_exists(image, token)) return 0;
    if (meta_token_table(token) == META_TABLE_FIELD || meta_token_table(token) == META_TABLE_METHODDEF)
        return token;
    if (meta_token_table(token) != META_TABLE_MEMBERREF) return 0;
    if (!build->referenced)
        build->referenced =
            BASE_NEW_ARRAY(build->arena, meta_token, meta_row_count(image, META_TABLE_MEMBERREF));
    /* One more than the answer. */
    meta_token *known = &build->referenced[meta_token_row(token) - 1];
    if (!*known) *known = find_referenced(image, token) + 1;
    return *known - 1;
}

meta_token update_machine_of(update_build *build, meta_token method)
{
    meta_body body;
    if (!meta_read_body(build->image, method, &body, NULL)) return 0;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        meta_token member = update_definition_of(build, walk.token);
        if (!member || !update_row_of(build, member)->is_in_generated_type) continue;
        meta_token type = update_parent_of(build, member);
        if (update_role_of(build, type) == UPDATE_STATE_MACHINE) return type;
    }
    return 0;
}

meta_token update_code_of(update_build *build, meta_token method)
{
    meta_token machine =
        update_children_of(build, method) & UPDATE_IN(CUSTOMATTRIBUTE) ? update_machine_of(build, method) : 0;
    meta_token code = machine ? update_find_member(build, machine, META_TABLE_METHODDEF, "MoveNext") : 0;
    return code ? code : method;
}

meta_token update_find_member(const update_build *build, meta_token type, meta_table table, const char *name)
{
    meta_token member;
    for (uint32_t i = 0; (member = meta_member_at(build->image, type, table, i)); i++)
        if (strcmp(update_name_of(build, member), name) == 0) break;
    return member;
}

bool update_is_gone(update_build *build, meta_token definition)
{
    for (int depth = 0; definition && depth <= BASE_MAX_NESTING_DEPTH; depth++) {
        if (meta_is_removed(build->image, definition)) return true;
        definition = update_parent_of(build, definition);
    }
    return false;
}

bool update_is_closure(const update_build *build, meta_token type)
{
    return type && update_starts_with(meta_name(build->image, type), "<>c__DisplayClass");
}

bool update_is_link(const update_build *build, meta_token field)
{
    const char *name = meta_name(build->image, field);
    return update_starts_with(name, "<>4__this") || update_starts_with(name, "CS$<>8__") ||
           update_starts_with(name, "<>8__");
}

meta_token update_type_of_field(const update_build *build, meta_token field)
{
    meta_cursor cursor = meta_cursor_at(meta_signature(build->image, field));
    meta_read_byte(&cursor);
    meta_element element = meta_read_element(&cursor);
    if (element == META_ELEMENT_GENERICINST) element = meta_read_element(&cursor);
    meta_token type = element == META_ELEMENT_CLASS ? meta_read_token(&cursor) : 0;
    return meta_token_is(build->image, type, META_TABLE_TYPEDEF) ? type : 0;
}

bool update_names_machine(const update_build *build, meta_token attribute)
{
    const meta_image *image = build->image;
    meta_blob value = meta_cell_blob(image, attribute, META_CUSTOMATTRIBUTE_VALUE);
    return value.size && memchr(value.bytes, '<', value.size) &&
           manifest_is_named(meta_name(image, meta_attribute_type(image, attribute)),
                             MANIFEST_NAMES_STATE_MACHINE_ATTRIBUTE);
}

static uint32_t data_size(const meta_image *image, meta_token field)
{
    static const uint8_t sizes[META_ELEMENT_R8 + 1] = {
        [META_ELEMENT_BOOLEAN] = 1, [META_ELEMENT_I1] = 1, [META_ELEMENT_U1] = 1, [META_ELEMENT_CHAR] = 2,
        [META_ELEMENT_I2] = 2,      [META_ELEMENT_U2] = 2, [META_ELEMENT_I4] = 4, [META_ELEMENT_U4] = 4,
        [META_ELEMENT_R4] = 4,      [META_ELEMENT_I8] = 8, [META_ELEMENT_U8] = 8, [META_ELEMENT_R8] = 8,
    };
    meta_cursor cursor = meta_cursor_at(meta_signature(image, field));
    meta_read_byte(&cursor);
    meta_element element = meta_read_element(&cursor);
    uint32_t packing, size = element < BASE_COUNT(sizes) ? sizes[element] : 0;
    if (element == META_ELEMENT_VALUETYPE)
        meta_class_layout(image, meta_read_token(&cursor), &packing, &size);
    return size;
}

meta_blob update_field_data(const update_build *build, meta_token field)
{
    meta_blob data = meta_field_data(build->image, field);
    uint32_t size = data_size(build->image, field);
    return size && size <= data.size ? (meta_blob){data.bytes, size} : (meta_blob){0};
}

/* ---- Signatures ---- */

typedef struct spotter {
    update_plan *plan;
    const uint8_t *start;
    meta_cursor cursor;
} spotter;

static void spot_token(spotter *self)
{
    uint32_t start = (uint32_t)(self->cursor.next - self->start);
    meta_token token = meta_read_token(&self->cursor);
    if (self->cursor.failed) return;
    BASE_PUSH(&self->plan->arena, self->plan->spots,
              (update_spot){start, (uint32_t)(self->cursor.next - self->start), token});
}

static void spot_signature(spotter *self);

static void spot_types(spotter *self, uint32_t count)
{
    meta_cursor *cursor = &self->cursor;
    update_descend(self->plan);
    while (count && !cursor->failed) {
        switch (meta_read_byte(cursor)) {
        case META_ELEMENT_CMOD_REQD:
        case META_ELEMENT_CMOD_OPT: spot_token(self); continue;
        case META_ELEMENT_PTR:
        case META_ELEMENT_BYREF:
        case META_ELEMENT_SZARRAY:
        case META_ELEMENT_PINNED:
        case META_ELEMENT_SENTINEL: continue;
        case META_ELEMENT_CLASS:
        case META_ELEMENT_VALUETYPE: spot_token(self); break;
        case META_ELEMENT_VAR:
        case META_ELEMENT_MVAR: meta_read_unsigned(cursor); break;
        case META_ELEMENT_GENERICINST:
            meta_read_byte(cursor);
            spot_token(self);
            spot_types(self, meta_read_count(cursor));
            break;
        case META_ELEMENT_ARRAY:
            spot_types(self, 1);
            meta_read_array_shape(cursor);
            break;
        case META_ELEMENT_FNPTR: spot_signature(self); break;
        default: break;
        }
        count--;
    }
    update_ascend(self->plan);
}

static void spot_signature(spotter *self)
{
    uint8_t kind = meta_peek_byte(&self->cursor) & META_SIGNATURE_KIND_MASK;
    if (kind != META_SIGNATURE_FIELD && kind != META_SIGNATURE_LOCALS &&
        kind != META_SIGNATURE_INSTANTIATION) {
        spot_types(self, meta_read_method_header(&self->cursor).parameter_count + 1);
        return;
    }
    meta_read_byte(&self->cursor);
    spot_types(self, kind == META_SIGNATURE_FIELD ? 1 : meta_read_count(&self->cursor));
}

bool update_is_signature(meta_column column)
{
    return column == META_FIELD_SIGNATURE || column == META_METHODDEF_SIGNATURE ||
           column == META_MEMBERREF_SIGNATURE || column == META_STANDALONESIG_SIGNATURE ||
           column == META_PROPERTY_SIGNATURE || column == META_TYPESPEC_SIGNATURE ||
           column == META_METHODSPEC_INSTANTIATION;
}

meta_blob update_find_spots(update_plan *plan, const update_build *build, meta_token row, meta_column column)
{
    meta_blob blob = meta_cell_blob(build->image, row, column);
    spotter self = {plan, blob.bytes, meta_cursor_at(blob)};
    if (column == META_TYPESPEC_SIGNATURE)
        spot_types(&self, 1);
    else
        spot_signature(&self);
    if (self.cursor.failed && build == &plan->rebuilt)
        update_fail_damaged(plan, row, "its signature is damaged");
    return blob;
}

/* ---- Mentions ---- */

static bool cell_mentions(update_plan *plan, update_build *build, meta_token row, meta_column column,
                          update_test *test, void *context)
{
    uint32_t first = plan->spots.count;
    bool is_found = false;
    update_find_spots(plan, build, row, column);
    for (uint32_t i = first, end = plan->spots.count; i < end && !is_found; i++)
        is_found = update_mentions(plan, build, plan->spots.items[i].token, test, context);
    plan->spots.count = first;
    return is_found;
}

bool update_signature_mentions(update_plan *plan, update_build *build, meta_token member, update_test *test,
                               void *context)
{
    meta_column column =
        meta_token_table(member) == META_TABLE_FIELD ? META_FIELD_SIGNATURE : META_METHODDEF_SIGNATURE;
    return cell_mentions(plan, build, member, column, test, context);
}

static bool reference_mentions(update_plan *plan, update_build *build, meta_token token, update_test *test,
                               void *context)
{
    const meta_image *image = build->image;
    switch (meta_token_table(token)) {
    case META_TABLE_TYPESPEC:
        return cell_mentions(plan, build, token, META_TYPESPEC_SIGNATURE, test, context);
    case META_TABLE_METHODSPEC:
        return update_mentions(plan, build, meta_cell(image, token, META_METHODSPEC_METHOD), test, context) ||
               cell_mentions(plan, build, token, META_METHODSPEC_INSTANTIATION, test, context);
    case META_TABLE_MEMBERREF: {
        meta_token own = update_definition_of(build, token);
        return (own && test(context, own)) ||
               update_mentions(plan, build, meta_cell(image, token, META_MEMBERREF_CLASS), test, context);
    }
    default: return false;
    }
}

bool update_mentions(update_plan *plan, update_build *build, meta_token token, update_test *test,
                     void *context)
{
    if (!meta_token_exists(build->image, token)) return false;
    if (update_is_definition(token)) {
        meta_token parent = update_parent_of(build, token);
        return test(context, token) || (parent && test(context, parent));
    }
    update_descend(plan);
    bool is_found = reference_mentions(plan, build, token, test, context);
    update_ascend(plan);
    return is_found;
}
