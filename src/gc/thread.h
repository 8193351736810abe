/* Threads, as the collector sees them. It uses no signals: it asks each thread to do a short job, and never
 * waits for one while it holds up another.
 *
 * A registered thread is inside or outside:
 * - Inside, it may hold and use references, and must reach a safe point every few microseconds: gc_poll, an
 *   allocation's slow path, or going outside. No store may be waiting for its barrier at a safe point.
 * - Outside, it touches no object and may block for as long as it likes. The collector does its jobs for it.
 *
 * Only the frames that it made while inside are scanned, so the rest of its time may be spent on any stack.
 * A gc_thread need not be the system's thread either: a fiber can have one of its own. */
#ifndef GRAFT_GC_THREAD_H
#define GRAFT_GC_THREAD_H

#include "base/thread.h"
#include "gc/abi.h"

/* Receives words that may be references. */
typedef void gc_range_visitor(void *context, const void *start, const void *end);

/* Both may be called on any thread, and must take no lock. */
typedef struct gc_thread_hooks {
    /* Gives the thread's roots other than its C stack. It is outside meanwhile. No other thread may store a
     * reference there, nor in its frames before gc_share_stacks. */
    void (*visit_roots)(gc_thread *thread, gc_range_visitor *visit, void *context);
    /* Makes the thread call gc_poll soon. It is asked again for as long as it does not. */
    void (*request_poll)(gc_thread *thread);
} gc_thread_hooks;

/* The C frames from one gc_enter on. It is a variable of the function that entered. */
typedef struct gc_segment {
    gc_thread *thread; /* NULL if the thread was inside already. */
    struct gc_segment *outer;
    const void *high;
    const void *low; /* While the thread is outside, or in a segment within this one. */
} gc_segment;

typedef enum gc_place {
    GC_INSIDE,
    GC_OUTSIDE,
    GC_PARKED,  /* Outside, and has not run since its last job. */
    GC_CLAIMED, /* Outside, and may not come in: a job is being done for it, or the world is stopped. */
} gc_place;

enum {
    GC_SIZE_CLASS_COUNT = 106
};

/* It must not move while it is registered. Only `id` and `is_background` are for use outside src/gc. */
struct gc_thread {
    gc_thread_head head;
    uint32_t id;        /* What gc/path.h calls the thread. */
    bool is_background; /* It is the runtime's own, so what it does for the collector is no pause. */
    uint32_t place;     /* A gc_place. */
    gc_segment *segment;
    const gc_thread_hooks *hooks;
    gc_thread *next, *previous;

    /* For whoever has it inside, or has claimed it. */
    bool is_wanted; /* It has a handshake to answer. */
    bool is_shading;
    bool has_cells;
    uint8_t young;            /* The colour that it allocates in. */
    uint8_t filtered_stores;  /* See barrier.c. */
    struct gc_packet *shaded; /* What its barrier has queued. */
    uint64_t first_scan;      /* The first and the last cycle to scan it since it ran, or 0. */
    uint64_t last_scan;
    uint64_t bytes_taken;
    uint64_t bytes_paced;
    struct gc_span *spans[GC_KIND_COUNT][GC_SIZE_CLASS_COUNT]; /* Where its cells come from. */
};

/* The one that runs on this thread of the system, or NULL. Whoever switches fibers changes it. */
#define gc_this_thread BASE_THIS_THREADS(gc_running_thread)
extern BASE_HOT_THREAD_LOCAL gc_thread *gc_running_thread;

/* Makes it gc_this_thread if there is none, and leaves it outside. It must unregister before it ends, from
 * outside. */
bool gc_thread_register(gc_thread *thread, const gc_thread_hooks *hooks, base_error *error);
void gc_thread_unregister(gc_thread *thread);

BASE_INLINE bool gc_is_inside(const gc_thread *thread)
{
    return BASE_LOAD_RELAXED(&thread->place) == GC_INSIDE;
}

/* A safe point: does what the collector has asked of the thread, if anything. */
void gc_poll(gc_thread *thread);

/* ---- Calling out ---- */

/* Calls `function` from outside. Any thread may use this, also one that is outside or not registered. */
void gc_run_outside(void (*function)(void *argument), void *argument);

/* What that is made of, for a caller with other arguments. It must be BASE_NOINLINE, start with
 * GC_SAVE_REGISTERS(), and use no reference between the two calls. Its own callers' frames and registers are
 * then where the collector finds them. Neither call changes errno. */
#define GC_SAVE_REGISTERS() __builtin_unwind_init()
void gc_go_outside(gc_thread *thread);
void gc_come_inside_slow(gc_thread *thread);

BASE_INLINE void gc_come_inside(gc_thread *thread)
{
    uint32_t expected = GC_OUTSIDE;
    if (BASE_UNLIKELY(!BASE_COMPARE_EXCHANGE(&thread->place, &expected, GC_INSIDE)))
        gc_come_inside_slow(thread);
}

/* ---- Calling in ---- */

/* Comes inside until gc_leave, unless the thread is inside already. The C stack is scanned from `high` down:
 * pass GC_FRAME_END(), for the whole of the calling function's frame. */
#define GC_FRAME_END() __builtin_dwarf_cfa()

/* GCC does not see that gc_leave always unlinks the segment. */
#pragma GCC diagnostic push
#if __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
BASE_INLINE void gc_enter(gc_thread *thread, gc_segment *segment, const void *high)
{
    segment->thread = NULL;
    if (gc_is_inside(thread)) return;
    gc_come_inside(thread);
    *segment = (gc_segment){thread, thread->segment, high, high};
    thread->segment = segment;
}
#pragma GCC diagnostic pop

BASE_INLINE void gc_leave(gc_segment *segment)
{
    gc_thread *thread = segment->thread;
    if (!thread) return;
    thread->segment = segment->outer;
    BASE_STORE_RELEASE(&thread->place, GC_OUTSIDE);
}

/* ---- Looking at other threads ---- */

/* Visits each registered thread, from outside. Meanwhile none comes or goes, and no handshake moves on, so
 * the visitor must be brief, and take no lock that a thread may hold at a safe point. */
void gc_each_thread(void (*visit)(gc_thread *thread, void *context), void *context);
/* Only for that visitor: if the thread is outside, keeps it there while `function` runs. Says whether it was.
 */
bool gc_while_outside(gc_thread *thread, void (*function)(void *argument), void *argument);

/* ---- Stopping the world ---- */

/* Runs `function` while every other thread is outside, and cannot come in. It may read and store references,
 * but must not allocate them, hand one to another thread, or take a lock that a thread may hold at a safe
 * point. */
void gc_with_world_stopped(void (*function)(void *argument), void *argument);

/* Only while the world is stopped: the first registered thread, or the one after `thread`. */
gc_thread *gc_next_thread(const gc_thread *thread);

#define GC_NO_DEADLINE UINT64_MAX

#endif
