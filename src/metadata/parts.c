#include "metadata/parts.h"

#include "metadata/body.h"
#include "metadata/flags.h"
#include "metadata/lookup.h"
#include "metadata/pe.h"
#include "metadata/signature.h"

static bool find_bodies(const meta_image *image, meta_blob *bodies)
{
    uint32_t lowest = UINT32_MAX, highest = 0;
    meta_token last = 0;
    meta_range rows = meta_file_rows(image, META_TABLE_METHODDEF);
    for (meta_token row = rows.first; row < rows.end; row++) {
        uint32_t address = meta_raw_cell(image, row, META_METHODDEF_RVA);
        if (address) lowest = BASE_MIN(lowest, address);
        if (address > highest) last = row;
        highest = BASE_MAX(highest, address);
    }
    meta_body body;
    if (!last) return true;
    if (!meta_read_file_body(image, last, &body, NULL)) return false;
    const uint8_t *end = body.clauses.bytes ? meta_clauses_end(&body.clauses) : body.code + body.code_size;
    uint64_t size = highest - lowest + (uint64_t)(end - meta_bytes_at_rva(image, highest).bytes);
    return size <= UINT32_MAX && meta_slice(meta_bytes_at_rva(image, lowest), 0, (uint32_t)size, bodies);
}

/* At least the field's size, or 0 if only loading its type would tell. */
static uint32_t size_of_data(const meta_image *image, meta_token field)
{
    meta_cursor signature = meta_cursor_at(meta_signature(image, field));
    meta_read_byte(&signature);
    meta_element element = meta_read_element(&signature);
    if (element >= META_ELEMENT_BOOLEAN && element <= META_ELEMENT_R8) return sizeof(uint64_t);
    meta_token type = element == META_ELEMENT_VALUETYPE ? meta_read_token(&signature) : 0;
    if (!meta_token_is(image, type, META_TABLE_TYPEDEF)) return 0;
    meta_range fields = meta_type_fields(image, type);
    uint32_t packing, size;
    return fields.first == fields.end && meta_class_layout(image, type, &packing, &size) ? size : 0;
}

static bool find_field_data(const meta_image *image, meta_blob *data)
{
    uint64_t lowest = UINT32_MAX, end = 0;
    meta_range rows = meta_file_rows(image, META_TABLE_FIELDRVA);
    for (meta_token row = rows.first; row < rows.end; row++) {
        uint64_t address = meta_raw_cell(image, row, META_FIELDRVA_RVA);
        uint32_t size = size_of_data(image, meta_cell(image, row, META_FIELDRVA_FIELD));
        if (!size) return false;
        lowest = BASE_MIN(lowest, address);
        end = BASE_MAX(end, address + size);
    }
    return !end || (end <= UINT32_MAX && meta_slice(meta_bytes_at_rva(image, (uint32_t)lowest), 0,
                                                    (uint32_t)(end - lowest), data));
}

bool meta_find_parts(const meta_image *image, meta_parts *parts)
{
    *parts = (meta_parts){.metadata = image->metadata};
    return find_bodies(image, &parts->bodies) && find_field_data(image, &parts->field_data);
}
