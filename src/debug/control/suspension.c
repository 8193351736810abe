#include "debug/control/suspension.h"

#include "base/system.h"
#include "debug/control/stepping.h"
#include "gc/stacks.h"
#include "vm/threads/identity.h"
#include "vm/threads/poll.h"
#include "vm/threads/stack.h"
#include "vm/types/method.h"

enum {
    MILLISECOND = 1000000,
    MILLISECONDS_TO_PAUSE = 250,
    MILLISECONDS_BETWEEN_CANCELS = 100,
    MOST_CANCELS = 15,
    GENTLE_CANCELS = 5, /* These still run the class library's catch blocks. */
};

/* On its thread's C stack. */
typedef struct parked {
    struct parked *next;
    vm_thread *thread;
    bool is_in_app;
    debug_job *job;
} parked;

uint8_t debug_all_armed;

static base_mutex lock = BASE_MUTEX_INIT;
static base_condition changed = BASE_CONDITION_INIT;
static struct {
    bool is_controlled;
    bool is_suspended;
    debug_stop stop;
    parked *parked;
    debug_job *jobs; /* Those that are running. */
    uint32_t ticks_to_evaluate;
    bool has_timer;
    bool has_evaluated; /* Since the timer's last tick. */
} state;

/* What a thread is doing for the debugger. */
enum {
    CONTROLS = 1 << 0,
    RUNS_JOB = 1 << 1,
    EVALUATES = 1 << 2,
};

static bool has_role(unsigned roles)
{
    return (vm_thread_current()->debugger_roles & roles) != 0;
}

static void set_role(unsigned role, bool has)
{
    vm_thread *thread = vm_thread_current();
    thread->debugger_roles = (uint8_t)(has ? thread->debugger_roles | role : thread->debugger_roles & ~role);
}

bool debug_is_exempt(void)
{
    return has_role(CONTROLS | RUNS_JOB);
}

bool debug_is_evaluating(void)
{
    return has_role(CONTROLS | RUNS_JOB | EVALUATES);
}

static bool wait_for_change(uint64_t deadline)
{
    return base_condition_wait_until(&changed, &lock, deadline);
}

static uint64_t after(uint32_t milliseconds)
{
    return base_time_nanoseconds() + (uint64_t)milliseconds * MILLISECOND;
}

/* ---- Jobs ---- */

/* These two hold the lock. */
static void begin_job(debug_job *job, unsigned role)
{
    job->runner = vm_thread_current();
    job->next = state.jobs;
    state.jobs = job;
    set_role(role, true);
    job->earlier_abort = job->runner->abort_force;
    vm_abort_end();
}

static void end_job(debug_job *job, unsigned role)
{
    job->runner->abort_force = job->earlier_abort;
    debug_job **link = &state.jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    set_role(role, false);
    /* An interrupt that came too late for the job must not reach the program. */
    if (job->is_cancelled) vm_wait(&job->runner->identity->waiter, NULL, 0, 0, 0);
    if (!state.jobs) BASE_FETCH_AND(&debug_all_armed, (uint8_t)~DEBUG_ARMED_TO_CANCEL);
}

/* Holds the lock before and after. */
static void perform(debug_job *job)
{
    begin_job(job, RUNS_JOB);
    base_mutex_unlock(&lock);
    job->run(job);
    base_mutex_lock(&lock);
    end_job(job, RUNS_JOB);
    job->is_done = true;
    if (job->is_abandoned) job->discard(job);
    base_condition_broadcast(&changed);
}

static void perform_on_new_thread(void *argument)
{
    debug_job *job = argument;
    base_thread_set_name("Graft evaluator");
    VM_SCOPE;
    vm_thread *thread = vm_thread_attach(NULL);
    if (thread) vm_enter(thread);
    base_mutex_lock(&lock);
    if (thread)
        perform(job);
    else if (job->is_abandoned)
        job->discard(job);
    base_mutex_unlock(&lock);
}

static parked *find_parked(uint32_t id)
{
    parked *found = state.is_suspended ? state.parked : NULL;
    while (found && found->thread->id != id)
        found = found->next;
    return found;
}

static bool hand_over(debug_job *job, uint32_t thread)
{
    parked *owner = find_parked(thread);
    if (owner && !owner->job) {
        owner->job = job;
        base_condition_broadcast(&changed);
        return true;
    }
    gc_share_stacks(); /* The job may assign a variable of a thread that is blocked. */
    base_thread started;
    if (!base_thread_start(&started, perform_on_new_thread, job, 0, NULL)) return false;
    base_thread_detach(&started);
    return true;
}

