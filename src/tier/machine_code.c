/* Machine code in place of optimized register code.
 *
 * A call between it and a native module costs several times what one within either does, and hides the callee
 * from the inliner. So a native body that is busy at that border is profiled and compiled like any other
 * method, and the border moves on until it lies in cold code. */
#include "module/module.h"
#include "tier/state.h"
#include "vm/hooks.h"

enum {
    /* A native body is left after this share of the threshold, so that callees several levels down have their
     * profiles by the time that their caller is compiled. */
    CROSSING_SHARE = 16
};

typedef enum availability {
    UNTRIED,
    AVAILABLE,
    UNAVAILABLE,
} availability;

static availability known;
static const char *prohibition;
static bool has_run_out; /* Of executable memory, at some time. */

static void leave_module(vm_method *method, uint32_t times)
{
    if (tier_waits_for_start_up(times) || tier_first_stage(method) == TIER_PLAIN ||
        !tier_makes_machine_code() || BASE_LOAD_RELAXED(&has_run_out))
        return;
    int saved_errno = base_thread_get_errno();
    tier_state *state = tier_state_of(method, NULL);
    if (state) {
        BASE_STORE_RELAXED(&state->has_left_module, true);
        module_give_up_entry(method);
    }
    base_thread_set_errno(saved_errno);
}

void tier_forbid_machine_code(const char *reason)
{
    prohibition = reason;
}

bool tier_makes_machine_code(void)
{
    tier_settings settings = tier_current_settings();
    availability found = BASE_LOAD_ACQUIRE(&known);
    if (!settings.makes_machine_code || found != UNTRIED)
        return settings.makes_machine_code && found == AVAILABLE;
    base_error error;
    bool has_started = !prohibition && jit_start(&error);
    if (!BASE_COMPARE_EXCHANGE(&known, &found, has_started ? AVAILABLE : UNAVAILABLE))
        return found == AVAILABLE;
    if (has_started)
        module_watch_crossings(leave_module, settings.threshold / CROSSING_SHARE);
    else
        vm_log(VM_LOG_WARNING, "Hot methods will be interpreted, not compiled to machine code: %s.",
               prohibition ? prohibition : error.message);
    return has_started;
}

static const void *find_stand_in(vm_method *method)
{
    int saved_errno = base_thread_get_errno();
    base_mutex_lock(&tier_lock);
    const tier_version *version = tier_find_version(method->tier, TIER_STAND_IN, TIER_AT_ENTRY);
    base_mutex_unlock(&tier_lock);
    base_error error;
    if (!version) version = tier_compile_unseen(method->tier, TIER_STAND_IN, TIER_AT_ENTRY, NULL, &error);
    base_thread_set_errno(saved_errno);
    return version ? version->entry : NULL;
}

bool tier_add_machine_code(tier_version *version, const ir_function *function, uint32_t edition,
                           base_error *error)
{
    jit_options options = {version->start != TIER_AT_ENTRY, edition, tier_current_settings().writes_perf_map,
                           find_stand_in};
    version->machine_code = jit_compile(function, &options, error);
    if (!version->machine_code) {
        if (error->kind == BASE_ERROR_OUT_OF_MEMORY) return false;
        if (error->kind == BASE_ERROR_PLATFORM_NOT_SUPPORTED && !BASE_EXCHANGE(&has_run_out, true))
            vm_log(VM_LOG_WARNING, "Hot methods that find no room as machine code will be interpreted: %s.",
                   error->message);
        version->refusal = base_copy_string(error->message);
        return version->refusal || base_fail_out_of_memory(error);
    }
    if (tier_may_relay_tail_call(function->method)) return true;
    version->code = jit_bridge(version->machine_code, error);
    return version->code != NULL;
}
