/* Starts and tunes Boehm's collector, orders the steps of a collection, and offers the host's controls. */
#include "gc/boehm/internal.h"

#include "base/system.h"

#include <errno.h>
#include <gc/gc_mark.h>
#include <stdlib.h>

enum {
    /* Every collection marks all that lives, so a small heap is given a multiple of its live bytes to
     * allocate before the next. Pages are touched only as they are used. */
    GROWTH_FACTOR = 4,
    MINIMUM_GROWTH = 8 << 20,
    MAXIMUM_GROWTH = 32 << 20,
    /* A large heap follows Boehm's rule: twice the live bytes that need scanning, divided by this. */
    FREE_SPACE_DIVISOR = 2,
    HOLD_MARGIN = 1 << 20, /* For cells that are counted as they enter a free list. */
    MOST_MARKERS = 8,
    /* Waking the markers costs more than it saves in a shorter pause. */
    PARALLEL_PAUSE_NANOSECONDS = 3000000,
};

uint32_t gc_stress_interval;

static base_mutex solitary_lock = BASE_MUTEX_INIT;
static bool is_started;
static bool allows_threads;
static bool is_collection_unfinished;
static GC_push_other_roots_proc push_thread_stacks;
static void (*notifier)(void);
static uint64_t hold_end;          /* The allocated bytes at which gc_hold_for lapses, or 0. */
static uint32_t thorough_requests; /* Collections that were asked for keep no dead objects for reuse. */
static size_t spare_at_first;      /* gc_medium_spare_bytes after the latest collection. */
static size_t allowance = MINIMUM_GROWTH; /* No less than Boehm lets be allocated between collections. */
static uint64_t pause_start;
static gc_statistics figures;

bool gc_has_threads(void)
{
    return BASE_LOAD_ACQUIRE(&allows_threads);
}

gc_entry gc_enter(void)
{
    gc_entry entry = {errno, !gc_has_threads()};
    if (entry.holds_lock) base_mutex_lock(&solitary_lock);
    return entry;
}

void gc_leave(gc_entry entry)
{
    if (entry.holds_lock) base_mutex_unlock(&solitary_lock);
    errno = entry.saved_errno;
}

void gc_allow_threads(void)
{
    if (gc_has_threads()) return;
    GC_allow_register_threads();
    BASE_STORE_RELEASE(&allows_threads, true);
}

gc_entry gc_lock(void)
{
    gc_entry entry = gc_enter();
    GC_alloc_lock();
    return entry;
}

void gc_unlock(gc_entry entry)
{
    GC_alloc_unlock();
    gc_leave(entry);
}

static void push_roots(void)
{
    if (push_thread_stacks) push_thread_stacks();
    gc_push_thread_roots();
    gc_push_root_blocks();
    gc_push_strong_handles();
    gc_push_due_finalizers();
}

/* Boehm's own weak links and finalizers are settled after the world restarts, and know no ephemerons. */
static void settle_lifetimes(void)
{
    gc_mark_free_lists();
    gc_trace_dependents();
    gc_clear_dead_handles(GC_HANDLE_WEAK);
    if (gc_queue_dead_finalizable()) gc_trace_dependents();
    gc_shrink_handle_table();
    gc_clear_dead_handles(GC_HANDLE_WEAK_TRACKING);
    gc_clear_dead_handles(GC_HANDLE_DEPENDENT);
    if (gc_clear_dead_handles(GC_HANDLE_OWNER)) gc_forget_dead_classes();
    gc_mark_anchors();
    gc_medium_sweep(BASE_LOAD_RELAXED(&thorough_requests) ? 0 : GC_get_min_bytes_allocd());
    spare_at_first = gc_medium_spare_bytes();
    BASE_STORE_RELEASE(&figures.collections, figures.collections + 1);
}

static void record_pause(uint64_t nanoseconds)
{
    BASE_STORE_RELAXED(&figures.last_pause_nanoseconds, nanoseconds);
    figures.longest_pause_nanoseconds = BASE_MAX(figures.longest_pause_nanoseconds, nanoseconds);
    figures.total_pause_nanoseconds += nanoseconds;
}

