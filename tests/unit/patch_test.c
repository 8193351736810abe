/* Patching through the C API, also when memory runs out or the DLL is damaged. */
#include "check.h"
#include "graft.h"

#include "base/file.h"
#include "base/memory.h"

static graft_error error;
static graft_runtime *runtime;
static graft_type *subject;
static graft_method *build;
static graft_patch first, second;
static int announced;
static bool wants_report;
static graft_report *announced_report;

static void count_patch(void *user_data)
{
    ++*(int *)user_data;
    if (wants_report) announced_report = graft_patch_report(runtime, &error);
}

static graft_patch read_patch(const char *variable)
{
    graft_patch patch = {0};
    patch.bytes = base_file_read(getenv(variable), &patch.size, NULL);
    REQUIRE(patch.bytes);
    return patch;
}

static int running_build(void)
{
    graft_value result = {0};
    REQUIRE(graft_call(build, NULL, 0, &result, &error) == GRAFT_OK);
    return result.i32;
}

static graft_status apply(const graft_patch *patch)
{
    return graft_patch_apply(runtime, patch, 1, NULL, &error);
}

/* Each round gets one allocation further, until none is left to fail. */
static void survives_lack_of_memory(const graft_patch *patch, int before, int after)
{
    for (size_t nth = 1;; nth++) {
        int announced_before = announced;
        base_fail_allocation(nth);
        graft_status status = apply(patch);
        bool has_failed = base_fail_allocation(0) == 0;
        CHECK_EQUAL(announced - announced_before, status == GRAFT_OK);
        CHECK_EQUAL(running_build(), status == GRAFT_OK ? after : before);
        if (status == GRAFT_OK && !has_failed) break;
        if (status == GRAFT_OK)
            REQUIRE(apply(patch == &first ? &second : &first) == GRAFT_OK);
        else if (!CHECK(has_failed && status == GRAFT_ERROR_OUT_OF_MEMORY))
            REQUIRE(!fputs(error.message, stderr));
    }
}

static void added_fields_can_be_reached(void)
{
    graft_value made = {0};
    graft_call(graft_method_find(subject, ".ctor", &error), NULL, 0, &made, &error);
    graft_object *object = made.object;
    REQUIRE(object && !graft_field_find(subject, "Added", &error));
    REQUIRE(apply(&second) == GRAFT_OK);
    graft_field *added = graft_field_find(subject, "Added", &error);
    graft_value value = {.i32 = -1};
    CHECK(graft_field_get(added, object, &value, &error) == GRAFT_OK && value.i32 == 0);
    CHECK(graft_field_set(added, object, (graft_value){.i32 = 7}, &error) == GRAFT_OK);
    CHECK(graft_field_get(added, object, &value, &error) == GRAFT_OK && value.i32 == 7);
    graft_object_release(object);
}

static void damage_is_refused_with_its_reasons(void)
{
    char *reasons;
    graft_patch halves[] = {{.bytes = first.bytes, .size = first.size / 2}, {.bytes = "", .size = 0}};
    CHECK_EQUAL(graft_patch_apply(runtime, halves, 2, &reasons, &error), GRAFT_ERROR_REFUSED);
    CHECK_CONTAINS(error.message, "2 reasons");
    CHECK_CONTAINS(reasons, "\nDLL 2 of the patch");
    graft_free(reasons);
    CHECK_EQUAL(apply(&(graft_patch){0}), GRAFT_ERROR_ARGUMENT);
    CHECK_EQUAL(running_build(), 2);
}

static const graft_report_entry *find_entry(const graft_report *report, const char *name)
{
    for (size_t i = 0; i < report->count; i++)
        if (strcmp(report->entries[i].name, name) == 0) return &report->entries[i];
    return NULL;
}

static void patches_are_reported(void)
{
    graft_report *report;
    REQUIRE(apply(&first) == GRAFT_OK);
    wants_report = true;
    REQUIRE(graft_patch_apply_with_report(runtime, &second, 1, &report, &error) == GRAFT_OK && report);
    wants_report = false;
    const graft_report_entry *entry = find_entry(report, "Subject.Build");
    REQUIRE(entry && announced_report);
    CHECK_EQUAL(entry->outcome, GRAFT_OUTCOME_WENT_IN);
    CHECK_CONTAINS(entry->symbol, "Subject::Build");
    CHECK_CONTAINS(report->text, "Subject.Added: added");
    CHECK(strcmp(announced_report->text, report->text) == 0);
    graft_report_free(announced_report);
    graft_report_free(report);
    CHECK(!graft_patch_report(runtime, &error) && error.status == GRAFT_ERROR_STATE);

    graft_patch half = {.bytes = first.bytes, .size = first.size / 2};
    REQUIRE(graft_patch_apply_with_report(runtime, &half, 1, &report, &error) == GRAFT_ERROR_REFUSED);
    CHECK(report->count == 1 && report->entries[0].outcome == GRAFT_OUTCOME_REFUSED);
    graft_report_free(report);
}

/* Whatever a changed byte does, going back to a sound build works. */
static void any_damaged_byte_can_be_rolled_back(void)
{
    uint8_t *copy = base_allocate(second.size);
    REQUIRE(copy);
    size_t refused = 0;
    for (size_t at = 0; at < second.size; at += 3) {
        memcpy(copy, second.bytes, second.size);
        copy[at] ^= 0x44;
        graft_status status = apply(&(graft_patch){.bytes = copy, .size = second.size});
        CHECK(status == GRAFT_OK || status == GRAFT_ERROR_REFUSED);
        refused += status == GRAFT_ERROR_REFUSED;
        if (status == GRAFT_OK && !CHECK(apply(&first) == GRAFT_OK))
            (void)fprintf(stderr, "%zu: %s\n", at, error.message);
    }
    CHECK(refused > second.size / 30);
    CHECK_EQUAL(running_build(), 1);
    base_free(copy);
}

int main(void)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = getenv("GRAFT_TEST_FRAMEWORK");
    options.user_data = &announced;
    options.on_patch = count_patch;
    runtime = graft_runtime_create(&options, &error);
    first = read_patch("GRAFT_TEST_ASSEMBLY");
    second = read_patch("GRAFT_TEST_PATCH");
    /* With no other thread, the allocation that fails is the patch's own. */
    graft_tiering tiering = {.size = sizeof tiering};
    REQUIRE(graft_tiering_get(&tiering, &error) == GRAFT_OK);
    tiering.uses_thread = false;
    REQUIRE(graft_tiering_set(&tiering, &error) == GRAFT_OK);
    subject = graft_type_find(graft_assembly_load(runtime, first.bytes, first.size, NULL, 0, &error),
                              "Subject", &error);
    build = graft_method_find(subject, "Build", &error);

    survives_lack_of_memory(&second, 1, 2);
    survives_lack_of_memory(&first, 2, 1);
    added_fields_can_be_reached();
    damage_is_refused_with_its_reasons();
    patches_are_reported();
    any_damaged_byte_can_be_rolled_back();
    return check_finish();
}
