/* What lives and what dies. The collector is conservative about stacks, so each case makes many objects in a
 * frame that has ended, and allows for a few strays among those that should die. */
#include "gc_fixture.h"

#include "base/memory.h"
#include "gc/census.h"

enum {
    COUNT = 200,
    STRAYS = 10,
    LONG_LENGTH = 100000, /* Many packets of work. */
};

static void **roots;
static void *reported[COUNT];
static gc_handle *watched[COUNT];
static unsigned notifications;

static void report_roots(gc_thread *scanned BASE_UNUSED, gc_range_visitor *visit, void *context)
{
    visit(context, reported, reported + COUNT);
}

static const gc_thread_hooks reporting_hooks = {.visit_roots = report_roots};

static void count_notification(void)
{
    notifications += gc_finalizer_pending_count() != 0;
}

static void *hold(int i, void *object)
{
    gc_store(&roots[i], object);
    return object;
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
    link_to(hold(i, new_node(&leaf_class)), new_watched(i));
}

static void in_number_field(int i)
{
    ((node *)hold(i, new_node(&node_class)))->number = new_watched(i);
}

static void in_last_field(int i)
{
    link_to(hold(i, new_node(&node_class)), new_watched(i));
}

static void in_byte_array(int i)
{
    void **items = hold(i, new_array(&bytes_class, 1));
    gc_store(&items[0], new_watched(i));
}

static void in_object_array(int i)
{
    void **items = hold(i, new_array(&objects_class, i + 1));
    gc_store(&items[i], new_watched(i));
}

static void in_pair(int i, size_t field)
{
    size_t last = (size_t)i * 7;
    void **items = hold(i, new_array(&pairs_class, (last + 1) * 2));
    gc_store(&items[last * 2 + field], new_watched(i));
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
    hold(i, elements + i);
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
    CHECK(!gc_object_containing(reported));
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
    link_to(value, roots[0]);
    dependents[i] = gc_handle_new_dependent(key, value);
    hold(0, key);
}

static void value_reaching_its_key(int i)
{
    node *value = new_watched(i);
    link_to(value, new_node(&leaf_class));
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
            gc_store(&pairs[j * 2 + 1], new_node(&node_class));
        hold(0, pairs);
    }
    link_to(((void **)roots[0])[(LONG_LENGTH - i) * 2 - 1], new_watched(i));
}

static void test_wide_graphs(void)
{
    CHECK_EQUAL(survivors_of(in_wide_graph), COUNT);
    hold(1, new_node(&leaf_class));
    gc_handle *handle = gc_handle_new_dependent(roots[1], roots[0]);
    hold(0, NULL);
    CHECK_EQUAL(survivors(), COUNT);
    gc_handle_free(handle);
}

static gc_handle *tracking[COUNT];

static void finalizable_with_child(int i)
{
    node *object = watch(i, GC_HANDLE_WEAK, new_node(i % 2 ? &critical_class : &finalizable_class));
    link_to(object, new_node(&leaf_class));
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
        hold(count++, object);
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
        hold(i, gc_object_containing(new_array(&owned_classes[i], 0)));
    } else {
        gc_describe_object(&owned_classes[i], sizeof(node), &node_references, GC_FINALIZER_NONE, owner);
        hold(i, new_node(&owned_classes[i]));
    }
    owned_instances[i] = roots[i];
    reported[i] = new_node(&node_class); /* Keeps the block in use. */
}

static void test_owners(void)
{
    CHECK_EQUAL(survivors_of(owned_instance), COUNT);
    CHECK(survivors_without_roots() < STRAYS);
    /* Their classes may be freed now, whatever stale words point to the instances. */
    for (int i = 0; i < COUNT; i++) {
        if (gc_handle_get(watched[i])) continue;
        memset(&owned_classes[i], 0xFF, sizeof owned_classes[i]);
        reported[i] = owned_instances[i];
    }
    CHECK(survivors() < STRAYS);
    memset((void *)reported, 0, sizeof reported);
}

static void *anchors[COUNT];

static void anchor_in_reported_range(int i)
{
    reported[i] = anchors[i] = gc_anchor_allocate(gc_this_thread, new_watched(i), sizeof(int));
    *(int *)anchors[i] = i;
}

static void test_anchors(void)
{
    CHECK_EQUAL(survivors_of(anchor_in_reported_range), COUNT);
    memset((void *)reported, 0, sizeof reported);
    CHECK(survivors() < STRAYS);
    build(in_last_field);
    gc_collect();
    for (int i = 0; i < COUNT; i++) {
        CHECK(gc_object_containing(anchors[i]) && *(int *)anchors[i] == i);
        gc_anchor_free(anchors[i]);
    }
}

