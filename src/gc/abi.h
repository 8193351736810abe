/* What running code does for the collector inline, and the state that it needs for that. The interpreter, the
 * runtime's C and native modules all use these definitions. Part of the module ABI: see module/abi.h. */
#ifndef GRAFT_GC_ABI_H
#define GRAFT_GC_ABI_H

#include "base/compiler.h"

/* ---- Objects and classes ---- */

/* An object starts with {class pointer, monitor word}. A class is opaque here, but for a gc_layout, which is
 * filled before the first instance is allocated. */
enum {
    GC_CLASS_LAYOUT_OFFSET = 64,
    GC_HEADER_SIZE = 16,
    GC_AGE_OFFSET = 15, /* The monitor word's top byte: 1 in an old object that can hold references. */
    GC_GRANULE = 16,    /* The alignment of every object, and the unit of its size. */
};

typedef enum gc_kind {
    GC_KIND_POINTER_FREE,
    GC_KIND_DESCRIBED,
    GC_KIND_WHOLE,
    GC_KIND_OWNED, /* Described, and its class has an owner. */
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
    uint64_t references; /* Which of `stride` words are references; the lowest bit is the first word's. */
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

typedef struct gc_thread gc_thread;

/* The start of a gc_thread, and all of it that inline code may use. It changes only at a safe point. */
typedef struct gc_thread_head {
    uint8_t *cards;
    uintptr_t card_mask;
    uint8_t quiet_card; /* A store needs no more if its card has this value. During marking none has. */
    uint8_t least_age;  /* Nor if its object is younger than this. During marking none is. */
    void *lists[GC_LIST_COUNT];
} gc_thread_head;

BASE_INLINE gc_thread_head *gc_head_of(gc_thread *thread)
{
    return (gc_thread_head *)thread;
}

/* ---- Allocation ---- */

/* Pops a cell, or returns NULL if the list is empty: then call gc_allocate. */
BASE_INLINE void *gc_try_allocate(gc_thread *thread, unsigned list, void *class)
{
    gc_thread_head *head = gc_head_of(thread);
    void **cell = head->lists[list];
    if (BASE_UNLIKELY(!cell)) return NULL;
    /* Volatile, since a module may be compiled with strict aliasing, and reads the class as another type. */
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
BASE_INLINE void *gc_try_allocate_variable(gc_thread *thread, void *class, size_t bytes)
{
    if (BASE_UNLIKELY(bytes >= GC_LARGEST_CELL)) return NULL;
    return gc_try_allocate(thread, gc_variable_list((gc_kind)gc_layout_of(class)->kind, bytes), class);
}

/* ---- The write barrier ----
 *
 * Each store of a reference that may land in the heap is followed by gc_barrier, unless one of these two
 * says that it need not be. They may be asked before the store or after it, with no safe point between.
 * Storing null, or into a local variable, needs nothing. */

enum {
    GC_CARD_SHIFT = 9
};

/* For a field or element of an object whose start is known. Most stores are into young objects, and end
 * here. */
BASE_INLINE bool gc_holder_needs_barrier(gc_thread *thread, const void *holder)
{
    return BASE_LOAD_RELAXED((const uint8_t *)holder + GC_AGE_OFFSET) >= gc_head_of(thread)->least_age;
}

/* For any address, in the heap or not. */
BASE_INLINE bool gc_slot_needs_barrier(gc_thread *thread, const void *slot)
{
    const gc_thread_head *head = gc_head_of(thread);
    return BASE_LOAD_RELAXED(&head->cards[(uintptr_t)slot >> GC_CARD_SHIFT & head->card_mask]) !=
           head->quiet_card;
}

/* For a struct. If it does, gc_move must make the copy. */
BASE_INLINE bool gc_range_needs_barrier(gc_thread *thread, const void *start, size_t size)
{
    return size > 1U << GC_CARD_SHIFT || gc_slot_needs_barrier(thread, start) ||
           gc_slot_needs_barrier(thread, (const char *)start + size - 1);
}

#endif
