/* What happens when ICU is missing, and casing that does not need it. */
#include "corelib/reflection/reflection.h"

#include "base/system.h"
#include "vm/hooks.h"
#include "vm/objects/invoke.h"

#define SETTINGS "System.Globalization.GlobalizationMode+Settings"
#define CULTURE "System.Globalization.CultureInfo"
#define CULTURE_DATA "System.Globalization.CultureData"
#define REFUSAL "The ICU library was not found, so there is only the invariant culture. Install libicu."

static vm_corelib_name invariant_mode = VM_CORELIB_FIELD(SETTINGS, "<Invariant>k__BackingField");
static bool lacks_icu;

/* CoreLib ends the process if this fails. It runs within the static constructor that decides on invariant
 * globalization, in time to turn that on instead. Other cultures must then be refused, whatever the app's
 * settings say: they would all be the invariant one under another name. */
static int32_t load_icu(void)
{
    static vm_corelib_name load = VM_CORELIB_METHOD("Interop+Globalization", "LoadICU", 0);
    static vm_corelib_name predefined_only =
        VM_CORELIB_FIELD(SETTINGS, "<PredefinedCulturesOnly>k__BackingField");
    vm_method *method = vm_corelib_method(&load);
    vm_slot loaded;
    if (method && vm_invoke(method, NULL, 0, &loaded) && loaded.i4) return true;
    vm_exception_take();

    bool *is_invariant = corelib_initialized_static(&invariant_mode);
    bool *refuses_others = is_invariant ? corelib_initialized_static(&predefined_only) : NULL;
    if (!refuses_others) return false;
    *is_invariant = *refuses_others = true;
    BASE_STORE_RELEASE(&lacks_icu, true);
    vm_log(VM_LOG_INFORMATION, "ICU was not found, so there is only the invariant culture");
    return true;
}

/* Has CoreLib look for ICU, if it has not yet. If that throws, the answer is true, to end the shortcut. */
static bool is_icu_missing(void)
{
    return !corelib_initialized_static(&invariant_mode) || BASE_LOAD_ACQUIRE(&lacks_icu);
}

/* CoreLib's own refusals, of which these are three, would blame a mode that the app has not asked for. */
static bool explain_missing_culture(obj_string **result)
{
    if (!BASE_LOAD_ACQUIRE(&lacks_icu)) return false;
    *result = obj_string_from_utf8(REFUSAL);
    return true;
}

static bool refuse_numbered_culture(obj_object **result BASE_UNUSED, int32_t number,
                                    bool uses_overrides BASE_UNUSED)
{
    enum {
        INVARIANT_LCID = 0x7F
    };
    if (number == INVARIANT_LCID || !is_icu_missing()) return false;
    if (!vm_exception_is_pending())
        vm_throw_new("System.Globalization.CultureNotFoundException", REFUSAL " Culture %d was asked for.",
                     number);
    return true;
}

static bool refuse_region(obj_object **result BASE_UNUSED, const obj_string *name,
                          bool uses_overrides BASE_UNUSED)
{
    if (!name || !name->length || !is_icu_missing()) return false;
    if (!vm_exception_is_pending()) vm_throw_new("System.ArgumentException", REFUSAL);
    return true;
}

/* The locale that ICU would make the current culture. NULL if it writes numbers as the invariant one does. */
static const char *foreign_locale(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_MESSAGES", "LANG"};
    static const char *const alike[] = {"C", "POSIX", "en", "en_US"};
    const char *locale = NULL;
    for (size_t i = 0; i < BASE_COUNT(variables) && !(locale && *locale); i++)
        locale = base_environment_get(variables[i]);
    size_t length = locale ? strcspn(locale, ".@") : 0;
    for (size_t i = 0; length && i < BASE_COUNT(alike); i++)
        if (strlen(alike[i]) == length && strncmp(locale, alike[i], length) == 0) return NULL;
    return length ? locale : NULL;
}

/* A read-only copy of the invariant culture that does not group digits. */
static obj_object *new_ungrouped_culture(void)
{
    static vm_corelib_name invariant = VM_CORELIB_METHOD(CULTURE, "get_InvariantCulture", 0);
    static vm_corelib_name clone = VM_CORELIB_METHOD(CULTURE, "Clone", 0);
    static vm_corelib_name number_format = VM_CORELIB_METHOD(CULTURE, "get_NumberFormat", 0);
    static vm_corelib_name read_only = VM_CORELIB_METHOD(CULTURE, "ReadOnly", 1);
    vm_slot culture = {.object = corelib_call(&invariant, NULL, 0)};
    if (culture.object) culture.object = corelib_call(&clone, &culture, 1);
    obj_object *format = culture.object ? corelib_call(&number_format, &culture, 1) : NULL;
    vm_slot none = {.pointer = format ? obj_string_new(0) : NULL};
    const corelib_field_value separators[] = {{"_numberGroupSeparator", none},
                                              {"_currencyGroupSeparator", none},
                                              {"_percentGroupSeparator", none},
                                              {0}};
    return none.pointer && corelib_set_fields(format, separators) ? corelib_call(&read_only, &culture, 1)
                                                                  : NULL;
}

/* An app that names no culture runs without ICU, whatever the user's locale. But where that user may write
 * 1,50 for one and a half, the comma must be an error: as a group separator it would give 150. */
static bool choose_default_culture(obj_object **result)
{
    static bool has_warned;
    if (!is_icu_missing()) return false;
    if (vm_exception_is_pending()) return true;
    const char *locale = foreign_locale();
    if (!locale) return false;
    if (!BASE_EXCHANGE(&has_warned, true))
        vm_log(VM_LOG_WARNING,
               "The ICU library was not found, so the locale %s is not used: numbers are read and written as "
               "1234.5. Install libicu, or set System.Globalization.Invariant if the app needs no cultures.",
               locale);
    *result = new_ungrouped_culture();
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
    VM_ROUTINE(CULTURE "::GetCultureNotSupportedExceptionMessage", explain_missing_culture,
               VM_ROUTINE_SHORTCUT),
    VM_ROUTINE(CULTURE_DATA "::GetCultureData(Int32,Boolean)", refuse_numbered_culture, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE(CULTURE_DATA "::GetCultureDataForRegion", refuse_region, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE(CULTURE "::GetUserDefaultCulture", choose_default_culture, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.String::ToLowerInvariant", to_lower, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.String::ToUpperInvariant", to_upper, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.Globalization.InvariantModeCasing::ToLower(String)", to_lower, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.Globalization.InvariantModeCasing::ToUpper(String)", to_upper, VM_ROUTINE_SHORTCUT),
    VM_ROUTINES_END,
};
