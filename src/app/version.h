/* The versions of frameworks, and .NET's rules for which of the installed ones an app runs on. */
#ifndef GRAFT_APP_VERSION_H
#define GRAFT_APP_VERSION_H

#include "base/compiler.h"

typedef struct app_version {
    uint32_t major, minor, patch;
    char preview[48]; /* What follows a '-', as "rc.2.25502.107". Empty for a release. */
} app_version;

/* How far above the version that it asks for an app may go. .NET's LatestMinor and LatestMajor are the same
 * as Minor and Major here, since Graft runs only one minor version. */
typedef enum app_roll_forward {
    APP_ROLL_NEVER,
    APP_ROLL_PATCH,
    APP_ROLL_MINOR,
    APP_ROLL_MAJOR,
} app_roll_forward;

typedef struct app_version_request {
    app_version least;
    app_roll_forward roll_forward;
    bool prefers_earliest_patch; /* "applyPatches": false */
    bool ranks_previews_as_releases;
} app_version_request;

/* A missing minor version or patch is zero. */
bool app_version_parse(const char *text, app_version *version);
/* As semantic versioning orders them, with the sign of strcmp. */
int app_version_compare(const app_version *first, const app_version *second);

bool app_version_is_allowed(const app_version_request *request, const app_version *version);
/* Of two that are allowed. */
bool app_version_is_better(const app_version_request *request, const app_version *version,
                           const app_version *other);

#endif
