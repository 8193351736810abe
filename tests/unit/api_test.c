/* The embedding API, used as a host would use it, and misused. */
#include "check.h"
#include "graft.h"

#include <pthread.h>

#define VALUES(...) (graft_value[]){__VA_ARGS__}, sizeof((graft_value[]){__VA_ARGS__}) / sizeof(graft_value)
#define CHECK_FAILS(failed, expected_status, words) \
    do {                                            \
        error = (graft_error){0};                   \
        CHECK(failed);                              \
        CHECK_EQUAL(error.status, expected_status); \
        CHECK_CONTAINS(error.message, words);       \
    } while (0)

typedef struct wide {
    int64_t first, second;
    double third;
} wide;

static graft_error error;
static graft_runtime *runtime;
static graft_assembly *assembly, *framework;
static graft_type *subject;
static char image[1 << 16];
static size_t image_size;

static struct {
    int loads_logged, exit_status, note;
    char unhandled[2048], missing[64];
} seen;

static void *require(void *found)
{
    if (!found) (void)fprintf(stderr, "%s\n", error.message);
    REQUIRE(found);
    return found;
}

static graft_type *type(const char *name)
{
    return require(graft_type_find(strncmp(name, "System.", 7) == 0 ? framework : assembly, name, &error));
}

static graft_method *method_of(graft_type *owner, const char *name)
{
    return require(graft_method_find(owner, name, &error));
}

static graft_status try_call(const char *name, const graft_value *arguments, size_t count)
{
    return graft_call(method_of(subject, name), arguments, count, NULL, &error);
}

static graft_value call_on(graft_type *owner, const char *name, const graft_value *arguments, size_t count)
{
    graft_value result = {0};
    require(graft_call(method_of(owner, name), arguments, count, &result, &error) ? NULL : &result);
    return result;
}

static graft_value call(const char *name, const graft_value *arguments, size_t count)
{
    return call_on(subject, name, arguments, count);
}

static graft_value string(const char *text)
{
    return (graft_value){.object = require(graft_string_new(runtime, text, strlen(text), &error))};
}

/* Takes the string, and gives a copy that lasts until the next call. */
static const char *take(char *text)
{
    static char copy[2048];
    (void)snprintf(copy, sizeof copy, "%s", text ? text : error.message);
    graft_free(text);
    return copy;
}

static const char *text_of(graft_value value)
{
    const char *text = take(graft_object_to_string(value.object, &error));
    graft_object_release(value.object);
    return text;
}

/* ---- The host's side ---- */

static void on_log(void *user_data, graft_log_level level, const char *message)
{
    CHECK(user_data == &seen);
    seen.loads_logged += level == GRAFT_LOG_INFORMATION && strstr(message, "api_test");
}

static graft_assembly *on_missing_assembly(void *user_data, graft_runtime *asker, const char *name)
{
    (void)user_data;
    (void)snprintf(seen.missing, sizeof seen.missing, "%s", name);
    return strcmp(name, "api_test") == 0 ? graft_assembly_load(asker, image, image_size, NULL, 0, NULL)
                                         : NULL;
}

static void on_unhandled_exception(void *user_data, graft_object *exception)
{
    (void)user_data;
    (void)snprintf(seen.unhandled, sizeof seen.unhandled, "%s",
                   take(graft_exception_message(exception, &error)));
}

static void on_exit_requested(void *user_data, int status)
{
    (void)user_data;
    seen.exit_status = status;
}

static void host_note(int value)
{
    seen.note = value;
}

static int host_descend(int depth)
{
    graft_value result = {0};
    if (graft_call(method_of(subject, "Descend"), VALUES({.i32 = depth}), &result, NULL)) {
        graft_object *exception = graft_exception_take();
        graft_throw(exception, NULL);
        graft_object_release(exception);
    }
    return result.i32;
}

static void host_refuse(const char *reason)
{
    CHECK_EQUAL(graft_throw_message(reason, &error), GRAFT_OK);
    CHECK_FAILS(!graft_string_new(runtime, "", 0, &error), GRAFT_ERROR_STATE, "has thrown");
}

