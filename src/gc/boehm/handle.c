/* The handle table: for each kind, a list of chunks. A chunk is never freed, since a racing thread may still
 * read a handle that another has just released. */
#include "gc/boehm/internal.h"

#include "base/memory.h"

#include <gc/gc_mark.h>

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
    size_t capacity;
    size_t releases; /* Since empty chunks were last looked for. */
} handle_pool;

static handle_pool pools[GC_HANDLE_KIND_COUNT];
static handle_chunk *spare_chunks;

static void release(handle_pool *pool, gc_handle *handle)
{
    *handle = (gc_handle){.dependent = pool->free, .kind = GC_HANDLE_KIND_COUNT};
    pool->free = handle;
}

static void add_chunk(handle_pool *pool)
{
    handle_chunk *chunk = spare_chunks ? spare_chunks : base_allocate(sizeof *chunk);
    if (!chunk) return;
    spare_chunks = chunk->next;
    pool->capacity += HANDLES_PER_CHUNK;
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
        *handle = (gc_handle){.target = target, .dependent = dependent, .kind = kind};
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

gc_handle *gc_handle_new_anchor(void *block, void *owner)
{
    return new_handle(GC_HANDLE_ANCHOR, block, owner);
}

void gc_handle_release(gc_handle *handle)
{
    /* Copies of a GCHandle struct make it easy to free one twice. */
    if (!handle || handle->kind == GC_HANDLE_KIND_COUNT) return;
    handle_pool *pool = &pools[handle->kind];
    pool->releases++;
    release(pool, handle);
}

void gc_handle_free(gc_handle *handle)
{
    gc_entry entry = gc_lock();
    gc_handle_release(handle);
    gc_unlock(entry);
}

static void shed_empty_chunks(handle_pool *pool)
{
    pool->free = NULL;
    pool->releases = 0;
    for (handle_chunk **place = &pool->chunks; *place;) {
        handle_chunk *chunk = *place;
        gc_handle *earlier_free = pool->free;
        size_t used = 0;
        for (gc_handle *handle = chunk->handles; handle < chunk->handles + HANDLES_PER_CHUNK; handle++) {
            if (handle->kind == GC_HANDLE_KIND_COUNT)
                release(pool, handle);
            else
                used++;
        }
        if (used) {
            place = &chunk->next;
            continue;
        }
        pool->free = earlier_free;
        pool->capacity -= HANDLES_PER_CHUNK;
        *place = chunk->next;
        chunk->next = spare_chunks;
        spare_chunks = chunk;
    }
}

/* Otherwise one burst of handles would lengthen every later pause. */
void gc_shrink_handle_table(void)
{
    for (handle_pool *pool = pools; pool < pools + GC_HANDLE_KIND_COUNT; pool++)
        if (pool->releases > pool->capacity / 2) shed_empty_chunks(pool);
}

void gc_push_strong_handles(void)
{
    for (gc_handle_kind kind = GC_HANDLE_STRONG; kind <= GC_HANDLE_PINNED; kind++)
        for (handle_chunk *chunk = pools[kind].chunks; chunk; chunk = chunk->next)
            gc_mark_range(chunk->handles, chunk->handles + HANDLES_PER_CHUNK);
}

static bool trace_dependent(gc_handle *handle)
{
    if (!gc_is_alive(handle->target) || !handle->dependent || gc_is_alive(handle->dependent)) return false;
    gc_trace(handle->dependent);
    return true;
}

/* Says whether `visit` did for any. */
static bool visit_handles(gc_handle_kind kind, bool (*visit)(gc_handle *handle))
{
    bool any = false;
    for (handle_chunk *chunk = pools[kind].chunks; chunk; chunk = chunk->next)
        for (gc_handle *handle = chunk->handles; handle < chunk->handles + HANDLES_PER_CHUNK; handle++)
            if (handle->kind == kind) any |= visit(handle);
    return any;
}

void gc_follow_dependents(bool (*follow)(gc_handle *handle))
{
    for (bool progressed = true; progressed;) {
        progressed = visit_handles(GC_HANDLE_ANCHOR, follow);
        progressed |= visit_handles(GC_HANDLE_DEPENDENT, follow);
    }
}

void gc_trace_dependents(void)
{
    gc_follow_dependents(trace_dependent);
}

static bool mark_anchor(gc_handle *handle)
{
    if (!gc_is_alive(handle->dependent)) handle->dependent = NULL;
    GC_set_mark_bit(handle->target);
    return true;
}

void gc_mark_anchors(void)
{
    visit_handles(GC_HANDLE_ANCHOR, mark_anchor);
}

static bool clear_if_dead(gc_handle *handle)
{
    if (gc_is_alive(handle->target)) return false;
    bool had_target = handle->target != NULL;
    handle->target = handle->dependent = NULL;
    return had_target;
}

bool gc_clear_dead_handles(gc_handle_kind kind)
{
    return visit_handles(kind, clear_if_dead);
}
