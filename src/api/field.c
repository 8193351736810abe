/* Reading and writing fields. */
#include "api/api.h"

#include "metadata/flags.h"
#include "vm/loader/patch.h"
#include "vm/types/field.h"
#include "vm/types/initializer.h"
#include "vm/types/name.h"

graft_field *graft_field_find(graft_type *type, const char *name, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(type && name, error)) return NULL;
    base_error cause;
    vm_field *field = vm_class_find_field((vm_class *)type, name, &cause);
    vm_class *field_type = field ? vm_field_type(field, &cause) : NULL;
    if (!field_type) {
        api_fail_with(error, &cause);
        return NULL;
    }
    if (field->kind == VM_FIELD_LITERAL || vm_class_is(field->owner, VM_CLASS_OPEN)) {
        api_fail(error, GRAFT_ERROR_NOT_SUPPORTED, "%s is a constant or belongs to a generic definition",
                 vm_field_name(field).text);
        return NULL;
    }
    return api_value_check(field_type, error) ? NULL : (graft_field *)field;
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
    if (!status) status = locate(found, api_object(object), &address, error);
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
    /* Optimized code holds such a field's value as a constant. */
    if ((found->attributes & STATIC_READONLY) == STATIC_READONLY)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s is static readonly", vm_field_name(found).text);
    void *address = NULL;
    status = locate(found, api_object(object), &address, error);
    return status ? status : api_value_store(found->type, value, address, error);
}
