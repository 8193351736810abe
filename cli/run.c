/* graft run: what `dotnet APP.dll` does. */
#include "cli.h"

#include <stdio.h>
#include <stdlib.h>

/* Every way that a program ends comes through here. Its other threads may still be running. */
static _Noreturn void finish(int status)
{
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
    finish(CLI_UNHANDLED_EXCEPTION);
}

static int run(int count, char **words)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.on_exit = exit_requested;
    options.on_unhandled_exception = report_unhandled;
    const cli_option known[] = {
        {.name = "--framework", .value = &options.framework_directory},
        {0},
    };
    count = cli_parse(&cli_run_command, known, (cli_operands){1, CLI_PROGRAM_ARGUMENTS}, count, words);

    cli_app app;
    if (!cli_app_open(&app, words[0], options)) return CLI_FAILURE;
    int status;
    graft_error error;
    if (graft_assembly_run_main(app.assembly, count - 1, (const char *const *)words + 1, &status, &error))
        return cli_fail("%s", error.message);
    graft_runtime_shutdown(app.runtime);
    finish(status);
}

const cli_command cli_run_command = {
    "run",
    "[OPTIONS] APP.dll [ARGUMENTS...]",
    "Run a program, as 'dotnet APP.dll' does",
    "The exit status is the program's, or 134 after an unhandled exception.\n\n" CLI_FRAMEWORK_HELP,
    run,
};
