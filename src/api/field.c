/* Reading and writing fields. */
#include "api/api.h"

#include "metadata/flags.h"
#include "vm/loader/patch.h"
#include "vm/types/field.h"
#include "vm/types/initializer.h"
#include "vm/types/name.h"

#include <string.h>

graft_status api_field_check(vm_field *field, graft_error *error)
{
    base_error cause;
    vm_class *type = vm_field_type(field, &cause);
    if (!type) return api_fail_with(error, &cause);
    if (vm_class_is(field->owner, VM_CLASS_OPEN))
        return api_fail(error, GRAFT_ERROR_NOT_SUPPORTED, "%s belongs to a generic definition",
                        vm_field_name(field).text);
    return api_value_check(type, error);
}

graft_field *graft_field_find(graft_type *type, const char *name, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(type && name, error)) return NULL;
    base_error cause;
    vm_field *field = vm_class_find_field((vm_class *)type, name, &cause);
    if (!field) api_fail_with(error, &cause);
    return field && !api_field_check(field, error) ? (graft_field *)field : NULL;
}

/* ECMA-335 II.22.9: a number, a string in UTF-16, or null. */
static graft_status load_constant(const vm_field *field, graft_value *value, graft_error *error)
{
    const meta_image *image = field->module->image;
    meta_token row = meta_constant(image, field->token);
    meta_blob bytes = row ? meta_cell_blob(image, row, META_CONSTANT_VALUE) : (meta_blob){0};
    if (row && field->type->storage == VM_STORAGE_REFERENCE) {
        if (meta_cell(image, row, META_CONSTANT_TYPE) != META_ELEMENT_STRING)
            return api_handle_new(NULL, &value->object, error);
        obj_string *text = obj_string_from_utf16(bytes.bytes, bytes.size / sizeof(uint16_t));
        return text ? api_handle_new(&text->header, &value->object, error) : api_fail_with_exception(error);
    }
    if (!row || field->type->storage == VM_STORAGE_STRUCT || bytes.size > field->type->size)
        return api_fail(error, GRAFT_ERROR_BAD_IMAGE, "%s has no value of its type",
                        vm_field_name(field).text);
    /* A `const nint` is stored as an int. */
    bool is_negative = field->type == vm_known.intptr && bytes.size && bytes.bytes[bytes.size - 1] >> 7;
    value->i64 = is_negative ? -1 : 0;
    if (bytes.size) memcpy(value, bytes.bytes, bytes.size);
    return GRAFT_OK;
}

static graft_status locate_static(vm_field *field, void **address, graft_error *error)
{
    if (!vm_field_initialize(field)) return api_fail_with_exception(error);
    if (field->kind == VM_FIELD_THREAD_STATIC) {
        *address = vm_thread_static_address(field);
        return *address ? GRAFT_OK : api_fail_with_exception(error);
    }
    base_error cause;
    *address = vm_field_static_address(field, &cause);
    return *address ? GRAFT_OK : api_fail_with(error, &cause);
}

static graft_status locate(vm_field *field, obj_object *object, void **address, graft_error *error)
{
    if (field->attributes & META_FIELD_STATIC) return locate_static(field, address, error);
    graft_status status = api_expect_instance(object, field->owner, error);
    if (status) return status;
    if (field->kind == VM_FIELD_ADDED) {
        *address = vm_added_field_address(object, field);
        return *address ? GRAFT_OK : api_fail_with_exception(error);
    }
    uint8_t *start = vm_class_is(field->owner, VM_CLASS_VALUE_TYPE) ? obj_data(object) : (void *)object;
    *address = start + field->offset;
    return GRAFT_OK;
}

graft_status graft_field_get(graft_field *field, graft_object *object, graft_value *value, graft_error *error)
{
    VM_SCOPE;
    vm_field *found = (vm_field *)field;
    void *address = NULL;
    graft_status status = api_enter(field && value, error);
    if (status) return status;
    if (found->kind == VM_FIELD_LITERAL) return load_constant(found, value, error);
    status = locate(found, api_object(object), &address, error);
    return status ? status : api_value_load(found->type, address, value, error);
}

graft_status graft_field_set(graft_field *field, graft_object *object, graft_value value, graft_error *error)
{
    VM_SCOPE;
    enum {
        STATIC_READONLY = META_FIELD_STATIC | META_FIELD_INIT_ONLY
    };
    vm_field *found = (vm_field *)field;
    graft_status status = api_enter(field, error);
    if (status) return status;
    if (found->kind == VM_FIELD_LITERAL)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s is a constant", vm_field_name(found).text);
    /* Optimized code holds such a field's value as a constant. */
    if ((found->attributes & STATIC_READONLY) == STATIC_READONLY)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s is static readonly", vm_field_name(found).text);
    void *address = NULL;
    status = locate(found, api_object(object), &address, error);
    return status ? status : api_value_store(found->type, value, address, error);
}
