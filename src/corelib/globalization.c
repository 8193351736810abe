/* What happens when ICU is missing, and casing that does not need it. */
#include "corelib/reflection.h"

#include "vm/hooks.h"
#include "vm/invoke.h"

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

    bool *is_invariant = corelib_initialized_static(&invariant);
    if (!is_invariant) return false;
    *is_invariant = true;
    vm_log(VM_LOG_INFORMATION, "ICU was not found, so every culture behaves as the invariant one");
    return true;
}

/* CoreLib loads ICU even for ASCII, which would cost every program that uses Console 3 ms and 4 MB. */
BASE_INLINE bool change_case(obj_string **result, obj_string *string, char first_letter)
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
    if (all_bits >= 0x80) return false;
    obj_string *changed = *result = changes ? obj_string_new(string->length) : string;
    for (uint32_t i = 0; changes && changed && i < string->length; i++) {
        uint16_t unit = string->characters[i];
        changed->characters[i] = (unsigned)(unit - first_letter) < LETTERS ? unit ^ CASE_BIT : unit;
    }
    return true;
}

static bool to_lower(obj_string **result, obj_string *string)
{
    return change_case(result, string, 'A');
}

static bool to_upper(obj_string **result, obj_string *string)
{
    return change_case(result, string, 'a');
}

const vm_routine corelib_globalization_routines[] = {
    VM_ROUTINE("System.Globalization.GlobalizationMode::LoadICU", load_icu, VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.String::ToLowerInvariant", to_lower, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.String::ToUpperInvariant", to_upper, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.Globalization.InvariantModeCasing::ToLower(String)", to_lower, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.Globalization.InvariantModeCasing::ToUpper(String)", to_upper, VM_ROUTINE_SHORTCUT),
    VM_ROUTINES_END,
};
