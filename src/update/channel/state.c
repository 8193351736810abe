#include "update/channel/state.h"

#include "update/channel/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t channel_state_newest_held(const channel_state *state)
{
    if (state->lost != state->newest) return state->newest;
    return state->bad > channel_state_next(state) ? state->bad : channel_state_next(state);
}

bool channel_state_admits(const channel_state *state, uint64_t version, base_error *error)
{
    if (version > state->newest || (version == state->lost && version > channel_state_next(state)))
        return true;
    if (version == state->bad)
        return base_fail(error, CHANNEL_REFUSED, "version %" PRIu64 " failed here, and was rolled back",
                         version);
    if (version == channel_state_next(state))
        return base_fail(error, CHANNEL_REFUSED, "version %" PRIu64 " is installed already", version);
    return base_fail(error, CHANNEL_REFUSED,
                     "version %" PRIu64 " is not higher than version %" PRIu64 ", which was installed before",
                     version, state->newest);
}

void channel_state_install(channel_state *state, uint64_t version)
{
    BASE_ASSERT(channel_state_admits(state, version, NULL));
    state->trial = version;
    state->lost = 0;
    if (version > state->newest) state->newest = version;
}

bool channel_state_confirm(channel_state *state, uint64_t version)
{
    /* A game may install the next version before it confirms its own, which is then still the one to keep. */
    bool is_superseded =
        version > state->good && version > state->bad && version != state->lost && version <= state->newest;
    if (!version || (version != state->trial && !is_superseded)) return false;
    state->good = version;
    if (state->trial <= version) state->trial = 0;
    return true;
}

static void roll_back(channel_state *state, uint64_t version, const char *reason)
{
    if (state->trial == version) state->trial = 0;
    if (state->good == version) state->good = 0;
    state->rolled_back = version;
    (void)snprintf(state->reason, sizeof state->reason, "%s", reason);
    for (char *next = state->reason; *next; next++)
        if ((unsigned char)*next < ' ') *next = ' ';
}

void channel_state_condemn(channel_state *state, const char *reason)
{
    BASE_ASSERT(state->trial);
    if (state->trial > state->bad) state->bad = state->trial;
    roll_back(state, state->trial, reason);
}

void channel_state_lose(channel_state *state, uint64_t version, const char *reason)
{
    if (version > state->lost) state->lost = version;
    roll_back(state, version, reason);
}

/* ---- As text ---- */

static const struct {
    const char *label;
    size_t offset;
} numbers[] = {
    {"\ngood ", offsetof(channel_state, good)},     {"\ntrial ", offsetof(channel_state, trial)},
    {"\nnewest ", offsetof(channel_state, newest)}, {"\nbad ", offsetof(channel_state, bad)},
    {"\nlost ", offsetof(channel_state, lost)},     {"\nrolled-back ", offsetof(channel_state, rolled_back)},
};

#define REASON_LABEL "\nreason "

void channel_state_print(base_text *text, const channel_state *state)
{
    base_text_printf(text, "graft-updates %d", CHANNEL_FORMAT);
    for (size_t i = 0; i < BASE_COUNT(numbers); i++)
        base_text_printf(text, "%s%" PRIu64, numbers[i].label,
                         *(const uint64_t *)((const char *)state + numbers[i].offset));
    base_text_printf(text, REASON_LABEL "%s\n", state->reason);
    channel_digest digest = channel_digest_of(base_text_string(text), text->length);
    base_text_append(text, "check ");
    for (size_t i = 0; i < 8; i++)
        base_text_printf(text, "%02x", digest.hash[i]);
    base_text_append_char(text, '\n');
}

static const char *value_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

/* It reads loosely, and then requires that printing the result gives the text again. */
bool channel_state_parse(const char *text, size_t size, channel_state *state, base_error *error)
{
    channel_state read = {0};
    for (size_t i = 0; i < BASE_COUNT(numbers); i++)
        *(uint64_t *)((char *)&read + numbers[i].offset) =
            strtoull(value_after(text, numbers[i].label), NULL, 10);
    const char *reason = value_after(text, REASON_LABEL);
    (void)snprintf(read.reason, sizeof read.reason, "%.*s", (int)strcspn(reason, "\n"), reason);

    base_text again = {0};
    channel_state_print(&again, &read);
    bool has_failed = again.failed,
         is_same = !has_failed && again.length == size && !memcmp(again.data, text, size);
    base_text_free(&again);
    if (has_failed) return base_fail_out_of_memory(error);
    if (!is_same || (read.trial && read.trial <= read.good) || channel_state_next(&read) > read.newest)
        return base_fail(error, CHANNEL_REFUSED, "the record of installed versions is damaged");
    *state = read;
    return true;
}
