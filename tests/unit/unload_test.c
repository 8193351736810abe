/* Unloading through the embedding API. */
#include "check.h"
#include "graft.h"

static graft_error error;
static graft_runtime *runtime;
static char last_error_logged[256];

typedef struct mod {
    graft_context *context;
    graft_type *type;
} mod;

static void *require(void *found)
{
    if (!found) (void)fprintf(stderr, "%s\n", error.message);
    REQUIRE(found);
    return found;
}

static mod load(void)
{
    graft_context *context = require(graft_context_create(runtime, "mod", &error));
    graft_assembly *assembly =
        require(graft_context_load_file(context, getenv("GRAFT_TEST_ASSEMBLY"), &error));
    return (mod){context, require(graft_type_find(assembly, "Mod", &error))};
}

static graft_value call(mod loaded, const char *name)
{
    graft_value result = {0};
    graft_call(require(graft_method_find(loaded.type, name, &error)), NULL, 0, &result, &error);
    return result;
}

static void expect_holder(mod loaded, const char *words)
{
    char *description = require(graft_context_explain(loaded.context, &error));
    CHECK_CONTAINS(description, words);
    CHECK(!graft_context_is_gone(loaded.context));
    graft_free(description);
}

static void expect_gone(mod loaded)
{
    graft_gc_collect(runtime);
    CHECK(graft_context_is_gone(loaded.context));
    char *description = require(graft_context_explain(loaded.context, &error));
    CHECK_STRING(description, "");
    graft_free(description);
    graft_context_release(loaded.context);
}

static void each_load_starts_afresh(void)
{
    for (int i = 0; i < 20; i++) {
        mod loaded = load();
        graft_method *volatile count = require(graft_method_find(loaded.type, "Count", &error));
        CHECK_EQUAL(graft_call(count, NULL, 0, NULL, &error), GRAFT_OK);
        CHECK_EQUAL(call(loaded, "Count").i32, 2);
        CHECK_EQUAL(graft_context_unload(loaded.context, &error), GRAFT_OK);
        expect_gone(loaded);
    }
}

static void holders_are_named(void)
{
    mod loaded = load();
    expect_holder(loaded, "Unload has not been called");
    graft_object *object = call(loaded, "Make").object;
    call(loaded, "Fail");
    CHECK_EQUAL(graft_context_unload(loaded.context, &error), GRAFT_OK);
    expect_holder(loaded, "a GCHandle or graft_object\n  -> Mod, by its type");
    CHECK_EQUAL(call(loaded, "Count").i32, 1);
    graft_object_release(object);
    expect_holder(loaded, "graft_exception_take\n  -> System.InvalidOperationException");
    graft_object_release(graft_exception_take());
    expect_gone(loaded);
}

static void only_the_host_lets_go(void)
{
    mod loaded = load();
    call(loaded, "UnloadItself");
    graft_gc_collect(runtime);
    CHECK_EQUAL(call(loaded, "Count").i32, 1);
    CHECK_EQUAL(graft_context_unload(loaded.context, &error), GRAFT_OK);
    expect_gone(loaded);
}

static void mistakes_are_reported(void)
{
    mod loaded = load();
    int (*seven)(void) = (int (*)(void))call(loaded, "Callback").pointer;
    CHECK_EQUAL(seven(), 7);
    CHECK(!graft_context_load(loaded.context, "MZ", 2, NULL, 0, &error));
    CHECK_EQUAL(error.status, GRAFT_ERROR_BAD_IMAGE);

    call(loaded, "ThrowOnUnloading");
    CHECK_EQUAL(graft_context_unload(loaded.context, &error), GRAFT_ERROR_EXCEPTION);
    graft_object_release(graft_exception_take());
    CHECK_EQUAL(graft_context_unload(loaded.context, &error), GRAFT_OK);
    CHECK_EQUAL(graft_context_unload(loaded.context, &error), GRAFT_OK);
    CHECK(!graft_context_load_file(loaded.context, getenv("GRAFT_TEST_ASSEMBLY"), &error));
    CHECK_EQUAL(error.status, GRAFT_ERROR_STATE);
    expect_gone(loaded);

    CHECK_EQUAL(seven(), 0);
    CHECK_CONTAINS(last_error_logged, "unloaded");
    CHECK(!graft_context_create(runtime, NULL, &error));
    CHECK_EQUAL(graft_context_unload(NULL, &error), GRAFT_ERROR_ARGUMENT);
}

static void on_log(void *user_data, graft_log_level level, const char *message)
{
    (void)user_data;
    if (level == GRAFT_LOG_ERROR) (void)snprintf(last_error_logged, sizeof last_error_logged, "%s", message);
}

int main(void)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = getenv("GRAFT_TEST_FRAMEWORK");
    options.on_log = on_log;
    runtime = require(graft_runtime_create(&options, &error));
    each_load_starts_afresh();
    holders_are_named();
    only_the_host_lets_go();
    mistakes_are_reported();
    return check_finish();
}
