/* The format is that of "Portable PDB v1.0", in dotnet/runtime's docs/design/specs/PortablePdb-Metadata.md.
 */
#include "metadata/pdb.h"

#include "base/memory.h"
#include "metadata/internal.h"

typedef enum pdb_table {
    DOCUMENT,
    METHOD,
    SCOPE,
    VARIABLE,
    CONSTANT,
    IMPORT,
    STATE_MACHINE,
    CUSTOM,
    TABLE_COUNT,
} pdb_table;

enum {
    FIRST_TABLE_NUMBER = 0x30,
    MOST_COLUMNS = 6,
    PARENT_TAG_BITS = 5,
    LONGEST_PATH = 4096,

    DOCUMENT_NAME = 0,
    METHOD_DOCUMENT = 0,
    METHOD_POINTS = 1,
    SCOPE_METHOD = 0,
    SCOPE_VARIABLES = 2,
    SCOPE_CONSTANTS = 3,
    SCOPE_START = 4,
    SCOPE_LENGTH = 5,
    VARIABLE_SLOT = 1,
    VARIABLE_NAME = 2,
    CONSTANT_NAME = 0,
    CONSTANT_SIGNATURE = 1,
    CUSTOM_PARENT = 0,
    CUSTOM_KIND = 1,
    CUSTOM_VALUE = 2,
};

/* A letter for each column: a number of 2 or 4 bytes; an offset in the String, Blob or Guid heap; a row of
 * the MethodDef table; any Parent; or, in lower case, a row of one of the tables above. */
static const char column_kinds[TABLE_COUNT][MOST_COLUMNS + 1] = {
    [DOCUMENT] = "BGBG", [METHOD] = "dB", [SCOPE] = "Mivc44",     [VARIABLE] = "22S",
    [CONSTANT] = "SB",   [IMPORT] = "iB", [STATE_MACHINE] = "MM", [CUSTOM] = "PGB",
};

/* 6DA9A61E-F8C7-4874-BE62-68BC5630DF71 and 54FD2AC5-E925-401A-9C2A-F94F171072F8. */
static const meta_guid hoisted_scopes_kind = {
    {0x1E, 0xA6, 0xA9, 0x6D, 0xC7, 0xF8, 0x74, 0x48, 0xBE, 0x62, 0x68, 0xBC, 0x56, 0x30, 0xDF, 0x71}};
static const meta_guid awaits_kind = {
    {0xC5, 0x2A, 0xFD, 0x54, 0x25, 0xE9, 0x1A, 0x40, 0x9C, 0x2A, 0xF9, 0x4F, 0x17, 0x10, 0x72, 0xF8}};

typedef struct table {
    const uint8_t *rows;
    uint32_t count;
    uint8_t offsets[MOST_COLUMNS + 1]; /* The one after a table's last column is the size of a row. */
    uint8_t row_size;
} table;

struct meta_pdb {
    meta_image heaps; /* It has no tables. */
    meta_guid guid;
    table tables[TABLE_COUNT];
    uint8_t bytes[];
};

/* ---- Opening ---- */

typedef struct widths {
    uint8_t heap_flags;
    uint32_t dll_rows[64];
} widths;

static uint8_t index_width(uint32_t rows, unsigned tag_bits)
{
    return rows >> (16 - tag_bits) ? 4 : 2;
}

static uint32_t most_parents(const meta_pdb *pdb, const widths *sizes)
{
    const meta_coded_schema *coded = &meta_coded_schemas[META_CODED_HAS_CUSTOM_ATTRIBUTE];
    uint32_t most = 0;
    for (uint32_t tag = 0; tag < coded->table_count; tag++)
        most = BASE_MAX(most, sizes->dll_rows[coded->tables[tag]]);
    for (pdb_table own = DOCUMENT; own <= IMPORT; own++)
        if (own != METHOD) most = BASE_MAX(most, pdb->tables[own].count);
    return most;
}

