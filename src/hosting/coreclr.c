/* What libcoreclr exports. */
#include "hosting/hosting.h"

#include "api/api.h"
#include "interop/interop.h"
#include "vm/loader/patch.h"

#include <string.h>

#define INVALID_ARGUMENT ((hosting_status)0x80070057)
#define NULL_POINTER ((hosting_status)0x80004003)
#define UNEXPECTED ((hosting_status)0x8000FFFF)
#define AMBIGUOUS_MATCH ((hosting_status)0x8000211D)
#define MISSING_METHOD ((hosting_status)0x80131513)
#define INVALID_OPERATION ((hosting_status)0x80131022)

enum {
    ONLY_DOMAIN = 1
};

hosting_status coreclr_initialize(const char *executable BASE_UNUSED, const char *domain_name BASE_UNUSED,
                                  int count, const char **names, const char **values, void **host,
                                  unsigned *domain)
{
    bool has_arguments = host && domain && (count == 0 || (count > 0 && names && values));
    for (int i = 0; has_arguments && i < count; i++)
        has_arguments = names[i] && values[i];
    if (!has_arguments) return hosting_fail(INVALID_ARGUMENT, "%s: a required argument is NULL", __func__);
    graft_property *properties = base_allocate_array((size_t)count, sizeof *properties);
    if (!properties) return hosting_fail(HOSTING_OUT_OF_MEMORY, "Out of memory");
    for (int i = 0; i < count; i++)
        properties[i] = (graft_property){names[i], values[i]};
    graft_runtime *runtime = NULL;
    hosting_status status = hosting_start(properties, (size_t)count, NULL, &runtime);
    base_free(properties);
    if (status) return status;
    *host = runtime;
    *domain = ONLY_DOMAIN;
    return HOSTING_SUCCESS;
}

/* .NET throws, and answers with the exception's HResult. */
static hosting_status fail_with_exception(void)
{
    static vm_corelib_name result = VM_CORELIB_FIELD("System.Exception", "_HResult");
    graft_error error;
    api_fail_with_exception(&error);
    obj_object *exception = vm_thread_current()->exception_for_host;
    const hosting_status *status = vm_class_derives_from(exception->class, vm_known.exception)
                                       ? vm_corelib_field_in(exception, &result)
                                       : NULL;
    vm_exception_take();
    return hosting_fail(status && *status < 0 ? *status : UNEXPECTED, "%s", error.message);
}

static hosting_status fail_with(const base_error *cause)
{
    if (!vm_exception_is_pending()) vm_throw_error(cause);
    return fail_with_exception();
}

/* ---- Functions for the engine to call ---- */

/* The name may have a version and the like, so CoreLib parses it. Throws. */
static vm_class *find_class(const char *assembly_name, const char *type_name)
{
    base_text name = {0};
    base_text_printf(&name, "%s, %s", type_name, assembly_name);
    vm_class *class = NULL;
    if (name.failed)
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    else
        class = interop_class_from_name(vm_corelib(), name.data, name.length);
    base_text_free(&name);
    return class;
}

/* In the class or its nearest ancestor that has the name. */
static hosting_status find_method(vm_class *class, const char *name, vm_method **found)
{
    base_error cause;
    *found = NULL;
    for (vm_class *owner = class; owner && !*found; owner = owner->parent) {
        for (uint32_t i = 0; i < vm_class_method_count(owner); i++) {
            vm_method *method = vm_class_method_at(owner, i, &cause);
            if (!method) return fail_with(&cause);
            if (strcmp(vm_method_current_name(method), name) != 0 || vm_method_is_removed(method)) continue;
            if (*found) return hosting_fail(AMBIGUOUS_MATCH, "%s::%s is overloaded", class->name, name);
            *found = method;
        }
    }
    if (*found && vm_method_is_static(*found) && !vm_method_is_open(*found)) return HOSTING_SUCCESS;
    return hosting_fail(MISSING_METHOD, "%s has no static method %s that is not generic", class->name, name);
}

hosting_status coreclr_create_delegate(void *host, unsigned domain BASE_UNUSED, const char *assembly_name,
                                       const char *type_name, const char *method_name, void **function)
{
    if (!function) return hosting_fail(NULL_POINTER, "%s: there is no place for the result", __func__);
    *function = NULL;
    VM_SCOPE;
    graft_error error;
    graft_status refusal = api_enter(host && assembly_name && type_name && method_name, &error);
    if (refusal)
        return hosting_fail(refusal == GRAFT_ERROR_ARGUMENT ? INVALID_ARGUMENT : INVALID_OPERATION, "%s",
                            error.message);
    vm_class *class = find_class(assembly_name, type_name);
    vm_method *method = NULL;
    hosting_status status = class ? find_method(class, method_name, &method) : fail_with_exception();
    if (status) return status;
    *function = interop_callback_for_method(method);
    return *function ? HOSTING_SUCCESS : fail_with_exception();
}

/* ---- Running an app ---- */

static hosting_status load_program(const char *path, graft_assembly **program)
{
    VM_SCOPE;
    graft_error error;
    if (api_enter(true, &error)) return hosting_fail(INVALID_OPERATION, "%s", error.message);
    base_error cause;
    vm_assembly *assembly = vm_assembly_load_file(vm_context_default(), path, &cause);
    *program = (graft_assembly *)assembly;
    return assembly && vm_assembly_entry_point(assembly, &cause) ? HOSTING_SUCCESS : fail_with(&cause);
}

hosting_status coreclr_execute_assembly(void *host, unsigned domain BASE_UNUSED, int count,
                                        const char **arguments, const char *path, unsigned *exit_code)
{
    if (!host || !path || !exit_code)
        return hosting_fail(INVALID_ARGUMENT, "%s: a required argument is NULL", __func__);
    *exit_code = (unsigned)-1;
    graft_assembly *program = NULL;
    hosting_status status = load_program(path, &program);
    if (status) return status;
    graft_error error;
    int result = 0;
    if (graft_assembly_run_main(program, count, arguments, &result, &error))
        return hosting_fail(error.status == GRAFT_ERROR_ARGUMENT ? INVALID_ARGUMENT : UNEXPECTED, "%s",
                            error.message);
    *exit_code = (unsigned)result;
    return HOSTING_SUCCESS;
}

hosting_status coreclr_shutdown_2(void *host, unsigned domain BASE_UNUSED, int *exit_code)
{
    if (!host) return hosting_fail(INVALID_ARGUMENT, "%s: a required argument is NULL", __func__);
    int result = graft_runtime_shutdown(host);
    if (exit_code) *exit_code = result;
    return HOSTING_SUCCESS;
}

hosting_status coreclr_shutdown(void *host, unsigned domain)
{
    return coreclr_shutdown_2(host, domain, NULL);
}
