/* The chain of managed calls on a thread. It is a list of activations, each on the C stack: a run of the
 * interpreter with all of its frames, one native method, or a barrier where C code called in. Only the
 * thread itself walks its chain. Others may read it while the thread is stopped, since a chain is whole at
 * every safe point. */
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

/* Walks outward from the innermost call, leaving out adapters and barriers:
 *
 *     for (vm_frame frame = {0}; vm_stack_next(&frame);) ...
 */
bool vm_stack_next(vm_frame *frame);
/* The same, but leaves nothing out. */
bool vm_stack_next_raw(vm_frame *frame);

#endif
