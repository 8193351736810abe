/* What `graft link` has chosen for an app, and the folder that --files makes of it. That folder has a record
 * of the rest, against which `graft pack` checks an update. */
#ifndef GRAFT_TOOLS_LINKED_APP_H
#define GRAFT_TOOLS_LINKED_APP_H

#include "app/config.h"
#include "base/text.h"
#include "metadata/image.h"

#define TOOLS_LINK_RECORD "graft-link.json"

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
/* What a row of the ImplMap table imports. Its name may be no symbol. */
tools_linked_function tools_link_import(const meta_image *image, meta_token import);
bool tools_link_functions_match(tools_linked_function first, tools_linked_function second);
bool tools_link_has_function(const tools_linked_app *app, tools_linked_function function);
bool tools_link_has_library(const tools_linked_app *app, const char *library);

/* Writes the files as they are, with the record, and removes those that only an earlier record names. */
bool tools_link_write_folder(const tools_linked_app *app, const char *directory, base_error *error);
/* Gives the functions, opens_libraries and the files' names. */
bool tools_link_read_record(tools_linked_app *app, const char *directory, base_error *error);

/* Frees the text. A file that has it already keeps its time. */
bool tools_save_if_changed(const char *path, base_text *text, base_error *error);

#endif
