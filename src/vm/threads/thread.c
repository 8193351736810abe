#include "vm/threads/thread.h"

#include "base/memory.h"
#include "base/named_mutex.h"
#include "base/system.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/threads/identity.h"
#include "vm/threads/poll.h"
#include "vm/types/name.h"

#include <string.h>

enum {
    /* Address space only: pages are touched as they are used. An interpreter's frames are larger than
     * machine code's, so a thread gets a multiple of the stack that it asked for. */
    SMALLEST_STACK = 16 << 20,
    STACK_FACTOR = 4,
    STACK_GROWTH = 4096,
    COMMIT_UNIT = 64 << 10,

    /* Each opening of the reserve, up to a number, gives this much more of both stacks. */
    RESERVE_LEVELS = 3,
    RESERVE_PER_LEVEL = 128 << 10,
    /* For C code that makes no check: the compiler, the collector, and whatever a P/Invoke calls. */
    NATIVE_MARGIN = 256 << 10,
    SMALLEST_NATIVE_MARGIN = 32 << 10,
    SMALLEST_NATIVE_STACK = 64 << 10,
    SPARE_STACK = 8 << 20,
    SPARE_STACK_GUARD = 64 << 10,
    SCRUBBED_BYTES = 8 << 10, /* More than the frames of a wait or of a collection take. */
};

/* A C stack whose bounds are known. A spare one has this just above its top. */
typedef struct native_stack {
    uint8_t *low, *high;
    struct native_stack *spare; /* For a call that comes from a foreign stack while this one is in use. */
} native_stack;

typedef struct attached_thread {
    vm_thread thread;
    size_t stack_size;                            /* Of each of the two stacks, which are one mapping. */
    uint8_t *stack_committed, *dynamic_committed; /* How far each may be touched. */
    native_stack first_stack;                     /* Empty for a fiber. */
    native_stack *native;
    uint32_t reserve_openings;
    bool is_fiber;
    bool is_taken; /* Of a fiber: some thread has switched to it. */
    gc_segment whole_stack;
} attached_thread;

BASE_HOT_THREAD_LOCAL vm_thread *vm_running_thread;
/* It differs from that while the thread has switched to a fiber. */
static BASE_THREAD_LOCAL vm_thread *own_thread;

#ifdef BASE_KEEPS_THREAD_ADDRESS
BASE_NOINLINE vm_thread *vm_thread_current(void)
{
    return *(vm_thread *volatile *)&vm_this_thread;
}
#endif

static attached_thread *attached(vm_thread *thread)
{
    return (attached_thread *)thread;
}

/* ---- Stacks ---- */

static uint8_t *used_stack_end(const vm_thread *thread)
{
    return thread->stack_limit + VM_FRAME_SLACK;
}

static void visit_roots(gc_thread *scanned, gc_range_visitor *visit, void *context)
{
    const vm_thread *thread = vm_thread_of(scanned);
    visit(context, thread, &thread->gc);
    visit(context, thread->stack_start, thread->stack_top ? thread->stack_top : used_stack_end(thread));
    visit(context, thread->dynamic_start, thread->dynamic_top);
}

static void request_poll(gc_thread *thread)
{
    vm_poll_request(vm_thread_of(thread), VM_POLL_COLLECTOR);
}

static const gc_thread_hooks collector_hooks = {visit_roots, request_poll};

static size_t closed_levels(const attached_thread *self)
{
    return RESERVE_LEVELS - BASE_MIN(self->reserve_openings, (uint32_t)RESERVE_LEVELS);
}

static uint8_t *highest_stack_limit(const attached_thread *self)
{
    return self->thread.stack_start + self->stack_size - VM_FRAME_SLACK -
           closed_levels(self) * RESERVE_PER_LEVEL;
}

static uint8_t *highest_dynamic_end(const attached_thread *self)
{
    return self->thread.dynamic_start + self->stack_size - closed_levels(self) * RESERVE_PER_LEVEL;
}

static bool commit_up_to(uint8_t **committed, const uint8_t *end)
{
    size_t size = end > *committed ? base_align((size_t)(end - *committed), COMMIT_UNIT) : 0;
    if (size && !base_space_commit(*committed, size)) return false;
    *committed += size;
    return true;
}

