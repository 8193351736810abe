/* A breadth-first search of the heap. The world is stopped, so its memory is reserved beforehand. */
#include "gc/boehm/internal.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/system.h"
#include "gc/path.h"

#include <gc/gc_mark.h>

/* Steps are numbered from 1, so that 0 is none. */
typedef struct path_search {
    const void *target;
    uint32_t found;
    gc_hop *hops;
    uint32_t count, expanded, capacity;
    uint32_t *seen; /* Open addressing over twice the capacity. */
    gc_hop next;    /* The link, thread and previous hop of what is reached now. */
} path_search;

static path_search *search; /* Only one can have stopped the world. */

static uint32_t *place_of(const void *object)
{
    size_t size = 2 * (size_t)search->capacity, i = base_hash_pointer(object) % size;
    while (search->seen[i] && search->hops[search->seen[i]].object != object)
        i = (i + 1) % size;
    return &search->seen[i];
}

static BASE_READS_STACKS void reach(void *const *slot)
{
    void **object = *slot ? GC_base(*slot) : NULL;
    if (!object || search->found || search->count + 1 == search->capacity) return;
    uint32_t *place = place_of(object);
    if (*place) return;
    gc_hop *hop = &search->hops[ *place = ++search->count];
    *hop = search->next;
    hop->object = (void *)object;
    hop->class = gc_cell_has_class(object) && !gc_class_is_anchor(*object) ? *object : NULL;
    hop->slot = (const void *)slot;
    hop->pointer = *slot;
    if (hop->link == GC_LINK_FIELD && !GC_is_heap_ptr((const void *)slot)) hop->link = GC_LINK_CLASS;
    if (object == search->target) search->found = search->count;
}

static void reach_range(void *const *start, void *const *end)
{
    for (; start + 1 <= end; start++)
        reach(start);
}

static void expand(void)
{
    while (search->expanded < search->count && !search->found) {
        search->next = (gc_hop){.link = GC_LINK_FIELD, .previous = ++search->expanded};
        gc_each_reference(search->hops[search->expanded].object, reach);
    }
}

static bool follow(gc_handle *handle)
{
    uint32_t count = search->count;
    search->next = (gc_hop){.link = GC_LINK_DEPENDENT, .previous = *place_of(handle->target)};
    if (search->next.previous) reach(&handle->dependent);
    expand();
    return search->count != count;
}

static void spread(void)
{
    expand();
    gc_follow_dependents(follow);
}

static void reach_roots(gc_link link, void (*push)(void))
{
    search->next = (gc_hop){.link = link};
    push();
}

/* Stacks go last, since they also hold stale words, and whatever the asker has just touched. */
static void run_search(void *argument)
{
    search = argument;
    gc_divert_ranges(reach_range);
    reach_roots(GC_LINK_HANDLE, gc_push_strong_handles);
    reach_roots(GC_LINK_ROOT_BLOCK, gc_push_root_blocks);
    spread();
    reach_roots(GC_LINK_FINALIZER, gc_push_due_finalizers);
    spread();
    for (gc_thread *cache = gc_caches(); cache; cache = cache->next) {
        search->next = (gc_hop){.link = GC_LINK_STACK, .thread_id = cache->id};
        gc_scan_thread(cache);
    }
    spread();
    for (gc_thread *cache = gc_caches(); cache; cache = cache->next) {
        const void *end = cache == gc_this_thread ? NULL : gc_stack_end(cache);
        search->next = (gc_hop){.link = GC_LINK_C_STACK, .thread_id = cache->id};
        if (end) reach_range(end, cache->stack_base);
    }
    spread();
    gc_divert_ranges(NULL);
}

static gc_hop *copy_path(const path_search *done, size_t *count)
{
    for (uint32_t at = done->found; at; at = done->hops[at].previous)
        ++*count;
    gc_hop *path = base_allocate_array(*count + 1, sizeof *path);
    for (size_t at = done->found, index = *count; path && at; at = done->hops[at].previous)
        path[--index] = done->hops[at];
    return path;
}

bool gc_find_path(const void *target, gc_hop **hops, size_t *count)
{
    gc_statistics heap;
    gc_get_statistics(&heap);
    /* Twice what fits now, since other threads allocate until they are stopped. */
    size_t capacity = BASE_MIN(2 * heap.heap_bytes / GC_GRANULE, (uint64_t)UINT32_MAX);
    size_t size = capacity * (sizeof(gc_hop) + 2 * sizeof(uint32_t));
    path_search state = {.target = target, .hops = base_pages_reserve(size), .capacity = (uint32_t)capacity};
    *count = 0;
    if (!state.hops) return false;
    state.seen = (uint32_t *)(state.hops + capacity);
    gc_observe_stops();
    gc_with_world_stopped(run_search, &state);
    *hops = copy_path(&state, count);
    base_pages_release(state.hops, size);
    return *hops != NULL;
}
