#include "gc/cycle/cards.h"

enum {
    CARDS_PER_BLOCK = GC_BLOCK_SIZE / GC_CARD_SIZE,
    REGION_SIZE = 1 << GC_REGION_SHIFT,
    WORK_PER_CALL = 4096,
};

static bool may_have_old_references(size_t offset)
{
    if (offset >= gc_heap_size()) return false;
    gc_block block = BASE_LOAD_ACQUIRE(&gc_heap.blocks[offset >> GC_BLOCK_SHIFT]);
    return block && gc_block_kind(block) != GC_KIND_POINTER_FREE &&
           gc_heap.spans[gc_first_block(offset, block)].old_cells;
}

static size_t take_from_block(size_t offset, gc_packet **queue)
{
    uint64_t *words = (uint64_t *)&gc_heap.cards[gc_card_of(gc_heap.start + offset)];
    size_t work = 0;
    for (size_t word = 0; word < CARDS_PER_BLOCK / 8; word++, work++) {
        uint64_t cards = BASE_LOAD_RELAXED(&words[word]);
        if (!cards) continue;
        BASE_STORE_RELAXED(&words[word], 0);
        if (!may_have_old_references(offset)) continue;
        for (; cards; cards &= cards - 1, work++)
            gc_queue_push(queue, (offset + (word * 8 + base_trailing_zeros(cards) / 8) * GC_CARD_SIZE) |
                                     GC_ENTRY_CARD);
    }
    return work;
}

size_t gc_cards_take(size_t *region, gc_packet **queue)
{
    size_t work = 0;
    for (size_t start; work < WORK_PER_CALL && (start = *region * REGION_SIZE) < gc_heap_size(); ++*region) {
        uint8_t *summary =
            &gc_heap.regions[gc_card_of(gc_heap.start + start) >> (GC_REGION_SHIFT - GC_CARD_SHIFT)];
        work++;
        if (!BASE_LOAD_RELAXED(summary) || !BASE_EXCHANGE(summary, 0)) continue;
        for (size_t offset = start; offset < start + REGION_SIZE; offset += GC_BLOCK_SIZE)
            work += take_from_block(offset, queue);
    }
    return work;
}
