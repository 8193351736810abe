/* Fingerprints that are equal for what may be the same thing in two builds, before anything is known to be.
 */
#include "update/patch/identity/identity.h"

#include <ctype.h>
#include <string.h>

enum {
    DEEPEST_CONTENT = 16
};

typedef base_fingerprint key;

/* What a cycle sees. */
static const key unfinished = {1, 0};

static key join(key first, key second)
{
    base_fingerprint_add(&first, second);
    return first;
}

/* For parts whose order means nothing. */
static key sum(key first, key second)
{
    return (key){first.low + second.low, first.high + second.high};
}

static key *memo_of(update_build *build, key **tables, meta_token token)
{
    meta_table table = meta_token_table(token);
    if (!tables[table])
        tables[table] = BASE_NEW_ARRAY(build->arena, key, meta_row_count(build->image, table));
    return &tables[table][meta_token_row(token) - 1];
}

static key key_of(update_plan *plan, update_build *build, meta_token token);

static key name_key(update_build *build, meta_token definition)
{
    const update_row *row = update_row_of(build, definition);
    update_role role = row->role;
    if (build->earlier && row->counterpart && role == UPDATE_NAMED)
        return name_key(build->earlier, row->counterpart);
    const char *name = update_name_of(build, definition);
    if (role == UPDATE_LOCAL_FUNCTION) return base_fingerprint_bytes(name, strcspn(name, "|"));
    /* A closure's link to another is "CS$<>8__locals1". */
    if (role == UPDATE_NAMED && !(name[0] == 'C' && strstr(name, "<>"))) return base_fingerprint_string(name);
    /* Up to the first '>' it is the name of a method, whose digits are the programmer's. */
    size_t length = role != UPDATE_NAMED && role != UPDATE_CACHE ? strcspn(name, ">#") : 0;
    key hash = base_fingerprint_bytes(name, length);
    for (name += length; *name && *name != '#'; name += length + strspn(name + length, "0123456789")) {
        length = strcspn(name, "0123456789#");
        hash = join(hash, base_fingerprint_bytes(name, length));
    }
    return hash;
}

static key signature_key(update_plan *plan, update_build *build, meta_token row, meta_column column)
{
    uint32_t first = plan->spots.count, hashed = 0;
    meta_blob blob = update_find_spots(plan, build, row, column);
    key hash = {0};
    for (uint32_t i = first, end = plan->spots.count; i < end; i++) {
        update_spot spot = plan->spots.items[i];
        hash = join(join(hash, base_fingerprint_bytes(blob.bytes + hashed, spot.start - hashed)),
                    key_of(plan, build, spot.token));
        hashed = spot.end;
    }
    plan->spots.count = first;
    return hashed < blob.size ? join(hash, base_fingerprint_bytes(blob.bytes + hashed, blob.size - hashed))
                              : hash;
}

static key member_signature_key(update_plan *plan, update_build *build, meta_token member)
{
    meta_column column =
        meta_token_table(member) == META_TABLE_FIELD ? META_FIELD_SIGNATURE : META_METHODDEF_SIGNATURE;
    return signature_key(plan, build, member, column);
}

static key member_key(update_plan *plan, update_build *build, meta_token member)
{
    return join(name_key(build, member), member_signature_key(plan, build, member));
}

/* The order of a closure's variables follows that of their uses, and means nothing. */
static key shape_key(update_plan *plan, update_build *build, meta_token type)
{
    bool is_ordered = update_role_of(build, type) == UPDATE_ANONYMOUS;
    key hash = {meta_range_count(meta_generic_params(build->image, type)), 0};
    meta_range fields = meta_type_fields(build->image, type), methods = meta_type_methods(build->image, type);
    for (meta_token field = fields.first; field < fields.end; field++) {
        if (update_role_of(build, field) != UPDATE_NAMED ||
            meta_flags(build->image, field) & META_FIELD_STATIC)
            continue;
        hash = (is_ordered ? join : sum)(hash, member_key(plan, build, field));
    }
    for (meta_token method = methods.first; is_ordered && method < methods.end; method++)
        if (strcmp(meta_name(build->image, method), "Invoke") == 0)
            hash = join(hash, member_key(plan, build, method));
    return hash;
}

