/* Converting values between their managed form and C's, by the rules of an interop_type.
 *
 * `managed` is the address of a variable of the type's class, where the collector sees it; `native` is the
 * address of the C value, at any alignment. What a C value points to comes from malloc, as .NET's CoTaskMem
 * does, so C may free or replace it. What returns false has thrown. */
#ifndef GRAFT_INTEROP_CONVERT_H
#define GRAFT_INTEROP_CONVERT_H

#include "interop/type.h"
#include "vm/objects/object.h"

/* What the phases of one argument's conversion share. */
typedef struct interop_conversion {
    /* CoreLib's list of SafeHandles to release after the call; NULL outside one. */
    obj_object **cleanup_list;
    obj_object *new_handle; /* Made before the call, for a handle that may come back. */
    size_t length;          /* The elements of an array, or the units of a StringBuilder's buffer. */
    bool skips_contents;    /* A container is only [Out]: it gets room, but nothing is copied in. */
} interop_conversion;

/* The C value must be zero at first. If this fails, it is still fit to clear. */
bool interop_write(const interop_type *type, const void *managed, void *native,
                   interop_conversion *conversion);
bool interop_read(const interop_type *type, const void *native, void *managed,
                  interop_conversion *conversion);
/* Frees what the C value owns. No exception may be pending, and none is left. */
void interop_clear(const interop_type *type, void *native, const interop_conversion *conversion);
/* Tells a custom marshaler that the managed value is done with. Does nothing for any other type. */
bool interop_release_managed(const interop_type *type, void *managed);

/* A container is an object that is passed by value but filled in place. */
BASE_INLINE bool interop_is_container(const interop_type *type)
{
    return type->kind == INTEROP_STRING_BUILDER || type->kind == INTEROP_ARRAY || type->kind == INTEROP_CLASS;
}

/* Between a container and the memory that its C value points to. Neither is NULL. */
bool interop_write_contents(const interop_type *type, obj_object *object, void *memory,
                            interop_conversion *conversion);
bool interop_read_contents(const interop_type *type, const void *memory, obj_object *object,
                           interop_conversion *conversion);

/* Where a pinned object's data starts. */
uint32_t interop_pinned_offset(const interop_type *type);

/* The operations of CoreLib's struct stubs. */
typedef enum interop_struct_operation {
    INTEROP_STRUCT_WRITE,
    INTEROP_STRUCT_READ,
    INTEROP_STRUCT_CLEAR,
} interop_struct_operation;

void interop_convert_struct(const interop_layout *layout, void *fields, void *native,
                            interop_struct_operation operation, obj_object **cleanup_list);

#endif