static bool await_job(const debug_job *job, uint64_t deadline)
{
    while (!job->is_done && wait_for_change(deadline))
        continue;
    return job->is_done;
}

/* Once at a time, so that its finally blocks can run. It is an abort, which the program cannot catch, and
 * which leaves a class whose static constructor it cuts short to be initialized again. */
static void cancel(debug_job *job, vm_abort_force force)
{
    BASE_STORE_RELEASE(&job->is_cancelled, true);
    job->due_abort = force;
    BASE_FETCH_OR(&debug_all_armed, DEBUG_ARMED_TO_CANCEL);
    if (!job->runner) return;
    /* In this order, the abort takes the place of what an interrupted wait throws. */
    vm_poll_request(job->runner, VM_POLL_DEBUGGER);
    vm_waiter_interrupt(&job->runner->identity->waiter);
}

bool debug_run_job(debug_job *job, uint32_t thread, uint32_t milliseconds)
{
    base_mutex_lock(&lock);
    bool has_started = hand_over(job, thread), is_done = has_started && await_job(job, after(milliseconds));
    for (int count = 0; has_started && !is_done && count < MOST_CANCELS; count++) {
        cancel(job, count < GENTLE_CANCELS ? VM_ABORT_PAST_APP : VM_ABORT_PAST_ALL);
        is_done = await_job(job, after(MILLISECONDS_BETWEEN_CANCELS));
    }
    job->is_abandoned = !is_done;
    /* One that was given up on may yet wake, and should then throw. */
    if (!state.jobs) BASE_FETCH_AND(&debug_all_armed, (uint8_t)~DEBUG_ARMED_TO_CANCEL);
    if (!has_started) job->discard(job);
    base_mutex_unlock(&lock);
    return is_done;
}

bool debug_is_running_job(uint32_t thread)
{
    base_mutex_lock(&lock);
    bool found = false;
    for (const debug_job *job = state.jobs; job; job = job->next)
        found |= !job->is_evaluation && job->runner->id == thread;
    base_mutex_unlock(&lock);
    return found;
}

/* ---- Conditions and log points ---- */

/* Holds the lock. Says whether the timer is still needed. */
static bool tick(void)
{
    bool is_needed = state.has_evaluated;
    state.has_evaluated = false;
    for (debug_job *job = state.jobs; job; job = job->next) {
        is_needed |= job->is_evaluation;
        if (!job->is_evaluation || state.is_suspended || ++job->ticks <= state.ticks_to_evaluate) continue;
        bool is_gentle = job->ticks - state.ticks_to_evaluate <= GENTLE_CANCELS;
        cancel(job, is_gentle ? VM_ABORT_PAST_APP : VM_ABORT_PAST_ALL);
    }
    return is_needed;
}

/* It lasts while evaluations keep coming, so that a condition in a hot loop does not start a thread each
 * time. */
static void run_timer(void *argument BASE_UNUSED)
{
    base_thread_set_name("Graft timeouts");
    for (bool is_needed = true; is_needed;) {
        base_thread_sleep(MILLISECONDS_BETWEEN_CANCELS);
        base_mutex_lock(&lock);
        is_needed = state.has_timer = tick();
        base_mutex_unlock(&lock);
    }
}

void debug_begin_evaluation(debug_job *job)
{
    base_mutex_lock(&lock);
    job->is_evaluation = state.has_evaluated = true;
    begin_job(job, EVALUATES);
    base_thread timer;
    if (!state.has_timer && base_thread_start(&timer, run_timer, NULL, 0, NULL)) {
        base_thread_detach(&timer);
        state.has_timer = true;
    }
    base_mutex_unlock(&lock);
}

void debug_end_evaluation(debug_job *job)
{
    base_mutex_lock(&lock);
    end_job(job, EVALUATES);
    base_mutex_unlock(&lock);
}

/* ---- Parking ---- */

/* Holds the lock before and after. `stop` is NULL unless this thread has suspended the program. */
static void park(bool is_in_app, const debug_stop *stop)
{
    parked self = {state.parked, vm_thread_current(), is_in_app, NULL}, **link = &state.parked;
    state.parked = &self;
    base_condition_broadcast(&changed);
    if (stop) {
        base_mutex_unlock(&lock);
        debug_events->stopped(stop);
        base_mutex_lock(&lock);
    }
    /* If another thread stops the program again before this one has woken, it stays. */
    while (state.is_suspended || self.job) {
        if (!self.job) {
            base_condition_wait(&changed, &lock);
            continue;
        }
        perform(self.job);
        self.job = NULL;
    }
    while (*link != &self)
        link = &(*link)->next;
    *link = self.next;
}

