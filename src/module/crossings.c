/* Counts the calls between native bodies and other code. The counts are racy, which costs only precision. */
#include "module/internal.h"

enum {
    /* A call out reports the whole run of frames, and so is given longer. It is a power of two. */
    CALLS_OUT_IN_PERIOD = 256
};

module_crossing_hook *module_crossing_watcher;
static uint32_t calls_in_period;

void module_watch_crossings(module_crossing_hook *hook, uint32_t period)
{
    BASE_STORE_RELAXED(&calls_in_period, BASE_MAX(period, 1U));
    BASE_STORE_RELEASE(&module_crossing_watcher, hook);
}

static void report(const module_binding *binding, uint32_t times)
{
    module_crossing_hook *hook = BASE_LOAD_ACQUIRE(&module_crossing_watcher);
    hook(binding->method, times);
}

static uint32_t count(uint32_t *calls)
{
    uint32_t total = BASE_LOAD_RELAXED(calls) + 1;
    BASE_STORE_RELAXED(calls, total);
    return total;
}

/* A host's call costs the same whatever code it reaches. */
static bool has_managed_caller(void)
{
    vm_frame caller = {0};
    return vm_stack_next_raw(&caller) && caller.method;
}

static const void *count_and_call(vm_thread *thread, void *argument, vm_slot *slots)
{
    module_binding *binding = argument;
    uint32_t calls = count(&binding->calls_in), period = BASE_LOAD_RELAXED(&calls_in_period);
    if (calls % period == 0 && has_managed_caller()) report(binding, calls / period);
    module_binding_thunk(binding)(thread, binding->method, slots);
    return NULL;
}

interp_code *module_make_bridge(module_binding *binding)
{
    return BASE_LOAD_ACQUIRE(&module_crossing_watcher)
               ? interp_bridge_to(binding->method, count_and_call, binding, 0, NULL)
               : interp_bridge(binding->method, module_binding_thunk(binding), NULL);
}

void module_count_call_out(const module_frame *caller)
{
    const module_frame *base = &((const module_activation *)caller->thread->activation)->base;
    if (caller == base) return;
    uint32_t calls = count(&module_binding_of(caller->cells)->calls_out);
    for (; calls % CALLS_OUT_IN_PERIOD == 0 && caller != base; caller = caller->caller)
        report(module_binding_of(caller->cells), calls / CALLS_OUT_IN_PERIOD);
}
