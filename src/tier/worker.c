/* The background compiler: one thread, started when it is first needed, that never runs managed code. */
#include "tier/state.h"

#include "gc/handle.h"

typedef struct job {
    struct job *next;
    tier_counter *counter;
    /* Weak, and NULL unless the method is collectible: a long queue must not delay unloading. */
    gc_handle *context_owner;
} job;

typedef enum worker_phase {
    NOT_STARTED,
    RUNNING,
    FAILED,
} worker_phase;

static base_mutex lock = BASE_MUTEX_INIT;
static base_condition changed = BASE_CONDITION_INIT;
static worker_phase phase;
static job *first, *last;
/* Held for as long as the thread keeps a collectible context alive. */
static base_mutex collectible_lock = BASE_MUTEX_INIT;

static job *await_job(void)
{
    base_mutex_lock(&lock);
    while (!first)
        base_condition_wait(&changed, &lock);
    job *next = first;
    first = next->next;
    base_mutex_unlock(&lock);
    return next;
}

static void do_job(vm_thread *thread, const job *next)
{
    VM_SCOPE;
    vm_enter(thread);
    vm_thread_forget_last_job();
    const obj_object *owner = next->context_owner ? gc_handle_get(next->context_owner) : NULL;
    if (!owner && next->context_owner) return;
    /* From here on, it is this frame that keeps a patch from freeing the code. */
    tier_counter *volatile counter = next->counter;
    BASE_STORE_RELEASE(&counter->is_queued, false);
    tier_optimize(counter);
    gc_keep_alive(counter);
    gc_keep_alive(owner);
}

static void free_job(job *done)
{
    gc_handle_free(done->context_owner);
    base_free(done);
}

void tier_with_collectible_code_at_rest(void (*function)(void))
{
    base_mutex_lock(&collectible_lock);
    function();
    base_mutex_unlock(&collectible_lock);
}

static void work(void *unused)
{
    (void)unused;
    base_thread_set_name("Graft compiler");
    vm_thread *thread = vm_thread_attach(NULL);
    if (!thread) {
        BASE_STORE_RELEASE(&phase, FAILED);
        return;
    }
    thread->forbids_managed_code = thread->gc.is_background = true;
    for (;;) {
        job *next = await_job();
        if (next->context_owner) base_mutex_lock(&collectible_lock);
        do_job(thread, next);
        if (next->context_owner) base_mutex_unlock(&collectible_lock);
        free_job(next);
    }
}

static void start(void)
{
    base_thread thread;
    phase = RUNNING;
    if (base_thread_start(&thread, work, NULL, 0, NULL))
        base_thread_detach(&thread);
    else
        phase = FAILED;
}

bool tier_optimize_later(tier_counter *counter)
{
    obj_object *owner = counter->version->state->method->context->owner;
    job *added = base_allocate(sizeof *added);
    if (!added) return false;
    *added = (job){NULL, counter, owner ? gc_handle_new(GC_HANDLE_WEAK_TRACKING, owner) : NULL};
    if (owner && !added->context_owner) {
        free_job(added);
        return false;
    }

    base_mutex_lock(&lock);
    if (phase == NOT_STARTED) start();
    bool is_queued = BASE_LOAD_ACQUIRE(&phase) == RUNNING;
    if (is_queued) {
        BASE_STORE_RELAXED(&counter->is_queued, true);
        BASE_STORE_RELAXED(first ? &last->next : &first, added);
        last = added;
        base_condition_signal(&changed);
    }
    base_mutex_unlock(&lock);
    if (!is_queued) free_job(added);
    return is_queued;
}