static vm_abort_force take_cancellation(void)
{
    base_mutex_lock(&lock);
    debug_job *job = state.jobs;
    while (job->runner != vm_thread_current())
        job = job->next;
    vm_abort_force force = job->due_abort;
    job->due_abort = VM_ABORT_NONE;
    base_mutex_unlock(&lock);
    return force;
}

bool debug_park_if_suspended(bool is_in_app)
{
    if (has_role(RUNS_JOB | EVALUATES) && BASE_LOAD_ACQUIRE(&debug_all_armed) & DEBUG_ARMED_TO_CANCEL) {
        vm_abort_force force = take_cancellation();
        if (force != VM_ABORT_NONE) vm_abort_throw(force);
    }
    return debug_park_without_throwing(is_in_app);
}

bool debug_park_without_throwing(bool is_in_app)
{
    if (debug_is_exempt() || !(BASE_LOAD_ACQUIRE(&debug_all_armed) & DEBUG_ARMED_TO_SUSPEND)) return false;
    int saved_errno = base_thread_get_errno();
    base_mutex_lock(&lock);
    bool parks = state.is_suspended;
    if (parks) park(is_in_app, NULL);
    base_mutex_unlock(&lock);
    base_thread_set_errno(saved_errno);
    return parks;
}

static void answer_poll(vm_thread *thread BASE_UNUSED)
{
    vm_frame frame = {0};
    debug_park_if_suspended(vm_stack_next(&frame) && !frame.method->module->assembly->is_framework);
}

static void request_polls(void *argument BASE_UNUSED)
{
    for (const gc_thread *thread = NULL; (thread = gc_next_thread(thread));)
        if (vm_thread_of(thread) != vm_thread_current())
            vm_poll_request(vm_thread_of(thread), VM_POLL_DEBUGGER);
}

static void suspend(debug_stop stop)
{
    state.is_suspended = true;
    state.stop = stop;
    BASE_FETCH_OR(&debug_all_armed, DEBUG_ARMED_TO_SUSPEND);
    debug_cancel_step();
    gc_with_world_stopped(request_polls, NULL);
}

bool debug_stop_here(debug_stop stop)
{
    stop.thread = vm_thread_current()->id;
    base_mutex_lock(&lock);
    bool is_first = !state.is_suspended && state.is_controlled;
    if (is_first) suspend(stop);
    park(true, is_first ? &stop : NULL);
    base_mutex_unlock(&lock);
    return is_first;
}

/* A thread in the app's own code tells more than one that is idle. */
static uint32_t choose_thread(uint32_t preferred)
{
    if (find_parked(preferred)) return preferred;
    for (const parked *other = state.parked; other; other = other->next)
        if (other->is_in_app) return other->thread->id;
    return 0;
}

void debug_pause(uint32_t thread)
{
    base_mutex_lock(&lock);
    bool was_running = !state.is_suspended;
    if (was_running) {
        suspend((debug_stop){.reason = DEBUG_STOPPED_BY_PAUSE, .thread = thread});
        for (uint64_t deadline = after(MILLISECONDS_TO_PAUSE);
             !find_parked(thread) && wait_for_change(deadline);)
            continue;
        if (choose_thread(thread)) state.stop.thread = choose_thread(thread);
    }
    debug_stop stop = state.stop;
    base_mutex_unlock(&lock);
    if (was_running) debug_events->stopped(&stop);
}

static void resume(void)
{
    state.is_suspended = false;
    state.stop = (debug_stop){0};
    BASE_FETCH_AND(&debug_all_armed, (uint8_t)~DEBUG_ARMED_TO_SUSPEND);
    base_condition_broadcast(&changed);
}

void debug_resume(void)
{
    base_mutex_lock(&lock);
    resume();
    base_mutex_unlock(&lock);
}

bool debug_current_stop(debug_stop *stop)
{
    base_mutex_lock(&lock);
    bool is_suspended = state.is_suspended;
    *stop = state.stop;
    base_mutex_unlock(&lock);
    return is_suspended;
}

void debug_begin_control(uint32_t milliseconds)
{
    set_role(CONTROLS, true);
    vm_poll_set_hook(VM_POLL_DEBUGGER, answer_poll);
    base_mutex_lock(&lock);
    state.is_controlled = true;
    state.ticks_to_evaluate = milliseconds / MILLISECONDS_BETWEEN_CANCELS + 1;
    base_mutex_unlock(&lock);
}

void debug_end_control(void)
{
    base_mutex_lock(&lock);
    state.is_controlled = false;
    resume();
    base_mutex_unlock(&lock);
}
