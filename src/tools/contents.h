/* The files that make up a build of an app, for an update: its assemblies with their PDBs and satellites, its
 * two JSON files, and whatever else is named. Finding them needs no runtime. */
#ifndef GRAFT_TOOLS_CONTENTS_H
#define GRAFT_TOOLS_CONTENTS_H

#include "base/error.h"
#include "base/vector.h"

typedef struct tools_content {
    const char *name; /* In the shipped folder. */
    const char *source;
    const char *assembly; /* Its simple name, if it is one and no satellite. */
} tools_content;

typedef struct tools_contents {
    base_arena *arena; /* Its on_failure is set. */
    const char *shipped;
    BASE_VECTOR(tools_content) files; /* In the order that an update lists them. */
} tools_contents;

/* The first path is the app's DLL, and the rest are further DLLs, data files and folders of those. Reports
 * what it cannot take, and warns of what it leaves out. */
bool tools_contents_find(tools_contents *contents, int count, char *const *paths, base_error *error);

#endif
