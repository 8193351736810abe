/* Linear probing. Removal shifts later items back, so there are no tombstones. A map is a table whose
 * stored "hashes" are its keys, which is why a slot's home is found by mixing the hash again. */
#include "base/table.h"

#include "base/memory.h"

enum {
    FIRST_CAPACITY = 8
};

BASE_INLINE uint32_t home_of(const base_table *table, uint64_t hash)
{
    return (uint32_t)((hash * 0x9E3779B97F4A7C15U) >> (64 - base_trailing_zeros(table->capacity)));
}

BASE_INLINE uint32_t after(const base_table *table, uint32_t index)
{
    return (index + 1) & (table->capacity - 1);
}

/* With no `equal`, the hash alone decides. */
BASE_INLINE base_table_slot *find_slot(const base_table *table, uint64_t hash, base_table_equal *equal,
                                       const void *key)
{
    if (!table->count) return NULL;
    for (uint32_t i = home_of(table, hash); table->slots[i].item; i = after(table, i)) {
        base_table_slot *slot = &table->slots[i];
        if (slot->hash == hash && (!equal || equal(slot->item, key))) return slot;
    }
    return NULL;
}

static void place(base_table *table, base_table_slot slot)
{
    uint32_t i = home_of(table, slot.hash);
    while (table->slots[i].item)
        i = after(table, i);
    table->slots[i] = slot;
    table->count++;
}

static bool grow(base_table *table)
{
    if (table->capacity > UINT32_MAX / 2) return false;
    base_table larger = {.capacity = table->capacity ? table->capacity * 2 : FIRST_CAPACITY};
    larger.slots = base_allocate_array(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].item) place(&larger, table->slots[i]);
    }
    base_free(table->slots);
    *table = larger;
    return true;
}

static void vacate(base_table *table, uint32_t hole)
{
    uint32_t mask = table->capacity - 1;
    for (uint32_t i = after(table, hole); table->slots[i].item; i = after(table, i)) {
        uint32_t displacement = (i - home_of(table, table->slots[i].hash)) & mask;
        if (displacement < ((i - hole) & mask)) continue;
        table->slots[hole] = table->slots[i];
        hole = i;
    }
    table->slots[hole].item = NULL;
    table->count--;
}

void *base_table_find(const base_table *table, uint64_t hash, base_table_equal *equal, const void *key)
{
    const base_table_slot *slot = find_slot(table, hash, equal, key);
    return slot ? slot->item : NULL;
}

bool base_table_insert(base_table *table, uint64_t hash, void *item)
{
    BASE_ASSERT(item);
    if (table->count >= table->capacity / 4 * 3 && !grow(table)) return false;
    place(table, (base_table_slot){hash, item});
    return true;
}

void *base_table_remove(base_table *table, uint64_t hash, base_table_equal *equal, const void *key)
{
    const base_table_slot *slot = find_slot(table, hash, equal, key);
    if (!slot) return NULL;
    void *item = slot->item;
    vacate(table, (uint32_t)(slot - table->slots));
    return item;
}

void base_table_remove_all(base_table *table, base_table_equal *matches, const void *key)
{
    for (uint32_t i = 0; i < table->capacity; i++) {
        while (table->slots[i].item && matches(table->slots[i].item, key))
            vacate(table, i);
    }
}

void *base_table_next(const base_table *table, size_t *position)
{
    while (*position < table->capacity) {
        void *item = table->slots[(*position)++].item;
        if (item) return item;
    }
    return NULL;
}

void base_table_free(base_table *table)
{
    base_free(table->slots);
    *table = (base_table){0};
}

void *base_map_get(const base_map *map, uint64_t key)
{
    const base_table_slot *slot = find_slot(&map->table, key, NULL, NULL);
    return slot ? slot->item : NULL;
}

bool base_map_put(base_map *map, uint64_t key, void *value)
{
    BASE_ASSERT(value);
    base_table_slot *slot = find_slot(&map->table, key, NULL, NULL);
    if (!slot) return base_table_insert(&map->table, key, value);
    slot->item = value;
    return true;
}

void *base_map_remove(base_map *map, uint64_t key)
{
    return base_table_remove(&map->table, key, NULL, NULL);
}

void *base_map_next(const base_map *map, size_t *position, uint64_t *key)
{
    void *value = base_table_next(&map->table, position);
    if (value && key) *key = map->table.slots[*position - 1].hash;
    return value;
}

void base_map_free(base_map *map)
{
    base_table_free(&map->table);
}
