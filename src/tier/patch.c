#include "tier/patch.h"

#include "gc/handle.h"
#include "tier/state.h"
#include "vm/hooks.h"

uint32_t tier_next_edition(void)
{
    return BASE_LOAD_ACQUIRE(&tier_generation) + 1;
}

static bool has_new_body(const tier_patch *patch, const vm_method *method)
{
    return base_map_get(&patch->new_bodies, (uintptr_t)method->definition) != NULL;
}

bool tier_patch_replaces(const tier_patch *patch, const vm_method *method)
{
    return has_new_body(patch, method) || vm_method_rows_have(patch->recompiled, method);
}

static bool breaks(const tier_patch *patch, const ir_assumption *assumption)
{
    if (assumption->kind == IR_ASSUMES_DENIAL) return true; /* Too rare to ask what the patch opens. */
    if (assumption->kind == IR_ASSUMES_BODY) return tier_patch_replaces(patch, assumption->subject);
    if (assumption->kind == IR_ASSUMES_VALUE)
        return base_map_get(&patch->new_values, (uintptr_t)assumption->subject) != NULL;
    return vm_hierarchy_covers(&patch->new_dispatch, assumption->class);
}

static bool is_broken(const tier_patch *patch, const tier_version *version)
{
    if (patch->outdates_all) return true;
    for (uint32_t i = 0; i < version->assumption_count; i++)
        if (breaks(patch, &version->assumptions[i])) return true;
    return false;
}

/* Code is not scanned, and a frame may use an object that it has folded until its next call. */
static bool keep_old_values(const tier_patch *patch, tier_version *version)
{
    for (uint32_t i = 0; patch->new_values.table.count && i < version->assumption_count; i++) {
        const vm_field *field = version->assumptions[i].subject;
        void *value = base_map_get(&patch->new_values, (uintptr_t)field);
        if (!value) continue;
        if (!version->old_values)
            version->old_values = base_allocate_array(version->assumption_count, sizeof(gc_handle *));
        if (!version->old_values) return false;
        gc_handle **kept = &version->old_values[i];
        obj_object *owner = field->owner->context->owner;
        if (!*kept)
            *kept = owner ? gc_handle_new_dependent(owner, value) : gc_handle_new(GC_HANDLE_STRONG, value);
        if (!*kept) return false;
    }
    return true;
}

static bool add_span(tier_patch *patch, const void *start, size_t size)
{
    return BASE_PUSH(NULL, patch->extents, (gc_extent){start, size, false});
}

static bool survey(tier_patch *patch, tier_state *state)
{
    bool is_affected = tier_patch_replaces(patch, state->method);
    for (tier_version *version = state->versions; version; version = version->next) {
        if (!keep_old_values(patch, version)) return false;
        is_affected = is_affected || version->is_retired || is_broken(patch, version);
        if (!version->is_retired) continue;
        size_t size =
            (size_t)((const char *)(version->escaped + version->escaped_count) - (const char *)version);
        if (!add_span(patch, version, size) ||
            !add_span(patch, version->code, interp_code_size(version->code)))
            return false;
        jit_extent machine = version->machine_code ? jit_extent_of(version->machine_code) : (jit_extent){0};
        if (machine.code && !add_span(patch, machine.code, machine.size)) return false;
    }
    return !is_affected || BASE_PUSH(NULL, patch->states, state);
}

bool tier_patch_begin(tier_patch *patch)
{
    base_mutex_lock(&tier_lock);
    for (tier_state *state = tier_states; state; state = state->next)
        if (!survey(patch, state)) return false;
    return true;
}

/* ---- Retiring ---- */

static void retire(const tier_patch *patch, tier_state *state)
{
    bool is_replaced = tier_patch_replaces(patch, state->method), loses_entry = false;
    const tier_version *latest = NULL;
    for (tier_version *version = state->versions; version; version = version->next) {
        /* One that is retired already may have frames that still trust what is only now broken. */
        bool is_stale = is_broken(patch, version);
        if (is_stale) interp_code_mark_stale(version->code);
        if (is_stale && version->machine_code) jit_mark_stale(version->machine_code);
        version->has_old_body |= is_replaced;
        version->is_retired |= is_replaced || is_stale;
        loses_entry |= version->is_retired && state->method->entry == version->entry;
        if (!latest && !version->is_retired && tier_may_be_entry(version)) latest = version;
    }
    /* Code of an earlier stage has run out of its count, and so is promoted again at its next call. */
    if (loses_entry) tier_set_entry(state->method, latest);
    if (is_replaced) {
        BASE_STORE_RELEASE(&state->profile, NULL);
        state->has_hot_loop = false;
    }
}

