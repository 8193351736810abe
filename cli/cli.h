/* What the commands of the `graft` tool share. Each command is a file that defines one cli_command.
 * They read options, print and choose the exit status; the work is behind graft.h and tools/tools.h. */
#ifndef GRAFT_CLI_CLI_H
#define GRAFT_CLI_CLI_H

#include "graft.h"
#include "tools/tools.h"

#ifdef __clang__
#define CLI_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define CLI_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#endif

enum {
    CLI_SUCCESS = 0,
    CLI_FAILURE = 1,
    CLI_BAD_USAGE = 2,
};

typedef struct cli_command {
    const char *name;
    const char *synopsis; /* What follows the name. */
    const char *summary;  /* One line. */
    const char *details;
    /* Gets the words after the name, and returns the exit status. */
    int (*run)(int count, char **words);
} cli_command;

#define COMMAND(name) extern const cli_command cli_##name##_command;
#include "commands.def"
#undef COMMAND

/* "--name VALUE" or "--name=VALUE" if it has a `value` or `values`, and otherwise a flag. A NULL name ends a
 * list. */
typedef struct cli_option {
    const char *name;
    const char **value;
    bool *flag;
    tools_words *values; /* Of an option that may be repeated. They last as long as the process. */
} cli_option;

typedef struct cli_operands {
    int minimum;
    int maximum; /* Or CLI_PROGRAM_ARGUMENTS. */
} cli_operands;

/* Any number, and whatever follows the first is a program's own, even if it looks like an option. */
enum {
    CLI_PROGRAM_ARGUMENTS = -1
};

/* Takes the options out of the words, and returns how many operands are left at their start. Exits after
 * --help or a mistake. */
int cli_parse(const cli_command *command, const cli_option *options, cli_operands operands, int count,
              char **words);

/* Each prints to stderr, and returns the status to exit with. */
int cli_fail(const char *format, ...) CLI_PRINTF(1, 2);
int cli_fail_usage(const cli_command *command, const char *format, ...) CLI_PRINTF(2, 3);

/* Leaves the number as it is if the option was not given. Prints why if it fails. */
bool cli_read_number(const cli_command *command, const char *option, const char *text, uint64_t least,
                     uint64_t greatest, uint64_t *number);

/* Refuses an assembly as an option's output file: the option's own value has then been left out. */
bool cli_check_output(const cli_command *command, const char *option, const char *path);

static inline int cli_status(bool succeeded)
{
    return succeeded ? CLI_SUCCESS : CLI_FAILURE;
}

extern const tools_listener cli_listener;

#define CLI_RUNTIME_OPTIONS(identifier)             \
    {.name = "-r", .value = &(identifier)},         \
    {                                               \
        .name = "--runtime", .value = &(identifier) \
    }
#define CLI_TARGET_OPTIONS(target)                            \
    CLI_RUNTIME_OPTIONS((target).runtime_identifier),         \
    {                                                         \
        .name = "--graft", .value = &(target).graft_directory \
    }

#define CLI_TARGET_HELP                                                                               \
    "  -r RID           Or --runtime. Build for the target with this runtime identifier, using its\n" \
    "                   runtime pack from NuGet's cache and a cross compiler.\n"                      \
    "  --graft DIR      Graft's own files for that target. By default in the folder RID beside graft.\n"

#define CLI_FRAMEWORK_HELP                                                                           \
    "  --framework DIR  The .NET 10 class library. By default it is looked for beside the DLL,\n"    \
    "                   beside graft, in DOTNET_ROOT, with the dotnet on PATH, and in the standard " \
    "folders.\n"

/* What `graft run` does, with one more option unless `own` has no name. If `prepare` is not NULL, it is
 * called before Main, and prints why if it fails. */
int cli_run_app(const cli_command *command, cli_option own, int count, char **words,
                bool (*prepare)(const tools_app *app));

#endif
