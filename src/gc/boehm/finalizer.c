/* The finalizable objects, and the queue of those that have died. */
#include "gc/boehm/internal.h"

#include "base/vector.h"

/* The first `due` objects are the queue and the rest are only registered, so that a collection can queue an
 * object by a swap, without allocating. */
typedef struct finalizer_table {
    BASE_VECTOR(void *) objects;
    uint32_t due;
} finalizer_table;

static finalizer_table tables[2]; /* Ordinary, then critical. */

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
    finalizer_table *table = &tables[finalizer == GC_FINALIZER_CRITICAL];
    gc_entry entry = gc_lock();
    bool added = BASE_PUSH(NULL, table->objects, object);
    gc_unlock(entry);
    return added;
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

static void remove_at(finalizer_table *table, uint32_t index)
{
    table->objects.items[index] = BASE_LAST(table->objects);
    table->objects.count--;
}

static void *dequeue(finalizer_table *table)
{
    while (table->due) {
        void *object = table->objects.items[--table->due];
        remove_at(table, table->due);
        if (!take_suppression(object)) return object;
    }
    return NULL;
}

void *gc_finalizer_next(void)
{
    void *object = NULL;
    gc_entry entry = gc_lock();
    for (size_t i = 0; !object && i < BASE_COUNT(tables); i++)
        object = dequeue(&tables[i]);
    gc_unlock(entry);
    return object;
}

size_t gc_finalizer_pending_count(void)
{
    gc_entry entry = gc_lock();
    size_t count = (size_t)tables[0].due + tables[1].due;
    gc_unlock(entry);
    return count;
}

void gc_push_due_finalizers(void)
{
    for (const finalizer_table *table = tables; table < tables + BASE_COUNT(tables); table++)
        if (table->due) gc_mark_range(table->objects.items, table->objects.items + table->due);
}

static void free_held_handle(void *object)
{
    const uintptr_t tags = 3;
    uintptr_t *field = (uintptr_t *)((char *)object + GC_HEADER_SIZE);
    gc_handle_release((gc_handle *)(*field & ~tags));
    *field &= tags;
}

static void queue_dead(finalizer_table *table)
{
    void **objects = table->objects.items;
    for (uint32_t i = table->due; i < table->objects.count;) {
        void *object = objects[i];
        if (gc_is_alive(object)) {
            i++;
        } else if (take_suppression(object)) {
            remove_at(table, i);
        } else if (finalizer_of(object) == GC_FINALIZER_HANDLE) {
            free_held_handle(object);
            remove_at(table, i);
        } else {
            objects[i++] = objects[table->due];
            objects[table->due++] = object;
        }
    }
}

/* All are queued before any is traced, so that one which only another dead one reaches is finalized too. */
bool gc_queue_dead_finalizable(void)
{
    uint32_t due_before[BASE_COUNT(tables)];
    for (size_t i = 0; i < BASE_COUNT(tables); i++) {
        due_before[i] = tables[i].due;
        queue_dead(&tables[i]);
    }
    bool queued = false;
    for (size_t i = 0; i < BASE_COUNT(tables); i++) {
        queued |= tables[i].due > due_before[i];
        for (uint32_t j = due_before[i]; j < tables[i].due; j++)
            gc_trace(tables[i].objects.items[j]);
    }
    return queued;
}
