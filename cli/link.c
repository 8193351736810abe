/* graft link: write the C that links an app into a program. */
#include "cli.h"

#include <limits.h>
#include <stdio.h>

static int run(int count, char **words)
{
    bool is_quiet = false;
    tools_link_options options = {.runtime = GRAFT_OPTIONS_INIT, .paths = words};
    const cli_option known[] = {
        {.name = "-o", .value = &options.directory},
        {.name = "--name", .value = &options.name},
        {.name = "--module", .values = &options.modules},
        {.name = "--library", .values = &options.libraries},
        {.name = "--function", .values = &options.functions},
        {.name = "--omit", .values = &options.omitted},
        {.name = "--keep", .value = &options.keep},
        {.name = "--files", .value = &options.files_directory},
        {.name = "--depfile", .value = &options.depfile},
        {.name = "--dynamic", .flag = &options.opens_libraries},
        {.name = "--quiet", .flag = &is_quiet},
        CLI_RUNTIME_OPTIONS(options.runtime_identifier),
        {.name = "--framework", .value = &options.runtime.framework_directory},
        {0},
    };
    options.count = cli_parse(&cli_link_command, known, (cli_operands){1, INT_MAX}, count, words);
    if (!options.directory) return cli_fail_usage(&cli_link_command, "link needs -o");
    options.runtime.interprets_framework = true;

    tools_link_summary summary;
    if (!tools_link(&options, &summary)) return CLI_FAILURE;
    if (!is_quiet)
        printf("%s: %u files of %.1f MB, and %u functions\n", options.directory, summary.files,
               (double)summary.bytes / (1 << 20), summary.functions);
    return CLI_SUCCESS;
}

const cli_command cli_link_command = {
    "link",
    "-o DIR [OPTIONS] APP.dll [ASSEMBLY...]",
    "Write the C that links an app and its class library into a program",
    "The C holds the assemblies, and a table of the C functions that they import. A host gives it to\n"
    "graft_options.linked_app, and then needs no file, shared library, signal or executable memory.\n"
    "Further assemblies are those that the app loads by name.\n\n"
    "  -o DIR           The folder to write the C to.\n"
    "  --name NAME      That C defines graft_linked_NAME. By default APP's name.\n"
    "  --module NAME    Add graft_native_NAME, from 'graft aot --emit-c'. It may be repeated.\n"
    "  --library NAME   What DllImport takes from this library, or from __Internal, is linked in.\n"
    "                   System.Native and System.IO.Compression.Native always are. It may be repeated.\n"
    "  --function L:F   Also link the function F of the library L, for updates. It may be repeated.\n"
    "  --omit NAME      Leave out this function or library. It may be repeated.\n"
    "  --keep LIST      Also keep these framework assemblies, or 'all', for later updates.\n"
    "  --files DIR      Write the assemblies there and not into the C, for graft_options.on_read_file.\n"
    "  --depfile FILE   Write a rule for make or Ninja, by which FILE depends on all that was read.\n"
    "  --dynamic        Let the system open the libraries that no --library names, .NET's own too.\n"
    "  --quiet          Print only errors and warnings.\n"
    "  -r RID           Or --runtime. Take the class library of the target with this runtime "
    "identifier.\n" CLI_FRAMEWORK_HELP,
    run,
};
