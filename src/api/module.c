/* Native modules. */
#include "module/module.h"
#include "api/api.h"
#include "vm/hooks.h"

/* One that is missing or does not fit costs only speed. */
static void open_framework_module(void)
{
    char *path = api_find_companion(GRAFT_FRAMEWORK_MODULE_FILE);
    base_error error;
    if (!path)
        vm_log(VM_LOG_INFORMATION,
               "The framework will be interpreted: " GRAFT_FRAMEWORK_MODULE_FILE " was not found");
    else if (module_open(path, &error))
        vm_log(VM_LOG_INFORMATION, "Opened the framework's native module %s", path);
    else
        vm_log(VM_LOG_WARNING, "warning: the framework will be interpreted: %s", error.message);
    base_free(path);
}

bool api_add_first_modules(const graft_options *options, base_error *error)
{
    const graft_linked_app *app = api_linked_app();
    if (options->framework_module && !module_add(options->framework_module, error)) return false;
    if (!options->framework_module && !options->interprets_framework && app->opens_libraries &&
        !app->module_count)
        open_framework_module();
    for (size_t i = 0; i < app->module_count; i++)
        if (!module_add(app->modules[i], error)) return false;
    return true;
}

static graft_module *module_or_failure(native_module *module, const base_error *cause, graft_error *error)
{
    if (!module) api_fail_with(error, cause);
    return (graft_module *)module;
}

graft_module *graft_module_open(graft_runtime *runtime, const char *path, graft_error *error)
{
    VM_SCOPE;
    base_error cause;
    if (api_enter(runtime && path, error)) return NULL;
    if (!api_linked_app()->opens_libraries) {
        api_fail(error, GRAFT_ERROR_NOT_SUPPORTED,
                 "%s cannot be opened by a statically linked app: link the module in", path);
        return NULL;
    }
    return module_or_failure(module_open(path, &cause), &cause, error);
}

graft_module *graft_module_add(graft_runtime *runtime, const graft_module_image *image, graft_error *error)
{
    VM_SCOPE;
    base_error cause;
    if (api_enter(runtime && image, error)) return NULL;
    return module_or_failure(module_add(image, &cause), &cause, error);
}

graft_status graft_module_survey(graft_module *module, graft_assembly *assembly, size_t *compiled,
                                 size_t *usable, graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(module && assembly && compiled && usable, error);
    if (status) return status;
    module_survey survey = module_take_survey((native_module *)module, (vm_assembly *)assembly, NULL);
    *compiled = survey.compiled;
    *usable = survey.usable;
    return GRAFT_OK;
}
