/* graft run: what `dotnet APP.dll` does. */
#include "cli.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cli_app app;
static char *statistics_path; /* Absolute, since the program may change its directory. */

static void write_statistics(void)
{
    graft_error error;
    base_error cause;
    char *json = graft_runtime_statistics(app.runtime, &error);
    if (!json)
        cli_fail("%s", error.message);
    else if (!base_file_write(statistics_path, json, strlen(json), &cause))
        cli_fail("%s", cause.message);
    graft_free(json);
}

/* Every way that a program ends comes through here. Its other threads may still be running. */
static _Noreturn void finish(int status)
{
    if (statistics_path) write_statistics();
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
    graft_free(text);
}

int cli_run_app(const cli_command *command, int count, char **words, bool (*prepare)(const cli_app *app))
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.on_exit = exit_requested;
    options.on_unhandled_exception = report_unhandled;
    options.exit_after_unhandled_exception = true;
    cli_tiering tiering = {0};
    const char *statistics = NULL, *module = NULL;
    const cli_option known[] = {
        CLI_TIERING_OPTIONS(tiering),
        {.name = "--aot", .value = &module},
        {.name = "--no-aot", .flag = &options.interprets_framework},
        {.name = "--stats", .value = &statistics},
        {.name = "--framework", .value = &options.framework_directory},
        {0},
    };
    count = cli_parse(command, known, (cli_operands){1, CLI_PROGRAM_ARGUMENTS}, count, words);

    if (!cli_tiering_apply(command, &tiering)) return CLI_BAD_USAGE;
    if (statistics) statistics_path = base_path_absolute(statistics);

    if (!cli_app_open(&app, words[0], options)) return CLI_FAILURE;
    int status;
    graft_error error;
    if (module && !options.interprets_framework && !graft_module_open(app.runtime, module, &error))
        return cli_fail("%s", error.message);
    if (prepare && !prepare(&app)) return CLI_FAILURE;
    if (graft_assembly_run_main(app.assembly, count - 1, (const char *const *)words + 1, &status, &error))
        finish(cli_fail("%s", error.message));
    graft_runtime_shutdown(app.runtime);
    finish(status);
}

static int run(int count, char **words)
{
    return cli_run_app(&cli_run_command, count, words, NULL);
}

const cli_command cli_run_command = {
    "run",
    "[OPTIONS] APP.dll [ARGUMENTS...]",
    "Run a program, as 'dotnet APP.dll' does",
    "The exit status is the program's, or 134 after an unhandled exception.\n\n" CLI_FRAMEWORK_HELP
    "  --aot MODULE     Use the native code in a module from 'graft aot'.\n"
    "  --no-aot         Use no native module, not even the framework's.\n"
    "  --stats FILE     Write a JSON list of the methods that were interpreted, however the program "
    "ends.\n" CLI_TIERING_HELP,
    run,
};
