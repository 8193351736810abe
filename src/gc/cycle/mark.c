#include "gc/cycle/mark.h"

#include "gc/heap/scan.h"

enum {
    SLICE_WORDS = 256, /* Of a long object at a time. */
    WORK_PER_OBJECT = 8,
    PREFETCH_DISTANCE = 8,
};

uint8_t gc_shade(gc_packet **queue, const void *address)
{
    uint32_t marking = BASE_LOAD_ACQUIRE(&gc_marking);
    size_t offset = gc_offset_of(address);
    gc_block block = gc_block_at(offset);
    if (!(block & gc_condemned_blocks(marking))) return 0;
    gc_cell cell = gc_cell_at(offset, block);
    if (!(cell.colour & marking & GC_CONDEMNED)) return cell.colour & GC_YOUNG;
    /* Before painting: a thread that found it old would report nothing, and marking could end unfinished. */
    if (marking & (GC_ENDING | GC_SETTLED) && !gc_queue_reopen()) return 0;
    BASE_STORE_RELEASE(cell.colour_byte, gc_old_colour);
    gc_queue_push(queue, cell.offset | gc_block_kind(block));
    return 0;
}

/* A busy marker keeps marking from ending, so it reads the state once. */
typedef struct marker {
    gc_packet *packet;
    gc_mark_observer *observe;
    size_t heap_size; /* What lies beyond is not condemned. */
    gc_block blocks;
    uint8_t condemned, old;
    size_t work;
} marker;

BASE_INLINE marker new_marker(gc_packet *packet, gc_mark_observer *observe)
{
    uint32_t marking = BASE_LOAD_ACQUIRE(&gc_marking);
    return (marker){
        packet,        observe, gc_heap_size(), gc_condemned_blocks(marking), marking & GC_CONDEMNED,
        gc_old_colour, 0};
}

BASE_INLINE BASE_READS_STACKS void mark_slot(void *context, void *const *slot)
{
    marker *self = context;
    self->work++;
    size_t offset = gc_offset_of(BASE_LOAD_RELAXED(slot));
    if (offset >= self->heap_size) return;
    gc_block block = BASE_LOAD_RELAXED(&gc_heap.blocks[offset >> GC_BLOCK_SHIFT]);
    if (!(block & self->blocks)) return;
    gc_cell cell = gc_cell_at(offset, block);
    if (!(cell.colour & self->condemned)) return;
    BASE_STORE_RELAXED(cell.colour_byte, self->old);
    gc_kind kind = gc_block_kind(block);
    if (kind != GC_KIND_POINTER_FREE || self->observe) gc_queue_push(&self->packet, cell.offset | kind);
}

BASE_INLINE void *const *words_at(size_t offset)
{
    return (void *const *)(gc_heap.start + offset);
}

/* Scans from an offset within an object, and queues the rest if that is more than `most` words. */
static BASE_READS_STACKS void scan_slice(marker *self, size_t offset, size_t most)
{
    gc_block block = gc_block_at(offset);
    gc_cell cell = gc_cell_at(offset, block);
    size_t first = (offset - cell.offset) / GC_WORD, end = gc_cell_size(cell, block) / GC_WORD;
    if (end - first > most) {
        end = first + most;
        gc_queue_push(&self->packet, (cell.offset + end * GC_WORD) | GC_ENTRY_REST);
    }
    marker local = *self; /* So that it can stay in registers. */
    gc_scan_words(words_at(cell.offset), gc_block_kind(block), first, end, mark_slot, &local);
    *self = local;
}

static BASE_READS_STACKS void scan_card(marker *self, size_t offset)
{
    gc_block block = gc_block_at(offset);
    for (size_t end = offset + GC_CARD_SIZE; offset < end;) {
        gc_cell cell = gc_cell_at(offset, block);
        size_t next = cell.offset + gc_cell_size(cell, block);
        if (cell.colour & GC_OLD)
            gc_scan_words(words_at(cell.offset), gc_block_kind(block), (offset - cell.offset) / GC_WORD,
                          (BASE_MIN(next, end) - cell.offset) / GC_WORD, mark_slot, self);
        /* A cell that a thread is painting just now may seem to be part of an earlier one. */
        offset = BASE_MAX(next, offset + GC_GRANULE);
    }
}