static size_t used_bytes(void)
{
    return GC_get_heap_size() - GC_get_free_bytes() - gc_medium_spare_bytes();
}

static void plan_next_collection(void)
{
    size_t growth = BASE_MIN(used_bytes() * GROWTH_FACTOR, (size_t)MAXIMUM_GROWTH);
    GC_set_min_bytes_allocd(BASE_MAX(growth, (size_t)MINIMUM_GROWTH));
    allowance = BASE_MAX(GC_get_min_bytes_allocd(), used_bytes());
}

static void on_collection_event(GC_EventType event)
{
    if (event == GC_EVENT_START) {
        pause_start = base_time_nanoseconds();
    } else if (event == GC_EVENT_MARK_END) {
        settle_lifetimes();
    } else if (event == GC_EVENT_PRE_START_WORLD) {
        gc_forget_stops();
    } else if (event == GC_EVENT_END) {
        plan_next_collection();
        record_pause(base_time_nanoseconds() - pause_start);
        BASE_STORE_RELEASE(&is_collection_unfinished, true);
    }
}

void gc_set_notifier(void (*notify)(void))
{
    BASE_STORE_RELEASE(&notifier, notify);
}

void gc_finish_collection(void)
{
    if (BASE_LIKELY(!BASE_LOAD_RELAXED(&is_collection_unfinished))) return;
    if (!BASE_EXCHANGE(&is_collection_unfinished, false)) return;
    gc_entry entry = gc_enter();
    if (BASE_LOAD_RELAXED(&figures.last_pause_nanoseconds) > PARALLEL_PAUSE_NANOSECONDS) gc_allow_threads();
    gc_leave(entry);
    void (*notify)(void) = BASE_LOAD_ACQUIRE(&notifier);
    if (notify) notify();
    errno = entry.saved_errno;
}

static bool read_stress_interval(base_error *error)
{
    const char *text = base_environment_get("GRAFT_GC_STRESS");
    if (!text || !*text) return true;
    char *end;
    unsigned long long interval = strtoull(text, &end, 10);
    if (*end || interval > UINT32_MAX)
        return base_fail(error, BASE_ERROR_ARGUMENT, "GRAFT_GC_STRESS is '%s', not a number of allocations",
                         text);
    gc_stress_interval = (uint32_t)interval;
    return true;
}

static bool start_boehm(base_error *error)
{
    if (GC_is_init_called())
        return base_fail(error, BASE_ERROR_INVALID_OPERATION,
                         "this process already uses Boehm's collector; Graft needs a copy of its own");
    void *stack_low;
    struct GC_stack_base stack = {0};
    if (!base_thread_stack_bounds(&stack_low, &stack.mem_base))
        return base_fail(error, BASE_ERROR_INVALID_OPERATION, "cannot find this thread's stack");

    GC_set_stackbottom(NULL, &stack); /* Boehm would assume that this is the main thread. */
    GC_set_no_dls(1);
    GC_set_all_interior_pointers(1);
    GC_set_pages_executable(0);
    GC_set_dont_precollect(1);
    GC_set_markers_count(BASE_MIN(base_processor_count(), (uint32_t)MOST_MARKERS));
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_init();

    GC_set_min_bytes_allocd(MINIMUM_GROWTH);
    GC_set_free_space_divisor(FREE_SPACE_DIVISOR);
    GC_set_max_heap_size(base_physical_memory());
    /* At the limit, collect and try again without letting go of the lock, or other threads take the room. */
    GC_set_max_retries(1);
    push_thread_stacks = GC_get_push_other_roots();
    GC_set_push_other_roots(push_roots);
    GC_set_on_collection_event(on_collection_event);
    return (GC_expand_hp(MINIMUM_GROWTH) && gc_create_kinds()) || base_fail_out_of_memory(error);
}

bool gc_start(const gc_page_source *source BASE_UNUSED, base_error *error)
{
    gc_entry entry = gc_enter();
    if (!is_started) is_started = read_stress_interval(error) && start_boehm(error);
    bool succeeded = is_started;
    gc_leave(entry);
    return succeeded;
}

