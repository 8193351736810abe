#include "interop/convert.h"

#include "base/os/foreign.h"
#include "interop/interop.h"
#include "interop/managed.h"
#include "interop/text.h"
#include "vm/exceptions/exception.h"
#include "vm/types/name.h"

#include <string.h>

#define MARSHAL "System.Runtime.InteropServices.Marshal"
#define ANSI_BSTR "System.StubHelpers.AnsiBSTRMarshaler"
#define CUSTOM_MARSHALER "System.StubHelpers.MngdRefCustomMarshaler"

static void *load_pointer(const void *address)
{
    return (void *)(uintptr_t)base_read64(address);
}

/* It may be a reference, unless it goes to a packed field. */
static bool store_pointer(void *address, const void *pointer)
{
    if ((uintptr_t)address % sizeof pointer == 0)
        gc_store(address, pointer);
    else
        memcpy(address, (const void *)&pointer, sizeof pointer);
    return true;
}

/* For what is NULL only after throwing. */
static bool store_new(void *address, const void *pointer)
{
    return pointer && store_pointer(address, pointer);
}

/* Calls a method from one word to another. */
static bool convert_word(vm_corelib_name *method, const void *from, void *to)
{
    vm_slot result;
    return INTEROP_INVOKE(method, &result, {.u8 = base_read64(from)}) && store_pointer(to, result.pointer);
}

static bool call_custom(vm_corelib_name *method, const interop_type *type, const void *managed,
                        const void *native)
{
    obj_object *marshaler = interop_custom_marshaler(type);
    return marshaler && INTEROP_INVOKE(method, NULL, {.object = marshaler}, {.pointer = (void *)managed},
                                       {.pointer = (void *)native});
}

bool interop_release_managed(const interop_type *type, void *managed)
{
    static vm_corelib_name clear = VM_CORELIB_METHOD(CUSTOM_MARSHALER, "ClearManaged", 3);
    return type->kind != INTEROP_CUSTOM || call_custom(&clear, type, managed, NULL);
}

uint32_t interop_pinned_offset(const interop_type *type)
{
    if (type->kind == INTEROP_STRING) return OBJ_STRING_DATA_OFFSET;
    return type->kind == INTEROP_ARRAY ? type->class->base_size : OBJ_HEADER_SIZE;
}

/* ---- Runs of elements, and fields ---- */

static bool write_elements(const interop_type *type, const uint8_t *managed, uint8_t *native, size_t count,
                           interop_conversion *conversion)
{
    if (interop_type_is_blittable(type)) {
        memcpy(native, managed, count * type->size);
        return true;
    }
    interop_conversion inner = {.cleanup_list = conversion->cleanup_list};
    for (size_t i = 0; i < count; i++)
        if (!interop_write(type, managed + i * type->class->size, native + i * type->size, &inner))
            return false;
    return true;
}

static bool read_elements(const interop_type *type, const uint8_t *native, uint8_t *managed, size_t count)
{
    if (interop_type_is_blittable(type)) {
        memcpy(managed, native, count * type->size);
        return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!interop_read(type, native + i * type->size, managed + i * type->class->size,
                          &(interop_conversion){0}))
            return false;
    return true;
}

static void clear_elements(const interop_type *type, uint8_t *native, size_t count)
{
    for (size_t i = 0; i < count && !interop_type_is_blittable(type); i++)
        interop_clear(type, native + i * type->size, &(interop_conversion){0});
}

static bool write_fields(const interop_layout *layout, const uint8_t *fields, uint8_t *native,
                         interop_conversion *conversion)
{
    if (layout->is_blittable) {
        memcpy(native, fields, layout->size);
        return true;
    }
    for (const interop_field *field = layout->fields; field < layout->fields + layout->field_count; field++)
        if (!write_elements(&field->type, fields + field->managed_offset, native + field->offset,
                            field->repeats, conversion))
            return false;
    return true;
}

static bool read_fields(const interop_layout *layout, const uint8_t *native, uint8_t *fields)
{
    if (layout->is_blittable) {
        memcpy(fields, native, layout->size);
        return true;
    }
    for (const interop_field *field = layout->fields; field < layout->fields + layout->field_count; field++)
        if (!read_elements(&field->type, native + field->offset, fields + field->managed_offset,
                           field->repeats))
            return false;
    return true;
}

