#include "interpreter/run/machine.h"

const void *interp_code_entry(const interp_code *code)
{
    return interp_code_words(code);
}

size_t interp_code_size(const interp_code *code)
{
    return code->size;
}

bool interp_code_may_overflow(const interp_code *code)
{
    return code->frame_size > VM_FRAME_SLACK;
}

void interp_code_free(interp_code *code)
{
    if (!code) return;
    for (unsigned i = 0; i < code->clause_count; i++)
        interp_code_free(code->clauses[i].filter);
    vm_context_free_code(code);
}

void interp_code_set_edition(interp_code *code, uint32_t edition)
{
    code->edition = edition;
    for (unsigned i = 0; i < code->clause_count; i++)
        if (code->clauses[i].filter) code->clauses[i].filter->edition = edition;
}

void interp_code_mark_stale(interp_code *code)
{
    interp_handler *handler = interp_fall_back;
    for (uint32_t i = 0; i < code->guard_count; i++)
        memcpy((interp_word *)(code + 1) + code->guards[i].instruction, (const void *)&handler,
               sizeof handler);
    for (unsigned i = 0; i < code->clause_count; i++)
        if (code->clauses[i].filter) interp_code_mark_stale(code->clauses[i].filter);
}

const interp_site *interp_find_site(const interp_code *code, const interp_word *operand)
{
    size_t position = (size_t)(operand - interp_code_words(code));
    uint32_t low = 0, high = code->site_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (code->sites[middle].position <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &code->sites[low - 1] : NULL;
}

/* All of a bridge's instruction. */
typedef struct __attribute__((packed)) bridge_call {
    interp_handler *handler;
    void (*function)(void);
    interp_word result_slots;
    void *argument;
} bridge_call;

static interp_code *make_bridge(vm_method *method, bridge_call call, uint32_t slot_count, base_error *error)
{
    const vm_signature *signature = vm_method_signature(method, error);
    if (!signature || !vm_class_load(signature->result, error)) return NULL;
    uint32_t argument_slots = signature->has_this;
    for (uint32_t i = 0; i < signature->count; i++) {
        if (!vm_class_load(signature->parameters[i], error)) return NULL;
        argument_slots += vm_class_slot_count(signature->parameters[i]);
    }
    bool is_void = signature->result->storage == VM_STORAGE_VOID;
    uint32_t result_slots = is_void ? 0 : vm_class_slot_count(signature->result);
    uint32_t frame_size =
        BASE_MAX(BASE_MAX(argument_slots, result_slots), slot_count) * (uint32_t)sizeof(vm_slot);

    struct bridge {
        interp_code code;
        struct __attribute__((packed)) {
            interp_handler *handler;
            interp_word frame_end;
        } check;
        bridge_call call;
    } *bridge = vm_context_allocate_code(method->context, sizeof *bridge);
    if (!bridge) return base_fail_out_of_memory(error), NULL;
    bridge->code = (interp_code){.frame_size = frame_size, .dynamic_mark = -1, .size = sizeof *bridge};
    call.result_slots = result_slots;
    if (frame_size > VM_FRAME_SLACK) {
        bridge->check.handler = interp_step_handlers[INTERP_STEP_CHECK_FRAME_];
        bridge->check.frame_end = frame_size;
        bridge->call = call;
    } else {
        memcpy(&bridge->code + 1, &call, sizeof call);
    }
    return &bridge->code;
}

interp_code *interp_bridge(vm_method *method, interp_native_thunk *thunk, base_error *error)
{
    return make_bridge(method, (bridge_call){interp_call_thunk, (void (*)(void))thunk, 0, NULL}, 0, error);
}

interp_code *interp_bridge_to(vm_method *method, interp_callee *callee, void *argument, uint32_t slot_count,
                              base_error *error)
{
    return make_bridge(method, (bridge_call){interp_call_callee, (void (*)(void))callee, 0, argument},
                       slot_count, error);
}
