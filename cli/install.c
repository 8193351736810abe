/* graft install: install an update for a published folder, as the app itself would. */
#include "cli.h"

static int run(int count, char **words)
{
    cli_parse(&cli_install_command, (cli_option[]){{0}}, (cli_operands){2, 2}, count, words);
    return cli_status(tools_install(words[0], words[1]));
}

const cli_command cli_install_command = {
    "install",
    "FILE DIR",
    "Install an update for a published app, as the app itself would",
    "FILE is from 'graft pack', and DIR from 'graft publish --trust'. The update goes to the user's data\n"
    "folder, and DIR is not written. If it is refused, nothing changes and the exit status is 1.\n",
    run,
};
