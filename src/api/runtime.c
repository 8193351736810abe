/* Starting and stopping the runtime, and the hooks that tie its modules to each other and to the host. */
#include "api/api.h"

#include "app/framework.h"
#include "base/file.h"
#include "base/target.h"
#include "compiler/import.h"
#include "corelib/corelib.h"
#include "interop/interop.h"
#include "interpreter/interpreter.h"
#include "module/module.h"
#include "tier/tier.h"
#include "vm/hooks.h"
#include "vm/loader/binder.h"
#include "vm/loader/supplied.h"

#include <string.h>

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

graft_runtime api_runtime;

static bool was_created;
static bool was_shut_down;

const char *graft_version(void)
{
    return VERSION_TEXT(GRAFT_VERSION_MAJOR, GRAFT_VERSION_MINOR, GRAFT_VERSION_PATCH);
}

void graft_free(char *text)
{
    base_free(text);
}

/* ---- Calls to the host, which are made from outside ---- */

static const graft_options *host(void)
{
    static const graft_options no_callbacks = GRAFT_OPTIONS_INIT;
    return BASE_LOAD_ACQUIRE(&was_shut_down) ? &no_callbacks : &api_runtime.options;
}

typedef struct log_line {
    vm_log_level level;
    const char *message;
} log_line;

static void call_on_log(void *argument)
{
    const log_line *line = argument;
    const graft_options *options = host();
    if (options->on_log)
        options->on_log(options->user_data, (graft_log_level)line->level, line->message);
    else if (line->level != VM_LOG_INFORMATION)
        base_log_write(line->level == VM_LOG_ERROR, line->message);
}

static void log_message(vm_log_level level, const char *message)
{
    gc_run_outside(call_on_log, &(log_line){level, message});
}

typedef struct assembly_search {
    const char *name;
    graft_assembly *found;
} assembly_search;

static void call_on_missing_assembly(void *argument)
{
    assembly_search *search = argument;
    const graft_options *options = host();
    if (options->on_missing_assembly)
        search->found = options->on_missing_assembly(options->user_data, &api_runtime, search->name);
}

static vm_assembly *resolve_assembly(vm_context *context, const vm_assembly_name *name, base_error *error)
{
    (void)context;
    (void)error;
    assembly_search search = {name->name, NULL};
    bool is_satellite = name->culture && *name->culture;
    if (!is_satellite) gc_run_outside(call_on_missing_assembly, &search);
    return (vm_assembly *)search.found;
}

static void assembly_loaded(vm_assembly *assembly)
{
    if (host()->on_log)
        vm_log(VM_LOG_INFORMATION, "Loaded %s from %s", assembly->name,
               assembly->path ? assembly->path : "memory");
}

static void call_on_unhandled_exception(void *lent)
{
    api_runtime.options.on_unhandled_exception(api_runtime.options.user_data, lent);
}

static void unhandled_exception(obj_object *exception)
{
    /* After a refused exit, this exception is only how the thread unwinds. */
    static vm_corelib_name canceled = VM_CORELIB_CLASS("System.OperationCanceledException");
    if (BASE_LOAD_ACQUIRE(&api_runtime.exit_was_requested) && exception->class == vm_corelib_class(&canceled))
        return;
    if (host()->on_unhandled_exception) {
        gc_run_outside(call_on_unhandled_exception, (void *)&exception);
        return;
    }
    base_text text = {0};
    base_text_append(&text, "Unhandled exception. ");
    vm_exception_print(&text, exception);
    log_message(VM_LOG_ERROR, base_text_string(&text));
    base_text_free(&text);
}

static void call_on_exit(void *status)
{
    const graft_options *options = host();
    if (options->on_exit) options->on_exit(options->user_data, *(int *)status);
}

static void exit_requested(int status)
{
    gc_run_outside(call_on_exit, &status);
    BASE_STORE_RELAXED(&api_runtime.exit_status, status);
    BASE_STORE_RELEASE(&api_runtime.exit_was_requested, true);
}

