/* Finding .NET's class library. The loader then checks that it is one Graft can run. A folder that is found
 * is for base_free. */
#ifndef GRAFT_APP_FRAMEWORK_H
#define GRAFT_APP_FRAMEWORK_H

#include "app/version.h"
#include "base/error.h"

#define APP_CORE_FRAMEWORK "Microsoft.NETCore.App"
#define APP_CORELIB_FILE "System.Private.CoreLib.dll"

enum {
    APP_FRAMEWORK_MAJOR_VERSION = 10
};

/* Whether CoreLib is there. */
bool app_folder_is_framework(const char *directory);

/* `named` is the folder to look in, or NULL for the usual places. For a foreign target that is NuGet's cache.
 * A NULL request takes the latest. */
char *app_find_framework(const char *named, const char *base_directory, const app_version_request *request,
                         base_error *error);
/* One that stands beside .NET's own, as ASP.NET Core does. It needs .NET's to be at least as recent. */
char *app_find_further_framework(const char *core_directory, const char *name,
                                 const app_version_request *request, base_error *error);

#endif
