#include "metadata/body.h"

#include "metadata/amendments.h"
#include "metadata/print.h"

enum {
    HEADER_FORMAT_MASK = 0x03,
    HEADER_TINY = 0x02,
    HEADER_FAT = 0x03,
    HEADER_MORE_SECTIONS = 0x08,
    HEADER_INIT_LOCALS = 0x10,
    FAT_HEADER_SIZE = 12,
    TINY_MAX_STACK = 8,

    SECTION_KIND_MASK = 0x3F,
    SECTION_EXCEPTIONS = 0x01,
    SECTION_FAT = 0x40,
    SECTION_MORE = 0x80,
    SECTION_HEADER_SIZE = 4,
    SMALL_CLAUSE_SIZE = 12,
    FAT_CLAUSE_SIZE = 24,
};

meta_clause meta_get_clause(const meta_clauses *clauses, uint32_t index)
{
    BASE_ASSERT(index < clauses->count);
    size_t size = clauses->is_fat ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE;
    const uint8_t *bytes = clauses->bytes + index * size;
    meta_clause clause = {0};
    if (clauses->is_fat) {
        clause.kind = base_read32(bytes);
        clause.try_offset = base_read32(bytes + 4);
        clause.try_length = base_read32(bytes + 8);
        clause.handler_offset = base_read32(bytes + 12);
        clause.handler_length = base_read32(bytes + 16);
    } else {
        clause.kind = base_read16(bytes);
        clause.try_offset = base_read16(bytes + 2);
        clause.try_length = bytes[4];
        clause.handler_offset = base_read16(bytes + 5);
        clause.handler_length = bytes[7];
    }
    uint32_t last_word = base_read32(bytes + size - 4);
    if (clause.kind == META_CLAUSE_CATCH) clause.catch_type = last_word;
    if (clause.kind == META_CLAUSE_FILTER) clause.filter_offset = last_word;
    return clause;
}

const uint8_t *meta_clauses_end(const meta_clauses *clauses)
{
    return clauses->bytes + (size_t)clauses->count * (clauses->is_fat ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE);
}

static bool is_within(uint32_t offset, uint32_t length, uint32_t code_size)
{
    return offset < code_size && length <= code_size - offset;
}

const char *meta_clause_fault(meta_clause clause, uint32_t code_size)
{
    if (clause.kind > META_CLAUSE_FINALLY && clause.kind != META_CLAUSE_FAULT)
        return "an exception clause is of an unknown kind";
    if (!is_within(clause.try_offset, clause.try_length, code_size) ||
        !is_within(clause.handler_offset, clause.handler_length, code_size) ||
        clause.filter_offset >= code_size)
        return "an exception clause lies outside the method's code";
    return NULL;
}

/* Reads the first exception section in a chain of sections. This and the readers below return what is wrong,
 * or NULL. */
static const char *read_sections(meta_cursor *cursor, uint32_t code_size, meta_clauses *clauses)
{
    static const char damaged[] = "the exception section is damaged";
    uint32_t header, size;
    for (;;) {
        header = meta_read_u32(cursor);
        size = header & SECTION_FAT ? header >> 8 : (header >> 8) & UINT8_MAX;
        if (cursor->failed) return damaged;
        if ((header & SECTION_KIND_MASK) == SECTION_EXCEPTIONS) break;
        if (!(header & SECTION_MORE)) return NULL;
        if (size < SECTION_HEADER_SIZE) return damaged;
        meta_read_bytes(cursor, (uint32_t)base_align(size, 4) - SECTION_HEADER_SIZE);
    }
    /* Some compilers leave the header out of the size. Rounding down is right either way. */
    uint32_t clause_size = header & SECTION_FAT ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE;
    uint32_t count = size / clause_size;
    meta_clauses found = {meta_read_bytes(cursor, count * clause_size).bytes, count, header & SECTION_FAT};
    if (cursor->failed) return damaged;
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = meta_clause_fault(meta_get_clause(&found, i), code_size);
        if (fault) return fault;
    }
    *clauses = found;
    return NULL;
}

