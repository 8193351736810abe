#include "base/bitset.h"
#include "base/hash.h"
#include "base/table.h"
#include "base/vector.h"
#include "check.h"

static bool is_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void arena_gives_separate_zeroed_aligned_blocks(void)
{
    enum {
        BLOCKS = 400
    };
    base_arena arena = {0};
    CHECK(base_arena_alloc(&arena, 0));
    for (uint64_t round = 0; round < 3; round++) {
        uint8_t *blocks[BLOCKS];
        size_t sizes[BLOCKS], total = 0;
        for (size_t i = 0; i < BLOCKS; i++) {
            size_t alignment = (size_t)8 << (i % 4);
            total += sizes[i] = base_hash_combine(round, i) % (i % 50 ? 300 : 100000) + 1;
            blocks[i] = base_arena_alloc_aligned(&arena, sizes[i], alignment);
            REQUIRE(blocks[i] && (uintptr_t)blocks[i] % alignment == 0 && is_zero(blocks[i], sizes[i]));
            memset(blocks[i], (uint8_t)i, sizes[i]);
        }
        for (size_t i = 0; i < BLOCKS; i++)
            CHECK(blocks[i][0] == (uint8_t)i && blocks[i][sizes[i] - 1] == (uint8_t)i);
        CHECK(base_arena_used(&arena) >= total && base_arena_used(&arena) < total + total / 4);
        base_arena_reset(&arena);
        CHECK_EQUAL(base_arena_used(&arena), 0);
    }
    CHECK_STRING(base_arena_printf(&arena, "%s-%d", base_arena_copy_text(&arena, "abcdef", 3), 7), "abc-7");
    base_arena_free(&arena);
}

static void arena_fails_by_null_or_by_jump(void)
{
    static base_arena arena;
    CHECK(!base_arena_alloc(&arena, SIZE_MAX));
    CHECK(!BASE_NEW_ARRAY(&arena, uint64_t, SIZE_MAX / 4));
    jmp_buf escape;
    arena.on_failure = &escape;
    if (!setjmp(escape)) {
        base_fail_allocation(1);
        base_arena_alloc(&arena, 8);
        CHECK(!"the arena jumps");
    }
    arena.on_failure = NULL;
    CHECK(base_arena_alloc(&arena, 8));
    base_arena_free(&arena);
}

static void vector_grows_and_survives_failure(base_arena *arena)
{
    BASE_VECTOR(uint32_t) numbers = {0};
    base_fail_allocation(1);
    CHECK(!BASE_PUSH(arena, numbers, 1));
    CHECK_EQUAL(numbers.count, 0);
    for (uint32_t i = 0; i < 1000; i++)
        BASE_PUSH(arena, numbers, i ? BASE_LAST(numbers) + numbers.count : 0);
    CHECK_EQUAL(BASE_POP(numbers), 999 * 1000 / 2);
    CHECK_EQUAL(numbers.items[4], 10);
    CHECK(!BASE_RESERVE(arena, numbers, (size_t)UINT32_MAX + 1));
    CHECK_EQUAL(numbers.count, 999);
    if (!arena) BASE_VECTOR_FREE(numbers);
}

static bool is_same(const void *item, const void *key)
{
    return item == key;
}

static bool is_odd(const void *item, const void *first)
{
    return ((const bool *)item - (const bool *)first) % 2;
}

/* With only seven hashes, every removal has a long run to mend. */
static void table_agrees_with_an_array(void)
{
    bool present[200] = {0};
    base_table table = {0};
    for (uint64_t step = 0; step < 5000; step++) {
        size_t key = base_hash_word(step) % BASE_COUNT(present);
        bool *item = &present[key];
        REQUIRE(base_table_find(&table, key % 7, is_same, item) == (*item ? item : NULL));
        CHECK(*item ? base_table_remove(&table, key % 7, is_same, item) == item
                    : base_table_insert(&table, key % 7, item));
        *item = !*item;
    }
    base_table_remove_all(&table, is_odd, present);
    size_t expected = 0, visited = 0, position = 0;
    for (size_t key = 0; key < BASE_COUNT(present); key++) {
        bool stays = present[key] && key % 2 == 0;
        CHECK_EQUAL(base_table_find(&table, key % 7, is_same, &present[key]) != NULL, stays);
        expected += stays;
    }
    while (base_table_next(&table, &position))
        visited++;
    CHECK(expected > 0 && visited == expected && table.count == expected);
    base_table_free(&table);
}

