#include "vm/threads/thread.h"

#include "base/memory.h"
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

    /* Each opening of the reserve, up to a number, gives this much more of both stacks. */
    RESERVE_LEVELS = 3,
    RESERVE_PER_LEVEL = 128 << 10,
    /* For C code that makes no check: the compiler, the collector, and whatever a P/Invoke calls. */
    NATIVE_MARGIN = 256 << 10,
    SMALLEST_NATIVE_MARGIN = 32 << 10, /* What the collector needs, with a signal's frame on top. */
    SMALLEST_NATIVE_STACK = 64 << 10,
    SCRUBBED_NATIVE_BYTES = 16 << 10,
    SCRUBBED_BEFORE_IDLING = 8 << 10, /* More than the frames of a wait take. */
};

typedef struct attached_thread {
    vm_thread thread;
    size_t stack_size; /* Of each of the two stacks, which are one mapping. */
    const uint8_t *native_floor;
    size_t native_reserve_per_level;
    uint32_t reserve_openings;
    const void *native_top;
    gc_segment whole_stack;
} attached_thread;

BASE_THREAD_LOCAL vm_thread *vm_this_thread;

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

static void apply_reserve(attached_thread *self)
{
    vm_thread *thread = &self->thread;
    thread->stack_limit = BASE_MIN(thread->stack_limit, highest_stack_limit(self));
    thread->native_stack_limit = self->native_floor + closed_levels(self) * self->native_reserve_per_level;
    thread->dynamic_end = thread->dynamic_start + self->stack_size - closed_levels(self) * RESERVE_PER_LEVEL;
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
    thread->stack_limit = BASE_MIN(limit, highest);
    vm_poll_update_limits(thread);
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
    volatile uintptr_t dead[SCRUBBED_NATIVE_BYTES / sizeof(uintptr_t)];
    for (size_t i = 0; i < BASE_COUNT(dead); i++)
        dead[i] = 0;
}

/* `most` bounds what is zeroed above the interpreter's frames. */
static void scrub(vm_thread *thread, size_t most)
{
    if (thread->activation && vm_hooks.scrub_stack) vm_hooks.scrub_stack(thread);
    if (thread->stack_top && thread->stack_top < used_stack_end(thread))
        memset(thread->stack_top, 0, BASE_MIN((size_t)(used_stack_end(thread) - thread->stack_top), most));
    scrub_native_stack();
}

void vm_thread_scrub(vm_thread *thread)
{
    scrub(thread, SIZE_MAX);
}

/* memcpy leaves what it copied in vector registers that little else uses, and which of them depends on the
 * size. They are scanned while the thread spins before it sleeps. */
static void scrub_copying_registers(void)
{
    static const uint8_t zeros[1024];
    uint8_t copy[sizeof zeros];
    void *(*volatile copier)(void *, const void *, size_t) = memcpy;
    for (size_t size = 16; size <= sizeof zeros; size *= 2)
        copier(copy, zeros, size);
}

void vm_thread_prepare_to_idle(void)
{
    if (!vm_context_any_may_unload()) return;
    scrub_copying_registers();
    scrub(vm_thread_current(), SCRUBBED_BEFORE_IDLING);
}

