/* The chain of managed calls on a thread. It is a list of activations, each on the C stack: a run of the
 * interpreter with all of its frames, one native method, or a barrier where C code called in. Only the
 * thread itself walks its chain. A patch samples those of the threads that it has stopped. */
#ifndef GRAFT_VM_THREADS_STACK_H
#define GRAFT_VM_THREADS_STACK_H

#include "vm/threads/thread.h"

/* A call as a stack trace shows it. Inlined calls are frames too. */
struct vm_frame {
    vm_activation *activation;
    vm_method *method; /* NULL at a barrier. */
    uint32_t il_offset;
    uint32_t edition; /* The latest patch when its code was compiled. */
    /* The rest belongs to the activation's kind, and is zero before its first frame. */
    const void *position;
    const void *cursor;
    const void *inlined;
};

/* Whether a pointer read from a stopped thread's C stack points into that stack, with room for a few
 * words. */
BASE_INLINE bool vm_is_on_stack(const vm_thread *thread, const void *pointer, const void *stack_base)
{
    return (uintptr_t)pointer >= (uintptr_t)thread->native_stack_limit &&
           (uintptr_t)pointer % sizeof(void *) == 0 &&
           (uintptr_t)pointer <= (uintptr_t)stack_base - 8 * sizeof(void *);
}

/* Walks outward from the innermost call, leaving out adapters and barriers:
 *
 *     for (vm_frame frame = {0}; vm_stack_next(&frame);) ...
 */
bool vm_stack_next(vm_frame *frame);
/* The same, but leaves nothing out. */
bool vm_stack_next_raw(vm_frame *frame);

#endif
