/* The check of an update, for a folder that need not be a published one. */
#ifndef GRAFT_TOOLS_AGAINST_H
#define GRAFT_TOOLS_AGAINST_H

#include "graft.h"
#include "tools/bundle.h"

/* As tools_check_against, in a runtime that tools_app_prepare made for the folder's app. The update stays
 * loaded. */
bool tools_check_update(const tools_bundle *folder, graft_runtime *runtime, int count, char *const *paths);

#endif
