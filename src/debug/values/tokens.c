#include "debug/values/tokens.h"

#include "base/memory.h"

#include <stdlib.h>

/* ---- Splitting ---- */

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' || (c & 0x80);
}

static bool is_hexadecimal(const char *number)
{
    return number[0] == '0' && (number[1] | 0x20) == 'x';
}

static const char *end_of_number(const char *start)
{
    const char *at = start;
    for (;; at++) {
        bool is_sign = (*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e' && !is_hexadecimal(start);
        if (!is_in_word(*at) && !((*at == '.' || is_sign) && is_digit(at[1]))) return at;
    }
}

static const char *end_of_quoted(const char *start)
{
    bool is_verbatim = *start == '@';
    const char *at = start + is_verbatim;
    for (char quote = *at++; *at; at++) {
        if (is_verbatim ? *at == quote && at[1] == quote : *at == '\\' && at[1])
            at++;
        else if (*at == quote)
            return at + 1;
    }
    return at;
}

static const char *end_of_symbol(const char *start)
{
    static const char symbols[][4] = {">>>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "??", "=>",
                                      "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++", "--"};
    for (size_t i = 0; i < BASE_COUNT(symbols); i++) {
        const char *end = base_after_prefix(start, symbols[i]);
        if (end) return end;
    }
    bool is_conditional = start[0] == '?' && (start[1] == '[' || (start[1] == '.' && !is_digit(start[2])));
    return start + 1 + is_conditional;
}

void debug_lexer_advance(debug_lexer *lexer)
{
    const char *at = lexer->end + strspn(lexer->end, " \t\r\n");
    if (!*at) {
        *lexer = (debug_lexer){DEBUG_TOKEN_END, at, at};
    } else if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        *lexer = (debug_lexer){DEBUG_TOKEN_LITERAL, at, end_of_number(at)};
    } else if (*at == '"' || *at == '\'' || (*at == '@' && at[1] == '"')) {
        *lexer = (debug_lexer){DEBUG_TOKEN_LITERAL, at, end_of_quoted(at)};
    } else if (is_in_word(at[*at == '@'])) {
        *lexer = (debug_lexer){DEBUG_TOKEN_WORD, at, at + 1};
        while (is_in_word(*lexer->end))
            lexer->end++;
    } else {
        *lexer = (debug_lexer){DEBUG_TOKEN_SYMBOL, at, end_of_symbol(at)};
    }
}

debug_lexer debug_lexer_start(const char *text)
{
    debug_lexer lexer = {.end = text};
    debug_lexer_advance(&lexer);
    return lexer;
}

bool debug_lexer_is(const debug_lexer *lexer, const char *token)
{
    return base_after_prefix(lexer->start, token) == lexer->end;
}

bool debug_lexer_take(debug_lexer *lexer, const char *token)
{
    bool is = debug_lexer_is(lexer, token);
    if (is) debug_lexer_advance(lexer);
    return is;
}

/* ---- Numbers ---- */

static debug_value fail_on(debug_evaluation *self, const debug_lexer *lexer)
{
    return debug_fail(self, "%.*s is not a valid literal", (int)(lexer->end - lexer->start), lexer->start);
}

/* 16 or more if it is none. */
static unsigned digit_value(char c)
{
    return is_digit(c) ? (unsigned)(c - '0') : (c | 0x20) >= 'a' ? (unsigned)((c | 0x20) - 'a') + 10 : 16;
}

/* Reads as many digits as there are, and says whether they fit. */
static bool read_digits(const char **at, unsigned radix, uint64_t *value, int *count)
{
    bool fits = true;
    for (; **at == '_' || digit_value(**at) < radix; ++*at) {
        if (**at == '_') continue;
        fits = fits && !BASE_MULTIPLY_OVERFLOWS(*value, radix, value) &&
               !BASE_ADD_OVERFLOWS(*value, digit_value(**at), value);
        ++*count;
    }
    return fits;
}

static debug_value read_integer(debug_evaluation *self, const debug_lexer *lexer)
{
    const char *at = lexer->start;
    unsigned radix = is_hexadecimal(at) ? 16 : at[0] == '0' && (at[1] | 0x20) == 'b' ? 2 : 10;
    if (radix != 10) at += 2;
    uint64_t value = 0;
    int count = 0;
    bool fits = read_digits(&at, radix, &value, &count), is_unsigned = false, is_long = false;
    for (; at < lexer->end && fits; at++) {
        bool *suffix = (*at | 0x20) == 'u' ? &is_unsigned : (*at | 0x20) == 'l' ? &is_long : NULL;
        fits = suffix && !*suffix;
        if (fits) *suffix = true;
    }
    if (!fits || !count) return fail_on(self, lexer);
    vm_class *type = !is_long && !is_unsigned && value <= INT32_MAX ? vm_known.int32
                     : !is_long && value <= UINT32_MAX              ? vm_known.uint32
                     : !is_unsigned && value <= INT64_MAX           ? vm_known.int64
                                                                    : vm_known.uint64;
    return (debug_value){.type = type, .slot.u8 = value, .is_constant = true};
}

