/* The files that belong to an app or a plug-in, as .NET's host finds them: those that its deps.json lists for
 * this platform, or else its whole folder. */
#ifndef GRAFT_APP_ASSETS_H
#define GRAFT_APP_ASSETS_H

#include "app/deps.h"

typedef struct app_assets {
    base_arena *arena; /* Its on_failure is set. */
    /* None twice. The assemblies are files; the others are folders to search. */
    BASE_VECTOR(const char *) paths[APP_ASSET_KIND_COUNT];
} app_assets;

/* Each adds to what is there. The directory is absolute, and the deps.json need not exist. */
bool app_assets_add(app_assets *assets, const char *directory, const char *deps_path, base_error *error);
bool app_assets_add_folder(app_assets *assets, const char *directory, base_error *error);

/* The paths of one kind as one of .NET's lists, each followed by `ending` and the list's separator. */
const char *app_assets_join(const app_assets *assets, app_asset_kind kind, const char *ending);

#endif