/* What is renamed has the key that it had, and what may be has one without its name. A state machine is known
 * by the code that starts it. */
static key definition_key(update_plan *plan, update_build *build, meta_token token)
{
    const update_row *row = update_row_of(build, token);
    if (build->earlier && row->counterpart && row->role == UPDATE_NAMED)
        return key_of(plan, build->earlier, row->counterpart);
    key parent = key_of(plan, build, row->parent);
    if (meta_token_table(token) != META_TABLE_TYPEDEF)
        return join(parent, (row->is_candidate ? member_signature_key : member_key)(plan, build, token));
    if (row->is_candidate || row->role == UPDATE_STATE_MACHINE) return join(parent, (key){row->role, 1});
    key hash = join(join(parent, base_fingerprint_string(meta_current_namespace(build->image, token))),
                    name_key(build, token));
    return row->role == UPDATE_NAMED ? hash : join(hash, shape_key(plan, build, token));
}

static key reference_key(update_plan *plan, update_build *build, meta_token token)
{
    const meta_image *image = build->image;
    meta_table table = meta_token_table(token);
    meta_token own = table == META_TABLE_MEMBERREF ? update_definition_of(build, token) : 0;
    if (own)
        return join(key_of(plan, build, own),
                    key_of(plan, build, meta_cell(image, token, META_MEMBERREF_CLASS)));
    key hash = {table, 0};
    for (meta_column column = meta_first_column(table); column < meta_first_column(table + 1); column++) {
        meta_cell_kind kind = meta_column_schemas[column].kind;
        if (kind == META_CELL_STRING)
            hash = join(hash, base_fingerprint_string(meta_cell_string(image, token, column)));
        else if (kind == META_CELL_CODED_INDEX)
            hash = join(hash, key_of(plan, build, meta_cell(image, token, column)));
        else if (update_is_signature(column))
            hash = join(hash, signature_key(plan, build, token, column));
    }
    return hash;
}

static key key_of(update_plan *plan, update_build *build, meta_token token)
{
    meta_blob text;
    if (!meta_token_exists(build->image, token))
        return meta_user_string(build->image, token, &text) ? base_fingerprint_bytes(text.bytes, text.size)
                                                            : (key){0};
    key *known = memo_of(build, build->keys, token);
    if (!base_fingerprint_is_zero(*known)) return *known;
    *known = unfinished;
    update_descend(plan);
    *known =
        update_is_definition(token) ? definition_key(plan, build, token) : reference_key(plan, build, token);
    update_ascend(plan);
    return *known;
}

uint64_t update_name_key(update_build *build, meta_token definition)
{
    return name_key(build, definition).low;
}

uint64_t update_key(update_plan *plan, update_build *build, meta_token token)
{
    return key_of(plan, build, token).low;
}

base_fingerprint update_key_fingerprint(update_plan *plan, update_build *build, meta_token token)
{
    return key_of(plan, build, token);
}

bool update_same_key(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return base_fingerprints_equal(key_of(plan, &plan->live, live), key_of(plan, &plan->rebuilt, rebuilt));
}

uint64_t update_signature_key(update_plan *plan, update_build *build, meta_token member)
{
    return member_signature_key(plan, build, member).low;
}

void update_forget_keys(update_plan *plan)
{
    update_build *builds[] = {&plan->live, &plan->rebuilt};
    for (size_t i = 0; i < BASE_COUNT(builds); i++) {
        for (size_t table = 0; table < META_TABLE_COUNT; table++) {
            size_t size = meta_row_count(builds[i]->image, (meta_table)table) * sizeof(key);
            if (builds[i]->keys[table]) memset(builds[i]->keys[table], 0, size);
            if (builds[i]->contents[table]) memset(builds[i]->contents[table], 0, size);
        }
    }
}

/* ---- Loose keys ---- */

