#include "base/json.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>

static unsigned line_at(const char *text, size_t offset)
{
    unsigned line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

json_object *base_json_parse(const char *source, const char *text, base_error *error)
{
    json_tokener *tokener = json_tokener_new();
    if (!tokener) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    /* A piece at a time, since json-c would read on after the last brace, in search of comments. */
    json_object *root = NULL;
    enum json_tokener_error fault = json_tokener_continue;
    size_t end = 0;
    for (bool is_last = false; fault == json_tokener_continue && !is_last;) {
        size_t length = strcspn(text + end, "}");
        is_last = !text[end + length];
        root = json_tokener_parse_ex(tokener, text + end, (int)length + 1);
        fault = json_tokener_get_error(tokener);
        end += json_tokener_get_parse_end(tokener);
    }
    if (fault || !json_object_is_type(root, json_type_object)) {
        base_fail(error, BASE_ERROR_ARGUMENT, "%s, line %u: this is not valid JSON: %s", source,
                  line_at(text, end), fault ? json_tokener_error_desc(fault) : "an object was expected");
        json_object_put(root);
        root = NULL;
    }
    json_tokener_free(tokener);
    return root;
}

static BASE_NOINLINE bool visit_or_run_out(json_object *root, base_arena *arena, base_json_visitor *visit,
                                           void *context, base_error *error)
{
    jmp_buf out_of_memory;
    arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    return visit(root, context, error);
}

bool base_json_read(const char *path, base_arena *arena, base_json_visitor *visit, void *context,
                    base_error *error)
{
    char *text = base_file_read_text(path, error);
    json_object *root = text ? base_json_parse(path, text, error) : NULL;
    base_free(text);
    jmp_buf *on_failure = arena->on_failure;
    bool is_read = root && visit_or_run_out(root, arena, visit, context, error);
    arena->on_failure = on_failure;
    json_object_put(root);
    return is_read;
}

json_object *base_json_member(json_object *parent, const char *name, json_type type)
{
    json_object *member = json_object_object_get(parent, name);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *base_json_string(json_object *parent, const char *name)
{
    json_object *member = base_json_member(parent, name, json_type_string);
    return member ? json_object_get_string(member) : "";
}