static bool map_stacks(attached_thread *self, size_t requested_size, base_error *error)
{
    void *low, *high;
    if (!base_thread_stack_bounds(&low, &high))
        return base_fail(error, BASE_ERROR_INVALID_OPERATION, "cannot find this thread's stack");
    size_t native_size = (size_t)((uint8_t *)high - (uint8_t *)low);
    if (native_size < SMALLEST_NATIVE_STACK)
        return base_fail(error, BASE_ERROR_INVALID_OPERATION,
                         "This thread's stack has %zu KB, and Graft needs at least %d", native_size >> 10,
                         SMALLEST_NATIVE_STACK >> 10);
    self->native_top = high;
    size_t margin = BASE_MAX(native_size / 4, (size_t)SMALLEST_NATIVE_MARGIN);
    self->native_floor = (uint8_t *)low + BASE_MIN(margin, (size_t)NATIVE_MARGIN);
    self->native_reserve_per_level = BASE_MIN(native_size / 16, (size_t)RESERVE_PER_LEVEL);

    self->stack_size = base_align(BASE_MAX(requested_size * STACK_FACTOR, (size_t)SMALLEST_STACK), 1 << 16);
    uint8_t *pages = base_pages_reserve(2 * self->stack_size);
    if (!pages) return base_fail_out_of_memory(error);
    vm_thread *thread = &self->thread;
    thread->stack_start = thread->stack_top = thread->stack_limit = pages;
    thread->dynamic_start = thread->dynamic_top = pages + self->stack_size;
    apply_reserve(self);
    return true;
}

/* ---- Attaching and detaching ---- */

static void free_thread(attached_thread *self)
{
    vm_thread_free_statics(&self->thread);
    if (self->thread.stack_start) base_pages_release(self->thread.stack_start, 2 * self->stack_size);
    base_free(self);
}

static void detach_at_exit(void *argument BASE_UNUSED)
{
    vm_thread_detach();
}

vm_thread *vm_thread_attach_as(vm_identity *identity, size_t stack_size, base_error *error)
{
    BASE_ASSERT(!vm_this_thread);
    attached_thread *self = base_allocate(sizeof *self);
    if (!self || !base_thread_on_exit(detach_at_exit, NULL)) {
        base_free(self);
        base_fail_out_of_memory(error);
        return NULL;
    }
    if (!map_stacks(self, stack_size, error) ||
        !gc_thread_register(&self->thread.gc, &collector_hooks, error)) {
        free_thread(self);
        return NULL;
    }
    vm_identity_hold(identity);
    self->thread.identity = identity;
    self->thread.id = self->thread.gc.id = identity->id;
    return vm_this_thread = &self->thread;
}

/* Only the collector's checks call it, on their way to ending the process. */
static const char *name_class(const void *class)
{
    static vm_name name;
    name = vm_class_name(class);
    return name.text;
}

vm_thread *vm_thread_attach(base_error *error)
{
    if (BASE_LIKELY(vm_this_thread)) return vm_this_thread;
    if (!gc_start(NULL, error)) return NULL;
    vm_identity *identity = vm_identity_new();
    if (!identity) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    /* As in .NET, only the thread that started the runtime calls itself a foreground thread. */
    vm_identity_set_background(identity, identity->id != 1);
    if (identity->id == 1) gc_set_class_namer(name_class);
    vm_identity_set_phase(identity, VM_THREAD_ATTACHED);
    vm_thread *thread = vm_thread_attach_as(identity, 0, error);
    vm_identity_release(identity);
    return thread;
}

vm_thread *vm_thread_stay_inside(base_error *error)
{
    vm_thread *thread = vm_thread_attach(error);
    if (thread) vm_enter_scope(thread, &attached(thread)->whole_stack, attached(thread)->native_top);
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

void vm_thread_detach(void)
{
    vm_thread *thread = vm_this_thread;
    if (!thread) return;
    mark_dead(thread);

    vm_identity *identity = thread->identity;
    vm_this_thread = NULL;
    base_thread_on_exit(NULL, NULL);
    gc_leave(&attached(thread)->whole_stack);
    gc_thread_unregister(&thread->gc);
    free_thread(attached(thread));
    /* Last, so that this thread keeps no object alive once Join returns. */
    vm_waiter_abandon_mutexes(&identity->waiter);
    vm_identity_set_phase(identity, VM_THREAD_STOPPED);
    vm_identity_release(identity);
}

int32_t vm_thread_check_wait(int32_t result)
{
    if (result == VM_WAIT_INTERRUPTED)
        vm_throw_new("System.Threading.ThreadInterruptedException",
                     "Thread was interrupted from a waiting state.");
    return result;
}
