#include "vm/threads/stack.h"

#include "vm/types/method.h"

bool vm_stack_next_raw(vm_frame *frame)
{
    if (!frame->activation) frame->activation = vm_thread_current()->activation;
    while (frame->activation) {
        if (frame->activation->kind->next_frame(frame)) return true;
        *frame = (vm_frame){.activation = frame->activation->parent};
    }
    return false;
}

bool vm_stack_next(vm_frame *frame)
{
    while (vm_stack_next_raw(frame))
        if (frame->method && !vm_method_is_adapter(frame->method)) return true;
    return false;
}
