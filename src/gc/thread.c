/* The list of threads, their passage between inside and outside, handshakes, and stopping the world. */
#include "gc/cycle/handshake.h"

#include "base/system.h"
#include "gc/checks/check.h"
#include "gc/cycle/event.h"
#include "gc/cycle/mark.h"
#include "gc/heap/cells.h"
#include "gc/outside.h"
#include "gc/pacing/pauses.h"
#include "gc/stacks.h"

enum {
    WORK_PER_JOB = 64,
    WORK_PER_CALL = 16384,
};

BASE_HOT_THREAD_LOCAL gc_thread *gc_running_thread;

/* Held to change the list, to claim a thread other than oneself, and for as long as the world is stopped. No
 * thread waits for it from inside. */
static base_mutex lock = BASE_MUTEX_INIT;
static gc_thread *threads;
static size_t thread_count;
static gc_mode mode = {.young = GC_YOUNG_A}; /* It stays the same while any thread is wanted. */
static bool is_shaking;
static size_t unanswered;
static bool is_world_stopping;
static gc_event claim_ended = GC_EVENT_INIT;

/* ---- Inside and outside ---- */

/* Not inlined, so that its frame is below all that its caller has saved. */
BASE_NOINLINE void gc_go_outside(gc_thread *thread)
{
    BASE_ASSERT(gc_is_inside(thread));
    thread->segment->low = __builtin_frame_address(0);
    BASE_STORE_RELEASE(&thread->place, GC_OUTSIDE);
}

static bool try_to_move(gc_thread *thread, gc_place to, uint32_t *from)
{
    *from = BASE_LOAD_RELAXED(&thread->place);
    return (*from == GC_OUTSIDE || *from == GC_PARKED) && BASE_COMPARE_EXCHANGE(&thread->place, from, to);
}

void gc_come_inside_slow(gc_thread *thread)
{
    BASE_ASSERT(!gc_is_inside(thread));
    int saved_errno = base_thread_get_errno();
    uint64_t start = 0;
    for (uint32_t from;;) {
        uint32_t ticket = gc_event_ticket(&claim_ended);
        if (try_to_move(thread, GC_INSIDE, &from)) break;
        if (from != GC_CLAIMED) continue;
        if (!start && !BASE_LOAD_RELAXED(&is_world_stopping)) start = base_time_nanoseconds();
        gc_event_wait(&claim_ended, ticket, GC_NO_DEADLINE);
    }
    if (start) gc_pauses_add(base_time_nanoseconds() - start);
    base_thread_set_errno(saved_errno);
}

BASE_NOINLINE void gc_run_outside(void (*function)(void *argument), void *argument)
{
    GC_SAVE_REGISTERS();
    gc_thread *thread = gc_this_thread;
    bool was_inside = thread && gc_is_inside(thread);
    if (was_inside) gc_go_outside(thread);
    function(argument);
    if (was_inside) gc_come_inside(thread);
    gc_keep_alive(NULL); /* A tail call would take the saved registers off the stack. */
}

/* ---- A thread's job ---- */

static bool try_to_claim(gc_thread *thread)
{
    uint32_t from;
    if (!try_to_move(thread, GC_CLAIMED, &from)) return false;
    if (from == GC_OUTSIDE) thread->first_scan = thread->last_scan = 0;
    return true;
}

static void take_on_mode(gc_thread *thread)
{
    if (thread->young != mode.young) gc_cells_drop(thread);
    thread->young = mode.young;
    thread->is_shading = mode.is_shading;
    bool is_every_store_seen = mode.is_shading || gc_checks.is_on;
    thread->head.quiet_card = is_every_store_seen ? UINT8_MAX : GC_CARD_DIRTY;
    thread->head.least_age = !is_every_store_seen;
}

void gc_visit_c_stack(const gc_thread *thread, gc_range_visitor *visit, void *context)
{
    for (const gc_segment *segment = thread->segment; segment; segment = segment->outer)
        visit(context, segment->low, segment->high);
}

