/* What only the class library for Apple's systems calls. */
#include "corelib/corelib.h"

#include "vm/known.h"
#include "vm/objects/invoke.h"
#include "vm/objects/object.h"

#define NO_OBJECTIVE_C "Graft does not track Objective-C's objects or intercept its messages"

/* CoreLib asks this whether to make autorelease pools, since on CoreCLR AppContext is not yet set up then. */
static int32_t get_switch(const uint16_t *name, int32_t *exists)
{
    static vm_corelib_name try_get = VM_CORELIB_METHOD("System.AppContext", "TryGetSwitch", 2);
    size_t length = 0;
    while (name[length])
        length++;
    bool is_on = false;
    vm_method *method = vm_corelib_method(&try_get);
    vm_slot arguments[] = {{.pointer = method ? obj_string_from_utf16(name, length) : NULL},
                           {.pointer = &is_on}};
    vm_slot is_found;
    *exists =
        arguments[0].pointer && vm_invoke(method, arguments, BASE_COUNT(arguments), &is_found) && is_found.i4;
    return is_on;
}

const vm_routine corelib_apple_routines[] = {
    VM_ROUTINE("ClrConfig_GetConfigBoolValue", get_switch, 0),
    VM_REFUSED("ObjCMarshal_CreateReferenceTrackingHandle", NO_OBJECTIVE_C),
    VM_REFUSED("ObjCMarshal_TryInitializeReferenceTracker", NO_OBJECTIVE_C),
    VM_REFUSED("ObjCMarshal_TrySetGlobalMessageSendCallback", NO_OBJECTIVE_C),
    VM_ROUTINES_END,
};
