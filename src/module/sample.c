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
