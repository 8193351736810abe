/* NAME.runtimeconfig.json: an app's settings, and the frameworks that it runs on. The environment has a say
 * in both, as it has with .NET's host. */
#ifndef GRAFT_APP_CONFIG_H
#define GRAFT_APP_CONFIG_H

#include "base/error.h"
#include "base/vector.h"

/* Marks a folder that `graft publish` wrote. */
#define APP_BUNDLE_MANIFEST "graft-app.json"

typedef struct app_property {
    const char *name;
    const char *value;
} app_property;

typedef struct app_config {
    base_arena *arena;          /* Its on_failure is set. */
    bool prefers_own_framework; /* One in the file's own folder goes before `framework_directory`. */
    bool is_for_elsewhere;      /* The properties are to be stored, so this environment adds none. */

    bool names_framework;                 /* A self-contained app's file does not. */
    BASE_VECTOR(app_property) properties; /* Of two with one name, the later counts. */
    const char *core_framework;           /* The folder of .NET's own. */
    BASE_VECTOR(const char *) further_frameworks;
} app_config;

/* The path of the assembly's runtimeconfig.json, which need not exist. */
const char *app_config_path(base_arena *arena, const char *assembly_path);

/* A missing file counts as an empty one. `framework_directory` is where to look, or NULL for the file's own
 * folder and then the usual places. Needs no runtime. Fails with BASE_ERROR_FILE_NOT_FOUND if no framework
 * will do. */
bool app_config_read(app_config *config, const char *path, const char *framework_directory,
                     base_error *error);

#endif
