#include "hosting/context.h"

#include "app/config.h"
#include "app/framework.h"
#include "base/file.h"
#include "base/scratch.h"
#include "base/target.h"

#include <string.h>

/* ---- Properties ---- */

static graft_property *find_property(const hosting_context *context, const char *name)
{
    for (uint32_t i = 0; i < context->properties.count; i++)
        if (strcmp(context->properties.items[i].name, name) == 0) return &context->properties.items[i];
    return NULL;
}

const char *hosting_context_get(const hosting_context *context, const char *name)
{
    const graft_property *property = find_property(context, name);
    return property ? property->value : NULL;
}

bool hosting_context_set(hosting_context *context, const char *name, const char *value)
{
    graft_property *earlier = find_property(context, name);
    if (!value) {
        if (earlier) *earlier = BASE_POP(context->properties);
        return true;
    }
    graft_property copy = {hosting_keep(&context->arena, name), hosting_keep(&context->arena, value)};
    if (!copy.name || !copy.value) return false;
    if (earlier) *earlier = copy;
    return earlier || BASE_PUSH(&context->arena, context->properties, copy);
}

/* ---- Reading the files. Running out of memory jumps. ---- */

static const char *absolute(hosting_context *context, const char *path)
{
    char *resolved = base_path_resolve(path);
    return base_scratch_keep(&context->arena, resolved ? resolved : base_path_absolute(path));
}

/* The installation that this library is in, as ROOT/host/fxr/VERSION/FILE, or the framework beside it. NULL
 * if it has no .NET 10. */
static const char *own_root(base_arena *arena)
{
    const char *directory = hosting_own_directory(arena);
    const char *const roots[] = {directory, base_arena_printf(arena, "%s/../../..", directory)};
    for (size_t i = 0; i < BASE_COUNT(roots); i++) {
        char *framework = app_find_framework(roots[i], NULL, NULL, NULL);
        bool is_found = framework != NULL;
        base_free(framework);
        if (is_found) return roots[i];
    }
    return NULL;
}

static hosting_status read_config(hosting_context *context, const hosting_request *request,
                                  const hosting_context *running, app_config *config)
{
    base_arena *arena = &context->arena;
    const char *path = request->config_path ? absolute(context, request->config_path)
                                            : app_config_path(arena, context->app_path);
    if (request->config_path && !base_file_exists(path))
        return hosting_fail(HOSTING_INVALID_CONFIG, "There is no file %s", path);
    context->home = base_scratch_keep(arena, base_path_directory(path));

    const char *root = running ? BASE_LAST(running->layout.frameworks) : request->dotnet_root;
    *config = (app_config){.arena = arena, .prefers_own_framework = !running};
    base_error error;
    if (!app_config_read(config, path, root && *root ? root : own_root(arena), &error)) {
        hosting_status missing = running ? HOSTING_INCOMPATIBLE_CONFIG : HOSTING_FRAMEWORK_MISSING;
        return hosting_fail(error.kind == BASE_ERROR_FILE_NOT_FOUND ? missing : HOSTING_INVALID_CONFIG, "%s",
                            error.message);
    }
    if (!context->app_path && !config->names_framework)
        return hosting_fail(HOSTING_INVALID_CONFIG, "%s names no framework, which a component's must", path);
    for (uint32_t i = 0; i < config->properties.count; i++)
        hosting_context_set(context, config->properties.items[i].name, config->properties.items[i].value);
    return HOSTING_SUCCESS;
}