static void map_takes_any_word(void)
{
    static char values[100];
    base_map map = {0};
    CHECK(!base_map_get(&map, 0));
    base_fail_allocation(1);
    CHECK(!base_map_put(&map, 0, values));
    for (uint64_t i = 0; i < 100; i++)
        CHECK(base_map_put(&map, i << 56, values) && base_map_put(&map, i << 56, &values[i]));
    CHECK_EQUAL(map.table.count, 100);
    CHECK(base_map_remove(&map, 0) == values && !base_map_get(&map, 0));
    size_t position = 0;
    uint64_t key;
    for (const char *value; (value = base_map_next(&map, &position, &key));)
        CHECK(value == &values[key >> 56]);
    base_map_free(&map);
}

static void bitset_operations_report_change(base_arena *arena)
{
    base_bitset first = base_bitset_new(arena, 192), second = base_bitset_new(arena, 192);
    static const uint32_t members[] = {0, 63, 64, 191};
    for (size_t i = 0; i < BASE_COUNT(members); i++)
        base_bitset_add(first, members[i]);
    size_t visited = 0;
    BASE_EACH_BIT(bit, first)
        CHECK_EQUAL(bit, members[visited++]);
    CHECK_EQUAL(visited, 4);
    CHECK(base_bitset_union(second, first) && !base_bitset_union(second, first));
    base_bitset_remove(second, 64);
    CHECK(base_bitset_count(second) == 3 && base_bitset_has(first, 64) && !base_bitset_has(second, 64));
    base_bitset_clear(second);
    CHECK_EQUAL(base_bitset_next(second, 0), BASE_NO_BIT);
}

static void every_bit_and_length_changes_a_hash(void)
{
    uint8_t bytes[48] = {0};
    base_map seen = {0};
    size_t inputs = 0;
    for (size_t size = 0; size <= sizeof bytes; size++) {
        base_map_put(&seen, base_hash_bytes(bytes, size), bytes);
        inputs += 1 + size * 8;
        for (size_t bit = 0; bit < size * 8; bit++) {
            bytes[bit / 8] = (uint8_t)(1 << bit % 8);
            base_map_put(&seen, base_hash_bytes(bytes, size), bytes);
            bytes[bit / 8] = 0;
        }
    }
    CHECK_EQUAL(seen.table.count, inputs);
    base_map_free(&seen);
}

static base_fingerprint fingerprint(const char *first, const char *second)
{
    base_fingerprint whole = {0};
    base_fingerprint_add_string(&whole, first);
    base_fingerprint_add_bytes(&whole, second, strlen(second));
    return whole;
}

static void fingerprints_see_order_and_boundaries(void)
{
    CHECK(!base_fingerprints_equal(fingerprint("ab", "c"), fingerprint("a", "bc")));
    CHECK(!base_fingerprints_equal(fingerprint("ab", "c"), fingerprint("c", "ab")));
    CHECK(!base_fingerprints_equal(fingerprint("", "a"), fingerprint("a", "")));
}

static void fingerprints_are_xxh3_and_compared_whole(void)
{
    base_fingerprint empty = base_fingerprint_string("");
    CHECK(base_fingerprints_equal(empty, (base_fingerprint){0x6001C324468D497FU, 0x99AA06D3014798D8U}));
    CHECK(!base_fingerprints_equal(empty, (base_fingerprint){empty.low, 0}));
    CHECK(!base_fingerprints_equal(empty, (base_fingerprint){0, empty.high}));
}

/* A hash that multiplies by its input goes blind where that cancels one of its constants. The first two are
 * how XXH3's secret starts. */
static void no_constant_hides_the_bytes_beside_it(void)
{
    const uint64_t constants[] = {0xBE4BA423396CFEB8U, 0x1CAD21F72C81017CU, 0x243F6A8885A308D3U, 0};
    for (size_t count = 2; count <= 40; count++) {
        for (size_t i = 0; i < BASE_COUNT(constants) * count; i++) {
            uint64_t words[40] = {0};
            size_t at = i % count, beside = (at ^ 1) < count ? at ^ 1 : at - 1;
            words[at] = constants[i / count];
            uint64_t before = base_hash_bytes(words, count * sizeof *words);
            words[beside] = 20;
            CHECK(base_hash_bytes(words, count * sizeof *words) != before);
        }
    }
}

int main(void)
{
    base_arena arena = {0};
    arena_gives_separate_zeroed_aligned_blocks();
    arena_fails_by_null_or_by_jump();
    vector_grows_and_survives_failure(NULL);
    vector_grows_and_survives_failure(&arena);
    table_agrees_with_an_array();
    map_takes_any_word();
    bitset_operations_report_change(&arena);
    every_bit_and_length_changes_a_hash();
    fingerprints_see_order_and_boundaries();
    fingerprints_are_xxh3_and_compared_whole();
    no_constant_hides_the_bytes_beside_it();
    base_arena_free(&arena);
    return check_finish();
}