static void apply_reserve(attached_thread *self)
{
    vm_thread *thread = &self->thread;
    thread->stack_limit = BASE_MIN(thread->stack_limit, highest_stack_limit(self));
    size_t native_size = (size_t)(self->native->high - self->native->low);
    size_t margin =
        BASE_MIN(BASE_MAX(native_size / 4, (size_t)SMALLEST_NATIVE_MARGIN), (size_t)NATIVE_MARGIN);
    size_t reserve = closed_levels(self) * BASE_MIN(native_size / 16, (size_t)RESERVE_PER_LEVEL);
    thread->native_stack_limit = (const void *)((uintptr_t)self->native->low + margin + reserve);
    thread->native_stack_top = self->native->high;
    thread->dynamic_end = BASE_MIN(self->dynamic_committed, highest_dynamic_end(self));
    vm_poll_update_limits(thread);
}

void vm_thread_open_reserve(vm_thread *thread)
{
    attached(thread)->reserve_openings++;
    apply_reserve(attached(thread));
}

void vm_thread_close_reserve(vm_thread *thread)
{
    attached(thread)->reserve_openings--;
    apply_reserve(attached(thread));
}

bool vm_thread_grow_stack(vm_thread *thread, const uint8_t *needed)
{
    if (needed <= thread->stack_limit) return true;
    uint8_t *highest = highest_stack_limit(attached(thread));
    if (needed > highest) return vm_throw_fault(VM_FAULT_STACK_OVERFLOW);
    uint8_t *limit = thread->stack_start + base_align((size_t)(needed - thread->stack_start), STACK_GROWTH);
    limit = BASE_MIN(limit, highest);
    if (!commit_up_to(&attached(thread)->stack_committed, limit + VM_FRAME_SLACK))
        return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    thread->stack_limit = limit;
    vm_poll_update_limits(thread);
    return true;
}

bool vm_thread_grow_dynamic_stack(vm_thread *thread, size_t size)
{
    attached_thread *self = attached(thread);
    uint8_t *top = thread->dynamic_top, *highest = highest_dynamic_end(self);
    if (top > highest || size > (size_t)(highest - top)) return vm_throw_fault(VM_FAULT_STACK_OVERFLOW);
    if (!commit_up_to(&self->dynamic_committed, top + size)) return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    thread->dynamic_end = BASE_MIN(self->dynamic_committed, highest);
    return true;
}

size_t vm_thread_stack_room(vm_thread *thread)
{
    const uint8_t *top = thread->stack_top ? thread->stack_top : thread->stack_limit;
    ptrdiff_t room = highest_stack_limit(attached(thread)) - top;
    ptrdiff_t native_room = (intptr_t)&top - (intptr_t)thread->native_stack_limit;
    return (size_t)BASE_MAX(BASE_MIN(room, native_room), 0);
}

static BASE_NOINLINE void scrub_native_stack(void)
{
    volatile uintptr_t dead[SCRUBBED_BYTES / sizeof(uintptr_t)];
    for (size_t i = 0; i < BASE_COUNT(dead); i++)
        dead[i] = 0;
}

void vm_thread_scrub(vm_thread *thread)
{
    if (thread->activation && vm_hooks.scrub_stack) vm_hooks.scrub_stack(thread);
    if (thread->stack_top && thread->stack_top < used_stack_end(thread))
        memset(thread->stack_top, 0,
               BASE_MIN((size_t)(used_stack_end(thread) - thread->stack_top), (size_t)SCRUBBED_BYTES));
    scrub_native_stack();
}

void vm_thread_forget_last_job(void)
{
    if (vm_context_any_may_unload()) vm_thread_scrub(vm_thread_current());
}

static bool find_own_stack(native_stack *stack, base_error *error)
{
    void *low, *high;
    if (!base_thread_stack_bounds(&low, &high))
        return base_fail(error, BASE_ERROR_INVALID_OPERATION, "cannot find this thread's stack");
    *stack = (native_stack){low, high, NULL};
    size_t size = (size_t)(stack->high - stack->low);
    return !size || size >= SMALLEST_NATIVE_STACK ||
           base_fail(error, BASE_ERROR_INVALID_OPERATION,
                     "This thread's stack has %zu KB, and Graft needs at least %d", size >> 10,
                     SMALLEST_NATIVE_STACK >> 10);
}

