/* graft diff: show what a rebuild changed, and fail if that breaks a requirement. */
#include "cli.h"

#include <stdio.h>
#include <stdlib.h>

/* On stderr, so that a build's log has it also when the report goes to a file. */
static void show_concern(tools_diff_concern concern)
{
    cli_fail("%s: %s: %s", concern.is_certain ? "error" : "warning", concern.name, concern.reason);
}

static int report(const tools_diff *diff, bool as_json, bool requires_live, double least_share)
{
    bool is_well = tools_diff_describe(diff, as_json);
    (void)fflush(stdout);
    if (requires_live) {
        tools_diff_list_concerns(diff, show_concern);
        is_well &= tools_diff_is_live(diff);
    }
    double share = tools_diff_native_percent(diff);
    if (share < least_share) return cli_fail("%.1f%% stays native, which is below %g%%", share, least_share);
    return cli_status(is_well);
}

static int run(int count, char **words)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    const char *module = NULL, *threshold = NULL;
    bool as_json = false, requires_live = false;
    const cli_option known[] = {
        {.name = "--json", .flag = &as_json},
        {.name = "--require-live", .flag = &requires_live},
        {.name = "--aot", .value = &module},
        {.name = "--min-native", .value = &threshold},
        {.name = "--framework", .value = &options.framework_directory},
        {0},
    };
    cli_parse(&cli_diff_command, known, (cli_operands){2, 2}, count, words);
    char *end = NULL;
    double least_share = threshold ? strtod(threshold, &end) : 0;
    if (threshold && (end == threshold || *end || !(least_share >= 0 && least_share <= 100)))
        return cli_fail_usage(&cli_diff_command, "--min-native takes a percentage from 0 to 100, not '%s'",
                              threshold);
    if (threshold && !module) return cli_fail_usage(&cli_diff_command, "--min-native needs --aot");

    tools_diff *diff = tools_diff_make(words[0], words[1]);
    int status = CLI_FAILURE;
    if (diff && (!module || tools_diff_survey(diff, module, words[1], options)))
        status = report(diff, as_json, requires_live, least_share);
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
    "  --min-native PERCENT\n"
    "                   Fail if that share is lower.\n" CLI_FRAMEWORK_HELP,
    run,
};
