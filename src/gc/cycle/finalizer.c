#include "gc/cycle/finalizer.h"

#include "gc/cycle/mark.h"

enum {
    RESURRECTIONS_PER_CALL = 512,
    WORK_PER_RESURRECTION = 8,
    HANDLE_TAGS = 3,
};

typedef struct handle_list {
    gc_handle *first, *last;
    size_t count;
} handle_list;

/* The pairs are ordinary, then critical. */
static handle_list found, resurrected[2];
static base_mutex lock = BASE_MUTEX_INIT;
static handle_list due[2];

static void push(handle_list *list, gc_handle *handle)
{
    handle->next = list->first;
    list->first = handle;
    if (!list->count++) list->last = handle;
}

static gc_handle *pop(handle_list *list)
{
    gc_handle *handle = list->first;
    if (!handle) return NULL;
    list->first = handle->next;
    list->count--;
    return handle;
}

/* ---- Registering ---- */

static uintptr_t *monitor_word(void *object)
{
    return (uintptr_t *)object + 1;
}

static gc_finalizer finalizer_of(void *object)
{
    return gc_layout_of(*(void **)object)->finalizer;
}

/* Says whether the object was suppressed. One suppression cancels one registration. */
static bool take_suppression(void *object)
{
    return BASE_FETCH_AND(monitor_word(object), ~GC_MONITOR_SUPPRESSED) & GC_MONITOR_SUPPRESSED;
}

bool gc_finalizer_add(void *object, gc_finalizer finalizer)
{
    return gc_handle_new(finalizer == GC_FINALIZER_HANDLE ? GC_HANDLE_HOLDER : GC_HANDLE_FINALIZABLE, object);
}

void gc_finalizer_suppress(void *object)
{
    if (finalizer_of(object)) BASE_FETCH_OR(monitor_word(object), GC_MONITOR_SUPPRESSED);
}

bool gc_finalizer_register(void *object)
{
    gc_finalizer finalizer = finalizer_of(object);
    return !finalizer || take_suppression(object) || gc_finalizer_add(object, finalizer);
}

/* ---- Collecting ---- */

static uintptr_t *held_handle_field(void *holder)
{
    return (uintptr_t *)((char *)holder + GC_HEADER_SIZE);
}

/* A dead WeakReference that a finalizer can still reach has lost its target, as on .NET. Its handle is not
 * freed yet: through a handle that tracks resurrection, another thread may be using it just now. */
static void disarm_holder(void *holder)
{
    gc_handle *held = (gc_handle *)(BASE_LOAD_RELAXED(held_handle_field(holder)) & ~(uintptr_t)HANDLE_TAGS);
    if (held && !(BASE_LOAD_RELAXED(monitor_word(holder)) & GC_MONITOR_SUPPRESSED)) gc_handle_set(held, NULL);
}

void gc_finalizer_free_holder(gc_handle *handle, void *object)
{
    if (!take_suppression(object))
        gc_handle_free(
            (gc_handle *)(BASE_FETCH_AND(held_handle_field(object), HANDLE_TAGS) & ~(uintptr_t)HANDLE_TAGS));
    gc_handle_free(handle);
}

/* All are found before any is shaded, so that one which only another dead one reaches is finalized too. */
void gc_finalizer_find_dead(void *unused BASE_UNUSED, gc_handle *handle, void *object)
{
    if (!gc_is_condemned(object, BASE_LOAD_RELAXED(&gc_marking))) return;
    if (handle->kind == GC_HANDLE_HOLDER)
        disarm_holder(object);
    else if (take_suppression(object))
        gc_handle_free(handle);
    else
        push(&found, handle);
}

size_t gc_finalizer_resurrect_some(gc_packet **queue)
{
    size_t count = 0;
    for (gc_handle *handle; count < RESURRECTIONS_PER_CALL && (handle = pop(&found)); count++) {
        BASE_STORE_RELAXED(&handle->is_due, true);
        gc_shade(queue, handle->target);
        push(&resurrected[finalizer_of(handle->target) == GC_FINALIZER_CRITICAL], handle);
    }
    return count * WORK_PER_RESURRECTION;
}

void gc_finalizer_publish(void)
{
    base_mutex_lock_briefly(&lock);
    for (size_t i = 0; i < BASE_COUNT(due); i++) {
        if (!resurrected[i].count) continue;
        /* At the end, so that a steady stream of new ones starves none. */
        *(due[i].count ? &due[i].last->next : &due[i].first) = resurrected[i].first;
        due[i].last = resurrected[i].last;
        due[i].count += resurrected[i].count;
        resurrected[i] = (handle_list){0};
    }
    base_mutex_unlock(&lock);
}

/* ---- Running ---- */

void *gc_finalizer_next(void)
{
    for (;; gc_poll(gc_this_thread)) {
        base_mutex_lock_briefly(&lock);
        gc_handle *handle = pop(&due[due[0].count == 0]);
        base_mutex_unlock(&lock);
        if (!handle) return NULL;
        void *object = handle->target;
        gc_handle_free(handle);
        if (!take_suppression(object)) return object;
    }
}

size_t gc_finalizer_pending_count(void)
{
    base_mutex_lock_briefly(&lock);
    size_t count = due[0].count + due[1].count;
    base_mutex_unlock(&lock);
    return count;
}