/* ---- Generations ---- */

static int young_survivors(void)
{
    gc_collect_young();
    return count_targets(watched);
}

static void old_node(int i)
{
    hold(i, new_node(&node_class));
}

static void old_array(int i)
{
    hold(i, new_array(i % 2 ? &objects_class : &pairs_class, 2 * (size_t)(i + 1) * (size_t)(i + 1)));
}

static void into_old_field(int i)
{
    link_to(roots[i], new_watched(i));
}

static void into_old_element(int i)
{
    gc_store((void **)roots[i] + 2 * (size_t)(i + 1) * (size_t)(i + 1) - 1, new_watched(i));
}

static void moved_into_old_array(int i)
{
    size_t count = 2 * (size_t)(i + 1);
    void **source = new_array(&objects_class, count);
    gc_store(&source[count - 1], new_watched(i));
    gc_move(roots[i], (void *)source, count * sizeof *source);
}

static void into_old_handle(int i)
{
    gc_handle_free(dependents[i]);
    dependents[i] = gc_handle_new_dependent(roots[i], new_watched(i));
}

static void nowhere(int i)
{
    new_watched(i);
}

static BASE_NOINLINE void repeat(void (*make)(int i))
{
    for (int i = 0; i < COUNT; i++)
        make(i);
}

static int young_survivors_of(void (*make_old)(int i), void (*make_young)(int i))
{
    build(make_old);
    gc_collect_young();
    CHECK(gc_is_old(roots[0]));
    repeat(make_young);
    CHECK(!gc_is_old(gc_handle_peek(watched[COUNT - 1])));
    return young_survivors();
}

static void test_generations(void)
{
    CHECK(young_survivors_of(old_node, nowhere) < STRAYS);
    CHECK_EQUAL(young_survivors_of(old_node, into_old_handle), COUNT);
    CHECK_EQUAL(young_survivors_of(old_array, into_old_element), COUNT);
    CHECK_EQUAL(young_survivors_of(old_array, moved_into_old_array), COUNT);
    CHECK_EQUAL(young_survivors_of(old_node, into_old_field), COUNT);

    uint64_t majors = statistics().major_collections;
    memset((void *)roots, 0, COUNT * sizeof *roots);
    CHECK_EQUAL(young_survivors(), COUNT);
    CHECK_EQUAL(statistics().major_collections, majors);
    CHECK(survivors() < STRAYS);
    CHECK_EQUAL(statistics().major_collections, majors + 1);
}

/* More cards than the packets that are kept between cycles can list. Each holds the one reference to a chain.
 */
static BASE_NOINLINE void fill_cards(gc_handle **ends, size_t count, size_t words_apart)
{
    for (size_t i = 0; i < count; i++) {
        node *end = new_node(&leaf_class);
        gc_store((void **)roots[0] + i * words_apart, link_to(new_node(&node_class), end));
        ends[i] = gc_handle_new(GC_HANDLE_WEAK, end);
    }
}

static void test_marking_without_memory(void)
{
    static gc_handle *ends[30000];
    const size_t words_apart = 64;
    hold(0, new_array(&objects_class, BASE_COUNT(ends) * words_apart));
    gc_collect();
    fill_cards(ends, BASE_COUNT(ends), words_apart);
    base_fail_allocation(2);
    gc_collect_young();
    CHECK_EQUAL(base_fail_allocation(0), 0);
    size_t lost = 0;
    for (size_t i = 0; i < BASE_COUNT(ends); i++)
        lost += gc_handle_is_dead(ends[i]);
    CHECK_EQUAL(lost, 0);
}

static void count_node(void *context, const void *object, size_t size)
{
    if (((const node *)object)->class == &node_class) *(size_t *)context += size;
}

static void test_census(void)
{
    size_t bytes = 0;
    survivors_of(in_last_field);
    gc_each_old_object(count_node, &bytes);
    CHECK(bytes >= 2 * COUNT * sizeof(node) && bytes < 4 * COUNT * sizeof(node));
}

static void run_tests(void *argument BASE_UNUSED)
{
    REQUIRE(roots = gc_root_allocate(COUNT * sizeof *roots));
    test_census();
    test_kinds();
    test_roots();
    test_burst_of_handles();
    test_dependent_handles();
    test_wide_graphs();
    test_finalization();
    test_held_handles();
    test_owners();
    test_anchors();
    test_generations();
    test_marking_without_memory();
}

int main(void)
{
    REQUIRE(gc_start(NULL, NULL));
    gc_set_worker_count(0);
    describe_classes();
    run_registered(&reporting_hooks, run_tests, NULL);
    return check_finish();
}
