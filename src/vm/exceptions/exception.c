/* Raising an exception, and the first pass. throw.c makes the exceptions that the runtime itself throws. */
#include "vm/exceptions/exception.h"

#include "vm/debugger.h"
#include "vm/exceptions/abort.h"
#include "vm/known.h"
#include "vm/objects/invoke.h"
#include "vm/objects/object.h"
#include "vm/threads/poll.h"
#include "vm/types/dispatch.h"
#include "vm/types/field.h"
#include "vm/types/name.h"

/* How the pending exception came to be pending. */
typedef enum origin {
    ORIGIN_RESUMED, /* Already searched once; C code passed it on. */
    ORIGIN_THROWN,
    ORIGIN_RETHROWN,
    ORIGIN_DISPATCHED, /* By ExceptionDispatchInfo. */
} origin;

enum {
    OVERFLOW_TRACE_LIMIT = 100
};

static uint32_t thrown_count;

static bool raise_from(obj_object *exception, origin from)
{
    vm_thread *thread = vm_thread_current();
    thread->exception = exception;
    thread->catch_target = 0;
    thread->exception_origin = (uint8_t)from;
    return false;
}

bool vm_throw(obj_object *exception)
{
    static vm_corelib_name wrap =
        VM_CORELIB_METHOD("System.Runtime.CompilerServices.RuntimeWrappedException", ".ctor", 1);
    bool dispatched = vm_thread_current()->keeps_next_trace;
    vm_thread_current()->keeps_next_trace = false;
    if (!exception) return vm_throw_fault(VM_FAULT_NULL_REFERENCE);
    if (!vm_class_derives_from(exception->class, vm_known.exception)) {
        vm_method *constructor = vm_corelib_method(&wrap);
        exception = constructor ? vm_construct(constructor, &(vm_slot){.object = exception}, 1) : NULL;
        if (!exception) return false;
    }
    if (!dispatched) *vm_exception_trace_field(exception) = NULL;
    BASE_FETCH_ADD(&thrown_count, 1);
    return raise_from(exception, dispatched ? ORIGIN_DISPATCHED : ORIGIN_THROWN);
}

bool vm_rethrow(obj_object *exception)
{
    BASE_FETCH_ADD(&thrown_count, 1);
    return raise_from(exception, ORIGIN_RETHROWN);
}

bool vm_exception_resume(obj_object *exception)
{
    return raise_from(exception, ORIGIN_RESUMED);
}

obj_object *vm_exception_take(void)
{
    obj_object *exception = vm_thread_current()->exception;
    raise_from(NULL, ORIGIN_RESUMED);
    return exception;
}

void vm_exception_keep_next_trace(void)
{
    vm_thread_current()->keeps_next_trace = true;
}

uint32_t vm_exception_count(void)
{
    return BASE_LOAD_RELAXED(&thrown_count);
}

static obj_object *first_chance_handlers(void)
{
    static vm_corelib_name event = VM_CORELIB_FIELD("System.AppContext", "FirstChanceException");
    static obj_object **known_address;
    obj_object **address = BASE_LOAD_ACQUIRE(&known_address);
    if (BASE_UNLIKELY(!address)) {
        vm_field *field = vm_corelib_field(&event);
        address = field ? vm_field_static_address(field, NULL) : NULL;
        vm_exception_take();
        if (!address) return NULL;
        BASE_STORE_RELEASE(&known_address, address);
    }
    return BASE_LOAD_ACQUIRE(address);
}

/* Tells a debugger, and raises AppDomain.FirstChanceException. What a handler throws is dropped. */
static void announce(obj_object *exception)
{
    static vm_corelib_name create =
        VM_CORELIB_METHOD("System.Runtime.ExceptionServices.FirstChanceExceptionEventArgs", ".ctor", 1);
    const vm_debugger *debugger = vm_debugger_get();
    if (BASE_UNLIKELY(debugger)) debugger->thrown(exception);
    obj_object *handlers = first_chance_handlers();
    if (BASE_LIKELY(!handlers) || vm_abort_current() >= VM_ABORT_PAST_APP) return;
    vm_method *constructor = vm_corelib_method(&create);
    obj_object *event = constructor ? vm_construct(constructor, &(vm_slot){.object = exception}, 1) : NULL;
    if (event) vm_invoke_delegate(handlers, (vm_slot[]){{.object = NULL}, {.object = event}}, 2, NULL);
    vm_exception_take();
}

