/* System.Threading.Thread, and the internal calls of Interlocked. A ThreadHandle is a vm_identity, which its
 * Thread holds until it is finalized. */
#include "corelib/corelib.h"

#include "base/memory.h"
#include "corelib/threading/kernel.h"
#include "corelib/threading/win32.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/invoke.h"
#include "vm/threads/identity.h"
#include "vm/threads/poll.h"

#define THREAD "System.Threading.Thread"
#define STATE_EXCEPTION "System.Threading.ThreadStateException"

enum {
    /* System.Threading.ThreadState. */
    STATE_BACKGROUND = 4,
    STATE_UNSTARTED = 8,
    STATE_STOPPED = 16,
    STATE_WAIT_SLEEP_JOIN = 32,

    PRIORITY_NORMAL = 2,
    PRIORITY_HIGHEST = 4,

    DEFAULT_NATIVE_STACK = 8 << 20,
    /* Added to the size asked for: the compiler runs on the thread too, and so does the stack's reserve. */
    NATIVE_STACK_EXTRA = 1 << 20,
    LONGEST_SPIN = 8, /* Pauses in one round of SpinWait; .NET measures much the same. */
};

static vm_corelib_name identity_field = VM_CORELIB_FIELD(THREAD, "_DONT_USE_InternalThread");
static vm_corelib_name id_field = VM_CORELIB_FIELD(THREAD, "_managedThreadId");
static vm_corelib_name priority_field = VM_CORELIB_FIELD(THREAD, "_priority");

/* ---- Thread objects ---- */

static bool bind_identity(obj_object *object, vm_identity *identity)
{
    vm_identity **bound = vm_corelib_field_in(object, &identity_field);
    uint32_t *id = bound ? vm_corelib_field_in(object, &id_field) : NULL;
    int32_t *priority = id ? vm_corelib_field_in(object, &priority_field) : NULL;
    if (!priority) return false;
    vm_identity_hold(identity);
    *bound = identity;
    *id = identity->id;
    *priority = PRIORITY_NORMAL;
    return true;
}

vm_identity *corelib_identity_of(obj_object *object)
{
    vm_identity **identity = vm_corelib_field_in(object, &identity_field);
    if (identity && !*identity) vm_throw_new(STATE_EXCEPTION, "The handle is invalid.");
    return identity ? *identity : NULL;
}

static void initialize(corelib_object_slot object)
{
    vm_identity *identity = vm_identity_new();
    if (identity) identity->object = gc_handle_new(GC_HANDLE_WEAK_TRACKING, *object);
    if (identity && identity->object)
        bind_identity(*object, identity);
    else
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    if (identity) vm_identity_release(identity);
}

static void finalize(obj_object *object)
{
    vm_identity **field = vm_corelib_field_in(object, &identity_field);
    vm_identity *identity = field ? BASE_EXCHANGE(field, NULL) : NULL;
    if (identity) vm_identity_release(identity);
}

static void get_current_thread(corelib_object_slot result)
{
    vm_thread *thread = vm_thread_current();
    if (!thread->object) {
        obj_object *object = obj_new(vm_known.thread);
        if (object && bind_identity(object, thread->identity)) thread->object = object;
    }
    *result = thread->object;
}

/* ---- Starting ---- */

/* On the stack of the starter, which keeps the Thread alive until the new thread has taken it over. */
typedef struct start_request {
    vm_identity *identity;
    obj_object *object;
    vm_method *callback;
    size_t stack_size;
    const uint16_t *name;
    vm_waitable attached;
    bool succeeded;
    base_error error;
} start_request;

static void name_this_thread(const uint16_t *name)
{
    char *text = corelib_utf8_from_wide(name);
    if (text && *text) base_thread_set_name(text);
    base_free(text);
}

static void run_callback(vm_thread *thread, start_request *request)
{
    VM_SCOPE;
    vm_enter(thread);
    vm_method *callback = request->callback;
    /* Not from the starter's stack: the collector must see a reference pass between threads. */
    thread->object = gc_handle_get(request->identity->object);
    vm_event_set(&request->attached);
    if (!vm_invoke_outermost(callback, &(vm_slot){.object = thread->object}, 1, NULL)) vm_exception_take();
}

