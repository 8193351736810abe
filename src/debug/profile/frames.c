#include "debug/profile/frames.h"

#include "interpreter/run/guess.h"
#include "jit/jit.h"

typedef struct walker {
    debug_call_visitor *visit;
    void *context;
} walker;

static bool visit_native(void *context, const module_call *native)
{
    const walker *self = context;
    debug_call call = {module_call_known_method(native), *native, native->il_offset, 0, true};
    return (call.method && vm_method_is_adapter(call.method)) || self->visit(self->context, &call);
}

static bool visit_frame(void *context, const vm_frame *frame)
{
    const walker *self = context;
    debug_call call = {frame->method,
                       .il_offset = BASE_MIN(frame->il_offset, (uint32_t)MODULE_UNKNOWN_OFFSET),
                       .edition = frame->edition, .is_native = jit_owns_activation(frame->activation)};
    return !frame->method || vm_method_is_adapter(frame->method) || self->visit(self->context, &call);
}

static bool walk_activation(walker *self, vm_activation *activation)
{
    if (module_owns_activation(activation)) return module_peek_calls(activation, visit_native, self);
    for (vm_frame frame = {.activation = activation}; activation->kind->next_frame(&frame);)
        if (!visit_frame(self, &frame)) return false;
    return true;
}

static void walk_from(walker *self, vm_activation *activation)
{
    while (activation && walk_activation(self, activation))
        activation = activation->parent;
}

void debug_walk_calls(const vm_thread *thread, debug_call_visitor *visit, void *context)
{
    walk_from(&(walker){visit, context}, thread->activation);
}

static bool walk_innermost(walker *self, const vm_thread *thread, const base_crash_context *crash)
{
    vm_activation *activation = thread->activation;
    if (module_owns_activation(activation))
        return gc_is_inside(&thread->gc) ? module_guess_calls(activation, crash, visit_native, self)
                                         : walk_activation(self, activation);
    if (jit_owns_activation(activation))
        return gc_is_inside(&thread->gc) ? jit_guess_calls(activation, crash, visit_frame, self)
                                         : walk_activation(self, activation);
    if (activation->kind != &interp_activation_kind) return true;
    interp_activation copy = *(const interp_activation *)activation;
    bool is_known = thread->stack_top ? copy.frame != NULL : interp_guess_position(thread, crash, &copy);
    return !is_known || walk_activation(self, &copy.link);
}

void debug_walk_crashed_calls(const base_crash_context *crash, debug_call_visitor *visit, void *context)
{
    const vm_thread *thread = vm_thread_current();
    walker self = {visit, context};
    if (thread && thread->activation && walk_innermost(&self, thread, crash))
        walk_from(&self, thread->activation->parent);
}
