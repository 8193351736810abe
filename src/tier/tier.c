/* A method's first code. */
#include "module/module.h"
#include "tier/state.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/types/initializer.h"

tier_stage tier_first_stage(const vm_method *method)
{
    tier_mode mode = tier_current_settings().mode;
    if (mode == TIER_NEVER_OPTIMIZE || (method->implementation & META_IMPL_NO_OPTIMIZATION))
        return TIER_PLAIN;
    if (mode == TIER_ALWAYS_OPTIMIZE) return TIER_OPTIMIZED;
    if (mode == TIER_KEEP_PROFILING) return TIER_PROFILING;
    if (method->module->assembly->is_debuggable) return TIER_PLAIN;
    return method->implementation & META_IMPL_AGGRESSIVE_OPTIMIZATION ? TIER_OPTIMIZED : TIER_COUNTING;
}

/* Also succeeds where another thread or a patch came between. */
static bool compile_first(vm_method *method, base_error *error)
{
    tier_state *state = tier_state_of(method, error);
    if (!state) return false;
    tier_stage stage = tier_first_stage(method);
    if (!BASE_LOAD_RELAXED(&state->has_left_module))
        tier_note_first_call();
    else if (stage == TIER_COUNTING)
        stage = TIER_PROFILING;
    if (tier_compile(state, stage, TIER_AT_ENTRY, NULL, error) || error->kind == BASE_ERROR_NONE) return true;
    if (stage != TIER_OPTIMIZED || error->kind == BASE_ERROR_EXCEPTION) return false;
    tier_report_failure(method, error);
    return tier_compile(state, TIER_PLAIN, TIER_AT_ENTRY, NULL, error) || error->kind == BASE_ERROR_NONE;
}

/* Neither C nor machine code promises tail calls. The framework makes none. */
bool tier_may_relay_tail_call(const vm_method *method)
{
    if (method->kind == VM_METHOD_UNBOXING) return !method->target->module->assembly->is_framework;
    return method->kind == VM_METHOD_OPEN_STATIC || method->kind == VM_METHOD_OPEN_VIRTUAL ||
           method->kind == VM_METHOD_DELEGATE_INVOKE;
}

static bool has_left_module(const vm_method *method)
{
    const tier_state *state = BASE_LOAD_ACQUIRE(&method->tier);
    return state && BASE_LOAD_RELAXED(&state->has_left_module);
}

static const void *prepare(vm_method *method)
{
    if (!vm_assembly_initialize(method->module->assembly)) return NULL;
    tier_makes_machine_code(); /* If so, each entry to a native body counts its calls. */
    for (;;) {
        const void *entry = BASE_LOAD_ACQUIRE(&method->entry);
        if (entry != vm_hooks.first_entry) return entry;
        const void *native = module_entry(method);
        if (native && !tier_may_relay_tail_call(method) && !has_left_module(method)) {
            BASE_COMPARE_EXCHANGE(&method->entry, &entry, native);
            continue;
        }
        base_error error;
        if (!compile_first(method, &error)) {
            vm_throw_error(&error);
            return NULL;
        }
    }
}

const void *tier_prepare(vm_method *method)
{
    int saved_errno = base_thread_get_errno();
    const void *entry = prepare(method);
    base_thread_set_errno(saved_errno);
    return entry;
}
