/* The input is the PDB of the DLL that GRAFT_FUZZ_DLL names, whose Symbols.Throw is then called. Whatever the
 * PDB holds, the exception must arrive with its trace.
 *
 * The reader is the class library's, which walks the bytes with pointers. It runs on the interpreter, so the
 * sanitizers check its loads, but libFuzzer is guided only by what it makes the runtime do. */
#include "base/file.h"
#include "graft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static graft_runtime *runtime;
static const char *image;
static size_t image_size;

static void require(bool holds, const char *complaint)
{
    if (holds) return;
    fprintf(stderr, "%s\n", complaint);
    abort();
}

static void start(void)
{
    base_error read_error;
    graft_error error;
    require(getenv("GRAFT_FUZZ_DLL"), "GRAFT_FUZZ_DLL is not set");
    image = base_file_read(getenv("GRAFT_FUZZ_DLL"), &image_size, &read_error);
    require(image, read_error.message);
    runtime = graft_runtime_create(NULL, &error);
    require(runtime, error.message);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!runtime) start();
    graft_error error;
    graft_context *context = graft_context_create(runtime, "input", &error);
    graft_assembly *assembly =
        context ? graft_context_load(context, image, image_size, bytes, size, &error) : NULL;
    graft_type *type = assembly ? graft_type_find(assembly, "Symbols", &error) : NULL;
    graft_method *method = type ? graft_method_find(type, "Throw", &error) : NULL;
    require(method, error.message);
    require(graft_call(method, NULL, 0, NULL, &error) == GRAFT_ERROR_EXCEPTION, "nothing was thrown");

    graft_object *exception = graft_exception_take();
    char *trace = graft_exception_trace(exception, &error);
    require(trace, error.message);
    require(strstr(trace, "at Symbols.Throw()"), trace);
    graft_free(trace);
    graft_object_release(exception);
    require(graft_context_unload(context, &error) == GRAFT_OK, error.message);
    graft_context_release(context);
    return 0;
}
