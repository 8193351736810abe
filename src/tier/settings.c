#include "base/number.h"
#include "base/system.h"
#include "tier/state.h"

static base_mutex lock = BASE_MUTEX_INIT;
static bool is_settled;
static tier_settings current = {.mode = TIER_ADAPTIVE, .threshold = 200, .delay = 100, .uses_thread = true};

/* Leaves the number as it is if the variable is not set. */
static bool read_number(const char *name, uint32_t greatest, uint32_t *number, base_error *error)
{
    const char *text = base_environment_get(name);
    if (!text || !*text || base_parse_number(text, greatest, number)) return true;
    return base_fail(error, BASE_ERROR_ARGUMENT, "%s is '%s', but must be a number from 0 to %u", name, text,
                     greatest);
}

static bool read_environment(tier_settings *settings, base_error *error)
{
    uint32_t tier = UINT32_MAX, uses_thread = settings->uses_thread, is_strict = settings->is_strict;
    uint32_t jit = 0;
    const char *passes = base_environment_get("GRAFT_DISABLED_PASSES");
    if (!read_number("GRAFT_TIER", 1, &tier, error) ||
        !read_number("GRAFT_TIER_THRESHOLD", UINT32_MAX, &settings->threshold, error) ||
        !read_number("GRAFT_TIER_DELAY", UINT32_MAX, &settings->delay, error) ||
        !read_number("GRAFT_TIER_THREAD", 1, &uses_thread, error) ||
        !read_number("GRAFT_JIT", 2, &jit, error) || !read_number("GRAFT_STRICT", 1, &is_strict, error))
        return false;
    if (passes && *passes && !opt_parse_passes(passes, &settings->disabled_passes, error))
        return base_error_add_context(error, "GRAFT_DISABLED_PASSES");
    if (tier != UINT32_MAX) settings->mode = tier ? TIER_ALWAYS_OPTIMIZE : TIER_NEVER_OPTIMIZE;
    settings->uses_thread = uses_thread;
    settings->makes_machine_code = jit != 0;
    settings->writes_perf_map = jit == 2;
    settings->is_strict = is_strict;
    settings->shown = base_environment_get("GRAFT_SHOW");
    return true;
}

bool tier_get_settings(tier_settings *settings, base_error *error)
{
    base_mutex_lock(&lock);
    *settings = current;
    bool is_valid = is_settled || read_environment(settings, error);
    if (is_valid) current = *settings;
    is_settled = is_valid;
    base_mutex_unlock(&lock);
    return is_valid;
}

void tier_set_settings(const tier_settings *settings)
{
    base_mutex_lock(&lock);
    current = *settings;
    is_settled = true;
    base_mutex_unlock(&lock);
}

tier_settings tier_current_settings(void)
{
    tier_settings settings;
    tier_get_settings(&settings, NULL);
    return settings;
}