typedef struct root_scan {
    gc_packet **queue;
    size_t work;
} root_scan;

static BASE_READS_STACKS void shade_range(void *context, const void *start, const void *end)
{
    root_scan *scan = context;
    size_t heap_size = gc_heap_size();
    for (void *const *word = start; word + 1 <= (void *const *)end; word++, scan->work++)
        if (gc_offset_of(*word) < heap_size) gc_shade(scan->queue, *word);
}

/* A thread that has not run since a scan holds nothing new. After scans in two cycles, all that it holds is
 * old. */
static bool needs_scan(const gc_thread *thread)
{
    if (gc_stacks_are_shared()) return true;
    bool is_minor = !(BASE_LOAD_RELAXED(&gc_marking) & GC_OLD);
    return thread->last_scan != mode.scan_cycle && !(is_minor && thread->last_scan > thread->first_scan);
}

static size_t scan_roots(gc_thread *thread)
{
    root_scan scan = {&thread->shaded, 0};
    gc_visit_c_stack(thread, shade_range, &scan);
    if (thread->hooks->visit_roots) thread->hooks->visit_roots(thread, shade_range, &scan);
    thread->last_scan = mode.scan_cycle;
    if (!thread->first_scan) thread->first_scan = mode.scan_cycle;
    return scan.work;
}

static void answer(gc_thread *thread)
{
    gc_queue_publish(&thread->shaded);
    BASE_STORE_RELAXED(&thread->is_wanted, false);
    if (BASE_FETCH_ADD(&unanswered, SIZE_MAX) == 1) gc_event_announce(&gc_progress);
}

/* Returns how much work it was: 0 if the thread is inside, or needed nothing. */
static size_t try_job(gc_thread *thread)
{
    if (!BASE_LOAD_RELAXED(&thread->is_wanted) || !try_to_claim(thread)) return 0;
    size_t work = 0;
    if (BASE_LOAD_ACQUIRE(&thread->is_wanted)) {
        gc_check_delay();
        take_on_mode(thread);
        work = WORK_PER_JOB + (mode.scan_cycle && needs_scan(thread) ? scan_roots(thread) : 0);
        answer(thread);
    }
    BASE_STORE_RELEASE(&thread->place, GC_PARKED);
    gc_event_announce(&claim_ended);
    return work;
}

static void serve(void *argument)
{
    uint64_t start = base_time_nanoseconds();
    gc_check_delay();
    if (try_job(argument)) gc_pauses_add(base_time_nanoseconds() - start);
    for (uint32_t ticket; ticket = gc_event_ticket(&claim_ended), BASE_LOAD_ORDERED(&is_world_stopping);) {
        gc_event_announce(&gc_progress);
        gc_event_wait(&claim_ended, ticket, GC_NO_DEADLINE);
    }
}

void gc_poll(gc_thread *thread)
{
    BASE_ASSERT(thread == gc_this_thread && gc_is_inside(thread));
    if (BASE_LOAD_ORDERED(&thread->is_wanted) || BASE_LOAD_ORDERED(&is_world_stopping))
        gc_work_outside(serve, thread);
}

/* ---- Handshakes ---- */

static void request_poll(gc_thread *thread)
{
    if (gc_is_inside(thread) && thread->hooks->request_poll) thread->hooks->request_poll(thread);
}

bool gc_handshake(gc_mode next, size_t *work)
{
    if (!base_mutex_try_lock(&lock)) return false;
    if (!is_shaking) {
        is_shaking = true;
        mode = next;
        BASE_STORE_RELAXED(&unanswered, thread_count);
        for (gc_thread *thread = threads; thread; thread = thread->next)
            (void)BASE_EXCHANGE(&thread->is_wanted, true);
    }
    size_t done = 0;
    for (gc_thread *thread = threads; thread && done < WORK_PER_CALL; thread = thread->next) {
        done += try_job(thread);
        if (BASE_LOAD_RELAXED(&thread->is_wanted)) request_poll(thread);
    }
    *work += done;
    bool is_over = !BASE_LOAD_ACQUIRE(&unanswered);
    is_shaking = !is_over;
    base_mutex_unlock(&lock);
    return is_over;
}

