/* graft pack: make a signed update. */
#include "cli.h"

#include <limits.h>

static int run(int count, char **words)
{
    const cli_command *command = &cli_pack_command;
    tools_pack_options options = {.runtime = GRAFT_OPTIONS_INIT, .paths = words};
    const char *version = NULL;
    enum {
        REQUIRED = 4
    };
    const cli_option known[] = {
        {.name = "--against", .value = &options.directory},
        {.name = "--key", .value = &options.key},
        {.name = "--version", .value = &version},
        {.name = "-o", .value = &options.output},
        {.name = "--app", .value = &options.app},
        {.name = "--aot", .value = &options.module},
        {.name = "--framework", .value = &options.runtime.framework_directory},
        {0},
    };
    options.count = cli_parse(command, known, (cli_operands){1, INT_MAX}, count, words);
    for (int i = 0; i < REQUIRED; i++)
        if (!*known[i].value) return cli_fail_usage(command, "pack needs %s", known[i].name);
    if (!cli_read_number(command, "--version", version, 1, TOOLS_MAX_UPDATE_VERSION, &options.version) ||
        !cli_check_output(command, "-o", options.output))
        return CLI_BAD_USAGE;
    return cli_status(tools_pack(&options));
}

const cli_command cli_pack_command = {
    "pack",
    "APP.dll [FILE...] --against DIR --key NAME.key --version N -o FILE",
    "Make a signed update from a new build",
    "It takes the app's assemblies and packages from beside APP.dll. Further files are DLLs that the app\n"
    "loads by name, data files, and folders of those. It first checks as 'graft check --against' does.\n\n"
    "  --against DIR    The folder that shipped.\n"
    "  --key NAME.key   The secret key, from 'graft keygen'.\n"
    "  --version N      Higher than that of any earlier update for DIR. The shipped build is 0.\n"
    "  -o FILE          The update to write.\n\n"
    "For a folder that 'graft publish' did not write:\n"
    "  --app NAME       The name that the host gives its app. By default it is APP.\n"
    "  --aot MODULE     The module that shipped, to see what stays native.\n" CLI_FRAMEWORK_HELP,
    run,
};
