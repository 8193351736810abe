/* What an editor or an engine asks of graft.h: lists, attributes, and the less plain calls. */
#include "base/file.h"
#include "base/memory.h"
#include "check.h"
#include "graft.h"
#include "vm/loader/replacement.h"

#include <time.h>

#define VALUES(...) (graft_value[]){__VA_ARGS__}, sizeof((graft_value[]){__VA_ARGS__}) / sizeof(graft_value)
#define TYPES(...) (graft_type *[]){__VA_ARGS__}, sizeof((graft_type *[]){__VA_ARGS__}) / sizeof(void *)
#define CHECK_FAILS(failed, expected_status, words) \
    do {                                            \
        error = (graft_error){0};                   \
        CHECK(failed);                              \
        CHECK_EQUAL(error.status, expected_status); \
        CHECK_CONTAINS(error.message, words);       \
    } while (0)
#define CHECK_REFUSED(failed, words) CHECK_FAILS(failed, GRAFT_ERROR_ARGUMENT, words)

#define WATCHED "api_editor_test.dll"

static graft_error error;
static graft_runtime *runtime;
static graft_watcher *watcher;
static graft_assembly *assembly, *framework;
static char text[4096];
static graft_status nested_poll;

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

static graft_method *method(const char *owner, const char *name)
{
    return require(graft_method_find(type(owner), name, &error));
}

static graft_value call(graft_method *callee, const graft_value *arguments, size_t count)
{
    graft_value result = {0};
    require(graft_call(callee, arguments, count, &result, &error) ? NULL : &result);
    return result;
}

static graft_method *calls(const char *name)
{
    return method("Sample.Calls", name);
}

static graft_object *string(const char *characters)
{
    return require(graft_string_new(runtime, characters, strlen(characters), &error));
}

static void append(const char *more)
{
    size_t length = strlen(text);
    (void)snprintf(text + length, sizeof text - length, "%s", more);
}

static void append_and_free(char *more)
{
    append(more ? more : "?");
    graft_free(more);
}

/* These three release what they are given, and their text lasts until the next one's. */
static const char *text_of(graft_object *object)
{
    *text = '\0';
    append_and_free(graft_object_to_string(object, &error));
    graft_object_release(object);
    return text;
}

static const char *text_of_array(graft_object *array)
{
    *text = '\0';
    for (size_t i = 0; i < graft_array_length(require(array)); i++) {
        graft_value element;
        REQUIRE(!graft_array_get(array, i, &element, &error));
        append_and_free(graft_object_to_string(element.object, &error));
        append(";");
        graft_object_release(element.object);
    }
    graft_object_release(array);
    return text;
}

/* As "NAME:TYPE:FLAGS ", with a letter for each flag. */
static const char *text_of_list(graft_list *list)
{
    static const char *const letters[] = {"p", "s", "a", "g", "r", "&", "o"};
    *text = '\0';
    for (size_t i = 0; i < ((graft_list *)require(list))->count; i++) {
        append(list->items[i].name);
        append(":");
        append_and_free(graft_type_name(list->items[i].type));
        append(":");
        for (size_t bit = 0; bit < sizeof letters / sizeof *letters; bit++)
            if (list->items[i].flags >> bit & 1) append(letters[bit]);
        append(" ");
    }
    graft_list_free(list);
    return text;
}

static const graft_item *item_in(graft_list *list, const char *name)
{
    for (size_t i = 0; i < ((graft_list *)require(list))->count; i++)
        if (strcmp(list->items[i].name, name) == 0) return &list->items[i];
    return require(NULL);
}

static const char *notes_on(graft_object *info)
{
    return text_of_array(graft_attributes(info, type("Sample.NoteAttribute"), &error));
}

static graft_value read_field(graft_field *field, graft_object *object)
{
    graft_value value = {0};
    CHECK_EQUAL(graft_field_get(field, object, &value, &error), GRAFT_OK);
    return value;
}

