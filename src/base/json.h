/* JSON, by json-c, which is linked statically and whose names the libraries keep private. It is read as
 * .NET's own host does: a byte-order mark and comments are allowed, and text after the top-level object is
 * ignored. The getters of json-c accept NULL, so a missing part needs no test of its own. */
#ifndef GRAFT_BASE_JSON_H
#define GRAFT_BASE_JSON_H

#include "base/arena.h"
#include "base/error.h"

#include <json-c/json.h>

/* The object that the text holds, for json_object_put. An error names `source` and the line. */
json_object *base_json_parse(const char *source, const char *text, base_error *error);

typedef bool base_json_visitor(json_object *root, void *context, base_error *error);

/* Lends the file's top-level object to `visit`, which copies what it keeps into the arena. If that runs out
 * of memory, this fails instead of jumping to the arena's on_failure. */
bool base_json_read(const char *path, base_arena *arena, base_json_visitor *visit, void *context,
                    base_error *error);

/* NULL unless the parent is an object that has this member, of this type. */
json_object *base_json_member(json_object *parent, const char *name, json_type type);
/* "" if there is no such string. */
const char *base_json_string(json_object *parent, const char *name);

/* Visits `entry.key` and `entry.val`. The object is one that base_json_member gave. */
#define BASE_JSON_EACH(entry, object) \
    json_object_iter entry;           \
    if (object) json_object_object_foreachC(object, entry)

#endif
