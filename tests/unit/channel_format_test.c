/* An update's file: what is refused, and that deltas give back what went in. */
#include "channel_sample.h"
#include "check.h"

#include "update/channel/delta.h"
#include "update/channel/state.h"

static base_arena arena;
static channel_key public;
static const channel_recipient game = {.app = "Game", .build = {{7}}, .keys = &public, .key_count = 1};

/* "" if it is taken. */
static const char *refusal_by(const channel_recipient *recipient, const void *bytes, size_t size)
{
    static base_error error;
    base_arena_reset(&arena);
    if (channel_read_update(&arena, recipient, bytes, size, &(channel_manifest){0}, &error)) return "";
    CHECK_EQUAL(error.kind, CHANNEL_REFUSED);
    return error.message;
}

static void every_byte_counts(void)
{
    base_text update = sample_update(&game, 2, &sample_secret);
    CHECK_STRING(refusal_by(&game, update.data, update.length), "");
    for (size_t i = 0; i < update.length; i++) {
        CHECK_CONTAINS(refusal_by(&game, update.data, i), "cut short");
        update.data[i] ^= 1 << i % 8;
        CHECK(*refusal_by(&game, update.data, update.length));
        update.data[i] ^= 1 << i % 8;
    }
    CHECK_CONTAINS(refusal_by(&game, update.data, update.length + 1), "past its end");
    CHECK_CONTAINS(refusal_by(&game, update.data, (size_t)CHANNEL_MAX_UPDATE_SIZE + 1), "limit of 512 MB");
    CHECK_CONTAINS(refusal_by(&game, "<html>404", 9), "not an update");
    base_text_free(&update);
}

static void it_is_for_one_recipient(void)
{
    base_text update = sample_update(&game, 2, &sample_secret);
    channel_key keys[] = {channel_key_public(&(channel_key){{9}}), public};
    const struct {
        channel_recipient recipient;
        const char *refusal;
    } cases[] = {
        {{"Game", {{7}}, keys, 0}, "trusts no key"},
        {{"Game", {{7}}, keys, 1}, "does not trust"},
        {{"Other", {{7}}, keys, 2}, "for the app Game"},
        {{"Game", {{8}}, keys, 2}, "another build"},
    };
    for (size_t i = 0; i < BASE_COUNT(cases); i++)
        CHECK_CONTAINS(refusal_by(&cases[i].recipient, update.data, update.length), cases[i].refusal);
    CHECK_STRING(refusal_by(&(channel_recipient){"Game", {{7}}, keys, 2}, update.data, update.length), "");

    /* A stranger's signature under the studio's key. */
    base_text forged = sample_update(&game, 2, &(channel_key){{9}});
    memcpy(forged.data, update.data, CHANNEL_HEADER_SIZE);
    CHECK_CONTAINS(refusal_by(&game, forged.data, forged.length), "signature does not match");
    base_text_free(&forged);
    base_text_free(&update);
}

/* Of a well signed update of empty files, each of which claims this size. */
static const char *refusal_of_files(const char *const *names, size_t count, uint32_t size)
{
    channel_writer writer = {0};
    base_text update = {0};
    for (size_t i = 0; i < count; i++) {
        size_t start = writer.entries.length;
        channel_file file = {.name = names[i], .kind = CHANNEL_FILE_ADDED};
        REQUIRE(channel_writer_add(&writer, &file, (base_mapping){0}, (base_mapping){0}, NULL));
        memcpy(writer.entries.data + start + 1 + strlen(names[i]) + 1, &size, sizeof size);
    }
    if (!count) writer.file_count = size;
    REQUIRE(channel_writer_finish(&writer, &game, 1, &sample_secret, &update, NULL));
    const char *refusal = refusal_by(&game, update.data, update.length);
    base_text_free(&update);
    return refusal;
}

static void a_signature_excuses_nothing(void)
{
    static const char *const bad[] = {"",     "/etc/x",  "../x",     "a/../../x", "a/..", "a//b",
                                      "a/",   "./a",     "a\\b",     "C:x",       "a\nb", "a.",
                                      "a /b", "NUL.txt", "a/com1/b", "con"};
    static const char *const good[] = {".hidden", "a..b", "common/1.json", "console", "e/мир.txt"};
    for (size_t i = 0; i < BASE_COUNT(bad); i++)
        CHECK_CONTAINS(refusal_of_files(&bad[i], 1, 0), "the name of one of its files");
    CHECK_STRING(refusal_of_files(good, BASE_COUNT(good), 0), "");
    CHECK_CONTAINS(refusal_of_files((const char *[]){"Game.dll", "game.DLL"}, 2, 0), "twice");
    CHECK_CONTAINS(refusal_of_files((const char *[]){"b", "a"}, 2, 0), "out of order");

    char long_name[CHANNEL_MAX_NAME + 2] = "";
    memset(long_name, 'a', CHANNEL_MAX_NAME + 1);
    CHECK_CONTAINS(refusal_of_files((const char *[]){long_name}, 1, 0), "limit of 200 bytes");
    CHECK_CONTAINS(refusal_of_files(good, 1, CHANNEL_MAX_FILE_SIZE + 1), "limit of 256 MB");
    CHECK_CONTAINS(refusal_of_files(good, 5, CHANNEL_MAX_FILE_SIZE), "limit of 1024 MB");
    CHECK_CONTAINS(refusal_of_files(NULL, 0, CHANNEL_MAX_FILES + 1), "limit of 10000 files");
    CHECK_CONTAINS(refusal_of_files(NULL, 0, 1), "malformed");
}

