/* A small reader for the JSON files that stand beside an assembly. As .NET's host does, it allows a
 * byte-order mark and comments, and like the tool's reader a comma after the last item. It keeps objects and
 * strings, and passes over everything else. */
#ifndef GRAFT_CORELIB_HOSTING_JSON_H
#define GRAFT_CORELIB_HOSTING_JSON_H

#include "base/arena.h"

typedef struct corelib_json {
    const char *name;
    const char *string; /* "" for any other value. */
    struct corelib_json *members;
    struct corelib_json *next;
} corelib_json;

/* NULL if the text is malformed. The result points into the text, which is changed. The arena must have an
 * on_failure. */
const corelib_json *corelib_json_parse(char *text, base_arena *arena);

/* A missing member comes as an empty value with no name, so lookups can be chained. */
const corelib_json *corelib_json_member(const corelib_json *object, const char *name);

#endif
