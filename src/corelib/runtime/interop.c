/* Marshal and NativeLibrary, on top of src/interop. */
#include "corelib/reflection/reflection.h"

#include "interop/interop.h"
#include "interop/linked.h"
#include "vm/objects/invoke.h"
#include "vm/types/name.h"

#define MARSHAL "System.Runtime.InteropServices.Marshal::"
#define STUB_HELPERS "System.StubHelpers.StubHelpers::"
#define NO_COM "Graft has no COM interop"
#define NO_ANY "Graft does not marshal an array as AsAny; pin it"

/* ---- Structures ---- */

/* NULL with no exception if the class has no layout. */
static const interop_layout *find_layout(vm_class *class, base_error *error)
{
    const interop_layout *layout = interop_layout_of(class, INTEROP_RULES_MARSHALLED, 0, error);
    if (!layout && error->kind != BASE_ERROR_MARSHAL && error->kind != BASE_ERROR_TYPE_LOAD)
        vm_throw_error(error);
    return layout;
}

static const interop_layout *require_layout(vm_class *class)
{
    base_error error;
    const interop_layout *layout = find_layout(class, &error);
    if (!layout && !vm_exception_is_pending())
        vm_throw_new(
            "System.ArgumentException",
            "Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can "
            "be computed.",
            vm_class_name(class).text);
    return layout;
}

static int32_t size_of(const corelib_type_argument *type)
{
    vm_class *class = corelib_class_of(type);
    if (class->kind == VM_CLASS_POINTER || class->kind == VM_CLASS_FUNCTION_POINTER) return sizeof(void *);
    const interop_layout *layout = require_layout(class);
    return layout ? (int32_t)BASE_MAX(layout->size, 1) : 0; /* Even of void. */
}

static intptr_t offset_of(const vm_field *field)
{
    const interop_layout *layout = require_layout(field->owner);
    for (uint32_t i = 0; layout && i < layout->field_count; i++)
        if (layout->fields[i].field == field) return layout->fields[i].offset;
    return 0;
}

/* CoreLib copies a blittable struct by itself, and calls the stub for any other. */
static corelib_bool get_struct_stub(uintptr_t type, vm_method **stub, size_t *size)
{
    vm_class *class = vm_class_from_handle(type);
    base_error error;
    const interop_layout *layout = find_layout(class, &error);
    if (!layout) return error.kind == BASE_ERROR_TYPE_LOAD && vm_throw_error(&error);
    *size = layout->size;
    *stub = layout->is_blittable ? NULL : interop_struct_stub(class, layout, &error);
    return layout->is_blittable || *stub || vm_throw_error(&error);
}

/* ---- Functions ---- */

static void get_delegate(void *function, const corelib_type_argument *type, corelib_object_slot result)
{
    *result = interop_delegate_for_function(function, corelib_class_of(type));
}

static void *get_function_pointer(corelib_object_slot delegate)
{
    return interop_callback_for_delegate((obj_delegate *)*delegate);
}

static void prelink(vm_method *method)
{
    base_error error;
    if (method->kind == VM_METHOD_PINVOKE && !vm_method_routine(method) && !interop_bind(method, &error))
        vm_throw_error(&error);
}

/* ---- Libraries ---- */

static base_library *finish_loading(base_library *library, const base_error *error, corelib_bool must_succeed)
{
    if (!library && (must_succeed || error->kind != BASE_ERROR_DLL_NOT_FOUND)) vm_throw_error(error);
    return library;
}

static base_library *load_from_path(const uint16_t *path, corelib_bool must_succeed)
{
    char *text = corelib_utf8_from_characters(path);
    if (!text) return NULL;
    base_error error;
    base_library *library = interop_library_open(text, &error);
    base_free(text);
    return finish_loading(library, &error, must_succeed);
}

static base_library *load_by_name(const uint16_t *name, const corelib_assembly_argument *caller,
                                  corelib_bool has_search_path, uint32_t search_path,
                                  corelib_bool must_succeed)
{
    char *text = corelib_utf8_from_characters(name);
    if (!text) return NULL;
    if (!has_search_path) search_path = interop_library_search_path(caller->assembly->module, 0);
    base_error error;
    base_library *library = interop_library_load(text, caller->assembly, search_path, &error);
    base_free(text);
    return finish_loading(library, &error, must_succeed);
}

static void throw_missing_symbol(const base_library *library, const char *name)
{
    base_error error;
    if (interop_library_is_linked(library) && !interop_linked_symbol(library, name, &error))
        vm_throw_error(&error);
    else
        vm_throw_new("System.EntryPointNotFoundException",
                     "Unable to find an entry point named '%s' in shared library.", name);
}

static void *get_symbol(base_library *library, const uint16_t *name, corelib_bool must_succeed)
{
    char *text = corelib_utf8_from_characters(name);
    void *address = text ? interop_library_symbol(library, text) : NULL;
    if (text && !address && must_succeed) throw_missing_symbol(library, text);
    base_free(text);
    return address;
}

/* ---- HRESULTs ---- */

static const char *exception_for(uint32_t hresult)
{
    switch (hresult) {
#define HRESULT(code, class_name) \
    case code:                    \
        return "System." class_name;
#include "corelib/hresults.def"
#undef HRESULT
    default: return "System.Runtime.InteropServices.COMException";
    }
}

