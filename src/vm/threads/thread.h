/* Threads that run managed code. Only a thread itself changes its vm_thread, but for unloading and to
 * request a poll (poll.h).
 *
 * A vm_thread belongs to a thread of the system, or to a fiber. A fiber may change threads in any call to the
 * host, so what must last across managed code goes in the vm_thread, and not in a thread-local. */
#ifndef GRAFT_VM_THREADS_THREAD_H
#define GRAFT_VM_THREADS_THREAD_H

#include "gc/gc.h"
#include "vm/vm.h"

/* It is scanned with its stacks, so the references in it are alive and need no barrier. */
struct vm_thread {
    uint8_t *poll_limit; /* stack_limit, or NULL to request a poll. */
    /* The interpreter's stack grows up from stack_start. A frame may begin at or below stack_limit, and may
     * then use VM_FRAME_SLACK bytes without another check. The limit starts low and rises on demand, so it
     * also bounds what has ever been used. */
    uint8_t *stack_limit;
    /* The end of the frames in use, or NULL while the interpreter is running and only it knows. The collector
     * scans up to here, or else up to stack_limit + VM_FRAME_SLACK. */
    uint8_t *stack_top;
    uint8_t *stack_start;

    obj_object *exception; /* The pending exception, or NULL. */
    uintptr_t
        catch_target; /* Where it will be caught, or 0 before the search: see vm/exceptions/exception.h. */
    vm_activation *activation;      /* The innermost: see vm/threads/stack.h. */
    const void *native_poll_limit;  /* native_stack_limit, or the highest address to request a poll. */
    const void *native_stack_limit; /* The C stack is too deep below this address. */
    uint32_t poll_requests;         /* A bit for each vm_poll_reason. */
    uint32_t machine_code_exits;    /* Its calls from machine code to the interpreter that are under way. */

    /* The stack for `localloc`, scanned from its start to its top. */
    uint8_t *dynamic_start;
    uint8_t *dynamic_top;
    uint8_t *dynamic_end;

    void **statics; /* Indexed by a field's thread_static_index. A NULL entry is not allocated yet. */
    uint32_t static_count;
    struct vm_static_storage *static_storage; /* See thread_static.c. */

    obj_object *exception_for_host; /* What graft_exception_take will return. */

    uint32_t id;                  /* ManagedThreadId. */
    uint8_t abort_force;          /* See vm/exceptions/abort.h. */
    bool avoids_machine_code;     /* machine_code_exits have had their share of the C stack. */
    struct vm_identity *identity; /* See vm/threads/identity.h. */
    obj_object *object;           /* Its Thread, once asked for. */
    /* Set on the background compiler's thread. What would have to run managed code fails instead. */
    bool forbids_managed_code;
    uint8_t exception_origin; /* These two are exception.c's. */
    bool keeps_next_trace;
    uint8_t debugger_roles;       /* debug/control/suspension.c's. */
    int32_t last_error;           /* Marshal.GetLastPInvokeError. */
    const void *native_stack_top; /* The other end of the stack that native_stack_limit is in. */

    gc_thread gc;
};

enum {
    VM_FRAME_SLACK = 2048
};

#define vm_this_thread BASE_THIS_THREADS(vm_running_thread)
extern BASE_HOT_THREAD_LOCAL vm_thread *vm_running_thread;

/* NULL if the calling thread is not attached. */
#ifdef BASE_KEEPS_THREAD_ADDRESS
vm_thread *vm_thread_current(void);
#else
BASE_INLINE vm_thread *vm_thread_current(void)
{
    return vm_this_thread;
}
#endif

BASE_INLINE vm_thread *vm_thread_of(const gc_thread *thread)
{
    return (vm_thread *)((char *)thread - offsetof(vm_thread, gc));
}

/* Attaches the calling thread if it is not, and leaves it outside (gc/thread.h). It is detached when it ends,
 * if not before. Starts the collector and needs nothing else of the runtime. */
