#include "gc/stacks.h"

#include "gc/cycle/handshake.h"
#include "gc/outside.h"

#include <stdlib.h>

typedef struct inspection {
    gc_extent *extents;
    size_t count;
    void (*function)(void *argument);
    void *argument;
} inspection;

static bool are_shared;

static int compare_extents(const void *first, const void *second)
{
    uintptr_t a = (uintptr_t)((const gc_extent *)first)->start,
              b = (uintptr_t)((const gc_extent *)second)->start;
    return (a > b) - (a < b);
}

static int compare_address(const void *address, const void *item)
{
    const gc_extent *extent = item;
    if ((uintptr_t)address < (uintptr_t)extent->start) return -1;
    return (uintptr_t)address - (uintptr_t)extent->start >= extent->size;
}

static gc_extent *find_extent(const gc_extent *extents, size_t count, const void *address)
{
    return count && address ? bsearch(address, extents, count, sizeof *extents, compare_address) : NULL;
}

bool gc_extent_is_held(const gc_extent *extents, size_t count, const void *start)
{
    const gc_extent *extent = find_extent(extents, count, start);
    return !extent || extent->is_held;
}

static BASE_READS_STACKS void visit(void *context, const void *start, const void *end)
{
    const inspection *self = context;
    for (void *const *word = start; word + 1 <= (void *const *)end; word++) {
        gc_extent *extent = find_extent(self->extents, self->count, *word);
        if (extent) extent->is_held = true;
    }
}

static void inspect(void *argument)
{
    const inspection *self = argument;
    for (gc_thread *thread = NULL; self->count && (thread = gc_next_thread(thread));) {
        gc_visit_c_stack(thread, visit, argument);
        if (thread->hooks->visit_roots) thread->hooks->visit_roots(thread, visit, argument);
    }
    self->function(self->argument);
}

/* From outside, so that the addresses which sorting leaves on the stack lie beyond what is inspected. */
static void sort_and_inspect(void *argument)
{
    const inspection *self = argument;
    if (self->count) qsort(self->extents, self->count, sizeof *self->extents, compare_extents);
    gc_with_world_stopped(inspect, argument);
}

void gc_inspect_stacks(gc_extent *extents, size_t count, void (*function)(void *argument), void *argument)
{
    gc_work_outside(sort_and_inspect, &(inspection){extents, count, function, argument});
}

void gc_share_stacks(void)
{
    (void)BASE_EXCHANGE(&are_shared, true);
}

bool gc_stacks_are_shared(void)
{
    return BASE_LOAD_ACQUIRE(&are_shared);
}
