/* graft keygen: make a pair of keys for signing updates. */
#include "cli.h"

static int run(int count, char **words)
{
    const char *name = NULL;
    const cli_option known[] = {{.name = "-o", .value = &name}, {0}};
    cli_parse(&cli_keygen_command, known, (cli_operands){0, 0}, count, words);
    if (!name) return cli_fail_usage(&cli_keygen_command, "keygen needs -o");
    return cli_status(tools_keygen(name));
}

const cli_command cli_keygen_command = {
    "keygen",
    "-o NAME",
    "Make a pair of keys for signing updates",
    "NAME.key is the secret one, for 'graft pack', and only its owner can read it. NAME.pub is for\n"
    "'graft publish --trust'. Neither is ever overwritten.\n",
    run,
};
