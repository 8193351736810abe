/* Searching text for any of many characters: IndexOfAny with more than five, and SearchValues. */
#include "corelib/fast_paths/span.h"
#include "vm/mirrors.h"
#include "vm/objects/object.h"

enum {
    EXCEPT = 1 << 0,
    LAST = 1 << 1,
};

BASE_INLINE int32_t search_bitmap(const vm_mirror_character_set *set, const corelib_span *text, unsigned mode)
{
    if (!corelib_can_access(text->items, (size_t)text->length)) return -1;
    const uint32_t *words = (const uint32_t *)set->bitmap->data;
    for (int32_t done = 0; done < text->length; done++) {
        int32_t at = mode & LAST ? text->length - 1 - done : done;
        uint32_t character = ((const uint16_t *)text->items)[at];
        bool found = character / 32 < set->bitmap->length && (words[character / 32] >> character % 32 & 1);
        if (found != !!(mode & EXCEPT)) return at;
    }
    return -1;
}

BASE_INLINE int32_t search_list(const uint16_t *text, int32_t length, const uint16_t *members, int32_t count,
                                unsigned mode)
{
    if (!corelib_can_access(text, (size_t)length) || !corelib_can_access(members, (size_t)count)) return -1;
    /* Exact for ASCII; any other character is looked for in the list. */
    uint64_t ascii[2] = {0};
    for (int32_t i = 0; i < count; i++)
        if (members[i] < 128) ascii[members[i] / 64] |= (uint64_t)1 << members[i] % 64;
    for (int32_t done = 0; done < length; done++) {
        int32_t at = mode & LAST ? length - 1 - done : done;
        uint32_t character = text[at];
        bool found = character < 128 && (ascii[character / 64] >> character % 64 & 1);
        for (int32_t i = 0; character >= 128 && !found && i < count; i++)
            found = members[i] == character;
        if (found != !!(mode & EXCEPT)) return at;
    }
    return -1;
}

BASE_INLINE int32_t search_bytes(const uint8_t *text, int32_t length, const vm_mirror_byte_set *set,
                                 unsigned mode)
{
    if (!corelib_can_access(text, (size_t)length)) return -1;
    for (int32_t done = 0; done < length; done++) {
        int32_t at = mode & LAST ? length - 1 - done : done;
        if ((set->bitmap[text[at] / 32] >> text[at] % 32 & 1) != !!(mode & EXCEPT)) return at;
    }
    return -1;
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
