/* What the collector's own files share. Include it before Boehm's headers, which it configures. Boehm's main
 * header is also called gc/gc.h, so reach it through gc/gc_mark.h or gc/gc_inline.h. */
#ifndef GRAFT_GC_INTERNAL_H
#define GRAFT_GC_INTERNAL_H

#include "gc/handle.h"

#define GC_CLASS_DESCRIPTOR_OFFSET 8
#define gc_enter gc_enter_boehm
#define gc_leave gc_leave_boehm
#define gc_finish_collection gc_after_collection
void gc_mark_range(const void *start, const void *end);
void gc_scan_thread(gc_thread *thread);

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS

enum {
    GC_BLOCK_SIZE = 4096 /* Boehm's HBLKSIZE. Were its blocks larger, trace.c would miss dead neighbours. */
};

/* ---- collector.c ---- */

/* Brackets every call of Boehm's that may lock. Boehm takes no locks until it is told of threads, and telling
 * it also starts its markers, which a short program never needs; until then a lock of ours stands in. */
typedef struct gc_entry {
    int saved_errno;
    bool holds_lock;
} gc_entry;

gc_entry gc_enter(void);
void gc_leave(gc_entry entry);
/* Only between gc_enter and gc_leave. */
void gc_allow_threads(void);
bool gc_has_threads(void);

/* Guards the collector's tables, and keeps collections out: one never finds a table half changed. */
gc_entry gc_lock(void);
void gc_unlock(gc_entry entry);

/* Does what a collection left for when no lock is held. Follows every call that may have collected. */
void gc_finish_collection(void);

/* Collects if reuse has spent the allowance, which Boehm cannot know. Says whether it tried. */
bool gc_collect_after_reuse(void);

/* Ends gc_hold_for's hold if its bytes are spent. */
void gc_lapse_hold(void);

/* Allocations between forced collections, or 0. */
extern uint32_t gc_stress_interval;

/* ---- allocate.c ---- */

bool gc_class_is_anchor(const void *class);

/* ---- limit.c ---- */

/* 0 if there is none. */
size_t gc_heap_limit(void);
/* Between gc_enter and gc_leave, these bracket Boehm's allocations, and its registering a thread. */
bool gc_begin_allocation(void);
void gc_end_allocation(bool was_counted);
void gc_begin_registration(void);
void gc_end_registration(void);

/* ---- medium.c ---- */

/* A medium size is a multiple of the step, above GC_LARGEST_CELL. */
enum {
    GC_MEDIUM_STEP = 256,
    GC_LARGEST_MEDIUM = 32 << 10,
};

/* A dead object that is not cleared yet, or NULL. */
void *gc_medium_take(gc_kind kind, size_t size);
/* Offers a new object for reuse after its death. */
void gc_medium_add(gc_kind kind, size_t size, void *object);
/* The last step of a collection: keeps up to about `budget` bytes. */
void gc_medium_sweep(size_t budget);
/* These two need the lock. Boehm takes the first for live objects, and knows nothing of the second. */
size_t gc_medium_spare_bytes(void);
uint64_t gc_medium_reused_bytes(void);

/* ---- layout.c ---- */

/* Boehm's number for each gc_kind. */
extern int gc_boehm_kinds[GC_KIND_COUNT];

bool gc_create_kinds(void);
/* A free cell starts with a link, or with nothing. */
bool gc_cell_has_class(void *const *cell);
/* Visits the slots that the marker would follow; some may hold null, or no reference at all. */
void gc_each_reference(void *object, void (*visit)(void *const *slot));

/* ---- The steps of a collection: the world is stopped, so none may lock or use malloc ---- */

/* The first of the registered threads. */
gc_thread *gc_caches(void);
/* The calling thread's, while it is registered. */
extern BASE_THREAD_LOCAL gc_thread *gc_this_thread;
void gc_push_thread_roots(void);
void gc_push_root_blocks(void);
void gc_push_strong_handles(void);
void gc_push_due_finalizers(void);
/* Before every restart of the world: a thread that the next stop finds asleep leaves no new note. */
void gc_forget_stops(void);

/* trace.c marks after Boehm's marker has finished. NULL is not alive; what is outside the heap is. */
bool gc_is_alive(const void *object);
void gc_trace(void *object);
void gc_forget_dead_classes(void);

void gc_mark_free_lists(void);
void gc_trace_dependents(void);
void gc_mark_anchors(void);
/* Offers each dependent handle and anchor, round after round, until `follow` has made no more progress. */
void gc_follow_dependents(bool (*follow)(gc_handle *handle));
/* While it is not NULL, gc_mark_range hands its ranges to `receiver` instead. */
void gc_divert_ranges(void (*receiver)(void *const *start, void *const *end));
/* Says whether it cleared any. */
bool gc_clear_dead_handles(gc_handle_kind kind);
/* Says whether it queued any. */
bool gc_queue_dead_finalizable(void);
void gc_shrink_handle_table(void);
gc_handle *gc_handle_new_anchor(void *block, void *owner);
/* gc_handle_free, for when the lock is held already. */
void gc_handle_release(gc_handle *handle);

/* ---- stacks.c ---- */

/* From now on, a stopped thread notes where its C stack ends. */
void gc_observe_stops(void);
/* That place, while the world is stopped; or NULL if it is not known. */
const void *gc_stack_end(const gc_thread *cache);

/* ---- finalizer.c ---- */

bool gc_finalizer_add(void *object, gc_finalizer finalizer);

#endif
