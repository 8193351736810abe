/* Compares two signatures in place, without decoding them, perhaps in different modules. Names are compared
 * before anything is resolved, so passing over an overload never binds the assemblies that only it needs. */
#include "vm/loader/loader.h"
#include "vm/loader/renames.h"

#include <string.h>

typedef struct side {
    vm_scope scope;
    meta_cursor cursor;
} side;

/* The functions below answer "different" after a failure. */
typedef struct comparison {
    side first;
    side second;
    uint32_t depth;
    bool failed;
    base_error *error;
} comparison;

static bool same_type(comparison *both);

static bool same_number(comparison *both, uint32_t *number)
{
    *number = meta_read_unsigned(&both->first.cursor);
    return *number == meta_read_unsigned(&both->second.cursor);
}

static bool same_types(comparison *both, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!same_type(both)) return false;
    }
    return true;
}

static bool may_be_same(const char *first, const char *second)
{
    return strcmp(first, second) == 0 || (vm_may_be_renamed_type(first) && vm_may_be_renamed_type(second));
}

static bool same_token(comparison *both, meta_token first, meta_token second)
{
    const vm_scope *first_scope = &both->first.scope;
    const vm_scope *second_scope = &both->second.scope;
    bool are_named =
        meta_token_table(first) != META_TABLE_TYPESPEC && meta_token_table(second) != META_TABLE_TYPESPEC;
    if (first_scope->module == second_scope->module && first == second && are_named) return true;
    if (are_named && !may_be_same(meta_name(first_scope->module->image, first),
                                  meta_name(second_scope->module->image, second)))
        return false;
    const vm_class *first_class = vm_resolve_class(first_scope, first, both->error);
    const vm_class *second_class = first_class ? vm_resolve_class(second_scope, second, both->error) : NULL;
    both->failed = !second_class;
    return second_class && first_class == second_class;
}

static bool same_modifiers(comparison *both)
{
    for (;;) {
        meta_modifier first, second;
        bool has_first = meta_read_modifier(&both->first.cursor, &first);
        if (has_first != meta_read_modifier(&both->second.cursor, &second)) return false;
        if (!has_first) return true;
        if (first.required != second.required || !same_token(both, first.type, second.type)) return false;
    }
}

/* `variable` is at a class's generic parameter; `other` is at any type. */
static bool same_as_argument(comparison *both, side *variable, side *other)
{
    const vm_class *argument = vm_decode_class(&variable->scope, &variable->cursor, both->error);
    if (argument && argument->kind == VM_CLASS_PARAMETER &&
        meta_peek_byte(&other->cursor) != META_ELEMENT_VAR)
        return false;
    const vm_class *class = argument ? vm_decode_class(&other->scope, &other->cursor, both->error) : NULL;
    both->failed = !class;
    return class && class == argument;
}

static bool same_signature(comparison *both)
{
    meta_method_header first = meta_read_method_header(&both->first.cursor);
    meta_method_header second = meta_read_method_header(&both->second.cursor);
    return first.convention == second.convention && first.generic_count == second.generic_count &&
           first.parameter_count == second.parameter_count && same_types(both, first.parameter_count + 1);
}

static bool same_after_element(comparison *both, meta_element element)
{
    meta_cursor *first = &both->first.cursor;
    meta_cursor *second = &both->second.cursor;
    uint32_t number;
    switch (element) {
    case META_ELEMENT_CLASS:
    case META_ELEMENT_VALUETYPE: return same_token(both, meta_read_token(first), meta_read_token(second));
    case META_ELEMENT_MVAR: return same_number(both, &number);
    case META_ELEMENT_SZARRAY:
    case META_ELEMENT_PTR:
    case META_ELEMENT_BYREF: return same_type(both);
    case META_ELEMENT_ARRAY:
        return same_type(both) && meta_read_array_shape(first) == meta_read_array_shape(second);
    case META_ELEMENT_GENERICINST:
        return same_type(both) && same_number(both, &number) && same_types(both, number);
    case META_ELEMENT_FNPTR: return same_signature(both);
    default: return vm_known_element(element) != NULL;
    }
}

static bool same_type(comparison *both)
{
    if (both->depth >= BASE_MAX_SIGNATURE_DEPTH || !same_modifiers(both)) return false;
    if (meta_peek_byte(&both->first.cursor) == META_ELEMENT_VAR)
        return same_as_argument(both, &both->first, &both->second);
    if (meta_peek_byte(&both->second.cursor) == META_ELEMENT_VAR)
        return same_as_argument(both, &both->second, &both->first);
    meta_element element = meta_read_byte(&both->first.cursor);
    if (element != meta_read_byte(&both->second.cursor)) return false;
    both->depth++;
    bool same = same_after_element(both, element);
    both->depth--;
    return same;
}

static side side_of(const vm_raw_signature *signature, const vm_class_list *method_parameters)
{
    return (side){{signature->module, signature->class_arguments, method_parameters, NULL},
                  meta_cursor_at(signature->blob)};
}

bool vm_signatures_match(const vm_raw_signature *first, const vm_raw_signature *second,
                         const vm_class_list *method_parameters, bool *equal, base_error *error)
{
    comparison both = {side_of(first, method_parameters), side_of(second, method_parameters), .error = error};
    if (meta_peek_byte(&both.first.cursor) == META_SIGNATURE_FIELD) {
        *equal =
            meta_read_byte(&both.first.cursor) == meta_read_byte(&both.second.cursor) && same_type(&both);
    } else {
        *equal = same_signature(&both);
    }
    *equal = *equal && !both.first.cursor.failed && !both.second.cursor.failed;
    return !both.failed;
}

bool vm_types_match(const vm_raw_signature *first, const vm_raw_signature *second,
                    const vm_class_list *method_parameters, bool *equal, base_error *error)
{
    comparison both = {side_of(first, method_parameters), side_of(second, method_parameters), .error = error};
    *equal = same_type(&both) && !both.first.cursor.failed && !both.second.cursor.failed;
    return !both.failed;
}
