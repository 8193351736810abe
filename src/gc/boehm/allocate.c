/* Registered threads, their free lists, and the slow paths of allocation. */
#include "gc/boehm/internal.h"

#include "base/system.h"

#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <string.h>

enum {
    BATCH_ESTIMATE = 4096,  /* Boehm fills a list from one block. */
    HUGE_OBJECT = 32 << 20, /* From here on, pages that may never be used are not worth clearing. */
};

static gc_thread *caches;
static uint8_t no_card;
BASE_THREAD_LOCAL gc_thread *gc_this_thread;

bool gc_thread_register(gc_thread *cache, const gc_thread_hooks *hooks, base_error *error)
{
    void *stack_low;
    struct GC_stack_base stack = {0};
    gc_entry entry = gc_enter();
    bool is_known = GC_thread_is_registered(); /* True of the thread that started the collector. */
    if (!is_known && base_thread_stack_bounds(&stack_low, &stack.mem_base)) {
        gc_allow_threads();
        gc_begin_registration();
        is_known = GC_register_my_thread(&stack) == GC_SUCCESS;
        gc_end_registration();
    }
    if (is_known) GC_get_my_stackbottom(&stack);
    gc_leave(entry);
    if (!is_known) return base_fail(error, BASE_ERROR_INVALID_OPERATION, "cannot find this thread's stack");
    /* A host may block all signals on its workers, and then a collection would wait for ever. */
    base_thread_unblock_signal(GC_get_suspend_signal());
    base_thread_unblock_signal(GC_get_thr_restart_signal());

    entry = gc_lock();
    *cache = (gc_thread){.hooks = hooks,
                         .place = GC_OUTSIDE,
                         .head = {.cards = &no_card, .least_age = 1},
                         .stack_base = stack.mem_base,
                         .next = caches};
    gc_this_thread = cache;
    if (caches) caches->previous = cache;
    caches = cache;
    gc_unlock(entry);
    return true;
}

/* A stray pointer can still mark an abandoned cell, and the marker would take its link for a class. */
static void abandon_cells(gc_thread *cache)
{
    for (unsigned list = 0; list < GC_LIST_COUNT; list++)
        while (gc_try_allocate(cache, list, NULL)) {
        }
}

void gc_thread_unregister(gc_thread *cache)
{
    abandon_cells(cache);
    gc_entry entry = gc_lock();
    *(cache->previous ? &cache->previous->next : &caches) = cache->next;
    if (cache->next) cache->next->previous = cache->previous;
    gc_this_thread = NULL;
    gc_unlock(entry);

    entry = gc_enter();
    GC_unregister_my_thread();
    gc_leave(entry);
}

gc_thread *gc_caches(void)
{
    return caches;
}

void gc_push_thread_roots(void)
{
    for (gc_thread *cache = caches; cache; cache = cache->next)
        gc_scan_thread(cache);
}

/* Nothing else keeps waiting cells from being swept and handed out twice. */
void gc_mark_free_lists(void)
{
    for (gc_thread *cache = caches; cache; cache = cache->next)
        for (unsigned list = 0; list < GC_LIST_COUNT; list++)
            for (void **cell = cache->head.lists[list]; cell; cell = *cell)
                GC_set_mark_bit(cell);
}

static size_t cell_size(unsigned list)
{
    return (size_t)((list - 1) % GC_LISTS_PER_KIND + 1) * GC_GRANULE;
}

static size_t bytes_in_list(const gc_thread *cache, unsigned list)
{
    size_t cells = 0;
    for (void **cell = cache->head.lists[list]; cell; cell = *cell)
        cells++;
    return cells * cell_size(list);
}

/* Counting a list costs a step for each cell, so a thread estimates until it is first asked. */
uint64_t gc_thread_allocated_bytes(gc_thread *cache)
{
    cache->counts_cells = true;
    uint64_t bytes = cache->bytes_taken;
    for (unsigned list = GC_LIST_NONE + 1; list < GC_LIST_COUNT; list++)
        bytes -= bytes_in_list(cache, list);
    return bytes;
}

static void *take_small(gc_thread *cache, void *class, gc_kind kind, size_t size)
{
    unsigned list = gc_variable_list(kind, size - 1);
    if (!cache->head.lists[list]) {
        gc_entry entry = gc_enter();
        bool is_counted = gc_begin_allocation();
        GC_generic_malloc_many(cell_size(list), gc_boehm_kinds[kind], &cache->head.lists[list]);
        gc_end_allocation(is_counted);
        gc_leave(entry);
        cache->bytes_taken += cache->counts_cells ? bytes_in_list(cache, list) : BATCH_ESTIMATE;
    }
    return gc_try_allocate(cache, list, class);
}

