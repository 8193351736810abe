#include "vm/loader/symbols.h"

#include "base/os/crash.h"
#include "metadata/manifest.h"

#include <string.h>

enum {
    LONGEST_PATH = 4096
};

typedef struct request {
    meta_guid wanted;
    meta_pdb_user *use;
    void *context;
} request;

/* The file may have been rebuilt since the DLL was loaded. */
static void use_if_matching(void *context, const meta_pdb *pdb)
{
    const request *self = context;
    meta_guid own = meta_pdb_guid(pdb);
    if (memcmp(&own, &self->wanted, sizeof own) == 0) self->use(self->context, pdb);
}

void vm_assembly_with_pdb(const vm_assembly *assembly, meta_pdb_user *use, void *context)
{
    const meta_image *image = assembly->module->image;
    request self = {meta_get_debug_info(image).pdb_guid, use, context};
    if (assembly->symbols) {
        meta_pdb_borrow(assembly->symbols, assembly->symbols_size, use_if_matching, &self);
    } else if (assembly->path && !assembly->is_framework) {
        char buffer[LONGEST_PATH];
        base_text path = base_text_in(buffer, sizeof buffer);
        base_text_append_bytes(&path, image->name, (size_t)(base_path_extension(image->name) - image->name));
        base_text_append(&path, ".pdb");
        base_mapping file;
        if (path.failed || !base_crash_map_file(buffer, &file)) return;
        meta_pdb_borrow(file.bytes, file.size, use_if_matching, &self);
        base_file_unmap(&file);
    }
}
