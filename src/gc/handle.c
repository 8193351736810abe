/* The handle table: for each kind, a list of chunks that never move or shrink. */
#include "gc/internal.h"

#include "base/memory.h"

enum {
    HANDLES_PER_CHUNK = 64
};

typedef struct handle_chunk {
    struct handle_chunk *next;
    gc_handle handles[HANDLES_PER_CHUNK];
} handle_chunk;

/* A free handle has no target, the kind GC_HANDLE_KIND_COUNT, and the next free one as its dependent. */
typedef struct handle_pool {
    handle_chunk *chunks;
    gc_handle *free;
} handle_pool;

static handle_pool pools[GC_HANDLE_KIND_COUNT];

static void release(handle_pool *pool, gc_handle *handle)
{
    *handle = (gc_handle){.dependent = pool->free, .kind = GC_HANDLE_KIND_COUNT};
    pool->free = handle;
}

static void add_chunk(handle_pool *pool)
{
    handle_chunk *chunk = base_allocate(sizeof *chunk);
    if (!chunk) return;
    chunk->next = pool->chunks;
    pool->chunks = chunk;
    for (size_t i = HANDLES_PER_CHUNK; i-- > 0;)
        release(pool, &chunk->handles[i]);
}

static gc_handle *new_handle(gc_handle_kind kind, void *target, void *dependent)
{
    handle_pool *pool = &pools[kind];
    gc_entry entry = gc_lock();
    if (!pool->free) add_chunk(pool);
    gc_handle *handle = pool->free;
    if (handle) {
        pool->free = handle->dependent;
        *handle = (gc_handle){target, dependent, kind};
    }
    gc_unlock(entry);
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

void gc_handle_release(gc_handle *handle)
{
    /* Copies of a GCHandle struct make it easy to free one twice. */
    if (handle && handle->kind != GC_HANDLE_KIND_COUNT) release(&pools[handle->kind], handle);
}

void gc_handle_free(gc_handle *handle)
{
    gc_entry entry = gc_lock();
    gc_handle_release(handle);
    gc_unlock(entry);
}

void gc_push_strong_handles(void)
{
    for (gc_handle_kind kind = GC_HANDLE_STRONG; kind <= GC_HANDLE_PINNED; kind++)
        for (handle_chunk *chunk = pools[kind].chunks; chunk; chunk = chunk->next)
            gc_mark_range(chunk->handles, chunk->handles + HANDLES_PER_CHUNK);
}

static bool trace_dependent(const gc_handle *handle)
{
    if (!gc_is_alive(handle->target) || !handle->dependent || gc_is_alive(handle->dependent)) return false;
    gc_trace(handle->dependent);
    return true;
}

void gc_trace_dependents(void)
{
    for (bool progressed = true; progressed;) {
        progressed = false;
        for (handle_chunk *chunk = pools[GC_HANDLE_DEPENDENT].chunks; chunk; chunk = chunk->next)
            for (size_t i = 0; i < HANDLES_PER_CHUNK; i++)
                progressed |= trace_dependent(&chunk->handles[i]);
    }
}

bool gc_clear_dead_handles(gc_handle_kind kind)
{
    bool cleared = false;
    for (handle_chunk *chunk = pools[kind].chunks; chunk; chunk = chunk->next) {
        for (gc_handle *handle = chunk->handles; handle < chunk->handles + HANDLES_PER_CHUNK; handle++) {
            if (handle->kind != kind || gc_is_alive(handle->target)) continue;
            cleared |= handle->target != NULL;
            handle->target = handle->dependent = NULL;
        }
    }
    return cleared;
}
