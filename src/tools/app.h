/* More ways to load an app than tools.h has. Each reports why if it fails. */
#ifndef GRAFT_TOOLS_APP_H
#define GRAFT_TOOLS_APP_H

#include "tools/tools.h"

/* Once there is a runtime, lets this thread work on its data. */
bool tools_enter_runtime(void);
/* tools_app_open, and then that. The app may be for a foreign target (tools/target.h). */
bool tools_app_inspect(tools_app *app, const char *path, graft_options options);
/* As tools_app_inspect, but loads nothing. */
bool tools_app_prepare(tools_app *app, const char *path, graft_options options);
/* Loads another DLL, and has its folder searched. */
graft_assembly *tools_app_load_further(const tools_app *app, const char *path);

#endif
