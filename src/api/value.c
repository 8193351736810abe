/* Between the host's graft_value and managed variables. */
#include "api/api.h"

#include "metadata/lookup.h"
#include "vm/mirrors.h"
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

/* ---- What only a parameter can be ---- */

bool api_is_span(const vm_class *class)
{
    return class->definition == vm_known.span || class->definition == vm_known.read_only_span;
}

graft_status api_parameter_check(vm_class *class, graft_error *error)
{
    vm_class *referent = class->kind == VM_CLASS_BYREF ? class->element : NULL;
    base_error cause;
    if (!vm_class_load(class, &cause) || (referent && !vm_class_load(referent, &cause)))
        return api_fail_with(error, &cause);
    if (api_is_span(class)) return api_value_check(class->arguments->items[0], error);
    return api_value_check(referent && vm_class_holds_references(referent) ? referent : class, error);
}

uint32_t api_parameter_flags(const vm_method *method, uint32_t index)
{
    const meta_image *image = method->module->image;
    meta_token row = method->token ? meta_method_param(image, method->token, index + 1) : 0;
    return row ? meta_cell(image, row, META_PARAM_FLAGS) : 0;
}

static graft_status view_array(vm_class *class, obj_object *array, vm_mirror_span *span, graft_error *error)
{
    base_error cause;
    vm_class *vector = vm_class_vector_of(class->arguments->items[0], &cause);
    if (!vector || !vm_class_load(vector, &cause)) return api_fail_with(error, &cause);
    graft_status status = api_expect_instance(array, vector, error);
    if (status) return status;
    /* Stores through a span are not checked against the array's own type. */
    if (class->definition == vm_known.span && array->class != vector)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "A %s cannot be made of a %s", vm_class_name(class).text,
                        vm_class_name(array->class).text);
    *span = (vm_mirror_span){obj_array_data((obj_array *)array), (int32_t)((obj_array *)array)->length};
    return GRAFT_OK;
}

graft_status api_span_store(vm_class *class, graft_value value, void *variable, graft_error *error)
{
    vm_mirror_span *span = variable;
    *span = (vm_mirror_span){0};
    if (vm_class_holds_references(class->arguments->items[0]))
        return value.object ? view_array(class, api_object(value.object), span, error) : GRAFT_OK;
    const graft_span *given = value.pointer;
    if (!given) return fail_without_struct(class, error);
    if (given->length > INT32_MAX || (given->length && !given->data))
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "A span of %zu elements %s", given->length,
                        given->data ? "is too long" : "has no data");
    *span = (vm_mirror_span){given->data, (int32_t)given->length};
    return GRAFT_OK;
}

/* ---- Kinds ---- */

_Static_assert((int)GRAFT_KIND_I8 == (int)VM_STORAGE_I1 && (int)GRAFT_KIND_STRUCT == (int)VM_STORAGE_STRUCT,
               "graft_kind starts as vm_storage");

graft_kind graft_type_kind(graft_type *type)
{
    VM_SCOPE;
    vm_class *class = (vm_class *)type;
    if (api_enter(type, NULL) || api_parameter_check(class, NULL)) return GRAFT_KIND_NONE;
    if (api_is_span(class))
        return vm_class_holds_references(class->arguments->items[0]) ? GRAFT_KIND_OBJECT : GRAFT_KIND_SPAN;
    if (class->kind >= VM_CLASS_POINTER || class == vm_known.intptr || class == vm_known.uintptr)
        return GRAFT_KIND_POINTER;
    if (class == vm_known.boolean) return GRAFT_KIND_BOOLEAN;
    return is_object(class) ? GRAFT_KIND_OBJECT : (graft_kind) class->storage;
}
