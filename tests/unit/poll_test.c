/* A poll's hook can walk the stack, ask for another poll, and throw. */
#include "check.h"
#include "graft.h"

#include "vm/exceptions/exception.h"
#include "vm/threads/poll.h"
#include "vm/threads/stack.h"
#include "vm/types/method.h"

enum {
    SAMPLES = 5
};

static int samples;

static void request_polls(void)
{
    vm_poll_request(vm_thread_current(), VM_POLL_SAMPLER);
}

static void sample(vm_thread *thread)
{
    vm_frame frame = {0};
    REQUIRE(vm_stack_next(&frame));
    if (strcmp(frame.method->name, "Spin") == 0) {
        samples++;
        REQUIRE(vm_stack_next(&frame));
        CHECK_STRING(frame.method->name, "IsInterrupted");
    }
    vm_poll_request(thread, samples < SAMPLES ? VM_POLL_SAMPLER : VM_POLL_WATCHDOG);
}

static void interrupt(vm_thread *thread BASE_UNUSED)
{
    vm_throw_new("System.TimeoutException", "Too long");
}

int main(void)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = check_environment("GRAFT_TEST_FRAMEWORK");
    graft_runtime *runtime = graft_runtime_create(&options, NULL);
    graft_function_register(runtime, "request_polls", request_polls, NULL);
    graft_assembly *assembly =
        graft_assembly_load_file(runtime, check_environment("GRAFT_TEST_ASSEMBLY"), NULL);
    graft_method *method =
        graft_method_find(graft_type_find(assembly, "Spinner", NULL), "IsInterrupted", NULL);
    vm_poll_set_hook(VM_POLL_SAMPLER, sample);
    vm_poll_set_hook(VM_POLL_WATCHDOG, interrupt);
    graft_value result = {0};
    CHECK_EQUAL(graft_call(method, NULL, 0, &result, NULL), GRAFT_OK);
    CHECK(result.boolean);
    CHECK_EQUAL(samples, SAMPLES);
    return check_finish();
}
