/* The heap's memory and the host's controls. The heap comes from a source that hands out nothing usable
 * until it is committed, as a console's does. */
#include "gc_fixture.h"

#include "base/system.h"
#include "gc/stacks.h"

#include <errno.h>
#ifndef _WIN32
#include <sys/mman.h>
#endif

enum {
    COUNT = 200,
    ADDRESS_SPACE = 1 << 30,
    UNIT = 64 << 10,
};

static void **roots;

static void drop_roots(void)
{
    memset((void *)roots, 0, COUNT * sizeof *roots);
}

/* ---- The source ---- */

static size_t misaligned_calls;
static bool refuses;

#ifdef _WIN32
#define reserve_pages base_space_reserve
#define commit_pages base_space_commit
#define decommit_pages base_space_decommit
#else
static void *reserve_pages(size_t size)
{
    void *space = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return space == MAP_FAILED ? NULL : space;
}

static bool commit_pages(void *pages, size_t size)
{
    return mprotect(pages, size, PROT_READ | PROT_WRITE) == 0;
}

static void decommit_pages(void *pages, size_t size)
{
    if (mmap(pages, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != pages) abort();
}
#endif

static void *reserve(void *user_data BASE_UNUSED, size_t size)
{
    return reserve_pages(size);
}

static bool commit(void *user_data BASE_UNUSED, void *pages, size_t size)
{
    misaligned_calls += ((uintptr_t)pages | size) % UNIT != 0;
    return !refuses && commit_pages(pages, size);
}

static void decommit(void *user_data BASE_UNUSED, void *pages, size_t size)
{
    misaligned_calls += ((uintptr_t)pages | size) % UNIT != 0;
    decommit_pages(pages, size);
}

static BASE_NOINLINE void fill_roots(size_t bytes_each)
{
    for (int i = 0; i < COUNT; i++)
        gc_store(&roots[i], (void *)new_array(&bytes_class, bytes_each / sizeof(void *)));
}

static void test_pages(void)
{
    fill_roots(MEGABYTE);
    gc_collect();
    CHECK(statistics().used_bytes >= (size_t)COUNT * MEGABYTE);
    drop_roots();
    gc_collect();
    CHECK(statistics().heap_bytes < (size_t)COUNT * MEGABYTE / 3);
    gc_collect_and_shrink();
    CHECK(statistics().heap_bytes < (size_t)8 * MEGABYTE);

    refuses = true;
    CHECK(!gc_allocate_variable(gc_this_thread, &bytes_class, (size_t)10 * MEGABYTE));
    refuses = false;
    CHECK(gc_allocate_variable(gc_this_thread, &bytes_class, (size_t)10 * MEGABYTE));
    CHECK(!gc_allocate_variable(gc_this_thread, &bytes_class, ADDRESS_SPACE));
    CHECK_EQUAL(misaligned_calls, 0);
}

/* ---- Reuse ---- */

/* Some of each size are kept, full of ones, while the rest die and are reused. */
static void test_every_size_comes_zeroed(void)
{
    test_class *classes[] = {&bytes_class, &objects_class, &pairs_class};
    size_t lengths[COUNT] = {0}, wrong = 0;
    uint64_t collections = gc_collection_count();
    for (size_t i = 0; gc_collection_count() < collections + 8; i++) {
        size_t length = 1 + i * 7 % (i % 16 ? 300 : 6000);
        void **items = new_array(classes[i % 3], length);
        for (size_t j = 0; j < length; j++)
            wrong += items[j] != NULL;
        wrong += gc_object_containing(items + length) != (char *)items - ARRAY_DATA;
        memset((void *)items, 1, length * sizeof *items);
        if (i % 100) continue;
        gc_store(&roots[i / 100 % COUNT], (void *)items);
        lengths[i / 100 % COUNT] = length;
    }
    for (int i = 0; i < COUNT; i++)
        for (size_t j = 0; j < lengths[i] * sizeof(void *); j++)
            wrong += ((char *)roots[i])[j] != 1;
    CHECK_EQUAL(wrong, 0);
    drop_roots();
}

/* Each array has the one before it as its last element, and the number of its words as its first. */
static void **push_array(void **chain, size_t words)
{
    void **items = new_array(&objects_class, words);
    items[0] = (void *)words;
    gc_store(&items[words - 1], (void *)chain);
    return items;
}

static BASE_NOINLINE size_t leave_sparse_survivors(size_t words, size_t bytes)
{
    size_t count = bytes / (ARRAY_DATA + words * sizeof(void *));
    void **all = new_array(&objects_class, count);
    for (size_t i = 0; i < count; i++) {
        gc_store(&all[i], (void *)push_array(i % 50 ? NULL : roots[0], words));
        if (i % 50 == 0) gc_store(&roots[0], all[i]);
    }
    gc_collect_young();
    memset((void *)all, 0, count * sizeof *all);
    return (count + 49) / 50;
}

static void test_sparse_spans_serve_other_sizes(void)
{
    const size_t level_bytes = (size_t)24 * MEGABYTE, levels = 6;
    size_t kept = 0;
    for (size_t level = 0; level < levels; level++) {
        kept += leave_sparse_survivors(6 + 4 * level, level_bytes);
        gc_collect_and_shrink();
    }
    CHECK(statistics().heap_bytes < levels * level_bytes / 2);
    size_t found = 0, wrong = 0;
    for (void **items = roots[0]; items; items = items[(size_t)items[0] - 1], found++)
        wrong += gc_object_containing(items + (size_t)items[0]) != (char *)items - ARRAY_DATA;
    CHECK_EQUAL(found, kept);
    CHECK_EQUAL(wrong, 0);
    drop_roots();
    gc_collect_and_shrink();
}

/* ---- Controls ---- */

static void test_holds(void)
{
    uint64_t collections = gc_collection_count();
    gc_hold();
    gc_collect();
    for (int i = 0; i < 40; i++)
        new_array(&bytes_class, MEGABYTE / sizeof(void *));
    gc_resume();
    CHECK_EQUAL(gc_collection_count(), collections);
    errno = EDOM;
    gc_collect();
    CHECK_EQUAL(errno, EDOM);
    CHECK_EQUAL(gc_collection_count(), collections + 1);

    CHECK(!gc_hold_for((size_t)20 * MEGABYTE));
    for (int i = 0; i < 19; i++)
        new_array(&bytes_class, MEGABYTE / sizeof(void *));
    CHECK_EQUAL(gc_collection_count(), collections + 1);
    CHECK(gc_hold_for(1));
    for (int i = 0; i < 4; i++)
        new_array(&bytes_class, MEGABYTE / sizeof(void *));
    CHECK(!gc_end_hold_for());
}

static void test_counts(void)
{
    uint64_t bytes = gc_thread_allocated_bytes(gc_this_thread);
    for (int i = 0; i < 1000; i++) {
        new_node(&node_class);
        if (i % 300 == 0) gc_collect_young();
    }
    CHECK_EQUAL(gc_thread_allocated_bytes(gc_this_thread) - bytes, 1000 * sizeof(node));

    gc_collect();
    uint64_t used = statistics().used_bytes;
    for (int i = 0; i < COUNT; i++)
        gc_store(&roots[i], new_node(&node_class));
    gc_collect();
    CHECK(statistics().used_bytes <= used + (COUNT + 10) * sizeof(node));
    drop_roots();
}

/* With time enough between frames, allocation does none of the work. */
static void test_steps(void)
{
    gc_collect();
    gc_step(UINT64_MAX);
    gc_statistics before = statistics();
    for (int frame = 0; frame < 60; frame++) {
        for (size_t i = 0; i < MEGABYTE / 2 / sizeof(node); i++)
            gc_store(&roots[i % COUNT], new_node(&node_class));
        CHECK(!gc_step(UINT64_MAX));
    }
    gc_statistics after = statistics();
    CHECK(after.collections > before.collections);
    CHECK(after.step_nanoseconds > before.step_nanoseconds);
    CHECK_EQUAL(after.total_pause_nanoseconds, before.total_pause_nanoseconds);
    CHECK_EQUAL(after.frame_nanoseconds, 0);

    gc_collect();
    gc_step(0);
    CHECK_EQUAL(statistics().frame_nanoseconds, statistics().last_pause_nanoseconds);
    CHECK_EQUAL(statistics().background_nanoseconds, 0);
    drop_roots();
}

/* Keeps 100 MB alive while it replaces them over and over, and gives the most that was in use. */
static uint64_t peak_with_headroom(uint32_t percent)
{
    gc_set_headroom(percent);
    fill_roots(MEGABYTE / 2);
    gc_collect();
    uint64_t peak = 0;
    for (int i = 0; i < 5 * COUNT; i++) {
        gc_store(&roots[i % COUNT], (void *)new_array(&bytes_class, MEGABYTE / 2 / sizeof(void *)));
        peak = BASE_MAX(peak, statistics().used_bytes);
    }
    drop_roots();
    return peak / MEGABYTE;
}

static void test_headroom(void)
{
    CHECK(peak_with_headroom(200) > 200);
    CHECK(peak_with_headroom(10) < 140);
    CHECK(peak_with_headroom(50) < 180);
}

static void test_heap_limit(void)
{
    const size_t limit = (size_t)100 * MEGABYTE, room = (size_t)40 * MEGABYTE;
    gc_collect_and_shrink();
    gc_set_heap_limit(limit);
    CHECK(!gc_allocate_variable(gc_this_thread, &bytes_class, 2 * limit));
    CHECK(!gc_allocate_variable(gc_this_thread, &bytes_class, SIZE_MAX));
    int count = 0;
    for (void *array;
         count < COUNT && (array = gc_allocate_variable(gc_this_thread, &bytes_class, MEGABYTE));)
        gc_store(&roots[count++], array);
    CHECK(count > 80 && count < 100);
    CHECK(statistics().heap_bytes <= limit);
    CHECK(!gc_make_room(room, true));
    drop_roots();
    CHECK(!gc_make_room(room, false));
    CHECK(gc_make_room(room, true));

    /* A hold that outlasts the room gives way. */
    CHECK(!gc_hold_for(5 * limit));
    for (count = 0; count < 150 && gc_allocate_variable(gc_this_thread, &bytes_class, MEGABYTE);)
        count++;
    CHECK_EQUAL(count, 150);
    CHECK(!gc_end_hold_for());

    gc_set_heap_limit(0);
    for (int round = 0; round < 4; round++) {
        char *huge = gc_allocate_variable(gc_this_thread, &bytes_class, room);
        REQUIRE(huge);
        CHECK(!huge[ARRAY_DATA] && !huge[MEGABYTE] && !huge[room - 1]);
        huge[ARRAY_DATA] = huge[MEGABYTE] = huge[room - 1] = 1;
    }
}

typedef struct assignment {
    void *variable;
    gc_handle *weak;
    bool is_kept;
} assignment;

static void assign(void *argument)
{
    assignment *self = argument;
    for (int round = 0; round < 3; round++)
        gc_collect_young();
    node *object = new_node(&leaf_class);
    self->weak = gc_handle_new(GC_HANDLE_WEAK, object);
    gc_store((void *)&self->variable, object);
}

/* It has no stack of its own to scan when it collects. */
static void act_as_debugger(void *argument)
{
    assignment *self = argument;
    gc_share_stacks();
    run_registered(NULL, assign, self);
    gc_collect_young();
    self->is_kept = !gc_handle_is_dead(self->weak);
}

static void test_store_in_a_blocked_threads_frame(void)
{
    assignment in_frame = {0};
    base_thread debugger;
    gc_collect();
    REQUIRE(base_thread_start(&debugger, act_as_debugger, &in_frame, 0, NULL));
    gc_run_outside(join_thread, &debugger);
    CHECK(in_frame.is_kept);
    gc_handle_free(in_frame.weak);
}

static void run_tests(void *argument BASE_UNUSED)
{
    REQUIRE(roots = gc_root_allocate(COUNT * sizeof *roots));
    test_pages();
    test_every_size_comes_zeroed();
    test_sparse_spans_serve_other_sizes();
    test_holds();
    test_counts();
    test_steps();
    test_headroom();
    test_heap_limit();
    test_store_in_a_blocked_threads_frame();
}

int main(void)
{
    REQUIRE(gc_start(&(gc_page_source){NULL, ADDRESS_SPACE, reserve, commit, decommit}, NULL));
    gc_set_worker_count(0);
    describe_classes();
    run_registered(NULL, run_tests, NULL);
    return check_finish();
}
