/* The parts of the interface that Boehm's collector has no use for: it stops threads with signals, and has no
 * generations. */
#include "gc/boehm/internal.h"

#include "gc/census.h"

#include <gc/gc_mark.h>
#include <string.h>

#undef gc_finish_collection

static void mark_range(void *context BASE_UNUSED, const void *start, const void *end)
{
    gc_mark_range(start, end);
}

void gc_scan_thread(gc_thread *thread)
{
    if (thread->hooks->visit_roots) thread->hooks->visit_roots(thread, mark_range, NULL);
}

gc_thread *gc_next_thread(const gc_thread *thread)
{
    return thread ? thread->next : gc_caches();
}

void gc_go_outside(gc_thread *thread)
{
    BASE_ASSERT(gc_is_inside(thread));
    thread->place = GC_OUTSIDE;
}

void gc_come_inside_slow(gc_thread *thread)
{
    thread->place = GC_INSIDE;
}

void gc_run_outside(void (*function)(void *argument), void *argument)
{
    gc_thread *thread = gc_this_thread;
    bool was_inside = thread && gc_is_inside(thread);
    if (was_inside) gc_go_outside(thread);
    function(argument);
    if (was_inside) gc_come_inside(thread);
}

void gc_store(void *slot, const void *value)
{
    BASE_STORE_RELEASE((const void **)slot, value);
}

void gc_move(void *destination, const void *source, size_t size)
{
    BASE_RELEASE_FENCE();
    if (((uintptr_t)destination | (uintptr_t)source | size) % sizeof(uintptr_t) != 0) {
        memmove(destination, source, size);
        return;
    }
    volatile uintptr_t *to = destination;
    const uintptr_t *from = source;
    size_t count = size / sizeof(uintptr_t);
    if ((uintptr_t)destination - (uintptr_t)source >= size) {
        for (size_t i = 0; i < count; i++)
            to[i] = from[i];
    } else {
        while (count--)
            to[count] = from[count];
    }
}

void *gc_handle_get(const gc_handle *handle)
{
    return BASE_LOAD_ACQUIRE(&handle->target);
}

bool gc_handle_is_dead(const gc_handle *handle)
{
    return !gc_handle_peek(handle);
}

void gc_handle_set(gc_handle *handle, void *target)
{
    BASE_STORE_RELEASE(&handle->target, target);
}

void gc_handle_set_dependent(gc_handle *handle, void *dependent)
{
    BASE_STORE_RELEASE(&handle->dependent, dependent);
}

void *gc_handle_compare_exchange(gc_handle *handle, void *target, void *expected)
{
    BASE_COMPARE_EXCHANGE(&handle->target, &expected, target);
    return expected;
}

typedef struct census {
    gc_object_visitor *visit;
    void *context;
} census;

static void count_object(void *object, size_t size, void *context)
{
    const census *self = context;
    void *const *cell = object;
    int kind = GC_get_kind_and_size(object, NULL);
    bool is_ours = kind >= gc_boehm_kinds[0] || size > GC_LARGEST_MEDIUM;
    if (is_ours && gc_cell_has_class(cell) && !gc_class_is_anchor(*cell))
        self->visit(self->context, object, size);
}

void gc_each_old_object(gc_object_visitor *visit, void *context)
{
    gc_entry entry = gc_lock();
    GC_enumerate_reachable_objects_inner(count_object, &(census){visit, context});
    gc_unlock(entry);
}

void gc_collect_young(void)
{
    gc_collect();
}

bool gc_is_old(const void *object BASE_UNUSED)
{
    return false;
}

bool gc_step(uint64_t nanoseconds BASE_UNUSED)
{
    return false;
}

void gc_poll(gc_thread *thread BASE_UNUSED)
{
}

void gc_barrier(gc_thread *thread BASE_UNUSED, void *slot BASE_UNUSED, const void *value BASE_UNUSED)
{
}

void gc_finish_collection(void)
{
}

void gc_set_headroom(uint32_t percent BASE_UNUSED)
{
}

void gc_set_worker_count(uint32_t count BASE_UNUSED)
{
}

void gc_check_now(void)
{
}

void gc_set_class_namer(const char *(*namer)(const void *class)BASE_UNUSED)
{
}
