#include "gc/cycle/handle_table.h"

#include "base/memory.h"
#include "gc/cycle/mark.h"

enum {
    HANDLES_PER_CHUNK = 64,
    WORK_PER_HANDLE = 4,
    CHUNKS_PER_CALL = 16,
};

/* A chunk is never freed, since a racing thread may still read a handle that another has just released. Its
 * links are to the next on each of its pool's lists. */
typedef struct gc_handle_chunk {
    gc_handle handles[HANDLES_PER_CHUNK];
    struct gc_handle_chunk *next[GC_YOUNG];
    uint64_t listed_in[GC_YOUNG]; /* The list's epoch, while it is on that list. */
} handle_chunk;

/* List 0 has every chunk, and the other two go by young colour. A free handle has no target, and the next
 * free one as its dependent. */
typedef struct handle_pool {
    handle_chunk *lists[GC_YOUNG];
    size_t lengths[GC_YOUNG];
    gc_handle *free;
} handle_pool;

static base_mutex lock = BASE_MUTEX_INIT;
static handle_pool pools[GC_HANDLE_KIND_COUNT];
static uint64_t epochs[GC_YOUNG] = {1, 1, 1};

/* ---- Under the lock ---- */

static void enlist(handle_pool *pool, handle_chunk *chunk, unsigned list)
{
    if (chunk->listed_in[list] == epochs[list]) return;
    chunk->next[list] = pool->lists[list];
    BASE_STORE_RELAXED(&chunk->listed_in[list], epochs[list]);
    BASE_STORE_RELAXED(&pool->lengths[list], pool->lengths[list] + 1);
    BASE_STORE_RELEASE(&pool->lists[list], chunk);
}

static void release(gc_handle *handle)
{
    handle_pool *pool = &pools[handle->kind];
    BASE_STORE_RELAXED(&handle->target, NULL);
    BASE_STORE_RELEASE(&handle->dependent, pool->free);
    BASE_STORE_RELAXED(&handle->is_due, false);
    handle->is_free = true;
    pool->free = handle;
}

static void add_chunk(gc_handle_kind kind)
{
    int saved_errno = base_thread_get_errno();
    handle_chunk *chunk = base_allocate(sizeof *chunk);
    base_thread_set_errno(saved_errno);
    if (!chunk) return;
    for (uint8_t index = HANDLES_PER_CHUNK; index-- > 0;) {
        chunk->handles[index] = (gc_handle){.kind = (uint8_t)kind, .index = index};
        release(&chunk->handles[index]);
    }
    enlist(&pools[kind], chunk, 0);
}

/* ---- Storing ---- */

/* The write barrier, for a handle. It comes before the store. */
static void admit(gc_handle *handle, const void *object)
{
    if (!object) return;
    gc_thread *thread = gc_this_thread;
    uint8_t young = thread->is_shading ? gc_shade(&thread->shaded, object) : gc_young_colour_of(object);
    handle_chunk *chunk = (handle_chunk *)(handle - handle->index);
    if (!young || BASE_LOAD_RELAXED(&chunk->listed_in[young]) == BASE_LOAD_RELAXED(&epochs[young])) return;
    base_mutex_lock_briefly(&lock);
    enlist(&pools[handle->kind], chunk, young);
    base_mutex_unlock(&lock);
}

void gc_handle_set(gc_handle *handle, void *target)
{
    BASE_ASSERT(handle->kind != GC_HANDLE_DEPENDENT || !target || !handle->target);
    admit(handle, target);
    BASE_STORE_RELEASE(&handle->target, target);
}

void gc_handle_set_dependent(gc_handle *handle, void *dependent)
{
    admit(handle, dependent);
    BASE_STORE_RELEASE(&handle->dependent, dependent);
}

static gc_handle *new_handle(gc_handle_kind kind, void *target, void *dependent)
{
    handle_pool *pool = &pools[kind];
    base_mutex_lock_briefly(&lock);
    if (!pool->free) add_chunk(kind);
    gc_handle *handle = pool->free;
    if (handle) {
        pool->free = handle->dependent;
        handle->is_free = false;
    }
    base_mutex_unlock(&lock);
    if (!handle) return NULL;
    gc_handle_set_dependent(handle, dependent);
    gc_handle_set(handle, target);
    return handle;
}

gc_handle *gc_handle_new(gc_handle_kind kind, void *target)
{
    return new_handle(kind, target, NULL);
}

gc_handle *gc_handle_new_dependent(void *target, void *dependent)
{
    return new_handle(GC_HANDLE_DEPENDENT, target, dependent);
}