static void clear_lazily(char *start, size_t size)
{
    size_t page = base_page_size();
    size_t head = base_align((uintptr_t)start, page) - (uintptr_t)start;
    size_t tail = (size - head) % page;
    memset(start, 0, head);
    base_pages_discard(start + head, size - head - tail);
    memset(start + size - tail, 0, tail);
}

static void *take_single(void *class, gc_kind kind, size_t size)
{
    bool is_huge = kind == GC_KIND_POINTER_FREE && size >= HUGE_OBJECT;
    gc_entry entry = gc_enter();
    bool is_counted = gc_begin_allocation();
    /* Boehm adds a byte to what it is asked for. */
    void **object = GC_generic_malloc(size - 1, is_huge ? GC_I_PTRFREE : gc_boehm_kinds[kind]);
    gc_end_allocation(is_counted);
    if (object && is_huge) clear_lazily((char *)object, size);
    gc_leave(entry);
    if (!object) return NULL;
    BASE_STORE_RELEASE(object, class);
    return object;
}

static void *take_medium(void *class, gc_kind kind, size_t size)
{
    size_t cell_size = base_align(size, GC_MEDIUM_STEP);
    void **object = gc_medium_take(kind, cell_size);
    if (!object && gc_collect_after_reuse()) object = gc_medium_take(kind, cell_size);
    if (object) {
        /* Knowing the size's range, GCC would clear with a string instruction that is slow to start. */
        volatile size_t used = kind == GC_KIND_POINTER_FREE ? size : cell_size;
        memset((void *)object, 0, used);
        BASE_STORE_RELEASE(object, class);
    } else if ((object = take_single(class, kind, cell_size))) {
        gc_medium_add(kind, cell_size, (void *)object);
    }
    return (void *)object;
}

static void *take(gc_thread *cache, void *class, size_t size)
{
    gc_kind kind = gc_layout_of(class)->kind;
    if (size <= GC_LARGEST_CELL && !gc_stress_interval) return take_small(cache, class, kind, size);
    bool is_medium = size > GC_LARGEST_CELL && size <= GC_LARGEST_MEDIUM;
    void *object = is_medium ? take_medium(class, kind, size) : take_single(class, kind, size);
    if (object) cache->bytes_taken += size;
    return object;
}

static void *allocate(gc_thread *cache, void *class, size_t size)
{
    static uint64_t stressed_allocations;
    if (gc_stress_interval && BASE_FETCH_ADD(&stressed_allocations, 1) % gc_stress_interval == 0)
        gc_collect();

    gc_lapse_hold();
    void *object = take(cache, class, size);
    if (BASE_UNLIKELY(!object)) {
        gc_end_hold_for();
        /* Boehm's own last try keeps dead objects for reuse, and is skipped after an earlier failure. */
        gc_collect();
        object = take(cache, class, size);
    }
    gc_finish_collection();
    return object;
}

void *gc_allocate(gc_thread *cache, void *class)
{
    const gc_layout *layout = gc_layout_of(class);
    void *object = gc_try_allocate(cache, layout->list, class);
    if (object) return object;
    object = allocate(cache, class, layout->size);
    if (object && layout->finalizer && !gc_finalizer_add(object, layout->finalizer)) return NULL;
    return object;
}

void *gc_allocate_variable_slow(gc_thread *cache, void *class, size_t bytes)
{
    if (bytes > PTRDIFF_MAX) return NULL;
    return allocate(cache, class, base_align(bytes + 1, GC_GRANULE));
}

/* An anchor is a pointer-free object of this class, with its handle where the monitor word would be. */
static const struct {
    char before[GC_CLASS_LAYOUT_OFFSET];
    gc_layout layout;
} anchor_class = {.layout.kind = GC_KIND_POINTER_FREE};

typedef struct anchor {
    const void *class;
    gc_handle *handle;
    char data[];
} anchor;

void *gc_anchor_allocate(gc_thread *cache, void *owner, size_t size)
{
    anchor *block = gc_allocate_variable(cache, (void *)&anchor_class, sizeof *block + size);
    if (block) block->handle = gc_handle_new_anchor(block, owner);
    return block && block->handle ? block->data : NULL;
}

void gc_anchor_free(void *data)
{
    anchor *block = (anchor *)((char *)data - offsetof(anchor, data));
#ifndef NDEBUG
    memset(data, 0xDD, GC_size(block) - sizeof *block); /* No sanitizer sees a later use. */
#endif
    gc_handle_free(block->handle);
}

bool gc_class_is_anchor(const void *class)
{
    return class == &anchor_class;
}
