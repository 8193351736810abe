/* What running code does for the collector inline, and the state that it needs for that. The interpreter, the
 * runtime's C and native modules all use these definitions. Part of the module ABI: see module/abi.h. */
#ifndef GRAFT_GC_ABI_H
#define GRAFT_GC_ABI_H

#include "base/compiler.h"

/* ---- Objects and classes ---- */

/* An object starts with {class pointer, monitor word}. A class is opaque here, but for a uintptr_t mark
 * descriptor and a gc_layout at these offsets. Both are filled before the first instance is allocated. */
enum {
    GC_CLASS_DESCRIPTOR_OFFSET = 8,
    GC_CLASS_LAYOUT_OFFSET = 64,
    GC_HEADER_SIZE = 16,
    GC_GRANULE = 16, /* The alignment of every object, and the unit of its size. */
};

typedef enum gc_kind {
    GC_KIND_POINTER_FREE,
    GC_KIND_DESCRIBED,
    GC_KIND_WHOLE,
    GC_KIND_COUNT,
} gc_kind;

enum {
    GC_LIST_NONE = 0, /* A list that is always empty, so it needs no test of its own. */
    GC_LISTS_PER_KIND = 64,
    GC_LIST_COUNT = 1 + GC_KIND_COUNT * GC_LISTS_PER_KIND,
    GC_LARGEST_CELL = GC_LISTS_PER_KIND * GC_GRANULE,
};

typedef struct gc_layout {
    void *owner;         /* The object that every instance keeps alive, or NULL. */
    uint64_t references; /* Which of `stride` words are references; the top bit is the first word's. */
    uint32_t size;       /* Of an instance, rounded up to a granule; 0 for arrays. */
    uint16_t list;     /* For gc_try_allocate. GC_LIST_NONE for large and finalizable objects, and arrays. */
    uint8_t kind;      /* A gc_kind. */
    uint8_t finalizer; /* A gc_finalizer. */
    uint16_t first_word; /* Where that pattern starts. */
    uint16_t stride;     /* How often it repeats; 0 for never. */
} gc_layout;

BASE_INLINE const gc_layout *gc_layout_of(const void *class)
{
    return (const gc_layout *)((const char *)class + GC_CLASS_LAYOUT_OFFSET);
}

/* ---- Threads ---- */

typedef struct gc_cache gc_cache;

/* The start of a gc_cache, and all of it that inline code may use. */
typedef struct gc_cache_head {
    void *lists[GC_LIST_COUNT];
} gc_cache_head;

BASE_INLINE gc_cache_head *gc_head_of(gc_cache *cache)
{
    return (gc_cache_head *)cache;
}

/* ---- Allocation ---- */

/* Pops a cell, or returns NULL if the list is empty: then call gc_allocate. */
BASE_INLINE void *gc_try_allocate(gc_cache *cache, unsigned list, void *class)
{
    gc_cache_head *head = gc_head_of(cache);
    void **cell = head->lists[list];
    if (BASE_UNLIKELY(!cell)) return NULL;
    /* Volatile keeps the order: a collection between the stores must not find the class used as a link. */
    *(void *volatile *)&head->lists[list] = *cell;
    *(void *volatile *)cell = class;
    return cell;
}

/* The list for an array of `bytes` in all, where bytes < GC_LARGEST_CELL. The cell is at least one byte
 * longer, so that a reference just past the last element still points into it. */
BASE_INLINE unsigned gc_variable_list(gc_kind kind, size_t bytes)
{
    return (unsigned)kind * GC_LISTS_PER_KIND + 1 + (unsigned)(bytes / GC_GRANULE);
}

/* As gc_try_allocate, for an array or string. */
BASE_INLINE void *gc_try_allocate_variable(gc_cache *cache, void *class, size_t bytes)
{
    if (BASE_UNLIKELY(bytes >= GC_LARGEST_CELL)) return NULL;
    return gc_try_allocate(cache, gc_variable_list((gc_kind)gc_layout_of(class)->kind, bytes), class);
}

#endif
