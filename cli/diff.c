/* graft diff: show what a rebuild changed, and fail if that breaks a requirement. */
#include "cli.h"

#include <stdio.h>
#include <stdlib.h>

/* On stderr, so that a build's log has it also when the report goes to a file. */
static void show_concern(tools_diff_concern concern)
{
    cli_fail("%s: %s: %s", concern.is_certain ? "error" : "warning", concern.name, concern.reason);
}

typedef struct requirements {
    bool live;
    double native_methods, native_time; /* In percent. */
} requirements;

static int report(const tools_diff *diff, bool as_json, requirements required)
{
    bool is_well = tools_diff_describe(diff, as_json);
    (void)fflush(stdout);
    if (required.live) {
        tools_diff_list_concerns(diff, show_concern);
        is_well &= tools_diff_is_live(diff);
    }
    double methods = tools_diff_native_percent(diff), time = tools_diff_native_time_percent(diff);
    if (methods < required.native_methods)
        return cli_fail("%.1f%% stays native, which is below %g%%", methods, required.native_methods);
    if (time < required.native_time)
        return cli_fail("%.1f%% of the time stays native, which is below %g%%", time, required.native_time);
    return cli_status(is_well);
}

/* The text is NULL if the option was not given. */
static bool read_percentage(const char *option, const char *text, double *percent)
{
    char *end = NULL;
    *percent = text ? strtod(text, &end) : 0;
    if (!text || (end != text && !*end && *percent >= 0 && *percent <= 100)) return true;
    cli_fail_usage(&cli_diff_command, "%s takes a percentage from 0 to 100, not '%s'", option, text);
    return false;
}

static int run(int count, char **words)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    const char *module = NULL, *profile = NULL, *least_methods = NULL, *least_time = NULL;
    bool as_json = false;
    requirements required = {0};
    const cli_option known[] = {
        {.name = "--json", .flag = &as_json},
        {.name = "--require-live", .flag = &required.live},
        {.name = "--aot", .value = &module},
        {.name = "--profile", .value = &profile},
        {.name = "--min-native", .value = &least_methods},
        {.name = "--min-native-time", .value = &least_time},
        {.name = "--framework", .value = &options.framework_directory},
        {0},
    };
    cli_parse(&cli_diff_command, known, (cli_operands){2, 2}, count, words);
    if (!read_percentage("--min-native", least_methods, &required.native_methods) ||
        !read_percentage("--min-native-time", least_time, &required.native_time))
        return CLI_BAD_USAGE;
    if ((least_methods || profile) && !module)
        return cli_fail_usage(&cli_diff_command, "%s needs --aot", profile ? "--profile" : "--min-native");
    if (least_time && !profile) return cli_fail_usage(&cli_diff_command, "--min-native-time needs --profile");

    tools_diff *diff = tools_diff_make(words[0], words[1]);
    int status = CLI_FAILURE;
    if (diff && (!module || tools_diff_survey(diff, module, profile, words[1], options)))
        status = report(diff, as_json, required);
    tools_diff_free(diff);
    return status;
}

const cli_command cli_diff_command = {
    "diff",
    "[OPTIONS] OLD.dll NEW.dll",
    "Show what a rebuild changed, and whether it can be patched live",
    "The exit status is 1 if a file cannot be read or a requirement is not met, and otherwise 0.\n\n"
    "  --json           Write the report as JSON.\n"
    "  --require-live   Fail if an app that is running OLD.dll would refuse an edit, or if one can have\n"
    "                   no effect there. Warn of those that depend on the app's state.\n"
    "  --aot MODULE     Say what share of the module's methods NEW.dll can still use.\n"
    "  --profile FILE   Also say what share of the time, from collapsed stacks of a run of OLD.dll.\n"
    "  --min-native PERCENT, --min-native-time PERCENT\n"
    "                   Fail if the one share or the other is lower.\n" CLI_FRAMEWORK_HELP,
    run,
};
