/* graft run: what `dotnet APP.dll` does. */
#include "cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tools_app app;
static char *statistics_path; /* Absolute, since the program may change its directory. */

/* ---- Tiering ---- */

typedef struct tiering_options {
    const char *tier, *threshold, *delay;
    bool has_no_thread, has_jit, has_perf_map;
} tiering_options;

/* Leaves the number as it is if the option was not given. */
static bool read_number(const cli_command *command, const char *option, const char *text, uint32_t greatest,
                        uint32_t *number)
{
    uint64_t value = *number;
    bool is_read = cli_read_number(command, option, text, 0, greatest, &value);
    *number = (uint32_t)value;
    return is_read;
}

static bool read_tier(const cli_command *command, const char *text, graft_tier *tier)
{
    static const char *const names[] = {
        [GRAFT_TIER_0] = "0", [GRAFT_TIER_1] = "1", [GRAFT_TIER_PROFILE] = "profile"};
    for (*tier = GRAFT_TIER_0; *tier <= GRAFT_TIER_PROFILE; ++*tier)
        if (strcmp(text, names[*tier]) == 0) return true;
    return !cli_fail_usage(command, "--tier is 0, 1 or profile, and not '%s'", text);
}

static bool apply_tiering(const cli_command *command, const tiering_options *options)
{
    graft_tiering tiering = {.size = sizeof tiering};
    graft_error error;
    if (graft_tiering_get(&tiering, &error)) return !cli_fail("%s", error.message);
    if ((options->tier && !read_tier(command, options->tier, &tiering.tier)) ||
        !read_number(command, "--tier-threshold", options->threshold, UINT32_MAX, &tiering.threshold) ||
        !read_number(command, "--tier-delay", options->delay, UINT32_MAX, &tiering.delay_milliseconds))
        return false;
    if (options->has_no_thread) tiering.uses_thread = false;
    if (options->has_jit && !tiering.jit) tiering.jit = GRAFT_JIT_ON;
    if (options->has_perf_map && !tiering.jit) return !cli_fail_usage(command, "--perf-map needs --jit");
    if (options->has_perf_map) tiering.jit = GRAFT_JIT_WITH_PERF_MAP;
    return !graft_tiering_set(&tiering, &error) || !cli_fail("%s", error.message);
}

/* ---- Running ---- */

/* Every way that a program ends itself comes through here. Its other threads may still be running. */
static _Noreturn void finish(int status)
{
    tools_sampling_finish();
    if (statistics_path) tools_statistics_write(app.runtime, statistics_path);
    tools_updates_exit(status);
    exit(status);
}

static void exit_requested(void *user_data, int status)
{
    (void)user_data;
    finish(status);
}

static void report_unhandled(void *user_data, graft_object *exception)
{
    (void)user_data;
    graft_error error;
    char *text = graft_object_to_string(exception, &error);
    if (!text) text = graft_type_name(graft_object_type(exception));
    (void)fprintf(stderr, "Unhandled exception. %s\n", text ? text : error.message);
    tools_updates_note_failure(text);
    graft_free(text);
}

