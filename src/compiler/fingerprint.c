#include "compiler/fingerprint.h"

#include "base/table.h"
#include "base/vector.h"
#include "compiler/il.h"
#include "metadata/lookup.h"
#include "metadata/print.h"

#include <stdlib.h>
#include <string.h>

/* The method that the C# compiler's generated names mean by one ordinal. */
typedef struct origin {
    uint32_t ordinal;
    uint32_t overload; /* How many with the same name have a smaller ordinal. */
    const char *name;
    size_t length;
} origin;

typedef BASE_VECTOR(origin) origin_list;

typedef struct named_token {
    base_fingerprint name;
    meta_token token;
} named_token;

/* The definitions that have one owner and one simple name, and whose full names are still unknown. */
typedef struct namesake {
    struct namesake *next;
    meta_token token;
} namesake;

struct ir_fingerprints {
    meta_namer namer;
    const meta_image *image;
    base_map names;         /* From a token to its named_token. */
    base_table definitions; /* Of named_tokens, by name. */
    base_map origins;       /* From a TypeDef to its origin_list, by rising ordinal. */
    base_map namesakes;     /* From an owner and a simple name. */
    base_map listed_owners; /* A set of those whose definitions have been put among the namesakes. */
    base_arena arena;
    base_text text;
};

/* ---- Generated names ---- */

static const char digits[] = "0123456789";

/* Where the ordinal is in such names as <Run>b__3_0, <>c__DisplayClass3_0 and <Run>d__3, or NULL. A lone
 * number after one of the first group of markers counts lambdas, not methods. */
static const char *find_ordinal(const char *name)
{
    static const struct {
        const char *text;
        bool is_paired;
    } markers[] = {
        {">b__", true},  {"|", true},     {"<>9__", true},  {"DisplayClass", true},
        {"<>O__", true}, {">d__", false}, {"<>c__", false}, {"<>o__", false},
    };
    if (name[0] != '<') return NULL;
    for (size_t i = 0; i < BASE_COUNT(markers); i++) {
        const char *marker = strstr(name, markers[i].text);
        if (!marker) continue;
        const char *number = marker + strlen(markers[i].text);
        size_t length = strspn(number, digits);
        /* Only one spelling of a number is taken, so that no two names become one. */
        bool is_plain = length == 1 || (length > 1 && length < 9 && number[0] != '0');
        if (is_plain && (!markers[i].is_paired || number[length] == '_')) return number;
    }
    return NULL;
}

static int compare_origins(const void *first, const void *second)
{
    const origin *a = first, *b = second;
    if (a->ordinal != b->ordinal) return a->ordinal < b->ordinal ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Notes that the ordinal in `numbered` belongs to the method that `named` starts with, if both have one. */
static bool note_origin(ir_fingerprints *self, origin_list *list, const char *numbered, const char *named)
{
    const char *number = find_ordinal(numbered);
    const char *name = named + strspn(named, "<");
    size_t length = strcspn(name, ">");
    if (!number || name == named || !length) return true;
    return BASE_PUSH(&self->arena, *list, (origin){(uint32_t)strtoul(number, NULL, 10), 0, name, length});
}

static bool note_origins_in(ir_fingerprints *self, origin_list *list, meta_token type)
{
    const char *type_name = meta_name(self->image, type);
    bool noted = note_origin(self, list, type_name, type_name);
    meta_range methods = meta_type_methods(self->image, type);
    for (meta_token method = methods.first; noted && method < methods.end; method++) {
        const char *name = meta_name(self->image, method);
        noted = note_origin(self, list, find_ordinal(name) ? name : type_name, name);
    }
    return noted;
}

static void number_overloads(origin_list *list)
{
    if (list->count) qsort(list->items, list->count, sizeof *list->items, compare_origins);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        origin item = list->items[i];
        if (kept && list->items[kept - 1].ordinal == item.ordinal) continue;
        for (uint32_t j = 0; j < kept; j++)
            item.overload += list->items[j].length == item.length &&
                             memcmp(list->items[j].name, item.name, item.length) == 0;
        list->items[kept++] = item;
    }
    list->count = kept;
}

