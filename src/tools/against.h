/* The check of an update, for a folder that need not be a published one. */
#ifndef GRAFT_TOOLS_AGAINST_H
#define GRAFT_TOOLS_AGAINST_H

#include "graft.h"
#include "tools/bundle.h"

/* As tools_check_against. Gives the runtime that it made, with the update loaded, or NULL. */
graft_runtime *tools_check_update(const tools_bundle *folder, graft_options options, int count,
                                  char *const *paths);

#endif