/* A decimal is its digits, in 96 bits, and how many of them follow the point. */
static debug_value read_decimal(debug_evaluation *self, const debug_lexer *lexer)
{
    const char *at = lexer->start;
    uint64_t digits = 0;
    int whole = 0, scale = 0;
    bool fits = read_digits(&at, 10, &digits, &whole);
    if (*at == '.') {
        at++;
        fits = read_digits(&at, 10, &digits, &scale) && fits;
    }
    if (!fits || at + 1 != lexer->end || scale > 28) return fail_on(self, lexer);
    return debug_decimal(self, (uint32_t)scale << 16, 0, digits);
}

/* strtod would want the decimal point of the host's locale, so it gets none. */
static debug_value read_real(debug_evaluation *self, const debug_lexer *lexer)
{
    base_text text = {0};
    const char *at = lexer->start;
    long exponent = 0;
    for (bool is_fraction = false; is_digit(*at) || *at == '_' || (*at == '.' && !is_fraction); at++) {
        if (is_digit(*at)) base_text_append_char(&text, *at);
        exponent -= is_fraction && is_digit(*at);
        is_fraction |= *at == '.';
    }
    if ((*at | 0x20) == 'e' && is_digit(at[1 + (at[1] == '+' || at[1] == '-')])) {
        char *end;
        long given = strtol(at + 1, &end, 10);
        exponent += BASE_MAX(BASE_MIN(given, 99999L), -99999L);
        at = end;
    }
    base_text_printf(&text, "e%ld", exponent);
    bool is_single = at < lexer->end && (*at | 0x20) == 'f';
    if (at < lexer->end && (is_single || (*at | 0x20) == 'd')) at++;
    debug_value value = {.type = is_single ? vm_known.float32 : vm_known.float64, .is_constant = true};
    if (is_single)
        value.slot.r4 = strtof(base_text_string(&text), NULL);
    else
        value.slot.r8 = strtod(base_text_string(&text), NULL);
    base_text_free(&text);
    return at == lexer->end ? value : fail_on(self, lexer);
}

/* ---- Characters and strings ---- */

/* `*at` is just past the backslash. Gives -1 if it is no escape. */
static int32_t read_escape(const uint16_t **at, const uint16_t *end)
{
    static const char letters[] = "0abefnrtv\\'\"", meanings[] = "\0\a\b\x1B\f\n\r\t\v\\'\"";
    uint16_t letter = *at < end ? *(*at)++ : 0;
    const char *simple = letter && letter < 0x80 ? strchr(letters, letter) : NULL;
    if (simple) return meanings[simple - letters];
    int32_t unit = 0, count = 0;
    for (; count < 4 && *at < end && **at < 0x80 && digit_value((char)**at) < 16; count++)
        unit = unit * 16 + (int32_t)digit_value((char)*(*at)++);
    return (letter == 'u' && count == 4) || (letter == 'x' && count) ? unit : -1;
}

static debug_value read_quoted(debug_evaluation *self, const debug_lexer *lexer)
{
    bool is_verbatim = *lexer->start == '@';
    const char *opening = lexer->start + is_verbatim;
    size_t size = (size_t)(lexer->end - opening) - 1, length = 0;
    if (!size || lexer->end[-1] != *opening) return fail_on(self, lexer);
    uint16_t *units = base_allocate_array(size, sizeof *units);
    if (!units) return debug_fail_with(self, NULL);
    const uint16_t *at = units, *end = units + base_utf8_to_utf16(opening + 1, size - 1, units);
    int32_t unit = 0;
    while (at < end && unit >= 0) {
        unit = *at++;
        if (is_verbatim && unit == '"') at++;
        if (!is_verbatim && unit == '\\') unit = read_escape(&at, end);
        units[length++] = (uint16_t)unit;
    }
    debug_value value = {.type = vm_known.character, .slot.u8 = units[0], .is_constant = true};
    if (unit < 0 || (*opening == '\'' && length != 1))
        value = fail_on(self, lexer);
    else if (*opening == '"')
        value = debug_made(self, obj_string_from_utf16(units, length));
    base_free(units);
    return value;
}

debug_value debug_literal(debug_evaluation *self, const debug_lexer *lexer)
{
    if (!is_digit(*lexer->start) && *lexer->start != '.') return read_quoted(self, lexer);
    if (is_hexadecimal(lexer->start)) return read_integer(self, lexer);
    if ((lexer->end[-1] | 0x20) == 'm') return read_decimal(self, lexer);
    bool is_real = lexer->start + strcspn(lexer->start, ".eEfFdD") < lexer->end;
    return is_real ? read_real(self, lexer) : read_integer(self, lexer);
}
