/* System.Array. */
#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "vm/exceptions/exception.h"
#include "vm/types/method.h"

static uint32_t element_type(const obj_array *array)
{
    return array->header.class->element->element_type;
}

/* Why there is no array of these, or NULL. */
static const char *element_refusal(const vm_class *element)
{
    if (element->kind == VM_CLASS_BYREF) return "Cannot create arrays of ByRef values.";
    if (element->storage == VM_STORAGE_VOID) return "Arrays of System.Void are not supported.";
    if (vm_class_is(element, VM_CLASS_OPEN)) return "Cannot create arrays of open type.";
    if (element->layout_flags & VM_LAYOUT_BYREF_LIKE) return "Cannot create arrays of ByRef-like values.";
    return NULL;
}

static void create_instance(const corelib_type_argument *type, uint32_t rank, const int32_t *lengths,
                            const int32_t *lower_bounds, corelib_bool is_array_type,
                            corelib_object_slot result)
{
    vm_class *class = corelib_class_of(type);
    const char *refusal = element_refusal(is_array_type ? class->element : class);
    if (refusal) {
        vm_throw_new("System.NotSupportedException", "%s", refusal);
        return;
    }
    base_error error;
    if (!is_array_type) {
        bool is_vector = rank == 1 && (!lower_bounds || !lower_bounds[0]);
        class = is_vector ? vm_class_vector_of(class, &error) : vm_class_array_of(class, rank, &error);
    }
    if (class && vm_class_load(class, &error))
        *result = (obj_object *)obj_array_new(class, lengths, lower_bounds);
    else
        vm_throw_error(&error);
}

static vm_method *element_constructor(const corelib_type_argument *array_type)
{
    base_error error;
    vm_class *element = corelib_class_of(array_type)->element;
    vm_method *constructor = vm_class_find_method(element, ".ctor", 0, &error);
    if (!constructor) vm_throw_error(&error);
    return constructor;
}

const vm_routine corelib_array_routines[] = {
    VM_ROUTINE("System.Array::GetCorElementTypeOfElementType", element_type, VM_ROUTINE_LEAF),
    VM_ROUTINE("Array_CreateInstance", create_instance, 0),
    VM_ROUTINE("Array_GetElementConstructorEntrypoint", element_constructor, 0),
    VM_ROUTINES_END,
};