/* In place, as a compiler does. A size of 0 copies it all. */
static void build(const char *variable, const char *path, size_t size)
{
    static char bytes[1 << 16];
    FILE *from = require(fopen(check_environment(variable), "rb")), *to = require(fopen(path, "wb"));
    size_t whole = fread(bytes, 1, sizeof bytes, from);
    REQUIRE(fwrite(bytes, size ? size : whole, 1, to) == 1 && !fclose(from) && !fclose(to));
}

static void on_patch(void *user_data)
{
    (void)user_data;
    graft_report *report;
    nested_poll = graft_watcher_poll(watcher, &report, NULL);
}

static void start(void)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = check_environment("GRAFT_TEST_FRAMEWORK");
    options.on_patch = on_patch;
    runtime = require(graft_runtime_create(&options, &error));
    watcher = require(graft_watcher_create(runtime, &error));
    build("GRAFT_TEST_ASSEMBLY", WATCHED, 0);
    assembly = require(graft_assembly_load_file(runtime, WATCHED, &error));
    framework = require(graft_assembly_find(runtime, "System.Runtime", &error));
}

/* ---- Describing ---- */

static void lists_types(void)
{
    const char *types = text_of_list(graft_assembly_types(assembly, &error));
    CHECK_CONTAINS(types, "Sample.IScript:Sample.IScript:pa Sample.Mood:Sample.Mood:p ");
    CHECK_CONTAINS(types, "Sample.Pool`1:Sample.Pool<T>:pg ");
    CHECK_CONTAINS(types, "Sample.Calls:Sample.Calls:psa ");
    CHECK_CONTAINS(types, "Sample.Guard+Post:Sample.Guard+Post: ");
    CHECK(!strstr(types, "<Module>"));

    graft_type *guard = type("Sample.Guard"), *script = type("Sample.Script");
    CHECK(graft_type_base(guard) == script && graft_type_base(script) == type("System.Object"));
    CHECK(!graft_type_base(type("System.Object")) && !graft_type_base(type("Sample.IScript")));
    CHECK(graft_type_is(guard, guard) && graft_type_is(guard, type("Sample.IScript")));
    CHECK(!graft_type_is(script, guard) && graft_type_is(type("Sample.Mood"), type("System.Enum")));
    CHECK(graft_type_is(type("Sample.Guard[]"), type("Sample.Script[]")));
    CHECK(!graft_type_is(guard, NULL) && !graft_type_is(NULL, guard) && !graft_type_base(NULL));

    graft_object *object = require(graft_type_to_object(guard, &error));
    CHECK(graft_type_from_object(object, &error) == guard);
    CHECK_STRING(text_of(object), "Sample.Guard");
    CHECK_REFUSED(!graft_type_from_object(string("Guard"), &error), "but got a System.String");
    CHECK_REFUSED(!graft_type_from_object(NULL, &error), "NULL");
    CHECK_REFUSED(!graft_type_to_object(NULL, &error), "NULL");
}

