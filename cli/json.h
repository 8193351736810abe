/* Reading JSON as .NET's own host does: a byte-order mark and comments are allowed. The getters of json-c
 * accept NULL, so a missing part needs no test of its own. */
#ifndef GRAFT_CLI_JSON_H
#define GRAFT_CLI_JSON_H

#include "base/error.h"

#include <json-c/json.h>

/* Any text file, without its byte-order mark, for base_free. */
char *cli_text_read(const char *path, base_error *error);

/* The file's top-level object, for json_object_put. An error names the file and the line. */
json_object *cli_json_read(const char *path, base_error *error);

/* NULL unless the parent is an object that has this member, of this type. */
json_object *cli_json_member(json_object *parent, const char *name, json_type type);
/* "" if there is no such string. */
const char *cli_json_string(json_object *parent, const char *name);

/* Visits `entry.key` and `entry.val`. The object is one that cli_json_member gave. */
#define CLI_JSON_EACH(entry, object) \
    json_object_iter entry;          \
    if (object) json_object_object_foreachC(object, entry)

#endif
