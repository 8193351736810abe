#include "metadata/signature.h"

enum {
    NULL_TEXT = 0xFF
};

static uint32_t fail(meta_cursor *cursor)
{
    meta_cursor_fail(cursor);
    return 0;
}

uint16_t meta_read_u16(meta_cursor *cursor)
{
    meta_blob value = meta_read_bytes(cursor, sizeof(uint16_t));
    return value.size ? base_read16(value.bytes) : 0;
}

uint32_t meta_read_u32(meta_cursor *cursor)
{
    meta_blob value = meta_read_bytes(cursor, sizeof(uint32_t));
    return value.size ? base_read32(value.bytes) : 0;
}

uint64_t meta_read_u64(meta_cursor *cursor)
{
    meta_blob value = meta_read_bytes(cursor, sizeof(uint64_t));
    return value.size ? base_read64(value.bytes) : 0;
}

meta_blob meta_read_text(meta_cursor *cursor)
{
    if (meta_peek_byte(cursor) != NULL_TEXT) return meta_read_bytes(cursor, meta_read_unsigned(cursor));
    meta_read_byte(cursor);
    return (meta_blob){0};
}

uint32_t meta_finish_unsigned(meta_cursor *cursor, uint8_t first)
{
    if (first >= 0xE0) return fail(cursor);
    uint32_t value = first & 0x3F;
    for (unsigned trailing = first < 0xC0 ? 1 : 3; trailing; trailing--)
        value = value << 8 | meta_read_byte(cursor);
    return cursor->failed ? 0 : value;
}

int32_t meta_read_signed(meta_cursor *cursor)
{
    /* The sign is rotated into the lowest bit, within the width of the encoding. */
    uint8_t first = meta_peek_byte(cursor);
    uint32_t value = meta_read_unsigned(cursor);
    int32_t sign_weight = first < 0x80 ? 1 << 6 : first < 0xC0 ? 1 << 13 : 1 << 28;
    return (int32_t)(value >> 1) - (value & 1 ? sign_weight : 0);
}

meta_compressed meta_compress(uint32_t number)
{
    meta_compressed result = {.size = number < 0x80 ? 1 : number < 0x4000 ? 2 : 4};
    number |= result.size == 4 ? 0xC0000000U : result.size == 2 ? 0x8000U : 0;
    for (uint32_t i = 0; i < result.size; i++)
        result.bytes[i] = (uint8_t)(number >> 8 * (result.size - 1 - i));
    return result;
}

uint32_t meta_read_count(meta_cursor *cursor)
{
    uint32_t count = meta_read_unsigned(cursor);
    return count <= cursor->remaining ? count : fail(cursor);
}

meta_token meta_read_token(meta_cursor *cursor)
{
    const meta_coded_schema *coded = &meta_coded_schemas[META_CODED_TYPE_DEF_OR_REF];
    uint32_t value = meta_read_unsigned(cursor);
    uint32_t row = value >> coded->tag_bits, tag = value - (row << coded->tag_bits);
    if (tag >= coded->table_count || row == 0 || row > META_MAX_ROW) return fail(cursor);
    return meta_make_token(coded->tables[tag], row);
}

bool meta_read_modifier(meta_cursor *cursor, meta_modifier *modifier)
{
    uint8_t element = meta_peek_byte(cursor);
    bool has_handle = element == META_ELEMENT_CMOD_INTERNAL && cursor->allows_handles;
    if (element != META_ELEMENT_CMOD_REQD && element != META_ELEMENT_CMOD_OPT && !has_handle) return false;
    meta_read_byte(cursor);
    modifier->required = has_handle ? meta_read_byte(cursor) != 0 : element == META_ELEMENT_CMOD_REQD;
    modifier->type = has_handle ? 0 : meta_read_token(cursor);
    modifier->handle = has_handle ? meta_read_u64(cursor) : 0;
    return !cursor->failed;
}

meta_element meta_read_element(meta_cursor *cursor)
{
    meta_modifier modifier;
    while (BASE_UNLIKELY(meta_read_modifier(cursor, &modifier)))
        continue;
    meta_element element = meta_read_byte(cursor);
    /* A file must never get to supply a pointer. */
    if (BASE_UNLIKELY(element == META_ELEMENT_INTERNAL && !cursor->allows_handles)) return fail(cursor);
    return element;
}

