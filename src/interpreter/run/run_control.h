/* Jumps, calls, returns and exceptions. */
#ifndef GRAFT_INTERPRETER_RUN_RUN_CONTROL_H
#define GRAFT_INTERPRETER_RUN_RUN_CONTROL_H

#include "interpreter/run/native_call.h"
#include "interpreter/run/run_arithmetic.h"
#include "interpreter/run/run_lanes.h"
#include "interpreter/run/run_memory.h"
#include "interpreter/run/run_object.h"

OPERATION(JUMP)
{
    return poll_and_jump(m);
}

/* Operands: the number of cases, a target for each, and the default. */
OPERATION(SWITCH)
{
    uint32_t index = read_I4(m, FIRST);
    uint32_t count = take_word(m);
    m->ip += 2 * (size_t)(index < count ? index : count);
    return poll_and_jump(m);
}

OPERATION(NOTHING)
{
    (void)m;
    return NULL;
}

OPERATION(CALL)
{
    vm_method *method = read_pointer(m, FIRST);
    FAIL_IF(FIRST != INTERP_PLACE_K && !method, interp_null_reference);
    return call(m, method);
}

/* The operands of both dispatched calls: the declared method, its slot or hash, and a call's usual two. */
enum {
    DISPATCH_WORDS = 3
};

BASE_INLINE obj_object *peek_receiver(const interp_machine *m)
{
    return ((vm_slot *)(m->frame + m->ip[DISPATCH_WORDS]))->object;
}

OPERATION(CALL_VIRTUAL)
{
    const obj_object *receiver = peek_receiver(m);
    FAIL_IF(!receiver, interp_null_reference);
    vm_method *method = BASE_LOAD_ACQUIRE(&receiver->class->vtable[m->ip[2]]);
    if (BASE_UNLIKELY(!method)) return interp_slow_dispatch;
    m->ip += DISPATCH_WORDS;
    return call(m, method);
}

OPERATION(CALL_INTERFACE)
{
    const obj_object *receiver = peek_receiver(m);
    FAIL_IF(!receiver, interp_null_reference);
    const vm_dispatch_entry *entry = vm_dispatch_probe(receiver->class, peek_pointer(m), m->ip[2]);
    if (BASE_UNLIKELY(!entry)) return interp_slow_dispatch;
    m->ip += DISPATCH_WORDS;
    return call(m, entry->value);
}

/* Runs other code in this frame. */
BASE_INLINE interp_handler *continue_in(interp_machine *m, const interp_word *entry, vm_method *method)
{
    interp_header_of(m->frame)->entry = entry;
    m->word = (uintptr_t)method;
    return jump(m, entry);
}

/* Operands: where the arguments are, and their size. */
OPERATION(TAIL_CALL)
{
    vm_method *method = read_pointer(m, FIRST);
    const uint8_t *arguments = (uint8_t *)take_slot(m);
    size_t size = take_word(m);
    copy_bytes(m->frame, arguments, size);
    if (BASE_UNLIKELY(size > VM_FRAME_SLACK)) {
        interp_activation *activation = (interp_activation *)m->thread->activation;
        activation->arguments_end = BASE_MAX(activation->arguments_end, m->frame + size);
    }
    m->word = (uintptr_t)method;
    if (is_past_limit(m, m->frame)) return interp_poll_at_tail_call;
    return continue_in(m, BASE_LOAD_ACQUIRE(&method->entry), method);
}

OPERATION(RETURN)
{
    pop_frame(m);
    return fetch(m);
}

