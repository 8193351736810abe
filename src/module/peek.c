#include "module/peek.h"

#include "module/internal.h"
#include "vm/exceptions/exception.h"

enum {
    SEARCHED_STACK = 64 << 10, /* Bytes above the stack pointer. */
    LAST_BODY_SIZE = 1024,     /* A guess, since nothing says where a module's last body ends. */
};

bool module_owns_activation(const vm_activation *activation)
{
    return activation->kind == &module_runtime_table.activation_kind;
}

static bool visit_frame(const module_frame *frame, bool has_site, module_call_visitor *visit, void *context)
{
    const module_binding *binding = module_binding_of(frame->cells);
    const uint32_t *words = binding->module->words;
    module_call call = {binding->module, .il_offset = MODULE_UNKNOWN_OFFSET, .host = binding->method};
    if (has_site && frame->site >= 0) {
        const module_site_record *site =
            (const module_site_record *)(words + binding->body->sites) + frame->site;
        const module_inlined_record *inlined = (const void *)(words + binding->body->inlined);
        call.il_offset = site->il_offset;
        call.is_inlined = true;
        for (uint32_t index = site->inlined; index != MODULE_NONE; index = inlined[index].caller) {
            call.symbol = inlined[index].method;
            if (!visit(context, &call)) return false;
            call.il_offset = inlined[index].caller_il_offset;
        }
    }
    call.symbol = binding->body->method;
    call.is_inlined = false;
    return visit(context, &call);
}

static bool visit_from(const module_activation *run, const module_frame *frame, module_call_visitor *visit,
                       void *context)
{
    for (; frame != &run->base; frame = frame->caller)
        if (!visit_frame(frame, true, visit, context)) return false;
    return true;
}

bool module_peek_calls(const vm_activation *activation, module_call_visitor *visit, void *context)
{
    const module_activation *run = (const module_activation *)activation;
    return visit_from(run, run->innermost, visit, context);
}

/* ---- After a fault ---- */

/* The body whose machine code has this address. Its result's module is NULL if there is none. */
static module_call body_at(uintptr_t address)
{
    for (const native_module *module = module_added_list(); module; module = module->next) {
        module_call found = {.il_offset = MODULE_UNKNOWN_OFFSET};
        uintptr_t nearest = 0, last = 0;
        for (uint32_t i = 0; i < module->header->bodies.count; i++) {
            const module_body_record *body = MODULE_RECORD(module, module_body_record, bodies, i);
            uintptr_t start = (uintptr_t)module->image->contents->units[body->unit]->function(body->function);
            last = BASE_MAX(last, start);
            if (start > address || start < nearest) continue;
            nearest = start;
            found.module = module;
            found.symbol = body->method;
        }
        if (found.module && address < last + LAST_BODY_SIZE) return found;
    }
    return (module_call){0};
}

static BASE_READS_STACKS bool looks_like_frame(const module_activation *run, const module_frame *frame,
                                               uintptr_t lowest)
{
    if ((uintptr_t)frame < lowest || (uintptr_t)(frame + 1) > (uintptr_t)run ||
        !base_crash_can_read(frame, sizeof *frame) || frame->thread != run->base.thread ||
        !base_crash_can_read(frame->cells, MODULE_FIRST_SYMBOL_CELL * sizeof(module_word)))
        return false;
    const module_binding *binding = module_binding_of(frame->cells);
    return base_crash_can_read(binding, sizeof *binding) && binding->cells == frame->cells;
}

/* How many frames lead from this one to the activation, or 0 if they do not. */
static BASE_READS_STACKS size_t depth_of(const module_activation *run, const module_frame *frame,
                                         uintptr_t lowest)
{
    size_t depth = 0, most = ((uintptr_t)run - lowest) / sizeof *frame;
    for (; frame != &run->base; frame = frame->caller)
        if (depth++ == most || !looks_like_frame(run, frame, lowest)) return 0;
    return depth;
}

/* The C compiler may have put several frames in one of its own, in any order. So the search goes on for as
 * long as it finds callees of what it has. */
static BASE_READS_STACKS const module_frame *find_innermost(const module_activation *run, uintptr_t lowest)
{
    const module_frame *found = &run->base;
    uintptr_t end = BASE_MIN((uintptr_t)run, lowest + SEARCHED_STACK);
    for (uintptr_t at = lowest; at < end; at += sizeof(void *)) {
        const module_frame *frame = (const module_frame *)at;
        if (found == &run->base ? depth_of(run, frame, lowest) != 0
                                : looks_like_frame(run, frame, lowest) && frame->caller == found) {
            found = frame;
            at = lowest - sizeof(void *);
        }
    }
    return found;
}

bool module_guess_calls(const vm_activation *activation, const base_crash_context *crash,
                        module_call_visitor *visit, void *context)
{
    const module_activation *run = (const module_activation *)activation;
    if (!crash->stack || crash->stack > (uintptr_t)run) return true;
    const module_frame *frame = find_innermost(run, base_align(crash->stack, sizeof(void *)));
    const module_binding *binding = frame == &run->base ? NULL : module_binding_of(frame->cells);
    /* A body that has called nothing yet has no frame. */
    module_call running = body_at(crash->instruction);
    bool is_leaf = running.module &&
                   !(binding && binding->module == running.module && binding->body->method == running.symbol);
    if (is_leaf && !visit(context, &running)) return false;
    bool has_called = is_leaf || (!running.module && frame == run->innermost);
    return !binding ||
           (visit_frame(frame, has_called, visit, context) && visit_from(run, frame->caller, visit, context));
}

/* ---- Methods ---- */

vm_method *module_call_known_method(const module_call *call)
{
    if (call->host && !call->is_inlined) return call->host;
    return BASE_LOAD_ACQUIRE(&call->module->symbols[call->symbol]);
}

vm_module *module_call_definition(const module_call *call, meta_token *token)
{
    const module_symbol_record *symbols = MODULE_RECORD(call->module, module_symbol_record, symbols, 0);
    const module_symbol_record *symbol = &symbols[call->symbol];
    if (symbol->kind == MODULE_SYMBOL_METHOD_INSTANCE) symbol = &symbols[symbol->subject];
    if (symbol->kind != MODULE_SYMBOL_METHOD) return NULL;
    const module_role *role = &call->module->roles[symbol->small];
    *token = symbol->detail;
    return BASE_LOAD_ACQUIRE(&role->identity) == MODULE_HOLDS ? role->assembly->module : NULL;
}

vm_method *module_call_load_method(const module_call *call)
{
    module_arguments arguments;
    if (call->host) module_method_arguments(call->host, &arguments);
    vm_method *method =
        module_resolve((native_module *)call->module, call->symbol, call->host ? &arguments : NULL, NULL);
    if (!method) vm_exception_take();
    return method;
}
