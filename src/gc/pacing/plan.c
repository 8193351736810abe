#include "gc/pacing/plan.h"

#include "gc/checks/check.h"
#include "gc/heap/pages.h"

enum {
    /* A small nursery stays in the processor's caches. It grows until a minor cycle's work is small beside
     * that of filling it. */
    SMALLEST_NURSERY = 4 << 20,
    LARGEST_NURSERY = 32 << 20,
    NURSERY_BYTES_PER_WORK = 64,
    CHECKING_NURSERY = 256 << 10,

    DEFAULT_HEADROOM_PERCENT = 50,
    SMALL_HEAP = 64 << 20, /* A smaller one gets as much headroom as this would. */
    LEAST_HEADROOM = 1 << 20,
    BYTES_PER_WORK_AT_FIRST = 8,

    /* Dead old objects break up the spans that the nursery uses, which slows allocation. So a major cycle
     * also comes as soon as it costs next to nothing beside the allocation since the last. */
    BYTES_PER_CHEAP_WORK = 256,
    LEAST_CHEAP_GROWTH = 32 << 10,

    STEPS_PER_HEADROOM = 2,
    LARGEST_OVERRUN = 8,
};

static uint64_t allocated, pressure, work_done;
static uint32_t headroom_percent = DEFAULT_HEADROOM_PERCENT;

/* The conductor changes these. Others read them one by one, and a mixed view only misjudges one moment. */
static uint64_t cycle_start; /* What had been allocated when the latest cycle began. */
static uint64_t swept_start; /* The same for the latest that has finished. */
static uint64_t major_start; /* And for the latest major one. */
static size_t old_bytes, live_bytes, major_work;
static size_t chosen_nursery = SMALLEST_NURSERY;
static size_t budget = 1, expected_work;

/* The conductor's alone. */
static size_t condemned_bytes;
static double work_per_byte[] = {[GC_SCOPE_MAJOR] = 1.0 / BYTES_PER_WORK_AT_FIRST};

void gc_plan_count_allocation(size_t bytes)
{
    BASE_FETCH_ADD(&allocated, bytes);
}

void gc_plan_count_pressure(size_t bytes)
{
    BASE_FETCH_ADD(&pressure, BASE_MIN(bytes, gc_heap.capacity));
}

void gc_plan_count_work(size_t work)
{
    BASE_FETCH_ADD(&work_done, work);
}

uint64_t gc_plan_allocated_bytes(void)
{
    return BASE_LOAD_RELAXED(&allocated);
}

void gc_set_headroom(uint32_t percent)
{
    BASE_STORE_RELAXED(&headroom_percent, percent);
}

static size_t allocated_since(const uint64_t *moment)
{
    uint64_t then = BASE_LOAD_ACQUIRE(moment);
    return gc_plan_allocated_bytes() - then;
}

static size_t nursery(void)
{
    if (gc_checks.churn_seed) return 1;
    size_t chosen = gc_checks.is_on ? CHECKING_NURSERY : BASE_LOAD_RELAXED(&chosen_nursery);
    return BASE_MIN(chosen, gc_pages_limit() / 16);
}

static size_t headroom(void)
{
    size_t live = BASE_LOAD_RELAXED(&live_bytes), limit = gc_pages_limit();
    size_t wanted = BASE_MAX(live, (size_t)SMALL_HEAP) / 100 * BASE_LOAD_RELAXED(&headroom_percent);
    size_t room = limit - BASE_MIN(live, limit);
    return BASE_MAX(BASE_MIN(wanted, room / 2), (size_t)LEAST_HEADROOM);
}

static bool is_major_cheap(void)
{
    size_t old = BASE_LOAD_RELAXED(&old_bytes), live = BASE_LOAD_RELAXED(&live_bytes);
    size_t work = BASE_MAX(BASE_LOAD_RELAXED(&major_work), old / BYTES_PER_WORK_AT_FIRST);
    return old >= live + LEAST_CHEAP_GROWTH && allocated_since(&major_start) / BYTES_PER_CHEAP_WORK >= work;
}

/* The last third is for what is allocated while the cycle runs. */
static size_t growth_between_majors(void)
{
    return headroom() / 3 * 2;
}

bool gc_plan_is_pressed(void)
{
    return BASE_LOAD_RELAXED(&pressure) >= growth_between_majors();
}

