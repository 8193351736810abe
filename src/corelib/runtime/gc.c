/* System.GC and GCSettings. The heap has two generations. Young objects are .NET's generation 0 and old ones
 * its 2, so collecting 1, which holds the survivors on .NET, takes a major collection. */
#include "corelib/corelib.h"

#include "corelib/hosting/settings.h"
#include "corelib/qcall.h"
#include "gc/handle.h"
#include "tier/tier.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"

#define GC "System.GC"
#define SETTINGS "System.Runtime.GCSettings"

enum {
    MAX_GENERATION = 2,
    NANOSECONDS_PER_TICK = 100,

    COLLECT_OPTIMIZED = 0x04,
    COLLECT_AGGRESSIVE = 0x10,

    LATENCY_BATCH = 0,
    LATENCY_INTERACTIVE = 1,
    LATENCY_UNSET = -1,
    LATENCY_NO_GC_REGION = 4,
    COMPACTION_DEFAULT = 1,
    NOTIFICATION_NOT_APPLICABLE = 4,

    START_NO_MEMORY = 1,
    START_TOO_LARGE = 2,
    START_IN_PROGRESS = 3,
};

/* GC.EndNoGCRegionStatus: what ending the region now would answer. */
typedef enum region_state {
    REGION_OPEN,
    REGION_NONE,
    REGION_INDUCED,
    REGION_EXCEEDED,
} region_state;

static region_state region = REGION_NONE;
/* Both modes are hints, which are kept and change nothing. */
static int32_t latency_mode = LATENCY_UNSET;
static int32_t compaction_mode = COMPACTION_DEFAULT;

static gc_statistics statistics(void)
{
    gc_statistics now;
    gc_get_statistics(&now);
    return now;
}

static uint64_t available_bytes(void)
{
    uint64_t limit = statistics().limit_bytes;
    return limit ? limit : corelib_total_memory();
}

/* ---- Collecting ---- */

static void collect(int32_t generation, int32_t mode, bool is_memory_low)
{
    if (mode & COLLECT_OPTIMIZED) return; /* That mode leaves the choice to the collector. */
    if (gc_end_hold_for()) BASE_STORE_RELEASE(&region, REGION_INDUCED);
    BASE_STORE_RELAXED(&compaction_mode, COMPACTION_DEFAULT);
    vm_thread_scrub(vm_thread_current());
    if (generation == 0)
        gc_collect_young();
    else
        tier_with_collectible_code_at_rest(mode & COLLECT_AGGRESSIVE || is_memory_low ? gc_collect_and_shrink
                                                                                      : gc_collect);
}

static int32_t start_region(int64_t bytes, corelib_bool knows_large_bytes BASE_UNUSED,
                            int64_t large_bytes BASE_UNUSED, corelib_bool forbids_collection)
{
    if ((uint64_t)bytes > available_bytes()) return START_TOO_LARGE;
    if (BASE_LOAD_ACQUIRE(&region) != REGION_OPEN && !gc_make_room((size_t)bytes, !forbids_collection))
        return START_NO_MEMORY;
    if (gc_hold_for((size_t)bytes)) return START_IN_PROGRESS;
    BASE_STORE_RELEASE(&region, REGION_OPEN);
    return 0;
}

static int32_t end_region(void)
{
    region_state state = BASE_EXCHANGE(&region, REGION_NONE);
    return (int32_t)(state == REGION_OPEN && !gc_end_hold_for() ? REGION_EXCEEDED : state);
}

static void add_pressure(uint64_t bytes)
{
    gc_add_pressure(bytes);
}

/* Pressure counts only until the next major collection, and roots need no announcing. */
static void ignore(uintptr_t argument BASE_UNUSED)
{
}

/* Nothing moves, and nothing is cheaper for not being zeroed, so the flags ask for nothing. */
static void allocate_array(uintptr_t type, int32_t length, int32_t flags BASE_UNUSED,
                           corelib_object_slot result)
{
    *result = (obj_object *)obj_vector_new(vm_class_from_handle(type), length);
}

/* ---- Figures ---- */

