/* Threads shuffle a shared graph at random while cycles run back to back, with every check on. Each object
 * carries a seal, which poison or reuse would break. An argument multiplies the number of moves. */
#include "gc_fixture.h"

#include "base/hash.h"
#include "gc/stacks.h"

enum {
    THREADS = 4,
    MOVES = 60000,
    SHARED = 256,
    LOCALS = 8,
    HANDLES = 16,
    MOST_WORDS = 700,
};

typedef struct sealed {
    test_class *class;
    uintptr_t monitor;
    uint64_t seal;
    uint64_t count;
    void *links[];
} sealed;

static test_class small_class, whole_class, dying_class;
static void **shared;
static size_t move_count = MOVES;
static uint32_t faults, finalized, cleared;

typedef struct mutator {
    uint64_t random;
    sealed *locals[LOCALS];
    gc_handle *handles[HANDLES];
    uint64_t seals[HANDLES]; /* Of their targets; 0 once one has read NULL. */
} mutator;

static size_t pick(mutator *self, size_t bound)
{
    return base_hash_word(++self->random) % bound;
}

static uint64_t seal_of(const sealed *object)
{
    return base_hash_combine(base_hash_pointer(object), object->count) << 1 | (uint64_t)1 << 63;
}

static sealed *checked(sealed *object)
{
    if (object && (gc_object_containing(object) != object || (object->seal ^ seal_of(object)) >> 32)) {
        BASE_FETCH_ADD(&faults, 1);
        return NULL;
    }
    return object;
}

static sealed *new_sealed(mutator *self)
{
    size_t shape = pick(self, 64), count = shape > 1 ? 2 : 1 + pick(self, shape ? MOST_WORDS : 12);
    sealed *object = shape > 1 ? gc_allocate(gc_this_thread, shape > 3 ? &small_class : &dying_class)
                               : gc_allocate_variable(gc_this_thread, &whole_class,
                                                      sizeof(sealed) + count * sizeof(void *));
    if (!object) abort();
    object->count = count;
    object->seal = seal_of(object) ^ (uint32_t)self->random; /* So that a later object there has another. */
    return object;
}

static void use_handle(mutator *self, sealed **local, sealed *other)
{
    const gc_handle_kind kinds[] = {GC_HANDLE_WEAK, GC_HANDLE_WEAK_TRACKING, GC_HANDLE_STRONG,
                                    GC_HANDLE_DEPENDENT};
    size_t index = pick(self, HANDLES);
    gc_handle_kind kind = kinds[index % BASE_COUNT(kinds)];
    gc_handle **handle = &self->handles[index];
    if (!*handle || pick(self, 16) == 0) {
        gc_handle_free(*handle);
        *handle = kind == GC_HANDLE_DEPENDENT ? gc_handle_new_dependent(*local, other)
                                              : gc_handle_new(kind, *local);
        self->seals[index] = *local ? (*local)->seal : 0;
        return;
    }
    sealed *target = checked(gc_handle_get(*handle));
    bool is_right =
        target ? target->seal == self->seals[index] : kind != GC_HANDLE_STRONG || !self->seals[index];
    if (!is_right) BASE_FETCH_ADD(&faults, 1);
    if (!target && self->seals[index]) BASE_FETCH_ADD(&cleared, 1);
    if (!target) self->seals[index] = 0;
    if (target && pick(self, 8) == 0)
        *local = kind == GC_HANDLE_DEPENDENT ? checked(gc_handle_get_dependent(*handle)) : target;
    gc_keep_alive(target);
}

static void pause_outside(void *argument BASE_UNUSED)
{
    base_thread_yield();
}

static void check_shared(void *argument BASE_UNUSED)
{
    for (size_t i = 0; i < SHARED; i++)
        checked(shared[i]);
}

static void do_something_rare(mutator *self, sealed **local)
{
    switch (pick(self, 256)) {
    case 0: gc_run_outside(pause_outside, NULL); break;
    case 1: gc_with_world_stopped(check_shared, NULL); break;
    case 2: gc_step(20000); break;
    case 3:
        if (pick(self, 8) == 0) gc_collect();
        break;
    default:
        if ((*local = checked(gc_finalizer_next()))) BASE_FETCH_ADD(&finalized, 1);
    }
}

static void make_move(mutator *self)
{
    sealed **local = &self->locals[pick(self, LOCALS)];
    sealed *one = checked(*local), *other = checked(self->locals[pick(self, LOCALS)]);
    void **link = one ? &one->links[pick(self, one->count)] : &shared[pick(self, SHARED)];
    switch (pick(self, 12)) {
    case 0:
    case 1: *local = new_sealed(self); break;
    case 2: *local = BASE_LOAD_ACQUIRE(&shared[pick(self, SHARED)]); break;
    case 3: gc_store(&shared[pick(self, SHARED)], one); break;
    case 4: *local = BASE_LOAD_ACQUIRE(link); break;
    case 5: /* Now only this stack may have it. */
        self->locals[pick(self, LOCALS)] = BASE_EXCHANGE(link, NULL);
        break;
    case 6:
        if (one) store_in(one, link, other);
        break;
    case 7: gc_store((void *)link, other); break;
    case 8:
        if (one && other)
            gc_move((void *)one->links, (void *)other->links,
                    BASE_MIN(one->count, other->count) * sizeof *link);
        break;
    case 9: use_handle(self, local, other); break;
    case 10: gc_poll(gc_this_thread); break;
    default: do_something_rare(self, local);
    }
}