static void call_boehm(void (*function)(void))
{
    gc_entry entry = gc_enter();
    function();
    gc_leave(entry);
    gc_finish_collection();
}

static void collect_thoroughly(void (*function)(void))
{
    BASE_FETCH_ADD(&thorough_requests, 1);
    call_boehm(function);
    BASE_FETCH_ADD(&thorough_requests, -1);
}

void gc_collect(void)
{
    collect_thoroughly(GC_gcollect);
}

void gc_collect_and_shrink(void)
{
    /* Boehm gives back only blocks that were already free at the collection before. */
    collect_thoroughly(GC_gcollect);
    collect_thoroughly(GC_gcollect_and_unmap);
}

bool gc_collect_after_reuse(void)
{
    gc_entry entry = gc_lock();
    size_t reused = spare_at_first - gc_medium_spare_bytes();
    bool is_due = reused && reused + GC_get_bytes_since_gc() >= allowance;
    if (is_due) spare_at_first -= reused; /* So that only one thread collects. */
    gc_unlock(entry);
    if (is_due) call_boehm(GC_gcollect);
    return is_due;
}

void gc_hold(void)
{
    call_boehm(GC_disable);
}

void gc_resume(void)
{
    call_boehm(GC_enable);
}

static size_t room_below_limit(void)
{
    gc_entry entry = gc_lock();
    size_t limit = gc_heap_limit() ? gc_heap_limit() : SIZE_MAX;
    size_t taken = used_bytes() + gc_medium_spare_bytes() + HOLD_MARGIN;
    gc_unlock(entry);
    return limit - BASE_MIN(taken, limit);
}

bool gc_make_room(size_t bytes, bool may_collect)
{
    /* Rounded up to whole blocks, objects can take twice their size. */
    if (may_collect && room_below_limit() / 2 < bytes) gc_collect();
    return room_below_limit() >= bytes;
}

bool gc_hold_for(size_t bytes)
{
    gc_statistics now;
    gc_hold();
    gc_get_statistics(&now);
    uint64_t none = 0;
    if (BASE_COMPARE_EXCHANGE(&hold_end, &none, now.allocated_bytes + bytes + HOLD_MARGIN)) return false;
    gc_resume();
    return true;
}

bool gc_end_hold_for(void)
{
    if (!BASE_EXCHANGE(&hold_end, 0)) return false;
    gc_resume();
    return true;
}

void gc_lapse_hold(void)
{
    uint64_t end = BASE_LOAD_RELAXED(&hold_end);
    if (BASE_LIKELY(!end)) return;
    gc_statistics now;
    gc_get_statistics(&now);
    if (now.allocated_bytes > end) gc_end_hold_for();
}

void gc_add_pressure(size_t bytes)
{
    static size_t pressure;
    static uint64_t counted_since;
    gc_entry entry = gc_lock();
    if (counted_since != figures.collections) pressure = 0;
    counted_since = figures.collections;
    pressure += bytes;
    bool is_due = pressure >= GC_get_heap_size() + MINIMUM_GROWTH;
    gc_unlock(entry);
    if (is_due) gc_collect();
}

void gc_with_world_stopped(void (*function)(void *argument), void *argument)
{
    gc_entry entry = gc_enter();
    GC_stop_world_external();
    function(argument);
    gc_forget_stops();
    GC_start_world_external();
    gc_leave(entry);
}

void gc_get_statistics(gc_statistics *statistics)
{
    gc_entry entry = gc_lock();
    *statistics = figures;
    statistics->limit_bytes = gc_heap_limit();
    statistics->heap_bytes = GC_get_heap_size();
    statistics->used_bytes = used_bytes();
    statistics->allocated_bytes = GC_get_total_bytes() + gc_medium_reused_bytes();
    gc_unlock(entry);
}

uint64_t gc_collection_count(void)
{
    return BASE_LOAD_ACQUIRE(&figures.collections);
}