uint32_t meta_read_array_shape(meta_cursor *cursor)
{
    uint32_t rank = meta_read_unsigned(cursor);
    if (rank == 0 || rank > BASE_MAX_ARRAY_RANK) return fail(cursor);
    for (uint32_t sizes = meta_read_count(cursor); sizes; sizes--)
        meta_read_unsigned(cursor);
    for (uint32_t bounds = meta_read_count(cursor); bounds; bounds--)
        meta_read_signed(cursor);
    return cursor->failed ? 0 : rank;
}

meta_method_header meta_read_method_header(meta_cursor *cursor)
{
    meta_method_header header = {.convention = meta_read_byte(cursor)};
    uint8_t kind = header.convention & META_SIGNATURE_KIND_MASK;
    if (kind == META_SIGNATURE_FIELD || kind == META_SIGNATURE_LOCALS || kind > META_SIGNATURE_UNMANAGED)
        fail(cursor);
    if (header.convention & META_SIGNATURE_GENERIC) header.generic_count = meta_read_unsigned(cursor);
    if (header.generic_count > UINT16_MAX) fail(cursor);
    header.parameter_count = meta_read_count(cursor);
    return cursor->failed ? (meta_method_header){0} : header;
}

static void skip_type(meta_cursor *cursor, unsigned depth);

static void skip_types(meta_cursor *cursor, uint32_t count, unsigned depth)
{
    for (; count && !cursor->failed; count--)
        skip_type(cursor, depth);
}

static void skip_type(meta_cursor *cursor, unsigned depth)
{
    meta_element element = depth < BASE_MAX_SIGNATURE_DEPTH ? meta_read_element(cursor) : META_ELEMENT_END;
    switch (element) {
    case META_ELEMENT_PTR:
    case META_ELEMENT_BYREF:
    case META_ELEMENT_SZARRAY:
    case META_ELEMENT_PINNED:
    case META_ELEMENT_SENTINEL: skip_type(cursor, depth + 1); break;
    case META_ELEMENT_VALUETYPE:
    case META_ELEMENT_CLASS: meta_read_token(cursor); break;
    case META_ELEMENT_VAR:
    case META_ELEMENT_MVAR: meta_read_unsigned(cursor); break;
    case META_ELEMENT_INTERNAL: meta_read_u64(cursor); break;
    case META_ELEMENT_ARRAY:
        skip_type(cursor, depth + 1);
        meta_read_array_shape(cursor);
        break;
    case META_ELEMENT_GENERICINST:
        skip_type(cursor, depth + 1);
        skip_types(cursor, meta_read_count(cursor), depth + 1);
        break;
    case META_ELEMENT_FNPTR:
        skip_types(cursor, meta_read_method_header(cursor).parameter_count + 1, depth + 1);
        break;
    default:
        if (!meta_element_name(element)) fail(cursor);
    }
}

void meta_skip_type(meta_cursor *cursor)
{
    skip_type(cursor, 0);
}

void meta_skip_method_signature(meta_cursor *cursor)
{
    skip_types(cursor, meta_read_method_header(cursor).parameter_count + 1, 0);
}

const char *meta_element_name(meta_element element)
{
    static const char *const names[] = {
        [META_ELEMENT_VOID] = "void",
        [META_ELEMENT_BOOLEAN] = "bool",
        [META_ELEMENT_CHAR] = "char",
        [META_ELEMENT_I1] = "int8",
        [META_ELEMENT_U1] = "uint8",
        [META_ELEMENT_I2] = "int16",
        [META_ELEMENT_U2] = "uint16",
        [META_ELEMENT_I4] = "int32",
        [META_ELEMENT_U4] = "uint32",
        [META_ELEMENT_I8] = "int64",
        [META_ELEMENT_U8] = "uint64",
        [META_ELEMENT_R4] = "float32",
        [META_ELEMENT_R8] = "float64",
        [META_ELEMENT_STRING] = "string",
        [META_ELEMENT_TYPEDBYREF] = "typedref",
        [META_ELEMENT_I] = "native int",
        [META_ELEMENT_U] = "native uint",
        [META_ELEMENT_OBJECT] = "object",
    };
    return element < BASE_COUNT(names) ? names[element] : NULL;
}