static int host_apply(int (*function)(int), int value)
{
    return function(value) + 100;
}

static graft_object *shout(graft_object *text, bool copies)
{
    return copies ? string("A").object : text;
}

static graft_object *mistype(void)
{
    return string("no square").object;
}

/* ---- Cases ---- */

static void start(void)
{
    FILE *file = require(fopen(check_environment("GRAFT_TEST_ASSEMBLY"), "rb"));
    image_size = fread(image, 1, sizeof image, file);
    (void)fclose(file);

    CHECK_FAILS(!graft_runtime_create(&(graft_options){0}, &error), GRAFT_ERROR_ARGUMENT,
                "GRAFT_OPTIONS_INIT");
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = "no such folder";
    CHECK_FAILS(!graft_runtime_create(&options, &error), GRAFT_ERROR_NOT_FOUND,
                "Install the .NET 10 runtime");

    options.framework_directory = check_environment("GRAFT_TEST_FRAMEWORK");
    options.properties = &(graft_property){"Level", "caf\xC3\xA9"};
    options.property_count = 1;
    options.user_data = &seen;
    options.on_log = on_log;
    options.on_missing_assembly = on_missing_assembly;
    options.on_unhandled_exception = on_unhandled_exception;
    options.on_exit = on_exit_requested;
    runtime = require(graft_runtime_create(&options, &error));
    CHECK_FAILS(!graft_runtime_create(&options, &error), GRAFT_ERROR_STATE, "only one runtime");
}

static void loads_assemblies(void)
{
    framework = require(graft_assembly_find(runtime, "System.Runtime", &error));
    assembly = require(graft_assembly_find(runtime, "api_test", &error));
    CHECK_EQUAL(seen.loads_logged, 1);
    CHECK(graft_assembly_load(runtime, image, image_size, NULL, 0, &error) == assembly);
    subject = type("Sample.Subject");
    CHECK_STRING(text_of(call("Property", VALUES(string("Level")))), "caf\xC3\xA9");

    CHECK_FAILS(!graft_assembly_find(runtime, "Absent", &error), GRAFT_ERROR_NOT_FOUND, "Absent");
    CHECK_FAILS(try_call("Load", VALUES(string("Wanted"))), GRAFT_ERROR_EXCEPTION, "FileNotFoundException");
    CHECK_STRING(seen.missing, "Wanted");
    CHECK_FAILS(!graft_assembly_load_file(runtime, "Gone.dll", &error), GRAFT_ERROR_NOT_FOUND, "Gone.dll");
    CHECK_FAILS(!graft_assembly_load(runtime, "<html>", 6, NULL, 0, &error), GRAFT_ERROR_BAD_IMAGE, "memory");
    CHECK_FAILS(!graft_assembly_load(runtime, image, image_size / 2, NULL, 0, &error), GRAFT_ERROR_BAD_IMAGE,
                "memory");
    CHECK(graft_assembly_run_main(assembly, 0, NULL, NULL, &error) != GRAFT_OK);
    CHECK_CONTAINS(error.message, "api_test");
}

static void finds_types_and_methods(void)
{
    CHECK_STRING(take(graft_type_name(type("Sample.Square+Inner"))), "Sample.Square+Inner");
    CHECK_EQUAL(graft_type_size(type("Sample.Wide")), sizeof(wide));
    CHECK_FAILS(!graft_type_find(assembly, "Sample.Circle", &error), GRAFT_ERROR_NOT_FOUND, "Circle");

    int doubled = 21;
    CHECK_EQUAL(call("Pick(int)", VALUES({.i32 = 0})).i32, 1);
    CHECK_EQUAL(call("Pick(System.String)", VALUES({.object = NULL})).i32, 2);
    CHECK_EQUAL(call("Pick(Single[], List<int>)", VALUES({.object = NULL}, {.object = NULL})).i32, 3);
    CHECK_EQUAL(call("Pick(int&)", VALUES({.pointer = &doubled})).i32, 42);
    CHECK_EQUAL(doubled, 42);
    CHECK_EQUAL(call("Pick()", NULL, 0).i32, 5);
    CHECK_FAILS(!graft_method_find(subject, "Pick", &error), GRAFT_ERROR_ARGUMENT, "Pick(float[],List<int>)");
    CHECK_FAILS(!graft_method_find(subject, "Pick(long)", &error), GRAFT_ERROR_NOT_FOUND, "only Pick(int)");
    CHECK_FAILS(!graft_method_find(subject, "Pick(int", &error), GRAFT_ERROR_NOT_FOUND, "Pick(int");
    CHECK_FAILS(!graft_method_find(subject, "", &error), GRAFT_ERROR_NOT_FOUND, "Sample.Subject");
    CHECK_FAILS(try_call("Generic", VALUES({0})), GRAFT_ERROR_NOT_SUPPORTED, "generic");
    CHECK_FAILS(!graft_method_find(subject, "Spanned", &error), GRAFT_ERROR_NOT_SUPPORTED, "Span");
    CHECK_FAILS(!graft_method_find(NULL, "Add", &error), GRAFT_ERROR_ARGUMENT, "graft_method_find");
}

