/* The finalizer thread, which also frees dead load contexts, and the GC class's calls about it. It starts
 * when it first has work. */
#include "corelib/corelib.h"

#include "corelib/qcall.h"
#include "corelib/threading/threading.h"
#include "gc/handle.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/known.h"
#include "vm/objects/invoke.h"
#include "vm/types/dispatch.h"

/* The thread empties the queue in rounds. A round answers all requests made before it began. */
static base_mutex lock = BASE_MUTEX_INIT;
static base_condition changed = BASE_CONDITION_INIT;
static uint64_t requested, answered;
static bool is_running;
static BASE_THREAD_LOCAL bool is_finalizer_thread;

static void run_round(vm_thread *thread)
{
    static vm_corelib_name name = VM_CORELIB_METHOD("System.GC", "RunFinalizers", 0);
    VM_SCOPE;
    vm_enter(thread);
    vm_contexts_free_dead();
    vm_method *run_finalizers = vm_corelib_method(&name);
    /* If the host lets an unhandled exception pass, the other finalizers are still due. */
    while (run_finalizers && gc_finalizer_pending_count()) {
        size_t before = gc_finalizer_pending_count();
        if (vm_invoke_outermost(run_finalizers, NULL, 0, NULL)) return;
        vm_exception_take();
        if (gc_finalizer_pending_count() >= before) return;
    }
    vm_exception_take();
}

static void run_finalizer_thread(void *argument BASE_UNUSED)
{
    base_error error;
    base_thread_set_name(".NET Finalizer");
    is_finalizer_thread = true;
    vm_thread *thread = vm_thread_attach(&error);
    if (!thread) vm_log(VM_LOG_WARNING, "finalizers must wait: %s", error.message);

    base_mutex_lock(&lock);
    while (thread) {
        while (answered == requested)
            base_condition_wait(&changed, &lock);
        uint64_t round = requested;
        base_mutex_unlock(&lock);
        run_round(thread);
        base_mutex_lock(&lock);
        answered = round;
        base_condition_broadcast(&changed);
    }
    is_running = false;
    base_condition_broadcast(&changed);
    base_mutex_unlock(&lock);
}

/* If the thread cannot start, the next request tries again. */
static uint64_t request_round(void)
{
    base_thread thread;
    if (!is_running && base_thread_start(&thread, run_finalizer_thread, NULL, 0, NULL)) {
        base_thread_detach(&thread);
        is_running = true;
    }
    base_condition_broadcast(&changed);
    return ++requested;
}

static bool has_work(void)
{
    return gc_finalizer_pending_count() || vm_contexts_have_died();
}

static void on_collected(void)
{
    if (!has_work()) return;
    base_mutex_lock(&lock);
    request_round();
    base_mutex_unlock(&lock);
}

void corelib_enable_finalizers(void)
{
    gc_set_notifier(on_collected);
}

static void wait_for_pending_finalizers(void)
{
    if (is_finalizer_thread) return;
    bool any_due = has_work();
    base_mutex_lock(&lock);
    uint64_t round = any_due ? request_round() : requested;
    while (is_running && answered < round)
        base_condition_wait(&changed, &lock);
    base_mutex_unlock(&lock);
}

static vm_method *next_finalizer(corelib_object_slot object)
{
    static vm_corelib_name name = VM_CORELIB_METHOD("System.Object", "Finalize", 0);
    vm_method *finalize = vm_corelib_method(&name);
    *object = finalize ? gc_finalizer_next() : NULL;
    return *object ? obj_dispatch(*object, finalize) : NULL;
}

static void register_again(corelib_object_slot object)
{
    if (!gc_finalizer_register(*object)) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
}

const vm_routine corelib_finalizer_routines[] = {
    VM_ROUTINE("GCInterface_GetNextFinalizableObject", next_finalizer, 0),
    VM_ROUTINE("GCInterface_WaitForPendingFinalizers", wait_for_pending_finalizers, 0),
    VM_ROUTINE("GCInterface_ReRegisterForFinalize", register_again, 0),
    VM_ROUTINE("System.GC::SuppressFinalizeInternal", gc_finalizer_suppress, VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
