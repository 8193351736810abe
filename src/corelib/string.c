/* System.String: allocating, interning, comparing and hashing. The hashes equal those of CoreLib's IL, which
 * still serves the case-insensitive comparers. */
#include "corelib/corelib.h"
#include "corelib/qcall.h"

#include <string.h>

static void intern(corelib_string_slot string)
{
    *string = obj_string_find_interned(*string, true);
}

static void is_interned(corelib_string_slot string)
{
    *string = obj_string_find_interned(*string, false);
}

static bool equals(const obj_string *first, const obj_string *second)
{
    if (first == second) return true;
    return first && second && first->length == second->length &&
           memcmp(first->characters, second->characters, first->length * sizeof(uint16_t)) == 0;
}

static int32_t compare_characters(const uint16_t *first, int32_t first_length, const uint16_t *second,
                                  int32_t second_length)
{
    size_t shared = (size_t)BASE_MIN(first_length, second_length);
    size_t same = corelib_common_prefix(first, second, shared * sizeof *first) / sizeof *first;
    return same < shared ? first[same] - second[same] : first_length - second_length;
}

static int32_t compare_strings(const obj_string *first, const obj_string *second)
{
    /* CoreLib compares two characters at a time, so a terminator may take part. */
    int32_t shared = (int32_t)base_align(BASE_MIN(first->length, second->length), 2);
    int32_t difference = compare_characters(first->characters, shared, second->characters, shared);
    return difference ? difference : (int32_t)(first->length - second->length);
}

static int32_t terminated_length(const uint16_t *characters)
{
    int32_t length = 0;
    while (length < INT32_MAX && characters[length])
        length++;
    return length;
}

BASE_INLINE uint32_t rotate(uint32_t value, unsigned count)
{
    return value << count | value >> (32 - count);
}

BASE_INLINE uint32_t stir(uint32_t hash, uint32_t pair)
{
    return (rotate(hash, 5) + hash) ^ pair;
}

/* What Dictionary<string, T> uses until it sees too many collisions. An odd length reads the terminator. */
static uint32_t plain_hash(const obj_string *string)
{
    uint32_t first = 0x15051505, second = first;
    const uint16_t *next = string->characters;
    int32_t left = (int32_t)string->length;
    for (; left > 2; left -= 4, next += 4) {
        first = stir(first, base_read32(next));
        second = stir(second, base_read32(next + 2));
    }
    if (left > 0) second = stir(second, base_read32(next));
    return first + second * 1566083941U;
}

BASE_INLINE void marvin_mix(uint32_t *low, uint32_t *high, uint32_t input)
{
    *low += input;
    *high ^= *low;
    *low = rotate(*low, 20) + *high;
    *high = rotate(*high, 9) ^ *low;
    *low = rotate(*low, 27) + *high;
    *high = rotate(*high, 19);
}

static uint32_t marvin_hash(const uint8_t *bytes, uint32_t size, uint32_t low, uint32_t high)
{
    for (; size >= 4; size -= 4, bytes += 4)
        marvin_mix(&low, &high, base_read32(bytes));
    uint32_t rest = 0x80;
    while (size)
        rest = rest << 8 | bytes[--size];
    marvin_mix(&low, &high, rest);
    marvin_mix(&low, &high, 0);
    return low ^ high;
}

const vm_routine corelib_string_routines[] = {
    VM_ROUTINE("System.String::FastAllocateString(IntPtr)", obj_string_new, VM_ROUTINE_REPLACES),
    VM_BYPASSED("System.String::FastAllocateString(MethodTable*,IntPtr)"),
    VM_ROUTINE("String_Intern", intern, 0),
    VM_ROUTINE("String_IsInterned", is_interned, 0),
    VM_ROUTINE("System.String::Equals(String,String)", equals, CORELIB_FASTER),
    VM_ROUTINE("System.String::Equals(String)", equals, CORELIB_FASTER),
    VM_ROUTINE("System.String::op_Equality", equals, CORELIB_FASTER),
    VM_ROUTINE("System.String::CompareOrdinalHelper(String,String)", compare_strings, CORELIB_FASTER),
    VM_ROUTINE("System.String::GetNonRandomizedHashCode()", plain_hash, CORELIB_FASTER),
    VM_ROUTINE("System.Marvin::ComputeHash32(Byte&,UInt32,UInt32,UInt32)", marvin_hash, CORELIB_FASTER),
    VM_ROUTINE("System.SpanHelpers::SequenceCompareTo(Char&,Int32,Char&,Int32)", compare_characters,
               CORELIB_FASTER),
    VM_ROUTINE("System.SpanHelpers::IndexOfNullCharacter", terminated_length, CORELIB_FASTER),
    VM_ROUTINE("System.SpanHelpers::IndexOfNullByte", strlen, CORELIB_FASTER),
    VM_ROUTINES_END,
};
