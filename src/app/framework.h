/* Finding .NET's class library. The loader then checks that it is one Graft can run. Each function returns a
 * folder for base_free. */
#ifndef GRAFT_API_FRAMEWORK_H
#define GRAFT_API_FRAMEWORK_H

#include "app/version.h"
#include "base/error.h"

#define API_CORE_FRAMEWORK "Microsoft.NETCore.App"

enum {
    API_FRAMEWORK_MAJOR_VERSION = 10
};

/* `named` is the folder to look in, or NULL for the usual places. A NULL request takes the latest. */
char *api_find_framework(const char *named, const char *base_directory, const api_version_request *request,
                         base_error *error);
/* One that stands beside .NET's own, as ASP.NET Core does. It needs .NET's to be at least as recent. */
char *api_find_further_framework(const char *core_directory, const char *name,
                                 const api_version_request *request, base_error *error);

#endif
