/* Classes and helpers for the collector's tests, which run without the rest of the runtime. */
#ifndef GRAFT_TESTS_GC_FIXTURE_H
#define GRAFT_TESTS_GC_FIXTURE_H

#include "check.h"

#include "gc/handle.h"

enum {
    ARRAY_DATA = 24,
    MEGABYTE = 1 << 20,
};

typedef struct test_class {
    _Alignas(void *) char prefix[GC_CLASS_LAYOUT_OFFSET];
    gc_layout layout;
} test_class;

typedef struct node {
    test_class *class;
    uintptr_t monitor;
    void *number;
    void *reference;
} node;

static const uint64_t node_references = 1 << 3, pair_references = 1 << 1, one_reference = 1;
static test_class leaf_class, node_class, finalizable_class, critical_class;
static test_class bytes_class, objects_class, pairs_class;

static inline void describe_classes(void)
{
    gc_describe_object(&leaf_class, sizeof(node), NULL, GC_FINALIZER_NONE, NULL);
    gc_describe_object(&node_class, sizeof(node), &node_references, GC_FINALIZER_NONE, NULL);
    gc_describe_object(&finalizable_class, sizeof(node), &node_references, GC_FINALIZER_ORDINARY, NULL);
    gc_describe_object(&critical_class, sizeof(node), &node_references, GC_FINALIZER_CRITICAL, NULL);
    gc_describe_array(&bytes_class, ARRAY_DATA, 1, NULL, NULL);
    gc_describe_array(&objects_class, ARRAY_DATA, sizeof(void *), &one_reference, NULL);
    gc_describe_array(&pairs_class, ARRAY_DATA, 2 * sizeof(void *), &pair_references, NULL);
}

static inline node *new_node(test_class *class)
{
    node *object = gc_allocate(gc_this_thread, class);
    if (!object) abort();
    return object;
}

/* Returns its elements. */
static inline void **new_array(test_class *class, size_t words)
{
    char *array = gc_allocate_variable(gc_this_thread, class, ARRAY_DATA + words * sizeof(void *));
    if (!array) abort();
    return (void **)(array + ARRAY_DATA);
}

/* Stores as compiled code does when it knows the object. */
static inline void store_in(void *holder, void **slot, void *value)
{
    BASE_STORE_RELEASE(slot, value);
    if (gc_holder_needs_barrier(gc_this_thread, holder) && gc_slot_needs_barrier(gc_this_thread, slot))
        gc_barrier(gc_this_thread, (void *)slot, value);
}

static inline node *link_to(node *holder, void *value)
{
    store_in(holder, &holder->reference, value);
    return holder;
}

static inline gc_statistics statistics(void)
{
    gc_statistics now;
    gc_get_statistics(&now);
    return now;
}

/* Runs `function` on a registered thread, inside. */
static inline void run_registered(const gc_thread_hooks *hooks, base_thread_function *function,
                                  void *argument)
{
    static const gc_thread_hooks no_hooks = {0};
    gc_thread *thread = malloc(sizeof *thread);
    if (!thread || !gc_thread_register(thread, hooks ? hooks : &no_hooks, NULL)) abort();
    gc_segment segment;
    gc_enter(thread, &segment, GC_FRAME_END());
    function(argument);
    gc_leave(&segment);
    gc_thread_unregister(thread);
    free(thread);
}

static inline void join_thread(void *thread)
{
    base_thread_join(thread);
}

#endif
