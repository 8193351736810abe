#include "metadata/image.h"

#include "base/file.h"
#include "base/memory.h"
#include "metadata/amendments_store.h"
#include "metadata/internal.h"
#include "metadata/signature.h"

#include <string.h>

static void release_bytes(meta_blob file, meta_storage storage)
{
    if (storage == META_STORAGE_MAPPED) base_file_unmap(&(base_mapping){file.bytes, file.size});
    if (storage == META_STORAGE_HEAP) base_free((void *)file.bytes);
}

meta_image *meta_new_image(const char *name, base_error *error)
{
    size_t name_size = strlen(name) + 1;
    struct {
        meta_image image;
        struct meta_caches caches;
        char name[];
    } *block = base_allocate(sizeof *block + name_size);
    if (!block) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    block->image.name = memcpy(block->name, name, name_size);
    block->image.caches = &block->caches;
    return &block->image;
}

/* Takes over the bytes, also when it fails. */
static meta_image *open_image(meta_blob file, meta_storage storage, const char *name, base_error *error)
{
    meta_image *image = meta_new_image(name, error);
    if (!image) {
        release_bytes(file, storage);
        return NULL;
    }
    image->file = file;
    image->storage = storage;
    if (!meta_read_pe_headers(image, error) || !meta_read_streams(image, error)) {
        base_error_add_context(error, "%s", name);
        meta_close(image);
        return NULL;
    }
    if (!meta_token_is(image, image->entry_point, META_TABLE_METHODDEF)) image->entry_point = 0;
    return image;
}

meta_image *meta_open_file(const char *path, base_error *error)
{
    base_mapping mapping;
    if (!base_file_map(path, &mapping, error)) return NULL;
    return open_image((meta_blob){mapping.bytes, (uint32_t)mapping.size}, META_STORAGE_MAPPED, path, error);
}

meta_image *meta_open_file_copy(const char *path, base_error *error)
{
    size_t size;
    const uint8_t *bytes = (const uint8_t *)base_file_read(path, &size, error);
    return bytes ? open_image((meta_blob){bytes, (uint32_t)size}, META_STORAGE_HEAP, path, error) : NULL;
}

static bool check_size(size_t size, const char *name, base_error *error)
{
    return size <= BASE_MAX_FILE_SIZE ||
           base_fail(error, BASE_ERROR_BAD_IMAGE, "%s: it is over the limit of %d MB", name,
                     BASE_MAX_FILE_SIZE >> 20);
}

meta_image *meta_open_borrowed(const void *bytes, size_t size, const char *name, base_error *error)
{
    if (!check_size(size, name, error)) return NULL;
    return open_image((meta_blob){bytes, (uint32_t)size}, META_STORAGE_BORROWED, name, error);
}

meta_image *meta_open_bytes(const void *bytes, size_t size, const char *name, base_error *error)
{
    if (!check_size(size, name, error)) return NULL;
    uint8_t *copy = base_reallocate(NULL, size);
    if (!copy) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    if (size) memcpy(copy, bytes, size);
    return open_image((meta_blob){copy, (uint32_t)size}, META_STORAGE_HEAP, name, error);
}

void meta_close(meta_image *image)
{
    if (!image) return;
    for (size_t i = 0; i < META_TABLE_COUNT; i++)
        base_free(image->caches->sorted_tables[i]);
    base_free(image->caches->type_index);
    base_free(image->caches->nested_types);
    meta_amendments_free(image->amendments);
    release_bytes(image->file, image->storage);
    base_free(image);
}

BASE_INLINE meta_blob heap_entry(const meta_image *image, meta_blob heap, uint32_t offset)
{
    if (BASE_UNLIKELY(offset >= heap.size)) return meta_added_entry(image, offset - heap.size);
    meta_cursor cursor = meta_cursor_at((meta_blob){heap.bytes + offset, heap.size - offset});
    return meta_read_bytes(&cursor, meta_read_unsigned(&cursor));
}

meta_blob meta_blob_at(const meta_image *image, uint32_t offset)
{
    return heap_entry(image, image->blobs, offset);
}

bool meta_user_string(const meta_image *image, meta_token token, meta_blob *utf16)
{
    bool is_string = meta_token_table(token) == META_TABLE_USER_STRING;
    *utf16 = is_string ? heap_entry(image, image->user_strings, meta_token_row(token)) : (meta_blob){0};
    utf16->size &= ~1U; /* A flag byte follows the characters. */
    return utf16->bytes != NULL;
}

meta_token meta_next_user_string(const meta_image *image, meta_token token)
{
    if (meta_token_row(token) >= image->user_strings.size) return 0;
    meta_blob entry = heap_entry(image, image->user_strings, meta_token_row(token));
    size_t next = entry.bytes ? (size_t)(entry.bytes + entry.size - image->user_strings.bytes) : 0;
    return next && next == meta_token_row((meta_token)next)
               ? meta_make_token(META_TABLE_USER_STRING, (uint32_t)next)
               : 0;
}

meta_guid meta_mvid(const meta_image *image)
{
    meta_guid guid = {0};
    meta_blob stored;
    uint64_t index = meta_cell(image, META_MODULE_TOKEN, META_MODULE_MVID);
    if (index && meta_slice(image->guids, (index - 1) * sizeof guid, sizeof guid, &stored))
        memcpy(guid.bytes, stored.bytes, sizeof guid);
    return guid;
}

/* Reads the column that the map gives for the token's table; 0 if it gives none. */
BASE_INLINE uint32_t mapped_cell(const meta_image *image, meta_token token,
                                 const uint8_t columns[META_TABLE_COUNT])
{
    meta_table table = meta_token_table(token);
    return table < META_TABLE_COUNT && columns[table] ? meta_raw_cell(image, token, columns[table]) : 0;
}

#define OF(table, column) [META_TABLE_##table] = META_##table##_##column

const char *meta_name(const meta_image *image, meta_token token)
{
    static const uint8_t columns[META_TABLE_COUNT] = {
        OF(MODULE, NAME),    OF(TYPEREF, NAME),      OF(TYPEDEF, NAME),          OF(FIELD, NAME),
        OF(METHODDEF, NAME), OF(PARAM, NAME),        OF(MEMBERREF, NAME),        OF(EVENT, NAME),
        OF(PROPERTY, NAME),  OF(MODULEREF, NAME),    OF(ASSEMBLY, NAME),         OF(ASSEMBLYREF, NAME),
        OF(FILE, NAME),      OF(EXPORTEDTYPE, NAME), OF(MANIFESTRESOURCE, NAME), OF(GENERICPARAM, NAME),
    };
    return meta_string_at(image, mapped_cell(image, token, columns));
}

const char *meta_namespace(const meta_image *image, meta_token token)
{
    static const uint8_t columns[META_TABLE_COUNT] = {
        OF(TYPEREF, NAMESPACE),
        OF(TYPEDEF, NAMESPACE),
        OF(EXPORTEDTYPE, NAMESPACE),
    };
    return meta_string_at(image, mapped_cell(image, token, columns));
}

meta_blob meta_signature(const meta_image *image, meta_token token)
{
    static const uint8_t columns[META_TABLE_COUNT] = {
        OF(FIELD, SIGNATURE),          OF(METHODDEF, SIGNATURE),     OF(MEMBERREF, SIGNATURE),
        OF(PROPERTY, SIGNATURE),       OF(STANDALONESIG, SIGNATURE), OF(TYPESPEC, SIGNATURE),
        OF(METHODSPEC, INSTANTIATION),
    };
    return meta_blob_at(image, mapped_cell(image, token, columns));
}
