/* The handlers that finish a step's rare cases, and those that no step names. Unless it says otherwise, each
 * finds ip at its step's own operands, and the step's source in the accumulator. */
#include "interpreter/run/run_control.h"
#include "vm/hooks.h"
#include "vm/threads/poll.h"
#include "vm/types/initializer.h"

#define SLOW_HANDLER(name)                                      \
    BASE_INLINE interp_handler *name##_body(interp_machine *m); \
    BASE_NOINLINE BASE_FAST_CALL void name(HANDLER_PARAMETERS)  \
    {                                                           \
        LOAD_MACHINE();                                         \
        GO_TO(name##_body(m));                                  \
    }                                                           \
    BASE_INLINE interp_handler *name##_body(interp_machine *m)

/* Evaluates C code that may throw. */
#define OUTSIDE(...) \
    leave(m);        \
    __VA_ARGS__;     \
    FAIL_IF(resume(m), interp_raise)

/* Ends the run. */
BASE_FAST_CALL void interp_exit(HANDLER_PARAMETERS)
{
    LOAD_MACHINE();
    m->next = NULL;
}

/* ---- Throwing. These find ip at any operand of the step. ---- */

SLOW_HANDLER(interp_raise)
{
    interp_activation *activation = (interp_activation *)m->thread->activation;
    leave(m);
    const interp_word *handler = interp_unwind(m->thread, activation);
    resume(m);
    m->frame = activation->frame;
    return handler ? jump(m, handler) : interp_exit;
}

#define THROWING_HANDLER(name, ...) \
    SLOW_HANDLER(name)              \
    {                               \
        leave(m);                   \
        __VA_ARGS__;                \
        resume(m);                  \
        return interp_raise;        \
    }

THROWING_HANDLER(interp_null_reference, vm_throw_fault(VM_FAULT_NULL_REFERENCE))
THROWING_HANDLER(interp_out_of_range, vm_throw_fault(VM_FAULT_INDEX_OUT_OF_RANGE))
THROWING_HANDLER(interp_overflow, vm_throw_fault(VM_FAULT_OVERFLOW))
THROWING_HANDLER(interp_divide_by_zero, vm_throw_fault(VM_FAULT_DIVIDE_BY_ZERO))
THROWING_HANDLER(interp_type_mismatch, vm_throw_fault(VM_FAULT_ARRAY_TYPE_MISMATCH))
THROWING_HANDLER(interp_bad_cast, obj_check_cast((obj_object *)m->word, peek_pointer(m)))
THROWING_HANDLER(interp_bad_unbox, obj_unbox((obj_object *)m->word, peek_pointer(m)))

/* ---- Objects ---- */

SLOW_HANDLER(interp_slow_new)
{
    OUTSIDE(obj_object *object = obj_new(take_pointer(m)));
    m->ip++;
    deliver(m, object);
    return fetch(m);
}

SLOW_HANDLER(interp_slow_new_vector)
{
    OUTSIDE(obj_array *array = obj_vector_new(take_pointer(m), (int64_t)m->word));
    deliver(m, array);
    return fetch(m);
}

SLOW_HANDLER(interp_slow_cast)
{
    obj_object *object = (obj_object *)m->word;
    OUTSIDE(obj_check_cast(object, take_pointer(m)));
    deliver(m, object);
    return fetch(m);
}

SLOW_HANDLER(interp_slow_is_instance)
{
    obj_object *object = (obj_object *)m->word;
    OUTSIDE(bool is_instance = obj_is_instance(object, take_pointer(m)));
    deliver(m, is_instance ? object : NULL);
    return fetch(m);
}

SLOW_HANDLER(interp_slow_store_reference)
{
    obj_object **element = (obj_object **)m->word;
    obj_array *array = take_slot(m)->pointer;
    obj_object *value = take_slot(m)->object;
    OUTSIDE(obj_array_check_store(array, value));
    gc_store((void *)element, value);
    return fetch(m);
}

SLOW_HANDLER(interp_slow_initialize)
{
    OUTSIDE(vm_class_initialize_slow(take_pointer(m)));
    return fetch(m);
}

SLOW_HANDLER(interp_slow_thread_static)
{
    OUTSIDE(void *address = vm_thread_static_address(take_pointer(m)));
    deliver(m, address);
    return fetch(m);
}

/* ---- Calls ---- */

SLOW_HANDLER(interp_slow_dispatch)
{
    OUTSIDE(vm_method *method = obj_dispatch(peek_receiver(m), peek_pointer(m)));
    m->ip += DISPATCH_WORDS;
    return call(m, method);
}

/* Finds ip past the call, and the callee in the accumulator. */
SLOW_HANDLER(interp_grow_for_call)
{
    vm_method *method = (vm_method *)m->word;
    m->ip -= 2;
    m->step = m->ip;
    uint8_t *frame = m->frame + *m->ip;
    OUTSIDE(if (vm_poll(m->thread)) vm_thread_grow_stack(m->thread, frame));
    m->ip += 2;
    m->word = (uintptr_t)method;
    return push_frame(m, BASE_LOAD_ACQUIRE(&method->entry), frame);
}

/* Finds ip at the target. Every loop has a branch that goes back, and only those have sites. No accumulator
 * is in use at a target. */
SLOW_HANDLER(interp_poll_at_branch)
{
    const interp_word *target = take_pointer(m);
    bool is_side_entry = base_read64(target - INTERP_HANDLER_WORDS) == (uintptr_t)interp_enter;
    if ((is_side_entry ? (const interp_word *)base_read64(target) : target) <= m->step) {
        OUTSIDE(vm_poll(m->thread));
    }
    return jump(m, target - INTERP_HANDLER_WORDS);
}

/* The frame's own end is not there yet. Everything in use lies below the present limit and its slack. */
SLOW_HANDLER(interp_grow_for_frame)
{
    interp_activation *activation = (interp_activation *)m->thread->activation;
    activation->frame = m->frame;
    activation->operand = m->step;
    m->thread->stack_top = m->thread->stack_limit + VM_FRAME_SLACK;
    if (vm_thread_grow_stack(m->thread, (uint8_t *)take_slot(m))) {
        resume(m);
        return fetch(m);
    }
    interp_header_of(m->frame)->entry = interp_first_entry(); /* So that the frame unwinds as an empty one. */
    resume(m);
    return interp_raise;
}

/* For a stub, which does not know how large its arguments are. They lie within the caller's frame, or the
 * slack, or else the activation knows where they end. */
BASE_INLINE void leave_stub(interp_machine *m)
{
    interp_activation *activation = (interp_activation *)m->thread->activation;
    const uint8_t *caller = interp_header_of(m->frame)->caller;
    const uint8_t *end = activation->arguments_end;
    if (m->frame != activation->first_frame) end = BASE_MAX(end, caller + interp_code_of(caller)->frame_size);
    activation->frame = m->frame;
    activation->operand = m->step;
    m->thread->stack_top = (uint8_t *)BASE_MAX(end, m->frame + VM_FRAME_SLACK);
}

/* The first entry of every method, which is in the accumulator. */
SLOW_HANDLER(interp_prepare)
{
    vm_method *method = (vm_method *)m->word;
    leave_stub(m);
    const interp_word *entry = vm_hooks.prepare(method);
    FAIL_IF(resume(m), interp_raise);
    return continue_in(m, entry, method);
}

/* Finds the arguments in place, and the callee in the accumulator. The caller is gone, so the frame is a
 * stub's. */
SLOW_HANDLER(interp_poll_at_tail_call)
{
    vm_method *method = (vm_method *)m->word;
    interp_header_of(m->frame)->entry = interp_first_entry();
    leave_stub(m);
    vm_poll(m->thread);
    FAIL_IF(resume(m), interp_raise);
    return continue_in(m, BASE_LOAD_ACQUIRE(&method->entry), method);
}

BASE_INLINE interp_handler *return_from_bridge(interp_machine *m, size_t count)
{
    const vm_slot *slots = (vm_slot *)m->frame;
    m->word = slots->u8;
    m->single = slots->r4;
    m->real = slots->r8;
    return_slots(m, slots, count);
    return fetch(m);
}

/* All of a bridge. Operands: the thunk, and the number of slots in its result. */
SLOW_HANDLER(interp_call_thunk)
{
    interp_native_thunk *thunk = take_pointer(m);
    OUTSIDE(thunk(m->thread, (vm_method *)m->word, (vm_slot *)m->frame));
    return return_from_bridge(m, take_word(m));
}

/* The same for an interp_callee, whose argument is a third operand. */
SLOW_HANDLER(interp_call_callee)
{
    interp_callee *callee = take_pointer(m);
    size_t count = take_word(m);
    OUTSIDE(const interp_word *entry = callee(m->thread, take_pointer(m), (vm_slot *)m->frame));
    return entry ? continue_in(m, entry, NULL) : return_from_bridge(m, count);
}

/* A side entry, by which a branch reaches a step in the middle of an instruction. Operands: the address of
 * that step's operands, and a handler for the steps from there on. */
SLOW_HANDLER(interp_enter)
{
    const interp_word *operands = take_pointer(m);
    interp_handler *rest = (interp_handler *)take_wide(m);
    m->ip = operands;
    return rest;
}

/* Takes the place of a guarded instruction's handler. */
SLOW_HANDLER(interp_fall_back)
{
    const interp_code *code = interp_code_of(m->frame);
    const interp_word *words = interp_code_words(code);
    const interp_guard *guard = code->guards;
    while (words + guard->instruction + INTERP_HANDLER_WORDS != m->ip)
        guard++;
    return jump(m, words + guard->fallback);
}

/* Takes the place of the handler at the head of a loop. No accumulator is in use there. */
SLOW_HANDLER(interp_leave_loop)
{
    interp_loop *loop = interp_loop_at(interp_code_of(m->frame), m->ip);
    if (BASE_LOAD_RELAXED(&loop->is_open)) {
        leave(m);
        const interp_word *entry = interp_move_frame(m->thread, m->frame, loop);
        resume(m);
        if (entry) return continue_in(m, entry, interp_code_of(m->frame)->method);
    }
    return (interp_handler *)base_read64(loop->handler);
}

SLOW_HANDLER(interp_expired)
{
    ir_counter *counter = take_pointer(m);
    leave(m);
    const interp_word *entry = counter->expired(counter);
    /* If the other code found no room for its frame, none of its handlers could run. */
    const interp_code *code = entry ? (const interp_code *)entry - 1 : NULL;
    if (code && interp_code_may_overflow(code) && code->frame_size > vm_thread_stack_room(m->thread))
        entry = NULL;
    resume(m);
    return entry ? continue_in(m, entry, interp_code_of(m->frame)->method) : fetch(m);
}
