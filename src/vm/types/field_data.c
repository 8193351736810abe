/* The memory of statics that have an RVA (ECMA-335 II.16.3). The image is read-only. Fields may overlap, and
 * code may step from one to the next, so all in a section that has a writable one share one copy of it. */
#include "metadata/print.h"
#include "vm/types/construction.h"

#include <string.h>

enum {
    KEPT_ALIGNMENT = 16
};

/* From the first field of one section to the section's end. */
typedef struct vm_data_section {
    struct vm_data_section *next;
    const uint8_t *start, *end;
    uint8_t *copy; /* NULL if all of its fields are read-only. */
} vm_data_section;

static vm_data_section *new_section(const vm_module *module, meta_blob data, base_error *error)
{
    const meta_image *image = module->image;
    vm_context *context = module->assembly->context;
    vm_data_section *section = vm_allocate(context, sizeof *section, error);
    if (!section) return NULL;
    *section = (vm_data_section){.start = data.bytes, .end = data.bytes + data.size};
    bool is_writable = false;
    meta_range rows = meta_file_rows(image, META_TABLE_FIELDRVA);
    for (meta_token row = rows.first; row < rows.end; row++) {
        meta_blob other = meta_bytes_at_rva(image, meta_cell(image, row, META_FIELDRVA_RVA));
        if (!other.size || other.bytes + other.size != section->end) continue;
        section->start = BASE_MIN(section->start, other.bytes);
        is_writable |=
            !(meta_flags(image, meta_cell(image, row, META_FIELDRVA_FIELD)) & META_FIELD_INIT_ONLY);
    }
    if (!is_writable) return section;
    size_t size = (size_t)(section->end - section->start), skew = (uintptr_t)section->start % KEPT_ALIGNMENT;
    uint8_t *memory = vm_allocate_anchored(context, skew + size, KEPT_ALIGNMENT, error);
    if (!memory) return NULL;
    section->copy = memcpy(memory + skew, section->start, size);
    return section;
}

static const vm_data_section *section_of(vm_module *module, meta_blob data, base_error *error)
{
    vm_data_section *made = NULL;
    for (vm_data_section **link = &module->data_sections;;) {
        vm_data_section *section = BASE_LOAD_ACQUIRE(link);
        if (!section) {
            if (!made && !(made = new_section(module, data, error))) return NULL;
            section = vm_publish((void *)link, made);
        }
        if (section->end == data.bytes + data.size) return section;
        link = &section->next;
    }
}

void *vm_field_data(const vm_field *field, const vm_class *type, base_error *error)
{
    const meta_image *image = field->module->image;
    meta_blob data = meta_field_data(image, field->token);
    if (data.size < type->size || vm_class_holds_references(type)) {
        meta_fail(image, field->token, error, "its initial data is missing, or would hold references");
        return NULL;
    }
    bool is_read_only = field->attributes & META_FIELD_INIT_ONLY;
    if (!is_read_only || !field->module->assembly->is_framework) {
        const vm_data_section *section = section_of(field->module, data, error);
        if (!section) return NULL;
        if (section->copy) return section->copy + (data.bytes - section->start);
    }

    /* Old compilers did not align what CreateSpan reads as wider elements. */
    size_t alignment =
        BASE_MAX(type->alignment, (size_t)1 << base_trailing_zeros(type->size | sizeof(void *)));
    /* A span over the data must keep a collectible context alive, which one into the image would not. */
    vm_context *context = field->owner->context;
    if (is_read_only && (uintptr_t)data.bytes % alignment == 0 && !context->collectible)
        return (void *)data.bytes;
    void *copy = vm_allocate_anchored(context, type->size, BASE_MAX(alignment, sizeof(void *)), error);
    return copy ? memcpy(copy, data.bytes, type->size) : NULL;
}