int cli_run_app(const cli_command *command, cli_option own, int count, char **words,
                bool (*prepare)(const tools_app *app))
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.on_exit = exit_requested;
    options.on_unhandled_exception = report_unhandled;
    options.exit_after_unhandled_exception = true;
    tiering_options tiering = {0};
    const char *statistics = NULL, *module = NULL, *debugger = NULL;
    bool waits_for_debugger = false;
    const char *stacks = NULL, *interval = NULL;
    graft_sampling sampling = {.size = sizeof sampling};
    const cli_option known[] = {
        {.name = "--tier", .value = &tiering.tier},
        {.name = "--tier-threshold", .value = &tiering.threshold},
        {.name = "--tier-delay", .value = &tiering.delay},
        {.name = "--no-tier-thread", .flag = &tiering.has_no_thread},
        {.name = "--jit", .flag = &tiering.has_jit},
        {.name = "--perf-map", .flag = &tiering.has_perf_map},
        {.name = "--aot", .value = &module},
        {.name = "--no-aot", .flag = &options.interprets_framework},
        {.name = "--stats", .value = &statistics},
        {.name = "--sample", .value = &stacks},
        {.name = "--sample-interval", .value = &interval},
        {.name = "--sample-waiting", .flag = &sampling.includes_waiting},
        {.name = "--framework", .value = &options.framework_directory},
        {.name = "--debug", .value = &debugger},
        {.name = "--debug-wait", .flag = &waits_for_debugger},
        own,
        {0},
    };
    count = cli_parse(command, known, (cli_operands){1, CLI_PROGRAM_ARGUMENTS}, count, words);

    if (!apply_tiering(command, &tiering) || !cli_check_output(command, "--stats", statistics) ||
        !cli_check_output(command, "--sample", stacks) ||
        !read_number(command, "--sample-interval", interval, UINT32_MAX, &sampling.interval_microseconds))
        return CLI_BAD_USAGE;
    if (!stacks && (interval || sampling.includes_waiting))
        return cli_fail_usage(command, "--sample-interval and --sample-waiting need --sample");
    if (waits_for_debugger && !debugger) return cli_fail_usage(command, "--debug-wait needs --debug");
    if (debugger && !tools_debug_prepare()) return CLI_FAILURE;
    /* A path that will not do is better found now than after an hour of play. */
    if (statistics && !(statistics_path = tools_output_prepare(statistics))) return CLI_FAILURE;

    tools_report_crashes();
    if (!tools_app_open(&app, words[0], options) || !tools_updates_attach(app.runtime)) return CLI_FAILURE;
    graft_error error;
    if (module && !options.interprets_framework && !graft_module_open(app.runtime, module, &error))
        cli_fail("warning: the app will be interpreted: %s", error.message);
    if (debugger && !tools_debug_listen(app.runtime, debugger, waits_for_debugger)) return CLI_FAILURE;
    if (prepare && !prepare(&app)) return CLI_FAILURE;
    if (stacks && !tools_sampling_start(app.runtime, stacks, &sampling)) return CLI_FAILURE;
    if (graft_assembly_run_main(app.assembly, count - 1, (const char *const *)words + 1, NULL, &error))
        finish(cli_fail("%s", error.message));
    finish(graft_runtime_shutdown(app.runtime));
}

static int run(int count, char **words)
{
    return cli_run_app(&cli_run_command, (cli_option){0}, count, words, NULL);
}

const cli_command cli_run_command = {
    "run",
    "[OPTIONS] APP.dll [ARGUMENTS...]",
    "Run a program, as 'dotnet APP.dll' does",
    "The exit status is the program's, or 134 after an unhandled exception.\n\n" CLI_FRAMEWORK_HELP
    "  --jit            Compile hot methods to machine code, if the system allows that.\n"
    "  --perf-map       Name them for Linux's perf, in /tmp/perf-PID.map.\n"
    "  --aot MODULE     Use the native code in a module from 'graft aot'.\n"
    "  --no-aot         Use no native module, not even the framework's.\n"
    "  --stats FILE     When the program ends, write a JSON list of the methods that were interpreted.\n"
    "  --sample FILE    Profile the program: write its collapsed stacks, and print the top methods.\n"
    "  --sample-interval MICROSECONDS, --sample-waiting\n"
    "                   How far apart samples are (1000), and whether blocked threads count too.\n"
    "  --debug PORT|PATH  Let 'graft debug' attach there, with the secret in GRAFT_DEBUG_SECRET.\n"
    "  --debug-wait     Start only once it has.\n"
    "  --tier=0|1       Never optimize, or optimize every method at its first call.\n"
    "  --tier=profile   Never optimize, and count the whole run for --stats.\n"
    "  --tier-threshold CALLS, --tier-delay MILLISECONDS\n"
    "                   How hot a method must be, and how long start-up is left alone.\n"
    "  --no-tier-thread Optimize on the program's own threads.\n",
    run,
};