static void make_moves(void *self)
{
    mutator own = *(mutator *)self;
    for (size_t move = 0; move < move_count / 4; move++)
        make_move(&own);
    for (size_t i = 0; i < HANDLES; i++)
        gc_handle_free(own.handles[i]);
    ((mutator *)self)->random = own.random;
}

/* It comes and goes a few times, also during handshakes. */
static void run_mutator(void *number)
{
    mutator self = {.random = (uint64_t)(uintptr_t)number << 40};
    for (int life = 0; life < 4; life++)
        run_registered(NULL, make_moves, &self);
}

static void test_random_moves(uint32_t workers)
{
    gc_set_worker_count(workers);
    gc_statistics before = statistics();
    base_thread threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(base_thread_start(&threads[i], run_mutator, (void *)(i + THREADS * workers), 0, NULL));
    for (size_t i = 0; i < THREADS; i++)
        gc_run_outside(join_thread, &threads[i]);
    gc_statistics after = statistics();
    CHECK_EQUAL(faults, 0);
    CHECK(after.major_collections > before.major_collections && after.collections > after.major_collections);
    CHECK(finalized && cleared);
    finalized = cleared = 0;
}

/* ---- A thread that never answers ---- */

static base_mutex turn_lock = BASE_MUTEX_INIT;
static base_condition turn_changed = BASE_CONDITION_INIT;
static int turn;
static char pointed_into[16];
static gc_handle *sleepers_object;

static void pass_turn(int next)
{
    base_mutex_lock(&turn_lock);
    turn = next;
    base_condition_broadcast(&turn_changed);
    base_mutex_unlock(&turn_lock);
}

static void wait_for_turn(void *awaited)
{
    base_mutex_lock(&turn_lock);
    while (turn != (intptr_t)awaited)
        base_condition_wait(&turn_changed, &turn_lock);
    base_mutex_unlock(&turn_lock);
}

static void sleep_holding_things(void *argument BASE_UNUSED)
{
    const void *volatile words[4096] = {pointed_into};
    node *object = new_node(&leaf_class);
    sleepers_object = gc_handle_new(GC_HANDLE_WEAK, object);
    pass_turn(1);
    gc_run_outside(wait_for_turn, (void *)2);
    if (object->class != &leaf_class || words[0] != pointed_into) BASE_FETCH_ADD(&faults, 1);
}

static void run_sleeper(void *argument BASE_UNUSED)
{
    run_registered(NULL, sleep_holding_things, NULL);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static void test_sleeper(void)
{
    static char other[16];
    static gc_extent extents[] = {{other, sizeof other, false}, {pointed_into, sizeof pointed_into, false}};
    base_thread sleeper;
    REQUIRE(base_thread_start(&sleeper, run_sleeper, NULL, 0, NULL));
    gc_run_outside(wait_for_turn, (void *)1);
    for (int round = 0; round < 8; round++) {
        (round % 4 == 3 ? gc_collect : gc_collect_young)();
        CHECK(!gc_handle_is_dead(sleepers_object));
    }
    bool has_run = false;
    gc_inspect_stacks(extents, BASE_COUNT(extents), set_flag, &has_run);
    CHECK(has_run && gc_extent_is_held(extents, BASE_COUNT(extents), pointed_into));
    CHECK(!extents[extents[0].start != other].is_held);
    pass_turn(2);
    gc_run_outside(join_thread, &sleeper);
    CHECK_EQUAL(faults, 0);
}

static void run_tests(void *argument BASE_UNUSED)
{
    REQUIRE(shared = gc_root_allocate(SHARED * sizeof *shared));
    test_sleeper();
    test_random_moves(0);
    test_random_moves(2);
}

int main(int count, char **words)
{
    if (count > 1) move_count *= strtoul(words[1], NULL, 10);
    if (!getenv("GRAFT_GC_CHECK")) putenv("GRAFT_GC_CHECK=1");
    if (!getenv("GRAFT_GC_CHURN")) putenv("GRAFT_GC_CHURN=1");
    REQUIRE(gc_start(NULL, NULL));
    describe_classes();
    const uint64_t two_links = 3 << offsetof(sealed, links) / sizeof(void *);
    gc_describe_object(&small_class, sizeof(sealed) + 2 * sizeof(void *), &two_links, GC_FINALIZER_NONE,
                       NULL);
    gc_describe_object(&dying_class, sizeof(sealed) + 2 * sizeof(void *), &two_links, GC_FINALIZER_ORDINARY,
                       NULL);
    gc_describe_array(&whole_class, sizeof(sealed), sizeof(void *), &one_reference, NULL);
    run_registered(NULL, run_tests, NULL);
    return check_finish();
}
