#include "base/vector.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 4,
    ITEM_ALIGNMENT = 16,
};

bool base_vector_grow(base_arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    size_t larger = BASE_MAX(needed, *capacity ? (size_t)*capacity * 2 : FIRST_CAPACITY);
    /* On overflow, ask the arena for an impossible size, so that it takes its own failure path. */
    if (larger > UINT32_MAX) return arena && base_arena_alloc(arena, SIZE_MAX);
    size_t size = larger * item_size;
    void *old_items;
    memcpy((void *)&old_items, items, sizeof old_items);
    void *new_items =
        arena ? base_arena_alloc_aligned(arena, size, ITEM_ALIGNMENT) : base_reallocate(old_items, size);
    if (!new_items) return false;
    if (arena && old_items) memcpy(new_items, old_items, *capacity * item_size);
    memcpy(items, (const void *)&new_items, sizeof new_items);
    *capacity = (uint32_t)larger;
    return true;
}