static bool map_stacks(attached_thread *self, size_t requested_size, base_error *error)
{
    self->native = &self->first_stack;
    self->stack_size = base_align(BASE_MAX(requested_size * STACK_FACTOR, (size_t)SMALLEST_STACK), 1 << 16);
    uint8_t *pages = base_space_reserve(2 * self->stack_size);
    if (!pages) return base_fail_out_of_memory(error);
    vm_thread *thread = &self->thread;
    thread->stack_start = thread->stack_top = thread->stack_limit = self->stack_committed = pages;
    thread->dynamic_start = thread->dynamic_top = self->dynamic_committed = pages + self->stack_size;
    apply_reserve(self);
    return commit_up_to(&self->stack_committed, used_stack_end(thread)) || base_fail_out_of_memory(error);
}

/* ---- Spare stacks ---- */

bool vm_thread_is_on_foreign_stack(vm_thread *thread, const void *place)
{
    const native_stack *stack = attached(thread)->native;
    return (uintptr_t)place < (uintptr_t)stack->low || (uintptr_t)place >= (uintptr_t)stack->high;
}

static native_stack *new_spare_stack(void)
{
    uint8_t *pages = base_stack_reserve(SPARE_STACK, SPARE_STACK_GUARD);
    if (!pages) return NULL;
    native_stack *stack = (native_stack *)(pages + SPARE_STACK - base_align(sizeof *stack, 16));
    *stack = (native_stack){pages + SPARE_STACK_GUARD, (uint8_t *)stack, NULL};
    return stack;
}

typedef struct stack_change {
    vm_thread *thread;
    void (*function)(void *argument);
    void *argument;
} stack_change;

/* Entering again gives the collector a segment on this stack. */
static void arrive(void *argument)
{
    const stack_change *change = argument;
    VM_SCOPE;
    vm_enter(change->thread);
    change->function(change->argument);
}

static void depart(void *argument)
{
    const stack_change *change = argument;
    base_thread_call_on_stack(argument, arrive, attached(change->thread)->native->high);
}

bool vm_thread_run_on_spare_stack(vm_thread *thread, void (*function)(void *argument), void *argument)
{
    attached_thread *self = attached(thread);
    native_stack *outer = self->native;
    if (!outer->spare && !(outer->spare = new_spare_stack())) return false;
    self->native = outer->spare;
    apply_reserve(self);
    gc_run_outside(depart, &(stack_change){thread, function, argument});
    self->native = outer;
    apply_reserve(self);
    return true;
}

/* ---- Attaching and detaching ---- */

static void make_current(vm_thread *thread)
{
    if (vm_this_thread) BASE_STORE_RELAXED(&vm_this_thread->identity->clock, 0);
    if (thread) BASE_STORE_RELAXED(&thread->identity->clock, base_thread_own_clock());
    vm_this_thread = thread;
    gc_this_thread = thread ? &thread->gc : NULL;
}

static void free_thread(attached_thread *self)
{
    vm_thread_free_statics(&self->thread);
    for (native_stack *stack = self->first_stack.spare, *next; stack; stack = next) {
        next = stack->spare;
        base_pages_release(stack->low - SPARE_STACK_GUARD, SPARE_STACK);
    }
    if (self->thread.stack_start) base_pages_release(self->thread.stack_start, 2 * self->stack_size);
    base_free(self);
}

static vm_thread *new_thread(vm_identity *identity, size_t stack_size, bool is_fiber, base_error *error)
{
    attached_thread *self = base_allocate(sizeof *self);
    if (!self) return base_fail_out_of_memory(error), NULL;
    self->is_fiber = is_fiber;
    if (!(is_fiber || find_own_stack(&self->first_stack, error)) || !map_stacks(self, stack_size, error) ||
        !gc_thread_register(&self->thread.gc, &collector_hooks, error)) {
        free_thread(self);
        return NULL;
    }
    vm_identity_hold(identity);
    self->thread.id = self->thread.gc.id = identity->id;
    BASE_STORE_RELEASE(&self->thread.identity, identity); /* A sampler can see the thread already. */
    return &self->thread;
}

static void detach_at_exit(void *argument BASE_UNUSED)
{
    vm_thread_detach();
}

vm_thread *vm_thread_attach_as(vm_identity *identity, size_t stack_size, base_error *error)
{
    BASE_ASSERT(!vm_this_thread);
    if (!base_thread_on_exit(detach_at_exit, NULL)) return base_fail_out_of_memory(error), NULL;
    make_current(own_thread = new_thread(identity, stack_size, false, error));
    return own_thread;
}

