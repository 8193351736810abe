/* What the commands of the `graft` tool share. Each command is a file that defines one cli_command. */
#ifndef GRAFT_CLI_CLI_H
#define GRAFT_CLI_CLI_H

#include "base/scratch.h"
#include "graft.h"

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

/* "--name VALUE" or "--name=VALUE" if it has a `value`, and otherwise a flag. A NULL name ends a list. */
typedef struct cli_option {
    const char *name;
    const char **value;
    bool *flag;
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
int cli_fail(const char *format, ...) BASE_PRINTF(1, 2);
int cli_fail_usage(const cli_command *command, const char *format, ...) BASE_PRINTF(2, 3);

/* Refuses an assembly as an option's output file: the option's own value has then been left out. */
bool cli_check_output(const cli_command *command, const char *option, const char *path);

/* Returns what `work` does with a new arena, or fails if that runs out of memory. Frees the arena. */
int cli_with_arena(int (*work)(base_arena *arena, void *context), void *context);

/* For aot_options.on_progress. */
void cli_show_compiling(void *context, size_t done, size_t count);
/* For base_output_take_turn. */
void cli_show_waiting(const char *directory);

#define CLI_FRAMEWORK_HELP                                                                           \
    "  --framework DIR  The .NET 10 class library. By default it is looked for beside the DLL,\n"    \
    "                   beside graft, in DOTNET_ROOT, with the dotnet on PATH, and in the standard " \
    "folders.\n"

typedef struct cli_app {
    graft_runtime *runtime;
    graft_assembly *assembly;
} cli_app;

/* Creates the runtime as the DLL's runtimeconfig.json and deps.json ask, on top of `options`, and loads the
 * DLL. Prints why if it cannot. */
bool cli_app_open(cli_app *app, const char *path, graft_options options);
/* The same, but loads nothing. */
bool cli_app_prepare(cli_app *app, const char *path, graft_options options);
/* Loads another DLL, and has its folder searched. Prints why if it cannot. */
graft_assembly *cli_app_load_further(const cli_app *app, const char *path);

/* What `graft run` does, with one more option unless `own` has no name. If `prepare` is not NULL, it is
 * called before Main, and prints why if it fails. */
int cli_run_app(const cli_command *command, cli_option own, int count, char **words,
                bool (*prepare)(const cli_app *app));

#endif
