/* Searching text for any of many characters: IndexOfAny with more than five, and SearchValues. */
#include "corelib/fast_paths/blocks.h"
#include "corelib/fast_paths/span.h"
#include "vm/mirrors.h"
#include "vm/objects/object.h"

enum {
    EXCEPT = 1 << 0,
    LAST = 1 << 1,
    ASCII_WORDS = 4,
};

/* Character n is a member if bit n of the words is set. Any beyond them may be in the list. */
typedef struct character_set {
    const uint32_t *words;
    uint32_t word_count;
    const uint16_t *list;
    int32_t list_length;
} character_set;

BASE_INLINE bool is_member(character_set set, uint32_t character)
{
    if (character / 32 < set.word_count) return set.words[character / 32] >> character % 32 & 1;
    for (int32_t i = 0; i < set.list_length; i++)
        if (set.list[i] == character) return true;
    return false;
}

BASE_INLINE base_simd_u1 ascii_members(character_set set)
{
    const uint32_t *words = set.words;
    uint32_t count = set.word_count;
    return (base_simd_u1)(base_simd_u4){count > 0 ? words[0] : 0, count > 1 ? words[1] : 0,
                                        count > 2 ? words[2] : 0, count > 3 ? words[3] : 0};
}

/* Marks all the characters that the search may stop at. It is exact for ASCII, and for the rest too unless
 * `has_others`. */
BASE_INLINE base_simd mark(base_simd_u1 block, base_simd_u1 ascii, bool has_others, unsigned mode)
{
    const base_simd_u1 bits = {1, 2, 4, 8, 16, 32, 64, 128};
    base_simd_i1 marks = (corelib_pick(ascii, block >> 3) & corelib_pick(bits, block & 7)) == 0;
    if (mode & EXCEPT) return (base_simd)marks;
    return (base_simd)(has_others ? ~marks | ((base_simd_i1)block < 0) : ~marks);
}

/* `has_others` says that some member may not be ASCII. */
BASE_INLINE int32_t search(const void *text, bool is_wide, int32_t length, character_set set, bool has_others,
                           unsigned mode)
{
    bool wanted = !(mode & EXCEPT);
    if (!corelib_can_access(text, (size_t)length)) return -1;
    if (length < CORELIB_BLOCK) {
        for (int32_t done = 0; done < length; done++) {
            int32_t at = mode & LAST ? length - 1 - done : done;
            if (is_member(set, corelib_character_at(text, is_wide, (size_t)at)) == wanted) return at;
        }
        return -1;
    }
    base_simd_u1 ascii = ascii_members(set);
    for (size_t done = 0, last = (size_t)length - CORELIB_BLOCK; done < (size_t)length;
         done += CORELIB_BLOCK) {
        size_t offset = BASE_MIN(done, last),
               start = mode & LAST ? last - offset : offset; /* The last one overlaps. */
        base_simd marks = mark(corelib_read_block(text, is_wide, start), ascii, has_others, mode);
        if (!base_simd_any_i1(marks)) continue;
        for (uint32_t bits = base_simd_signs_i1(marks); bits;) {
            unsigned lane = mode & LAST ? 63 - base_leading_zeros(bits) : base_trailing_zeros(bits);
            if (is_member(set, corelib_character_at(text, is_wide, start + lane)) == wanted)
                return (int32_t)(start + lane);
            bits ^= 1U << lane;
        }
    }
    return -1;
}

BASE_INLINE int32_t search_bitmap(const vm_mirror_character_set *values, const corelib_span *text,
                                  unsigned mode)
{
    character_set set = {(const uint32_t *)values->bitmap->data, (uint32_t)values->bitmap->length, NULL, 0};
    return search(text->items, true, text->length, set, set.word_count > ASCII_WORDS, mode);
}

BASE_INLINE int32_t search_list(const uint16_t *text, int32_t length, const uint16_t *members, int32_t count,
                                unsigned mode)
{
    if (!corelib_can_access(members, (size_t)count)) return -1;
    uint32_t words[ASCII_WORDS] = {0};
    bool has_others = false;
    for (int32_t i = 0; i < count; i++) {
        if (members[i] < 128) words[members[i] / 32] |= 1U << members[i] % 32;
        has_others |= members[i] >= 128;
    }
    character_set set = {words, ASCII_WORDS, members, has_others ? count : 0};
    return search(text, true, length, set, has_others, mode);
}

BASE_INLINE int32_t search_bytes(const uint8_t *text, int32_t length, const vm_mirror_byte_set *values,
                                 unsigned mode)
{
    const uint32_t *words = values->bitmap;
    character_set set = {words, BASE_COUNT(values->bitmap), NULL, 0};
    return search(text, false, length, set, words[4] | words[5] | words[6] | words[7], mode);
}

#define SEARCHES(X)                        \
    X(IndexOfAny, first, 0)                \
    X(IndexOfAnyExcept, first_not, EXCEPT) \
    X(LastIndexOfAny, last, LAST)          \
    X(LastIndexOfAnyExcept, last_not, LAST | EXCEPT)

#define DEFINE(method, name, mode)                                                                     \
    static int32_t name##_in_bitmap(const vm_mirror_character_set *set, const corelib_span *text)      \
    {                                                                                                  \
        return search_bitmap(set, text, mode);                                                         \
    }                                                                                                  \
    static int32_t name##_in_list(const uint16_t *text, int32_t length, const uint16_t *members,       \
                                  int32_t count)                                                       \
    {                                                                                                  \
        return search_list(text, length, members, count, mode);                                        \
    }                                                                                                  \
    static int32_t name##_in_bytes(const uint8_t *text, int32_t length, const vm_mirror_byte_set *set) \
    {                                                                                                  \
        return search_bytes(text, length, set, mode);                                                  \
    }
SEARCHES(DEFINE)

static bool has_any_byte(const uint8_t *text, int32_t length, const vm_mirror_byte_set *set)
{
    return first_in_bytes(text, length, set) >= 0;
}

static bool has_other_byte(const uint8_t *text, int32_t length, const vm_mirror_byte_set *set)
{
    return first_not_in_bytes(text, length, set) >= 0;
}

#define ROWS(method, name, mode)                                                                            \
    VM_ROUTINE("System.Buffers.BitmapCharSearchValues::" #method "(ReadOnlySpan`1)", name##_in_bitmap,      \
               CORELIB_ON_SPANS),                                                                           \
        VM_ROUTINE("System.Buffers.ProbabilisticMap::" #method "(Char&,Int32,Char&,Int32)", name##_in_list, \
                   CORELIB_ON_SPANS),

#define BYTE_ROW(method, function)                                                                        \
    VM_ROUTINE("System.Buffers.IndexOfAnyAsciiSearcher::" method "(Byte&,Int32,AnyByteState&)", function, \
               CORELIB_ON_SPANS)

const vm_routine corelib_character_set_routines[] = {
    BYTE_ROW("IndexOfAny<DontNegate>", first_in_bytes),
    BYTE_ROW("IndexOfAny<Negate>", first_not_in_bytes),
    BYTE_ROW("LastIndexOfAny<DontNegate>", last_in_bytes),
    BYTE_ROW("LastIndexOfAny<Negate>", last_not_in_bytes),
    BYTE_ROW("ContainsAny<DontNegate>", has_any_byte),
    BYTE_ROW("ContainsAny<Negate>", has_other_byte),
    SEARCHES(ROWS) VM_ROUTINES_END,
};
