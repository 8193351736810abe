/* Between the host's graft_value and managed variables. */
#include "api/api.h"

#include "vm/types/name.h"

#include <string.h>

graft_status api_value_check(vm_class *class, graft_error *error)
{
    vm_class *referent = class->kind == VM_CLASS_BYREF ? class->element : NULL;
    base_error cause;
    if (!vm_class_load(class, &cause) || (referent && !vm_class_load(referent, &cause)))
        return api_fail_with(error, &cause);
    if (vm_class_is(class, VM_CLASS_OPEN) || (class->layout_flags & VM_LAYOUT_BYREF_LIKE) ||
        (referent && vm_class_holds_references(referent)))
        return api_fail(error, GRAFT_ERROR_NOT_SUPPORTED, "A graft_value cannot hold a %s",
                        vm_class_name(class).text);
    return GRAFT_OK;
}

graft_status api_expect_instance(obj_object *object, vm_class *class, graft_error *error)
{
    if (object && (object->class == class || obj_is_instance(object, class))) return GRAFT_OK;
    if (vm_exception_is_pending()) return api_fail_with_exception(error);
    return api_fail(error, GRAFT_ERROR_ARGUMENT, "Expected a %s, but got %s%s", vm_class_name(class).text,
                    object ? "a " : "NULL", object ? vm_class_name(object->class).text : "");
}

static bool is_object(const vm_class *class)
{
    return class->storage >= VM_STORAGE_REFERENCE && vm_class_holds_references(class);
}

static graft_status fail_without_struct(const vm_class *class, graft_error *error)
{
    return api_fail(error, GRAFT_ERROR_ARGUMENT, "A %s passes through a pointer, which is NULL",
                    vm_class_name(class).text);
}

static graft_status store_object(vm_class *class, obj_object *object, void *variable, graft_error *error)
{
    bool is_nullable = vm_class_is(class, VM_CLASS_NULLABLE);
    if (object || (class->storage == VM_STORAGE_STRUCT && !is_nullable)) {
        graft_status status =
            api_expect_instance(object, is_nullable ? class->arguments->items[0] : class, error);
        if (status) return status;
    }
    return obj_unbox_into(object, class, variable) ? GRAFT_OK : api_fail_with_exception(error);
}

graft_status api_value_store(vm_class *class, graft_value value, void *variable, graft_error *error)
{
    if (is_object(class)) return store_object(class, api_object(value.object), variable, error);
    const void *bytes = class->storage == VM_STORAGE_STRUCT ? value.pointer : &value;
    if (!bytes) return fail_without_struct(class, error);
    memcpy(variable, bytes, class->size);
    return GRAFT_OK;
}

graft_status api_value_load(vm_class *class, const void *variable, graft_value *value, graft_error *error)
{
    if (is_object(class)) {
        obj_object *object = obj_box(class, variable);
        if (vm_exception_is_pending()) return api_fail_with_exception(error);
        return api_handle_new(object, &value->object, error);
    }
    if (class->storage == VM_STORAGE_STRUCT) {
        if (!value->pointer) return fail_without_struct(class, error);
        memcpy(value->pointer, variable, class->size);
    } else if (class->storage != VM_STORAGE_VOID) {
        value->u64 = 0;
        memcpy(value, variable, class->size);
    }
    return GRAFT_OK;
}
