/* graft debug: a debug adapter for an editor. */
#include "cli.h"

static int debug(int count, char **words)
{
    cli_parse(&cli_debug_command, (cli_option[]){{0}}, (cli_operands){0, 0}, count, words);
    return cli_status(tools_debug_adapt());
}

const cli_command cli_debug_command = {
    "debug",
    "",
    "Debug a program from an editor",
    "It speaks the Debug Adapter Protocol on its standard streams, so an editor starts it, and tells it to\n"
    "launch a DLL or to attach to a running program.\n",
    debug,
};
