/* The chain of managed calls on a thread. It is a list of activations, each on the C stack: a run of the
 * interpreter with all of its frames, one native method, or a barrier where C code called in. Only the
 * thread itself walks its chain. A patch samples those of the threads that it has stopped. */
#ifndef GRAFT_VM_THREADS_STACK_H
#define GRAFT_VM_THREADS_STACK_H

#include "vm/threads/thread.h"

/* A call as a stack trace shows it. Inlined calls are frames too. */
typedef struct vm_frame {
    vm_activation *activation;
    vm_method *method; /* NULL at a barrier. */
    uint32_t il_offset;
    uint32_t edition; /* Tells which patches came before its code was compiled. */
    /* The rest belongs to the activation's kind, and is zero before its first frame. */
    const void *position;
    const void *cursor;
    const void *inlined;
} vm_frame;

typedef struct vm_activation_kind {
    /* Moves outward to the activation's first or next frame. Returns false after the last. */
    bool (*next_frame)(vm_frame *frame);
    /* Runs the frame's filters, and returns a catch target if it will catch the exception, or else 0. A
     * target is an address within the frame, plus a clause's number shifted by VM_CATCH_CLAUSE_SHIFT. */
    uintptr_t (*find_handler)(const vm_frame *frame, obj_object *exception);
} vm_activation_kind;

enum {
    VM_CATCH_CLAUSE_SHIFT = 48
};

struct vm_activation {
    vm_activation *parent;
    const vm_activation_kind *kind;
};

/* Whether a pointer that a stopped thread left on its C stack leads to a few more words there. */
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
