/* A minor cycle condemns the young colour, and a major one the old colour too. Their twins take over. What is
 * born after its thread has changed colour is neither scanned nor freed by that cycle. */
#include "gc/cycle/cycle.h"

#include "gc/checks/check.h"
#include "gc/cycle/cards.h"
#include "gc/cycle/dependents.h"
#include "gc/cycle/event.h"
#include "gc/cycle/finalizer.h"
#include "gc/cycle/handshake.h"
#include "gc/cycle/mark.h"
#include "gc/heap/roots.h"
#include "gc/heap/spans.h"

enum {
    MARKING_PER_MOVE = 8192,
    /* A thread that keeps reading weak handles has a condemned object on its stack at each try to end. */
    PATIENT_TRIES = 4,
};

/* In their order. */
typedef enum phase {
    IDLE,
    START_SHADING, /* Apart from the change of colour, or a thread could hide an object in a new one. */
    TAKE_CARDS,    /* Before it, or a card for a new object could be lost. */
    CHANGE_COLOUR,
    SHADE_HANDLES,
    MARK,
    SCAN_STACKS,
    MARK_AGAIN,
    ADD_DEPENDENTS,
    CLEAR_WEAK,
    AWAIT_READERS, /* One may have read a weak handle, and not yet looked at its target's colour. */
    FIND_FINALIZABLE,
    RESURRECT,
    CLEAR_HANDLES,
    STOP_SHADING,
    SWEEP,
    FINISH,
} phase;

static base_mutex conductor = BASE_MUTEX_INIT;

/* The conductor's. */
static struct {
    phase phase;
    gc_scope scope;
    uint8_t condemned;
    uint8_t young; /* What threads allocate in, or are about to. */
    uint32_t tries_to_end;
    bool has_added_dependents;
    bool is_reserved; /* The queue is, for the sake of dependents. */
    size_t cursor;
    gc_handle_walk walk;
    gc_packet *queue;
    size_t work; /* Of this move. */
} cycle = {.young = GC_YOUNG_A};

/* Cycles' numbers, by scope. A major cycle counts for both. */
static uint64_t requested[GC_SCOPE_MAJOR + 1], begun[GC_SCOPE_MAJOR + 1], finished[GC_SCOPE_MAJOR + 1];
static uint64_t major_count;
static int32_t holds, waiters;
static void (*notifier)(void);

static uint64_t latest(void)
{
    return BASE_LOAD_ORDERED(&begun[GC_SCOPE_MINOR]);
}

/* ---- The parts of moves ---- */

static gc_outcome go_to(phase next)
{
    cycle.phase = next;
    cycle.cursor = 0;
    return GC_WORKED;
}

static gc_outcome go_to_walk(phase next, uint32_t kinds)
{
    cycle.walk = gc_handle_walk_over(kinds, cycle.condemned);
    return go_to(next);
}

/* Takes the result of a function that returns 0 when it has nothing left to do. */
static bool is_done(size_t work)
{
    cycle.work += work;
    return work == 0;
}

static bool has_walked(gc_handle_visitor *visit)
{
    return is_done(gc_handle_walk_some(&cycle.walk, visit, &cycle.queue));
}

static bool has_shaken(bool is_shading, uint64_t scan_cycle)
{
    return gc_handshake((gc_mode){is_shading, cycle.young, scan_cycle}, &cycle.work);
}

static gc_outcome go_on_shaking(void)
{
    return cycle.work ? GC_WORKED : GC_BLOCKED;
}

/* ---- Beginning ---- */

static gc_scope choose_scope(void)
{
    gc_scope scope = gc_plan_due(0);
    for (gc_scope asked = GC_SCOPE_MINOR; asked <= GC_SCOPE_MAJOR; asked++)
        if (BASE_LOAD_ORDERED(&requested[asked]) > begun[asked]) scope = BASE_MAX(scope, asked);
    return scope;
}

static gc_outcome begin(void)
{
    cycle.scope = gc_cycle_is_held() ? GC_SCOPE_NONE : choose_scope();
    if (!cycle.scope) return GC_IDLE;
    uint64_t number = BASE_FETCH_ADD(&begun[GC_SCOPE_MINOR], 1) + 1;
    cycle.condemned = cycle.young;
    if (cycle.scope == GC_SCOPE_MAJOR) {
        begun[GC_SCOPE_MAJOR] = number;
        cycle.condemned |= gc_old_colour;
        gc_old_colour ^= GC_OLD;
    }
    cycle.tries_to_end = 0;
    cycle.has_added_dependents = false;
    gc_plan_begin(cycle.scope);
    BASE_STORE_RELEASE(&gc_marking, cycle.condemned);
    return go_to(START_SHADING);
}

static gc_outcome change_colour(void)
{
    cycle.young ^= GC_YOUNG;
    return go_to(CHANGE_COLOUR);
}

/* ---- Marking ---- */

