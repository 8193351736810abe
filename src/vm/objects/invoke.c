#include "vm/objects/invoke.h"

#include "vm/debugger.h"
#include "vm/exceptions/abort.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/known.h"
#include "vm/objects/delegate.h"
#include "vm/types/initializer.h"
#include "vm/types/name.h"

#include <string.h>

typedef struct barrier {
    vm_activation activation;
    bool is_outermost;
    obj_object *reported; /* A finally block may throw another in its place. */
} barrier;

static void report_unhandled(barrier *self, obj_object *exception)
{
    static vm_corelib_name raise_event = VM_CORELIB_METHOD("System.AppContext", "OnUnhandledException", 1);
    if (exception == self->reported || vm_abort_current()) return;
    vm_method *method = self->reported ? NULL : vm_corelib_method(&raise_event);
    self->reported = exception;
    if (method) vm_invoke(method, &(vm_slot){.object = exception}, 1, NULL);
    vm_exception_take();
    vm_hooks.unhandled_exception(exception);
}

static bool barrier_next_frame(vm_frame *frame)
{
    if (frame->position) return false;
    frame->position = frame->activation;
    return true;
}

static uintptr_t barrier_find_handler(const vm_frame *frame, obj_object *exception)
{
    barrier *self = (barrier *)frame->activation;
    /* After an overflow there is no room to report until the stack has unwound. */
    if (vm_exception_is_stack_overflow(exception)) return (uintptr_t)self;
    /* To a debugger, one that leaves a call by the host is unhandled too. */
    const vm_debugger *debugger = vm_debugger_get();
    if (debugger && (self->is_outermost || !self->activation.parent)) debugger->unhandled(exception);
    if (self->is_outermost) report_unhandled(self, exception);
    return (uintptr_t)self;
}

static const vm_activation_kind barrier_kind = {.next_frame = barrier_next_frame,
                                                .find_handler = barrier_find_handler};

/* The stack may still be full: only the frames above the barrier have unwound. */
static BASE_NOINLINE bool end_unhandled(barrier *self)
{
    vm_thread *thread = vm_thread_current();
    if (vm_abort_current()) return false;
    obj_object *exception = vm_exception_take();
    vm_thread_open_reserve(thread);
    report_unhandled(self, exception);
    if (vm_hooks.exits_after_unhandled) vm_hooks.exit_requested(VM_ABORT_STATUS);
    vm_thread_close_reserve(thread);
    return vm_exception_resume(exception);
}

void vm_report_unhandled(void)
{
    end_unhandled(&(barrier){0});
}

typedef struct invocation {
    vm_method *method;
    const vm_slot *arguments;
    size_t count;
    vm_slot *result;
    bool is_outermost;
    bool has_returned;
} invocation;

static void invoke_again(void *argument)
{
    invocation *call = argument;
    call->has_returned = (call->is_outermost ? vm_invoke_outermost : vm_invoke)(call->method, call->arguments,
                                                                                call->count, call->result);
}

/* The stack is full, or is not one whose end is known. */
static BASE_NOINLINE bool invoke_without_room(vm_method *method, const vm_slot *arguments, size_t count,
                                              vm_slot *result, bool outermost)
{
    vm_thread *thread = vm_thread_current();
    invocation call = {method, arguments, count, result, outermost, false};
    bool is_foreign = vm_thread_is_on_foreign_stack(thread, &call);
    if (is_foreign && vm_thread_run_on_spare_stack(thread, invoke_again, &call)) return call.has_returned;
    vm_throw_fault(is_foreign ? VM_FAULT_OUT_OF_MEMORY : VM_FAULT_STACK_OVERFLOW);
    return outermost && end_unhandled(&(barrier){0});
}

BASE_INLINE bool invoke(vm_method *method, const vm_slot *arguments, size_t count, vm_slot *result,
                        bool outermost)
{
    vm_thread *thread = vm_thread_current();
    BASE_ASSERT(!thread->exception);
    barrier self = {{.parent = thread->activation, .kind = &barrier_kind}, outermost, NULL};
    if (BASE_UNLIKELY(!vm_thread_has_room_at(thread, &self)))
        return invoke_without_room(method, arguments, count, result, outermost);
    if (BASE_UNLIKELY(thread->forbids_managed_code))
        return vm_throw_new("System.InvalidOperationException", "%s cannot run on the compiler's thread",
                            vm_method_name(method).text);

    thread->activation = &self.activation;
    bool returned = vm_hooks.execute(thread, method, arguments, count, result);
    thread->activation = self.activation.parent;
    if (BASE_LIKELY(returned)) return true;

    thread->catch_target = 0;
    return outermost && end_unhandled(&self);
}

bool vm_invoke(vm_method *method, const vm_slot *arguments, size_t count, vm_slot *result)
{
    return invoke(method, arguments, count, result, false);
}

bool vm_invoke_outermost(vm_method *method, const vm_slot *arguments, size_t count, vm_slot *result)
{
    return invoke(method, arguments, count, result, true);
}

bool vm_invoke_virtual(vm_method *declared, const vm_slot *arguments, size_t count, vm_slot *result)
{
    if (!arguments[0].object) return vm_throw_fault(VM_FAULT_NULL_REFERENCE);
    vm_method *method = obj_dispatch(arguments[0].object, declared);
    return method && vm_invoke(method, arguments, count, result);
}

static bool invoke_on(void *self, vm_method *method, const vm_slot *arguments, size_t count, vm_slot *result)
{
    vm_slot slots[count + 1];
    slots[0].pointer = self;
    if (count) memcpy(slots + 1, arguments, count * sizeof *slots);
    return vm_invoke(method, slots, count + 1, result);
}

bool vm_invoke_delegate(obj_object *delegate, const vm_slot *arguments, size_t count, vm_slot *result)
{
    BASE_ASSERT(delegate);
    const obj_delegate *fields = (obj_delegate *)delegate;
    return invoke_on(fields->target, fields->method, arguments, count, result);
}

obj_object *vm_construct(vm_method *constructor, const vm_slot *arguments, size_t count)
{
    base_error error;
    vm_class *class = constructor->owner;
    if (!vm_class_load(class, &error)) {
        vm_throw_error(&error);
        return NULL;
    }
    obj_object *object = vm_class_initialize(class) ? obj_new(class) : NULL;
    if (!object) return NULL;
    void *self = vm_class_is(class, VM_CLASS_VALUE_TYPE) ? obj_data(object) : object;
    return invoke_on(self, constructor, arguments, count, NULL) ? object : NULL;
}

size_t vm_slots_from_value(vm_slot *slots, const vm_class *class, const void *value)
{
    BASE_ASSERT(vm_class_is_built(class));
    switch (class->storage) {
    case VM_STORAGE_VOID: return 0;
    case VM_STORAGE_I1: slots->i8 = *(const int8_t *)value; return 1;
    case VM_STORAGE_U1: slots->i8 = *(const uint8_t *)value; return 1;
    case VM_STORAGE_I2: slots->i8 = (int16_t)base_read16(value); return 1;
    case VM_STORAGE_U2: slots->i8 = base_read16(value); return 1;
    default: break;
    }
    size_t count = vm_class_slot_count(class);
    slots[count - 1].u8 = 0;
    memcpy(slots, value, class->size);
    return count;
}