/* ---- Deltas ---- */

static uint32_t random_below(uint32_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % limit;
}

/* Gives the packed size. */
static uint32_t round_trip(base_mapping content, base_mapping shipped)
{
    channel_file file = {.name = "file", .content = channel_digest_of(content.bytes, content.size)};
    uint8_t *packed = channel_pack(content, shipped, &file.packed_size, NULL);
    REQUIRE(packed);
    uint8_t *unpacked = channel_unpack(&file, packed, shipped, NULL);
    CHECK(unpacked && memcmp(unpacked, content.bytes, content.size) == 0);
    base_free(unpacked);

    file.content.hash[0] ^= 1;
    CHECK(!channel_unpack(&file, packed, shipped, NULL));
    base_free(packed);
    return file.packed_size;
}

static void deltas_give_back_what_went_in(void)
{
    enum {
        SIZE = 6000
    };
    static uint8_t shipped[SIZE], content[2 * SIZE];
    for (size_t i = 0; i < SIZE; i++)
        shipped[i] = (uint8_t)random_below(256);
    round_trip((base_mapping){content, 0}, (base_mapping){shipped, SIZE});
    for (int round = 0; round < 60; round++) {
        size_t size = 0, shipped_size = round % 10 ? SIZE - random_below(100) : random_below(300);
        for (size_t wanted = random_below(SIZE); size < wanted;) {
            size_t from = random_below(SIZE), length = random_below(SIZE - from + 1),
                   step = 2 + random_below(20);
            for (size_t i = 0; i < length; i++)
                content[size++] = shipped[from + i] + (i % step == 0);
        }
        round_trip((base_mapping){content, size}, (base_mapping){shipped, shipped_size});
    }

    /* As after an edit: a few bytes are inserted, and a number changes all through the rest. */
    for (size_t i = 0; i < SIZE; i++)
        content[i + (i >= 1000 ? 5 : 0)] = shipped[i] + (i >= 1000 && i % 6 == 0);
    CHECK(round_trip((base_mapping){content, SIZE + 5}, (base_mapping){shipped, SIZE}) < 150);
}

/* ---- Keys and the state ---- */

static void keys_are_read_as_editors_save_them(void)
{
    channel_key read = {0};
    base_error error;
    channel_key_text line = channel_key_print(CHANNEL_PUBLIC_LABEL, &public);
    const char *saved = base_arena_printf(&arena, "\xEF\xBB\xBF %s\r\n\r\n", line.text);
    CHECK(channel_key_parse(CHANNEL_PUBLIC_LABEL, saved, "it", &read, &error));
    CHECK(memcmp(&read, &public, sizeof read) == 0);
    CHECK(!channel_key_parse(CHANNEL_SECRET_LABEL, saved, "it", &read, &error));
    CHECK_CONTAINS(error.message, "is a public key");
    CHECK(!channel_key_parse(CHANNEL_PUBLIC_LABEL, base_arena_printf(&arena, "%s00", line.text), "it", &read,
                             NULL));
    line.text[strlen(line.text) - 2] = '\0';
    CHECK(!channel_key_parse(CHANNEL_PUBLIC_LABEL, line.text, "it", &read, NULL));
}

/* What devices hold must be read for ever. */
static void the_first_state_format_is_read(void)
{
    char text[] =
        "graft-updates 1\ngood 2\ntrial 5\nnewest 5\nbad 4\nlost 0\nrolled-back 4\nreason it crashed\n"
        "check 843ee5dbb16c8b19\n";
    channel_state state;
    REQUIRE(channel_state_parse(text, strlen(text), &state, NULL));
    CHECK(state.good == 2 && state.trial == 5 && state.newest == 5 && state.bad == 4 &&
          state.rolled_back == 4);
    CHECK_STRING(state.reason, "it crashed");
    for (size_t i = 0; i < sizeof text - 1; i++) {
        text[i] ^= 1;
        CHECK(!channel_state_parse(text, sizeof text - 1, &state, NULL));
        text[i] ^= 1;
    }
}

int main(void)
{
    REQUIRE(channel_start(NULL));
    public = channel_key_public(&sample_secret);
    every_byte_counts();
    it_is_for_one_recipient();
    a_signature_excuses_nothing();
    deltas_give_back_what_went_in();
    keys_are_read_as_editors_save_them();
    the_first_state_format_is_read();
    base_arena_free(&arena);
    return check_finish();
}
