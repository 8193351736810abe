/* Comparing and searching without regard to case, and changing case, for text that is ASCII. */
#include "corelib/fast_paths/blocks.h"
#include "corelib/fast_paths/span.h"

BASE_INLINE bool is_letter_from(uint32_t character, char first)
{
    return character - (uint32_t)first < 26;
}

BASE_INLINE int32_t upper(uint16_t character)
{
    return is_letter_from(character, 'a') ? character - ('a' - 'A') : character;
}

enum {
    UNITS = 8 /* In a vector. */
};

BASE_INLINE base_simd_u2 units_at(const uint16_t *text)
{
    return (base_simd_u2)corelib_load(text);
}

/* Changes the case of the letters from `first` on. */
BASE_INLINE base_simd_u2 flip(base_simd_u2 units, uint16_t first)
{
    return units ^ ((base_simd_u2)(units - first <= 25) & 0x20);
}

/* How many characters are ASCII and the same but for case. */
static int32_t count_alike(const uint16_t *first, const uint16_t *second, int32_t length)
{
    int32_t done = 0;
    for (; length - done >= UNITS; done += UNITS) {
        base_simd_u2 a = units_at(first + done), b = units_at(second + done);
        base_simd alike = (base_simd)((flip(a, 'a') == flip(b, 'a')) & (a <= 0x7F));
        if (!base_simd_all_i1(alike)) return done + (int32_t)base_trailing_zeros(~base_simd_signs_i2(alike));
    }
    while (done < length && first[done] < 0x80 && upper(first[done]) == upper(second[done]))
        done++;
    return done;
}

static bool compare(int32_t *order, const uint16_t *first, int32_t first_length, const uint16_t *second,
                    int32_t second_length)
{
    if (obj_is_near_null(first) || obj_is_near_null(second)) return false;
    int32_t shared = BASE_MIN(first_length, second_length), at = count_alike(first, second, shared);
    *order = at == shared ? first_length - second_length : upper(first[at]) - upper(second[at]);
    return at == shared || (first[at] | second[at]) < 0x80;
}

static bool equals(bool *answer, const uint16_t *first, const uint16_t *second, int32_t length)
{
    int32_t order = 0;
    bool is_known = compare(&order, first, length, second, length);
    *answer = order == 0;
    return is_known;
}

static bool find(int32_t *index, const corelib_span *text, const corelib_span *wanted)
{
    if (obj_is_near_null(text->items) || obj_is_near_null(wanted->items) || !wanted->length) return false;
    const uint16_t *characters = text->items, *run = wanted->items;
    for (int32_t i = 0; i < wanted->length; i++)
        if (run[i] >= 0x80) return false;
    /* No other character is an ASCII letter in another case. */
    int32_t places = text->length - wanted->length + 1, end = wanted->length - 1, at = 0;
    uint16_t first = (uint16_t)upper(run[0]), last = (uint16_t)upper(run[end]);
    for (; places - at >= UNITS; at += UNITS) {
        base_simd both = (base_simd)((flip(units_at(characters + at), 'a') == first) &
                                     (flip(units_at(characters + at + end), 'a') == last));
        if (!base_simd_any_i1(both)) continue;
        for (uint32_t bits = base_simd_signs_i2(both); bits; bits &= bits - 1) {
            *index = at + (int32_t)base_trailing_zeros(bits);
            if (count_alike(characters + *index, run, wanted->length) == wanted->length) return true;
        }
    }
    for (; at < places; at++) {
        if (upper(characters[at]) != first ||
            count_alike(characters + at, run, wanted->length) < wanted->length)
            continue;
        *index = at;
        return true;
    }
    *index = -1;
    return true;
}

/* Stops at the first character that is not ASCII, and says how many came before. */
BASE_INLINE size_t change_case(const uint16_t *from, uint16_t *to, size_t length, char first_letter)
{
    if (!corelib_can_access_both(from, to, length)) return 0;
    size_t done = 0;
    for (; done + UNITS <= length && base_simd_all_i1((base_simd)(units_at(from + done) <= 0x7F));
         done += UNITS)
        corelib_store(to + done, (base_simd)flip(units_at(from + done), (uint16_t)first_letter));
    for (; done < length && from[done] < 0x80; done++)
        to[done] = from[done] ^ (is_letter_from(from[done], first_letter) ? 0x20 : 0);
    return done;
}

static size_t to_upper(const uint16_t *from, uint16_t *to, size_t length)
{
    return change_case(from, to, length, 'a');
}

static size_t to_lower(const uint16_t *from, uint16_t *to, size_t length)
{
    return change_case(from, to, length, 'A');
}

#define ORDINAL "System.Globalization.Ordinal::"
#define CHANGE_CASE(way) "System.Text.Ascii::ChangeCase<UInt16,UInt16," way ">(TFrom*,TTo*,UIntPtr)"

const vm_routine corelib_ascii_case_routines[] = {
    VM_ROUTINE(ORDINAL "CompareStringIgnoreCase", compare, CORELIB_SHORTCUT),
    VM_ROUTINE(ORDINAL "EqualsIgnoreCase_Scalar", equals, CORELIB_SHORTCUT),
    VM_ROUTINE(ORDINAL "IndexOfOrdinalIgnoreCase", find, CORELIB_SHORTCUT),
    VM_ROUTINE(CHANGE_CASE("ToUpperConversion"), to_upper, CORELIB_ON_SPANS),
    VM_ROUTINE(CHANGE_CASE("ToLowerConversion"), to_lower, CORELIB_ON_SPANS),
    VM_ROUTINES_END,
};
