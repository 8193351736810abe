/* Finds the heaps and lays the schema over the table stream (ECMA-335 II.24.2). Afterwards every cell of
 * every row is inside the file, and the tables need no indirection and can be searched. */
#include "base/memory.h"
#include "metadata/internal.h"
#include "metadata/signature.h"

#include <stdlib.h>
#include <string.h>

enum {
    METADATA_SIGNATURE = 0x424A5342,
    MAX_STREAM_NAME = 32,

    WIDE_STRINGS = 0x01,
    WIDE_GUIDS = 0x02,
    WIDE_BLOBS = 0x04,
    EXTRA_DATA = 0x40, /* Not in ECMA-335: four more bytes follow the row counts. */
};

const char *meta_table_name(meta_table table)
{
    static const char *const titles[] = {
#define TABLE(name, number, title) [number] = (title),
#include "metadata/tables.def"
    };
    return table < META_TABLE_COUNT ? titles[table] : "unknown table";
}

static meta_blob *stream_named(meta_image *image, const char *name, meta_streams *found)
{
    if (strcmp(name, "#~") == 0 || strcmp(name, "#-") == 0) return &found->tables;
    if (strcmp(name, "#Strings") == 0) return &image->strings;
    if (strcmp(name, "#Blob") == 0) return &image->blobs;
    if (strcmp(name, "#GUID") == 0) return &image->guids;
    if (strcmp(name, "#US") == 0) return &image->user_strings;
    if (strcmp(name, "#Pdb") == 0) return &found->pdb;
    return NULL;
}

static bool read_stream_header(meta_image *image, meta_cursor *root, meta_streams *found)
{
    uint32_t offset = meta_read_u32(root);
    uint32_t size = meta_read_u32(root);
    if (root->failed) return false;
    const char *name = (const char *)root->next;
    size_t length = strnlen(name, BASE_MIN(root->remaining, MAX_STREAM_NAME));
    meta_read_bytes(root, (uint32_t)base_align(length + 1, 4));
    if (root->failed || length == MAX_STREAM_NAME) return false;
    meta_blob *stream = stream_named(image, name, found);
    return !stream || meta_slice(image->metadata, offset, size, stream);
}

static bool read_root(meta_image *image, meta_streams *found)
{
    meta_cursor root = meta_cursor_at(image->metadata);
    if (meta_read_u32(&root) != METADATA_SIGNATURE) return false;
    meta_read_u64(&root); /* The format's version, and a reserved word. */
    meta_blob version = meta_read_bytes(&root, meta_read_u32(&root));
    meta_read_u16(&root); /* Flags. */
    for (uint32_t count = meta_read_u16(&root); count; count--) {
        if (!read_stream_header(image, &root, found)) return false;
    }
    bool has_version = version.size && memchr(version.bytes, 0, version.size);
    image->runtime_version = has_version ? (const char *)version.bytes : "";
    return !root.failed && found->tables.bytes;
}

/* Makes every offset into #Strings a terminated string, and offset 0 an empty entry even with no heap. */
static bool close_heaps(meta_image *image)
{
    static const uint8_t zero = 0;
    while (image->strings.size && image->strings.bytes[image->strings.size - 1])
        image->strings.size--;
    if (!image->strings.size) image->strings = (meta_blob){&zero, 1};
    if (!image->blobs.size) image->blobs = (meta_blob){&zero, 1};
    return image->strings.bytes[0] == 0 && image->blobs.bytes[0] == 0;
}

static uint8_t coded_index_width(const meta_image *image, const meta_coded_schema *coded)
{
    for (uint32_t tag = 0; tag < coded->table_count; tag++) {
        if (image->rows[coded->tables[tag]] >> (16 - coded->tag_bits)) return 4;
    }
    return 2;
}

static uint8_t column_width(const meta_image *image, meta_column_schema schema, uint8_t heap_flags)
{
    switch ((meta_cell_kind)schema.kind) {
    case META_CELL_U1: return 1;
    case META_CELL_U2: return 2;
    case META_CELL_U4: return 4;
    case META_CELL_STRING: return heap_flags & WIDE_STRINGS ? 4 : 2;
    case META_CELL_BLOB: return heap_flags & WIDE_BLOBS ? 4 : 2;
    case META_CELL_GUID: return heap_flags & WIDE_GUIDS ? 4 : 2;
    case META_CELL_INDEX:
    case META_CELL_LIST: return image->rows[schema.target] > UINT16_MAX ? 4 : 2;
    case META_CELL_CODED_INDEX: return coded_index_width(image, &meta_coded_schemas[schema.target]);
    }
    BASE_UNREACHABLE();
}

static void place_table(meta_image *image, meta_table table, const uint8_t *rows, uint8_t row_size)
{
    for (meta_column column = meta_first_column(table); column < meta_first_column(table + 1); column++) {
        image->columns[column].first_cell = rows;
        image->columns[column].row_size = row_size;
        rows += image->columns[column].width;
    }
}

