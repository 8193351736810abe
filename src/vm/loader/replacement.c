#include "vm/loader/replacement.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>
#include <strings.h>

/* Never changed or freed once it is published, so readers take no lock. */
typedef struct replacement_list {
    struct replacement_list *earlier;
    size_t count;
    vm_replacement items[];
} replacement_list;

static replacement_list *latest;
static void (*waiter)(const char *path);

void vm_replacements_await(void (*wait)(const char *path))
{
    BASE_STORE_RELEASE(&waiter, wait);
}

bool vm_replacements_set(const vm_replacement *list, size_t count, base_error *error)
{
    replacement_list *copy = base_allocate(sizeof *copy + count * sizeof *list);
    if (!copy) return base_fail_out_of_memory(error);
    bool is_whole = true;
    for (; copy->count < count && is_whole; copy->count++) {
        vm_replacement *item = &copy->items[copy->count];
        item->path = base_path_absolute(list[copy->count].path);
        item->file = base_path_absolute(list[copy->count].file);
        is_whole = item->path && item->file;
    }
    if (is_whole) {
        while (!BASE_COMPARE_EXCHANGE(&latest, &copy->earlier, copy))
            continue;
        return true;
    }
    for (size_t i = 0; i < copy->count; i++) {
        base_free((char *)copy->items[i].path);
        base_free((char *)copy->items[i].file);
    }
    base_free(copy);
    return base_fail_out_of_memory(error);
}

/* Through links too, and in other letter case where the file system ignores that. */
static bool is_same_place(const char *first, const char *second)
{
    if (strcasecmp(base_path_name(first), base_path_name(second)) != 0) return false;
    if (strcmp(first, second) == 0 || base_paths_are_one_file(first, second)) return true;
    if (strcmp(base_path_name(first), base_path_name(second)) != 0) return false;
    char *one = base_path_directory(first), *other = base_path_directory(second);
    bool is_same = one && other && base_paths_are_one_file(one, other);
    base_free(one);
    base_free(other);
    return is_same;
}

const char *vm_replacement_for(const char *path)
{
    void (*wait)(const char *) = BASE_LOAD_ACQUIRE(&waiter);
    if (wait) wait(path);
    const replacement_list *list = BASE_LOAD_ACQUIRE(&latest);
    for (size_t i = 0; list && i < list->count; i++)
        if (is_same_place(path, list->items[i].path)) return list->items[i].file;
    return path;
}

const char *vm_replaced_by(const char *file)
{
    for (const replacement_list *list = BASE_LOAD_ACQUIRE(&latest); list; list = list->earlier)
        for (size_t i = 0; i < list->count; i++)
            if (strcmp(file, list->items[i].file) == 0) return list->items[i].path;
    return file;
}
