/* The slow paths of allocation. */
#include "base/system.h"
#include "gc/checks/check.h"
#include "gc/control.h"
#include "gc/cycle/finalizer.h"
#include "gc/cycle/mark.h"
#include "gc/heap/cells.h"
#include "gc/pacing/pace.h"
#include "gc/pacing/pauses.h"

#include <string.h>

enum {
    REFILL_BYTES = 4096, /* They are still in the fastest cache when they are used. */
    PACING_BYTES = 32 << 10,
    BRIEF_CLEARING = 128 << 10,
    /* When the heap is full. The first spares what other threads held, or made, while it ran. */
    LAST_COLLECTIONS = 2,
    STRESSED_MINORS = 3, /* For each major. */
};

/* Held by a thread that has found the heap full, so that others do not take the room that it makes. */
static base_mutex scarcity_lock = BASE_MUTEX_INIT;
static bool is_scarce;

/* ---- Taking ---- */

typedef struct clearing {
    size_t offset, size;
} clearing;

static void clear(void *argument)
{
    const clearing *range = argument;
    memset(gc_heap.start + range->offset, 0, range->size);
}

/* The blocks are no span until they are clear, so the thread can be outside meanwhile. */
static void *take_large(gc_thread *thread, gc_kind kind, size_t size)
{
    size_t blocks = base_align(size, GC_BLOCK_SIZE) >> GC_BLOCK_SHIFT;
    gc_run run = gc_pages_take_warm(blocks);
    if (!run.count) run = gc_pages_take(blocks);
    if (!run.count) return NULL;
    clearing range = {run.first << GC_BLOCK_SHIFT, run.dirty << GC_BLOCK_SHIFT};
    if (kind == GC_KIND_POINTER_FREE) range.size = BASE_MIN(range.size, size);
    if (range.size > BRIEF_CLEARING)
        gc_run_outside(clear, &range);
    else
        clear(&range);
    gc_span_make_large(run, kind, thread->young);
    thread->bytes_taken += blocks << GC_BLOCK_SHIFT;
    gc_plan_count_allocation(blocks << GC_BLOCK_SHIFT);
    return gc_heap.start + range.offset;
}

static void *take_small(gc_thread *thread, gc_kind kind, size_t size)
{
    unsigned list = gc_variable_list(kind, size - 1);
    /* An object that is born during marking is not scanned, so each must come this way to shade its owner. */
    bool is_single = (kind == GC_KIND_OWNED && thread->is_shading) || gc_checks.stress_interval;
    if (!thread->head.lists[list])
        thread->head.lists[list] =
            gc_cells_take(thread, kind, gc_size_class_of(size), is_single ? 1 : REFILL_BYTES / size);
    return gc_try_allocate(thread, list, NULL);
}

static void *take(gc_thread *thread, void *class, size_t size)
{
    const gc_layout *layout = gc_layout_of(class);
    unsigned size_class = gc_size_class_of(size);
    void **object = size_class < GC_FIRST_MEDIUM ? take_small(thread, layout->kind, size)
                    : size_class < GC_LARGE      ? gc_cells_take(thread, layout->kind, size_class, 1)
                                                 : take_large(thread, layout->kind, size);
    if (!object) return NULL;
    *object = class;
    if (layout->owner && thread->is_shading) gc_shade(&thread->shaded, layout->owner);
    return (void *)object;
}

/* ---- A full heap ---- */

static void lock_scarcity(void)
{
    if (base_mutex_try_lock(&scarcity_lock)) return;
    uint64_t start = base_time_nanoseconds();
    base_mutex_lock(&scarcity_lock);
    gc_pauses_add(base_time_nanoseconds() - start);
}

static void await_plenty(void)
{
    lock_scarcity();
    base_mutex_unlock(&scarcity_lock);
}

/* Free pages that are scattered count against the limit, and may make up no run that is long enough. */
static void *take_at_any_cost(gc_thread *thread, void *class, size_t size)
{
    void *object = take(thread, class, size);
    if (object) return object;
    gc_release_all_pages();
    return take(thread, class, size);
}

static BASE_COLD void *make_room_and_take(gc_thread *thread, void *class, size_t size)
{
    if (size > gc_pages_limit()) return NULL;
    lock_scarcity();
    BASE_STORE_RELAXED(&is_scarce, true);
    gc_finish_collection();
    void *object = take_at_any_cost(thread, class, size);
    if (!object) gc_end_hold_for();
    for (int round = 0; !object && round < LAST_COLLECTIONS && gc_pace_collect(GC_SCOPE_MAJOR); round++)
        object = take_at_any_cost(thread, class, size);
    BASE_STORE_RELAXED(&is_scarce, false);
    base_mutex_unlock(&scarcity_lock);
    return object;
}

/* ---- Allocating ---- */

static void collect_for_stress(void)
{
    static uint64_t allocations;
    uint64_t count = BASE_FETCH_ADD(&allocations, 1);
    if (count % gc_checks.stress_interval) return;
    gc_pace_collect(count / gc_checks.stress_interval % (STRESSED_MINORS + 1) ? GC_SCOPE_MINOR
                                                                              : GC_SCOPE_MAJOR);
}

static void *allocate(gc_thread *thread, void *class, size_t size)
{
    BASE_ASSERT(thread == gc_this_thread && gc_is_inside(thread));
    if (size >> GC_BLOCK_SHIFT >= GC_MOST_BLOCKS) return NULL;
    int saved_errno = base_thread_get_errno();
    gc_poll(thread);
    if (BASE_UNLIKELY(gc_checks.stress_interval)) collect_for_stress();
    if (BASE_UNLIKELY(BASE_LOAD_RELAXED(&is_scarce))) await_plenty();
    size_t unpaced = thread->bytes_taken - thread->bytes_paced;
    if (unpaced + size >= PACING_BYTES || gc_checks.churn_seed) {
        thread->bytes_paced = thread->bytes_taken;
        gc_lapse_hold();
        gc_pace(unpaced, size);
    }
    void *object = take(thread, class, size);
    if (BASE_UNLIKELY(!object)) object = make_room_and_take(thread, class, size);
    base_thread_set_errno(saved_errno);
    return object;
}

void *gc_allocate(gc_thread *thread, void *class)
{
    const gc_layout *layout = gc_layout_of(class);
    void *object = gc_try_allocate(thread, layout->list, class);
    if (!object) object = allocate(thread, class, layout->size);
    if (object && layout->finalizer && !gc_finalizer_add(object, layout->finalizer)) return NULL;
    return object;
}

void *gc_allocate_variable_slow(gc_thread *thread, void *class, size_t bytes)
{
    return bytes <= PTRDIFF_MAX ? allocate(thread, class, base_align(bytes + 1, GC_GRANULE)) : NULL;
}
