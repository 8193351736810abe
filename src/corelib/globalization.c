/* What happens when ICU is missing, and casing that does not need it. */
#include "corelib/corelib.h"
#include "vm/exception.h"
#include "vm/field.h"
#include "vm/hooks.h"
#include "vm/initializer.h"
#include "vm/invoke.h"
#include "vm/known.h"
#include "vm/object.h"

static void *static_address(vm_corelib_name *name)
{
    base_error error;
    vm_field *field = vm_corelib_field(name);
    if (!field || !vm_class_initialize(field->owner)) return NULL;
    void *address = vm_field_static_address(field, &error);
    if (!address) vm_throw_error(&error);
    return address;
}

/* CoreLib ends the process if this fails. It runs within the static constructor that decides on invariant
 * globalization, in time to turn that on instead. */
static int32_t load_icu(void)
{
    static vm_corelib_name load = VM_CORELIB_METHOD("Interop+Globalization", "LoadICU", 0);
    static vm_corelib_name invariant =
        VM_CORELIB_FIELD("System.Globalization.GlobalizationMode+Settings", "<Invariant>k__BackingField");
    vm_method *method = vm_corelib_method(&load);
    vm_slot loaded;
    if (method && vm_invoke(method, NULL, 0, &loaded) && loaded.i4) return true;
    vm_exception_take();

    bool *is_invariant = static_address(&invariant);
    if (!is_invariant) return false;
    *is_invariant = true;
    vm_log(VM_LOG_INFORMATION, "ICU was not found, so every culture behaves as the invariant one");
    return true;
}

/* Calls the string's ToLower or ToUpper with the invariant culture. */
static obj_string *change_any_case(obj_string *string, vm_corelib_name *name)
{
    static vm_corelib_name invariant =
        VM_CORELIB_FIELD("System.Globalization.CultureInfo", "s_InvariantCultureInfo");
    vm_method *method = vm_corelib_method(name);
    obj_object **culture = method ? static_address(&invariant) : NULL;
    if (!culture) return NULL;
    vm_slot arguments[] = {{.pointer = string}, {.object = *culture}}, result;
    return vm_invoke(method, arguments, BASE_COUNT(arguments), &result) ? result.pointer : NULL;
}

/* CoreLib loads ICU even for ASCII, which would cost every program that uses Console 3 ms and 4 MB. */
BASE_INLINE obj_string *change_case(obj_string *string, char first_letter, vm_corelib_name *general)
{
    enum {
        LETTERS = 26,
        CASE_BIT = 0x20
    };
    unsigned all_bits = 0;
    bool changes = false;
    for (uint32_t i = 0; i < string->length; i++) {
        all_bits |= string->characters[i];
        changes |= (unsigned)(string->characters[i] - first_letter) < LETTERS;
    }
    if (all_bits >= 0x80) return change_any_case(string, general);
    if (!changes) return string;
    obj_string *result = obj_string_new(string->length);
    for (uint32_t i = 0; result && i < string->length; i++) {
        uint16_t unit = string->characters[i];
        result->characters[i] = (unsigned)(unit - first_letter) < LETTERS ? unit ^ CASE_BIT : unit;
    }
    return result;
}

static obj_string *to_lower(obj_string *string)
{
    static vm_corelib_name general = VM_CORELIB_METHOD("System.String", "ToLower", 1);
    return change_case(string, 'A', &general);
}

static obj_string *to_upper(obj_string *string)
{
    static vm_corelib_name general = VM_CORELIB_METHOD("System.String", "ToUpper", 1);
    return change_case(string, 'a', &general);
}

const vm_routine corelib_globalization_routines[] = {
    VM_ROUTINE("System.Globalization.GlobalizationMode::LoadICU", load_icu, VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.String::ToLowerInvariant", to_lower, VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.String::ToUpperInvariant", to_upper, VM_ROUTINE_REPLACES),
    VM_ROUTINES_END,
};
