/* The settings and statistics of tiered compilation. */
#include "api/api.h"
#include "tier/tier.h"

#include <string.h>

_Static_assert((int)GRAFT_TIER_ADAPTIVE == TIER_ADAPTIVE && (int)GRAFT_TIER_0 == TIER_NEVER_OPTIMIZE &&
                   (int)GRAFT_TIER_1 == TIER_ALWAYS_OPTIMIZE &&
                   (int)GRAFT_TIER_PROFILE == TIER_KEEP_PROFILING,
               "the modes are converted by a cast");

enum {
    SIZE_WITHOUT_JIT =
        offsetof(graft_tiering, jit) /* From a host that was built before there was that member. */
};

static graft_status read_settings(const graft_tiering *tiering, tier_settings *settings, graft_error *error)
{
    if (!tiering || (tiering->size != sizeof *tiering && tiering->size != SIZE_WITHOUT_JIT))
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "A graft_tiering must have its own size in `size`");
    base_error cause;
    return tier_get_settings(settings, &cause) ? GRAFT_OK : api_fail_with(error, &cause);
}

graft_status graft_tiering_get(graft_tiering *tiering, graft_error *error)
{
    tier_settings settings;
    graft_status status = read_settings(tiering, &settings, error);
    if (status) return status;
    graft_jit jit = settings.writes_perf_map ? GRAFT_JIT_WITH_PERF_MAP : GRAFT_JIT_ON;
    graft_tiering whole = {tiering->size,        (graft_tier)settings.mode,
                           settings.threshold,   settings.delay,
                           settings.uses_thread, settings.makes_machine_code ? jit : GRAFT_JIT_OFF};
    memcpy(tiering, &whole, whole.size);
    return GRAFT_OK;
}

graft_status graft_tiering_set(const graft_tiering *tiering, graft_error *error)
{
    tier_settings settings;
    graft_status status = read_settings(tiering, &settings, error);
    if (status) return status;
    if ((unsigned)tiering->tier > GRAFT_TIER_PROFILE)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "%d is not a graft_tier", (int)tiering->tier);
    if (tiering->size != SIZE_WITHOUT_JIT) {
        if ((unsigned)tiering->jit > GRAFT_JIT_WITH_PERF_MAP)
            return api_fail(error, GRAFT_ERROR_ARGUMENT, "%d is not a graft_jit", (int)tiering->jit);
        settings.makes_machine_code = tiering->jit != GRAFT_JIT_OFF;
        settings.writes_perf_map = tiering->jit == GRAFT_JIT_WITH_PERF_MAP;
    }
    settings.mode = (tier_mode)tiering->tier;
    settings.threshold = tiering->threshold;
    settings.delay = tiering->delay_milliseconds;
    settings.uses_thread = tiering->uses_thread;
    tier_set_settings(&settings);
    return GRAFT_OK;
}

char *graft_runtime_statistics(graft_runtime *runtime, graft_error *error)
{
    if (!runtime) {
        api_fail(error, GRAFT_ERROR_ARGUMENT, "%s needs a runtime", __func__);
        return NULL;
    }
    VM_SCOPE;
    base_error cause;
    if (!vm_thread_attach(&cause)) {
        api_fail_with(error, &cause);
        return NULL;
    }
    vm_enter(vm_thread_current());
    base_text text = {0};
    tier_print_statistics(&text);
    char *json = base_text_take(&text);
    if (!json) api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
    return json;
}
