/* graft aot: compile assemblies to a native module. */
#include "cli.h"

#include <limits.h>
#include <stdio.h>

static void print_summary(const tools_aot_options *options, const tools_aot_summary *summary)
{
    if (summary->missing)
        (void)fprintf(stderr, "%zu methods in %s were not found\n", summary->missing, options->profile);
    printf("%s: %zu methods in %zu files", options->output ? options->output : options->source_directory,
           summary->methods, summary->files);
    printf(options->output ? ", of which %zu were compiled\n" : "\n", summary->files_compiled);
}

static int run(int count, char **words)
{
    tools_aot_options options = {.runtime = GRAFT_OPTIONS_INIT, .paths = words};
    const cli_option known[] = {
        {.name = "-o", .value = &options.output},
        {.name = "--emit-c", .value = &options.source_directory},
        {.name = "--objects", .value = &options.objects},
        {.name = "--name", .value = &options.name},
        {.name = "--profile", .value = &options.profile},
        {.name = "--only", .flag = &options.only_profile},
        {.name = "--no-aot", .flag = &options.runtime.interprets_framework},
        {.name = "--quiet", .flag = &options.is_quiet},
        CLI_TARGET_OPTIONS(options.target),
        {.name = "--framework", .value = &options.runtime.framework_directory},
        {0},
    };
    count = options.count = cli_parse(&cli_aot_command, known, (cli_operands){0, INT_MAX}, count, words);
    if (!options.output && !options.source_directory)
        return cli_fail_usage(&cli_aot_command, "aot needs -o or --emit-c");
    if (!options.profile && (!count || options.only_profile))
        return cli_fail_usage(&cli_aot_command, count ? "--only needs --profile" : "aot needs an assembly");
    if (options.objects && options.source_directory)
        return cli_fail_usage(&cli_aot_command, "--objects cannot go with --emit-c");
    if (!cli_check_output(&cli_aot_command, "-o", options.output) ||
        !cli_check_output(&cli_aot_command, "--objects", options.objects))
        return CLI_BAD_USAGE;

    tools_aot_summary summary;
    if (!tools_aot(&options, &summary)) return CLI_FAILURE;
    if (!options.is_quiet) print_summary(&options, &summary);
    return CLI_SUCCESS;
}

const cli_command cli_aot_command = {
    "aot",
    "-o MODULE [OPTIONS] ASSEMBLY...",
    "Compile assemblies to a native module, for 'graft run --aot'",
    "The module also serves later builds of the assemblies, for each method that has not changed.\n"
    "CC and CFLAGS choose the C compiler. Its files stay in MODULE.build, to speed up the next build.\n\n"
    "  -o MODULE        The shared library to make.\n"
    "  --emit-c DIR     Write the C there, to link into a program. Without -o, compile nothing.\n"
    "  --objects FILE   For the framework's module: also save its code there, for publish to cut.\n"
    "  --name NAME      That C defines graft_native_NAME. By default MODULE's name, or ASSEMBLY's.\n"
    "  --profile FILE   Also compile the methods in a file from 'graft run --stats'.\n"
    "  --only           Compile nothing but those.\n"
    "  --no-aot         Do not leave out what the framework's own module has.\n"
    "  --quiet          Print only errors.\n" CLI_TARGET_HELP CLI_FRAMEWORK_HELP,
    run,
};