/* ---- Start-up ---- */

static void fill_hooks(void)
{
    vm_hooks = (vm_hook_table){
        .first_entry = interp_first_entry(),
        .prepare = tier_prepare,
        .execute = interp_execute,
        .scrub_stack = interp_scrub_stack,
        .shipped_offset = module_shipped_offset,
        .build_marshalling = interop_build_stub,
        .native_call = interop_indirect_call,
        .native_entry = interop_callback_for_method,
        .resolve_assembly = resolve_assembly,
        .assembly_loaded = assembly_loaded,
        .unhandled_exception = unhandled_exception,
        .exits_after_unhandled = host()->exit_after_unhandled_exception != 0,
        .exit_requested = exit_requested,
        .log = log_message,
    };
}

/* The host's properties come last, and so win. */
static bool start_corelib(const graft_options *options, const char *base_directory, base_error *error)
{
    char *directory = base_path_as_shown(base_path_join(base_directory, ""));
    const corelib_property own[] = {
        {"APP_CONTEXT_BASE_DIRECTORY", directory},
        {"RUNTIME_IDENTIFIER", base_target_host()->runtime_identifier},
    };
    const graft_linked_app *app = api_linked_app();
    size_t count = BASE_COUNT(own) + app->property_count + options->property_count;
    corelib_property *properties = base_allocate_array(count, sizeof *properties);
    bool started = properties && directory;
    if (started) {
        memcpy(properties, own, sizeof own);
        corelib_property *next = properties + BASE_COUNT(own);
        for (size_t i = 0; i < app->property_count; i++)
            *next++ = (corelib_property){app->properties[i].name, app->properties[i].value};
        for (size_t i = 0; i < options->property_count; i++)
            *next++ = (corelib_property){options->properties[i].name, options->properties[i].value};
        started = corelib_start(properties, count, error);
    } else {
        base_fail_out_of_memory(error);
    }
    base_free(properties);
    base_free(directory);
    return started;
}

static bool start(const graft_options *options, const char *base_directory, const char *framework,
                  base_error *error)
{
    if (!api_start_collector(options->pages, error)) return false;
    if (BASE_EXCHANGE(&was_created, true))
        return base_fail(error, BASE_ERROR_INVALID_OPERATION, "A process can create only one runtime");
    api_runtime.options = *options;
    fill_hooks();
    if (!vm_thread_attach(error)) return false;
    VM_SCOPE;
    vm_enter(vm_thread_current());
    vm_thread_current()->forbids_managed_code = base_target_is_foreign();
    return ir_import_register(error) && corelib_register(error) && vm_loader_start(framework, error) &&
           vm_binder_add_directory(base_directory, error) &&
           interop_library_add_directory(base_directory, error) &&
           api_add_managed_library(base_directory, error) &&
           (base_target_is_foreign() ||
            (api_add_first_modules(options, error) && start_corelib(options, base_directory, error)));
}

static char *choose_base_directory(const graft_options *options)
{
    if (options->base_directory) return base_path_absolute(options->base_directory);
    char *executable = base_executable_path();
    char *directory = executable ? base_path_directory(executable) : base_path_absolute(".");
    base_free(executable);
    return directory;
}

/* A host that was built against an older header passes fewer fields. */
static bool read_options(const graft_options *given, graft_options *options, base_error *error)
{
    if (!given) return true;
    if (given->size < offsetof(graft_options, on_exit) + sizeof given->on_exit ||
        given->size > sizeof *options)
        return base_fail(
            error, BASE_ERROR_ARGUMENT,
            "The options do not start from GRAFT_OPTIONS_INIT, or are for a later version than %s",
            graft_version());
    memcpy(options, given, given->size);
    for (size_t i = 0; i < options->property_count; i++)
        if (!options->properties || !options->properties[i].name || !options->properties[i].value)
            return base_fail(error, BASE_ERROR_ARGUMENT, "Property %zu lacks a name or a value", i);
    return true;
}

