/* Starting the runtime from the properties that .NET's own is started with. */
#include "hosting/hosting.h"

#include "app/framework.h"
#include "app/layout.h"
#include "base/file.h"
#include "base/scratch.h"
#include "base/system.h"
#include "base/target.h"
#include "vm/hooks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MODULES_PROPERTY "Graft.NativeModule"
#define FAILED ((hosting_status)0x80004005)
#define ALREADY_STARTED ((hosting_status)0x80131022)

typedef BASE_VECTOR(const char *) path_list;

typedef struct starter {
    const graft_property *properties;
    size_t count;
    const char *home;
    base_arena *arena;
    const char *own_directory; /* This library's. */
    graft_runtime *runtime;
    graft_error error;
} starter;

/* ---- The end of the process ---- */

static bool has_unhandled_exception;

static void report_unhandled(void *user_data BASE_UNUSED, graft_object *exception)
{
    char *text = graft_object_to_string(exception, NULL);
    if (!text) text = graft_type_name(graft_object_type(exception));
    (void)fprintf(stderr, "Unhandled exception. %s\n", text ? text : "");
    graft_free(text);
    BASE_STORE_RELEASE(&has_unhandled_exception, true);
}

/* An engine's crash handler waits for the signal. */
static void end_process(void *user_data BASE_UNUSED, int status)
{
    if (status == VM_ABORT_STATUS && BASE_LOAD_ACQUIRE(&has_unhandled_exception)) abort();
    exit(status);
}

static void log_message(void *user_data BASE_UNUSED, graft_log_level level, const char *message)
{
    if (level != GRAFT_LOG_INFORMATION) hosting_report(message);
}

/* ---- Properties ---- */

static const char *find_property(const starter *self, const char *name)
{
    for (size_t i = self->count; i-- > 0;)
        if (strcmp(self->properties[i].name, name) == 0) return self->properties[i].value;
    return NULL;
}

static path_list paths_in(const starter *self, const char *property)
{
    path_list paths = {0};
    size_t length;
    const char separator[] = {base_target_host()->list_separator, '\0'};
    for (const char *rest = find_property(self, property); rest && *(rest += strspn(rest, separator));
         rest += length) {
        length = strcspn(rest, separator);
        BASE_PUSH(self->arena, paths, base_arena_copy_text(self->arena, rest, length));
    }
    return paths;
}

static bool check_supported(const starter *self, base_error *error)
{
    static const char *const callbacks[] = {"PINVOKE_OVERRIDE", "BUNDLE_PROBE"};
    for (size_t i = 0; i < BASE_COUNT(callbacks); i++)
        if (find_property(self, callbacks[i]))
            return base_fail(error, BASE_ERROR_NOT_SUPPORTED, "The property %s is not supported",
                             callbacks[i]);
    return true;
}

/* .NET takes CoreLib from its own folder, so the list need not have it. */
static const char *find_framework(const starter *self, path_list trusted, base_error *error)
{
    const char *named = NULL;
    for (uint32_t i = 0; i < trusted.count && !named; i++)
        if (strcmp(base_path_name(trusted.items[i]), APP_CORELIB_FILE) == 0)
            named = base_scratch_keep(self->arena, base_path_directory(trusted.items[i]));
    char *found = app_find_framework(named, self->own_directory, NULL, error);
    return found ? base_scratch_keep(self->arena, found) : NULL;
}

static bool add_path(starter *self, graft_path_kind kind, const char *path)
{
    return graft_runtime_add_path(self->runtime, kind, path, &self->error) == GRAFT_OK;
}

static bool add_paths(starter *self, graft_path_kind kind, const char *property)
{
    path_list paths = paths_in(self, property);
    for (uint32_t i = 0; i < paths.count; i++)
        if (!add_path(self, kind, paths.items[i])) return false;
    return true;
}

/* The framework's folder is searched anyway. Godot lists every file of its folder, DLL or not. */
static bool add_trusted(starter *self, path_list trusted, const char *framework)
{
    for (uint32_t i = 0; i < trusted.count; i++) {
        const char *path = trusted.items[i];
        const char *directory = base_scratch_keep(self->arena, base_path_directory(path));
        if (strcmp(directory, framework) != 0 && strcasecmp(base_path_extension(path), ".dll") == 0 &&
            base_file_exists(path) && !add_path(self, GRAFT_PATH_ASSEMBLY_FILE, path))
            return false;
    }
    return true;
}