static bool may_catch(const vm_frame *frame)
{
    vm_abort_force force = vm_abort_current();
    return BASE_LIKELY(force < VM_ABORT_PAST_APP) || !frame->method ||
           (force == VM_ABORT_PAST_APP && frame->method->module->assembly->is_framework);
}

void vm_exception_search(vm_thread *thread)
{
    BASE_ASSERT(thread == vm_thread_current() && thread->exception);
    if (thread->catch_target) return;
    origin from = (origin)thread->exception_origin;
    obj_object *exception = vm_exception_take();
    /* A loop may be made of nothing but throws and handlers. */
    if (vm_poll_is_requested(thread) && !vm_exception_is_stack_overflow(exception) && !vm_poll(thread)) {
        from = (origin)thread->exception_origin;
        exception = vm_exception_take();
    }
    bool overflow = vm_exception_is_stack_overflow(exception);
    vm_trace_recorder recorder = {.trace = vm_exception_trace_field(exception),
                                  .after_dispatch = from == ORIGIN_DISPATCHED};
    uint32_t limit = UINT32_MAX;
    if (overflow) limit = *recorder.trace ? 0 : OVERFLOW_TRACE_LIMIT;
    if (vm_exception_is_reserved(exception)) limit = 0;

    vm_thread_open_reserve(thread);
    uintptr_t target = 0;
    bool is_first = true;
    for (vm_frame frame = {0}; !target && vm_stack_next_raw(&frame);) {
        if (frame.method && !vm_method_is_adapter(frame.method)) {
            /* The frame that rethrows is already in the trace, at the place where it caught. */
            bool is_recorded = is_first && from == ORIGIN_RETHROWN;
            if (!is_recorded && recorder.count < limit) vm_trace_record(&recorder, &frame);
            if (is_first && from != ORIGIN_RESUMED && !overflow) announce(exception);
            is_first = false;
        }
        if (may_catch(&frame)) target = frame.activation->kind->find_handler(&frame, exception);
    }
    vm_thread_close_reserve(thread);
    BASE_ASSERT(target);
    vm_exception_resume(exception);
    thread->catch_target = target;
}

static bool print_by_to_string(base_text *text, obj_object *exception)
{
    static vm_corelib_name to_string = VM_CORELIB_METHOD("System.Object", "ToString", 0);
    vm_method *method = vm_corelib_method(&to_string);
    vm_slot result;
    if (!method || !vm_invoke_virtual(method, &(vm_slot){.object = exception}, 1, &result)) return false;
    const obj_string *string = result.pointer;
    if (string) base_text_append_utf16(text, string->characters, string->length);
    return string != NULL;
}

static void print_from_fields(base_text *text, obj_object *exception)
{
    static vm_corelib_name message_field = VM_CORELIB_FIELD("System.Exception", "_message");
    static vm_corelib_name inner_field = VM_CORELIB_FIELD("System.Exception", "_innerException");
    enum {
        NESTING_LIMIT = 16
    };
    for (int depth = 0; exception && depth < NESTING_LIMIT; depth++) {
        if (depth) base_text_append(text, "\n ---> ");
        vm_class_print(text, exception->class);
        const obj_string *message = *(obj_string **)vm_corelib_field_in(exception, &message_field);
        if (message) {
            base_text_append(text, ": ");
            base_text_append_utf16(text, message->characters, message->length);
        }
        size_t count;
        const vm_trace_entry *entries = vm_exception_trace(exception, &count);
        for (size_t i = 0; i < count; i++) {
            base_text_append(text, "\n   at ");
            vm_method_print(text, entries[i].method);
        }
        exception = *(obj_object **)vm_corelib_field_in(exception, &inner_field);
    }
}

void vm_exception_print(base_text *text, obj_object *exception)
{
    vm_thread *thread = vm_thread_current();
    uintptr_t target = thread->catch_target;
    obj_object *pending = vm_exception_take();
    if (!print_by_to_string(text, exception)) print_from_fields(text, exception);
    vm_exception_resume(pending);
    thread->catch_target = target;
}
