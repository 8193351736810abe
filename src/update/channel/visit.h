/* One piece of work in the data folder: the steps that store.c and install.c are made of. */
#ifndef GRAFT_UPDATE_CHANNEL_VISIT_H
#define GRAFT_UPDATE_CHANNEL_VISIT_H

#include "update/channel/store.h"

#define CHANNEL_HEAD_FILE "manifest" /* In a version's folder. A lock on it is the pin. */
#define CHANNEL_FILES_FOLDER "files"
#define CHANNEL_DRAFT_PREFIX "draft-"

typedef struct channel_visit {
    const channel_store *store;
    const char *directory;
    base_arena *arena;
    base_file_lock lock;
    channel_state state;
    bool has_state;
    bool is_unsaved; /* The state differs from the file's, which may name what this one does not. */
} channel_visit;

typedef bool channel_visitor(channel_visit *visit, void *context, base_error *error);

/* Does the work with an arena, and then releases the lock, also if memory ran out. `state` may be NULL. */
bool channel_visit_store(const channel_store *store, channel_visitor *work, void *context,
                         channel_state *state, base_error *error);

const char *channel_join(base_arena *arena, const char *directory, const char *name);
const char *channel_visit_path(const channel_visit *visit, const char *name);
const char *channel_visit_version_path(const channel_visit *visit, uint64_t version);
/* A path in the folder that starts so, and that nothing has had before. */
const char *channel_visit_new_path(const channel_visit *visit, const char *prefix);

/* Fails if the folder is missing, or its lock stays taken for some seconds. */
bool channel_visit_lock(channel_visit *visit, base_error *error);
/* Makes the folder too. */
bool channel_visit_create(channel_visit *visit, base_error *error);
/* Needs no lock. Fails only if the file is there and cannot be read now. */
bool channel_visit_read(channel_visit *visit, base_error *error);

/* The rest need the lock. */

/* Rolls back the version on trial, in `state`, if it has failed too many launches. Says whether it did. */
bool channel_visit_judge(channel_visit *visit);
bool channel_visit_mark(channel_visit *visit, uint64_t version, channel_mark *mark, base_error *error);
/* Does nothing unless the state is unsaved. */
bool channel_visit_save(channel_visit *visit, base_error *error);
/* Removes what no state names and no process uses, as far as it can. Does nothing while the state is
 * unsaved. */
void channel_visit_sweep(channel_visit *visit);
/* Removes the folders of the builds that this one has replaced. It takes their locks instead. */
void channel_visit_sweep_builds(const channel_visit *visit);

#endif