static gc_outcome begin_marking(void)
{
    gc_queue_set_access(GC_ACCESS_ANYONE);
    uint32_t kinds = GC_HANDLES(STRONG) | GC_HANDLES(PINNED) | GC_HANDLES(ROOT_BLOCK);
    if (cycle.scope == GC_SCOPE_MINOR)
        kinds |= GC_HANDLES(OWNER) | GC_HANDLES(ANCHOR); /* Old objects keep their owners with no card. */
    else if (gc_finalizer_pending_count())
        kinds |= GC_HANDLES(FINALIZABLE);
    return go_to_walk(SHADE_HANDLES, kinds);
}

static void shade_root(void *queue, gc_handle *handle, void *target)
{
    if (handle->kind != GC_HANDLE_FINALIZABLE || BASE_LOAD_RELAXED(&handle->is_due)) gc_shade(queue, target);
}

static gc_mark_observer *observer(void)
{
    return cycle.is_reserved ? gc_dependents_follow : NULL;
}

static gc_outcome mark(void)
{
    if (cycle.is_reserved && !gc_dependents_are_waiting()) {
        cycle.is_reserved = false;
        gc_queue_set_access(GC_ACCESS_ANYONE);
    }
    if (!is_done(cycle.is_reserved ? gc_mark_some_observed(MARKING_PER_MOVE, observer())
                                   : gc_mark_some(MARKING_PER_MOVE)))
        return GC_WORKED;
    if (gc_queue_take_overflow()) return go_to(MARK_AGAIN);

    /* Dependents come once the stacks have been traced, when few of their keys are left to wait for. */
    size_t dependents = gc_handle_count(GC_HANDLE_DEPENDENT, cycle.condemned);
    if (dependents && cycle.tries_to_end && !cycle.has_added_dependents) {
        if (!gc_queue_try_to_reserve()) return GC_BLOCKED;
        cycle.is_reserved = cycle.has_added_dependents = true;
        gc_dependents_begin(dependents);
        return go_to_walk(ADD_DEPENDENTS, GC_HANDLES(DEPENDENT));
    }
    if (!gc_queue_try_to_end()) return GC_BLOCKED;
    if (++cycle.tries_to_end > PATIENT_TRIES) BASE_FETCH_OR(&gc_marking, GC_READS_SHADE);
    return go_to(SCAN_STACKS);
}

/* ---- Settling ---- */

static gc_outcome begin_clearing(void)
{
    gc_queue_set_access(GC_ACCESS_NOBODY);
    gc_dependents_end();
    cycle.is_reserved = false;
    if (gc_checks.is_on) gc_check_heap();
    return go_to_walk(CLEAR_HANDLES, GC_HANDLES(WEAK) | GC_HANDLES(WEAK_TRACKING) | GC_HANDLES(DEPENDENT) |
                                         GC_HANDLES(OWNER) | GC_HANDLES(ANCHOR) | GC_HANDLES(HOLDER));
}

static gc_outcome try_to_settle(void)
{
    if (!cycle.has_added_dependents && gc_handle_count(GC_HANDLE_DEPENDENT, cycle.condemned)) {
        gc_queue_reopen();
        return go_to(MARK);
    }
    bool may_resurrect = !(BASE_LOAD_RELAXED(&gc_marking) & GC_WEAK_SETTLED) &&
                         gc_handle_count(GC_HANDLE_FINALIZABLE, cycle.condemned);
    if (!gc_queue_try_to_settle(may_resurrect ? GC_WEAK_SETTLED : GC_SETTLED)) return go_to(MARK);
    return may_resurrect ? go_to_walk(CLEAR_WEAK, GC_HANDLES(WEAK)) : begin_clearing();
}

static void clear_if_dead(void *unused BASE_UNUSED, gc_handle *handle, void *target)
{
    if (!gc_is_condemned(target, cycle.condemned)) return;
    if (handle->kind == GC_HANDLE_ANCHOR)
        gc_anchor_spare(target, cycle.condemned);
    else if (handle->kind == GC_HANDLE_HOLDER)
        gc_finalizer_free_holder(handle, target);
    else
        gc_handle_clear(handle, target);
}

static gc_outcome stop_marking(void)
{
    BASE_STORE_RELEASE(&gc_marking, 0);
    gc_handles_forget(cycle.condemned & GC_YOUNG);
    gc_sweep_begin(cycle.condemned);
    return go_to(STOP_SHADING);
}

static gc_outcome finish(void)
{
    if (gc_cycle_is_held() && !BASE_LOAD_ORDERED(&waiters)) return GC_IDLE;
    gc_queue_trim();
    gc_plan_finish(cycle.scope, gc_swept_old_bytes());
    gc_finalizer_publish();
    if (cycle.scope == GC_SCOPE_MAJOR) {
        BASE_FETCH_ADD(&major_count, 1);
        BASE_STORE_RELEASE(&finished[GC_SCOPE_MAJOR], begun[GC_SCOPE_MAJOR]);
    }
    BASE_FETCH_ADD(&finished[GC_SCOPE_MINOR], 1);
    return go_to(IDLE);
}