static void clear_fields(const interop_layout *layout, uint8_t *native)
{
    for (const interop_field *field = layout->fields; field < layout->fields + layout->field_count; field++)
        clear_elements(&field->type, native + field->offset, field->repeats);
}

void interop_convert_struct(const interop_layout *layout, void *fields, void *native,
                            interop_struct_operation operation, obj_object **cleanup_list)
{
    if (obj_is_near_null(native) || (operation != INTEROP_STRUCT_CLEAR && obj_is_near_null(fields))) {
        vm_throw_fault(VM_FAULT_NULL_REFERENCE);
        return;
    }
    switch (operation) {
    case INTEROP_STRUCT_WRITE:
        memset(native, 0, layout->size);
        write_fields(layout, fields, native, &(interop_conversion){.cleanup_list = cleanup_list});
        break;
    case INTEROP_STRUCT_READ: read_fields(layout, native, fields); break;
    case INTEROP_STRUCT_CLEAR: clear_fields(layout, native); break;
    }
}

/* ---- Containers ---- */

bool interop_write_contents(const interop_type *type, obj_object *object, void *memory,
                            interop_conversion *conversion)
{
    if (type->kind == INTEROP_STRING_BUILDER)
        return interop_builder_write(type, object, memory, conversion->length);
    if (type->layout) return write_fields(type->layout, obj_data(object), memory, conversion);
    return write_elements(type->element, obj_array_data((obj_array *)object), memory, conversion->length,
                          conversion);
}

bool interop_read_contents(const interop_type *type, const void *memory, obj_object *object,
                           interop_conversion *conversion)
{
    if (type->kind == INTEROP_STRING_BUILDER)
        return interop_builder_read(type, memory, conversion->length, object);
    if (type->layout) return read_fields(type->layout, memory, obj_data(object));
    if (type->element->kind == INTEROP_ANSI_CHAR) {
        base_ansi_to_utf16(memory, conversion->length, obj_array_data((obj_array *)object));
        return true;
    }
    return read_elements(type->element, memory, obj_array_data((obj_array *)object), conversion->length);
}

/* In a buffer of Graft's own, the characters have room to be converted as one text. */
static bool write_characters(obj_array *array, void *native, const interop_conversion *conversion)
{
    char *memory = interop_memory_new(array->length, INTEROP_MOST_BYTES_PER_UNIT);
    if (memory && !conversion->skips_contents)
        base_utf16_to_ansi(obj_array_data(array), array->length, memory);
    return store_new(native, memory);
}

static bool write_container(const interop_type *type, obj_object *object, void *native,
                            interop_conversion *conversion)
{
    void *memory;
    if (type->kind == INTEROP_STRING_BUILDER) {
        memory = interop_builder_new_buffer(type, object, conversion);
    } else if (type->kind == INTEROP_ARRAY) {
        conversion->length = ((obj_array *)object)->length;
        if (type->element->kind == INTEROP_ANSI_CHAR)
            return write_characters((obj_array *)object, native, conversion);
        memory = interop_memory_new(conversion->length, type->element->size);
    } else {
        memory = interop_memory_new(1, type->layout->size);
    }
    return store_new(native, memory) &&
           (conversion->skips_contents || interop_write_contents(type, object, memory, conversion));
}

static obj_object *new_container(const interop_type *type, interop_conversion *conversion)
{
    if (type->kind == INTEROP_STRING_BUILDER) {
        conversion->length = SIZE_MAX; /* Only C knows how large its buffer is. */
        return interop_construct(type->class);
    }
    if (type->class->kind == VM_CLASS_VECTOR)
        return (obj_object *)obj_vector_new(type->class, (int64_t)conversion->length);
    if (type->layout && !vm_class_is(type->class, VM_CLASS_ABSTRACT)) return obj_new(type->class);
    vm_throw_new("System.Runtime.InteropServices.MarshalDirectiveException",
                 "%s cannot be marshalled from unmanaged to managed.", vm_class_name(type->class).text);
    return NULL;
}

static bool read_container(const interop_type *type, const void *memory, void *managed,
                           interop_conversion *conversion)
{
    obj_object *object = new_container(type, conversion);
    return store_new(managed, object) &&
           (conversion->skips_contents || interop_read_contents(type, memory, object, conversion));
}

/* ---- Handles ---- */

