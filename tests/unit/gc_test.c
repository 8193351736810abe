/* The collector is conservative about stacks, so each case makes many objects in a frame that has ended, and
 * allows for a few strays among those that should die. */
#include "check.h"

#include "base/thread.h"
#include "gc/handle.h"
#include "gc/stacks.h"

#include <errno.h>

enum {
    COUNT = 200,
    STRAYS = 10,
    ARRAY_DATA = 24,
    LONG_LENGTH = 100000, /* More than any mark stack holds at first. */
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

static gc_thread cache;
static void **roots;
static void *reported[COUNT];
static gc_handle *watched[COUNT];
static unsigned notifications;

static void report_roots(gc_thread *scanned BASE_UNUSED, gc_range_visitor *visit, void *context)
{
    visit(context, reported, reported + COUNT);
}

static const gc_thread_hooks reporting_hooks = {.visit_roots = report_roots}, no_hooks = {0};

static void count_notification(void)
{
    notifications += gc_finalizer_pending_count() != 0;
}

static node *new_node(test_class *class)
{
    node *object = gc_allocate(&cache, class);
    if (!object) abort();
    return object;
}

static void **new_array(test_class *class, size_t words)
{
    char *array = gc_allocate_variable(&cache, class, ARRAY_DATA + words * sizeof(void *));
    if (!array) abort();
    return (void **)(array + ARRAY_DATA);
}

static void *watch(int i, gc_handle_kind kind, void *object)
{
    gc_handle_free(watched[i]);
    watched[i] = gc_handle_new(kind, object);
    return object;
}

static void *new_watched(int i)
{
    return watch(i, GC_HANDLE_WEAK, new_node(&node_class));
}

static int count_targets(gc_handle *const *handles)
{
    int count = 0;
    for (int i = 0; i < COUNT; i++)
        count += gc_handle_get(handles[i]) != NULL;
    return count;
}

static int survivors(void)
{
    gc_collect();
    return count_targets(watched);
}

static BASE_NOINLINE void build(void (*make)(int i))
{
    memset((void *)roots, 0, COUNT * sizeof *roots);
    for (int i = 0; i < COUNT; i++)
        make(i);
}

static int survivors_of(void (*make)(int i))
{
    build(make);
    return survivors();
}

static int survivors_without_roots(void)
{
    memset((void *)roots, 0, COUNT * sizeof *roots);
    return survivors();
}

static void in_pointer_free_object(int i)
{
    ((node *)(roots[i] = new_node(&leaf_class)))->reference = new_watched(i);
}

static void in_number_field(int i)
{
    ((node *)(roots[i] = new_node(&node_class)))->number = new_watched(i);
}

static void in_last_field(int i)
{
    ((node *)(roots[i] = new_node(&node_class)))->reference = new_watched(i);
}

static void in_byte_array(int i)
{
    ((void **)(roots[i] = new_array(&bytes_class, 1)))[0] = new_watched(i);
}

static void in_object_array(int i)
{
    ((void **)(roots[i] = new_array(&objects_class, i + 1)))[i] = new_watched(i);
}

static void in_pair(int i, size_t field)
{
    size_t last = (size_t)i * 7;
    ((void **)(roots[i] = new_array(&pairs_class, (last + 1) * 2)))[last * 2 + field] = new_watched(i);
}

static void in_number_of_pair(int i)
{
    in_pair(i, 0);
}

static void in_reference_of_pair(int i)
{
    in_pair(i, 1);
}

static void test_kinds(void)
{
    CHECK_STRING(gc_kind_name(leaf_class.layout.kind), "pointer-free");
    CHECK_STRING(gc_kind_name(pairs_class.layout.kind), "described");
    CHECK_STRING(gc_kind_name(objects_class.layout.kind), "scanned whole");
    CHECK(survivors_of(in_pointer_free_object) < STRAYS);
    CHECK(survivors_of(in_number_field) < STRAYS);
    CHECK(survivors_of(in_byte_array) < STRAYS);
    CHECK(survivors_of(in_number_of_pair) < STRAYS);
    CHECK_EQUAL(survivors_of(in_last_field), COUNT);
    CHECK_EQUAL(survivors_of(in_object_array), COUNT);
    CHECK_EQUAL(survivors_of(in_reference_of_pair), COUNT);

    test_class wide;
    gc_describe_object(&wide, 1024, (const uint64_t[]){0, 1}, GC_FINALIZER_NONE, NULL);
    CHECK_EQUAL(wide.layout.kind, GC_KIND_WHOLE);
}

static void just_past_the_end(int i)
{
    void **elements = new_array(&bytes_class, i);
    watch(i, GC_HANDLE_WEAK, gc_object_containing(elements));
    roots[i] = elements + i;
}

static void in_reported_range(int i)
{
    reported[i] = new_watched(i);
}

static void in_strong_handle(int i)
{
    watch(i, i % 2 ? GC_HANDLE_STRONG : GC_HANDLE_PINNED, new_node(&leaf_class));
}

static void test_roots(void)
{
    CHECK_EQUAL(survivors_of(just_past_the_end), COUNT);
    CHECK_EQUAL(survivors_of(in_reported_range), COUNT);
    memset((void *)reported, 0, sizeof reported);
    CHECK(survivors() < STRAYS);
    CHECK_EQUAL(survivors_of(in_strong_handle), COUNT);
    CHECK(!gc_object_containing(roots));
}

static void test_burst_of_handles(void)
{
    static gc_handle *handles[COUNT * 100];
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < BASE_COUNT(handles); i++)
            if (!handles[i]) handles[i] = gc_handle_new(GC_HANDLE_STRONG, &handles[i]);
        size_t intact = 0;
        for (size_t i = 0; i < BASE_COUNT(handles); i++) {
            intact += gc_handle_get(handles[i]) == &handles[i];
            if (i % 1000 == 0) continue;
            gc_handle_free(handles[i]);
            handles[i] = NULL;
        }
        CHECK_EQUAL(intact, BASE_COUNT(handles));
        CHECK_EQUAL(survivors_of(in_strong_handle), COUNT);
    }
}

