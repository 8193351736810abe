#include "debug/profile/watchdog.h"

#include "base/memory.h"
#include "base/system.h"
#include "vm/exceptions/abort.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/resolve.h"
#include "vm/threads/identity.h"
#include "vm/threads/poll.h"

#include <string.h>

/* Where a round does not throw. */
enum {
    SPARES_FINALLY = 1 << 0,
    SPARES_INITIALIZER = 1 << 1,
    SPARES_FRAMEWORK =
        1 << 2, /* The class library's locks and caches are not made to be left at any point. */
};

typedef struct round_rules {
    unsigned spares;
    vm_abort_force force;
} round_rules;

/* Each throws once, but for the last, which throws at every poll and never ends. The three before it each get
 * the thread out of one more endless finally block, and leave the other finally blocks whole. */
static const round_rules rounds[] = {
    {SPARES_FINALLY | SPARES_INITIALIZER | SPARES_FRAMEWORK, VM_ABORT_CATCHABLE},
    {SPARES_INITIALIZER | SPARES_FRAMEWORK, VM_ABORT_PAST_APP},
    {0, VM_ABORT_PAST_APP},
    {0, VM_ABORT_PAST_ALL},
    {0, VM_ABORT_PAST_ALL},
    {0, VM_ABORT_PAST_ALL},
    {0, VM_ABORT_PAST_ALL},
};

enum {
    LAST_ROUND = BASE_COUNT(rounds) - 1,
    TICK_NANOSECONDS = 1000000,
    /* After a tick, so many polls in a row look for a moment when the class library has returned. */
    POLLS_PER_TICK = 2000,
};

typedef struct watch {
    struct watch *next; /* Begun earlier. */
    debug_watch number;
    vm_thread *thread;
    vm_identity *identity;     /* Held, to tell whether the thread has gone without ending it. */
    const vm_activation *base; /* The calls within it are those that are watched. */

    bool is_aborted;
    uint32_t round;
    uint64_t round_start; /* Or when the round threw. */
    bool has_thrown;      /* In this round, as is the next. */
    bool has_interrupted;
    bool has_ever_interrupted;
    uint32_t polls_left;
} watch;

/* Guards all watches. Nothing is taken under it but the lock of waits. */
static base_mutex lock = BASE_MUTEX_INIT;
static base_condition ended = BASE_CONDITION_INIT;
static watch *watches;
static debug_watch last_number;

static watch **place_of(debug_watch number)
{
    watch **place = &watches;
    while (*place && (*place)->number != number)
        place = &(*place)->next;
    return place;
}

/* The one that has got furthest, or NULL. */
static watch *aborted_watch_of(const vm_thread *thread)
{
    watch *found = NULL;
    for (watch *each = watches; each; each = each->next)
        if (each->identity == thread->identity && each->is_aborted && (!found || each->round >= found->round))
            found = each;
    return found;
}

/* ---- On the watched thread ---- */

/* At its last byte, which is endfinally, a block has done its work. A loop around it may have no other poll.
 */
static bool is_in_finally(const vm_frame *frame)
{
    if (frame->method->kind != VM_METHOD_IL) return false;
    base_arena arena = {0};
    vm_body body;
    bool has_body = vm_method_body(frame->method, &arena, &body, NULL), is_within = false;
    for (uint32_t i = 0; has_body && i < body.il.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&body.il.clauses, i);
        is_within |= (clause.kind == META_CLAUSE_FINALLY || clause.kind == META_CLAUSE_FAULT) &&
                     frame->il_offset - clause.handler_offset < clause.handler_length - 1;
    }
    vm_exception_take();
    base_arena_free(&arena);
    return is_within;
}

/* Which of `spares` holds now, or 0. */
static unsigned find_reason_to_wait(const vm_activation *base, unsigned spares)
{
    vm_frame frame = {0};
    for (bool is_innermost = true; spares && vm_stack_next(&frame) && frame.activation != base;) {
        if (is_innermost && spares & SPARES_FRAMEWORK && frame.method->module->assembly->is_framework)
            return SPARES_FRAMEWORK;
        if (spares & SPARES_INITIALIZER && strcmp(frame.method->name, ".cctor") == 0)
            return SPARES_INITIALIZER;
        if (spares & SPARES_FINALLY && is_in_finally(&frame)) return SPARES_FINALLY;
        is_innermost = false;
    }
    return 0;
}