/* Graft always sets it. Without it, AppContext answers with the entry assembly's folder. */
static bool forget_base_directory(starter *self)
{
    graft_error *error = &self->error;
    graft_assembly *corelib = graft_assembly_find(self->runtime, "System.Private.CoreLib", error);
    graft_type *type = corelib ? graft_type_find(corelib, "System.AppContext", error) : NULL;
    graft_method *set = type ? graft_method_find(type, "SetData", error) : NULL;
    graft_object *name =
        set ? graft_string_new(self->runtime, APP_BASE_DIRECTORY, strlen(APP_BASE_DIRECTORY), error) : NULL;
    bool is_set = name && !graft_call(set, (graft_value[]){{.object = name}, {0}}, 2, NULL, error);
    graft_object_release(name);
    return is_set;
}

/* ---- Native modules ---- */

static void open_module(const starter *self, const char *directory, const char *name)
{
    graft_error error;
    const char *path = base_scratch_keep(self->arena, base_path_join(directory, name));
    if (!graft_module_open(self->runtime, path, &error))
        hosting_fail(FAILED, "warning: the app will be interpreted: %s", error.message);
}

static bool open_if_module(const char *name, void *context)
{
    const starter *self = context;
    const char *ending = base_arena_printf(self->arena, ".graft%s", base_target_host()->library_suffix);
    size_t length = strlen(name), ending_length = strlen(ending);
    if (length > ending_length && strcmp(name + length - ending_length, ending) == 0)
        open_module(self, self->own_directory, name);
    return true;
}

/* An engine that calls coreclr_initialize may give its game no way to set a property. */
static void open_modules(starter *self)
{
    path_list paths = paths_in(self, MODULES_PROPERTY);
    for (uint32_t i = 0; i < paths.count; i++)
        open_module(self, self->home ? self->home : self->own_directory, paths.items[i]);
    if (!find_property(self, MODULES_PROPERTY))
        base_directory_list(self->own_directory, open_if_module, self, NULL);
}

/* ---- The whole ---- */

const char *hosting_own_directory(base_arena *arena)
{
    /* It is unknown if the engine opened it by a relative path, and has since changed its directory. */
    char *path = base_own_library_path();
    return base_scratch_keep(
        arena, base_path_directory(base_scratch_keep(arena, path ? path : base_executable_path())));
}

static bool start(base_arena *arena, void *context, base_error *error)
{
    starter *self = context;
    self->arena = arena;
    self->own_directory = hosting_own_directory(arena);
    path_list trusted = paths_in(self, APP_TRUSTED_ASSEMBLIES);
    const char *framework = check_supported(self, error) ? find_framework(self, trusted, error) : NULL;
    if (!framework) return false;

    graft_options options = GRAFT_OPTIONS_INIT;
    /* The base directory is searched for assemblies, but here only the properties may add to the search:
     * engines count on the default context not finding what they load into contexts of their own. */
    options.framework_directory = options.base_directory = framework;
    options.properties = self->properties;
    options.property_count = self->count;
    options.on_log = log_message;
    options.on_unhandled_exception = report_unhandled;
    options.on_exit = end_process;
    options.exit_after_unhandled_exception = true;
    base_process_adopt_dotnet_settings();
    if (!(self->runtime = graft_runtime_create(&options, &self->error)) ||
        !add_trusted(self, trusted, framework) ||
        !add_paths(self, GRAFT_PATH_ASSEMBLY_DIRECTORY, "APP_PATHS") ||
        !add_paths(self, GRAFT_PATH_NATIVE_DIRECTORY, APP_NATIVE_DIRECTORIES))
        return false;
    open_modules(self);
    return find_property(self, APP_BASE_DIRECTORY) || forget_base_directory(self);
}

hosting_status hosting_start(const graft_property *properties, size_t count, const char *home,
                             graft_runtime **runtime)
{
    static bool was_started;
    if (BASE_EXCHANGE(&was_started, true))
        return hosting_fail(ALREADY_STARTED, "The runtime has been started already");
    starter self = {.properties = properties, .count = count, .home = home};
    base_error error = {0};
    if (!base_with_scratch(start, &self, &error))
        return hosting_fail(FAILED, "%s", self.error.status ? self.error.message : error.message);
    *runtime = self.runtime;
    return HOSTING_SUCCESS;
}
