#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *join(const char *directory, size_t length, const char *name)
{
    base_text path = {0};
    base_text_append_bytes(&path, directory, length);
    if (length && directory[length - 1] != '/') base_text_append_char(&path, '/');
    base_text_append(&path, name);
    return base_text_take(&path);
}

char *base_path_join(const char *directory, const char *name)
{
    return join(directory, name[0] == '/' ? 0 : strlen(directory), name);
}

char *base_path_directory(const char *path)
{
    size_t length = (size_t)(base_path_name(path) - path);
    if (!length) return base_copy_string(".");
    while (length > 1 && path[length - 1] == '/')
        length--;
    base_text directory = {0};
    base_text_append_bytes(&directory, path, length);
    return base_text_take(&directory);
}

const char *base_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool base_path_is_absolute(const char *path)
{
    return path[0] == '/';
}

char *base_path_as_shown(char *path)
{
    return path;
}

static void append_parts(base_text *result, const char *path)
{
    while (*path) {
        size_t length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            if (result->length)
                base_text_truncate(result, (size_t)(strrchr(result->data, '/') - result->data));
        } else if (length > 1 || (length == 1 && path[0] != '.')) {
            base_text_append_char(result, '/');
            base_text_append_bytes(result, path, length);
        }
        path += length + (path[length] == '/');
    }
}

char *base_path_absolute(const char *path)
{
    base_text result = {0};
    if (path[0] != '/') {
        char working[PATH_MAX];
        if (!getcwd(working, sizeof working)) return NULL;
        append_parts(&result, working);
    }
    append_parts(&result, path);
    if (!result.length) base_text_append_char(&result, '/');
    return base_text_take(&result);
}

char *base_path_resolve(const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? base_copy_string(resolved) : NULL;
}

char *base_path_search(const char *program)
{
    for (const char *next = base_environment_get("PATH"); next;) {
        size_t length = strcspn(next, ":");
        char *candidate = join(next, length, program);
        if (!candidate || (access(candidate, X_OK) == 0 && base_file_exists(candidate))) return candidate;
        base_free(candidate);
        next = next[length] ? next + length + 1 : NULL;
    }
    return NULL;
}