static void answer_poll(vm_thread *thread)
{
    base_mutex_lock(&lock);
    watch *self = aborted_watch_of(thread), seen = self ? *self : (watch){0};
    base_mutex_unlock(&lock);
    if (!self || (seen.has_thrown && seen.round != LAST_ROUND)) return;

    /* An interrupted wait is about to throw anyway. */
    unsigned reason = find_reason_to_wait(seen.base, seen.has_interrupted ? 0 : rounds[seen.round].spares);
    base_mutex_lock(&lock);
    bool looks_again = reason == SPARES_FRAMEWORK && self->polls_left;
    self->polls_left -= looks_again;
    if (!reason && !self->has_thrown) self->round_start = base_time_nanoseconds();
    self->has_thrown |= !reason;
    base_mutex_unlock(&lock);

    if (!reason) vm_abort_throw(rounds[seen.round].force);
    if (looks_again || seen.round == LAST_ROUND) vm_poll_request(thread, VM_POLL_WATCHDOG);
}

debug_watch debug_watch_begin(vm_thread *thread)
{
    watch *self = base_allocate(sizeof *self);
    if (!self) return 0;
    vm_poll_set_hook(VM_POLL_WATCHDOG, answer_poll);
    vm_identity_hold(thread->identity);
    base_mutex_lock(&lock);
    *self = (watch){watches, ++last_number, thread, thread->identity, .base = thread->activation};
    watches = self;
    base_mutex_unlock(&lock);
    return self->number;
}

bool debug_watch_end(debug_watch number)
{
    vm_thread *thread = vm_thread_current();
    if (!thread) return false;
    base_mutex_lock(&lock);
    watch **place = place_of(number),
          *self = *place && (*place)->identity == thread->identity ? *place : NULL;
    if (self) *place = self->next;
    bool was_aborted = self && self->is_aborted;
    if (was_aborted) base_condition_broadcast(&ended);
    if (was_aborted && !aborted_watch_of(thread)) vm_abort_end();
    base_mutex_unlock(&lock);
    if (!self) return false;
    /* The wait may have ended by itself just before the interrupt came. */
    if (self->has_ever_interrupted) vm_wait(&self->identity->waiter, NULL, 0, 0, 0);
    vm_identity_release(self->identity);
    base_free(self);
    return was_aborted;
}

/* ---- On the aborting thread ---- */

static void request_poll(gc_thread *registered, void *context)
{
    vm_thread *thread = vm_thread_of(registered);
    if (thread == context) vm_poll_request(thread, VM_POLL_WATCHDOG);
}

static void start_round(watch *self, uint32_t round)
{
    self->is_aborted = true;
    self->round = round;
    self->round_start = base_time_nanoseconds();
    self->has_thrown = self->has_interrupted = false;
}

/* A thread that waits does not poll. The first round leaves it time to wake. */
static void interrupt_wait(watch *self)
{
    vm_waiter *waiter = &self->identity->waiter;
    if (!self->round || !BASE_LOAD_RELAXED(&waiter->is_waiting)) return;
    self->has_interrupted = self->has_ever_interrupted = true;
    vm_waiter_interrupt(waiter);
}

bool debug_watch_abort(debug_watch number, uint64_t grace)
{
    base_mutex_lock(&lock);
    watch *self;
    while ((self = *place_of(number)) && BASE_LOAD_ACQUIRE(&self->identity->phase) != VM_THREAD_STOPPED) {
        if (!self->is_aborted) start_round(self, 0);
        bool is_over = base_time_nanoseconds() - self->round_start >= grace;
        if (is_over && self->round == LAST_ROUND) break;
        if (is_over) start_round(self, self->round + 1);
        if (!self->has_thrown || self->round == LAST_ROUND) {
            /* Only while it is registered is a thread sure not to be freed. */
            vm_thread *thread = self->thread;
            self->polls_left = POLLS_PER_TICK;
            base_mutex_unlock(&lock);
            gc_each_thread(request_poll, thread);
            base_mutex_lock(&lock);
            if (!(self = *place_of(number))) break;
            if (!self->has_thrown || self->round == LAST_ROUND) interrupt_wait(self);
        }
        base_condition_wait_until(&ended, &lock, base_time_nanoseconds() + TICK_NANOSECONDS);
    }
    bool has_ended = !self || BASE_LOAD_ACQUIRE(&self->identity->phase) == VM_THREAD_STOPPED;
    base_mutex_unlock(&lock);
    return has_ended;
}
