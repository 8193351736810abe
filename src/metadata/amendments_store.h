/* How amendments are kept. Shared within the metadata module only.
 *
 * A reader may be stopped anywhere while they change. So an array that has to grow is copied and the old one
 * kept, nothing is ever taken out, and every change is one aligned word. */
#ifndef GRAFT_METADATA_AMENDMENTS_STORE_H
#define GRAFT_METADATA_AMENDMENTS_STORE_H

#include "base/arena.h"
#include "base/hash.h"
#include "base/table.h"
#include "base/thread.h"
#include "metadata/amendments.h"

/* On the C heap. Every cell is as a file would have it, but a LIST cell is 0. */
typedef struct meta_added_row {
    void *slot;
    meta_token token;
    meta_token owner;
    uint32_t index; /* Among its owner's members. */
    uint32_t cells[];
} meta_added_row;

/* What a patch records about a token. A kind below META_TABLE_COUNT gives its children in that table, as a
 * meta_range. */
typedef enum meta_fact_kind {
    META_FACT_FLAGS = META_TABLE_COUNT, /* The high half is meta_withheld_flags. */
    META_FACT_BODY,
    META_FACT_REMOVED,
    META_FACT_INITIALIZER,
    META_FACT_FORMER_OVERRIDE,
    META_FACT_NAME, /* The offsets of a name and, in the high half, of a namespace. */
    META_FACT_ORIGINAL,
    META_FACT_CREATED,
    /* These are lists of tokens: position 0 has the count. */
    META_FACT_FIELDS,
    META_FACT_METHODS,
    META_FACT_PARAMS,
    META_FACT_PROPERTIES,
    META_FACT_EVENTS,
    META_FACT_NESTED_TYPES,
    META_FACT_NAMES,       /* Not tokens: each value that META_FACT_NAME has had. */
    META_FACT_TYPES_NAMED, /* Said of a name's hash. */
} meta_fact_kind;

_Static_assert(META_FACT_TYPES_NAMED < 64, "fact_kinds has a bit for each");

typedef struct meta_fact {
    uint64_t key; /* 0 in an empty place. */
    uint64_t value;
} meta_fact;

/* Open-addressed, and at most half full. */
typedef struct meta_facts {
    size_t mask;
    meta_fact items[];
} meta_facts;

typedef struct meta_pointers {
    void **items;
    uint32_t count;
    uint32_t capacity;
} meta_pointers;

struct meta_amendments {
    base_arena arena;
    meta_pointers rows[META_TABLE_COUNT]; /* The image's added_rows says how many may be seen. */
    /* Each is a meta_blob. Offsets past the end of the file's heaps count these, as added FieldRVA rows do.
     */
    meta_pointers entries;
    meta_facts *facts;
    size_t fact_count;
    uint64_t fact_kinds; /* A bit for each kind that there is. Most patches bring only bodies. */
    meta_patched_body *outdated_bodies;
    base_table unique_entries;
    base_table unique_rows;
    bool is_emitted;
    base_mutex writer; /* Only in an emitted image. A leaf. */
};

BASE_INLINE uint64_t meta_fact_key(uint32_t subject, unsigned kind, uint32_t position)
{
    return (uint64_t)position << 40 | (uint64_t)kind << 32 | subject;
}

BASE_INLINE uint64_t meta_fact_kind_bit(uint64_t key)
{
    return (uint64_t)1 << (key >> 32 & 63);
}

BASE_INLINE bool meta_may_have_fact(const meta_image *image, uint64_t key)
{
    return meta_is_amended(image) &&
           BASE_LOAD_ACQUIRE(&image->amendments->fact_kinds) & meta_fact_kind_bit(key);
}

BASE_INLINE meta_fact_kind meta_member_list(meta_table table)
{
    switch (table) {
    case META_TABLE_FIELD: return META_FACT_FIELDS;
    case META_TABLE_PARAM: return META_FACT_PARAMS;
    case META_TABLE_PROPERTY: return META_FACT_PROPERTIES;
    case META_TABLE_EVENT: return META_FACT_EVENTS;
    default: return META_FACT_METHODS;
    }
}

BASE_INLINE uint32_t meta_name_subject(const char *name)
{
    return (uint32_t)base_hash_string(name);
}

/* The place that has the key, or the empty one where it belongs. */
meta_fact *meta_fact_place(meta_facts *facts, uint64_t key);
/* 0 where nothing is said. */
uint64_t meta_get_fact(const meta_image *image, uint32_t subject, unsigned kind, uint32_t position);
/* False unless a patch has given the parent its rows of this table. */
bool meta_amended_children(const meta_image *image, meta_token parent, meta_table table, meta_range *rows);

/* NULL, or empty, unless a patch added it. */
meta_added_row *meta_added_row_of(const meta_image *image, meta_token token);
meta_blob meta_added_entry(const meta_image *image, uint32_t index);

void meta_amendments_free(struct meta_amendments *amendments);

#endif