static void **handle_field(const interop_type *type, obj_object *object)
{
    static vm_corelib_name safe = VM_CORELIB_FIELD("System.Runtime.InteropServices.SafeHandle", "handle");
    static vm_corelib_name critical =
        VM_CORELIB_FIELD("System.Runtime.InteropServices.CriticalHandle", "handle");
    return (void **)vm_corelib_field_in(object, type->kind == INTEROP_SAFE_HANDLE ? &safe : &critical);
}

static bool write_safe_handle(obj_object *handle, void *native, const interop_conversion *conversion)
{
    static vm_corelib_name borrow =
        VM_CORELIB_METHOD("System.StubHelpers.HandleMarshaler", "ConvertSafeHandleToNative", 2);
    vm_slot result;
    return INTEROP_INVOKE(&borrow, &result, {.object = handle},
                          {.pointer = (void *)conversion->cleanup_list}) &&
           store_pointer(native, result.pointer);
}

static bool write_critical_handle(const interop_type *type, obj_object *handle, void *native)
{
    if (!handle) return vm_throw_fault(VM_FAULT_NULL_REFERENCE);
    void **field = handle_field(type, handle);
    return field && store_pointer(native, *field);
}

static bool write_handle_ref(const interop_type *type, const uint8_t *managed, void *native)
{
    base_error error;
    const vm_field *field = vm_class_find_field(type->class, "_handle", &error);
    return field ? store_pointer(native, load_pointer(managed + field->offset)) : vm_throw_error(&error);
}

/* A handle that C left as it was stays the same object. */
static bool read_handle(const interop_type *type, void *value, void *managed,
                        const interop_conversion *conversion)
{
    obj_object *current = load_pointer(managed);
    void **field = current ? handle_field(type, current) : NULL;
    if (current && !field) return false;
    if (field && *field == value) return true;
    if (!conversion->new_handle)
        return vm_throw_new("System.NotSupportedException",
                            "A %s field cannot be created or changed by unmanaged code.",
                            vm_class_name(type->class).text);
    field = handle_field(type, conversion->new_handle);
    if (field) *field = value;
    return field && store_pointer(managed, conversion->new_handle);
}

static bool convert_runtime_handle(const interop_type *type, bool is_to_c, const void *from, void *to)
{
#define BOTH_WAYS(class)                                                                   \
    {                                                                                      \
        VM_CORELIB_METHOD(class, "FromIntPtr", 1), VM_CORELIB_METHOD(class, "ToIntPtr", 1) \
    }
    static vm_corelib_name of_type[] = BOTH_WAYS("System.RuntimeTypeHandle"),
                           of_method[] = BOTH_WAYS("System.RuntimeMethodHandle"),
                           of_field[] = BOTH_WAYS("System.RuntimeFieldHandle");
#undef BOTH_WAYS
    vm_corelib_name *methods = type->class == vm_known.runtime_method_handle  ? of_method
                               : type->class == vm_known.runtime_field_handle ? of_field
                                                                              : of_type;
    return convert_word(&methods[is_to_c], from, to);
}

/* ---- Rarer forms ---- */

static bool write_currency(const uint8_t *decimal, void *native)
{
    static vm_corelib_name convert = VM_CORELIB_METHOD("System.Decimal", "ToOACurrency", 1);
    vm_slot result;
    return INTEROP_INVOKE(&convert, &result, {.u8 = base_read64(decimal)},
                          {.u8 = base_read64(decimal + 8)}) &&
           store_pointer(native, result.pointer);
}

static bool read_currency(const void *native, void *decimal)
{
    static vm_corelib_name convert = VM_CORELIB_METHOD("System.Decimal", "FromOACurrency", 1);
    vm_slot result[2];
    if (!INTEROP_INVOKE(&convert, result, {.u8 = base_read64(native)})) return false;
    memcpy(decimal, result, sizeof result);
    return true;
}

/* Objects never move, and the argument keeps the array alive. */
static bool write_array_with_offset(const interop_type *type, const uint8_t *managed, void *native)
{
    base_error error;
    const vm_field *array = vm_class_find_field(type->class, "m_array", &error);
    const vm_field *offset = array ? vm_class_find_field(type->class, "m_offset", &error) : NULL;
    if (!offset) return vm_throw_error(&error);
    obj_array *object = load_pointer(managed + array->offset);
    return !object ||
           store_pointer(native, (uint8_t *)obj_array_data(object) + base_read32(managed + offset->offset));
}

