#include "gc/pacing/pauses.h"

static uint64_t last, longest, total, background, in_steps;
static uint64_t total_before_frame, last_frame, longest_frame;
static bool has_frames;

static void raise_to(uint64_t *record, uint64_t time)
{
    for (uint64_t known = BASE_LOAD_RELAXED(record); time > known;)
        if (BASE_COMPARE_EXCHANGE(record, &known, time)) break;
}

void gc_pauses_add(uint64_t time)
{
    if (gc_this_thread && gc_this_thread->is_background) return gc_pauses_add_background(time);
    BASE_STORE_RELAXED(&last, time);
    raise_to(&longest, time);
    BASE_FETCH_ADD(&total, time);
}

void gc_pauses_add_background(uint64_t time)
{
    BASE_FETCH_ADD(&background, time);
}

void gc_pauses_add_step(uint64_t time)
{
    BASE_FETCH_ADD(&in_steps, time);
    uint64_t now = BASE_LOAD_RELAXED(&total), before = BASE_EXCHANGE(&total_before_frame, now);
    /* What came before the first step was loading, not a frame. */
    if (!BASE_EXCHANGE(&has_frames, true) || before > now) return;
    BASE_STORE_RELAXED(&last_frame, now - before);
    raise_to(&longest_frame, now - before);
}

void gc_pauses_report(gc_statistics *statistics)
{
    statistics->last_pause_nanoseconds = BASE_LOAD_RELAXED(&last);
    statistics->longest_pause_nanoseconds = BASE_LOAD_RELAXED(&longest);
    statistics->total_pause_nanoseconds = BASE_LOAD_RELAXED(&total);
    statistics->frame_nanoseconds = BASE_LOAD_RELAXED(&last_frame);
    statistics->longest_frame_nanoseconds = BASE_LOAD_RELAXED(&longest_frame);
    statistics->step_nanoseconds = BASE_LOAD_RELAXED(&in_steps);
    statistics->background_nanoseconds = BASE_LOAD_RELAXED(&background);
}
