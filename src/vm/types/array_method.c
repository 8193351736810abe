/* The methods that the runtime gives every array type (ECMA-335 II.14.2). */
#include "vm/types/construction.h"

enum {
    GET,
    SET,
    ADDRESS,
    FIRST_CONSTRUCTOR,
};

/* An array's constructors take lengths, or lower bounds and lengths. A vector of vectors has one for each
 * number of levels that it can fill. */
uint32_t vm_array_method_count(const vm_class *array)
{
    if (array->kind == VM_CLASS_ARRAY) return FIRST_CONSTRUCTOR + 2;
    uint32_t count = FIRST_CONSTRUCTOR;
    for (; array->kind == VM_CLASS_VECTOR; array = array->element)
        count++;
    return count;
}

/* It takes `integers` Int32s, and then `last` unless that is NULL. */
static bool define(vm_method *method, vm_method_kind kind, vm_class *array, const char *name,
                   vm_class *result, uint32_t integers, vm_class *last, base_error *error)
{
    vm_signature *signature = vm_allocate(array->context, vm_signature_size(integers + 1), error);
    if (!signature) return false;
    signature->result = result;
    signature->has_this = true;
    while (signature->count < integers)
        signature->parameters[signature->count++] = vm_known.int32;
    if (last) signature->parameters[signature->count++] = last;
    vm_method_initialize(method, kind, array, name);
    method->signature = signature;
    method->attributes = META_ACCESS_PUBLIC;
    if (kind == VM_METHOD_ARRAY_CONSTRUCTOR) method->attributes |= META_METHOD_RT_SPECIAL_NAME;
    return true;
}

vm_method *vm_array_methods(vm_class *array, base_error *error)
{
    vm_method *methods = BASE_LOAD_ACQUIRE(&array->array_methods);
    if (methods) return methods;
    uint32_t count = vm_array_method_count(array);
    uint32_t rank = array->rank;
    vm_class *nothing = vm_known.void_type;
    vm_class *byref = vm_class_byref_to(array->element, error);
    methods = byref ? vm_allocate(array->context, count * sizeof *methods, error) : NULL;
    bool ok =
        methods &&
        define(&methods[GET], VM_METHOD_ARRAY_GET, array, "Get", array->element, rank, NULL, error) &&
        define(&methods[SET], VM_METHOD_ARRAY_SET, array, "Set", nothing, rank, array->element, error) &&
        define(&methods[ADDRESS], VM_METHOD_ARRAY_ADDRESS, array, "Address", byref, rank, NULL, error);
    for (uint32_t i = FIRST_CONSTRUCTOR; ok && i < count; i++)
        ok = define(&methods[i], VM_METHOD_ARRAY_CONSTRUCTOR, array, ".ctor", nothing,
                    rank * (i - FIRST_CONSTRUCTOR + 1), NULL, error);
    return ok ? vm_publish((void *)&array->array_methods, methods) : NULL;
}
