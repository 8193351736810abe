/* Making arrays, and reaching their elements. */
#include "api/api.h"

#include "vm/types/name.h"

graft_object *graft_array_new(graft_type *element_type, size_t length, graft_error *error)
{
    VM_SCOPE;
    vm_class *element = (vm_class *)element_type;
    if (api_enter(element, error) || api_value_check(element, error)) return NULL;
    return api_give_object((obj_object *)obj_vector_of(element, (int64_t)BASE_MIN(length, INT64_MAX)), error);
}

size_t graft_array_length(graft_object *array)
{
    const obj_array *object = (obj_array *)api_object(array);
    return object && vm_class_is_array(object->header.class) ? object->length : 0;
}

static vm_class *element_of(graft_object *array)
{
    return api_object(array)->class->element;
}

void *graft_array_data(graft_object *array, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(array, error) || api_expect_instance(api_object(array), vm_known.array, error)) return NULL;
    if (!vm_class_holds_references(element_of(array))) return obj_array_data((obj_array *)api_object(array));
    api_fail(error, GRAFT_ERROR_ARGUMENT, "A %s holds references: use graft_array_get and graft_array_set",
             vm_class_name(api_object(array)->class).text);
    return NULL;
}

static graft_status locate(graft_object *array, size_t index, void **address, graft_error *error)
{
    graft_status status = api_expect_instance(api_object(array), vm_known.array, error);
    if (status) return status;
    obj_array *object = (obj_array *)api_object(array);
    if (index >= object->length)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "Index %zu is outside an array of %u", index,
                        object->length);
    *address = (uint8_t *)obj_array_data(object) + index * element_of(array)->size;
    return GRAFT_OK;
}

graft_status graft_array_get(graft_object *array, size_t index, graft_value *value, graft_error *error)
{
    VM_SCOPE;
    void *address = NULL;
    graft_status status = api_enter(array && value, error);
    if (!status) status = locate(array, index, &address, error);
    return status ? status : api_value_load(element_of(array), address, value, error);
}

graft_status graft_array_set(graft_object *array, size_t index, graft_value value, graft_error *error)
{
    VM_SCOPE;
    void *address = NULL;
    graft_status status = api_enter(array, error);
    if (!status) status = locate(array, index, &address, error);
    return status ? status : api_value_store(element_of(array), value, address, error);
}