static void passes_numbers_and_structs(void)
{
    CHECK_EQUAL(call("Add", VALUES({.i32 = -2}, {.i32 = 44})).i32, 42);
    /* Only the member that the type names may matter. */
    graft_value narrow = {.i64 = 0x7777777777777700};
    narrow.i8 = -3;
    CHECK_EQUAL(call("Negate", &narrow, 1).i8, 3);
    CHECK(call("Mix", VALUES(narrow, {.u16 = 60000}, {.boolean = true}, {.u16 = 'A'}, {.f32 = 0.5F},
                             {.f64 = 0.25}, {.i64 = 1LL << 40}, {.u8 = 200}))
              .f64 == 61262.75 + (double)(1LL << 40));
    CHECK_FAILS(try_call("Add", VALUES({.i32 = 1})), GRAFT_ERROR_ARGUMENT, "takes 2 arguments, not 1");

    wide value, grown;
    graft_value made = {.pointer = &value}, result = {.pointer = &grown};
    CHECK(!graft_call(method_of(type("Sample.Wide"), ".ctor"), VALUES({.i64 = 9}), &made, &error));
    call_on(type("Sample.Wide"), "Swap", &made, 1);
    CHECK(!graft_call(method_of(subject, "Grow"), VALUES({.i32 = 2}, made), &result, &error));
    CHECK(value.first == 10 && grown.first == 11 && grown.second == 12 && grown.third == 5.5);
    CHECK_FAILS(try_call("Grow", VALUES({.i32 = 2}, {.pointer = NULL})), GRAFT_ERROR_ARGUMENT, "argument 1");

    graft_value recruit = call("Recruit", VALUES(string("Bo")));
    CHECK_STRING(text_of(call("Promote", &recruit, 1)), "Named { Name = Bo!, Rank = 2 }");
    CHECK_FAILS(try_call("Promote", VALUES({.object = NULL})), GRAFT_ERROR_ARGUMENT, "Sample.Named");

    graft_object *box = require(graft_box(type("Sample.Mood"), (graft_value){.u8 = 200}, &error));
    CHECK(!graft_unbox(box, type("Sample.Mood"), &result, &error) && result.u8 == 200);
    CHECK_FAILS(graft_unbox(box, type("System.Double"), &result, &error), GRAFT_ERROR_ARGUMENT,
                "Sample.Mood");
    CHECK_STRING(text_of((graft_value){.object = box}), "Wild");
}

