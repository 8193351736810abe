/* System.Object, and what CoreLib asks about a MethodTable. */
#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/threads/monitor.h"
#include "vm/types/dispatch.h"

#include <string.h>

static int32_t hash_code(obj_object *object)
{
    return object ? obj_identity_hash(object) : 0;
}

static int32_t try_hash_code(obj_object *object)
{
    return object ? obj_identity_hash_if_any(object) : 0;
}

static bool content_equals(obj_object *first, obj_object *second)
{
    return memcmp(obj_data(first), obj_data(second), first->class->size) == 0;
}

static uint32_t instance_field_bytes(const vm_class *class)
{
    return vm_class_is(class, VM_CLASS_VALUE_TYPE) ? class->size : class->base_size - OBJ_HEADER_SIZE;
}

static uint32_t primitive_element_type(const vm_class *class)
{
    return class->element_type;
}

static vm_class *first_argument(const vm_class *class)
{
    return class->arguments->items[0];
}

/* Whether a kind of Stream has its own BeginRead or EndRead, or else BeginWrite or EndWrite. */
static bool overrides_stream_pair(vm_class *class, bool reading, bool *overrides)
{
    static vm_corelib_name pairs[2][2] = {
        {VM_CORELIB_METHOD("System.IO.Stream", "BeginWrite", 5),
         VM_CORELIB_METHOD("System.IO.Stream", "EndWrite", 1)},
        {VM_CORELIB_METHOD("System.IO.Stream", "BeginRead", 5),
         VM_CORELIB_METHOD("System.IO.Stream", "EndRead", 1)},
    };
    *overrides = false;
    for (size_t i = 0; i < 2; i++) {
        base_error error;
        vm_method *declared = vm_corelib_method(&pairs[reading][i]);
        if (!declared) return false;
        vm_method *actual = vm_dispatch(class, declared, &error);
        if (!actual) return vm_throw_error(&error);
        *overrides |= actual != declared;
    }
    return true;
}

static corelib_bool stream_has_overridden(vm_class *class, corelib_bool reading)
{
    enum {
        CHECKED = 0x400,
        READS = 0x800,
        WRITES = 0x1000
    };
    bool reads, writes;
    if (!overrides_stream_pair(class, true, &reads) || !overrides_stream_pair(class, false, &writes))
        return false;
    BASE_FETCH_OR(&class->auxiliary->flags, CHECKED | (reads ? READS : 0) | (writes ? WRITES : 0));
    return reading ? reads : writes;
}

#define HELPERS "System.Runtime.CompilerServices.RuntimeHelpers::"
#define METHOD_TABLE "System.Runtime.CompilerServices.MethodTable::"

const vm_routine corelib_object_routines[] = {
    VM_ROUTINE("System.Object::MemberwiseClone", obj_clone, VM_ROUTINE_REPLACES),
    VM_BYPASSED("ObjectNative_AllocateUninitializedClone"),
    VM_ROUTINE(HELPERS "GetHashCode(Object)", hash_code, CORELIB_FASTER),
    VM_BYPASSED("ObjectNative_GetHashCodeSlow"),
    VM_ROUTINE(HELPERS "TryGetHashCode", try_hash_code, VM_ROUTINE_LEAF),
    VM_ROUTINE(HELPERS "ContentEquals", content_equals, VM_ROUTINE_LEAF),
    VM_ROUTINE(METHOD_TABLE "GetNumInstanceFieldBytes", instance_field_bytes,
               VM_ROUTINE_PURE | VM_ROUTINE_LEAF),
    VM_ROUTINE(METHOD_TABLE "GetPrimitiveCorElementType", primitive_element_type,
               VM_ROUTINE_PURE | VM_ROUTINE_LEAF),
    VM_ROUTINE(METHOD_TABLE "InstantiationArg0", first_argument, VM_ROUTINE_PURE | VM_ROUTINE_LEAF),
    VM_ROUTINE("Stream_HasOverriddenSlow", stream_has_overridden, 0),
    VM_ROUTINES_END,
};
