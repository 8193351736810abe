/* Ways to hunt for faults in Graft itself, chosen in the environment:
 *
 *   GRAFT_GC_STRESS=N  waits for a collection every N allocations.
 *   GRAFT_GC_CHURN=N   runs cycles back to back, in small moves, with delays from the seed N in handshakes.
 *   GRAFT_GC_CHECK=1   finds stores that missed their barrier, checks the stopped heap after each marking,
 *                      and poisons what is freed. A fault ends the process. */
#ifndef GRAFT_GC_CHECKS_CHECK_H
#define GRAFT_GC_CHECKS_CHECK_H

#include "gc/heap/heap.h"

typedef struct gc_check_settings {
    bool is_on;
    uint32_t stress_interval;
    uint32_t churn_seed;
} gc_check_settings;

extern BASE_HIDDEN gc_check_settings gc_checks;

/* Before the heap is reserved, and after. */
bool gc_check_read_settings(base_error *error);
bool gc_check_start(base_error *error);

/* Only with a churn seed: true once in so many calls. */
bool gc_check_chance(uint32_t calls);
/* With a churn seed, sometimes lets other threads get ahead. */
void gc_check_delay(void);

/* The rest only while checks are on. The barrier copies each reference to shadow memory. */
void gc_check_note_store(void *const *slot);
const void *gc_check_noted_at(void *const *slot);
void gc_check_poison(size_t offset, size_t size);
/* The conductor calls this after the second verdict. In verify.c. */
void gc_check_heap(void);

#endif
