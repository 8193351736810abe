/* More ways to load an app than tools.h has. Each reports why if it fails. */
#ifndef GRAFT_TOOLS_APP_H
#define GRAFT_TOOLS_APP_H

#include "tools/tools.h"

/* As tools_app_open, but loads nothing. */
bool tools_app_prepare(tools_app *app, const char *path, graft_options options);
/* Loads another DLL, and has its folder searched. */
graft_assembly *tools_app_load_further(const tools_app *app, const char *path);

#endif
