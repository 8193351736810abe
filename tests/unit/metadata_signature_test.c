#include "check.h"
#include "metadata/body.h"
#include "metadata/signature.h"

#define BLOB(...) ((meta_blob){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})
#define CURSOR(...) meta_cursor_at(BLOB(__VA_ARGS__))

/* The examples of ECMA-335 II.23.2. */
static void compressed_integers(void)
{
    meta_cursor cursor = CURSOR(0x7F, 0x80, 0x80, 0xAE, 0x57, 0xC0, 0x00, 0x40, 0x00, 0xDF, 0xFF, 0xFF, 0xFF);
    static const uint32_t numbers[] = {0x7F, 0x80, 0x2E57, 0x4000, 0x1FFFFFFF};
    for (size_t i = 0; i < BASE_COUNT(numbers); i++)
        CHECK_EQUAL(meta_read_unsigned(&cursor), numbers[i]);
    CHECK(!cursor.failed && !cursor.remaining);

    cursor = CURSOR(0x06, 0x7B, 0x80, 0x80, 0x01, 0x80, 0x01, 0xDF, 0xFF, 0xFF, 0xFE, 0xC0, 0x00, 0x00, 0x01);
    static const int32_t signed_numbers[] = {3, -3, 64, -64, -8192, 268435455, -268435456};
    for (size_t i = 0; i < BASE_COUNT(signed_numbers); i++)
        CHECK_EQUAL(meta_read_signed(&cursor), signed_numbers[i]);

    cursor = CURSOR(0x49);
    CHECK_EQUAL(meta_read_token(&cursor), 0x01000012);
}

static void failure_sticks(void)
{
    meta_cursor cursor = CURSOR(0xE0, 1, 2, 3, 4);
    CHECK(meta_read_unsigned(&cursor) == 0 && meta_read_byte(&cursor) == 0 && cursor.failed);
    cursor = CURSOR(0xC1, 1);
    CHECK(meta_read_unsigned(&cursor) == 0 && cursor.failed);
    cursor = CURSOR(3, 1, 1);
    CHECK(meta_read_count(&cursor) == 0 && cursor.failed);
    cursor = CURSOR(0x07);
    CHECK(meta_read_token(&cursor) == 0 && cursor.failed);
}

static void types_are_skipped_whole(void)
{
    meta_cursor cursor =
        CURSOR(META_ELEMENT_CMOD_OPT, 0x05, META_ELEMENT_GENERICINST, META_ELEMENT_CLASS, 0x09, 2,
               META_ELEMENT_ARRAY, META_ELEMENT_MVAR, 0, 2, 1, 5, 1, 0x7B, META_ELEMENT_FNPTR, 0, 1,
               META_ELEMENT_VOID, META_ELEMENT_PTR, META_ELEMENT_U1, 99);
    meta_skip_type(&cursor);
    CHECK_EQUAL(meta_read_byte(&cursor), 99);
}

static void only_run_time_signatures_hold_handles(void)
{
    meta_cursor from_file = CURSOR(META_ELEMENT_INTERNAL, 1, 2, 3, 4, 5, 6, 7, 8), made = from_file;
    made.allows_handles = true;
    meta_skip_type(&from_file);
    meta_skip_type(&made);
    CHECK(from_file.failed && !made.failed && !made.remaining);
}

static void nesting_is_limited(void)
{
    uint8_t bytes[BASE_MAX_SIGNATURE_DEPTH + 1];
    memset(bytes, META_ELEMENT_SZARRAY, sizeof bytes);
    bytes[BASE_MAX_SIGNATURE_DEPTH] = META_ELEMENT_I4;
    meta_cursor deepest = meta_cursor_at((meta_blob){bytes + 1, sizeof bytes - 1});
    meta_cursor too_deep = meta_cursor_at((meta_blob){bytes, sizeof bytes});
    meta_skip_type(&deepest);
    meta_skip_type(&too_deep);
    CHECK(!deepest.failed && too_deep.failed);
}

static void bare_exception_sections(void)
{
    meta_blob fat =
        BLOB(0x41, 28, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 8, 1, 0, 0, 2, 0, 0, 0, 0, 1, 0, 0);
    meta_clauses clauses;
    base_error error;
    REQUIRE(meta_read_clauses(fat, 266, &clauses, &error) && clauses.count == 1);
    meta_clause clause = meta_get_clause(&clauses, 0);
    CHECK(clause.kind == META_CLAUSE_FILTER && clause.try_length == 256 && clause.filter_offset == 256);
    CHECK(clause.handler_offset == 264 && clause.handler_length == 2 && !clause.catch_type);

    CHECK(!meta_read_clauses(fat, 265, &clauses, &error));
    CHECK_CONTAINS(error.message, "outside the method's code");
    fat.size--;
    CHECK(!meta_read_clauses(fat, 266, &clauses, &error));
    CHECK(meta_read_clauses((meta_blob){0}, 1, &clauses, &error) && clauses.count == 0);
}

int main(void)
{
    compressed_integers();
    failure_sticks();
    types_are_skipped_whole();
    only_run_time_signatures_hold_handles();
    nesting_is_limited();
    bare_exception_sections();
    return check_finish();
}