static void tells_kinds(void)
{
    static const struct {
        const char *name;
        graft_kind kind;
    } kinds[] = {
        {"System.Void", GRAFT_KIND_NONE},
        {"Sample.Pool`1", GRAFT_KIND_NONE},
        {"System.TypedReference", GRAFT_KIND_NONE},
        {"System.Boolean", GRAFT_KIND_BOOLEAN},
        {"System.Char", GRAFT_KIND_U16},
        {"Sample.Mood", GRAFT_KIND_I16},
        {"System.Double", GRAFT_KIND_F64},
        {"System.IntPtr", GRAFT_KIND_POINTER},
        {"System.Byte*", GRAFT_KIND_POINTER},
        {"System.String&", GRAFT_KIND_POINTER},
        {"System.Guid", GRAFT_KIND_STRUCT},
        {"Sample.Named", GRAFT_KIND_OBJECT},
        {"System.Byte[]", GRAFT_KIND_OBJECT},
        {"System.Span`1[System.Byte]", GRAFT_KIND_SPAN},
        {"System.Span`1[System.String]", GRAFT_KIND_OBJECT},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        CHECK_EQUAL(graft_type_kind(type(kinds[i].name)), kinds[i].kind);
    CHECK_EQUAL(graft_type_kind(NULL), GRAFT_KIND_NONE);
}

static void lists_members(void)
{
    graft_type *guard = type("Sample.Guard");
    CHECK_STRING(text_of_list(graft_type_fields(guard, &error)),
                 "Title:System.String:psr Nothing:System.String:psr Below:System.IntPtr:psr "
                 "count:System.Int64:sr Pace:System.Single:p Gone:System.String:p "
                 "<Name>k__BackingField:System.String: ");
    CHECK_STRING(text_of_list(graft_type_properties(guard, &error)),
                 "Name:System.String:p Hidden:Sample.Mood:p ");
    CHECK_STRING(text_of_list(graft_type_methods(type("Sample.Script"), &error)),
                 "Tick:System.Int32:pa Echo:T:pg .ctor:System.Void: ");
    CHECK_STRING(text_of_list(graft_method_parameters(calls("Refer"), &error)),
                 "made:System.String:&o changed:System.String:& kept:System.String:r& named:Sample.Named:&o "
                 "number:System.Int32:& ");
    CHECK_STRING(text_of_list(graft_method_parameters(method("Sample.Parser", ".ctor"), &error)),
                 "number:System.Int32: text:System.String:&o ");
    CHECK_STRING(text_of_list(graft_type_fields(type("Sample.Pool`1[System.Int32]"), &error)),
                 "Item:System.Int32:p ");

    CHECK_REFUSED(!graft_assembly_types(NULL, &error), "graft_assembly_types");
    CHECK_REFUSED(!graft_type_fields(NULL, &error), "graft_type_fields");
    CHECK_REFUSED(!graft_type_properties(NULL, &error), "graft_type_properties");
    CHECK_REFUSED(!graft_type_methods(NULL, &error), "graft_type_methods");
    CHECK_REFUSED(!graft_method_parameters(NULL, &error), "graft_method_parameters");
    graft_list_free(NULL);
}

static void uses_what_it_lists(void)
{
    graft_value guard = call(method("Sample.Guard", ".ctor"), NULL, 0);
    graft_list *list = graft_type_properties(type("Sample.Guard"), &error);
    call(item_in(list, "Name")->setter, VALUES(guard, {.object = string("Bo")}));
    CHECK_STRING(text_of(call(item_in(list, "Name")->method, &guard, 1).object), "Bo");
    CHECK(!item_in(list, "Hidden")->method);
    graft_list_free(list);

    list = graft_type_methods(type("Sample.Guard"), &error);
    CHECK(item_in(list, "Tick")->method == method("Sample.Guard", "Tick"));
    CHECK_FAILS(graft_call(item_in(list, "Unpassable")->method, &guard, 1, NULL, &error),
                GRAFT_ERROR_NOT_SUPPORTED, "Span");
    graft_list_free(list);
    list = graft_type_methods(type("Sample.Pool`1"), &error);
    CHECK_FAILS(graft_call(item_in(list, "Count")->method, NULL, 0, NULL, &error), GRAFT_ERROR_NOT_SUPPORTED,
                "find its type with type arguments");
    graft_list_free(list);
    list = graft_type_fields(type("Sample.Pool`1"), &error);
    CHECK(!item_in(list, "Item")->field);
    graft_list_free(list);

    list = graft_type_fields(type("Sample.Guard"), &error);
    CHECK_STRING(text_of(read_field(item_in(list, "Title")->field, NULL).object), "captain");
    CHECK(!read_field(item_in(list, "Nothing")->field, NULL).object);
    CHECK_EQUAL(read_field(item_in(list, "Below")->field, NULL).i64, -2);
    CHECK_REFUSED(graft_field_set(item_in(list, "Title")->field, NULL, (graft_value){0}, &error), "constant");
    graft_list_free(list);
    CHECK_EQUAL(read_field(graft_field_find(type("Sample.Mood"), "Wild", &error), NULL).i16, -200);
}

static void runs_a_static_constructor_once(void)
{
    graft_list *list = graft_type_methods(type("Sample.Once"), &error);
    call(item_in(list, ".cctor")->method, NULL, 0);
    call(item_in(list, ".cctor")->method, NULL, 0);
    call(method("Sample.Once", ".cctor"), NULL, 0);
    graft_list_free(list);
    CHECK_EQUAL(read_field(graft_field_find(type("Sample.Once"), "Runs", &error), NULL).i32, 1);
}

/* Any System.Type gives a graft_type, so each function must bear all kinds. */
static void bears_odd_types(void)
{
    graft_object *types = call(calls("OddTypes"), NULL, 0).object;
    for (size_t i = 0; i < graft_array_length(types); i++) {
        graft_value object;
        REQUIRE(!graft_array_get(types, i, &object, &error));
        graft_type *odd = require(graft_type_from_object(object.object, &error));
        CHECK(graft_type_is(odd, odd) && !graft_type_is(odd, type("Sample.Script")));
        graft_list_free(require(graft_type_fields(odd, &error)));
        graft_list_free(require(graft_type_properties(odd, &error)));
        graft_list *methods = require(graft_type_methods(odd, &error));
        for (size_t j = 0; j < methods->count; j++)
            graft_list_free(require(graft_method_parameters(methods->items[j].method, &error)));
        graft_list_free(methods);
        CHECK(!graft_method_find(odd, "Absent", &error) && !graft_field_find(odd, "Absent", &error));
        CHECK(!graft_box(odd, (graft_value){0}, &error));
        CHECK(!graft_method_instantiate(calls("Kind"), &odd, 1, &error) == (odd != type("System.Int32[,]")));
        graft_object_release(graft_array_new(odd, 1, &error));
        graft_object_release(object.object);
    }
}

static void lists_an_emitted_type(void)
{
    graft_type *emitted = require(graft_type_from_object(call(calls("Emit"), NULL, 0).object, &error));
    graft_list *fields = graft_type_fields(emitted, &error);
    CHECK_EQUAL(read_field(item_in(fields, "Second")->field, NULL).i32, 2);
    CHECK_STRING(text_of_list(fields), "First:System.String:p Second:System.Int32:psr ");
    CHECK_STRING(text_of_list(graft_type_methods(emitted, &error)), ".ctor:System.Void:p ");
}

static void reads_attributes(void)
{
    graft_list *list = graft_type_properties(type("Sample.Guard"), &error);
    CHECK_STRING(notes_on(item_in(list, "Name")->info), "first;second;");
    CHECK_STRING(notes_on(item_in(list, "Hidden")->info), "");
    graft_list_free(list);
    list = graft_type_methods(type("Sample.Guard"), &error);
    CHECK_STRING(notes_on(item_in(list, "Tick")->info), "on the abstract;");
    graft_list_free(list);
    list = graft_method_parameters(calls("Refer"), &error);
    CHECK_STRING(notes_on(list->items[0].info), "on a parameter;");
    graft_list_free(list);

    graft_value guard = {.object = graft_type_to_object(type("Sample.Guard"), &error)};
    CHECK_STRING(notes_on(guard.object), "on the base;");
    CHECK_CONTAINS(text_of_array(graft_attributes(guard.object, NULL, &error)), "on the base;");
    CHECK_STRING(notes_on(call(method("System.Type", "get_Assembly"), &guard, 1).object), "on the assembly;");

    list = graft_type_fields(type("Sample.Guard"), &error);
    graft_object *count = item_in(list, "count")->info;
    CHECK_STRING(text_of_array(graft_attributes(count, type("System.NonSerializedAttribute"), &error)),
                 "System.NonSerializedAttribute;");
    CHECK_FAILS(!graft_attributes(count, NULL, &error), GRAFT_ERROR_EXCEPTION, "no attribute");
    CHECK_FAILS(!graft_attributes(count, type("Sample.Guard"), &error), GRAFT_ERROR_EXCEPTION, "Attribute");
    graft_list_free(list);
    CHECK_REFUSED(!graft_attributes(string("Guard"), NULL, &error), "but got a System.String");
    CHECK_REFUSED(!graft_attributes(NULL, NULL, &error), "graft_attributes");
}

static void lists_without_memory(void)
{
    graft_type *guard = type("Sample.Guard");
    bool was_reached = true;
    for (size_t nth = 1; was_reached; nth++) {
        base_fail_allocation(nth);
        graft_list *list = graft_type_properties(guard, &error);
        was_reached = base_fail_allocation(0) == 0;
        if (list)
            CHECK_STRING(text_of_list(list), "Name:System.String:p Hidden:Sample.Mood:p ");
        else
            CHECK(error.status == GRAFT_ERROR_OUT_OF_MEMORY || strstr(error.message, "OutOfMemory"));
    }
}

/* ---- Calling ---- */

static graft_method *instance(graft_method *generic, const char *argument)
{
    return require(graft_method_instantiate(generic, TYPES(type(argument)), &error));
}

static void calls_generic_methods(void)
{
    graft_method *size = calls("Size");
    CHECK_EQUAL(call(instance(size, "System.Decimal"), NULL, 0).i32, 16);
    graft_method *both = instance(method("Sample.Pool`1[System.Int32]", "Both"), "Sample.Guard");
    CHECK_STRING(text_of(call(both, NULL, 0).object), "Int32 Guard");
    graft_method *echo = instance(method("Sample.Script", "Echo(T)"), "System.Double");
    CHECK(call(echo, VALUES(call(method("Sample.Guard", ".ctor"), NULL, 0), {.f64 = 2.5})).f64 == 2.5);
    CHECK_STRING(text_of_list(graft_method_parameters(echo, &error)), "value:System.Double: ");

    graft_type *number = type("System.Int32");
    CHECK_FAILS(graft_call(size, NULL, 0, NULL, &error), GRAFT_ERROR_NOT_SUPPORTED, "instantiate first");
    CHECK_REFUSED(!graft_method_instantiate(size, TYPES(type("System.String")), &error), "constraint");
    CHECK_REFUSED(
        !graft_method_instantiate(calls("Kind"), TYPES(type("System.Span`1[System.Int32]")), &error), "Span");
    CHECK_REFUSED(!graft_method_instantiate(size, TYPES(number, number), &error), "was given 2");
    CHECK_REFUSED(!graft_method_instantiate(calls("Total"), &number, 0, &error), "takes 0");
    CHECK_REFUSED(!graft_method_instantiate(size, TYPES(NULL), &error), "NULL cannot");
    CHECK_REFUSED(!graft_method_instantiate(size, NULL, 1, &error), "graft_method_instantiate");
}

static graft_status try_span(graft_span *span)
{
    return graft_call(calls("Double"), VALUES({.pointer = span}), NULL, &error);
}

static void passes_spans(void)
{
    int numbers[] = {1, 2, 3};
    CHECK_EQUAL(call(calls("Double(Span<int>)"), VALUES({.pointer = &(graft_span){numbers, 2}})).i32, 2);
    CHECK(numbers[0] == 2 && numbers[1] == 4 && numbers[2] == 3);
    CHECK_EQUAL(try_span(&(graft_span){0}), GRAFT_OK);
    CHECK_REFUSED(try_span(NULL), "argument 0");
    CHECK_REFUSED(try_span(&(graft_span){NULL, 1}), "no data");
    CHECK_REFUSED(try_span(&(graft_span){numbers, (size_t)1 << 31}), "too long");

    graft_value words = call(calls("Words"), NULL, 0);
    CHECK_STRING(text_of(call(calls("Join"), &words, 1).object), "a+b");
    CHECK_STRING(text_of(call(calls("Join"), VALUES({0})).object), "");
    call(calls("Clear"), VALUES({.object = graft_array_new(type("System.Object"), 2, &error)}));
    CHECK_REFUSED(graft_call(calls("Clear"), &words, 1, NULL, &error), "cannot be made of a System.String[]");
    CHECK_REFUSED(graft_call(calls("Join"), VALUES({.object = string("a")}), NULL, &error), "System.String");
    CHECK_FAILS(!graft_method_find(type("Sample.Calls"), "Widen", &error), GRAFT_ERROR_NOT_SUPPORTED, "Span");
}

static void passes_references(void)
{
    /* What an `out` variable holds is never read. */
    graft_object *made = (graft_object *)8, *named = made;
    graft_object *old = string("old"), *changed = old, *suffix = string("er"), *kept = suffix;
    int number = 8;
    graft_value arguments[] = {{.pointer = &made},
                               {.pointer = &changed},
                               {.pointer = &kept},
                               {.pointer = &named},
                               {.pointer = &number}};
    CHECK_EQUAL(call(calls("Refer"), arguments, 5).i32, 1);
    CHECK(number == 9 && kept == suffix);
    CHECK_STRING(text_of(made), "made");
    CHECK_STRING(text_of(changed), "older");
    CHECK_STRING(text_of(named), "Named { Name = Bo, Rank = 8 }");

    made = NULL;
    changed = old;
    CHECK_FAILS(graft_call(calls("Refer"), arguments, 5, NULL, &error), GRAFT_ERROR_EXCEPTION, "too many");
    CHECK(!made && changed == old);
    call(calls("Forget(string&)"), VALUES({.pointer = &changed}));
    CHECK(!changed);
    CHECK_STRING(text_of(old), "old");
    changed = graft_type_to_object(type("Sample.Guard"), &error);
    CHECK_REFUSED(graft_call(calls("Refer"), arguments, 5, NULL, &error),
                  "argument 1: Expected a System.String");
    CHECK_REFUSED(graft_call(calls("Forget"), VALUES({0}), NULL, &error), "NULL");

    CHECK(call(method("Sample.Parser", ".ctor"), VALUES({.i32 = 3}, {.pointer = &made})).object);
    CHECK_STRING(text_of(made), "#3");
}

static void calls_delegates(void)
{
    graft_object *add = call(calls("Adder"), VALUES({.i32 = 40})).object, *found;
    graft_value result;
    CHECK(!graft_call_delegate(add, VALUES({.i32 = 2}), &result, &error) && result.i32 == 42);
    CHECK(!graft_call_delegate(call(calls("Both"), NULL, 0).object, VALUES({.i32 = 3}), NULL, &error));
    CHECK_EQUAL(call(calls("Total"), NULL, 0).i32, 9);
    graft_span key = {(char[]){"key"}, 3};
    REQUIRE(!graft_call_delegate(call(calls("Find"), NULL, 0).object,
                                 VALUES({.pointer = &key}, {.pointer = &found}), &result, &error));
    CHECK(result.boolean);
    CHECK_STRING(text_of(found), "key");

    CHECK_FAILS(graft_call_delegate(call(calls("Thrower"), NULL, 0).object, NULL, 0, NULL, &error),
                GRAFT_ERROR_EXCEPTION, "from a delegate");
    CHECK_REFUSED(graft_call_delegate(add, NULL, 0, NULL, &error), "takes 1 arguments, not 0");
    CHECK_REFUSED(graft_call_delegate(add, NULL, 1, NULL, &error), "NULL");
    CHECK_REFUSED(graft_call_delegate(string("add"), NULL, 0, NULL, &error), "Expected a delegate");
    CHECK_REFUSED(graft_call_delegate(NULL, NULL, 0, NULL, &error), "graft_call_delegate");
    CHECK_REFUSED(!graft_method_address(calls("Total"), &error), "Total is not [UnmanagedCallersOnly]");
    CHECK_REFUSED(!graft_method_address(NULL, &error), "graft_method_address");
}

/* ---- Patches and unloading ---- */

/* Until it has something to say. tests/run ends a test that waits for ever. */
static graft_status await_watcher(graft_report **report)
{
    graft_status status;
    while (!(status = graft_watcher_poll(watcher, report, &error)) && !*report)
        (void)nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    return status;
}

static void follows_patches(void)
{
    graft_type *guard_type = type("Sample.Guard");
    graft_value guard = call(method("Sample.Guard", ".ctor"), NULL, 0);
    graft_list *before = graft_type_fields(guard_type, &error);
    CHECK(!graft_field_set(item_in(before, "Pace")->field, guard.object, (graft_value){.f32 = 5}, &error));
    CHECK_STRING(notes_on(item_in(before, "Pace")->info), "old;");
    int (*native)(int) = require((void *)graft_method_address(calls("Native"), &error));
    CHECK_EQUAL(native(7), 14);

    graft_report *report;
    build("GRAFT_TEST_PATCH", WATCHED, 600);
    CHECK_FAILS(await_watcher(&report) && !report, GRAFT_ERROR_BAD_IMAGE, WATCHED);
    build("GRAFT_TEST_PATCH", WATCHED, 0);
    REQUIRE(await_watcher(&report) == GRAFT_OK);
    CHECK_CONTAINS(report->text, "Stamina");
    CHECK_EQUAL(nested_poll, GRAFT_ERROR_STATE);
    graft_report_free(report);

    CHECK_EQUAL(native(7), 21);
    CHECK_EQUAL(call(method("Sample.IScript", "Tick"), &guard, 1).i32, 530);
    CHECK(read_field(item_in(before, "Pace")->field, guard.object).f32 == 5);
    CHECK(!read_field(item_in(before, "Gone")->field, guard.object).object);
    graft_list_free(before);
    graft_list *after = graft_type_fields(guard_type, &error);
    CHECK_STRING(notes_on(item_in(after, "Pace")->info), "new;");
    CHECK_STRING(notes_on(item_in(after, "Stamina")->info), "added;");
    CHECK_EQUAL(read_field(item_in(after, "Stamina")->field, guard.object).i32, 30);
    CHECK(!strstr(text_of_list(after), "Gone"));
    CHECK_CONTAINS(text_of_list(graft_type_properties(guard_type, &error)), "Level:System.Int32:pr ");
    CHECK_CONTAINS(text_of_list(graft_type_methods(guard_type, &error)), "get_Level:System.Int32:p ");
    CHECK_CONTAINS(text_of_list(graft_assembly_types(assembly, &error)), "Sample.Trap:Sample.Trap:p ");
    CHECK(!strstr(text, "Removed") && !strstr(text, "Stamina"));

    CHECK_REFUSED(graft_watcher_poll(watcher, NULL, &error), "graft_watcher_poll");
    CHECK_REFUSED(graft_watcher_poll(NULL, &report, &error) && !report, "graft_watcher_poll");
    CHECK_REFUSED(!graft_watcher_create(NULL, &error), "graft_watcher_create");
}

static bool is_alive(graft_weak *weak)
{
    graft_object *object;
    REQUIRE(!graft_weak_get(weak, &object, &error));
    graft_object_release(object);
    return object != NULL;
}

static bool goes(graft_context *context)
{
    for (int i = 0; i < 10 && !graft_context_is_gone(context); i++) {
        graft_gc_collect(runtime);
        call(method("System.GC", "WaitForPendingFinalizers"), NULL, 0);
    }
    return graft_context_is_gone(context);
}

static void lets_code_unload(void)
{
    graft_context *context = require(graft_context_create(runtime, "mod", &error));
    build("GRAFT_TEST_ASSEMBLY", "mod.dll", 0);
    graft_assembly *mod = require(graft_context_load_file(context, "mod.dll", &error));
    graft_type *guard_type = require(graft_type_find(mod, "Sample.Guard", &error));
    CHECK(!graft_type_is(guard_type, type("Sample.Script")));
    graft_object *guard = call(graft_method_find(guard_type, ".ctor", &error), NULL, 0).object, *again;
    graft_weak *weak = require(graft_weak_new(guard, &error));
    graft_gc_collect(runtime);
    CHECK(!graft_weak_get(weak, &again, &error) && graft_object_is_same(again, guard));
    graft_object_release(again);
    graft_object_release(guard);

    graft_list *fields = graft_type_fields(guard_type, &error);
    graft_object_release(require(graft_attributes(item_in(fields, "Pace")->info, NULL, &error)));
    graft_list_free(require(graft_assembly_types(mod, &error)));
    graft_method *kind = require(graft_method_instantiate(calls("Kind"), &guard_type, 1, &error));
    CHECK_STRING(text_of(call(kind, NULL, 0).object), "Guard");
    graft_report *report;
    build("GRAFT_TEST_PATCH", "mod.dll", 0);
    CHECK_EQUAL(await_watcher(&report), GRAFT_OK);
    graft_report_free(report);

    CHECK(!graft_context_unload(context, &error) && !goes(context) && !is_alive(weak));
    CHECK_STRING(text_of(read_field(item_in(fields, "Title")->field, NULL).object), "captain");

    /* It is still there, but the watcher leaves it for its successor, and goes on with the rest. */
    graft_context *next = require(graft_context_create(runtime, "mod again", &error));
    graft_assembly *successor = require(graft_context_load_file(next, "mod.dll", &error));
    build("GRAFT_TEST_ASSEMBLY", "mod.dll", 0);
    build("GRAFT_TEST_ASSEMBLY", WATCHED, 0);
    CHECK_EQUAL(await_watcher(&report), GRAFT_OK);
    graft_report_free(report);
    CHECK(!strstr(text_of_list(graft_assembly_types(assembly, &error)), "Trap"));
    CHECK_CONTAINS(text_of_list(graft_assembly_types(mod, &error)), "Trap");
    CHECK(!strstr(text_of_list(graft_assembly_types(successor, &error)), "Trap"));
    graft_list_free(fields);
    CHECK(!graft_context_unload(next, &error) && goes(context) && goes(next));
    graft_context_release(next);
    graft_context_release(context);

    CHECK_REFUSED(!graft_weak_new(NULL, &error), "graft_weak_new");
    CHECK_REFUSED(graft_weak_get(weak, NULL, &error), "graft_weak_get");
    CHECK_REFUSED(graft_weak_get(NULL, &again, &error) && !again, "graft_weak_get");
    graft_weak_release(weak);
    graft_weak_release(NULL);
}

static void leaves_updates_alone(void)
{
    build("GRAFT_TEST_ASSEMBLY", "shipped.dll", 0);
    build("GRAFT_TEST_PATCH", "update.dll", 0);
    vm_replacement update = {base_path_absolute("shipped.dll"), base_path_absolute("update.dll")};
    REQUIRE(vm_replacements_set(&update, 1, NULL));
    graft_context *context = require(graft_context_create(runtime, "updated", &error));
    graft_assembly *updated = require(graft_context_load_file(context, update.path, &error));
    graft_report *report;
    build("GRAFT_TEST_PATCH", WATCHED, 0);
    CHECK_EQUAL(await_watcher(&report), GRAFT_OK);
    CHECK_CONTAINS(text_of_list(graft_assembly_types(updated, &error)), "Sample.Trap");
    graft_report_free(report);
    graft_context_release(context);
    base_free((void *)update.path);
    base_free((void *)update.file);
}

static void outlives_the_runtime(void)
{
    graft_type *guard = type("Sample.Guard");
    graft_list *fields = graft_type_fields(guard, &error);
    graft_runtime_shutdown(runtime);
    CHECK_FAILS(!graft_type_fields(guard, &error), GRAFT_ERROR_STATE, "not running");
    graft_list_free(fields);
    graft_watcher_release(watcher);
    graft_watcher_release(NULL);
}

int main(void)
{
    start();
    lists_types();
    tells_kinds();
    lists_members();
    uses_what_it_lists();
    runs_a_static_constructor_once();
    bears_odd_types();
    lists_an_emitted_type();
    reads_attributes();
    lists_without_memory();
    calls_generic_methods();
    passes_spans();
    passes_references();
    calls_delegates();
    follows_patches();
    lets_code_unload();
    leaves_updates_alone();
    outlives_the_runtime();
    return check_finish();
}
