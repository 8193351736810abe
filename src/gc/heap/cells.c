#include "gc/heap/cells.h"

#include "gc/pacing/plan.h"

#include <string.h>

enum {
    CACHE_LINE = 64,
    SECOND_CACHE = 2,
    MOST_PREFETCHED = 4096,
    MOST_LENDERS = 4, /* In a row, whose gaps were all too short. */
};

/* The first cell from `cell` on that is not free, or `end`. */
static size_t end_of_gap(const uint8_t *colours, size_t cell, size_t end)
{
    for (; cell < end; cell = (cell | 7) + 1) {
        uint64_t word = BASE_LOAD_RELAXED((const uint64_t *)colours + cell / 8) >> cell % 8 * 8;
        if (word) return BASE_MIN(cell + base_trailing_zeros(word) / 8, end);
    }
    return end;
}

typedef struct cell_list {
    void *first;
    void **last_link;
    size_t count;
} cell_list;

/* The cells are free, so a sweep that shares the span writes none of these bytes. */
static void paint(uint8_t *colours, size_t count, uint8_t colour)
{
    uint8_t *end = colours + count;
    for (; colours < end && (uintptr_t)colours % 8; colours++)
        BASE_STORE_RELAXED(colours, colour);
    for (; colours + 8 <= end; colours += 8)
        BASE_STORE_RELAXED((uint64_t *)colours, colour * GC_EVERY_BYTE);
    for (; colours < end; colours++)
        BASE_STORE_RELAXED(colours, colour);
}

static void paint_in_parts(uint8_t *colours, size_t count, size_t parts, uint8_t colour)
{
    for (size_t cell = 0; cell < count * parts; cell++)
        BASE_STORE_RELEASE(&colours[cell], cell % parts ? GC_CONTINUED : colour);
}

static void clear_and_link(cell_list *list, char *start, size_t size, size_t count)
{
    if (!count) return;
    char *last = start + (count - 1) * size;
    memset(start, 0, count * size);
    *list->last_link = start;
    for (char *cell = start; cell < last; cell += size)
        *(void **)cell = cell + size;
    list->last_link = (void **)last;
    list->count += count;
}

static void take_from_span(cell_list *list, gc_span *span, size_t size, uint8_t young, size_t most)
{
    const gc_size_class *shape = gc_span_size_class(span);
    size_t cell_size = shape->size, cells = shape->cells, cell = span->cursor;
    size_t parts = size == cell_size ? 1 : (size + cell_size - 1) / cell_size;
    uint8_t *colours = gc_span_colours(span);
    char *start = gc_heap.start + (gc_span_block(span) << GC_BLOCK_SHIFT);
    while (cell < cells && list->count < most) {
        if (BASE_LOAD_RELAXED(&colours[cell]) != GC_FREE) {
            cell++;
            continue;
        }
        size_t gap = end_of_gap(colours, cell, BASE_MIN(cells, cell + (most - list->count) * parts)) - cell;
        size_t count = BASE_LIKELY(parts == 1) ? gap : gap / parts;
        if (BASE_LIKELY(parts == 1))
            paint(colours + cell, count, young);
        else
            paint_in_parts(colours + cell, count, parts, young);
        clear_and_link(list, start + cell * cell_size, cell_size * parts, count);
        cell += gap;
    }
    span->cursor = (uint16_t)cell;
    /* The next refill would wait for these. By now they have mostly left the nearer caches. */
    for (size_t ahead = 0; list->count && ahead < BASE_MIN(most * size, MOST_PREFETCHED); ahead += CACHE_LINE)
        __builtin_prefetch(start + cell * cell_size + ahead, 0, SECOND_CACHE);
}

void *gc_cells_take(gc_thread *thread, gc_kind kind, unsigned size_class, size_t most)
{
    size_t size = gc_heap.size_classes[size_class].size;
    gc_span **span = &thread->spans[kind][size_class];
    cell_list list = {.last_link = &list.first};
    for (int taken = 0;; taken++) {
        if (*span) take_from_span(&list, *span, size, thread->young, most);
        if (list.count) break;
        *span = gc_span_take(kind, size_class, thread->young, taken < MOST_LENDERS);
        if (!*span) return NULL;
        thread->has_cells = true;
    }
    thread->bytes_taken += list.count * size;
    gc_plan_count_allocation(list.count * size);
    return list.first;
}

static size_t cell_size_of_list(unsigned list)
{
    return BASE_MAX(((list - 1) % GC_LISTS_PER_KIND + 1) * (size_t)GC_GRANULE, (size_t)GC_SMALLEST_CELL);
}

uint64_t gc_thread_allocated_bytes(gc_thread *thread)
{
    uint64_t bytes = thread->bytes_taken;
    for (unsigned list = GC_LIST_NONE + 1; list < GC_LIST_COUNT; list++)
        for (void **cell = thread->head.lists[list]; cell; cell = *cell)
            bytes -= cell_size_of_list(list);
    return bytes;
}

void gc_cells_drop(gc_thread *thread)
{
    if (!thread->has_cells) return;
    thread->has_cells = false;
    thread->bytes_paced -= thread->bytes_taken;
    thread->bytes_taken = gc_thread_allocated_bytes(thread);
    thread->bytes_paced += thread->bytes_taken;
    memset((void *)thread->head.lists, 0, sizeof thread->head.lists);
    memset((void *)thread->spans, 0, sizeof thread->spans);
}
