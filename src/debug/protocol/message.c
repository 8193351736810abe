#include "debug/protocol/message.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

json_object *debug_put(json_object *parent, const char *name, json_object *part)
{
    if (parent && part && json_object_object_add(parent, name, part) == 0) return part;
    json_object_put(part);
    return NULL;
}

json_object *debug_append(json_object *array, json_object *part)
{
    if (array && part && json_object_array_add(array, part) == 0) return part;
    json_object_put(part);
    return NULL;
}

json_object *debug_json_text(const char *bytes, size_t size)
{
    uint16_t *units = base_allocate_array(size, sizeof *units);
    if (!units) return NULL;
    base_text valid = {0};
    base_text_append_utf16(&valid, units, base_utf8_to_utf16(bytes, size, units));
    json_object *string = json_object_new_string_len(base_text_string(&valid), (int)valid.length);
    base_text_free(&valid);
    base_free(units);
    return string;
}

void debug_put_text(json_object *parent, const char *name, const char *text)
{
    debug_put(parent, name, debug_json_text(text, strlen(text)));
}

void debug_put_number(json_object *parent, const char *name, int64_t number)
{
    debug_put(parent, name, json_object_new_int64(number));
}

void debug_put_flag(json_object *parent, const char *name, bool flag)
{
    debug_put(parent, name, json_object_new_boolean(flag));
}

uint32_t debug_get_number(json_object *parent, const char *name, uint32_t otherwise)
{
    json_object *member = base_json_member(parent, name, json_type_int);
    int64_t number = member ? json_object_get_int64(member) : -1;
    return number >= 0 && number <= INT32_MAX ? (uint32_t)number : otherwise;
}

bool debug_get_flag(json_object *parent, const char *name, bool otherwise)
{
    json_object *member = base_json_member(parent, name, json_type_boolean);
    return member ? json_object_get_boolean(member) : otherwise;
}

size_t debug_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

bool debug_member_is(json_object *parent, const char *name, const char *text)
{
    return strcmp(base_json_string(parent, name), text) == 0;
}

json_object *debug_event(const char *name, json_object *body)
{
    json_object *event = json_object_new_object();
    debug_put_text(event, "type", "event");
    debug_put_text(event, "event", name);
    debug_put(event, "body", body);
    return event;
}

json_object *debug_output_event(const char *category, const char *bytes, size_t size)
{
    json_object *body = json_object_new_object();
    debug_put_text(body, "category", category);
    debug_put(body, "output", debug_json_text(bytes, size));
    return debug_event("output", body);
}

static json_object *respond(json_object *request, bool is_success)
{
    json_object *response = json_object_new_object();
    debug_put_text(response, "type", "response");
    debug_put_number(response, "request_seq", debug_get_number(request, "seq", 0));
    debug_put_text(response, "command", base_json_string(request, "command"));
    debug_put_flag(response, "success", is_success);
    return response;
}

json_object *debug_success(json_object *request, json_object *body)
{
    json_object *response = respond(request, true);
    debug_put(response, "body", body);
    return response;
}

json_object *debug_failure(json_object *request, const char *message)
{
    json_object *response = respond(request, false);
    debug_put_text(response, "message", message);
    return response;
}

static void add_filter(json_object *filters, const char *name, const char *label, bool is_default)
{
    json_object *filter = debug_append(filters, json_object_new_object());
    debug_put_text(filter, "filter", name);
    debug_put_text(filter, "label", label);
    debug_put_flag(filter, "default", is_default);
    debug_put_flag(filter, "supportsCondition", true);
    debug_put_text(filter, "conditionDescription", "Types, such as: IOException, !FileNotFoundException");
}

json_object *debug_capabilities(void)
{
    static const char *const supported[] = {
        "supportsConfigurationDoneRequest",
        "supportsFunctionBreakpoints",
        "supportsConditionalBreakpoints",
        "supportsHitConditionalBreakpoints",
        "supportsLogPoints",
        "supportsEvaluateForHovers",
        "supportsSetVariable",
        "supportsSetExpression",
        "supportsValueFormattingOptions",
        "supportsExceptionInfoRequest",
        "supportsExceptionFilterOptions",
        "supportsDelayedStackTraceLoading",
    };
    json_object *body = json_object_new_object();
    for (size_t i = 0; i < BASE_COUNT(supported); i++)
        debug_put_flag(body, supported[i], true);
    json_object *filters = debug_put(body, "exceptionBreakpointFilters", json_object_new_array());
    add_filter(filters, "all", "Thrown exceptions", false);
    add_filter(filters, "unhandled", "Unhandled exceptions", true);
    return body;
}