static uint8_t column_width(const meta_pdb *pdb, const widths *sizes, char kind)
{
    switch (kind) {
    case 'S': return sizes->heap_flags & 1 ? 4 : 2;
    case 'G': return sizes->heap_flags & 2 ? 4 : 2;
    case 'B': return sizes->heap_flags & 4 ? 4 : 2;
    case 'M': return index_width(sizes->dll_rows[META_TABLE_METHODDEF], 0);
    case 'P': return index_width(most_parents(pdb, sizes), PARENT_TAG_BITS);
    case 'd': return index_width(pdb->tables[DOCUMENT].count, 0);
    case 'i': return index_width(pdb->tables[IMPORT].count, 0);
    case 'v': return index_width(pdb->tables[VARIABLE].count, 0);
    case 'c': return index_width(pdb->tables[CONSTANT].count, 0);
    default: return (uint8_t)(kind - '0');
    }
}

static bool read_identity(meta_pdb *pdb, meta_blob stream, widths *sizes)
{
    meta_cursor cursor = meta_cursor_at(stream);
    meta_blob guid = meta_read_bytes(&cursor, sizeof pdb->guid);
    meta_read_u64(&cursor); /* A stamp, and the entry point. */
    uint64_t present = meta_read_u64(&cursor);
    for (size_t number = 0; number < BASE_COUNT(sizes->dll_rows); number++)
        if (present >> number & 1) sizes->dll_rows[number] = meta_read_u32(&cursor);
    if (!cursor.failed) memcpy(pdb->guid.bytes, guid.bytes, guid.size);
    return !cursor.failed;
}

static bool read_tables(meta_pdb *pdb, meta_blob stream, widths *sizes)
{
    meta_cursor cursor = meta_cursor_at(stream);
    meta_read_bytes(&cursor, 6); /* A reserved word, and the version. */
    sizes->heap_flags = (uint8_t)meta_read_u16(&cursor);
    uint64_t present = meta_read_u64(&cursor);
    meta_read_u64(&cursor); /* Which are sorted. */
    if (present & ~((uint64_t)0xFF << FIRST_TABLE_NUMBER)) return false;
    for (pdb_table own = 0; own < TABLE_COUNT; own++)
        if (present >> (FIRST_TABLE_NUMBER + own) & 1) pdb->tables[own].count = meta_read_u32(&cursor);
    for (pdb_table own = 0; own < TABLE_COUNT; own++) {
        table *rows = &pdb->tables[own];
        for (size_t column = 0; column_kinds[own][column]; column++) {
            rows->row_size += column_width(pdb, sizes, column_kinds[own][column]);
            rows->offsets[column + 1] = rows->row_size;
        }
        if (rows->count >= META_MAX_ROW) return false;
        rows->rows = meta_read_bytes(&cursor, rows->count * rows->row_size).bytes;
    }
    return !cursor.failed;
}

static bool read_headers(meta_pdb *pdb, const void *bytes, size_t size)
{
    pdb->heaps.metadata = (meta_blob){bytes, (uint32_t)size};
    meta_streams streams = {0};
    widths sizes = {0};
    return meta_find_streams(&pdb->heaps, &streams, NULL) && read_identity(pdb, streams.pdb, &sizes) &&
           read_tables(pdb, streams.tables, &sizes);
}

void meta_pdb_borrow(const void *bytes, size_t size, meta_pdb_user *use, void *context)
{
    meta_pdb pdb = {0};
    if (size <= BASE_MAX_FILE_SIZE && read_headers(&pdb, bytes, size)) use(context, &pdb);
}

meta_pdb *meta_pdb_open(const void *bytes, size_t size, base_error *error)
{
    meta_pdb *pdb = size <= BASE_MAX_FILE_SIZE ? base_allocate(sizeof *pdb + size) : NULL;
    if (!pdb) return base_fail_out_of_memory(error), NULL;
    if (size) memcpy(pdb->bytes, bytes, size);
    if (read_headers(pdb, pdb->bytes, size)) return pdb;
    base_free(pdb);
    base_fail(error, BASE_ERROR_BAD_IMAGE, "it is damaged, or is not a portable PDB");
    return NULL;
}

