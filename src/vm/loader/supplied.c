#include "vm/loader/supplied.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/table.h"
#include "base/text.h"
#include "base/thread.h"
#include "vm/loader/symbols.h"

#include <string.h>

enum {
    /* Static data is read where it lies in the file, and may be of any number type. */
    LEAST_ALIGNMENT = 8
};

typedef struct supplied_file {
    const void *bytes;
    size_t size;
    char path[];
} supplied_file;

static const vm_supplier *supply;
static char *folder; /* With a slash after it. */
static base_mutex lock = BASE_MUTEX_INIT;
static base_table files;

bool vm_supplied_set(const vm_supplier *supplier, const char *directory, base_error *error)
{
    base_free(folder);
    folder = supplier ? base_path_join(directory, "") : NULL;
    supply = folder ? supplier : NULL;
    return folder || !supplier || base_fail_out_of_memory(error);
}

static bool has_path(const void *item, const void *path)
{
    return strcmp(((const supplied_file *)item)->path, path) == 0;
}

static const supplied_file *find_known(const char *path)
{
    if (!supply) return NULL;
    base_mutex_lock(&lock);
    const supplied_file *file = base_table_find(&files, base_hash_string(path), has_path, path);
    base_mutex_unlock(&lock);
    return file;
}

typedef struct request {
    const char *name;
    const void *bytes;
    size_t size;
    bool is_found;
} request;

static void ask(void *argument)
{
    request *self = argument;
    self->is_found = supply->read(self->name, &self->bytes, &self->size);
    /* It is there and unreadable, so no other file may stand in for it. */
    if (self->is_found && !self->bytes) *self = (request){self->name, "", 0, true};
}

/* Gives another thread's, if that came first. NULL if memory runs out. */
static const supplied_file *keep(const char *path, const void *bytes, size_t size)
{
    size_t header = base_align(sizeof(supplied_file) + strlen(path) + 1, LEAST_ALIGNMENT);
    bool is_copied = (uintptr_t)bytes % LEAST_ALIGNMENT && size <= BASE_MAX_FILE_SIZE;
    supplied_file *file = base_allocate(header + (is_copied ? size : 0));
    if (!file) return NULL;
    file->bytes = is_copied ? memcpy((char *)file + header, bytes, size) : bytes;
    file->size = size;
    memcpy(file->path, path, strlen(path) + 1);

    uint64_t hash = base_hash_string(path);
    base_mutex_lock(&lock);
    const supplied_file *kept = base_table_find(&files, hash, has_path, path);
    if (!kept && base_table_insert(&files, hash, file)) kept = file;
    base_mutex_unlock(&lock);
    if (kept != file) base_free(file);
    return kept;
}

/* NULL if the path is not that of a file in the folder. */
static const char *name_in_folder(const char *path)
{
    const char *name = supply ? base_after_prefix(path, folder) : NULL;
    /* The root folder ends with a slash already. */
    return name && *base_path_name(name) ? name + strspn(name, "/") : NULL;
}

/* Says whether it is supplied. Even then, *file is NULL if memory runs out. */
static bool find(const char *path, const supplied_file **file)
{
    request self = {.name = name_in_folder(path)};
    *file = self.name ? find_known(path) : NULL;
    if (*file || !self.name) return *file != NULL;
    base_run_blocking(ask, &self);
    if (self.is_found) *file = keep(path, self.bytes, self.size);
    return self.is_found;
}

bool vm_supplied_has(const char *path)
{
    const supplied_file *file;
    return find(path, &file);
}

void vm_supplied_respell(char *path)
{
    const char *name = name_in_folder(path);
    if (name) supply->respell(path + (name - path));
}

meta_image *vm_supplied_open(const char *path, base_error *error)
{
    const supplied_file *file;
    if (!find(path, &file)) return meta_open_file(path, error);
    if (file) return meta_open_borrowed(file->bytes, file->size, path, error);
    base_fail_out_of_memory(error);
    return NULL;
}

bool vm_image_is_supplied(const meta_image *image)
{
    const supplied_file *file = find_known(image->name);
    return file && file->bytes == image->file.bytes;
}

typedef struct comparison {
    const meta_image *image;
    bool is_same_build;
} comparison;

static void compare_builds(void *context, const meta_pdb *pdb)
{
    comparison *self = context;
    self->is_same_build = vm_pdb_is_of(pdb, self->image);
}

/* An update's DLL may come without its PDB, and the linked one would then give wrong lines. */
meta_blob vm_supplied_symbols(const meta_image *image)
{
    base_text path = {0};
    base_text_printf(&path, "%.*s.pdb", (int)(base_path_extension(image->name) - image->name), image->name);
    const supplied_file *file = NULL;
    if (!path.failed) find(path.data, &file);
    base_text_free(&path);
    comparison builds = {.image = image};
    if (file && file->size <= BASE_MAX_FILE_SIZE)
        meta_pdb_borrow(file->bytes, file->size, compare_builds, &builds);
    return builds.is_same_build ? (meta_blob){file->bytes, (uint32_t)file->size} : (meta_blob){0};
}
