/* Fails the Nth allocation, for every N, while an assembly is loaded and goes through each tier. The step
 * that it hits must say so or manage without, and must then work. Each round has a copy with a name of its
 * own. */
#include "base/file.h"
#include "base/memory.h"
#include "check.h"
#include "graft.h"

enum {
    ANSWER = 42,
    CALLS = 4, /* Enough to be counted, profiled and optimized. */
};

static graft_runtime *runtime;
static char *image;
static size_t image_size;

static void rename_image(const char *from, const char *to)
{
    size_t size = strlen(from) + 1;
    for (char *at = image; at + size <= image + image_size; at++)
        if (memcmp(at, from, size) == 0) memcpy(at, to, size);
}

static bool load_and_run(graft_error *error)
{
    graft_assembly *assembly = graft_assembly_load(runtime, image, image_size, NULL, 0, error);
    graft_type *subject = assembly ? graft_type_find(assembly, "Subject", error) : NULL;
    graft_method *run = subject ? graft_method_find(subject, "Run", error) : NULL;
    for (int call = 0; call < CALLS; call++) {
        graft_value result;
        if (!run || graft_call(run, NULL, 0, &result, error) != GRAFT_OK) return false;
        CHECK_EQUAL(result.i32, ANSWER);
    }
    return true;
}

/* As on .NET, a static constructor that has thrown is not run again. */
static bool is_failed_initializer(const graft_error *error)
{
    return strstr(error->message, "TypeInitializationException") != NULL;
}

/* Says whether there were as many allocations as that. */
static bool fail_allocation(size_t nth)
{
    graft_error error;
    base_fail_allocation(nth);
    bool worked = load_and_run(&error);
    bool was_reached = base_fail_allocation(0) == 0;
    if (!worked &&
        !CHECK(was_reached && (error.status == GRAFT_ERROR_OUT_OF_MEMORY ||
                               strstr(error.message, "OutOfMemory") || is_failed_initializer(&error))))
        (void)fprintf(stderr, "    allocation %zu gave: %s\n", nth, error.message);
    graft_object_release(graft_exception_take());
    if (!CHECK(load_and_run(&error) || (!worked && is_failed_initializer(&error))))
        (void)fprintf(stderr, "    after allocation %zu: %s\n", nth, error.message);
    return was_reached;
}

int main(void)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = check_environment("GRAFT_TEST_FRAMEWORK");
    graft_tiering eager = {.size = sizeof eager, .threshold = 1};
    REQUIRE(graft_tiering_set(&eager, NULL) == GRAFT_OK);
    runtime = graft_runtime_create(&options, NULL);
    image = base_file_read(check_environment("GRAFT_TEST_ASSEMBLY"), &image_size, NULL);
    REQUIRE(runtime && image);

    char name[] = "out_of_memory_test", next[sizeof name];
    size_t nth = 0;
    /* Round 0 fails nothing, and runs the class library's static constructors. */
    while (fail_allocation(nth)) {
        (void)snprintf(next, sizeof next, "round_%012u", (unsigned)++nth);
        rename_image(name, next);
        memcpy(name, next, sizeof name);
    }
    printf("%zu allocations\n", nth);
    CHECK(nth > 100);
    base_free(image);
    return check_finish();
}
