/* Calls from fibers, and fibers that yield under managed frames and go on on another thread. */
#include "check.h"
#include "coroutine.h"
#include "graft.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/thread.h"

enum {
    JOB_COUNT = 6,
    WORKER_COUNT = 3,
    STEPS_BEFORE_PATCH = 12,
};

typedef struct job {
    coroutine coroutine;
    graft_fiber *fiber;
    const char *method;
    int argument; /* Passed if it is not 0. */
    graft_status status;
    graft_error error;
    graft_value result;
    bool is_done;
    uint32_t steps;
} job;

static graft_runtime *runtime;
static graft_type *jobs_type;
static _Thread_local job *running;

static void call_method(void)
{
    job *self = running;
    graft_method *method = graft_method_find(jobs_type, self->method, &self->error);
    self->status = graft_call(method, &(graft_value){.i32 = self->argument}, self->argument != 0,
                              &self->result, &self->error);
    self->is_done = true;
    coroutine_yield(&self->coroutine);
}

static void start(job *self, const char *method, int argument, bool may_yield)
{
    *self = (job){.method = method, .argument = argument};
    REQUIRE(coroutine_make(&self->coroutine, call_method));
    if (may_yield) REQUIRE((self->fiber = graft_fiber_create(runtime, &self->error)));
}

static void resume(job *self)
{
    running = self;
    if (self->fiber && graft_fiber_switch(self->fiber, NULL)) abort();
    coroutine_resume(&self->coroutine);
    if (self->fiber && graft_fiber_switch(NULL, NULL)) abort();
}

static void finish(job *self)
{
    CHECK_EQUAL(graft_fiber_destroy(self->fiber, NULL), GRAFT_OK);
    coroutine_free(&self->coroutine);
}

static void yield_job(int error)
{
    coroutine_yield(&running->coroutine);
    base_thread_set_errno(error);
}

static void yield_named(const char *name)
{
    yield_job(0);
    if (strcmp(name, "finally") != 0) abort();
}

/* -1 if the call fails. */
static int run_whole(const char *method, int argument, bool has_fiber, graft_error *error)
{
    job whole;
    start(&whole, method, argument, has_fiber);
    resume(&whole);
    finish(&whole);
    if (error) *error = whole.error;
    return whole.status ? -1 : whole.result.i32;
}

static int call_on_another_fiber(void)
{
    return run_whole("Collect", 0, false, NULL);
}

static void a_fiber_needs_no_other_call(void)
{
    CHECK_EQUAL(run_whole("Id", 0, false, NULL), 1);
    CHECK_EQUAL(run_whole("Collect", 0, false, NULL), 42);
    CHECK_EQUAL(run_whole("Nest", 0, false, NULL), 45);
    CHECK(run_whole("Id", 0, true, NULL) > 1);
}

static void a_small_stack_does_not_overflow(void)
{
    graft_error error;
    CHECK_EQUAL(run_whole("Descend", 500, false, NULL), 500);
    CHECK_EQUAL(run_whole("Descend", -1, false, &error), -1);
    CHECK_CONTAINS(error.message, "StackOverflowException");
}

static job jobs[JOB_COUNT];

/* The workers take turns at each job, so that it changes threads at every yield. */
static void work(void *argument)
{
    uint32_t number = (uint32_t)(uintptr_t)argument;
    for (bool has_work = true; has_work; base_thread_yield()) {
        has_work = false;
        for (job *each = jobs; each < jobs + JOB_COUNT; each++) {
            uint32_t steps = BASE_LOAD_ACQUIRE(&each->steps);
            has_work |= steps != UINT32_MAX;
            if (steps == UINT32_MAX || steps % WORKER_COUNT != number) continue;
            resume(each);
            BASE_STORE_RELEASE(&each->steps, each->is_done ? UINT32_MAX : steps + 1);
        }
    }
}

static void fibers_change_threads(void)
{
    base_thread workers[WORKER_COUNT];
    for (job *each = jobs; each < jobs + JOB_COUNT; each++)
        start(each, "Run", 0, true);
    for (uintptr_t i = 0; i < WORKER_COUNT; i++)
        REQUIRE(base_thread_start(&workers[i], work, (void *)i, 0, NULL));
    for (job *each = jobs; each < jobs + JOB_COUNT; each++)
        do
            graft_gc_collect(runtime);
        while (BASE_LOAD_ACQUIRE(&each->steps) < STEPS_BEFORE_PATCH);

    graft_patch patch = {0};
    patch.bytes = base_file_read(check_environment("GRAFT_TEST_PATCH"), &patch.size, NULL);
    REQUIRE(graft_patch_apply(runtime, &patch, 1, NULL, NULL) == GRAFT_OK);
    base_free((void *)patch.bytes);
    for (size_t i = 0; i < WORKER_COUNT; i++)
        base_thread_join(&workers[i]);
    for (job *each = jobs; each < jobs + JOB_COUNT; each++) {
        CHECK_STRING(each->error.message, "");
        CHECK_EQUAL(each->result.i32, 0);
        finish(each);
    }
}

static void a_fiber_can_be_dropped_while_it_waits(void)
{
    job waiting;
    start(&waiting, "Run", 0, true);
    resume(&waiting);
    CHECK(!waiting.is_done);
    finish(&waiting);
    CHECK_EQUAL(run_whole("Collect", 0, false, NULL), 42);
}

static void try_to_switch(void *argument)
{
    job *self = argument;
    self->status = graft_fiber_switch(self->fiber, &self->error);
}

static void one_thread_has_a_fiber_at_a_time(void)
{
    job taken = {.fiber = graft_fiber_create(runtime, NULL)};
    base_thread other;
    CHECK_EQUAL(graft_fiber_switch(taken.fiber, NULL), GRAFT_OK);
    REQUIRE(base_thread_start(&other, try_to_switch, &taken, 0, NULL));
    base_thread_join(&other);
    CHECK_EQUAL(taken.status, GRAFT_ERROR_STATE);
    CHECK_EQUAL(graft_fiber_destroy(taken.fiber, NULL), GRAFT_ERROR_STATE);
    CHECK_EQUAL(graft_fiber_switch(NULL, NULL), GRAFT_OK);
    CHECK_EQUAL(graft_fiber_destroy(taken.fiber, NULL), GRAFT_OK);
}

int main(void)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = check_environment("GRAFT_TEST_FRAMEWORK");
    REQUIRE((runtime = graft_runtime_create(&options, NULL)));
    graft_function_register(runtime, "yield_job", (graft_function)yield_job, NULL);
    graft_function_register(runtime, "yield_named", (graft_function)yield_named, NULL);
    graft_function_register(runtime, "call_on_another_fiber", (graft_function)call_on_another_fiber, NULL);
    graft_assembly *assembly =
        graft_assembly_load_file(runtime, check_environment("GRAFT_TEST_ASSEMBLY"), NULL);
    REQUIRE((jobs_type = graft_type_find(assembly, "Jobs", NULL)));

    a_fiber_needs_no_other_call();
    a_small_stack_does_not_overflow();
    fibers_change_threads();
    a_fiber_can_be_dropped_while_it_waits();
    one_thread_has_a_fiber_at_a_time();
    return check_finish();
}
