#include "module/sharing.h"
#include "tier/state.h"
#include "vm/types/name.h"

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
    base_text_printf(text, ", \"tier\": %d, \"osr\": %s, \"code_bytes\": %zu}", is_optimized,
                     state->has_left_loop ? "true" : "false", bytes);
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
