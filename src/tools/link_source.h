/* Writes the C that defines a graft_linked_app. It is plain C for GCC or Clang, holds no path, and is the
 * same for every object format. A file whose text is unchanged keeps its time, so a build compiles only what
 * is new. */
#ifndef GRAFT_TOOLS_LINK_SOURCE_H
#define GRAFT_TOOLS_LINK_SOURCE_H

#include "tools/linked_app.h"

/* Also removes what it wrote there earlier, under that name, for files that the app no longer has. */
bool tools_link_write_source(const tools_linked_app *app, const char *directory, base_error *error);

#endif
