/* RuntimeFieldHandle: what a field is, and reading and writing it. */
#include "corelib/reflection/reflection.h"

#include "vm/loader/patch.h"
#include "vm/mirrors.h"
#include "vm/objects/invoke.h"
#include "vm/roles.h"
#include "vm/types/dispatch.h"
#include "vm/types/initializer.h"
#include "vm/types/name.h"

static uint32_t get_attributes(const vm_field *field)
{
    return vm_stated_flags(field->module, field->token, field->attributes);
}

static const char *get_utf8_name(const vm_field *field)
{
    return vm_field_current_name(field);
}

static meta_token get_token(const vm_field *field)
{
    return field->token;
}

static vm_class *get_owner(const vm_field *field)
{
    return field->owner;
}

static obj_object *get_loader_allocator(const vm_field *field)
{
    return corelib_context_keeper(field->owner->context);
}

/* Each instance of a generic class has fields of its own, so a handle alone identifies its class. */
static bool acquires_context_from_this(const vm_field *field BASE_UNUSED)
{
    return false;
}

static vm_field *get_exact_field(vm_field *field, const vm_class *owner BASE_UNUSED)
{
    return field;
}

static vm_field *field_of(obj_object *field_info)
{
    static vm_corelib_name handle = VM_CORELIB_FIELD("System.Reflection.RtFieldInfo", "m_fieldHandle");
    return corelib_read_pointer(field_info, &handle);
}

static vm_class *type_of(vm_field *field)
{
    base_error error;
    return corelib_loaded(vm_field_type(field, &error), &error);
}

/* On its fast path CoreLib goes to the field's memory by itself. It expects a static struct to be boxed. */
static bool is_fast_path_supported(obj_object *field_info)
{
    vm_field *field = field_of(field_info);
    if (!field || field->kind != VM_FIELD_STATIC) return field && field->kind == VM_FIELD_INSTANCE;
    const vm_class *type = type_of(field);
    return type && type->storage != VM_STORAGE_STRUCT && vm_static_is_ready(field);
}

static uint32_t offset_in_data(const vm_field *field)
{
    return field->offset - (vm_class_is(field->owner, VM_CLASS_VALUE_TYPE) ? 0 : OBJ_HEADER_SIZE);
}

static uint32_t get_instance_field_offset(obj_object *field_info)
{
    const vm_field *field = field_of(field_info);
    return field ? offset_in_data(field) : 0;
}

static void *get_static_field_address(obj_object *field_info)
{
    vm_field *field = field_of(field_info);
    return field ? corelib_static_address(field) : NULL;
}

static corelib_bool get_data_field(vm_field *field, void **address, uint32_t *size)
{
    const vm_class *type = field && field->kind == VM_FIELD_DATA ? type_of(field) : NULL;
    if (!type) return false;
    *size = type->size;
    *address = corelib_static_address(field);
    return *address != NULL;
}

static void *get_added_field_address(corelib_object_slot instance, vm_field *field)
{
    return vm_added_field_address(*instance, field);
}

/* `data` is the first field of the object or struct, and is ignored for a static. */
static void *address_of(vm_field *field, void *data)
{
    switch ((vm_field_kind)field->kind) {
    case VM_FIELD_INSTANCE: return (uint8_t *)data + offset_in_data(field);
    case VM_FIELD_THREAD_STATIC: return vm_thread_static_address(field);
    case VM_FIELD_ADDED: return vm_added_field_address((obj_object *)data - 1, field);
    default: return corelib_static_address(field);
    }
}

static void *data_of(obj_object *instance)
{
    return instance ? obj_data(instance) : NULL;
}

static void get_data_reference(vm_field *field, corelib_object_slot instance, void **result)
{
    *result = address_of(field, data_of(*instance));
}

