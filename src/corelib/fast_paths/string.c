/* System.String: allocating, joining, splitting, interning, comparing and hashing. The hashes equal those of
 * CoreLib's IL, which still serves spans. */
#include "corelib/fast_paths/span.h"
#include "corelib/qcall.h"
#include "vm/known.h"
#include "vm/types/field.h"

#include <string.h>

static obj_string *empty;

bool corelib_set_empty_string(base_error *error)
{
    vm_field *field = vm_class_find_field(vm_known.string, "Empty", error);
    obj_string **address = field ? vm_field_static_address(field, error) : NULL;
    if (!address) return false;
    empty = obj_string_intern(vm_context_default(), "", 0);
    gc_store(address, empty);
    return empty || base_fail_out_of_memory(error);
}

static void intern(corelib_string_slot string)
{
    *string = obj_string_find_interned(*string, true);
}

static void is_interned(corelib_string_slot string)
{
    *string = obj_string_find_interned(*string, false);
}

/* As CoreLib's: a part may be null, and one that is the whole result is returned itself. */
BASE_INLINE obj_string *concatenate(obj_string *const *parts, size_t count)
{
    int64_t length = 0;
    obj_string *last = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!parts[i] || !parts[i]->length) continue;
        last = parts[i];
        length += last->length;
    }
    if (!last) return empty;
    if (last->length == length) return last;
    obj_string *result = obj_string_new(length);
    if (!result) return NULL;
    uint16_t *next = result->characters;
    for (size_t i = 0; i < count; i++) {
        if (!parts[i]) continue;
        memcpy(next, parts[i]->characters, parts[i]->length * sizeof *next);
        next += parts[i]->length;
    }
    return result;
}

static obj_string *concatenate_two(obj_string *first, obj_string *second)
{
    return concatenate((obj_string *[]){first, second}, 2);
}

static obj_string *concatenate_three(obj_string *first, obj_string *second, obj_string *third)
{
    return concatenate((obj_string *[]){first, second, third}, 3);
}

static obj_string *concatenate_four(obj_string *first, obj_string *second, obj_string *third,
                                    obj_string *fourth)
{
    return concatenate((obj_string *[]){first, second, third, fourth}, 4);
}

static obj_string *substring(const obj_string *string, uint32_t start, uint32_t length)
{
    return obj_string_from_utf16(string->characters + start, length);
}

/* The next part, which runs to the separator or the string's end. */
static uint32_t part_length(const obj_string *string, uint32_t start, uint16_t separator)
{
    uint32_t end = start;
    while (end < string->length && string->characters[end] != separator)
        end++;
    return end - start;
}

/* For one separator, with no trimming and no limit on the number of parts. */
static bool split(obj_array **result, obj_string *string, const corelib_span *separators, int32_t limit,
                  uint32_t options)
{
    enum {
        REMOVES_EMPTY = 1
    };
    if (separators->length != 1 || obj_is_near_null(separators->items) || limit != INT32_MAX ||
        options > REMOVES_EMPTY)
        return false;
    uint16_t separator = base_read16(separators->items);
    uint32_t count = 0;
    for (uint32_t start = 0, length; start <= string->length; start += length + 1) {
        length = part_length(string, start, separator);
        count += length || !options;
    }
    /* With fewer, CoreLib may give a string or array that it already has. */
    vm_class *class = count > 1 ? vm_class_vector_of(vm_known.string, NULL) : NULL;
    if (!class || !vm_class_load(class, NULL)) return false;
    *result = obj_vector_new(class, count);
    for (uint32_t start = 0, length, done = 0; *result && done < count; start += length + 1) {
        length = part_length(string, start, separator);
        if (!length && options) continue;
        obj_string *part = length ? substring(string, start, length) : empty;
        if (!part) break;
        obj_vector_set(*result, done++, part);
    }
    return true;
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
    int32_t shared = (int32_t)base_align(BASE_MAX(BASE_MIN(first->length, second->length), 1), 2);
    int32_t difference = compare_characters(first->characters, shared, second->characters, shared);
    return difference ? difference : (int32_t)(first->length - second->length);
}

static int32_t terminated_length(const uint16_t *characters)
{
    if (!corelib_can_access(characters, 1)) return 0;
    int32_t length = 0;
    while (length < INT32_MAX && characters[length])
        length++;
    return length;
}

static size_t terminated_size(const char *bytes)
{
    return corelib_can_access(bytes, 1) ? strlen(bytes) : 0;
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
BASE_INLINE uint32_t hash_with_bits(const obj_string *string, uint32_t set)
{
    uint32_t first = 0x15051505, second = first;
    const uint16_t *next = string->characters;
    int32_t left = (int32_t)string->length;
    for (; left > 2; left -= 4, next += 4) {
        first = stir(first, base_read32(next) | set);
        second = stir(second, base_read32(next + 2) | set);
    }
    if (left > 0) second = stir(second, base_read32(next) | set);
    return first + second * 1566083941U;
}

static uint32_t plain_hash(const obj_string *string)
{
    return hash_with_bits(string, 0);
}

static bool hash_ignoring_case(uint32_t *hash, const obj_string *string)
{
    uint32_t all_bits = 0;
    for (uint32_t i = 0; i < string->length; i += 2)
        all_bits |= base_read32(string->characters + i);
    *hash = hash_with_bits(string, 0x00200020);
    return !(all_bits & 0xFF80FF80);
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
    if (!corelib_can_access(bytes, size)) return 0;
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
    VM_ROUTINE("System.String::Concat(String,String)", concatenate_two, VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.String::Concat(String,String,String)", concatenate_three, VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.String::Concat(String,String,String,String)", concatenate_four, VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.String::InternalSubString", substring, VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.String::SplitInternal(ReadOnlySpan`1,Int32,StringSplitOptions)", split,
               VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("String_Intern", intern, 0),
    VM_ROUTINE("String_IsInterned", is_interned, 0),
    VM_ROUTINE("System.String::Equals(String,String)", equals, CORELIB_FASTER),
    VM_ROUTINE("System.String::Equals(String)", equals, CORELIB_FASTER),
    VM_ROUTINE("System.String::op_Equality", equals, CORELIB_FASTER),
    VM_ROUTINE("System.String::CompareOrdinalHelper(String,String)", compare_strings, CORELIB_FASTER),
    VM_ROUTINE("System.String::GetNonRandomizedHashCode()", plain_hash, CORELIB_FASTER),
    VM_ROUTINE("System.String::GetNonRandomizedHashCodeOrdinalIgnoreCase()", hash_ignoring_case,
               CORELIB_SHORTCUT),
    VM_ROUTINE("System.Marvin::ComputeHash32(Byte&,UInt32,UInt32,UInt32)", marvin_hash, CORELIB_ON_SPANS),
    VM_ROUTINE("System.SpanHelpers::SequenceCompareTo(Char&,Int32,Char&,Int32)", compare_characters,
               CORELIB_ON_SPANS),
    VM_ROUTINE("System.SpanHelpers::IndexOfNullCharacter", terminated_length, CORELIB_ON_SPANS),
    VM_ROUTINE("System.SpanHelpers::IndexOfNullByte", terminated_size, CORELIB_ON_SPANS),
    VM_ROUTINES_END,
};
