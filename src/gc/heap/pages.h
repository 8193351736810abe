/* The heap's address space: which blocks are in use, and which have memory. A free block that still has its
 * memory is warm. Thread-safe, and nothing here is a safe point. */
#ifndef GRAFT_GC_HEAP_PAGES_H
#define GRAFT_GC_HEAP_PAGES_H

#include "gc/heap/heap.h"

/* Reserves the heap and its tables, and fills gc_heap with their addresses. */
bool gc_pages_start(const gc_page_source *source, base_error *error);

typedef struct gc_run {
    size_t first;
    size_t count; /* 0 if there was no room. */
    size_t dirty; /* The blocks after so many are zero. */
} gc_run;

/* The lowest run of that many free blocks. The first takes only warm ones. */
gc_run gc_pages_take_warm(size_t count);
gc_run gc_pages_take(size_t count);
void gc_pages_give_back(size_t first, size_t count);

/* From now on, warm blocks beyond so many bytes are surplus. */
void gc_pages_keep(size_t bytes);
bool gc_pages_have_surplus(void);
/* Returns up to a megabyte to the system, and says whether it did. */
bool gc_pages_release_surplus(void);

/* As gc_set_heap_limit set it, and as it applies. */
size_t gc_pages_chosen_limit(void);
size_t gc_pages_limit(void);
size_t gc_pages_used_bytes(void);
size_t gc_pages_committed_bytes(void);

#endif
