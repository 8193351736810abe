/* The background compiler: one thread, started when it is first needed, that never runs managed code. */
#include "tier/state.h"

/* A root block, so that the method's load context stays until the job is done. */
typedef struct job {
    struct job *next;
    tier_counter *counter;
    obj_object *context_owner;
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

/* Not inlined, so that the idle thread's stack holds nothing of the last job. */
static BASE_NOINLINE void do_job(job *next)
{
    tier_optimize(next->counter);
    gc_root_free(next);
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
    thread->forbids_managed_code = true;
    for (;;) {
        do_job(await_job());
        if (!BASE_LOAD_RELAXED(&first)) vm_thread_scrub(thread);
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
    job *added = gc_root_allocate(sizeof *added);
    if (!added) return false;
    *added = (job){NULL, counter, counter->version->state->method->context->owner};

    base_mutex_lock(&lock);
    if (phase == NOT_STARTED) start();
    bool is_queued = BASE_LOAD_ACQUIRE(&phase) == RUNNING;
    if (is_queued) {
        BASE_STORE_RELAXED(first ? &last->next : &first, added);
        last = added;
        base_condition_signal(&changed);
    }
    base_mutex_unlock(&lock);
    if (!is_queued) gc_root_free(added);
    return is_queued;
}
