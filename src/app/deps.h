/* NAME.deps.json: the files of each package that an app or a plug-in was built with. This is the only place
 * that chooses among a package's files for different platforms. */
#ifndef GRAFT_APP_DEPS_H
#define GRAFT_APP_DEPS_H

#include "base/error.h"
#include "base/vector.h"

typedef enum app_asset_kind {
    APP_ASSET_ASSEMBLY,
    APP_ASSET_NATIVE,
    APP_ASSET_RESOURCE,
    APP_ASSET_KIND_COUNT,
} app_asset_kind;

typedef enum app_asset_choice {
    APP_ASSET_PORTABLE,
    APP_ASSET_FOR_PLATFORM, /* For the closest platform for which its package has any of this kind. */
    APP_ASSET_REPLACED,     /* Portable, but its package has files of this kind for the platform. */
} app_asset_choice;

typedef struct app_asset {
    const char *package; /* NAME/VERSION */
    app_asset_kind kind;
    app_asset_choice choice;
    const char *path; /* From the assembly's folder, to where a build puts it. It need not exist. */
} app_asset;

typedef struct app_deps {
    base_arena *arena;             /* Its on_failure is set. */
    BASE_VECTOR(app_asset) assets; /* By package, and then by kind. */
} app_deps;

/* The path of the assembly's deps.json, which need not exist. */
const char *app_deps_path(base_arena *arena, const char *assembly_path);

bool app_deps_read(app_deps *deps, const char *path, base_error *error);

#endif
