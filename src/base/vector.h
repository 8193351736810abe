/* Growable arrays. A zeroed one is empty and valid. It grows in an arena, or on the C heap if the arena is
 * NULL; one vector must always be given the same. Growing moves the items.
 *
 *     BASE_VECTOR(int) numbers = {0};
 *     if (!BASE_PUSH(arena, numbers, 7)) ...
 *
 * The macros take the vector itself, not its address, and evaluate it more than once. */
#ifndef GRAFT_BASE_VECTOR_H
#define GRAFT_BASE_VECTOR_H

#include "base/arena.h"
#include "base/memory.h"

#define BASE_VECTOR(type)  \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

/* Makes room for needed items in all. Yields false when out of memory, with the vector unchanged. */
#define BASE_RESERVE(arena, vector, needed) \
    base_vector_reserve(arena, (void *)&(vector).items, &(vector).capacity, needed, sizeof *(vector).items)

/* Yields false when out of memory. The item is evaluated after growing and before counting, and must not
 * itself push to this vector. */
#define BASE_PUSH(arena, vector, ...)                                              \
    base_vector_pushed(BASE_RESERVE(arena, vector, (size_t)(vector).count + 1) &&  \
                           ((vector).items[(vector).count] = (__VA_ARGS__), true), \
                       &(vector).count)

#define BASE_POP(vector) ((vector).items[--(vector).count])
#define BASE_LAST(vector) ((vector).items[(vector).count - 1])

/* Only for a vector on the heap. */
#define BASE_VECTOR_FREE(vector) \
    (base_free((void *)(vector).items), (vector).items = NULL, (void)((vector).count = (vector).capacity = 0))

/* The macros' helpers. items is the address of the vector's pointer. */
bool base_vector_grow(base_arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

BASE_INLINE bool base_vector_reserve(base_arena *arena, void *items, uint32_t *capacity, size_t needed,
                                     size_t item_size)
{
    return BASE_LIKELY(needed <= *capacity) || base_vector_grow(arena, items, capacity, needed, item_size);
}

BASE_INLINE bool base_vector_pushed(bool stored, uint32_t *count)
{
    *count += stored;
    return stored;
}

#endif