static void run_thread(void *argument)
{
    start_request *request = argument;
    name_this_thread(request->name);
    vm_thread *thread = vm_thread_attach_as(request->identity, request->stack_size, &request->error);
    request->succeeded = thread != NULL;
    if (!thread) {
        vm_event_set(&request->attached);
        return;
    }
    corelib_kernel_thread_begins(request->identity);
    run_callback(thread, request);
    corelib_kernel_thread_ends();
    vm_thread_detach();
}

/* CoreLib holds the Thread's lock, so no two calls race. Priorities are recorded and no more, as in .NET. */
static void start(vm_identity *identity, int32_t stack_size, int32_t priority BASE_UNUSED,
                  corelib_bool is_pool_thread BASE_UNUSED, const uint16_t *name)
{
    static vm_corelib_name callback = VM_CORELIB_METHOD(THREAD, "StartCallback", 0);
    if (BASE_LOAD_ACQUIRE(&identity->phase) != VM_THREAD_UNSTARTED) {
        vm_throw_new(STATE_EXCEPTION, "Thread is running or terminated; it cannot restart.");
        return;
    }
    start_request request = {.identity = identity,
                             .object = gc_handle_get(identity->object),
                             .callback = vm_corelib_method(&callback),
                             .stack_size = (size_t)stack_size,
                             .name = name};
    if (!request.callback) return;

    vm_identity_set_phase(identity, VM_THREAD_STARTED);
    size_t native_size = stack_size ? request.stack_size * 2 + NATIVE_STACK_EXTRA : DEFAULT_NATIVE_STACK;
    base_thread started;
    if (base_thread_start(&started, run_thread, &request, native_size, &request.error)) {
        base_thread_detach(&started);
        corelib_wait((vm_waitable *[]){&request.attached}, 1, VM_WAIT_FOREVER, VM_WAIT_UNINTERRUPTIBLE);
    }
    if (request.succeeded) return;
    vm_identity_set_phase(identity, VM_THREAD_UNSTARTED);
    vm_throw_error(&request.error);
}

/* ---- State ---- */

static corelib_bool get_is_background(vm_identity *identity)
{
    return BASE_LOAD_ACQUIRE(&identity->is_background);
}

static void set_is_background(vm_identity *identity, corelib_bool is_background)
{
    vm_identity_set_background(identity, is_background != 0);
}

static int32_t get_state(vm_identity *identity)
{
    vm_thread_phase phase = BASE_LOAD_ACQUIRE(&identity->phase);
    if (phase == VM_THREAD_STOPPED) return STATE_STOPPED;
    return (phase == VM_THREAD_UNSTARTED ? STATE_UNSTARTED : 0) |
           (get_is_background(identity) ? STATE_BACKGROUND : 0) |
           (BASE_LOAD_RELAXED(&identity->waiter.is_waiting) ? STATE_WAIT_SLEEP_JOIN : 0);
}

static void set_priority(corelib_object_slot object, int32_t priority)
{
    vm_identity *identity = corelib_identity_of(*object);
    int32_t *field = identity ? vm_corelib_field_in(*object, &priority_field) : NULL;
    if (!field) return;
    if (BASE_LOAD_ACQUIRE(&identity->phase) == VM_THREAD_STOPPED)
        vm_throw_new(STATE_EXCEPTION, "Thread is dead; priority cannot be accessed.");
    else if (priority < 0 || priority > PRIORITY_HIGHEST)
        vm_throw_new("System.ArgumentOutOfRangeException", "Value of flags is invalid.");
    else
        *field = priority;
}

/* A thread that C created keeps its name: the main thread's is the process's. */
static void name_changed(vm_identity *identity, const uint16_t *name, int32_t length BASE_UNUSED)
{
    if (identity == vm_thread_current()->identity && identity->phase == VM_THREAD_STARTED)
        name_this_thread(name);
}

/* ---- Waiting ---- */

int32_t corelib_wait(vm_waitable *const *objects, uint32_t count, int32_t milliseconds, unsigned flags)
{
    vm_waiter *waiter = &vm_thread_current()->identity->waiter;
    if (milliseconds) vm_thread_forget_last_job();
    return vm_thread_check_wait(vm_wait(waiter, objects, count, vm_wait_deadline(milliseconds), flags));
}

