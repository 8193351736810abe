/* Hash tables on the C heap, with open addressing. A zeroed one is empty and valid. Neither kind is
 * thread-safe, owns what it points to, or can hold NULL. Do not insert or remove while iterating. */
#ifndef GRAFT_BASE_TABLE_H
#define GRAFT_BASE_TABLE_H

#include "base/compiler.h"

typedef struct base_table_slot {
    uint64_t hash;
    void *item;
} base_table_slot;

/* A set of items that hold their own keys. The caller hashes the key. */
typedef struct base_table {
    base_table_slot *slots;
    uint32_t count;
    uint32_t capacity;
} base_table;

typedef bool base_table_equal(const void *item, const void *key);

void *base_table_find(const base_table *table, uint64_t hash, base_table_equal *equal, const void *key);
/* Does not look for an equal item first. Returns false when out of memory. */
bool base_table_insert(base_table *table, uint64_t hash, void *item);
/* Returns the removed item, or NULL. */
void *base_table_remove(base_table *table, uint64_t hash, base_table_equal *equal, const void *key);
/* Removes every item for which matches(item, key) holds; it may be asked twice about one that stays. */
void base_table_remove_all(base_table *table, base_table_equal *matches, const void *key);
/* Start with *position at 0. Returns NULL after the last item. */
void *base_table_next(const base_table *table, size_t *position);
void base_table_free(base_table *table);

/* From any word, zero included, to a pointer. */
typedef struct base_map {
    base_table table;
} base_map;

void *base_map_get(const base_map *map, uint64_t key);
/* Adds or replaces. Returns false when out of memory. */
bool base_map_put(base_map *map, uint64_t key, void *value);
void *base_map_remove(base_map *map, uint64_t key);
/* As base_table_next; key may be NULL. */
void *base_map_next(const base_map *map, size_t *position, uint64_t *key);
void base_map_free(base_map *map);

#endif
