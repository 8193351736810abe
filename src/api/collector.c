/* The host's controls of the collector. */
#include "api/api.h"

#include "update/unload/unload.h"

#include <string.h>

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
    VM_SCOPE;
    if (api_enter(runtime, NULL) == GRAFT_OK) update_collect();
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
    };
    memcpy(statistics, &known, BASE_MIN(size, sizeof known));
}
