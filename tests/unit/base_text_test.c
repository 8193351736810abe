#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "check.h"

static void check_escape(void (*append)(base_text *, const char *), const char *string, const char *expected)
{
    base_text text = {0};
    append(&text, string);
    CHECK_STRING(base_text_string(&text), expected);
    base_text_free(&text);
}

static void literals_keep_text_as_text(void)
{
    check_escape(base_text_append_json_string, "a\"\\\n\001é", "\"a\\\"\\\\\\n\\u0001é\"");
    check_escape(base_text_append_json_string, "\377x", "\"\uFFFDx\"");
    check_escape(base_text_append_c_string, "é1\"\n", "\"\\303\\2511\\\"\\n\"");
    check_escape(base_text_append_c_string, "*/ /* ?\?/", "\"\\052/ \\057* \\077?/\"");
}

static void text_grows_and_failure_sticks(void)
{
    base_text text = {0};
    CHECK_STRING(base_text_string(&text), "");
    base_text_printf(&text, "%d%1000s", 12, "end");
    CHECK_EQUAL(text.length, 1002);
    CHECK_STRING(text.data + 998, " end");
    base_text_truncate(&text, 2);
    base_text_append_utf16(&text, u"é😀", 3);
    char *taken = base_text_take(&text);
    CHECK_STRING(taken, "12é😀");
    base_free(taken);

    base_fail_allocation(1);
    base_text_append(&text, "lost");
    base_text_append(&text, "so is this");
    CHECK(text.failed && text.length == 0 && !base_text_take(&text));
}

static void check_decoding(const char *utf8, const uint16_t *expected, size_t count)
{
    uint16_t units[16];
    CHECK_EQUAL(base_utf8_to_utf16(utf8, strlen(utf8), NULL), count);
    CHECK(base_utf8_to_utf16(utf8, strlen(utf8), units) == count && memcmp(units, expected, 2 * count) == 0);
}

static void ill_formed_text_is_replaced(void)
{
    check_decoding("a€😀", u"a€😀", 4);
    check_decoding("\xC0\x80", u"\uFFFD\uFFFD", 2);
    check_decoding("\xED\xA0\x80", u"\uFFFD\uFFFD\uFFFD", 3);
    check_decoding("\xF4\x90\x80\x80", u"\uFFFD\uFFFD\uFFFD\uFFFD", 4);
    check_decoding("\xF0\x9F\x98z\xE2\x82", u"\uFFFDz\uFFFD", 3);
    char bytes[16] = "";
    base_utf16_to_utf8((const uint16_t[]){0xDC00, 0xD800, 'a', 0xD800}, 4, bytes);
    CHECK_STRING(bytes, "\uFFFD\uFFFDa\uFFFD");
}

static void every_character_makes_the_round_trip(void)
{
    for (uint32_t code = 0; code <= 0x10FFFF; code = code == 0xD7FF ? 0xE000 : code + 1) {
        size_t count = code > 0xFFFF ? 2 : 1;
        uint16_t units[2] = {(uint16_t)(count == 1 ? code : 0xD7C0 + (code >> 10)), 0xDC00 | (code & 0x3FF)},
                 back[4];
        char bytes[6];
        size_t size = base_utf16_to_utf8(units, count, bytes);
        REQUIRE(base_utf8_to_utf16(bytes, size, back) == count && memcmp(units, back, 2 * count) == 0);
    }
}

static void errors_gain_context_and_are_cut_between_characters(void)
{
    base_error error;
    CHECK(!base_fail(NULL, BASE_ERROR_IO, "ignored") && !base_error_add_context(NULL, "ignored"));
    base_fail(&error, BASE_ERROR_TYPE_LOAD, "no type %s", "Loot");
    base_error_add_context(&error, "%s.dll", "Game");
    CHECK_EQUAL(error.kind, BASE_ERROR_TYPE_LOAD);
    CHECK_STRING(error.message, "Game.dll: no type Loot");
    base_fail(&error, BASE_ERROR_IO, "%504s€€€", "");
    CHECK_STRING(error.message + 504, "€...");
}

static void a_file_name_follows_its_message(void)
{
    base_error error;
    base_fail(&error, BASE_ERROR_FILE_LOAD, "no '%s' here", "It'.dll");
    base_error_mark_file_name(&error, strlen("no '"), strlen("It'.dll"));
    base_error_add_context(&error, "Game");
    CHECK_STRING(error.message + error.file_name_start, "It'.dll' here");
    CHECK_EQUAL(error.file_name_length, strlen("It'.dll"));
    base_error_add_context(&error, "%495s", "");
    CHECK_EQUAL(error.file_name_length, 0);
}

int main(void)
{
    literals_keep_text_as_text();
    text_grows_and_failure_sticks();
    ill_formed_text_is_replaced();
    every_character_makes_the_round_trip();
    errors_gain_context_and_are_cut_between_characters();
    a_file_name_follows_its_message();
    return check_finish();
}
