/* Starting the runtime for an app's folder, as `dotnet build` or `dotnet publish` leaves it. */
#ifndef GRAFT_API_APP_H
#define GRAFT_API_APP_H

#include "graft.h"

/* Creates the runtime as the DLL's runtimeconfig.json and deps.json ask, on top of `options`. Both files are
 * optional. Also loads the DLL, unless `assembly` is NULL. */
graft_runtime *api_app_start(const char *path, const graft_options *options, graft_assembly **assembly,
                             graft_error *error);

#endif
