#include "debug/values/display.h"

#include "debug/values/calls.h"
#include "debug/values/expression.h"
#include "debug/values/members.h"
#include "debug/values/tokens.h"
#include "metadata/attribute.h"
#include "vm/roles.h"
#include "vm/types/dispatch.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_STRING = 16384,
    DEEPEST = 3,
    MOST_FIELDS_SHOWN = 8,
};

/* ---- Numbers and text ---- */

/* As .NET prints it: with the fewest digits that give the same number back. */
static void format_real(base_text *text, double real, bool is_single)
{
    if (!isfinite(real)) {
        base_text_append(text, isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char digits[64];
    int decimals = -1;
    do
        (void)snprintf(digits, sizeof digits, "%.*E", ++decimals, real);
    while (decimals < 16 && (is_single ? strtof(digits, NULL) != (float)real : strtod(digits, NULL) != real));
    int exponent = (int)strtol(strchr(digits, 'E') + 1, NULL, 10);
    if (exponent > -5 && exponent < (is_single ? BASE_MAX(7, decimals + 1) : BASE_MAX(15, decimals + 1)))
        (void)snprintf(digits, sizeof digits, "%.*f", BASE_MAX(decimals - exponent, 0), real);
    char *comma = strchr(digits, ','); /* The host's locale may have put one for the point. */
    if (comma) *comma = '.';
    base_text_append(text, digits);
}

static uint64_t own_bits(const debug_value *value)
{
    uint64_t bits = 0;
    memcpy(&bits, debug_bytes(value), value->type->size);
    return bits;
}

static void format_number(base_text *text, const debug_value *value, unsigned style)
{
    debug_number number = debug_number_of(value);
    if (debug_is_real(number))
        format_real(text, number.real, number.kind == META_ELEMENT_R4);
    else if (style & DEBUG_HEXADECIMAL)
        base_text_printf(text, "0x%0*" PRIX64, 2 * (int)value->type->size, own_bits(value));
    else if (number.kind == META_ELEMENT_U8)
        base_text_printf(text, "%" PRIu64, number.integer);
    else
        base_text_printf(text, "%" PRId64, (int64_t)number.integer);
}

static void format_units(base_text *text, const uint16_t *units, size_t count, char quote, unsigned style)
{
    static const char escaped[] = "\\\n\r\t", letters[] = "\\nrt";
    size_t shown = BASE_MIN(count, (size_t)LONGEST_STRING), plain = 0;
    bool is_quoted = !(style & DEBUG_UNQUOTED);
    if (is_quoted) base_text_append_char(text, quote);
    for (size_t i = 0; i < shown; i++) {
        uint16_t unit = units[i];
        if (unit && (!is_quoted || (unit >= ' ' && unit != '\\' && unit != (uint16_t)quote))) continue;
        base_text_append_utf16(text, units + plain, i - plain);
        plain = i + 1;
        const char *simple = unit ? strchr(escaped, unit) : NULL;
        if (simple || unit == (uint16_t)quote)
            base_text_printf(text, "\\%c", simple ? letters[simple - escaped] : quote);
        else
            base_text_printf(text, "\\u%04X", unit);
    }
    base_text_append_utf16(text, units + plain, shown - plain);
    if (is_quoted) base_text_append_char(text, quote);
    if (shown < count) base_text_printf(text, "... (%zu characters)", count);
}

/* Appends the name of each member that is the value, or with `as_flags` part of it. Gives the bits left. */
static uint64_t name_members(base_text *text, const debug_value *value, bool as_flags)
{
    uint64_t bits = own_bits(value), left = bits;
    for (uint32_t i = 0; i < vm_class_all_field_count(value->type); i++) {
        debug_evaluation attempt = {0};
        vm_field *field = vm_class_any_field_at(value->type, i, NULL);
        if (!field || field->kind != VM_FIELD_LITERAL) continue;
        debug_value member = debug_field(&attempt, *value, field);
        if (attempt.has_failed || member.type != value->type) continue;
        uint64_t own = own_bits(&member);
        if (as_flags ? !own || (left & own) != own : own != bits) continue;
        base_text_printf(text, "%s%s", left == bits ? "" : " | ", field->name);
        left &= ~own;
        if (!left) break;
    }
    return left;
}

static void format_enum(base_text *text, const debug_value *value, unsigned style)
{
    size_t start = text->length;
    uint64_t left = name_members(text, value, false);
    if (left && manifest_has_attribute(value->type->module->image, value->type->token, MANIFEST_FLAGS))
        left = name_members(text, value, true);
    if (!left && text->length > start) return;
    base_text_truncate(text, start);
    format_number(text, value, style);
}

/* ---- Objects ---- */

static void format_array(base_text *text, const obj_array *array)
{
    const vm_class *type = array->header.class;
    base_text_printf(text, "{%s[", debug_name_of(type->element).text);
    if (type->kind == VM_CLASS_VECTOR) base_text_printf(text, "%u", array->length);
    for (size_t i = 0; type->kind == VM_CLASS_ARRAY && i < type->rank; i++)
        base_text_printf(text, "%s%u", i ? ", " : "", base_read32(array->data + i * sizeof(int32_t)));
    base_text_append(text, "]}");
}

/* For a span or a buffer. A span of characters is shown as its text. */
static void format_sequence(const debug_evaluation *self, base_text *text, debug_value value, unsigned style)
{
    debug_evaluation attempt = debug_attempt(self);
    debug_value first = debug_contiguous_element(&attempt, value, 0);
    uint32_t length = first.type ? debug_contiguous_length(&attempt, value) : 0;
    if (first.type == vm_known.character && !debug_is_buffer(value.type))
        format_units(text, first.address, length, '"', style);
    else
        base_text_printf(text, "Length = %u", length);
}

static bool format_by_attribute(const debug_evaluation *self, base_text *text, const debug_value *value,
                                unsigned style)
{
    for (const vm_class *type = value->type; type; type = type->parent) {
        const meta_image *image = type->module->image;
        meta_token attribute = manifest_find_attribute(image, type->token, MANIFEST_DEBUGGER_DISPLAY);
        if (!attribute) continue;
        meta_cursor arguments = meta_attribute_arguments(image, attribute);
        meta_blob given = meta_read_text(&arguments);
        base_text pattern = {0};
        if (given.size) base_text_append_bytes(&pattern, given.bytes, given.size);
        debug_evaluation inner = {.subject = value, .is_cancelled = self->is_cancelled, .depth = self->depth};
        debug_interpolate(&inner, text, base_text_string(&pattern), style & DEBUG_HEXADECIMAL);
        base_text_free(&pattern);
        return true;
    }
    return false;
}

static bool format_by_method(debug_evaluation *self, base_text *text, const debug_value *value,
                             unsigned style)
{
    bool is_exception = vm_class_derives_from(value->type, vm_known.exception);
    vm_method *method = debug_choose_method(*value, is_exception ? "get_Message" : "ToString", NULL, 0);
    if (!method || method->owner == vm_known.object || method->owner == vm_known.value_type) return false;
    debug_value result = debug_call(self, method, value, NULL, 0);
    bool is_bare = style & DEBUG_UNQUOTED || vm_class_has_role(value->type, MANIFEST_DECIMAL);
    if (!is_bare) base_text_append_char(text, '{');
    if (is_exception || self->has_failed) base_text_printf(text, "%s: ", debug_name_of(value->type).text);
    if (self->has_failed)
        base_text_printf(text, "<%s>", self->error.message);
    else
        debug_format(self, text, result, DEBUG_UNQUOTED);
    if (!is_bare) base_text_append_char(text, '}');
    return true;
}

static void format_struct(const debug_evaluation *self, base_text *text, const debug_value *value,
                          unsigned style)
{
    unsigned shown = 0;
    base_text_append_char(text, '{');
    for (uint32_t i = 0; i < vm_class_field_count(value->type) && shown <= MOST_FIELDS_SHOWN; i++) {
        debug_evaluation attempt = debug_attempt(self);
        vm_field *field = vm_class_field_at(value->type, i);
        char name[DEBUG_NAME_SIZE];
        if (field->kind != VM_FIELD_INSTANCE || !debug_source_name(field, name)) continue;
        debug_value part = debug_field(&attempt, *value, field);
        if (attempt.has_failed) continue;
        bool is_cut = shown == MOST_FIELDS_SHOWN;
        base_text_printf(text, "%s%s%s", shown++ ? ", " : "", is_cut ? "..." : name, is_cut ? "" : " = ");
        if (!is_cut) debug_format(self, text, part, style & DEBUG_HEXADECIMAL);
    }
    base_text_append_char(text, '}');
}

static void format_object(const debug_evaluation *self, base_text *text, const debug_value *value,
                          unsigned style)
{
    debug_evaluation inner = debug_attempt(self);
    bool may_nest = inner.depth++ < DEEPEST;
    if (may_nest &&
        (format_by_attribute(&inner, text, value, style) || format_by_method(&inner, text, value, style)))
        return;
    if (may_nest && value->type->storage == VM_STORAGE_STRUCT)
        format_struct(&inner, text, value, style);
    else
        base_text_printf(text, "{%s}", debug_name_of(value->type).text);
}

void debug_format(const debug_evaluation *self, base_text *text, debug_value value, unsigned style)
{
    value = debug_actual(value);
    const vm_class *type = value.type;
    const obj_object *object = debug_object_of(&value);
    if (debug_is_null(&value) || value.is_type || type->storage == VM_STORAGE_VOID)
        base_text_append(text, debug_name_of(debug_is_null(&value) ? NULL : type).text);
    else if (type == vm_known.boolean)
        base_text_append(text, own_bits(&value) ? "true" : "false");
    else if (type == vm_known.character)
        format_units(text, &(uint16_t){(uint16_t)own_bits(&value)}, 1, '\'', style);
    else if (type == vm_known.string)
        format_units(text, ((const obj_string *)object)->characters, ((const obj_string *)object)->length,
                     '"', style);
    else if (vm_class_is(type, VM_CLASS_ENUM))
        format_enum(text, &value, style);
    else if (debug_is_number(type) || type->kind > VM_CLASS_ARRAY)
        format_number(text, &value, debug_is_number(type) ? style : DEBUG_HEXADECIMAL);
    else if (vm_class_is_array(type))
        format_array(text, (const obj_array *)object);
    else if (debug_is_contiguous(type))
        format_sequence(self, text, value, style);
    else
        format_object(self, text, &value, style);
}

/* ---- Patterns ---- */

/* Where the expression in a hole ends: at its '}' or its specifiers' ',', or else at the pattern's end. */
static const char *end_of_expression(const char *start)
{
    debug_lexer lexer = debug_lexer_start(start);
    for (int depth = 0; lexer.kind != DEBUG_TOKEN_END; debug_lexer_advance(&lexer)) {
        if (lexer.kind != DEBUG_TOKEN_SYMBOL) continue;
        if (*lexer.start == '}' || (*lexer.start == ',' && depth <= 0)) break;
        depth += (strchr("([", lexer.end[-1]) != NULL) - (strchr(")]", *lexer.start) != NULL);
    }
    return lexer.start;
}

/* Gives what follows the hole. */
static const char *fill_hole(const debug_evaluation *self, base_text *text, const char *start, unsigned style)
{
    const char *end = end_of_expression(start), *brace = end + strcspn(end, "}");
    for (debug_lexer specifier = debug_lexer_start(end); specifier.start < brace;
         debug_lexer_advance(&specifier)) {
        if (debug_lexer_is(&specifier, "nq")) style |= DEBUG_UNQUOTED;
        if (debug_lexer_is(&specifier, "h")) style |= DEBUG_HEXADECIMAL;
    }
    base_text expression = {0};
    base_text_append_bytes(&expression, start, (size_t)(end - start));
    debug_evaluation attempt = debug_attempt(self);
    debug_value value = debug_evaluate(&attempt, base_text_string(&expression));
    base_text_free(&expression);
    if (attempt.has_failed)
        base_text_printf(text, "<%s>", attempt.error.message);
    else
        debug_format(&attempt, text, value, style);
    return brace + (*brace != '\0');
}

void debug_interpolate(const debug_evaluation *self, base_text *text, const char *pattern, unsigned style)
{
    while (*pattern) {
        bool is_brace = pattern[1] == '{' || pattern[1] == '}';
        if (is_brace && (pattern[0] == pattern[1] || pattern[0] == '\\'))
            pattern++;
        else if (*pattern == '{') {
            pattern = fill_hole(self, text, pattern + 1, style);
            continue;
        }
        base_text_append_char(text, *pattern++);
    }
}
