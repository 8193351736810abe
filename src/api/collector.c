/* The host's controls of the collector. */
#include "api/api.h"

#include "interop/interop.h"
#include "update/unload/unload.h"

#include <string.h>

bool api_start_collector(const graft_page_allocator *pages, base_error *error)
{
    if (!pages) return gc_start(NULL, error);
    if (!pages->reserve != !pages->commit || !pages->reserve != !pages->decommit)
        return base_fail(error, BASE_ERROR_ARGUMENT, "A page allocator needs all three functions, or none");
    return gc_start(&(gc_page_source){pages->user_data, pages->heap_bytes, pages->reserve, pages->commit,
                                      pages->decommit},
                    error);
}

/* It needs no managed state, so the thread is not attached for it. */
bool graft_gc_step(graft_runtime *runtime, uint32_t microseconds)
{
    return runtime && BASE_LOAD_ACQUIRE(&runtime->is_running) && gc_step((uint64_t)microseconds * 1000);
}

void graft_gc_set_headroom(graft_runtime *runtime, uint32_t percent)
{
    if (runtime) gc_set_headroom(percent);
}

void graft_gc_set_threads(graft_runtime *runtime, uint32_t count)
{
    if (runtime) gc_set_worker_count(count);
}

void graft_gc_set_limit(graft_runtime *runtime, size_t bytes)
{
    VM_SCOPE;
    if (api_enter(runtime, NULL) == GRAFT_OK) gc_set_heap_limit(bytes);
}

void graft_gc_hold(graft_runtime *runtime)
{
    VM_SCOPE;
    if (api_enter(runtime, NULL)) return;
    gc_hold();
    BASE_FETCH_ADD(&runtime->collector_holds, 1);
}

void graft_gc_resume(graft_runtime *runtime)
{
    VM_SCOPE;
    if (!runtime || !vm_thread_attach(NULL)) return;
    vm_enter(vm_thread_current());
    int32_t holds = BASE_LOAD_RELAXED(&runtime->collector_holds);
    while (holds > 0 && !BASE_COMPARE_EXCHANGE(&runtime->collector_holds, &holds, holds - 1)) {
    }
    if (holds > 0) gc_resume();
}

void graft_gc_collect(graft_runtime *runtime)
{
    if (api_attach(runtime, NULL) == GRAFT_OK) update_collect();
}

void graft_gc_get_statistics(graft_runtime *runtime, graft_gc_statistics *statistics, size_t size)
{
    if (!statistics) return;
    memset(statistics, 0, size);
    if (!runtime) return;
    gc_statistics figures;
    gc_get_statistics(&figures);
    graft_gc_statistics known = {
        .collections = figures.collections,
        .heap_bytes = figures.heap_bytes,
        .used_bytes = figures.used_bytes,
        .allocated_bytes = figures.allocated_bytes,
        .last_pause_nanoseconds = figures.last_pause_nanoseconds,
        .longest_pause_nanoseconds = figures.longest_pause_nanoseconds,
        .total_pause_nanoseconds = figures.total_pause_nanoseconds,
        .major_collections = figures.major_collections,
        .frame_nanoseconds = figures.frame_nanoseconds,
        .longest_frame_nanoseconds = figures.longest_frame_nanoseconds,
        .step_nanoseconds = figures.step_nanoseconds,
        .background_nanoseconds = figures.background_nanoseconds,
    };
    memcpy(statistics, &known, BASE_MIN(size, sizeof known));
}

/* ---- Graft.Collector ---- */

static int32_t step_for(uint32_t microseconds)
{
    return graft_gc_step(&api_runtime, microseconds);
}

static uint64_t frame_nanoseconds(void)
{
    gc_statistics figures;
    gc_get_statistics(&figures);
    return figures.frame_nanoseconds;
}

bool api_add_collector_calls(base_error *error)
{
    return interop_host_register("Graft.Collector::StepFor", (void *)step_for, error) &&
           interop_host_register("Graft.Collector::FrameNanoseconds", (void *)frame_nanoseconds, error) &&
           interop_host_register("Graft.Collector::UseHeadroom", (void *)gc_set_headroom, error) &&
           interop_host_register("Graft.Collector::UseThreads", (void *)gc_set_worker_count, error);
}
