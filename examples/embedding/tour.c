/* The C side of docs/embedding.md, which quotes these functions. */
#include <graft.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static graft_error error;
static graft_runtime *runtime;
static graft_assembly *tour;
static graft_type *rules, *player_type;

static void require(bool succeeded)
{
    if (succeeded) return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static graft_type *type_in(graft_assembly *assembly, const char *name)
{
    graft_type *type = graft_type_find(assembly, name, &error);
    require(type);
    return type;
}

static graft_method *method_of(graft_type *type, const char *name)
{
    graft_method *method = graft_method_find(type, name, &error);
    require(method);
    return method;
}

static void log_problem(void *user_data, graft_log_level level, const char *message)
{
    if (level != GRAFT_LOG_INFORMATION) (void)fprintf(user_data, "graft: %s\n", message);
}

static void start(void)
{
    const graft_property settings[] = {{"System.Globalization.Invariant", "true"}};
    graft_options options = GRAFT_OPTIONS_INIT;
    options.properties = settings;
    options.property_count = 1;
    options.on_log = log_problem;
    options.user_data = stderr;
    runtime = graft_runtime_create(&options, &error);
    require(runtime);

    tour = graft_assembly_load_file(runtime, "Tour.dll", &error);
    require(tour);
    rules = type_in(tour, "Tour.Rules");
    player_type = type_in(tour, "Tour.Player");
}

static void call_with_numbers(void)
{
    graft_method *add = method_of(rules, "Add(int, int)");
    graft_value arguments[] = {{.i32 = 2}, {.i32 = 3}}, sum;
    require(graft_call(add, arguments, 2, &sum, &error) == GRAFT_OK);
    printf("2 + 3 = %d\n", sum.i32);
}

static graft_object *use_objects_and_strings(void)
{
    graft_value name = {.object = graft_string_new(runtime, "Ada", 3, &error)}, player, greeting;
    require(graft_call(method_of(player_type, ".ctor"), &name, 1, &player, &error) == GRAFT_OK);

    graft_value arguments[] = {player, name};
    require(graft_call(method_of(player_type, "Greet"), arguments, 2, &greeting, &error) == GRAFT_OK);
    char *text = graft_object_to_string(greeting.object, &error);
    require(text);
    puts(text);

    graft_free(text);
    graft_object_release(greeting.object);
    graft_object_release(name.object);
    return player.object;
}

static void use_fields(graft_object *player)
{
    graft_field *health = graft_field_find(player_type, "Health", &error);
    graft_value value;
    require(health && graft_field_get(health, player, &value, &error) == GRAFT_OK);
    require(graft_field_set(health, player, (graft_value){.i32 = value.i32 / 2}, &error) == GRAFT_OK);
}

static void pass_structs(void)
{
    struct {
        float x, y;
    } from = {0, 0}, to = {4, 6}, middle;
    graft_value arguments[] = {{.pointer = &from}, {.pointer = &to}}, result = {.pointer = &middle};
    require(graft_call(method_of(rules, "Middle"), arguments, 2, &result, &error) == GRAFT_OK);
    printf("the middle is (%g, %g)\n", middle.x, middle.y);
}

static void pass_arrays(void)
{
    const float weights[] = {0.5F, 1.5F, 4};
    graft_assembly *framework = graft_assembly_find(runtime, "System.Runtime", &error);
    graft_value array = {.object = graft_array_new(type_in(framework, "System.Single"), 3, &error)}, sum;
    require(array.object);
    memcpy(graft_array_data(array.object, &error), weights, sizeof weights);
    require(graft_call(method_of(rules, "Sum"), &array, 1, &sum, &error) == GRAFT_OK);
    printf("the sum is %g\n", sum.f32);
    graft_object_release(array.object);
}

static void pass_spans_and_references(void)
{
    int scores[] = {7, 9};
    graft_object *name;
    graft_value arguments[] = {{.pointer = &(graft_span){scores, 2}}, {.pointer = &name}};
    require(graft_call(method_of(rules, "TryFindBest"), arguments, 2, NULL, &error) == GRAFT_OK);
    char *text = graft_object_to_string(name, &error);
    require(text);
    printf("the best is %s\n", text);
    graft_free(text);
    graft_object_release(name);
}

static void call_in_other_ways(void)
{
    graft_type *int32 = type_in(graft_assembly_find(runtime, "System.Runtime", &error), "System.Int32");
    graft_method *clamper = graft_method_instantiate(method_of(rules, "Clamper"), &int32, 1, &error);
    graft_value clamp, clamped;
    require(clamper && !graft_call(clamper, &(graft_value){.i32 = 10}, 1, &clamp, &error));
    require(!graft_call_delegate(clamp.object, &(graft_value){.i32 = 25}, 1, &clamped, &error));
    graft_object_release(clamp.object);

    int (*at_least_zero)(int) = (int (*)(int))graft_method_address(method_of(rules, "AtLeastZero"), &error);
    require(at_least_zero);
    printf("clamped to %d, and natively to %d\n", clamped.i32, at_least_zero(-5));
}

static int roll_dice(const char *reason, int sides)
{
    printf("rolling for %s\n", reason);
    if (sides < 1) graft_throw_message("A die needs a side", NULL);
    return sides;
}

static void announce(graft_object *player)
{
    char *name = graft_object_to_string(player, NULL);
    printf("%s has moved\n", name ? name : "somebody");
    graft_free(name);
}

static void be_called(graft_object *player)
{
    require(!graft_function_register(runtime, "roll_dice", (graft_function)roll_dice, &error));
    require(!graft_function_register(runtime, "Tour.Rules::Announce", (graft_function)announce, &error));
    require(!graft_call(method_of(rules, "TakeTurn"), &(graft_value){.object = player}, 1, NULL, &error));
}

static void catch_exceptions(graft_object *player)
{
    graft_value arguments[] = {{.object = player}, {.i32 = -1}};
    if (graft_call(method_of(player_type, "Hurt"), arguments, 2, NULL, &error) == GRAFT_ERROR_EXCEPTION) {
        graft_object *exception = graft_exception_take();
        char *type = graft_type_name(graft_object_type(exception));
        char *trace = graft_exception_trace(exception, &error);
        require(type && trace);
        printf("caught %s\n%s\n", type, trace);
        graft_free(trace);
        graft_free(type);
        graft_object_release(exception);
    }
}

static void pace_the_collector(graft_object *player)
{
    graft_gc_set_limit(runtime, (size_t)256 << 20);
    require(!graft_call(method_of(rules, "TakeTurn"), &(graft_value){.object = player}, 1, NULL, &error));
    graft_gc_step(runtime, 2000); /* Microseconds. */

    graft_gc_statistics figures;
    graft_gc_get_statistics(runtime, &figures, sizeof figures);
    printf("the longest pause took %.2f ms\n", (double)figures.longest_pause_nanoseconds / 1e6);
}

int main(void)
{
    start();
    call_with_numbers();
    graft_object *player = use_objects_and_strings();
    use_fields(player);
    pass_structs();
    pass_arrays();
    pass_spans_and_references();
    call_in_other_ways();
    be_called(player);
    catch_exceptions(player);
    pace_the_collector(player);
    graft_object_release(player);
    graft_runtime_shutdown(runtime);
    return EXIT_SUCCESS;
}