static int32_t max_generation(void)
{
    return MAX_GENERATION;
}

/* The heap has no segments. MemoryFailPoint only rounds its megabytes up to this. */
static uint64_t segment_size(void)
{
    return 1 << 20;
}

static int32_t generation_of(obj_object *object)
{
    return gc_is_old(object) ? MAX_GENERATION : 0;
}

static int32_t collection_count(int32_t generation, int32_t counts_special)
{
    if (generation > MAX_GENERATION || counts_special) return 0;
    return (int32_t)(generation ? statistics().major_collections : gc_collection_count());
}

static uint64_t used_bytes(void)
{
    return statistics().used_bytes;
}

static uint64_t generation_size(int32_t generation)
{
    gc_statistics now = statistics();
    uint64_t old = BASE_MIN(now.old_bytes, now.used_bytes);
    return generation == 0 ? now.used_bytes - old : generation == MAX_GENERATION ? old : 0;
}

static uint64_t allocated_bytes(void)
{
    return statistics().allocated_bytes;
}

static uint64_t allocated_by_this_thread(void)
{
    return gc_thread_allocated_bytes(&vm_thread_current()->gc);
}

static uint64_t total_pause_ticks(void)
{
    return statistics().total_pause_nanoseconds / NANOSECONDS_PER_TICK;
}

static void get_memory_info(obj_object *data, int32_t kind BASE_UNUSED)
{
#define FIELD(name) VM_CORELIB_FIELD("System.GCMemoryInfoData", name)
    static vm_corelib_name fields[] = {
        FIELD("_highMemoryLoadThresholdBytes"),
        FIELD("_totalAvailableMemoryBytes"),
        FIELD("_memoryLoadBytes"),
        FIELD("_totalCommittedBytes"),
        FIELD("_heapSizeBytes"),
        FIELD("_finalizationPendingCount"),
        FIELD("_index"),
        FIELD("_pauseDuration0"),
    };
#undef FIELD
    gc_statistics now = statistics();
    const uint64_t values[BASE_COUNT(fields)] = {
        corelib_high_memory_load(),
        available_bytes(),
        now.heap_bytes,
        now.heap_bytes,
        now.used_bytes,
        gc_finalizer_pending_count(),
        now.collections,
        now.last_pause_nanoseconds / NANOSECONDS_PER_TICK,
    };
    for (size_t i = 0; i < BASE_COUNT(fields); i++) {
        uint64_t *field = vm_corelib_field_in(data, &fields[i]);
        if (!field) return;
        *field = values[i];
    }
}

typedef void configuration_callback(void *context, const char *name, const char *key, int32_t type,
                                    uint64_t value);

static void list_configuration(void *context, configuration_callback *report)
{
    const int32_t integer = 0, boolean = 2;
    report(context, "ServerGC", "System.GC.Server", boolean, false);
    report(context, "ConcurrentGC", "System.GC.Concurrent", boolean, gc_has_workers());
    report(context, "GCHeapHardLimit", "System.GC.HeapHardLimit", integer, statistics().limit_bytes);
}

/* ---- Settings ---- */

static bool answer_no(void)
{
    return false;
}

static int32_t no_notification(int32_t milliseconds BASE_UNUSED)
{
    return NOTIFICATION_NOT_APPLICABLE;
}

static int32_t get_latency_mode(void)
{
    if (BASE_LOAD_ACQUIRE(&region) == REGION_OPEN) return LATENCY_NO_GC_REGION;
    int32_t mode = BASE_LOAD_RELAXED(&latency_mode);
    return mode != LATENCY_UNSET ? mode : gc_has_workers() ? LATENCY_INTERACTIVE : LATENCY_BATCH;
}

/* Returns whether a no-GC region forbids it. */
static int32_t set_latency_mode(int32_t mode)
{
    if (BASE_LOAD_ACQUIRE(&region) == REGION_OPEN) return true;
    BASE_STORE_RELAXED(&latency_mode, mode);
    return false;
}

static int32_t get_compaction_mode(void)
{
    return BASE_LOAD_RELAXED(&compaction_mode);
}

