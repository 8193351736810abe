/* The versions of frameworks, and .NET's rules for which of the installed ones an app runs on. */
#ifndef GRAFT_API_VERSION_H
#define GRAFT_API_VERSION_H

#include "base/compiler.h"

typedef struct api_version {
    uint32_t major, minor, patch;
    char preview[48]; /* What follows a '-', as "rc.2.25502.107". Empty for a release. */
} api_version;

/* How far above the version that it asks for an app may go. .NET's LatestMinor and LatestMajor are the same
 * as Minor and Major here, since Graft runs only one minor version. */
typedef enum api_roll_forward {
    API_ROLL_NEVER,
    API_ROLL_PATCH,
    API_ROLL_MINOR,
    API_ROLL_MAJOR,
} api_roll_forward;

typedef struct api_version_request {
    api_version least;
    api_roll_forward roll_forward;
    bool prefers_earliest_patch; /* "applyPatches": false */
    bool ranks_previews_as_releases;
} api_version_request;

/* A missing minor version or patch is zero. */
bool api_version_parse(const char *text, api_version *version);
/* As semantic versioning orders them, with the sign of strcmp. */
int api_version_compare(const api_version *first, const api_version *second);

bool api_version_is_allowed(const api_version_request *request, const api_version *version);
/* Of two that are allowed. */
bool api_version_is_better(const api_version_request *request, const api_version *version,
                           const api_version *other);

#endif
