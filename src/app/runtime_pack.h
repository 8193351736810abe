/* NuGet's runtime packs, from which a foreign target's frameworks come. One is laid out so:
 *
 *     PACKAGES/microsoft.netcore.app.runtime.linux-arm64/10.0.12/   its root, with the licences
 *         runtimes/linux-arm64/lib/net10.0/                         the assemblies
 *         runtimes/linux-arm64/native/                              the native libraries
 *
 * All here is about the packs of the current target. A `char *` is for base_free, and NULL on failure. */
#ifndef GRAFT_APP_RUNTIME_PACK_H
#define GRAFT_APP_RUNTIME_PACK_H

#include "base/arena.h"

typedef struct app_runtime_pack {
    const char *framework; /* Such as "Microsoft.NETCore.App". NULL if the pack does not say. */
    const char *version;
    const char *root;
    const char *libraries;
} app_runtime_pack;

/* The runtime identifier in the packs' names. */
const char *app_runtime_pack_identifier(void);
/* The folder of a pack's versions in NuGet's cache. It need not exist. */
char *app_runtime_pack_versions(const char *framework);
char *app_runtime_pack_assemblies(const char *root);
/* The other way. NULL too if the folder is no pack's. */
char *app_runtime_pack_root(const char *assemblies);
/* False if the folder is no pack's. The arena's on_failure is set. */
bool app_runtime_pack_describe(base_arena *arena, const char *assemblies, app_runtime_pack *pack);

#endif
