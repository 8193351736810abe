#include "module/identity.h"

#include "base/file.h"
#include "metadata/lookup.h"
#include "metadata/parts.h"
#include "metadata/pe.h"

/* Archives and installers drop the fraction of a second. */
static bool is_untouched(const base_file_status *status, uint64_t modified)
{
    const uint64_t second = 1000000000;
    return status->modified == modified || status->modified == modified - modified % second;
}

/* ---- Assemblies ---- */

/* Neither this nor the label changes when a ReadyToRun image loses its machine code, as in a published app.
 */
base_fingerprint module_assembly_contents(const vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    meta_parts parts;
    if (!image->is_ready_to_run || !meta_find_parts(image, &parts))
        return base_fingerprint_bytes(image->file.bytes, image->file.size);
    base_fingerprint contents = base_fingerprint_bytes(parts.metadata.bytes, parts.metadata.size);
    base_fingerprint_add_bytes(&contents, parts.bodies.bytes, parts.bodies.size);
    base_fingerprint_add_bytes(&contents, parts.field_data.bytes, parts.field_data.size);
    return contents;
}

/* Of the image in memory, since the file may have been replaced since it was opened. */
static base_fingerprint label_of(const vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    meta_guid mvid = meta_mvid(image);
    base_fingerprint label = base_fingerprint_bytes(&mvid, sizeof mvid);
    base_fingerprint_add_word(&label, image->is_ready_to_run ? meta_last_address(image) : image->file.size);
    return label;
}

/* An app's own files are small and often rebuilt, and some builds give every file the same time. */
static bool get_trusted_status(const vm_assembly *assembly, base_file_status *status)
{
    return assembly->is_framework && assembly->path && base_file_get_status(assembly->path, status);
}

module_identity module_assembly_identity(const vm_assembly *assembly)
{
    module_identity identity = {.contents = module_hash_of(module_assembly_contents(assembly)),
                                .label = module_hash_of(label_of(assembly))};
    base_file_status status;
    if (get_trusted_status(assembly, &status))
        memcpy(identity.modified, &status.modified, sizeof identity.modified);
    return identity;
}

bool module_assembly_has_identity(const vm_assembly *assembly, const module_identity *identity)
{
    if (!module_hash_is(identity->label, label_of(assembly))) return false;
    uint64_t modified;
    memcpy(&modified, identity->modified, sizeof modified);
    base_file_status status;
    return (modified && get_trusted_status(assembly, &status) && is_untouched(&status, modified)) ||
           module_hash_is(identity->contents, module_assembly_contents(assembly));
}

/* ---- Modules ---- */

#define SEAL_MAGIC 0x316C615374667247U /* "GrftSal1" */

/* The last bytes of a module's file. */
typedef struct seal {
    base_fingerprint contents; /* Of all that is before the seal. */
    uint64_t modified;
    uint64_t magic;
} seal;

enum {
    LARGEST_ALWAYS_READ = 1 << 20
};

bool module_seal(const char *path, base_error *error)
{
    base_mapping file;
    if (!base_file_map(path, &file, error)) return false;
    base_file_status status = {0};
    base_file_get_status(path, &status);
    seal last = {base_fingerprint_bytes(file.bytes, file.size), status.modified, SEAL_MAGIC};
    base_file_unmap(&file);
    if (!base_file_append(path, &last, sizeof last, error)) return false;
    base_file_set_modified(path, status.modified);
    return true;
}

bool module_seal_is_broken(const char *path)
{
    base_mapping file;
    if (!base_file_map(path, &file, NULL)) return false;
    seal last = {0};
    if (file.size >= sizeof last) memcpy(&last, file.bytes + file.size - sizeof last, sizeof last);
    base_file_status status;
    bool is_trusted =
        last.magic != SEAL_MAGIC || (file.size > LARGEST_ALWAYS_READ && base_file_get_status(path, &status) &&
                                     is_untouched(&status, last.modified));
    bool is_broken =
        !is_trusted &&
        !base_fingerprints_equal(last.contents, base_fingerprint_bytes(file.bytes, file.size - sizeof last));
    base_file_unmap(&file);
    return is_broken;
}