/* Reflection reports a static constructor's failure as it does any other callee's. */
static bool initialize_owner(const vm_field *field)
{
    static vm_corelib_name wrap =
        VM_CORELIB_METHOD("System.Reflection.TargetInvocationException", ".ctor", 1);
    if (vm_field_initialize(field)) return true;
    vm_slot inner = {.object = vm_exception_take()};
    vm_method *constructor = vm_corelib_method(&wrap);
    obj_object *exception = constructor ? vm_construct(constructor, &inner, 1) : NULL;
    return exception && vm_throw(exception);
}

static obj_object *read_field(vm_field *field, void *data)
{
    vm_class *type = initialize_owner(field) ? type_of(field) : NULL;
    if (!type) return NULL;
    if (type->kind == VM_CLASS_BYREF || (type->layout_flags & VM_LAYOUT_BYREF_LIKE)) {
        vm_throw_new("System.NotSupportedException", "Cannot create boxed ByRef-like values.");
        return NULL;
    }
    const void *address = address_of(field, data);
    return address ? corelib_box_for_reflection(type, address) : NULL;
}

/* CoreLib has converted the value: a pointer comes as an IntPtr, and a Nullable may come boxed as itself. */
static void write_field(vm_field *field, void *data, obj_object *value)
{
    vm_class *type = initialize_owner(field) ? type_of(field) : NULL;
    void *address = type ? address_of(field, data) : NULL;
    if (!address) return;
    if (type->storage == VM_STORAGE_REFERENCE)
        gc_store(address, value);
    else if (!value)
        memset(address, 0, type->size);
    else if (vm_class_is(type, VM_CLASS_NULLABLE) && value->class != type)
        obj_unbox_into(value, type, address);
    else
        gc_move(address, obj_data(value), type->size);
}

static void get_value(vm_field *field, corelib_object_slot instance,
                      const corelib_type_argument *field_type BASE_UNUSED,
                      const corelib_type_argument *owner BASE_UNUSED, corelib_bool *is_initialized,
                      corelib_object_slot result)
{
    *result = read_field(field, data_of(*instance));
    *is_initialized = BASE_LOAD_ACQUIRE(&field->owner->initialized);
}

/* A readonly static may be set while its static constructor runs. Afterwards code may have folded it. */
static bool check_writable(const vm_field *field)
{
    const unsigned read_only_static = META_FIELD_STATIC | META_FIELD_INIT_ONLY;
    if ((field->attributes & read_only_static) != read_only_static) return true;
    if (!initialize_owner(field)) return false;
    if (!BASE_LOAD_ACQUIRE(&field->owner->initialized)) return true;
    return vm_throw_new("System.FieldAccessException",
                        "Cannot set initonly static field '%s' after type '%s' is initialized.", field->name,
                        field->owner->name);
}

static void set_value(vm_field *field, corelib_object_slot instance, corelib_object_slot value,
                      const corelib_type_argument *field_type BASE_UNUSED,
                      const corelib_type_argument *owner BASE_UNUSED, corelib_bool *is_initialized)
{
    if (check_writable(field)) write_field(field, data_of(*instance), *value);
    *is_initialized = BASE_LOAD_ACQUIRE(&field->owner->initialized);
}

static bool refuse_value(void)
{
    return vm_throw_new("System.ArgumentException", "Object type cannot be converted to target type.");
}

/* Gives the first field of what the reference points to, if that has this field. */
static bool referenced_data(const vm_field *field, const vm_mirror_typed_reference *reference, void **data)
{
    *data = NULL;
    if (field->attributes & META_FIELD_STATIC) return true;
    if (vm_class_from_handle(reference->type)->storage != VM_STORAGE_REFERENCE) {
        *data = vm_class_from_handle(reference->type) == field->owner ? reference->value : NULL;
    } else {
        obj_object *instance = *(obj_object **)reference->value;
        if (!instance) return vm_throw_fault(VM_FAULT_NULL_REFERENCE);
        if (vm_class_derives_from(instance->class, field->owner)) *data = obj_data(instance);
    }
    return *data || refuse_value();
}

