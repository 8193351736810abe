#include "gc/pacing/pace.h"

#include "base/system.h"
#include "gc/cycle/cycle.h"
#include "gc/cycle/event.h"
#include "gc/heap/pages.h"
#include "gc/outside.h"
#include "gc/pacing/pauses.h"
#include "gc/pacing/workers.h"

enum {
    /* In nanoseconds. Most minor cycles end within the first slice, and need no other thread. */
    FIRST_SLICE = 400000,
    SLICE = 200000,
    BYTES_PER_FURTHER_SLICE = 1 << 20, /* A huge allocation pays more, or nothing would bound the heap. */

    WORTH_SHARING = 4 << 20, /* Bytes in use. */
};

typedef struct slice {
    uint64_t length; /* It ends after so long, or so much work. */
    size_t work;
    uint64_t patience; /* Until so long after its start, it waits while it is blocked. */

    uint64_t elapsed;
    bool is_unfinished;
} slice;

static uint64_t after(uint64_t moment, uint64_t length)
{
    return moment + BASE_MIN(length, UINT64_MAX - 1 - moment);
}

static void run_slice(slice *self)
{
    uint64_t start = base_time_nanoseconds(), now = start;
    uint64_t deadline = after(start, self->length), end_of_patience = after(start, self->patience);
    size_t done = 0;
    self->is_unfinished = true;
    for (gc_outcome outcome = GC_WORKED; (now < deadline || outcome == GC_BLOCKED) && done <= self->work;) {
        uint32_t ticket = gc_event_ticket(&gc_progress);
        outcome = gc_cycle_work(&done);
        if (outcome == GC_IDLE) {
            /* It takes the system's time, so the program's threads do it only if there are no others. */
            self->is_unfinished = gc_pages_have_surplus();
            if (gc_has_workers() || !gc_pages_release_surplus()) break;
        } else if (outcome == GC_BLOCKED) {
            if (now >= end_of_patience) break;
            gc_event_wait(&gc_progress, ticket, BASE_MIN(end_of_patience, now + GC_PROGRESS_WAIT));
        }
        now = base_time_nanoseconds();
    }
    if (self->is_unfinished) gc_wake_workers();
    self->elapsed = base_time_nanoseconds() - start;
}

/* ---- Allocating ---- */

static void run_assist(void *argument)
{
    slice *self = argument;
    run_slice(self);
    gc_pauses_add(self->elapsed);
}

void gc_pace(size_t taken, size_t coming)
{
    if (gc_cycle_is_held()) return;
    slice share = {.length = FIRST_SLICE, .work = SIZE_MAX};
    if (gc_cycle_is_running()) {
        gc_lag lag = gc_plan_lag(gc_has_workers());
        if (lag == GC_ON_TIME) return;
        share.length = SLICE;
        if (lag == GC_BEHIND) {
            share.work = gc_plan_work_for(taken + coming);
        } else {
            share.length += coming / BYTES_PER_FURTHER_SLICE * SLICE;
            /* One thread with no processor holds up the cycle. The others must not fill the memory meanwhile.
             */
            share.patience = BASE_MAX(share.length, (uint64_t)SLICE << gc_plan_overrun());
        }
    } else if (!gc_plan_due(0)) {
        if (gc_has_workers() || !gc_pages_have_surplus()) return;
        share.length = 1;
    }
    gc_work_outside(run_assist, &share);
}

/* Only allocation puts a cycle behind, so one would stand still under a program that adds nothing but
 * pressure. */
void gc_pace_pressure(size_t bytes)
{
    if (gc_cycle_is_held() || !gc_cycle_is_running() || !gc_plan_is_pressed()) {
        gc_pace(0, 0);
        return;
    }
    uint64_t length = SLICE + (gc_has_workers() ? 0 : bytes / BYTES_PER_FURTHER_SLICE * SLICE);
    gc_work_outside(run_assist, &(slice){.length = length, .work = SIZE_MAX, .patience = length});
}

/* ---- Between frames ---- */

static void run_step(void *argument)
{
    static uint64_t frame_start;
    slice *self = argument;
    uint64_t allocated = gc_plan_allocated_bytes(), before = BASE_EXCHANGE(&frame_start, allocated);
    size_t frame_bytes = before && before < allocated ? allocated - before : 0;
    /* A cycle that would fall due in the next frame is better begun now. */
    if (self->length && !gc_cycle_is_running() && !gc_cycle_is_held() && gc_plan_due(frame_bytes * 3 / 2))
        gc_cycle_request(GC_SCOPE_MINOR);
    if (self->length && !gc_cycle_is_held())
        run_slice(self);
    else
        self->is_unfinished = gc_cycle_is_running() || gc_plan_due(0);
    gc_pauses_add_step(self->elapsed);
}

bool gc_step(uint64_t nanoseconds)
{
    slice share = {.length = nanoseconds, .work = SIZE_MAX, .patience = nanoseconds};
    gc_work_outside(run_step, &share);
    return share.is_unfinished;
}

/* ---- Waiting for a cycle ---- */

typedef struct awaited {
    gc_scope scope; /* GC_SCOPE_NONE for the one that is under way. */
    bool has_finished;
} awaited;

static void await(void *argument)
{
    awaited *self = argument;
    uint64_t start = base_time_nanoseconds();
    gc_cycle_count_waiters(1);
    uint64_t number = self->scope ? gc_cycle_request(self->scope) : gc_cycle_latest();
    if (self->scope == GC_SCOPE_MAJOR && gc_pages_used_bytes() > WORTH_SHARING) gc_wake_workers();
    size_t work = 0, rounds = 0;
    for (gc_outcome outcome = GC_WORKED;; rounds++) {
        uint32_t ticket = gc_event_ticket(&gc_progress);
        self->has_finished = gc_cycle_has_finished(number, BASE_MAX(self->scope, GC_SCOPE_MINOR));
        if (self->has_finished || outcome == GC_IDLE) break;
        outcome = gc_cycle_work(&work);
        if (outcome == GC_BLOCKED)
            gc_event_wait(&gc_progress, ticket, base_time_nanoseconds() + GC_PROGRESS_WAIT);
    }
    gc_cycle_count_waiters(-1);
    if (gc_cycle_is_running()) gc_wake_workers(); /* It may have begun the next. */
    if (rounds) gc_pauses_add(base_time_nanoseconds() - start);
}

bool gc_pace_collect(gc_scope scope)
{
    awaited cycle = {scope, false};
    if (!gc_cycle_is_held()) gc_work_outside(await, &cycle);
    return cycle.has_finished;
}

void gc_finish_collection(void)
{
    gc_work_outside(await, &(awaited){GC_SCOPE_NONE, false});
}