static gc_handle *dependents[COUNT];

/* Each value is the key of the handle made before it, so one pass over the table is not enough. */
static void chain_of_dependents(int i)
{
    node *key = new_watched(i);
    node *value = new_node(&node_class);
    value->reference = roots[0];
    dependents[i] = gc_handle_new_dependent(key, value);
    roots[0] = key;
}

static void value_reaching_its_key(int i)
{
    node *value = new_watched(i);
    value->reference = new_node(&leaf_class);
    gc_handle_free(dependents[i]);
    dependents[i] = gc_handle_new_dependent(value->reference, value);
}

static void test_dependent_handles(void)
{
    CHECK_EQUAL(survivors_of(chain_of_dependents), COUNT);
    CHECK(survivors_of(value_reaching_its_key) < STRAYS);
    CHECK(count_targets(dependents) < STRAYS);
}

static void in_wide_graph(int i)
{
    if (i == 0) {
        void **pairs = new_array(&pairs_class, (size_t)LONG_LENGTH * 2);
        for (size_t j = 0; j < LONG_LENGTH; j++)
            pairs[j * 2 + 1] = new_node(&node_class);
        roots[0] = pairs;
    }
    ((node *)((void **)roots[0])[(LONG_LENGTH - i) * 2 - 1])->reference = new_watched(i);
}

static void test_wide_graphs(void)
{
    CHECK_EQUAL(survivors_of(in_wide_graph), COUNT);
    roots[1] = new_node(&leaf_class);
    gc_handle *handle = gc_handle_new_dependent(roots[1], roots[0]);
    roots[0] = NULL;
    CHECK_EQUAL(survivors(), COUNT);
    gc_handle_free(handle);
}

static gc_handle *tracking[COUNT];

static void finalizable_with_child(int i)
{
    node *object = watch(i, GC_HANDLE_WEAK, new_node(i % 2 ? &critical_class : &finalizable_class));
    object->reference = new_node(&leaf_class);
    tracking[i] = gc_handle_new(GC_HANDLE_WEAK_TRACKING, object->reference);
}

static void suppressed(int i)
{
    node *object = watch(i, GC_HANDLE_WEAK_TRACKING, new_node(&finalizable_class));
    gc_finalizer_suppress(object);
}

