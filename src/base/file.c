/* What file.h has that is the same on every system. */
#include "base/file.h"

#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

bool base_file_exists(const char *path)
{
    base_file_status status;
    return base_file_get_status(path, &status) && !status.is_directory;
}

bool base_directory_exists(const char *path)
{
    base_file_status status;
    return base_file_get_status(path, &status) && status.is_directory;
}

bool base_paths_are_one_file(const char *first, const char *second)
{
    char *one = base_path_resolve(first), *other = base_path_resolve(second);
    bool is_same = one && other && strcmp(one, other) == 0;
    base_free(one);
    base_free(other);
    return is_same;
}

const char *base_path_extension(const char *path)
{
    const char *name = base_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

typedef struct listing {
    base_arena arena;
    BASE_VECTOR(char *) names;
    bool lacks_memory;
} listing;

static bool add_name(const char *name, void *context)
{
    listing *self = context;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return true;
    char *copy = base_arena_copy_string(&self->arena, name);
    self->lacks_memory = !copy || !BASE_PUSH(&self->arena, self->names, copy);
    return !self->lacks_memory;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

bool base_directory_list(const char *path, base_directory_visitor *visit, void *context, base_error *error)
{
    listing self = {0};
    bool is_listed = base_directory_list_unsorted(path, add_name, &self, error) &&
                     (!self.lacks_memory || base_fail_out_of_memory(error));
    if (self.names.count) qsort((void *)self.names.items, self.names.count, sizeof(char *), compare_names);
    for (uint32_t i = 0; is_listed && i < self.names.count; i++)
        if (!visit(self.names.items[i], context)) break;
    base_arena_free(&self.arena);
    return is_listed;
}
