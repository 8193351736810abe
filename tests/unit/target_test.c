/* The table of targets, and each calling convention on whatever machine this runs. */
#include "base/target.h"
#include "check.h"
#include "interop/conventions/convention.h"

static void targets_are_found_by_runtime_identifier(void)
{
    CHECK(base_target_find(base_target_host()->runtime_identifier) == base_target_host());
    CHECK(!base_target_find("linux") && !base_target_find(""));
    const base_target *x64 = base_target_find("linux-x64"), *arm64 = base_target_find("linux-arm64");
    REQUIRE(x64 && arm64);
    CHECK(x64->convention == BASE_CONVENTION_SYSTEM_V && x64->orders_memory);
    CHECK(arm64->convention == BASE_CONVENTION_AAPCS64 && !arm64->orders_memory);
    CHECK_STRING(arm64->platforms[0], "linux-arm64");
    CHECK_STRING(arm64->platforms[4], "any");
    CHECK(!arm64->platforms[5]);
    CHECK(base_target_names_library(x64, "libz.so") && base_target_names_library(x64, "a.sound.so.1"));
    CHECK(!base_target_names_library(x64, "a.sound") && !base_target_names_library(x64, "a.dll"));
}

static const interop_type word = {
    .kind = INTEROP_SCALAR, .storage = VM_STORAGE_I8, .size = 8, .alignment = 8};
static const interop_type real = {
    .kind = INTEROP_SCALAR, .storage = VM_STORAGE_R8, .size = 8, .alignment = 8};

static interop_type several(const interop_type *element, uint32_t count)
{
    return (interop_type){.kind = INTEROP_INLINE_ARRAY,
                          .element = element,
                          .count = count,
                          .size = count * element->size,
                          .alignment = 8};
}

static void system_v_copies_large_values_to_the_stack(void)
{
    interop_type three_reals = several(&real, 3), two_words = several(&word, 2);
    interop_allocator used = {0};
    CHECK(!interop_system_v.locate_result(&used, &three_reals).in_registers);
    CHECK_EQUAL(used.words, 1);
    interop_location large = interop_system_v.locate_argument(&used, &three_reals);
    CHECK(!large.in_registers && !large.is_indirect);

    used.words = 5;
    CHECK_EQUAL(interop_system_v.locate_argument(&used, &two_words).stack_offset, 24);
    CHECK(interop_system_v.locate_argument(&used, &word).in_registers);
    CHECK_EQUAL(interop_system_v.locate_argument(&used, &word).stack_offset, 40);
}

static void aapcs64_spreads_floats_and_points_to_large_values(void)
{
    interop_type three_reals = several(&real, 3), two_words = several(&word, 2),
                 three_words = several(&word, 3);
    interop_allocator used = {0};
    CHECK(!interop_aapcs64.locate_result(&used, &three_words).in_registers);
    CHECK(interop_aapcs64.locate_argument(&used, &three_reals).in_registers);
    CHECK(used.floats == 3 && used.words == 0);
    interop_location large = interop_aapcs64.locate_argument(&used, &three_words);
    CHECK(large.in_registers && large.is_indirect && used.words == 1);

    used.words = used.floats = 7;
    CHECK(!interop_aapcs64.locate_argument(&used, &two_words).in_registers);
    CHECK_EQUAL(interop_aapcs64.locate_argument(&used, &three_words).stack_offset, 16);
    CHECK_EQUAL(interop_aapcs64.locate_argument(&used, &three_reals).stack_offset, 24);
    CHECK_EQUAL(interop_aapcs64.locate_argument(&used, &real).stack_offset, 48);
}

static void apple_packs_the_stack(void)
{
    const interop_type byte = {.kind = INTEROP_SCALAR, .storage = VM_STORAGE_U1, .size = 1, .alignment = 1};
    const interop_type single = {.kind = INTEROP_SCALAR, .storage = VM_STORAGE_R4, .size = 4, .alignment = 4};
    interop_type three_bytes = several(&byte, 3), three_singles = several(&single, 3);
    three_bytes.storage = three_singles.storage = VM_STORAGE_STRUCT;
    const struct {
        const interop_type *type;
        uint32_t offset;
    } arguments[] = {{&byte, 0},         {&byte, 1},  {&three_singles, 4}, {&byte, 16},
                     {&three_bytes, 24}, {&byte, 32}, {&real, 40}};
    interop_allocator used = {.words = 7, .floats = 8};
    CHECK(interop_apple_arm64.locate_argument(&used, &byte).in_registers && !used.is_packed);
    for (size_t i = 0; i < BASE_COUNT(arguments); i++)
        CHECK_EQUAL(interop_apple_arm64.locate_argument(&used, arguments[i].type).stack_offset,
                    arguments[i].offset);
    CHECK(used.is_packed);
}

int main(void)
{
    targets_are_found_by_runtime_identifier();
    system_v_copies_large_values_to_the_stack();
    aapcs64_spreads_floats_and_points_to_large_values();
    apple_packs_the_stack();
    return check_finish();
}
