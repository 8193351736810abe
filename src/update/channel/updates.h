/* What the files behind include/graft_updates.h share.
 *
 * They reach the runtime only through graft.h, and the library has a private copy of what it uses of base, so
 * a host that takes no updates links none of it. No thread of the channel's touches managed objects. */
#ifndef GRAFT_UPDATE_CHANNEL_UPDATES_H
#define GRAFT_UPDATE_CHANNEL_UPDATES_H

#include "base/thread.h"
#include "graft_updates.h"
#include "update/channel/store.h"

/* This process's part in the trial of the version that it was launched on. */
typedef struct channel_trial {
    base_mutex mutex; /* Guards the rest. It is held across work on the disk, and is taken first. */
    base_condition changed;
    uint64_t version; /* 0 if none is on trial, or no longer. */
    uint32_t seconds_left;
    channel_mark mark;
    bool is_suspended;
    bool is_over; /* This launch has passed or failed, whether or not that could be written down. */
    bool has_timer;
    base_thread timer;
} channel_trial;

/* A version on its way into the running app. */
typedef struct channel_transition {
    bool is_under_way;        /* Only the thread that set this uses the rest. */
    channel_version *version; /* NULL once it runs. */
    graft_patch *patches;
    size_t count;
} channel_transition;

struct graft_updates {
    base_arena arena; /* For the store. */
    channel_store store;
    channel_trial trial;

    base_mutex mutex; /* Guards the rest, and is never held while waiting for the disk. */
    channel_state state;
    channel_version *running; /* NULL for the shipped build. Those before it stay pinned. */
    uint64_t launched, passed_over;
    bool has_launched, is_on_trial, is_attached;
    base_error warning;
    channel_transition transition;
};

/* Fills `error` and returns its status. A refusal reads "REFUSAL: cause". */
graft_status channel_fail(graft_error *error, const char *refusal, const base_error *cause);
graft_status channel_fail_for_null(graft_error *error, const char *function);

channel_state channel_known_state(graft_updates *updates);
void channel_learn_state(graft_updates *updates, const channel_state *state);
/* graft_updates_launch, for a process that goes by the shipped copy of one file: see channel_store_launch. */
graft_status channel_launch_without(graft_updates *updates, const char *already_read, graft_error *error);
/* Has the runtime read this version's files. */
bool channel_replace_files(const channel_store *store, const channel_version *version, base_error *error);
/* For base_free. NULL when out of memory. The version is NULL for the shipped build. */
char *channel_path_in(const channel_store *store, const channel_version *version, const char *name);

/* Takes over the mark. */
void channel_trial_start(graft_updates *updates, uint64_t version, channel_mark mark);
/* It may be called again. */
void channel_trial_end(graft_updates *updates, int exit_status);

/* If the first succeeds, the same thread gives the transition's patches to the patcher, and then calls the
 * second. */
graft_status channel_transition_begin(graft_updates *updates, graft_error *error);
void channel_transition_end(graft_updates *updates);

#endif
