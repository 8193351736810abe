/* The collector's interface: layouts, allocation, stores, roots and control. gc/thread.h has threads, and
 * gc/handle.h handles and finalization. docs/collector.md explains how it works.
 *
 * - Objects never move. They are collected while the program runs, young ones more often than old ones.
 * - The roots are the stacks of registered threads, the ranges that they report, root blocks and strong
 *   handles. C globals, thread-locals, malloc and arenas are NOT roots.
 * - A pointer anywhere into an object keeps it alive, from a root or from another object.
 * - Every store of a reference into an object or a root block goes through the write barrier.
 * - Only a thread that is inside (gc/thread.h) may allocate, collect or hold a reference. Everything is
 *   thread-safe, nothing changes errno, and NULL or false means out of memory. */
#ifndef GRAFT_GC_GC_H
#define GRAFT_GC_GC_H

#include "gc/thread.h"

/* ---- Objects and classes ---- */

/* These bits of the monitor word are the collector's. Others change the word atomically and keep them. */
#define GC_MONITOR_SUPPRESSED ((uintptr_t)1)
#define GC_MONITOR_AGE ((uintptr_t)0xFF << 56)

typedef enum gc_finalizer {
    GC_FINALIZER_NONE,
    GC_FINALIZER_ORDINARY,
    GC_FINALIZER_CRITICAL, /* Runs after the ordinary finalizers of the same collection. */
    /* For WeakReference: the first field is a handle, perhaps tagged in its low two bits. The collection
     * itself frees that, and no finalizer runs. */
    GC_FINALIZER_HANDLE,
} gc_finalizer;

/* These fill the class's layout. In `references`, bit n % 64 of entry n / 64 says that word n is a reference;
 * it covers the whole object (header included) or one element, is not kept, and may be NULL if there are
 * none. `owner` is the heap object of a collectible load context, or NULL. */
void gc_describe_object(void *class, size_t size, const uint64_t *references, gc_finalizer finalizer,
                        void *owner);
/* For strings too. The elements start data_offset bytes into the object. */
void gc_describe_array(void *class, size_t data_offset, size_t element_size, const uint64_t *references,
                       void *owner);

/* "pointer-free", "described" or "scanned whole". */
const char *gc_kind_name(gc_kind kind);

/* For the messages of GRAFT_GC_CHECK. */
void gc_set_class_namer(const char *(*namer)(const void *class));
/* Under GRAFT_GC_CHECK, collects, and so checks the stores made since the last collection. */
void gc_check_now(void);

/* The start of the object that the address points into, or NULL if it is not in the heap. */
void *gc_object_containing(const void *address);

/* Whether it has survived a collection. */
bool gc_is_old(const void *object);

/* Keeps the object alive up to this point, though the code has no further use for it. */
BASE_INLINE void gc_keep_alive(const void *object)
{
    const void *volatile kept = object;
    (void)kept;
}

/* ---- Allocation: every object comes zeroed, with its class stored. Each of these is a safe point ---- */

/* Registers the object for finalization if its layout has a finalizer. */
void *gc_allocate(gc_thread *thread, void *class);

void *gc_allocate_variable_slow(gc_thread *thread, void *class, size_t bytes);

/* `bytes` counts the header. At least one zero byte follows them, and two if `bytes` is even, so a string
 * need not count its terminator. */
BASE_INLINE void *gc_allocate_variable(gc_thread *thread, void *class, size_t bytes)
{
    void *object = gc_try_allocate_variable(thread, class, bytes);
    return BASE_LIKELY(object) ? object : gc_allocate_variable_slow(thread, class, bytes);
}

/* A root block: 16-aligned memory that is scanned whole, and lasts until it is freed. Any thread may free
 * one, and freeing NULL does nothing. */
void *gc_root_allocate(size_t size);
void gc_root_free(void *data);

/* An anchor: 16-aligned memory that is never scanned, and lasts until it is freed. Whatever would keep an
 * object there alive keeps `owner` alive instead. */
void *gc_anchor_allocate(gc_thread *thread, void *owner, size_t size);
void gc_anchor_free(void *data);

/* What the thread has allocated. The difference between two results is exact. */
uint64_t gc_thread_allocated_bytes(gc_thread *thread);

/* ---- Stores. The place may be anywhere, in the heap or not. None of these is a safe point ---- */

/* The write barrier's slow path: `value` has just been stored at `slot`. gc/abi.h says when to call it. */
void gc_barrier(gc_thread *thread, void *slot, const void *value);

/* Stores a reference, with release. */
void gc_store(void *slot, const void *value);

