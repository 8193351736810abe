/* A breadth-first search of the heap. Its memory is address space for the worst case. */
#include "gc/path.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/system.h"
#include "gc/cycle/handle_table.h"
#include "gc/cycle/handshake.h"
#include "gc/heap/roots.h"
#include "gc/heap/scan.h"

/* Hops are numbered from 1, so that 0 is none. */
typedef struct path_search {
    const void *target;
    uint32_t found;
    gc_hop *hops;
    uint32_t count, expanded, capacity;
    uint32_t *seen;         /* Open addressing over twice the capacity. */
    gc_handle **dependents; /* Chains by key. No cycle is using their links. */
    size_t dependent_buckets;
    gc_hop next; /* The link, thread and previous hop of what is reached now. */

    gc_hop *path; /* The result. */
    size_t length;
} path_search;

static uint32_t *place_of(const path_search *search, const void *object)
{
    size_t size = 2 * (size_t)search->capacity, i = base_hash_pointer(object) % size;
    while (search->seen[i] && search->hops[search->seen[i]].object != object)
        i = (i + 1) % size;
    return &search->seen[i];
}

static void *class_of(void *const *object)
{
    return gc_layout_in(object) && !gc_is_anchor(object) && !gc_is_root_block(object) ? *object : NULL;
}

static BASE_READS_STACKS void reach(void *context, void *const *slot)
{
    path_search *search = context;
    const void *pointer = *slot;
    void *object = gc_object_containing(pointer);
    if (!object || search->found || search->count + 1 == search->capacity) return;
    uint32_t *place = place_of(search, object);
    if (*place) return;
    *place = ++search->count;
    gc_hop *hop = &search->hops[*place];
    *hop = search->next;
    hop->object = object;
    hop->class = class_of(object);
    hop->slot = (const void *)slot;
    hop->pointer = pointer;
    if (hop->link == GC_LINK_FIELD && !gc_object_containing(hop->slot)) hop->link = GC_LINK_CLASS;
    if (object == search->target) search->found = search->count;
}

static void reach_range(void *search, const void *start, const void *end)
{
    for (void *const *word = start; word + 1 <= (void *const *)end; word++)
        reach(search, word);
}

static void reach_handle(void *search, gc_handle *handle, void *target)
{
    if (handle->kind == GC_HANDLE_ROOT_BLOCK)
        gc_each_reference(target, reach, search);
    else if (handle->kind != GC_HANDLE_FINALIZABLE || handle->is_due)
        reach(search, &handle->target);
}

static gc_handle **dependents_of(const path_search *search, const void *key)
{
    return &search->dependents[base_hash_pointer(key) % search->dependent_buckets];
}

static void add_dependent(void *search, gc_handle *handle, void *key)
{
    handle->next = *dependents_of(search, key);
    *dependents_of(search, key) = handle;
}

static void spread(path_search *search)
{
    while (search->expanded < search->count && !search->found) {
        search->next = (gc_hop){.link = GC_LINK_FIELD, .previous = ++search->expanded};
        const void *object = search->hops[search->expanded].object;
        gc_each_reference(object, reach, search);
        search->next.link = GC_LINK_DEPENDENT;
        for (gc_handle *handle = *dependents_of(search, object); handle; handle = handle->next)
            if (gc_handle_peek(handle) == object) reach(search, &handle->dependent);
    }
}

static void reach_handles(path_search *search, gc_link link, uint32_t kinds)
{
    search->next = (gc_hop){.link = link};
    gc_each_handle(kinds, reach_handle, search);
}

/* Stacks go last, since they also hold stale words, and whatever the asker has just touched. */
static void reach_everything(path_search *search)
{
    gc_each_handle(GC_HANDLES(DEPENDENT), add_dependent, search);
    reach_handles(search, GC_LINK_HANDLE, GC_HANDLES(STRONG) | GC_HANDLES(PINNED));
    reach_handles(search, GC_LINK_ROOT_BLOCK, GC_HANDLES(ROOT_BLOCK));
    spread(search);
    reach_handles(search, GC_LINK_FINALIZER, GC_HANDLES(FINALIZABLE));
    spread(search);
    for (gc_thread *thread = NULL; (thread = gc_next_thread(thread));) {
        search->next = (gc_hop){.link = GC_LINK_STACK, .thread_id = thread->id};
        if (thread->hooks->visit_roots) thread->hooks->visit_roots(thread, reach_range, search);
    }
    spread(search);
    for (gc_thread *thread = NULL; (thread = gc_next_thread(thread));) {
        search->next = (gc_hop){.link = GC_LINK_C_STACK, .thread_id = thread->id};
        if (thread != gc_this_thread) gc_visit_c_stack(thread, reach_range, search);
    }
    spread(search);
}

static void copy_path(path_search *search)
{
    for (uint32_t at = search->found; at; at = search->hops[at].previous)
        search->length++;
    search->path = base_allocate_array(search->length + 1, sizeof *search->path);
    for (size_t at = search->found, index = search->length; search->path && at;
         at = search->hops[at].previous)
        search->path[--index] = search->hops[at];
}

static void run_search(void *argument)
{
    path_search *search = argument;
    size_t capacity = BASE_MIN(gc_heap_size() / GC_SMALLEST_CELL + 2, (size_t)UINT32_MAX);
    search->dependent_buckets = gc_handle_count(GC_HANDLE_DEPENDENT, 0) + 1;
    size_t size =
        capacity * (sizeof(gc_hop) + 2 * sizeof(uint32_t)) + search->dependent_buckets * sizeof(gc_handle *);
    if (!(search->hops = base_pages_reserve(size))) return;
    search->capacity = (uint32_t)capacity;
    search->seen = (uint32_t *)(search->hops + capacity);
    search->dependents = (gc_handle **)(search->seen + 2 * capacity);
    reach_everything(search);
    copy_path(search);
    base_pages_release(search->hops, size);
}

bool gc_find_path(const void *target, gc_hop **hops, size_t *count)
{
    path_search search = {.target = target};
    gc_finish_collection();
    gc_with_world_stopped(run_search, &search);
    *hops = search.path;
    *count = search.path ? search.length : 0;
    return search.path != NULL;
}
