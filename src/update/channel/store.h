/* The data folder, which docs/update-format.md specifies. A process may die at any point in any of these, the
 * disk may be full, and other processes and threads may be in them too. What holds all the same:
 *
 * - The state file is replaced by one rename, and names only versions whose files were on the disk before it.
 * - Only the holder of the folder's lock changes the state, or removes anything. Nobody waits long for it.
 * - A process pins each version that it uses, and a pinned version is not removed.
 * - A version on trial runs only in a process that has left a mark. The mark is locked while the process
 *   lives, so an unlocked one is a failed launch. Marks are counted and never summed into the state, so a
 *   rollback that cannot be written down is simply decided again.
 *
 * A `state` parameter gets what the folder then has, and is left alone if that could not be read. */
#ifndef GRAFT_UPDATE_CHANNEL_STORE_H
#define GRAFT_UPDATE_CHANNEL_STORE_H

#include "base/storage.h"
#include "update/channel/format.h"
#include "update/channel/state.h"

/* It never changes. Paths are absolute. */
typedef struct channel_store {
    channel_recipient recipient;
    const char *shipped;
    const char *root;      /* Has a folder for each build. NULL if the user has no place for data. */
    const char *directory; /* This build's. */
    bool shares_root;      /* With other copies of the app, and other apps of its name. */
} channel_store;

/* An installed version that is pinned, and whose files have been checked. */
typedef struct channel_version {
    base_arena arena;
    channel_manifest manifest;
    const char *files; /* Their folder. */
    base_file_lock pin;
    struct channel_version *earlier; /* For its owner to chain them. */
} channel_version;

/* NULL is ignored. */
void channel_version_free(channel_version *version);

/* Refuses a file whose shipped copy has changed, appeared or gone since the update was made. A release that
 * changes only data is the same build, and is noticed in this way alone. */
bool channel_check_shipped(base_arena *arena, const channel_store *store, const channel_file *file,
                           base_error *error);

/* Zeroed is none. */
typedef struct channel_mark {
    char *path;
    base_file_lock lock;
} channel_mark;

/* The launch has not failed. This needs no room on the disk, and does not wait. */
void channel_mark_remove(channel_mark *mark);
/* The launch has failed. */
void channel_mark_leave(channel_mark *mark);
void channel_mark_annotate(const channel_mark *mark, const char *text);

typedef struct channel_launch {
    channel_version *version; /* NULL for the shipped build. */
    channel_mark mark;        /* Set if that version is on trial. */
    uint64_t passed_over;     /* A version that this launch could not try, though a later one may. */
    base_error warning;       /* Its kind is BASE_ERROR_NONE if there is none. */
} channel_launch;

/* Without the lock, and so without rolling anything back. */
void channel_store_peek(const channel_store *store, channel_state *state);
/* Whether either version that the state names has its own copy of that file. It takes no lock. */
bool channel_store_carries(const channel_store *store, const channel_state *state, const char *name);
/* It cannot fail: at worst it chooses the shipped build. It passes over a version that has its own copy of
 * `already_read`, which may be NULL. */
void channel_store_launch(const channel_store *store, const char *already_read, channel_launch *launch,
                          channel_state *state);
bool channel_store_install(const channel_store *store, const void *bytes, size_t size, channel_state *state,
                           base_error *error);
bool channel_store_confirm(const channel_store *store, uint64_t version, channel_state *state,
                           base_error *error);
/* For a launch whose mark was removed while it was suspended. */
bool channel_store_mark(const channel_store *store, uint64_t version, channel_mark *mark, base_error *error);
/* The version that a launch would run. It is refused unless it is above `running`. */
channel_version *channel_store_open_next(const channel_store *store, uint64_t running, channel_state *state,
                                         base_error *error);

#endif