static void passes_objects(void)
{
    CHECK_STRING(text_of(call("Echo", VALUES(string("\xE4\xB8\x96\xF0\x9F\x8E\xAE")))),
                 "\xE4\xB8\x96\xF0\x9F\x8E\xAE");
    CHECK(call("Echo", VALUES({.object = NULL})).object == NULL);
    CHECK_FAILS(!graft_string_new(runtime, "x", (size_t)-1, &error), GRAFT_ERROR_ARGUMENT, "negative");
    graft_value square = call_on(type("Sample.Square"), ".ctor", NULL, 0);
    CHECK(graft_object_type(square.object) == type("Sample.Square"));
    CHECK_EQUAL(call_on(type("Sample.IShape"), "Corners", &square, 1).i32, 4);
    CHECK_EQUAL(call_on(type("Sample.Square"), "Twice", &square, 1).i32, 8);
    CHECK_FAILS(try_call("Echo", &square, 1), GRAFT_ERROR_ARGUMENT, "Expected a System.String");
    CHECK_FAILS(graft_call(method_of(type("Sample.Shape"), "Twice"), VALUES({.object = NULL}), NULL, &error),
                GRAFT_ERROR_ARGUMENT, "got NULL");
    CHECK_FAILS(graft_call(method_of(type("Sample.Shape"), ".ctor"), NULL, 0, NULL, &error),
                GRAFT_ERROR_ARGUMENT, "Sample.Shape");

    graft_type *box_type = type("Sample.Box`1[System.Int64]");
    graft_value box = call_on(box_type, ".ctor", VALUES({.i64 = -5}));
    CHECK_EQUAL(call_on(box_type, "Get", &box, 1).i64, -5);

    graft_object *copy = require(graft_object_retain(square.object, &error));
    CHECK(graft_object_is_same(copy, square.object) && !graft_object_is_same(copy, box.object));
    call("Watch", &square, 1);
    graft_object_release(square.object);
    graft_gc_collect(runtime);
    CHECK(call("IsWatchedAlive", NULL, 0).boolean);
    graft_object_release(copy);
}

static void reaches_fields_and_elements(void)
{
    graft_value value, square = call_on(type("Sample.Square"), ".ctor", NULL, 0);
    graft_field *label = require(graft_field_find(type("Sample.Square"), "Label", &error));
    CHECK(!graft_field_set(label, square.object, string("side"), &error));
    CHECK(!graft_field_get(label, square.object, &value, &error));
    CHECK_STRING(text_of(value), "side");
    CHECK_FAILS(graft_field_set(label, square.object, square, &error), GRAFT_ERROR_ARGUMENT, "System.String");
    CHECK_FAILS(graft_field_get(label, NULL, &value, &error), GRAFT_ERROR_ARGUMENT, "Sample.Shape");
    CHECK(!graft_field_get(graft_field_find(subject, "Total", &error), NULL, &value, &error) &&
          value.i64 == 7);
    CHECK_FAILS(graft_field_set(graft_field_find(subject, "Fixed", &error), NULL, value, &error),
                GRAFT_ERROR_ARGUMENT, "readonly");
    CHECK_FAILS(
        graft_field_set(graft_field_find(subject, "Constant", &error), NULL, (graft_value){0}, &error),
        GRAFT_ERROR_ARGUMENT, "constant");
    CHECK_FAILS(!graft_field_find(subject, "Absent", &error), GRAFT_ERROR_NOT_FOUND, "Absent");

    graft_value words = {.object = require(graft_array_new(type("System.String"), 2, &error))};
    CHECK(!graft_array_set(words.object, 0, string("a"), &error) &&
          !graft_array_set(words.object, 1, string("b"), &error));
    CHECK_STRING(text_of(call("Join", &words, 1)), "a+b");
    CHECK_FAILS(graft_array_get(words.object, 2, &value, &error), GRAFT_ERROR_ARGUMENT, "Index 2");
    CHECK_FAILS(graft_array_set(words.object, 0, square, &error), GRAFT_ERROR_ARGUMENT, "System.String");
    CHECK_FAILS(!graft_array_data(words.object, &error), GRAFT_ERROR_ARGUMENT, "references");
    CHECK_FAILS(!graft_array_data(square.object, &error), GRAFT_ERROR_ARGUMENT, "System.Array");
    CHECK_FAILS(!graft_array_new(type("System.Int32"), SIZE_MAX, &error), GRAFT_ERROR_EXCEPTION, "Exception");
    CHECK_EQUAL(graft_array_length(square.object), 0);

    graft_object *numbers = require(graft_array_new(type("System.Int16"), 3, &error));
    ((int16_t *)require(graft_array_data(numbers, &error)))[2] = -7;
    CHECK(!graft_array_get(numbers, 2, &value, &error) && value.i16 == -7 &&
          graft_array_length(numbers) == 3);
}

