/* The watchdog, the census, crash frames and the sampler, as a host uses them. GRAFT_TEST_MODULE may name a
 * native module of the test's assembly. */
#include "check.h"
#include "graft.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>
#ifdef _WIN32
#include <windows.h>
#endif

enum {
    LONG_GRACE = 60000, /* For a script that must end in the first round, however slow the machine is. */
    SHORT_GRACE = 150,
};

static graft_error error;
static graft_runtime *runtime;
static graft_assembly *assembly;
static int unhandled;

static void *require(void *found)
{
    if (!found) (void)fprintf(stderr, "%s\n", error.message);
    REQUIRE(found);
    return found;
}

static graft_method *method(const char *type, const char *name)
{
    return require(graft_method_find(require(graft_type_find(assembly, type, &error)), name, &error));
}

static graft_value call(const char *type, const char *name)
{
    graft_value result = {0};
    require(graft_call(method(type, name), NULL, 0, &result, &error) ? NULL : &result);
    return result;
}

/* ---- The watchdog ---- */

static sem_t has_begun, is_aborting;
static graft_watch watch;

static void begun(void)
{
    sem_post(&has_begun);
}

static void await_abort(void)
{
    sem_wait(&is_aborting);
    usleep(20000);
}

static void call_back(void (*action)(void))
{
    action();
}

static void *abort_once_begun(void *grace)
{
    sem_wait(&has_begun);
    usleep(20000);
    sem_post(&is_aborting);
    /* On a slow machine the last round may need more than its grace. */
    while (!graft_watchdog_abort(watch, (uint32_t)(uintptr_t)grace))
        continue;
    return NULL;
}

static void expect_log(const char *name, const char *expected)
{
    graft_object *log = call("Endless", "TakeLog").object;
    char *text = require(graft_object_to_string(log, &error));
    if (strcmp(text, expected) != 0) (void)fprintf(stderr, "After %s:\n", name);
    CHECK_STRING(text, expected);
    graft_free(text);
    graft_object_release(log);
}

static void expect_abort(const char *name, uintptr_t grace, const char *exception, const char *log)
{
    graft_method *script = method("Endless", name);
    sem_init(&has_begun, 0, 0);
    sem_init(&is_aborting, 0, 0);
    REQUIRE(watch = graft_watchdog_begin(runtime, &error));
    pthread_t watchdog;
    REQUIRE(pthread_create(&watchdog, NULL, abort_once_begun, (void *)grace) == 0);
    CHECK_EQUAL(graft_call(script, NULL, 0, NULL, &error), GRAFT_ERROR_EXCEPTION);
    CHECK_CONTAINS(error.message, exception);
    CHECK(graft_watchdog_end(watch));
    pthread_join(watchdog, NULL);
    expect_log(name, log);
    call("Endless", "Naps");
}

static void endless_scripts_end(void)
{
    const char *aborted = "System.Threading.ThreadAbortException";
    expect_abort("Bare", LONG_GRACE, "ThreadAbortException: The host's watchdog", "finally");
    expect_abort("BareCatch", LONG_GRACE, aborted, "caught True");
    expect_abort("BareFilter", LONG_GRACE, aborted, "caught");
    for (int i = 0; i < 4; i++)
        expect_abort("Balanced", LONG_GRACE, aborted, "depth 0");
    expect_abort("Locked", LONG_GRACE, aborted, "held False");
    expect_abort("InFinally", LONG_GRACE, aborted, "whole");
    expect_abort("InInitializer", LONG_GRACE, aborted, "whole");

    expect_abort("Swallows", SHORT_GRACE, aborted, "caught finally");
    expect_abort("LoopsInFinally", SHORT_GRACE, aborted, "finally");
    expect_abort("LoopsInFilter", SHORT_GRACE, aborted, "finally");
    expect_abort("Replaces", SHORT_GRACE, "Exception", "");
    expect_abort("HidesInTasks", SHORT_GRACE, aborted, "");
    expect_abort("RecursInFinally", SHORT_GRACE, aborted, "");
    expect_abort("OnlyThrows", SHORT_GRACE, aborted, "");
    expect_abort("Sleeps", SHORT_GRACE, aborted, "finally");
    expect_abort("LoopsInFramework", SHORT_GRACE, aborted, "finally");
    expect_abort("LoopsInCallback", SHORT_GRACE, aborted, "");
    CHECK_EQUAL(unhandled, 0);

    expect_abort("InEndlessInitializer", SHORT_GRACE, aborted, "");
    call("Endless", "Unstick");
    call("Endless", "InEndlessInitializer");
    expect_log("a second try of the initializer", "7");
}

