/* graft publish: make a folder that runs an app where no .NET is installed. */
#include "cli.h"

#include <limits.h>
#include <stdio.h>

static int run(int count, char **words)
{
    const char *trial = NULL;
    tools_publish_options options = {.runtime = GRAFT_OPTIONS_INIT, .paths = words};
    const cli_option known[] = {
        {.name = "-o", .value = &options.directory},
        {.name = "--keep", .value = &options.keep},
        {.name = "--aot", .value = &options.module},
        {.name = "--no-aot", .flag = &options.has_no_module},
        {.name = "--small", .flag = &options.is_small},
        {.name = "--trust", .values = &options.keys},
        {.name = "--trial", .value = &trial},
        CLI_TARGET_OPTIONS(options.target),
        {.name = "--framework", .value = &options.runtime.framework_directory},
        {0},
    };
    options.count = cli_parse(&cli_publish_command, known, (cli_operands){1, INT_MAX}, count, words);
    if (!options.directory) return cli_fail_usage(&cli_publish_command, "publish needs -o");
    if (options.module && options.has_no_module)
        return cli_fail_usage(&cli_publish_command, "choose --aot or --no-aot");
    if (options.is_small && options.module)
        return cli_fail_usage(&cli_publish_command, "choose --aot or --small");
    if (trial && !options.keys.count) return cli_fail_usage(&cli_publish_command, "--trial needs --trust");
    if (!cli_read_number(&cli_publish_command, "--trial", trial, 1, INT32_MAX, &options.trial_seconds))
        return CLI_BAD_USAGE;

    tools_publish_summary summary;
    if (!tools_publish(&options, &summary)) return CLI_FAILURE;
    printf("%s: %u files, %.1f MB\n", summary.launcher, summary.files, (double)summary.bytes / (1 << 20));
    graft_free(summary.launcher);
    return CLI_SUCCESS;
}

const cli_command cli_publish_command = {
    "publish",
    "-o DIR [OPTIONS] APP.dll [ASSEMBLY...]",
    "Make a folder that runs the app where no .NET is installed",
    "DIR/APP starts it. Further assemblies are those that it loads by name. Only files that an earlier\n"
    "publish wrote are replaced or removed.\n\n"
    "  -o DIR           The folder to write.\n"
    "  --keep LIST      Also keep these framework assemblies, for later updates. 'native' keeps all of\n"
    "                   the framework's native code, and 'all' that and every assembly.\n"
    "  --small          Keep only the framework's native code that the app reaches, even if updates\n"
    "                   could use more.\n"
    "  --trust NAME.pub Take updates that are signed with this key's other half. It may be repeated.\n"
    "  --trial SECONDS  A new version that has run for so long is confirmed. By default 30.\n"
    "  --aot MODULE     Take this module from 'graft aot', instead of compiling one.\n"
    "  --no-aot         Include no native module, not even the framework's.\n" CLI_TARGET_HELP
        CLI_FRAMEWORK_HELP,
    run,
};
