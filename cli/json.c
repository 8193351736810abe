#include "json.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static unsigned line_at(const char *text, size_t offset)
{
    unsigned line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

char *cli_text_read(const char *path, base_error *error)
{
    size_t size;
    char *text = base_file_read(path, &size, error);
    if (!text) return NULL;
    if (memchr(text, 0, size)) {
        base_fail(error, BASE_ERROR_ARGUMENT, "%s is not UTF-8 text; if it is UTF-16, save it as UTF-8",
                  path);
        base_free(text);
        return NULL;
    }
    const char *start = base_text_after_mark(text);
    return memmove(text, start, size + 1 - (size_t)(start - text));
}

static json_object *parse(const char *path, const char *text, base_error *error)
{
    json_tokener *tokener = json_tokener_new();
    if (!tokener) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    json_object *root = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
    enum json_tokener_error fault = json_tokener_get_error(tokener);
    if (!json_object_is_type(root, json_type_object)) {
        base_fail(error, BASE_ERROR_ARGUMENT, "%s, line %u: this is not valid JSON: %s", path,
                  line_at(text, json_tokener_get_parse_end(tokener)),
                  fault ? json_tokener_error_desc(fault) : "an object was expected");
        json_object_put(root);
        root = NULL;
    }
    json_tokener_free(tokener);
    return root;
}

json_object *cli_json_read(const char *path, base_error *error)
{
    char *text = cli_text_read(path, error);
    json_object *root = text ? parse(path, text, error) : NULL;
    base_free(text);
    return root;
}

json_object *cli_json_member(json_object *parent, const char *name, json_type type)
{
    json_object *member = json_object_object_get(parent, name);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *cli_json_string(json_object *parent, const char *name)
{
    json_object *member = cli_json_member(parent, name, json_type_string);
    return member ? json_object_get_string(member) : "";
}
