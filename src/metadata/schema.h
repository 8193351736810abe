/* Tokens, and the names of the tables and columns that tables.def lists. */
#ifndef GRAFT_METADATA_SCHEMA_H
#define GRAFT_METADATA_SCHEMA_H

#include "base/compiler.h"

/* A table in the top byte and a row, counted from 1, below it. "None" is always 0, whatever the table. */
typedef uint32_t meta_token;

typedef enum meta_table {
#define TABLE(name, number, title) META_TABLE_##name = (number),
#include "metadata/tables.def"
    META_TABLE_COUNT,
    META_TABLE_NONE = META_TABLE_COUNT, /* Has no rows. */
    META_TABLE_USER_STRING = 0x70,      /* The operand of ldstr: its "row" is an offset in a heap. */
} meta_table;

typedef enum meta_column {
#define COLUMN(table, name, kind, target) META_##table##_##name,
#include "metadata/tables.def"
    META_COLUMN_COUNT
} meta_column;

typedef enum meta_coded_index {
#define CODED(name, bits, ...) META_CODED_##name,
#include "metadata/tables.def"
    META_CODED_COUNT
} meta_coded_index;

typedef enum meta_cell_kind {
    META_CELL_U1,
    META_CELL_U2,
    META_CELL_U4,
    META_CELL_STRING,
    META_CELL_BLOB,
    META_CELL_GUID,
    META_CELL_INDEX,
    META_CELL_LIST,
    META_CELL_CODED_INDEX,
} meta_cell_kind;

enum {
    META_MAX_ROW = 0xFFFFFF,
    META_MODULE_TOKEN = 0x00000001,
    META_GLOBAL_TYPE_TOKEN = 0x02000001, /* <Module> */
    META_ASSEMBLY_TOKEN = 0x20000001,
};

BASE_INLINE meta_token meta_make_token(meta_table table, uint32_t row)
{
    return (uint32_t)table << 24 | row;
}

BASE_INLINE meta_table meta_token_table(meta_token token)
{
    return (meta_table)(token >> 24);
}

BASE_INLINE uint32_t meta_token_row(meta_token token)
{
    return token & META_MAX_ROW;
}

/* The schema is visible here so that reading a constant column folds to a few instructions. */
typedef struct meta_column_schema {
    uint8_t table;
    uint8_t kind;
    uint8_t target;
} meta_column_schema;

static const meta_column_schema meta_column_schemas[META_COLUMN_COUNT] = {
#define COLUMN(table, name, kind, target) {META_TABLE_##table, META_CELL_##kind, target},
#include "metadata/tables.def"
};

typedef struct meta_coded_schema {
    uint8_t tag_bits;
    uint8_t table_count;
    uint8_t tables[22];
} meta_coded_schema;

static const meta_coded_schema meta_coded_schemas[META_CODED_COUNT] = {
#define CODED(name, bits, ...) {bits, sizeof((const uint8_t[]){__VA_ARGS__}), {__VA_ARGS__}},
#include "metadata/tables.def"
};

/* Each table's enumerator has the number of its first column; the next one rewinds, so that no number is used
 * up. */
enum {
#define TABLE(name, number, title) META_FIRST_OF_##name, META_BEFORE_##name = META_FIRST_OF_##name - 1,
#define COLUMN(table, name, kind, target) META_COUNTED_##table##_##name,
#include "metadata/tables.def"
};

static const uint8_t meta_first_columns[META_TABLE_COUNT + 1] = {
#define TABLE(name, number, title) META_FIRST_OF_##name,
#include "metadata/tables.def"
    META_COLUMN_COUNT};

static const uint8_t meta_key_columns[META_TABLE_COUNT] = {
#define KEY(table, column) [META_TABLE_##table] = META_##table##_##column,
#include "metadata/tables.def"
};

/* A table's columns are consecutive. */
BASE_INLINE meta_column meta_first_column(meta_table table)
{
    return (meta_column)meta_first_columns[table];
}

BASE_INLINE uint32_t meta_column_count(meta_table table)
{
    return meta_first_columns[table + 1] - meta_first_columns[table];
}

/* The column that leads to a row's parent, and that the table is sorted by; or 0. */
BASE_INLINE meta_column meta_key_column(meta_table table)
{
    return (meta_column)meta_key_columns[table];
}

/* What an index or coded index must hold to lead to the token; 0 if it cannot. */
BASE_INLINE uint32_t meta_encode_token(meta_column column, meta_token token)
{
    meta_column_schema schema = meta_column_schemas[column];
    if (schema.kind == META_CELL_INDEX)
        return meta_token_table(token) == schema.target ? meta_token_row(token) : 0;
    const meta_coded_schema *coded = &meta_coded_schemas[schema.target];
    for (uint32_t tag = 0; token && tag < coded->table_count; tag++) {
        if (coded->tables[tag] == meta_token_table(token))
            return meta_token_row(token) << coded->tag_bits | tag;
    }
    return 0;
}

/* As ECMA-335 spells it: "TypeDef". */
const char *meta_table_name(meta_table table);

#endif
