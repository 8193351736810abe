/* Finding the words of an object that may be references. */
#ifndef GRAFT_GC_HEAP_SCAN_H
#define GRAFT_GC_HEAP_SCAN_H

#include "gc/heap/heap.h"

/* The slot may hold null, or anything else. Other threads may be storing to it. */
typedef void gc_slot_visitor(void *context, void *const *slot);

/* NULL for a cell that is painted but not allocated: one that waits in a free list, or was dropped from one.
 */
BASE_INLINE const gc_layout *gc_layout_in(void *const *cell)
{
    return *cell && gc_offset_of(*cell) >= gc_heap.capacity ? gc_layout_of(*cell) : NULL;
}

BASE_INLINE void gc_scan_pattern(void *const *words, uint64_t pattern, gc_slot_visitor *visit, void *context)
{
    for (; pattern; pattern &= pattern - 1)
        visit(context, &words[base_trailing_zeros(pattern)]);
}

/* Visits those among the words [first, end) of an object that is not pointer-free, and leaves out its owner.
 * Inline, so that the marker's visitor is too. */
BASE_INLINE void gc_scan_words(void *const *object, gc_kind kind, size_t first, size_t end,
                               gc_slot_visitor *visit, void *context)
{
    if (kind == GC_KIND_WHOLE) {
        for (size_t word = BASE_MAX(first, (size_t)GC_HEADER_SIZE / GC_WORD); word < end; word++)
            visit(context, &object[word]);
        return;
    }
    const gc_layout *layout = gc_layout_in(object);
    if (!layout || !layout->references) return;
    size_t position = layout->first_word, stride = layout->stride ? layout->stride : end;
    if (first > position) position += (first - position) / stride * stride;
    for (; position < end; position += stride) {
        uint64_t pattern = layout->references;
        if (first > position) pattern &= first - position < 64 ? UINT64_MAX << (first - position) : 0;
        if (end - position < 64) pattern &= ~(UINT64_MAX << (end - position));
        gc_scan_pattern(object + position, pattern, visit, context);
    }
}

/* All of them, and the slot in its layout that has its owner. */
void gc_each_reference(const void *object, gc_slot_visitor *visit, void *context);

/* Visits the painted cells of some spans, from `*block` on, and moves that past them. Returns how much work
 * that was, or 0 at the heap's end. No sweep may be under way. */
size_t gc_walk_cells(size_t *block, void (*visit)(void *context, gc_cell cell, gc_block descriptor),
                     void *context);

#endif