/* ---- Coming and going ---- */

/* It holds no reference yet, so it has no part in a handshake that is under way. */
bool gc_thread_register(gc_thread *thread, const gc_thread_hooks *hooks, base_error *error BASE_UNUSED)
{
    *thread = (gc_thread){.place = GC_OUTSIDE, .hooks = hooks};
    thread->head.cards = gc_heap.cards;
    thread->head.card_mask = (gc_heap.capacity >> GC_CARD_SHIFT) - 1;
    base_mutex_lock(&lock);
    take_on_mode(thread);
    thread->next = threads;
    if (threads) threads->previous = thread;
    threads = thread;
    thread_count++;
    base_mutex_unlock(&lock);
    if (!gc_this_thread) gc_this_thread = thread;
    return true;
}

void gc_thread_unregister(gc_thread *thread)
{
    BASE_ASSERT(!gc_is_inside(thread));
    base_mutex_lock(&lock);
    *(thread->previous ? &thread->previous->next : &threads) = thread->next;
    if (thread->next) thread->next->previous = thread->previous;
    thread_count--;
    gc_queue_publish(&thread->shaded);
    if (thread->is_wanted) answer(thread);
    base_mutex_unlock(&lock);
    if (gc_this_thread == thread) gc_this_thread = NULL;
}

/* ---- Looking at other threads ---- */

typedef struct survey {
    void (*visit)(gc_thread *thread, void *context);
    void *context;
} survey;

static void visit_threads(void *argument)
{
    const survey *self = argument;
    base_mutex_lock(&lock);
    for (gc_thread *thread = threads; thread; thread = thread->next)
        self->visit(thread, self->context);
    base_mutex_unlock(&lock);
}

void gc_each_thread(void (*visit)(gc_thread *thread, void *context), void *context)
{
    gc_run_outside(visit_threads, &(survey){visit, context});
}

bool gc_while_outside(gc_thread *thread, void (*function)(void *argument), void *argument)
{
    BASE_ASSERT(base_mutex_is_held(&lock));
    uint32_t from;
    if (!try_to_move(thread, GC_CLAIMED, &from)) return false;
    function(argument);
    BASE_STORE_RELEASE(&thread->place, from);
    gc_event_announce(&claim_ended);
    return true;
}

/* ---- Stopping the world ---- */

typedef struct stop {
    void (*function)(void *argument);
    void *argument;
} stop;

static void claim_all(void)
{
    for (gc_thread *thread = threads; thread; thread = thread->next)
        request_poll(thread);
    for (gc_thread *thread = threads; thread; thread = thread->next) {
        for (uint32_t ticket; ticket = gc_event_ticket(&gc_progress), !try_to_claim(thread);) {
            request_poll(thread);
            gc_event_wait(&gc_progress, ticket, base_time_nanoseconds() + GC_PROGRESS_WAIT);
        }
    }
}

static void stop_and_run(void *argument)
{
    const stop *self = argument;
    base_mutex_lock(&lock);
    (void)BASE_EXCHANGE(&is_world_stopping, true);
    claim_all();
    self->function(self->argument);
    /* Not parked, since the function may have changed what they hold. */
    for (gc_thread *thread = threads; thread; thread = thread->next)
        BASE_STORE_RELEASE(&thread->place, GC_OUTSIDE);
    (void)BASE_EXCHANGE(&is_world_stopping, false);
    base_mutex_unlock(&lock);
    gc_event_announce(&claim_ended);
}

void gc_with_world_stopped(void (*function)(void *argument), void *argument)
{
    gc_work_outside(stop_and_run, &(stop){function, argument});
}

gc_thread *gc_next_thread(const gc_thread *thread)
{
    return thread ? thread->next : threads;
}
