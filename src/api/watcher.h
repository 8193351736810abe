/* What `graft watch` needs of a graft_watcher beyond graft.h. */
#ifndef GRAFT_API_WATCHER_H
#define GRAFT_API_WATCHER_H

#include "graft.h"

enum {
    API_WATCHER_MILLISECONDS = 50 /* It looks at the files no more often. */
};

/* The files that the latest poll tried to apply, as "Game.dll, Rules.dll". Empty if it tried none. */
const char *api_watcher_names(const graft_watcher *watcher);

#endif
