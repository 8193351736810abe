/* Which frameworks an app runs on, by its runtimeconfig.json and the environment. */
#ifndef GRAFT_CLI_FRAMEWORKS_H
#define GRAFT_CLI_FRAMEWORKS_H

#include "base/vector.h"
#include "json.h"

typedef struct cli_frameworks {
    base_arena *arena; /* Its on_failure is set. */
    const char *config_path;
    json_object *options; /* The file's runtimeOptions, or NULL. */
    bool is_published;    /* The app brings the frameworks that were chosen when it was published. */
    /* The folders that were chosen. */
    const char *core;
    BASE_VECTOR(const char *) further;
} cli_frameworks;

/* Fills in the folders. `named` is the value of --framework, or NULL. Prints why if it cannot. */
bool cli_frameworks_choose(cli_frameworks *frameworks, const char *named, const char *app_directory);

#endif
