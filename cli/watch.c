/* graft watch: run a program, and patch it whenever one of its DLLs is rebuilt. */
#include "cli.h"

static bool restarts_unasked;

static bool start_watching(const tools_app *app)
{
    return tools_watch_start(app->runtime, restarts_unasked);
}

static int watch(int count, char **words)
{
    if (!tools_watch_prepare(cli_watch_command.name, count, words)) return CLI_FAILURE;
    cli_option restart_option = {.name = "--restart", .flag = &restarts_unasked};
    return cli_run_app(&cli_watch_command, restart_option, count, words, start_watching);
}

const cli_command cli_watch_command = {
    "watch",
    "[OPTIONS] APP.dll [ARGUMENTS...]",
    "Run a program, and patch it whenever one of its DLLs is rebuilt",
    "What became of each edit is reported on stderr. If a build cannot go in live, the program runs on as "
    "it\n"
    "was, and you are asked whether to restart it.\n\n"
    "  --restart        Restart it without asking.\n\n"
    "It also takes the options of 'graft run'.\n",
    watch,
};