static bool lay_out_tables(meta_image *image, meta_cursor *stream, uint8_t heap_flags, base_error *error)
{
    for (meta_table table = 0; table < META_TABLE_COUNT; table++) {
        uint8_t row_size = 0;
        for (meta_column column = meta_first_column(table); column < meta_first_column(table + 1); column++) {
            image->columns[column].width = column_width(image, meta_column_schemas[column], heap_flags);
            row_size += image->columns[column].width;
        }
        meta_blob rows = meta_read_bytes(stream, image->rows[table] * row_size);
        if (stream->failed || image->rows[table] >= META_MAX_ROW) {
            return base_fail(error, BASE_ERROR_BAD_IMAGE, "the %s table runs past the end of the metadata",
                             meta_table_name(table));
        }
        if (rows.size) place_table(image, table, rows.bytes, row_size);
    }
    return true;
}

bool meta_is_sorted(const meta_image *image, meta_column column)
{
    meta_table table = meta_column_schemas[column].table;
    for (meta_token row = meta_make_token(table, 2); meta_token_row(row) <= image->rows[table]; row++) {
        if (meta_raw_cell(image, row, column) < meta_raw_cell(image, row - 1, column)) return false;
    }
    return true;
}

static int compare_words(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Replaces a table with a copy that is stably sorted by its key. */
static bool sort_table(meta_image *image, meta_column key, base_error *error)
{
    meta_table table = meta_column_schemas[key].table;
    uint32_t count = image->rows[table];
    meta_column_layout rows = image->columns[meta_first_column(table)];

    uint8_t *copy = image->caches->sorted_tables[table] = base_allocate_array(count, rows.row_size);
    uint64_t *order = copy ? base_allocate_array(count, sizeof *order) : NULL;
    if (!order) return base_fail_out_of_memory(error);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (uint64_t)meta_raw_cell(image, meta_make_token(table, i + 1), key) << 32 | i;
    qsort(order, count, sizeof *order, compare_words);
    for (size_t i = 0; i < count; i++)
        memcpy(copy + i * rows.row_size, rows.first_cell + (order[i] & UINT32_MAX) * rows.row_size,
               rows.row_size);
    base_free(order);
    place_table(image, table, copy, rows.row_size);
    return true;
}

static bool fail_reordered(meta_table table, base_error *error)
{
    return base_fail(error, BASE_ERROR_NOT_SUPPORTED,
                     "the %s table is out of order, as in edit-and-continue metadata; rebuild the assembly",
                     meta_table_name(table));
}

/* A table that the header calls sorted is believed, so that opening does not read it. */
static bool sort_tables(meta_image *image, uint64_t sorted, base_error *error)
{
    for (meta_table table = 0; table < META_TABLE_COUNT; table++) {
        meta_column key = meta_key_column(table);
        if (!key || (sorted >> table & 1) || meta_is_sorted(image, key)) continue;
        /* Other rows point into these, so they cannot move. */
        if (table == META_TABLE_INTERFACEIMPL || table == META_TABLE_GENERICPARAM ||
            table == META_TABLE_GENERICPARAMCONSTRAINT)
            return fail_reordered(table, error);
        if (!sort_table(image, key, error)) return false;
    }
    return true;
}

/* A #- stream may reach members through pointer tables. A type's members are a range of tokens throughout
 * Graft, so such a table must change nothing. */
static bool check_pointer_tables(const meta_image *image, base_error *error)
{
    static const meta_column pointers[] = {META_FIELDPTR_FIELD, META_METHODPTR_METHOD, META_PARAMPTR_PARAM,
                                           META_EVENTPTR_EVENT, META_PROPERTYPTR_PROPERTY};
    for (size_t i = 0; i < BASE_COUNT(pointers); i++) {
        meta_column_schema schema = meta_column_schemas[pointers[i]];
        for (uint32_t row = 1; row <= image->rows[schema.table]; row++) {
            if (meta_raw_cell(image, meta_make_token(schema.table, row), pointers[i]) != row)
                return fail_reordered(schema.target, error);
        }
    }
    return true;
}

static bool read_tables(meta_image *image, meta_blob tables, base_error *error)
{
    meta_cursor stream = meta_cursor_at(tables);
    meta_read_u32(&stream); /* Reserved. */
    uint8_t major = meta_read_byte(&stream);
    image->tables_version = (uint16_t)(major << 8 | meta_read_byte(&stream));
    uint8_t heap_flags = (uint8_t)meta_read_u16(&stream);
    uint64_t present = meta_read_u64(&stream);
    uint64_t sorted = meta_read_u64(&stream);
    for (meta_table table = 0; table < META_TABLE_COUNT; table++) {
        if (present >> table & 1) image->rows[table] = meta_read_u32(&stream);
    }
    if (heap_flags & EXTRA_DATA) meta_read_u32(&stream);
    if (stream.failed || present >> META_TABLE_COUNT || !image->rows[META_TABLE_MODULE])
        return base_fail(error, BASE_ERROR_BAD_IMAGE, "the header of the metadata tables is damaged");
    return lay_out_tables(image, &stream, heap_flags, error) && check_pointer_tables(image, error) &&
           sort_tables(image, sorted, error);
}

bool meta_find_streams(meta_image *image, meta_streams *found, base_error *error)
{
    if (!read_root(image, found))
        return base_fail(error, BASE_ERROR_BAD_IMAGE, "the metadata header is damaged");
    return close_heaps(image) || base_fail(error, BASE_ERROR_BAD_IMAGE, "a metadata heap is damaged");
}

bool meta_read_streams(meta_image *image, base_error *error)
{
    meta_streams found = {0};
    return meta_find_streams(image, &found, error) && read_tables(image, found.tables, error);
}
