/* Objects, arrays, strings and boxes. The classes passed in are loaded. What returns NULL has thrown, unless
 * it says otherwise. A reference in a C local keeps its object alive, and objects never move.
 * Their layouts are in vm/abi.h. */
#ifndef GRAFT_VM_OBJECTS_OBJECT_H
#define GRAFT_VM_OBJECTS_OBJECT_H

#include "vm/types/class.h"

BASE_INLINE bool obj_is_near_null(const void *address)
{
    return (uintptr_t)address < OBJ_NULL_AREA;
}

/* The first field, or a box's value. */
BASE_INLINE void *obj_data(obj_object *object)
{
    return object + 1;
}

BASE_INLINE void *obj_array_data(obj_array *array)
{
    return (uint8_t *)array + array->header.class->base_size;
}

/* For a vector of references. It checks neither the index nor the value's class. */
BASE_INLINE void obj_vector_set(obj_array *vector, size_t index, const void *value)
{
    gc_store(vector->data + index * sizeof value, value);
}

/* Runs neither a constructor nor the static constructor. */
obj_object *obj_new(vm_class *class);
obj_object *obj_clone(obj_object *object);

obj_array *obj_vector_new(vm_class *vector_class, int64_t length);
/* The same, from the class of the elements, which need not be loaded. */
obj_array *obj_vector_of(vm_class *element, int64_t length);
/* Any rank. `lower_bounds` may be NULL. */
obj_array *obj_array_new(vm_class *array_class, const int32_t *lengths, const int32_t *lower_bounds);
/* From the arguments of one of the array class's constructors. */
obj_array *obj_array_construct(vm_class *class, const int32_t *values, uint32_t count);
/* Whether the value, which is not NULL, may be stored. Throws ArrayTypeMismatchException if not. */
bool obj_array_check_store(obj_array *array, obj_object *value);

obj_string *obj_string_new(int64_t length);
obj_string *obj_string_from_utf16(const void *characters, size_t length);
obj_string *obj_string_from_utf8(const char *text);
obj_string *obj_string_from_utf8_bytes(const char *text, size_t size);
/* For base_free. */
char *obj_string_to_utf8(const obj_string *string);
/* The one string with these characters, kept alive by the context. Returns NULL without throwing. */
obj_string *obj_string_intern(vm_context *context, const void *characters, size_t length);
/* The interned string equal to this one. If there is none it is NULL, or with `may_add` this one itself. */
obj_string *obj_string_find_interned(obj_string *string, bool may_add);

/* IL's `box` for any type: a Nullable may give NULL without throwing, and a reference gives itself. */
obj_object *obj_box(vm_class *class, const void *value);
/* IL's `unbox`, for a value type that is not a Nullable. */
void *obj_unbox(obj_object *object, vm_class *class);
/* IL's `unbox.any`, for any type. */
bool obj_unbox_into(obj_object *object, vm_class *class, void *value);

/* IL's `isinst` for an object that is not NULL. May load types or run managed code, and so throw. */
bool obj_is_instance(obj_object *object, vm_class *class);
/* IL's `castclass` for an object that is not NULL. */
bool obj_check_cast(obj_object *object, vm_class *class);
/* Throws InvalidCastException in .NET's words, and returns false. */
bool obj_throw_invalid_cast(vm_class *from, vm_class *to) BASE_COLD;
/* vm_dispatch for an object that is not NULL; it throws, and knows IDynamicInterfaceCastable. */
vm_method *obj_dispatch(obj_object *object, vm_method *declared);

/* The class's RuntimeType. Loads the class, and runs no managed code. */
obj_object *obj_type_of(vm_class *class);
vm_class *obj_type_class(const obj_object *runtime_type);
/* What `ldtoken` puts in a RuntimeMethodHandle or RuntimeFieldHandle. */
obj_object *obj_method_stub(vm_method *method);
obj_object *obj_field_stub(vm_field *field);

#endif
