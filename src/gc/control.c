/* Starting the collector, and the controls that the host and the program have over it. */
#include "gc/control.h"

#include "gc/checks/check.h"
#include "gc/cycle/cycle.h"
#include "gc/heap/spans.h"
#include "gc/outside.h"
#include "gc/pacing/pace.h"
#include "gc/pacing/pauses.h"
#include "gc/pacing/workers.h"

enum {
    HOLD_MARGIN = 1 << 20 /* For cells that are counted as they enter a free list. */
};

static uint64_t hold_end; /* The allocated bytes at which gc_hold_for lapses, or 0. */

bool gc_start(const gc_page_source *source, base_error *error)
{
    static base_mutex lock = BASE_MUTEX_INIT;
    static bool is_started;
    base_mutex_lock(&lock);
    if (!is_started && gc_check_read_settings(error) && gc_pages_start(source, error)) {
        gc_spans_start();
        base_set_blocking_hook(gc_run_outside);
        is_started = gc_check_start(error);
    }
    bool succeeded = is_started;
    base_mutex_unlock(&lock);
    return succeeded;
}

/* ---- Collecting ---- */

static void release_surplus(void *argument BASE_UNUSED)
{
    while (gc_pages_release_surplus())
        continue;
}

static void release_pages_beyond(size_t bytes)
{
    gc_pages_keep(bytes);
    gc_work_outside(release_surplus, NULL);
}

void gc_release_all_pages(void)
{
    release_pages_beyond(0);
}

void gc_collect_young(void)
{
    gc_pace_collect(GC_SCOPE_MINOR);
}

void gc_collect(void)
{
    if (gc_pace_collect(GC_SCOPE_MAJOR)) release_pages_beyond(gc_plan_working_room());
}

void gc_collect_and_shrink(void)
{
    if (gc_pace_collect(GC_SCOPE_MAJOR)) gc_release_all_pages();
}

void gc_add_pressure(size_t bytes)
{
    gc_plan_count_pressure(bytes);
    gc_pace_pressure(bytes);
}

/* ---- Holding ---- */

void gc_hold(void)
{
    gc_cycle_count_holds(1);
}

void gc_resume(void)
{
    int saved_errno = base_thread_get_errno();
    gc_cycle_count_holds(-1);
    if (!gc_cycle_is_held() && (gc_cycle_is_running() || gc_plan_due(0))) gc_wake_workers();
    base_thread_set_errno(saved_errno);
}

bool gc_hold_for(size_t bytes)
{
    gc_hold();
    uint64_t none = 0;
    if (BASE_COMPARE_EXCHANGE(&hold_end, &none, gc_plan_allocated_bytes() + bytes + HOLD_MARGIN)) {
        gc_finish_collection();
        return false;
    }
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
    if (BASE_UNLIKELY(end) && gc_plan_allocated_bytes() > end) gc_end_hold_for();
}

/* ---- The limit ---- */

static size_t room_below_limit(void)
{
    size_t limit = gc_pages_limit();
    return limit - BASE_MIN(gc_pages_used_bytes() + HOLD_MARGIN, limit);
}

bool gc_make_room(size_t bytes, bool may_collect)
{
    /* Rounded up to whole blocks, objects can take half as much again. */
    if (may_collect && room_below_limit() / 2 < bytes) gc_collect();
    return room_below_limit() >= bytes;
}

void gc_get_statistics(gc_statistics *statistics)
{
    statistics->major_collections = gc_major_count();
    statistics->collections = BASE_MAX(gc_collection_count(), statistics->major_collections);
    gc_plan_report(statistics);
    gc_pauses_report(statistics);
    statistics->heap_bytes = gc_pages_committed_bytes();
    statistics->limit_bytes = gc_pages_chosen_limit();
    /* While a cycle is sweeping, what it has freed and released still counts. */
    statistics->used_bytes = BASE_MIN(statistics->used_bytes, statistics->heap_bytes);
}
