/* graft check: finds what would otherwise fail only when it first runs. */
#include "cli.h"

#include <limits.h>

static int run(int count, char **words)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    const char *folder = NULL;
    const cli_option known[] = {
        {.name = "--against", .value = &folder},
        {.name = "--framework", .value = &options.framework_directory},
        {0},
    };
    count = cli_parse(&cli_check_command, known, (cli_operands){1, INT_MAX}, count, words);
    if (folder && options.framework_directory)
        return cli_fail_usage(&cli_check_command, "--against takes the folder's own framework");
    if (folder) return cli_status(tools_check_against(folder, count, words));
    if (count > 1) return cli_fail_usage(&cli_check_command, "unexpected argument %s", words[1]);
    return cli_status(tools_check(words[0], options));
}

const cli_command cli_check_command = {
    "check",
    "[OPTIONS] ASSEMBLY",
    "Validate an assembly's metadata, IL and references without running it",
    "The exit status is 0 if it is sound, and 1 if it is not.\n\n"
    "  --against DIR    Check an update, of one assembly or several, with nothing but what is in a folder\n"
    "                   from 'graft publish'; and check the folder's other assemblies against the "
    "update.\n" CLI_FRAMEWORK_HELP,
    run,
};
