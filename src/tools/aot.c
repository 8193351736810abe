/* graft aot: compile assemblies to a native module. */
#include "aot/aot.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "base/vector.h"
#include "tier/tier.h"
#include "tools/app.h"
#include "tools/report.h"
#include "tools/target.h"

#include <string.h>

#define BLANKS " \t\r\n"

typedef struct request {
    const tools_aot_options *options;
    tools_aot_summary *summary;
    base_arena *arena;
    BASE_VECTOR(const char *) listed;
    BASE_VECTOR(aot_profile *) profiles;
    BASE_VECTOR(vm_assembly *) assemblies;
} request;

/* ---- Profiles ---- */

static void list(request *self, const char *name, size_t length)
{
    while (length && strchr(BLANKS, name[length - 1]))
        length--;
    if (length && name[0] != '#')
        BASE_PUSH(self->arena, self->listed, base_arena_copy_text(self->arena, name, length));
}

static bool take_statistics(json_object *root, void *context, base_error *error)
{
    request *self = context;
    json_object *methods = base_json_member(root, "interpreted", json_type_array);
    for (size_t i = 0; methods && i < json_object_array_length(methods); i++) {
        json_object *entry = json_object_array_get_idx(methods, i);
        const char *name = base_json_string(entry, "body");
        list(self, name, strlen(name));
        aot_profile *profile = aot_read_profile(self->arena, entry);
        if (profile) BASE_PUSH(self->arena, self->profiles, profile);
    }
    int version = json_object_get_int(base_json_member(root, "version", json_type_int));
    if (version > TIER_STATISTICS_VERSION)
        return base_fail(error, BASE_ERROR_ARGUMENT, "%s is from a later version of Graft",
                         self->options->profile);
    return methods || base_fail(error, BASE_ERROR_ARGUMENT, "%s was not written by 'graft run --stats'",
                                self->options->profile);
}

static bool read_profile(request *self, base_error *error)
{
    char *text = base_file_read_text(self->options->profile, error);
    if (!text) return false;
    const char *line = text + strspn(text, BLANKS);
    bool is_json = *line == '{' || *line == '/'; /* A slash starts a comment. */
    for (size_t length; !is_json && *line; line += length + strspn(line + length, BLANKS))
        list(self, line, length = strcspn(line, "\r\n"));
    base_free(text);
    return !is_json || base_json_read(self->options->profile, self->arena, take_statistics, self, error);
}

/* ---- Assemblies ---- */

static bool load_assemblies(request *self)
{
    int count = self->options->count;
    char *const *paths = self->options->paths;
    graft_error error;
    if (!tools_target_choose(self->options->target.runtime_identifier) ||
        (!count && !tools_target_settle(NULL, self->options->runtime.framework_directory)))
        return false;
    if (!count)
        return graft_runtime_create(&self->options->runtime, &error) ? tools_enter_runtime()
                                                                     : tools_fail("%s", error.message);
    tools_app app;
    if (!tools_app_inspect(&app, paths[0], self->options->runtime)) return false;
    for (int i = 0; i < count; i++) {
        graft_assembly *assembly = i ? tools_app_load_further(&app, paths[i]) : app.assembly;
        if (!assembly) return false;
        BASE_PUSH(self->arena, self->assemblies, (vm_assembly *)assembly);
    }
    return true;
}

/* The host's is open already. Without it the module is as good, but holds more of the framework. */
static bool open_foreign_framework_module(request *self, base_error *error)
{
    const tools_aot_options *given = self->options;
    if (!base_target_is_foreign() || given->runtime.interprets_framework) return true;
    base_error cause;
    const char *directory = tools_target_find_graft(self->arena, given->target.graft_directory, &cause);
    if (directory)
        tools_target_open_framework_module(self->arena, directory);
    else if (given->target.graft_directory)
        return base_fail(error, cause.kind, "%s", cause.message);
    else if (!given->is_quiet)
        tools_fail("warning: the module may repeat what the framework's has: %s", cause.message);
    return true;
}

/* ---- Compiling ---- */

static void on_skipped(void *context BASE_UNUSED, const char *method, const char *reason)
{
    tools_current_listener()->on_skipped(method, reason);
}

static const char *stem_of(request *self, const char *path)
{
    const char *name = base_path_name(path);
    return base_arena_copy_text(self->arena, name, (size_t)(base_path_extension(path) - name));
}

static const char *module_name(request *self)
{
    const tools_aot_options *given = self->options;
    if (given->name) return given->name;
    if (given->output) return stem_of(self, given->output);
    return stem_of(self, given->count ? given->paths[0] : given->profile);
}

static bool compile(base_arena *arena, void *context, base_error *error)
{
    request *self = context;
    self->arena = arena;
    const tools_aot_options *given = self->options;
    if ((given->profile && !read_profile(self, error)) || !load_assemblies(self) ||
        !open_foreign_framework_module(self, error))
        return false;
    aot_options options = {
        .name = module_name(self),
        .assemblies = self->assemblies.items,
        .assembly_count = self->assemblies.count,
        .listed = self->listed.items,
        .listed_count = self->listed.count,
        .profiles = self->profiles.items,
        .profile_count = self->profiles.count,
        .only_listed = given->only_profile,
        .output = given->output,
        .source_directory = given->source_directory,
        .objects = given->objects,
        .on_skipped = given->is_quiet ? NULL : on_skipped,
        .on_progress = given->is_quiet ? NULL : tools_report_progress,
        .on_wait = given->is_quiet ? NULL : tools_current_listener()->on_wait,
    };
    aot_report report;
    base_interrupts_defer();
    bool is_compiled = aot_compile(&options, &report, error);
    base_interrupts_resume();
    if (!is_compiled) return false;
    *self->summary =
        (tools_aot_summary){report.methods, report.files, report.files_compiled, report.listed_but_missing};
    return true;
}

bool tools_aot(const tools_aot_options *options, tools_aot_summary *summary)
{
    return tools_with_scratch(compile, &(request){.options = options, .summary = summary});
}
