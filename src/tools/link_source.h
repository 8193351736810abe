/* Writes the C that defines a graft_linked_app. It is plain C for GCC or Clang, holds no path, and is the
 * same for every object format. A file whose text is unchanged keeps its time, so a build compiles only what
 * is new. */
#ifndef GRAFT_TOOLS_LINK_SOURCE_H
#define GRAFT_TOOLS_LINK_SOURCE_H

#include "app/config.h"
#include "metadata/image.h"

typedef struct tools_linked_file {
    const char *name;
    meta_blob bytes;
} tools_linked_file;

typedef struct tools_linked_function {
    const char *library;
    const char *name; /* It passes tools_link_is_symbol. */
} tools_linked_function;

typedef struct tools_linked_app {
    base_arena *arena; /* Its on_failure is set. */
    const char *name;  /* This and the modules' names are C identifiers. */
    BASE_VECTOR(tools_linked_file) files;
    BASE_VECTOR(tools_linked_function) functions;
    BASE_VECTOR(const char *) modules;
    BASE_VECTOR(app_property) properties;
    bool opens_libraries;
} tools_linked_app;

/* Whether every assembler takes this for a symbol's name. */
bool tools_link_is_symbol(const char *name);

/* Also removes what it wrote there earlier, under that name, for files that the app no longer has. */
bool tools_link_write_source(const tools_linked_app *app, const char *directory, base_error *error);
/* Writes the files as they are, for a host that reads them itself. */
bool tools_link_write_files(const tools_linked_app *app, const char *directory, base_error *error);

#endif
