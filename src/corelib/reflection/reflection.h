/* What the reflection areas share. To managed code a method's handle is its vm_method, a field's its
 * vm_field, an assembly's its vm_assembly, and a module's and its metadata's the vm_module.
 *
 * Whatever returns NULL or false here has thrown, unless it says otherwise. */
#ifndef GRAFT_CORELIB_REFLECTION_REFLECTION_H
#define GRAFT_CORELIB_REFLECTION_REFLECTION_H

#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "gc/handle.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/loader/resolve.h"

#include <string.h>

/* The HRESULT that CoreLib turns into a BadImageFormatException. */
#define CORELIB_BAD_IMAGE_RESULT ((int32_t)0x8007000B)

/* Each takes the outcome of a call that reported to `error`, and throws that if there is none. */
vm_class *corelib_loaded(vm_class *class, base_error *error);
obj_object *corelib_type_object(vm_class *class, base_error *error);
vm_method *corelib_checked_method(vm_method *method, const base_error *error);

const vm_signature *corelib_signature_of(vm_method *method);

/* A RuntimeType[], or a Type[] for a caller that hands it to the program. */
obj_object *corelib_type_array(vm_class *const *classes, uint32_t count, bool of_runtime_type);
/* The same, but NULL without throwing for an empty list. */
obj_object *corelib_type_array_of_list(const vm_class_list *list, bool of_runtime_type);
/* A count of zero gives the empty list. */
bool corelib_list_from_handles(const uintptr_t *handles, int32_t count, const vm_class_list **list);

BASE_INLINE obj_object **corelib_elements(obj_array *vector)
{
    return (obj_object **)obj_array_data(vector);
}

obj_array *corelib_new_vector(vm_corelib_name *element, uint32_t length);
obj_object *corelib_byte_array(meta_blob bytes);
obj_string *corelib_string_from_bytes(meta_blob utf8);
/* Frees the text. Makes no string if an exception is pending. */
obj_string *corelib_string_from_text(base_text *text);
/* From zero-terminated UTF-16, for base_free. NULL is the empty string. */
char *corelib_utf8_from_characters(const uint16_t *characters);
/* Gives the namespace, and leaves the rest in *name. A nested type may have a namespace too. */
const char *corelib_split_type_name(char **name);

typedef struct corelib_field_value {
    const char *name; /* NULL ends a list. */
    vm_slot value;
} corelib_field_value;

bool corelib_set_fields(obj_object *object, const corelib_field_value *fields);
/* No constructor runs. */
obj_object *corelib_new_with_fields(vm_corelib_name *class_name, const corelib_field_value *fields);
/* The value of a field that holds a reference or a pointer. NULL without throwing if that is its value. */
void *corelib_read_pointer(obj_object *object, vm_corelib_name *field);
void *corelib_static_address(vm_field *field);
/* The same for one of CoreLib's statics, once its class is initialized. */
void *corelib_initialized_static(vm_corelib_name *name);
/* Calls a method whose result is one word, and gives that. NULL without throwing if that is the result. */
void *corelib_call(vm_corelib_name *method, const vm_slot *arguments, size_t count);

/* The method of an IRuntimeMethodInfo. */
vm_method *corelib_method_of(obj_object *method_info);
/* The method of a System.Signature. */
vm_method *corelib_signature_method(obj_object *signature);
/* Its place among vm_class_method_at. */
bool corelib_method_index(vm_method *method, uint32_t *index);

/* A value as reflection shows it: a pointer becomes a System.Reflection.Pointer. NULL may be the answer. */
obj_object *corelib_box_for_reflection(vm_class *class, const void *value);

/* Their managed objects, made on first use. */
obj_object *corelib_module_object(vm_module *module);
vm_assembly *corelib_assembly_of(obj_object *runtime_assembly);
vm_module *corelib_module_of(obj_object *runtime_module);
/* The LoaderAllocator, which keeps a collectible context alive. NULL without throwing for any other. */
obj_object *corelib_context_keeper(vm_context *context);

/* Compares UTF-8 names. False, with or without throwing, if they differ. */
bool corelib_equal_ignoring_case(meta_blob left, meta_blob right);

BASE_INLINE meta_blob corelib_blob_of(const char *text)
{
    return (meta_blob){(const uint8_t *)text, (uint32_t)strlen(text)};
}

/* Whether the type, the types around it and its arguments are all public. */
bool corelib_class_is_visible(vm_class *class);

/* The method that a StackCrawlMark, which was passed down to the current routine, points out. NULL without
 * throwing if the host made the call. */
vm_method *corelib_marked_method(const int32_t *mark);

#endif