static void reports_exceptions(void)
{
    CHECK_FAILS(try_call("Fail", VALUES(string("out of mana"))), GRAFT_ERROR_EXCEPTION,
                "System.InvalidOperationException: out of mana");
    graft_object *exception = require(graft_exception_take());
    CHECK(graft_exception_take() == NULL);
    CHECK_STRING(take(graft_exception_message(exception, &error)), "out of mana");
    CHECK_CONTAINS(take(graft_exception_trace(exception, &error)), "at Sample.Subject.Fail(String message)");
    CHECK_FAILS(graft_throw(exception, &error), GRAFT_ERROR_STATE, "C# has called");
    CHECK_FAILS(!graft_exception_trace(string("x").object, &error), GRAFT_ERROR_ARGUMENT, "System.Exception");
    CHECK_FAILS(graft_call(method_of(type("Sample.Failing"), "Touch"), NULL, 0, NULL, &error),
                GRAFT_ERROR_EXCEPTION, "TypeInitializationException");

    for (int round = 0; round < 2; round++)
        CHECK_FAILS(try_call("Recurse", VALUES({.i32 = 0})), GRAFT_ERROR_EXCEPTION, "StackOverflowException");
    CHECK(try_call("FailFast", NULL, 0) == GRAFT_ERROR_EXCEPTION && seen.exit_status == 134);
    call("FailOnThread", NULL, 0);
    CHECK_STRING(seen.unhandled, "on a thread");
}

static void is_called_back(void)
{
    const struct {
        const char *name;
        graft_function function;
    } functions[] = {
        {"host_note", (graft_function)host_note},
        {"host_descend", (graft_function)host_descend},
        {"host_refuse", (graft_function)host_refuse},
        {"host_apply", (graft_function)host_apply},
        {"Sample.Subject::Shout", (graft_function)shout},
        {"Sample.Subject::Mistype", (graft_function)mistype},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        CHECK(!graft_function_register(runtime, functions[i].name, functions[i].function, &error));
    CHECK_FAILS(graft_function_register(runtime, "host_note", functions[0].function, &error),
                GRAFT_ERROR_ARGUMENT, "host_note");

    CHECK_EQUAL(call("Descend", VALUES({.i32 = 50})).i32, 50);
    CHECK_FAILS(try_call("Descend", VALUES({.i32 = -1})), GRAFT_ERROR_EXCEPTION, "StackOverflowException");
    CHECK_STRING(text_of(call("CatchRefusal", NULL, 0)), "closed");
    CHECK_STRING(text_of(call("UseInternalCall", NULL, 0)), "A b True");
    CHECK_FAILS(try_call("UseMistyped", NULL, 0), GRAFT_ERROR_EXCEPTION, "InvalidCastException");
    CHECK_FAILS(try_call("host_unknown", NULL, 0), GRAFT_ERROR_EXCEPTION, "host_unknown");
    CHECK_FAILS(try_call("Unregistered", NULL, 0), GRAFT_ERROR_EXCEPTION, "Sample.Subject::Unregistered");
    call("NestCallbacks", NULL, 0);
    CHECK_CONTAINS(seen.unhandled, "stack overflow");
    CHECK_EQUAL(call("FailInCallback", NULL, 0).i32, 100);
    CHECK_STRING(seen.unhandled, "in a callback");
}

static void *count_many(void *method)
{
    bool is_well = true;
    for (int i = 0; i < 1000; i++)
        is_well &= graft_call(method, NULL, 0, NULL, NULL) == GRAFT_OK;
    return is_well ? method : NULL;
}

static void serves_any_thread(void)
{
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, count_many, method_of(subject, "Count")) == 0);
    graft_gc_collect(runtime);
    for (size_t i = 0; i < 4; i++) {
        void *result;
        CHECK(pthread_join(threads[i], &result) == 0 && result);
    }
    graft_value total;
    CHECK(!graft_field_get(graft_field_find(subject, "Total", &error), NULL, &total, &error));
    CHECK_EQUAL(total.i64, 4007);
}

