/* The options that say how code is tiered. */
#include "cli.h"

#include "base/number.h"

/* Leaves the number as it is if the option was not given. */
static bool read_number(const cli_command *command, const char *option, const char *text, uint32_t greatest,
                        uint32_t *number)
{
    if (!text || base_parse_number(text, greatest, number)) return true;
    cli_fail_usage(command, "%s takes a number from 0 to %u, not '%s'", option, greatest, text);
    return false;
}

bool cli_tiering_apply(const cli_command *command, const cli_tiering *options)
{
    graft_tiering tiering = {.size = sizeof tiering};
    graft_error error;
    if (graft_tiering_get(&tiering, &error)) return !cli_fail("%s", error.message);
    uint32_t tier = 0;
    if (!read_number(command, "--tier", options->tier, 1, &tier) ||
        !read_number(command, "--tier-threshold", options->threshold, UINT32_MAX, &tiering.threshold) ||
        !read_number(command, "--tier-delay", options->delay, UINT32_MAX, &tiering.delay_milliseconds))
        return false;
    if (options->tier) tiering.tier = tier ? GRAFT_TIER_1 : GRAFT_TIER_0;
    if (options->has_no_thread) tiering.uses_thread = false;
    return !graft_tiering_set(&tiering, &error) || !cli_fail("%s", error.message);
}
