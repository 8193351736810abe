#include "debug/control/code.h"

#include "debug/control/breakpoints.h"
#include "debug/control/suspension.h"
#include "module/module.h"
#include "tier/probes.h"

/* Guarded by debug_code_lock. */
static debug_probed chosen;
static bool has_steps;

static bool is_probed(const debug_module *module, uint32_t row)
{
    return module->probed && row < module->probed->count && module->probed->has[row];
}

const vm_probes *debug_probes_for(const vm_method *method, const vm_routine *routine)
{
    if (method->kind != VM_METHOD_IL || method->module->assembly->is_framework) return NULL;
    base_mutex_lock(&debug_code_lock);
    debug_module *module = debug_module_of(method->module->assembly);
    debug_body *body = module && is_probed(module, meta_token_row(method->token))
                           ? debug_body_of(module, method->token)
                           : NULL;
    if (body && !body->probes.routine) {
        body->probes.routine = routine;
        body->probes.all_armed = &debug_all_armed;
    }
    base_mutex_unlock(&debug_code_lock);
    return body ? &body->probes : NULL;
}

static vm_method_rows *new_rows(const debug_module *module)
{
    uint32_t count = meta_row_count(module->assembly->module->image, META_TABLE_METHODDEF) + 1;
    vm_method_rows *rows = base_allocate(sizeof *rows + count);
    if (rows) *rows = (vm_method_rows){.module = module->assembly->module, .count = count};
    return rows;
}

static void choose_rows(const debug_module *module, vm_method_rows *wanted)
{
    bool is_whole = chosen != DEBUG_PROBE_NOTHING &&
                    (chosen == DEBUG_PROBE_ALL || has_steps || module->assembly->is_debuggable);
    for (uint32_t row = 1; is_whole && row < wanted->count; row++)
        wanted->has[row] =
            debug_source_of(module, meta_make_token(META_TABLE_METHODDEF, row), UINT32_MAX).pdb != NULL;
    for (uint32_t i = 0; i < module->sites.count; i++)
        wanted->has[meta_token_row(module->sites.items[i].method)] = true;
}

/* Gives the methods that gain or lose their probes, or NULL. */
static vm_method_rows *choose_again(debug_module *module)
{
    vm_method_rows *wanted = new_rows(module), *changed = new_rows(module);
    bool has_changed = false;
    if (wanted && changed) {
        choose_rows(module, wanted);
        for (uint32_t row = 1; row < wanted->count; row++)
            has_changed |= changed->has[row] = wanted->has[row] != is_probed(module, row);
    }
    base_free(has_changed ? module->probed : wanted);
    if (has_changed)
        module->probed = wanted;
    else
        base_free(changed);
    return has_changed ? changed : NULL;
}

static bool recompile(void)
{
    vm_method_rows *changed = NULL, *probed = NULL;
    for (debug_module *module = debug_modules; module; module = module->next) {
        vm_method_rows *rows = choose_again(module);
        if (rows) rows->next = changed;
        if (rows) changed = rows;
        if (module->probed) module->probed->next = probed;
        if (module->probed) probed = module->probed;
    }
    /* Native code goes first, so that a method whose entry is taken away does not get its native one again.
     */
    bool is_done = !changed || (module_set_aside(probed) && tier_recompile(changed));
    for (vm_method_rows *rows; (rows = changed); base_free(rows))
        changed = rows->next;
    return is_done;
}

void debug_update_code(void)
{
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        base_mutex_lock(&debug_code_lock);
        for (vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies); assembly;
             assembly = BASE_LOAD_ACQUIRE(&assembly->next))
            debug_module_of(assembly);
        base_mutex_unlock(&debug_code_lock);
    }
    base_mutex_lock(&debug_code_lock);
    debug_bind_breakpoints();
    bool is_done = recompile();
    base_mutex_unlock(&debug_code_lock);
    if (!is_done) debug_events->output("Memory ran out, so breakpoints and steps may be missed.\n");
    debug_announce_bindings();
}

void debug_choose_probed(debug_probed choice)
{
    base_mutex_lock(&debug_code_lock);
    chosen = choice;
    has_steps = false;
    base_mutex_unlock(&debug_code_lock);
    debug_update_code();
}

void debug_probe_for_steps(bool is_stepping)
{
    base_mutex_lock(&debug_code_lock);
    bool matters = has_steps != is_stepping && chosen == DEBUG_PROBE_DEBUG_BUILDS;
    has_steps = is_stepping;
    base_mutex_unlock(&debug_code_lock);
    if (matters) debug_update_code();
}