/* Full fences. Each returns the reference that was there. */
BASE_INLINE void *gc_exchange(void *slot, void *value)
{
    void *old = BASE_INTERLOCKED(BASE_EXCHANGE((void **)slot, value));
    if (gc_slot_needs_barrier(gc_this_thread, slot)) gc_barrier(gc_this_thread, slot, value);
    return old;
}

BASE_INLINE void *gc_compare_exchange(void *slot, void *value, void *expected)
{
    bool is_stored = BASE_INTERLOCKED(BASE_COMPARE_EXCHANGE((void **)slot, &expected, value));
    if (is_stored && gc_slot_needs_barrier(gc_this_thread, slot)) gc_barrier(gc_this_thread, slot, value);
    return expected;
}

/* As memmove, for memory that may hold references. Aligned words move whole, and with release. */
void gc_move(void *destination, const void *source, size_t size);

/* ---- Starting ---- */

/* Where the heap's memory comes from. Every range is a multiple of 64 KB, and aligned to that. */
typedef struct gc_page_source {
    void *user_data;
    size_t
        address_space; /* The most that the heap can ever take; 0 for somewhat more than physical memory. */
    /* Address space, for good. The other two are NULL if this is. */
    void *(*reserve)(void *user_data, size_t size);
    /* Makes pages usable. Those that already are keep their contents, and the others are zero. */
    bool (*commit)(void *user_data, void *pages, size_t size);
    void (*decommit)(void *user_data, void *pages, size_t size);
} gc_page_source;

/* Starts the collector, once in a process; later calls do nothing. A NULL source is the system. The caller
 * must then register itself like any other thread. gc/checks/check.h lists the environment variables that it
 * reads.
 */
bool gc_start(const gc_page_source *source, base_error *error);

/* ---- Control ---- */

/* Each waits for a collection that starts after the call, unless collection is held off. The first collects
 * only young objects, and the last also gives all free pages back to the system. */
void gc_collect_young(void);
void gc_collect(void);
void gc_collect_and_shrink(void);

/* Works for up to so long, or until there is nothing to do, and ends a frame for the statistics. Says
 * whether there is more to do. */
bool gc_step(uint64_t nanoseconds);

/* Between these, which nest, no collection starts or ends, and allocation does none of the collector's work.
 * The heap grows instead. */
void gc_hold(void);
void gc_resume(void);
/* Waits for the collection that is under way, if any. After this, a hold keeps every object as it is. */
void gc_finish_collection(void);

/* Whether so many more bytes fit below the heap's limit, if need be after a collection. */
bool gc_make_room(size_t bytes, bool may_collect);

/* One further hold, which lapses by itself once about `bytes` have been allocated, or the heap is full. Each
 * says whether that hold was in force before the call; if it was, the first changes nothing. */
bool gc_hold_for(size_t bytes);
bool gc_end_hold_for(void);

/* Allocation fails rather than grow the heap beyond this; 0 means physical memory. */
void gc_set_heap_limit(size_t bytes);
/* How far old objects may grow beyond those that the last major collection found alive. */
void gc_set_headroom(uint32_t percent);
/* How many threads of its own the collector may use. With none, allocation and gc_step do all the work. */
void gc_set_worker_count(uint32_t count);
bool gc_has_workers(void);

/* Counts memory outside the heap that dead objects would give back, so that collection comes sooner. */
void gc_add_pressure(size_t bytes);

/* A pause is a stretch of the collector's work, or of waiting for it, on one of the program's threads. */
typedef struct gc_statistics {
    uint64_t collections;
    uint64_t major_collections; /* Those that took old objects too. */
    uint64_t heap_bytes;        /* Held from the system. */
    uint64_t used_bytes;        /* In objects that are not yet known to be dead. */
    uint64_t old_bytes;         /* Of those. */
    uint64_t allocated_bytes;   /* Since the start, counting cells that wait in free lists. */
    uint64_t limit_bytes;
    uint64_t nursery_bytes; /* What is allocated from one minor collection to the next. */
    uint64_t last_pause_nanoseconds;
    uint64_t longest_pause_nanoseconds;
    uint64_t total_pause_nanoseconds;
    uint64_t frame_nanoseconds; /* The pauses between the last two calls of gc_step, not counting those. */
    uint64_t longest_frame_nanoseconds;
    uint64_t step_nanoseconds;       /* Spent in gc_step, in all. */
    uint64_t background_nanoseconds; /* Spent by the collector's own threads, in all. */
} gc_statistics;

/* Any thread may call these two. */
void gc_get_statistics(gc_statistics *statistics);
uint64_t gc_collection_count(void);

#endif