static int resurrect_into_roots(void)
{
    int count = 0;
    bool reached_critical = false;
    for (node *object; count < COUNT && (object = gc_finalizer_next());) {
        if (reached_critical) CHECK(object->class == &critical_class);
        reached_critical = object->class == &critical_class;
        roots[count++] = object;
    }
    return count;
}

static void test_finalization(void)
{
    gc_set_notifier(count_notification);
    CHECK(survivors_of(suppressed) < STRAYS);
    CHECK_EQUAL(notifications, 0);

    CHECK(survivors_of(finalizable_with_child) < STRAYS);
    CHECK_EQUAL(notifications, 1);
    gc_collect();
    CHECK_EQUAL(count_targets(tracking), COUNT);
    CHECK(resurrect_into_roots() > COUNT - STRAYS);

    for (int i = 0; i < COUNT / 2; i++)
        CHECK(gc_finalizer_register(roots[i]));
    survivors_without_roots();
    CHECK(abs((int)gc_finalizer_pending_count() - COUNT / 2) < STRAYS);
    CHECK(abs(count_targets(tracking) - COUNT / 2) < STRAYS);
}

static void holding_a_handle(int i)
{
    static test_class holder_class;
    if (i == 0) gc_describe_object(&holder_class, sizeof(node), NULL, GC_FINALIZER_HANDLE, NULL);
    new_node(&holder_class)->number = (char *)gc_handle_new(GC_HANDLE_STRONG, new_watched(i)) + 1;
}

static void test_held_handles(void)
{
    CHECK_EQUAL(survivors_of(holding_a_handle), COUNT);
    CHECK(survivors() < STRAYS);
}

static test_class owned_classes[COUNT];
static node *owned_instances[COUNT];

static void owned_instance(int i)
{
    void *owner = watch(i, GC_HANDLE_OWNER, new_node(&leaf_class));
    if (i % 2) {
        gc_describe_array(&owned_classes[i], ARRAY_DATA, 1, NULL, owner);
        roots[i] = gc_object_containing(new_array(&owned_classes[i], 0));
    } else {
        gc_describe_object(&owned_classes[i], sizeof(node), &node_references, GC_FINALIZER_NONE, owner);
        roots[i] = new_node(&owned_classes[i]);
    }
    owned_instances[i] = roots[i];
    reported[i] = new_node(&node_class); /* Keeps the block in use. */
}

static void test_owners(void)
{
    CHECK_EQUAL(survivors_of(owned_instance), COUNT);
    CHECK(survivors_without_roots() < STRAYS);
    for (int i = 0; i < COUNT; i++)
        if (!gc_handle_get(watched[i])) CHECK(owned_instances[i]->class != &owned_classes[i]);
}