/* `host` is the type whose methods the ordinals count. NULL when out of memory. */
static const origin_list *origins_of(ir_fingerprints *self, meta_token host)
{
    origin_list *list = base_map_get(&self->origins, host);
    if (list) return list;
    list = BASE_NEW(&self->arena, origin_list);
    bool noted = list && note_origins_in(self, list, host);
    meta_range types = meta_file_rows(self->image, META_TABLE_TYPEDEF); /* A patch renames nothing. */
    for (meta_token type = 0; noted && (type = meta_next_nested_type(self->image, host, type));)
        if (meta_range_has(types, type) && meta_name(self->image, type)[0] == '<')
            noted = note_origins_in(self, list, type);
    if (!noted) return NULL;
    number_overloads(list);
    return base_map_put(&self->origins, host, list) ? list : NULL;
}

static meta_token host_of(const meta_image *image, meta_token token)
{
    meta_token type = token;
    if (meta_token_table(token) == META_TABLE_MEMBERREF)
        type = meta_type_definition(image, meta_cell(image, token, META_MEMBERREF_CLASS));
    else if (meta_token_table(token) != META_TABLE_TYPEDEF)
        type = meta_owner(image, token);
    for (int depth = 0; depth < BASE_MAX_NESTING_DEPTH && meta_name(image, type)[0] == '<'; depth++)
        type = meta_enclosing_type(image, type);
    return meta_token_table(type) == META_TABLE_TYPEDEF ? type : 0;
}

static int compare_ordinal(const void *ordinal, const void *item)
{
    return (int)(*(const uint32_t *)ordinal - ((const origin *)item)->ordinal);
}

static void print_stable_name(const meta_namer *namer, base_text *text, meta_token token)
{
    ir_fingerprints *self = (ir_fingerprints *)namer;
    const char *name = meta_name(self->image, token);
    const char *number = find_ordinal(name);
    meta_token host = number ? host_of(self->image, token) : 0;
    const origin_list *list = host ? origins_of(self, host) : NULL;
    text->failed |= host && !list;

    uint32_t ordinal = list ? (uint32_t)strtoul(number, NULL, 10) : 0;
    const origin *found = list && list->count
                              ? bsearch(&ordinal, list->items, list->count, sizeof *found, compare_ordinal)
                              : NULL;
    if (!found) {
        base_text_append(text, name);
        return;
    }
    base_text_printf(text, "%.*s{%.*s %u}%s", (int)(number - name), name, (int)found->length, found->name,
                     found->overload, number + strspn(number, digits));
}

/* ---- Hashes ---- */

ir_fingerprints *ir_fingerprints_new(const meta_image *image)
{
    ir_fingerprints *self = base_allocate(sizeof *self);
    if (self) *self = (ir_fingerprints){.namer = {print_stable_name}, .image = image};
    return self;
}

void ir_fingerprints_free(ir_fingerprints *self)
{
    if (!self) return;
    base_map_free(&self->names);
    base_table_free(&self->definitions);
    base_map_free(&self->origins);
    base_map_free(&self->namesakes);
    base_map_free(&self->listed_owners);
    base_arena_free(&self->arena);
    base_text_free(&self->text);
    base_free(self);
}

static bool is_definition(meta_token token)
{
    meta_table table = meta_token_table(token);
    return table == META_TABLE_TYPEDEF || table == META_TABLE_METHODDEF || table == META_TABLE_FIELD;
}

/* Such a member need not have a name of its own (ECMA-335 II.22.26), so only its token tells it apart. */
static bool is_private_scope(const meta_image *image, meta_token token)
{
    if (meta_token_table(token) == META_TABLE_METHODDEF)
        return !(meta_cell(image, token, META_METHODDEF_FLAGS) & META_ACCESS_MASK);
    return meta_token_table(token) == META_TABLE_FIELD &&
           !(meta_cell(image, token, META_FIELD_FLAGS) & META_ACCESS_MASK);
}

/* NULL when out of memory. */
static const named_token *name_token(ir_fingerprints *self, meta_token token)
{
    named_token *named = base_map_get(&self->names, token);
    if (named) return named;
    base_text_truncate(&self->text, 0);
    meta_print_renamed(&self->text, self->image, token, &self->namer);
    if (self->text.failed) {
        base_text_free(&self->text);
        self->text = (base_text){0};
        return NULL;
    }
    if (!(named = BASE_NEW(&self->arena, named_token))) return NULL;
    *named = (named_token){base_fingerprint_string(base_text_string(&self->text)), token};
    if (is_private_scope(self->image, token)) base_fingerprint_add_word(&named->name, token);
    if (is_definition(token) && !base_table_insert(&self->definitions, named->name.low, named)) return NULL;
    return base_map_put(&self->names, token, named) ? named : NULL;
}

