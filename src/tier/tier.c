#include "tier/tier.h"

#include "compiler/build.h"
#include "compiler/import.h"
#include "interpreter/interpreter.h"
#include "vm/exception.h"
#include "vm/hooks.h"
#include "vm/initializer.h"

#include <errno.h>

static interp_code *compile_in(base_arena *scratch, vm_method *method, base_error *error)
{
    jmp_buf out_of_memory;
    scratch->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    ir_function *function = ir_function_new(scratch, method);
    function->fixed_slots = true;
    return ir_import(function, NULL, error) ? interp_compile(function, error) : NULL;
}

static void release_code(void *code)
{
    interp_code_free(code);
}

/* Threads may race to compile a method. The first to finish wins. */
static const void *install_first_code(vm_method *method, base_error *error)
{
    base_arena scratch = {0};
    interp_code *code = compile_in(&scratch, method, error);
    base_arena_free(&scratch);
    if (!code) return NULL;
    if (!vm_context_on_free(method->context, release_code, code)) {
        interp_code_free(code);
        base_fail_out_of_memory(error);
        return NULL;
    }
    const void *current = vm_hooks.first_entry;
    const void *entry = interp_code_entry(code);
    return BASE_COMPARE_EXCHANGE(&method->entry, &current, entry) ? entry : current;
}

static const void *prepare(vm_method *method)
{
    if (!vm_assembly_initialize(method->module->assembly)) return NULL;
    const void *entry = BASE_LOAD_ACQUIRE(&method->entry);
    if (entry != vm_hooks.first_entry) return entry;

    base_error error;
    entry = install_first_code(method, &error);
    if (!entry) vm_throw_error(&error);
    return entry;
}

const void *tier_prepare(vm_method *method)
{
    int saved_errno = errno;
    const void *entry = prepare(method);
    errno = saved_errno;
    return entry;
}
