/* late_host FRAMEWORK ASSEMBLY MODULE: opens the module between two calls, and prints their results. */
#include <graft.h>

#include <stdio.h>
#include <stdlib.h>

static graft_error error;

static void *require(void *result)
{
    if (result) return result;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void show(graft_type *type, const char *name)
{
    graft_value result = {0};
    if (graft_call(require(graft_method_find(type, name, &error)), NULL, 0, &result, &error)) require(NULL);
    printf("%d\n", (int)result.i32);
}

int main(int count, char **words)
{
    if (count != 4) return EXIT_FAILURE;
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = words[1];
    graft_runtime *runtime = require(graft_runtime_create(&options, &error));
    graft_assembly *assembly = require(graft_assembly_load_file(runtime, words[2], &error));
    graft_type *late = require(graft_type_find(assembly, "Late", &error));
    show(late, "Before");
    require(graft_module_open(runtime, words[3], &error));
    show(late, "After");
    graft_runtime_shutdown(runtime);
    return EXIT_SUCCESS;
}
