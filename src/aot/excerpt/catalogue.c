/* The end of a module's object file: the entries, the callees, the names and a footer. Linkers ignore it. */
#include "aot/excerpt/excerpt.h"

#include "base/file.h"

#define CATALOGUE_MAGIC 0x3174614374667247U /* "GrftCat1" */

typedef struct footer {
    uint64_t magic;
    uint64_t entries_size, callees_size, names_size;
    base_fingerprint tables;   /* See module_tables_fingerprint. */
    base_fingerprint contents; /* Of all that is before it. */
} footer;

static uint32_t add_name(aot_module *module, const char *name)
{
    uint32_t offset = (uint32_t)module->text.length;
    base_text_printf(&module->text, "%s%c", name, '\0');
    return offset;
}

static bool append_fingerprint(const char *path, base_error *error)
{
    base_mapping file;
    if (!base_file_map(path, &file, error)) return false;
    base_fingerprint contents = base_fingerprint_bytes(file.bytes, file.size);
    base_file_unmap(&file);
    return base_file_append(path, &contents, sizeof contents, error);
}

bool aot_append_catalogue(aot_module *module, const char *path, base_error *error)
{
    uint32_t count = module->bodies.count;
    aot_catalogue_entry *entries = BASE_NEW_ARRAY(&module->arena, aot_catalogue_entry, count);
    aot_numbers callees = {0};
    for (uint32_t i = 0; i < count; i++)
        module->bodies.items[i]->index = i;
    for (uint32_t i = 0; i < count; i++) {
        const aot_body *body = module->bodies.items[i];
        entries[i] = (aot_catalogue_entry){.first_callee = callees.count,
                                           .callee_count = body->callees.count,
                                           .filter_count = body->filter_count,
                                           .array_sizes = body->array_sizes};
        entries[i].identifier = add_name(module, body->identifier);
        entries[i].unit_name = add_name(module, body->unit_name);
        for (uint32_t j = 0; j < body->callees.count; j++)
            BASE_PUSH(&module->arena, callees, body->callees.items[j]->index);
    }
    aot_must(module, !module->text.failed);
    footer last = {CATALOGUE_MAGIC, count * sizeof *entries, callees.count * sizeof *callees.items,
                   module->text.length,
                   .tables = module_tables_fingerprint((const module_header *)module->words.all.items)};
    bool is_appended = base_file_append(path, entries, last.entries_size, error) &&
                       base_file_append(path, callees.items, last.callees_size, error) &&
                       base_file_append(path, module->text.data, last.names_size, error) &&
                       base_file_append(path, &last, offsetof(footer, contents), error);
    base_text_truncate(&module->text, 0);
    return is_appended && append_fingerprint(path, error);
}

/* Copies what lies before `*end`, since that may have any alignment. */
static const void *take_last(aot_module *module, const uint8_t **end, size_t size)
{
    return base_arena_copy(&module->arena, *end -= size, size);
}

static bool is_whole(const base_mapping *file, footer *last)
{
    if (file->size < sizeof *last) return false;
    memcpy(last, file->bytes + file->size - sizeof *last, sizeof *last);
    return last->magic == CATALOGUE_MAGIC &&
           base_fingerprints_equal(last->contents,
                                   base_fingerprint_bytes(file->bytes, file->size - sizeof last->contents));
}

bool aot_read_catalogue(aot_module *module, const char *path, aot_catalogue *catalogue, base_error *error)
{
    base_mapping file;
    if (!base_file_map(path, &file, error)) return false;
    footer last;
    catalogue->source = is_whole(&file, &last) ? module_with_tables(last.tables) : NULL;
    if (catalogue->source) {
        const uint8_t *end = file.bytes + file.size - sizeof last;
        catalogue->names = take_last(module, &end, last.names_size);
        catalogue->callees = take_last(module, &end, last.callees_size);
        catalogue->entries = take_last(module, &end, last.entries_size);
    }
    base_file_unmap(&file);
    return catalogue->source ||
           base_fail(error, BASE_ERROR_BAD_IMAGE, "%s is damaged, or was built with another module", path);
}