static bool write_ansi_bstr(obj_object *string, void *native)
{
    static vm_corelib_name convert = VM_CORELIB_METHOD(ANSI_BSTR, "ConvertToNative", 2);
    vm_slot result;
    return INTEROP_INVOKE(&convert, &result, {.i4 = 0}, {.object = string}) &&
           store_pointer(native, result.pointer);
}

/* ---- Any value ---- */

static bool write_inline_array(const interop_type *type, obj_array *array, void *native,
                               interop_conversion *conversion)
{
    if (array->length < type->count)
        return vm_throw_new(
            "System.ArgumentException",
            "Type could not be marshaled because the length of an embedded array instance does "
            "not match the declared length in the layout.");
    return write_elements(type->element, array->data, native, type->count, conversion);
}

/* For the kinds whose managed value is a reference, and null is zero. */
static bool write_object(const interop_type *type, obj_object *object, void *native,
                         interop_conversion *conversion)
{
    static vm_corelib_name to_bstr = VM_CORELIB_METHOD(MARSHAL, "StringToBSTR", 1);
    switch (type->kind) {
    case INTEROP_INLINE_STRING:
        interop_text_write(type, (obj_string *)object, native, type->count);
        return true;
    case INTEROP_INLINE_ARRAY: return write_inline_array(type, (obj_array *)object, native, conversion);
    case INTEROP_INLINE_CLASS: return write_fields(type->layout, obj_data(object), native, conversion);
    case INTEROP_STRING: return store_new(native, interop_text_new(type, (obj_string *)object));
    case INTEROP_BSTR: return convert_word(&to_bstr, (const void *)&object, native);
    case INTEROP_ANSI_BSTR: return write_ansi_bstr(object, native);
    case INTEROP_DELEGATE: return store_new(native, interop_callback_for_delegate((obj_delegate *)object));
    default: return write_container(type, object, native, conversion);
    }
}

bool interop_write(const interop_type *type, const void *managed, void *native,
                   interop_conversion *conversion)
{
    static vm_corelib_name to_date =
        VM_CORELIB_METHOD("System.StubHelpers.DateMarshaler", "ConvertToNative", 1);
    static vm_corelib_name to_custom = VM_CORELIB_METHOD(CUSTOM_MARSHALER, "ConvertContentsToNative", 3);
    switch (type->kind) {
    case INTEROP_VOID: return true;
    case INTEROP_SCALAR: memcpy(native, managed, type->size); return true;
    case INTEROP_BOOL: *(uint8_t *)native = *(const uint8_t *)managed != 0; return true;
    case INTEROP_ANSI_CHAR: {
        char bytes[4];
        base_utf16_to_ansi(managed, 1, bytes);
        *(char *)native = bytes[0];
        return true;
    }
    case INTEROP_DATE: return convert_word(&to_date, managed, native);
    case INTEROP_CURRENCY: return write_currency(managed, native);
    case INTEROP_RUNTIME_HANDLE: return convert_runtime_handle(type, true, managed, native);
    case INTEROP_ARRAY_WITH_OFFSET: return write_array_with_offset(type, managed, native);
    case INTEROP_STRUCT: return write_fields(type->layout, managed, native, conversion);
    case INTEROP_STRUCT_POINTER:
        return store_new(native, interop_memory_new(1, type->layout->size)) &&
               write_fields(type->layout, managed, load_pointer(native), conversion);
    case INTEROP_SAFE_HANDLE: return write_safe_handle(load_pointer(managed), native, conversion);
    case INTEROP_CRITICAL_HANDLE: return write_critical_handle(type, load_pointer(managed), native);
    case INTEROP_HANDLE_REF: return write_handle_ref(type, managed, native);
    case INTEROP_CUSTOM: return call_custom(&to_custom, type, managed, native);
    case INTEROP_HOST_OBJECT: return store_pointer(native, load_pointer(managed) ? managed : NULL);
    default: return !load_pointer(managed) || write_object(type, load_pointer(managed), native, conversion);
    }
}

