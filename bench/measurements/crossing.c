/* Times calls between C and Crossing.dll. Prints the nanoseconds, bytes allocated and name of each kind. */
#include <graft.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    CALLS = 2000000,
    RUNS = 15
};

typedef int adder(int first, int second);

static graft_error error;
static graft_runtime *runtime;
static graft_method *add, *call_host;
static adder *volatile function;

static void require(bool succeeded)
{
    if (succeeded) return;
    (void)fprintf(stderr, "failed: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static int host_add(int first, int second)
{
    return first + second;
}

static int through_pointer(void)
{
    int sum = 0;
    for (int i = 0; i < CALLS; i++)
        sum = function(sum, 1);
    return sum;
}

static int through_graft_call(void)
{
    graft_value sum = {0};
    for (int i = 0; i < CALLS; i++)
        require(!graft_call(add, (graft_value[]){{.i32 = sum.i32}, {.i32 = 1}}, 2, &sum, &error));
    return sum.i32;
}

static int from_managed_code(void)
{
    graft_value sum;
    require(!graft_call(call_host, &(graft_value){.i32 = CALLS}, 1, &sum, &error));
    return sum.i32;
}

static double thread_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void measure(const char *name, int (*loop)(void))
{
    require(loop() == CALLS);
    graft_gc_statistics before, after;
    graft_gc_get_statistics(runtime, &before, sizeof before);
    double best = 1e18;
    for (int run = 0; run < RUNS; run++) {
        double start = thread_nanoseconds();
        require(loop() == CALLS);
        double elapsed = thread_nanoseconds() - start;
        if (elapsed < best) best = elapsed;
    }
    graft_gc_get_statistics(runtime, &after, sizeof after);
    printf("%f %f %s\n", best / CALLS,
           (double)(after.allocated_bytes - before.allocated_bytes) / RUNS / CALLS, name);
}

int main(int count, char **words)
{
    require(count == 2 && (runtime = graft_runtime_create(NULL, &error)));
    require(!graft_function_register(runtime, "host_add", (graft_function)host_add, &error));
    graft_type *type =
        graft_type_find(graft_assembly_load_file(runtime, words[1], &error), "Crossing", &error);
    add = graft_method_find(type, "Add", &error);
    call_host = graft_method_find(type, "CallHost", &error);
    graft_value pointer;
    require(!graft_call(graft_method_find(type, "PointerToAdd", &error), NULL, 0, &pointer, &error));

    function = host_add;
    measure("C to C, through a pointer", through_pointer);
    measure("C to C#, by graft_call", through_graft_call);
    function = (adder *)pointer.pointer;
    measure("C to C#, through a pointer", through_pointer);
    measure("C# to C, by DllImport", from_managed_code);
    return EXIT_SUCCESS;
}