gc_scope gc_plan_due(size_t coming_bytes)
{
    if (BASE_LOAD_RELAXED(&old_bytes) + BASE_LOAD_RELAXED(&pressure) >=
        BASE_LOAD_RELAXED(&live_bytes) + growth_between_majors())
        return GC_SCOPE_MAJOR;
    size_t young = allocated_since(&cycle_start);
    if (!young || young + coming_bytes < nursery()) return GC_SCOPE_NONE;
    return is_major_cheap() || (gc_checks.churn_seed && gc_check_chance(4)) ? GC_SCOPE_MAJOR : GC_SCOPE_MINOR;
}

void gc_plan_begin(gc_scope scope)
{
    bool is_major = scope == GC_SCOPE_MAJOR;
    uint64_t now = gc_plan_allocated_bytes();
    size_t young = now - cycle_start;
    condemned_bytes = young + (is_major ? old_bytes : 0);
    size_t bytes = is_major ? headroom() / 3 + nursery() : BASE_MAX(young, nursery()) / 2;
    BASE_STORE_RELAXED(&budget, BASE_MAX(bytes, (size_t)CHECKING_NURSERY / 2));
    BASE_STORE_RELAXED(&expected_work, (size_t)((double)condemned_bytes * work_per_byte[scope]) + 1);
    BASE_STORE_RELAXED(&work_done, 0);
    BASE_STORE_RELEASE(&cycle_start, now);
    if (is_major) BASE_STORE_RELAXED(&pressure, 0);
}

static void adapt_nursery(size_t work)
{
    size_t wanted = BASE_MAX(work * NURSERY_BYTES_PER_WORK, chosen_nursery - chosen_nursery / 8);
    wanted = BASE_MIN(BASE_MAX(wanted, (size_t)SMALLEST_NURSERY), (size_t)LARGEST_NURSERY);
    BASE_STORE_RELAXED(&chosen_nursery, BASE_MIN(wanted, 2 * chosen_nursery));
}

void gc_plan_finish(gc_scope scope, size_t surviving_bytes)
{
    size_t work = BASE_LOAD_RELAXED(&work_done), young = cycle_start - swept_start;
    /* A cycle that was asked for early is mostly fixed costs. */
    work_per_byte[scope] = (double)work / (double)BASE_MAX(condemned_bytes, (size_t)SMALLEST_NURSERY);
    if (scope == GC_SCOPE_MINOR) adapt_nursery(work);
    if (scope == GC_SCOPE_MAJOR) {
        BASE_STORE_RELAXED(&live_bytes, surviving_bytes);
        BASE_STORE_RELAXED(&major_work, work);
        BASE_STORE_RELEASE(&major_start, cycle_start);
    }
    BASE_STORE_RELAXED(&old_bytes, surviving_bytes);
    BASE_STORE_RELEASE(&swept_start, cycle_start);
    /* A program that has just made huge objects will probably make more. */
    gc_pages_keep(BASE_MAX(gc_plan_working_room(), 3 * young));
}

gc_lag gc_plan_lag(bool has_workers)
{
    size_t spent = allocated_since(&cycle_start), whole = BASE_LOAD_RELAXED(&budget);
    if (spent > whole) return spent > 2 * whole ? GC_OVERDUE : GC_BEHIND;
    double grace = has_workers ? 0.25 : 0, share = ((double)spent / (double)whole - grace) / (1 - grace);
    double due = share * (double)BASE_LOAD_RELAXED(&expected_work);
    return (double)BASE_LOAD_RELAXED(&work_done) < due ? GC_BEHIND : GC_ON_TIME;
}

unsigned gc_plan_overrun(void)
{
    size_t spent = allocated_since(&cycle_start), due = 2 * BASE_LOAD_RELAXED(&budget);
    size_t step = BASE_MAX(headroom(), nursery()) / STEPS_PER_HEADROOM;
    return (unsigned)BASE_MIN((spent - BASE_MIN(spent, due)) / step, (size_t)LARGEST_OVERRUN);
}

size_t gc_plan_work_for(size_t bytes)
{
    /* Once the estimate is used up, all that is known is that there is more. */
    size_t whole = BASE_MAX(BASE_LOAD_RELAXED(&expected_work), 2 * BASE_LOAD_RELAXED(&work_done));
    return (size_t)(2.0 * (double)bytes * (double)whole / (double)BASE_LOAD_RELAXED(&budget));
}

size_t gc_plan_working_room(void)
{
    return headroom() + 2 * nursery();
}

void gc_plan_report(gc_statistics *statistics)
{
    size_t young = allocated_since(&swept_start);
    statistics->old_bytes = BASE_LOAD_RELAXED(&old_bytes);
    statistics->used_bytes = statistics->old_bytes + young;
    statistics->allocated_bytes = gc_plan_allocated_bytes();
    statistics->nursery_bytes = nursery();
}
