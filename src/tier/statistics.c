#include "module/sharing.h"
#include "tier/state.h"
#include "vm/types/name.h"

/* ---- Profiles. Other threads may be counting. ---- */

/* Appends nothing for what no profile can name. */
static void print_target_name(base_text *name, const opt_call_record *record, void *target)
{
    if (!record->is_virtual)
        module_print_body_name(name, target);
    else if (((vm_class *)target)->kind <= VM_CLASS_INSTANCE)
        module_print_class_name(name, target);
}

static void print_site(base_text *text, const opt_call_record *record)
{
    base_text_printf(text, "{\"offset\": %u, \"calls\": %u, \"%s\": [", record->il_offset,
                     BASE_LOAD_RELAXED(&record->total), record->is_virtual ? "classes" : "methods");
    base_text name = {0};
    const char *separator = "";
    for (uint32_t i = 0; i < OPT_TARGETS; i++) {
        void *target = BASE_LOAD_ACQUIRE(&record->targets[i]);
        base_text_truncate(&name, 0);
        if (target) print_target_name(&name, record, target);
        if (!*base_text_string(&name)) continue;
        base_text_printf(text, "%s[", separator);
        base_text_append_json_string(text, base_text_string(&name));
        base_text_printf(text, ", %u]", BASE_LOAD_RELAXED(&record->counts[i]));
        separator = ", ";
    }
    base_text_append(text, "]}");
    text->failed |= name.failed;
    base_text_free(&name);
}

static void print_profile(base_text *text, const vm_method *method, const opt_profile *profile)
{
    base_text_printf(text, ", \"profile\": {\"il_bytes\": %u, \"calls\": %u, \"blocks\": [",
                     opt_il_size(method), BASE_LOAD_RELAXED(&profile->entries));
    for (uint32_t i = 0; i < profile->block_count; i++)
        base_text_printf(text, "%s[%u, %u]", i ? ", " : "", profile->blocks[i].il_offset,
                         BASE_LOAD_RELAXED(&profile->blocks[i].count));
    base_text_append(text, "], \"sites\": [");
    const char *separator = "";
    for (uint32_t i = 0; i < profile->call_count; i++) {
        if (!BASE_LOAD_RELAXED(&profile->calls[i].total)) continue;
        base_text_append(text, separator);
        print_site(text, &profile->calls[i]);
        separator = ", ";
    }
    base_text_append(text, "]}");
}

/* ---- Methods ---- */

static void print_machine_code(base_text *text, const tier_state *state)
{
    size_t bytes = 0;
    const char *refusal = NULL;
    for (const tier_version *version = state->versions; version; version = version->next) {
        if (version->machine_code) bytes += jit_extent_of(version->machine_code).size;
        if (!refusal && !version->is_retired) refusal = version->refusal;
    }
    if (bytes) base_text_printf(text, ", \"machine_code_bytes\": %zu", bytes);
    if (!refusal) return;
    base_text_append(text, ", \"not_compiled\": ");
    base_text_append_json_string(text, refusal);
}

static void print_method(base_text *text, const tier_state *state)
{
    bool is_optimized = false;
    size_t bytes = 0;
    for (const tier_version *version = state->versions; version; version = version->next) {
        is_optimized |= version->stage == TIER_OPTIMIZED;
        bytes += interp_code_size(version->code);
    }
    base_text name = {0};
    vm_method_print(&name, state->method);
    base_text_append(text, "  {\"assembly\": ");
    base_text_append_json_string(text, state->method->module->assembly->name);
    base_text_append(text, ", \"method\": ");
    base_text_append_json_string(text, base_text_string(&name));
    base_text_truncate(&name, 0);
    module_print_body_name(&name, state->method);
    base_text_append(text, ", \"body\": ");
    base_text_append_json_string(text, base_text_string(&name));
    print_machine_code(text, state);
    base_text_printf(text, ", \"tier\": %d, \"osr\": %s, \"code_bytes\": %zu", is_optimized,
                     state->has_left_loop ? "true" : "false", bytes);
    if (state->profile && state->method->kind == VM_METHOD_IL)
        print_profile(text, state->method, state->profile);
    base_text_append_char(text, '}');
    text->failed |= name.failed;
    base_text_free(&name);
}

void tier_print_statistics(base_text *text)
{
    const char *separator = "\n";
    base_text_printf(text, "{\"version\": %d, \"interpreted\": [", TIER_STATISTICS_VERSION);
    base_mutex_lock(&tier_lock);
    for (const tier_state *state = tier_states; state; state = state->next) {
        if (!state->versions || vm_method_is_adapter(state->method)) continue;
        base_text_append(text, separator);
        print_method(text, state);
        separator = ",\n";
    }
    base_mutex_unlock(&tier_lock);
    base_text_append(text, "\n]}\n");
}
