/* What the class library for Windows expects of CoreCLR for built-in COM interop, C++/CLI, __arglist and ICU.
 * Graft has none of that: it answers the questions that ordinary code asks, and refuses the rest by name. */
#include "corelib/reflection/reflection.h"

#include "vm/objects/invoke.h"

#define WRAPPERS "System.Runtime.InteropServices.ComWrappers::"
#define NO_COM "Graft has no COM interop"
#define NO_ARGUMENT_LISTS "Graft has no __arglist"

static int32_t no(void)
{
    return false;
}

static void do_nothing(void)
{
}

/* On Windows, TypeDescriptor asks ComWrappers of any object whether it is one of COM's, so that class must
 * initialize. No wrapper is ever made that would use its tables. */
static void *no_table(void)
{
    return NULL;
}

/* Only COM's embedded types are equivalent to others. */
static corelib_bool are_one_class(uintptr_t first, uintptr_t second)
{
    return first == second;
}

static corelib_bool are_one_type(const corelib_type_argument *first, const corelib_type_argument *second)
{
    return corelib_class_of(first) == corelib_class_of(second);
}

static int32_t result_for(corelib_object_slot exception)
{
    static vm_corelib_name result_field = VM_CORELIB_FIELD("System.Exception", "_HResult");
    const int32_t *result = *exception ? vm_corelib_field_in(*exception, &result_field) : NULL;
    return result ? *result : 0;
}

/* Windows has not loaded the assembly, as it has none that .NET reads from memory. */
static intptr_t instance_of(const corelib_module_argument *module BASE_UNUSED)
{
    return -1;
}

const vm_routine corelib_com_routines[] = {
    VM_ROUTINE("MarshalNative_IsBuiltInComSupported", no, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Runtime.InteropServices.Marshal::AreComObjectsAvailableForCleanup", no,
               VM_ROUTINE_LEAF),
    /* Cultures then come from the system's own data. */
    VM_ROUTINE("System.Globalization.GlobalizationMode::LoadIcu", no, VM_ROUTINE_LEAF | VM_ROUTINE_REPLACES),
    VM_ROUTINE(WRAPPERS "CreateDefaultIReferenceTrackerTargetVftbl", no_table,
               VM_ROUTINE_LEAF | VM_ROUTINE_REPLACES),
    VM_ROUTINE(WRAPPERS "CreateDefaultIUnknownVftbl", no_table, VM_ROUTINE_LEAF | VM_ROUTINE_REPLACES),
    VM_ROUTINE(WRAPPERS "CreateTaggedImplVftbl", no_table, VM_ROUTINE_LEAF | VM_ROUTINE_REPLACES),
    VM_ROUTINE("MarshalNative_CleanupUnusedObjectsInCurrentContext", do_nothing, VM_ROUTINE_LEAF),
    VM_ROUTINE("MarshalNative_GetHINSTANCE", instance_of, VM_ROUTINE_LEAF),
    VM_ROUTINE("MarshalNative_GetHRForException", result_for, 0),
    VM_ROUTINE("MethodTable_AreTypesEquivalent", are_one_class, VM_ROUTINE_LEAF),
    VM_ROUTINE("RuntimeTypeHandle_IsEquivalentTo", are_one_type, VM_ROUTINE_LEAF),

    VM_REFUSED("ArgIterator_GetNextArg", NO_ARGUMENT_LISTS),
    VM_REFUSED("ArgIterator_GetNextArg2", NO_ARGUMENT_LISTS),
    VM_REFUSED("ArgIterator_GetNextArgType", NO_ARGUMENT_LISTS),
    VM_REFUSED("ArgIterator_Init", NO_ARGUMENT_LISTS),
    VM_REFUSED("ArgIterator_Init2", NO_ARGUMENT_LISTS),
    VM_REFUSED("AssemblyNative_LoadFromInMemoryModule", "Graft does not run C++/CLI"),
    VM_REFUSED("ComWeakRefToObject", NO_COM),
    VM_REFUSED("ObjectToComWeakRef", NO_COM),
    VM_REFUSED("MarshalNative_ChangeWrapperHandleStrength", NO_COM),
    VM_REFUSED("MarshalNative_CreateAggregatedObject", NO_COM),
    VM_REFUSED("MarshalNative_FinalReleaseComObject", NO_COM),
    VM_REFUSED("MarshalNative_GetComInterfaceForObject", NO_COM),
    VM_REFUSED("MarshalNative_GetEndComSlot", NO_COM),
    VM_REFUSED("MarshalNative_GetIDispatchForObject", NO_COM),
    VM_REFUSED("MarshalNative_GetIUnknownForObject", NO_COM),
    VM_REFUSED("MarshalNative_GetIUnknownOrIDispatchForObject", NO_COM),
    VM_REFUSED("MarshalNative_GetNativeVariantForObject", NO_COM),
    VM_REFUSED("MarshalNative_GetObjectForIUnknown", NO_COM),
    VM_REFUSED("MarshalNative_GetObjectForNativeVariant", NO_COM),
    VM_REFUSED("MarshalNative_GetObjectsForNativeVariants", NO_COM),
    VM_REFUSED("MarshalNative_GetStartComSlot", NO_COM),
    VM_REFUSED("MarshalNative_GetTypeFromCLSID", NO_COM),
    VM_REFUSED("MarshalNative_GetTypedObjectForIUnknown", NO_COM),
    VM_REFUSED("MarshalNative_GetUniqueObjectForIUnknown", NO_COM),
    VM_REFUSED("MarshalNative_InternalCreateWrapperOfType", NO_COM),
    VM_REFUSED("MarshalNative_IsTypeVisibleFromCom", NO_COM),
    VM_REFUSED("MarshalNative_ReleaseComObject", NO_COM),
    VM_REFUSED("ReflectionInvocation_GetComObjectGuid", NO_COM),
    VM_REFUSED("ReflectionInvocation_InvokeDispMethod", NO_COM),
    VM_REFUSED("RuntimeTypeHandle_AllocateComObject", NO_COM),
    VM_REFUSED("Variant_ConvertValueTypeToRecord", NO_COM),

    /* Only the stubs that CoreCLR generates call these. */
    VM_BYPASSED("InterfaceMarshaler_ConvertToManaged"),
    VM_BYPASSED("InterfaceMarshaler_ConvertToNative"),
    VM_BYPASSED("MngdSafeArrayMarshaler_ClearNative"),
    VM_BYPASSED("MngdSafeArrayMarshaler_ConvertContentsToManaged"),
    VM_BYPASSED("MngdSafeArrayMarshaler_ConvertContentsToNative"),
    VM_BYPASSED("MngdSafeArrayMarshaler_ConvertSpaceToManaged"),
    VM_BYPASSED("MngdSafeArrayMarshaler_ConvertSpaceToNative"),
    VM_BYPASSED("MngdSafeArrayMarshaler_CreateMarshaler"),
    VM_BYPASSED("ObjectMarshaler_ConvertToManaged"),
    VM_BYPASSED("ObjectMarshaler_ConvertToNative"),
    VM_BYPASSED("StubHelpers_GetCOMIPFromRCWSlow"),
    VM_BYPASSED("System.StubHelpers.StubHelpers::GetCOMIPFromRCW"),
    VM_BYPASSED("System.StubHelpers.StubHelpers::GetComInterfaceFromMethodDesc"),
    VM_ROUTINES_END,
};
