/* One DLL's bytes, and the cells and heaps of its metadata (ECMA-335 II.24, II.25).
 *
 * Opening checks only the headers; the rest is decoded when asked for. So every accessor in this module is
 * safe on any input: given any token and any file it stays in bounds, and answers 0, "" or an empty blob for
 * what is missing or damaged. meta_validate is what reports damage.
 *
 * An image only grows, and only by amendments (amendments.h). Any thread may read it with no lock. Every
 * pointer that the module returns points into the image, is read-only, and lives until meta_close. */
#ifndef GRAFT_METADATA_IMAGE_H
#define GRAFT_METADATA_IMAGE_H

#include "base/error.h"
#include "metadata/schema.h"

#include <string.h>

typedef struct meta_blob {
    const uint8_t *bytes;
    uint32_t size;
} meta_blob;

BASE_INLINE bool meta_blobs_equal(meta_blob first, meta_blob second)
{
    return first.size == second.size && (!first.size || memcmp(first.bytes, second.bytes, first.size) == 0);
}

typedef struct meta_guid {
    uint8_t bytes[16];
} meta_guid;

typedef struct meta_column_layout {
    const uint8_t *first_cell;
    uint8_t row_size;
    uint8_t width;
} meta_column_layout;

typedef enum meta_storage {
    META_STORAGE_HEAP,
    META_STORAGE_MAPPED,
    META_STORAGE_BORROWED,
} meta_storage;

/* Other modules may read the first group of fields. The rest is here for the inline readers. */
typedef struct meta_image {
    char *name; /* The path, or the name given with the bytes. */
    meta_blob file;
    const char *runtime_version; /* "v4.0.30319" */
    meta_token entry_point;      /* A MethodDef, or 0. */
    uint32_t cli_flags;          /* META_CLI_* */
    uint16_t machine;            /* As in the COFF header. */
    uint16_t tables_version;     /* The major version in the high byte. */
    bool is_pe32_plus;
    bool is_ready_to_run;

    meta_storage storage;
    uint32_t rows[META_TABLE_COUNT + 1]; /* In the file. */
    uint32_t added_rows[META_TABLE_COUNT];
    meta_column_layout columns[META_COLUMN_COUNT];
    meta_blob strings; /* Not empty, and ends with a terminator. */
    meta_blob blobs;
    meta_blob guids;
    meta_blob user_strings;
    meta_blob metadata;
    meta_blob sections;
    meta_blob resources;
    meta_blob debug_directory;
    struct meta_caches *caches;
    struct meta_amendments *amendments;
} meta_image;

/* Maps the file, which must then not be rewritten in place. */
meta_image *meta_open_file(const char *path, base_error *error);
/* Reads the file into memory: for one that may be rebuilt while it is in use. */
meta_image *meta_open_file_copy(const char *path, base_error *error);
/* Copies the bytes. The name is for messages. */
meta_image *meta_open_bytes(const void *bytes, size_t size, const char *name, base_error *error);
/* The same with no copy: the bytes must stay as they are until meta_close. */
meta_image *meta_open_borrowed(const void *bytes, size_t size, const char *name, base_error *error);
void meta_close(meta_image *image);

BASE_INLINE uint32_t meta_row_count(const meta_image *image, meta_table table)
{
    return table < META_TABLE_COUNT ? image->rows[table] + BASE_LOAD_RELAXED(&image->added_rows[table]) : 0;
}

/* Whether the token names an existing row of this table. Ask before using a token that came from IL or a
 * signature as an index. */
BASE_INLINE bool meta_token_is(const meta_image *image, meta_token token, meta_table table)
{
    return token - meta_make_token(table, 1) < meta_row_count(image, table);
}

BASE_INLINE bool meta_token_exists(const meta_image *image, meta_token token)
{
    return meta_token_is(image, token, meta_token_table(token));
}

/* What the inline readers do past the end of the file's tables and strings. */
uint32_t meta_added_cell(const meta_image *image, meta_token token, meta_column column) BASE_COLD;
const char *meta_added_string(const meta_image *image, uint32_t offset) BASE_COLD;

/* The number as the file has it; 0 if the token is not a row of the column's table. */
BASE_INLINE uint32_t meta_raw_cell(const meta_image *image, meta_token token, meta_column column)
{
    meta_table table = (meta_table)meta_column_schemas[column].table;
    if (BASE_UNLIKELY(token - meta_make_token(table, 1) >= image->rows[table]))
        return meta_added_cell(image, token, column);
    const meta_column_layout *layout = &image->columns[column];
    const uint8_t *cell = layout->first_cell + (size_t)(meta_token_row(token) - 1) * layout->row_size;
    if (meta_column_schemas[column].kind == META_CELL_U1) return *cell;
    return layout->width == 2 ? base_read16(cell) : base_read32(cell);
}

/* 0 unless the row exists. */
BASE_INLINE meta_token meta_row_token(const meta_image *image, meta_table table, uint32_t row)
{
    return row - 1 < meta_row_count(image, table) ? meta_make_token(table, row) : 0;
}

/* A number, or for an index or coded index a token, which is 0 or else names an existing row. */
BASE_INLINE uint32_t meta_cell(const meta_image *image, meta_token token, meta_column column)
{
    uint32_t value = meta_raw_cell(image, token, column);
    meta_column_schema schema = meta_column_schemas[column];
    if (schema.kind == META_CELL_INDEX) return meta_row_token(image, (meta_table)schema.target, value);
    if (schema.kind != META_CELL_CODED_INDEX) return value;
    const meta_coded_schema *coded = &meta_coded_schemas[schema.target];
    uint32_t tag = value & ((1U << coded->tag_bits) - 1);
    if (BASE_UNLIKELY(tag >= coded->table_count)) return 0;
    return meta_row_token(image, (meta_table)coded->tables[tag], value >> coded->tag_bits);
}

BASE_INLINE const char *meta_string_at(const meta_image *image, uint32_t offset)
{
    return BASE_LIKELY(offset < image->strings.size) ? (const char *)image->strings.bytes + offset
                                                     : meta_added_string(image, offset);
}

/* bytes is NULL only if the offset or the length is out of range. */
meta_blob meta_blob_at(const meta_image *image, uint32_t offset);

BASE_INLINE const char *meta_cell_string(const meta_image *image, meta_token token, meta_column column)
{
    return meta_string_at(image, meta_raw_cell(image, token, column));
}

BASE_INLINE meta_blob meta_cell_blob(const meta_image *image, meta_token token, meta_column column)
{
    return meta_blob_at(image, meta_raw_cell(image, token, column));
}

/* The Name column of any row that has one. */
const char *meta_name(const meta_image *image, meta_token token);
/* Of a TypeDef, TypeRef or ExportedType. */
const char *meta_namespace(const meta_image *image, meta_token token);
/* Of a Field, MethodDef, MemberRef, Property, StandAloneSig, TypeSpec or MethodSpec. */
meta_blob meta_signature(const meta_image *image, meta_token token);

/* The literal of an ldstr token: size / 2 UTF-16 units, not aligned. False if there is no such string. */
bool meta_user_string(const meta_image *image, meta_token token, meta_blob *utf16);
/* The token of the literal that follows in the heap, for meta_user_string to accept or refuse. */
meta_token meta_next_user_string(const meta_image *image, meta_token token);
meta_guid meta_mvid(const meta_image *image);

/* From a relative virtual address to the end of its section's data; empty if it is in none. */
meta_blob meta_bytes_at_rva(const meta_image *image, uint32_t rva);

#endif