BASE_INLINE BASE_READS_STACKS void scan_object(marker *self, size_t offset, gc_kind kind, size_t slice)
{
    void *const *object = words_at(offset);
    if (self->observe) {
        gc_packet *packet = self->packet;
        self->observe(&packet, object);
        self->packet = packet;
    }
    if (kind == GC_KIND_POINTER_FREE) return;
    uint8_t *age = (uint8_t *)gc_heap.start + offset + GC_AGE_OFFSET;
    if (!BASE_LOAD_RELAXED(age)) BASE_STORE_RELAXED(age, 1);

    if (kind != GC_KIND_WHOLE) {
        const gc_layout *layout = gc_layout_in(object);
        if (!layout) return;
        if (kind == GC_KIND_OWNED) mark_slot(self, &layout->owner);
        if (BASE_LIKELY(!layout->stride)) return gc_scan_pattern(object, layout->references, mark_slot, self);
    }
    marker copy = *self;
    scan_slice(&copy, offset, slice);
    *self = copy;
}

BASE_INLINE BASE_READS_STACKS void scan_entry(marker *self, gc_entry entry)
{
    size_t offset = entry & ~(size_t)GC_ENTRY_TAG, tag = entry & GC_ENTRY_TAG;
    self->work += WORK_PER_OBJECT;
    if (BASE_LIKELY(tag < GC_KIND_COUNT)) return scan_object(self, offset, (gc_kind)tag, SLICE_WORDS);
    marker copy = *self;
    if (tag == GC_ENTRY_REST)
        scan_slice(&copy, offset, SLICE_WORDS);
    else
        scan_card(&copy, offset);
    *self = copy;
}

/* Entries pass from the packet through a ring, and their objects are fetched while they wait in it. */
BASE_INLINE BASE_READS_STACKS size_t drain(gc_packet *packet, size_t budget, gc_mark_observer *observe)
{
    if (!packet) return 0;
    marker self = new_marker(packet, observe);
    gc_entry ring[PREFETCH_DISTANCE];
    for (size_t taken = 0, scanned = 0;; scanned++) {
        while (taken - scanned < PREFETCH_DISTANCE && self.work < budget && self.packet &&
               self.packet->count) {
            gc_entry entry = self.packet->entries[--self.packet->count];
            BASE_PREFETCH(gc_heap.start + entry);
            BASE_PREFETCH(gc_heap.start + entry + 3 * GC_WORD); /* It may straddle two cache lines. */
            ring[taken++ % PREFETCH_DISTANCE] = entry;
        }
        if (scanned == taken) break;
        scan_entry(&self, ring[scanned % PREFETCH_DISTANCE]);
    }
    gc_queue_give_back(self.packet);
    return self.work;
}

BASE_READS_STACKS size_t gc_mark_some(size_t budget)
{
    return drain(gc_queue_take(GC_ACCESS_ANYONE), budget, NULL);
}

BASE_READS_STACKS size_t gc_mark_some_observed(size_t budget, gc_mark_observer *observe)
{
    return drain(gc_queue_take(GC_ACCESS_CONDUCTOR), budget, observe);
}

/* Whole, since there may be no packet for the rest. */
static BASE_READS_STACKS void scan_survivor(void *context, gc_cell cell, gc_block block)
{
    marker *self = context;
    if (cell.colour == self->old) scan_object(self, cell.offset, gc_block_kind(block), SIZE_MAX);
}

size_t gc_mark_again(size_t *block, gc_mark_observer *observe)
{
    marker self = new_marker(NULL, observe);
    size_t work = gc_walk_cells(block, scan_survivor, &self);
    gc_queue_publish(&self.packet);
    return work + self.work;
}