static hosting_status describe_layout(hosting_context *context, const hosting_request *request,
                                      const app_config *config)
{
    base_arena *arena = &context->arena;
    app_layout *layout = &context->layout;
    *layout = (app_layout){.arena = arena, .deps_path = ""};
    for (uint32_t i = 0; i < config->further_frameworks.count; i++)
        BASE_PUSH(arena, layout->frameworks, config->further_frameworks.items[i]);
    BASE_PUSH(arena, layout->frameworks, config->core_framework);
    if (context->app_path) {
        layout->directory = base_scratch_keep(arena, base_path_directory(context->app_path));
        layout->deps_path = request->deps_path ? absolute(context, request->deps_path)
                                               : app_deps_path(arena, context->app_path);
        if (request->deps_path && !base_file_exists(layout->deps_path))
            return hosting_fail(HOSTING_INVALID_ARGUMENT, "There is no file %s", layout->deps_path);
        base_error error;
        if (!app_assets_add(&(app_assets){.arena = arena}, layout->directory, layout->deps_path, &error))
            return hosting_fail(HOSTING_INVALID_DEPS, "%s", error.message);
    }

    for (size_t i = 0; i < APP_LAYOUT_PROPERTY_COUNT; i++)
        if (!find_property(context, app_layout_properties[i].name))
            hosting_context_set(context, app_layout_properties[i].name,
                                app_layout_properties[i].make(layout));
    const char *base =
        layout->directory
            ? base_scratch_keep(arena, base_path_as_shown(base_path_join(layout->directory, "")))
            : "";
    if (!find_property(context, APP_BASE_DIRECTORY)) hosting_context_set(context, APP_BASE_DIRECTORY, base);
    hosting_context_set(context, "RUNTIME_IDENTIFIER", base_target_host()->runtime_identifier);
    return HOSTING_SUCCESS;
}

static bool has_framework(const hosting_context *running, const char *directory)
{
    for (uint32_t i = 0; i < running->layout.frameworks.count; i++)
        if (strcmp(running->layout.frameworks.items[i], directory) == 0) return true;
    return false;
}

static hosting_status compare(const hosting_context *context, const app_config *config,
                              const hosting_context *running)
{
    for (uint32_t i = 0; i < config->further_frameworks.count; i++)
        if (!has_framework(running, config->further_frameworks.items[i]))
            return hosting_fail(HOSTING_INCOMPATIBLE_CONFIG, "The runtime was started without %s",
                                config->further_frameworks.items[i]);
    for (uint32_t i = 0; i < context->properties.count; i++) {
        const char *value = hosting_context_get(running, context->properties.items[i].name);
        if (!value || strcmp(value, context->properties.items[i].value) != 0)
            return HOSTING_DIFFERENT_PROPERTIES;
    }
    return HOSTING_ALREADY_INITIALIZED;
}

static BASE_NOINLINE hosting_status fill(hosting_context *context, const hosting_request *request,
                                         const hosting_context *running)
{
    if (request->app_path) context->app_path = absolute(context, request->app_path);
    for (int i = 0; i < request->argument_count; i++)
        BASE_PUSH(&context->arena, context->arguments,
                  base_arena_copy_string(&context->arena, request->arguments[i]));
    app_config config = {0};
    hosting_status status = read_config(context, request, running, &config);
    if (status) return status;
    return running ? compare(context, &config, running) : describe_layout(context, request, &config);
}

static BASE_NOINLINE hosting_status fill_or_run_out(hosting_context *context, const hosting_request *request,
                                                    const hosting_context *running)
{
    jmp_buf out_of_memory;
    context->arena.on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return hosting_fail(HOSTING_OUT_OF_MEMORY, "Out of memory");
    return fill(context, request, running);
}

hosting_status hosting_context_new(const hosting_request *request, const hosting_context *running,
                                   hosting_context **context)
{
    hosting_context *made = base_allocate(sizeof *made);
    if (!made) return hosting_fail(HOSTING_OUT_OF_MEMORY, "Out of memory");
    hosting_status status = fill_or_run_out(made, request, running);
    made->arena.on_failure = NULL;
    if (status < 0)
        hosting_context_free(made);
    else
        *context = made;
    return status;
}

void hosting_context_free(hosting_context *context)
{
    base_arena_free(&context->arena);
    base_free(context);
}
