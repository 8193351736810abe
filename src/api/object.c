/* Handles, boxes and strings. */
#include "api/api.h"

#include "gc/handle.h"
#include "vm/objects/invoke.h"
#include "vm/types/name.h"

graft_status api_handle_new(obj_object *object, graft_object **handle, graft_error *error)
{
    *handle = object ? (graft_object *)gc_handle_new(GC_HANDLE_STRONG, object) : NULL;
    return *handle || !object ? GRAFT_OK : api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
}

graft_object *api_give_object(obj_object *object, graft_error *error)
{
    graft_object *handle = NULL;
    if (object)
        api_handle_new(object, &handle, error);
    else
        api_fail_with_exception(error);
    return handle;
}

char *api_give_text(obj_object *object, vm_corelib_name *getter, graft_error *error)
{
    vm_method *method = vm_corelib_method(getter);
    vm_slot slot = {.object = object};
    char *text = NULL;
    if (method && vm_invoke_virtual(method, &slot, 1, &slot)) {
        obj_string *string = slot.pointer ? slot.pointer : obj_string_new(0);
        text = string ? obj_string_to_utf8(string) : NULL;
    }
    if (!text) api_fail_with_exception(error);
    return text;
}

graft_object *graft_object_retain(graft_object *object, graft_error *error)
{
    VM_SCOPE;
    return api_enter(object, error) ? NULL : api_give_object(api_object(object), error);
}

void graft_object_release(graft_object *object)
{
    gc_handle_free((gc_handle *)object);
}

bool graft_object_is_same(graft_object *first, graft_object *second)
{
    return api_object(first) == api_object(second);
}

graft_type *graft_object_type(graft_object *object)
{
    return object ? (graft_type *)api_object(object)->class : NULL;
}

char *graft_object_to_string(graft_object *object, graft_error *error)
{
    VM_SCOPE;
    static vm_corelib_name to_string = VM_CORELIB_METHOD("System.Object", "ToString", 0);
    return api_enter(object, error) ? NULL : api_give_text(api_object(object), &to_string, error);
}

static graft_status check_boxable(vm_class *class, graft_error *error)
{
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE) || vm_class_is(class, VM_CLASS_NULLABLE) ||
        class->storage == VM_STORAGE_VOID)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "There is no box of type %s", vm_class_name(class).text);
    return api_value_check(class, error);
}

graft_object *graft_box(graft_type *type, graft_value value, graft_error *error)
{
    VM_SCOPE;
    vm_class *class = (vm_class *)type;
    if (api_enter(type, error) || check_boxable(class, error)) return NULL;
    obj_object *box = obj_new(class);
    if (box && api_value_store(class, value, obj_data(box), error)) return NULL;
    return api_give_object(box, error);
}

graft_status graft_unbox(graft_object *object, graft_type *type, graft_value *value, graft_error *error)
{
    VM_SCOPE;
    vm_class *class = (vm_class *)type;
    graft_status status = api_enter(object && type && value, error);
    if (!status) status = check_boxable(class, error);
    if (!status) status = api_expect_instance(api_object(object), class, error);
    return status ? status : api_value_load(class, obj_data(api_object(object)), value, error);
}

graft_object *graft_string_new(graft_runtime *runtime, const char *text, size_t size, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime && text, error)) return NULL;
    if (size > PTRDIFF_MAX) {
        api_fail(error, GRAFT_ERROR_ARGUMENT, "%s: the size is negative; pass the text's length", __func__);
        return NULL;
    }
    return api_give_object((obj_object *)obj_string_from_utf8_bytes(text, size), error);
}

/* ---- Weak handles ---- */

graft_weak *graft_weak_new(graft_object *object, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(object, error)) return NULL;
    gc_handle *weak = gc_handle_new(GC_HANDLE_WEAK, api_object(object));
    if (!weak) api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
    return (graft_weak *)weak;
}

graft_status graft_weak_get(graft_weak *weak, graft_object **object, graft_error *error)
{
    VM_SCOPE;
    if (object) *object = NULL;
    graft_status status = api_enter(weak && object, error);
    return status ? status : api_handle_new(gc_handle_get((gc_handle *)weak), object, error);
}

void graft_weak_release(graft_weak *weak)
{
    gc_handle_free((gc_handle *)weak);
}