static char *find_framework(const graft_options *options, const char *base_directory, base_error *error)
{
    char *corelib = options->framework_directory ? NULL : base_path_join(base_directory, APP_CORELIB_FILE);
    bool is_supplied = corelib && vm_supplied_has(corelib);
    base_free(corelib);
    char *found = is_supplied ? base_copy_string(base_directory)
                              : app_find_framework(options->framework_directory, base_directory, NULL, error);
    if (!found && is_supplied)
        base_fail_out_of_memory(error);
    else if (!found && !options->framework_directory && (options->linked_app || options->on_read_file))
        base_error_add_context(error, "Neither on_read_file nor the linked app has " APP_CORELIB_FILE);
    return found;
}

static bool create(const graft_options *given, base_error *error)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    tier_settings tiering;
    if (!read_options(given, &options, error) || !tier_get_settings(&tiering, error)) return false;
    char *base_directory = choose_base_directory(&options);
    if (!base_directory) return base_fail_out_of_memory(error);
    /* A second runtime is refused, and must leave the first one's files alone. */
    bool is_linked = BASE_LOAD_ACQUIRE(&was_created) || api_link(&options, base_directory, error);
    char *framework = is_linked ? find_framework(&options, base_directory, error) : NULL;
    bool started = framework && start(&options, base_directory, framework, error);
    base_free(framework);
    base_free(base_directory);
    return started;
}

graft_runtime *graft_runtime_create(const graft_options *options, graft_error *error)
{
    VM_SCOPE;
    base_error cause;
    if (!create(options, &cause)) {
        if (vm_thread_current()) vm_enter(vm_thread_current()); /* The cause may be an exception. */
        api_fail_with(error, &cause);
        return NULL;
    }
    BASE_STORE_RELEASE(&api_runtime.is_running, true);
    return &api_runtime;
}

int graft_runtime_shutdown(graft_runtime *runtime)
{
    VM_SCOPE;
    if (api_enter(runtime, NULL)) return corelib_exit_code();
    corelib_stop();
    vm_exception_take();
    graft_debugger_close(runtime);
    gc_check_now();
    BASE_STORE_RELEASE(&runtime->is_running, false);
    BASE_STORE_RELEASE(&was_shut_down, true);
    api_stop_reading_files();
    return corelib_exit_code();
}

const char *graft_runtime_framework_directory(graft_runtime *runtime)
{
    return runtime ? vm_framework_directory() : NULL;
}

static bool add_path(graft_path_kind kind, const char *path, base_error *error)
{
    switch (kind) {
    case GRAFT_PATH_ASSEMBLY_FILE: return vm_binder_add_file(path, error);
    case GRAFT_PATH_ASSEMBLY_DIRECTORY: return vm_binder_add_directory(path, error);
    case GRAFT_PATH_NATIVE_DIRECTORY: return interop_library_add_directory(path, error);
    case GRAFT_PATH_FRAMEWORK_DIRECTORY: return vm_binder_add_framework(path, error);
    }
    return base_fail(error, BASE_ERROR_ARGUMENT, "%d is not a graft_path_kind", (int)kind);
}

graft_status graft_runtime_add_path(graft_runtime *runtime, graft_path_kind kind, const char *path,
                                    graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(runtime && path, error);
    if (status) return status;
    char *absolute = base_path_absolute(path);
    base_error cause;
    bool added = absolute ? add_path(kind, absolute, &cause) : base_fail_out_of_memory(&cause);
    base_free(absolute);
    return added ? GRAFT_OK : api_fail_with(error, &cause);
}

graft_status graft_function_register(graft_runtime *runtime, const char *name, graft_function function,
                                     graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(runtime && name && function, error);
    if (status) return status;
    base_error cause;
    return interop_host_register(name, (void *)function, &cause) ? GRAFT_OK : api_fail_with(error, &cause);
}