static void a_late_abort_hits_nothing(void)
{
    graft_watch first = graft_watchdog_begin(runtime, &error);
    CHECK(!graft_watchdog_end(first));
    graft_watch second = graft_watchdog_begin(runtime, &error);
    CHECK(graft_watchdog_abort(first, 0));
    call("Endless", "Naps");
    CHECK(!graft_watchdog_end(second));
    CHECK(!graft_watchdog_end(second));
    CHECK(!graft_watchdog_begin(NULL, &error));
}

static void *abort_briefly(void *has_ended)
{
    *(bool *)has_ended = graft_watchdog_abort(watch, 1);
    return NULL;
}

static void a_thread_that_is_stuck_in_c_is_reported(void)
{
    watch = graft_watchdog_begin(runtime, &error);
    bool has_ended = true;
    pthread_t watchdog;
    REQUIRE(pthread_create(&watchdog, NULL, abort_briefly, &has_ended) == 0);
    pthread_join(watchdog, NULL);
    CHECK(!has_ended);
    CHECK_EQUAL(graft_call(method("Endless", "Spin"), NULL, 0, NULL, &error), GRAFT_ERROR_EXCEPTION);
    CHECK(graft_watchdog_end(watch));
    call("Endless", "Naps");
}

/* ---- The census ---- */

static graft_census_row row_of(const graft_census *census, const char *type)
{
    for (size_t i = 0; i < census->row_count; i++)
        if (strcmp(census->rows[i].type, type) == 0) return census->rows[i];
    return (graft_census_row){0};
}

static void a_census_finds_a_leak(void)
{
    call("Heap", "Drop");
    graft_census *before = require(graft_census_take(runtime, &error));
    call("Heap", "Drop");
    graft_census *after = require(graft_census_take(runtime, &error));
    graft_census *growth = require(graft_census_since(after, before, &error));
    graft_census *loss = require(graft_census_since(before, after, &error));
    graft_census *nothing = require(graft_census_since(after, after, &error));
    CHECK_EQUAL(row_of(after, "Heap+Loot").count, 600);
    CHECK_EQUAL(growth->bytes, after->bytes - before->bytes);
    graft_census_free(before);
    graft_census_free(after);
    CHECK_STRING(growth->rows[0].type, "Heap+Loot");
    CHECK_EQUAL(growth->rows[0].count, 300);
    CHECK(growth->rows[0].bytes >= INT64_C(300) * 24);
    CHECK_EQUAL(row_of(loss, "Heap+Loot").count, -300);
    CHECK_EQUAL(nothing->row_count, 0);

    char *holders = require(graft_census_explain(runtime, growth->rows[0].type, &error));
    CHECK_CONTAINS(holders, "the static field Heap::Dropped\n");
    graft_free(holders);
    CHECK(!graft_census_explain(runtime, "Heap+Nothing", &error) && error.status == GRAFT_ERROR_NOT_FOUND);
    CHECK(!graft_census_since(growth, NULL, &error) && error.status == GRAFT_ERROR_ARGUMENT);
    graft_census_free(growth);
    graft_census_free(loss);
    graft_census_free(nothing);
}

/* ---- Crash frames ---- */

static char frames[512];

static bool note_frame(void *user_data, const graft_frame *frame)
{
    (void)user_data;
    size_t length = strlen(frames);
    (void)snprintf(frames + length, sizeof frames - length, "%s!%s%s; ", frame->assembly, frame->method,
                   frame->line && strstr(frame->file, "profiling_test.cs") ? " with a line" : "");
    return true;
}