static void get_value_direct(vm_field *field, const vm_mirror_typed_reference *reference,
                             const corelib_type_argument *field_type BASE_UNUSED,
                             const corelib_type_argument *owner BASE_UNUSED, corelib_object_slot result)
{
    void *data;
    if (referenced_data(field, reference, &data)) *result = read_field(field, data);
}

/* Widens a number, or unwraps a Pointer, by the rules of FieldInfo.SetValue. Enums take no part in that here.
 */
static bool convert_value(obj_object **value, vm_class *type)
{
    static vm_corelib_name check = VM_CORELIB_METHOD("System.RuntimeType", "CheckValue", 1);
    if (type->kind >= VM_CLASS_POINTER ? (*value)->class == vm_known.intptr : obj_is_instance(*value, type))
        return true;
    const vm_class *given = (*value)->class;
    if (type->kind >= VM_CLASS_POINTER
            ? !vm_class_has_role(given, MANIFEST_BOXED_POINTER)
            : vm_class_is(type, VM_CLASS_ENUM) || vm_class_is(given, VM_CLASS_ENUM))
        return refuse_value();
    obj_object *type_object = obj_type_of(type);
    vm_method *method = type_object ? vm_corelib_method(&check) : NULL;
    vm_slot arguments[] = {{.object = type_object}, {.pointer = (void *)value}}, ignored;
    return method && vm_invoke(method, arguments, BASE_COUNT(arguments), &ignored);
}

static void set_value_direct(vm_field *field, const vm_mirror_typed_reference *reference,
                             corelib_object_slot given, const corelib_type_argument *field_type,
                             const corelib_type_argument *owner BASE_UNUSED)
{
    vm_class *type = corelib_class_of(field_type);
    obj_object *value = *given;
    bool is_in_struct =
        !(field->attributes & META_FIELD_STATIC) && vm_class_is(field->owner, VM_CLASS_VALUE_TYPE);
    if (!value && is_in_struct && vm_class_is(type, VM_CLASS_VALUE_TYPE) &&
        !vm_class_is(type, VM_CLASS_NULLABLE)) {
        vm_throw_new("System.ArgumentNullException", "value");
        return;
    }
    void *data;
    if ((!value || convert_value(&value, type)) && referenced_data(field, reference, &data) &&
        check_writable(field))
        write_field(field, data, value);
}

#define HANDLE "System.RuntimeFieldHandle::"

const vm_routine corelib_field_handle_routines[] = {
    VM_ROUTINE(HANDLE "AcquiresContextFromThis", acquires_context_from_this, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetApproxDeclaringMethodTable", get_owner, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetAttributes", get_attributes, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetInstanceFieldOffset", get_instance_field_offset, 0),
    VM_ROUTINE(HANDLE "GetLoaderAllocatorInternal", get_loader_allocator, 0),
    VM_ROUTINE(HANDLE "GetStaticFieldAddress", get_static_field_address, 0),
    VM_ROUTINE(HANDLE "GetStaticFieldForGenericType", get_exact_field, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetToken", get_token, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetUtf8NameInternal", get_utf8_name, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "IsFastPathSupported", is_fast_path_supported, 0),
    VM_ROUTINE("RuntimeFieldHandle_GetEnCFieldAddr", get_added_field_address, 0),
    VM_ROUTINE("RuntimeFieldHandle_GetFieldDataReference", get_data_reference, 0),
    VM_ROUTINE("RuntimeFieldHandle_GetRVAFieldInfo", get_data_field, 0),
    VM_ROUTINE("RuntimeFieldHandle_GetValue", get_value, 0),
    VM_ROUTINE("RuntimeFieldHandle_GetValueDirect", get_value_direct, 0),
    VM_ROUTINE("RuntimeFieldHandle_SetValue", set_value, 0),
    VM_ROUTINE("RuntimeFieldHandle_SetValueDirect", set_value_direct, 0),
    VM_ROUTINES_END,
};
