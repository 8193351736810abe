/* A host's control of tiering. */
#include "check.h"
#include "graft.h"

static graft_error error;
static graft_runtime *runtime;
static graft_type *subject;

static void set(graft_tier tier, uint32_t threshold)
{
    graft_tiering tiering = {.size = sizeof tiering, .tier = tier, .threshold = threshold};
    REQUIRE(!graft_tiering_set(&tiering, &error));
}

static void call(const char *name, int times)
{
    graft_method *method = graft_method_find(subject, name, &error);
    for (int i = 0; i < times; i++) {
        graft_value result = {0};
        REQUIRE(!graft_call(method, &(graft_value){.i32 = i}, 1, &result, &error));
        CHECK_EQUAL(result.i32, i + 1);
    }
}

static bool is_optimized(const char *name)
{
    static const char key[] = "\"tier\": ";
    char *statistics = graft_runtime_statistics(runtime, &error);
    const char *entry = statistics ? strstr(statistics, name) : NULL,
               *tier = entry ? strstr(entry, key) : NULL;
    REQUIRE(tier);
    bool answer = tier[strlen(key)] == '1';
    graft_free(statistics);
    return answer;
}

static void settings_start_as_the_environment_gives_them(void)
{
    REQUIRE(putenv("GRAFT_TIER_THRESHOLD=77") == 0);
    graft_tiering tiering = {.size = sizeof tiering};
    REQUIRE(!graft_tiering_get(&tiering, &error));
    CHECK_EQUAL(tiering.threshold, 77);
    CHECK_EQUAL(tiering.tier, GRAFT_TIER_ADAPTIVE);
    CHECK(tiering.uses_thread);
}

static void bad_settings_are_refused(void)
{
    CHECK_EQUAL(graft_tiering_set(&(graft_tiering){0}, &error), GRAFT_ERROR_ARGUMENT);
    graft_tiering tiering = {.size = sizeof tiering, .tier = (graft_tier)(GRAFT_TIER_PROFILE + 1)};
    CHECK_EQUAL(graft_tiering_set(&tiering, &error), GRAFT_ERROR_ARGUMENT);
}

static void a_host_built_before_the_jit_leaves_it_off(void)
{
    graft_tiering old = {.size = offsetof(graft_tiering, jit), .jit = GRAFT_JIT_ON},
                  now = {.size = sizeof now};
    REQUIRE(!graft_tiering_get(&old, &error) && !graft_tiering_set(&old, &error));
    REQUIRE(!graft_tiering_get(&now, &error));
    CHECK_EQUAL(old.jit, GRAFT_JIT_ON);
    CHECK_EQUAL(now.jit, GRAFT_JIT_OFF);
}

static void settings_made_before_the_start_hold(void)
{
    set(GRAFT_TIER_ADAPTIVE, 10);
    graft_options options = {.size = sizeof options,
                             .framework_directory = check_environment("GRAFT_TEST_FRAMEWORK")};
    REQUIRE((runtime = graft_runtime_create(&options, &error)));
    graft_assembly *assembly =
        graft_assembly_load_file(runtime, check_environment("GRAFT_TEST_ASSEMBLY"), &error);
    REQUIRE(assembly && (subject = graft_type_find(assembly, "Tiers", &error)));
    call("Early", 15);
    CHECK(!is_optimized("Tiers::Early"));
    call("Early", 15);
    CHECK(is_optimized("Tiers::Early"));
}

static void later_settings_apply_to_what_is_compiled_later(void)
{
    set(GRAFT_TIER_0, 0);
    call("Plain", 100);
    set(GRAFT_TIER_1, 1000);
    call("Plain", 100);
    call("Eager", 1);
    CHECK(!is_optimized("Tiers::Plain"));
    CHECK(is_optimized("Tiers::Eager"));
}

int main(void)
{
    settings_start_as_the_environment_gives_them();
    bad_settings_are_refused();
    a_host_built_before_the_jit_leaves_it_off();
    settings_made_before_the_start_hold();
    later_settings_apply_to_what_is_compiled_later();
    graft_runtime_shutdown(runtime);
    return check_finish();
}