/* Only the collector's checks call it, on their way to ending the process. */
static const char *name_class(const void *class)
{
    static vm_name name;
    name = vm_class_name(class);
    return name.text;
}

static vm_identity *new_host_identity(base_error *error)
{
    vm_identity *identity = vm_identity_new();
    if (!identity) return base_fail_out_of_memory(error), NULL;
    /* As in .NET, only the thread that started the runtime calls itself a foreground thread. */
    vm_identity_set_background(identity, identity->id != 1);
    if (identity->id == 1) gc_set_class_namer(name_class);
    vm_identity_set_phase(identity, VM_THREAD_ATTACHED);
    return identity;
}

vm_thread *vm_thread_attach(base_error *error)
{
    if (BASE_LIKELY(vm_this_thread)) return vm_this_thread;
    vm_identity *identity = gc_start(NULL, error) ? new_host_identity(error) : NULL;
    if (!identity) return NULL;
    vm_thread *thread = vm_thread_attach_as(identity, 0, error);
    vm_identity_release(identity);
    return thread;
}

vm_thread *vm_thread_stay_inside(base_error *error)
{
    vm_thread *thread = vm_thread_attach(error);
    if (thread) vm_enter_scope(thread, &attached(thread)->whole_stack, attached(thread)->first_stack.high);
    return thread;
}

static void mark_dead(vm_thread *thread)
{
    static vm_corelib_name is_dead_field = VM_CORELIB_FIELD("System.Threading.Thread", "_isDead");
    VM_SCOPE;
    vm_enter(thread);
    bool *is_dead = thread->object ? vm_corelib_field_in(thread->object, &is_dead_field) : NULL;
    if (is_dead) BASE_STORE_RELEASE(is_dead, true);
}

/* Leaves the calling thread with none. */
static void end_thread(vm_thread *thread)
{
    make_current(thread);
    mark_dead(thread);
    make_current(NULL);
    vm_identity *identity = thread->identity;
    gc_leave(&attached(thread)->whole_stack);
    gc_thread_unregister(&thread->gc);
    if (!attached(thread)->is_fiber) base_named_mutexes_abandon();
    free_thread(attached(thread));
    /* Last, so that this thread keeps no object alive once Join returns. */
    vm_waiter_abandon_mutexes(&identity->waiter);
    vm_identity_set_phase(identity, VM_THREAD_STOPPED);
    vm_identity_release(identity);
}

void vm_thread_detach(void)
{
    vm_thread *thread = own_thread;
    if (!thread) return;
    if (vm_this_thread != thread) vm_fiber_switch(NULL, NULL);
    own_thread = NULL;
    base_thread_on_exit(NULL, NULL);
    end_thread(thread);
}

/* ---- Fibers ---- */

vm_thread *vm_fiber_new(base_error *error)
{
    vm_identity *identity = new_host_identity(error);
    if (!identity) return NULL;
    vm_thread *fiber = new_thread(identity, 0, true, error);
    vm_identity_release(identity);
    return fiber;
}

static bool check_outside(base_error *error)
{
    return !vm_this_thread || !gc_is_inside(&vm_this_thread->gc) ||
           base_fail(error, BASE_ERROR_INVALID_OPERATION,
                     "A function with SuppressGCTransition cannot use fibers");
}

static bool take(vm_thread *fiber, base_error *error)
{
    return !BASE_EXCHANGE(&attached(fiber)->is_taken, true) ||
           base_fail(error, BASE_ERROR_INVALID_OPERATION,
                     "A thread has switched to the fiber, and has not switched away");
}

bool vm_fiber_switch(vm_thread *fiber, base_error *error)
{
    vm_thread *from = vm_this_thread, *to = fiber ? fiber : own_thread;
    if (from == to) return true;
    if (!check_outside(error) || (fiber && !take(fiber, error))) return false;
    make_current(to);
    if (from != own_thread) BASE_STORE_RELEASE(&attached(from)->is_taken, false);
    return true;
}

bool vm_fiber_free(vm_thread *fiber, base_error *error)
{
    if (!check_outside(error) || !take(fiber, error)) return false;
    vm_thread *caller = vm_this_thread;
    end_thread(fiber);
    make_current(caller);
    return true;
}

int32_t vm_thread_check_wait(int32_t result)
{
    if (result == VM_WAIT_INTERRUPTED)
        vm_throw_new("System.Threading.ThreadInterruptedException",
                     "Thread was interrupted from a waiting state.");
    return result;
}