#define RETURN_OPERATION(type, accumulator, member) \
    OPERATION(RETURN_##type)                        \
    {                                               \
        m->accumulator = read_##type(m, FIRST);     \
        pop_frame(m)->member = m->accumulator;      \
        return fetch(m);                            \
    }

RETURN_OPERATION(I8, word, u8)
RETURN_OPERATION(R4, single, r4)
RETURN_OPERATION(R8, real, r8)

BASE_INLINE void return_slots(interp_machine *m, const vm_slot *value, size_t count)
{
    volatile vm_slot *result = pop_frame(m);
    for (size_t i = 0; i < count; i++)
        result[i].u8 = value[i].u8;
}

/* These return a struct. Operand: the number of pieces. */
OPERATION(RETURN_WORDS)
{
    const vm_slot *value = take_slot(m);
    return_slots(m, value, take_word(m));
    return fetch(m);
}

OPERATION(RETURN_HALVES)
{
    const uint32_t *value = &take_slot(m)->u4;
    size_t count = take_word(m);
    volatile uint32_t *result = &pop_frame(m)->u4;
    for (size_t i = 0; i < count; i++)
        result[i] = value[i];
    return fetch(m);
}

/* A C function of integers and pointers is called as one of words, which every 64-bit ABI allows. The source
 * is the function, and the operands are the slots of its arguments. */
#define ARGUMENT(index) (((vm_slot *)(m->frame + m->ip[index]))->u8)
#define NATIVE_OPERATION(count, parameters, arguments)        \
    OPERATION(NATIVE_##count)                                 \
    {                                                         \
        void *(*function)parameters = read_pointer(m, FIRST); \
        leave(m);                                             \
        void *result = function arguments;                    \
        FAIL_IF(resume(m), interp_raise);                     \
        m->ip += (count);                                     \
        return deliver(m, result);                            \
    }

NATIVE_OPERATION(0, (void), ())
NATIVE_OPERATION(1, (uint64_t), (ARGUMENT(0)))
NATIVE_OPERATION(2, (uint64_t, uint64_t), (ARGUMENT(0), ARGUMENT(1)))
NATIVE_OPERATION(3, (uint64_t, uint64_t, uint64_t), (ARGUMENT(0), ARGUMENT(1), ARGUMENT(2)))
NATIVE_OPERATION(4, (uint64_t, uint64_t, uint64_t, uint64_t),
                 (ARGUMENT(0), ARGUMENT(1), ARGUMENT(2), ARGUMENT(3)))
NATIVE_OPERATION(5, (uint64_t, uint64_t, uint64_t, uint64_t, uint64_t),
                 (ARGUMENT(0), ARGUMENT(1), ARGUMENT(2), ARGUMENT(3), ARGUMENT(4)))
NATIVE_OPERATION(6, (uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t),
                 (ARGUMENT(0), ARGUMENT(1), ARGUMENT(2), ARGUMENT(3), ARGUMENT(4), ARGUMENT(5)))

/* Operands: an interp_native_shape, the slots of the words, and then those of the floats. */
OPERATION(NATIVE_ANY)
{
    void *function = read_pointer(m, FIRST);
    leave(m);
    vm_slot result = {.u8 = interp_call_native(function, m->frame, m->ip)};
    FAIL_IF(resume(m), interp_raise);
    const interp_native_shape *shape = (const interp_native_shape *)m->ip;
    m->ip += 1 + shape->word_count + shape->float_count;
    m->single = result.r4;
    m->real = result.r8;
    return deliver(m, result.pointer);
}

/* A call from outside the collector, with the slots of INTERP_FOREIGN_WORDS arguments as its operands. */
OPERATION(FOREIGN)
{
    void *function = read_pointer(m, FIRST);
    leave(m);
    void *result =
        interp_call_foreign(ARGUMENT(0), ARGUMENT(1), ARGUMENT(2), ARGUMENT(3), function, m->thread);
    FAIL_IF(resume(m), interp_raise);
    m->ip += INTERP_FOREIGN_WORDS;
    return deliver(m, result);
}

/* A pure function of one or two floats, which is the operand. One of one argument ignores the second. */
#define MATH_OPERATION(type)                                                 \
    OPERATION(MATH_##type)                                                   \
    {                                                                        \
        READ_BOTH(type);                                                     \
        type_##type (*function)(type_##type, type_##type) = take_pointer(m); \
        m->word = 0;                                                         \
        m->single = 0;                                                       \
        m->real = 0;                                                         \
        m->simd = (base_simd){0};                                            \
        return yield_##type(m, form, function(a, b));                        \
    }

MATH_OPERATION(R4)
MATH_OPERATION(R8)

OPERATION(CAUGHT)
{
    obj_object *exception = m->thread->exception;
    m->thread->exception = NULL;
    return yield_I8(m, form, (uintptr_t)exception);
}

OPERATION(CAUGHT_TARGET)
{
    uintptr_t target = m->thread->catch_target;
    m->thread->catch_target = 0;
    return yield_I8(m, form, target);
}

OPERATION(RESUME)
{
    m->thread->exception = read_pointer(m, FIRST);
    m->thread->catch_target = read_I8(m, SECOND);
    return fail(m, interp_raise);
}

/* Starts a method whose frame is larger than VM_FRAME_SLACK. Operand: the frame's end. */
OPERATION(CHECK_FRAME)
{
    if (BASE_UNLIKELY(m->frame + *m->ip > m->thread->stack_limit)) return interp_grow_for_frame;
    m->ip++;
    return NULL;
}

/* Operand: an ir_counter. */
OPERATION(COUNT_DOWN)
{
    ir_counter *counter = peek_pointer(m);
    int32_t remaining = (int32_t)((uint32_t)BASE_LOAD_RELAXED(&counter->remaining) - 1);
    BASE_STORE_RELAXED(&counter->remaining, remaining);
    if (BASE_UNLIKELY(remaining < 0)) return interp_expired;
    m->ip += 2;
    return NULL;
}

/* For a profile of steps. Operand: the address of the count. */
OPERATION(COUNT)
{
    ++*(uint64_t *)take_pointer(m);
    return NULL;
}

#endif
