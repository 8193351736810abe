/* A folder that `graft publish` wrote. Its manifest names the app, for the launcher, and lists the files that
 * are publish's own: no other file in it is ever replaced or removed. */
#ifndef GRAFT_CLI_BUNDLE_H
#define GRAFT_CLI_BUNDLE_H

#include "base/error.h"
#include "base/vector.h"

typedef struct cli_bundle_file {
    const char *name;   /* Relative to the folder, like all names here. */
    const char *source; /* The file to copy. NULL in a bundle that was read. */
} cli_bundle_file;

typedef struct cli_bundle {
    base_arena *arena; /* Its on_failure is set. */
    const char *directory;
    const char *app;
    const char *module; /* NULL if there is none. */
    BASE_VECTOR(cli_bundle_file) files;
} cli_bundle;

const char *cli_bundle_path(const cli_bundle *bundle, const char *name);
bool cli_bundle_has(const cli_bundle *bundle, const char *name);

/* Fills a bundle whose arena and directory are set. */
bool cli_bundle_read(cli_bundle *bundle, base_error *error);
/* Changes nothing if a file that is not publish's own is in the way, if any file cannot be written, or if
 * it is interrupted. Waits for any other process that is writing the folder. */
bool cli_bundle_write(const cli_bundle *bundle, base_error *error);

/* If the executable is in such a folder, runs its app with these arguments and exits. */
void cli_bundle_launch_if_any(int count, char **words);

#endif
