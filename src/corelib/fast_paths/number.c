/* System.Number: the common cases of writing numbers as decimal text, and of reading them. */
#include "corelib/fast_paths/span.h"
#include "vm/known.h"
#include "vm/objects/object.h"

/* NumberStyles */
enum {
    ALLOWS_LEADING_SIGN = 1 << 2,
    ALLOWS_DECIMAL_POINT = 1 << 5,
    ALLOWS_CURRENCY = 1 << 8,
};

enum {
    MOST_DIGITS = 19, /* Every number of this many fits in 64 bits. */
    PARSED = 0,       /* ParsingStatus.OK */
};

static uint64_t power_of_ten(int32_t exponent)
{
    uint64_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

/* ---- Writing ---- */

static int32_t count_digits(uint64_t value)
{
    int32_t count = 1;
    for (uint64_t bound = 10; count <= MOST_DIGITS && value >= bound; bound *= 10)
        count++;
    return count;
}

/* Backward from `end`. Returns where they start. */
static uint16_t *write_digits(uint16_t *end, uint64_t value)
{
    do
        *--end = (uint16_t)('0' + value % 10);
    while (value /= 10);
    return end;
}

static obj_string *uint32_to_string(uint32_t value)
{
    obj_string *text = obj_string_new(count_digits(value));
    if (text) write_digits(text->characters + text->length, value);
    return text;
}

static bool try_write_uint32(uint32_t value, const corelib_span *destination, int32_t *written)
{
    if (!corelib_can_access(written, 1)) return false;
    int32_t count = count_digits(value);
    *written = count <= destination->length && corelib_can_access(destination->items, 1) ? count : 0;
    if (*written) write_digits((uint16_t *)destination->items + count, value);
    return *written;
}

/* Dragon4 for a number of decimal places, where 128 bits hold the exact product. It gives the digits of
 * mantissa * 2^exponent, rounded to even, and the power of ten that the first stands for. */
static bool write_places(uint32_t *count, uint64_t mantissa, int32_t exponent,
                         BASE_UNUSED uint32_t highest_bit, BASE_UNUSED bool has_unequal_margins,
                         int32_t places, bool counts_significant, const corelib_span *buffer,
                         int32_t *first_power)
{
    if (counts_significant || places < 0 || places > MOST_DIGITS || exponent >= 0 || exponent <= -128)
        return false;
    base_uint128 product = (base_uint128)mantissa * power_of_ten(places), whole = product >> -exponent;
    if (!whole || whole >= UINT64_MAX) return false;
    base_uint128 rest = product - (whole << -exponent), half = (base_uint128)1 << (-exponent - 1);
    uint64_t digits = (uint64_t)whole + (rest > half || (rest == half && whole % 2));
    *first_power = count_digits(digits) - 1 - places;
    while (digits % 10 == 0)
        digits /= 10;
    *count = (uint32_t)count_digits(digits);
    for (uint32_t i = *count; i-- > 0; digits /= 10)
        ((uint8_t *)buffer->items)[i] = (uint8_t)('0' + digits % 10);
    return true;
}

/* ---- Reading ---- */

#define FORMAT_FIELD(name) VM_CORELIB_FIELD("System.Globalization.NumberFormatInfo", name)

static bool has_plain_signs(obj_object *format)
{
    static vm_corelib_name field = FORMAT_FIELD("_hasInvariantNumberSigns");
    const bool *answer = vm_corelib_field_in(format, &field);
    return answer && *answer;
}

static bool has_plain_point(obj_object *format)
{
    static vm_corelib_name field = FORMAT_FIELD("_numberDecimalSeparator");
    obj_string *const *point = vm_corelib_field_in(format, &field);
    return point && (*point)->length == 1 && (*point)->characters[0] == '.';
}

typedef struct decimal {
    uint64_t digits;
    int32_t places;
    bool is_negative;
} decimal;

/* Takes only a minus sign, digits and a point, as far as the styles allow those. */
static bool read_decimal(decimal *number, const corelib_span *text, uint32_t styles, obj_object *format)
{
    const uint16_t *characters = text->items;
    if (obj_is_near_null(characters) || !text->length || text->length > MOST_DIGITS ||
        !has_plain_signs(format))
        return false;
    if ((styles & ALLOWS_CURRENCY) || ((styles & ALLOWS_DECIMAL_POINT) && !has_plain_point(format)))
        return false;
    *number = (decimal){.is_negative = characters[0] == '-' && (styles & ALLOWS_LEADING_SIGN)};
    bool has_digits = false, has_point = false;
    for (int32_t i = number->is_negative; i < text->length; i++) {
        uint32_t digit = (uint32_t)characters[i] - '0';
        if (digit < 10) {
            number->digits = 10 * number->digits + digit;
            number->places += has_point;
            has_digits = true;
        } else if (characters[i] == '.' && !has_point && (styles & ALLOWS_DECIMAL_POINT)) {
            has_point = true;
        } else {
            return false;
        }
    }
    return has_digits;
}

static bool parse_int32(int32_t *status, const corelib_span *text, uint32_t styles, obj_object *format,
                        int32_t *value)
{
    decimal number;
    if (obj_is_near_null(value) || !read_decimal(&number, text, styles, format) || number.digits > INT32_MAX)
        return false;
    *value = number.is_negative ? -(int32_t)number.digits : (int32_t)number.digits;
    *status = PARSED;
    return true;
}

/* Both sides of the division are exact, so it rounds as the true value does. */
#define DEFINE_PARSE(name, type, precision, most_places)                                             \
    static bool name(bool *succeeded, const corelib_span *text, uint32_t styles, obj_object *format, \
                     void *value)                                                                    \
    {                                                                                                \
        decimal number;                                                                              \
        if (obj_is_near_null(value) || !read_decimal(&number, text, styles, format)) return false;   \
        if (number.digits >> (precision) || number.places > (most_places)) return false;             \
        type size = (type)number.digits / (type)power_of_ten(number.places);                         \
        *(type *)value = number.is_negative ? -size : size;                                          \
        return *succeeded = true;                                                                    \
    }

DEFINE_PARSE(parse_float32, float, 24, 10)
DEFINE_PARSE(parse_float64, double, 53, MOST_DIGITS)

#define NUMBER "System.Number::"

const vm_routine corelib_number_routines[] = {
    VM_ROUTINE(NUMBER "UInt32ToDecStr_NoSmallNumberCheck", uint32_to_string, VM_ROUTINE_REPLACES),
    VM_ROUTINE(NUMBER "TryUInt32ToDecStr<Char>(UInt32,Span`1,Int32&)", try_write_uint32, CORELIB_ON_SPANS),
    VM_ROUTINE(NUMBER "Dragon4(UInt64,Int32,UInt32,Boolean,Int32,Boolean,Span`1,Int32&)", write_places,
               CORELIB_SHORTCUT),
    VM_ROUTINE(NUMBER "TryParseBinaryIntegerStyle<Char,Int32>", parse_int32, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE(NUMBER "TryParseFloat<Char,Single>", parse_float32, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE(NUMBER "TryParseFloat<Char,Double>", parse_float64, VM_ROUTINE_SHORTCUT),
    VM_ROUTINES_END,
};
