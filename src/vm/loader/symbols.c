#include "vm/loader/symbols.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/os/crash.h"
#include "metadata/manifest.h"

#include <string.h>

enum {
    LONGEST_PATH = 4096
};

bool vm_pdb_is_of(const meta_pdb *pdb, const meta_image *image)
{
    meta_guid own = meta_pdb_guid(pdb), wanted = meta_get_debug_info(image).pdb_guid;
    return memcmp(&own, &wanted, sizeof own) == 0;
}

static bool find_path_beside(const meta_image *image, char buffer[LONGEST_PATH])
{
    base_text path = base_text_in(buffer, LONGEST_PATH);
    base_text_append_bytes(&path, image->name, (size_t)(base_path_extension(image->name) - image->name));
    base_text_append(&path, ".pdb");
    return !path.failed;
}

typedef struct request {
    const meta_image *image;
    meta_pdb_user *use; /* Or NULL. */
    void *context;
    bool is_found;
} request;

static void use_if_matching(void *context, const meta_pdb *pdb)
{
    request *self = context;
    self->is_found = vm_pdb_is_of(pdb, self->image);
    if (self->is_found && self->use) self->use(self->context, pdb);
}

/* It reads and does not map, since a compiler may be writing the file. */
char *vm_read_pdb_beside(const meta_image *image, size_t *size)
{
    char path[LONGEST_PATH];
    request self = {.image = image};
    char *bytes = find_path_beside(image, path) ? base_file_read(path, size, NULL) : NULL;
    if (bytes) meta_pdb_borrow(bytes, *size, use_if_matching, &self);
    if (self.is_found) return bytes;
    base_free(bytes);
    return NULL;
}

void vm_assembly_with_pdb(const vm_assembly *assembly, meta_pdb_user *use, void *context)
{
    request self = {.image = assembly->module->image, .use = use, .context = context};
    if (assembly->symbols) {
        meta_pdb_borrow(assembly->symbols, assembly->symbols_size, use_if_matching, &self);
    } else if (assembly->path && !assembly->is_framework) {
        char path[LONGEST_PATH];
        base_mapping file;
        if (!find_path_beside(self.image, path) || !base_crash_map_file(path, &file)) return;
        meta_pdb_borrow(file.bytes, file.size, use_if_matching, &self);
        base_file_unmap(&file);
    }
}
