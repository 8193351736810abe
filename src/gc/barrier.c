/* The write barrier's slow paths. It has two duties: to dirty the card of a slot that gets a young object,
 * and during marking to shade whatever is stored, so that no scanned object points to a condemned one. */
#include "gc/checks/check.h"
#include "gc/cycle/cards.h"
#include "gc/cycle/mark.h"
#include "gc/stacks.h"

#include <string.h>

enum {
    /* Storing an old object needs no card, but finding that out takes this path every time. Dirtying the card
     * anyway ends that, and costs a scan of it. So it is done as seldom as makes the two costs equal. */
    STORES_PER_NEEDLESS_CARD = 32,
    /* A longer move dirties its cards unseen, since scanning them costs no more than the move. */
    MOST_WORDS_EXAMINED = 8,
};

void gc_barrier(gc_thread *thread, void *slot, const void *value)
{
    BASE_ASSERT(thread == gc_this_thread);
    if (BASE_UNLIKELY(gc_checks.is_on)) gc_check_note_store(slot);
    if (thread->is_shading) {
        if (gc_shade(&thread->shaded, value)) gc_dirty_card(slot);
    } else if (gc_young_colour_of(value) || ++thread->filtered_stores % STORES_PER_NEEDLESS_CARD == 0) {
        gc_dirty_card(slot);
    }
}

void gc_store(void *slot, const void *value)
{
    BASE_STORE_RELEASE((const void **)slot, value);
    if (value && gc_slot_needs_barrier(gc_this_thread, slot)) gc_barrier(gc_this_thread, slot, value);
}

/* The barrier gets the word that was copied. Reading it again could give another thread's, while a third has
 * taken ours. */
BASE_INLINE void move_word(gc_thread *thread, void **to, void *const *from)
{
    void *word = BASE_LOAD_RELAXED(from);
    BASE_STORE_RELAXED(to, word);
    if (thread && word && gc_slot_needs_barrier(thread, to)) gc_barrier(thread, to, word);
}

/* With no barrier if the thread is NULL. */
BASE_INLINE void move_words(gc_thread *thread, void **to, void *const *from, size_t count)
{
    if ((uintptr_t)to - (uintptr_t)from >= count * GC_WORD) {
        for (size_t i = 0; i < count; i++)
            move_word(thread, &to[i], &from[i]);
    } else {
        while (count--)
            move_word(thread, &to[count], &from[count]);
    }
}

void gc_move(void *destination, const void *source, size_t size)
{
    if (((uintptr_t)destination | (uintptr_t)source | size) % GC_WORD != 0) {
        memmove(destination, source, size);
        return;
    }
    BASE_RELEASE_FENCE(); /* Whoever finds one of these references must see its object filled in. */
    size_t count = size / GC_WORD;
    gc_block block = gc_block_at(gc_offset_of(destination));
    /* A struct on a stack needs no barrier, but until its card is dirty every copy to it comes here. */
    bool is_untraced = block ? gc_block_kind(block) == GC_KIND_POINTER_FREE
                             : count > MOST_WORDS_EXAMINED && !gc_stacks_are_shared();
    if (is_untraced) return move_words(NULL, destination, source, count);
    gc_thread *thread = gc_this_thread;
    if (count <= MOST_WORDS_EXAMINED || thread->head.quiet_card != GC_CARD_DIRTY)
        return move_words(thread, destination, source, count);

    move_words(NULL, destination, source, count);
    if (gc_young_colour_of(destination)) return;
    const char *end = (char *)destination + size;
    for (const char *card = (char *)((uintptr_t)destination & -(uintptr_t)GC_CARD_SIZE); card < end;
         card += GC_CARD_SIZE)
        gc_dirty_card(card);
}