bool meta_read_clauses(meta_blob section, uint32_t code_size, meta_clauses *clauses, base_error *error)
{
    *clauses = (meta_clauses){0};
    meta_cursor cursor = meta_cursor_at(section);
    const char *fault = section.size ? read_sections(&cursor, code_size, clauses) : NULL;
    return !fault || base_fail(error, BASE_ERROR_INVALID_PROGRAM, "%s", fault);
}

static const char *read_code(meta_cursor *cursor, meta_body *body)
{
    if (body->code_size == 0) return "the method's body is empty";
    _Static_assert(BASE_MAX_METHOD_SIZE == 16 << 20, "the message states it");
    if (body->code_size > BASE_MAX_METHOD_SIZE) return "the method's body is larger than 16 MB";
    body->code = meta_read_bytes(cursor, body->code_size).bytes;
    return cursor->failed ? "the method's body runs past the end of its section" : NULL;
}

static const char *read_body(const meta_image *image, uint32_t rva, meta_body *body)
{
    meta_cursor cursor = meta_cursor_at(meta_bytes_at_rva(image, rva));
    if (!cursor.remaining) return "the method's body lies outside the file";
    if ((meta_peek_byte(&cursor) & HEADER_FORMAT_MASK) == HEADER_TINY) {
        body->code_size = meta_read_byte(&cursor) >> 2;
        body->max_stack = TINY_MAX_STACK;
        return read_code(&cursor, body);
    }
    uint32_t flags = meta_read_u16(&cursor), header_size = (flags >> 12) * 4;
    body->init_locals = flags & HEADER_INIT_LOCALS;
    body->max_stack = meta_read_u16(&cursor);
    body->code_size = meta_read_u32(&cursor);
    body->locals = meta_read_u32(&cursor);
    if (cursor.failed || (flags & HEADER_FORMAT_MASK) != HEADER_FAT || header_size < FAT_HEADER_SIZE)
        return "the method's header is damaged";
    if (!meta_token_row(body->locals)) body->locals = 0;
    if (body->locals && !meta_token_is(image, body->locals, META_TABLE_STANDALONESIG))
        return "the signature of the method's locals is missing";

    meta_read_bytes(&cursor, header_size - FAT_HEADER_SIZE);
    const char *fault = read_code(&cursor, body);
    if (fault || !(flags & HEADER_MORE_SECTIONS)) return fault;
    meta_read_bytes(&cursor, -(rva + body->code_size) % 4);
    return read_sections(&cursor, body->code_size, &body->clauses);
}

/* 0 if the file has no IL for it. */
BASE_INLINE uint32_t address_of_body(const meta_image *image, meta_token method)
{
    bool is_il =
        (meta_cell(image, method, META_METHODDEF_IMPL_FLAGS) & META_IMPL_CODE_TYPE_MASK) == META_IMPL_IL;
    return is_il ? meta_cell(image, method, META_METHODDEF_RVA) : 0;
}

bool meta_has_body(const meta_image *image, meta_token method)
{
    return address_of_body(image, method) || (meta_is_amended(image) && meta_patched_body_of(image, method));
}

bool meta_read_body(const meta_image *image, meta_token method, meta_body *body, base_error *error)
{
    const meta_patched_body *patched = meta_is_amended(image) ? meta_patched_body_of(image, method) : NULL;
    if (!patched) return meta_read_file_body(image, method, body, error);
    *body = patched->body;
    return true;
}

bool meta_read_file_body(const meta_image *image, meta_token method, meta_body *body, base_error *error)
{
    *body = (meta_body){0};
    uint32_t rva = address_of_body(image, method);
    const char *fault = rva ? read_body(image, rva, body) : "the method has no IL";
    if (!fault) return true;
    *body = (meta_body){0};
    return meta_fail(image, method, error, "%s", fault);
}