static void get_exception(uint32_t hresult, void *error_info BASE_UNUSED, corelib_object_slot result)
{
    static vm_corelib_name hresult_field = VM_CORELIB_FIELD("System.Exception", "_HResult");
    vm_throw_new(exception_for(hresult), NULL);
    *result = vm_exception_take();
    uint32_t *field = vm_corelib_field_in(*result, &hresult_field);
    if (field) *field = hresult;
}

const vm_routine corelib_interop_routines[] = {
    VM_ROUTINE(MARSHAL "GetLastPInvokeError", interop_get_last_error, VM_ROUTINE_LEAF),
    VM_ROUTINE(MARSHAL "SetLastPInvokeError", interop_set_last_error, VM_ROUTINE_LEAF),
    VM_ROUTINE("MarshalNative_GetDelegateForFunctionPointerInternal", get_delegate, 0),
    VM_ROUTINE("MarshalNative_GetExceptionForHR", get_exception, 0),
    VM_ROUTINE("MarshalNative_GetFunctionPointerForDelegateInternal", get_function_pointer, 0),
    VM_ROUTINE("MarshalNative_OffsetOf", offset_of, 0),
    VM_ROUTINE("MarshalNative_Prelink", prelink, 0),
    VM_ROUTINE("MarshalNative_SizeOfHelper", size_of, 0),
    VM_ROUTINE("MarshalNative_TryGetStructMarshalStub", get_struct_stub, 0),
    VM_ROUTINE("NativeLibrary_FreeLib", interop_library_close, 0),
    VM_ROUTINE("NativeLibrary_GetSymbol", get_symbol, 0),
    VM_ROUTINE("NativeLibrary_LoadByName", load_by_name, 0),
    VM_ROUTINE("NativeLibrary_LoadFromPath", load_from_path, 0),

    VM_REFUSED(MARSHAL "GetExceptionCode", "it is for Windows' structured exceptions"),
    VM_REFUSED(MARSHAL "GetExceptionPointers", "it is for Windows' structured exceptions"),
    VM_REFUSED("ComWrappers_AllocateRefCountedHandle", NO_COM),
    VM_REFUSED("ComWrappers_GetIReferenceTrackerTargetVftbl", NO_COM),
    VM_REFUSED("ComWrappers_GetIUnknownImpl", NO_COM),
    VM_REFUSED("ComWrappers_GetTaggedImpl", NO_COM),
    VM_REFUSED("ComWrappers_GetUntrackedAddRefRelease", NO_COM),
    VM_REFUSED("ComWrappers_RegisterIsRootedCallback", NO_COM),
    VM_REFUSED("MngdNativeArrayMarshaler_ConvertContentsToManaged", NO_ANY),
    VM_REFUSED("MngdNativeArrayMarshaler_ConvertContentsToNative", NO_ANY),
    VM_REFUSED("MngdNativeArrayMarshaler_ConvertSpaceToNative", NO_ANY),
    VM_REFUSED("TrackerObjectManager_HasReferenceTrackerManager", NO_COM),
    VM_REFUSED("TrackerObjectManager_RegisterNativeObjectWrapperCache", NO_COM),
    VM_REFUSED("TrackerObjectManager_TryRegisterReferenceTrackerManager", NO_COM),
    VM_REFUSED("TypeMapLazyDictionary_ProcessAttributes", "Graft has no interop type maps"),

    /* Only the stubs that CoreCLR generates call these. */
    VM_BYPASSED("MngdFixedArrayMarshaler_ClearNativeContents"),
    VM_BYPASSED("MngdFixedArrayMarshaler_ConvertContentsToManaged"),
    VM_BYPASSED("MngdFixedArrayMarshaler_ConvertContentsToNative"),
    VM_BYPASSED("MngdFixedArrayMarshaler_ConvertSpaceToManaged"),
    VM_BYPASSED("MngdNativeArrayMarshaler_ClearNativeContents"),
    VM_BYPASSED("MngdNativeArrayMarshaler_ConvertSpaceToManaged"),
    VM_BYPASSED("StubHelpers_CreateCustomMarshaler"),
    VM_BYPASSED("StubHelpers_MarshalToManagedVaList"),
    VM_BYPASSED("StubHelpers_MarshalToUnmanagedVaList"),
    VM_BYPASSED("StubHelpers_MulticastDebuggerTraceHelper"),
    VM_BYPASSED("StubHelpers_ProfilerBeginTransitionCallback"),
    VM_BYPASSED("StubHelpers_ProfilerEndTransitionCallback"),
    VM_BYPASSED("StubHelpers_SetStringTrailByte"),
    VM_BYPASSED("StubHelpers_ThrowInteropParamException"),
    VM_BYPASSED("StubHelpers_ValidateByref"),
    VM_BYPASSED("StubHelpers_ValidateObject"),
    VM_BYPASSED(STUB_HELPERS "CalcVaListSize"),
    VM_BYPASSED(STUB_HELPERS "ClearLastError"),
    VM_BYPASSED(STUB_HELPERS "GetDelegateTarget"),
    VM_BYPASSED(STUB_HELPERS "LogPinnedArgument"),
    VM_BYPASSED(STUB_HELPERS "SetLastError"),
    VM_BYPASSED(STUB_HELPERS "TryGetStringTrailByte"),
    VM_ROUTINES_END,
};
