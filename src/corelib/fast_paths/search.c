/* SpanHelpers' loops over integers and characters: searching, counting, filling and reversing. CoreLib's own
 * use vectors too, but each instance would have to be compiled, and is slower where it is interpreted. */
#include "corelib/fast_paths/blocks.h"
#include "corelib/fast_paths/span.h"

#include <string.h>

#define PASTE(first, second) first##second
#define JOIN(first, second) PASTE(first, second)
#define UNWRAP(...) __VA_ARGS__

enum {
    EXCEPT = 1 << 0,
    LAST = 1 << 1,
    IN_RANGE = 1 << 2,
};

typedef uint64_t word;

/* The place of the first or last byte that a comparison has marked. */
BASE_INLINE unsigned marked_byte(base_simd marks, bool last)
{
    uint32_t bits = base_simd_signs_i1(marks);
    return last ? 63 - base_leading_zeros(bits) : base_trailing_zeros(bits);
}

/* NOLINTBEGIN(readability-duplicate-include) */
#define BITS 8
#include "corelib/fast_paths/search.inc"
#define BITS 16
#include "corelib/fast_paths/search.inc"
#define BITS 32
#include "corelib/fast_paths/search.inc"
#define BITS 64
#include "corelib/fast_paths/search.inc"
/* NOLINTEND(readability-duplicate-include) */

static void fill_single(uint32_t *items, size_t length, float value)
{
    fill_32(items, length, base_read32(&value));
}

static void fill_double(uint64_t *items, size_t length, double value)
{
    fill_64(items, length, base_read64(&value));
}

#define ROW(name, function) VM_ROUTINE("System.SpanHelpers::" name, function, CORELIB_ON_SPANS)

/* `any` is how the plain search spells it, and `kind` ends the names. */
#define FOUR_WAYS(any, kind, instance, function)                     \
    ROW("IndexOf" any kind instance, first_##function),              \
        ROW("IndexOfAnyExcept" kind instance, first_not_##function), \
        ROW("LastIndexOf" any kind instance, last_##function),       \
        ROW("LastIndexOfAnyExcept" kind instance, last_not_##function)

/* What SearchValues calls. */
#define NON_PACKED(name, type, parameters, function)                              \
    ROW("NonPacked" name "<" type ",DontNegate`1>" parameters, first_##function), \
        ROW("NonPacked" name "<" type ",Negate`1>" parameters, first_not_##function)

#define INTEGER_ROWS(bits, type, unsigned_type)                                           \
    FOUR_WAYS("", "ValueType", "<" type ">(T&,T,Int32)", one_##bits),                     \
        FOUR_WAYS("Any", "InRangeUnsignedNumber", "<" unsigned_type ">", between_##bits), \
        ROW("ContainsValueType<" type ">", contains_##bits), ROW("CountValueType<" type ">", count_##bits)

#define TEXT_ROWS(bits, type, character)                                                               \
    FOUR_WAYS("Any", "ValueType", "<" type ">(T&,T,T,Int32)", two_##bits),                             \
        FOUR_WAYS("Any", "ValueType", "<" type ">(T&,T,T,T,Int32)", three_##bits),                     \
        FOUR_WAYS("Any", "ValueType", "<" type ">(T&,T,T,T,T,Int32)", four_##bits),                    \
        FOUR_WAYS("Any", "ValueType", "<" type ">(T&,T,T,T,T,T,Int32)", five_##bits),                  \
        NON_PACKED("IndexOfValueType", type, "", one_##bits),                                          \
        NON_PACKED("IndexOfAnyValueType", type, "(TValue&,TValue,TValue,Int32)", two_##bits),          \
        NON_PACKED("IndexOfAnyValueType", type, "(TValue&,TValue,TValue,TValue,Int32)", three_##bits), \
        ROW("IndexOf(" character "&,Int32," character "&,Int32)", first_run_##bits),                   \
        ROW("LastIndexOf(" character "&,Int32," character "&,Int32)", last_run_##bits)

#define ELEMENT_ROWS(bits, type)                                                           \
    ROW("Fill<" type ">", fill_##bits), ROW("ReplaceValueType<" type ">", replace_##bits), \
        ROW("Reverse(" type "&,UIntPtr)", reverse_##bits)

const vm_routine corelib_search_routines[] = {
    INTEGER_ROWS(8, "Byte", "Byte"),
    INTEGER_ROWS(16, "Int16", "UInt16"),
    INTEGER_ROWS(32, "Int32", "UInt32"),
    INTEGER_ROWS(64, "Int64", "UInt64"),
    TEXT_ROWS(8, "Byte", "Byte"),
    TEXT_ROWS(16, "Int16", "Char"),
    ELEMENT_ROWS(8, "Byte"),
    ELEMENT_ROWS(16, "Char"),
    ELEMENT_ROWS(32, "Int32"),
    ELEMENT_ROWS(64, "Int64"),
    ROW("Fill<Boolean>", fill_8),
    ROW("Fill<SByte>", fill_8),
    ROW("Fill<Int16>", fill_16),
    ROW("Fill<UInt16>", fill_16),
    ROW("Fill<UInt32>", fill_32),
    ROW("Fill<UInt64>", fill_64),
    ROW("Fill<Single>", fill_single),
    ROW("Fill<Double>", fill_double),
    ROW("ReplaceValueType<UInt16>", replace_16),
    ROW("IndexOfChar", first_one_16),
    ROW("IndexOfAnyChar", first_two_16),
    ROW("NonPackedContainsValueType<Int16>", contains_16),
    NON_PACKED("IndexOfAnyInRangeUnsignedNumber", "UInt16", "", between_16),
    VM_ROUTINES_END,
};
