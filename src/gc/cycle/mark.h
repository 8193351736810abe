/* Marking. To shade a condemned object is to paint it old and queue it for scanning. Two threads may both
 * shade one, which costs only a second scan. Work is counted in words visited, or the like. */
#ifndef GRAFT_GC_CYCLE_MARK_H
#define GRAFT_GC_CYCLE_MARK_H

#include "gc/cycle/queue.h"

/* The descriptor bits of which a block with condemned objects has one. */
BASE_INLINE gc_block gc_condemned_blocks(uint32_t marking)
{
    return marking & GC_OLD ? GC_BLOCK_SIZE_CLASS : GC_BLOCK_YOUNG;
}

BASE_INLINE bool gc_is_condemned(const void *address, uint32_t marking)
{
    size_t offset = gc_offset_of(address);
    gc_block block = gc_block_at(offset);
    return block & gc_condemned_blocks(marking) && gc_cell_at(offset, block).colour & marking & GC_CONDEMNED;
}

/* Shades what any word points into, if that is condemned. Returns the young colour that it is left with, or
 * 0. For the conductor, and for a thread whose barrier shades. */
uint8_t gc_shade(gc_packet **queue, const void *address);

/* Is told of each object that is about to be scanned, pointer-free ones too. */
typedef void gc_mark_observer(gc_packet **queue, const void *object);

/* Scans published work, up to about `budget` of it, and returns how much it did. The second is for the
 * conductor while the queue is reserved, and only it has an observer. */
size_t gc_mark_some(size_t budget);
size_t gc_mark_some_observed(size_t budget, gc_mark_observer *observe);

/* After an overflow: scans every survivor again, as gc_walk_cells goes. The observer may be NULL. */
size_t gc_mark_again(size_t *block, gc_mark_observer *observe);

#endif
