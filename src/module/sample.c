#include "module/sample.h"

#include "module/internal.h"

void module_sample_frames(const vm_activation *activation, void (*visit)(void *context, const void *body),
                          void *context)
{
    if (activation->kind != &module_runtime_table.activation_kind) return;
    const module_activation *run = (const module_activation *)activation;
    for (const module_frame *frame = run->innermost; frame != &run->base; frame = frame->caller)
        visit(context, frame->cells);
}

vm_method *module_method_of(const void *body)
{
    for (const native_module *module = module_added_list(); module; module = module->next)
        for (const module_binding *binding = BASE_LOAD_ACQUIRE(&module->patchable); binding;
             binding = binding->next)
            if (binding->cells == body) return binding->method;
    return NULL;
}

bool module_list_calls(const vm_activation *activation, void (*visit)(void *context, module_call call),
                       void *context)
{
    if (activation->kind != &module_runtime_table.activation_kind) return false;
    const module_activation *run = (const module_activation *)activation;
    for (const module_frame *frame = run->innermost; frame != &run->base; frame = frame->caller)
        if (frame->site != MODULE_THREW) visit(context, (module_call){frame->cells, frame->site});
    return true;
}

void module_describe_call(module_call call, void (*visit)(void *context, const vm_frame *frame),
                          void *context)
{
    module_activation run = {0};
    module_frame copy = {.caller = &run.base, .cells = (module_word *)call.body, .site = call.site};
    run.innermost = &copy;
    for (vm_frame frame = {.activation = &run.link}; module_next_frame(&frame);)
        visit(context, &frame);
}
