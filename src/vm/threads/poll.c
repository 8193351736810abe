#include "vm/threads/poll.h"

static void answer_collector(vm_thread *thread)
{
    gc_poll(&thread->gc);
}

static vm_poll_hook *hooks[VM_POLL_REASON_COUNT] = {[VM_POLL_COLLECTOR] = answer_collector};

void vm_poll_set_hook(vm_poll_reason reason, vm_poll_hook *hook)
{
    BASE_STORE_RELEASE(&hooks[reason], hook);
}

static void spoil_limits(vm_thread *thread)
{
    BASE_STORE_RELAXED(&thread->poll_limit, NULL);
    BASE_STORE_RELAXED(&thread->native_poll_limit, (const void *)UINTPTR_MAX);
}

/* Either the thread sees the bit after it has restored its limits, or they are spoiled after that. If they
 * are spoiled after the request has been answered, that costs one idle poll. */
void vm_poll_request(vm_thread *thread, vm_poll_reason reason)
{
    uint32_t bit = 1U << reason;
    BASE_FENCE();
    if (BASE_LOAD_RELAXED(&thread->poll_requests) & bit) return;
    BASE_FETCH_OR(&thread->poll_requests, bit);
    BASE_FENCE();
    spoil_limits(thread);
}

void vm_poll_update_limits(vm_thread *thread)
{
    BASE_STORE_RELAXED(&thread->poll_limit, thread->stack_limit);
    BASE_STORE_RELAXED(&thread->native_poll_limit, thread->native_stack_limit);
    BASE_FENCE();
    if (vm_poll_is_requested(thread)) spoil_limits(thread);
}

static void answer(vm_thread *thread, vm_poll_reason reason)
{
    uint32_t bit = 1U << reason;
    if (!(BASE_LOAD_RELAXED(&thread->poll_requests) & bit)) return;
    int saved_errno = base_thread_get_errno();
    BASE_FETCH_AND(&thread->poll_requests, ~bit);
    vm_poll_update_limits(thread);
    BASE_LOAD_ACQUIRE (&hooks[reason])(thread);
    base_thread_set_errno(saved_errno);
}

bool vm_poll(vm_thread *thread)
{
    BASE_ASSERT(thread == vm_thread_current() && gc_is_inside(&thread->gc) && !thread->exception);
    if (!vm_poll_is_requested(thread)) vm_poll_update_limits(thread);
    for (vm_poll_reason reason = 0; reason < VM_POLL_REASON_COUNT && !thread->exception; reason++)
        answer(thread, reason);
    return !thread->exception;
}

void vm_safe_point(void)
{
    vm_thread *thread = vm_thread_current();
    if (thread && BASE_UNLIKELY(vm_poll_is_requested(thread)) && gc_is_inside(&thread->gc))
        answer(thread, VM_POLL_COLLECTOR);
}
