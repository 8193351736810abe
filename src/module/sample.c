#include "module/sample.h"

#include "module/internal.h"

void native_module_sample_frames(const vm_thread *thread, const vm_activation *activation,
                                 const void *stack_base, void (*visit)(void *context, const void *body),
                                 void *context)
{
    if (activation->kind != &native_module_runtime.activation_kind) return;
    const native_activation *run = (const native_activation *)activation;
    /* The C compiler may have put several frames in one of its own, in any order. */
    size_t most = ((uintptr_t)activation - (uintptr_t)thread->native_stack_limit) / sizeof(native_frame);
    for (const native_frame *frame = run->innermost;
         most-- && frame != &run->base && vm_is_on_stack(thread, frame, stack_base) &&
         frame->thread == thread;
         frame = frame->caller)
        visit(context, frame->cells);
}

vm_method *native_module_method_of(const void *body)
{
    for (const native_module *module = native_modules(); module; module = module->next)
        for (const native_binding *binding = BASE_LOAD_ACQUIRE(&module->patchable); binding;
             binding = binding->next)
            if (binding->cells == body) return binding->method;
    return NULL;
}
