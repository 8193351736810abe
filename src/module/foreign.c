#include "module/foreign.h"

#include "base/file.h"
#include "module/internal.h"

/* Stands for what the system's loader would have made. */
typedef struct read_module {
    module_image image;
    module_contents contents;
    const module_runtime *runtime;
} read_module;

/* The first aligned record that starts with these 8 bytes, or NULL. */
static const void *find_record(const base_mapping *file, const void *magic, size_t size)
{
    for (size_t at = 0; at + size <= file->size; at += sizeof(uint64_t))
        if (memcmp(file->bytes + at, magic, sizeof(uint64_t)) == 0) return file->bytes + at;
    return NULL;
}

static const module_image *find_image(const base_mapping *file)
{
    return find_record(file, &(uint64_t){MODULE_MAGIC}, sizeof(module_image));
}

static const module_header *find_tables(const base_mapping *file)
{
    const module_header *header = find_record(file, MODULE_TABLES_MAGIC, sizeof *header);
    if (!header) return NULL;
    size_t rest = file->size - (size_t)((const uint8_t *)header - file->bytes);
    return header->size <= rest / sizeof(uint32_t) ? header : NULL;
}

const base_target *module_file_target(const char *path)
{
    base_mapping file;
    if (!base_file_map(path, &file, NULL)) return NULL;
    const module_image *image = find_image(&file);
    const base_target *target =
        image && module_is_of_this_graft(image) ? module_image_target(image, find_tables(&file)) : NULL;
    base_file_unmap(&file);
    return target;
}

const module_image *module_read_image(const char *path)
{
    base_mapping file;
    if (!base_file_map(path, &file, NULL)) return NULL;
    const module_image *image = find_image(&file);
    const module_header *tables = image && module_is_of_this_graft(image) ? find_tables(&file) : NULL;
    bool is_whole = tables || (image && !module_is_of_this_graft(image));
    read_module *read = is_whole ? base_allocate(sizeof *read) : NULL;
    if (read) {
        *read = (read_module){*image, {.runtime = &read->runtime, .tables = tables}, NULL};
        read->image.name = NULL;
        read->image.contents = tables ? &read->contents : NULL;
    }
    if (!read || !tables) base_file_unmap(&file);
    return read ? &read->image : NULL;
}
