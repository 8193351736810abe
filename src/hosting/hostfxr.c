/* What libhostfxr exports: the life of host contexts.
 *
 * The first context says how the runtime is to start, and does so when it is first asked for code. Until it
 * has, or is closed, opening another waits. Later ones only check their file against the first. As in .NET,
 * one context is for one thread at a time. */
#include "hosting/context.h"

#include "base/file.h"
#include "base/thread.h"

#include <string.h>
#include <strings.h>

static base_mutex lock = BASE_MUTEX_INIT;
static base_condition first_has_settled = BASE_CONDITION_INIT;
static hosting_context *open_contexts;
static bool first_is_pending;
static hosting_context *running; /* The first, once it has tried to start the runtime. It is never freed. */
static graft_runtime *runtime;   /* NULL if that failed. */

static hosting_status fail_out_of_memory(void)
{
    return hosting_fail(HOSTING_OUT_OF_MEMORY, "Out of memory");
}

/* ---- Opening and closing ---- */

static void settle_first(hosting_context *starter, graft_runtime *started)
{
    base_mutex_lock(&lock);
    BASE_STORE_RELEASE(&runtime, started);
    BASE_STORE_RELEASE(&running, starter);
    first_is_pending = false;
    base_condition_broadcast(&first_has_settled);
    base_mutex_unlock(&lock);
}

static hosting_status open_context(const hosting_request *request, hosting_context **handle)
{
    base_mutex_lock(&lock);
    while (first_is_pending)
        base_condition_wait(&first_has_settled, &lock);
    const hosting_context *first = running;
    first_is_pending = !first;
    base_mutex_unlock(&lock);
    if (first && !runtime) return hosting_fail(HOSTING_INVALID_STATE, "The runtime failed to start");
    if (first && request->app_path)
        return hosting_fail(HOSTING_INVALID_STATE,
                            "The runtime is running, and cannot start again for an app");

    hosting_status status = hosting_context_new(request, first, handle);
    if (status < 0) {
        if (!first) settle_first(NULL, NULL);
        return status;
    }
    base_mutex_lock(&lock);
    (*handle)->next = open_contexts;
    open_contexts = *handle;
    base_mutex_unlock(&lock);
    return status;
}

static bool is_open(const hosting_context *handle, bool closes)
{
    base_mutex_lock(&lock);
    hosting_context **link = &open_contexts;
    while (*link && *link != handle)
        link = &(*link)->next;
    bool is_found = *link != NULL;
    if (is_found && closes) *link = (*link)->next;
    base_mutex_unlock(&lock);
    if (handle && !is_found) hosting_report("The host context is closed, or is none");
    return is_found;
}

hosting_status hostfxr_close(hosting_context *handle)
{
    if (!is_open(handle, true)) return HOSTING_INVALID_ARGUMENT;
    const hosting_context *first = BASE_LOAD_ACQUIRE(&running);
    if (!first) settle_first(NULL, NULL);
    if (handle != first) hosting_context_free(handle);
    return HOSTING_SUCCESS;
}

hosting_status hostfxr_initialize_for_runtime_config(const hosting_text *path,
                                                     const hosting_parameters *parameters,
                                                     hosting_context **handle)
{
    if (!path || !handle) return HOSTING_INVALID_ARGUMENT;
    *handle = NULL;
    HOSTING_READER reader = {0};
    hosting_request request = {.config_path = hosting_read(&reader, path),
                               .dotnet_root =
                                   parameters ? hosting_read(&reader, parameters->dotnet_root) : NULL};
    return reader.has_failed ? fail_out_of_memory() : open_context(&request, handle);
}

/* [exec] [OPTION VALUE]... APP.dll [ARGUMENT]... */
static hosting_status read_command_line(int count, const char **words, hosting_request *request)
{
    bool is_exec = strcasecmp(words[0], "exec") == 0;
    int next = is_exec;
    for (; next + 1 < count && strncmp(words[next], "--", 2) == 0; next += 2) {
        if (strcasecmp(words[next], "--runtimeconfig") == 0)
            request->config_path = words[next + 1];
        else if (strcasecmp(words[next], "--depsfile") == 0)
            request->deps_path = words[next + 1];
        else
            return hosting_fail(HOSTING_INVALID_ARGUMENT, "The option %s is not supported", words[next]);
    }
    if (next == count) return hosting_fail(HOSTING_INVALID_ARGUMENT, "The command line names no app");
    const char *extension = base_path_extension(words[next]);
    if ((strcasecmp(extension, ".dll") != 0 && strcasecmp(extension, ".exe") != 0) ||
        !base_file_exists(words[next]))
        return hosting_fail(next ? HOSTING_INVALID_ARGUMENT : HOSTING_NOT_RUNNABLE,
                            "The app %s does not exist, or is no .dll or .exe", words[next]);
    request->app_path = words[next];
    request->arguments = words + next + 1;
    request->argument_count = count - next - 1;
    return HOSTING_SUCCESS;
}

static bool are_words(int count, const hosting_text **words)
{
    bool are_there = count > 0 && words;
    for (int i = 0; are_there && i < count; i++)
        are_there = words[i] != NULL;
    return are_there;
}

hosting_status hostfxr_initialize_for_dotnet_command_line(int count, const hosting_text **words,
                                                          const hosting_parameters *parameters,
                                                          hosting_context **handle)
{
    if (!are_words(count, words) || !handle) return HOSTING_INVALID_ARGUMENT;
    *handle = NULL;
    HOSTING_READER reader = {0};
    hosting_request request = {.dotnet_root =
                                   parameters ? hosting_read(&reader, parameters->dotnet_root) : NULL};
    const char **line = hosting_read_all(&reader, count, words);
    hosting_status status =
        reader.has_failed ? fail_out_of_memory() : read_command_line(count, line, &request);
    return status ? status : open_context(&request, handle);
}

