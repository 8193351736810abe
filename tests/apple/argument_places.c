/* argument_places RID FRAMEWORK DLL COUNT: where an ARM64 target gets each argument of the P/Invokes
 * Signatures.take0 and so on. A line is a method's: "x0 v1 sp+4 *x2", where a star is for an address. */
#include "api/api.h"
#include "base/target.h"
#include "interop/plan.h"
#include "vm/threads/thread.h"

#include <stdio.h>
#include <stdlib.h>

static void print_place(const interop_location *location)
{
    const size_t floats = offsetof(interop_registers, floats), offset = location->registers[0];
    printf(" %s", location->is_indirect ? "*" : "");
    if (location->in_registers)
        printf("%c%zu", offset < floats ? 'x' : 'v', offset % floats / sizeof(uint64_t));
    else
        printf("sp+%u", location->stack_offset);
}

static bool print_places(graft_method *method)
{
    base_error error = {0};
    const interop_plan *plan = interop_plan_call(api_method(method), &error);
    if (!plan) return puts(error.message), false;
    for (uint32_t i = 0; i < plan->count; i++)
        print_place(&plan->parameters[i].location);
    if (plan->returns_hresult) print_place(&plan->result_argument);
    putchar('\n');
    return true;
}

int main(int count, char **words)
{
    if (count != 5) return EXIT_FAILURE;
    base_target_choose(base_target_find(words[1]));
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = words[2];
    options.interprets_framework = true;
    graft_error error = {0};
    graft_runtime *runtime = graft_runtime_create(&options, &error);
    graft_assembly *assembly = runtime ? graft_assembly_load_file(runtime, words[3], &error) : NULL;
    graft_type *type = assembly ? graft_type_find(assembly, "Signatures", &error) : NULL;
    bool is_well = type && vm_thread_stay_inside(NULL);
    for (long i = 0; is_well && i < strtol(words[4], NULL, 10); i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "take%ld", i);
        graft_method *method = graft_method_find(type, name, &error);
        is_well = method && print_places(method);
    }
    if (!is_well) puts(error.message);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
