/* graft dump: print what Graft makes of a type or a method. */
#include "cli.h"

#include <string.h>

static int run(int count, char **words)
{
    tools_dump_options options = {.runtime = GRAFT_OPTIONS_INIT};
    const char *tier = "0";
    const cli_option known[] = {
        {.name = "--framework", .value = &options.runtime.framework_directory},
        {.name = "--tier", .value = &tier},
        {.name = "--passes", .value = &options.shown_passes},
        {.name = "--disable", .value = &options.disabled_passes},
        {0},
    };
    count = cli_parse(&cli_dump_command, known, (cli_operands){1, 2}, count, words);
    if (strcmp(tier, "0") != 0 && strcmp(tier, "1") != 0)
        return cli_fail_usage(&cli_dump_command, "--tier is 0 or 1");
    graft_error error;
    if (!tools_dump_check_passes(options.shown_passes, &error) ||
        !tools_dump_check_passes(options.disabled_passes, &error))
        return cli_fail_usage(&cli_dump_command, "%s", error.message);

    options.optimizes = *tier == '1' || options.shown_passes || options.disabled_passes;
    options.path = words[0];
    options.name = count > 1 ? words[1] : NULL;
    return cli_status(tools_dump(&options));
}

const cli_command cli_dump_command = {
    "dump",
    "[OPTIONS] ASSEMBLY [NAME]",
    "Print a type's layout, or a method's IL, IR and register code",
    "NAME is a type or TYPE::METHOD, with or without the namespace: Game.Player, Player::Update,\n"
    "'Game.Pool`1[System.Int32]::Add'. With no NAME, every type is printed.\n\n"
    "  --tier=0|1       With 1, optimize the method.\n"
    "  --passes LIST    Optimize, and print the IR after each of these passes, or 'all'.\n"
    "  --disable LIST   Optimize without these passes.\n" CLI_FRAMEWORK_HELP,
    run,
};
