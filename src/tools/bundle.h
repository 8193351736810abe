/* A folder that `graft publish` wrote. Its manifest names the app, for the launcher, and lists the files that
 * are publish's own: no other file in it is ever replaced or removed. */
#ifndef GRAFT_TOOLS_BUNDLE_H
#define GRAFT_TOOLS_BUNDLE_H

#include "base/error.h"
#include "base/vector.h"

typedef struct tools_bundle_file {
    const char *name;   /* Relative to the folder, like all names here. */
    const char *source; /* The file to copy. NULL in a bundle that was read. */
    bool is_program;    /* It is copied without its symbols. */
} tools_bundle_file;

typedef struct tools_bundle_updates {
    BASE_VECTOR(const char *) keys; /* As text. With none, the app takes no update. */
    uint32_t trial_seconds;         /* 0 for the default. */
} tools_bundle_updates;

typedef struct tools_bundle {
    base_arena *arena; /* Its on_failure is set. */
    const char *directory;
    const char *app;
    const char *module;             /* NULL if there is none. */
    const char *runtime_identifier; /* NULL if the manifest does not say. */
    BASE_VECTOR(tools_bundle_file) files;
    tools_bundle_updates updates;
} tools_bundle;

const char *tools_bundle_path(const tools_bundle *bundle, const char *name);
/* The app's DLL without its extension. */
const char *tools_bundle_app_name(const tools_bundle *bundle);
bool tools_bundle_has(const tools_bundle *bundle, const char *name);

/* Fills a bundle whose arena and directory are set. */
bool tools_bundle_read(tools_bundle *bundle, base_error *error);
/* Changes nothing if a file that is not publish's own is in the way, if any file cannot be written, or if
 * it is interrupted. Waits for any other process that is writing the folder. */
bool tools_bundle_write(const tools_bundle *bundle, base_error *error);

/* For the folder's launcher: chooses the version to run. Whatever goes wrong is a warning. */
void tools_updates_launch(const tools_bundle *bundle);

#endif
