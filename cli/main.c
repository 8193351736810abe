/* Choosing a command, and reading its options. */
#include "cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cli_command *const commands[] = {
#define COMMAND(name) &cli_##name##_command,
#include "commands.def"
#undef COMMAND
};
static const size_t command_count = sizeof commands / sizeof commands[0];

static CLI_PRINTF(1, 0) void complain(const char *format, va_list arguments)
{
    (void)fputs("graft: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return CLI_FAILURE;
}

int cli_fail_usage(const cli_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "usage: graft %s %s\n", command->name, command->synopsis);
    return CLI_BAD_USAGE;
}

bool cli_read_number(const cli_command *command, const char *option, const char *text, uint64_t least,
                     uint64_t greatest, uint64_t *number)
{
    if (!text) return true;
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    if (*text >= '0' && *text <= '9' && !*end && value >= least && value <= greatest) {
        *number = value;
        return true;
    }
    cli_fail_usage(command, "%s takes a number from %llu to %llu, not '%s'", option,
                   (unsigned long long)least, (unsigned long long)greatest, text);
    return false;
}

bool cli_check_output(const cli_command *command, const char *option, const char *path)
{
    if (!path || !tools_is_assembly(path)) return true;
    cli_fail_usage(command, "%s would overwrite the assembly %s: name the file to write first", option, path);
    return false;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void print_command_help(const cli_command *command)
{
    printf("usage: graft %s %s\n\n%s.\n\n%s", command->name, command->synopsis, command->summary,
           command->details);
}

/* `words_left` is the most that there can be from here on. */
static const char **add_value(tools_words *values, int words_left)
{
    if (!values->items) values->items = (const char **)calloc((size_t)words_left, sizeof *values->items);
    if (!values->items) exit(cli_fail("out of memory"));
    return &values->items[values->count++];
}

/* Returns how many words the option at the start of `words` takes. */
static int read_option(const cli_command *command, const cli_option *options, int count, char **words)
{
    size_t length = strcspn(words[0], "=");
    const char *attached = words[0][length] ? words[0] + length + 1 : NULL;
    for (const cli_option *option = options; option->name; option++) {
        if (strlen(option->name) != length || strncmp(option->name, words[0], length) != 0) continue;
        if (option->flag) {
            if (attached) exit(cli_fail_usage(command, "%s takes no value", option->name));
            *option->flag = true;
            return 1;
        }
        const char **value = option->values ? add_value(option->values, count) : option->value;
        *value = attached ? attached : count > 1 ? words[1] : "";
        if (!**value) exit(cli_fail_usage(command, "%s needs a value", option->name));
        return attached ? 1 : 2;
    }
    exit(cli_fail_usage(command, "%s has no option %s", command->name, words[0]));
}

int cli_parse(const cli_command *command, const cli_option *options, cli_operands operands, int count,
              char **words)
{
    int kept = 0;
    bool options_ended = false;
    for (int i = 0; i < count;) {
        if (options_ended || words[i][0] != '-') {
            words[kept++] = words[i++];
            options_ended |= operands.maximum == CLI_PROGRAM_ARGUMENTS;
        } else if (strcmp(words[i], "--") == 0) {
            options_ended = true;
            i++;
        } else if (asks_for_help(words[i])) {
            print_command_help(command);
            exit(CLI_SUCCESS);
        } else {
            i += read_option(command, options, count - i, words + i);
        }
    }
    if (kept < operands.minimum) exit(cli_fail_usage(command, "%s needs more arguments", command->name));
    if (operands.maximum != CLI_PROGRAM_ARGUMENTS && kept > operands.maximum)
        exit(cli_fail_usage(command, "unexpected argument %s", words[operands.maximum]));
    return kept;
}

static void print_help(FILE *stream)
{
    (void)fputs("usage: graft COMMAND [OPTIONS] ...\n"
                "       graft --version\n\n"
                "Graft runs .NET code without generating machine code.\n\n",
                stream);
    for (size_t i = 0; i < command_count; i++)
        (void)fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\n'graft COMMAND --help' describes a command.\n", stream);
}

/* Prints why if there is none. */
static const cli_command *find_command(const char *name)
{
    for (size_t i = 0; i < command_count; i++)
        if (strcmp(name, commands[i]->name) == 0) return commands[i];
    const char *extension = strrchr(name, '.');
    if (extension && strcmp(extension, ".dll") == 0)
        cli_fail("there is no command %s; to run it, use 'graft run'", name);
    else
        cli_fail("there is no command %s; 'graft --help' lists them", name);
    return NULL;
}

static int obey(int count, char **words)
{
    if (strcmp(words[0], "--version") == 0) {
        printf("graft %s\n", graft_version());
        return CLI_SUCCESS;
    }
    bool wants_help = asks_for_help(words[0]) || strcmp(words[0], "help") == 0;
    if (wants_help && count == 1) {
        print_help(stdout);
        return CLI_SUCCESS;
    }
    const cli_command *command = find_command(words[wants_help]);
    if (!command) return CLI_BAD_USAGE;
    if (!wants_help) return command->run(count - 1, words + 1);
    print_command_help(command);
    return CLI_SUCCESS;
}

/* In a published folder, the tool is the app's launcher, and every argument is the app's. */
static int launch(const tools_published_app *app, int count, char **arguments)
{
    enum {
        MOST_OWN_WORDS = 5
    };
    char **words = (char **)calloc(MOST_OWN_WORDS + (size_t)count, sizeof *words);
    if (!words) return cli_fail("out of memory");
    int length = 0;
    words[length++] = "--framework";
    words[length++] = app->directory;
    if (app->module) {
        words[length++] = "--aot";
        words[length++] = app->module;
    }
    words[length++] = app->path;
    for (int i = 0; i < count; i++)
        words[length++] = arguments[i];
    int status = cli_run_command.run(length, words);
    free((void *)words);
    return status;
}

int main(int count, char **words)
{
    static tools_published_app published; /* It lasts as long as the process. */
    tools_listen(&cli_listener);
    if (!tools_use_utf8(&count, &words) || !tools_find_published_app(&published)) return CLI_FAILURE;
    if (published.directory) return launch(&published, count - 1, words + 1);
    if (count < 2) {
        print_help(stderr);
        return CLI_BAD_USAGE;
    }
    int status = obey(count - 1, words + 1);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    /* A reader that has gone, as `head` does, needs no message. */
    return errno == EPIPE ? CLI_FAILURE : cli_fail("cannot write to standard output");
}
