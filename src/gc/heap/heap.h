/* The heap's shape. Private to src/gc.
 *
 * The heap is one range of 16 KB blocks. A span is a run of blocks that holds cells of one kind and size
 * class, or one large object. Side tables give each block a descriptor, and each cell a colour:
 *
 *     address -> descriptor -> the span's first block -> cell number -> colour
 *
 * - Any word may be looked up at any time, by any thread. Descriptors and colours are relaxed atomics.
 * - A colour is one bit, so a set of them is a mask. Young and old each have two, which take turns.
 * - A span is freed only by the sweep, which never overlaps marking. */
#ifndef GRAFT_GC_HEAP_HEAP_H
#define GRAFT_GC_HEAP_HEAP_H

#include "gc/gc.h"

enum {
    GC_WORD = sizeof(void *),
    GC_CACHE_LINE = 64,
    GC_BLOCK_SHIFT = 14,
    GC_BLOCK_SIZE = 1 << GC_BLOCK_SHIFT,
    GC_SMALLEST_CELL = 32,
    GC_MOST_CELLS = GC_BLOCK_SIZE / GC_SMALLEST_CELL, /* In a span. */

    GC_CARD_SIZE = 1 << GC_CARD_SHIFT,
    GC_CARD_DIRTY = 1,
    GC_REGION_SHIFT = 18, /* A region's cards have one summary byte. */
};

typedef enum gc_colour {
    GC_FREE = 0,
    GC_YOUNG_A = 1,
    GC_YOUNG_B = 2,
    GC_OLD_A = 4,
    GC_OLD_B = 8,
    GC_CONTINUED = 16, /* The cell is a further part of the object in the one before. See spans.c. */

    GC_YOUNG = GC_YOUNG_A | GC_YOUNG_B,
    GC_OLD = GC_OLD_A | GC_OLD_B,
} gc_colour;

/* Times a colour, it gives a word of them. */
#define GC_EVERY_BYTE (UINT64_MAX / 0xFF)

/* A block's descriptor; 0 if it is free. */
typedef uint32_t gc_block;

enum {
    GC_BLOCK_SIZE_CLASS = 0x7F,
    GC_BLOCK_KIND_SHIFT = 7,
    GC_BLOCK_YOUNG = 1 << 9,      /* Set if its span may hold young objects. */
    GC_BLOCK_POSITION_SHIFT = 10, /* How many blocks of its span come before it. */
    GC_MOST_BLOCKS = 1 << (32 - GC_BLOCK_POSITION_SHIFT),
};

/* Class n holds n granules, up to GC_LARGEST_CELL. Medium classes follow, eight for each doubling. */
enum {
    GC_FIRST_MEDIUM = GC_LISTS_PER_KIND + 1,
    GC_LARGE = GC_SIZE_CLASS_COUNT - 1,
    GC_RECIPROCAL_SHIFT = 40,
};

typedef struct gc_size_class {
    uint64_t reciprocal; /* Of the size, rounded up. Both are 0 for GC_LARGE. */
    uint32_t size;
    uint16_t cells; /* In a span. */
    uint16_t blocks;
} gc_size_class;

/* The record of a span's first block. The links and `young` are under spans.c's lock. */
typedef struct gc_span {
    struct gc_span *next, **place;
    uint32_t blocks;
    uint16_t cursor;    /* Where the thread that has taken it looks for free cells next. */
    uint16_t old_cells; /* As of its last sweep. */
    uint8_t young;      /* The colour of the thread that took it, or 0 if none has since that sweep. */
    bool is_sparse;
    bool is_mixed; /* It may have GC_CONTINUED cells. */
} gc_span;

/* Only `size` changes once the collector has started. */
typedef struct gc_heap_tables {
    char *start;
    size_t size; /* Up to the highest block that has ever been used. */
    gc_block *blocks;
    uint8_t *colours;
    gc_span *spans;
    uint8_t *cards;
    uint8_t *regions;
    size_t capacity; /* A power of two. */
    gc_size_class size_classes[GC_SIZE_CLASS_COUNT];
} gc_heap_tables;

