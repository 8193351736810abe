/* The files that belong to an app or a plug-in, as .NET's host finds them: those that its deps.json lists for
 * this platform, or else its whole folder. */
#ifndef GRAFT_CORELIB_HOSTING_ASSETS_H
#define GRAFT_CORELIB_HOSTING_ASSETS_H

#include "base/error.h"
#include "base/vector.h"

typedef enum corelib_asset_kind {
    CORELIB_ASSET_ASSEMBLY,
    CORELIB_ASSET_NATIVE,
    CORELIB_ASSET_RESOURCE,
    CORELIB_ASSET_KIND_COUNT,
} corelib_asset_kind;

typedef struct corelib_assets {
    base_arena *arena; /* Its on_failure is set. */
    char *manifest;    /* The text of the deps.json, which the owner frees with base_free. */
    /* None twice. The assemblies are files; the others are folders to search. */
    BASE_VECTOR(const char *) paths[CORELIB_ASSET_KIND_COUNT];
} corelib_assets;

/* The path of the assembly's deps.json, which need not exist. */
const char *corelib_assets_manifest(const corelib_assets *assets, const char *assembly_path);

/* Each adds to what is there. There is at most one component, and its path is absolute. */
bool corelib_assets_add_component(corelib_assets *assets, const char *assembly_path, base_error *error);
bool corelib_assets_add_folder(corelib_assets *assets, const char *directory, base_error *error);

/* The paths of one kind, each followed by `ending`. */
const char *corelib_assets_join(const corelib_assets *assets, corelib_asset_kind kind, const char *ending);

#endif
