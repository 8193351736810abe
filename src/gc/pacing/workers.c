#include "gc/pacing/workers.h"

#include "base/system.h"
#include "gc/cycle/cycle.h"
#include "gc/cycle/event.h"
#include "gc/heap/pages.h"
#include "gc/pacing/pauses.h"

enum {
    UNCHOSEN = UINT32_MAX,
    MOST_WORKERS = 64,
    MOST_BY_DEFAULT = 4,
    PROCESSORS_PER_WORKER = 4,
    STACK_SIZE = 256 << 10,
    LONGEST_WAIT = 20 * GC_PROGRESS_WAIT,
};

static uint32_t wanted = UNCHOSEN, running;
static gc_event called = GC_EVENT_INIT;

static uint32_t wanted_count(void)
{
    uint32_t count = BASE_LOAD_RELAXED(&wanted);
    if (count != UNCHOSEN) return count;
    uint32_t share = BASE_MIN(BASE_MAX(base_processor_count() / PROCESSORS_PER_WORKER, 1U), MOST_BY_DEFAULT);
    return BASE_COMPARE_EXCHANGE(&wanted, &count, share) ? share : count;
}

bool gc_has_workers(void)
{
    return BASE_LOAD_RELAXED(&wanted) != 0;
}

/* Says whether the calling worker is one too many, and then no longer counts it. */
static bool try_to_retire(void)
{
    uint32_t count = BASE_LOAD_RELAXED(&running);
    return count > wanted_count() && BASE_COMPARE_EXCHANGE(&running, &count, count - 1);
}

static void run_worker(void *argument BASE_UNUSED)
{
    base_thread_set_name("Graft collector");
    base_thread_run_in_background();
    for (uint64_t wait = GC_PROGRESS_WAIT; !try_to_retire();) {
        uint32_t call = gc_event_ticket(&called), progress = gc_event_ticket(&gc_progress);
        uint64_t start = base_time_nanoseconds();
        size_t work = 0;
        gc_outcome outcome = gc_cycle_work(&work);
        if (outcome == GC_IDLE && gc_pages_release_surplus()) outcome = GC_WORKED;
        uint64_t end = base_time_nanoseconds();
        gc_pauses_add_background(end - start);

        if (outcome == GC_BLOCKED) gc_event_wait(&gc_progress, progress, end + wait);
        if (outcome == GC_IDLE && BASE_LOAD_ORDERED(&running) <= wanted_count())
            gc_event_wait(&called, call, GC_NO_DEADLINE);
        wait = outcome == GC_BLOCKED ? BASE_MIN(2 * wait, (uint64_t)LONGEST_WAIT) : GC_PROGRESS_WAIT;
    }
}

void gc_wake_workers(void)
{
    for (uint32_t count = BASE_LOAD_RELAXED(&running); count < wanted_count();) {
        if (!BASE_COMPARE_EXCHANGE(&running, &count, count + 1)) continue;
        base_thread thread;
        if (!base_thread_start(&thread, run_worker, NULL, STACK_SIZE, NULL)) {
            BASE_FETCH_ADD(&running,
                           UINT32_MAX); /* Allocators do its share, and the next call tries again. */
            break;
        }
        base_thread_detach(&thread);
        count++;
    }
    gc_event_announce(&called);
}

void gc_set_worker_count(uint32_t count)
{
    (void)BASE_EXCHANGE(&wanted, BASE_MIN(count, (uint32_t)MOST_WORKERS));
    gc_event_announce(&called);
}
