/* Cards remember where old objects point to young ones. A card is a byte for each 512 bytes of address, and
 * a region has one more that says whether any of its cards is dirty. Addresses outside the heap share the
 * cards of addresses inside it, which is harmless.
 *
 * A dirty card's region is dirty too, from the next safe point of the thread that dirtied it. */
#ifndef GRAFT_GC_CYCLE_CARDS_H
#define GRAFT_GC_CYCLE_CARDS_H

#include "gc/cycle/queue.h"

BASE_INLINE void gc_dirty_card(const void *address)
{
    size_t card = gc_card_of(address);
    if (BASE_LOAD_RELAXED(&gc_heap.cards[card]) == GC_CARD_DIRTY) return;
    BASE_STORE_RELAXED(&gc_heap.cards[card], GC_CARD_DIRTY);
    BASE_STORE_RELEASE(&gc_heap.regions[card >> (GC_REGION_SHIFT - GC_CARD_SHIFT)], GC_CARD_DIRTY);
}

/* Cleans the cards of some regions from `*region` on, and queues those that may have old objects. Returns how
 * much work that was, or 0 at the heap's end. Every thread must be shading, and none have changed colour:
 * nothing is young after its barrier then, so no card is dirtied meanwhile. One that was could be lost. */
size_t gc_cards_take(size_t *region, gc_packet **queue);

#endif