static bool is_held(const tier_patch *patch, const void *start)
{
    return gc_extent_is_held(patch->extents.items, patch->extents.count, start);
}

static bool is_in_use(const tier_patch *patch, const tier_version *version)
{
    for (uint32_t i = 0; i < version->counter_count; i++)
        if (version->counters[i].is_queued) return true;
    return is_held(patch, version) || is_held(patch, version->code) ||
           (version->machine_code && is_held(patch, jit_extent_of(version->machine_code).code));
}

/* An optimized loop may hand its frame to any profiling loop that was current when it was compiled. */
static bool may_be_left_for(const tier_version *target)
{
    if (target->stage != TIER_PROFILING || target->start == TIER_AT_ENTRY) return false;
    for (const tier_version *version = target->state->versions; version != target; version = version->next)
        if (!version->is_unreachable && version->stage == TIER_OPTIMIZED && version->start != TIER_AT_ENTRY &&
            version->body_number == target->body_number)
            return true;
    return false;
}

void tier_patch_commit(tier_patch *patch)
{
    BASE_ASSERT(base_mutex_is_held(&tier_lock));
    BASE_STORE_RELEASE(&tier_generation, tier_generation + 1);
    for (uint32_t i = 0; i < patch->states.count; i++) {
        tier_state *state = patch->states.items[i];
        for (tier_version *version = state->versions; version; version = version->next)
            version->is_unreachable =
                version->is_retired && !is_in_use(patch, version) && !may_be_left_for(version);
        retire(patch, state);
        state->body_number += has_new_body(patch, state->method);
    }
}

/* ---- Freeing ---- */

static void free_unreachable(tier_state *state)
{
    for (tier_version **link = &state->versions; *link;) {
        tier_version *version = *link;
        if (version->is_unreachable) {
            *link = version->next;
            tier_version_free(version);
        } else {
            link = &version->next;
        }
    }
}

static bool is_written_to(const tier_state *state, const opt_profile *profile)
{
    for (const tier_version *version = state->versions; version; version = version->next)
        if (version->stage == TIER_PROFILING && version->body_number == profile->body_number) return true;
    return false;
}

static void free_old_profiles(tier_state *state)
{
    for (opt_profile **link = &state->profiles, *profile; (profile = *link);) {
        if (profile == state->profile || is_written_to(state, profile)) {
            link = &profile->next;
        } else {
            *link = profile->next;
            base_free(profile);
        }
    }
}

void tier_patch_end(tier_patch *patch)
{
    /* A compilation that starts after this finds only current profiles. */
    bool are_profiles_unread = BASE_FETCH_ADD(&tier_compilations, 0) == 0;
    for (uint32_t i = 0; i < patch->states.count; i++) {
        free_unreachable(patch->states.items[i]);
        if (are_profiles_unread) free_old_profiles(patch->states.items[i]);
    }
    /* A compilation that began after the world restarted may have read flags that were not yet updated. */
    BASE_STORE_RELEASE(&tier_generation, tier_generation + 1);
    base_mutex_unlock(&tier_lock);
    BASE_VECTOR_FREE(patch->states);
}

static void commit_with_world_stopped(void *patch)
{
    tier_patch_commit(patch);
}

void tier_outdate_all(void)
{
    tier_patch patch = {.outdates_all = true};
    if (tier_patch_begin(&patch))
        gc_inspect_stacks(patch.extents.items, patch.extents.count, commit_with_world_stopped, &patch);
    else
        vm_log(VM_LOG_WARNING, "Memory ran out, so optimized code may not see all of a patch.");
    tier_patch_end(&patch);
    BASE_VECTOR_FREE(patch.extents);
}
