/* Loading assemblies, and running a program's Main. */
#include "api/api.h"

#include "corelib/corelib.h"

static graft_assembly *loaded(vm_assembly *assembly, const base_error *cause, graft_error *error)
{
    if (!assembly) api_fail_with(error, cause);
    return (graft_assembly *)assembly;
}

graft_assembly *api_load_bytes(vm_context *context, const void *bytes, size_t size, const void *symbols,
                               size_t symbols_size, graft_error *error)
{
    base_error cause;
    return loaded(
        vm_assembly_load_bytes(context, bytes, size, symbols, symbols_size, "assembly in memory", &cause),
        &cause, error);
}

graft_assembly *api_load_file(vm_context *context, const char *path, graft_error *error)
{
    base_error cause;
    return loaded(vm_assembly_load_file(context, path, &cause), &cause, error);
}

graft_assembly *graft_assembly_load(graft_runtime *runtime, const void *bytes, size_t size,
                                    const void *symbols, size_t symbols_size, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime && bytes, error)) return NULL;
    return api_load_bytes(vm_context_default(), bytes, size, symbols, symbols_size, error);
}

graft_assembly *graft_assembly_load_file(graft_runtime *runtime, const char *path, graft_error *error)
{
    VM_SCOPE;
    return api_enter(runtime && path, error) ? NULL : api_load_file(vm_context_default(), path, error);
}

graft_assembly *graft_assembly_find(graft_runtime *runtime, const char *name, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime && name, error)) return NULL;
    base_error cause;
    vm_assembly_name any_version = {.name = name, .version = {-1, -1, -1, -1}};
    return loaded(vm_assembly_bind(vm_context_default(), &any_version, NULL, &cause), &cause, error);
}

graft_status graft_assembly_run_main(graft_assembly *assembly, int argument_count,
                                     const char *const *arguments, int *exit_status, graft_error *error)
{
    VM_SCOPE;
    bool has_arguments = argument_count == 0 || (argument_count > 0 && arguments);
    for (int i = 0; has_arguments && i < argument_count; i++)
        has_arguments = arguments[i] != NULL;
    graft_status status = api_enter(assembly && has_arguments, error);
    if (status) return status;

    vm_assembly *program = (vm_assembly *)assembly;
    base_error cause;
    vm_method *entry_point = vm_assembly_entry_point(program, &cause);
    if (!entry_point) return api_fail_with(error, &cause);

    int result = 0;
    BASE_STORE_RELEASE(&api_runtime.exit_was_requested, false);
    bool finished = corelib_run_main(entry_point, program->path ? program->path : program->name,
                                     argument_count, arguments, &result);
    if (BASE_LOAD_ACQUIRE(&api_runtime.exit_was_requested)) {
        vm_exception_take();
        result = BASE_LOAD_RELAXED(&api_runtime.exit_status);
    } else if (!finished) {
        return api_fail_with_exception(error);
    }
    if (exit_status) *exit_status = result;
    return GRAFT_OK;
}
