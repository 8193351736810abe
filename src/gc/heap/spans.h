/* Size classes, the lists that spans are on, and the sweep that moves them between those. A span is:
 *
 * - young, from when a thread takes it until the sweep after that thread has changed colour;
 * - partial or sparse, if that sweep left it enough free cells to be worth taking again;
 * - or else full, and on no list until a major collection sweeps it.
 *
 * Nothing here is a safe point. */
#ifndef GRAFT_GC_HEAP_SPANS_H
#define GRAFT_GC_HEAP_SPANS_H

#include "gc/heap/pages.h"

/* Fills gc_heap.size_classes. */
void gc_spans_start(void);

/* For a multiple of the granule. */
unsigned gc_size_class_of(size_t size);

BASE_INLINE size_t gc_span_block(const gc_span *span)
{
    return (size_t)(span - gc_heap.spans);
}

BASE_INLINE const gc_size_class *gc_span_size_class(const gc_span *span)
{
    return &gc_heap
                .size_classes[BASE_LOAD_RELAXED(&gc_heap.blocks[gc_span_block(span)]) & GC_BLOCK_SIZE_CLASS];
}

BASE_INLINE uint8_t *gc_span_colours(const gc_span *span)
{
    return gc_heap.colours + gc_span_block(span) * GC_MOST_CELLS;
}

/* A span with free cells, for a thread that allocates in `young`. If it may borrow, the cells may be of
 * another size. NULL if there is no room. */
gc_span *gc_span_take(gc_kind kind, unsigned size_class, uint8_t young, bool may_borrow);
/* Makes the blocks a span, and paints its one cell. */
void gc_span_make_large(gc_run run, gc_kind kind, uint8_t young);

/* One thread at a time sweeps. The second frees some of the condemned cells, and returns how much work that
 * was, or 0 when all are free. */
void gc_sweep_begin(uint8_t condemned);
size_t gc_sweep_some(void);
/* What old objects take, in the spans as they were last swept. */
size_t gc_swept_old_bytes(void);

#endif
