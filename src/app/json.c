#include "app/json.h"

#include "base/limits.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct json_reader {
    char *next;
    base_arena *arena;
} json_reader;

static void skip_space(json_reader *reader)
{
    for (;;) {
        char *at = reader->next += strspn(reader->next, " \t\r\n");
        char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (!end && strncmp(at, "//", 2) != 0) return;
        reader->next = end ? end + 2 : at + strcspn(at, "\n");
    }
}

static bool take(json_reader *reader, char wanted)
{
    skip_space(reader);
    if (*reader->next != wanted) return false;
    reader->next++;
    return true;
}

/* One "\uXXXX". */
static bool take_unit(json_reader *reader, uint16_t *unit)
{
    const char *at = reader->next;
    if (at[0] != '\\' || at[1] != 'u' || strspn(at + 2, "0123456789ABCDEFabcdef") < 4) return false;
    *unit = (uint16_t)strtoul((char[]){at[2], at[3], at[4], at[5], '\0'}, NULL, 16);
    reader->next += 6;
    return true;
}

/* Follows the opening quote. An escape is longer than what it stands for, so it is replaced in place. */
static const char *read_string(json_reader *reader)
{
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char *start = reader->next, *end = start;
    while (*reader->next != '"') {
        uint16_t units[2];
        if (take_unit(reader, &units[0])) {
            bool is_pair = (units[0] & 0xFC00) == 0xD800 && take_unit(reader, &units[1]);
            end += base_utf16_to_utf8(units, 1U + is_pair, end);
        } else if (*reader->next == '\\') {
            const char *escape = memchr(escapes, reader->next[1], sizeof escapes - 1);
            if (!escape) return NULL;
            *end++ = meanings[escape - escapes];
            reader->next += 2;
        } else if (*reader->next) {
            *end++ = *reader->next++;
        } else {
            return NULL;
        }
    }
    reader->next++;
    *end = '\0';
    return start;
}

static corelib_json *read_value(json_reader *reader, int depth);

static bool read_members(json_reader *reader, corelib_json **last, int depth)
{
    do {
        if (take(reader, '}')) return true;
        const char *name = take(reader, '"') ? read_string(reader) : NULL;
        *last = name && take(reader, ':') ? read_value(reader, depth + 1) : NULL;
        if (!*last) return false;
        (*last)->name = name;
        last = &(*last)->next;
    } while (take(reader, ','));
    return take(reader, '}');
}

static bool skip_items(json_reader *reader, int depth)
{
    do {
        if (take(reader, ']')) return true;
        if (!read_value(reader, depth + 1)) return false;
    } while (take(reader, ','));
    return take(reader, ']');
}

static corelib_json *read_value(json_reader *reader, int depth)
{
    if (depth > BASE_MAX_NESTING_DEPTH) return NULL;
    corelib_json *value = BASE_NEW(reader->arena, corelib_json);
    value->string = "";
    if (take(reader, '{')) return read_members(reader, &value->members, depth) ? value : NULL;
    if (take(reader, '[')) return skip_items(reader, depth) ? value : NULL;
    if (take(reader, '"')) {
        value->string = read_string(reader);
        return value->string ? value : NULL;
    }
    size_t length = strspn(reader->next, "+-.0123456789Eaeflnrstu"); /* A number, true, false or null. */
    reader->next += length;
    return length ? value : NULL;
}

const corelib_json *corelib_json_parse(char *text, base_arena *arena)
{
    json_reader reader = {base_text_after_mark(text), arena};
    const corelib_json *root = read_value(&reader, 0);
    return root && take(&reader, '\0') ? root : NULL;
}

const corelib_json *corelib_json_member(const corelib_json *object, const char *name)
{
    static const corelib_json missing = {.string = ""};
    for (const corelib_json *member = object->members; member; member = member->next)
        if (strcmp(member->name, name) == 0) return member;
    return &missing;
}
