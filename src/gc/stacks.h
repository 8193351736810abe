/* Whether any thread may still be using memory outside the heap, judged as the collector judges objects: by
 * the words in its stacks and registers. A stale word can keep a block, but no block in use is missed. */
#ifndef GRAFT_GC_STACKS_H
#define GRAFT_GC_STACKS_H

#include "gc/gc.h"

typedef struct gc_span {
    const void *start;
    size_t size;
    bool is_held;
} gc_span;

/* As gc_with_world_stopped, but first sets is_held on each span that a thread points into. The spans do not
 * overlap, and are left sorted by address. */
void gc_inspect_stacks(gc_span *spans, size_t count, void (*function)(void *argument), void *argument);

/* While the world is stopped: gives each thread's cache, and the high end of its C stack. */
void gc_visit_stopped_threads(void (*visit_thread)(gc_cache *cache, const void *stack_base, void *argument),
                              void *argument);

/* The verdict on the span with this address. True if there is no such span. */
bool gc_span_is_held(const gc_span *spans, size_t count, const void *start);

#endif
