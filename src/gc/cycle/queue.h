/* The state of marking, and the work that is left of it.
 *
 * Work travels in packets. Each thread fills one of its own, and publishes it when it is full or the thread
 * answers a handshake. Marking ends in three moves:
 *   1. With no work published and no marker busy, GC_ENDING is set.
 *   2. A handshake scans every stack. Whoever shades an object or publishes work first clears GC_ENDING.
 *   3. If it is still set then, no thread can reach a condemned object, and it is exchanged for a verdict.
 * This ends because condemned objects only get fewer. tests/models/collector.pml checks it. */
#ifndef GRAFT_GC_CYCLE_QUEUE_H
#define GRAFT_GC_CYCLE_QUEUE_H

#include "gc/heap/heap.h"

/* The bits of gc_marking, which is 0 while nothing is condemned. */
enum {
    GC_CONDEMNED = GC_YOUNG | GC_OLD, /* The colours that die in this cycle. */
    GC_ENDING = 0x10,
    GC_WEAK_SETTLED = 0x20, /* The first verdict: to weak handles, what is condemned is dead. */
    GC_SETTLED = 0x40,      /* The second: it is dead to everyone, and nothing more is shaded. */
    GC_READS_SHADE = 0x80,  /* Reading a weak handle shades, since readers have kept marking from ending. */
};

extern BASE_HIDDEN uint32_t gc_marking;
/* What survivors are painted. It changes only while nothing is condemned. */
extern BASE_HIDDEN uint8_t gc_old_colour;

/* An offset in the heap, plus a gc_kind for a whole object, or one of these. */
typedef size_t gc_entry;

enum {
    GC_ENTRY_REST = GC_KIND_COUNT, /* A long object, from this word on. */
    GC_ENTRY_CARD,                 /* The old objects on a card. */
    GC_ENTRY_TAG = GC_WORD - 1,

    GC_PACKET_ENTRIES = 510,
};

typedef struct gc_packet {
    struct gc_packet *next;
    size_t count;
    gc_entry entries[GC_PACKET_ENTRIES];
} gc_packet;

/* Publishes the packet, which may be NULL, and returns an empty one. Without memory for that it returns NULL,
 * and notes an overflow: an object may be painted and never scanned. */
gc_packet *gc_queue_exchange(gc_packet *packet);

BASE_INLINE void gc_queue_push(gc_packet **packet, gc_entry entry)
{
    if (BASE_UNLIKELY(!*packet || (*packet)->count == GC_PACKET_ENTRIES) &&
        !(*packet = gc_queue_exchange(*packet)))
        return;
    (*packet)->entries[(*packet)->count++] = entry;
}

/* Leaves it NULL. */
void gc_queue_publish(gc_packet **packet);

/* Who may take work. */
typedef enum gc_access {
    GC_ACCESS_NOBODY,
    GC_ACCESS_CONDUCTOR,
    GC_ACCESS_ANYONE,
} gc_access;

void gc_queue_set_access(gc_access next);
/* Leaves the work to the conductor, provided that there is none and no marker is busy. */
bool gc_queue_try_to_reserve(void);

/* A marker is busy from taking a packet until it gives back the one that it then has, or NULL. */
gc_packet *gc_queue_take(gc_access taker);
void gc_queue_give_back(gc_packet *packet);

/* Says whether there was one since the last call. */
bool gc_queue_take_overflow(void);

/* Moves 1 and 3. */
bool gc_queue_try_to_end(void);
bool gc_queue_try_to_settle(uint32_t verdict);
/* Clears GC_ENDING, and says whether objects may still be shaded. */
bool gc_queue_reopen(void);

/* Frees most of the empty packets. */
void gc_queue_trim(void);

#endif