void meta_pdb_close(meta_pdb *pdb)
{
    base_free(pdb);
}

meta_guid meta_pdb_guid(const meta_pdb *pdb)
{
    return pdb->guid;
}

/* ---- Cells ---- */

/* 0 if there is no such row. */
static uint32_t cell(const meta_pdb *pdb, pdb_table own, uint32_t row, unsigned column)
{
    const table *rows = &pdb->tables[own];
    if (row - 1 >= rows->count) return 0;
    const uint8_t *place = rows->rows + (size_t)(row - 1) * rows->row_size + rows->offsets[column];
    return rows->offsets[column + 1] - rows->offsets[column] == 2 ? base_read16(place) : base_read32(place);
}

static meta_blob blob_cell(const meta_pdb *pdb, pdb_table own, uint32_t row, unsigned column)
{
    return meta_blob_at(&pdb->heaps, cell(pdb, own, row, column));
}

/* The first row that has at least this key in the column by which the table is sorted. */
static uint32_t first_row_from(const meta_pdb *pdb, pdb_table own, unsigned column, uint32_t key)
{
    uint32_t low = 1, high = pdb->tables[own].count + 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (cell(pdb, own, middle, column) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static meta_blob custom_information(const meta_pdb *pdb, meta_token method, const meta_guid *kind)
{
    uint32_t parent = meta_token_row(method) << PARENT_TAG_BITS;
    for (uint32_t row = first_row_from(pdb, CUSTOM, CUSTOM_PARENT, parent);
         parent && cell(pdb, CUSTOM, row, CUSTOM_PARENT) == parent; row++) {
        meta_blob guid;
        uint64_t index = cell(pdb, CUSTOM, row, CUSTOM_KIND);
        if (index && meta_slice(pdb->heaps.guids, (index - 1) * sizeof *kind, sizeof *kind, &guid) &&
            memcmp(guid.bytes, kind, sizeof *kind) == 0)
            return blob_cell(pdb, CUSTOM, row, CUSTOM_VALUE);
    }
    return (meta_blob){0};
}

/* ---- Documents and sequence points ---- */

uint32_t meta_pdb_document_count(const meta_pdb *pdb)
{
    return pdb->tables[DOCUMENT].count;
}

void meta_pdb_document_path(const meta_pdb *pdb, uint32_t document, base_text *path)
{
    meta_cursor cursor = meta_cursor_at(blob_cell(pdb, DOCUMENT, document, DOCUMENT_NAME));
    char separator = (char)meta_read_byte(&cursor);
    size_t start = path->length;
    for (bool is_first = true; cursor.remaining && path->length - start < LONGEST_PATH; is_first = false) {
        meta_blob part = meta_blob_at(&pdb->heaps, meta_read_unsigned(&cursor));
        if (!is_first && separator) base_text_append_char(path, separator);
        if (part.size) base_text_append_bytes(path, part.bytes, BASE_MIN(part.size, (uint32_t)LONGEST_PATH));
    }
}

meta_point_walk meta_pdb_points(const meta_pdb *pdb, meta_token method)
{
    uint32_t row = meta_token_row(method);
    meta_point_walk walk = {.cursor = meta_cursor_at(blob_cell(pdb, METHOD, row, METHOD_POINTS))};
    meta_read_unsigned(&walk.cursor); /* The locals' signature. */
    walk.point.document = cell(pdb, METHOD, row, METHOD_DOCUMENT);
    if (!walk.point.document) walk.point.document = meta_read_unsigned(&walk.cursor);
    return walk;
}

bool meta_next_point(meta_point_walk *walk)
{
    meta_cursor *cursor = &walk->cursor;
    meta_sequence_point *point = &walk->point;
    uint32_t advance = meta_read_unsigned(cursor);
    for (; !advance && walk->has_started && !cursor->failed; advance = meta_read_unsigned(cursor))
        point->document = meta_read_unsigned(cursor);
    walk->has_started = true;
    uint32_t lines = meta_read_unsigned(cursor);
    uint32_t columns = lines ? (uint32_t)meta_read_signed(cursor) : meta_read_unsigned(cursor);
    *point = (meta_sequence_point){.il_offset = point->il_offset + advance, .document = point->document};
    if (!lines && !columns) return !cursor->failed;
    bool is_first = !walk->last_line;
    walk->last_line += is_first ? meta_read_unsigned(cursor) : (uint32_t)meta_read_signed(cursor);
    walk->last_column += is_first ? meta_read_unsigned(cursor) : (uint32_t)meta_read_signed(cursor);
    point->line = walk->last_line;
    point->column = walk->last_column;
    point->end_line = point->line + lines;
    point->end_column = point->column + columns;
    return !cursor->failed;
}

/* ---- Locals ---- */

/* Where the run of rows that a scope starts in this column ends. */
static uint32_t list_end(const meta_pdb *pdb, uint32_t scope, unsigned column, pdb_table target)
{
    uint32_t end = pdb->tables[target].count + 1;
    return scope < pdb->tables[SCOPE].count ? BASE_MIN(cell(pdb, SCOPE, scope + 1, column), end) : end;
}

static void visit_scope(const meta_pdb *pdb, uint32_t scope, meta_local_visitor *visit, void *context)
{
    uint32_t end = list_end(pdb, scope, SCOPE_VARIABLES, VARIABLE);
    for (uint32_t row = cell(pdb, SCOPE, scope, SCOPE_VARIABLES); row && row < end; row++)
        visit(context,
              &(meta_local){.name = meta_string_at(&pdb->heaps, cell(pdb, VARIABLE, row, VARIABLE_NAME)),
                            .slot = cell(pdb, VARIABLE, row, VARIABLE_SLOT)});
    end = list_end(pdb, scope, SCOPE_CONSTANTS, CONSTANT);
    for (uint32_t row = cell(pdb, SCOPE, scope, SCOPE_CONSTANTS); row && row < end; row++) {
        meta_local local = {.name = meta_string_at(&pdb->heaps, cell(pdb, CONSTANT, row, CONSTANT_NAME)),
                            .constant = blob_cell(pdb, CONSTANT, row, CONSTANT_SIGNATURE)};
        if (local.constant.size) visit(context, &local);
    }
}

void meta_pdb_locals(const meta_pdb *pdb, meta_token method, uint32_t il_offset, meta_local_visitor *visit,
                     void *context)
{
    uint32_t row = meta_token_row(method);
    for (uint32_t scope = first_row_from(pdb, SCOPE, SCOPE_METHOD, row);
         row && cell(pdb, SCOPE, scope, SCOPE_METHOD) == row; scope++)
        if (il_offset - cell(pdb, SCOPE, scope, SCOPE_START) < cell(pdb, SCOPE, scope, SCOPE_LENGTH))
            visit_scope(pdb, scope, visit, context);
}

bool meta_pdb_hoisted_is_in_scope(const meta_pdb *pdb, meta_token method, uint32_t number, uint32_t il_offset)
{
    meta_blob scope;
    if (!number || !meta_slice(custom_information(pdb, method, &hoisted_scopes_kind),
                               (uint64_t)(number - 1) * 8, 8, &scope))
        return false;
    return il_offset - base_read32(scope.bytes) < base_read32(scope.bytes + 4);
}

/* ---- Awaits ---- */

meta_cursor meta_pdb_awaits(const meta_pdb *pdb, meta_token method)
{
    meta_cursor cursor = meta_cursor_at(custom_information(pdb, method, &awaits_kind));
    meta_read_u32(&cursor); /* Where an `async void` catches. */
    return cursor;
}

bool meta_next_await(meta_cursor *cursor, meta_await *await)
{
    await->yield = meta_read_u32(cursor);
    await->resume = meta_read_u32(cursor);
    meta_read_unsigned(cursor); /* The method that resumes, which C# never makes another. */
    return !cursor->failed;
}