vm_thread *vm_thread_attach(base_error *error);
/* For a thread that managed code started, with the stack size that it asked for, or 0. */
vm_thread *vm_thread_attach_as(struct vm_identity *identity, size_t stack_size, base_error *error);
void vm_thread_detach(void);

/* A function that may be called from outside starts with VM_SCOPE. After vm_enter, which compiles only there,
 * the thread is inside until the function returns. */
#define VM_SCOPE                                \
    BASE_CLEANUP(gc_leave) gc_segment vm_scope; \
    vm_scope.thread = NULL
#define vm_enter(thread) vm_enter_scope(thread, &vm_scope, GC_FRAME_END())

BASE_INLINE void vm_enter_scope(vm_thread *thread, gc_segment *scope, const void *frame_end)
{
    if (!gc_is_inside(&thread->gc)) gc_enter(&thread->gc, scope, frame_end);
}

/* For a tool that works on the runtime's own data: attaches the thread, and keeps it inside for good. */
vm_thread *vm_thread_stay_inside(base_error *error);

/* A vm_thread for a fiber, which no thread has yet. Switching is done from outside, and NULL stands for the
 * calling thread's own. Freeing one drops any frames that it has. The last two fail if a thread has it. */
vm_thread *vm_fiber_new(base_error *error);
bool vm_fiber_switch(vm_thread *fiber, base_error *error);
bool vm_fiber_free(vm_thread *fiber, base_error *error);

/* Whether a place on the C stack is within the stack that the thread's limits are for, with room below it. */
BASE_INLINE bool vm_thread_has_room_at(const vm_thread *thread, const void *place)
{
    return (uintptr_t)place >= (uintptr_t)thread->native_stack_limit &&
           (uintptr_t)place < (uintptr_t)thread->native_stack_top;
}

/* Whether it is on some other stack, such as a fiber's, whose end there is no way to find. */
bool vm_thread_is_on_foreign_stack(vm_thread *thread, const void *place);
/* The way on from there: calls the function on a stack of Graft's own. False when out of memory. */
bool vm_thread_run_on_spare_stack(vm_thread *thread, void (*function)(void *argument), void *argument);

/* Raises dynamic_end so that there are `size` bytes above dynamic_top, or throws. */
bool vm_thread_grow_dynamic_stack(vm_thread *thread, size_t size);
/* Raises stack_limit to `needed` or beyond. At the stack's end it throws StackOverflowException instead and
 * returns false. */
bool vm_thread_grow_stack(vm_thread *thread, const uint8_t *needed);

/* The ends of all three stacks are kept in reserve, for making that exception and for running filters. Each
 * opening frees a further part, for three openings in a row. */
void vm_thread_open_reserve(vm_thread *thread);
void vm_thread_close_reserve(vm_thread *thread);

/* The bytes that are left on the fuller of the interpreter's stack and the C stack. */
size_t vm_thread_stack_room(vm_thread *thread);

/* Stacks are scanned conservatively. This zeroes the dead slots of the calling thread's frames, and the room
 * for its next few, whose gaps would otherwise keep what an earlier call left there. */
void vm_thread_scrub(vm_thread *thread);
/* The same, for a thread that may now wait or work for long: what its last job left would keep a
 * context loaded all that time. Does nothing until the program has made a collectible context. */
void vm_thread_forget_last_job(void);

/* Passes on a result of vm_wait, and throws if it is VM_WAIT_INTERRUPTED. */
int32_t vm_thread_check_wait(int32_t result);

/* Where this thread's value of a VM_FIELD_THREAD_STATIC is. Does not run the static constructor. */
void *vm_thread_static_address(vm_field *field);
/* The thread static whose value has this address, and the id of its thread; or NULL. The caller keeps
 * collection off. */
vm_field *vm_thread_static_at(const void *address, uint32_t *thread_id);
void vm_thread_free_statics(vm_thread *thread);

#endif