extern BASE_HIDDEN gc_heap_tables gc_heap;

/* Within src/gc a place in the heap is an offset, which on a stack does not look like a reference. */
BASE_INLINE size_t gc_offset_of(const void *address)
{
    return (uintptr_t)address - (uintptr_t)gc_heap.start;
}

BASE_INLINE size_t gc_heap_size(void)
{
    return BASE_LOAD_ACQUIRE(&gc_heap.size);
}

/* 0 if the offset is beyond the heap. */
BASE_INLINE gc_block gc_block_at(size_t offset)
{
    if (offset >= gc_heap_size()) {
        if (offset >= gc_heap.capacity) return 0;
        /* ARM64 may have read the size before the reference to an object that the heap has grown for. */
        BASE_FENCE();
        if (offset >= gc_heap_size()) return 0;
    }
    return BASE_LOAD_RELAXED(&gc_heap.blocks[offset >> GC_BLOCK_SHIFT]);
}

BASE_INLINE gc_kind gc_block_kind(gc_block block)
{
    return (gc_kind)(block >> GC_BLOCK_KIND_SHIFT & (GC_KIND_COUNT - 1));
}

BASE_INLINE size_t gc_first_block(size_t offset, gc_block block)
{
    return (offset >> GC_BLOCK_SHIFT) - (block >> GC_BLOCK_POSITION_SHIFT);
}

typedef struct gc_cell {
    size_t offset;
    uint8_t *colour_byte;
    uint8_t colour; /* Never GC_CONTINUED. */
} gc_cell;

/* The cell that starts the object at an offset, whose block is not free. */
BASE_INLINE gc_cell gc_cell_at(size_t offset, gc_block block)
{
    const gc_size_class *size_class = &gc_heap.size_classes[block & GC_BLOCK_SIZE_CLASS];
    size_t first = gc_first_block(offset, block);
    size_t number = (offset - (first << GC_BLOCK_SHIFT)) * size_class->reciprocal >> GC_RECIPROCAL_SHIFT;
    uint8_t *colours = gc_heap.colours + first * GC_MOST_CELLS;
    uint8_t colour;
    while (BASE_UNLIKELY((colour = BASE_LOAD_RELAXED(&colours[number])) == GC_CONTINUED))
        number--;
    return (gc_cell){(first << GC_BLOCK_SHIFT) + number * size_class->size, &colours[number], colour};
}

/* How many cells the object that starts with this one has. */
BASE_INLINE size_t gc_cell_count(const uint8_t *colour_byte)
{
    size_t count = 1;
    while ((uintptr_t)(colour_byte + count) % GC_MOST_CELLS &&
           BASE_LOAD_RELAXED(&colour_byte[count]) == GC_CONTINUED)
        count++;
    return count;
}

/* All the bytes that the object was given. Those that it did not ask for are zero, if it can hold references.
 */
BASE_INLINE size_t gc_cell_size(gc_cell cell, gc_block block)
{
    size_t size = gc_heap.size_classes[block & GC_BLOCK_SIZE_CLASS].size;
    if (size) return size * gc_cell_count(cell.colour_byte);
    return (size_t)gc_heap.spans[cell.offset >> GC_BLOCK_SHIFT].blocks << GC_BLOCK_SHIFT;
}

/* GC_FREE for what is not in the heap. */
BASE_INLINE uint8_t gc_colour_of(const void *address)
{
    size_t offset = gc_offset_of(address);
    gc_block block = gc_block_at(offset);
    return block ? gc_cell_at(offset, block).colour : GC_FREE;
}

/* GC_YOUNG_A, GC_YOUNG_B or 0. Most old objects cost no look at their colour. */
BASE_INLINE uint8_t gc_young_colour_of(const void *address)
{
    size_t offset = gc_offset_of(address);
    gc_block block = gc_block_at(offset);
    return block & GC_BLOCK_YOUNG ? gc_cell_at(offset, block).colour & GC_YOUNG : 0;
}

BASE_INLINE size_t gc_card_of(const void *address)
{
    return ((uintptr_t)address & (gc_heap.capacity - 1)) >> GC_CARD_SHIFT;
}

#endif