/* For the kinds whose C value is a pointer, and NULL is null. */
static bool read_object(const interop_type *type, void *memory, void *managed, interop_conversion *conversion)
{
    static vm_corelib_name from_bstr = VM_CORELIB_METHOD(MARSHAL, "PtrToStringBSTR", 1);
    static vm_corelib_name from_ansi_bstr = VM_CORELIB_METHOD(ANSI_BSTR, "ConvertToManaged", 1);
    if (!memory) return store_pointer(managed, NULL);
    switch (type->kind) {
    case INTEROP_STRING: return store_new(managed, interop_text_read(type, memory, SIZE_MAX));
    case INTEROP_BSTR: return convert_word(&from_bstr, (const void *)&memory, managed);
    case INTEROP_ANSI_BSTR: return convert_word(&from_ansi_bstr, (const void *)&memory, managed);
    case INTEROP_DELEGATE: return store_new(managed, interop_delegate_for_function(memory, type->class));
    case INTEROP_HOST_OBJECT: {
        obj_object *object = load_pointer(memory);
        return obj_check_cast(object, type->class) && store_pointer(managed, object);
    }
    default: return read_container(type, memory, managed, conversion);
    }
}

bool interop_read(const interop_type *type, const void *native, void *managed, interop_conversion *conversion)
{
    static vm_corelib_name from_date =
        VM_CORELIB_METHOD("System.StubHelpers.DateMarshaler", "ConvertToManaged", 1);
    static vm_corelib_name from_custom = VM_CORELIB_METHOD(CUSTOM_MARSHALER, "ConvertContentsToManaged", 3);
    switch (type->kind) {
    case INTEROP_VOID: return true;
    case INTEROP_SCALAR: memcpy(managed, native, type->size); return true;
    case INTEROP_BOOL: *(bool *)managed = interop_read_integer(native, type->storage) != 0; return true;
    case INTEROP_ANSI_CHAR: {
        uint16_t character;
        base_ansi_to_utf16(native, 1, &character);
        memcpy(managed, &character, sizeof character);
        return true;
    }
    case INTEROP_DATE: return convert_word(&from_date, native, managed);
    case INTEROP_CURRENCY: return read_currency(native, managed);
    case INTEROP_RUNTIME_HANDLE: return convert_runtime_handle(type, false, native, managed);
    case INTEROP_STRUCT: return read_fields(type->layout, native, managed);
    case INTEROP_STRUCT_POINTER:
        return load_pointer(native) ? read_fields(type->layout, load_pointer(native), managed)
                                    : vm_throw_fault(VM_FAULT_NULL_REFERENCE);
    case INTEROP_INLINE_STRING: return store_new(managed, interop_text_read(type, native, type->count));
    case INTEROP_INLINE_ARRAY:
    case INTEROP_INLINE_CLASS:
        return read_container(type, native, managed, &(interop_conversion){.length = type->count});
    case INTEROP_SAFE_HANDLE:
    case INTEROP_CRITICAL_HANDLE: return read_handle(type, load_pointer(native), managed, conversion);
    case INTEROP_CUSTOM: return call_custom(&from_custom, type, managed, native);
    default: return read_object(type, load_pointer(native), managed, conversion);
    }
}

static void clear_pointer(const interop_type *type, void *memory, size_t length)
{
    static vm_corelib_name free_bstr = VM_CORELIB_METHOD(MARSHAL, "FreeBSTR", 1);
    static vm_corelib_name clear_custom = VM_CORELIB_METHOD(CUSTOM_MARSHALER, "ClearNative", 3);
    if (type->kind == INTEROP_BSTR || type->kind == INTEROP_ANSI_BSTR) {
        INTEROP_INVOKE(&free_bstr, NULL, {.pointer = memory});
    } else if (type->kind == INTEROP_CUSTOM) {
        call_custom(&clear_custom, type, NULL, (const void *)&memory);
    } else {
        if (type->element) clear_elements(type->element, memory, length);
        if (type->layout) clear_fields(type->layout, memory);
        base_foreign_free(memory);
    }
    vm_exception_take();
}

void interop_clear(const interop_type *type, void *native, const interop_conversion *conversion)
{
    switch (type->kind) {
    case INTEROP_STRUCT:
    case INTEROP_INLINE_CLASS: clear_fields(type->layout, native); break;
    case INTEROP_INLINE_ARRAY: clear_elements(type->element, native, type->count); break;
    case INTEROP_STRING:
    case INTEROP_BSTR:
    case INTEROP_ANSI_BSTR:
    case INTEROP_STRING_BUILDER:
    case INTEROP_ARRAY:
    case INTEROP_CLASS:
    case INTEROP_STRUCT_POINTER:
    case INTEROP_CUSTOM:
        if (load_pointer(native)) clear_pointer(type, load_pointer(native), conversion->length);
        store_pointer(native, NULL);
        break;
    default: break;
    }
}
