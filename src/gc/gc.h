/* The collector's interface: layouts, allocation, threads, roots and control. gc/handle.h has handles and
 * finalization, and gc/abi.h what running code does inline.
 *
 * - Objects never move, and a thread may be stopped at any instruction: there are no safe points.
 * - The roots are the C stacks and registers of registered threads, the ranges they report, root blocks and
 *   strong handles. C globals, thread-locals, malloc and arenas are NOT roots.
 * - A pointer anywhere into an object keeps it alive, from a root or from another object.
 * - Only a registered thread may allocate, collect or hold a reference. Everything is thread-safe, nothing
 *   changes errno, and NULL or false means out of memory. */
#ifndef GRAFT_GC_GC_H
#define GRAFT_GC_GC_H

#include "base/thread.h"
#include "gc/abi.h"

/* ---- Objects and classes ---- */

/* The one bit of the monitor word that is the collector's. Others change the word atomically and keep it. */
#define GC_MONITOR_SUPPRESSED ((uintptr_t)1)

typedef enum gc_finalizer {
    GC_FINALIZER_NONE,
    GC_FINALIZER_ORDINARY,
    GC_FINALIZER_CRITICAL, /* Runs after the ordinary finalizers of the same collection. */
    /* For WeakReference: the first field is a handle, perhaps tagged in its low two bits. The collection
     * itself frees that and clears the field, and no finalizer runs. */
    GC_FINALIZER_HANDLE,
} gc_finalizer;

/* These fill the class's descriptor and layout. In `references`, bit n % 64 of entry n / 64 says that word n
 * is a reference; it covers the whole object (header included) or one element, is not kept, and may be NULL
 * if there are none. `owner` is the heap object of a collectible load context, or NULL. */
void gc_describe_object(void *class, size_t size, const uint64_t *references, gc_finalizer finalizer,
                        void *owner);
/* For strings too. The elements start data_offset bytes into the object. */
void gc_describe_array(void *class, size_t data_offset, size_t element_size, const uint64_t *references,
                       void *owner);

/* "pointer-free", "described" or "scanned whole". */
const char *gc_kind_name(gc_kind kind);

/* The start of the object that the address points into, or NULL if it is not in the heap. */
void *gc_object_containing(const void *address);

/* Keeps the object alive up to this point, though the code has no further use for it. */
BASE_INLINE void gc_keep_alive(const void *object)
{
    const void *volatile kept = object;
    (void)kept;
}

/* ---- Threads ---- */

/* Called in each collection with the world stopped, on the collecting thread, to call gc_mark_range on the
 * cache's thread's other roots. It must take no lock and allocate nothing. */
typedef void gc_root_scanner(gc_cache *cache);

/* A thread's free lists. It must not move while it is registered. Only the first two members are for use
 * outside. */
struct gc_cache {
    gc_cache_head head;
    uint32_t thread_id; /* What gc/path.h calls the thread. */
    gc_root_scanner *scan_roots;
    const void *stack_base;
    const void *stopped_at; /* The other end of its C stack, while it is stopped. */
    const void *waiting_at; /* The same, while it is in gc_condition_wait. */
    gc_cache *next, *previous;
    uint64_t bytes_taken;
    bool counts_cells;
};

/* Registers the calling thread, which must unregister before it ends. `scan_roots` may be NULL. */
bool gc_thread_register(gc_cache *cache, gc_root_scanner *scan_roots, base_error *error);
void gc_thread_unregister(gc_cache *cache);

#define GC_NO_DEADLINE UINT64_MAX

/* As base_condition_wait_until, for waits that may be long: collections leave the thread asleep. It takes the
 * collector's lock while it holds the mutex. */
bool gc_condition_wait(base_condition *condition, base_mutex *mutex, uint64_t deadline);

/* Only from a gc_root_scanner. */
void gc_mark_range(const void *start, const void *end);

/* What the calling thread has allocated. The difference between two results is exact. */
uint64_t gc_thread_allocated_bytes(gc_cache *cache);

/* ---- Allocation: every object comes zeroed, with its class stored ---- */

/* May collect. Registers the object for finalization if its layout has a finalizer. */
void *gc_allocate(gc_cache *cache, void *class);

void *gc_allocate_variable_slow(gc_cache *cache, void *class, size_t bytes);

/* May collect. `bytes` counts the header. At least one zero byte follows them, and two if `bytes` is even,
 * so a string need not count its terminator. */
BASE_INLINE void *gc_allocate_variable(gc_cache *cache, void *class, size_t bytes)
{
    void *object = gc_try_allocate_variable(cache, class, bytes);
    return BASE_LIKELY(object) ? object : gc_allocate_variable_slow(cache, class, bytes);
}

/* Zeroed, 16-aligned memory outside the heap that is scanned whole until it is freed. Never collects, and
 * works on any thread. Freeing NULL does nothing. */
void *gc_root_allocate(size_t size);
void gc_root_free(void *data);

/* An anchor: zeroed, 16-aligned memory that is never scanned and lasts until it is freed. Whatever would keep
 * an object there alive keeps `owner` alive instead. May collect. */
void *gc_anchor_allocate(gc_cache *cache, void *owner, size_t size);
void gc_anchor_free(void *data);

/* ---- Control ---- */

/* Starts the collector, once in a process; later calls do nothing. The caller must then register itself like
 * any other thread. GRAFT_GC_STRESS=N in the environment forces a collection every N allocations. */
bool gc_start(base_error *error);

/* A full collection, unless it is held off. The second also gives free pages back to the system. */
void gc_collect(void);
void gc_collect_and_shrink(void);

/* Between these, which nest, the heap grows instead of being collected. */
void gc_hold(void);
void gc_resume(void);

/* Whether so many more bytes fit below the heap's limit, if need be after a collection. */
bool gc_make_room(size_t bytes, bool may_collect);

/* One further hold, which lapses by itself once about `bytes` have been allocated, or the heap is full. Each
 * says whether that hold was in force before the call; if it was, the first changes nothing. */
bool gc_hold_for(size_t bytes);
bool gc_end_hold_for(void);

/* Allocation fails rather than grow the heap beyond this; 0 means no limit. */
void gc_set_heap_limit(size_t bytes);

/* Counts memory outside the heap that dead objects would give back, so that collection comes sooner. */
void gc_add_pressure(size_t bytes);

/* Runs `function` while all other registered threads are stopped at arbitrary points. It must take no lock
 * that they might hold, which rules out malloc, and must not call the collector. */
void gc_with_world_stopped(void (*function)(void *argument), void *argument);

typedef struct gc_statistics {
    uint64_t collections;
    uint64_t heap_bytes;      /* Held from the system. */
    uint64_t used_bytes;      /* In blocks that are not wholly free. */
    uint64_t allocated_bytes; /* Since the start, counting cells that wait in free lists. */
    uint64_t limit_bytes;
    uint64_t last_pause_nanoseconds;
    uint64_t longest_pause_nanoseconds;
    uint64_t total_pause_nanoseconds;
} gc_statistics;

void gc_get_statistics(gc_statistics *statistics);
uint64_t gc_collection_count(void);

#endif