/* ---- Properties ---- */

/* NULL stands for the one that started the runtime. */
static hosting_status find_context(hosting_context **handle)
{
    if (*handle) return is_open(*handle, false) ? HOSTING_SUCCESS : HOSTING_INVALID_ARGUMENT;
    *handle = BASE_LOAD_ACQUIRE(&running);
    return *handle && runtime ? HOSTING_SUCCESS
                              : hosting_fail(HOSTING_INVALID_STATE, "The runtime has not been started");
}

hosting_status hostfxr_get_runtime_property_value(hosting_context *handle, const hosting_text *name,
                                                  const hosting_text **value)
{
    if (!name || !value) return HOSTING_INVALID_ARGUMENT;
    *value = NULL;
    hosting_status status = find_context(&handle);
    if (status) return status;
    HOSTING_READER reader = {0};
    const char *wanted = hosting_read(&reader, name);
    if (reader.has_failed) return fail_out_of_memory();
    *value = hosting_text_of(hosting_context_get(handle, wanted));
    return *value ? HOSTING_SUCCESS : HOSTING_PROPERTY_NOT_FOUND;
}

hosting_status hostfxr_set_runtime_property_value(hosting_context *handle, const hosting_text *name,
                                                  const hosting_text *value)
{
    if (!name || !is_open(handle, false)) return HOSTING_INVALID_ARGUMENT;
    HOSTING_READER reader = {0};
    graft_property given = {hosting_read(&reader, name), hosting_read(&reader, value)};
    if (BASE_LOAD_ACQUIRE(&running))
        return hosting_fail(HOSTING_INVALID_ARGUMENT, "%s cannot be set, since the runtime has started",
                            given.name);
    return !reader.has_failed && hosting_context_set(handle, given.name, given.value) ? HOSTING_SUCCESS
                                                                                      : fail_out_of_memory();
}

hosting_status hostfxr_get_runtime_properties(hosting_context *handle, size_t *count,
                                              const hosting_text **names, const hosting_text **values)
{
    if (!count) return HOSTING_INVALID_ARGUMENT;
    size_t room = *count;
    hosting_status status = find_context(&handle);
    *count = status ? 0 : handle->properties.count;
    if (status) return status;
    if (room < *count || !names || !values) return HOSTING_BUFFER_TOO_SMALL;
    for (size_t i = 0; i < *count; i++) {
        names[i] = hosting_text_of(handle->properties.items[i].name);
        values[i] = hosting_text_of(handle->properties.items[i].value);
    }
    return HOSTING_SUCCESS;
}

/* ---- Running code ---- */

static hosting_status start_once(hosting_context *context)
{
    if (BASE_LOAD_ACQUIRE(&running))
        return runtime ? HOSTING_SUCCESS
                       : hosting_fail(HOSTING_INVALID_ARGUMENT, "The runtime failed to start");
    graft_runtime *started = NULL;
    hosting_start(context->properties.items, context->properties.count, context->home, &started);
    settle_first(context, started);
    return started ? HOSTING_SUCCESS : HOSTING_START_FAILURE;
}

hosting_status hostfxr_get_runtime_delegate(hosting_context *handle, int kind, void **function)
{
    /* CoreLib has the code. The first five kinds are for COM and C++/CLI. */
    static const char *const methods[] = {
        [5] = "LoadAssemblyAndGetFunctionPointer", "GetFunctionPointer", "LoadAssembly", "LoadAssemblyBytes"};
    if (!function) return HOSTING_INVALID_ARGUMENT;
    *function = NULL;
    if (kind < 0 || (size_t)kind >= BASE_COUNT(methods)) return HOSTING_INVALID_ARGUMENT;
    hosting_status status = find_context(&handle);
    if (!status) status = start_once(handle);
    if (status) return status;
    if (!methods[kind])
        return hosting_fail(handle->app_path ? HOSTING_UNSUPPORTED_SCENARIO : HOSTING_UNKNOWN_DELEGATE,
                            "Delegates of kind %d are for COM or C++/CLI, which are not supported", kind);
    return coreclr_create_delegate(runtime, 0, "System.Private.CoreLib",
                                   "Internal.Runtime.InteropServices.ComponentActivator", methods[kind],
                                   function);
}

hosting_status hostfxr_run_app(hosting_context *handle)
{
    if (!is_open(handle, false) || !handle->app_path) return HOSTING_INVALID_ARGUMENT;
    hosting_status status = start_once(handle);
    if (status) return status;
    unsigned exit_code;
    if (coreclr_execute_assembly(runtime, 0, (int)handle->arguments.count, handle->arguments.items,
                                 handle->app_path, &exit_code))
        return HOSTING_RUN_FAILURE;
    return graft_runtime_shutdown(runtime);
}

hosting_status hostfxr_main_startupinfo(int count, const hosting_text **words,
                                        const hosting_text *host_path BASE_UNUSED,
                                        const hosting_text *dotnet_root, const hosting_text *app_path)
{
    if (!are_words(count, words) || !app_path) return HOSTING_INVALID_ARGUMENT;
    HOSTING_READER reader = {0};
    hosting_request request = {.app_path = hosting_read(&reader, app_path),
                               .dotnet_root = hosting_read(&reader, dotnet_root),
                               .arguments = hosting_read_all(&reader, count - 1, words + 1),
                               .argument_count = count - 1};
    if (reader.has_failed) return fail_out_of_memory();
    hosting_context *context = NULL;
    hosting_status status = open_context(&request, &context);
    if (status) return status;
    status = hostfxr_run_app(context);
    hostfxr_close(context);
    return status;
}