static void *descend_for_ever(void *method)
{
    graft_call(method, VALUES({.i32 = -1}), NULL, &error);
    return NULL;
}

/* Gives the size that the stack really had: some systems and the sanitizers have none so small. */
static size_t overflow_stack_of(size_t size)
{
    pthread_t thread;
    pthread_attr_t attributes;
    REQUIRE(pthread_attr_init(&attributes) == 0);
    (void)pthread_attr_setstacksize(&attributes, size);
    REQUIRE(pthread_create(&thread, &attributes, descend_for_ever, method_of(subject, "Descend")) == 0);
    pthread_join(thread, NULL);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
#ifdef _WIN32
    size = 1 << 20; /* The size is only what is committed at first. */
#endif
    return size;
}

static void serves_small_stacks(void)
{
    for (size_t size = 48 << 10; size <= 96 << 10; size *= 2) {
        bool is_too_small = overflow_stack_of(size) < 64 << 10;
        CHECK_CONTAINS(error.message, is_too_small ? "needs at least 64" : "StackOverflowException");
    }
}

static graft_gc_statistics statistics(void)
{
    graft_gc_statistics figures;
    graft_gc_get_statistics(runtime, &figures, sizeof figures);
    return figures;
}

static void controls_the_collector(void)
{
    graft_gc_resume(runtime);
    graft_gc_hold(runtime);
    uint64_t collections = statistics().collections;
    for (int i = 0; i < 32; i++)
        call("Allocate", VALUES({.i32 = 1 << 20}));
    graft_gc_collect(runtime);
    CHECK_EQUAL(statistics().collections, collections);
    graft_gc_resume(runtime);
    graft_gc_collect(runtime);
    CHECK(statistics().collections > collections && statistics().longest_pause_nanoseconds > 0);

    uint64_t allocated = statistics().allocated_bytes;
    for (int i = 0; i < 10000; i++)
        call("Add", VALUES({.i32 = i}, {.i32 = 1}));
    CHECK(statistics().allocated_bytes - allocated <
          10000 * sizeof(void *)); /* The compiler takes a little. */

    graft_gc_set_threads(runtime, 0);
    graft_gc_set_headroom(runtime, 20);
    graft_gc_step(runtime, 0);
    graft_gc_statistics before = statistics();
    for (int i = 0; i < 100; i++)
        call("Allocate", VALUES({.i32 = 1 << 20}));
    while (graft_gc_step(runtime, UINT32_MAX))
        continue;
    CHECK(statistics().collections > before.collections && statistics().longest_frame_nanoseconds > 0);
    CHECK(!graft_gc_step(NULL, 1));

    graft_gc_set_limit(runtime, 100 << 20);
    CHECK_FAILS(try_call("Allocate", VALUES({.i32 = 200 << 20})), GRAFT_ERROR_EXCEPTION,
                "OutOfMemoryException");
    graft_gc_set_limit(runtime, 0);
    CHECK_EQUAL(call("Allocate", VALUES({.i32 = 200 << 20})).i32, 200 << 20);
}

static void shuts_down(void)
{
    graft_method *add = method_of(subject, "Add");
    graft_value kept = string("kept");
    call("WatchExit", NULL, 0);
    graft_runtime_shutdown(runtime);
    CHECK_EQUAL(seen.note, 99);
    CHECK_EQUAL(seen.exit_status, 17);
    CHECK_STRING(seen.unhandled, "in a callback");
    CHECK_FAILS(graft_call(add, VALUES({.i32 = 1}, {.i32 = 2}), NULL, &error), GRAFT_ERROR_STATE,
                "not running");
    graft_object_release(kept.object);
    graft_runtime_shutdown(runtime);
}

int main(void)
{
    start();
    loads_assemblies();
    finds_types_and_methods();
    passes_numbers_and_structs();
    passes_objects();
    reaches_fields_and_elements();
    reports_exceptions();
    is_called_back();
    serves_small_stacks();
    serves_any_thread();
    controls_the_collector();
    shuts_down();
    return check_finish();
}