#ifdef _WIN32
static LONG WINAPI report_crash(EXCEPTION_POINTERS *exception)
{
    graft_crash_frames(exception, note_frame, NULL);
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void signal_self(void)
{
    void *handler = AddVectoredExceptionHandler(true, report_crash);
    RaiseException(1, 0, 0, NULL);
    RemoveVectoredExceptionHandler(handler);
}
#else
static void report_crash(int number, siginfo_t *information, void *context)
{
    (void)number;
    (void)information;
    graft_crash_frames(context, note_frame, NULL);
}

static void signal_self(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = report_crash, .sa_flags = SA_SIGINFO}, NULL);
    (void)raise(SIGUSR1);
}
#endif

static void a_signal_handler_gets_the_frames(void)
{
    signal_self();
    CHECK_STRING(frames, "");
    call("Crashes", "Outer");
    CHECK_CONTAINS(frames, "profiling_test!Crashes::SignalSelf; profiling_test!Crashes::Inner");
    CHECK_CONTAINS(frames, " with a line; profiling_test!Crashes::Outer with a line; ");
}

/* ---- The sampler ---- */

static void the_sampler_starts_and_stops(void)
{
    CHECK(!graft_sampler_stop(runtime, &error) && error.status == GRAFT_ERROR_STATE);
    CHECK_EQUAL(graft_sampler_start(runtime, &(graft_sampling){0}, &error), GRAFT_ERROR_ARGUMENT);
    graft_sampling sampling = {.size = sizeof sampling, .interval_microseconds = 1};
    CHECK_EQUAL(graft_sampler_start(runtime, &sampling, &error), GRAFT_ERROR_ARGUMENT);
    for (bool is_seen = false; !is_seen;) {
        CHECK_EQUAL(graft_sampler_start(runtime, NULL, &error), GRAFT_OK);
        CHECK_EQUAL(graft_sampler_start(runtime, NULL, &error), GRAFT_ERROR_STATE);
        CHECK(!graft_call(method("Work", "Sum"), &(graft_value){.i64 = 5000000}, 1, NULL, &error));
        graft_profile *profile = require(graft_sampler_stop(runtime, &error));
        if ((is_seen = profile->method_count)) {
            CHECK_STRING(profile->methods[0].name, "Work::Sum");
            CHECK_CONTAINS(profile->stacks, "[thread 1];Work::Sum ");
            CHECK_EQUAL(profile->methods[0].own, profile->interpreted + profile->native + profile->in_c);
            CHECK_EQUAL(getenv("GRAFT_TEST_MODULE") || getenv("GRAFT_JIT") ? profile->interpreted
                                                                           : profile->native,
                        0);
        }
        graft_profile_free(profile);
    }
}

static void count_unhandled(void *user_data, graft_object *exception)
{
    (void)user_data;
    (void)exception;
    unhandled++;
}

int main(void)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = getenv("GRAFT_TEST_FRAMEWORK");
    options.on_unhandled_exception = count_unhandled;
    runtime = require(graft_runtime_create(&options, &error));
    if (getenv("GRAFT_TEST_MODULE")) require(graft_module_open(runtime, getenv("GRAFT_TEST_MODULE"), &error));
    assembly = require(graft_assembly_load_file(runtime, getenv("GRAFT_TEST_ASSEMBLY"), &error));
    REQUIRE(!graft_function_register(runtime, "begun", (graft_function)begun, &error) &&
            !graft_function_register(runtime, "await_abort", (graft_function)await_abort, &error) &&
            !graft_function_register(runtime, "call_back", (graft_function)call_back, &error) &&
            !graft_function_register(runtime, "signal_self", (graft_function)signal_self, &error));
    the_sampler_starts_and_stops();
    a_census_finds_a_leak();
    a_signal_handler_gets_the_frames();
    endless_scripts_end();
    a_late_abort_hits_nothing();
    a_thread_that_is_stuck_in_c_is_reported();
    return check_finish();
}