void gc_handle_free(gc_handle *handle)
{
    if (!handle) return;
    base_mutex_lock_briefly(&lock);
    /* Copies of a GCHandle struct make it easy to free one twice. */
    if (!handle->is_free) release(handle);
    base_mutex_unlock(&lock);
}

/* ---- Reading ----
 *
 * The state is read before the target. It goes back to 0 only after the dead have been cleared, so a reader
 * that finds it 0 finds them cleared. */

static bool is_verdict_in(const gc_handle *handle, uint32_t marking)
{
    return marking & GC_SETTLED || (marking & GC_WEAK_SETTLED && handle->kind == GC_HANDLE_WEAK);
}

/* While marking is open the target may stay condemned, since the reader's stack is still to be scanned. So
 * only a read in the moment when marking tries to end keeps it alive. */
void *gc_handle_get(const gc_handle *handle)
{
    for (;;) {
        uint32_t marking = BASE_LOAD_ACQUIRE(&gc_marking);
        void *target = BASE_LOAD_ACQUIRE(&handle->target);
        if (BASE_LIKELY(marking <= GC_CONDEMNED) || !gc_is_condemned(target, marking)) return target;
        if (is_verdict_in(handle, marking)) {
            gc_handle_clear(handle, target);
            continue;
        }
        if (!(marking & (GC_ENDING | GC_READS_SHADE))) return target;
        /* If a verdict came first, that decides. */
        if (!BASE_COMPARE_EXCHANGE(&gc_marking, &marking, marking & ~(uint32_t)GC_ENDING)) continue;
        gc_shade(&gc_this_thread->shaded, target);
        return target;
    }
}

bool gc_handle_is_dead(const gc_handle *handle)
{
    uint32_t marking = BASE_LOAD_ACQUIRE(&gc_marking);
    void *target = BASE_LOAD_ACQUIRE(&handle->target);
    if (target && is_verdict_in(handle, marking) && gc_is_condemned(target, marking))
        gc_handle_clear(handle, target);
    return !gc_handle_peek(handle);
}

void *gc_handle_compare_exchange(gc_handle *handle, void *target, void *expected)
{
    admit(handle, target);
    for (;;) {
        void *found = gc_handle_get(handle);
        if (found != expected || BASE_COMPARE_EXCHANGE(&handle->target, &found, target)) return found;
    }
}

/* ---- Walking ---- */

static uint8_t list_for(uint8_t condemned)
{
    return condemned & GC_OLD ? 0 : condemned;
}

gc_handle_walk gc_handle_walk_over(uint32_t kinds, uint8_t condemned)
{
    return (gc_handle_walk){kinds, list_for(condemned), NULL};
}

size_t gc_handle_walk_some(gc_handle_walk *walk, gc_handle_visitor *visit, void *context)
{
    size_t chunks = 0;
    for (; chunks < CHUNKS_PER_CALL; chunks++) {
        for (; !walk->chunk && walk->kinds; walk->kinds &= walk->kinds - 1)
            walk->chunk = BASE_LOAD_ACQUIRE(&pools[base_trailing_zeros(walk->kinds)].lists[walk->young]);
        if (!walk->chunk) break;
        for (gc_handle *handle = walk->chunk->handles; handle < walk->chunk->handles + HANDLES_PER_CHUNK;
             handle++) {
            void *target = BASE_LOAD_ACQUIRE(&handle->target);
            if (target) visit(context, handle, target);
        }
        walk->chunk = walk->chunk->next[walk->young];
    }
    return chunks * HANDLES_PER_CHUNK * WORK_PER_HANDLE;
}

void gc_each_handle(uint32_t kinds, gc_handle_visitor *visit, void *context)
{
    for (gc_handle_walk walk = gc_handle_walk_over(kinds, 0); gc_handle_walk_some(&walk, visit, context);)
        continue;
}

size_t gc_handle_count(gc_handle_kind kind, uint8_t condemned)
{
    return BASE_LOAD_RELAXED(&pools[kind].lengths[list_for(condemned)]) * HANDLES_PER_CHUNK;
}

void gc_handles_forget(uint8_t young)
{
    base_mutex_lock_briefly(&lock);
    BASE_STORE_RELAXED(&epochs[young], epochs[young] + 1);
    for (handle_pool *pool = pools; pool < pools + GC_HANDLE_KIND_COUNT; pool++) {
        BASE_STORE_RELAXED(&pool->lists[young], NULL);
        BASE_STORE_RELAXED(&pool->lengths[young], 0);
    }
    base_mutex_unlock(&lock);
}
