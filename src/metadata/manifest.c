#include "metadata/manifest.h"

#include "metadata/amendments_store.h"
#include "metadata/internal.h"
#include "metadata/pe.h"
#include "metadata/signature.h"

#include <string.h>

/* An entry of the debug directory: its size, and offsets within it. */
enum {
    DEBUG_STAMP = 4,
    DEBUG_MINOR_VERSION = 10,
    DEBUG_TYPE = 12,
};

enum {
    DEBUG_TYPE_CODE_VIEW = 2,
    DEBUG_TYPE_EMBEDDED_PDB = 17,
    CODE_VIEW_SIGNATURE = 0x53445352,    /* "RSDS" */
    EMBEDDED_PDB_SIGNATURE = 0x4244504D, /* "MPDB" */
    PORTABLE_PDB_VERSION = 0x504D,
};

bool meta_get_assembly_name(const meta_image *image, meta_token token, meta_assembly_name *name)
{
    /* The two tables have the same columns in the same order, from the major version to the culture. */
    bool is_reference = meta_token_table(token) == META_TABLE_ASSEMBLYREF;
    int shift = is_reference ? META_ASSEMBLYREF_MAJOR - META_ASSEMBLY_MAJOR : 0;
    name->name = meta_cell_string(image, token, META_ASSEMBLY_NAME + shift);
    name->culture = meta_cell_string(image, token, META_ASSEMBLY_CULTURE + shift);
    name->flags = meta_raw_cell(image, token, META_ASSEMBLY_FLAGS + shift);
    name->public_key = meta_cell_blob(image, token, META_ASSEMBLY_PUBLIC_KEY + shift);
    for (size_t i = 0; i < BASE_COUNT(name->version); i++)
        name->version[i] =
            (uint16_t)meta_raw_cell(image, token, (meta_column)(META_ASSEMBLY_MAJOR + shift + i));
    /* A definition always holds the whole key, and not every compiler sets the flag. */
    if (!is_reference && name->public_key.size) name->flags |= META_ASSEMBLY_HAS_PUBLIC_KEY;
    return meta_token_is(image, token, is_reference ? META_TABLE_ASSEMBLYREF : META_TABLE_ASSEMBLY);
}

meta_range meta_resources(const meta_image *image)
{
    meta_range rows;
    return meta_amended_children(image, META_ASSEMBLY_TOKEN, META_TABLE_MANIFESTRESOURCE, &rows)
               ? rows
               : meta_file_rows(image, META_TABLE_MANIFESTRESOURCE);
}

meta_token meta_find_resource(const meta_image *image, const char *name)
{
    meta_range resources = meta_resources(image);
    for (meta_token resource = resources.first; resource < resources.end; resource++) {
        if (strcmp(meta_name(image, resource), name) == 0) return resource;
    }
    return 0;
}

bool meta_resource_data(const meta_image *image, meta_token resource, meta_blob *data)
{
    *data = (meta_blob){0};
    if (!meta_token_is(image, resource, META_TABLE_MANIFESTRESOURCE) ||
        meta_cell(image, resource, META_MANIFESTRESOURCE_IMPLEMENTATION))
        return false;
    uint32_t offset = meta_cell(image, resource, META_MANIFESTRESOURCE_OFFSET);
    if (offset >= image->resources.size && meta_added_row_of(image, resource)) {
        *data = meta_added_entry(image, offset - image->resources.size);
        return true;
    }
    meta_cursor cursor = meta_cursor_at(image->resources);
    meta_read_bytes(&cursor, offset);
    *data = meta_read_bytes(&cursor, meta_read_u32(&cursor));
    return !cursor.failed;
}

static void read_code_view(const uint8_t *entry, meta_cursor data, meta_debug_info *info)
{
    if (meta_read_u32(&data) != CODE_VIEW_SIGNATURE) return;
    meta_blob guid = meta_read_bytes(&data, sizeof info->pdb_guid);
    uint32_t age = meta_read_u32(&data);
    if (data.failed || !memchr(data.next, 0, data.remaining)) return;

    /* A ReadyToRun image has a second entry, for its native code. */
    if (info->pdb_is_portable) return;
    info->pdb_is_portable = base_read16(entry + DEBUG_MINOR_VERSION) == PORTABLE_PDB_VERSION;
    info->pdb_path = (const char *)data.next;
    info->pdb_age = age;
    info->pdb_stamp = base_read32(entry + DEBUG_STAMP);
    memcpy(info->pdb_guid.bytes, guid.bytes, guid.size);
}

static void read_embedded_pdb(meta_cursor data, meta_debug_info *info)
{
    if (meta_read_u32(&data) != EMBEDDED_PDB_SIGNATURE) return;
    info->embedded_pdb_size = meta_read_u32(&data);
    info->embedded_pdb = meta_read_bytes(&data, data.remaining);
}

meta_debug_info meta_get_debug_info(const meta_image *image)
{
    meta_debug_info info = {.pdb_path = ""};
    meta_blob entry, data;
    for (uint32_t at = 0; meta_slice(image->debug_directory, at, PE_DEBUG_ENTRY_SIZE, &entry);
         at += entry.size) {
        uint32_t offset = base_read32(entry.bytes + PE_DEBUG_DATA_OFFSET);
        if (!meta_slice(image->file, offset, base_read32(entry.bytes + PE_DEBUG_DATA_SIZE), &data)) continue;
        uint32_t type = base_read32(entry.bytes + DEBUG_TYPE);
        if (type == DEBUG_TYPE_CODE_VIEW) read_code_view(entry.bytes, meta_cursor_at(data), &info);
        if (type == DEBUG_TYPE_EMBEDDED_PDB) read_embedded_pdb(meta_cursor_at(data), &info);
    }
    return info;
}