/* "<speed>5__2" is the variable speed, and "<>s__3" is some temporary. */
static key variable_key(update_build *build, meta_token field)
{
    meta_token counterpart = build->earlier ? update_row_of(build, field)->counterpart : 0;
    const char *name =
        counterpart ? update_name_of(build->earlier, counterpart) : update_name_of(build, field);
    size_t length = strlen(name);
    while (strchr(name, '>') && isdigit((unsigned char)name[length - 1]))
        length--;
    return base_fingerprint_bytes(name, length);
}

static key loose_key(update_plan *plan, update_build *build, meta_token token)
{
    meta_token member = update_definition_of(build, token);
    const update_row *row = member ? update_row_of(build, member) : NULL;
    if (!row) return key_of(plan, build, token);
    if (row->role == UPDATE_LOCAL_FUNCTION) {
        const char *name = strrchr(update_name_of(build, member), '>');
        return base_fingerprint_bytes(name, strcspn(name, "|"));
    }
    if (row->role != UPDATE_NAMED) return (key){row->role, 2};
    update_role home = row->is_in_generated_type ? update_role_of(build, row->parent) : UPDATE_NAMED;
    if (home == UPDATE_CLOSURE || home == UPDATE_STATE_MACHINE) return variable_key(build, member);
    return key_of(plan, build, token);
}

uint64_t update_loose_key(update_plan *plan, update_build *build, meta_token token)
{
    return loose_key(plan, build, token).low;
}

/* ---- Contents ---- */

static key content_of(update_plan *plan, update_build *build, meta_token definition, unsigned depth);

/* An async lambda's own body only starts its state machine, and is much like any other's. */
static key mention_key(update_plan *plan, update_build *build, meta_token method, meta_token token,
                       unsigned depth)
{
    key name = loose_key(plan, build, token);
    meta_token member = depth < DEEPEST_CONTENT ? update_definition_of(build, token) : 0;
    if (!member) return name;
    const update_row *row = update_row_of(build, member);
    if (row->role == UPDATE_LAMBDA) return join(name, content_of(plan, build, member, depth + 1));
    meta_token type = row->is_in_generated_type ? row->parent : 0;
    bool is_started = type && update_role_of(build, type) == UPDATE_STATE_MACHINE &&
                      type != update_parent_of(build, method);
    return is_started ? join(name, content_of(plan, build, type, depth + 1)) : name;
}

static key code_key(update_plan *plan, update_build *build, meta_token method, unsigned depth)
{
    meta_body body;
    if (!meta_read_body(build->image, method, &body, NULL)) return (key){0};
    key hash = {0};
    uint32_t hashed = 0;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk); hashed = walk.end)
        hash = join(
            join(hash, base_fingerprint_bytes(body.code + hashed, walk.end - sizeof(meta_token) - hashed)),
            mention_key(plan, build, method, walk.token, depth));
    return join(hash, base_fingerprint_bytes(body.code + hashed, body.code_size - hashed));
}

static key content_of(update_plan *plan, update_build *build, meta_token definition, unsigned depth)
{
    key *content = memo_of(build, build->contents, definition), hash = {0};
    if (!base_fingerprint_is_zero(*content)) return *content;
    *content = unfinished;
    if (meta_token_table(definition) == META_TABLE_METHODDEF) {
        hash = code_key(plan, build, definition, depth);
    } else {
        meta_token method;
        for (uint32_t i = 0; (method = meta_member_at(build->image, definition, META_TABLE_METHODDEF, i));
             i++)
            if (!meta_is_removed(build->image, method))
                hash = sum(hash, content_of(plan, build, method, depth + 1));
    }
    return *content = base_fingerprint_bytes(&hash, sizeof hash);
}

uint64_t update_content(update_plan *plan, update_build *build, meta_token definition)
{
    return content_of(plan, build, definition, 0).low;
}

base_fingerprint update_content_fingerprint(update_plan *plan, update_build *build, meta_token definition)
{
    return content_of(plan, build, definition, 0);
}
