/* Entering the interpreter. */
#include "interpreter/run/machine.h"

/* What the first frame returns to. Its result goes to offset 0 of its "caller's frame", which is the buffer
 * that was given for it. */
static const struct {
    interp_word unused;
    interp_word result_offset;
    interp_handler *handler;
} way_out = {0, 0, interp_exit};

static const struct {
    interp_code code;
    interp_handler *handler;
} first_code = {{.dynamic_mark = -1}, interp_prepare};

const void *interp_first_entry(void)
{
    return &first_code.handler;
}

BASE_INLINE void run_handlers(interp_machine *m)
{
    m->next = fetch(m);
#ifdef GRAFT_PORTABLE_DISPATCH
    while (m->next)
        m->next(m);
#else
    m->next(m->ip, m->frame, m->word, m->thread, m->single, m->real, m->simd);
#endif
}

/* Out of line, so that the usual way in keeps no argument across a call. */
static BASE_NOINLINE bool grow_and_run(vm_thread *thread, const void *entry, vm_method *method,
                                       const vm_slot *arguments, size_t count, vm_slot *result)
{
    uint8_t *base = thread->stack_top ? thread->stack_top : thread->stack_start;
    return vm_thread_grow_stack(thread, base + sizeof(interp_header) + count * sizeof(vm_slot)) &&
           interp_run(thread, entry, method, arguments, count, result);
}

BASE_INLINE bool run(vm_thread *thread, const void *entry, vm_method *method, const vm_slot *arguments,
                     size_t count, vm_slot *result)
{
    uint8_t *base = thread->stack_top ? thread->stack_top : thread->stack_start;
    uint8_t *frame = base + sizeof(interp_header), *arguments_end = frame + count * sizeof(vm_slot);
    if (BASE_UNLIKELY(arguments_end > thread->stack_limit))
        return grow_and_run(thread, entry, method, arguments, count, result);

    interp_activation activation = {
        {thread->activation, &interp_activation_kind}, .first_frame = frame, .arguments_end = arguments_end};
    interp_machine machine = {.ip = entry, .frame = frame, .thread = thread};
    thread->activation = &activation.link;
    resume(&machine);
    machine.word = (uintptr_t)method;
    *interp_header_of(frame) =
        (interp_header){entry, (const interp_word *)&way_out.handler, result ? (uint8_t *)result : base};
    for (size_t i = 0; i < count; i++)
        ((volatile vm_slot *)frame)[i].u8 = arguments[i].u8;
    run_handlers(&machine);
    BASE_STORE_RELEASE(&thread->stack_top, base);
    thread->activation = activation.link.parent;
    return !thread->exception;
}

bool interp_run(vm_thread *thread, const void *entry, vm_method *method, const vm_slot *arguments,
                size_t count, vm_slot *result)
{
    return run(thread, entry, method, arguments, count, result);
}

bool interp_execute(vm_thread *thread, vm_method *method, const vm_slot *arguments, size_t count,
                    vm_slot *result)
{
    return run(thread, BASE_LOAD_ACQUIRE(&method->entry), method, arguments, count, result);
}