/* A cell that is handed out twice, or not zeroed, shows as a broken chain. */
static void churn(void *result)
{
    gc_thread own;
    bool is_intact = gc_thread_register(&own, &no_hooks, NULL);
    for (int round = 0; is_intact && round < 300; round++) {
        node *head = NULL;
        for (size_t i = 0; i < 2000; i++) {
            node *link = gc_allocate(&own, &node_class);
            node *leaf = gc_allocate(&own, &leaf_class);
            is_intact &= !link->reference && !link->number && !leaf->number && !leaf->monitor;
            leaf->number = link->number = link;
            link->reference = head;
            head = link;
        }
        size_t length = 0;
        for (; head && head->number == head; head = head->reference)
            length++;
        is_intact &= length == 2000;
    }
    gc_thread_unregister(&own);
    *(bool *)result = is_intact;
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static void test_threads(void)
{
    base_thread threads[4];
    bool results[BASE_COUNT(threads)] = {0}, has_run = false;
    uint64_t collections = gc_collection_count();
    for (size_t i = 0; i < BASE_COUNT(threads); i++)
        REQUIRE(base_thread_start(&threads[i], churn, &results[i], 0, NULL));
    gc_with_world_stopped(set_flag, &has_run);
    CHECK(has_run);
    for (size_t i = 0; i < BASE_COUNT(threads); i++) {
        base_thread_join(&threads[i]);
        CHECK(results[i]);
    }
    CHECK(gc_collection_count() > collections);
}

static base_mutex turn_lock = BASE_MUTEX_INIT;
static base_condition turn_changed = BASE_CONDITION_INIT;
static int turn;
static char spanned[16];

static void pass_turn(int next)
{
    base_mutex_lock(&turn_lock);
    turn = next;
    base_condition_broadcast(&turn_changed);
    base_mutex_unlock(&turn_lock);
}

/* The thread can be stopped during this wait. */
static void await_turn(int awaited)
{
    base_mutex_lock(&turn_lock);
    while (turn != awaited)
        base_condition_wait(&turn_changed, &turn_lock);
    base_mutex_unlock(&turn_lock);
}

static BASE_NOINLINE void sleep_deep_in_the_stack(void)
{
    const void *volatile words[4096] = {spanned};
    base_mutex_lock(&turn_lock);
    turn = 3;
    base_condition_broadcast(&turn_changed);
    while (turn != 4)
        gc_condition_wait(&turn_changed, &turn_lock, GC_NO_DEADLINE);
    base_mutex_unlock(&turn_lock);
    CHECK(words[0] == spanned);
}

static void be_stopped_and_then_sleep(void *argument BASE_UNUSED)
{
    gc_thread own;
    REQUIRE(gc_thread_register(&own, &no_hooks, NULL));
    pass_turn(1);
    await_turn(2);
    sleep_deep_in_the_stack();
    gc_thread_unregister(&own);
}

static void test_stack_of_a_sleeper(void)
{
    static char other[16];
    static gc_extent spans[] = {{other, sizeof other, false}, {spanned, sizeof spanned, false}};
    bool has_run;
    base_thread sleeper;
    gc_inspect_stacks(&spans[0], 1, set_flag, &has_run);
    REQUIRE(base_thread_start(&sleeper, be_stopped_and_then_sleep, NULL, 0, NULL));
    await_turn(1);
    gc_collect();
    pass_turn(2);
    await_turn(3);
    gc_inspect_stacks(&spans[1], 1, set_flag, &has_run);
    CHECK(spans[1].is_held);
    pass_turn(4);
    base_thread_join(&sleeper);
}

static void test_controls(void)
{
    uint64_t collections = gc_collection_count();
    gc_hold();
    gc_collect();
    gc_resume();
    CHECK_EQUAL(gc_collection_count(), collections);
    errno = EDOM;
    gc_collect();
    CHECK_EQUAL(errno, EDOM);
    CHECK_EQUAL(gc_collection_count(), collections + 1);

    CHECK(!gc_hold_for(20 << 20));
    for (int i = 0; i < 20; i++)
        new_array(&bytes_class, 1 << 17);
    CHECK_EQUAL(gc_collection_count(), collections + 1);
    CHECK(gc_hold_for(1));
    for (int i = 0; i < 3; i++)
        new_array(&bytes_class, 1 << 17);
    CHECK(!gc_end_hold_for());

    uint64_t bytes = gc_thread_allocated_bytes(&cache);
    for (int i = 0; i < 1000; i++)
        new_node(&node_class);
    CHECK_EQUAL(gc_thread_allocated_bytes(&cache) - bytes, 1000 * sizeof(node));
}

/* Some of each size are kept, full of ones, while the rest die and are reused. */
static void test_reuse_of_medium_objects(void)
{
    test_class *classes[] = {&bytes_class, &objects_class, &pairs_class};
    size_t lengths[COUNT] = {0}, wrong = 0;
    uint64_t collections = gc_collection_count();
    for (size_t i = 0; gc_collection_count() < collections + 6; i++) {
        size_t length = 130 + i * 7 % 900;
        void **items = new_array(classes[i % 3], length);
        for (size_t j = 0; j < length; j++)
            wrong += items[j] != NULL;
        memset((void *)items, 1, length * sizeof *items);
        if (i % 100) continue;
        roots[i / 100 % COUNT] = items;
        lengths[i / 100 % COUNT] = length;
        items[0] = &roots[i / 100 % COUNT];
    }
    for (int i = 0; i < COUNT; i++)
        wrong += lengths[i] && *(void **)roots[i] != &roots[i];
    CHECK_EQUAL(wrong, 0);
}

static void register_and_wait(void *result)
{
    gc_thread own;
    *(bool *)result = gc_thread_register(&own, &no_hooks, NULL);
    base_mutex_lock(&turn_lock);
    turn++;
    base_condition_broadcast(&turn_changed);
    base_mutex_unlock(&turn_lock);
    await_turn(-1);
    if (*(bool *)result) gc_thread_unregister(&own);
}

static void register_on_a_full_heap(void)
{
    for (node *link; (link = gc_allocate(&cache, &node_class)); roots[COUNT - 1] = link)
        link->reference = roots[COUNT - 1];
    base_thread threads[16];
    bool results[BASE_COUNT(threads)] = {0};
    pass_turn(0);
    for (size_t i = 0; i < BASE_COUNT(threads); i++)
        REQUIRE(base_thread_start(&threads[i], register_and_wait, &results[i], 0, NULL));
    await_turn(BASE_COUNT(threads));
    pass_turn(-1);
    for (size_t i = 0; i < BASE_COUNT(threads); i++) {
        base_thread_join(&threads[i]);
        CHECK(results[i]);
    }
}

static void test_heap_limit(void)
{
    const size_t megabyte = 1 << 20;
    gc_statistics statistics;
    gc_set_heap_limit(100 * megabyte);
    CHECK(!gc_allocate_variable(&cache, &bytes_class, 200 * megabyte));
    CHECK(!gc_allocate_variable(&cache, &bytes_class, SIZE_MAX));
    int count = 0;
    while (count < COUNT && (roots[count] = gc_allocate_variable(&cache, &bytes_class, megabyte)))
        count++;
    CHECK(count > 50 && count < 100);
    gc_get_statistics(&statistics);
    CHECK(statistics.heap_bytes <= statistics.limit_bytes);
    register_on_a_full_heap();
    CHECK(!gc_make_room(40 * megabyte, true));
    memset((void *)roots, 0, COUNT * sizeof *roots);
    CHECK(!gc_make_room(40 * megabyte, false));
    CHECK(gc_make_room(40 * megabyte, true));

    /* A hold that outlasts the room gives way. */
    CHECK(!gc_hold_for(500 * megabyte));
    for (count = 0; count < 150 && gc_allocate_variable(&cache, &bytes_class, megabyte);)
        count++;
    CHECK_EQUAL(count, 150);
    CHECK(!gc_end_hold_for());

    gc_set_heap_limit(0);
    for (int round = 0; round < 4; round++) {
        char *huge = gc_allocate_variable(&cache, &bytes_class, 40 * megabyte);
        REQUIRE(huge);
        CHECK(!huge[ARRAY_DATA] && !huge[megabyte] && !huge[40 * megabyte - 1]);
        huge[ARRAY_DATA] = huge[megabyte] = huge[40 * megabyte - 1] = 1;
    }
}

int main(void)
{
    REQUIRE(gc_start(NULL, NULL) && gc_thread_register(&cache, &reporting_hooks, NULL));
    REQUIRE(roots = gc_root_allocate(COUNT * sizeof *roots));
    gc_describe_object(&leaf_class, sizeof(node), NULL, GC_FINALIZER_NONE, NULL);
    gc_describe_object(&node_class, sizeof(node), &node_references, GC_FINALIZER_NONE, NULL);
    gc_describe_object(&finalizable_class, sizeof(node), &node_references, GC_FINALIZER_ORDINARY, NULL);
    gc_describe_object(&critical_class, sizeof(node), &node_references, GC_FINALIZER_CRITICAL, NULL);
    gc_describe_array(&bytes_class, ARRAY_DATA, 1, NULL, NULL);
    gc_describe_array(&objects_class, ARRAY_DATA, sizeof(void *), &one_reference, NULL);
    gc_describe_array(&pairs_class, ARRAY_DATA, 2 * sizeof(void *), &pair_references, NULL);

    test_kinds();
    test_roots();
    test_burst_of_handles();
    test_dependent_handles();
    test_wide_graphs();
    test_finalization();
    test_held_handles();
    test_owners();
    test_threads();
    test_stack_of_a_sleeper();
    test_controls();
    test_reuse_of_medium_objects();
    test_heap_limit();
    return check_finish();
}
