#include "corelib/reflection/reflection.h"

#include "corelib/threading/win32.h"
#include "metadata/amendments.h"
#include "vm/objects/invoke.h"
#include "vm/types/class_list.h"
#include "vm/types/initializer.h"

vm_class *corelib_loaded(vm_class *class, base_error *error)
{
    if (class && vm_class_load(class, error)) return class;
    vm_throw_error(error);
    return NULL;
}

obj_object *corelib_type_object(vm_class *class, base_error *error)
{
    return corelib_loaded(class, error) ? obj_type_of(class) : NULL;
}

vm_method *corelib_checked_method(vm_method *method, const base_error *error)
{
    if (!method) vm_throw_error(error);
    return method;
}

const vm_signature *corelib_signature_of(vm_method *method)
{
    base_error error;
    const vm_signature *signature = vm_method_signature(method, &error);
    if (!signature) vm_throw_error(&error);
    return signature;
}

obj_object *corelib_type_array(vm_class *const *classes, uint32_t count, bool of_runtime_type)
{
    obj_array *types = obj_vector_of(of_runtime_type ? vm_known.runtime_type : vm_known.type, count);
    if (!types) return NULL;
    for (uint32_t i = 0; i < count; i++) {
        obj_object *type = obj_type_of(classes[i]);
        if (!type) return NULL;
        obj_vector_set(types, i, type);
    }
    return &types->header;
}

obj_object *corelib_type_array_of_list(const vm_class_list *list, bool of_runtime_type)
{
    return list ? corelib_type_array(list->items, list->count, of_runtime_type) : NULL;
}

bool corelib_list_from_handles(const uintptr_t *handles, int32_t count, const vm_class_list **list)
{
    base_error error;
    vm_class_buffer buffer = {0};
    bool ok = true;
    for (int32_t i = 0; ok && i < count; i++)
        ok = handles[i] ? vm_class_buffer_add(&buffer, vm_class_from_handle(handles[i]), &error)
                        : base_fail(&error, BASE_ERROR_ARGUMENT, "The handle is invalid.");
    return vm_class_buffer_finish(&buffer, ok, list, &error) || vm_throw_error(&error);
}

obj_array *corelib_new_vector(vm_corelib_name *element, uint32_t length)
{
    vm_class *class = vm_corelib_class(element);
    return class ? obj_vector_of(class, length) : NULL;
}

obj_object *corelib_byte_array(meta_blob bytes)
{
    obj_array *array = obj_vector_new(vm_known.byte_array, bytes.size);
    if (!array) return NULL;
    if (bytes.size) memcpy(array->data, bytes.bytes, bytes.size);
    return &array->header;
}

obj_string *corelib_string_from_bytes(meta_blob utf8)
{
    return obj_string_from_utf8_bytes((const char *)utf8.bytes, utf8.size);
}

obj_string *corelib_string_from_text(base_text *text)
{
    if (text->failed && !vm_exception_is_pending()) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    obj_string *string = vm_exception_is_pending() ? NULL : obj_string_from_utf8(base_text_string(text));
    base_text_free(text);
    return string;
}

char *corelib_utf8_from_characters(const uint16_t *characters)
{
    char *text = corelib_utf8_from_wide(characters);
    if (!text) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return text;
}

const char *corelib_split_type_name(char **name)
{
    char *full_name = *name, *dot = strrchr(full_name, '.');
    while (dot && dot > full_name && dot[-1] == '.')
        dot--;
    if (!dot || dot == full_name) return "";
    *dot = '\0';
    *name = dot + 1;
    return full_name;
}

bool corelib_set_fields(obj_object *object, const corelib_field_value *fields)
{
    for (; fields->name; fields++) {
        base_error error;
        vm_field *field = vm_class_find_field(object->class, fields->name, &error);
        const vm_class *type = field ? vm_field_type(field, &error) : NULL;
        if (!type) return vm_throw_error(&error);
        BASE_ASSERT(type->size <= sizeof fields->value);
        gc_move((uint8_t *)object + field->offset, &fields->value, type->size);
    }
    return true;
}

obj_object *corelib_new_with_fields(vm_corelib_name *class_name, const corelib_field_value *fields)
{
    vm_class *class = vm_corelib_class(class_name);
    obj_object *object = class ? obj_new(class) : NULL;
    return object && corelib_set_fields(object, fields) ? object : NULL;
}

void *corelib_read_pointer(obj_object *object, vm_corelib_name *field)
{
    void **address = (void **)vm_corelib_field_in(object, field);
    return address ? *address : NULL;
}

void *corelib_static_address(vm_field *field)
{
    base_error error;
    void *address = vm_field_static_address(field, &error);
    if (!address) vm_throw_error(&error);
    return address;
}

void *corelib_initialized_static(vm_corelib_name *name)
{
    vm_field *field = vm_corelib_field(name);
    return field && vm_class_initialize(field->owner) ? corelib_static_address(field) : NULL;
}

void *corelib_call(vm_corelib_name *method, const vm_slot *arguments, size_t count)
{
    vm_method *found = vm_corelib_method(method);
    vm_slot result = {0};
    return found && vm_invoke(found, arguments, count, &result) ? result.pointer : NULL;
}

vm_method *corelib_method_of(obj_object *method_info)
{
    static vm_corelib_name handles[] = {
        VM_CORELIB_FIELD("System.RuntimeMethodInfoStub", "m_value"),
        VM_CORELIB_FIELD("System.Reflection.RuntimeMethodInfo", "m_handle"),
        VM_CORELIB_FIELD("System.Reflection.RuntimeConstructorInfo", "m_handle"),
    };
    for (size_t i = 0; i < BASE_COUNT(handles); i++) {
        const vm_field *field = vm_corelib_field(&handles[i]);
        if (!field) return NULL;
        if (field->owner == method_info->class) return corelib_read_pointer(method_info, &handles[i]);
    }
    vm_throw_fault(VM_FAULT_INVALID_CAST);
    return NULL;
}

bool corelib_method_index(vm_method *method, uint32_t *index)
{
    vm_class *owner = method->owner;
    if (method->token) {
        *index = meta_member_index(owner->module->image, owner->token, method->token);
        return true;
    }
    /* The methods of arrays follow no table. */
    for (*index = 0; *index < vm_class_method_count(owner); ++*index) {
        base_error error;
        const vm_method *other = vm_class_method_at(owner, *index, &error);
        if (!other) return vm_throw_error(&error);
        if (other == method) return true;
    }
    return vm_throw_new("System.ArgumentException", "The handle is invalid.");
}

obj_object *corelib_box_for_reflection(vm_class *class, const void *value)
{
    static vm_corelib_name box_pointer = VM_CORELIB_METHOD("System.Reflection.Pointer", "Box", 2);
    if (class->kind == VM_CLASS_FUNCTION_POINTER) return obj_box(vm_known.intptr, value);
    if (class->kind != VM_CLASS_POINTER) return obj_box(class, value);
    vm_slot arguments[] = {{.u8 = base_read64(value)}, {.object = obj_type_of(class)}};
    return arguments[1].object ? corelib_call(&box_pointer, arguments, 2) : NULL;
}
