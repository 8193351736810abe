#include "gc/stacks.h"

#include "gc/boehm/internal.h"

#include <gc/gc_mark.h>
#include <stdlib.h>

typedef struct inspection {
    gc_extent *spans;
    size_t count;
    void (*function)(void *argument);
    void *argument;
} inspection;

static base_mutex lock = BASE_MUTEX_INIT;
static bool is_observing;
static const inspection *current; /* While the world is stopped. */

static int compare_spans(const void *first, const void *second)
{
    uintptr_t a = (uintptr_t)((const gc_extent *)first)->start,
              b = (uintptr_t)((const gc_extent *)second)->start;
    return (a > b) - (a < b);
}

static int compare_address(const void *address, const void *item)
{
    const gc_extent *span = item;
    if ((uintptr_t)address < (uintptr_t)span->start) return -1;
    return (uintptr_t)address - (uintptr_t)span->start >= span->size;
}

static gc_extent *find_span(const gc_extent *spans, size_t count, const void *address)
{
    return count && address ? bsearch(address, spans, count, sizeof *spans, compare_address) : NULL;
}

bool gc_extent_is_held(const gc_extent *spans, size_t count, const void *start)
{
    const gc_extent *span = find_span(spans, count, start);
    return !span || span->is_held;
}

static BASE_READS_STACKS void visit(void *const *start, void *const *end)
{
    for (void *const *word = start; word + 1 <= end; word++) {
        gc_extent *span = find_span(current->spans, current->count, *word);
        if (span) span->is_held = true;
    }
}

/* Boehm stops a thread with a signal, but does not tell where its stack then ends. The handler's frame does,
 * and the thread's registers are saved just above that. */
static void note_stop(void)
{
    if (gc_this_thread) BASE_STORE_RELEASE(&gc_this_thread->stopped_at, __builtin_frame_address(0));
}

void gc_forget_stops(void)
{
    for (gc_thread *cache = gc_caches(); cache; cache = cache->next)
        BASE_STORE_RELAXED(&cache->stopped_at, NULL);
}

void gc_observe_stops(void)
{
    base_mutex_lock(&lock);
    if (!is_observing) is_observing = base_thread_observe_signal(GC_get_suspend_signal(), note_stop);
    base_mutex_unlock(&lock);
}

const void *gc_stack_end(const gc_thread *cache)
{
    const void *stopped_at = BASE_LOAD_ACQUIRE(&cache->stopped_at);
    return stopped_at ? stopped_at : BASE_LOAD_ACQUIRE(&cache->waiting_at);
}

static BASE_NOINLINE void visit_stacks(inspection *self)
{
    note_stop();
    current = self;
    for (gc_thread *cache = gc_caches(); cache; cache = cache->next) {
        const void *end = gc_stack_end(cache);
        if (end) visit(end, cache->stack_base);
        for (size_t i = 0; !end && i < self->count; i++)
            self->spans[i].is_held = true;
    }
    gc_divert_ranges(visit);
    gc_push_thread_roots();
    gc_divert_ranges(NULL);
    current = NULL;
}

static void inspect(void *argument)
{
    inspection *self = argument;
    __builtin_unwind_init(); /* Puts this thread's own registers on its stack. */
    if (self->count) visit_stacks(self);
    self->function(self->argument);
    gc_keep_alive(self);
}

void gc_inspect_stacks(gc_extent *spans, size_t count, void (*function)(void *argument), void *argument)
{
    if (count) qsort(spans, count, sizeof *spans, compare_spans);
    if (count) gc_observe_stops();
    gc_with_world_stopped(inspect, &(inspection){spans, count, function, argument});
}
