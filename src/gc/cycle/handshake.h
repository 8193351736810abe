/* In a handshake each thread takes on a mode: at its next safe point, or at once if it is outside. It then
 * publishes what it has shaded. Only the conductor holds one, from outside. */
#ifndef GRAFT_GC_CYCLE_HANDSHAKE_H
#define GRAFT_GC_CYCLE_HANDSHAKE_H

#include "gc/heap/heap.h"

typedef struct gc_mode {
    bool is_shading;
    uint8_t young;       /* A thread that has another colour drops its cells. */
    uint64_t scan_cycle; /* If not 0, each thread's roots are shaded, for the cycle with this number. */
} gc_mode;

/* Begins a handshake, or goes on with it. Never waits: call it again, with the same mode, until it says that
 * every thread has answered. Adds the work that it did. */
bool gc_handshake(gc_mode mode, size_t *work);

/* The C frames that a thread made while inside. It is outside, and claimed by the caller. */
void gc_visit_c_stack(const gc_thread *thread, gc_range_visitor *visit, void *context);

#endif