static void set_compaction_mode(int32_t mode)
{
    BASE_STORE_RELAXED(&compaction_mode, mode);
}

const vm_routine corelib_gc_routines[] = {
    /* Inlined, it would find the arguments of earlier calls still in its frame. */
    VM_ROUTINE("GCInterface_Collect", collect, VM_ROUTINE_WALKS_STACK),
    VM_ROUTINE("GCInterface_StartNoGCRegion", start_region, 0),
    VM_ROUTINE("GCInterface_EndNoGCRegion", end_region, 0),
    VM_ROUTINE("GCInterface_AddMemoryPressure", add_pressure, 0),
    VM_ROUTINE("GCInterface_RemoveMemoryPressure", ignore, VM_ROUTINE_LEAF),
    VM_ROUTINE("GCInterface_RefreshMemoryLimit", corelib_refresh_heap_limit, 0),
    VM_ROUTINE("GCInterface_AllocateNewArray", allocate_array, 0),
    VM_ROUTINE("System.Runtime.GCFrameRegistration::RegisterForGCReporting", ignore, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Runtime.GCFrameRegistration::UnregisterForGCReporting", ignore, VM_ROUTINE_LEAF),

    VM_ROUTINE(GC "::GetMaxGeneration", max_generation, VM_ROUTINE_PURE),
    VM_ROUTINE(GC "::GetSegmentSize", segment_size, VM_ROUTINE_PURE),
    VM_ROUTINE(GC "::GetGenerationInternal", generation_of, VM_ROUTINE_LEAF),
    VM_ROUTINE(GC "::_CollectionCount", collection_count, VM_ROUTINE_LEAF),
    VM_ROUTINE("GCInterface_GetTotalMemory", used_bytes, 0),
    VM_ROUTINE(GC "::GetGenerationSize", generation_size, 0),
    VM_ROUTINE(GC "::GetTotalAllocatedBytesApproximate", allocated_bytes, 0),
    VM_ROUTINE("GCInterface_GetTotalAllocatedBytesPrecise", allocated_bytes, 0),
    VM_ROUTINE(GC "::GetAllocatedBytesForCurrentThread", allocated_by_this_thread, VM_ROUTINE_LEAF),
    VM_ROUTINE(GC "::_GetTotalPauseDuration", total_pause_ticks, 0),
    VM_ROUTINE(GC "::GetMemoryInfo", get_memory_info, 0),
    VM_ROUTINE("GCInterface_EnumerateConfigurationValues", list_configuration, 0),

    VM_ROUTINE(SETTINGS "::get_IsServerGC", answer_no, VM_ROUTINE_PURE),
    VM_ROUTINE(SETTINGS "::GetGCLatencyMode", get_latency_mode, VM_ROUTINE_LEAF),
    VM_ROUTINE(SETTINGS "::SetGCLatencyMode", set_latency_mode, VM_ROUTINE_LEAF),
    VM_ROUTINE(SETTINGS "::GetLOHCompactionMode", get_compaction_mode, VM_ROUTINE_LEAF),
    VM_ROUTINE(SETTINGS "::SetLOHCompactionMode", set_compaction_mode, VM_ROUTINE_LEAF),

    VM_REFUSED(GC "::_RegisterForFullGCNotification", "collections are not announced"),
    VM_REFUSED(GC "::_CancelFullGCNotification", "collections are not announced"),
    VM_ROUTINE("GCInterface_WaitForFullGCApproach", no_notification, VM_ROUTINE_PURE),
    VM_ROUTINE("GCInterface_WaitForFullGCComplete", no_notification, VM_ROUTINE_PURE),
    VM_REFUSED("GCInterface_EnableNoGCRegionCallback", "a no-GC region has no callback"),
    VM_REFUSED("GCInterface_GetGenerationBudget", "it serves only event counters"),
    VM_REFUSED(GC "::GetLastGCPercentTimeInGC", "it serves only event counters"),
    VM_REFUSED("GCInterface_RegisterFrozenSegment", "the heap has no segments"),
    VM_REFUSED("GCInterface_UnregisterFrozenSegment", "the heap has no segments"),
    VM_ROUTINES_END,
};