/* ---- Conducting ---- */

static gc_outcome move(void)
{
    switch (cycle.phase) {
    case IDLE: return begin();
    case START_SHADING:
        if (!has_shaken(true, 0)) return go_on_shaking();
        return cycle.scope == GC_SCOPE_MINOR ? go_to(TAKE_CARDS) : change_colour();
    case TAKE_CARDS: return is_done(gc_cards_take(&cycle.cursor, &cycle.queue)) ? change_colour() : GC_WORKED;
    case CHANGE_COLOUR: return has_shaken(true, 0) ? begin_marking() : go_on_shaking();
    case SHADE_HANDLES: return has_walked(shade_root) ? go_to(MARK) : GC_WORKED;
    case MARK: return mark();
    case SCAN_STACKS: return has_shaken(true, latest()) ? try_to_settle() : go_on_shaking();
    case MARK_AGAIN: return is_done(gc_mark_again(&cycle.cursor, observer())) ? go_to(MARK) : GC_WORKED;
    case ADD_DEPENDENTS: return has_walked(gc_dependents_add) ? go_to(MARK) : GC_WORKED;
    case CLEAR_WEAK: return has_walked(clear_if_dead) ? go_to(AWAIT_READERS) : GC_WORKED;
    case AWAIT_READERS:
        if (!has_shaken(true, 0)) return go_on_shaking();
        return go_to_walk(FIND_FINALIZABLE, GC_HANDLES(FINALIZABLE) | GC_HANDLES(HOLDER));
    case FIND_FINALIZABLE: return has_walked(gc_finalizer_find_dead) ? go_to(RESURRECT) : GC_WORKED;
    case RESURRECT: return is_done(gc_finalizer_resurrect_some(&cycle.queue)) ? go_to(MARK) : GC_WORKED;
    case CLEAR_HANDLES: return has_walked(clear_if_dead) ? stop_marking() : GC_WORKED;
    case STOP_SHADING: return has_shaken(false, 0) ? go_to(SWEEP) : go_on_shaking();
    case SWEEP: return is_done(gc_sweep_some()) ? go_to(FINISH) : GC_WORKED;
    case FINISH: return finish();
    }
    BASE_UNREACHABLE();
}

static gc_outcome conduct(size_t *work)
{
    if (!base_mutex_try_lock(&conductor)) return GC_BLOCKED;
    gc_check_delay();
    cycle.work = 0;
    bool was_finishing = cycle.phase == FINISH;
    gc_outcome outcome = move();
    gc_queue_publish(&cycle.queue);
    *work = cycle.work;
    base_mutex_unlock(&conductor);

    if (was_finishing && outcome == GC_WORKED) {
        gc_event_announce(&gc_progress);
        void (*notify)(void) = BASE_LOAD_ACQUIRE(&notifier);
        if (notify) notify();
    }
    return outcome;
}

gc_outcome gc_cycle_work(size_t *work)
{
    BASE_ASSERT(!gc_this_thread || !gc_is_inside(gc_this_thread));
    size_t done = gc_mark_some(gc_checks.churn_seed ? MARKING_PER_MOVE / 64 : MARKING_PER_MOVE);
    gc_outcome outcome = done ? GC_WORKED : conduct(&done);
    gc_plan_count_work(done);
    *work += done;
    return outcome;
}

/* ---- For other threads ---- */

uint64_t gc_collection_count(void)
{
    return BASE_LOAD_ORDERED(&finished[GC_SCOPE_MINOR]);
}

uint64_t gc_major_count(void)
{
    return BASE_LOAD_ACQUIRE(&major_count);
}

bool gc_cycle_is_running(void)
{
    return gc_collection_count() != latest();
}

uint64_t gc_cycle_request(gc_scope scope)
{
    uint64_t number = latest() + 1;
    for (uint64_t known = BASE_LOAD_RELAXED(&requested[scope]); known < number;)
        if (BASE_COMPARE_EXCHANGE(&requested[scope], &known, number)) break;
    return number;
}

bool gc_cycle_has_finished(uint64_t number, gc_scope scope)
{
    return gc_collection_count() >= number && BASE_LOAD_ACQUIRE(&finished[scope]) >= number;
}

void gc_cycle_count_holds(int change)
{
    BASE_FETCH_ADD(&holds, change);
}

void gc_cycle_count_waiters(int change)
{
    BASE_FETCH_ADD(&waiters, change);
}

bool gc_cycle_is_held(void)
{
    return BASE_LOAD_ORDERED(&holds) > 0;
}

/* A cycle that has just missed a new hold has begun by the time that the conductor lets go. */
uint64_t gc_cycle_latest(void)
{
    base_mutex_lock(&conductor);
    uint64_t number = latest();
    base_mutex_unlock(&conductor);
    return number;
}

void gc_set_notifier(void (*notify)(void))
{
    BASE_STORE_RELEASE(&notifier, notify);
}
