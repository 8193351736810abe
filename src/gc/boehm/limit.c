/* The heap's limit. Boehm keeps its record of a thread in the heap, and aborts if there is no room for one.
 * So the limit is raised a little while a thread registers, and meanwhile no other thread may allocate. */
#include "gc/boehm/internal.h"

#include "base/system.h"

#include <gc/gc_mark.h>

enum {
    REGISTRATION_ROOM = 256 << 10 /* More than the least that Boehm grows by. */
};

static size_t limit;
static base_mutex registration_lock = BASE_MUTEX_INIT;
static bool is_registering;
static uint32_t allocating_threads; /* Counted only under a limit. */

size_t gc_heap_limit(void)
{
    return BASE_LOAD_RELAXED(&limit);
}

/* Needs Boehm's lock. */
static void apply_limit(void)
{
    /* Beyond physical memory, an exception is kinder than what the system would do. */
    size_t most = limit ? limit : base_physical_memory();
    if (BASE_LOAD_RELAXED(&is_registering))
        most = BASE_MAX(most, GC_get_heap_size() + GC_get_unmapped_bytes() + REGISTRATION_ROOM);
    GC_set_max_heap_size(most);
}

void gc_set_heap_limit(size_t bytes)
{
    gc_entry entry = gc_lock();
    BASE_STORE_RELAXED(&limit, bytes);
    apply_limit();
    gc_unlock(entry);
}

bool gc_begin_allocation(void)
{
    if (BASE_LIKELY(!gc_heap_limit())) return false;
    BASE_FETCH_ADD(&allocating_threads, 1);
    if (BASE_UNLIKELY(BASE_LOAD_ORDERED(&is_registering))) {
        BASE_FETCH_ADD(&allocating_threads, UINT32_MAX);
        base_mutex_lock(&registration_lock);
        BASE_FETCH_ADD(&allocating_threads, 1);
        base_mutex_unlock(&registration_lock);
    }
    return true;
}

void gc_end_allocation(bool was_counted)
{
    if (was_counted) BASE_FETCH_ADD(&allocating_threads, UINT32_MAX);
}

void gc_begin_registration(void)
{
    base_mutex_lock(&registration_lock);
    (void)BASE_EXCHANGE(&is_registering, true);
    while (BASE_LOAD_ORDERED(&allocating_threads))
        base_thread_yield();
    GC_alloc_lock();
    apply_limit();
    GC_alloc_unlock();
}

void gc_end_registration(void)
{
    GC_alloc_lock();
    BASE_STORE_RELAXED(&is_registering, false);
    apply_limit();
    GC_alloc_unlock();
    base_mutex_unlock(&registration_lock);
}