static corelib_bool join(corelib_object_slot object, int32_t milliseconds)
{
    vm_identity *identity = corelib_identity_of(*object);
    if (!identity) return false;
    if (BASE_LOAD_ACQUIRE(&identity->phase) == VM_THREAD_UNSTARTED)
        return vm_throw_new(STATE_EXCEPTION, "Thread has not been started.");
    if (corelib_wait((vm_waitable *[]){&identity->stopped}, 1, milliseconds, 0) != 0) return false;
    corelib_kernel_thread_await(identity);
    return true;
}

static void sleep_for(int32_t milliseconds)
{
    if (corelib_wait(NULL, 0, milliseconds, 0) == VM_WAIT_TIMED_OUT && !milliseconds) base_thread_yield();
}

static void interrupt(vm_identity *identity)
{
    vm_waiter_interrupt(&identity->waiter);
}

static corelib_bool yield(void)
{
    base_thread_yield();
    return true;
}

static void spin(int32_t iterations)
{
    for (; iterations > 0; iterations--) {
        base_spin_pause();
        vm_safe_point();
    }
}

static int32_t longest_spin(void)
{
    return LONGEST_SPIN;
}

/* Graft's own code polls, so CoreLib's need not. */
static bool is_asked_to_stop(void)
{
    return false;
}

static void do_nothing(void *argument BASE_UNUSED)
{
}

/* ---- Interlocked ---- */

static obj_object *exchange_object(obj_object **location, obj_object *value)
{
    return gc_exchange(location, value);
}

static obj_object *compare_exchange_object(obj_object **location, obj_object *value, obj_object *expected)
{
    return gc_compare_exchange(location, value, expected);
}

/* Where the system will not do it, stopping a thread makes it pass a barrier. */
static void barrier_on_all_threads(void)
{
    if (!base_threads_fence()) gc_with_world_stopped(do_nothing, NULL);
}

const vm_routine corelib_thread_routines[] = {
    VM_ROUTINE("ThreadNative_Initialize", initialize, 0),
    VM_ROUTINE(THREAD "::InternalFinalize", finalize, 0),
    VM_ROUTINE("ThreadNative_GetCurrentThread", get_current_thread, 0),
    VM_ROUTINE("ThreadNative_GetCurrentOSThreadId", base_thread_id, VM_ROUTINE_LEAF),
    VM_ROUTINE("ThreadNative_Start", start, 0),
    VM_ROUTINE("ThreadNative_GetIsBackground", get_is_background, VM_ROUTINE_LEAF),
    VM_ROUTINE("ThreadNative_SetIsBackground", set_is_background, 0),
    VM_ROUTINE("ThreadNative_GetThreadState", get_state, VM_ROUTINE_LEAF),
    VM_ROUTINE("ThreadNative_SetPriority", set_priority, 0),
    VM_ROUTINE("ThreadNative_InformThreadNameChange", name_changed, 0),
    VM_ROUTINE("ThreadNative_Join", join, 0),
    VM_ROUTINE("ThreadNative_Sleep", sleep_for, 0),
    VM_ROUTINE("ThreadNative_Interrupt", interrupt, 0),
    VM_ROUTINE("ThreadNative_YieldThread", yield, 0),
    VM_ROUTINE("ThreadNative_SpinWait", spin, 0),
    VM_ROUTINE(THREAD "::get_OptimalMaxSpinWaitsPerSpinIteration", longest_spin, VM_ROUTINE_PURE),
    VM_ROUTINE(THREAD "::CatchAtSafePoint", is_asked_to_stop, VM_ROUTINE_PURE),
    VM_REFUSED("ThreadNative_PollGC", "compiled code polls by itself"),
    VM_ROUTINE("System.Threading.Interlocked::ExchangeObject", exchange_object, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Threading.Interlocked::CompareExchangeObject", compare_exchange_object,
               VM_ROUTINE_LEAF),
    VM_ROUTINE("Interlocked_MemoryBarrierProcessWide", barrier_on_all_threads, 0),
    VM_ROUTINES_END,
};
