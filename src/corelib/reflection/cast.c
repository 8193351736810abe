/* The casts that CoreLib makes through type handles, for reflection and arrays. */
#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "vm/exceptions/exception.h"
#include "vm/types/dispatch.h"

static obj_object *is_instance(uintptr_t type, obj_object *object)
{
    return object && obj_is_instance(object, vm_class_from_handle(type)) ? object : NULL;
}

static obj_object *check_cast(uintptr_t type, obj_object *object)
{
    return object && obj_check_cast(object, vm_class_from_handle(type)) ? object : NULL;
}

static corelib_bool can_cast_to(uintptr_t from, uintptr_t to)
{
    base_error error;
    bool assignable;
    return vm_class_test_assignable(vm_class_from_handle(from), vm_class_from_handle(to), &assignable, &error)
               ? assignable
               : vm_throw_error(&error);
}

/* CoreLib's CastResult. Its cache is one that only CoreCLR fills. */
static int32_t try_can_cast_to(uintptr_t from, uintptr_t to)
{
    enum {
        CANNOT_CAST,
        CAN_CAST,
        ASK_AGAIN
    };
    if (from == to) return CAN_CAST;
    /* The answer for Nullable depends on who is asking. */
    if (vm_class_is(vm_class_from_handle(to), VM_CLASS_NULLABLE)) return ASK_AGAIN;
    return can_cast_to(from, to) ? CAN_CAST : CANNOT_CAST;
}

static void throw_invalid_cast(uintptr_t from, uintptr_t to)
{
    obj_throw_invalid_cast(vm_class_from_handle(from), vm_class_from_handle(to));
}

/* As a signature would have it, but that instances, String and Object are plain classes or structs. */
static int32_t element_type_of(uintptr_t type)
{
    const vm_class *class = vm_class_from_handle(type);
    if (class->kind > VM_CLASS_INSTANCE || vm_class_is(class, VM_CLASS_PRIMITIVE) ||
        class->storage == VM_STORAGE_VOID)
        return class->element_type;
    return vm_class_is(class, VM_CLASS_VALUE_TYPE) ? META_ELEMENT_VALUETYPE : META_ELEMENT_CLASS;
}

static obj_object *box(vm_class *class, const void *value)
{
    if (!obj_is_near_null(value)) return obj_box(class, value);
    vm_throw_fault(VM_FAULT_NULL_REFERENCE);
    return NULL;
}

#define CAST_HELPERS "System.Runtime.CompilerServices.CastHelpers::"

const vm_routine corelib_cast_routines[] = {
    VM_ROUTINE(CAST_HELPERS "IsInstanceOfAny", is_instance, VM_ROUTINE_REPLACES),
    VM_ROUTINE(CAST_HELPERS "ChkCastAny", check_cast, VM_ROUTINE_REPLACES),
    VM_ROUTINE(CAST_HELPERS "Box", box, VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.Runtime.CompilerServices.TypeHandle::TryCanCastTo", try_can_cast_to,
               VM_ROUTINE_REPLACES),
    VM_ROUTINE("TypeHandle_CanCastTo_NoCacheLookup", can_cast_to, 0),
    VM_ROUTINE("TypeHandle_GetCorElementType", element_type_of, VM_ROUTINE_PURE | VM_ROUTINE_LEAF),
    VM_ROUTINE("ThrowInvalidCastException", throw_invalid_cast, 0),
    VM_BYPASSED("IsInstanceOf_NoCacheLookup"),
    VM_ROUTINES_END,
};
