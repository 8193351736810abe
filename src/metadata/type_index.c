/* The two lookups that no sorted table can answer: a type by its name, and the types inside a type. Each
 * has an index that is built on first use, with no lock: the loser of a race frees its copy. */
#include "base/hash.h"
#include "base/memory.h"
#include "metadata/amendments_store.h"
#include "metadata/internal.h"
#include "metadata/lookup.h"

#include <string.h>

typedef struct type_name {
    meta_token enclosing;
    const char *name_space;
    const char *name;
} type_name;

/* In order of preference. */
static const meta_table named_tables[] = {META_TABLE_TYPEDEF, META_TABLE_EXPORTEDTYPE};

static const uint32_t *cached(const meta_image *image, uint32_t **cache, uint32_t *build(const meta_image *))
{
    uint32_t *index = BASE_LOAD_ACQUIRE(cache);
    if (BASE_LIKELY(index)) return index;
    uint32_t *built = build(image);
    if (BASE_COMPARE_EXCHANGE(cache, &index, built)) return built;
    base_free(built);
    return index;
}

static bool has_name(const meta_image *image, meta_token type, const type_name *name)
{
    return strcmp(meta_name(image, type), name->name) == 0 &&
           strcmp(meta_namespace(image, type), name->name_space) == 0 &&
           meta_enclosing_type(image, type) == name->enclosing;
}

/* The index is an open-addressed table of tokens, at most half full. */
static uint32_t slot_count(const meta_image *image)
{
    uint32_t types = image->rows[META_TABLE_TYPEDEF] + image->rows[META_TABLE_EXPORTEDTYPE];
    return 1U << (64 - base_leading_zeros(2 * types + 1));
}

/* The slot that holds the type, or the empty one where it belongs. */
static uint32_t find_slot(const meta_image *image, const meta_token *slots, const type_name *name)
{
    uint64_t hash = base_hash_string(name->name);
    hash = base_hash_combine(hash, name->enclosing ? name->enclosing : base_hash_string(name->name_space));
    uint32_t mask = slot_count(image) - 1, slot = (uint32_t)hash & mask;
    while (slots[slot] && !has_name(image, slots[slot], name))
        slot = (slot + 1) & mask;
    return slot;
}

static meta_token *build_type_index(const meta_image *image)
{
    meta_token *slots = base_allocate_array(slot_count(image), sizeof *slots);
    for (size_t i = 0; slots && i < BASE_COUNT(named_tables); i++) {
        meta_range types = meta_file_rows(image, named_tables[i]);
        for (meta_token type = types.first; type < types.end; type++) {
            type_name name = {meta_enclosing_type(image, type), meta_namespace(image, type),
                              meta_name(image, type)};
            meta_token *slot = &slots[find_slot(image, slots, &name)];
            if (!*slot) *slot = type;
        }
    }
    return slots;
}

static meta_token search_types(const meta_image *image, const type_name *name)
{
    for (size_t i = 0; i < BASE_COUNT(named_tables); i++) {
        meta_range types = meta_file_rows(image, named_tables[i]);
        for (meta_token type = types.first; type < types.end; type++) {
            if (has_name(image, type, name)) return type;
        }
    }
    return 0;
}

static bool has_current_name(const meta_image *image, meta_token type, const type_name *name)
{
    return strcmp(meta_current_name(image, type), name->name) == 0 &&
           strcmp(meta_current_namespace(image, type), name->name_space) == 0;
}

/* A type that has the name now comes before one that has had it, and before one that was removed. */
static meta_token find_amended_type(const meta_image *image, const type_name *name, meta_token in_file)
{
    uint32_t subject = meta_name_subject(name->name);
    meta_token best = in_file, type;
    for (uint32_t i = 1; (type = (meta_token)meta_get_fact(image, subject, META_FACT_TYPES_NAMED, i)); i++) {
        if (meta_enclosing_type(image, type) != name->enclosing ||
            !meta_has_had_name(image, type, name->name_space, name->name))
            continue;
        if (meta_token_table(best) != META_TABLE_TYPEDEF || !has_current_name(image, best, name) ||
            (meta_is_removed(image, best) && has_current_name(image, type, name)))
            best = type;
    }
    return best;
}

meta_token meta_find_nested_type(const meta_image *image, meta_token enclosing, const char *name_space,
                                 const char *name)
{
    type_name wanted = {enclosing, name_space ? name_space : "", name};
    const meta_token *slots = cached(image, &image->caches->type_index, build_type_index);
    meta_token in_file = slots ? slots[find_slot(image, slots, &wanted)] : search_types(image, &wanted);
    return meta_is_amended(image) ? find_amended_type(image, &wanted, in_file) : in_file;
}

meta_token meta_find_type(const meta_image *image, const char *name_space, const char *name)
{
    return meta_find_nested_type(image, 0, name_space, name);
}

/* The links of the nested-type index: two for each TypeDef. */
static size_t first_child_link(meta_token type)
{
    return 2 * (size_t)(meta_token_row(type) - 1);
}

static size_t next_sibling_link(meta_token type)
{
    return first_child_link(type) + 1;
}

static meta_token *build_nested_types(const meta_image *image)
{
    meta_range types = meta_file_rows(image, META_TABLE_TYPEDEF);
    meta_token *links = base_allocate_array(meta_range_count(types), 2 * sizeof *links);
    for (meta_token type = types.end - 1; links && type >= types.first; type--) {
        meta_token enclosing = meta_enclosing_type(image, type);
        if (!enclosing) continue;
        links[next_sibling_link(type)] = links[first_child_link(enclosing)];
        links[first_child_link(enclosing)] = type;
    }
    return links;
}

static meta_token next_in_file(const meta_image *image, meta_token type, meta_token previous)
{
    meta_range types = meta_file_rows(image, META_TABLE_TYPEDEF);
    if (!meta_range_has(types, type) || (previous && !meta_range_has(types, previous))) return 0;
    const meta_token *links = cached(image, &image->caches->nested_types, build_nested_types);
    if (links) return links[previous ? next_sibling_link(previous) : first_child_link(type)];
    for (meta_token next = previous ? previous + 1 : types.first; next < types.end; next++) {
        if (meta_enclosing_type(image, next) == type) return next;
    }
    return 0;
}

meta_token meta_next_nested_type(const meta_image *image, meta_token type, meta_token previous)
{
    meta_token next = next_in_file(image, type, previous);
    if (next || !meta_is_amended(image)) return next;
    const meta_added_row *added = meta_added_row_of(image, previous);
    return (meta_token)meta_get_fact(image, type, META_FACT_NESTED_TYPES, added ? added->index + 2 : 1);
}
