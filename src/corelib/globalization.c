/* When ICU is loaded, and what happens if it is missing. CoreLib loads it in the static constructor of
 * GlobalizationMode.Settings. */
#include "corelib/corelib.h"
#include "vm/exception.h"
#include "vm/field.h"
#include "vm/hooks.h"
#include "vm/invoke.h"
#include "vm/known.h"

static vm_corelib_name invariant_field =
    VM_CORELIB_FIELD("System.Globalization.GlobalizationMode+Settings", "<Invariant>k__BackingField");

static bool *invariant_setting(void)
{
    base_error error;
    vm_field *field = vm_corelib_field(&invariant_field);
    if (!field) return NULL;
    bool *setting = vm_field_static_address(field, &error);
    if (!setting) vm_throw_error(&error);
    return setting;
}

/* CoreLib ends the process if this fails. There is still time to turn invariant globalization on instead. */
static int32_t load_icu(void)
{
    static vm_corelib_name load = VM_CORELIB_METHOD("Interop+Globalization", "LoadICU", 0);
    vm_method *method = vm_corelib_method(&load);
    vm_slot loaded;
    if (method && vm_invoke(method, NULL, 0, &loaded) && loaded.i4) return true;
    vm_exception_take();

    bool *setting = invariant_setting();
    if (!setting) return false;
    *setting = true;
    vm_log(VM_LOG_INFORMATION, "ICU was not found, so every culture behaves as the invariant one");
    return true;
}

/* Despite its name, CoreLib's runs the static constructor, which costs a program that uses only the invariant
 * culture 3 ms and 4 MB. That culture is right with either answer, and making any other runs it first. */
static bool is_invariant_without_loading(void)
{
    const bool *setting = invariant_setting();
    return setting && *setting;
}

#define MODE "System.Globalization.GlobalizationMode::"

const vm_routine corelib_globalization_routines[] = {
    VM_ROUTINE(MODE "LoadICU", load_icu, VM_ROUTINE_REPLACES),
    VM_ROUTINE(MODE "get_InvariantNoLoad", is_invariant_without_loading, VM_ROUTINE_REPLACES),
    VM_ROUTINES_END,
};
