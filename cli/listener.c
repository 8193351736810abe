/* Printing what the tools report. */
#include "cli.h"

#include <stdio.h>

static void show_result(const char *lines)
{
    (void)fputs(lines, stdout);
}

/* After the results so far, where both go to one file. */
static void show_problem(const char *message)
{
    (void)fflush(stdout);
    cli_fail("%s", message);
}

/* In one write, so that the app's own output does not cut into it. */
static void show_aside(const char *lines)
{
    (void)fputs(lines, stderr);
}

static void show_skipped(const char *method, const char *reason)
{
    (void)fprintf(stderr, "%s will be interpreted: %s\n", method, reason);
}

static void show_compiling(size_t done, size_t count, double seconds_left)
{
    enum {
        LINES_IN_A_LOG = 10,
        LONGEST_IN_SECONDS = 100,
    };
    char estimate[64] = "";
    if (seconds_left >= LONGEST_IN_SECONDS)
        (void)snprintf(estimate, sizeof estimate, ", about %.0f min left", seconds_left / 60);
    else if (seconds_left >= 1)
        (void)snprintf(estimate, sizeof estimate, ", about %.0f s left", seconds_left);
    /* The padding covers the longer line before. */
    if (tools_errors_go_to_terminal())
        (void)fprintf(stderr, "\rCompiled %zu of %zu files%-24s%s", done, count, estimate,
                      done == count ? "\n" : "");
    else if (count > LINES_IN_A_LOG && done * LINES_IN_A_LOG / count != (done - 1) * LINES_IN_A_LOG / count)
        (void)fprintf(stderr, "Compiled %zu of %zu files%s\n", done, count, estimate);
}

static void show_waiting(const char *directory)
{
    (void)fprintf(stderr, "Waiting for another graft that is writing %s\n", directory);
}

const tools_listener cli_listener = {
    .on_result = show_result,
    .on_problem = show_problem,
    .on_watch = show_aside,
    .on_profile = show_aside,
    .on_skipped = show_skipped,
    .on_progress = show_compiling,
    .on_wait = show_waiting,
};
