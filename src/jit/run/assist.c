/* The slow paths of compiled code. Like the interpreter's, they leave errno alone where a program could tell.
 */
#include "base/arithmetic.h"
#include "jit/run/runtime.h"
#include "vm/exceptions/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/poll.h"
#include "vm/types/initializer.h"

#include <string.h>

static void throw_overflow(vm_thread *thread)
{
    vm_thread_open_reserve(thread);
    vm_throw_fault(VM_FAULT_STACK_OVERFLOW);
    vm_thread_close_reserve(thread);
}

/* A loop that allocates each time round has no other poll. */
static bool poll_before_allocating(vm_thread *thread)
{
    return !vm_poll_is_requested(thread) || vm_poll(thread);
}

static uint64_t saturate(const jit_registers *registers, jit_question question)
{
    vm_slot bits = {.u8 = registers->vectors[question.first - JIT_FIRST_VECTOR].low};
    double real = question.second % 16 == JIT_R4 ? bits.r4 : bits.r8;
    switch (question.second / 16) {
    case JIT_I4: return (uint32_t)base_saturate_int32(real);
    case JIT_U4: return base_saturate_uint32(real);
    case JIT_I8: return (uint64_t)base_saturate_int64(real);
    default: return base_saturate_uint64(real);
    }
}

static void *serve(vm_thread *thread, unsigned request, void *subject, void *first, void *second)
{
    switch (request) {
    case JIT_ASK_NEW: return poll_before_allocating(thread) ? obj_new(subject) : NULL;
    case JIT_ASK_NEW_VECTOR:
        return poll_before_allocating(thread) ? obj_vector_new(subject, (int64_t)first) : NULL;
    case JIT_ASK_IS_INSTANCE: return obj_is_instance(first, subject) ? first : NULL;
    case JIT_ASK_THREAD_STATIC: return vm_thread_static_address(subject);
    case JIT_ASK_DISPATCH: return obj_dispatch(first, subject);
    case JIT_ASK_CAST: obj_check_cast(first, subject); break;
    case JIT_ASK_UNBOX: obj_unbox(first, subject); break;
    case JIT_ASK_INITIALIZE: vm_class_initialize_slow(subject); break;
    case JIT_ASK_CHECK_STORE: obj_array_check_store(first, second); break;
    case JIT_ASK_GROW_STACK:
        vm_thread_grow_dynamic_stack(thread, (size_t)((uint8_t *)first - thread->dynamic_top));
        break;
    case JIT_ASK_THROW: vm_throw(first); break;
    case JIT_ASK_RETHROW: vm_rethrow(first); break;
    case JIT_ASK_SEARCH: break;
    case JIT_ASK_POLL:
        if ((const void *)((const jit_activation *)thread->activation)->innermost.caller <
            thread->native_stack_limit)
            throw_overflow(thread);
        else
            vm_poll(thread);
        break;
    case VM_FAULT_STACK_OVERFLOW: throw_overflow(thread); break;
    default: vm_throw_fault((vm_fault)request);
    }
    return NULL;
}

vm_thread *jit_expose(const jit_registers *registers)
{
    vm_thread *thread = (vm_thread *)registers->words[jit_host.target.thread];
    ((jit_activation *)thread->activation)->innermost = *registers->record;
    return thread;
}

uint64_t jit_assist(jit_registers *registers)
{
    const uint8_t *asked_at =
        registers->record->return_address - jit_host.target.far_call_size - sizeof(jit_question);
    jit_question question;
    memcpy(&question, asked_at, sizeof question);
    /* An operand that the request does not have names any register. */
    void *first = (void *)registers->words[question.first % JIT_FIRST_VECTOR];
    void *second = (void *)registers->words[question.second % JIT_FIRST_VECTOR];
    if (question.request == JIT_ASK_BARRIER) {
        gc_barrier(&((vm_thread *)registers->words[jit_host.target.thread])->gc, first, second);
        return 0;
    }
    if (question.request == JIT_ASK_SATURATE) {
        registers->words[question.result] = saturate(registers, question);
        return 0;
    }
    vm_thread *thread = jit_expose(registers);
    void *subject = question.request >= JIT_ASK_NEW ? (void *)base_read64(asked_at - sizeof(void *)) : NULL;
    void *answer = serve(thread, question.request, subject, first, second);
    if (thread->exception) {
        vm_exception_search(thread);
        return 1;
    }
    if (question.result != JIT_NO_REGISTER) registers->words[question.result] = (uintptr_t)answer;
    return 0;
}

void *jit_allocate_stack(vm_thread *thread, size_t size)
{
    uint8_t *block = thread->dynamic_top;
    bool fits = block <= thread->dynamic_end && size <= (size_t)(thread->dynamic_end - block);
    if (!fits && !vm_thread_grow_dynamic_stack(thread, size)) return NULL;
    thread->dynamic_top = block + base_align(size, 16);
    return size ? memset(block, 0, size) : NULL;
}

void jit_come_inside(gc_thread *thread)
{
    gc_come_inside(thread);
}
