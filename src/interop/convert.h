/* Converting values between their managed form and C's, by the rules of a native_type.
 *
 * `managed` is the address of a variable of the type's class, where the collector sees it; `native` is the
 * address of the C value, at any alignment. What a C value points to comes from malloc, as .NET's CoTaskMem
 * does, so C may free or replace it. What returns false has thrown. */
#ifndef GRAFT_INTEROP_CONVERT_H
#define GRAFT_INTEROP_CONVERT_H

#include "interop/type.h"
#include "vm/objects/object.h"

/* What the steps of one argument's conversion share. */
typedef struct native_conversion {
    /* CoreLib's list of SafeHandles to release after the call; NULL outside one. */
    obj_object **cleanup_list;
    obj_object *new_handle; /* Made before the call, for a handle that may come back. */
    size_t length;          /* The elements of an array, or the units of a StringBuilder's buffer. */
    bool skips_contents;    /* A container is only [Out]: it gets room, but nothing is copied in. */
} native_conversion;

/* The C value must be zero at first. If this fails, it is still fit to clear. */
bool native_write(const native_type *type, const void *managed, void *native, native_conversion *conversion);
bool native_read(const native_type *type, const void *native, void *managed, native_conversion *conversion);
/* Frees what the C value owns. No exception may be pending, and none is left. */
void native_clear(const native_type *type, void *native, const native_conversion *conversion);
/* Tells a custom marshaler that the managed value is done with. Does nothing for any other type. */
bool native_release_managed(const native_type *type, void *managed);

/* A container is an object that is passed by value but filled in place. */
BASE_INLINE bool native_is_container(const native_type *type)
{
    return type->kind == NATIVE_STRING_BUILDER || type->kind == NATIVE_ARRAY || type->kind == NATIVE_CLASS;
}

/* Between a container and the memory that its C value points to. Neither is NULL. */
bool native_write_contents(const native_type *type, obj_object *object, void *memory,
                           native_conversion *conversion);
bool native_read_contents(const native_type *type, const void *memory, obj_object *object,
                          native_conversion *conversion);

/* Where a pinned object's data starts. */
uint32_t native_pinned_offset(const native_type *type);

/* The operations of CoreLib's struct stubs. */
typedef enum native_struct_operation {
    NATIVE_STRUCT_WRITE,
    NATIVE_STRUCT_READ,
    NATIVE_STRUCT_CLEAR,
} native_struct_operation;

void native_convert_struct(const native_layout *layout, void *fields, void *native,
                           native_struct_operation operation, obj_object **cleanup_list);

#endif