base_fingerprint ir_fingerprint_name(ir_fingerprints *self, meta_token token)
{
    const named_token *named = name_token(self, token);
    return named ? named->name : (base_fingerprint){0};
}

uint32_t ir_fingerprint_simple_name(const char *name)
{
    if (name[0] != '<') return (uint32_t)base_hash_string(name);
    uint64_t hash = 0;
    for (; *name; name++)
        if (*name < '0' || *name > '9') hash = base_hash_combine(hash, (uint8_t)*name);
    return (uint32_t)hash;
}

static uint64_t namesake_key(meta_token owner, uint32_t simple_name)
{
    return (uint64_t)owner << 32 | simple_name;
}

static bool list_namesakes(ir_fingerprints *self, meta_token owner, meta_range rows)
{
    for (meta_token row = rows.first; row < rows.end; row++) {
        uint64_t key = namesake_key(owner, ir_fingerprint_simple_name(meta_name(self->image, row)));
        namesake *first = BASE_NEW(&self->arena, namesake);
        if (!first) return false;
        *first = (namesake){base_map_get(&self->namesakes, key), row};
        if (!base_map_put(&self->namesakes, key, first)) return false;
    }
    return true;
}

static void list_definitions(ir_fingerprints *self, meta_token owner)
{
    if (base_map_get(&self->listed_owners, owner)) return;
    bool is_listed = owner ? list_namesakes(self, owner, meta_type_fields(self->image, owner)) &&
                                 list_namesakes(self, owner, meta_type_methods(self->image, owner))
                           : list_namesakes(self, 0, meta_file_rows(self->image, META_TABLE_TYPEDEF));
    if (is_listed) base_map_put(&self->listed_owners, owner, self);
}

static bool has_name(const void *named, const void *name)
{
    return base_fingerprints_equal(((const named_token *)named)->name, *(const base_fingerprint *)name);
}

meta_token ir_fingerprint_find(ir_fingerprints *self, meta_token owner, base_fingerprint name,
                               uint32_t simple_name)
{
    const named_token *found = base_table_find(&self->definitions, name.low, has_name, &name);
    if (found) return found->token;
    list_definitions(self, owner);
    for (const namesake *next = base_map_remove(&self->namesakes, namesake_key(owner, simple_name)); next;
         next = next->next)
        name_token(self, next->token);
    found = base_table_find(&self->definitions, name.low, has_name, &name);
    return found ? found->token : 0;
}

static bool add_token(ir_fingerprints *self, base_fingerprint *whole, meta_token token)
{
    base_fingerprint name = token ? ir_fingerprint_name(self, token) : (base_fingerprint){0};
    base_fingerprint_add(whole, name);
    return !token || !base_fingerprint_is_zero(name);
}

static bool add_code(ir_fingerprints *self, base_fingerprint *whole, const meta_body *body)
{
    uint32_t hashed = 0;
    il_instruction instruction;
    for (uint32_t offset = 0; offset < body->code_size; offset = instruction.end) {
        if (!il_decode(body, offset, &instruction)) return false;
        if (instruction.opcode->operand != IL_OPERAND_TOKEN) continue;
        base_fingerprint_add_bytes(whole, body->code + hashed, instruction.end - sizeof(meta_token) - hashed);
        if (!add_token(self, whole, (meta_token)instruction.integer)) return false;
        hashed = instruction.end;
    }
    base_fingerprint_add_bytes(whole, body->code + hashed, body->code_size - hashed);
    return true;
}

base_fingerprint ir_fingerprint_body(ir_fingerprints *self, meta_token method)
{
    meta_body body;
    base_fingerprint whole = {0}, none = {0};
    if (!meta_read_body(self->image, method, &body, NULL)) return none;
    base_fingerprint_add_word(&whole, body.init_locals);
    if (!add_token(self, &whole, body.locals) || !add_code(self, &whole, &body)) return none;
    if (body.clauses.count) base_fingerprint_add_word(&whole, il_sees_wrappers(self->image));
    for (uint32_t i = 0; i < body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&body.clauses, i);
        uint32_t extent[] = {clause.kind,           clause.try_offset,     clause.try_length,
                             clause.handler_offset, clause.handler_length, clause.filter_offset};
        base_fingerprint_add_bytes(&whole, extent, sizeof extent);
        if (!add_token(self, &whole, clause.catch_type)) return none;
    }
    return whole;
}
