/* Which versions a device has, and what has become of them. This is all the policy, with no files in it.
 *
 * Always: trial is 0 or above good, and no version is above newest. */
#ifndef GRAFT_UPDATE_CHANNEL_STATE_H
#define GRAFT_UPDATE_CHANNEL_STATE_H

#include "base/error.h"
#include "base/text.h"

/* Zeroed is that of a device that has taken no update. 0 stands for the shipped build, or for none. */
typedef struct channel_state {
    uint64_t good;   /* The last that was confirmed. */
    uint64_t trial;  /* Installed, and not confirmed. */
    uint64_t newest; /* The highest that was ever installed. */
    uint64_t bad;    /* The highest that failed its trial. */
    uint64_t lost;   /* Its files were damaged, which is no fault of its own: it may be installed again. */
    uint64_t rolled_back;
    char reason[512]; /* For that. One line. */
} channel_state;

BASE_INLINE uint64_t channel_state_next(const channel_state *state)
{
    return state->trial ? state->trial : state->good;
}

/* What a game compares with its server's latest: `newest`, unless that is lost and should be fetched again.
 */
uint64_t channel_state_newest_held(const channel_state *state);
/* Refuses a version that may not be installed. */
bool channel_state_admits(const channel_state *state, uint64_t version, base_error *error);
void channel_state_install(channel_state *state, uint64_t version);
/* Says whether that changed anything. */
bool channel_state_confirm(channel_state *state, uint64_t version);
/* Each rolls a version back: the one on trial for good, or either for its files. */
void channel_state_condemn(channel_state *state, const char *reason);
void channel_state_lose(channel_state *state, uint64_t version, const char *reason);

void channel_state_print(base_text *text, const channel_state *state);
/* Takes only what channel_state_print gives, which ends with a checksum. Otherwise it is refused. */
bool channel_state_parse(const char *text, size_t size, channel_state *state, base_error *error);

#endif
