/* graft aot: compile assemblies to a native module. */
#include "aot/aot.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "base/system.h"
#include "base/vector.h"
#include "cli.h"
#include "tier/tier.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"

typedef struct request {
    aot_options options;
    graft_options runtime;
    const char *profile;
    bool is_quiet;
    int count;
    char **paths;
    base_arena *arena;
    BASE_VECTOR(const char *) listed;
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
        const char *name = base_json_string(json_object_array_get_idx(methods, i), "body");
        list(self, name, strlen(name));
    }
    int version = json_object_get_int(base_json_member(root, "version", json_type_int));
    if (version > TIER_STATISTICS_VERSION)
        return base_fail(error, BASE_ERROR_ARGUMENT, "%s is from a later version of Graft", self->profile);
    return methods ||
           base_fail(error, BASE_ERROR_ARGUMENT, "%s was not written by 'graft run --stats'", self->profile);
}

static bool read_profile(request *self)
{
    base_error error;
    char *text = base_file_read_text(self->profile, &error);
    if (!text) return !cli_fail("%s", error.message);
    const char *line = text + strspn(text, BLANKS);
    bool is_json = *line == '{' || *line == '/'; /* A slash starts a comment. */
    for (size_t length; !is_json && *line; line += length + strspn(line + length, BLANKS))
        list(self, line, length = strcspn(line, "\r\n"));
    base_free(text);
    return !is_json ||
           base_json_read(self->profile, BASE_JSON_IGNORE_REST, self->arena, take_statistics, self, &error) ||
           !cli_fail("%s", error.message);
}

/* ---- Assemblies ---- */

static bool load_assemblies(request *self, int count, char **paths)
{
    graft_error error;
    if (!count) return graft_runtime_create(&self->runtime, &error) || !cli_fail("%s", error.message);
    cli_app app;
    if (!cli_app_open(&app, paths[0], self->runtime)) return false;
    for (int i = 0; i < count; i++) {
        graft_assembly *assembly = i ? cli_app_load_further(&app, paths[i]) : app.assembly;
        if (!assembly) return false;
        BASE_PUSH(self->arena, self->assemblies, (vm_assembly *)assembly);
    }
    return true;
}

/* ---- Compiling ---- */

static void show_skipped(void *context, const char *method, const char *reason)
{
    (void)context;
    (void)fprintf(stderr, "%s will be interpreted: %s\n", method, reason);
}

void cli_show_compiling(void *context, size_t done, size_t count)
{
    enum {
        LINES_IN_A_LOG = 10
    };
    (void)context;
    if (base_errors_go_to_terminal())
        (void)fprintf(stderr, "\rCompiled %zu of %zu files%s", done, count, done == count ? "\n" : "");
    else if (count > LINES_IN_A_LOG && done * LINES_IN_A_LOG / count != (done - 1) * LINES_IN_A_LOG / count)
        (void)fprintf(stderr, "Compiled %zu of %zu files\n", done, count);
}

void cli_show_waiting(const char *directory)
{
    (void)fprintf(stderr, "Waiting for another graft that is writing %s\n", directory);
}

static const char *stem_of(request *self, const char *path)
{
    const char *name = base_path_name(path);
    return base_arena_copy_text(self->arena, name, (size_t)(base_path_extension(path) - name));
}

static int compile(base_arena *arena, void *context)
{
    request *self = context;
    self->arena = arena;
    int count = self->count;
    char **paths = self->paths;
    aot_options *options = &self->options;
    if ((self->profile && !read_profile(self)) || !load_assemblies(self, count, paths)) return CLI_FAILURE;
    if (!options->name)
        options->name = stem_of(self, options->output ? options->output : count ? paths[0] : self->profile);
    options->assemblies = self->assemblies.items;
    options->assembly_count = self->assemblies.count;
    options->listed = self->listed.items;
    options->listed_count = self->listed.count;
    options->on_skipped = self->is_quiet ? NULL : show_skipped;
    options->on_progress = self->is_quiet ? NULL : cli_show_compiling;
    options->on_wait = self->is_quiet ? NULL : cli_show_waiting;

    aot_report report;
    base_error error;
    base_interrupts_defer();
    bool is_compiled = aot_compile(options, &report, &error);
    base_interrupts_resume();
    if (!is_compiled) return cli_fail("%s", error.message);
    if (self->is_quiet) return CLI_SUCCESS;
    if (report.listed_but_missing)
        (void)fprintf(stderr, "%zu methods in %s were not found\n", report.listed_but_missing, self->profile);
    printf("%s: %zu methods in %zu files", options->output ? options->output : options->source_directory,
           report.methods, report.files);
    printf(options->output ? ", of which %zu were compiled\n" : "\n", report.files_compiled);
    return CLI_SUCCESS;
}

static int run(int count, char **words)
{
    request self = {.runtime = GRAFT_OPTIONS_INIT, .paths = words};
    const cli_option known[] = {
        {.name = "-o", .value = &self.options.output},
        {.name = "--emit-c", .value = &self.options.source_directory},
        {.name = "--name", .value = &self.options.name},
        {.name = "--profile", .value = &self.profile},
        {.name = "--only", .flag = &self.options.only_listed},
        {.name = "--no-aot", .flag = &self.runtime.interprets_framework},
        {.name = "--quiet", .flag = &self.is_quiet},
        {.name = "--framework", .value = &self.runtime.framework_directory},
        {0},
    };
    count = self.count = cli_parse(&cli_aot_command, known, (cli_operands){0, INT_MAX}, count, words);
    if (!self.options.output && !self.options.source_directory)
        return cli_fail_usage(&cli_aot_command, "aot needs -o or --emit-c");
    if (!self.profile && (!count || self.options.only_listed))
        return cli_fail_usage(&cli_aot_command, count ? "--only needs --profile" : "aot needs an assembly");
    if (!cli_check_output(&cli_aot_command, "-o", self.options.output)) return CLI_BAD_USAGE;
    return cli_with_arena(compile, &self);
}

const cli_command cli_aot_command = {
    "aot",
    "-o MODULE [OPTIONS] ASSEMBLY...",
    "Compile assemblies to a native module, for 'graft run --aot'",
    "The module also serves later builds of the assemblies, for each method that has not changed.\n"
    "CC and CFLAGS choose the C compiler. Its files stay in MODULE.build, to speed up the next build.\n\n"
    "  -o MODULE        The shared library to make.\n"
    "  --emit-c DIR     Write the C there, to link into a program. Without -o, compile nothing.\n"
    "  --name NAME      That C defines graft_native_NAME. By default MODULE's name, or ASSEMBLY's.\n"
    "  --profile FILE   Also compile the methods in a file from 'graft run --stats'.\n"
    "  --only           Compile nothing but those.\n"
    "  --no-aot         Do not leave out what the framework's own module has.\n"
    "  --quiet          Print only errors.\n" CLI_FRAMEWORK_HELP,
    run,
};
