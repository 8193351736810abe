#include "tier/state.h"

#include "gc/handle.h"
#include "vm/hooks.h"

base_mutex tier_lock = BASE_MUTEX_INIT;
tier_state *tier_states;
uint32_t tier_generation;
uint32_t tier_compilations;

size_t tier_version_size(const tier_version *version)
{
    return interp_code_size(version->code) +
           (version->machine_code ? jit_extent_of(version->machine_code).size : 0);
}

void tier_set_entry(vm_method *method, const tier_version *version)
{
    jit_route(method, version ? version->machine_code : NULL);
    BASE_STORE_RELEASE(&method->entry, version ? version->entry : vm_hooks.first_entry);
}

void tier_version_free(tier_version *version)
{
    if (!version) return;
    interp_code_free(version->code);
    jit_free(version->machine_code);
    base_free(version->refusal);
    tier_history_free(version->history);
    for (uint32_t i = 0; version->old_values && i < version->assumption_count; i++)
        gc_handle_free(version->old_values[i]);
    base_free((void *)version->old_values);
    base_free(version);
}

static void release_state(void *argument)
{
    tier_state *state = argument;
    base_mutex_lock(&tier_lock);
    if (state->method->tier == state) {
        *(state->previous ? &state->previous->next : &tier_states) = state->next;
        if (state->next) state->next->previous = state->previous;
    }
    base_mutex_unlock(&tier_lock);
    for (tier_version *version = state->versions, *next; version; version = next) {
        next = version->next;
        tier_version_free(version);
    }
    for (opt_profile *profile = state->profiles, *next; profile; profile = next) {
        next = profile->next;
        base_free(profile);
    }
}

tier_state *tier_state_of(vm_method *method, base_error *error)
{
    tier_state *state = BASE_LOAD_ACQUIRE(&method->tier);
    if (state) return state;
    state = vm_context_allocate(method->context, sizeof *state);
    if (state) state->method = method;
    if (!state || !vm_context_on_free(method->context, release_state, state)) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    base_mutex_lock(&tier_lock);
    if (!method->tier) {
        state->next = tier_states;
        if (tier_states) tier_states->previous = state;
        tier_states = state;
        BASE_STORE_RELEASE(&method->tier, state);
    }
    base_mutex_unlock(&tier_lock);
    return method->tier;
}

tier_version *tier_find_version(const tier_state *state, tier_stage stage, uint32_t start)
{
    BASE_ASSERT(base_mutex_is_held(&tier_lock));
    for (tier_version *version = state->versions; version; version = version->next)
        if (version->stage == stage && version->start == start && !version->is_retired) return version;
    return NULL;
}

vm_method *tier_method_with_code_at(const void *address)
{
    vm_method *found = NULL;
    base_mutex_lock(&tier_lock);
    for (const tier_state *state = tier_states; state && !found; state = state->next)
        for (const tier_version *version = state->versions; version; version = version->next)
            if ((uintptr_t)address - (uintptr_t)version->code < interp_code_size(version->code) ||
                (address && address == version->machine_code))
                found = state->method;
    base_mutex_unlock(&tier_lock);
    return found;
}
