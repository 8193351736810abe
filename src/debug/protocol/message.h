/* Messages of the Debug Adapter Protocol, for the server in a program and for `graft debug`.
 *
 * Every function takes NULL for a json_object, which is what making one gives when memory runs out; the
 * message then lacks that part. One that is given a part owns it. */
#ifndef GRAFT_DEBUG_PROTOCOL_MESSAGE_H
#define GRAFT_DEBUG_PROTOCOL_MESSAGE_H

#include "base/json.h"

/* Each returns `part`, or NULL. */
json_object *debug_put(json_object *parent, const char *name, json_object *part);
json_object *debug_append(json_object *array, json_object *part);
/* What is not UTF-8 becomes U+FFFD. */
json_object *debug_json_text(const char *bytes, size_t size);
void debug_put_text(json_object *parent, const char *name, const char *text);
void debug_put_number(json_object *parent, const char *name, int64_t number);
void debug_put_flag(json_object *parent, const char *name, bool flag);

/* `otherwise` if there is no such member of that type, or for a number if it does not fit. */
uint32_t debug_get_number(json_object *parent, const char *name, uint32_t otherwise);
bool debug_get_flag(json_object *parent, const char *name, bool otherwise);
/* 0 unless it is an array. */
size_t debug_length(json_object *array);
/* Whether the member is this string. */
bool debug_member_is(json_object *parent, const char *name, const char *text);

/* `body` may be NULL. */
json_object *debug_event(const char *name, json_object *body);
json_object *debug_output_event(const char *category, const char *bytes, size_t size);
json_object *debug_success(json_object *request, json_object *body);
json_object *debug_failure(json_object *request, const char *message);
/* The body of the response to `initialize`. */
json_object *debug_capabilities(void);

#endif
